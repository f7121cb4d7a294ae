//! A recording's file, with an index of it. Its payloads are inflated only as they are needed.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use super::format::{self, Label, Setup};
use super::frames::{damaged, decode, inflate, scan};
use super::recorder::MOST_ROWS;
use super::rows::unpack;
use crate::simulation::Error;
use crate::simulation::save::COUNTABLE;

/// A frame of rows. Those from `end` on have been rolled back.
struct Span {
    first: u64,
    whole: u64,
    end: u64,
    payload: Range<usize>,
}

pub(super) struct Checkpoint {
    pub row: u64,
    pub steps: u64,
    pub is_jump: bool,
    payload: Range<usize>,
}

pub(super) struct Contents {
    bytes: Vec<u8>,
    pub setup: Setup,
    pub is_cut_short: bool,
    attachments: HashMap<u64, Range<usize>>,
    spans: Vec<Span>,
    /// They are in order of row, and the first is of row 0.
    pub checkpoints: Vec<Checkpoint>,
}

/// The frame of rows that was last read.
#[derive(Default)]
pub(super) struct RowCache {
    span: Option<usize>,
    rows: Vec<Vec<u8>>,
}

impl Contents {
    pub fn read(bytes: Vec<u8>) -> Result<Self, Error> {
        let (mut setup, mut attachments) = (None, HashMap::new());
        let (mut spans, mut checkpoints) = (Vec::<Span>::new(), Vec::<Checkpoint>::new());
        let is_cut_short = scan(&bytes, |label, payload| {
            let end = spans.last().map_or(0, |span| span.end);
            match label {
                Label::Setup => setup = Some(payload),
                Label::Attachment(digest) => _ = attachments.insert(digest, payload),
                Label::Rows { first, whole } if first <= end && whole <= MOST_ROWS - first => {
                    while spans.pop_if(|span| span.first >= first).is_some() {}
                    while checkpoints.pop_if(|checkpoint| checkpoint.row > first).is_some() {}
                    spans.last_mut().into_iter().for_each(|span| span.end = first);
                    spans.push(Span { first, whole, end: first + whole, payload });
                }
                Label::Checkpoint { row, steps, is_jump } if row == end && steps < COUNTABLE => {
                    checkpoints.pop_if(|earlier| earlier.row == row);
                    checkpoints.push(Checkpoint { row, steps, is_jump, payload });
                }
                _ => return Err(damaged("its steps are out of order, or too many")),
            }
            Ok(())
        })?;
        let setup = setup.filter(|_| checkpoints.first().is_some_and(|first| first.row == 0));
        let setup =
            setup.ok_or_else(|| Error::BadSave("the recording is cut off before its first step".into()))?;
        let setup = decode(&inflate(&bytes[setup])?)?;
        Ok(Self { bytes, setup, is_cut_short, attachments, spans, checkpoints })
    }

    /// Returns how many rows have a step. The row of this number has the calls after the last.
    pub fn whole_rows(&self) -> u64 {
        self.spans.last().map_or(0, |span| span.end)
    }

    pub fn attachment(&self, digest: u64) -> Result<Vec<u8>, Error> {
        let payload =
            self.attachments.get(&digest).ok_or_else(|| damaged("its files or its level are missing"))?;
        inflate(&self.bytes[payload.clone()])
    }

    pub fn state_of(&self, checkpoint: &Checkpoint) -> Result<format::Checkpoint, Error> {
        decode(&inflate(&self.bytes[checkpoint.payload.clone()])?)
    }

    pub fn row<'a>(&self, row: u64, cache: &'a mut RowCache) -> Result<&'a [u8], Error> {
        let Some(index) = self.spans.partition_point(|span| span.first <= row).checked_sub(1) else {
            return Ok(&[]);
        };
        let span = &self.spans[index];
        if cache.span != Some(index) {
            cache.rows = unpack(&inflate(&self.bytes[span.payload.clone()])?, span.whole)?;
            cache.span = Some(index);
        }
        Ok(cache.rows.get((row - span.first) as usize).map_or(&[], Vec::as_slice))
    }

    pub fn checkpoint_before(&self, row: u64) -> &Checkpoint {
        &self.checkpoints[self.checkpoints.partition_point(|checkpoint| checkpoint.row <= row) - 1]
    }

    /// Returns each checkpoint, with how many steps follow it before the next.
    fn stretches(&self) -> impl DoubleEndedIterator<Item = (&Checkpoint, u64)> {
        let end_of =
            |index: usize| self.checkpoints.get(index + 1).map_or(self.whole_rows(), |next| next.row);
        self.checkpoints.iter().enumerate().map(move |(index, it)| (it, end_of(index) - it.row))
    }

    /// Returns the fewest and the most steps that the game had taken at any time.
    pub fn steps(&self) -> RangeInclusive<u64> {
        let first = self.stretches().map(|(checkpoint, _)| checkpoint.steps).min();
        let last = self.stretches().map(|(checkpoint, length)| checkpoint.steps + length).max();
        first.unwrap_or_default()..=last.unwrap_or_default()
    }

    /// Returns the row that begins when `steps` have been taken, or the nearest. If the game has loaded a save and come
    /// there again, this is the last time.
    pub fn row_at(&self, steps: u64) -> u64 {
        let nearest = self.stretches().rev().map(|(checkpoint, length)| {
            let offset = steps.saturating_sub(checkpoint.steps).min(length);
            // The state at the end of a stretch is not that of the row which follows, if a jump comes between.
            let is_replaced =
                offset == length && self.checkpoint_before(checkpoint.row + offset).row != checkpoint.row;
            (
                (steps.abs_diff(checkpoint.steps + offset), is_replaced),
                checkpoint.row + offset - u64::from(is_replaced),
            )
        });
        nearest.min_by_key(|&(distance, _)| distance).map_or(0, |(_, row)| row)
    }
}
