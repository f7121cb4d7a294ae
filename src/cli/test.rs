use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::options::{Packs, Threads};
use super::talk::{Verdict, announce, describe, plural, tell};
use crate::pack::{Limits, folders_named};
use crate::scene::{Judge, SceneSource, Stage};
use crate::simulation::Builder;

#[derive(Args)]
pub(super) struct Test {
    /// Scene files, built-in names or folders [default: the pack's scenes/]
    #[arg(value_name = "SCENE or DIR")]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    packs: Packs,
    #[command(flatten)]
    threads: Threads,
}

impl Test {
    pub fn execute(self) -> Verdict {
        let scenes_in = |path: &Path| folders_named(path, &["scenes"]).pop().unwrap_or(path.into());
        let mut runs = Vec::new();
        for path in self.scenes.iter().map(|path| scenes_in(path)) {
            let packs = self.packs.clone().or_nearby(Some(&path));
            let sources = if path.is_dir() {
                SceneSource::all_in(&path)
            } else {
                vec![SceneSource::find(&path, &packs.all_scenes())?]
            };
            anyhow::ensure!(!sources.is_empty(), "there are no scenes in {}", path.display());
            runs.extend(sources.into_iter().map(|source| (source, packs.clone())));
        }
        if self.scenes.is_empty() {
            let packs = self.packs.or_nearby(None);
            let sources = packs.scenes();
            anyhow::ensure!(
                !sources.is_empty(),
                "there are no scenes in the pack's `scenes` folder; name a scene or a folder"
            );
            runs.extend(sources.into_iter().map(|source| (source, packs.clone())));
        }

        let (mut failed, mut out) = (0, std::io::stdout());
        for (source, packs) in &runs {
            let met =
                judge(source, packs.builder().threads(self.threads.threads.into())).unwrap_or_else(|error| {
                    tell(describe(&error));
                    None
                });
            match met {
                Some(count) => writeln!(out, "ok      {} ({})", source.name(), plural(count, "expectation"))?,
                None => writeln!(out, "FAILED  {}", source.name())?,
            }
            failed += usize::from(met.is_none());
        }
        writeln!(out, "{} passed, {failed} failed", runs.len() - failed)?;
        Ok(failed == 0)
    }
}

/// How many expectations the scene has, if it meets them all and no script fails.
fn judge(source: &SceneSource, builder: Builder) -> anyhow::Result<Option<usize>> {
    let (stage, mut simulation) = Stage::set_up(source.read(&Limits::default())?, builder)?;
    let mut judge = Judge::new(&stage, &simulation);
    for _ in 0..stage.scene.steps {
        stage.step(&mut simulation)?;
        let events: Vec<_> = simulation.drain_events().collect();
        events.iter().for_each(announce);
        judge.observe(&simulation, &events);
    }
    let failures = judge.failures();
    failures.iter().for_each(tell);
    Ok((failures.is_empty() && simulation.telemetry().script_errors == 0).then_some(judge.count()))
}
