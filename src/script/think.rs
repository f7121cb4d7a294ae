//! Runs an agent's brain: a pending `enter`, then its messages, then `think`.

use std::ops::Range;

use super::Event;
use super::output::Message;
use super::program::{Hook, Role};
use super::raw::{Kind, Stack};
use super::session::{Session, slot};
use super::values::{describe, quoted};
use crate::crowd::{Agent, Scope};
use crate::pack::suggestion;

impl<'a> Session<'a> {
    pub fn think_all(&self, stack: Stack, ranks: Range<u32>) {
        let (program, inbox) = (self.world.program, self.world.inbox);
        self.scope.set(Scope::MEMORY);
        for rank in ranks.take_while(|_| !self.is_halted.get()) {
            if !program.behaviour(self.world.senses.body(rank).behaviour).thinks {
                continue;
            }
            let agent = self.world.agent(rank);
            let mail = &inbox[inbox.partition_point(|message| message.to < agent.id)..];
            let mail = &mail[..mail.iter().take_while(|message| message.to == agent.id).count()];
            let is_due = self.is_due(agent);
            if is_due || agent.mind.entering || !mail.is_empty() {
                self.begin(rank);
                if agent.mind.entering {
                    self.call_for_effect(stack, &self.role().enter);
                }
                mail.iter().for_each(|message| self.deliver(stack, message));
                if is_due {
                    self.think(stack);
                }
            }
        }
    }

    /// Consecutive ids take consecutive steps, so a crowd's thinking is spread evenly.
    fn is_due(&self, agent: &Agent) -> bool {
        let behaviour = self.world.program.behaviour(agent.behaviour);
        let factor =
            behaviour.think_variation.map_or(1.0, |variation| variation.factor(self.world.seed, agent.id));
        let period = (behaviour.think_interval * factor / self.world.dt + 0.5) as u64;
        period <= 1 || self.world.step.wrapping_add(agent.id.0).is_multiple_of(period)
    }

    fn role(&self) -> &'a Role {
        self.world.program.role(self.mind(|mind| mind.role))
    }

    fn think(&self, stack: Stack) {
        let current = self.mind(|mind| mind.role);
        let choose = |hook| self.choose::<0>(stack, hook, || {}).filter(|&role| role != current);
        if let Some(role) = self.role().think.iter().find_map(choose) {
            self.change_state(stack, role);
        }
    }

    fn deliver(&self, stack: Stack, message: &Message) {
        let arguments = || {
            self.push_value(stack, message.value.as_ref());
            self.push_value(stack, message.sender.map(Into::into).as_ref());
        };
        let mut handlers = self.role().on.iter().filter(|(name, _)| *name == *message.name);
        if let Some(role) = handlers.find_map(|(_, hook)| self.choose::<2>(stack, hook, arguments)) {
            self.change_state(stack, role);
        }
    }

    /// Calls a hook that may name a state, and gives that state's role.
    pub fn choose<const N: i32>(&self, stack: Stack, hook: &'a Hook, more: impl FnOnce()) -> Option<u32> {
        let (program, behaviour) = (self.world.program, self.agent().behaviour);
        let read = || match stack.bytes(slot::RESULT, |name| program.role_named(behaviour, name)) {
            Some(Some(role)) => Ok(Some(role)),
            Some(None) => {
                let name = quoted(stack, slot::RESULT);
                Err(format!("there is no state `{name}`; {}", suggestion(&name, program.states(behaviour))))
            }
            // `return hungry and "eat"` gives false.
            None if matches!(stack.kind(slot::RESULT), Kind::Nil | Kind::Boolean)
                && !stack.is_true(slot::RESULT) =>
            {
                Ok(None)
            }
            None => Err(format!(
                "this must return a state's name or nothing, not {}",
                describe(stack, slot::RESULT)
            )),
        };
        let called = self.may_run(hook.site) && self.call::<N>(stack, hook, more);
        called.then(read)?.unwrap_or_else(|message| self.reject(message))
    }

    pub fn call_for_effect(&self, stack: Stack, hook: &'a Option<Hook>) {
        if let Some(hook) = hook.as_ref().filter(|hook| self.may_run(hook.site)) {
            let behaviour = self.agent().behaviour;
            let names_a_state = |name: &[u8]| self.world.program.role_named(behaviour, name).is_some();
            if self.call::<0>(stack, hook, || {}) && stack.bytes(slot::RESULT, names_a_state) == Some(true) {
                self.reject::<()>(
                    "`enter` and `exit` cannot change the state; return it from `think`".into(),
                );
            }
        }
    }

    fn change_state(&self, stack: Stack, role: u32) {
        let (from, to) = (self.role(), self.world.program.role(role));
        self.call_for_effect(stack, &from.exit);
        self.edit(|mind| mind.enter(role, self.world.step));
        if let (Some(from), Some(to)) = (from.state.clone(), to.state.clone()) {
            self.output.borrow_mut().events.push(Event::StateChanged { agent: self.agent().id, from, to });
        }
        self.call_for_effect(stack, &to.enter);
    }
}
