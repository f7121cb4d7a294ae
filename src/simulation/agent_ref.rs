use glam::Vec3;

use super::Simulation;
use crate::crowd::{Agent, AgentId, Pose, Scope, Target, Value};
use crate::motion::{Vehicle, turn_heading};

/// An agent, to read.
#[derive(Clone, Copy)]
pub struct AgentRef<'a> {
    pub(super) simulation: &'a Simulation,
    pub(crate) agent: &'a Agent,
}

impl<'a> AgentRef<'a> {
    /// Its id.
    pub fn id(&self) -> AgentId {
        self.agent.id
    }

    /// Its behaviour's name.
    pub fn behaviour(&self) -> &'a str {
        &self.simulation.scripts.program.behaviour(self.agent.behaviour).name
    }

    /// Its brain's state. `None` if it has no script.
    pub fn state(&self) -> Option<&'a str> {
        self.simulation.scripts.program.role(self.agent.mind.role).state.as_deref()
    }

    /// Whether its behaviour has `tag`, or is or extends a behaviour of that name.
    pub fn has_tag(&self, tag: &str) -> bool {
        let tag = self.simulation.scripts.program.tags.get(tag.as_bytes());
        tag.is_some_and(|tag| tag.carried[self.agent.behaviour as usize])
    }

    /// Where it is after the last step, in metres.
    pub fn position(&self) -> Vec3 {
        self.agent.position
    }

    /// Metres a second.
    pub fn velocity(&self) -> Vec3 {
        self.agent.velocity
    }

    /// The unit vector that it faces along.
    pub fn heading(&self) -> Vec3 {
        self.agent.heading
    }

    /// Where to draw it. After [`Simulation::advance`] this lies between the last two steps, so
    /// motion is smooth at any frame rate.
    pub fn pose(&self) -> Pose {
        let &Agent { position, heading, previous, .. } = self.agent;
        let Some(owed) = self.simulation.owed else { return Pose { position, heading } };
        let share = (owed / self.simulation.dt()).clamp(0.0, 1.0) as f32;
        let turned = previous.heading.angle_between(heading) * share;
        Pose {
            position: previous.position.lerp(position, share),
            heading: turn_heading(previous.heading, heading, turned),
        }
    }

    /// Its body and limits, with its own variation.
    pub fn vehicle(&self) -> Vehicle {
        self.agent.vehicle
    }

    /// `None` too once a target agent has gone.
    pub fn target(&self) -> Option<Target> {
        let is_gone =
            |target: &Target| matches!(*target, Target::Agent(id) if self.simulation.agent(id).is_err());
        self.agent.mind.target.filter(|target| !is_gone(target))
    }

    pub(crate) fn target_position(&self) -> Option<Vec3> {
        match self.agent.mind.target? {
            Target::Point(point) => Some(point),
            Target::Agent(other) => self.simulation.agent(other).ok().map(|other| other.position()),
        }
    }

    /// A value from `me.memory`.
    pub fn memory(&self, key: &str) -> Option<&'a Value> {
        self.agent.mind.record.get(Scope::MEMORY, key.as_bytes())
    }

    /// All of `me.memory`, in order of key.
    pub fn memories(&self) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
        self.agent.mind.record.iter(Scope::MEMORY)
    }

    /// Seconds for which it has wanted to move and got nowhere, in half seconds.
    pub fn stalled_for(&self) -> f32 {
        self.agent.progress.stalled_for
    }
}

impl std::fmt::Debug for AgentRef<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "agent {} ({}) at {}", self.id(), self.behaviour(), self.position())
    }
}
