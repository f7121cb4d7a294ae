//! Pushes pairs of bodies apart, eight pairs at a time.
//!
//! Each contact gets the first *colour* that neither of its bodies has yet, so no two contacts of one colour share a body. The
//! result is that of taking the colours in order, and the contacts of each one by one.

use fearless_simd::{
    Select, Simd, SimdBase, SimdCombine, SimdFloat, SimdMask, SimdSplit, dispatch, f32x4, f32x8, mask32x8,
};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::contact::{Contact, Shoved, Solid};
use crate::lanes::{PackedNumbers, PackedVectors, WIDTH, WideVector, greatest, least, widest};

/// Overlap that is let be, as a share of the two radii. Resting bodies then stay at rest.
const SLACK: f32 = 0.004;
/// Bodies are parted until this share is left. With none left, each press would end in a hop that the eye can see.
const RESTING_OVERLAP: f32 = 0.9 * SLACK;
/// Bodies that meet dead on are pushed this far sideways, for each unit apart.
const SLIP: f32 = 0.7;
/// A braced pair gives at least this share of what a free one would.
const LEAST_BRACED_GIVE: f32 = 0.25;
/// For that floor, the pair counts as giving at most this many times what the firmer body does.
const MOST_GIVE_RATIO: f32 = 4.0;
/// A shove is nearly dead on if it has at least this cosine with the line between the bodies.
const DEAD_ON: f32 = 0.7;

/// Its spare places hold a body that is after all the real ones.
#[derive(Clone, Debug, Default)]
struct ContactGroup {
    /// These two have the first body of each pair, and then the second. A pair's gives add up to 1.
    solids: [[u32; WIDTH]; 2],
    gives: [PackedNumbers; 2],
    radii: PackedNumbers,
    count: u8,
    /// This has a bit for each pair.
    heaped: u8,
}

#[derive(Debug, Default)]
pub(super) struct ContactGroups {
    /// Each colour has its groups. Only the last may have spare places.
    colours: Vec<Vec<ContactGroup>>,
    /// Each body has a bit for each of the first colours that it has.
    taken: Vec<u32>,
    /// A giant needs more colours than that. Each such body has the next that it may take.
    beyond: FxHashMap<u32, u32>,
}

impl ContactGroups {
    /// Begins afresh, for so many bodies.
    pub fn clear(&mut self, bodies: usize) {
        self.colours.retain(|groups| !groups.is_empty());
        self.colours.iter_mut().for_each(Vec::clear);
        self.beyond.clear();
        self.taken.clear();
        self.taken.resize(bodies, 0);
    }

    #[inline(always)]
    fn colour_for(&mut self, pair: [u32; 2]) -> usize {
        let [first, second] = pair.map(|body| body as usize);
        let mut colour = (self.taken[first] | self.taken[second]).trailing_ones();
        if colour < u32::BITS {
            self.taken[first] |= 1 << colour;
            self.taken[second] |= 1 << colour;
        } else {
            colour =
                pair.iter().filter_map(|body| self.beyond.get(body)).fold(colour, |all, &next| all.max(next));
            self.beyond.extend(pair.map(|body| (body, colour + 1)));
        }
        colour as usize
    }

    #[inline(always)]
    pub fn add(&mut self, [first, second]: [u32; 2], contact: Contact) {
        let colour = self.colour_for([first, second]);
        if colour >= self.colours.len() {
            self.colours.resize_with(colour + 1, Vec::new);
        }
        let groups = &mut self.colours[colour];
        if groups.last().is_none_or(|group| usize::from(group.count) == WIDTH) {
            groups.push(ContactGroup {
                solids: [[self.taken.len() as u32; WIDTH]; 2],
                ..ContactGroup::default()
            });
        }
        let Some(group) = groups.last_mut() else { return };
        let at = usize::from(group.count) % WIDTH;
        (group.solids[0][at], group.solids[1][at]) = (first, second);
        let share = contact.gives[0] / (contact.gives[0] + contact.gives[1]);
        group.gives[0].set(at, share);
        group.gives[1].set(at, 1.0 - share);
        group.radii.set(at, contact.radii);
        group.count += 1;
        group.heaped |= u8::from(contact.is_heaped) << at;
    }

