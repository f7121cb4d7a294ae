//! What an agent does in its turn besides wishing: memory, tags, events, messages, deferred commands and prints.

use std::sync::Arc;

use glam::Vec3;

use super::deferred_command::{Act, DeferredCommand, TeamWrite};
use super::event::Event;
use super::failure::{Failure, FailureKind};
use super::message::Message;
use super::output::Mention;
use super::turn::Turn;
use crate::agents::{ARRIVED, AgentId, Arrival, Scope, Tag, Target, Value};
use crate::motion::is_identical;

/// Lines kept from one batch. The simulation thins them further.
const MOST_PRINTS: usize = 16;
/// A batch of agents may emit and send this many times what one call may.
const CALLS_PER_BATCH: usize = 8;

/// A deferred command costs this much fuel. It bounds the memory that one step's commands can take.
const DEFERRED_COMMAND: usize = 24;

/// A script that only emits `arrived` is believed with up to this gap between its body and its target's, in metres.
/// It is the distance within which the shipped recipes slow down.
const ARRIVAL_GAP: f32 = 2.0;

/// Returns one short line, with nothing in it for a terminal to obey.
pub(crate) fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(500)]).replace(char::is_control, " ")
}

impl Turn<'_> {
    pub fn set_target(&mut self, target: Option<Target>) {
        let is_unchanged = match (self.mind().target, target) {
            (Some(Target::Point(old)), Some(Target::Point(new))) => is_identical(old, new),
            (old, new) => old == new,
        };
        if !is_unchanged {
            self.mind_mut().retarget(target);
        }
    }

    pub fn face(&mut self, direction: Option<Vec3>) {
        let facing = direction.and_then(Vec3::try_normalize);
        if self.mind().facing != facing {
            self.mind_mut().facing = facing;
        }
    }

    /// Sets a key of `memory` or of an `own`. `None` removes it.
    #[inline(always)]
    pub fn store(&mut self, scope: Scope, key: &str, value: Option<Value>) -> Result<(), Failure> {
        let limits = self.world.limits;
        self.charge(self.record().len() / 2 + key.len() / 16);
        let is_bulky = value.as_ref().is_some_and(|value| value.bulk() > 0);
        if self.write(scope, key, value) || is_bulky {
            let record = self.record_mut();
            record.check(scope, limits.record_keys, limits.record_bytes).map_err(Failure::over_limit)?;
        }
        Ok(())
    }

    /// Empties the `own`, and forgets the journey, of every entry that is not in one of the agent's states.
    pub(super) fn forget_own_of_states_left(&mut self) {
        let (program, chain) = (self.world.program, &self.role().chain);
        let is_kept = |scope| program.is_scope_kept(chain, scope);
        if !self.record().scopes().all(is_kept) {
            self.record_mut().keep_scopes(is_kept);
        }
        if !self.mind().journeys.iter().all(|journey| is_kept(journey.scope)) {
            self.mind_mut().journeys.retain(|journey| is_kept(journey.scope));
        }
    }

    pub fn emit(&mut self, name: Arc<str>, value: Option<Value>) -> Result<(), Failure> {
        if *name == *ARRIVED {
            self.note_arrival(self.agent().position(), ARRIVAL_GAP);
        }
        self.post_event(name, value)
    }

    /// Says that the agent has come as near to `goal` as it can, however far that is.
    pub fn report_arrival(&mut self, goal: Vec3) -> Result<(), Failure> {
        self.note_arrival(goal, 0.0);
        self.mark_stops_as_reported();
        self.post_event(ARRIVED.into(), None)
    }

    /// The agent has arrived for its present order, if a body at `reached` would be within `gap` of its target.
    fn note_arrival(&mut self, reached: Vec3, gap: f32) {
        if !self.mind().has_just_arrived {
            self.mind_mut().has_just_arrived = true;
        }
        let (goal, target_radius) = match self.mind().target {
            Some(Target::Point(point)) => (point, 0.0),
            Some(Target::Agent(id)) => match self.world.agents.get(id) {
                Some(other) => (other.position(), other.radius()),
                None => return,
            },
            None => return,
        };
        let agent = self.agent();
        if reached.distance(goal) <= agent.radius() + target_radius + gap {
            let arrival =
                Arrival { order: self.mind().order, goal, distance: agent.position().distance(goal) };
            self.output.arrivals.push((self.rank(), arrival));
        }
    }

    fn post_event(&mut self, name: Arc<str>, value: Option<Value>) -> Result<(), Failure> {
        self.call.events += 1;
        self.count_traffic("events", self.call.events, self.world.limits.events, &name, value.as_ref())?;
        self.output.events.push(Event::Emitted { agent: self.agent().id(), name, value });
        Ok(())
    }

    pub fn send(&mut self, to: AgentId, name: Arc<str>, value: Option<Value>) -> Result<(), Failure> {
        self.call.messages += 1;
        self.count_traffic(
            "messages",
            self.call.messages,
            self.world.limits.messages,
            &name,
            value.as_ref(),
        )?;
        self.mention(Mention::MessageSent, name.as_bytes());
        self.output.messages.push(Message { to, sender: Some(self.agent().id()), name, value });
        Ok(())
    }

    /// Sends a message to each neighbour.
    pub fn broadcast(
        &mut self,
        radius: f32,
        tag: Option<Tag>,
        name: Arc<str>,
        value: Option<Value>,
    ) -> Result<(), Failure> {
        let senses = self.world.senses;
        self.mention(Mention::MessageSent, name.as_bytes());
        // Each message is weighed, which means looking through its value.
        let weighing = value.as_ref().map_or(0, Value::bulk) / 64;
        for rank in self.neighbours(radius, tag, usize::MAX).to_vec() {
            self.charge(weighing);
            self.send(senses.body(rank).id, name.clone(), value.clone())?;
        }
        Ok(())
    }

    /// Sets a key of the team's record, at the end of the step.
    pub fn write_to_team(&mut self, key: &str, value: Option<Value>) -> Result<(), Failure> {
        self.call.messages += 1;
        let most = self.world.limits.messages;
        self.count_traffic(
            "messages and writes to `me.team`",
            self.call.messages,
            most,
            key,
            value.as_ref(),
        )?;
        let (agent, team) = (self.agent().id(), self.world.program.team_of(self.agent()).clone());
        self.charge(self.world.teams.record(&team).len() / 2);
        self.output.team_writes.push(TeamWrite { agent, site: self.call.site, team, key: key.into(), value });
        Ok(())
    }

    /// Others see the change from the next step, as does the agent itself.
    pub fn set_tag(&mut self, name: Arc<str>, is_on: bool) -> Result<(), Failure> {
        self.charge(4 + self.mind().tags().len());
        self.mention(Mention::TagSet, name.as_bytes());
        let by_behaviour = self.world.program.has_tag(self.agent().behaviour(), &name);
        if self.mind().own_tag(&name).unwrap_or(by_behaviour) == is_on {
            return Ok(());
        }
        self.mind_mut().set_tag(name, is_on, by_behaviour).map_err(Failure::over_limit)
    }

    pub fn act(&mut self, act: Act) -> Result<(), Failure> {
        self.charge(DEFERRED_COMMAND);
        let power = act.power();
        if !self.world.powers.contains(&power) {
            let method = format!("{power:?}").to_lowercase();
            let message = format!(
                "this game does not allow `me:{method}`; it would have to call `Builder::allow(Power::{power:?})`"
            );
            return Err(Failure::new(FailureKind::Forbidden, message));
        }
        self.output.deferred_commands.push(DeferredCommand {
            agent: self.agent().id(),
            site: self.call.site,
            act,
        });
        Ok(())
    }

    /// `count` of `what` have come from this call, which may make `most`.
    fn count_traffic(
        &mut self,
        what: &str,
        count: usize,
        most: usize,
        name: &str,
        value: Option<&Value>,
    ) -> Result<(), Failure> {
        self.charge(20);
        if count > most {
            return Err(Failure::over_limit(format!("one call passed the limit of {most} {what}")));
        }
        // Each call may be within its limit while a crowd of them fills the machine.
        let limits = self.world.limits;
        let account = self.output.account(self.call.site, self.agent().id());
        account.traffic += 1 + (name.len() + value.map_or(0, Value::bulk)) / 64;
        if account.traffic > limits.events.max(limits.messages).saturating_mul(CALLS_PER_BATCH) {
            return Err(Failure::over_limit(format!(
                "its agents together passed the limit on {what} in one step"
            )));
        }
        Ok(())
    }

    pub fn print(&mut self, text: &[u8]) {
        if self.output.prints < MOST_PRINTS {
            self.output.prints += 1;
            self.output.events.push(Event::Printed { agent: Some(self.agent().id()), text: printable(text) });
        }
    }
}
