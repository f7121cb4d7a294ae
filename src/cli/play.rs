use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use clap::Args;

use super::options::{Packs, Stepping};
use super::show::Show;
use super::talk::{Verdict, announce, describe, tell};
use crate::inspector::{Inspector, SceneChange};
use crate::pack::Limits;
use crate::scene::SceneSource;
use crate::simulation::Simulation;

const USUAL_PORT: u16 = 7455;
/// A scene that cannot keep up with the clock plays slowly, and still answers the page.
const MOST_OWED: f64 = 0.1;
/// How often it looks for new scenes, and at one that would not open.
const LISTING: Duration = Duration::from_millis(500);

#[derive(Args)]
pub(super) struct Play {
    /// A scene file, or a built-in scene's name [default: the pack's first scene, or else meadow]
    scene: Option<PathBuf>,
    #[command(flatten)]
    packs: Packs,
    /// The inspector's port; 0 is any free one [default: 7455, or any if that is busy]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Do not open the browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    stepping: Stepping,
}

impl Play {
    pub fn execute(mut self) -> Verdict {
        self.packs = self.packs.or_nearby(self.scene.as_deref());
        let first = self.packs.scenes().first().map_or("meadow".into(), SceneSource::name);
        let source =
            SceneSource::find(self.scene.as_deref().unwrap_or(first.as_ref()), &self.packs.all_scenes())?;
        let mut show = self.open(source)?;
        let mut inspector = match self.port {
            Some(port) => Inspector::start(port)?,
            None => Inspector::start(USUAL_PORT).or_else(|busy| {
                tell(format_args!("{busy}; taking another"));
                Inspector::start(0)
            })?,
        };
        inspector.future_pack =
            self.packs.folders.is_empty().then(std::env::current_dir).and_then(Result::ok);
        inspector.attach(&mut show.simulation, Some(&show.stage));
        let address = inspector.address();
        writeln!(std::io::stdout(), "Playing {} at {address} (Ctrl+C stops it)", show.source.name())?;
        if !self.no_open {
            // A text browser would not return.
            std::thread::spawn(move || {
                webbrowser::open(&address).map_err(|_| tell("Open that address in a browser."))
            });
        }
        self.play(show, inspector)
    }

    fn open(&self, source: SceneSource) -> anyhow::Result<Show> {
        let scene = source.read(&Limits::default())?;
        Show::open(source, scene, self.stepping.apply(self.packs.builder().watch(true)))
    }

    fn play(&mut self, mut show: Show, mut inspector: Inspector) -> Verdict {
        let mut shelf = Shelf::new(show.source.clone());
        let mut clock = Clock { last_look: Instant::now(), owed: 0.0 };
        loop {
            let mut should_open = false;
            if shelf.listed.is_none_or(|listed| listed.elapsed() > LISTING) {
                inspector.scenes = shelf.list(&self.packs);
                should_open = show.wanted.as_ref().is_some_and(|wanted| shelf.has_been_edited(wanted));
            }
            let simulation = &mut show.simulation;
            if clock.is_step_due(simulation) {
                show.stage.step(simulation).unwrap_or_else(tell);
            } else {
                simulation.advance(0.0);
                std::thread::sleep(Duration::from_millis(2));
            }
            inspector.serve(simulation, Some(&show.stage));
            let events: Vec<_> = simulation.drain_events().inspect(announce).collect();
            should_open |= show.should_reopen(&events);
            match inspector.scene_change.take() {
                Some(SceneChange::Restart) => {
                    // A newer file of this scene is still waited for, and another scene is not.
                    show.wanted.take_if(|wanted| wanted.name() != show.source.name());
                    inspector.scene_error.take_if(|_| show.wanted.is_none());
                    inspector.restart(&mut show.simulation, &show.stage);
                }
                Some(SceneChange::Play(name)) => {
                    shelf.list(&self.packs);
                    show.wanted = shelf.scenes.iter().find(|scene| scene.name() == name).cloned();
                    should_open = true;
                }
                Some(SceneChange::MakePack) => match self.make_pack(&mut show) {
                    Ok(()) => inspector.save_again(&mut show.simulation, &show.stage),
                    Err(error) => inspector.announce(Err(describe(&error))),
                },
                None => {}
            }
            let Some(source) = show.wanted.clone().filter(|_| should_open) else { continue };
            shelf.has_been_edited(&source);
            match self.open(source) {
                Ok(next) => {
                    show = next;
                    inspector.attach(&mut show.simulation, Some(&show.stage));
                }
                Err(error) => tell(inspector.scene_error.insert(describe(&error))),
            }
        }
    }

    /// Makes the current folder a pack, and has `show` go on from where it is with that.
    fn make_pack(&mut self, show: &mut Show) -> anyhow::Result<()> {
        std::fs::create_dir_all("behaviours").context("cannot make a pack here")?;
        let builder = self.stepping.apply(self.packs.builder().pack(".").watch(true));
        let mut next = Show::open(show.source.clone(), show.stage.scene.clone(), builder)?;
        next.simulation.load(&show.simulation.save())?;
        next.simulation.explain(show.simulation.explained_agent()).ok();
        next.simulation.set_pace(show.simulation.pace());
        self.packs.folders.push(".".into());
        *show = next;
        Ok(())
    }
}

/// The scenes on offer.
struct Shelf {
    /// The one that the command line named, which may be in no pack.
    first: SceneSource,
    scenes: Vec<SceneSource>,
    listed: Option<Instant>,
    /// The text of the scene that was last tried.
    tried: Option<Vec<u8>>,
}

impl Shelf {
    fn new(first: SceneSource) -> Self {
        Self { first, scenes: Vec::new(), listed: None, tried: None }
    }

    /// Their names.
    fn list(&mut self, packs: &Packs) -> Vec<String> {
        let named = Some(self.first.clone())
            .filter(|first| matches!(first, SceneSource::File(path) if path.exists()));
        self.scenes = named.into_iter().chain(packs.all_scenes()).collect();
        self.listed = Some(Instant::now());
        BTreeSet::from_iter(self.scenes.iter().map(SceneSource::name)).into_iter().collect()
    }

    /// Since this was last asked.
    fn has_been_edited(&mut self, scene: &SceneSource) -> bool {
        let text = scene.file(&Limits::default()).ok().map(|file| file.text.as_bytes().to_vec());
        std::mem::replace(&mut self.tried, text) != self.tried
    }
}

/// Keeps a scene to the wall clock, a step at a time.
struct Clock {
    last_look: Instant,
    /// Seconds of simulation.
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
