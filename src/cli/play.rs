use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::options::{Packs, Stepping};
use super::talk::{Verdict, announce, tell};
use crate::inspector::{Counter, Player};
use crate::scene::SceneSource;

const USUAL_PORT: u16 = 7455;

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
        let (packs, stepping) = (self.packs.clone(), self.stepping);
        let builder = move || stepping.apply(packs.builder_without_packs().watch(true));
        let mut player = Player::open(source, self.packs.folders, Box::new(builder), tell)?;
        let mut counter = match self.port {
            Some(port) => Counter::open(port)?,
            None => Counter::open(USUAL_PORT).or_else(|busy| {
                tell(format_args!("{busy}; taking another"));
                Counter::open(0)
            })?,
        };
        let address = counter.address();
        writeln!(std::io::stdout(), "Playing {} at {address} (Ctrl+C stops it)", player.show.source.name())?;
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
            counter.serve(&mut player.inspector, &mut player.show.simulation, Some(&player.show.stage));
            player.change_scene_if_due().iter().for_each(announce);
        }
    }
}
