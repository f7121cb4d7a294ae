//! The same workloads with no scripts: a flock in plain Rust, the Circle on dodgy_2d, and the horde on rapier2d.

use std::borrow::Cow;
use std::process::{Command, Stdio};

use moonsteer::glam::{Vec2, Vec3};

use crate::workloads::{TIMED, WARM_UP, best, scatter, seconds, side};

/// Points by square cell.
struct Cells {
    size: f32,
    across: usize,
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Cells {
    fn new(side: f32, size: f32) -> Self {
        let across = (side / size) as usize + 1;
        Self { size, across, starts: vec![0; across * across + 1], members: Vec::new() }
    }

    fn cell(&self, point: Vec2) -> [usize; 2] {
        (point / self.size).to_array().map(|at| (at as usize).min(self.across - 1))
    }

    fn fill(&mut self, points: &[Vec2]) {
        self.starts.fill(0);
        self.members.resize(points.len(), 0);
        for &point in points {
            let [x, y] = self.cell(point);
            self.starts[y * self.across + x] += 1;
        }
        (1..self.starts.len()).for_each(|at| self.starts[at] += self.starts[at - 1]);
        for (index, &point) in (0..).zip(points) {
            let [x, y] = self.cell(point);
            self.starts[y * self.across + x] -= 1;
            self.members[self.starts[y * self.across + x] as usize] = index;
        }
    }

    /// Calls `visit` with each other point within a cell's size of the one at `index`.
    fn around(&self, points: &[Vec2], index: usize, mut visit: impl FnMut(usize, Vec2)) {
        let [x, y] = self.cell(points[index]);
        for row in (y.saturating_sub(1)..self.across.min(y + 2)).map(|row| row * self.across) {
            let run = self.starts[row + x.saturating_sub(1)] as usize
                ..self.starts[row + self.across.min(x + 2)] as usize;
            for other in self.members[run].iter().map(|&other| other as usize) {
                let offset = points[other] - points[index];
                if offset.length_squared() <= self.size * self.size && other != index {
                    visit(other, offset);
                }
            }
        }
    }
}

/// Nanoseconds for each agent-step, by the rule of `own_flock.lua`.
pub fn flock(count: usize) -> f64 {
    let (mut positions, mut velocities): (Vec<_>, Vec<_>) = scatter(count).unzip();
    let (mut cells, mut forces) = (Cells::new(side(count), 5.0), vec![Vec2::ZERO; count]);
    let mut step = || {
        cells.fill(&positions);
        for (index, force) in forces.iter_mut().enumerate() {
            let (mut others, [mut away, mut velocity, mut towards]) = (0.0, [Vec2::ZERO; 3]);
            cells.around(&positions, index, |other, offset| {
                others += 1.0;
                away -= offset / offset.length_squared().max(1e-9);
                velocity += velocities[other];
                towards += offset;
            });
            let [away, align, towards] =
                [away, velocity / others - velocities[index], towards].map(Vec2::normalize_or_zero);
            *force = (4.0 * away + 2.0 * align + 2.0 * towards).clamp_length_max(8.0);
        }
        for ((position, velocity), force) in positions.iter_mut().zip(&mut velocities).zip(&forces) {
            *velocity = (*velocity + *force / 60.0).clamp_length_max(4.0);
            *position += *velocity / 60.0;
            *position -= (*position / side(count)).floor() * side(count);
        }
    };
    (0..WARM_UP).for_each(|_| step());
    let time = seconds(|| (0..TIMED).for_each(|_| step()));
    std::hint::black_box(positions);
    time * 1e9 / (TIMED * count) as f64
}

pub fn ring() -> Vec<Vec2> {
    (0..250u8)
        .map(|number| Vec2::from_angle(f32::from(number) * std::f32::consts::TAU / 250.0) * 200.0)
        .collect()
}

/// Nanoseconds for each agent-step, and the steps until all have arrived.
pub fn circle() -> (f64, usize) {
    let theirs = |vector: Vec2| dodgy_2d::Vec2::from_array(vector.to_array());
    let (starts, middle) = (ring(), Vec2::splat(240.0));
    let mut positions: Vec<_> = starts.iter().map(|&start| middle + start).collect();
    let agent = |&position| dodgy_2d::Agent {
        position: theirs(position),
        velocity: dodgy_2d::Vec2::ZERO,
        radius: 1.5,
        avoidance_responsibility: 1.0,
    };
    let mut agents: Vec<_> = positions.iter().map(agent).collect();
    let options =
        dodgy_2d::AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 10.0, obstacle_time_horizon: 10.0 };
    let (mut cells, mut near, mut chosen, mut steps) = (Cells::new(480.0, 15.0), Vec::new(), Vec::new(), 0);
    let time = seconds(|| {
        while steps < 6000
            && positions.iter().zip(&starts).any(|(position, &start)| position.distance(middle - start) > 1.5)
        {
            cells.fill(&positions);
            let mut others = Vec::new();
            for (index, agent) in agents.iter().enumerate() {
                near.clear();
                cells.around(&positions, index, |other, offset| {
                    near.push((offset.length_squared().to_bits(), other))
                });
                if near.len() > 10 {
                    near.select_nth_unstable(10);
                }
                others.clear();
                others.extend(near.iter().take(10).map(|&(_, other)| Cow::Borrowed(&agents[other])));
                let preferred = (middle - starts[index] - positions[index]).clamp_length_max(1.0);
                chosen.push(agent.compute_avoiding_velocity(
                    &others,
                    &[],
                    theirs(preferred),
                    2.0,
                    0.25,
                    &options,
                ));
            }
            for ((agent, position), velocity) in agents.iter_mut().zip(&mut positions).zip(chosen.drain(..)) {
                (agent.position, agent.velocity) = (agent.position + velocity * 0.25, velocity);
                *position = agent.position.to_array().into();
            }
            steps += 1;
        }
    });
    (time * 1e9 / (steps * 250) as f64, steps)
}

/// Returns the nanoseconds for each agent-step of `crates/rapier_peer`, and where its circles end.
pub fn rapier_horde(starts: &[Vec3], steps: usize) -> (f64, Vec<Vec3>) {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--release", "--package", "rapier_peer", "--", &steps.to_string()])
        .args(starts.iter().flat_map(|start| [start.x, start.y]).map(|number| number.to_string()))
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let numbers: Vec<f32> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let ends = numbers[1..].chunks(2).map(|place| Vec2::from_slice(place).extend(0.0));
    (f64::from(numbers[0]) * 1e9 / (steps * starts.len()) as f64, ends.collect())
}

/// Returns F, which is the seconds that one step of the plain flock takes with 10,000 agents.
pub fn flock_step() -> f64 {
    best(|| [flock(10_000)])[0] * 1e-5
}
