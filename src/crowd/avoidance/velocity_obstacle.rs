//! The velocities that one neighbour rules out (ORCA; van den Berg, Guy, Lin and Manocha, 2011).

use glam::Vec2;

use super::half_planes::HalfPlane;
use crate::senses::{Body, parting};
use crate::space::Space;

/// Bodies are planned for as this much wider, which covers the lag of a limited force.
pub(super) const BERTH: f32 = 1.04;
/// The least that a way out of a collision leans sideways, as a share of what passing would take.
const SIDESTEP: f32 = 0.5;
/// Bodies that already touch part over this many seconds. Less would make them spring apart.
const PARTING_TIME: f32 = 0.1;
/// A side is closed if it has at least this sine with the way to the walls.
const CLOSED_SIDE: f32 = 0.5;

/// A body's part in keeping clear of another.
pub(super) struct Turning {
    pub share: f32,
    /// It looks this many seconds ahead.
    pub horizon: f32,
    /// Unless this is zero, it passes on this side, even if the other is nearer.
    pub open_side: Vec2,
}

/// Returns the velocities that keep `me` clear of `other`.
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
    let rate = 1.0 / if spare > 0.0 { horizon } else { dt.max(PARTING_TIME) };
    let from_disc = closing - offset * rate;
    let facing = from_disc.dot(offset);
    // It passes a body that is dead ahead on the right.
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
    if depth > 0.0 && side * offset.perp_dot(open_side) < -CLOSED_SIDE * offset.length() {
        (normal, depth) = along_edge(-side, spare.max(radius * radius));
    }
    Some(HalfPlane { normal, least: me.velocity.truncate().dot(normal) + share * depth })
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    const HORIZON: f32 = 3.0;

    fn body(position: Vec2, velocity: Vec2, radius: f32) -> Body {
        Body { position: position.extend(0.0), velocity: velocity.extend(0.0), radius, ..Body::default() }
    }

    fn limit(me: &Body, other: &Body, share: f32, is_level: bool) -> Option<HalfPlane> {
        half_plane(
            me,
            other,
            Turning { share, horizon: HORIZON, open_side: Vec2::ZERO },
            1.0 / 60.0,
            is_level,
        )
    }

    /// Returns the least change that its share asks for.
    fn turned(me: &Body, other: &Body, share: f32) -> Vec2 {
        let (plane, velocity) = (limit(me, other, share, true).unwrap(), me.velocity.truncate());
        velocity + plane.normal * plane.shortfall(velocity).max(0.0)
    }

    fn nearest_approach(offset: Vec2, closing: Vec2) -> f32 {
        let seconds = (offset.dot(closing) / closing.length_squared()).clamp(0.0, HORIZON);
        (offset - closing * seconds).length()
    }

    #[test]
    fn two_bodies_whose_shares_make_a_whole_do_not_meet_within_the_horizon() {
        let (mut random, mut would_meet) = (fastrand::Rng::with_seed(1), 0);
        for case in 0..5000 {
            let mut vector = |least: f32, most: f32| {
                Vec2::from_angle(7.0 * random.f32()) * (least + (most - least) * random.f32())
            };
            let (offset, velocities) = (vector(1.4, 6.0), [vector(0.0, 3.0), vector(0.0, 3.0)]);
            let (a, b) = (body(Vec2::ZERO, velocities[0], 0.4), body(offset, velocities[1], 0.9));
            would_meet += usize::from(nearest_approach(offset, velocities[0] - velocities[1]) < 1.3);
            let share = random.f32();
            let gap = nearest_approach(offset, turned(&a, &b, share) - turned(&b, &a, 1.0 - share));
            assert!(gap >= 1.3, "{case}: {gap}");
        }
        assert!(would_meet > 400, "{would_meet}");
    }

    #[test]
    fn a_body_turns_right_for_one_dead_ahead_and_not_at_all_for_one_that_will_miss() {
        let me = body(Vec2::ZERO, Vec2::X, 0.5);
        for distance in [2.0, 4.0, 6.9] {
            assert!(turned(&me, &body(Vec2::X * distance, -Vec2::X, 0.5), 0.5).y < 0.0, "{distance}");
        }
        assert_eq!(turned(&me, &body(Vec2::new(4.0, 1.5), -Vec2::X, 0.5), 0.5), Vec2::X);
    }

    #[test]
    fn a_flyer_minds_only_those_that_will_come_to_its_height() {
        let me = body(Vec2::ZERO, Vec2::X, 0.5);
        let above = Body { position: Vec3::new(3.0, 0.0, 4.0), ..body(Vec2::ZERO, Vec2::ZERO, 0.5) };
        assert!(limit(&me, &above, 0.5, false).is_none());
        assert!(limit(&me, &Body { velocity: -Vec3::Z * 2.0, ..above }, 0.5, false).is_some());
    }
}
