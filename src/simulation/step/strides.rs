//! After steering: decides how long each far agent's stride will be, and turns its wish into one for all that time.

use glam::Vec3;

use super::scratch::Scratch;
use crate::agents::{Agent, Agents, Pace};
use crate::lanes::LANES;
use crate::motion::excess;
use crate::navigation::{Aim, KeptRoute};
use crate::program::Program;
use crate::senses::{Senses, parting};
use crate::simulation::state::State;
use crate::space::{Hits, Terrain};

/// A wish for less than this share of its speed is braking, which recipes do from one step to the next.
const BRAKING_SHARE: f32 = 0.9;
/// One that waits for a route looks for it again after this many seconds.
const WAITING_TIME: f64 = 0.07;
/// A stride goes this share of the way to the next corner, so that the body can slow down and turn in time.
const CORNER_SHARE: f64 = 0.7;
/// A body with a turning circle goes in straight lines of at most this many of its radii, and at least so many seconds.
const CHORD_SHARE: f32 = 0.5;
const LEAST_CHORD_TIME: f32 = 0.1;
/// A solid body makes way for at most this many that it overlaps.
const MOST_OVERLAPS: usize = 16;

/// Returns the steps after which it must steer again, whatever its tier.
fn longest_stride(
    agent: Agent,
    wish: Vec3,
    (agents, program, terrain): (&Agents, &Program, &Terrain),
    step: u64,
    dt: f64,
) -> u64 {
    let (velocity, mind) = (agent.velocity(), agent.mind());
    if wish.dot(velocity) < 0.0 || wish.length() < BRAKING_SHARE * velocity.length() - 1e-3 {
        return 1;
    }
    let speed = wish.length().max(velocity.length()).min(agent.limits().max_speed);
    let seconds_to = |place: Vec3| f64::from(place.distance(agent.position()) / speed);
    let to_corner = |route: &KeptRoute| match route.plan.ahead().first() {
        _ if route.asked.is_some() || route.planned == step => Some(WAITING_TIME),
        // It is finding its way back to its line, or round a corner.
        Some(corner) if route.sighting.is_none() && speed > 0.0 => {
            Some(seconds_to(corner.point).min(WAITING_TIME))
        }
        corner => corner.map(|corner| seconds_to(corner.point) * CORNER_SHARE),
    };
    let to_corners = mind.routes.iter().filter(|route| route.aim != Aim::Measure).filter_map(to_corner);
    let to_target = mind.target.and_then(|target| agents.position_of(target)).map(|it| seconds_to(it) / 2.0);
    let turning =
        agent.limits().has_turning_circle.then(|| agent.vehicle().turning_radius * CHORD_SHARE / speed);
    let turning = turning.map(|seconds| f64::from(seconds.max(LEAST_CHORD_TIME)));
    // A stride is one straight move at one top speed, so it ends before the world wraps or the region changes.
    let to_edge = terrain.bounds.and_then(|bounds| bounds.way_to_wrap(agent.position(), terrain.space));
    let to_edge = to_edge.map(|metres| f64::from(metres / agent.limits().max_speed.max(velocity.length())));
    let to_border = agent.stride().filter(|_| !terrain.regions.is_empty()).map(|stride| {
        let (from, seconds) = (agent.position().as_dvec3(), (stride.until - step) as f64 * dt);
        let to = from + (wish.normalize_or(velocity.normalize_or_zero()) * speed).as_dvec3() * seconds;
        Some(terrain.regions.first_border(from, to)? * seconds)
    });
    let seconds = [to_target, turning, to_edge, to_border.flatten()].into_iter().flatten();
    let seconds = seconds.chain(to_corners).fold(f64::INFINITY, f64::min);
    let timers = mind.stays.iter().filter_map(|stay| {
        let length = program.role(stay.role).lasts.as_ref()?.length_of(stay, dt)?;
        Some(u64::from(stay.left(length, step))).filter(|&left| left > 0)
    });
    timers.fold((seconds / dt) as u64, u64::min).max(1)
}

/// Returns the move that takes it half-way out of the solid bodies that it overlaps. Far bodies have no contacts.
fn making_way(
    agent: Agent,
    (agents, senses, terrain): (&Agents, &Senses, &Terrain),
    hits: &mut Hits,
) -> Vec3 {
    let (position, radius) = (agent.position(), agent.radius());
    senses.grid.sample_within(position, radius + senses.census.widest, agent.rank(), MOST_OVERLAPS, hits);
    senses.grid.sort_by_index(hits);
    let others = hits.ranks().iter().map(|&rank| agents.at(rank));
    let solids = others.filter(|it| {
        it.summary().is_solid && it.is_on_foot() && terrain.is_one_floor(position, it.position())
    });
    let away = |other: Agent| {
        let offset = terrain.space.confine(position - other.position());
        let depth = (radius + other.radius() - offset.length()).max(0.0);
        offset.try_normalize().unwrap_or_else(|| parting(agent.id(), other.id(), terrain.space)) * depth / 2.0
    };
    solids.map(away).sum::<Vec3>().clamp_length_max(radius)
}

pub(super) fn plan_strides(state: &mut State, program: &Program, terrain: &Terrain, scratch: &mut Scratch) {
    let (step, dt, mut hits) = (state.steps, state.dt, Hits::default());
    for rank in (0..state.agents.awake_count() as u32).take_while(|_| scratch.has_far) {
        let agent = state.agents.at(rank);
        let is_turn = matches!(agent.motion().pace, Pace::Thinking | Pace::Steering);
        let Some(stride) = is_turn.then(|| agent.stride()).flatten() else { continue };
        let (output, lane) = (&mut scratch.outputs[rank as usize / LANES], rank as usize % LANES);
        let (drive, velocity) = (agent.drive(dt as f32), agent.velocity());
        let mut wish = velocity
            + drive.unlimited(output.accelerations[lane], output.excesses[lane]) * drive.response_time;
        let steps =
            longest_stride(agent, wish, (&state.agents, program, terrain), step, dt).min(stride.until - step);
        let drive = agent.drive((steps as f64 * dt) as f32);
        if agent.summary().is_solid && agent.limits().is_plain {
            wish +=
                making_way(agent, (&state.agents, &scratch.senses, terrain), &mut hits) / drive.response_time;
        }
        output.accelerations[lane] = drive.towards(wish, velocity);
        output.excesses[lane] = excess(wish.distance(velocity), drive.max_acceleration, drive.response_time);
        state
            .agents
            .body_mut(rank)
            .rare
            .make_mut()
            .stride
            .iter_mut()
            .for_each(|stride| stride.until = step + steps);
    }
}
