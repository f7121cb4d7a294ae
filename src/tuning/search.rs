//! Chooses the candidates: a scattering, then CMA-ES from the best of those, and then a final between the
//! leaders on more seeds, as the best of many on a few seeds is partly the luckiest.

use std::ops::Range;

use cmaes::{CMAESOptions, DVector};
use parking_lot::Mutex;
use rayon::iter::{IntoParallelIterator, IntoParallelRefMutIterator, ParallelIterator};

use super::dial::{Dial, settings};
use super::judging::{Interrupted, Judging};
use super::score::Score;
use crate::agents::Random;

/// The optimiser's range goes this far beyond each end, so that an end can be hit exactly.
const MARGIN: f64 = 0.05;
const MOST_FINALISTS: usize = 12;
/// The final uses this many seeds for each that a candidate gets.
const FINAL_SEEDS: u64 = 3;

#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    /// There is one for each dial.
    pub values: Vec<f64>,
    pub score: Score,
}

pub(crate) struct Search<'a> {
    pub judging: &'a Judging<'a>,
    pub dials: &'a [Dial],
    /// This many candidates may be tried.
    pub budget: usize,
    /// Each candidate is played on this many seeds.
    pub seeds: u64,
    /// Told of each candidate as it is judged, and whether it is the best so far.
    pub progress: &'a (dyn Fn(&Candidate, bool) + Sync),
    /// The best is first, and the rest are in no fixed order.
    pub tried: Mutex<Vec<Candidate>>,
}

/// The optimiser knows no bounds, so its line is folded back and forth over the range.
fn folded(coordinate: f64) -> f64 {
    let width = 1.0 + 2.0 * MARGIN;
    let along = (coordinate + MARGIN).rem_euclid(2.0 * width);
    (along.min(2.0 * width - along) - MARGIN).clamp(0.0, 1.0)
}

