//! Gives out places, once every agent has thought: to whoever has asked longest, and then by id.

use std::collections::{BTreeMap, HashMap};

use crate::agents::{Agents, Bid, Claim, Mind, Subject};
use crate::program::Program;

/// Marks the winning bids, and returns the rank of each agent that has one.
pub(crate) fn award_places(agents: &mut Agents, program: &Program, step: u64, dt: f64) -> Vec<u32> {
    let winners = winning_bids(agents, program, step, dt);
    for (&rank, &choice) in &winners {
        let mut agent = agents.at_mut(rank);
        let rare = agent.mind.rare.make_mut();
        // It no longer wants those that it ranked lower.
        rare.bids.truncate(choice + 1);
        rare.is_admitted = true;
    }
    winners.into_keys().collect()
}

/// Maps an agent's rank to the place of its winning bid.
fn winning_bids(agents: &Agents, program: &Program, step: u64, dt: f64) -> BTreeMap<u32, usize> {
    let mut queue = Vec::new();
    for agent in agents.living() {
        queue.extend(
            agent
                .mind()
                .bids()
                .iter()
                .enumerate()
                .map(|(choice, bid)| (bid.since, agent.id(), choice, agent.rank())),
        );
    }
    let mut winners = BTreeMap::new();
    if queue.is_empty() {
        return winners;
    }
    queue.sort_unstable();

    let mut holders = HashMap::<_, u32>::new();
    for claim in agents.living().flat_map(|agent| distinct(agent.mind().claims())) {
        *holders.entry(claim.prize()).or_default() += 1;
    }
    for (_, _, choice, rank) in queue {
        let mind = agents.at(rank).mind();
        let bid = &mind.bids()[choice];
        let is_new = |claim: &&Claim| mind.claims().iter().all(|held| held.prize() != claim.prize());
        let has_room = |claim: &Claim| {
            let is_there =
                if let Subject::Agent(id) = claim.subject { agents.get(id).is_some() } else { true };
            is_there && holders.get(&claim.prize()).copied().unwrap_or(0) < claim.places
        };
        if bid.claims.iter().filter(is_new).all(has_room)
            && winners.get(&rank).is_none_or(|&won| choice < won)
            && can_still_be_taken(bid, mind, program, step, dt)
        {
            // A better choice that it has wanted for less long frees the places of the worse.
            let given_up = winners.insert(rank, choice).map_or(&[][..], |won| &mind.bids()[won].claims);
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
