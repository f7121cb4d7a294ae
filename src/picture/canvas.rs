//! Lines and shapes, in metres.

use glam::Vec2;
use tiny_skia::{
    Color, FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Stroke, StrokeDash, Transform,
};

use super::palette::{BACKGROUND, channels};

#[derive(Clone)]
pub(super) struct Canvas {
    pub pixmap: Pixmap,
    middle: Vec2,
    /// A metre has this many pixels.
    pub scale: f32,
}

pub(super) fn paint(colour: u32, opacity: f32) -> Paint<'static> {
    let ([red, green, blue], mut paint) = (channels(colour), Paint::default());
    paint.set_color_rgba8(red, green, blue, (opacity * 255.0) as u8);
    paint
}

impl Canvas {
    pub fn new((min, max): (Vec2, Vec2), side: f32) -> anyhow::Result<Self> {
        let size = (max - min).max(Vec2::splat((max - min).max_element() / 4.0)).max(Vec2::splat(4.0));
        let scale = (side - 40.0) / size.max_element();
        let pixels = (size * scale + 40.0).round().as_uvec2();
        let mut pixmap = Pixmap::new(pixels.x, pixels.y)
            .ok_or_else(|| anyhow::anyhow!("the world is too large to draw"))?;
        let [red, green, blue] = channels(BACKGROUND);
        pixmap.fill(Color::from_rgba8(red, green, blue, 255));
        Ok(Self { pixmap, middle: min.midpoint(max), scale })
    }

    pub fn pixel(&self, point: Vec2) -> Vec2 {
        let size = Vec2::new(self.pixmap.width() as f32, self.pixmap.height() as f32);
        (size / 2.0 + (point - self.middle) * Vec2::new(self.scale, -self.scale))
            .clamp(Vec2::splat(-1e5), Vec2::splat(1e5))
    }

    pub fn outline(&self, points: impl IntoIterator<Item = Vec2>) -> Option<tiny_skia::Path> {
        let mut path = PathBuilder::new();
        for at in points.into_iter().map(|point| self.pixel(point)) {
            if path.is_empty() { path.move_to(at.x, at.y) } else { path.line_to(at.x, at.y) }
        }
        path.finish()
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Vec2>, paint: &Paint, width: f32) {
        self.stroke(points, paint, width, None);
    }

    pub fn dashed_line(&mut self, points: impl IntoIterator<Item = Vec2>, paint: &Paint, width: f32) {
        self.stroke(points, paint, width, StrokeDash::new(vec![2.0 * width, 2.5 * width], 0.0));
    }

    fn stroke(
        &mut self,
        points: impl IntoIterator<Item = Vec2>,
        paint: &Paint,
        width: f32,
        dash: Option<StrokeDash>,
    ) {
        let stroke = Stroke {
            width: width.min(4000.0),
            line_cap: LineCap::Round,
            line_join: LineJoin::Round,
            dash,
            ..Stroke::default()
        };
        if let Some(path) = self.outline(points) {
            self.pixmap.stroke_path(&path, paint, &stroke, Transform::identity(), None);
        }
    }

    pub fn fill(&mut self, path: Option<tiny_skia::Path>, paint: &Paint) {
        path.inspect(|path| {
            self.pixmap.fill_path(path, paint, FillRule::EvenOdd, Transform::identity(), None)
        });
    }

    pub fn disc(&mut self, centre: Vec2, pixels: f32, paint: &Paint) {
        let at = self.pixel(centre);
        self.fill(PathBuilder::from_circle(at.x, at.y, pixels.min(1e5)), paint);
    }
}
