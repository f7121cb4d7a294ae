//! What an agent does in its turn besides wishing: memory, events, messages and prints.

use std::sync::Arc;

use glam::Vec3;

use super::event::Event;
use super::failure::Failure;
use super::message::Message;
use super::turn::Turn;
use super::world::Pass;
use crate::crowd::{AgentId, Scope, Target, Value};

/// Lines kept from one batch. The simulation thins them further.
const MOST_PRINTS: usize = 16;
/// A batch of agents may emit and send this many times what one call may.
const CALLS_PER_BATCH: usize = 8;

/// One short line, with nothing in it for a terminal to obey.
pub(crate) fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(500)]).replace(char::is_control, " ")
}

impl Turn<'_> {
    pub fn set_target(&mut self, target: Option<Target>) {
        if self.mind().target != target {
            self.mind_mut().target = target;
        }
    }

    pub fn face(&mut self, direction: Option<Vec3>) {
        let facing = direction.and_then(Vec3::try_normalize);
        if self.mind().facing != facing {
            self.mind_mut().facing = facing;
        }
    }

    /// Sets a key of `memory` or of an `own`. `None` removes it.
    pub fn store(&mut self, scope: Scope, key: &str, value: Option<Value>) -> Result<(), Failure> {
        let limits = self.world.limits;
        self.charge(self.mind().record.len() / 2 + key.len() / 16);
        let is_bulky = value.as_ref().is_some_and(|value| value.bulk() > 0);
        let record = &mut self.mind_mut().record;
        let is_new = record.set(scope, key, value);
        if is_new || is_bulky {
            record.check(scope, limits.record_keys, limits.record_bytes).map_err(Failure::over_limit)?;
        }
        Ok(())
    }

    pub fn emit(&mut self, name: Arc<str>, value: Option<Value>) -> Result<(), Failure> {
        self.call.events += 1;
        self.count_traffic("events", self.call.events, self.world.limits.events, &name, value.as_ref())?;
        self.output.events.push(Event::Emitted { agent: self.agent().id, name, value });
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
        if self.world.pass == Pass::Trial && self.output.messages_tried.len() < 16 {
            self.output.messages_tried.push((name.clone(), self.call.site));
        }
        self.output.messages.push(Message { to, sender: Some(self.agent().id), name, value });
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
        let account = self.output.account(self.call.site, self.agent().id);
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
            self.output.events.push(Event::Printed { agent: Some(self.agent().id), text: printable(text) });
        }
    }
}