    /// Goes once over the contacts of the bodies that are awake, and returns how many pairs it has parted.
    ///
    /// `shoved` has one more row than there are bodies. So has `braced`, if any of them is braced, and else it has none.
    /// `parting` gives a way from the second body of a pair to the first, if they share a spot. With `may_glance`, a shove that
    /// is nearly dead on is tilted.
    pub fn separate(
        &self,
        (iteration, may_glance): (u8, bool),
        shoved: &mut [Shoved],
        braced: &[Solid],
        parting: &dyn Fn([u32; 2]) -> Vec3,
    ) -> usize {
        let (rows, mut parted) = (bytemuck::cast_slice_mut(shoved), 0);
        dispatch!(widest(), simd => for groups in &self.colours {
            for group in groups {
                parted += group.separate(simd, (iteration.into(), may_glance), rows, braced, parting);
            }
        });
        parted
    }
}

/// This is a [`Shoved`], as its two halves.
type Row = [[f32; 4]; 2];
const PLACE: usize = 0;
const MOTION: usize = 1;

impl ContactGroup {
    #[inline(always)]
    fn separate<S: Simd>(
        &self,
        simd: S,
        (iteration, may_glance): (f32, bool),
        rows: &mut [Row],
        braced: &[Solid],
        parting: &dyn Fn([u32; 2]) -> Vec3,
    ) -> usize {
        let ([firsts, seconds], radii, zero) = (&self.solids, self.radii.load(simd), f32x8::splat(simd, 0.0));
        let ((a, a_awake), (b, b_awake)) =
            (read(simd, rows, firsts, PLACE), read(simd, rows, seconds, PLACE));
        let (offset, touching) = (a - b, radii * (1.0 - SLACK));
        let squared = offset.length_squared();
        let overlaps = squared.simd_lt(touching * touching) & greatest(a_awake, b_awake).simd_gt(iteration);
        let overlapping = overlaps.to_bitmask() as u8;
        if overlapping == 0 {
            return 0;
        }
        let (a_velocity, a_longest) = read(simd, rows, firsts, MOTION);
        let (b_velocity, b_longest) = read(simd, rows, seconds, MOTION);
        let (distance, one) = (squared.sqrt(), f32x8::splat(simd, 1.0));
        let is_apart = distance.simd_gt(touching * 1e-6);
        let mut normal = offset * is_apart.select(one / distance, zero);
        if may_glance {
            normal = glancing(normal, (a_velocity, b_velocity), overlaps);
        }
        if (overlaps & !is_apart).any_true() {
            normal = normal
                .where_or(is_apart, self.partings((overlaps & !is_apart).to_bitmask(), parting).load(simd));
        }
        let (a_gives, b_gives) = (self.gives[0].load(simd), self.gives[1].load(simd));
        let (mut a_yields, mut b_yields) = (normal * a_gives, -normal * b_gives);
        let mut push = radii * (1.0 - RESTING_OVERLAP) - distance;
        let mut stop = greatest((b_velocity - a_velocity).dot(normal), zero);
        if let Some([a_braced, b_braced]) = self.bracings(braced) {
            let (a_braced, b_braced) = (a_braced.load(simd), b_braced.load(simd));
            a_yields = a_yields - a_braced * least(a_yields.dot(a_braced), zero);
            b_yields = b_yields - b_braced * least(b_yields.dot(b_braced), zero);
            // The floor keeps a body that is pinned to a wall from shooting out along it.
            let firmer = greatest(least(a_gives, b_gives), greatest(a_gives, b_gives) * 1e-3);
            let floor = least(one, firmer * MOST_GIVE_RATIO) * LEAST_BRACED_GIVE;
            let is_braced = (a_braced.length_squared() + b_braced.length_squared()).simd_gt(0.0);
            let give = is_braced.select(greatest((a_yields - b_yields).dot(normal), floor), one);
            (push, stop) = (push / give, stop / give);
        }
        let is_heaped = mask32x8::from_bitmask(simd, self.heaped.into());
        let longest = is_heaped.select(f32x8::splat(simd, f32::INFINITY), greatest(a_longest, b_longest));
        let awake = f32x8::splat(simd, iteration + 2.0);
        write(
            rows,
            firsts,
            PLACE,
            (a + a_yields * push).where_or(overlaps, a),
            overlaps.select(awake, a_awake),
        );
        write(
            rows,
            seconds,
            PLACE,
            (b + b_yields * push).where_or(overlaps, b),
            overlaps.select(awake, b_awake),
        );
        let a_velocity = (a_velocity + a_yields * stop).where_or(overlaps, a_velocity);
        let b_velocity = (b_velocity + b_yields * stop).where_or(overlaps, b_velocity);
        write(rows, firsts, MOTION, a_velocity, overlaps.select(longest, a_longest));
        write(rows, seconds, MOTION, b_velocity, overlaps.select(longest, b_longest));
        overlapping.count_ones() as usize
    }

