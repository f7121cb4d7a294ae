//! Chooses among a state's children by their scores.

use smallvec::SmallVec;

use super::admission::{Admission, ask, drop_bids, place_bid};
use crate::agents::{Claim, Knob};
use crate::lanes::{Mask, Page};
use crate::mind::caller::Caller;
use crate::mind::explanation::ScoreReport;
use crate::mind::runner::Runner;
use crate::mind::turn::Turn;
use crate::mind::world::Pass;
use crate::program::Role;

const STICKINESS: f64 = 0.1;

pub(super) enum Pick {
    /// This is this child, now.
    Enter(u32, Vec<Claim>),
    /// It will move once places have been given, to one child or another.
    Deferred,
    /// The current child is ruled out, and no other can be entered yet.
    Leave,
    /// It stays as it is, unless a bid wins.
    Stay,
}

/// How one agent scores a state's children.
#[derive(Default)]
pub(super) struct Ranking {
    /// Scores and roles, best first.
    candidates: SmallVec<[(f64, u32); 8]>,
    /// The current child's score is nil.
    is_ruled_out: bool,
}

/// Scores the children of `parent` for the agent whose turn it is, and picks one.
pub(super) fn choose(caller: &mut Caller<impl Runner>, parent: &Role) -> Pick {
    let ranking = rank_children(caller, parent, Mask::only(caller.turn.lane())).pop();
    pick(caller, parent, ranking.unwrap_or_default())
}

/// Picks the best child of `parent` that can be entered, and bids for any better ones.
pub(in crate::mind) fn pick(caller: &mut Caller<impl Runner>, parent: &Role, ranking: Ranking) -> Pick {
    let (world, depth) = (caller.turn.world, parent.depth());
    let current = caller.turn.mind().stays.get(depth).map(|stay| stay.role);
    drop_bids(caller.turn, |bid| bid.depth as usize == depth && bid.claims.is_empty());
    let (mut pick, mut is_bidding) = (Pick::Stay, false);
    let Ranking { candidates, is_ruled_out } = ranking;
    for (_, child) in candidates {
        if Some(child) == current {
            break;
        }
        match ask(caller, child, depth) {
            Admission::Refused => {}
            Admission::Bidding => is_bidding = true,
            Admission::Open(claims) if !is_bidding => {
                pick = Pick::Enter(child, claims);
                break;
            }
            // Entering it now, only to leave when a place is won, would run its hooks and its cooldown.
            Admission::Open(claims) => {
                if world.pass != Pass::Admit {
                    place_bid(caller.turn, child, claims, world.step, depth);
                }
                pick = Pick::Deferred;
                break;
            }
        }
    }
    drop_bids(caller.turn, |bid| {
        bid.depth as usize == depth
            && bid.renewed != world.step
            && world.program.role(bid.role).score.is_some()
    });
    if is_ruled_out && matches!(pick, Pick::Stay) { Pick::Leave } else { pick }
}

/// Returns one ranking for each of `lanes`.
pub(super) fn rank_children(
    caller: &mut Caller<impl Runner>,
    parent: &Role,
    lanes: Mask,
) -> SmallVec<[Ranking; 1]> {
    let program = caller.turn.world.program;
    let mut rankings: SmallVec<[_; 1]> = lanes.iter().map(|_| Ranking::default()).collect();
    for &role in parent.children.iter().filter(|_| !lanes.is_empty()) {
        let child = program.role(role);
        let Some(quantity) = &child.score else { continue };
        let (mut scores, mut scored) = (Page::default(), Mask::NONE);
        let answered = caller.evaluate_each(quantity, lanes, |lane, score| {
            scores.set(lane, score);
            scored.insert(lane);
        });
        for (lane, ranking) in lanes.iter().zip(&mut rankings) {
            caller.turn.pass_to(lane);
            let is_current =
                caller.turn.mind().stays.get(parent.depth()).is_some_and(|stay| stay.role == role);
            let score = scored.contains(lane).then(|| scaled(scores.get(lane), role, caller.turn));
            let bonus = if is_current { stickiness(caller, parent, child) } else { 0.0 };
            ranking.is_ruled_out |= is_current && answered.contains(lane) && score.is_none();
            ranking.candidates.extend(score.map(|score| (score + bonus, role)));
            if let Some(explanation) = caller.turn.explanation() {
                explanation.note_score(ScoreReport {
                    state: child.state.clone().unwrap_or_default(),
                    score,
                    bonus,
                });
            }
        }
    }
    // The sort is stable, and children are in order of name.
    rankings.iter_mut().for_each(|ranking| ranking.candidates.sort_by(|a, b| b.0.total_cmp(&a.0)));
    rankings
}

fn scaled(score: f64, role: u32, turn: &Turn) -> f64 {
    let (state, agent) = (turn.world.program.role(role), turn.agent());
    let factor = agent.own_number(Knob::Score { role: role as usize }).unwrap_or_else(|| {
        let varied =
            state.score_variation.map_or(1.0, |variation| variation.factor(turn.world.seed, agent.id()));
        f64::from(state.score_factor) * varied
    });
    // An infinite score times zero would be NaN.
    if factor == 0.0 { 0.0 } else { score * factor }
}

fn stickiness(caller: &mut Caller<impl Runner>, parent: &Role, child: &Role) -> f64 {
    // That of a child with scored children is for them.
    let own = child.stickiness.as_ref().filter(|_| !child.is_scored_parent());
    let given = own.or(parent.stickiness.as_ref()).and_then(|quantity| caller.evaluate(quantity).flatten());
    given.map_or(STICKINESS, |bonus| bonus.clamp(f64::MIN, f64::MAX))
}
