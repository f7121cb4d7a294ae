//! Runs an agent's brain: any pending `enter`, then its messages, then `think`, then its timers.

use std::ops::Range;

use super::admission::{Admission, ask, drop_bids};
use super::caller::Caller;
use super::message::Message;
use super::passage::{end, go_to, resume, retreat};
use super::runner::{Reply, Request, Runner};
use super::scores::{Pick, choose};
use super::timers::run_timers;
use super::turn::Turn;
use super::world::World;
use crate::crowd::Agent;
use crate::program::Role;

pub(crate) fn think(caller: &mut Caller<impl Runner>, ranks: Range<u32>) {
    let world = caller.turn.world;
    for rank in ranks {
        if caller.turn.output.is_halted() {
            return;
        }
        if world.program.behaviour(world.senses.body(rank).behaviour).thinks {
            caller.turn.pass_to(rank);
            take_turn(caller);
        }
    }
}

/// Moves the agents whose bids have won.
pub(crate) fn admit(caller: &mut Caller<impl Runner>, ranks: Range<u32>) {
    let world = caller.turn.world;
    for rank in ranks {
        if world.agent(rank).mind.ties.get().is_some_and(|ties| ties.is_admitted)
            && !caller.turn.output.is_halted()
        {
            caller.turn.pass_to(rank);
            let ties = caller.turn.mind_mut().ties.make_mut();
            ties.is_admitted = false;
            if let Some(bid) = ties.bids.pop() {
                go_to(caller, bid.role, bid.claims);
                run_timers(caller);
            }
        }
    }
}

#[inline]
fn take_turn(caller: &mut Caller<impl Runner>) {
    let (world, agent) = (caller.turn.world, caller.turn.agent());
    for stay in agent.mind.stays.iter().filter(|stay| stay.since == world.step) {
        if let Some(enter) = &world.program.role(stay.role).enter {
            caller.call_if_on(enter, Request::Effect);
        }
    }
    // A brain that has yet to choose thinks first, as its scores may need what `think` finds out.
    let is_thinking = is_due(world, agent) || (agent.last_thought == world.step && is_waiting(caller.turn));
    let mail = world.mail_for(agent.id);
    if !mail.is_empty() && is_waiting(caller.turn) {
        resume(caller);
    }
    for message in mail {
        deliver(caller, message);
    }
    if is_thinking {
        reconsider(caller);
        caller.turn.output.thinkers.push(world.index_of(caller.turn.rank()) as u32);
    }
    if caller.turn.role().is_restless {
        if is_waiting(caller.turn) {
            resume(caller);
        }
        run_timers(caller);
    }
    if is_thinking {
        drop_bids(caller.turn, |bid| bid.renewed != world.step);
    }
}

/// Whether it is in a parent, and in none of that one's children.
#[inline]
fn is_waiting(turn: &Turn) -> bool {
    !turn.role().children.is_empty()
}

/// Consecutive ids take consecutive steps, so a crowd's thinking is spread evenly.
fn is_due(world: &World, agent: &Agent) -> bool {
    let behaviour = world.program.behaviour(agent.behaviour);
    let interval =
        agent.individual.get().and_then(|individual| individual.think_interval).unwrap_or_else(|| {
            let factor =
                behaviour.think_variation.map_or(1.0, |variation| variation.factor(world.seed, agent.id));
            behaviour.think_interval * factor
        });
    let period = (interval / world.dt + 0.5) as u64;
    period <= 1 || world.step.wrapping_add(agent.id.0).is_multiple_of(period)
}

/// Asks each level, from the outside in, until one changes the state.
#[inline]
fn reconsider(caller: &mut Caller<impl Runner>) {
    let (program, chain) = (caller.turn.world.program, &caller.turn.role().chain);
    // A state that a `think` has named is held against the scores of its parents.
    let mut held_depth = 0;
    for (depth, state) in chain.iter().map(|&role| program.role(role)).enumerate() {
        if let Some(think) = &state.think
            && let Some(Reply::State(target)) = caller.call_if_on(think, Request::Think)
        {
            if chain.contains(&target) {
                held_depth = held_depth.max(program.role(target).depth());
            } else if try_to_enter(caller, target, depth) {
                return;
            }
        }
        if let Some(done) = &state.done
            && let Some(Reply::Truth(true)) = caller.call_if_on(done, Request::Truth)
        {
            return end(caller, depth);
        }
        if state.is_scored_parent() && depth >= held_depth && may_choose_again(caller.turn, state) {
            match choose(caller, state) {
                Pick::Enter(child, claims) => return go_to(caller, child, claims),
                Pick::Deferred => return,
                Pick::Leave => return retreat(caller, depth),
                Pick::Stay => {}
            }
        }
    }
}

/// A child with no score is left to finish, if it has a way to. With no child at all, the parent
/// chooses in every step anyway, unless it awaits one.
fn may_choose_again(turn: &Turn, parent: &Role) -> bool {
    let Some(stay) = turn.mind().stays.get(parent.depth()) else {
        // A `start` gets its first try before the scores do.
        let entered = turn.mind().stays.last().map_or(turn.agent().last_thought, |stay| stay.since);
        return turn.mind().awaited().is_some() && entered != turn.world.step;
    };
    let child = turn.world.program.role(stay.role);
    stay.since != turn.world.step && (child.score.is_some() || !child.ends_by_itself())
}

fn deliver(caller: &mut Caller<impl Runner>, message: &Message) {
    let program = caller.turn.world.program;
    for (depth, &role) in caller.turn.role().chain.iter().enumerate() {
        if let Some((_, handler)) = program.role(role).on.iter().find(|(name, _)| *name == *message.name)
            && let Some(Reply::State(target)) = caller.call_if_on(handler, Request::Handle(message))
            && try_to_enter(caller, target, depth)
        {
            return;
        }
    }
}

/// A hook of the state at `depth` has named `target`. This says whether the agent went there.
fn try_to_enter(caller: &mut Caller<impl Runner>, target: u32, depth: usize) -> bool {
    let Admission::Open(claims) = ask(caller, target, depth) else { return false };
    go_to(caller, target, claims);
    true
}
