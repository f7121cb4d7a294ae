//! Words on a picture: names, the legend and the scale.

use glam::Vec2;
use plotters::prelude::{FontDesc, FontStyle, IntoFont};
use tiny_skia::{PathBuilder, Rect};

use super::canvas::{Canvas, paint};
use super::palette::GUIDE;
use crate::scene::Legend;

/// Letters are this many pixels high.
const SIZE: u32 = 15;
/// A picture that is narrower than this many pixels is a thumbnail, and has no words.
const LEAST_WIDTH: u32 = 420;
/// The legend and the scale begin this many pixels from the sides.
const INSET: f32 = 20.0;

pub(super) fn load_font() -> anyhow::Result<()> {
    plotters::style::register_font("sans-serif", FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
        .map_err(|_| anyhow::anyhow!("the font cannot be read"))
}

fn font() -> FontDesc<'static> {
    ("sans-serif", SIZE).into_font()
}

pub(super) fn width_of(text: &str) -> f32 {
    font().box_size(text).map_or(0.0, |(width, _)| width as f32)
}

impl Canvas {
    /// `corner` is the top left one, in pixels.
    pub fn write(&mut self, text: &str, corner: Vec2, colour: u32) {
        if self.pixmap.width() < LEAST_WIDTH {
            return;
        }
        let dot = |x, y, cover: f32| {
            let square = Rect::from_xywh(x as f32, y as f32, 1.0, 1.0).filter(|_| cover > 0.05);
            self.fill(square.map(PathBuilder::from_rect), &paint(colour, (1.4 * cover).min(1.0)));
            Ok::<_, std::convert::Infallible>(())
        };
        font().draw(text, corner.as_ivec2().into(), dot).ok();
    }

    /// Writes as many labels as fit along the top, and a bar of a round length at the bottom.
    pub fn draw_key(&mut self, legend: &Legend) {
        let (size, mut left) = (Vec2::new(self.pixmap.width() as f32, self.pixmap.height() as f32), INSET);
        let mut written = Vec::new();
        for kind in &legend.kinds {
            let label = legend.label(kind);
            if !written.contains(&label) && left + width_of(&label) < size.x {
                self.write(&label, Vec2::new(left, 6.0), kind.colour);
                left += width_of(&label) + INSET;
                written.push(label);
            }
        }
        let power = 10f32.powf((size.x / 8.0 / self.scale).log10().floor());
        let metres =
            [5.0, 2.0, 1.0].map(|it| it * power).into_iter().find(|it| it * self.scale <= size.x / 8.0);
        if let Some(metres) = metres.filter(|_| self.pixmap.width() >= LEAST_WIDTH) {
            let bar = Rect::from_xywh(INSET, size.y - 10.0, metres * self.scale, 2.0);
            self.fill(bar.map(PathBuilder::from_rect), &paint(GUIDE, 1.0));
            self.write(
                &format!("{metres} m"),
                Vec2::new(INSET + metres * self.scale + 6.0, size.y - 17.0),
                GUIDE,
            );
        }
    }
}
