//! Plays scenes by the clock, and changes them as the page and the files ask.

use std::path::PathBuf;
use std::time::Instant;

use super::scene_list::SceneList;
use super::state::{Inspector, SceneChange};
use crate::mind::Event;
use crate::pack::{Diagnostic, Diagnostics, Limits};
use crate::scene::{SceneSource, Show};
use crate::simulation::{Builder, Error, Simulation};

/// A scene that cannot keep up with the clock plays slowly, and still answers the page.
const MOST_OWED: f64 = 0.1;

/// How each scene is opened.
struct Setup {
    packs: Vec<PathBuf>,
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
}

pub(crate) struct Player {
    pub show: Show,
    pub inspector: Inspector,
    setup: Setup,
    scene_list: SceneList,
    clock: Clock,
}

impl Player {
    pub fn open(
        source: SceneSource,
        packs: Vec<PathBuf>,
        builder: Box<dyn Fn() -> Builder>,
        report: fn(Diagnostic),
    ) -> Result<Self, Error> {
        let setup = Setup { packs, builder, report };
        let (mut show, mut inspector) = (setup.open(source.clone())?, Inspector::default());
        inspector.future_pack = setup.packs.is_empty().then(std::env::current_dir).and_then(Result::ok);
        inspector.attach(&mut show.simulation, Some(&show.stage));
        let clock = Clock { last_look: Instant::now(), owed: 0.0 };
        Ok(Self { show, inspector, setup, scene_list: SceneList::new(source), clock })
    }

    /// Returns whether it took a step.
    pub fn step_if_due(&mut self) -> bool {
        let Show { stage, simulation, .. } = &mut self.show;
        let is_due = self.clock.is_step_due(simulation);
        if is_due {
            stage.step(simulation).unwrap_or_else(self.setup.report);
        } else {
            simulation.advance(0.0);
        }
        is_due
    }

    /// Call it once the inspector has had its turn. It returns the events since it was last called.
    pub fn change_scene_if_due(&mut self) -> Vec<Event> {
        let Self { show, inspector, setup, scene_list, .. } = self;
        let events: Vec<_> = show.simulation.drain_events().collect();
        let mut should_open = show.should_reopen(&events);
        if scene_list.is_listing_due() {
            inspector.scenes = scene_list.list(&setup.packs);
            should_open |= show.wanted.as_ref().is_some_and(|wanted| scene_list.has_been_edited(wanted));
        }
        match inspector.scene_change.take() {
            Some(SceneChange::Restart) => {
                // A newer file of this scene is still waited for, and another scene is not.
                show.wanted.take_if(|wanted| wanted.name() != show.source.name());
                inspector.scene_error.take_if(|_| show.wanted.is_none());
                inspector.restart(&mut show.simulation, &show.stage);
            }
            Some(SceneChange::Play(name)) => {
                show.wanted = scene_list.find(&name, &setup.packs);
                should_open = true;
            }
            Some(SceneChange::MakePack) => match make_pack(setup, show) {
                Ok(()) => inspector.save_again(&mut show.simulation, &show.stage),
                Err(error) => inspector.announce(Err(format!("Cannot make a pack here: {error}"))),
            },
            None => {}
        }
        if let Some(source) = show.wanted.clone().filter(|_| should_open) {
            self.play(source);
        }
        events
    }

    fn play(&mut self, source: SceneSource) {
        self.scene_list.has_been_edited(&source);
        match self.setup.open(source.clone()) {
            Ok(next) => {
                self.show = next;
                self.inspector.attach(&mut self.show.simulation, Some(&self.show.stage));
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
