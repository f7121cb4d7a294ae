use std::io::Write;

use glam::Vec3;

use super::brain_report::BrainReport;
use super::explain_brain::explain_brain;
use super::roster::Roster;
use crate::agents::AgentId;
use crate::mind::{Event, Outcome};
use crate::simulation::Simulation;
use crate::space::Space;

/// Writes why the watched agent moved as it did in the last step.
pub(crate) fn explain_step(
    out: &mut impl Write,
    roster: &Roster,
    simulation: &Simulation,
    id: AgentId,
    events: &[Event],
) -> std::io::Result<()> {
    let Ok(agent) = simulation.agent(id) else {
        let has_just_gone = events.contains(&Event::Despawned { agent: id });
        return if has_just_gone { writeln!(out, "step {}  despawned", simulation.steps()) } else { Ok(()) };
    };
    let show = |v: Vec3| {
        let axes = if simulation.space() == Space::Plane && v.z == 0.0 { 2 } else { 3 };
        let parts: Vec<_> = v.to_array()[..axes].iter().map(|part| format!("{part:.2}")).collect();
        format!("({})", parts.join(", ").replace("-0.00", "0.00"))
    };
    let chain: Vec<_> =
        simulation.program().chain_of(agent.role()).map(|state| state.escape_debug().to_string()).collect();
    let state = if chain.is_empty() { "(no script)".into() } else { chain.join(" > ") };
    let (step, time) = (simulation.steps(), simulation.time());
    writeln!(
        out,
        "step {step}  {time:.3} s  {state}  at {}  moving {}",
        show(agent.position()),
        show(agent.velocity())
    )?;
    for event in events.iter().filter(|event| event.agent() == Some(id)) {
        match event {
            Event::StateChanged { from, to, .. } => {
                writeln!(out, "  state: {} -> {}", from.escape_debug(), to.escape_debug())?
            }
            Event::Emitted { name, .. } => writeln!(out, "  emitted {name:?}")?,
            Event::Stalled { .. } => writeln!(out, "  stalled")?,
            Event::Unreachable { goal, .. } => writeln!(out, "  no route to {}", show(*goal))?,
            _ => {}
        }
    }
    if agent.is_suspended() {
        writeln!(out, "  suspended: it is too far from every viewer, or has no free ground")?;
    } else if agent.turn_interval() > 0.0 {
        writeln!(out, "  far from every viewer: it has a turn every {:.2} s", agent.turn_interval())?;
    }
    if let Some(region) = agent.region() {
        writeln!(out, "  region: {}", region.escape_debug())?;
    }
    if let Some(link) = agent.link() {
        writeln!(out, "  carried along the link {link:?}")?;
    }
    let report = BrainReport { simulation, roster: Some(roster), agent };
    report.order().iter().try_for_each(|order| writeln!(out, "  order: {order}"))?;
    report.obstruction().iter().try_for_each(|obstruction| writeln!(out, "  in the way: {obstruction}"))?;
    explain_brain(out, &report)?;
    let Some(explanation) = simulation.explanation() else { return Ok(()) };
    for &([from, to], is_clear) in &explanation.sights {
        writeln!(
            out,
            "  sight: {} to {} is {}",
            show(from),
            show(to),
            if is_clear { "clear" } else { "blocked" }
        )?;
    }
    for entry in &explanation.entries {
        let label = format!("{}{}", "  ".repeat(entry.depth), entry.label.escape_debug());
        if entry.outcome == Outcome::Wished {
            let wish = entry.desired.map_or(String::new(), |desired| format!("  wish {}", show(desired)));
            let (share, weight, urgency) = (entry.share, entry.weight, entry.urgency);
            writeln!(out, "  {label:<22} share {share:.2}  weight {weight:.2}  urgency {urgency:.2}{wish}")?;
        } else {
            writeln!(out, "  {label:<22} {}", entry.outcome.name())?;
        }
    }
    if explanation.entries.first().is_none_or(|whole| whole.outcome != Outcome::Wished) {
        writeln!(out, "  nothing is wished, so it brakes")?;
    }
    Ok(())
}

/// Writes each line that the watched agent ran in the last step, with what that set.
pub(crate) fn explain_lines(out: &mut impl Write, simulation: &Simulation) -> std::io::Result<()> {
    for line in simulation.ran_lines().unwrap_or_default() {
        let text =
            format!("{}  {}", line.place.file_and_line(), line.place.text()).replace(char::is_control, " ");
        writeln!(
            out,
            "  {text}{}{}",
            if line.values.is_empty() { "" } else { "  -- " },
            line.values_in_words()
        )?;
    }
    Ok(())
}
