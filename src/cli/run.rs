use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use clap::Args;

use super::explaining::{Explaining, words};
use super::options::{Packs, Stepping, step_bar};
use super::outputs::{OutputFiles, Outputs, cannot_write};
use super::summary;
use super::talk::{Misuse, Verdict, announce, describe, tell};
use crate::agents::AgentId;
use crate::mind::Event;
use crate::pack::{Limits, check_writable, suggestion};
use crate::scene::{Judge, SceneSource, Show};
use crate::simulation::{AgentRef, STEP_LENGTHS};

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
    stepping: Stepping,
    #[command(flatten)]
    files: OutputFiles,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Record the run, for `replay` and `diff`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    explaining: Explaining,
    /// Reload files when they change; a changed scene starts again
    #[arg(long)]
    watch: bool,
    /// Take steps no faster than the clock
    #[arg(long)]
    realtime: bool,
    /// Start from a save of this scene
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

fn step_length(text: &str) -> Result<f64, String> {
    let (least, most) = STEP_LENGTHS.into_inner();
    text.parse()
        .ok()
        .filter(|dt| STEP_LENGTHS.contains(dt))
        .ok_or(format!("give seconds, from {least} to {most}"))
}

/// How playing a scene came to an end.
enum Ending {
    /// `is_up_to_date` says whether it ran the packs and the scene that are now on disk.
    Finished { is_up_to_date: bool, judge: Judge },
    /// Its file has changed, and this is the new one.
    Replaced(Box<Show>),
}

impl Run {
    pub fn execute(mut self) -> Verdict {
        self.packs = self.packs.or_nearby(Some(&self.scene));
        let mut show = self.open(SceneSource::find(&self.scene, &self.packs.all_scenes())?)?;
        self.resume(&mut show)?;
        self.choose_agent_to_explain(&mut show)?;
        self.record.iter().try_for_each(|path| check_writable(path).with_context(|| cannot_write(path)))?;
        let mut outputs = self.files.open()?;
        let (is_up_to_date, judge) = loop {
            match self.play(&mut show, &mut outputs)? {
                Ending::Finished { is_up_to_date, judge } => break (is_up_to_date, judge),
                Ending::Replaced(next) => show = *next,
            }
        };
        let was_recorded = self.record.is_none() || show.simulation.is_recording();
        show.simulation.stop_recording()?;
        let is_recorded = show.simulation.drain_events().inspect(announce).count() == 0 && was_recorded;
        let simulation = &show.simulation;
        let measures = judge.measures(&show.stage, simulation);
        let are_all_written = outputs.finish(simulation);
        if self.json {
            writeln!(std::io::stdout(), "{}", summary::as_json(simulation, &measures))?;
        } else if !self.files.use_stdout() {
            writeln!(std::io::stdout(), "{}", summary::in_words(simulation, &measures))?;
        }
        if let Some(name) = self.explaining.agent.filter(|_| simulation.explained_agent().is_none()) {
            return Err(Misuse(format!("there was no agent `{name}` to explain in this run")).into());
        }
        Ok(simulation.telemetry().script_errors == 0 && is_up_to_date && are_all_written && is_recorded)
    }

    fn open(&self, source: SceneSource) -> anyhow::Result<Show> {
        let mut scene = source.read(&Limits::default())?;
        scene.dt = self.dt.unwrap_or(scene.dt);
        scene.seed = self.seed.unwrap_or(scene.seed);
        let show = Show::open(source, scene, self.stepping.apply(self.packs.builder().watch(self.watch)))?;
        show.simulation.misplaced_files().iter().for_each(tell);
        Ok(show)
    }

    fn resume(&self, Show { stage, simulation, .. }: &mut Show) -> anyhow::Result<()> {
        let Some(path) = &self.resume else { return Ok(()) };
        let save = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        simulation.load(&save).with_context(|| format!("cannot resume from {}", path.display()))?;
        let (saved, staged) = (simulation.ids_given(), stage.roster.first_agents());
        let is_stranger =
            |agent: AgentRef| agent.id().0 >= staged && agent.label().is_none() && !agent.is_offspring();
        if saved < staged || simulation.agents().any(is_stranger) {
            tell(format_args!(
                "warning: the save began with {saved} agents, and the scene with {staged}: is it another scene's?"
            ));
        }
        let (dt, seed) = (simulation.dt(), simulation.seed());
        if self.dt.is_some_and(|asked| asked != dt) || self.seed.is_some_and(|asked| asked != seed) {
            return Err(Misuse(format!(
                "a save keeps its own --dt and --seed, which here are {dt} and {seed}"
            ))
            .into());
        }
        Ok(())
    }

