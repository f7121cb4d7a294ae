//! Agents with a `steer_interval` run their stacks only now and then, and keep their wish in between.

use glam::Vec3;

use crate::agents::{Agent, Scope, Value};
use crate::mind::desire::Focus;
use crate::mind::turn::Turn;
use crate::mind::world::World;

/// The velocity that it makes for.
const VELOCITY: &str = "velocity";
/// The step on which that lapses.
const UNTIL: &str = "until";

/// Returns the steps from one steering to the next, if that is more than one.
#[inline]
pub(crate) fn steering_period(world: &World, agent: Agent) -> Option<u64> {
    let own = agent.individual().and_then(|individual| individual.steer_interval);
    world.period_of(own.unwrap_or_else(|| world.program.behaviour(agent.behaviour()).steer_interval))
}

/// Returns `None` if the agent must steer in this step.
pub(in crate::mind) fn kept_wish(world: &World, agent: Agent) -> Option<Vec3> {
    let kept = |key: &str| agent.record().get(Scope::KEPT_WISH, key.as_bytes());
    let is_between = world.steps_since_due(agent, steering_period(world, agent)?) > 0;
    (is_between && kept(UNTIL)?.as_number()? > world.step as f64).then(|| kept(VELOCITY)?.as_vector())?
}

/// Keeps the wish that has given the turn's agent `acceleration`, and was `excess` times over its force.
pub(super) fn keep_wish(turn: &mut Turn, acceleration: Vec3, excess: f32) {
    let (world, agent) = (turn.world, turn.agent());
    let Some(period) = steering_period(world, agent) else { return };
    let drive = agent.drive(world.dt as f32);
    let velocity = agent.velocity() + drive.unlimited(acceleration, excess) * drive.response_time;
    let steps = period - world.steps_since_due(agent, period);
    // Kept for long, a wish to brake hard would turn it round, and one to arrive would carry it past.
    let reach =
        2.0 * velocity.length().max(agent.velocity().length()).min(drive.max_speed) * steps as f32 * drive.dt;
    let target = match world.focus_on(turn.mind().target) {
        Focus::Nothing => None,
        Focus::Point { position, .. } => Some(position),
        Focus::Agent(rank) => Some(world.senses.body(rank).position),
    };
    let is_urgent = velocity.dot(agent.velocity()) < 0.0
        || target.is_some_and(|it| it.distance(agent.position()) < reach);
    let until = world.step.saturating_add(if is_urgent { 1 } else { steps });
    turn.write(Scope::KEPT_WISH, VELOCITY, Some(Value::Vector(velocity)));
    turn.write(Scope::KEPT_WISH, UNTIL, Some(Value::Number(until as f64)));
}
