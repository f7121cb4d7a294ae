//! Plays scenes by the clock, and changes them as the page and the files ask.

use std::path::PathBuf;
use std::time::Instant;

use super::playing::Playing;
use super::scene_list::SceneList;
use super::state::{Inspector, SceneChange};
use crate::mind::Event;
use crate::pack::{Diagnostic, Diagnostics, Limits};
use crate::scene::{SceneSource, Show, Stage};
use crate::simulation::{Builder, Error, Playback, Simulation, is_recording};

/// A scene that cannot keep up with the clock plays slowly, and still answers the page.
const MOST_OWED: f64 = 0.1;

/// How each scene is opened.
struct Setup {
    packs: Vec<PathBuf>,
    /// These go on top of a recording's own packs.
    edits: Vec<PathBuf>,
    /// Gives one with no packs yet.
    builder: Box<dyn Fn() -> Builder>,
    /// Hears of the faults that are not events.
    report: fn(Diagnostic),
}

impl Setup {
    fn builder(&self) -> Builder {
        self.packs.iter().fold((self.builder)(), Builder::pack)
    }

    fn open(&self, source: SceneSource) -> Result<Show, Error> {
        let scene = source.read(&Limits::default())?;
        let show = Show::open(source, scene, self.builder())?;
        show.simulation.misplaced_files().iter().cloned().for_each(self.report);
        Ok(show)
    }

    /// Opens a recording or a save, and tells `inspector` of it. It gives a save's bytes back.
    fn open_file(
        &self,
        name: String,
        bytes: Vec<u8>,
        inspector: &mut Inspector,
    ) -> Result<(Playing, Option<Vec<u8>>), Error> {
        let (playback, simulation, save) = if is_recording(&bytes) {
            let (playback, simulation) =
                Playback::open(bytes, self.edits.iter().fold((self.builder)(), Builder::pack))?;
            (Some(playback), simulation, None)
        } else {
            let mut simulation = self.builder().allow_all().build()?;
            simulation.load(&bytes)?;
            (None, simulation, Some(bytes))
        };
        // A save is of one moment, which would be gone before the page had shown it.
        inspector.is_paused = save.is_some();
        (inspector.opened, inspector.playback) = (Some(name), playback);
        Ok((Playing::File(simulation.into()), save))
    }
}

pub(crate) struct Player {
    pub(super) playing: Playing,
    pub(super) inspector: Inspector,
    setup: Setup,
    scene_list: SceneList,
    clock: Clock,
    /// This save is open, and a restart goes back to it.
    save: Option<Vec<u8>>,
}

/// This is what a player begins with.
pub(crate) enum Opening {
    Scene(SceneSource),
    /// It has the name and the bytes of a recording or a save.
    File(String, Vec<u8>),
}

impl Player {
    /// A recording has packs of its own, so of `packs` only the `edits` go on top of one.
    pub fn open(
        opening: Opening,
        (packs, edits): (Vec<PathBuf>, Vec<PathBuf>),
        builder: Box<dyn Fn() -> Builder>,
        report: fn(Diagnostic),
    ) -> Result<Self, Error> {
        let (setup, mut inspector) = (Setup { packs, edits, builder, report }, Inspector::default());
        inspector.future_pack = setup.packs.is_empty().then(std::env::current_dir).and_then(Result::ok);
        let (mut playing, first, save) = match opening {
            Opening::Scene(source) => {
                (Playing::Scene(setup.open(source.clone())?.into()), Some(source), None)
            }
            Opening::File(name, bytes) => {
                let (playing, save) = setup.open_file(name, bytes, &mut inspector)?;
                (playing, None, save)
            }
        };
        let (simulation, stage) = playing.parts();
        inspector.attach(simulation, stage);
        let clock = Clock { last_look: Instant::now(), owed: 0.0 };
        Ok(Self { playing, inspector, setup, scene_list: SceneList::new(first), clock, save })
    }

    /// Returns the inspector, and what it looks at.
    pub fn parts(&mut self) -> (&mut Inspector, &mut Simulation, Option<&Stage>) {
        let (simulation, stage) = self.playing.parts();
        (&mut self.inspector, simulation, stage)
    }

    /// Returns whether it took a step.
    pub fn step_if_due(&mut self) -> bool {
        let (simulation, stage) = self.playing.parts();
        let is_due = self.clock.is_step_due(simulation);
        if !is_due {
            simulation.advance(0.0);
        } else if let Err(error) = self.inspector.step(simulation, stage) {
            let faults = error.blaming(self.inspector.opened.as_deref().unwrap_or_default());
            faults.iter().cloned().for_each(self.setup.report);
            self.inspector.scene_error =
                Some(faults).filter(|_| stage.is_none()).or(self.inspector.scene_error.take());
        }
        is_due
    }

