//! Finds the crowds that chase one agent, and keeps a field of routes for each.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::agents::{Agent, AgentId, Agents, Target};
use crate::navigation::{BodySize, MeshedBlocks, Planner, RouteField};
use crate::space::Terrain;

/// A smaller crowd could pay for a field that reaches only a few metres.
const LEAST_CROWD: usize = 200;
/// A crowd keeps its field while this many read it, so that the field does not come and go with each death.
const LEAST_READERS: usize = 100;

/// This is the agent that a crowd chases, and the size of its members.
type Chase = (AgentId, BodySize);

#[inline]
fn chase_of(agent: Agent) -> Option<Chase> {
    let Some(Target::Agent(quarry)) = agent.intent().target else { return None };
    agent.can_read_field().then(|| (quarry, BodySize::of(agent.radius())))
}

/// Returns each crowd that follows routes, in order, with where its quarry is and how many members it has.
fn crowds(agents: &Agents, terrain: &Terrain) -> Vec<(Chase, Vec3, usize)> {
    if agents.awake_count() < LEAST_READERS || !RouteField::suits(terrain) {
        return Vec::new();
    }
    let mut counts = FxHashMap::<Chase, (usize, usize)>::default();
    for agent in agents.awake().filter(|agent| agent.intent().reads_field | agent.intent().has_routes) {
        if let Some(chase) = chase_of(agent) {
            let (members, readers) = counts.entry(chase).or_default();
            (*members, *readers) = (*members + 1, *readers + usize::from(agent.intent().reads_field));
        }
    }
    let large = counts
        .into_iter()
        .filter(|&(_, (members, readers))| members >= LEAST_CROWD || readers >= LEAST_READERS);
    let mut crowds: Vec<_> = large
        .filter_map(|(chase, (members, _))| Some((chase, agents.get(chase.0)?.position(), members)))
        .collect();
    crowds.sort_unstable_by_key(|crowd| crowd.0);
    crowds
}

/// These are the fields of one step, in order, each with its goal.
#[derive(Default)]
pub(crate) struct Chases(Vec<(Chase, Vec3, Arc<RouteField>)>);

impl Chases {
    pub fn new(agents: &Agents, terrain: &Terrain, planner: &mut Planner, meshed: &mut MeshedBlocks) -> Self {
        let crowds = crowds(agents, terrain);
        let wanted = crowds.iter().map(|&((_, size), goal, members)| (goal, size, members));
        let fields = planner.chart_chases(terrain, meshed, wanted);
        Self(crowds.into_iter().zip(fields).map(|((chase, goal, _), field)| (chase, goal, field)).collect())
    }

    #[inline]
    fn find(&self, chase: Chase) -> Option<&(Chase, Vec3, Arc<RouteField>)> {
        Some(&self.0[self.0.binary_search_by_key(&chase, |it| it.0).ok()?])
    }

    /// Returns the field that `agent` may read, if `goal` is where its quarry is.
    #[inline]
    pub fn field_for(&self, agent: Agent, goal: Vec3) -> Option<&RouteField> {
        self.find(chase_of(agent)?).filter(|it| it.1 == goal).map(|it| &*it.2)
    }

    /// Returns a test of whether an agent's crowd has formed in this step, and so will have a field in the next.
    pub fn newly_formed(&self, agents: &Agents, terrain: &Terrain) -> impl Fn(Agent) -> bool + use<> {
        let is_new = |&chase: &Chase| self.find(chase).is_none();
        let has_enough_askers =
            agents.awake().filter(|it| it.intent().awaits_first_plan).nth(LEAST_CROWD).is_some();
        let crowds = if has_enough_askers { crowds(agents, terrain) } else { Vec::new() };
        let new: Vec<_> = crowds.into_iter().map(|crowd| crowd.0).filter(is_new).collect();
        move |agent| !new.is_empty() && chase_of(agent).is_some_and(|chase| new.binary_search(&chase).is_ok())
    }
}
