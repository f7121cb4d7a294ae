//! Pushes solid bodies apart, after everything has moved.
//!
//! A *round* lists contacts, iterates over them, and moves the agents. Only the bodies that it leaves
//! unsettled begin the next.

use std::ops::Range;

use glam::Vec3;

use super::RightOfWay;
use super::contact::{Shoved, Solid};
use super::contact_groups::ContactGroups;
use super::contact_search::{ContactSearch, MARGIN, Sizes, SolidCrowd};
use crate::agents::{Agent, Agents, BodyMut};
use crate::lanes::{STRETCH, Workers};
use crate::motion::truncate;
use crate::senses::parting;
use crate::space::{Grid, Sweeper, Terrain};
use crate::vehicles::{Mover, move_in_the_open};

/// Even a body that cannot walk leaves an overlap at this many radii a second.
const LEAST_PARTING: f32 = 2.0;
/// A shoved body is taken to go on for this many seconds before it can stop.
const BRAKING_TIME: f32 = 0.2;
/// Each round has so many iterations. A crush is never quite at rest, so its contacts take part in only the second number of
/// them. With fewer, bodies in a crush begin to shake.
const ROUNDS: [(u8, u8); 4] = [(8, 6), (6, 4), (6, 4), (4, 4)];
/// A step may part this many pairs, and this many more for each body. A crush needs fewer. A body in a pile uses up its
/// share by being there, and goes on in the next step.
const CONTACT_WORK: usize = 30_000;
const CONTACT_WORK_FOR_EACH_BODY: usize = 32;
/// The grid's cells suit a search of this many mean radii, which holds every body that could touch.
const CELL_RADII: f32 = 4.0;
/// They are at least this many metres, since bodies may have no size.
const LEAST_CELL: f32 = 0.01;
/// A body of up to this many mean radii is of the usual size. The excess covers rounding in the mean.
const USUAL_SIZE: f32 = 1.01;
/// Bodies of up to this many times the least radius are small.
const SMALL_SIZE: f32 = 1.5;
/// Radii are added up in this many parts of a metre. Whole numbers have one sum in any order.
const RADIUS_PARTS: f64 = 65_536.0;
/// This many bodies that are next to each other share one glance at the obstacles.
const GLANCE: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Contacts {
    /// These two are in the order of the grid, and have one spare row at the end.
    solids: Vec<Solid>,
    shoved: Vec<Shoved>,
    /// These are the ranks of the bodies that take part.
    ranks: Vec<u32>,
    sizes: Sizes,
    grid: Grid,
    /// There is one for each stretch of the bodies.
    searches: Vec<ContactSearch>,
    /// These are the contacts that are in a crush, and the others.
    crushed: ContactGroups,
    loose: ContactGroups,
    /// These solids have gone far enough to meet a body that they were not paired with.
    has_strayed: Vec<bool>,
    /// No solid is more than this many metres from where the grid has it.
    drift: f32,
    has_braced: bool,
    mover: Mover,
}

impl Contacts {
    /// `rights_of_way` is indexed by rank. Bodies are taken in the order of a grid of their own, so ranks change no result.
    pub fn resolve(
        &mut self,
        agents: &mut Agents,
        rights_of_way: &[RightOfWay],
        terrain: &Terrain,
        dt: f32,
        workers: &Workers,
    ) {
        self.gather(agents, rights_of_way, terrain, dt, workers);
        let mut budget = CONTACT_WORK + CONTACT_WORK_FOR_EACH_BODY * self.ranks.len();
        for (round, (iterations, crush_iterations)) in ROUNDS.into_iter().enumerate() {
            if round == 0 || self.has_strayed.contains(&true) {
                let piled = self.add_contacts((agents, rights_of_way, terrain), round == 0, workers);
                budget = budget.saturating_sub(piled * CONTACT_WORK_FOR_EACH_BODY);
            }
            let id = |solid: u32| agents.at(self.solids[solid as usize].rank).id();
            let parting = |[a, b]: [u32; 2]| parting(id(a), id(b), terrain.space);
            let braced = if self.has_braced { self.solids.as_slice() } else { &[] };
            (0..iterations).all(|iteration| {
                let mut parted = 0;
                if iteration < crush_iterations {
                    parted += self.crushed.separate((iteration, false), &mut self.shoved, braced, &parting);
                }
                parted += self.loose.separate((iteration, true), &mut self.shoved, braced, &parting);
                budget = budget.saturating_sub(parted);
                parted > 0 && budget > 0
            });
            if !self.commit(agents, terrain, iterations) || budget == 0 {
                break;
            }
        }
    }

