use std::io::Write;

use glam::Vec3;

use super::Stage;
use super::brain_report::BrainReport;
use super::explain_brain::explain_brain;
use crate::agents::AgentId;
use crate::mind::{Event, Outcome};
use crate::simulation::Simulation;
use crate::space::Space;

/// Writes why the watched agent moved as it did in the last step.
pub(crate) fn explain_step(
    out: &mut impl Write,
    stage: &Stage,
    simulation: &Simulation,
    id: AgentId,
    events: &[Event],
) -> std::io::Result<()> {
    let Ok(agent) = simulation.agent(id) else {
        let has_just_gone = events.contains(&Event::Despawned { agent: id });
        return if has_just_gone { writeln!(out, "step {}  despawned", simulation.steps()) } else { Ok(()) };
    };
    let show = |v: Vec3| match simulation.space() {
        Space::Plane if v.z == 0.0 => format!("({:.2}, {:.2})", v.x, v.y),
        _ => format!("({:.2}, {:.2}, {:.2})", v.x, v.y, v.z),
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
    explain_brain(out, &BrainReport { simulation, roster: Some(&stage.roster), agent })?;
    let Some(explanation) = simulation.explanation() else { return Ok(()) };
    if let Some(outcome) = explanation.order_outcome {
        writeln!(out, "  outcome: {outcome}")?;
    }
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
