use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Context;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::options::{Packs, Threads};
use super::{Misuse, Verdict, announce, plural, tell};
use crate::crowd::AgentId;
use crate::inspector::Picture;
use crate::pack::{Limits, suggestion};
use crate::scene::{SceneSource, Stage, explain_step, write_step};
use crate::script::Event;
use crate::simulation::{Builder, Simulation};

#[derive(Args)]
pub(super) struct Run {
    /// A scene file, or a built-in scene's name
    scene: PathBuf,
    #[command(flatten)]
    packs: Packs,
    /// Steps to take in this run [default: the scene's]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Seconds in a step [default: the scene's]
    #[arg(long, value_name = "S", value_parser = step_length)]
    dt: Option<f64>,
    /// Seed for everything random [default: the scene's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    /// Write every step as a line of JSON; - is stdout
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Draw the run with trails (.png), or animate it (.gif)
    #[arg(long, value_name = "FILE", value_parser = picture_path)]
    picture: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Show, step by step, why an agent moved; give its name or its id
    #[arg(long, value_name = "AGENT")]
    explain: Option<String>,
    /// Reload scripts and behaviours, but not the scene, when their files change
    #[arg(long)]
    watch: bool,
    /// Take steps no faster than the clock
    #[arg(long)]
    realtime: bool,
    /// Save the state at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Start from a save of this scene
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

fn step_length(text: &str) -> Result<f64, String> {
    let (least, most) = Builder::DT.into_inner();
    text.parse()
        .ok()
        .filter(|dt| Builder::DT.contains(dt))
        .ok_or(format!("give seconds, from {least} to {most}"))
}

fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_known = [".png", ".gif"].iter().any(|extension| text.to_lowercase().ends_with(extension));
    is_known.then(|| text.into()).ok_or("the name must end in .png or .gif")
}

fn cannot(verb: &str, path: &Path) -> String {
    format!("cannot {verb} {}", path.display())
}

impl Run {
    pub fn execute(self) -> Verdict {
        let (stage, mut simulation) = self.set_up()?;
        simulation.watched =
            self.explain.as_ref().map(|name| find_agent(name, &stage, &simulation)).transpose()?;
        let steps = self.steps.unwrap_or(stage.scene.steps);
        let traces_to_stdout = self.trace.as_ref().is_some_and(|path| path == "-");
        let mut trace = self.trace.as_deref().map(open_trace).transpose()?;
        // Words must not get in among the JSON.
        let mut words: Box<dyn Write> = if self.json || traces_to_stdout {
            Box::new(std::io::stderr())
        } else {
            Box::new(std::io::stdout())
        };
        let mut picture = self.picture.as_deref().map(|path| Picture::new(path, steps, &simulation));
        let bar = if traces_to_stdout || self.explain.is_some() {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(steps)
        };
        bar.set_style(ProgressStyle::with_template("{wide_bar} step {pos} of {len}, {eta} left")?);

        let (began, mut is_broken) = (Instant::now(), false);
        for done in 0..=steps {
            if done > 0 {
                if self.realtime {
                    std::thread::sleep(
                        Duration::from_secs_f64(done as f64 * simulation.dt())
                            .saturating_sub(began.elapsed()),
                    );
                }
                stage.step(&mut simulation)?;
                bar.inc(1);
            }
            let events: Vec<_> = simulation.drain_events().collect();
            for event in events
                .iter()
                .filter(|event| !matches!(event, Event::StateChanged { .. } | Event::Emitted { .. }))
            {
                is_broken =
                    matches!(event, Event::ReloadFailed { .. }) || (is_broken && *event != Event::Reloaded);
                bar.suspend(|| announce(event));
            }
            trace.iter_mut().try_for_each(|trace| write_step(trace, &stage, &simulation, &events))?;
            simulation
                .watched
                .iter()
                .try_for_each(|&id| explain_step(&mut words, &simulation, id, &events))?;
            picture.iter_mut().for_each(|picture| picture.record(&simulation));
        }
        bar.finish_and_clear();

        if let Some(path) = &self.save {
            simulation.save_to(path).with_context(|| cannot("write", path))?;
        }
        if let Some((picture, path)) = picture.zip(self.picture.as_ref()) {
            picture.write(path, &simulation).with_context(|| cannot("write", path))?;
        }
        if self.json {
            writeln!(std::io::stdout(), "{}", summary(&simulation))?;
        } else if !traces_to_stdout {
            writeln!(words, "{}", summary_in_words(&simulation))?;
        }
        Ok(simulation.telemetry().script_errors == 0 && !is_broken)
    }

