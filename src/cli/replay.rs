use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use super::diff::report;
use super::explaining::{Explaining, words};
use super::options::{Packs, Stepping, step_bar};
use super::outputs::OutputFiles;
use super::talk::{Misuse, Verdict, announce, plural, tell};
use crate::agents::AgentId;
use crate::scene::Roster;
use crate::simulation;

#[derive(Args)]
#[command(mut_arg("folders", |it| it.help("Lay a pack over the recording's own")))]
pub(super) struct Replay {
    /// A file from `run --record`, or from a game
    recording: PathBuf,
    #[command(flatten)]
    packs: Packs,
    #[command(flatten)]
    stepping: Stepping,
    #[command(flatten)]
    files: OutputFiles,
    /// Print the first difference as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    explaining: Explaining,
}

impl Replay {
    pub fn execute(self) -> Verdict {
        let builder = self.stepping.apply(self.packs.builder());
        let failure = || format!("cannot play {}", self.recording.display());
        let mut replay = builder.replay_file(&self.recording).with_context(failure)?;
        replay.simulation().misplaced_files().iter().for_each(tell);
        let (roster, (first, last)) =
            (Roster::of_groups(replay.groups().into()), replay.steps().into_inner());
        if let Some(at) = self.explaining.at {
            if !(first..=last).contains(&at) {
                return Err(Misuse(format!(
                    "there is no step {at}; the recording has the steps {first} to {last}"
                ))
                .into());
            }
            replay.seek(at.saturating_sub(1)).with_context(failure)?;
        }
        if self.explaining.lines {
            replay.trace_lines();
        }
        let mut words = words(self.json || self.files.use_stdout());
        let bar = step_bar(last - first, self.files.use_stdout() || self.explaining.agent.is_some())?;
        let mut outputs = self.files.open()?;
        outputs.begin(last - first, replay.simulation());
        let (mut has_met_agent, mut steps) = (false, 0);
        loop {
            self.choose_agent_to_explain(&mut replay, &roster);
            let events: Vec<_> = replay.drain_events().collect();
            let simulation = replay.simulation();
            bar.suspend(|| events.iter().for_each(announce));
            outputs.record(&roster, simulation, &events)?;
            self.explaining.write(&mut words, &roster, simulation, &events)?;
            let is_the_step = self.explaining.at == Some(simulation.steps());
            has_met_agent |= simulation.explained_agent().is_some_and(|id| simulation.agent(id).is_ok())
                && (is_the_step || self.explaining.at.is_none());
            if is_the_step || !replay.step().with_context(failure)? {
                break;
            }
            steps += 1;
            bar.inc(1);
        }
        bar.finish_and_clear();
        let are_all_written = outputs.finish(replay.simulation());
        if let Some(name) = self.explaining.agent.filter(|_| !has_met_agent) {
            return Err(Misuse(format!("there was no agent `{name}` to explain")).into());
        }
        let span =
            self.explaining.at.map_or(format!("in {}", plural(steps, "step")), |at| format!("at step {at}"));
        let agreement = format!("no difference {span}; hash {:016x}", replay.simulation().hash());
        Ok(report(replay.comparison(), &agreement, self.json, &mut words)? && are_all_written)
    }

    fn choose_agent_to_explain(&self, replay: &mut simulation::Replay, roster: &Roster) {
        let simulation = replay.simulation();
        if let Some(name) =
            self.explaining.agent.as_deref().filter(|_| simulation.explained_agent().is_none())
        {
            let named = simulation
                .agents()
                .find(|&agent| roster.name_of(agent) == Some(name))
                .map(|agent| agent.id());
            replay.explain(named.or_else(|| name.parse().ok().map(AgentId)));
        }
    }
}
