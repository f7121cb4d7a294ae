//! The two worlds that a trial makes up. They differ in all that a correct script may count on.

use std::sync::Arc;

use glam::Vec3;
use parking_lot::Mutex;

use crate::agents::{AgentId, Agents, Claim, Course, Random, Record, Subject, Target, Teams, Timer};
use crate::crowd::Chases;
use crate::lanes::Workers;
use crate::luau::Loader;
use crate::mind::{Pass, Tape, World};
use crate::navigation::{MeshedBlocks, Planner};
use crate::program::Program;
use crate::senses::Senses;
use crate::space::{Obstacle, ObstacleId, Path, Space, Terrain, Track};

/// The radius of the crowd in metres, which most searches cover.
const CROWD_RADIUS: f32 = 3.0;
/// The side of the neighbour grid's cells, in metres.
const CELL: f32 = 4.0;
/// The step that the empty world has reached. The crowded one is at its first.
const LATER_STEP: u64 = 6000;

#[derive(Default)]
pub(super) struct TrialWorld {
    agents: Agents,
    senses: Senses,
    chases: Chases,
    planner: Mutex<Planner>,
    meshed: MeshedBlocks,
    terrain: Terrain,
    vars: Record,
    teams: Teams,
    step: u64,
    /// The role of the agent with id 0. The others have the roles that follow it.
    first_role: u32,
}

impl TrialWorld {
    /// Returns one agent in each state of each behaviour, close together beside a rock. Each has the next as its
    /// target.
    pub fn crowded(program: &Program) -> Self {
        let mut world = Self::default();
        let rock = Obstacle::Circle { centre: Vec3::X * 5.0, radius: 1.0 };
        world.terrain.add_obstacle(ObstacleId(0), rock, Default::default());
        let count = program.roles.len() as u32;
        for role in 0..count {
            world.add(program, role, Target::Agent(AgentId(((role + 1) % count).into())));
        }
        world.indexed(program)
    }

    /// Makes one agent in `role`, alone in a volume, with a point as its target.
    pub fn empty(program: &Program, role: u32) -> Self {
        let terrain = Terrain::new(Space::Volume, None, None, None);
        let mut world = Self { terrain, step: LATER_STEP, first_role: role, ..Self::default() };
        world.add(program, role, Target::Point(Vec3::X * 9.0));
        world.indexed(program)
    }

    fn add(&mut self, program: &Program, role: u32, target: Target) {
        let seed = Random::new(0);
        let mut random = seed.branch(role.into());
        let agent =
            &mut self.agents.add(random.direction(Space::Plane) * (CROWD_RADIUS * random.unit() as f32));
        program.assign_first_behaviour(agent, program.role(role).behaviour, seed, 0);
        agent.mind.role = role;
        agent.mind.stays = program.role(role).chain[1..].iter().map(|&role| Timer::new(role, 0)).collect();
        let motion = agent.body().motion;
        motion.velocity = random.direction(Space::Plane);
        motion.heading = motion.velocity;
        agent.mind.target = Some(target);
        let subject = Subject::Agent(if let Target::Agent(other) = target { other } else { agent.id });
        for &role in program.role(role).chain.iter().filter(|&&role| program.role(role).claim.is_some()) {
            agent.mind.rare.make_mut().claims.push(Claim {
                role,
                subject: subject.clone(),
                name: "trial".into(),
                places: 1,
            });
        }
        let path = Path::new([Vec3::ZERO, Vec3::X * 9.0, Vec3::new(9.0, 9.0, 0.0)]);
        agent.mind.path = Track::try_from(path).ok().map(Arc::new).map(Course::Own);
    }

    fn indexed(mut self, program: &Program) -> Self {
        self.senses.rebuild(
            &mut self.agents,
            program.behaviours.len(),
            &program.tags,
            (CELL, self.terrain.space),
            &Workers::default(),
        );
        self
    }

    /// Returns the rank of the agent that is in `role`.
    pub fn rank_of(&self, role: u32) -> u32 {
        self.agents.rank_at_index(role - self.first_role)
    }

    pub fn world<'a>(
        &'a self,
        program: &'a Program,
        loader: &'a Loader,
        switched_off: &'a [bool],
    ) -> World<'a> {
        World {
            pass: Pass::Trial,
            program,
            limits: &loader.limits,
            agents: &self.agents,
            senses: &self.senses,
            terrain: &self.terrain,
            chases: &self.chases,
            vars: &self.vars,
            teams: &self.teams,
            powers: &loader.host.powers,
            planner: &self.planner,
            meshed: &self.meshed,
            followers: Default::default(),
            holders: Default::default(),
            layouts: Default::default(),
            inbox: &[],
            switched_off,
            muted: &[],
            seed: Random::new(0),
            step: self.step,
            dt: 1.0 / 60.0,
            watched: None,
            is_compiled: false,
            tape: &Tape::Off,
            is_rehearsal: false,
        }
    }
}
