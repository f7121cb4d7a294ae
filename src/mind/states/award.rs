//! Gives out places, once every agent has thought: to whoever has asked longest, and then by id.

use rustc_hash::FxHashMap;

use crate::agents::{Agents, Bid, Claim, Mind, Subject, claims_by_state};
use crate::program::Program;

/// A winning bid's place among its agent's, and the claim that each of its states gets.
type Win = (usize, Vec<Claim>);

/// Marks the winning bids, and returns the rank of each agent that has one.
pub(crate) fn award_places(agents: &mut Agents, program: &Program, step: u64, dt: f64) -> Vec<u32> {
    let wins = winning_bids(agents, program, step, dt);
    let winners = (0..).zip(wins).filter_map(|(rank, win)| Some((rank, win?)));
    let admit = |(rank, (choice, claims)): (u32, Win)| {
        let mut agent = agents.at_mut(rank);
        let rare = agent.mind.rare.make_mut();
        // It no longer wants those that it ranked lower.
        rare.bids.truncate(choice + 1);
        rare.bids[choice].claims = claims;
        rare.is_admitted = true;
        rank
    };
    winners.map(admit).collect()
}

/// Returns each agent's win, by rank.
fn winning_bids(agents: &Agents, program: &Program, step: u64, dt: f64) -> Vec<Option<Win>> {
    let mut queue = Vec::new();
    // In order of id the details lie side by side in memory.
    for agent in agents.awake_by_id(|agent| program.behaviour(agent.behaviour()).claims) {
        queue.extend(
            agent.mind().bids().iter().enumerate().map(|(choice, bid)| (bid.since, choice, agent.rank())),
        );
    }
    if queue.is_empty() {
        return Vec::new();
    }
    // It is already in order of id, which a stable sort keeps.
    queue.sort_by_key(|&(since, ..)| since);
    let mut wins: Vec<Option<(usize, Vec<&Claim>)>> = vec![None; agents.awake_count()];

    let mut holders = FxHashMap::<_, u32>::default();
    for claim in program.claimants(agents).flat_map(|agent| distinct(agent.mind().claims().iter())) {
        *holders.entry(claim.prize()).or_default() += 1;
    }
    for (_, choice, rank) in queue {
        let (mind, win) = (agents.at(rank).mind(), &mut wins[rank as usize]);
        let bid = &mind.bids()[choice];
        let is_new = |claim: &&Claim| mind.claims().iter().all(|held| held.prize() != claim.prize());
        let has_room = |claim: &&Claim| {
            let is_there =
                || if let Subject::Agent(id) = claim.subject { agents.get(id).is_some() } else { true };
            !is_new(claim) || (holders.get(&claim.prize()).copied().unwrap_or(0) < claim.places && is_there())
        };
        if win.as_ref().is_none_or(|&(won, _)| choice < won)
            && let Some(taken) = claims_by_state(&bid.claims)
                .map(|choices| choices.iter().find(has_room))
                .collect::<Option<Vec<_>>>()
            && can_still_be_taken(bid, mind, program, step, dt)
        {
            for claim in distinct(taken.iter().copied()).filter(is_new) {
                *holders.entry(claim.prize()).or_default() += 1;
            }
            // A better choice that it has wanted for less long frees the places of the worse.
            let (_, given_up) = win.replace((choice, taken)).unwrap_or_default();
            for claim in distinct(given_up.iter().copied()).filter(is_new) {
                *holders.entry(claim.prize()).or_default() -= 1;
            }
        }
    }
    let own = |(choice, claims): (usize, Vec<&Claim>)| (choice, claims.into_iter().cloned().collect());
    wins.into_iter().map(|win| win.map(own)).collect()
}

/// An agent takes one place, however many of its states claim it.
fn distinct<'a>(claims: impl Iterator<Item = &'a Claim> + Clone) -> impl Iterator<Item = &'a Claim> {
    let all = claims.clone();
    let is_first = move |&(index, claim): &(usize, &Claim)| {
        all.clone().take(index).all(|it| it.prize() != claim.prize())
    };
    claims.enumerate().filter(is_first).map(|(_, claim)| claim)
}

/// Since it bid, the agent may have left a state that it would now have to enter again.
fn can_still_be_taken(bid: &Bid, mind: &Mind, program: &Program, step: u64, dt: f64) -> bool {
    let entered = program.way_in(mind, bid.role);
    let is_covered =
        |&role: &u32| program.role(role).claim.is_none() || bid.claims.iter().any(|claim| claim.role == role);
    entered.iter().all(is_covered) && !program.is_any_cooling(mind, entered, step, dt)
}
