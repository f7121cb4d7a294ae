//! Pushes solid bodies apart, after everything has moved.
//!
//! A *round* lists contacts, iterations over them, and moves the agents. Only the bodies that it leaves
//! unsettled begin the next.

use glam::{Vec2, Vec3};

use super::RightOfWay;
use super::contact::{Contact, Solid};
use crate::agents::{Agent, Agents, BodyMut};
use crate::motion::truncate;
use crate::senses::parting;
use crate::space::{Grid, Hits, Terrain};
use crate::vehicles::Mover;

/// A pair is listed within this many times the sum of its radii, as pushing one body moves it towards others.
const MARGIN: f32 = 1.15;
/// Even a body that cannot walk leaves an overlap at this many radii a second.
const LEAST_PARTING: f32 = 2.0;
/// A shoved body is taken to go on for this many seconds before it can stop.
const BRAKING_TIME: f32 = 0.2;
const ROUNDS: u8 = 4;
const ITERATIONS: u8 = 8;
/// A crush is never quite at rest, so its contacts take part in only the first few.
const CRUSH_ITERATIONS: u8 = 4;
/// A body can touch no more than this many of its own size, unless they are heaped on one spot.
const MOST_PAIRS: usize = 12;
/// A body of the usual size looks at no more than this many others, and a larger one at more for its area.
const MOST_SEEN: f32 = 32.0;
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

#[derive(Debug, Default)]
pub(crate) struct Contacts {
    solids: Vec<Solid>,
    grid: Grid,
    hits: Hits,
    contacts: Vec<Contact>,
    /// These solids have gone far enough to meet a body that they were not paired with.
    has_strayed: Vec<bool>,
    mover: Mover,
}

impl Contacts {
    /// `rights_of_way` is indexed by rank. Bodies are taken in order of id, so the grid's cells change no result.
    pub fn resolve(&mut self, agents: &mut Agents, rights_of_way: &[RightOfWay], terrain: &Terrain, dt: f32) {
        let solid = |agent: Agent| Solid {
            position: terrain.space.confine(agent.position()),
            velocity: agent.whole_velocity(),
            start: terrain.space.confine(agent.previous_pose().position),
            longest_move: longest_move(agent, dt),
            walked: agent.velocity().length() * dt,
            braced: None,
            rank: agent.rank(),
            radius: agent.radius(),
            give: if agent.is_scripted() { 1.0 / agent.vehicle().mass } else { 0.0 },
            awake_until: 1,
            is_moved: false,
        };
        self.solids.clear();
        let is_solid =
            |agent: Agent| agent.summary().is_solid && !agent.motion().pace.is_far() && agent.is_on_foot();
        agents.awake_by_id(is_solid).for_each(|agent| self.solids.push(solid(agent)));
        self.contacts.clear();
        self.has_strayed.clear();
        self.has_strayed.resize(self.solids.len(), true);
        let mut budget = CONTACT_WORK + CONTACT_WORK_FOR_EACH_BODY * self.solids.len();
        for round in 0..ROUNDS {
            let piled = self.find_contacts(agents, rights_of_way, terrain, round == 0);
            budget = budget.saturating_sub(piled * CONTACT_WORK_FOR_EACH_BODY);
            (0..ITERATIONS).all(|iteration| {
                let parted = self.separate_pairs(iteration, agents, terrain);
                budget = budget.saturating_sub(parted);
                parted > 0 && budget > 0
            });
            if !self.commit(agents, terrain) || budget == 0 {
                break;
            }
        }
    }

    /// Adds the contacts of those that have strayed. Of two that both look, the wider finds the
    /// other, so that one giant does not widen every search. Returns how many are in a pile.
    fn find_contacts(
        &mut self,
        agents: &Agents,
        rights_of_way: &[RightOfWay],
        terrain: &Terrain,
        is_first: bool,
    ) -> usize {
        if !self.has_strayed.contains(&true) {
            return 0;
        }
        let mut piled = 0;
        let mean = self.solids.iter().map(|solid| solid.radius).sum::<f32>() / self.solids.len() as f32;
        self.grid.rebuild(
            self.solids.iter().map(|solid| solid.position),
            (CELL_RADII * mean).max(LEAST_CELL),
            terrain.space,
        );
        // Bodies up to this size wait to be found, unless they have strayed themselves.
        let usual = USUAL_SIZE * mean;
        let looks = |at: u32| self.has_strayed[at as usize] || self.solids[at as usize].radius > usual;
        for (row, &first) in self.grid.indices().iter().enumerate().filter(|(_, first)| looks(**first)) {
            let solid = &self.solids[first as usize];
            let widest = if is_first { solid.radius } else { solid.radius.max(usual) };
            let most = (MOST_SEEN * (solid.radius / usual).max(1.0).powi(2)) as usize;
            self.grid.sample_within(
                solid.position,
                (solid.radius + widest) * MARGIN,
                row as u32,
                most,
                &mut self.hits,
            );
            piled += usize::from(self.hits.ranks().len() >= most);
            let mut alike = 0;
            for second in self.hits.ranks().iter().map(|&row| self.grid.indices()[row as usize]) {
                let other = &self.solids[second as usize];
                let reach = (solid.radius + other.radius) * MARGIN;
                let is_its_to_find = !looks(second) || (solid.radius, second) > (other.radius, first);
                let place = |solid: &Solid| agents.at(solid.rank).position();
                if is_its_to_find
                    && (self.has_strayed[first as usize] || self.has_strayed[second as usize])
                    && solid.position.distance_squared(other.position) < reach * reach
                    && (terrain.ground.is_none() || terrain.is_one_floor(place(solid), place(other)))
                {
                    let [a, b] = [solid, other].map(|solid| (solid, &rights_of_way[solid.rank as usize]));
                    self.contacts.extend(Contact::new([first, second], a, b));
                    alike += usize::from(other.radius > solid.radius / 2.0);
                }
                if alike == MOST_PAIRS {
                    break;
                }
            }
        }
        piled
    }