    #[cold]
    fn partings(&self, pairs: u64, parting: &dyn Fn([u32; 2]) -> Vec3) -> PackedVectors {
        let mut ways = PackedVectors::default();
        for at in (0..WIDTH).filter(|at| pairs >> at & 1 == 1) {
            ways.set(at, parting(self.solids.map(|solids| solids[at])));
        }
        ways
    }

    /// Returns `None` if none of its bodies is braced.
    #[inline(always)]
    fn bracings(&self, solids: &[Solid]) -> Option<[PackedVectors; 2]> {
        let way = |&solid: &u32| solids[solid as usize].braced;
        let is_any = !solids.is_empty() && self.solids.as_flattened().iter().any(|it| way(it) != Vec3::ZERO);
        is_any.then(|| {
            self.solids.map(|side| {
                let mut ways = PackedVectors::default();
                side.iter().enumerate().for_each(|(at, solid)| ways.set(at, way(solid)));
                ways
            })
        })
    }
}

/// Tilts the `normal`, from `b` to `a`, of a shove that is nearly dead on. Otherwise one body
/// would drive the other along ahead of it. `a` and `b` are their velocities. Only those that `count` matter.
#[inline(always)]
fn glancing<S: Simd>(
    normal: WideVector<S>,
    (a, b): (WideVector<S>, WideVector<S>),
    count: mask32x8<S>,
) -> WideVector<S> {
    let shove = b.where_or((a + b).dot(normal).simd_gt(0.0), -a);
    let (along, squared) = (shove.dot(normal), shove.length_squared());
    let is_dead_on =
        (along * along.abs()).simd_gt(squared * (DEAD_ON * DEAD_ON)) & squared.simd_gt(1e-30) & count;
    if !is_dead_on.any_true() {
        return normal;
    }
    let slip = f32x8::splat(normal.x.simd, SLIP).copysign(normal.dot(shove.left()));
    (normal * squared.sqrt() + shove.left() * slip).direction_or(normal).where_or(is_dead_on, normal)
}

#[inline(always)]
fn transposed<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((e, f), (g, h)) = (a.interleave(c), b.interleave(d));
    let ((a, b), (c, d)) = (e.interleave(g), f.interleave(h));
    [a, b, c, d]
}

/// Returns one half of each of eight rows, as a vector and the number after it.
#[inline(always)]
fn read<S: Simd>(simd: S, rows: &[Row], solids: &[u32; WIDTH], half: usize) -> (WideVector<S>, f32x8<S>) {
    let mut halves = [[f32x4::splat(simd, 0.0); 4]; 2];
    for at in 0..WIDTH {
        halves[at / 4][at % 4] = f32x4::load_array_ref(simd, &rows[solids[at] as usize][half]);
    }
    let (low, high) = (transposed(halves[0]), transposed(halves[1]));
    (
        WideVector { x: low[0].combine(high[0]), y: low[1].combine(high[1]), z: low[2].combine(high[2]) },
        low[3].combine(high[3]),
    )
}

