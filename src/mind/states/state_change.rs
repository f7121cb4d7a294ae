//! Moves an agent through its tree of states: out of some, into others, and down to a leaf.

use std::ops::Range;

use super::admission::{Admission, ask, drop_bids};
use super::bookmarks::{forget_bookmarks, leave_bookmarks, take_up};
use super::scores::{Pick, choose};
use crate::agents::{Claim, Timer};
use crate::mind::caller::Caller;
use crate::mind::event::Event;
use crate::mind::runner::{Request, Runner};
use crate::program::{Choice, Hook, Program, Quantity};

/// Goes to the state `target`, with the `claims` that it needs.
pub(super) fn go_to(caller: &mut Caller<impl Runner>, target: u32, claims: Vec<Claim>) {
    StateChange::make(caller, |change| change.arrive(target, claims));
}

/// Ends the agent's state at `depth`, and goes on to whatever follows it.
pub(in crate::mind) fn end(caller: &mut Caller<impl Runner>, depth: usize) {
    let (program, chain) = (caller.turn.world.program, &caller.turn.role().chain);
    let (ended, next) = sequel(program, chain[depth]);
    // To go to a state that it is in, it must leave that too.
    let outermost_left =
        next.filter(|next| chain[..program.role(ended).depth()].contains(next)).unwrap_or(ended);
    StateChange::make(caller, |change| {
        change.finished = program.role(ended).depth()..depth + 1;
        change.leave_to(program.role(outermost_left).depth() - 1);
        match next {
            Some(next) => change.arrive_or_wait(next),
            None => change.descend(false),
        }
    });
}

/// Leaves every state that is deeper than `depth`, and waits there.
pub(super) fn retreat(caller: &mut Caller<impl Runner>, depth: usize) {
    StateChange::make(caller, |change| change.leave_to(depth));
}

/// Tries again to go on from a parent in which the agent is waiting.
pub(super) fn resume(caller: &mut Caller<impl Runner>) {
    let awaited = caller.turn.mind().awaited();
    StateChange::make(caller, |change| match awaited {
        Some(next) => change.arrive_or_wait(next),
        None => change.descend(false),
    });
}

/// Returns what follows when `ended` ends: the outermost state that ends with it, and where to go from there. With
/// nowhere, its parent starts or chooses again.
fn sequel(program: &Program, mut ended: u32) -> (u32, Option<u32>) {
    loop {
        let state = program.role(ended);
        let parent = program.role(state.parent());
        if state.next.is_some() || parent.choice != Choice::Sequence {
            return (ended, state.next);
        }
        let following = parent.children.get(parent.children.partition_point(|&child| child <= ended));
        if following.is_some() || parent.depth() == 0 {
            return (ended, following.copied());
        }
        ended = state.parent();
    }
}

/// One change of state, which is one event however many levels it crosses.
struct StateChange<'c, 'a, 'w, R> {
    caller: &'c mut Caller<'a, 'w, R>,
    from: u32,
    /// The states at these depths have come to their own end, and are yet to be left.
    finished: Range<usize>,
    /// Where its event is among the batch's, once it has entered something.
    event: Option<usize>,
}

impl<'c, 'a, 'w, R: Runner> StateChange<'c, 'a, 'w, R> {
    fn make(caller: &'c mut Caller<'a, 'w, R>, moves: impl FnOnce(&mut Self)) {
        let mut change = Self { from: caller.turn.mind().role, caller, finished: 0..0, event: None };
        moves(&mut change);
        if change.caller.turn.mind().role != change.from || change.event.is_some() {
            change.announce();
        }
    }

    /// Raises the event, or brings it up to date.
    fn announce(&mut self) {
        let turn = &mut *self.caller.turn;
        let name = |role| turn.world.program.role(role).state.clone().unwrap_or_default();
        let event = Event::StateChanged {
            agent: turn.agent().id(),
            from: name(self.from),
            to: name(turn.mind().role),
        };
        let events = &mut turn.output.events;
        match self.event {
            Some(index) => events[index] = event,
            None => {
                self.event = Some(events.len());
                events.push(event);
            }
        }
    }

    fn arrive(&mut self, target: u32, claims: Vec<Claim>) {
        self.cross_to(target, claims);
        self.descend(true);
    }

    fn arrive_or_wait(&mut self, target: u32) {
        if let Some(claims) = self.ask_while_waiting(target) {
            self.arrive(target, claims);
        } else if self.caller.turn.mind().awaited() != Some(target) {
            self.caller.turn.mind_mut().rare.make_mut().awaited = Some(target);
        }
    }

    /// A bid made here is for as long as the agent waits, so any move ends it.
    fn ask_while_waiting(&mut self, target: u32) -> Option<Vec<Claim>> {
        let below = self.caller.turn.role().depth() + 1;
        if let Admission::Open(claims) = ask(self.caller, target, below) { Some(claims) } else { None }
    }

