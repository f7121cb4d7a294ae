//! Finds the bodies that a held-up agent should take a route round.

use glam::Vec3;

use super::RightOfWay;
use crate::agents::{Agent, Agents};
use crate::navigation::{Bystander, KeptRoute};
use crate::senses::Senses;
use crate::space::{Hits, Terrain};

const MOST: usize = 128;
/// A body that is slower than this, in metres a second, is not getting out of the way.
const STILL: f32 = 0.05;
/// Bodies with a gap of under this many of its radii between them make one wall to an agent, which needs two.
const WALL_GAP: f32 = 3.0;

/// Returns whether `other` stands still in an agent's way, and is not just one that has come first to its goal.
pub(super) fn bars((other, theirs): (Agent, &RightOfWay), own: &RightOfWay) -> bool {
    theirs.is_idle
        && (other.velocity().length() < STILL || !theirs.will_yield_to(own))
        && own.is_hindered_by(theirs)
        && !own.shares_goal_with(theirs)
}

/// Returns those that stand by `agent`, at the ends of its next link, or where earlier ones did. With `is_whole`, it adds
/// all that make a wall with them. Without, it stops at the first.
pub(crate) fn bystanders(
    (agents, senses, terrain): (&Agents, &Senses, &Terrain),
    agent: Agent,
    goal: Vec3,
    route: &KeptRoute,
    is_whole: bool,
) -> Vec<Bystander> {
    let mut hits = Hits::default();
    let own = RightOfWay::going_on(agent);
    let as_bystander = |it: Agent| Bystander { position: it.position(), radius: it.radius() };
    let link_ends =
        route.next_passage(terrain, agent.access()).into_iter().flat_map(|it| [it.entry, it.landing]);
    let mut places = vec![as_bystander(agent)];
    places.extend(link_ends.map(|position| Bystander { position, radius: 0.0 }));
    places.extend(route.bystanders());
    let (known, mut found) = (places.len(), Vec::new());
    let (mut next, most) = (0, if is_whole { MOST } else { 1 });
    while let Some(&Bystander { position, radius }) = places.get(next).filter(|_| found.len() < most) {
        next += 1;
        let reach = radius + WALL_GAP * agent.radius();
        senses.grid.some_within(position, reach + senses.census.widest, agent.rank(), 2 * MOST, &mut hits);
        senses.grid.sort_by_index(&mut hits);
        for other in hits.ranks().iter().map(|&rank| agents.at(rank)) {
            let is_new = found.len() < most
                && other.position().distance(position) <= reach + other.radius()
                && other.position().distance(goal) > other.radius() + agent.radius()
                && other.radius() > 0.0
                && !found.contains(&other.rank());
            if is_new
                && terrain.is_one_floor(position, other.position())
                && bars((other, &RightOfWay::going_on(other)), &own)
            {
                found.push(other.rank());
                places.push(as_bystander(other));
            }
        }
    }
    places.split_off(known)
}
