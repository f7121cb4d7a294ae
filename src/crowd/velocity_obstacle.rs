//! The velocities that one neighbour rules out (ORCA; van den Berg, Guy, Lin and Manocha, 2011).

use glam::Vec2;

use super::Body;
use super::half_planes::HalfPlane;
use super::senses::parting;
use crate::space::Space;

/// Bodies are planned for as this much wider, which covers the lag of a limited force.
pub(super) const BERTH: f32 = 1.04;
/// The least that a way out of a collision leans sideways, as a share of what passing would take.
const SIDESTEP: f32 = 0.5;

/// A body's part in keeping clear of another.
pub(super) struct Turning {
    pub share: f32,
    /// Seconds ahead.
    pub horizon: f32,
    /// Unless this is zero, it passes on this side, even if the other is nearer.
    pub open_side: Vec2,
}

/// The velocities that keep `me` clear of `other`.
#[inline]
pub(super) fn half_plane(
    me: &Body,
    other: &Body,
    Turning { share, horizon, open_side }: Turning,
    dt: f32,
    is_level: bool,
) -> Option<HalfPlane> {
    let (offset, closing) = (other.position - me.position, me.velocity - other.velocity);
    let radius = (me.radius + other.radius) * BERTH;
    let later = offset.z - closing.z * horizon;
    if !is_level && (offset.z.min(later) > radius || offset.z.max(later) < -radius) {
        return None;
    }
    let (offset, closing) = (offset.truncate(), closing.truncate());
    let spare = offset.length_squared() - radius * radius;
    // The velocities that collide make a cone, cut off by a disc. Bodies that touch have only the disc.
    let rate = 1.0 / if spare > 0.0 { horizon } else { dt.max(0.1) };
    let from_disc = closing - offset * rate;
    let facing = from_disc.dot(offset);
    // Dead ahead, go right.
    let aside = offset.perp_dot(from_disc);
    let side = if aside > 0.0 { 1.0 } else { -1.0 };
    let along_edge = |side: f32, spare: f32| {
        let normal = (offset.perp() * (side * spare.sqrt()) - offset * radius).normalize_or_zero();
        (normal, -closing.dot(normal))
    };
    let (mut normal, mut depth) = if spare <= 0.0
        || (facing < 0.0 && facing * facing > radius * radius * from_disc.length_squared())
    {
        let least_aside = SIDESTEP * SIDESTEP * spare;
        let normal = if closing.dot(offset) > 0.0 && aside * aside < least_aside * from_disc.length_squared()
        {
            // The very front of the disc offers only braking, or backing away for ever.
            let back = (offset.length_squared() - least_aside).sqrt();
            (offset.perp() * (side * least_aside.sqrt()) - offset * back) / offset.length_squared()
        } else {
            from_disc.try_normalize().unwrap_or_else(|| parting(me.id, other.id, Space::Plane).truncate())
        };
        (normal, radius * rate - from_disc.dot(normal))
    } else {
        along_edge(side, spare)
    };
    if depth > 0.0 && side * offset.perp_dot(open_side) < -0.5 * offset.length() {
        (normal, depth) = along_edge(-side, spare.max(radius * radius));
    }
    Some(HalfPlane { normal, least: me.velocity.truncate().dot(normal) + share * depth })
}
