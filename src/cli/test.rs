use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::options::{Packs, Stepping};
use super::talk::{Verdict, announce, describe, plural, tell};
use crate::pack::{Limits, folders_named};
use crate::scene::{Judge, Scene, SceneSource, Stage};
use crate::simulation::Builder;

#[derive(Args)]
pub(super) struct Test {
    /// Scene files, built-in names or folders [default: the pack's scenes/]
    #[arg(value_name = "SCENE or DIR")]
    scenes: Vec<PathBuf>,
    /// Judge each scene on this many seeds, counting up from its own
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    #[command(flatten)]
    packs: Packs,
    #[command(flatten)]
    stepping: Stepping,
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
            let builder = || self.stepping.apply(packs.builder());
            let outcome =
                judge_on_seeds(source, self.seeds, builder).inspect_err(|error| tell(describe(error)));
            let name = source.name();
            match &outcome {
                Ok(Outcome { expectations, failed_seeds }) if failed_seeds.is_empty() => {
                    let seeds =
                        if self.seeds > 1 { format!(", {} seeds", self.seeds) } else { String::new() };
                    writeln!(out, "ok      {name} ({}{seeds})", plural(*expectations, "expectation"))?;
                    continue;
                }
                Ok(Outcome { failed_seeds, .. }) if self.seeds > 1 => {
                    let seeds: Vec<_> = failed_seeds.iter().map(u64::to_string).collect();
                    let count = plural(seeds.len(), "seed");
                    writeln!(out, "FAILED  {name} on {count} of {}: {}", self.seeds, seeds.join(", "))?;
                }
                _ => writeln!(out, "FAILED  {name}")?,
            }
            failed += 1;
        }
        writeln!(out, "{} passed, {failed} failed", runs.len() - failed)?;
        Ok(failed == 0)
    }
}

struct Outcome {
    expectations: usize,
    failed_seeds: Vec<u64>,
}

fn judge_on_seeds(
    source: &SceneSource,
    seeds: u64,
    builder: impl Fn() -> Builder,
) -> anyhow::Result<Outcome> {
    let mut outcome = Outcome { expectations: 0, failed_seeds: Vec::new() };
    for offset in 0..seeds {
        let mut scene = source.read(&Limits::default())?;
        scene.seed = scene.seed.wrapping_add(offset);
        let seed = scene.seed;
        match judge(scene, builder())? {
            Some(count) => outcome.expectations = count,
            None => outcome.failed_seeds.push(seed),
        }
    }
    Ok(outcome)
}

/// Returns how many expectations the scene has, if it meets them all and no script fails.
fn judge(scene: Scene, builder: Builder) -> anyhow::Result<Option<usize>> {
    let (stage, mut simulation) = Stage::set_up(scene, builder)?;
    let mut judge = Judge::new(&stage, &simulation);
    for _ in 0..stage.scene.steps {
        stage.step(&mut simulation)?;
        let events: Vec<_> = simulation.drain_events().collect();
        events.iter().for_each(announce);
        judge.observe(&stage, &simulation, &events);
    }
    let shortfalls = judge.shortfalls(&stage, &simulation);
    shortfalls.iter().flatten().for_each(|shortfall| tell(&shortfall.diagnostic));
    let is_well = shortfalls.iter().all(Option::is_none) && simulation.telemetry().script_errors == 0;
    Ok(is_well.then_some(shortfalls.len()))
}