    /// Goes down from a parent until it reaches a leaf, or is refused.
    fn descend(&mut self, mut has_just_entered: bool) {
        loop {
            let parent = self.caller.turn.role();
            let mind = self.caller.turn.mind();
            let marked = self.caller.turn.world.program.marked_child(mind, mind.role);
            let child =
                if let Some(marked) = marked.filter(|_| has_just_entered || !parent.is_scored_parent()) {
                    self.ask_while_waiting(marked).map(|claims| (marked, claims))
                } else if parent.is_scored_parent() && !(has_just_entered && parent.start().is_some()) {
                    if let Pick::Enter(child, claims) = choose(self.caller, parent) {
                        Some((child, claims))
                    } else {
                        None
                    }
                } else {
                    let Some(start) = parent.start() else { return };
                    let claims = self.ask_while_waiting(start);
                    // Or else the next try would go by the scores.
                    if claims.is_none() && parent.is_scored_parent() {
                        self.caller.turn.mind_mut().rare.make_mut().awaited = Some(start);
                    }
                    claims.map(|claims| (start, claims))
                };
            let Some((child, claims)) = child else { return };
            self.cross_to(child, claims);
            has_just_entered = true;
        }
    }

    fn cross_to(&mut self, target: u32, claims: Vec<Claim>) {
        let program = self.caller.turn.world.program;
        let entered = program.way_in(self.caller.turn.mind(), target);
        let is_afresh = self.caller.turn.role().chain.contains(&target);
        self.leave_to(program.role(target).depth() - entered.len());
        if is_afresh {
            forget_bookmarks(self.caller.turn, target);
        }
        if !claims.is_empty() {
            let needed = claims.into_iter().filter(|claim| entered.contains(&claim.role));
            self.caller.turn.mind_mut().rare.make_mut().claims.extend(needed);
        }
        for &role in entered {
            self.enter(role);
        }
    }

    fn enter(&mut self, role: u32) {
        let world = self.caller.turn.world;
        let state = world.program.role(role);
        let stay = take_up(self.caller.turn, role);
        let mind = self.caller.turn.mind_mut();
        (mind.role, mind.has_just_arrived) = (role, false);
        mind.stays.push(stay);
        // Its scored siblings must wait until it has ended.
        let holds_off_siblings = state.score.is_none() && state.ends_by_itself();
        drop_bids(self.caller.turn, |bid| {
            let wanted = world.program.role(bid.role);
            bid.role == role
                || (holds_off_siblings && wanted.score.is_some() && wanted.parent() == state.parent())
        });
        self.announce();
        self.call_all(&state.enter, Request::Enter);
    }

    /// Leaves every state that is deeper than `kept`, from the inside out.
    fn leave_to(&mut self, kept: usize) {
        let finished = std::mem::take(&mut self.finished);
        leave_bookmarks(self.caller.turn, kept, finished.end.saturating_sub(1));
        while self.caller.turn.role().depth() > kept {
            let (role, state) = (self.caller.turn.mind().role, self.caller.turn.role());
            self.call_all(&state.exit, Request::Exit { has_finished: finished.contains(&state.depth()) });
            if let Some(cooldown) = &state.cooldown {
                self.start_cooldown(role, cooldown);
            }
            let mind = self.caller.turn.mind_mut();
            mind.stays.pop();
            mind.role = state.parent();
            if let Some(rare) = mind.rare.get_mut() {
                rare.claims.retain(|claim| claim.role != role);
            }
        }
        self.caller.turn.forget_own_of_states_left();
        let mind = self.caller.turn.mind_mut();
        if let Some(rare) = mind.rare.get_mut() {
            rare.awaited = None;
            // A second choice for this level has been overtaken.
            rare.bids.retain(|bid| bid.depth as usize + usize::from(bid.claims.is_empty()) <= kept);
        }
    }

    fn start_cooldown(&mut self, role: u32, cooldown: &Quantity) {
        let world = self.caller.turn.world;
        let drawn = match cooldown {
            Quantity::Fixed { .. } => None,
            Quantity::Computed(_) => self.caller.evaluate(cooldown).flatten(),
        };
        let timer =
            Timer::new(role, world.step).with_drawn(drawn.map(|seconds| Timer::steps_in(seconds, world.dt)));
        let cooldowns = &mut self.caller.turn.mind_mut().rare.make_mut().cooldowns;
        cooldowns
            .retain(|timer| timer.role != role && world.program.cooling(timer, world.step, world.dt) > 0);
        cooldowns.push(timer);
    }

    fn call_all(&mut self, hooks: &[Hook], request: Request) {
        for hook in hooks {
            self.caller.call_if_on(hook, request);
        }
    }
}
