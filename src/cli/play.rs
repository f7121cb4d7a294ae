use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use clap::Args;

use super::options::{Packs, Stepping};
use super::talk::{Verdict, announce, tell};
use crate::inspector::{Counter, Opening, Player};
use crate::scene::SceneSource;
use crate::simulation::{is_recording, is_save, read_within_limit};

const USUAL_PORT: u16 = 7455;

#[derive(Args)]
pub(super) struct Play {
    /// A scene file, a built-in scene's name, a recording or a save [default: the pack's first scene, or else meadow]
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
    fn opening(&self) -> anyhow::Result<Opening> {
        let is_scene = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron"));
        if let Some(path) = self.scene.as_deref().filter(|path| path.is_file() && !is_scene(path)) {
            let bytes = read_within_limit(path).with_context(|| format!("cannot read {}", path.display()))?;
            if is_recording(&bytes) || is_save(&bytes) {
                return Ok(Opening::File(path.display().to_string(), bytes));
            }
        }
        let first = self.packs.scenes().first().map_or("meadow".into(), SceneSource::name);
        let scene = self.scene.as_deref().unwrap_or(first.as_ref());
        Ok(Opening::Scene(SceneSource::find(scene, &self.packs.all_scenes())?))
    }

    pub fn execute(mut self) -> Verdict {
        let edits = self.packs.folders.clone();
        self.packs = self.packs.or_nearby(self.scene.as_deref());
        let opening = self.opening()?;
        let name = match &opening {
            Opening::Scene(source) => source.name(),
            Opening::File(name, _) => name.clone(),
        };
        let (packs, stepping) = (self.packs.clone(), self.stepping);
        let builder = move || stepping.apply(packs.builder_without_packs().watch(true));
        let mut player = Player::open(opening, (self.packs.folders, edits), Box::new(builder), tell)?;
        let mut counter = match self.port {
            Some(port) => Counter::open(port)?,
            None => Counter::open(USUAL_PORT).or_else(|busy| {
                tell(format_args!("{busy}; taking another"));
                Counter::open(0)
            })?,
        };
        let address = counter.address();
        writeln!(std::io::stdout(), "Playing {name} at {address} (Ctrl+C stops it)")?;
        if !self.no_open {
            // A text browser would not return.
            std::thread::spawn(move || {
                webbrowser::open(&address).map_err(|_| tell("Open that address in a browser."))
            });
        }
        loop {
            if !player.step_if_due() {
                std::thread::sleep(Duration::from_millis(2));
            }
            let (inspector, simulation, stage) = player.parts();
            counter.serve(inspector, simulation, stage);
            player.change_scene_if_due().iter().for_each(announce);
        }
    }
}