    /// Lists the bodies that take part.
    fn gather(
        &mut self,
        agents: &Agents,
        rights_of_way: &[RightOfWay],
        terrain: &Terrain,
        dt: f32,
        workers: &Workers,
    ) {
        let (mut least, mut widest, mut parts) = (f32::INFINITY, 0f32, 0u64);
        self.ranks.clear();
        for (_, rank) in rights_of_way.iter().zip(0..).filter(|(own, _)| own.is_solid && !own.is_at_rest) {
            let agent = agents.at(rank);
            if !agent.motion().pace.is_far() && agent.is_on_foot() {
                (least, widest) = (least.min(agent.radius()), widest.max(agent.radius()));
                parts = parts.saturating_add((f64::from(agent.radius()) * RADIUS_PARTS) as u64 + 1);
                self.ranks.push(rank);
            }
        }
        let mean = (parts as f64 / RADIUS_PARTS / self.ranks.len().max(1) as f64) as f32;
        self.sizes = Sizes { usual: USUAL_SIZE * mean, small: widest.min(SMALL_SIZE * least), widest };
        let place = |agent: Agent| terrain.space.confine(agent.position());
        let points = self.ranks.iter().map(|&rank| agents.at(rank)).map(|it| (it.summary().index, place(it)));
        self.grid.rebuild_indexed(points, (CELL_RADII * mean).max(LEAST_CELL), terrain.space);

        self.solids.resize(self.ranks.len() + 1, Solid::default());
        self.shoved.resize(self.ranks.len() + 1, Shoved::default());
        let rows = self.solids.chunks_mut(STRETCH).zip(self.shoved.chunks_mut(STRETCH));
        let ranks = &self.ranks;
        workers.share(rows.zip(self.grid.sources().chunks(STRETCH)), |((solids, shoved), sources)| {
            for ((solid, shoved), &source) in solids.iter_mut().zip(shoved).zip(sources) {
                let agent = agents.at(ranks[source as usize]);
                *solid = Solid {
                    braced: Vec3::ZERO,
                    rank: agent.rank(),
                    radius: agent.radius(),
                    give: if agent.is_scripted() { 1.0 / agent.intent().mass } else { 0.0 },
                    start: terrain.space.confine(agent.previous().position),
                    walked_squared: agent.velocity().length_squared() * dt * dt,
                };
                *shoved = Shoved {
                    position: place(agent),
                    awake_until: 1.0,
                    velocity: agent.whole_velocity(),
                    longest_move_squared: longest_move_squared(agent, dt),
                };
            }
        });
        self.has_strayed.resize(self.ranks.len(), false);
        self.crushed.clear(self.ranks.len());
        self.loose.clear(self.ranks.len());
        (self.drift, self.has_braced) = (0.0, false);
    }

    /// Adds the contacts of all the bodies, or else of those that have strayed. Returns how many are in a pile.
    fn add_contacts(
        &mut self,
        (agents, rights_of_way, terrain): (&Agents, &[RightOfWay], &Terrain),
        is_for_all: bool,
        workers: &Workers,
    ) -> usize {
        let Self { ref grid, ref solids, ref shoved, ref has_strayed, sizes, drift, .. } = *self;
        let crowd = &SolidCrowd { agents, rights_of_way, terrain, grid, solids, shoved, sizes, drift };
        let count = self.ranks.len();
        self.searches.resize_with(count.div_ceil(STRETCH), ContactSearch::default);
        let find = |(number, search): (usize, &mut ContactSearch)| {
            let stretch = number * STRETCH..count.min((number + 1) * STRETCH);
            if is_for_all {
                search.find_all(crowd, stretch)
            } else {
                search.find_strayed(crowd, stretch, has_strayed)
            }
        };
        workers.share(self.searches.iter_mut().enumerate(), find);
        for &(pair, contact) in self.searches.iter().flat_map(|search| &search.contacts) {
            if contact.is_in_crush { &mut self.crushed } else { &mut self.loose }.add(pair, contact);
        }
        self.searches.iter().map(|search| search.piled).sum()
    }

