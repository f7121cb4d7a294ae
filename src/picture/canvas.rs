use std::collections::BTreeMap;

use glam::Vec2;
use tiny_skia::{Color, FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

use super::moment::{Mark, Moment};
use super::palette::{BACKGROUND, GUIDE, SOLID, channels};
use crate::simulation::Simulation;
use crate::space::Obstacle;

#[derive(Clone)]
pub(super) struct Canvas {
    pub pixmap: Pixmap,
    middle: Vec2,
    /// Pixels in a metre.
    scale: f32,
}

fn paint(colour: u32, opacity: f32) -> Paint<'static> {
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

    fn pixel(&self, point: Vec2) -> Vec2 {
        let size = Vec2::new(self.pixmap.width() as f32, self.pixmap.height() as f32);
        (size / 2.0 + (point - self.middle) * Vec2::new(self.scale, -self.scale))
            .clamp(Vec2::splat(-1e5), Vec2::splat(1e5))
    }

    fn outline(&self, points: impl IntoIterator<Item = Vec2>) -> Option<tiny_skia::Path> {
        let mut path = PathBuilder::new();
        for at in points.into_iter().map(|point| self.pixel(point)) {
            if path.is_empty() { path.move_to(at.x, at.y) } else { path.line_to(at.x, at.y) }
        }
        path.finish()
    }

    fn line(&mut self, points: impl IntoIterator<Item = Vec2>, paint: &Paint, width: f32) {
        let stroke = Stroke {
            width: width.min(4000.0),
            line_cap: LineCap::Round,
            line_join: LineJoin::Round,
            ..Stroke::default()
        };
        if let Some(path) = self.outline(points) {
            self.pixmap.stroke_path(&path, paint, &stroke, Transform::identity(), None);
        }
    }

    fn fill(&mut self, path: Option<tiny_skia::Path>, paint: &Paint) {
        path.inspect(|path| {
            self.pixmap.fill_path(path, paint, FillRule::EvenOdd, Transform::identity(), None)
        });
    }

    fn disc(&mut self, centre: Vec2, pixels: f32, paint: &Paint) {
        let at = self.pixel(centre);
        self.fill(PathBuilder::from_circle(at.x, at.y, pixels.min(1e5)), paint);
    }

    pub fn draw_terrain(&mut self, simulation: &Simulation) {
        for [column, row, length] in simulation.map().into_iter().flat_map(|map| map.blocked_runs()) {
            let [low, high] = [(column, row + 1), (column + length, row)]
                .map(|(x, y)| self.pixel(Vec2::new(x as f32, y as f32)).round());
            self.fill(
                Rect::from_ltrb(low.x, low.y, high.x, high.y).map(PathBuilder::from_rect),
                &paint(SOLID, 1.0),
            );
        }
        let map = simulation
            .map()
            .into_iter()
            .map(|map| (Vec2::ZERO, Vec2::new(map.columns as f32, map.rows() as f32)));
        for (min, max) in simulation
            .bounds()
            .into_iter()
            .map(|bounds| (bounds.min.truncate(), bounds.max.truncate()))
            .chain(map)
        {
            self.line([min, min.with_x(max.x), max, min.with_y(max.y), min], &paint(SOLID, 1.0), 1.5);
        }
        for track in simulation.paths() {
            let corners = track.corners.iter().map(|corner| corner.truncate());
            self.line(corners.clone(), &paint(GUIDE, 0.1), 2.0 * track.path.radius * self.scale);
            self.line(corners, &paint(GUIDE, 0.5), 1.0);
        }
        for field in simulation.fields() {
            for (index, vector) in field.vectors.iter().enumerate() {
                let cell = Vec2::new((index % field.columns) as f32, (index / field.columns) as f32);
                let (at, half) = (
                    field.origin.truncate() + (cell + 0.5) * field.cell,
                    vector.truncate().clamp_length_max(1.0) * field.cell / 5.0,
                );
                self.line(
                    [at - half, at + half, at + half * 0.6 + half.perp() * 0.3],
                    &paint(GUIDE, 0.6),
                    1.5,
                );
            }
        }
    }

    /// Trails through all the moments, and everything as it is in the last.
    pub fn draw_moments(&mut self, moments: &[Moment]) {
        let Some(now) = moments.last() else { return };
        for obstacle in now.obstacles.iter() {
            match obstacle {
                Obstacle::Circle { centre, radius } => {
                    self.disc(centre.truncate(), radius * self.scale, &paint(SOLID, 1.0))
                }
                Obstacle::Wall { from, to } => {
                    self.line([from.truncate(), to.truncate()], &paint(GUIDE, 1.0), 3.0)
                }
                Obstacle::Polygon { points } => {
                    let corners = points.iter().chain(points.first()).map(|point| point.truncate());
                    self.fill(self.outline(corners.clone()), &paint(SOLID, 1.0));
                    self.line(corners, &paint(SOLID, 1.0), 1.5);
                }
            }
        }
        let mut trails = BTreeMap::<_, (u32, Vec<Vec2>)>::new();
        for mark in moments.iter().flat_map(|moment| &moment.marks) {
            trails.entry(mark.id).or_insert((mark.colour, Vec::new())).1.push(mark.position);
        }
        let opacity = (2.5 / (trails.len() as f32).sqrt()).clamp(0.08, 0.8);
        let leap = self.pixmap.height().min(self.pixmap.width()) as f32 / self.scale / 2.0;
        for (colour, points) in trails.values() {
            for stretch in points.chunk_by(|a, b| a.distance(*b) < leap) {
                self.line(stretch.iter().copied(), &paint(*colour, opacity), 1.3);
            }
        }
        for &Mark { position, heading, radius, colour, goal, .. } in &now.marks {
            goal.inspect(|&goal| self.disc(goal, 2.5, &paint(colour, 0.6)));
            let size = radius.max(if now.marks.len() > 1000 { 2.0 } else { 4.0 } / self.scale);
            self.disc(position, radius * self.scale, &paint(colour, 0.22));
            let dart = [(1.0, 0.0), (-0.75, 0.65), (-0.35, 0.0), (-0.75, -0.65)]
                .map(|corner| position + heading.rotate(corner.into()) * size);
            self.fill(self.outline(dart), &paint(colour, 1.0));
        }
    }
}
