use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Context;
use clap::{ArgGroup, Args, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::findings::{Findings, Proof};
use super::options::Packs;
use super::outputs::cannot_write;
use super::talk::{Misuse, Verdict, short, tell};
use crate::editing::{Drafts, has_edit_on_disk};
use crate::pack::{Limits, check_writable, suggestion, write_whole};
use crate::picture::DialPlot;
use crate::scene::{Scene, SceneSource};
use crate::simulation::{Builder, Simulation};
use crate::tuning::{Aim, Candidate, Dial, Interrupted, Judging, Search, settings};

const LEAST_FRESH_SEEDS: u64 = 12;
/// Each of the picture's lines has this many candidates.
const SWEEP: usize = 9;
const MOST_DIALS: usize = 100;

static SHOULD_STOP: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
#[command(group(ArgGroup::new("aim").required(true)))]
pub(super) struct Tune {
    /// Scene files or names; their `expect` lists are constraints
    #[arg(value_name = "SCENE", required = true)]
    scenes: Vec<PathBuf>,
    /// A key as --set takes it, and its range, as in deer.weights.separation=0..2
    #[arg(long = "vary", value_name = "KEY=LOW..HIGH", required = true)]
    dials: Vec<Dial>,
    /// Make this measure as high as it can be
    #[arg(long, alias = "maximize", value_name = "NAME", group = "aim")]
    maximise: Option<String>,
    /// Make this measure as low as it can be
    #[arg(long, alias = "minimize", value_name = "NAME", group = "aim")]
    minimise: Option<String>,
    /// Bring this measure to a value; it may be repeated
    #[arg(long = "match", value_name = "NAME=VALUE", group = "aim", value_parser = wanted_value)]
    matches: Vec<(String, f64)>,
    /// Candidates to try
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u32).range(1..=1_000_000))]
    runs: u32,
    /// Seeds to judge each on, counting up from the scene's own
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u64).range(1..=10_000))]
    seeds: u64,
    /// Cores to use; results do not depend on it [default: all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=Builder::MOST_THREADS as i64))]
    threads: Option<u16>,
    #[command(flatten)]
    packs: Packs,
    /// Plot the aim against each value (.png)
    #[arg(long, value_name = "FILE", value_parser = png_path)]
    picture: Option<PathBuf>,
    /// Save the values into the behaviour files
    #[arg(long)]
    write: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn wanted_value(text: &str) -> Result<(String, f64), &'static str> {
    let parsed = text
        .rsplit_once('=')
        .and_then(|(name, value)| Some((name.trim().into(), value.trim().parse().ok()?)));
    parsed.filter(|(_, value): &(_, f64)| value.is_finite()).ok_or("write it like pace=1.2")
}

fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    text.to_lowercase().ends_with(".png").then(|| text.into()).ok_or("the name must end in .png")
}

fn measure_names(scenes: &[Scene], aim: &Aim) -> Result<Vec<String>, Misuse> {
    let mut names = Vec::<String>::new();
    for name in scenes.iter().flat_map(Scene::measure_names) {
        names.extend(names.iter().all(|known| known != name).then(|| name.into()));
    }
    match aim.measures().into_iter().find(|aimed| names.iter().all(|name| name != aimed)) {
        Some(name) if names.is_empty() => {
            Err(Misuse(format!("there is no measure `{name}`; give the scene `measures`")))
        }
        Some(name) => Err(Misuse(format!("there is no measure `{name}`; {}", suggestion(name, &names)))),
        None => Ok(names),
    }
}

