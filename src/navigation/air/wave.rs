//! A search through the cubes from one end of a flight towards the other.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::cubes::{Contents, Cube, Cubes};
use super::sounding::Air;

/// The distance that is left counts this many times over. Far fewer cubes are then tried, and tightening wins back most of
/// the length that is lost.
const HASTE: f64 = 2.5;
/// A line is tried with this share of the radius, because its ends may just touch a wall.
pub(super) const NEARLY: f64 = 0.999;

/// A place that the wave has come to.
struct Reached {
    point: DVec3,
    cost: f64,
    earlier: usize,
}

/// A cube beside one that has been reached. It is entered along `axis`, from its `side`.
#[derive(Clone, Copy)]
struct Step {
    from: usize,
    cube: Cube,
    axis: usize,
    side: i64,
}

pub(super) enum Progress {
    Searching,
    /// The way runs from the wave's aim back to its origin.
    Found(Vec<DVec3>),
    Exhausted,
}

pub(super) struct Wave {
    aim: DVec3,
    reached: Vec<Reached>,
    closed: FxHashSet<Cube>,
    steps: Vec<Step>,
    /// Each has the bits of an estimate, and an index into `steps`.
    open: BinaryHeap<Reverse<(u64, usize)>>,
    /// This is the index of the place that is nearest to the aim.
    nearest: usize,
}

impl Wave {
    pub fn new(cubes: &Cubes, origin: DVec3, aim: DVec3) -> Self {
        let (reached, (closed, steps, open)) =
            (vec![Reached { point: origin, cost: 0.0, earlier: 0 }], Default::default());
        let mut wave = Self { aim, reached, closed, steps, open, nearest: 0 };
        let cube = cubes.finest_at(origin);
        wave.add(cubes, Step { from: 0, cube, axis: 0, side: 1 });
        wave.spread_from(cubes, cube);
        wave
    }

    fn add(&mut self, cubes: &Cubes, step: Step) {
        let Reached { point, cost, .. } = self.reached[step.from];
        let best = cubes.nearest_in(step.cube, self.aim);
        let estimate = cost + point.distance(best) + HASTE * best.distance(self.aim);
        self.open.push(Reverse((estimate.to_bits(), self.steps.len())));
        self.steps.push(step);
    }

    /// Adds the six cubes round the one that was reached last.
    fn spread_from(&mut self, cubes: &Cubes, reached: Cube) {
        for (axis, way) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
            let mut cube = reached;
            cube.place[axis] += way;
            if !self.closed.contains(&cube) {
                self.add(cubes, Step { from: self.reached.len() - 1, cube, axis, side: -way });
            }
        }
    }

    /// Returns the way from a place back to the origin.
    fn way_back(&self, place: usize) -> impl Iterator<Item = DVec3> {
        std::iter::successors(Some(place), |&at| (at > 0).then(|| self.reached[at].earlier))
            .map(|at| self.reached[at].point)
    }

    pub fn nearest_way(&self) -> Vec<DVec3> {
        self.way_back(self.nearest).collect()
    }

    /// Goes on from the place `from` to `point`, if that line is clear.
    fn go(&mut self, air: &mut Air, from: usize, point: DVec3) -> Option<usize> {
        let Reached { point: start, cost, .. } = self.reached[from];
        // Either end may be close to a wall.
        let radius = if from == 0 || point == self.aim { air.radius } else { air.sought };
        let more = air.is_clear(start, point, radius * NEARLY).then(|| air.cost(start, point));
        let cost = cost + more.filter(|more| more.is_finite())?;
        if point.distance(self.aim) < self.reached[self.nearest].point.distance(self.aim) {
            self.nearest = self.reached.len();
        }
        self.reached.push(Reached { point, cost, earlier: from });
        Some(self.reached.len() - 1)
    }

    /// Tries the most promising cube.
    pub fn advance(&mut self, air: &mut Air, cubes: &mut Cubes) -> Progress {
        let Some(Reverse((_, index))) = self.open.pop() else { return Progress::Exhausted };
        let step = self.steps[index];
        air.work += 2;
        match cubes.whole(air, step.cube) {
            (cube, Contents::Split) => {
                cube.eighths_on(step.axis, step.side).for_each(|cube| self.add(cubes, Step { cube, ..step }))
            }
            (cube, Contents::Open(point)) if !self.closed.contains(&cube) => {
                // Between a large cube and a small one, the straight line may cut through a third.
                let by_the_door = |wave: &mut Self, air: &mut Air| {
                    let door = cubes.nearest_in(step.cube, wave.reached[step.from].point);
                    let door = air.ease(door, air.room())?;
                    let at_door = wave.go(air, step.from, door)?;
                    wave.go(air, at_door, point)
                };
                let Some(place) = self.go(air, step.from, point).or_else(|| by_the_door(self, air)) else {
                    return Progress::Searching;
                };
                self.closed.insert(cube);
                self.spread_from(cubes, cube);
                let is_close = cubes.nearest_in(cube, self.aim).distance(self.aim) <= 2.0 * cubes.side(cube);
                let may_be_best = is_close || (place == self.nearest && air.terrain.regions.is_empty());
                if let Some(end) = may_be_best.then(|| self.go(air, place, self.aim)).flatten() {
                    return Progress::Found(self.way_back(end).collect());
                }
            }
            _ => {}
        }
        Progress::Searching
    }
}
