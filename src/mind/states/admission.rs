//! Whether an agent may enter a state: its cooldowns, and the places that it needs.

use rustc_hash::FxHashSet;

use crate::agents::{Bid, Claim, claims_by_state};
use crate::mind::caller::Caller;
use crate::mind::runner::{Reply, Request, Runner};
use crate::mind::turn::Turn;

pub(super) enum Admission {
    /// It may go now, and has these places already.
    Open(Vec<Claim>),
    /// It has bid for places, which are given once all have thought.
    Bidding,
    Refused,
}

/// Asks to enter the state `target`. Any bid lapses when the agent leaves its state at `bid_depth`.
pub(in crate::mind) fn ask(caller: &mut Caller<impl Runner>, target: u32, bid_depth: usize) -> Admission {
    let (world, mind) = (caller.turn.world, caller.turn.mind());
    if world.program.is_any_cooling(mind, world.program.way_in(mind, target), world.step, world.dt) {
        withdraw_bid(caller.turn, target);
        return Admission::Refused;
    }
    ask_for_places(caller, target, bid_depth)
}

/// This is like [`ask`], but ignores cooldowns.
pub(super) fn ask_for_places(caller: &mut Caller<impl Runner>, target: u32, bid_depth: usize) -> Admission {
    let earlier = withdraw_bid(caller.turn, target);
    let Some(claims) = claims_needed(caller, target) else { return Admission::Refused };
    let held = caller.turn.mind().claims();
    let first_choices = || claims_by_state(&claims).map(|choices| &choices[0]);
    if first_choices().all(|claim| held.iter().any(|held| held.prize() == claim.prize())) {
        return Admission::Open(first_choices().cloned().collect());
    }
    // A list changes as its agent moves, and that must not cost the agent its place in the queue.
    let is_same = |bid: &Bid| {
        let wanted: FxHashSet<_> = bid.claims.iter().map(Claim::prize).collect();
        claims_by_state(&claims).all(|choices| choices.iter().any(|claim| wanted.contains(&claim.prize())))
    };
    let since = earlier.filter(is_same).map_or(caller.turn.world.step, |bid| bid.since);
    place_bid(caller.turn, target, claims, since, bid_depth);
    Admission::Bidding
}

pub(super) fn place_bid(turn: &mut Turn, role: u32, claims: Vec<Claim>, since: u64, depth: usize) {
    let bid = Bid { role, claims, since, renewed: turn.world.step, depth: depth as u32 };
    turn.mind_mut().rare.make_mut().bids.push(bid);
}

fn withdraw_bid(turn: &mut Turn, role: u32) -> Option<Bid> {
    let index = turn.mind().bids().iter().position(|bid| bid.role == role)?;
    Some(turn.mind_mut().rare.make_mut().bids.remove(index))
}

#[inline]
pub(super) fn drop_bids(turn: &mut Turn, is_dropped: impl Fn(&Bid) -> bool) {
    if turn.mind().bids().iter().any(&is_dropped) {
        turn.mind_mut().rare.make_mut().bids.retain(|bid| !is_dropped(bid));
    }
}

/// Returns those of each claimed state on the way to `target`. `None` if any state on the way refuses.
fn claims_needed(caller: &mut Caller<impl Runner>, target: u32) -> Option<Vec<Claim>> {
    let world = caller.turn.world;
    let entered = world.program.way_in(caller.turn.mind(), target);
    let mut claims = Vec::new();
    for &role in entered {
        if let Some(hook) = &world.program.role(role).claim {
            // Each bid is looked for among the agent's others.
            caller.spend(hook.site, caller.turn.mind().bids().len() as u64);
            let Reply::Claim(choices) = caller.call_if_on(hook, Request::Claim(role))? else { return None };
            claims.extend(choices);
        }
    }
    Some(claims)
}