impl Tune {
    pub fn execute(mut self) -> Verdict {
        self.packs = self.packs.or_nearby(self.scenes.first().map(PathBuf::as_path));
        let known = self.packs.all_scenes();
        let read = |name: &PathBuf| Ok(SceneSource::find(name, &known)?.read(&Limits::default())?);
        let scenes = self.scenes.iter().map(read).collect::<anyhow::Result<Vec<_>>>()?;
        let aim = self.maximise.clone().map(Aim::Maximise).or(self.minimise.clone().map(Aim::Minimise));
        let aim = aim.unwrap_or_else(|| Aim::Match(self.matches.clone()));
        let (measures, builder) = (measure_names(&scenes, &aim)?, || self.packs.builder());
        let judging = Judging::new(scenes, aim, &builder, &SHOULD_STOP)?;
        self.check_before_running(&judging.original)?;

        ctrlc::set_handler(|| SHOULD_STOP.store(true, Ordering::Relaxed))?;
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into()).stack_size(8 << 20);
        pool.build()?.install(|| self.search(&judging, &measures))
    }

    fn check_before_running(&self, original: &Simulation) -> anyhow::Result<()> {
        if self.dials.len() > MOST_DIALS {
            return Err(Misuse(format!("at most {MOST_DIALS} values can be varied at once")).into());
        }
        let [lows, highs] = [0.0, 1.0].map(|share| {
            self.dials.iter().map(|dial| dial.low + (dial.high - dial.low) * share).collect::<Vec<_>>()
        });
        for (index, dial) in self.dials.iter().enumerate() {
            if self.dials[..index].iter().any(|earlier| earlier.path == dial.path) {
                return Err(Misuse(format!("`{}` is varied twice", dial.path)).into());
            }
            for end in [dial.low, dial.high] {
                // An end that contradicts another value may suit some of that one's range.
                let suits = |others: &[f64]| {
                    original
                        .program_with(&[settings(&self.dials, others), vec![dial.setting(end)]].concat())
                        .is_ok()
                };
                if let Err(faults) = original.program_with(&[dial.setting(end)])
                    && !(suits(&lows) || suits(&highs))
                {
                    return Err(Misuse(format!(
                        "cannot vary `{}` from {} to {}:\n{faults}",
                        dial.path, dial.low, dial.high
                    ))
                    .into());
                }
            }
        }
        self.picture.iter().try_for_each(|path| check_writable(path).with_context(|| cannot_write(path)))?;
        if self.write {
            Drafts::new(original, &settings(&self.dials, &lows)).map_err(anyhow::Error::msg)?;
        }
        Ok(())
    }

    fn search(&self, judging: &Judging, measures: &[String]) -> Verdict {
        let style = ProgressStyle::with_template("{wide_bar} {pos} of {len}, {eta} left {msg}")?;
        let bar = ProgressBar::new(self.runs.into()).with_style(style);
        let progress = |Candidate { score, .. }: &Candidate, is_best| {
            bar.inc(1);
            if is_best {
                let note = if score.meets_expectations() { "" } else { " (falls short)" };
                let figure = short(score.figure().map(|figure| figure.mean));
                bar.set_message(format!("| best {} {figure}{note}", judging.aim.label().escape_debug()));
            }
        };
        let (dials, budget, seeds) = (&self.dials[..], self.runs as usize, self.seeds);
        let search = Search { judging, dials, budget, seeds, progress: &progress, tried: Default::default() };
        let found = search.run();
        let best = found.clone().ok().or_else(|| search.leader());
        bar.set_message("| trying the best on fresh seeds");
        let proof = found.and_then(|best| prove(&search, &best)).ok();
        let sweeps = best.as_ref().filter(|_| self.picture.is_some()).map(|best| sweep(&search, best));
        bar.finish_and_clear();

        let best = best.context("stopped before any candidate had been judged")?;
        if let Some(failure) = &best.score.failure {
            anyhow::bail!("every candidate failed, as in:\n{failure}");
        }
        let mut tried = search.tried.lock().clone();
        tried
            .sort_by(|one, other| one.values.partial_cmp(&other.values).unwrap_or(std::cmp::Ordering::Equal));
        let present = dials.iter().map(|dial| dial.value_in(judging.original.program())).collect();
        let findings =
            Findings { aim: &judging.aim, dials, present, measures, tried: &tried, best: &best, proof };
        let is_sound = findings.is_sound() && !SHOULD_STOP.load(Ordering::Relaxed);
        let is_sound = is_sound && !(self.write && findings.is_a_loss());
        // This comes before any printing, which a closed pipe would end.
        let saved = (self.write && is_sound).then(|| self.save(&judging.original, &best));
        let drawn = self.picture.as_deref().zip(sweeps).map(|(path, sweeps)| draw(path, &findings, &sweeps));

        self.report(&findings)?;
        tell(format_args!("Overhead was {:.1}% of the time spent stepping.", 100.0 * judging.overhead()));
        match saved {
            Some(files) => tell(format_args!("Saved {}.", files?.join(", "))),
            None if self.write => tell("Nothing is saved."),
            None => {}
        }
        drawn.transpose()?;
        Ok(is_sound)
    }

    fn save(&self, original: &Simulation, best: &Candidate) -> anyhow::Result<Vec<String>> {
        let settings = settings(&self.dials, &best.values);
        if let Some(edited) = settings.iter().find(|setting| has_edit_on_disk(original, setting)) {
            anyhow::bail!("Nothing is saved, as `{}` was edited during the search.", edited.path);
        }
        if original.read_packs() != *original.files_in_use() {
            tell("The packs were edited during the search. These values were judged without that edit.");
        }
        Drafts::new(original, &settings).and_then(|drafts| drafts.write(original)).map_err(anyhow::Error::msg)
    }

    fn report(&self, findings: &Findings) -> anyhow::Result<()> {
        let mut out = std::io::stdout();
        findings
            .tried
            .iter()
            .find_map(|candidate| candidate.score.failure.as_ref())
            .into_iter()
            .for_each(tell);
        findings.best.score.shortfalls().take(1).for_each(tell);
        if self.json {
            writeln!(out, "{}", findings.as_json())?;
            findings.cautions().iter().for_each(tell);
        } else {
            write!(out, "{}", findings.in_words()?)?;
            findings.cautions().iter().try_for_each(|caution| writeln!(out, "{caution}"))?;
        }
        Ok(())
    }
}

fn prove(search: &Search, best: &Candidate) -> Result<Proof, Interrupted> {
    let offsets = search.seeds_used()..search.seeds_used() + LEAST_FRESH_SEEDS.max(2 * search.seeds);
    let (before, after) =
        (search.judging.score(Vec::new(), offsets.clone())?, search.score(&best.values, offsets.clone())?);
    Ok(Proof { offsets, before, after })
}

/// Returns, for each dial, `best` with that one alone moved. They are empty after an interruption.
fn sweep(search: &Search, best: &Candidate) -> Vec<Vec<Candidate>> {
    let along = |(index, dial): (usize, &Dial)| {
        let moved = |step: usize| {
            let mut values = best.values.clone();
            values[index] = dial.value_at(step as f64 / (SWEEP - 1) as f64);
            Some(Candidate { score: search.score(&values, 0..search.seeds).ok()?, values })
        };
        (0..SWEEP).into_par_iter().filter_map(moved).collect()
    };
    search.dials.iter().enumerate().map(along).collect()
}

fn draw(
    path: &Path,
    &Findings { aim, dials, tried, best, .. }: &Findings,
    sweeps: &[Vec<Candidate>],
) -> anyhow::Result<()> {
    let plot = DialPlot { label: aim.label(), dials, tried, best: &best.values, sweeps };
    plot.encode().and_then(|bytes| Ok(write_whole(path, &bytes)?)).with_context(|| cannot_write(path))
}