    fn choose_agent_to_explain(&self, Show { stage, simulation, .. }: &mut Show) -> Result<(), Misuse> {
        let Some(name) = &self.explaining.agent else { return Ok(()) };
        let by_id = || simulation.agent(AgentId(name.parse().ok()?)).ok();
        let id = stage.roster.members(name, simulation).next().or_else(by_id).map(|agent| agent.id());
        let is_id_to_come = name.parse().is_ok_and(|id: u64| id >= simulation.ids_given());
        if id.is_none() && !is_id_to_come && !stage.roster.can_grow(name) {
            let names = || stage.roster.names();
            let hint = names().next().map_or("give an id".into(), |_| suggestion(name, names()));
            return Err(Misuse(format!("there is no agent `{name}` to explain; {hint}")));
        }
        simulation.explain(id).map_err(|gone| Misuse(gone.to_string()))
    }

    fn play(&self, show: &mut Show, outputs: &mut Outputs) -> anyhow::Result<Ending> {
        let steps = self.steps.unwrap_or(show.stage.scene.steps);
        let mut words = words(self.json || self.files.use_stdout());
        let bar = step_bar(steps, self.files.use_stdout() || self.explaining.agent.is_some())?;
        show.simulation.trace_lines(self.explaining.lines);
        if let Some(path) = &self.record {
            show.simulation.record_with_names(path, show.stage.roster.groups().into())?;
        }
        outputs.begin(steps, &show.simulation);
        let began = Instant::now();
        let mut are_packs_broken = false;
        let mut judge = Judge::of_measures(&show.stage, &show.simulation);
        for done in 0..=steps {
            if done > 0 {
                if self.realtime {
                    let due = Duration::from_secs_f64(done as f64 * show.simulation.dt());
                    std::thread::sleep(due.saturating_sub(began.elapsed()));
                }
                show.stage.step(&mut show.simulation)?;
                bar.inc(1);
            }
            let events: Vec<_> = show.simulation.drain_events().collect();
            for event in &events {
                match event {
                    Event::StateChanged { .. } | Event::Emitted { .. } => continue,
                    Event::ReloadFailed { .. } => are_packs_broken = true,
                    Event::Reloaded => are_packs_broken = false,
                    _ => {}
                }
                bar.suspend(|| announce(event));
            }
            if done > 0 {
                judge.observe(&show.stage, &show.simulation, &events);
            }
            outputs.record(&show.stage.roster, &show.simulation, &events)?;
            if show.simulation.explained_agent().is_none() {
                // The timeline may have spawned it by now.
                self.choose_agent_to_explain(show)?;
            }
            self.explaining.write(&mut words, &show.stage.roster, &show.simulation, &events)?;
            if show.should_reopen(&events)
                && let Some(next) = bar.suspend(|| self.reopen(show))
            {
                bar.finish_and_clear();
                // The next scene is recorded into the same file.
                show.simulation.stop_recording()?;
                return Ok(Ending::Replaced(Box::new(next)));
            }
        }
        bar.finish_and_clear();
        Ok(Ending::Finished { is_up_to_date: !are_packs_broken && show.wanted.is_none(), judge })
    }

    fn reopen(&self, show: &Show) -> Option<Show> {
        let reopened = self.open(show.wanted.clone()?).and_then(|mut next| {
            self.choose_agent_to_explain(&mut next)?;
            Ok(next)
        });
        match &reopened {
            Ok(_) => tell("reloaded the scene, which starts again"),
            Err(error) => {
                tell(format_args!("{}\nnot reloaded: the last good scene is still running", describe(error)))
            }
        }
        reopened.ok()
    }
}
