//! A recording as a game or a tool plays it, with a check of every step.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use super::contents::Contents;
use super::diff::Comparison;
use super::frames::read_within_limit;
use super::pair::{Side, compare_calls, compare_steps};
use crate::agents::AgentId;
use crate::mind::Event;
use crate::simulation::{Builder, Difference, Error, Simulation};

/// A recording that is being played. It needs neither the game nor its packs.
///
/// Under an edit, the unedited game is played beside it until the two first differ.
pub struct Replay {
    shown: Side,
    unedited: Option<Side>,
    comparison: Comparison,
}

impl Builder {
    /// Opens a recording at its start. This builder's packs and [`set`](Self::set) values go on top of the recording's,
    /// and no limit is higher than this builder's. The ground, the seed, the powers and the game's functions are the
    /// recording's.
    pub fn replay(self, recording: impl Into<Vec<u8>>) -> Result<Replay, Error> {
        let contents = Arc::new(Contents::read(recording.into())?);
        let unedited = self.has_edits().then(|| Side::open(contents.clone(), self.fork().without_edits()));
        let shown = Side::open(contents, self)?;
        let comparison = Comparison { difference: None, notes: shown.playback.notes.clone() };
        Ok(Replay { shown, unedited: unedited.transpose()?, comparison })
    }

    /// Does the same for a file.
    pub fn replay_file(self, path: impl AsRef<Path>) -> Result<Replay, Error> {
        self.replay(read_within_limit(path.as_ref())?)
    }
}

impl Replay {
    /// Returns the world as it is now.
    pub fn simulation(&self) -> &Simulation {
        &self.shown.simulation
    }

    /// Returns the fewest and the most steps that the game had taken while it was recorded.
    pub fn steps(&self) -> RangeInclusive<u64> {
        self.shown.playback.steps()
    }

    /// Returns the first difference from the game in what has been played so far.
    pub fn comparison(&self) -> &Comparison {
        &self.comparison
    }

    /// Does what [`Simulation::drain_events`] does.
    pub fn drain_events(&mut self) -> impl Iterator<Item = Event> + use<> {
        self.shown.simulation.drain_events()
    }

    /// Does what [`Simulation::explain`] does. The agent may be one that is yet to be spawned.
    pub fn explain(&mut self, agent: Option<AgentId>) {
        self.shown.simulation.watched = agent;
    }

    pub(crate) fn trace_lines(&mut self) {
        self.shown.simulation.trace_lines(true);
    }

    /// Returns the name of each of a scene's first groups, and the id after its last agent.
    pub(crate) fn groups(&self) -> &[(Option<String>, u64)] {
        &self.shown.playback.contents.setup.groups
    }

    /// Makes the game's next calls, and takes its next step. At the end it makes the last calls, and returns false.
    pub fn step(&mut self) -> Result<bool, Error> {
        let Some(unedited) = &mut self.unedited else {
            let has_stepped = self.shown.step()?;
            self.note_mismatch();
            return Ok(has_stepped);
        };
        let mut difference = compare_calls(unedited, &mut self.shown)?;
        let has_stepped = self.shown.step()?;
        if has_stepped && difference.is_none() {
            unedited.step()?;
            unedited.simulation.drain_events().for_each(drop);
            difference =
                compare_steps(unedited, &self.shown)?.or_else(|| unanswered_question(&self.shown.simulation));
        }
        if let Some(difference) = difference {
            self.comparison.notes.push(format!(
                "from step {} on, the replay is only a guide: the game's calls no longer react to it",
                difference.step
            ));
            (self.comparison.difference, self.unedited) = (Some(difference), None);
        }
        Ok(has_stepped)
    }

    fn note_mismatch(&mut self) {
        if self.comparison.difference.is_none() {
            self.comparison.difference.clone_from(&self.shown.playback.mismatch);
        }
    }

    /// Plays all that is left.
    pub fn finish(&mut self) -> Result<&Comparison, Error> {
        while self.step()? {
            self.drain_events().for_each(drop);
        }
        Ok(&self.comparison)
    }

    /// Goes to where the game had taken so many `steps`, or as near as the recording does. It starts from the nearest
    /// snapshot. Under an edit it plays every step on the way, so that the edit has its whole effect.
    pub fn seek(&mut self, steps: u64) -> Result<(), Error> {
        let Side { playback, simulation, .. } = &mut self.shown;
        if !playback.is_edited(simulation) && self.unedited.is_none() {
            playback.seek(steps, simulation)?;
            self.note_mismatch();
            return Ok(());
        }
        let row = playback.contents.row_at(steps);
        if row < playback.row {
            self.unedited.iter_mut().chain([&mut self.shown]).try_for_each(|side| side.go_to_row(0))?;
        }
        while self.shown.playback.row < row {
            self.shown.simulation.outbox.drop_all_but_files();
            self.step()?;
        }
        Ok(())
    }
}

/// An edit may have a script ask the game something that the recording has no answer to.
fn unanswered_question(simulation: &Simulation) -> Option<Difference> {
    let step = simulation.steps();
    let asked =
        simulation.scratch.exchanges.values().find(|it| !simulation.tape.has_answer_to(it, step - 1))?;
    let field = simulation.loader.host.name_of(asked.question.callee);
    Some(Difference { agent: Some(asked.question.agent), ..Difference::of_world(step, &field) })
}

impl std::fmt::Debug for Replay {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Replay").field("steps", &self.steps()).finish_non_exhaustive()
    }
}
