//! Two playbacks side by side, and what sets them apart.

use std::collections::HashMap;

use super::contents::RowCache;
use super::format::Entry;
use super::playback::Playback;
use super::rows::entries;
use crate::agents::AgentId;
use crate::mind::RanLine;
use crate::simulation::save::first_difference;
use crate::simulation::{Builder, Difference, Error, Simulation};

/// This is a call as its row holds it.
struct WrittenCall {
    bytes: Vec<u8>,
    name: &'static str,
    agent: Option<AgentId>,
}

/// This is one side of a comparison.
pub(super) struct Side {
    pub playback: Playback,
    pub simulation: Simulation,
    /// It makes another like this one.
    viewer: Builder,
}

impl Side {
    pub fn open(contents: std::sync::Arc<super::contents::Contents>, viewer: Builder) -> Result<Self, Error> {
        let (playback, simulation) = Playback::of(contents, viewer.fork())?;
        Ok(Self { playback, simulation, viewer })
    }

    pub fn make_calls(&mut self) -> Result<(), Error> {
        self.playback.make_calls(&mut self.simulation)
    }

    pub fn step(&mut self) -> Result<bool, Error> {
        self.playback.step(&mut self.simulation)
    }

    pub fn go_to_row(&mut self, row: u64) -> Result<(), Error> {
        self.playback.go_to_row(row, &mut self.simulation)
    }

    /// Returns the lines that `agent` ran in the last step. It plays that again elsewhere, and so changes nothing here.
    fn lines_of(&self, agent: AgentId) -> Result<Vec<RanLine>, Error> {
        let mut again = Self::open(self.playback.contents.clone(), self.viewer.fork())?;
        again.go_to_row(self.playback.row - 1)?;
        again.simulation.watched = Some(agent);
        again.simulation.trace_lines(true);
        again.step()?;
        Ok(again.simulation.ran_lines().unwrap_or_default().to_vec())
    }

    /// Returns the calls of the coming row.
    fn calls(&self) -> Result<Vec<WrittenCall>, Error> {
        let (contents, row) = (&self.playback.contents, self.playback.row);
        let latest = contents.checkpoint_before(row);
        let has_jumped = row > 0 && latest.row == row && latest.is_jump;
        let load = WrittenCall { bytes: Vec::new(), name: "load", agent: None };
        let mut calls = Vec::from_iter(has_jumped.then_some(load));
        for entry in entries(contents.row(row, &mut RowCache::default())?) {
            let (entry, bytes) = entry?;
            let (name, agent) = match entry {
                Entry::Call(call) => ((&call).into(), call.agent()),
                Entry::Packs { is_reload, .. } => (if is_reload { "reload" } else { "set" }, None),
                _ => continue,
            };
            calls.push(WrittenCall { bytes: bytes.into(), name, agent });
        }
        Ok(calls)
    }
}

pub(super) fn difference_between(first: &Simulation, second: &Simulation) -> Option<Difference> {
    (first.hash() != second.hash()).then(|| first_difference(first.saved(), second.saved())).flatten()
}

/// Returns the name of a call that only one side has made. One on `agent` comes before any other.
fn one_sided_call(sides: [&Side; 2], agent: Option<AgentId>) -> Result<Option<&'static str>, Error> {
    let calls = [sides[0].calls()?, sides[1].calls()?];
    let mut balance = HashMap::<&[u8], i64>::new();
    for (side, sign) in calls.iter().zip([1, -1]) {
        side.iter().for_each(|call| *balance.entry(&call.bytes).or_default() += sign);
    }
    let unmatched = calls.iter().flatten().filter(|call| balance[&call.bytes[..]] != 0);
    Ok(unmatched.min_by_key(|call| (call.agent != agent, call.agent.is_some())).map(|call| call.name))
}

/// Returns the line that gave `field` its other value: the one that wrote it, or else the first that worked out
/// something else.
fn line_to_blame<'a>(field: &str, first: &'a [RanLine], second: &'a [RanLine]) -> Option<&'a RanLine> {
    let is_field = |name: &str| name.strip_prefix("me.") == Some(field);
    let writer =
        |lines: &'a [RanLine]| lines.iter().rfind(|line| line.values.iter().any(|(name, _)| is_field(name)));
    let with_values = |lines: &'a [RanLine]| lines.iter().filter(|line| !line.values.is_empty());
    writer(second).or_else(|| writer(first)).or_else(|| {
        let same =
            with_values(first).zip(with_values(second)).take_while(|(a, b)| a.digest == b.digest).count();
        with_values(second).nth(same).or_else(|| with_values(first).nth(same))
    })
}

/// Has both make the calls of their coming row, and compares them.
pub(super) fn compare_calls(first: &mut Side, second: &mut Side) -> Result<Option<Difference>, Error> {
    first.make_calls()?;
    second.make_calls()?;
    let Some(mut difference) = difference_between(&first.simulation, &second.simulation) else {
        return Ok(None);
    };
    difference.call = one_sided_call([first, second], difference.agent)?.map(Into::into);
    Ok(Some(difference))
}

/// Compares them just after both have taken a step.
pub(super) fn compare_steps(first: &Side, second: &Side) -> Result<Option<Difference>, Error> {
    let Some(mut difference) = difference_between(&first.simulation, &second.simulation) else {
        return Ok(None);
    };
    if let Some(agent) = difference.agent {
        let lines = [first.lines_of(agent)?, second.lines_of(agent)?];
        let blamed = line_to_blame(&difference.field, &lines[0], &lines[1]);
        difference.place = blamed.map(|line| line.place.file_and_line());
    }
    Ok(Some(difference))
}
