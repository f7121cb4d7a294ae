//! What stays the same through a run: the level, the map, bounds, paths and fields.

use glam::{Vec2, Vec3};
use tiny_skia::{
    Color, GradientStop, LinearGradient, Paint, PathBuilder, Point, Rect, SpreadMode, Transform,
};

use super::canvas::{Canvas, paint};
use super::palette::{BACKGROUND, GUIDE, SOLID, channels};
use crate::simulation::Simulation;
use crate::space::Ground;

/// How much of the guide's colour the lowest ground has, and the highest.
const SHADES: (f32, f32) = (0.14, 0.6);

/// `share` is 0 for the lowest ground, and 1 for the highest.
fn shade(share: f32) -> Color {
    let [dark, light] = [BACKGROUND, GUIDE].map(|colour| Vec3::from(channels(colour).map(f32::from)));
    let [red, green, blue] = dark.lerp(light, SHADES.0 + share * (SHADES.1 - SHADES.0)).to_array();
    Color::from_rgba8(red as u8, green as u8, blue as u8, 255)
}

impl Canvas {
    /// Higher ground is lighter, and covers what is under it. The rim of a covered floor is dashed.
    fn draw_ground(&mut self, ground: &Ground) {
        let mut faces: Vec<_> = ground.corners().collect();
        faces.sort_by(|a, b| a.iter().sum::<Vec3>().z.total_cmp(&b.iter().sum::<Vec3>().z));
        let heights = || ground.corners().flatten().map(|vertex| vertex.z);
        let lowest = heights().fold(f32::MAX, f32::min);
        let span = (heights().fold(f32::MIN, f32::max) - lowest).max(1.0);
        for corners in faces {
            let shaded = self.slope_paint(corners, |height| shade((height - lowest) / span));
            self.fill(self.outline(corners.map(Vec3::truncate)), &shaded);
        }
        for &[from, to] in &ground.rim() {
            let (middle, ends) = (from.midpoint(to).as_dvec3(), [from.truncate(), to.truncate()]);
            // The rim of the floor above may run right over this one.
            let inside =
                middle.truncate() + (to - from).truncate().perp().normalize_or_zero().as_dvec2() * 0.05;
            if ground.floors(inside).iter().any(|&floor| floor > middle.z + ground.band) {
                self.dashed_line(ends, &paint(BACKGROUND, 0.6), 1.0);
            } else {
                self.line(ends, &paint(GUIDE, 1.0), 1.5);
            }
        }
    }

    /// Shades a triangle by its height at each point.
    fn slope_paint(&self, mut corners: [Vec3; 3], shade_at: impl Fn(f32) -> Color) -> Paint<'static> {
        corners.sort_by(|a, b| a.z.total_cmp(&b.z));
        let [low, middle, high] = corners;
        let normal = (middle - low).cross(high - low);
        let gradient = -normal.truncate() / normal.z;
        let top = low.truncate() + gradient * (high.z - low.z) / gradient.length_squared();
        let [start, end] =
            [low.truncate(), top].map(|point| Point::from(<(f32, f32)>::from(self.pixel(point))));
        let stops = vec![GradientStop::new(0.0, shade_at(low.z)), GradientStop::new(1.0, shade_at(high.z))];
        let slope = LinearGradient::new(start, end, stops, SpreadMode::Pad, Transform::identity());
        // Smoothed edges would show as seams.
        let mut paint = Paint { anti_alias: false, ..Paint::default() };
        match slope.filter(|_| top.is_finite()) {
            Some(shader) => paint.shader = shader,
            None => paint.set_color(shade_at(low.z)),
        }
        paint
    }

    pub fn draw_backdrop(&mut self, simulation: &Simulation) {
        simulation.ground().into_iter().for_each(|ground| self.draw_ground(ground));
        for [min, max] in simulation.map().into_iter().flat_map(|map| map.blocked_runs()) {
            let [low, high] = [min.with_y(max.y), max.with_y(min.y)].map(|corner| self.pixel(corner).round());
            self.fill(
                Rect::from_ltrb(low.x, low.y, high.x, high.y).map(PathBuilder::from_rect),
                &paint(SOLID, 1.0),
            );
        }
        let map = simulation.map().map(|map| map.extent().into());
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
}
