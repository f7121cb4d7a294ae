//! Takes a body round an obstacle that keeps moving, which its route takes no notice of.

use glam::{DVec2, DVec3, Vec3};
use smallvec::SmallVec;

use super::mesh::strait::tips;
use super::patch::comfort;
use super::route_follower::{Directions, RouteFollower};
use crate::space::{GroundAccess, ObstacleId};

/// A body looks this many seconds ahead, which leaves it time for a wide curve.
const LOOK_TIME: f64 = 1.5;
/// A way round that turns further than this many radians leads back, so the obstacle blocks the route.
const WIDEST_TURN: f64 = 2.0;
/// An obstacle on the goal blocks it only if it will still be there after this many seconds.
const PATIENCE: f64 = 4.0;

impl RouteFollower<'_> {
    /// Returns `found`, turned to pass the first moving obstacle on the way. The error is one that leaves no way past.
    pub fn skirt(&self, found: Directions) -> Result<Directions, ObstacleId> {
        let (position, radius) = (self.position.as_dvec3(), f64::from(self.radius));
        // A body that is rejoining its line would swing from side to side, so this goes by the corner.
        let (way, to_corner) = (found.corner - self.position).with_z(0.0).as_dvec3().normalize_and_length();
        let room = radius + comfort(radius);
        let speed = f64::from(self.max_speed);
        let length = to_corner.min(LOOK_TIME * speed + room);
        let (line, seconds) = ((position, position + way * length), length / speed);
        let access = GroundAccess { overlooks_moving: false, ..self.access };
        let first_met = |padding| self.terrain.first_moving(line, seconds, padding, access);
        let Some(id) = (seconds.is_normal() && found.direction != Vec3::ZERO)
            .then(|| first_met(radius.midpoint(room)))
            .flatten()
        else {
            return Ok(found);
        };
        let pieces = self.terrain.obstacles.shapes()[&id].pieces(self.terrain.space);
        let drift = self.terrain.obstacles.options(id).motion.unwrap_or_default().as_dvec3();
        if found.onward == Vec3::ZERO {
            let covers = |end: DVec3| {
                self.terrain.buries(end, access)
                    || pieces.iter().any(|it| it.gap(end.with_z(0.0)).distance < radius)
            };
            let end = found.corner.as_dvec3();
            if covers(end) && covers(end - drift * PATIENCE) {
                return Err(id);
            } else if first_met(radius).is_none() {
                return Ok(found);
            }
        }
        // Seen from the obstacle, the body comes this way.
        let (way, drift) = (way.truncate(), drift.truncate());
        let coming = (way * speed - drift).normalize_or(way);
        // Each side has the angle that clears the whole obstacle, and the metres to where the body is abreast of it.
        let outermost = |side: f64| {
            let tangents = pieces.iter().flat_map(|&piece| tips(piece)).map(|(tip, tip_radius)| {
                let (offset, clear) = (tip - position.truncate(), tip_radius + room);
                let bearing = libm::atan2(coming.perp_dot(offset), coming.dot(offset));
                let run = (offset.length_squared() - clear * clear).max(0.0).sqrt();
                (side * bearing + libm::atan2(clear, run), run.max(room))
            });
            let (angle, run) = tangents.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            // The body matches the obstacle's speed across the tangent, and goes along that with the rest of its own.
            let tangent = DVec2::from_angle(side * angle).rotate(coming);
            let across = drift.reject_from_normalized(tangent);
            let along = (speed * speed - across.length_squared()).max(0.0).sqrt();
            (angle <= WIDEST_TURN).then(|| ((across + tangent * along).normalize_or(tangent), run))
        };
        let mut turns: SmallVec<[_; 2]> = [-1.0, 1.0].into_iter().filter_map(outermost).collect();
        // It keeps to the side that it has begun to take.
        let liking = way + self.heading.truncate().as_dvec2();
        turns.sort_by(|a, b| b.0.dot(liking).total_cmp(&a.0.dot(liking)));
        let mut turns = turns.into_iter().map(|(turned, run)| (turned.extend(0.0).as_vec3(), run as f32));
        let (direction, _) =
            turns.find(|&(turned, run)| self.sees(self.position + turned * run, 0.0)).ok_or(id)?;
        Ok(Directions { direction, ..found })
    }
}
