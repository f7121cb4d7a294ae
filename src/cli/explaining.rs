//! The options that show why an agent moved.

use std::io::Write;

use clap::Args;

use crate::mind::Event;
use crate::scene::{Roster, explain_lines, explain_step};
use crate::simulation::Simulation;

#[derive(Args)]
pub(super) struct Explaining {
    /// Show, step by step, why an agent moved; give its name or its id
    #[arg(long = "explain", value_name = "AGENT")]
    pub agent: Option<String>,
    /// Explain only this step
    #[arg(long, value_name = "STEP", requires = "agent")]
    pub at: Option<u64>,
    /// Also show each line of its scripts that ran, with the values that it set
    #[arg(long, requires = "agent")]
    pub lines: bool,
}

impl Explaining {
    /// Explains the step that has just been taken, if that is wanted.
    pub fn write(
        &self,
        out: &mut impl Write,
        roster: &Roster,
        simulation: &Simulation,
        events: &[Event],
    ) -> std::io::Result<()> {
        let Some(id) =
            simulation.explained_agent().filter(|_| self.at.is_none_or(|at| at == simulation.steps()))
        else {
            return Ok(());
        };
        explain_step(out, roster, simulation, id, events)?;
        explain_lines(out, simulation)
    }
}

/// Returns where words go. They must not get in among JSON.
pub(super) fn words(is_stdout_taken: bool) -> Box<dyn Write> {
    if is_stdout_taken { Box::new(std::io::stderr()) } else { Box::new(std::io::stdout()) }
}
