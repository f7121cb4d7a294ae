//! The velocities that one neighbour rules out (ORCA; van den Berg, Guy, Lin and Manocha, 2011).

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdMask, dispatch, f32x8, mask32x8};
use glam::Vec2;

use super::half_planes::HalfPlane;
use crate::agents::AgentId;
use crate::lanes::{PackedNumbers, WIDTH, greatest, widest};
use crate::senses::{Body, parting};
use crate::space::Space;

/// A body turns aside for no more than this many, which are its nearest.
pub(super) const NEIGHBOURS: usize = 10;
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
    /// It goes by this velocity for itself, and then this for the other.
    pub velocities: [Vec2; 2],
    /// If walls leave it only one side, it passes on that, even if the other is nearer.
    pub keeps_to_open_side: bool,
}

/// Returns whether `other` will be at the height of `me` within so many `seconds`.
#[inline]
pub(super) fn comes_to_height(me: &Body, other: &Body, seconds: f32) -> bool {
    let (now, radius) = (other.position.z - me.position.z, (me.radius + other.radius) * BERTH);
    let later = now - (me.velocity.z - other.velocity.z) * seconds;
    now.min(later) <= radius && now.max(later) >= -radius
}

/// These are eight of a body's encounters. Each pair of numbers is x and y.
#[derive(Clone, Copy, Debug, Default)]
struct EncounterGroup {
    offset: [PackedNumbers; 2],
    velocity: [PackedNumbers; 2],
    closing: [PackedNumbers; 2],
    radius: PackedNumbers,
    share: PackedNumbers,
    horizon: PackedNumbers,
    /// This is 1 where it keeps to the open side, and else 0.
    keeping: PackedNumbers,
    others: [AgentId; WIDTH],
}

/// These are the neighbours that one body must turn aside for.
#[derive(Debug, Default)]
pub(super) struct Encounters {
    groups: [EncounterGroup; NEIGHBOURS.div_ceil(WIDTH)],
    count: usize,
}

impl Encounters {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    pub fn add(&mut self, me: &Body, other: &Body, turning: Turning) {
        let Some(group) = self.groups.get_mut(self.count / WIDTH) else { return };
        let (at, [velocity, theirs]) = (self.count % WIDTH, turning.velocities);
        let vectors = [(other.position - me.position).truncate(), velocity, velocity - theirs];
        for ([x, y], vector) in
            [&mut group.offset, &mut group.velocity, &mut group.closing].into_iter().zip(vectors)
        {
            x.set(at, vector.x);
            y.set(at, vector.y);
        }
        group.radius.set(at, (me.radius + other.radius) * BERTH);
        group.share.set(at, turning.share);
        group.horizon.set(at, turning.horizon);
        group.keeping.set(at, u8::from(turning.keeps_to_open_side).into());
        group.others[at] = other.id;
        self.count += 1;
    }

    /// Adds a plane for each, with the velocities that keep the body `me` clear. `open_side` points away from the walls that
    /// leave it no room.
    #[inline]
    pub fn limit(&self, (me, open_side): (AgentId, Vec2), dt: f32, planes: &mut Vec<HalfPlane>) {
        let end = planes.len() + self.count;
        dispatch!(widest(), simd => for (group, first) in self.groups.iter().zip((0..self.count).step_by(WIDTH)) {
            let filled = mask32x8::from_bitmask(simd, (1 << (self.count - first)) - 1);
            let [x, y, least] = group.half_planes(simd, filled, (me, open_side), dt);
            let plane = |at| HalfPlane { normal: Vec2::new(x.get(at), y.get(at)), least: least.get(at) };
            planes.extend_from_slice(&std::array::from_fn::<_, WIDTH, _>(plane));
        });
        planes.truncate(end);
    }
}

/// These are eight vectors on the ground plane.
#[derive(Clone, Copy)]
struct Planar<S: Simd>(f32x8<S>, f32x8<S>);

impl<S: Simd> Planar<S> {
    #[inline(always)]
    fn load(simd: S, [x, y]: &[PackedNumbers; 2]) -> Self {
        Self(x.load(simd), y.load(simd))
    }

    #[inline(always)]
    fn dot(self, other: Self) -> f32x8<S> {
        self.0 * other.0 + self.1 * other.1
    }

    #[inline(always)]
    fn perp_dot(self, other: Self) -> f32x8<S> {
        self.0 * other.1 - self.1 * other.0
    }

    /// Returns so much of itself turned a quarter to the `left`, less so much of itself.
    #[inline(always)]
    fn swung(self, left: f32x8<S>, back: f32x8<S>) -> Self {
        Self(-self.1 * left - self.0 * back, self.0 * left - self.1 * back)
    }

    #[inline(always)]
    fn where_or(self, choice: mask32x8<S>, other: Self) -> Self {
        Self(choice.select(self.0, other.0), choice.select(self.1, other.1))
    }

