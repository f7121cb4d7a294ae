//! Two solid bodies that touch, and how much each gives way to the other.

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::RightOfWay;

/// Bodies that begin a step within this share of their two radii were put there, and were not shoved. They part at once.
const HEAPED: f32 = 0.3;
/// A body with the right of way is moved at most this share of what the other is.
const FIRMNESS: f32 = 0.05;
/// In a crush, a body gives this much less to one that is behind it, and that one this much more.
const MOST_LEAD: f32 = 0.8;
/// Bodies that avoid press less hard. With the whole lead, each bump would throw the one behind off its course.
const MOST_LEAD_IF_AVOIDING: f32 = 0.3;

/// What a shove changes of a body. Each half is read and written by one instruction.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Shoved {
    pub position: Vec3,
    /// This is the first iteration that need not look at its contacts. It is over 1 once the body has been shoved.
    pub awake_until: f32,
    pub velocity: Vec3,
    /// This is the square of how far it may end from where it began the step. That is the furthest that it, or any
    /// body that has shoved it, has gone.
    pub longest_move_squared: f32,
}

/// The rest of what contacts need to know of a body.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Solid {
    /// Unless this is zero, it cannot be pushed against this unit vector, as a wall is there.
    pub braced: Vec3,
    pub rank: u32,
    pub radius: f32,
    /// This is one over the mass, or zero for a body that the game moves.
    pub give: f32,
    /// This is where it began the step.
    pub start: Vec3,
    /// This is the square of how far it walked, which it has to spare when it is shoved across its way.
    pub walked_squared: f32,
}

/// Two bodies that touch, or soon may.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    /// How much each gives way to the other.
    pub gives: [f32; 2],
    /// This is the sum of their radii.
    pub radii: f32,
    pub is_in_crush: bool,
    pub is_heaped: bool,
}

impl Contact {
    /// `offset` is from `b` to `a`. Returns `None` if neither can be moved.
    #[inline(always)]
    pub fn new(
        (a, own): (&Solid, &RightOfWay),
        (b, theirs): (&Solid, &RightOfWay),
        offset: Vec3,
    ) -> Option<Self> {
        let (mut gives, mut is_in_crush) = ([a.give, b.give], false);
        match own.contact_precedence(theirs) {
            Ordering::Greater if b.give > 0.0 => gives[0] = a.give.min(FIRMNESS * b.give),
            Ordering::Less if a.give > 0.0 => gives[1] = b.give.min(FIRMNESS * a.give),
            _ if are_crushed(own, theirs) => {
                // The one behind gives more. Pressure then dies away within a few bodies, where it
                // would otherwise add up through the whole crowd, and take an iteration for each body to undo.
                let (onward, offset) = (own.wished + theirs.wished, offset.truncate());
                let (along, lengths) =
                    (onward.dot(offset), onward.length_squared() * offset.length_squared());
                let lead = along / (lengths + 1e-36).sqrt();
                let most = if own.avoids || theirs.avoids { MOST_LEAD_IF_AVOIDING } else { MOST_LEAD };
                let lead = (2.0 * lead).clamp(-most, most);
                (gives, is_in_crush) = ([a.give * (1.0 - lead), b.give * (1.0 + lead)], true);
            }
            _ => {}
        }
        let radii = a.radius + b.radius;
        let is_heaped = a.start.distance_squared(b.start) < (HEAPED * radii).powi(2);
        (gives[0] + gives[1] > 0.0).then_some(Self { gives, radii, is_in_crush, is_heaped })
    }
}

/// Returns whether both press on one way, and are held back.
#[inline]
fn are_crushed(one: &RightOfWay, other: &RightOfWay) -> bool {
    one.is_hampered && other.is_hampered && one.wished.dot(other.wished) > 0.0
}
