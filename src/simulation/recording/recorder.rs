//! Gathers a recording's rows, and decides when they and checkpoints are written.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::format::{Call, Entry, Label, Packs};
use super::frames::{MOST_PAYLOAD, encode};
use super::mark::{Mark, Stretches};
use super::packs::{capture_files, capture_settings};
use super::writer::{Opener, Writer};
use super::{checkpoint, exchanges, rows, setup};
use crate::luau::Loader;
use crate::mind::Exchange;
use crate::pack::{Files, Setting};
use crate::simulation::Snapshot;
use crate::simulation::save::append;
use crate::space::BakedLevel;

/// Rows are written after this many seconds, of the game or of the clock, so a crash loses less than one.
const FLUSH_TIME: f64 = 0.5;
/// They are written sooner if they come to this many bytes.
const FLUSH_BYTES: usize = 4 << 20;
/// A game that outruns the writer waits this long for it, once. One that runs in real time never has to.
const PATIENCE: Duration = Duration::from_millis(20);
/// Starting and stopping wait this long for the disk.
const LONG_PATIENCE: Duration = Duration::from_secs(10);
/// A checkpoint is due after this much stepping, which is then about what a seek takes.
const CHECKPOINT_WORK: Duration = Duration::from_millis(500);
/// It is put off while the file has grown by more than this many bytes for each second of the game.
const BYTES_A_SECOND: f64 = 1.88e6 / 60.0;
/// It is never put off for more than this many seconds of the game.
const LONGEST_GAP: f64 = 60.0;
/// A recording may have this many steps, which is a day at 60 a second.
pub(super) const MOST_ROWS: u64 = 5_200_000;

/// While this lives a call is under way, and the calls that it makes itself are not recorded.
#[must_use]
pub(in crate::simulation) struct UnderWay(Arc<AtomicBool>);

impl Drop for UnderWay {
    fn drop(&mut self) {
        self.0.store(false, Ordering::Relaxed);
    }
}

pub(in crate::simulation) struct Recorder {
    writer: Writer,
    is_in_call: Arc<AtomicBool>,
    /// These rows are yet to be written, and `first_waiting` is the number of the first.
    waiting: Vec<Vec<u8>>,
    first_waiting: u64,
    /// These are the entries since the last step.
    entries: Vec<u8>,
    last_flush: Instant,
    stretches: Stretches,
    attached: HashSet<u64>,
    packs: Packs,
    muted: Vec<String>,
    /// Only the writer uses it.
    corners: Arc<Mutex<checkpoint::StoredCorners>>,
    /// This counts them, and so numbers the attachments with their corners.
    checkpoints: u64,
    /// It has the row of the last checkpoint, and the stepping since.
    last_checkpoint: (u64, Duration),
}

impl Recorder {
    /// It is ready once it has been given its packs, and a jump to the first state.
    pub fn new(opener: Opener, loader: &Loader, groups: Vec<(Option<String>, u64)>) -> std::io::Result<Self> {
        let (mut writer, setup) =
            (Writer::start(opener)?, setup::capture(&loader.host, &loader.limits, groups));
        writer.write(Label::Setup, move || encode(&setup));
        Ok(Self {
            writer,
            is_in_call: Arc::default(),
            waiting: Vec::new(),
            first_waiting: 0,
            entries: Vec::new(),
            last_flush: Instant::now(),
            stretches: Stretches::new(),
            attached: HashSet::new(),
            packs: Packs { files: 0, settings: Vec::new() },
            muted: Vec::new(),
            corners: Arc::default(),
            checkpoints: 0,
            last_checkpoint: (0, Duration::ZERO),
        })
    }

    /// Waits until the start is on disk, so that a bad path shows at once.
    pub fn settle(&mut self) {
        self.writer.catch_up(LONG_PATIENCE);
    }

    pub fn take_failure(&mut self) -> Option<std::io::Error> {
        self.writer.failure.take()
    }

    fn row(&self) -> u64 {
        self.first_waiting + self.waiting.len() as u64
    }

    pub fn note(&mut self, entry: &Entry) {
        if let Entry::Call(Call::Mute(keys)) = entry
            && self.muted != *keys
        {
            // A rollback keeps these, so it can no longer be a cut in the file.
            (self.muted, self.stretches) = (keys.clone(), Stretches::new());
        }
        append(entry, &mut self.entries);
    }

    /// Returns `None` inside another call.
    pub fn begin_call(&self) -> Option<UnderWay> {
        (!self.is_in_call.swap(true, Ordering::Relaxed)).then(|| UnderWay(self.is_in_call.clone()))
    }

    pub fn attach(&mut self, piece: &BakedLevel) {
        if self.attached.insert(piece.digest()) {
            let piece = piece.clone();
            self.writer.write(Label::Attachment(piece.digest()), move || piece.to_bytes());
        }
    }