#[inline(always)]
fn write<S: Simd>(
    rows: &mut [Row],
    solids: &[u32; WIDTH],
    half: usize,
    vector: WideVector<S>,
    number: f32x8<S>,
) {
    let (x, y, z, w) = (vector.x.split(), vector.y.split(), vector.z.split(), number.split());
    let halves = [transposed([x.0, y.0, z.0, w.0]), transposed([x.1, y.1, z.1, w.1])];
    for at in 0..WIDTH {
        halves[at / 4][at % 4].store_array(&mut rows[solids[at] as usize][half]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crowd::RightOfWay;

    const PARTED: Vec3 = Vec3::new(1.0 - RESTING_OVERLAP, 0.0, 0.0);

    fn body(position: Vec3, velocity: Vec3, give: f32) -> (Shoved, Solid) {
        let shoved = Shoved { position, velocity, awake_until: 1.0, longest_move_squared: 1.0 };
        (shoved, Solid { radius: 0.5, give, ..Solid::default() })
    }

    /// Returns the bodies after one iteration over `pairs`, and how many of those it has parted.
    fn separate(bodies: &[(Shoved, Solid)], pairs: &[[u32; 2]]) -> (Vec<Shoved>, usize) {
        let (mut shoved, solids): (Vec<_>, Vec<_>) =
            bodies.iter().copied().chain([Default::default()]).unzip();
        let (mut groups, equal) = (ContactGroups::default(), RightOfWay::default());
        groups.clear(bodies.len());
        for &pair in pairs {
            let [a, b] = pair.map(|at| (&solids[at as usize], &equal));
            Contact::new(a, b, Vec3::ZERO).into_iter().for_each(|contact| groups.add(pair, contact));
        }
        let parted = groups.separate((0, true), &mut shoved, &solids, &|_| Vec3::Y);
        shoved.pop();
        (shoved, parted)
    }

    #[test]
    fn a_push_keeps_momentum_and_the_centre_of_mass_and_adds_no_energy() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..2000 {
            let gives = [0.2 + random.f32(), 0.2 + random.f32()];
            let mut vector = |most: f32| Vec3::X.rotate_z(7.0 * random.f32()) * most * random.f32();
            let before = gives.map(|give| body(vector(0.45), vector(3.0), give));
            let (after, parted) = separate(&before, &[[0, 1]]);
            assert_eq!(parted, 1);
            let totals = |pair: &[Shoved]| {
                let sum = |part: fn(&Shoved) -> Vec3| part(&pair[0]) / gives[0] + part(&pair[1]) / gives[1];
                (
                    sum(|it| it.position),
                    sum(|it| it.velocity),
                    sum(|it| it.velocity * it.velocity).element_sum(),
                )
            };
            let (old, new) = (totals(&before.map(|it| it.0)), totals(&after));
            assert!(
                old.0.distance(new.0) < 1e-4 && old.1.distance(new.1) < 1e-4 && new.2 < old.2 + 1e-3,
                "{case}"
            );
            // A glancing push leaves a little for the next iteration.
            assert!((0.9..1.001).contains(&after[0].position.distance(after[1].position)), "{case}");
        }
    }

    #[test]
    fn bodies_that_only_touch_or_that_the_game_moves_stay_where_they_are() {
        let at = |x: f32, give: f32| body(Vec3::X * x, Vec3::ZERO, give);
        assert_eq!(separate(&[at(0.0, 1.0), at(0.998, 1.0)], &[[0, 1]]).1, 0);
        assert_eq!(separate(&[at(0.0, 0.0), at(0.5, 0.0)], &[[0, 1]]).1, 0);
        let (after, _) = separate(&[at(0.0, 0.0), at(0.5, 1.0)], &[[0, 1]]);
        assert_eq!([after[0].position, after[1].position], [Vec3::ZERO, PARTED]);
    }

    #[test]
    fn a_body_is_not_pushed_into_the_wall_that_it_leans_on() {
        let mut pinned = body(Vec3::ZERO, Vec3::ZERO, 1.0);
        pinned.1.braced = Vec3::X;
        let (after, _) = separate(&[pinned, body(Vec3::X * 0.5, Vec3::ZERO, 1.0)], &[[0, 1]]);
        assert_eq!([after[0].position, after[1].position], [Vec3::ZERO, PARTED]);
    }

    #[test]
    fn groups_give_just_what_one_pair_after_another_would() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut vector = |most: f32| Vec3::new(random.f32(), random.f32(), 0.0) * most;
        let mut bodies: Vec<_> = (0..60).map(|_| body(vector(2.0), vector(3.0), 1.0)).collect();
        bodies.iter_mut().step_by(7).for_each(|body| body.1.braced = Vec3::X);
        let pairs = (0..1200).map(|_| [random.u32(..60), random.u32(..60)]);
        let mut pairs: Vec<_> = pairs.filter(|[a, b]| a != b).collect();
        let (together, parted) = separate(&bodies, &pairs);
        let mut painter = ContactGroups::default();
        painter.clear(60);
        let colours: Vec<_> = pairs.iter().map(|&pair| painter.colour_for(pair)).collect();
        assert!(!painter.beyond.is_empty());
        let mut colours = colours.into_iter();
        pairs.sort_by_cached_key(|_| colours.next());
        for &pair in &pairs {
            let (after, _) = separate(&bodies, &[pair]);
            bodies.iter_mut().zip(after).for_each(|(body, after)| body.0 = after);
        }
        let motion = |it: &Shoved| (it.position, it.velocity);
        assert!(parted > 100 && together.iter().map(motion).eq(bodies.iter().map(|it| motion(&it.0))));
    }
}
