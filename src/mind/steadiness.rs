//! Spares a standing agent its stack, for as long as that is sure to ask it to stand.
//!
//! A compiled stack is *steady* if it has changed nothing, and has read only the agent itself, its params and the terrain. It
//! would then do the same in the next step. Any other read *unsteadies* it. This is only a cache, which changes no result.

use glam::Vec3;

use crate::agents::{Agent, Agents, CrowdState, Pace, Steady};
use crate::lanes::{LANES, Mask};

/// This is what one batch has found out.
#[derive(Debug, Default)]
pub(crate) struct Steadiness {
    /// These lanes stand, and have not yet been unsteadied.
    lanes: Mask,
    /// Each of those is steady until this step.
    until: Vec<u64>,
    /// These lanes were steady, and have been run again.
    lapsed: Mask,
    /// This is no less than the fuel of any one lane.
    most_fuel: u64,
}

/// Returns whether nothing that a script can read of its body has changed in the last step.
#[inline(always)]
fn stands(agent: Agent) -> bool {
    let (now, before, progress) = (agent.motion(), agent.previous(), agent.progress());
    progress.post.is_some()
        && (now.velocity, now.position, now.heading) == (Vec3::ZERO, before.position, before.heading)
        && now.pace == Pace::Near
        && progress.stalled_for == 0.0
        && matches!(agent.avoidance().state, CrowdState::Settled | CrowdState::Moving)
        && !agent.avoidance().wants_way_round
        && !now.is_suspended
        && agent.transit().is_none()
        && !agent.is_sliding()
}

impl Steadiness {
    pub(super) fn clear(&mut self) {
        (self.lanes, self.lapsed, self.most_fuel) = (Mask::NONE, Mask::NONE, 0);
    }

    /// Returns those of `lanes` that need not be run in `step`, and their fuel. Only those that `may_be_spared` can be.
    pub(super) fn begin<'a>(
        &mut self,
        agent_in: impl Fn(usize) -> Agent<'a>,
        (lanes, may_be_spared): (Mask, Mask),
        step: u64,
    ) -> (Mask, u64) {
        let (standing, mut fuel) = (may_be_spared.filter(|lane| stands(agent_in(lane))), 0);
        let spared = standing.filter(|lane| {
            let steady = agent_in(lane).intent().steady;
            fuel += if step < steady.until { u64::from(steady.fuel) } else { 0 };
            step < steady.until
        });
        self.lapsed = (lanes - spared).filter(|lane| agent_in(lane).intent().steady.until > 0);
        self.lanes = standing - spared;
        if !self.lanes.is_empty() {
            self.until.clear();
            self.until.resize(LANES, u64::MAX);
        }
        (spared, fuel)
    }

    /// Counts the most that a call has cost any lane.
    #[inline]
    pub fn add_fuel(&mut self, most: u64) {
        self.most_fuel = self.most_fuel.saturating_add(most);
    }

    #[inline]
    pub fn unsteady(&mut self, lanes: Mask) {
        self.lanes -= lanes;
    }

    /// Notes that what a lane has read may be different in the step `until`.
    #[inline]
    pub(super) fn holds_until(&mut self, lane: usize, until: u64) {
        if self.lanes.contains(lane) {
            self.until[lane] = self.until[lane].min(until);
        }
    }

    /// `first_rank` is that of lane 0, and `accelerations` are what the stacks have asked for.
    pub fn commit(&self, agents: &mut Agents, first_rank: u32, accelerations: &[Vec3]) {
        self.lapsed.iter().for_each(|lane| agents.set_steady(first_rank + lane as u32, Steady::default()));
        let Ok(fuel) = u32::try_from(self.most_fuel) else { return };
        for lane in
            self.lanes.iter().filter(|&lane| self.until[lane] > 0 && accelerations[lane] == Vec3::ZERO)
        {
            agents.set_steady(first_rank + lane as u32, Steady { until: self.until[lane], fuel });
        }
    }
}