    /// Moves the agents to where they were pushed, as far as obstacles allow. Returns whether any
    /// was stopped short, has strayed, or was still being pushed in the last of the round's `iterations`.
    fn commit(&mut self, agents: &mut Agents, terrain: &Terrain, iterations: u8) -> bool {
        let (mut is_unsettled, mut furthest, count) = (false, 0f32, self.ranks.len());
        self.has_strayed.fill(false);
        for first in (0..count).step_by(GLANCE) {
            let (together, mut is_open) = (first..count.min(first + GLANCE), None);
            for at in together.clone() {
                let awake_until = self.shoved[at].awake_until;
                let mut stays_awake = awake_until == f32::from(iterations + 1);
                if awake_until > 1.0 && self.solids[at].give > 0.0 {
                    let is_open =
                        *is_open.get_or_insert_with(|| self.is_open(at..together.end, agents, terrain));
                    let (is_stopped, gone_squared) = self.shove(at, agents, terrain, is_open);
                    let has_strayed = gone_squared > (self.solids[at].radius * (MARGIN - 1.0)).powi(2);
                    self.has_strayed[at] = has_strayed;
                    furthest = if gone_squared > furthest { gone_squared } else { furthest };
                    stays_awake |= is_stopped || has_strayed;
                }
                self.shoved[at].awake_until = u8::from(stays_awake).into();
                is_unsettled |= stays_awake;
            }
        }
        self.drift += furthest.sqrt();
        is_unsettled
    }

    /// Returns whether it is plain that no obstacle is near the moves of these solids.
    #[inline]
    fn is_open(&self, solids: Range<usize>, agents: &Agents, terrain: &Terrain) -> bool {
        terrain.is_open() || {
            let (mut low, mut high, mut widest) = (Vec3::INFINITY, Vec3::NEG_INFINITY, 0f32);
            for (solid, shoved) in self.solids[solids.clone()].iter().zip(&self.shoved[solids]) {
                let now = agents.at(solid.rank).position();
                low = low.min(now).min(solid.start).min(shoved.position);
                high = high.max(now).max(solid.start).max(shoved.position);
                widest = widest.max(solid.radius);
            }
            Sweeper::is_plainly_free(terrain, [low, high], widest)
        }
    }

    /// Moves one agent. Returns whether it was stopped short, and the square of how far it was to go.
    #[inline(always)]
    fn shove(&mut self, at: usize, agents: &mut Agents, terrain: &Terrain, is_open: bool) -> (bool, f32) {
        let (solid, shoved) = (&mut self.solids[at], &mut self.shoved[at]);
        let body = &mut agents.body_mut(solid.rank);
        let (now, mut aim) = (terrain.space.confine(body.motion.position), shoved.position);
        let (asked, most) =
            (solid.start.distance_squared(aim), shoved.longest_move_squared + solid.walked_squared);
        if asked > most {
            aim =
                solid.start + truncate(aim - solid.start, most.max(solid.start.distance_squared(now)).sqrt());
        }
        let border = border_ahead(terrain, body, aim - now + shoved.velocity * BRAKING_TIME);
        let along_border = |it: Vec3| border.map_or(it, |normal| it - normal * it.dot(normal).min(0.0));
        let (offset, velocity) = (along_border(aim - now), along_border(shoved.velocity));
        let mut outcome = (false, 0.0);
        if offset.length_squared() + velocity.length_squared() < f32::INFINITY {
            body.set_whole_velocity(velocity);
            if body.motion.velocity.length_squared() > body.limits.max_speed.powi(2) {
                body.motion.velocity = truncate(body.motion.velocity, body.limits.max_speed);
            }
            let has_moved = is_open && move_in_the_open(body, offset, terrain);
            let is_stopped = (!has_moved && self.mover.move_by(body, offset, terrain)) || border.is_some();
            if body.limits.has_turning_circle {
                body.motion.velocity = body.motion.velocity.project_onto_normalized(body.motion.heading);
            }
            if is_stopped {
                solid.braced = (terrain.space.confine(body.motion.position) - aim).normalize_or(solid.braced);
                self.has_braced = true;
            }
            outcome = (is_stopped, offset.length_squared());
        }
        shoved.position = terrain.space.confine(body.motion.position);
        shoved.velocity = body.motion.velocity + body.rare.or_none().slide.0;
        outcome
    }
}

