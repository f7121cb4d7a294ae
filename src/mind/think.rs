//! Runs an agent's brain: a pending `enter`, then its messages, then `think`.

use std::ops::Range;

use super::caller::Caller;
use super::event::Event;
use super::message::Message;
use super::runner::{Reply, Request, Runner};
use super::world::World;
use crate::crowd::Agent;
use crate::program::Hook;

pub(crate) fn think(caller: &mut Caller<impl Runner>, ranks: Range<u32>) {
    let world = caller.turn.world;
    for rank in ranks {
        if caller.turn.output.is_halted() {
            return;
        }
        if !world.program.behaviour(world.senses.body(rank).behaviour).thinks {
            continue;
        }
        let agent = world.agent(rank);
        caller.turn.pass_to(rank);
        if agent.mind.entering {
            call_for_effect(caller, &caller.turn.role().enter);
        }
        for message in world.mail_for(agent.id) {
            deliver(caller, message);
        }
        if is_due(world, agent) {
            reconsider(caller);
        }
    }
}

/// Consecutive ids take consecutive steps, so a crowd's thinking is spread evenly.
fn is_due(world: &World, agent: &Agent) -> bool {
    let behaviour = world.program.behaviour(agent.behaviour);
    let factor = behaviour.think_variation.map_or(1.0, |variation| variation.factor(world.seed, agent.id));
    let period = (behaviour.think_interval * factor / world.dt + 0.5) as u64;
    period <= 1 || world.step.wrapping_add(agent.id.0).is_multiple_of(period)
}

fn reconsider(caller: &mut Caller<impl Runner>) {
    let current = caller.turn.mind().role;
    for hook in &caller.turn.role().think {
        if let Some(Reply::State(role)) = caller.call_if_on(hook, Request::Think)
            && role != current
        {
            return change_state(caller, role);
        }
    }
}

fn deliver(caller: &mut Caller<impl Runner>, message: &Message) {
    for (name, handler) in &caller.turn.role().on {
        if *name == *message.name
            && let Some(Reply::State(role)) = caller.call_if_on(handler, Request::Handle(message))
        {
            return change_state(caller, role);
        }
    }
}

fn call_for_effect(caller: &mut Caller<impl Runner>, hook: &Option<Hook>) {
    if let Some(hook) = hook {
        caller.call_if_on(hook, Request::Effect);
    }
}

fn change_state(caller: &mut Caller<impl Runner>, role: u32) {
    let world = caller.turn.world;
    let (old, new) = (caller.turn.role(), world.program.role(role));
    call_for_effect(caller, &old.exit);
    caller.turn.mind_mut().enter(role, world.step);
    if let (Some(from), Some(to)) = (old.state.clone(), new.state.clone()) {
        let agent = caller.turn.agent().id;
        caller.turn.output.events.push(Event::StateChanged { agent, from, to });
    }
    call_for_effect(caller, &new.enter);
}
