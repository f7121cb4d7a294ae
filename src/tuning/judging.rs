//! Plays candidates in the scenes. The packs are read and compiled once, and each thread keeps its worlds.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::aim::Aim;
use super::score::{Round, Score};
use crate::mind::Event;
use crate::pack::Setting;
use crate::program::Program;
use crate::scene::{Judge, Scene, Stage};
use crate::simulation::{Builder, Error, Simulation};

/// The user has asked to stop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interrupted;

struct WorldPool {
    stage: Stage,
    /// These are worlds that no thread is using. Each keeps its mesh from run to run.
    idle: Mutex<Vec<Simulation>>,
}

pub(crate) struct Judging<'a> {
    /// It never steps, and holds the packs.
    pub original: Simulation,
    pub aim: Aim,
    pools: Vec<WorldPool>,
    builder: &'a (dyn Fn() -> Builder + Sync),
    should_stop: &'a AtomicBool,
    /// These are the time spent in steps and the whole time, summed over all threads.
    times: Mutex<[Duration; 2]>,
}

impl<'a> Judging<'a> {
    pub fn new(
        scenes: Vec<Scene>,
        aim: Aim,
        builder: &'a (dyn Fn() -> Builder + Sync),
        should_stop: &'a AtomicBool,
    ) -> Result<Self, Error> {
        let original = builder().build()?;
        let open = |scene| {
            let (stage, simulation) = Stage::set_up(scene, builder().with_files_of(&original))?;
            Ok(WorldPool { stage, idle: vec![simulation].into() })
        };
        let pools = scenes.into_iter().map(open).collect::<Result<_, Error>>()?;
        Ok(Self { original, aim, pools, builder, should_stop, times: Mutex::default() })
    }

    /// Returns the time that judging has taken besides stepping, as a share of that.
    pub fn overhead(&self) -> f64 {
        let [stepping, all] = *self.times.lock();
        all.saturating_sub(stepping).as_secs_f64() / stepping.as_secs_f64().max(1e-9)
    }

    /// Each scene is played on its own seed plus each of `offsets`.
    pub fn score(&self, settings: Vec<Setting>, offsets: Range<u64>) -> Result<Score, Interrupted> {
        let began = Instant::now();
        let bound = self.original.program_with(&settings);
        self.times.lock()[1] += began.elapsed();
        let program = match bound {
            Ok(program) => program,
            Err(faults) => return Ok(Score { failure: Some(faults.to_string()), ..Score::default() }),
        };
        let runs: Vec<_> =
            offsets.flat_map(|offset| self.pools.iter().map(move |pool| (pool, offset))).collect();
        let runs: Vec<_> =
            runs.into_par_iter().map(|(pool, offset)| self.run(pool, &program, offset)).collect();
        if self.should_stop.load(Ordering::Relaxed) {
            return Err(Interrupted);
        }
        let mut score = Score::default();
        for runs in runs.chunks(self.pools.len()) {
            match runs.iter().cloned().collect() {
                Ok(runs) => score.rounds.push(self.round_of(runs)),
                Err(failure) => _ = score.failure.get_or_insert(failure),
            }
        }
        Ok(score)
    }

    fn round_of(&self, runs: Vec<Round>) -> Round {
        let measures: Vec<_> = runs.iter().flat_map(|run| run.measures.clone()).collect();
        Round {
            figure: self
                .aim
                .figure(&measures.iter().map(|(name, value)| (&**name, *value)).collect::<Vec<_>>()),
            measures,
            severity: runs.iter().map(|run| run.severity).sum(),
            shortfall: runs.into_iter().find_map(|run| run.shortfall),
        }
    }

    fn run(&self, pool: &WorldPool, program: &Arc<Program>, offset: u64) -> Result<Round, String> {
        let (began, idle) = (Instant::now(), pool.idle.lock().pop());
        let another = || (self.builder)().with_files_of(&self.original).allow_all().build();
        let mut simulation = idle.map_or_else(another, Ok).map_err(|error| error.to_string())?;
        let mut stepping = Duration::ZERO;
        simulation.run_program(program.clone()).map_err(|faults| faults.to_string())?;
        let played = self.play(&pool.stage, &mut simulation, offset, &mut stepping);
        simulation.drain_events().for_each(drop);
        pool.idle.lock().push(simulation);
        let mut times = self.times.lock();
        *times = [times[0] + stepping, times[1] + began.elapsed()];
        played
    }

    fn play(
        &self,
        stage: &Stage,
        simulation: &mut Simulation,
        offset: u64,
        stepping: &mut Duration,
    ) -> Result<Round, String> {
        stage
            .restart(simulation, stage.scene.seed.wrapping_add(offset))
            .map_err(|error| error.to_string())?;
        let (mut judge, mut events) = (Judge::new(stage, simulation), Vec::new());
        for _ in (0..stage.scene.steps).take_while(|_| !self.should_stop.load(Ordering::Relaxed)) {
            let began = Instant::now();
            stage.step(simulation).map_err(|fault| fault.to_string())?;
            *stepping += began.elapsed();
            events.clear();
            events.extend(simulation.drain_events());
            if let Some(Event::ScriptError { diagnostic, .. }) =
                events.iter().find(|it| matches!(it, Event::ScriptError { .. }))
            {
                return Err(diagnostic.to_string());
            }
            judge.observe(stage, simulation, &events);
        }
        let mut round = Round::default();
        for (name, value) in judge.measures(stage, simulation) {
            if value.is_none() && self.aim.measures().contains(&name) {
                let file = &stage.scene.file.name;
                return Err(format!(
                    "`{name}` in {file} has no value: it has no agents, or the run ends before its time"
                ));
            }
            round.measures.extend(value.map(|value| (name.into(), value)));
        }
        for shortfall in judge.shortfalls(stage, simulation).into_iter().flatten() {
            round.severity += 1.0 + shortfall.severity;
            round.shortfall.get_or_insert_with(|| shortfall.diagnostic.to_string());
        }
        Ok(round)
    }
}
