//! How two solid bodies that overlap push each other apart.

use std::cmp::Ordering;

use glam::Vec3;

use super::RightOfWay;

/// Overlap that is let be, as a share of the two radii. Resting bodies then stay at rest.
const SLACK: f32 = 0.004;
/// Bodies that meet dead on are pushed this far sideways, for each unit apart.
const SLIP: f32 = 0.7;
/// A body with the right of way is moved at most this share of what the other is.
const FIRMNESS: f32 = 0.05;
/// In a crush, a body gives this much less to one that is behind it, and that one this much more.
const MOST_LEAD: f32 = 0.8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Solid {
    pub position: Vec3,
    pub velocity: Vec3,
    /// It cannot be pushed against this unit vector, as a wall is there.
    pub braced: Option<Vec3>,
    /// Among the agents.
    pub index: u32,
    pub radius: f32,
    /// One over the mass. Zero for a body that the host moves.
    pub give: f32,
    /// The first sweep that need not look at its contacts.
    pub awake_until: u8,
    pub is_moved: bool,
}

impl Solid {
    /// How it moves for a unit push along `direction`, if it gives by 1.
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
    /// `None` if neither can be moved.
    #[inline]
    pub fn new(
        solids: [u32; 2],
        (a, own): (&Solid, &RightOfWay),
        (b, theirs): (&Solid, &RightOfWay),
    ) -> Option<Self> {
        let (mut gives, mut is_in_crush) = ([a.give, b.give], false);
        match own.firmness(theirs) {
            Ordering::Greater if b.give > 0.0 => gives[0] = a.give.min(FIRMNESS * b.give),
            Ordering::Less if a.give > 0.0 => gives[1] = b.give.min(FIRMNESS * a.give),
            _ if are_crushed(own, theirs) => {
                // The one behind gives more. Pressure then dies away within a few bodies, where it
                // would otherwise add up through the whole crowd, and take a sweep for each body to undo.
                let (onward, offset) = (own.wished + theirs.wished, (a.position - b.position).truncate());
                let lead = onward.dot(offset)
                    / (onward.length_squared() * offset.length_squared()).sqrt().max(1e-20);
                let lead = (2.0 * lead).clamp(-MOST_LEAD, MOST_LEAD);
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
            let least = 0.25 * give.min(4.0 * a_gives.min(b_gives).max(1e-3 * a_gives.max(b_gives)));
            give = (a_yields - b_yields).dot(normal).max(least);
        }
        let push = (a.radius + b.radius - distance) / give;
        let stop = (b.velocity - a.velocity).dot(normal).max(0.0) / give;
        for (solid, yields) in [(a, a_yields), (b, b_yields)] {
            solid.position += yields * push;
            solid.velocity += yields * stop;
            solid.is_moved |= solid.give > 0.0;
        }
        true
    }
}

/// Whether both press on one way, and get nowhere. Bodies that avoid keep their own distance.
#[inline]
fn are_crushed(one: &RightOfWay, other: &RightOfWay) -> bool {
    [one, other].iter().all(|it| it.is_hampered && !it.avoids) && one.wished.dot(other.wished) > 0.0
}

/// Tilts the `normal`, from `b` to `a`, of a shove that is nearly dead on. Otherwise one body
/// would drive the other along ahead of it.
#[inline]
fn glancing(normal: Vec3, a: &Solid, b: &Solid) -> Vec3 {
    let shove = if (a.velocity + b.velocity).dot(normal) > 0.0 { b.velocity } else { -a.velocity };
    let Some(along) = shove.try_normalize().filter(|along| along.dot(normal) > 0.7) else { return normal };
    let left = Vec3::Z.cross(along);
    (normal + left * SLIP.copysign(normal.dot(left))).normalize()
}
