//! Pushes solid bodies apart, after everything has moved.

use std::cmp::Ordering;

use glam::Vec3;

use super::senses::parting;
use super::{Agent, Mover, Standing};
use crate::motion::truncate;
use crate::space::{Grid, Hits, Terrain};

/// Overlap that is let be, as a share of the two radii. Resting bodies then stay at rest.
const SLACK: f32 = 0.004;
/// Pairs are listed this much before they touch, as pushing one body moves it towards others.
const MARGIN: f32 = 1.15;
const ROUNDS: usize = 4;
const SWEEPS: usize = 8;
/// A body can touch no more than this many of its own size, unless they are heaped on one spot.
const MOST_PAIRS: usize = 24;
/// Bodies that meet dead on are pushed this far sideways, for each unit apart.
const SLIP: f32 = 0.7;
/// A body with the right of way is moved at most this share of what the other is.
const FIRMNESS: f32 = 0.05;

#[derive(Clone, Copy, Debug)]
struct Solid {
    index: usize,
    position: Vec3,
    velocity: Vec3,
    radius: f32,
    /// One over the mass. Zero for a body that the host moves.
    give: f32,
    /// It cannot be pushed against this unit vector, as a wall is there. Zero if it is free.
    braced: Vec3,
    is_moved: bool,
}

impl Solid {
    /// How it moves for a unit push along `direction`, if it gives by 1.
    #[inline]
    fn yielding(&self, direction: Vec3) -> Vec3 {
        direction - self.braced * direction.dot(self.braced).min(0.0)
    }
}

/// Tilts the `normal`, from `b` to `a`, of a shove that is nearly dead on. Otherwise one body
/// would drive the other along ahead of it.
#[inline]
fn glancing(normal: Vec3, a: &Solid, b: &Solid) -> Vec3 {
    let shove = if (a.velocity + b.velocity).dot(normal) > 0.0 { b.velocity } else { -a.velocity };
    let Some(along) = shove.try_normalize().filter(|along| along.dot(normal) > 0.7) else { return normal };
    let left = Vec3::Z.cross(along);
    (normal + left * SLIP.copysign(normal.dot(left))).normalize()
}

#[derive(Debug, Default)]
pub(crate) struct Contacts {
    solids: Vec<Solid>,
    grid: Grid,
    hits: Hits,
    /// With the first's firmness against the second.
    pairs: Vec<(u32, u32, Ordering)>,
    mover: Mover,
}

