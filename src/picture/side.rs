//! The terrain as it is seen from the side, with x to the right and z upwards.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::canvas::{Canvas, paint};
use super::palette::{GUIDE, LINK, SOLID};
use crate::simulation::Simulation;
use crate::space::{Obstacle, Space};

/// Returns the corners of the box round each thing that has a height of its own.
pub(super) fn landmarks(simulation: &Simulation) -> Vec<[Vec2; 2]> {
    let ground = simulation.ground().into_iter().flat_map(|ground| ground.corners().flatten());
    let bounds = simulation.bounds().into_iter().flat_map(|bounds| [bounds.min, bounds.max]);
    ground.chain(bounds).map(|point| [point.xz(); 2]).collect()
}

impl Canvas {
    /// What is endlessly tall reaches from the foot of the `extent` to its top.
    pub fn draw_side(&mut self, simulation: &Simulation, (min, max): (Vec2, Vec2)) {
        for (id, obstacle) in simulation.obstacles() {
            let across = |points: &[Vec3]| {
                points.iter().fold([f32::MAX, f32::MIN], |[a, b], it| [a.min(it.x), b.max(it.x)])
            };
            let [left, right] = match *obstacle {
                Obstacle::Circle { centre, radius } if simulation.space() == Space::Volume => {
                    self.disc(centre.xz(), radius * self.scale, &paint(SOLID, 0.7));
                    continue;
                }
                Obstacle::Circle { centre, radius } => [centre.x - radius, centre.x + radius],
                Obstacle::Wall { from, to } => across(&[from, to]),
                Obstacle::Polygon { ref points } => across(points),
            };
            let heights = simulation.obstacle_options(id).heights;
            let (low, high) =
                heights.map_or((min.y, max.y), |it| (it.low.max(min.y), it.high.min(max.y.max(it.low))));
            let corners =
                [(left, low), (right, low), (right, high), (left, high), (left, low)].map(Vec2::from);
            self.fill(self.outline(corners), &paint(SOLID, 0.5));
            self.line(corners, &paint(SOLID, 1.0), 1.5);
        }
        for [a, b, c] in simulation.ground().into_iter().flat_map(|ground| ground.corners()) {
            self.line([a, b, c, a].map(Vec3::xz), &paint(GUIDE, 0.6), 1.5);
        }
        for (min, max) in simulation.bounds().map(|bounds| (bounds.min.xz(), bounds.max.xz())).into_iter() {
            self.line([min, min.with_x(max.x), max, min.with_y(max.y), min], &paint(SOLID, 1.0), 1.5);
        }
        for (_, link) in simulation.links() {
            self.dashed_line(link.ends.map(Vec3::xz), &paint(LINK, 1.0), 2.0);
        }
    }
}
