//! The passes that turn wishes into motion: avoid, integrate and contacts.

use super::scratch::Scratch;
use crate::agents::{Agents, AvoidanceState, CrowdState, Manoeuvre, Random};
use crate::crowd::{AvoidanceContext, LinkTraffic, RightOfWay, find_those_at_rest};
use crate::lanes::{LANES, Mask};
use crate::mind::Event;
use crate::simulation::state::State;
use crate::simulation::telemetry::Telemetry;
use crate::space::Terrain;
use crate::vehicles::Accelerations;

/// Turns each agent's wished acceleration into an allowed one, and changes its crowd state.
pub(super) fn avoid(state: &mut State, terrain: &Terrain, scratch: &mut Scratch) {
    let (agents, step, dt) = (&mut state.agents, state.steps, state.dt as f32);
    scratch.allowed.clear();
    scratch.has_resting = false;
    let has_link_traffic =
        terrain.links.has_limited_places() || (scratch.senses.census.has_solids && !terrain.links.is_empty());
    if !(scratch.senses.census.has_solids || scratch.senses.census.has_avoiders || has_link_traffic) {
        agents.avoidance_mut().fill(AvoidanceState::default());
        (0..agents.awake_count() as u32).for_each(|rank| agents.set_manoeuvre(rank, Manoeuvre::NONE));
        return;
    }
    find_rights_of_way(agents, scratch, step, dt);
    let Scratch {
        workers, tools, senses, outputs, rights_of_way, next_states, allowed, radii, freed, ..
    } = scratch;
    let random = Random::new(!state.seed).branch(state.steps);
    let traffic = has_link_traffic.then(|| LinkTraffic::new(agents, senses, terrain, dt));
    let link_circles = &traffic.as_ref().map(|traffic| traffic.circles(rights_of_way)).unwrap_or_default();
    let held_riders = traffic.map(|traffic| traffic.held_riders()).unwrap_or_default();
    for (&rank, circle) in link_circles {
        rights_of_way[rank as usize].waits_for_link = circle.is_waiting;
    }
    let accelerations = outputs.iter().flat_map(|output| &output.accelerations).copied();
    let stirred = freed.iter().map(|&index| agents.rank_at_index(index)).chain(link_circles.keys().copied());
    scratch.has_resting = find_those_at_rest((agents, senses), accelerations, stirred, rights_of_way, dt);
    let context =
        &AvoidanceContext { agents, senses, terrain, rights_of_way, link_circles, random, step, dt };
    next_states.resize(agents.awake_count(), AvoidanceState::default());
    outputs.iter().for_each(|output| allowed.extend_from_slice(&output.accelerations));
    let batches =
        next_states.chunks_mut(LANES).zip(allowed.chunks_mut(LANES)).zip(outputs.iter_mut()).enumerate();
    workers.run_in_parallel(tools, batches, |tools, (batch, ((states, allowed), output))| {
        output.radii = tools.avoider.avoid(context, (batch * LANES) as u32, states, allowed);
    });
    outputs.iter().for_each(|output| radii.add(output.radii));
    for rank in held_riders {
        next_states[rank as usize].state = CrowdState::Queueing;
    }
    // Agents read each other's states, so none changes until all have chosen.
    agents.avoidance_mut().copy_from_slice(next_states);
    for (rank, manoeuvre) in tools.iter_mut().flat_map(|tools| tools.avoider.manoeuvres.drain(..)) {
        agents.set_manoeuvre(rank, manoeuvre);
    }
}

fn find_rights_of_way(agents: &Agents, scratch: &mut Scratch, step: u64, dt: f32) {
    let Scratch { workers, tools, outputs, rights_of_way, .. } = scratch;
    rights_of_way.resize(agents.awake_count(), RightOfWay::default());
    let batches = rights_of_way.chunks_mut(LANES).zip(outputs.iter()).enumerate();
    workers.run_in_parallel(tools, batches, |_, (batch, (rights_of_way, output))| {
        let asked = (output.accelerations.as_slice(), output.excesses.as_slice());
        RightOfWay::of_batch(agents, (batch * LANES) as u32, asked, (step, dt), rights_of_way);
    });
}

pub(super) fn integrate(
    state: &mut State,
    terrain: &Terrain,
    scratch: &mut Scratch,
    events: &mut Vec<Event>,
    telemetry: &mut Telemetry,
) {
    let (agents, step, dt) = (&mut state.agents, state.steps, state.dt as f32);
    let Scratch { workers, tools, outputs, allowed, rights_of_way, has_resting, .. } = scratch;
    workers.run_in_parallel(tools, agents.body_batches(LANES).enumerate(), |tools, (batch, bodies)| {
        let wished = outputs[batch].accelerations.as_slice();
        let allowed = if allowed.is_empty() { wished } else { &allowed[batch * LANES..] };
        let is_motionless = |own: &RightOfWay| own.is_at_rest & own.is_motionless;
        let motionless = Mask::first(if *has_resting { wished.len() } else { 0 })
            .filter(|lane| is_motionless(&rights_of_way[batch * LANES + lane]));
        let asked = Accelerations { wished, excesses: &outputs[batch].excesses, allowed, motionless };
        tools.integrator.step(bodies, asked, terrain, step, dt);
    });
    for integrator in tools.iter_mut().map(|tools| &mut tools.integrator) {
        telemetry.corrections += integrator.corrected.len() as u64;
        telemetry.stalls += integrator.stalled.len() as u64;
        for index in integrator.corrected.drain(..) {
            agents.at_mut(agents.rank_at_index(index)).corrections += 1;
        }
        events.extend(integrator.stalled.drain(..).map(|agent| Event::Stalled { agent }));
        events.extend(integrator.landed.drain(..).map(|(agent, link)| Event::LinkLeft { agent, link }));
    }
}

pub(super) fn resolve_contacts(agents: &mut Agents, terrain: &Terrain, scratch: &mut Scratch, dt: f32) {
    if scratch.senses.census.has_solids {
        scratch.contacts.resolve(agents, &scratch.rights_of_way, terrain, dt, &scratch.workers);
    }
}