impl Contacts {
    /// `standing_of` takes an index among `agents`.
    pub fn resolve<'a>(
        &mut self,
        agents: &mut [Agent],
        standing_of: impl Fn(usize) -> &'a Standing,
        terrain: &Terrain,
        dt: f32,
    ) {
        let solid = |(index, agent): (usize, &Agent)| {
            let &Agent { position, velocity, vehicle, .. } = agent;
            let give = if agent.scripted { 1.0 / vehicle.mass } else { 0.0 };
            (vehicle.solid && agent.transit.is_none()).then_some(Solid {
                index,
                position: terrain.space.admit(position),
                velocity,
                radius: vehicle.radius,
                give,
                braced: Vec3::ZERO,
                is_moved: false,
            })
        };
        self.solids.clear();
        self.solids.extend(agents.iter().enumerate().filter_map(solid));
        for _ in 0..ROUNDS {
            self.find_pairs(agents, &standing_of, terrain);
            let sweeps = (0..SWEEPS).take_while(|_| self.separate(agents, terrain)).count();
            if sweeps == 0 || (!self.commit(agents, terrain, dt) && sweeps < SWEEPS) {
                break;
            }
        }
    }

    /// The wider body of each pair finds it, so one giant does not widen every search.
    fn find_pairs<'a>(
        &mut self,
        agents: &[Agent],
        standing_of: impl Fn(usize) -> &'a Standing,
        terrain: &Terrain,
    ) {
        let mean = self.solids.iter().map(|solid| solid.radius).sum::<f32>() / self.solids.len() as f32;
        self.grid.rebuild(
            self.solids.iter().map(|solid| solid.position),
            (4.0 * mean).max(0.01),
            terrain.space,
        );
        self.pairs.clear();
        for (rank, &first) in self.grid.order().iter().enumerate() {
            let solid = &self.solids[first as usize];
            self.grid.within(solid.position, 2.0 * solid.radius * MARGIN, rank as u32, &mut self.hits);
            let mut alike = 0;
            for second in self.hits.ranks().iter().map(|&rank| self.grid.order()[rank as usize]) {
                let other = &self.solids[second as usize];
                let reach = (solid.radius + other.radius) * MARGIN;
                if (solid.radius, second) > (other.radius, first)
                    && solid.position.distance_squared(other.position) < reach * reach
                    && (terrain.ground.is_none()
                        || terrain.is_one_floor(agents[solid.index].position, agents[other.index].position))
                {
                    self.pairs.push((
                        first,
                        second,
                        standing_of(solid.index).firmness(standing_of(other.index)),
                    ));
                    alike += usize::from(other.radius > solid.radius / 2.0);
                }
                if alike == MOST_PAIRS {
                    break;
                }
            }
        }
    }

    /// One sweep over the pairs. Returns whether any overlapped.
    fn separate(&mut self, agents: &[Agent], terrain: &Terrain) -> bool {
        let mut overlapped = false;
        for &(first, second, firmness) in &self.pairs {
            let Ok([a, b]) = self.solids.get_disjoint_mut([first as usize, second as usize]) else {
                continue;
            };
            let (offset, touching) = (a.position - b.position, (a.radius + b.radius) * (1.0 - SLACK));
            if offset.length_squared() >= touching * touching || a.give + b.give == 0.0 {
                continue;
            }
            let distance = offset.length();
            let normal = if distance > 1e-6 * touching {
                glancing(offset / distance, a, b)
            } else {
                parting(agents[a.index].id, agents[b.index].id, terrain.space)
            };
            let (a_gives, b_gives) = match firmness {
                Ordering::Greater if b.give > 0.0 => (a.give.min(FIRMNESS * b.give), b.give),
                Ordering::Less if a.give > 0.0 => (a.give, b.give.min(FIRMNESS * a.give)),
                _ => (a.give, b.give),
            };
            let (a_yields, b_yields) = (a.yielding(normal) * a_gives, b.yielding(-normal) * b_gives);
            // The floor keeps a body that is pinned to a wall from shooting out along it.
            let give = (a_yields - b_yields).dot(normal).max(
                0.25 * (a_gives + b_gives).min(4.0 * a_gives.min(b_gives).max(1e-3 * a_gives.max(b_gives))),
            );
            let (push, stop) = (
                (a.radius + b.radius - distance) / give,
                (b.velocity - a.velocity).dot(normal).max(0.0) / give,
            );
            for (solid, yields) in [(a, a_yields), (b, b_yields)] {
                solid.position += yields * push;
                solid.velocity += yields * stop;
                solid.is_moved |= solid.give > 0.0;
            }
            overlapped = true;
        }
        overlapped
    }

    /// Moves the agents to where they were pushed, as far as obstacles allow. Returns whether any
    /// was stopped short, or went far enough to meet a body that it was not paired with.
    fn commit(&mut self, agents: &mut [Agent], terrain: &Terrain, dt: f32) -> bool {
        let mut is_unsettled = false;
        for solid in self.solids.iter_mut().filter(|solid| solid.is_moved) {
            let agent = &mut agents[solid.index];
            let motion = solid.position - terrain.space.admit(agent.position);
            if motion.is_finite() && solid.velocity.is_finite() {
                agent.velocity = truncate(solid.velocity, agent.drive(dt).max_speed);
                let is_stopped = self.mover.shift(agent, motion, terrain);
                if agent.vehicle.turning_radius > 0.0 {
                    agent.velocity = agent.velocity.project_onto_normalized(agent.heading);
                }
                if is_stopped {
                    solid.braced =
                        (terrain.space.admit(agent.position) - solid.position).normalize_or(solid.braced);
                    is_unsettled = true;
                }
                is_unsettled |= motion.length() > solid.radius * (MARGIN - 1.0);
            }
            solid.position = terrain.space.admit(agent.position);
            (solid.velocity, solid.is_moved) = (agent.velocity, false);
        }
        is_unsettled
    }
}
