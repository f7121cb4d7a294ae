use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::options::Packs;
use super::talk::{Verdict, plural, tell};
use crate::check::warn_if_unhandled;
use crate::pack::{Diagnostics, Limits, is_pack};
use crate::scene::{Scene, Stage};
use crate::simulation::Error;

#[derive(Args)]
pub(super) struct Check {
    /// The pack, laid over any given with --pack
    pack: Option<PathBuf>,
    #[command(flatten)]
    packs: Packs,
}

impl Check {
    pub fn execute(mut self) -> Verdict {
        self.packs.folders.extend(self.pack);
        let packs = self.packs.or_nearby(None);
        if let Some(folder) = packs.folders.iter().find(|folder| folder.is_dir() && !is_pack(folder)) {
            anyhow::bail!(
                "{} is not a pack: it has no `scripts`, `behaviours` or `scenes` folder",
                folder.display()
            );
        }
        let mut found = packs.builder().check();
        let loads = found.iter().all(|diagnostic| diagnostic.is_warning());
        for source in packs.scenes() {
            match source.read(&Limits::default()) {
                Ok(scene) if loads => check_scene(scene, &packs, &mut found),
                Ok(_) => {}
                Err(errors) => found.append(errors),
            }
        }
        found.iter().for_each(|diagnostic| tell(format_args!("{diagnostic}\n")));
        let warnings = found.iter().filter(|diagnostic| diagnostic.is_warning()).count();
        let subject =
            packs.folders.last().map_or("the built-in pack".into(), |folder| folder.display().to_string());
        writeln!(
            std::io::stdout(),
            "{subject}: {}, {}",
            plural(found.len() - warnings, "error"),
            plural(warnings, "warning")
        )?;
        Ok(found.len() == warnings)
    }
}

fn check_scene(scene: Scene, packs: &Packs, found: &mut Diagnostics) {
    match Stage::set_up(scene, packs.builder()) {
        Ok((stage, simulation)) => {
            warn_if_unhandled(simulation.catalogue(), stage.scene.messages_sent(), found)
        }
        Err(Error::Files(errors)) => found.append(errors),
        Err(_) => {}
    }
}