    /// Call it once the inspector has had its turn. It returns the events since it was last called.
    pub fn change_scene_if_due(&mut self) -> Vec<Event> {
        let Self { playing, inspector, setup, scene_list, .. } = self;
        let events: Vec<_> = playing.parts().0.drain_events().collect();
        let mut should_open = playing.show().is_some_and(|show| show.should_reopen(&events));
        let mut wanted = playing.show().and_then(|show| show.wanted.clone());
        if scene_list.is_listing_due() {
            inspector.scenes = scene_list.list(&setup.packs);
            inspector.scenes.splice(..0, inspector.opened.clone());
            should_open |= wanted.as_ref().is_some_and(|wanted| scene_list.has_been_edited(wanted));
        }
        let must_ask = !std::mem::take(&mut inspector.may_drop) && inspector.ground_edits.count() > 0;
        if must_ask && std::mem::take(&mut should_open) {
            inspector.question = wanted.take().map(|wanted| SceneChange::Play(wanted.name()));
        }
        match (inspector.scene_change.take(), playing.show()) {
            (change @ Some(SceneChange::Play(_) | SceneChange::Open(..)), _) if must_ask => {
                inspector.question = change
            }
            (Some(SceneChange::Restart), Some(show)) => {
                // A newer file of this scene is still waited for, and another scene is not.
                wanted.take_if(|wanted| wanted.name() != show.source.name());
                inspector.scene_error.take_if(|_| wanted.is_none());
                inspector.restart(&mut show.simulation, &show.stage);
            }
            (Some(SceneChange::Restart), None) => self.restart_file(),
            (Some(SceneChange::Play(name)), _) => {
                (wanted, should_open) = (scene_list.find(&name, &setup.packs), true)
            }
            (Some(SceneChange::Open(name, bytes)), _) => self.open_file(name, bytes),
            (Some(SceneChange::MakePack), Some(show)) => match make_pack(setup, show) {
                Ok(()) => inspector.save_again(&mut show.simulation, &show.stage),
                Err(error) => inspector.announce(Err(format!("Cannot make a pack here: {error}"))),
            },
            (Some(SceneChange::MakePack), None) | (None, _) => {}
        }
        self.playing.show().into_iter().for_each(|show| show.wanted.clone_from(&wanted));
        if let Some(source) = wanted.filter(|_| should_open) {
            self.play(source);
        }
        events
    }

    fn restart_file(&mut self) {
        let (inspector, (simulation, _)) = (&mut self.inspector, self.playing.parts());
        let restarted = match &self.save {
            Some(save) => simulation.load(save),
            None => inspector.rewind(simulation, 0),
        };
        inspector.announce(restarted.map(|()| None).map_err(|error| error.to_string()));
    }

    fn open_file(&mut self, name: String, bytes: Vec<u8>) {
        match self.setup.open_file(name.clone(), bytes, &mut self.inspector) {
            Ok((playing, save)) => self.begin(playing, save),
            Err(error) => self.inspector.announce(Err(format!("Cannot open {name}: {error}"))),
        }
    }

    fn begin(&mut self, playing: Playing, save: Option<Vec<u8>>) {
        (self.playing, self.save) = (playing, save);
        self.inspector.scenes = self.scene_list.list(&self.setup.packs);
        self.inspector.scenes.splice(..0, self.inspector.opened.clone());
        let (inspector, simulation, stage) = self.parts();
        inspector.attach(simulation, stage);
    }

    fn play(&mut self, source: SceneSource) {
        self.scene_list.has_been_edited(&source);
        match self.setup.open(source.clone()) {
            Ok(next) => {
                (self.inspector.opened, self.inspector.playback) = (None, None);
                self.begin(Playing::Scene(next.into()), None);
            }
            Err(error) => {
                let faults: &Diagnostics = self.inspector.scene_error.insert(error.blaming(&source.name()));
                faults.iter().cloned().for_each(self.setup.report);
            }
        }
    }
}

/// Makes the current folder a pack, and has `show` go on from where it is with that.
fn make_pack(setup: &mut Setup, show: &mut Show) -> Result<(), Error> {
    std::fs::create_dir_all("behaviours")?;
    let mut next = Show::open(show.source.clone(), show.stage.scene.clone(), setup.builder().pack("."))?;
    next.simulation.load(&show.simulation.save())?;
    next.simulation.explain(show.simulation.explained_agent()).ok();
    next.simulation.set_pace(show.simulation.pace());
    setup.packs.push(".".into());
    *show = next;
    Ok(())
}

/// Keeps a scene to the wall clock, a step at a time.
struct Clock {
    last_look: Instant,
    /// This many seconds of simulation are still to be stepped.
    owed: f64,
}

impl Clock {
    fn is_step_due(&mut self, simulation: &Simulation) -> bool {
        let (dt, pace) = (simulation.dt(), simulation.pace());
        let elapsed = std::mem::replace(&mut self.last_look, Instant::now()).elapsed().as_secs_f64();
        self.owed = (self.owed + elapsed * pace).min(dt + MOST_OWED * pace);
        let is_due = self.owed >= dt && pace > 0.0;
        if is_due {
            self.owed -= dt;
        }
        is_due
    }
}
