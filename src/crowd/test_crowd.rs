//! A crowd with no scripts, for the tests of avoidance and contacts. Each agent has one fixed wish.

use glam::{Vec2, Vec3};

use super::{AvoidanceContext, Avoider, Contacts, RightOfWay};
use crate::agents::{Agent, AgentId, Agents, Random};
use crate::lanes::{LANES, Mask, Workers};
use crate::motion::Vehicle;
use crate::senses::Senses;
use crate::space::{Obstacle, ObstacleId, Terrain};
use crate::vehicles::{Accelerations, Integrator};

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
    /// It counts the times that a wall has stopped anyone.
    pub corrections: usize,
}

impl TestCrowd {
    /// The agent already moves as it wishes to. With no wish, the game moves it, and it stands still.
    pub fn add(&mut self, vehicle: Vehicle, position: Vec2, wish: Option<Vec2>) -> AgentId {
        let velocity = wish.unwrap_or_default().extend(0.0);
        self.wishes.push(velocity);
        let mut agent = self.agents.add(position.extend(0.0));
        agent.vehicle = vehicle;
        agent.is_scripted = wish.is_some();
        agent.body().motion.velocity = velocity;
        agent.id
    }

    pub fn add_wall(&mut self, from: Vec2, to: Vec2) {
        let wall = Obstacle::Wall { from: from.extend(0.0), to: to.extend(0.0) };
        self.terrain.add_obstacle(ObstacleId(self.terrain.next_obstacle), wall, Default::default());
    }

    pub fn agent(&self, id: AgentId) -> Agent<'_> {
        self.agents.get(id).unwrap()
    }

    pub fn position(&self, id: AgentId) -> Vec2 {
        self.agent(id).position().truncate()
    }

    /// Returns the depth in metres.
    pub fn deepest_overlap(&self) -> f32 {
        let all: Vec<_> = self.agents.living().map(|it| (it.position(), it.radius())).collect();
        let pairs = all.iter().enumerate().flat_map(|(at, a)| all[..at].iter().map(move |b| (a, b)));
        pairs.map(|(a, b)| a.1 + b.1 - a.0.distance(b.0)).fold(0.0, f32::max)
    }

    fn wished_acceleration(&self, agent: Agent) -> Vec3 {
        agent.drive(DT).towards(self.wishes[agent.id().0 as usize], agent.velocity())
    }

    fn rights_of_way(&mut self) -> Vec<RightOfWay> {
        self.senses.rebuild(
            &mut self.agents,
            1,
            &Default::default(),
            (4.0, self.terrain.space),
            &Workers::default(),
        );
        let wished: Vec<_> = self.agents.ranked().map(|agent| self.wished_acceleration(agent)).collect();
        let mut found = vec![RightOfWay::default(); wished.len()];
        RightOfWay::of_batch(&self.agents, 0, (&wished, &vec![1.0; wished.len()]), (0, DT), &mut found);
        found
    }

    /// Avoids and moves, but resolves no contacts. The crowd must fit in one batch.
    pub fn step(&mut self) {
        let rights_of_way = &self.rights_of_way();
        let Self { agents, senses, terrain, .. } = &*self;
        let random = Random::new(self.steps);
        let link_circles = &Default::default();
        let context = AvoidanceContext {
            agents,
            senses,
            terrain,
            rights_of_way,
            link_circles,
            random,
            step: 0,
            dt: DT,
        };
        let wished: Vec<_> = agents.ranked().map(|agent| self.wished_acceleration(agent)).collect();
        let (mut avoider, mut allowed, mut states) =
            (Avoider::default(), wished.clone(), vec![Default::default(); wished.len()]);
        avoider.avoid(&context, 0, &mut states, &mut allowed);
        self.agents.avoidance_mut().copy_from_slice(&states);
        avoider
            .manoeuvres
            .into_iter()
            .for_each(|(rank, manoeuvre)| self.agents.set_manoeuvre(rank, manoeuvre));
        let mut integrator = Integrator::default();
        let asked = Accelerations {
            wished: &wished,
            excesses: &vec![1.0; wished.len()],
            allowed: &allowed,
            motionless: Mask::NONE,
        };
        integrator.step(self.agents.body_batches(LANES).next().unwrap(), asked, &self.terrain, 0, DT);
        self.corrections += integrator.corrected.len();
        self.steps += 1;
    }

    /// Resolves the contacts of a step in which nobody has moved.
    pub fn resolve_contacts(&mut self) {
        self.agents.for_each_mut(|agent| agent.body().previous.position = agent.body().motion.position);
        let rights_of_way = self.rights_of_way();
        Contacts::default().resolve(&mut self.agents, &rights_of_way, &self.terrain, DT, &Workers::default());
    }
}
