//! Finds the bodies that are at rest, which avoidance, contacts and the integrator can pass by.
//!
//! A body is *still* if it did not move in the last step, and does not wish to. It is *at rest* if all those that it would
//! look at are still too. Nothing is remembered, so nothing has to be woken, and a save needs no more.

use glam::{DVec2, Vec3};

use super::RightOfWay;
use super::avoidance::{RESTING, avoidance_range};
use crate::agents::{Agent, Agents, Pace};
use crate::senses::{Body, Senses};
use crate::space::Occupancy;

/// A shove is felt through a packed crowd for this many radii in one step. It goes further in the next.
const SHOVE_RADII: f32 = 8.0;

/// `acceleration` is what its stack asks for.
#[inline]
fn is_still(agent: Agent, own: &RightOfWay, acceleration: Vec3) -> bool {
    let is_standing = own.is_idle && !own.is_disturbed && own.speed < RESTING;
    is_standing && {
        let avoidance = agent.avoidance();
        // One that has just begun to avoid, or was saved before it became solid, has yet to look round.
        let has_looked =
            (!own.is_solid || avoidance.remaining < 0.0) && (!own.avoids || avoidance.reach > 0.0);
        has_looked
            && avoidance.remaining <= 0.0
            && acceleration.length_squared() < RESTING * RESTING
            && agent.position() == agent.previous().position
            && agent.is_scripted()
            && agent.is_on_foot()
            && agent.motion().pace == Pace::Near
            && !agent.is_sliding()
            && !own.is_held_up
            && !agent.rare_motion().manoeuvre.is_under_way()
    }
}

#[inline]
fn square_round(body: &Body, reach: f32) -> (DVec2, DVec2) {
    let (middle, reach) = (body.position.truncate().as_dvec2(), f64::from(reach));
    (middle - reach, middle + reach)
}

/// Sets [`RightOfWay::is_at_rest`]. `accelerations` are what the stacks ask for, in order of rank. The bodies at the ranks
/// `stirred` have been put down, have changed, or are wanted out of the way. Returns whether any body is still.
pub(crate) fn find_those_at_rest(
    (agents, senses): (&Agents, &Senses),
    accelerations: impl Iterator<Item = Vec3>,
    stirred: impl Iterator<Item = u32>,
    rights_of_way: &mut [RightOfWay],
    dt: f32,
) -> bool {
    let mut still = 0;
    accelerations.zip(0..).for_each(|(acceleration, rank)| {
        let own = &mut rights_of_way[rank as usize];
        own.is_at_rest = own.is_idle && is_still(agents.at(rank), own, acceleration);
        own.is_motionless = own.is_at_rest && is_motionless(agents.at(rank), acceleration);
        still += usize::from(own.is_at_rest);
    });
    for rank in stirred {
        if let Some(own) = rights_of_way.get_mut(rank as usize) {
            still -= usize::from(std::mem::take(&mut own.is_at_rest));
        }
    }
    if still == 0 || still == rights_of_way.len() {
        return still > 0;
    }
    let mut motion = Occupancy::default();
    for (own, body) in rights_of_way.iter().zip(&senses.bodies).filter(|(own, _)| !own.is_at_rest) {
        motion.mark(square_round(body, body.radius + (body.speed + own.top_speed) * dt));
    }
    for ((own, body), rank) in
        rights_of_way.iter_mut().zip(&senses.bodies).zip(0..).filter(|it| it.0.0.is_at_rest)
    {
        let horizon = agents.at(rank).limits().avoid_horizon;
        let sight = if horizon > 0.0 {
            avoidance_range(senses, body.radius, horizon.max(dt), own.top_speed)
        } else {
            0.0
        };
        let (min, max) = square_round(body, sight.max(SHOVE_RADII * body.radius));
        own.is_at_rest = !motion.may_meet(min, max);
    }
    true
}

/// Returns whether a body that is at rest has nothing at all left to change, so that it need not be integrated either.
#[inline]
fn is_motionless(agent: Agent, acceleration: Vec3) -> bool {
    let progress = agent.progress();
    agent.velocity().abs() + acceleration.abs() + agent.desired_velocity().abs() == Vec3::ZERO
        && (progress.post, progress.wished, progress.lingering.seconds) == (Some(agent.position()), 0.0, 0.0)
        && agent.heading() == agent.previous().heading
        && agent.limits().is_plain
        && !(agent.limits().has_facing || agent.limits().may_be_circling || agent.has_rare_motion())
}
