use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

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
        let mut scenes = self.packs.scenes();
        let first = scenes.first().map_or("meadow".into(), SceneSource::name);
        scenes.extend(SceneSource::built_in());
        let source = SceneSource::find(self.scene.as_deref().unwrap_or(first.as_ref()), &scenes)?;
        let mut show = self.open(source)?;
        let mut inspector = match self.port {
            Some(port) => Inspector::start(port)?,
            None => Inspector::start(USUAL_PORT).or_else(|busy| {
                tell(format_args!("{busy}; taking another"));
                Inspector::start(0)
            })?,
        };
        scenes.insert(0, show.source.clone());
        inspector.scenes =
            std::collections::BTreeSet::from_iter(scenes.iter().map(SceneSource::name)).into_iter().collect();
        inspector.scene = Some(show.source.name());
        inspector.attach(&mut show.simulation);
        let address = inspector.address();
        writeln!(std::io::stdout(), "Playing {} at {address} (Ctrl+C stops it)", show.source.name())?;
        if !self.no_open {
            // A text browser would not return.
            std::thread::spawn(move || {
                webbrowser::open(&address).map_err(|_| tell("Open that address in a browser."))
            });
        }
        self.play(show, inspector, &scenes)
    }

    fn open(&self, source: SceneSource) -> anyhow::Result<Show> {
        let scene = source.read(&Limits::default())?;
        Show::open(source, scene, self.stepping.apply(self.packs.builder().watch(true)))
    }

    fn play(&self, mut show: Show, mut inspector: Inspector, scenes: &[SceneSource]) -> Verdict {
        let mut opening = show.simulation.save();
        let mut clock = Clock { last_look: Instant::now(), owed: 0.0 };
        loop {
            let simulation = &mut show.simulation;
            if clock.is_step_due(simulation) {
                show.stage.step(simulation).unwrap_or_else(tell);
            } else {
                simulation.advance(0.0);
                std::thread::sleep(Duration::from_millis(2));
            }
            inspector.serve(simulation, Some(&show.stage));
            let events: Vec<_> = simulation.drain_events().inspect(announce).collect();
            let mut should_open = show.should_reopen(&events);
            match inspector.scene_change.take() {
                Some(SceneChange::Restart) => match show.simulation.load(&opening) {
                    Ok(()) => inspector.attach(&mut show.simulation),
                    Err(error) => inspector.scene_error = Some(format!("error: {error}")),
                },
                Some(SceneChange::Play(name)) => {
                    show.wanted = scenes.iter().find(|scene| scene.name() == name).cloned();
                    should_open = true;
                }
                None => {}
            }
            let Some(source) = show.wanted.clone().filter(|_| should_open) else { continue };
            match self.open(source) {
                Ok(next) => {
                    show = next;
                    opening = show.simulation.save();
                    inspector.scene = Some(show.source.name());
                    inspector.scene_error = None;
                    inspector.attach(&mut show.simulation);
                }
                Err(error) => tell(inspector.scene_error.insert(describe(&error))),
            }
        }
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
