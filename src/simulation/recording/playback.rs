//! Drives a simulation by a recording.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::contents::{Contents, RowCache};
use super::format::{Entry, Packs};
use super::frames::decode;
use super::packs::{restore_files, restore_settings};
use super::rows::entries;
use super::{checkpoint, exchanges, setup};
use crate::mind::Tape;
use crate::pack::{Files, Pack, Setting};
use crate::simulation::save::RELEASE;
use crate::simulation::{Builder, Difference, Error, Simulation};
use crate::space::BakedLevel;

pub(crate) struct Playback {
    pub(super) contents: Arc<Contents>,
    cache: RowCache,
    /// This row is played next.
    pub(super) row: u64,
    has_made_calls: bool,
    /// The row's step should come to this digest.
    motion: Option<[u8; 4]>,
    /// These are the recording's packs at this row. The viewer's own settings go on top.
    packs: Packs,
    own_settings: Vec<Setting>,
    recorded_pack_hash: u64,
    /// This is where the simulation first did other than the recording says, since the last checkpoint that it loaded.
    pub(super) mismatch: Option<Difference>,
    /// The viewer has changed the world by hand.
    is_touched: bool,
    pub(super) notes: Vec<String>,
}

fn files_of(contents: &Contents, packs: &Packs, limits: &crate::pack::Limits) -> Result<Arc<Files>, Error> {
    restore_files(decode(&contents.attachment(packs.files)?)?, limits).map(Arc::new)
}

impl Playback {
    /// Returns a simulation at the start of a recording. The `viewer`'s packs and settings go on top of its own.
    pub fn open(recording: Vec<u8>, viewer: Builder) -> Result<(Self, Simulation), Error> {
        Self::of(Contents::read(recording)?.into(), viewer)
    }

    pub(super) fn of(contents: Arc<Contents>, viewer: Builder) -> Result<(Self, Simulation), Error> {
        let (limits, lowered) = setup::restore_limits(&contents.setup, viewer.limits_so_far());
        let packs = contents.state_of(contents.checkpoint_before(0))?.packs;
        let (files, settings) = (files_of(&contents, &packs, &limits)?, restore_settings(&packs.settings));
        let recorded_pack_hash = files.hash_with(&settings);
        let host = setup::restore_host(&contents.setup)?;
        let mut simulation = viewer.over_recording(files, settings, host).limits(limits).build()?;
        let mut notes = Vec::new();
        if contents.setup.release != RELEASE {
            notes.push(format!(
                "the recording is from another release ({}, and this is {RELEASE}): its snapshots are shown as they were, \
                 and the motion between them may differ",
                contents.setup.release.escape_debug()
            ));
        }
        if contents.is_cut_short {
            notes.push(format!(
                "the recording is cut short, and plays as far as step {}",
                contents.steps().end()
            ));
        }
        notes.extend(
            lowered.iter().map(|name| format!("the game's limit `{name}` was higher than it is here")),
        );
        let mut playback = Self {
            own_settings: simulation.settings()[packs.settings.len()..].to_vec(),
            contents,
            cache: RowCache::default(),
            row: 0,
            has_made_calls: false,
            motion: None,
            packs,
            recorded_pack_hash,
            mismatch: None,
            is_touched: false,
            notes,
        };
        playback.load_checkpoint_before(0, &mut simulation)?;
        Ok((playback, simulation))
    }

    pub fn steps(&self) -> RangeInclusive<u64> {
        self.contents.steps()
    }

    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub fn is_at_end(&self) -> bool {
        self.row >= self.contents.whole_rows()
    }

    /// Returns whether it runs on other packs or settings than the game did, or has been changed by hand.
    pub fn is_edited(&self, simulation: &Simulation) -> bool {
        self.is_touched || simulation.pack_hash() != self.recorded_pack_hash
    }

    /// Returns whether it has done other than the game did.
    pub fn has_strayed(&self) -> bool {
        self.is_touched || self.mismatch.is_some()
    }

    pub fn note_edit(&mut self) {
        self.is_touched = true;
    }

    fn take_up(&mut self, packs: Packs, is_reload: bool, simulation: &mut Simulation) -> Result<(), Error> {
        let files = files_of(&self.contents, &packs, &simulation.loader.limits)?;
        let recorded = restore_settings(&packs.settings);
        let (hash, settings) = (files.hash_with(&recorded), [&recorded[..], &self.own_settings].concat());
        if is_reload {
            let mut loader = simulation.loader.clone();
            (loader.packs[0], loader.settings) = (Pack::Recorded(files), settings);
            let files = Arc::new(loader.read());
            simulation.load_now(loader, files)?;
        } else {
            simulation.retune(settings, simulation.overlay().to_vec())?;
        }
        (self.packs, self.recorded_pack_hash) = (packs, hash);
        Ok(())
    }

