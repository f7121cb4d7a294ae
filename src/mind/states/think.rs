//! Runs an agent's brain: any pending `enter` or forced state, then its messages, then `think`, then its timers.

use smallvec::SmallVec;

use super::admission::{Admission, ask, ask_for_places, drop_bids};
use super::scores::{Pick, pick, rank_children};
use super::state_change::{end, go_to, resume, retreat};
use super::timers::run_timers;
use crate::agents::{Agent, Pace};
use crate::lanes::{Column, Mask};
use crate::mind::caller::Caller;
use crate::mind::message::Message;
use crate::mind::outcome::OrderOutcome;
use crate::mind::runner::{Answer, Group, Reply, Request, Runner};
use crate::mind::turn::Turn;
use crate::mind::world::World;
use crate::program::{Ending, Hook, Role};

/// An agent takes its `otherwise` after this many seconds of getting nowhere. Most jams in a crowd clear sooner.
const GIVING_UP_TIME: f32 = 3.0;

pub(crate) fn think(caller: &mut Caller<impl Runner>) {
    let (turn, world) = (&*caller.turn, caller.turn.world);
    // Most agents have nothing to do in most steps, which shows without a look at their details.
    let mut last: Option<(u32, bool, Option<u64>)> = None;
    let brainy = turn.lanes().filter(|lane| {
        let agent = turn.agent_in(lane);
        let role = agent.summary().role;
        let (_, thinks, period) =
            *last.insert(last.filter(|(known, ..)| *known == role).unwrap_or_else(|| {
                (role, world.program.behaviour(agent.behaviour()).thinks, plain_period(world, role))
            }));
        thinks
            && world.has_turn(agent)
            && !period.is_some_and(|period| is_between_thoughts(world, agent, period))
    });
    let together = caller.companions(brainy);
    take_turns(caller, together);
    for lane in brainy - together {
        take_turns(caller, Mask::only(lane));
    }
}

/// Returns the steps between thoughts in a role, if those are the same for all and nothing happens between them.
fn plain_period(world: &World, role: u32) -> Option<u64> {
    let role = world.program.role(role);
    let behaviour = world.program.behaviour(role.behaviour);
    let is_plain = !role.is_restless && behaviour.think_variation.is_none() && !world.is_rehearsal;
    world.period_of(behaviour.think_interval).filter(|_| is_plain)
}

#[inline]
fn is_between_thoughts(world: &World, agent: Agent, period: u64) -> bool {
    agent.motion().pace == Pace::Near
        && !agent.summary().is_individual
        && agent.intent().unsettled_until < world.step
        && world.steps_since_due(agent, period) != 0
        && world.mail_for(agent.id()).is_empty()
}

/// Moves the agents whose bids have won.
pub(crate) fn admit(caller: &mut Caller<impl Runner>) {
    for lane in caller.turn.lanes() {
        if caller.turn.mind_in(lane).rare.get().is_some_and(|rare| rare.is_admitted)
            && !caller.turn.output.is_halted()
        {
            caller.turn.pass_to(lane);
            let rare = caller.turn.mind_mut().rare.make_mut();
            rare.is_admitted = false;
            if let Some(bid) = rare.bids.pop() {
                go_to(caller, bid.role, bid.claims);
                run_timers(caller);
            }
        }
    }
}

/// No agent can see what another has done in this pass, so their turns may be interleaved.
fn take_turns(caller: &mut Caller<impl Runner>, lanes: Mask) {
    let thinking = lanes.filter(|lane| {
        caller.turn.pass_to(lane);
        !caller.turn.output.is_halted() && begin_turn(caller)
    });
    for (role, lanes) in Column::gather(thinking, |lane| caller.turn.mind_in(lane).role).groups(thinking) {
        reconsider(caller, role, lanes);
    }
    for lane in lanes {
        caller.turn.pass_to(lane);
        if !caller.turn.output.is_halted() {
            end_turn(caller, thinking.contains(lane));
        }
    }
}

