use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::options::Packs;
use super::talk::{Verdict, plural, tell};
use crate::check::warn_if_unhandled;
use crate::pack::{Diagnostics, Limits, Name, is_pack, suggestion};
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
        let scenes: Vec<_> = packs.scenes().iter().map(|source| source.read(&Limits::default())).collect();
        let given: Vec<_> = scenes.iter().flatten().flat_map(Scene::tags_given).collect();
        let (mut found, tags) = packs.builder().allow_all().check_with_tags(&given);
        let loads = found.iter().all(|diagnostic| diagnostic.is_warning());
        for scene in scenes {
            match scene {
                Ok(scene) if loads => check_scene(scene, &packs, &tags, &mut found),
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

fn check_scene(scene: Scene, packs: &Packs, tags: &BTreeSet<String>, found: &mut Diagnostics) {
    for Name { key, place, .. } in scene.tags_counted().filter(|tag| !tags.contains(&tag.key)) {
        found.push(place.warning(format!("no behaviour has the tag `{key}`"), suggestion(key, tags)));
    }
    match Stage::set_up(scene, packs.builder()) {
        Ok((stage, simulation)) => {
            warn_if_unhandled(simulation.catalogue(), stage.scene.messages_sent(), found)
        }
        Err(Error::Files(errors)) => found.append(errors),
        Err(_) => {}
    }
}