    fn load_checkpoint_before(&mut self, row: u64, simulation: &mut Simulation) -> Result<(), Error> {
        let contents = self.contents.clone();
        let found = contents.checkpoint_before(row);
        let mut stored = contents.state_of(found)?;
        if stored.packs != self.packs {
            // The agents that are here now may be of behaviours that those packs lack.
            simulation.state.agents = Default::default();
            self.take_up(stored.packs.clone(), true, simulation)?;
        }
        let muted = std::mem::take(&mut stored.muted);
        simulation.load_saved(checkpoint::restore(stored, |digest| contents.attachment(digest))?)?;
        simulation.mute(&muted.into_iter().collect());
        simulation.tape = Tape::Playing(Default::default());
        (self.row, self.has_made_calls, self.mismatch, self.is_touched) = (found.row, false, None, false);
        Ok(())
    }

    /// Does what the game did before the coming step. It does nothing a second time.
    pub(super) fn make_calls(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        if self.has_made_calls {
            return Ok(());
        }
        let (contents, row) = (self.contents.clone(), self.row);
        let latest = contents.checkpoint_before(row);
        // Another release, or another machine's fault, should still show what the game had.
        let is_lost = self.mismatch.is_some() && !self.is_edited(simulation);
        if row > 0 && latest.row == row && (latest.is_jump || is_lost) {
            self.load_checkpoint_before(row, simulation)?;
        }
        (self.has_made_calls, self.motion) = (true, None);
        let (bytes, mut last_agent) = (contents.row(row, &mut self.cache)?.to_vec(), 0);
        for entry in entries(&bytes) {
            match entry?.0 {
                // The game was told of any error, and went on.
                Entry::Call(call) => {
                    _ = call.make(simulation, |digest| BakedLevel::from_bytes(&contents.attachment(digest)?))
                }
                Entry::Packs { packs, is_reload } => self.take_up(packs, is_reload, simulation)?,
                Entry::Exchange(stored) => {
                    simulation.tape.cue(exchanges::restore(stored, &mut last_agent)?, simulation.state.steps);
                }
                Entry::SwitchOff { pass, sites } => simulation.scratch.switch_offs.push((pass, sites)),
                Entry::Step(motion) => self.motion = Some(motion),
                Entry::Hash(hash) if self.mismatch.is_none() && hash != simulation.hash().to_le_bytes() => {
                    self.note_mismatch("hash", simulation);
                }
                Entry::Hash(_) => {}
            }
        }
        Ok(())
    }

    fn note_mismatch(&mut self, field: &str, simulation: &Simulation) {
        self.mismatch.get_or_insert_with(|| Difference::of_world(simulation.steps(), field));
    }

    /// Returns false at the end, where it only makes the game's last calls.
    pub fn step(&mut self, simulation: &mut Simulation) -> Result<bool, Error> {
        self.make_calls(simulation)?;
        if self.is_at_end() {
            return Ok(false);
        }
        simulation.step();
        (self.row, self.has_made_calls) = (self.row + 1, false);
        if self.motion != Some(simulation.motion_digest()) {
            self.note_mismatch("motion", simulation);
        }
        Ok(true)
    }

    /// Goes to the start of `row`, from the nearest checkpoint or from where it is.
    pub(super) fn go_to_row(&mut self, row: u64, simulation: &mut Simulation) -> Result<(), Error> {
        let is_on_the_way = (self.contents.checkpoint_before(row).row..=row).contains(&self.row);
        if !is_on_the_way || self.has_strayed() || (self.row == row && self.has_made_calls) {
            self.load_checkpoint_before(row, simulation)?;
        }
        // An agent that is explained goes through the VM, which would only slow this down.
        let watched = simulation.watched.take();
        let mut played = Ok(true);
        while self.row < row && matches!(played, Ok(true)) {
            played = self.step(simulation);
        }
        simulation.watched = watched;
        simulation.outbox.drop_all_but_files();
        played.map(drop)
    }

    /// Goes to where `steps` had been taken, or as near as the recording does. It takes the last of them itself, so
    /// that there is an explanation.
    pub fn seek(&mut self, steps: u64, simulation: &mut Simulation) -> Result<(), Error> {
        let row = self.contents.row_at(steps);
        let latest = self.contents.checkpoint_before(row);
        let is_exact = self.contents.setup.release == RELEASE;
        if row == 0 || (latest.row == row && (latest.is_jump || !is_exact)) {
            return self.load_checkpoint_before(row, simulation);
        }
        self.go_to_row(row - 1, simulation)?;
        self.step(simulation).map(drop)
    }
}