/// Says whether the agent thinks in this step.
#[inline]
fn begin_turn(caller: &mut Caller<impl Runner>) -> bool {
    let (world, agent) = (caller.turn.world, caller.turn.agent());
    let brain = (agent.details().last_thought == world.step).then(|| caller.turn.role().chain[0]);
    let states = agent.mind().stays.iter().filter(|stay| stay.since == world.step).map(|stay| stay.role);
    for enter in brain.into_iter().chain(states).flat_map(|role| &world.program.role(role).enter) {
        caller.call_if_on(enter, Request::Enter);
    }
    if agent.mind().forced_state().is_some() {
        enter_forced_state(caller);
    }
    // A brain that has yet to choose thinks first, as its scores may need what `think` finds out.
    let is_thinking =
        is_due(world, agent) || (agent.details().last_thought == world.step && is_waiting(caller.turn));
    let mail = world.mail_for(agent.id());
    if !mail.is_empty() && is_waiting(caller.turn) {
        resume(caller);
    }
    for message in mail {
        deliver(caller, message);
    }
    is_thinking
}

#[cold]
fn enter_forced_state(caller: &mut Caller<impl Runner>) {
    let (program, behaviour) = (caller.turn.world.program, caller.turn.agent().behaviour());
    let state = caller.turn.mind_mut().rare.make_mut().forced_state.take();
    if let Some(target) = state.and_then(|state| program.role_named(behaviour, state.as_bytes()))
        && let Admission::Open(claims) = ask_for_places(caller, target, 0)
    {
        go_to(caller, target, claims);
    }
}

#[inline]
fn end_turn(caller: &mut Caller<impl Runner>, has_thought: bool) {
    let world = caller.turn.world;
    if caller.turn.role().is_restless {
        if is_waiting(caller.turn) {
            resume(caller);
        }
        run_timers(caller);
    }
    if has_thought {
        caller.turn.output.thinkers.push(caller.turn.rank());
        drop_bids(caller.turn, |bid| bid.renewed != world.step);
    }
}

/// Returns whether it is in a parent, and in none of that one's children.
#[inline]
fn is_waiting(turn: &Turn) -> bool {
    !turn.role().children.is_empty()
}

fn is_due(world: &World, agent: Agent) -> bool {
    let behaviour = world.program.behaviour(agent.behaviour());
    let interval = agent.individual().and_then(|individual| individual.think_interval).unwrap_or_else(|| {
        let factor =
            behaviour.think_variation.map_or(1.0, |variation| variation.factor(world.seed, agent.id()));
        behaviour.think_interval * factor
    });
    let is_due = |period| match agent.motion().pace {
        Pace::Near => world.steps_since_due(agent, period) == 0,
        _ => world.step.saturating_sub(agent.details().last_thought) >= period,
    };
    world.is_rehearsal
        || (agent.motion().pace != Pace::Steering && world.period_of(interval).is_none_or(is_due))
}

/// Asks each level, from the outside in, until one changes the state. The agents are all in `role`.
fn reconsider(caller: &mut Caller<impl Runner>, role: u32, mut lanes: Mask) {
    let program = caller.turn.world.program;
    let chain = &program.role(role).chain;
    // A state that a `think` has named is held against the scores of its parents. These are lanes and depths.
    let mut held = SmallVec::<[_; 4]>::new();
    for (depth, state) in chain.iter().map(|&role| program.role(role)).enumerate() {
        let mut undecided = lanes;
        for think in &state.think {
            let mut named = SmallVec::<[_; 4]>::new();
            caller.call_each(think, Group::new(think, undecided, Request::Think), |answer| {
                let Answer::One(lane, reply) = answer else { return };
                named.extend(if let Reply::State(target) = reply { Some((lane, target)) } else { None });
            });
            for (lane, target) in named {
                undecided.remove(lane);
                caller.turn.pass_to(lane);
                if chain.contains(&target) {
                    held.push((lane, program.role(target).depth()));
                } else if try_to_enter(caller, target, depth) {
                    lanes -= Mask::only(lane);
                }
            }
        }
        if let Some(done) = &state.done {
            let finished = finished(caller, done, lanes);
            for lane in finished {
                caller.turn.pass_to(lane);
                end(caller, depth);
            }
            lanes -= finished;
        }
        let has_inner_one =
            || chain[depth + 1..].iter().any(|&inner| program.role(inner).otherwise.is_some());
        if state.otherwise.is_some() && !has_inner_one() {
            lanes -= lanes.filter(|lane| {
                caller.turn.pass_to(lane);
                has_failed(caller.turn, depth) && give_up(caller, &chain[..=depth])
            });
        }
        if state.is_scored_parent() {
            let holding = held.iter().filter(|&&(_, held_depth)| held_depth > depth);
            let free = holding.fold(lanes, |free, &(lane, _)| free - Mask::only(lane));
            lanes -= choose_again(caller, state, free);
        }
    }
}

