use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::options::{Packs, is_pack};
use super::{Verdict, plural, tell};
use crate::pack::{Diagnostics, Limits};
use crate::scene::Stage;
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
            let staged = source.read(&Limits::default()).and_then(|scene| {
                match loads.then(|| Stage::set_up(scene, packs.builder())) {
                    Some(Err(Error::Files(found))) => Err(found),
                    _ => Ok(()),
                }
            });
            found.append(staged.err().unwrap_or_else(Diagnostics::default));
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
