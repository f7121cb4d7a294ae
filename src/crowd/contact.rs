//! How two solid bodies that overlap push each other apart.

use std::cmp::Ordering;

use glam::Vec3;

use super::RightOfWay;

/// Bodies that begin a step within this share of their two radii were put there, and were not shoved. They part at once.
const HEAPED: f32 = 0.3;
/// Overlap that is let be, as a share of the two radii. Resting bodies then stay at rest.
const SLACK: f32 = 0.004;
/// Bodies are parted until this share is left. With none left, each press would end in a hop that the eye can see.
const RESTING_OVERLAP: f32 = 0.9 * SLACK;
/// Bodies that meet dead on are pushed this far sideways, for each unit apart.
const SLIP: f32 = 0.7;
/// A body with the right of way is moved at most this share of what the other is.
const FIRMNESS: f32 = 0.05;
/// In a crush, a body gives this much less to one that is behind it, and that one this much more.
const MOST_LEAD: f32 = 0.8;
/// Bodies that avoid press less hard. With the whole lead, each bump would throw the one behind off its course.
const MOST_LEAD_IF_AVOIDING: f32 = 0.3;
/// A braced pair gives at least this share of what a free one would.
const LEAST_BRACED_GIVE: f32 = 0.25;
/// For that floor, the pair counts as giving at most this many times what the firmer body does.
const MOST_GIVE_RATIO: f32 = 4.0;
/// A shove is nearly dead on if it has at least this cosine with the line between the bodies.
const DEAD_ON: f32 = 0.7;

#[derive(Clone, Copy, Debug)]
pub(super) struct Solid {
    pub position: Vec3,
    pub velocity: Vec3,
    /// It cannot be pushed against this unit vector, as a wall is there.
    pub braced: Option<Vec3>,
    pub rank: u32,
    pub radius: f32,
    /// This is one over the mass, or zero for a body that the game moves.
    pub give: f32,
    /// This is where it began the step.
    pub start: Vec3,
    /// It may end no further than this from where it began the step, in metres. That is the furthest that it, or any
    /// body that has shoved it, has gone.
    pub longest_move: f32,
    /// It walked this many metres of its own move, and so has them to spare when it is shoved across its way.
    pub walked: f32,
    /// The first iteration that need not look at its contacts.
    pub awake_until: u8,
    pub is_moved: bool,
}

impl Solid {
    /// Returns how it moves for a unit push along `direction`, if it gives by 1.
    #[inline]
    fn yielding(&self, direction: Vec3) -> Vec3 {
        self.braced.map_or(direction, |braced| direction - braced * direction.dot(braced).min(0.0))
    }
}

/// Two bodies that touch, or soon may.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub solids: [u32; 2],
    /// How much each gives way to the other.
    gives: [f32; 2],
    pub is_in_crush: bool,
}

impl Contact {
    /// Returns `None` if neither can be moved.
    #[inline]
    pub fn new(
        solids: [u32; 2],
        (a, own): (&Solid, &RightOfWay),
        (b, theirs): (&Solid, &RightOfWay),
    ) -> Option<Self> {
        let (mut gives, mut is_in_crush) = ([a.give, b.give], false);
        match own.contact_precedence(theirs) {
            Ordering::Greater if b.give > 0.0 => gives[0] = a.give.min(FIRMNESS * b.give),
            Ordering::Less if a.give > 0.0 => gives[1] = b.give.min(FIRMNESS * a.give),
            _ if are_crushed(own, theirs) => {
                // The one behind gives more. Pressure then dies away within a few bodies, where it
                // would otherwise add up through the whole crowd, and take an iteration for each body to undo.
                let (onward, offset) = (own.wished + theirs.wished, (a.position - b.position).truncate());
                let lead = onward.dot(offset)
                    / (onward.length_squared() * offset.length_squared()).sqrt().max(1e-20);
                let most = if own.avoids || theirs.avoids { MOST_LEAD_IF_AVOIDING } else { MOST_LEAD };
                let lead = (2.0 * lead).clamp(-most, most);
                (gives, is_in_crush) = ([a.give * (1.0 - lead), b.give * (1.0 + lead)], true);
            }
            _ => {}
        }
        (gives[0] + gives[1] > 0.0).then_some(Self { solids, gives, is_in_crush })
    }

