//! The part of an explanation that is about states: timers, scores, cooldowns and claims.

use std::io::{Result, Write};

use super::roster::Roster;
use crate::crowd::{AgentId, Claim, Subject, Timer};
use crate::simulation::{AgentRef, Simulation};

/// Holders of one claim that are named.
const MOST_NAMED: usize = 8;

pub(super) struct BrainReport<'a> {
    pub simulation: &'a Simulation,
    pub roster: &'a Roster,
    pub agent: AgentRef<'a>,
}

impl BrainReport<'_> {
    pub fn write(&self, out: &mut impl Write) -> Result<()> {
        let (program, mind) = (self.simulation.program(), self.agent.mind());
        // Times are as the step that has just been taken saw them.
        let (step, dt) = (self.simulation.steps().saturating_sub(1), self.simulation.dt());
        for stay in &mind.stays {
            let length = program.role(stay.role).lasts.as_ref().and_then(|lasts| lasts.length_of(stay, dt));
            if let Some(length) = length.filter(|&length| length != Timer::FOR_EVER) {
                writeln!(
                    out,
                    "  timer: {} ends in {}",
                    self.state(stay.role),
                    self.time(stay.left(length, step))
                )?;
            }
        }
        for report in self.simulation.explanation().iter().flat_map(|explanation| &explanation.scores) {
            let score = report.score.map_or("none".into(), |score| format!("{score:.2}"));
            let bonus = if report.bonus == 0.0 {
                String::new()
            } else {
                format!(" + {:.2} stickiness", report.bonus)
            };
            writeln!(out, "  score: {} {score}{bonus}", report.state.escape_debug())?;
        }
        for timer in mind.cooldowns() {
            let left = program.cooling(timer, step, dt);
            if left > 0 {
                writeln!(out, "  cooldown: {} for {}", self.state(timer.role), self.time(left))?;
            }
        }
        if let Some(awaited) = mind.awaited() {
            writeln!(out, "  waits to enter {}", self.state(awaited))?;
        }
        for claim in mind.claims() {
            self.write_claim(out, "holds", claim)?;
        }
        mind.bids()
            .iter()
            .flat_map(|bid| &bid.claims)
            .try_for_each(|claim| self.write_claim(out, "asks for", claim))
    }

    fn write_claim(&self, out: &mut impl Write, verb: &str, claim: &Claim) -> Result<()> {
        let subject = match &claim.subject {
            Subject::Agent(id) if self.simulation.agent(*id).is_err() => return Ok(()),
            Subject::Agent(id) => self.who(*id),
            Subject::Text(text) => format!("{text:?}"),
        };
        let is_holder =
            |other: &AgentRef| other.mind().claims().iter().any(|held| held.prize() == claim.prize());
        let holders: Vec<_> = self.simulation.agents().filter(is_holder).map(|holder| holder.id()).collect();
        let named: Vec<_> = holders.iter().take(MOST_NAMED).map(|&id| self.who(id)).collect();
        let by = if holders.is_empty() { String::new() } else { format!(" by {}", named.join(", ")) };
        let more = if holders.len() > MOST_NAMED { " and more" } else { "" };
        let (state, taken, Claim { name, places, .. }) = (self.state(claim.role), holders.len(), claim);
        writeln!(out, "  claim: {state} {verb} {name:?} on {subject}; {taken} of {places} held{by}{more}")
    }

    fn state(&self, role: u32) -> String {
        self.simulation.program().role(role).state.as_deref().unwrap_or_default().escape_debug().to_string()
    }

    fn time(&self, steps: u32) -> String {
        match steps {
            Timer::FOR_EVER => "ever".into(),
            _ => format!("{:.2} s", f64::from(steps) * self.simulation.dt()),
        }
    }

    fn who(&self, id: AgentId) -> String {
        match self.simulation.agent(id).ok().and_then(|agent| self.roster.name_of(agent)) {
            Some(name) => format!("{} (agent {id})", name.escape_debug()),
            None => format!("agent {id}"),
        }
    }
}
