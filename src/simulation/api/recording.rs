//! Starting and ending a recording, and the one place that every call goes through.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use crate::mind::{Event, Tape};
use crate::pack::{Diagnostic, Setting};
use crate::simulation::recording::format::{Call, Entry};
use crate::simulation::recording::recorder::{Recorder, UnderWay};
use crate::simulation::recording::writer::Opener;
use crate::simulation::{Error, Simulation};
use crate::space::BakedLevel;

/// A recording has the hash once in this many seconds. Each step has a digest of the motion, which costs far less.
const HASH_INTERVAL: f64 = 1.0;

/// # Recordings
impl Simulation {
    /// Records the game from now on into one file, in place of any recording that is under way. It holds the packs, the
    /// state and all that the game then does, so [`Builder::replay`](crate::Builder::replay) needs nothing else.
    ///
    /// A path that cannot be written or a full disk is no error here. It ends the recording with
    /// [`Event::RecordingFailed`], and the game goes on.
    pub fn record_to(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.record_with_names(path.as_ref(), Vec::new())
    }

    /// Does the same into any `writer`, which is called on another thread. It is flushed twice a second.
    pub fn record_into(&mut self, writer: impl Write + Send + 'static) -> Result<(), Error> {
        self.start_recording("recording".into(), Box::new(|| Ok(Box::new(writer))), Vec::new())
    }

    /// Each of a scene's first `groups` has its name, and the id after its last agent.
    pub(crate) fn record_with_names(
        &mut self,
        path: &Path,
        groups: Vec<(Option<String>, u64)>,
    ) -> Result<(), Error> {
        let (name, path) = (path.display().to_string(), path.to_owned());
        self.start_recording(name, Box::new(|| Ok(Box::new(std::fs::File::create(path)?))), groups)
    }

    fn start_recording(
        &mut self,
        name: String,
        opener: Opener,
        groups: Vec<(Option<String>, u64)>,
    ) -> Result<(), Error> {
        self.stop_recording()?;
        let mut recorder = Recorder::new(opener, &self.loader, groups)?;
        recorder.note_packs((&self.active.files, self.active.fingerprint), &self.all_settings(), true);
        let muted = self.active.muted.iter().map(|&site| self.active.program.sites[site].key.clone());
        recorder.note(&Entry::Call(Call::Mute(muted.collect())));
        recorder.jump_to(self.snapshot());
        recorder.settle();
        (self.recorder, self.recording_name, self.tape) = (Some(recorder.into()), name, Tape::Recording);
        self.end_failed_recording();
        Ok(())
    }

    /// Ends the recording, if there is one, and waits until all of it is written. Dropping the simulation does too.
    /// A failure is an event here as well.
    pub fn stop_recording(&mut self) -> Result<(), Error> {
        let Some(mut recorder) = self.recorder.take() else { return Ok(()) };
        self.tape = Tape::Off;
        // A step that has panicked may have left the state in pieces.
        if !std::thread::panicking() {
            recorder.note(&Entry::Hash(self.hash().to_le_bytes()));
        }
        recorder.finish().unwrap_or_else(|error| self.report_failed_recording(&error));
        Ok(())
    }

    /// Returns whether a recording is under way.
    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    fn report_failed_recording(&mut self, error: &std::io::Error) {
        let diagnostic =
            Diagnostic::in_file(&self.recording_name, format!("the recording has ended: {error}"));
        self.outbox.post(Event::RecordingFailed { diagnostic });
    }

    fn end_failed_recording(&mut self) {
        if let Some(error) = self.recorder.as_mut().and_then(|recorder| recorder.take_failure()) {
            (self.recorder, self.tape) = (None, Tape::Off);
            self.report_failed_recording(&error);
        }
    }

    /// Every method that changes the simulation begins with this, and holds the result until it returns.
    #[inline]
    pub(in crate::simulation) fn call(&mut self, describe: impl FnOnce() -> Call) -> Option<UnderWay> {
        let recorder = self.recorder.as_mut()?;
        let under_way = recorder.begin_call()?;
        recorder.note(&Entry::Call(describe()));
        Some(under_way)
    }

    /// Does the same for a call that names a piece of level.
    pub(super) fn call_with_piece(
        &mut self,
        piece: Option<&BakedLevel>,
        describe: impl FnOnce() -> Call,
    ) -> Option<UnderWay> {
        self.recorder.iter_mut().zip(piece).for_each(|(recorder, piece)| recorder.attach(piece));
        self.call(describe)
    }

    pub(super) fn record_packs(&mut self, settings: &[Setting], is_reload: bool) {
        if let Some(recorder) = &mut self.recorder {
            recorder.note_packs((&self.active.files, self.active.fingerprint), settings, is_reload);
        }
    }

    /// Returns a digest of where the bodies that are awake have got to, in whatever order they lie.
    pub(in crate::simulation) fn motion_digest(&self) -> [u8; 4] {
        let digests = self.state.agents.awake().map(|agent| {
            let [x, y, z] = agent.position().to_array().map(f32::to_bits);
            xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&[x, y, z].map(u32::to_le_bytes))) as u32
        });
        digests.fold(0, u32::wrapping_add).to_le_bytes()
    }

    /// The step has just ended, and `took` so long.
    pub(in crate::simulation) fn record_step(&mut self, took: Duration) {
        let switch_offs = std::mem::take(&mut self.scratch.switch_offs);
        let Some(mut recorder) = self.recorder.take() else { return };
        switch_offs.into_iter().for_each(|(pass, sites)| recorder.note(&Entry::SwitchOff { pass, sites }));
        let exchanges = std::mem::take(&mut self.scratch.exchanges).into_values();
        if recorder.note_step(exchanges, self.motion_digest(), self.state.dt, took) {
            recorder.write_checkpoint(self.snapshot(), false);
        }
        if self.state.steps.is_multiple_of((HASH_INTERVAL / self.state.dt).round().max(1.0) as u64) {
            recorder.note(&Entry::Hash(self.hash().to_le_bytes()));
        }
        self.recorder = Some(recorder);
        self.end_failed_recording();
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        self.stop_recording().ok();
    }
}