    /// Goes once over the contacts of the bodies that are awake. Returns how many pairs it has parted.
    #[inline(never)]
    fn separate_pairs(&mut self, iteration: u8, agents: &Agents, terrain: &Terrain) -> usize {
        let parting =
            |a: &Solid, b: &Solid| parting(agents.at(a.rank).id(), agents.at(b.rank).id(), terrain.space);
        let mut parted = 0;
        for contact in
            self.contacts.iter().filter(|contact| !contact.is_in_crush || iteration < CRUSH_ITERATIONS)
        {
            let Ok([a, b]) = self.solids.get_disjoint_mut(contact.solids.map(|at| at as usize)) else {
                continue;
            };
            if a.awake_until.max(b.awake_until) > iteration && contact.separate(a, b, parting) {
                (a.awake_until, b.awake_until) = (iteration + 2, iteration + 2);
                parted += 1;
            }
        }
        parted
    }

    /// Moves the agents to where they were pushed, as far as obstacles allow. Returns whether any
    /// was stopped short, or has strayed.
    fn commit(&mut self, agents: &mut Agents, terrain: &Terrain) -> bool {
        let mut is_unsettled = false;
        for (solid, has_strayed) in self.solids.iter_mut().zip(&mut self.has_strayed) {
            let mut stays_awake = solid.awake_until == ITERATIONS + 1;
            *has_strayed = false;
            if std::mem::take(&mut solid.is_moved) {
                let body = &mut agents.body_mut(solid.rank);
                let gone = solid.start.distance(terrain.space.confine(body.motion.position));
                let most = Vec2::new(solid.longest_move, solid.walked).length().max(gone);
                solid.position = solid.start + truncate(solid.position - solid.start, most);
                let offset = solid.position - terrain.space.confine(body.motion.position);
                let border = border_ahead(terrain, body, offset + solid.velocity * BRAKING_TIME);
                let along_border =
                    |it: Vec3| border.map_or(it, |normal| it - normal * it.dot(normal).min(0.0));
                let offset = along_border(offset);
                solid.velocity = along_border(solid.velocity);
                if offset.is_finite() && solid.velocity.is_finite() {
                    body.set_whole_velocity(solid.velocity);
                    body.motion.velocity = truncate(body.motion.velocity, body.limits.max_speed);
                    let is_stopped = self.mover.move_by(body, offset, terrain) || border.is_some();
                    if body.limits.has_turning_circle {
                        body.motion.velocity =
                            body.motion.velocity.project_onto_normalized(body.motion.heading);
                    }
                    if is_stopped {
                        let back = terrain.space.confine(body.motion.position) - solid.position;
                        solid.braced = back.try_normalize().or(solid.braced);
                    }
                    *has_strayed = offset.length() > solid.radius * (MARGIN - 1.0);
                    stays_awake |= is_stopped || *has_strayed;
                }
                (solid.position, solid.velocity) = (
                    terrain.space.confine(body.motion.position),
                    body.motion.velocity + body.rare.or_none().slide.0,
                );
            }
            solid.awake_until = u8::from(stays_awake);
            is_unsettled |= stays_awake;
        }
        is_unsettled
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

/// Returns how far a body may shove another in this step. One that stands may still walk out of a heap.
fn longest_move(agent: Agent, dt: f32) -> f32 {
    let gone = agent.position().distance(agent.previous_pose().position);
    // The game may have put its body anywhere, so that may clear its whole width.
    if agent.is_scripted() {
        gone.max(agent.limits().unscaled_speed.max(LEAST_PARTING * agent.radius()) * dt)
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
