use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use clap::Args;

use super::options::{Packs, Threads};
use super::{Verdict, announce, describe, tell};
use crate::inspector::{Inspector, Order};
use crate::pack::Limits;
use crate::scene::{SceneSource, Stage};
use crate::script::Event;
use crate::simulation::Simulation;

const USUAL_PORT: u16 = 7455;
/// A scene that cannot keep up with the clock plays slowly, and still answers the page.
const MOST_OWED: f64 = 0.1;
const SCENE_POLL: Duration = Duration::from_millis(50);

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
    threads: Threads,
}

/// A scene under way.
struct Show {
    source: SceneSource,
    stage: Stage,
    simulation: Simulation,
    opening: Vec<u8>,
}

impl Show {
    /// Changes when the scene's file or its map's does.
    fn stamp(&self) -> Vec<Option<(SystemTime, u64)>> {
        let paths = self.stage.scene.file.path.iter().chain(&self.stage.scene.map_path);
        paths
            .map(|path| path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len()))))
            .collect()
    }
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
        let builder = self.packs.builder().watch(true).threads(self.threads.threads.into());
        let (stage, simulation) = Stage::set_up(source.read(&Limits::default())?, builder)?;
        Ok(Show { source, stage, opening: simulation.save(), simulation })
    }

    fn play(&self, mut show: Show, mut inspector: Inspector, scenes: &[SceneSource]) -> Verdict {
        let (mut last, mut polled, mut owed) = (Instant::now(), Instant::now(), 0.0);
        let (mut stamp, mut wanted) = (show.stamp(), None);
        loop {
            let simulation = &mut show.simulation;
            let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
            owed = (owed + elapsed * simulation.pace).min(simulation.dt() + MOST_OWED * simulation.pace);
            if owed >= simulation.dt() && simulation.pace > 0.0 {
                owed -= simulation.dt();
                show.stage.step(simulation).unwrap_or_else(tell);
            } else {
                simulation.advance(0.0);
                std::thread::sleep(Duration::from_millis(2));
            }
            inspector.serve(simulation, Some(&show.stage));
            // A scene that would not open may have been waiting for the packs to be mended.
            let mut is_due =
                simulation.drain_events().inspect(announce).filter(|event| *event == Event::Reloaded).count()
                    > 0;
            match inspector.order.take() {
                Some(Order::Restart) => match simulation.load(&show.opening) {
                    Ok(()) => inspector.attach(simulation),
                    Err(error) => inspector.scene_error = Some(format!("error: {error}")),
                },
                Some(Order::Play(name)) => {
                    (wanted, is_due) = (scenes.iter().find(|scene| scene.name() == name).cloned(), true)
                }
                None => {}
            }
            if polled.elapsed() > SCENE_POLL {
                polled = Instant::now();
                if std::mem::replace(&mut stamp, show.stamp()) != stamp {
                    (wanted, is_due) = (Some(show.source.clone()), true);
                }
            }
            match wanted.clone().filter(|_| is_due).map(|source| self.open(source)) {
                Some(Ok(next)) => {
                    show = next;
                    (stamp, wanted, inspector.scene, inspector.scene_error) =
                        (show.stamp(), None, Some(show.source.name()), None);
                    inspector.attach(&mut show.simulation);
                }
                Some(Err(error)) => tell(inspector.scene_error.insert(describe(&error))),
                None => {}
            }
        }
    }
}
