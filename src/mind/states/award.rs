//! Gives out places, once every agent has thought: to whoever has asked longest, and then by id.

use std::collections::HashMap;

use crate::agents::{Agents, Bid, Claim, Mind, Subject};
use crate::program::Program;

/// Marks the winning bids, and returns the rank of each agent that has one.
pub(crate) fn award_places(agents: &mut Agents, program: &Program, step: u64, dt: f64) -> Vec<u32> {
    let choices = winning_bids(agents, program, step, dt);
    let winners = (0..).zip(choices).filter_map(|(rank, choice)| Some((rank, choice?)));
    let admit = |(rank, choice): (u32, usize)| {
        let mut agent = agents.at_mut(rank);
        let rare = agent.mind.rare.make_mut();
        // It no longer wants those that it ranked lower.
        rare.bids.truncate(choice + 1);
        rare.is_admitted = true;
        rank
    };
    winners.map(admit).collect()
}

/// Returns, by rank, the place of each agent's winning bid.
fn winning_bids(agents: &Agents, program: &Program, step: u64, dt: f64) -> Vec<Option<usize>> {
    let mut queue = Vec::new();
    // In order of id the details lie side by side in memory.
    for agent in agents.living().filter(|agent| (agent.rank() as usize) < agents.awake_count()) {
        queue.extend(
            agent.mind().bids().iter().enumerate().map(|(choice, bid)| (bid.since, choice, agent.rank())),
        );
    }
    if queue.is_empty() {
        return Vec::new();
    }
    // It is already in order of id, which a stable sort keeps.
    queue.sort_by_key(|&(since, ..)| since);
    let mut winners = vec![None; agents.awake_count()];

    let mut holders = HashMap::<_, u32>::new();
    for claim in agents.living().flat_map(|agent| distinct(agent.mind().claims())) {
        *holders.entry(claim.prize()).or_default() += 1;
    }
    for (_, choice, rank) in queue {
        let mind = agents.at(rank).mind();
        let bid = &mind.bids()[choice];
        let is_new = |claim: &&Claim| mind.claims().iter().all(|held| held.prize() != claim.prize());
        let has_room = |claim: &Claim| {
            let is_there =
                if let Subject::Agent(id) = claim.subject { agents.get(id).is_some() } else { true };
            is_there && holders.get(&claim.prize()).copied().unwrap_or(0) < claim.places
        };
        if bid.claims.iter().filter(is_new).all(has_room)
            && winners[rank as usize].is_none_or(|won| choice < won)
            && can_still_be_taken(bid, mind, program, step, dt)
        {
            // A better choice that it has wanted for less long frees the places of the worse.
            let given_up =
                winners[rank as usize].replace(choice).map_or(&[][..], |won| &mind.bids()[won].claims);
            for claim in distinct(given_up).filter(is_new) {
                *holders.entry(claim.prize()).or_default() -= 1;
            }
            for claim in distinct(&bid.claims).filter(is_new) {
                *holders.entry(claim.prize()).or_default() += 1;
            }
        }
    }
    winners
}

/// An agent takes one place, however many of its states claim it.
fn distinct(claims: &[Claim]) -> impl Iterator<Item = &Claim> {
    let is_first =
        |&(index, claim): &(usize, &Claim)| claims[..index].iter().all(|it| it.prize() != claim.prize());
    claims.iter().enumerate().filter(is_first).map(|(_, claim)| claim)
}

/// Since it bid, the agent may have left a state that it would now have to enter again.
fn can_still_be_taken(bid: &Bid, mind: &Mind, program: &Program, step: u64, dt: f64) -> bool {
    let entered = program.way_in(mind, bid.role);
    let is_covered =
        |&role: &u32| program.role(role).claim.is_none() || bid.claims.iter().any(|claim| claim.role == role);
    entered.iter().all(is_covered) && !program.is_any_cooling(mind, entered, step, dt)
}
