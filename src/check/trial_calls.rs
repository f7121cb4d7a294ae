//! Calls each function of a trial agent's states.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::agents::{AgentId, Scope, Value};
use crate::mind::{
    Caller, FailureKind, Fault, Message, OutsideInput, Request, Runner, run_timers, try_entry,
};
use crate::program::{Ending, Hook, Work};

/// What a made-up message holds.
#[derive(Clone, Copy)]
pub(super) enum SampleValue {
    Number,
    Vector,
    Text,
    Agent,
    Record,
}

impl SampleValue {
    pub const ALL: [Self; 5] = [Self::Number, Self::Vector, Self::Text, Self::Agent, Self::Record];
    pub const TEXT: &str = "(a trial's text)";

    /// Returns whether a script that was written for another value may seem to misspell a state or a field.
    pub fn can_pass_for_a_name(self) -> bool {
        matches!(self, Self::Text | Self::Agent)
    }

    fn in_message(self, name: &str, me: AgentId) -> Message {
        let value = match self {
            Self::Number => Value::Number(1.0),
            Self::Vector => Vec3::X.into(),
            Self::Text => Self::TEXT.into(),
            Self::Agent => me.into(),
            Self::Record => BTreeMap::new().into(),
        };
        Message { to: me, sender: Some(me), name: name.into(), value: Some(value) }
    }
}

/// The order is that in which they are likeliest to find what the others have left in memory.
pub(super) fn try_role(caller: &mut Caller<impl Runner>, sample: SampleValue) {
    let (program, chain) = (caller.turn.world.program, &caller.turn.role().chain);
    let states = || chain.iter().map(|&role| program.role(role));
    for state in states() {
        for enter in &state.enter {
            caller.call_if_on(enter, Request::Enter);
        }
        for think in state.think.iter().filter(|_| state.is_scored_parent()) {
            fill_memory(caller, think);
        }
    }
    // A parent's `steer` is tried once, with its first child.
    for (depth, &role) in chain.iter().enumerate().rev() {
        try_entries(caller, role);
        if depth == 0 || program.role(chain[depth - 1]).children.first() != Some(&role) {
            break;
        }
    }
    caller.turn.own = Scope::MEMORY;
    for (name, handler) in states().flat_map(|state| &state.on) {
        try_handler(caller, name, handler, sample);
    }
    for think in states().flat_map(|state| &state.think) {
        caller.call_if_on(think, Request::Think);
    }
    for (&role, state) in chain.iter().zip(states()) {
        for quantity in [&state.score, &state.stickiness, &state.lasts, &state.cooldown].into_iter().flatten()
        {
            caller.evaluate(quantity);
        }
        state.claim.iter().for_each(|claim| _ = caller.call_if_on(claim, Request::Claim(role)));
        if let Some(Ending::Test(done)) = &state.done {
            caller.call_if_on(done, Request::Truth);
        }
    }
    for exit in states().rev().flat_map(|state| &state.exit) {
        [true, false]
            .into_iter()
            .for_each(|has_finished| _ = caller.call_if_on(exit, Request::Exit { has_finished }));
    }
    // This finds a loop of states that last no time.
    run_timers(caller);
}

/// A parent thinks before it chooses, so its children may count on what it leaves in memory. Its faults
/// are found later.
fn fill_memory(caller: &mut Caller<impl Runner>, think: &Hook) {
    let (faults, target) = (caller.turn.output.faults.len(), caller.turn.mind().target);
    caller.call_if_on(think, Request::Think);
    if caller.turn.output.faults[faults..].iter().all(|fault| fault.failure.limit().is_none()) {
        caller.turn.output.faults.truncate(faults);
    }
    caller.turn.mind_mut().target = target;
}

/// Tries each entry by itself, as a stack may never reach its later entries.
fn try_entries(caller: &mut Caller<impl Runner>, role: u32) {
    for (index, entry) in caller.turn.world.program.role(role).entries.iter().enumerate() {
        if entry.target.is_some() || !matches!(entry.work, Work::Stack(..)) {
            try_entry(caller, role, index);
        }
    }
}

/// What a message holds is up to its sender, so a handler is at fault only if no value suits it. The agent is left
/// as `sample` leaves it.
fn try_handler(caller: &mut Caller<impl Runner>, name: &str, handler: &Hook, sample: SampleValue) {
    let earlier = std::mem::take(&mut caller.turn.output.faults);
    let before = caller.turn.mind().clone();
    let record_before = caller.turn.record_mut().clone();
    let fault = handler_fault(caller, name, handler);
    *caller.turn.mind_mut() = before;
    *caller.turn.record_mut() = record_before;
    if fault.is_none() {
        caller.call_if_on(handler, Request::Handle(&sample.in_message(name, caller.turn.agent().id())));
    }
    caller.turn.output.faults = earlier.into_iter().chain(fault).collect();
}

fn handler_fault(caller: &mut Caller<impl Runner>, name: &str, handler: &Hook) -> Option<Fault> {
    let me = caller.turn.agent().id();
    let mut faults = Vec::new();
    for sample in SampleValue::ALL {
        caller.call_if_on(handler, Request::Handle(&sample.in_message(name, me)));
        let fault = Fault { outside_input: OutsideInput::AnyValues, ..caller.turn.output.faults.pop()? };
        if fault.failure.limit().is_some() {
            return Some(fault);
        }
        faults.push(fault);
    }
    // It reads a field that agents do not have, so it is written for a record that has.
    if let [.., with_agent, with_record] = &faults[..]
        && matches!(with_agent.failure.kind, FailureKind::UnknownName(_))
        && with_record.failure.kind == FailureKind::Ordinary
        && with_record.failure.line() >= with_agent.failure.line()
        && with_record.failure.origin.as_ref().is_none_or(|origin| origin.unknown_global.is_none())
    {
        return None;
    }
    // The call that got furthest had the likeliest value.
    faults.into_iter().rev().max_by_key(|fault| fault.failure.line())
}