    fn set_up(&self) -> anyhow::Result<(Stage, Simulation)> {
        let packs = self.packs.clone().or_nearby(Some(&self.scene));
        let mut scene = SceneSource::find(&self.scene, &packs.all_scenes())?.read(&Limits::default())?;
        (scene.dt, scene.seed) = (self.dt.unwrap_or(scene.dt), self.seed.unwrap_or(scene.seed));
        let (stage, mut simulation) =
            Stage::set_up(scene, packs.builder().watch(self.watch).threads(self.threads.threads.into()))?;
        if let Some(path) = &self.resume {
            let save = std::fs::read(path).with_context(|| cannot("read", path))?;
            simulation.load(&save).with_context(|| cannot("resume from", path))?;
            let (saved, staged) = (simulation.state.agents.next_id, stage.agents_spawned());
            if saved != staged {
                tell(format_args!(
                    "warning: the save began with {saved} agents, and the scene with {staged}: is it another scene's?"
                ));
            }
            let (dt, seed) = (simulation.dt(), simulation.state.seed);
            if self.dt.is_some_and(|asked| asked != dt) || self.seed.is_some_and(|asked| asked != seed) {
                return Err(Misuse(format!(
                    "a save keeps its own --dt and --seed, which here are {dt} and {seed}"
                ))
                .into());
            }
        }
        Ok((stage, simulation))
    }
}

fn open_trace(path: &Path) -> anyhow::Result<BufWriter<Box<dyn Write>>> {
    let file = || File::create(path).with_context(|| cannot("write", path));
    Ok(BufWriter::with_capacity(
        1 << 16,
        if path == "-" { Box::new(std::io::stdout()) } else { Box::new(file()?) },
    ))
}

fn find_agent(name: &str, stage: &Stage, simulation: &Simulation) -> Result<AgentId, Misuse> {
    let id = stage.ids_named(name).and_then(|mut ids| ids.next()).or(name.parse().ok()).map(AgentId);
    id.filter(|&id| simulation.agent(id).is_ok()).ok_or_else(|| {
        let hint = stage.names().next().map_or("give an id".into(), |_| suggestion(name, stage.names()));
        Misuse(format!("there is no agent `{name}` to explain; {hint}"))
    })
}

fn summary(simulation: &Simulation) -> serde_json::Value {
    let telemetry = simulation.telemetry();
    let per_agent_step = |time: Duration| time.as_nanos() as f64 / telemetry.agent_steps.max(1) as f64;
    let table = |(name, time): (&str, Duration)| (name.to_owned(), json!(per_agent_step(time)));
    json!({
        "steps": telemetry.steps,
        "agents": simulation.agent_count(),
        "hash": format!("{:016x}", simulation.hash()),
        "ns_per_agent_step": per_agent_step(telemetry.stepping()),
        "mean_neighbours": telemetry.neighbours as f64 / telemetry.queries.max(1) as f64,
        "corrections": telemetry.corrections,
        "stalled": telemetry.stalls,
        "script_errors": telemetry.script_errors,
        "queries": telemetry.queries,
        "routes": telemetry.routes,
        "ns_per_pass": telemetry.passes().map(table).collect::<serde_json::Map<_, _>>(),
        "ns_per_recipe": telemetry.recipes().map(table).collect::<serde_json::Map<_, _>>(),
    })
}

fn summary_in_words(simulation: &Simulation) -> String {
    let telemetry = simulation.telemetry();
    let count = |count: u64, noun| plural(count as usize, noun);
    format!(
        "{} of {} at {:.3} ms each: {}, {}, {}. Hash {:016x}.",
        count(telemetry.steps, "step"),
        plural(simulation.agent_count(), "agent"),
        telemetry.stepping().as_secs_f64() * 1e3 / telemetry.steps.max(1) as f64,
        count(telemetry.corrections, "correction"),
        count(telemetry.stalls, "stall"),
        count(telemetry.script_errors, "script error"),
        simulation.hash()
    )
}
