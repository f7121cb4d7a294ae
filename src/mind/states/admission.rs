//! Whether an agent may enter a state: its cooldowns, and the places that it needs.

use crate::agents::{Bid, Claim};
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
    if claims.iter().all(|claim| held.iter().any(|held| held.prize() == claim.prize())) {
        return Admission::Open(claims);
    }
    let is_same = |bid: &Bid| bid.claims.iter().map(Claim::prize).eq(claims.iter().map(Claim::prize));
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

/// Returns one for each claimed state on the way to `target`. `None` if any state on the way refuses.
fn claims_needed(caller: &mut Caller<impl Runner>, target: u32) -> Option<Vec<Claim>> {
    let world = caller.turn.world;
    let entered = world.program.way_in(caller.turn.mind(), target);
    let mut claims = Vec::new();
    for &role in entered {
        if let Some(hook) = &world.program.role(role).claim {
            // Each bid is looked for among the agent's others.
            caller.spend(hook.site, caller.turn.mind().bids().len() as u64);
            let Reply::Claim(claim) = caller.call_if_on(hook, Request::Claim(role))? else { return None };
            claims.push(*claim);
        }
    }
    Some(claims)
}