impl Search<'_> {
    /// The offsets of the seeds that it uses begin at 0, and end here.
    pub fn seeds_used(&self) -> u64 {
        self.seeds * (1 + FINAL_SEEDS)
    }

    pub fn score(&self, values: &[f64], offsets: Range<u64>) -> Result<Score, Interrupted> {
        self.judging.score(settings(self.dials, values), offsets)
    }

    /// Ties go by the values, so that the order in which threads finish never shows.
    fn order(&self, one: &Candidate, other: &Candidate) -> std::cmp::Ordering {
        let key = |it: &Candidate| it.score.rank(&self.judging.aim);
        key(one)
            .total_cmp(&key(other))
            .then_with(|| one.values.partial_cmp(&other.values).unwrap_or(std::cmp::Ordering::Equal))
    }

    /// Returns the best on the seeds that all have had.
    pub fn leader(&self) -> Option<Candidate> {
        self.tried.lock().first().cloned()
    }

    fn judge(&self, values: Vec<f64>) -> Result<Candidate, Interrupted> {
        let candidate = Candidate { score: self.score(&values, 0..self.seeds)?, values };
        let mut tried = self.tried.lock();
        let is_best = tried.first().is_none_or(|best| self.order(&candidate, best).is_lt());
        tried.push(candidate.clone());
        if is_best {
            let last = tried.len() - 1;
            tried.swap(0, last);
        }
        (self.progress)(&candidate, is_best);
        Ok(candidate)
    }

    fn judge_all(&self, all: Vec<Vec<f64>>) -> Result<Vec<Candidate>, Interrupted> {
        all.into_par_iter().map(|values| self.judge(values)).collect()
    }

    fn values_at(&self, point: impl IntoIterator<Item = f64>) -> Vec<f64> {
        self.dials.iter().zip(point).map(|(dial, coordinate)| dial.value_at(folded(coordinate))).collect()
    }

    fn left(&self) -> usize {
        self.budget.saturating_sub(self.tried.lock().len())
    }

    /// `count` candidates, of which each dial has one in every `count`th of its range.
    fn scattered(&self, count: usize, random: &mut Random) -> Vec<Vec<f64>> {
        let mut column = |_| {
            let mut shares: Vec<_> =
                (0..count).map(|at| (random.unit(), (at as f64 + random.unit()) / count as f64)).collect();
            shares.sort_by(|a, b| a.0.total_cmp(&b.0));
            shares
        };
        let columns: Vec<_> = self.dials.iter().map(&mut column).collect();
        (0..count).map(|row| self.values_at(columns.iter().map(|column| column[row].1))).collect()
    }

    /// Runs CMA-ES until it has settled, or only `reserve` candidates are left. It returns the middle of each
    /// generation, which under noise is a better guess than any member.
    fn evolve(&self, start: &[f64], population: usize, reserve: usize) -> Result<Vec<Vec<f64>>, Interrupted> {
        let start: Vec<_> = self.dials.iter().zip(start).map(|(dial, &value)| dial.share_of(value)).collect();
        let interruption = Mutex::new(Ok(()));
        let objective = |point: &DVector<f64>| match self.judge(self.values_at(point.iter().copied())) {
            Ok(candidate) => candidate.score.rank(&self.judging.aim),
            Err(interrupted) => {
                *interruption.lock() = Err(interrupted);
                f64::NAN
            }
        };
        let options = CMAESOptions::new(start, 0.25).population_size(population).tol_x(2e-4).tol_x_up(20.0);
        let mut middles = Vec::new();
        if let Ok(mut optimiser) = options.seed(self.left() as u64).build(&objective) {
            while self.left() >= population + reserve {
                let has_settled = optimiser.next_parallel().is_some();
                middles.push(self.values_at(optimiser.mean().iter().copied()));
                if has_settled {
                    break;
                }
            }
        }
        interruption.into_inner().map(|()| middles)
    }

    /// Returns the best candidate, with its score on all the seeds that it has had.
    pub fn run(&self) -> Result<Candidate, Interrupted> {
        let (mut random, program) = (Random::new(0), self.judging.original.program());
        let present =
            |dial: &Dial| dial.value_in(program).filter(|value| (dial.low..=dial.high).contains(value));
        let present = self.dials.iter().map(|dial| present(dial).unwrap_or(dial.value_at(0.5))).collect();
        let scattering = self.scattered(self.budget / 10, &mut random);
        let first = self.judge_all([present].into_iter().chain(scattering).collect())?.swap_remove(0);

        let usual = 4 + (3.0 * libm::log(self.dials.len() as f64)) as usize;
        let (population, reserve) = (usual.max(self.budget / 40).min(4 * usual), (self.budget / 30).min(4));
        let (mut start, mut middles) = (self.leader().unwrap_or(first.clone()).values, Vec::new());
        while self.left() >= population + reserve {
            let found = self.evolve(&start, population, reserve)?;
            if found.is_empty() {
                break;
            }
            middles.extend(found.into_iter().rev().take(reserve));
            start = self.scattered(1, &mut random).swap_remove(0);
        }
        middles.truncate(self.left().min(MOST_FINALISTS / 2));
        let mut finalists = self.judge_all(middles)?;
        self.judge_all(self.scattered(self.left(), &mut random))?;

        let mut tried = self.tried.lock().clone();
        tried.sort_by(|one, other| self.order(one, other));
        tried.dedup_by(|one, other| one.values == other.values);
        tried.retain(|it| finalists.iter().all(|finalist| finalist.values != it.values));
        let mut batches = tried.chunks((self.budget / 20).clamp(1, MOST_FINALISTS / 2));
        finalists.extend_from_slice(batches.next().unwrap_or_default());
        let mut best = self.winner_of(finalists)?.unwrap_or(first);
        // The leaders may all fail on their further seeds, where a plainer candidate would not.
        let soundness = |it: &Candidate| (it.score.failure.is_none(), it.score.meets_expectations());
        while let Some(batch) = batches.next().filter(|batch| soundness(&batch[0]) > soundness(&best)) {
            let rival = self.winner_of(batch.into())?;
            best = rival.filter(|rival| self.order(rival, &best).is_lt()).unwrap_or(best);
        }
        Ok(best)
    }

    fn winner_of(&self, mut finalists: Vec<Candidate>) -> Result<Option<Candidate>, Interrupted> {
        finalists.par_iter_mut().try_for_each(|finalist| {
            finalist.score.extend(self.score(&finalist.values, self.seeds..self.seeds_used())?);
            Ok(())
        })?;
        Ok(finalists.into_iter().min_by(|one, other| self.order(one, other)))
    }
}
