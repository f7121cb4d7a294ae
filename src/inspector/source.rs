//! The selected agent's scripts, with the lines that it has run, and the lines to pause at.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::protocol::PageRequest;
use crate::agents::AgentId;
use crate::mind::RanLine;
use crate::pack::SourceFile;
use crate::simulation::{AgentRef, Simulation};

#[derive(Default)]
pub(super) struct Source {
    /// The lines are this agent's.
    agent: Option<AgentId>,
    /// These are its last thought and its last steering, each with its step. A brain need not think in every step.
    passes: [(u64, Vec<RanLine>); 2],
    /// They have not run, but would if the agent took its turn now.
    is_forecast: bool,
    /// It pauses when one of these agents next runs that line of that file.
    pub breaks: BTreeSet<(AgentId, String, usize)>,
}

/// Returns the file of an agent's brain, or of its one recipe.
pub(super) fn script_of<'a>(simulation: &'a Simulation, agent: AgentRef) -> Option<&'a Arc<SourceFile>> {
    let (program, scripts) = (simulation.program(), &simulation.files_in_use().scripts);
    let name = program.behaviour(program.role(agent.role()).behaviour).script.as_deref()?;
    ["brains", "recipes"].iter().find_map(|folder| scripts.get(&format!("{folder}/{name}"))?.as_ref())
}

impl Source {
    pub fn forget_lines(&mut self) {
        (self.agent, self.passes) = Default::default();
    }

    pub fn has_lines_of(&self, agent: AgentId) -> bool {
        self.agent == Some(agent)
    }

    pub fn keep(&mut self, simulation: &Simulation, lines: &[RanLine], is_forecast: bool) {
        if self.agent != simulation.explained_agent() || self.is_forecast {
            self.forget_lines();
        }
        (self.agent, self.is_forecast) = (simulation.explained_agent(), is_forecast);
        for (pass, is_steering) in self.passes.iter_mut().zip([false, true]) {
            let own: Vec<_> = lines.iter().filter(|line| line.is_steering == is_steering).cloned().collect();
            if !own.is_empty() {
                *pass = (simulation.steps(), own);
            }
        }
    }

    /// Takes in the lines of the last step. It returns why to pause, if one of them was waited for.
    pub fn note_step(&mut self, simulation: &Simulation) -> Option<String> {
        let Some((agent, lines)) = simulation.explained_agent().zip(simulation.ran_lines()) else {
            self.forget_lines();
            return None;
        };
        self.keep(simulation, lines, false);
        let mut is_waited_for = |line: &&RanLine| {
            self.breaks.remove(&(agent, line.place.file.name.clone(), line.place.line_number()))
        };
        lines
            .iter()
            .find(&mut is_waited_for)
            .map(|line| format!("Paused: agent {agent} ran {}.", line.place.file_and_line()))
    }

    /// `edition` changes whenever the files do.
    pub fn as_json(
        &self,
        simulation: &Simulation,
        agent: AgentRef,
        request: &PageRequest,
        edition: u64,
    ) -> Json {
        let passes = self.passes.iter().filter(|_| self.has_lines_of(agent.id()));
        let ran: Vec<_> =
            passes.flat_map(|(step, lines)| lines.iter().map(move |line| (*step, line))).collect();
        let (own, scripts) = (script_of(simulation, agent), &simulation.files_in_use().scripts);
        // The one that is being read stays, though the agent may not run it in this step.
        let chosen = scripts.values().flatten().find(|file| file.name == request.file);
        let others: BTreeMap<_, _> =
            ran.iter().map(|(_, line)| &line.place.file).chain(chosen).map(|it| (&it.name, it)).collect();
        let files: Vec<&Arc<SourceFile>> =
            own.into_iter().chain(others.into_values().filter(|&it| Some(it) != own)).collect();
        let Some(file) = chosen.or(files.first().copied()) else { return Json::Null };
        let mut lines = BTreeMap::<usize, (u64, usize, String)>::new();
        for (step, line) in ran.iter().filter(|(_, line)| line.place.file.name == file.name) {
            let (last, times, values) = lines.entry(line.place.line_number()).or_default();
            (*last, *times) = (*step, *times + 1);
            if !line.values.is_empty() {
                *values = line.values_in_words();
            }
        }
        let version = format!("{edition} {}", file.name);
        json!({
            "files": files.iter().map(|it| &it.name).collect::<Vec<_>>(),
            "file": file.name,
            "text": (request.text != version).then_some(&file.text),
            "version": version,
            "lines": lines,
            "isForecast": self.is_forecast,
        })
    }
}