/// Returns the normal of the forbidden ground that a shove would take `body` into. People stand firm against that.
#[inline]
fn border_ahead(terrain: &Terrain, body: &BodyMut, offset: Vec3) -> Option<Vec3> {
    let (regions, from) = (&terrain.regions, body.motion.position.as_dvec3());
    if regions.is_empty() || !regions.forbids(from + offset.as_dvec3(), body.details.access()) {
        return None;
    }
    let borders =
        regions.forbidden_borders(from, offset.length().into(), body.details.access(), &mut Vec::new());
    borders.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance)).map(|gap| gap.normal.as_vec3())
}

/// Returns the square of how far a body may shove another in this step. One that stands may still walk out of a heap.
#[inline]
fn longest_move_squared(agent: Agent, dt: f32) -> f32 {
    let gone = agent.position().distance_squared(agent.previous().position);
    // The game may have put its body anywhere, so that may clear its whole width.
    if agent.is_scripted() {
        gone.max((agent.limits().unscaled_speed.max(LEAST_PARTING * agent.radius()) * dt).powi(2))
    } else {
        f32::INFINITY
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, vec2};

    use crate::crowd::test_crowd::{TestCrowd, walker};
    use crate::motion::Vehicle;

    #[test]
    fn a_heap_of_mixed_sizes_comes_apart_about_its_middle() {
        let (mut crowd, mut random) = (TestCrowd::default(), fastrand::Rng::with_seed(1));
        let add = |number| {
            let radius = if number % 40 == 0 { 2.0 } else { 0.2 + 0.3 * random.f32() };
            crowd.add(
                Vehicle { radius, ..walker() },
                vec2(random.f32(), random.f32()) * 9.0,
                Some(Vec2::ZERO),
            )
        };
        let ids: Vec<_> = (0..120).map(add).collect();
        let middle = |crowd: &TestCrowd| ids.iter().map(|&id| crowd.position(id)).sum::<Vec2>() / 120.0;
        let before = middle(&crowd);
        (0..240).for_each(|_| crowd.resolve_contacts());
        assert!(crowd.deepest_overlap() < 0.02, "{}", crowd.deepest_overlap());
        assert!(middle(&crowd).distance(before) < 0.1);
    }

    #[test]
    fn a_row_that_is_squeezed_against_a_wall_moves_away_from_it() {
        let mut crowd = TestCrowd::default();
        crowd.add_wall(vec2(0.0, -9.0), vec2(0.0, 9.0));
        let ids = [0.51, 1.2, 1.9].map(|x| crowd.add(walker(), Vec2::X * x, Some(Vec2::ZERO)));
        (0..30).for_each(|_| crowd.resolve_contacts());
        assert!(crowd.position(ids[0]).x >= 0.5);
        assert!(crowd.deepest_overlap() < 0.02, "{}", crowd.deepest_overlap());
    }

    #[test]
    fn only_solid_bodies_that_overlap_are_moved() {
        let mut crowd = TestCrowd::default();
        let ghost = Vehicle { solid: false, ..walker() };
        let places = [(walker(), 0.0), (walker(), 1.0), (ghost, 1.2), (walker(), 5.0), (walker(), 5.5)];
        let ids = places.map(|(vehicle, x)| crowd.add(vehicle, Vec2::X * x, Some(Vec2::ZERO)));
        crowd.resolve_contacts();
        assert_eq!(ids.map(|id| crowd.position(id).x), [0.0, 1.0, 1.2, 4.975, 5.525], "at walking speed");
        (0..30).for_each(|_| crowd.resolve_contacts());
        assert!((crowd.position(ids[4]).x - 5.75).abs() < 0.01, "{}", crowd.position(ids[4]));
    }
}