/// Returns the lanes for which a state's `done` holds.
fn finished(caller: &mut Caller<impl Runner>, done: &Ending<Hook>, lanes: Mask) -> Mask {
    let Ending::Test(test) = done else {
        return lanes.filter(|lane| {
            caller.turn.pass_to(lane);
            caller.turn.mind().has_just_arrived || caller.turn.outcome() == Some(OrderOutcome::Arrived)
        });
    };
    let mut finished = Mask::NONE;
    caller.call_each(test, Group::new(test, lanes, Request::Truth), |returned| {
        if let Answer::One(lane, Reply::Truth(true)) = returned {
            finished.insert(lane);
        }
    });
    finished
}

/// Returns whether the agent should give up the order of its state at `depth`. A stall from an earlier state does not count.
fn has_failed(turn: &Turn, depth: usize) -> bool {
    let in_state = || turn.world.seconds_since(turn.mind().stays[depth - 1].since) as f32;
    match turn.outcome() {
        Some(OrderOutcome::Unreachable) => true,
        Some(OrderOutcome::Stalled) => turn.agent().progress().stalled_for.min(in_state()) >= GIVING_UP_TIME,
        _ => false,
    }
}

/// Takes the innermost `otherwise` of `states` that is not refused. This says whether the agent has moved.
fn give_up(caller: &mut Caller<impl Runner>, states: &[u32]) -> bool {
    for (depth, &role) in states.iter().enumerate().rev() {
        let Some(target) = caller.turn.world.program.role(role).otherwise else { continue };
        match ask(caller, target, depth) {
            Admission::Open(claims) => {
                go_to(caller, target, claims);
                return true;
            }
            Admission::Bidding => break,
            Admission::Refused => {}
        }
    }
    false
}

/// Has a parent go by its children's scores. Returns the lanes that have moved, or are about to.
fn choose_again(caller: &mut Caller<impl Runner>, parent: &Role, lanes: Mask) -> Mask {
    let choosing = lanes.filter(|lane| {
        caller.turn.pass_to(lane);
        may_choose_again(caller.turn, parent)
    });
    let mut moved = choosing;
    for (lane, ranking) in choosing.iter().zip(rank_children(caller, parent, choosing)) {
        caller.turn.pass_to(lane);
        match pick(caller, parent, ranking) {
            Pick::Enter(child, claims) => go_to(caller, child, claims),
            Pick::Deferred => {}
            Pick::Leave => retreat(caller, parent.depth()),
            Pick::Stay => moved -= Mask::only(lane),
        }
    }
    moved
}

/// A child with no score is left to finish, if it has a way to. With no child at all, the parent
/// chooses in every step anyway, unless it awaits one.
fn may_choose_again(turn: &Turn, parent: &Role) -> bool {
    let Some(stay) = turn.mind().stays.get(parent.depth()) else {
        // A `start` gets its first try before the scores do.
        let entered = turn.mind().stays.last().map_or(turn.agent().details().last_thought, |stay| stay.since);
        return turn.mind().awaited().is_some() && entered != turn.world.step;
    };
    let child = turn.world.program.role(stay.role);
    stay.since != turn.world.step && (child.score.is_some() || !child.ends_by_itself())
}

fn deliver(caller: &mut Caller<impl Runner>, message: &Message) {
    let program = caller.turn.world.program;
    for (depth, &role) in caller.turn.role().chain.iter().enumerate() {
        let mut handlers = program.role(role).on.iter().filter(|(name, _)| *name == *message.name);
        let named = |(_, handler): &(_, Hook)| match caller.call_if_on(handler, Request::Handle(message)) {
            Some(Reply::State(target)) => Some(target),
            _ => None,
        };
        if let Some(target) = handlers.find_map(named)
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
