//! The part of an explanation that is about states: timers, scores, cooldowns and claims.

use std::io::{Result, Write};

use super::brain_report::{BrainReport, ClaimReport};
use crate::agents::Claim;

pub(super) fn explain_brain(out: &mut impl Write, report: &BrainReport) -> Result<()> {
    let state =
        |role| report.simulation.program().role(role).state.as_deref().unwrap_or_default().escape_debug();
    let time = |seconds: f64| if seconds.is_finite() { format!("{seconds:.2} s") } else { "ever".into() };
    for (role, left) in report.timers() {
        writeln!(out, "  timer: {} ends in {}", state(role), time(left))?;
    }
    for scored in report.simulation.explanation().iter().flat_map(|explanation| &explanation.scores) {
        let score = scored.score.map_or("none".into(), |score| format!("{score:.2}"));
        let bonus =
            if scored.bonus == 0.0 { String::new() } else { format!(" + {:.2} stickiness", scored.bonus) };
        writeln!(out, "  score: {} {score}{bonus}", scored.state.escape_debug())?;
    }
    for (role, left) in report.cooldowns() {
        writeln!(out, "  cooldown: {} for {}", state(role), time(left))?;
    }
    for bookmark in report.agent.mind().bookmarks() {
        let spent = bookmark.spent as f64 * report.simulation.dt();
        writeln!(out, "  interrupted: {} will resume, with {} spent", state(bookmark.role), time(spent))?;
    }
    if let Some(awaited) = report.agent.mind().awaited() {
        writeln!(out, "  waits to enter {}", state(awaited))?;
    }
    if report.has_nothing_to_claim() {
        writeln!(out, "  claim: it waits, because `claim` has found nothing to ask for")?;
    }
    for ClaimReport { claim: Claim { role, name, places, .. }, is_held, subject, holders, taken } in
        report.claims()
    {
        let named: Vec<_> = holders.iter().map(|&id| report.who(id)).collect();
        let by = if holders.is_empty() { String::new() } else { format!(" by {}", named.join(", ")) };
        let (verb, more) = (
            if is_held { "holds" } else { "asks for" },
            if taken > holders.len() { " and more" } else { "" },
        );
        writeln!(
            out,
            "  claim: {} {verb} {name:?} on {subject}; {taken} of {places} held{by}{more}",
            state(*role)
        )?;
    }
    Ok(())
}