    pub fn note_packs(
        &mut self,
        (files, fingerprint): (&Arc<Files>, u64),
        settings: &[Setting],
        is_reload: bool,
    ) {
        if self.attached.insert(fingerprint) {
            let files = files.clone();
            self.writer.write(Label::Attachment(fingerprint), move || encode(&capture_files(&files)));
        }
        // A rollback keeps the new packs, so it can no longer be a cut in the file.
        self.stretches = Stretches::new();
        self.packs = Packs { files: fingerprint, settings: capture_settings(settings) };
        self.note(&Entry::Packs { packs: self.packs.clone(), is_reload });
    }

    pub fn mark(&self) -> Mark {
        self.stretches.mark(self.row(), &self.entries)
    }

    /// Drops all that came after `mark`. Returns false if that is not in this recording's past.
    pub fn go_back_to(&mut self, mark: &Mark) -> bool {
        if !self.stretches.go_back_to(mark) {
            return false;
        }
        self.first_waiting = self.first_waiting.min(mark.row);
        self.waiting.truncate((mark.row - self.first_waiting) as usize);
        self.entries.clone_from(&mark.entries);
        self.last_checkpoint.0 = self.last_checkpoint.0.min(mark.row);
        true
    }

    /// The game has put another state in the place of its own, so the calls since the last step have come to nothing.
    pub fn jump_to(&mut self, snapshot: Snapshot) {
        self.entries.clear();
        self.stretches = Stretches::new();
        self.write_checkpoint(snapshot, true);
    }

    pub fn write_checkpoint(&mut self, snapshot: Snapshot, is_jump: bool) {
        self.flush(None);
        snapshot
            .terrain
            .layout
            .ground
            .iter()
            .flat_map(|all| all.values())
            .for_each(|piece| self.attach(piece));
        let label = Label::Checkpoint { row: self.row(), steps: snapshot.steps(), is_jump };
        let (setting, corners) = ((self.packs.clone(), self.muted.clone()), self.corners.clone());
        let (attachment, (sender, made)) = (self.checkpoints, std::sync::mpsc::channel());
        self.checkpoints += 1;
        self.writer.write(Label::Attachment(attachment), move || {
            let (checkpoint, new_corners) =
                checkpoint::capture(&snapshot, setting, &mut corners.lock(), attachment);
            sender.send(encode(&checkpoint)).ok();
            new_corners
        });
        self.writer.write(label, move || made.try_recv().unwrap_or_default());
        self.last_checkpoint = (self.row(), Duration::ZERO);
    }

    /// Ends a row, with a step of `dt` seconds that `took` so long. Returns whether a checkpoint is due.
    pub fn note_step(
        &mut self,
        answered: impl Iterator<Item = Exchange>,
        motion: [u8; 4],
        dt: f64,
        took: Duration,
    ) -> bool {
        let mut last_agent = 0;
        answered.for_each(|it| self.note(&Entry::Exchange(exchanges::capture(it, &mut last_agent))));
        self.note(&Entry::Step(motion));
        let next = Vec::with_capacity(self.entries.len());
        self.waiting.push(std::mem::replace(&mut self.entries, next));
        self.last_checkpoint.1 += took;
        if self.row() >= MOST_ROWS {
            self.writer.failure =
                Some(std::io::Error::other(format!("it has reached the limit of {MOST_ROWS} steps")));
        }
        let seconds = (self.waiting.len() as f64 * dt).max(self.last_flush.elapsed().as_secs_f64());
        let bytes: usize = self.waiting.iter().map(Vec::len).sum();
        if seconds < FLUSH_TIME && bytes < FLUSH_BYTES {
            self.writer.catch_up(Duration::ZERO);
            return false;
        } else if !self.writer.catch_up(PATIENCE) {
            if bytes > MOST_PAYLOAD / 2 {
                self.writer.give_up();
            }
            return false;
        }
        self.flush(None);
        let (row, work) = self.last_checkpoint;
        let needed = self.writer.bytes + self.writer.last_checkpoint_bytes;
        let has_room = needed as f64 <= self.row() as f64 * dt * BYTES_A_SECOND;
        (work >= CHECKPOINT_WORK && has_room) || (self.row() - row) as f64 * dt >= LONGEST_GAP
    }

    /// It writes even if no row is waiting, as that tells of a rollback.
    fn flush(&mut self, last_entries: Option<Vec<u8>>) {
        let (first, end) = (self.first_waiting, self.row());
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.extend(last_entries);
        self.writer.write(Label::Rows { first, whole: end - first }, move || rows::pack(&waiting));
        (self.first_waiting, self.last_flush) = (end, Instant::now());
    }

    pub fn finish(mut self) -> std::io::Result<()> {
        let last_entries = std::mem::take(&mut self.entries);
        self.flush(Some(last_entries));
        self.writer.finish(LONG_PATIENCE);
        self.take_failure().map_or(Ok(()), Err)
    }
}
