//! All the agents, for the page: a row of numbers for each, their kinds, and who holds a place on whom.

use glam::Vec3;
use serde_json::{Value as Json, json};

use crate::agents::{Subject, Target};
use crate::scene::Legend;
use crate::simulation::{AgentRef, Simulation};

/// In a crowd of more than this many, it does not look for floors above agents, or for their claims.
const DETAILED: usize = 1500;
/// These are a row's flags.
const FAR: u32 = 1;
const SUSPENDED: u32 = 2;
const COVERED: u32 = 4;

/// Id, role, position, heading, radius, a target that is a point or else NaN, kind, and flags.
pub(super) fn row(simulation: &Simulation, agent: AgentRef, kind: usize) -> [u32; 14] {
    let aim = if let Some(Target::Point(point)) = agent.target() { point } else { Vec3::NAN };
    let (at, to, radius) = (agent.position(), agent.heading(), agent.vehicle().radius);
    let mut row = [0.0, 0.0, at.x, at.y, at.z, to.x, to.y, to.z, radius, aim.x, aim.y, aim.z, 0.0, 0.0]
        .map(f32::to_bits);
    let is_covered =
        simulation.ground().filter(|_| simulation.agent_count() <= DETAILED).is_some_and(|ground| {
            ground
                .floors(at.truncate().as_dvec2())
                .last()
                .is_some_and(|&top| top > f64::from(at.z) + ground.band)
        });
    let pace = if agent.is_spot() {
        0
    } else if agent.is_suspended() {
        SUSPENDED
    } else {
        FAR * u32::from(agent.turn_interval() > 0.0)
    };
    [row[0], row[1], row[12], row[13]] =
        [agent.id().0 as u32, agent.role(), kind as u32, pace | (COVERED * u32::from(is_covered))];
    row
}

pub(super) fn kinds(legend: &Legend) -> Json {
    let kinds = legend.kinds.iter().map(|kind| {
        json!({
            "label": legend.label(kind), "behaviour": kind.behaviour, "team": kind.team, "name": kind.name,
            "colour": format!("#{:06x}", kind.colour), "shape": kind.figure, "isSpot": kind.is_spot,
        })
    });
    kinds.collect()
}

/// Returns each holder's id, with that of the agent that it holds a place on.
pub(super) fn holdings(simulation: &Simulation) -> Json {
    let of = |holder: AgentRef| {
        let subjects = holder.mind().claims().iter().filter_map(|claim| match claim.subject {
            Subject::Agent(subject) => Some(json!([holder.id(), subject])),
            Subject::Text(_) => None,
        });
        subjects.collect::<Vec<_>>()
    };
    simulation.agents().take(DETAILED).flat_map(of).collect()
}
