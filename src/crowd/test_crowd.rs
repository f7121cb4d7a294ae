//! A crowd with no scripts, for the tests of avoidance and contacts. Each agent has one fixed wish.

use glam::{Vec2, Vec3};

use super::{AvoidanceContext, Avoider, Contacts, RightOfWay};
use crate::agents::{Agent, AgentId, Agents, Random};
use crate::motion::Vehicle;
use crate::senses::Senses;
use crate::space::{Obstacle, ObstacleId, Terrain};
use crate::vehicles::Mover;

pub(super) const DT: f32 = 1.0 / 60.0;

pub(super) fn walker() -> Vehicle {
    Vehicle { max_speed: 1.5, radius: 0.5, solid: true, avoid_horizon: 2.0, ..Vehicle::default() }
}

#[derive(Default)]
pub(super) struct TestCrowd {
    agents: Agents,
    terrain: Terrain,
    senses: Senses,
    /// These are indexed by id.
    wishes: Vec<Vec3>,
    steps: u64,
}

impl TestCrowd {
    /// The agent already moves as it wishes to. With no wish, the game moves it, and it stands still.
    pub fn add(&mut self, vehicle: Vehicle, position: Vec2, wish: Option<Vec2>) -> AgentId {
        let velocity = wish.unwrap_or_default().extend(0.0);
        self.wishes.push(velocity);
        let agent = self.agents.add(position.extend(0.0));
        (agent.vehicle, agent.scripted, agent.velocity) = (vehicle, wish.is_some(), velocity);
        agent.id
    }

    pub fn add_wall(&mut self, from: Vec2, to: Vec2) {
        let wall = Obstacle::Wall { from: from.extend(0.0), to: to.extend(0.0) };
        self.terrain.add_obstacle(ObstacleId(self.terrain.next_obstacle), wall, Default::default());
    }

    pub fn agent(&self, id: AgentId) -> &Agent {
        self.agents.get(id).unwrap()
    }

    pub fn position(&self, id: AgentId) -> Vec2 {
        self.agent(id).position.truncate()
    }

    /// Returns the depth in metres.
    pub fn deepest_overlap(&self) -> f32 {
        let all: Vec<_> = self.agents.living().map(|it| (it.position, it.vehicle.radius)).collect();
        let pairs = all.iter().enumerate().flat_map(|(at, a)| all[..at].iter().map(move |b| (a, b)));
        pairs.map(|(a, b)| a.1 + b.1 - a.0.distance(b.0)).fold(0.0, f32::max)
    }

    fn wished_acceleration(&self, agent: &Agent) -> Vec3 {
        agent.drive(DT).towards(self.wishes[agent.id.0 as usize], agent.velocity)
    }

    fn rights_of_way(&mut self) -> Vec<RightOfWay> {
        self.senses.rebuild(&self.agents.all, 1, &Default::default(), 4.0, self.terrain.space);
        let ranked = self.senses.grid.indices().iter().map(|&index| &self.agents.all[index as usize]);
        ranked.map(|agent| RightOfWay::of(agent, self.wished_acceleration(agent), DT)).collect()
    }

    /// Avoids and moves, but resolves no contacts.
    pub fn step(&mut self) {
        let rights_of_way = &self.rights_of_way();
        let Self { agents, senses, terrain, .. } = &*self;
        let random = Random::new(self.steps);
        let context =
            AvoidanceContext { agents: &agents.all, senses, terrain, rights_of_way, random, dt: DT };
        let avoid = |(index, agent): (usize, &Agent)| {
            let wished = self.wished_acceleration(agent);
            (wished, Avoider::default().avoid(&context, agent, senses.grid.rank_of(index), wished))
        };
        let avoided: Vec<_> = agents.all.iter().enumerate().map(avoid).collect();
        for (agent, (wished, avoided)) in self.agents.all.iter_mut().zip(avoided) {
            agent.avoidance = avoided.avoidance;
            Mover::default().step(agent, wished, avoided.acceleration, &self.terrain, DT);
        }
        self.steps += 1;
    }

    pub fn resolve_contacts(&mut self) {
        let rights_of_way = self.rights_of_way();
        let right_of_way_of = |index| &rights_of_way[self.senses.grid.rank_of(index) as usize];
        Contacts::default().resolve(&mut self.agents.all, right_of_way_of, &self.terrain, DT);
    }
}