    /// Returns whether they overlapped. `parting` gives a way from `b` to `a`, if they share a spot.
    #[inline(always)]
    pub fn separate(
        &self,
        a: &mut Solid,
        b: &mut Solid,
        parting: impl FnOnce(&Solid, &Solid) -> Vec3,
    ) -> bool {
        let (offset, touching) = (a.position - b.position, (a.radius + b.radius) * (1.0 - SLACK));
        let squared = offset.length_squared();
        if squared >= touching * touching {
            return false;
        }
        let distance = squared.sqrt();
        let normal = match distance > 1e-6 * touching {
            true if self.is_in_crush => offset / distance,
            true => glancing(offset / distance, a, b),
            false => parting(a, b),
        };
        let [a_gives, b_gives] = self.gives;
        let (a_yields, b_yields) = (a.yielding(normal) * a_gives, b.yielding(-normal) * b_gives);
        let mut give = a_gives + b_gives;
        if a.braced.is_some() || b.braced.is_some() {
            // The floor keeps a body that is pinned to a wall from shooting out along it.
            let least = LEAST_BRACED_GIVE
                * give.min(MOST_GIVE_RATIO * a_gives.min(b_gives).max(1e-3 * a_gives.max(b_gives)));
            give = (a_yields - b_yields).dot(normal).max(least);
        }
        let push = ((a.radius + b.radius) * (1.0 - RESTING_OVERLAP) - distance) / give;
        let stop = (b.velocity - a.velocity).dot(normal).max(0.0) / give;
        let is_heaped = a.start.distance(b.start) < HEAPED * (a.radius + b.radius);
        let longest_move = if is_heaped { f32::INFINITY } else { a.longest_move.max(b.longest_move) };
        for (solid, yields) in [(a, a_yields), (b, b_yields)] {
            solid.longest_move = if solid.give > 0.0 { longest_move } else { solid.longest_move };
            solid.position += yields * push;
            solid.velocity += yields * stop;
            solid.is_moved |= solid.give > 0.0;
        }
        true
    }
}

/// Returns whether both press on one way, and are held back.
#[inline]
fn are_crushed(one: &RightOfWay, other: &RightOfWay) -> bool {
    one.is_hampered && other.is_hampered && one.wished.dot(other.wished) > 0.0
}

/// Tilts the `normal`, from `b` to `a`, of a shove that is nearly dead on. Otherwise one body
/// would drive the other along ahead of it.
#[inline]
fn glancing(normal: Vec3, a: &Solid, b: &Solid) -> Vec3 {
    let shove = if (a.velocity + b.velocity).dot(normal) > 0.0 { b.velocity } else { -a.velocity };
    let Some(along) = shove.try_normalize().filter(|along| along.dot(normal) > DEAD_ON) else {
        return normal;
    };
    let left = Vec3::Z.cross(along);
    (normal + left * SLIP.copysign(normal.dot(left))).normalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARTED: Vec3 = Vec3::new(1.0 - RESTING_OVERLAP, 0.0, 0.0);

    fn solid(position: Vec3, velocity: Vec3, give: f32) -> Solid {
        Solid {
            position,
            velocity,
            braced: None,
            rank: 0,
            radius: 0.5,
            give,
            start: Vec3::ZERO,
            longest_move: 1.0,
            walked: 0.0,
            awake_until: 1,
            is_moved: false,
        }
    }

    fn separate(a: &mut Solid, b: &mut Solid) -> bool {
        let equal = RightOfWay::default();
        Contact::new([0, 1], (a, &equal), (b, &equal)).is_some_and(|it| it.separate(a, b, |_, _| Vec3::Y))
    }

    #[test]
    fn a_push_keeps_momentum_and_the_centre_of_mass_and_adds_no_energy() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..2000 {
            let gives = [0.2 + random.f32(), 0.2 + random.f32()];
            let mut vector = |most: f32| Vec3::X.rotate_z(7.0 * random.f32()) * most * random.f32();
            let before = gives.map(|give| solid(vector(0.45), vector(3.0), give));
            let [mut a, mut b] = before;
            assert!(separate(&mut a, &mut b));
            let totals = |pair: [Solid; 2]| {
                let sum = |part: fn(&Solid) -> Vec3| pair.iter().map(|it| part(it) / it.give).sum::<Vec3>();
                (
                    sum(|it| it.position),
                    sum(|it| it.velocity),
                    sum(|it| it.velocity * it.velocity).element_sum(),
                )
            };
            let (old, new) = (totals(before), totals([a, b]));
            assert!(
                old.0.distance(new.0) < 1e-4 && old.1.distance(new.1) < 1e-4 && new.2 < old.2 + 1e-3,
                "{case}"
            );
            // A glancing push leaves a little for the next iteration.
            assert!((0.9..1.001).contains(&a.position.distance(b.position)), "{case}");
        }
    }

    #[test]
    fn bodies_that_only_touch_or_that_the_game_moves_stay_where_they_are() {
        let at = |x: f32, give: f32| solid(Vec3::X * x, Vec3::ZERO, give);
        assert!(!separate(&mut at(0.0, 1.0), &mut at(0.998, 1.0)));
        assert!(!separate(&mut at(0.0, 0.0), &mut at(0.5, 0.0)));
        let (mut player, mut walker) = (at(0.0, 0.0), at(0.5, 1.0));
        assert!(separate(&mut player, &mut walker));
        assert_eq!((player.position, player.is_moved, walker.position), (Vec3::ZERO, false, PARTED));
    }

    #[test]
    fn a_body_is_not_pushed_into_the_wall_that_it_leans_on() {
        let mut pinned = Solid { braced: Some(Vec3::X), ..solid(Vec3::ZERO, Vec3::ZERO, 1.0) };
        let mut other = solid(Vec3::X * 0.5, Vec3::ZERO, 1.0);
        assert!(separate(&mut pinned, &mut other));
        assert_eq!((pinned.position, other.position), (Vec3::ZERO, PARTED));
    }
}
