//! The passes that turn wishes into motion: avoid, integrate and contacts.

use super::scratch::Scratch;
use crate::agents::{Agent, Agents, AvoidanceState, CrowdState, Manoeuvre, Pace, Random};
use crate::crowd::{AvoidanceContext, Avoided, LinkTraffic, RightOfWay};
use crate::lanes::LANES;
use crate::mind::Event;
use crate::senses::Radii;
use crate::simulation::state::State;
use crate::simulation::telemetry::Telemetry;
use crate::space::Terrain;
use crate::vehicles::Accelerations;

/// Turns each agent's wished acceleration into an allowed one, and changes its crowd state.
pub(super) fn avoid(state: &mut State, terrain: &Terrain, scratch: &mut Scratch) {
    let (agents, step, dt) = (&mut state.agents, state.steps, state.dt as f32);
    scratch.allowed.clear();
    let has_link_traffic =
        terrain.links.has_limited_places() || (scratch.senses.has_solids && !terrain.links.is_empty());
    if !(scratch.senses.has_solids || scratch.senses.has_avoiders || has_link_traffic) {
        for rank in 0..agents.awake_count() as u32 {
            agents.set_avoidance(rank, AvoidanceState::default(), Manoeuvre::NONE);
        }
        return;
    }
    find_rights_of_way(agents, scratch, step, dt);
    let Scratch { workers, tools, senses, outputs, rights_of_way, avoided, allowed, radii, .. } = scratch;
    let random = Random::new(!state.seed).branch(state.steps);
    let traffic = has_link_traffic.then(|| LinkTraffic::new(agents, senses, terrain, dt));
    let link_circles = &traffic.as_ref().map(|traffic| traffic.circles(rights_of_way)).unwrap_or_default();
    let held_riders = traffic.map(|traffic| traffic.held_riders()).unwrap_or_default();
    for (&rank, circle) in link_circles {
        rights_of_way[rank as usize].waits_for_link = circle.is_waiting;
    }
    let context = AvoidanceContext { agents, senses, terrain, rights_of_way, link_circles, random, dt };
    let waits_for_link = |agent: Agent| steers_itself(agent) && link_circles.contains_key(&agent.rank());
    avoided.resize(agents.awake_count(), Avoided::default());
    let batches = avoided.chunks_mut(LANES).zip(outputs.iter_mut()).enumerate();
    workers.run_in_parallel(tools, batches, |tools, (batch, (avoided, output))| {
        output.radii = Radii::default();
        for ((avoided, &acceleration), rank) in
            avoided.iter_mut().zip(&output.accelerations).zip(batch * LANES..)
        {
            let agent = agents.at(rank as u32);
            *avoided = if agent.motion().pace == Pace::Striding {
                Avoided {
                    acceleration,
                    avoidance: agent.avoidance(),
                    manoeuvre: agent.rare_motion().manoeuvre,
                }
            } else if looks_ahead(agent) || can_get_stuck(agent) || waits_for_link(agent) {
                tools.avoider.avoid(
                    &AvoidanceContext { dt: agent.move_time(step, dt), ..context },
                    agent,
                    acceleration,
                )
            } else {
                Avoided { acceleration, ..Avoided::default() }
            };
            if looks_ahead(agent) {
                output.radii.note(avoided.avoidance.reach, 1);
            }
        }
    });
    outputs.iter().for_each(|output| radii.add(output.radii));
    for rank in held_riders {
        avoided[rank as usize].avoidance.state = CrowdState::Queueing;
    }
    // Agents read each other's states, so none changes until all have chosen.
    for (avoided, rank) in avoided.iter().zip(0..) {
        agents.set_avoidance(rank, avoided.avoidance, avoided.manoeuvre);
        allowed.push(avoided.acceleration);
    }
}

/// Returns whether its scripts move it now. Only then has it a crowd state.
fn steers_itself(agent: Agent) -> bool {
    agent.is_scripted() && agent.is_on_foot()
}

fn looks_ahead(agent: Agent) -> bool {
    steers_itself(agent) && agent.limits().avoid_horizon > 0.0
}

fn can_get_stuck(agent: Agent) -> bool {
    steers_itself(agent) && (agent.summary().is_solid || agent.limits().has_turning_circle)
}

fn find_rights_of_way(agents: &Agents, scratch: &mut Scratch, step: u64, dt: f32) {
    let Scratch { workers, tools, outputs, rights_of_way, .. } = scratch;
    rights_of_way.resize(agents.awake_count(), RightOfWay::default());
    let batches = rights_of_way.chunks_mut(LANES).zip(outputs.iter()).enumerate();
    workers.run_in_parallel(tools, batches, |_, (batch, (rights_of_way, output))| {
        for (lane, right_of_way) in rights_of_way.iter_mut().enumerate() {
            let agent = agents.at((batch * LANES + lane) as u32);
            *right_of_way = if agent.motion().pace == Pace::Striding {
                RightOfWay::going_on(agent)
            } else {
                RightOfWay::of(
                    agent,
                    output.accelerations[lane],
                    output.excesses[lane],
                    agent.move_time(step, dt),
                )
            };
        }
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
    let Scratch { workers, tools, outputs, allowed, .. } = scratch;
    workers.run_in_parallel(tools, agents.body_batches(LANES).enumerate(), |tools, (batch, bodies)| {
        let wished = outputs[batch].accelerations.as_slice();
        let allowed = if allowed.is_empty() { wished } else { &allowed[batch * LANES..] };
        let asked = Accelerations { wished, excesses: &outputs[batch].excesses, allowed };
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
    if scratch.senses.has_solids {
        scratch.contacts.resolve(agents, &scratch.rights_of_way, terrain, dt);
    }
}
