//! Finds the first difference between two recordings or saves.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::contents::{Contents, RowCache};
use super::format::Entry;
use super::frames::is_recording;
use super::pair::{Side, compare_calls, compare_steps, difference_between};
use super::rows::entries;
use crate::simulation::save::{first_difference, open, v4};
use crate::simulation::{Builder, Difference, Error};

/// What came of comparing two runs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// This is the first one. `None` if the runs are the same.
    pub difference: Option<Difference>,
    /// These say what else a reader should know, such as that the packs or the releases differ.
    pub notes: Vec<String>,
}

/// This is what a row says, without being played.
struct Summary {
    /// It is the hash before any of the row's calls.
    hash: Option<[u8; 8]>,
    /// It is a digest of the calls, and of any jump.
    calls: u64,
    motion: Option<[u8; 4]>,
}

fn summaries(contents: &Contents, first: u64) -> impl Iterator<Item = Result<Summary, Error>> {
    let mut cache = RowCache::default();
    (first..=contents.whole_rows()).map(move |row| {
        let latest = contents.checkpoint_before(row);
        let mut summary =
            Summary { hash: None, calls: (latest.row == row && latest.is_jump).into(), motion: None };
        for (nth, entry) in entries(contents.row(row, &mut cache)?).enumerate() {
            match entry? {
                (Entry::Hash(hash), _) if nth == 0 => summary.hash = Some(hash),
                (Entry::Hash(_), _) => {}
                (Entry::Step(motion), _) => summary.motion = Some(motion),
                (_, bytes) => summary.calls = xxh3_64_with_seed(bytes, summary.calls),
            }
        }
        Ok(summary)
    })
}

/// Returns the rows that must be played to find the first difference, counted from `starts`. It also says whether the
/// files themselves show one at the last of those.
fn suspects(contents: [&Contents; 2], starts: [u64; 2]) -> Result<(Vec<u64>, bool), Error> {
    let (mut rows, mut agreed, mut last, mut is_proven) = (vec![0], 0, 0, false);
    for (offset, (first, second)) in
        (0..).zip(summaries(contents[0], starts[0]).zip(summaries(contents[1], starts[1])))
    {
        let (first, second) = (first?, second?);
        last = offset;
        rows.extend((first.calls != second.calls).then_some(offset));
        let hashes_agree = first.hash.zip(second.hash).map(|(first, second)| first == second);
        if hashes_agree == Some(true) {
            agreed = offset;
        }
        is_proven =
            hashes_agree == Some(false) || first.motion.zip(second.motion).is_some_and(|(a, b)| a != b);
        if is_proven {
            break;
        }
    }
    rows.retain(|&row| row < agreed);
    rows.extend(agreed..=last);
    rows.dedup();
    Ok((rows, is_proven))
}

fn note_origins(first: &v4::Origin, second: &v4::Origin, notes: &mut Vec<String>) {
    if first.release != second.release {
        let name =
            |it: &v4::Origin| it.release.as_deref().unwrap_or("an early one").escape_debug().to_string();
        notes.push(format!("the releases differ: {} and {}", name(first), name(second)));
    }
    if let Some((first, second)) = first.packs.zip(second.packs).filter(|(first, second)| first != second) {
        notes.push(format!("the packs differ: their hashes are {first:016x} and {second:016x}"));
    }
}

fn origin_of(side: &Side) -> v4::Origin {
    let release = Some(side.playback.contents.setup.release.clone());
    v4::Origin { release, packs: Some(side.simulation.pack_hash()) }
}

fn first_between(first: &mut Side, second: &mut Side) -> Result<Option<Difference>, Error> {
    let contents = [first.playback.contents.clone(), second.playback.contents.clone()];
    let firsts = contents.each_ref().map(|it| it.checkpoint_before(0).steps);
    let starts = contents
        .each_ref()
        .map(|it| if firsts[0] == firsts[1] { 0 } else { it.row_at(firsts[0].max(firsts[1])) });
    let (rows, is_proven) = suspects([&contents[0], &contents[1]], starts)?;
    for offset in rows {
        first.go_to_row(starts[0] + offset)?;
        second.go_to_row(starts[1] + offset)?;
        if let Some(difference) = difference_between(&first.simulation, &second.simulation) {
            return Ok(Some(difference));
        }
        // Calls after the end of the shorter one are no difference.
        let is_last = first.playback.is_at_end() || second.playback.is_at_end();
        if is_last && first.playback.is_at_end() != second.playback.is_at_end() {
            break;
        }
        if let Some(difference) = compare_calls(first, second)? {
            return Ok(Some(difference));
        }
        if !is_last
            && first.step()?
            && second.step()?
            && let Some(difference) = compare_steps(first, second)?
        {
            return Ok(Some(difference));
        }
    }
    // The games differed, in a way that this release on this machine does not repeat.
    Ok(is_proven.then(|| Difference::of_world(first.simulation.steps(), "hash")))
}

impl Builder {
    fn side(&self, recording: &[u8]) -> Result<Side, Error> {
        Side::open(Arc::new(Contents::read(recording.into())?), self.fork().without_edits())
    }

    /// Finds the first difference between two recordings, two saves, or one of each. Recordings are played with their own
    /// packs, and with this builder's threads and limits.
    pub fn diff(self, first: &[u8], second: &[u8]) -> Result<Comparison, Error> {
        let mut notes = Vec::new();
        let difference = match [first, second].map(is_recording) {
            [true, true] => {
                let (mut first, mut second) = (self.side(first)?, self.side(second)?);
                let difference = first_between(&mut first, &mut second)?;
                note_origins(&origin_of(&first), &origin_of(&second), &mut notes);
                let [a, b] = [&first, &second].map(|side| side.playback.steps());
                if a != b {
                    let span = |it: std::ops::RangeInclusive<u64>| format!("{} to {}", it.start(), it.end());
                    notes.push(format!("one has the steps {}, and the other {}", span(a), span(b)));
                }
                notes.extend([first, second].into_iter().flat_map(|side| side.playback.notes));
                difference
            }
            [false, false] => {
                let (first, second) = (open(first)?, open(second)?);
                note_origins(&first.origin, &second.origin, &mut notes);
                first_difference(first, second)
            }
            [is_first_recorded, _] => {
                let (recording, save) = if is_first_recorded { (first, second) } else { (second, first) };
                let (mut side, saved) = (self.side(recording)?, open(save)?);
                side.playback.seek(saved.steps, &mut side.simulation)?;
                note_origins(&origin_of(&side), &saved.origin, &mut notes);
                // The save may be from before the calls of that step, or from after them.
                let before_calls = first_difference(side.simulation.saved(), saved);
                side.make_calls()?;
                notes.append(&mut side.playback.notes);
                first_difference(side.simulation.saved(), open(save)?).filter(|_| before_calls.is_some())
            }
        };
        notes.dedup();
        Ok(Comparison { difference, notes })
    }
}
