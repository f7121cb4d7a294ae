use std::io::Write;

use glam::Vec3;

use crate::crowd::AgentId;
use crate::mind::{Event, Outcome};
use crate::simulation::Simulation;
use crate::space::Space;

/// Writes why the watched agent moved as it did in the last step.
pub(crate) fn explain_step(
    out: &mut impl Write,
    simulation: &Simulation,
    id: AgentId,
    events: &[Event],
) -> std::io::Result<()> {
    let Ok(agent) = simulation.agent(id) else { return Ok(()) };
    let show = |v: Vec3| match simulation.space() {
        Space::Plane => format!("({:.2}, {:.2})", v.x, v.y),
        Space::Volume => format!("({:.2}, {:.2}, {:.2})", v.x, v.y, v.z),
    };
    let (step, time, state) =
        (simulation.steps(), simulation.time(), agent.state().unwrap_or("(no script)").escape_debug());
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
    let Some(explanation) = simulation.explanation() else { return Ok(()) };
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