    /// Returns the unit vector, and where there is one.
    #[inline(always)]
    fn direction(self) -> (Self, mask32x8<S>) {
        let scale = f32x8::splat(self.0.simd, 1.0) / self.dot(self).sqrt();
        (Self(self.0 * scale, self.1 * scale), scale.simd_gt(0.0) & scale.simd_lt(f32::INFINITY))
    }
}

impl EncounterGroup {
    /// Returns the x and y of each normal, and the least speed along it.
    #[inline(always)]
    fn half_planes<S: Simd>(
        &self,
        simd: S,
        filled: mask32x8<S>,
        (me, open_side): (AgentId, Vec2),
        dt: f32,
    ) -> [PackedNumbers; 3] {
        let (offset, closing) = (Planar::load(simd, &self.offset), Planar::load(simd, &self.closing));
        let (radius, zero, one) = (self.radius.load(simd), f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let (squared, radius_squared) = (offset.dot(offset), radius * radius);
        let (spare, is_apart) = (squared - radius_squared, squared.simd_gt(radius_squared));
        // The velocities that collide make a cone, cut off by a disc. Bodies that touch have only the disc.
        let rate = one / is_apart.select(self.horizon.load(simd), f32x8::splat(simd, dt.max(PARTING_TIME)));
        let from_disc = Planar(closing.0 - offset.0 * rate, closing.1 - offset.1 * rate);
        let (facing, from_disc_squared) = (from_disc.dot(offset), from_disc.dot(from_disc));
        // It passes a body that is dead ahead on the right.
        let aside = offset.perp_dot(from_disc);
        let side = aside.simd_gt(0.0).select(one, -one);
        let is_at_disc =
            !is_apart | (facing.simd_lt(0.0) & (facing * facing).simd_gt(radius_squared * from_disc_squared));
        // The very front of the disc offers only braking, or backing away for ever.
        let least_aside = spare * (SIDESTEP * SIDESTEP);
        let is_at_front =
            closing.dot(offset).simd_gt(0.0) & (aside * aside).simd_lt(least_aside * from_disc_squared);
        let left = is_at_disc.select(least_aside, spare).sqrt();
        let swung = offset.swung(side * left, is_at_disc.select((squared - least_aside).sqrt(), radius));
        let (mut normal, has_normal) = swung.where_or(!is_at_disc | is_at_front, from_disc).direction();
        if (filled & !has_normal).any_true() {
            normal = normal.where_or(has_normal, Planar::load(simd, &self.partings(me)));
        }
        let mut depth = is_at_disc.select(radius * rate - from_disc.dot(normal), -closing.dot(normal));
        if open_side != Vec2::ZERO {
            let open_side = Planar(f32x8::splat(simd, open_side.x), f32x8::splat(simd, open_side.y));
            let openness = side * offset.perp_dot(open_side) * self.keeping.load(simd);
            let (other, has_other) =
                offset.swung(-side * greatest(spare, radius_squared).sqrt(), radius).direction();
            let is_closed = depth.simd_gt(zero) & openness.simd_lt(squared.sqrt() * -CLOSED_SIDE) & has_other;
            (normal, depth) =
                (other.where_or(is_closed, normal), is_closed.select(-closing.dot(other), depth));
        }
        let least = Planar::load(simd, &self.velocity).dot(normal) + self.share.load(simd) * depth;
        [normal.0.into(), normal.1.into(), least.into()]
    }

    /// Returns a way from each other, for when they share a spot.
    #[cold]
    fn partings(&self, me: AgentId) -> [PackedNumbers; 2] {
        let mut ways = [PackedNumbers::default(); 2];
        for (at, way) in self.others.iter().map(|&other| parting(me, other, Space::Plane)).enumerate() {
            ways[0].set(at, way.x);
            ways[1].set(at, way.y);
        }
        ways
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    const HORIZON: f32 = 3.0;

    fn body(position: Vec2, velocity: Vec2, radius: f32) -> Body {
        Body { position: position.extend(0.0), velocity: velocity.extend(0.0), radius, ..Body::default() }
    }

    /// Returns the least change that its share asks for.
    fn turned(me: &Body, other: &Body, share: f32) -> Vec2 {
        let (mut encounters, mut planes) = (Encounters::default(), Vec::new());
        let velocities = [me, other].map(|body| body.velocity.truncate());
        encounters.add(me, other, Turning { share, horizon: HORIZON, velocities, keeps_to_open_side: false });
        encounters.limit((me.id, Vec2::ZERO), 1.0 / 60.0, &mut planes);
        let (plane, velocity) = (planes[0], velocities[0]);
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
        assert!(!comes_to_height(&me, &above, HORIZON));
        assert!(comes_to_height(&me, &Body { velocity: -Vec3::Z * 2.0, ..above }, HORIZON));
    }
}
