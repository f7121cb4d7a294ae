//! Solid bodies take turns at a link, keep their distance on it, and wait clear of its ends. Any body waits for a place
//! on a link that is full.
//!
//! Nothing is remembered. Each step works it out again from where the bodies are.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::RightOfWay;
use crate::agents::{Agent, Agents, CROWD};
use crate::navigation::Passage;
use crate::senses::Senses;
use crate::space::{Hits, LinkId, Terrain};

/// A solid body that a link is carrying.
#[derive(Clone, Copy)]
struct Rider {
    rank: u32,
    position: Vec3,
    radius: f32,
    max_speed: f32,
    seconds_left: f32,
}

/// What stops a body from boarding a link.
#[derive(Clone, Copy, PartialEq)]
enum Blockage {
    /// It will pass.
    Traffic,
    /// A body stands on one of the ends, and will not make way.
    Bystander,
}

/// A circle round the end of a link, which one agent must stay out of in this step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KeepClear {
    centre: Vec2,
    radius: f32,
    /// The agent wants this link, and is not only passing by.
    pub is_waiting: bool,
    /// To wait is no use, because a bystander holds the link.
    pub needs_other_way: bool,
}

impl KeepClear {
    /// Returns the velocity nearest to `wished` that stops at the circle, or leaves it.
    pub fn allow(&self, agent: Agent, wished: Vec2) -> Vec2 {
        let offset = agent.position().truncate() - self.centre;
        let onward = agent.heading().truncate() * if self.is_waiting { -1.0 } else { 1.0 };
        let outward = offset.try_normalize().unwrap_or(onward);
        let least = ((self.radius - offset.length()) / CROWD.link_easing_time).min(agent.limits().max_speed);
        wished + outward * (least - wished.dot(outward)).max(0.0)
    }
}

/// These are the bits of either end of a link.
type EndKey = [u32; 3];

fn end_key(point: Vec3) -> EndKey {
    point.to_array().map(f32::to_bits)
}

/// A body that is near the link that it wants.
#[derive(Clone, Copy)]
struct Waiter<'a> {
    agent: Agent<'a>,
    passage: Passage,
    distance: f32,
}

pub(crate) struct LinkTraffic<'a> {
    agents: &'a Agents,
    senses: &'a Senses,
    terrain: &'a Terrain,
    /// The key is where they will land.
    riders: BTreeMap<EndKey, Vec<Rider>>,
    places_taken: FxHashMap<LinkId, u32>,
}

impl<'a> LinkTraffic<'a> {
    pub fn new(agents: &'a Agents, senses: &'a Senses, terrain: &'a Terrain, dt: f32) -> Self {
        let mut traffic =
            Self { agents, senses, terrain, riders: BTreeMap::new(), places_taken: FxHashMap::default() };
        for agent in agents.awake_by_id(|agent| agent.transit().is_some()) {
            if let Some(transit) = agent.transit() {
                let seconds_left = if transit.is_manual {
                    agent.position().distance(transit.to) / agent.limits().unscaled_speed.max(1e-3)
                } else {
                    transit.steps_left as f32 * dt
                };
                traffic.add_rider(agent, transit.place_on, transit.to, seconds_left);
            }
        }
        traffic
    }

    /// Returns whether `agent` may board now. If so, it counts as on the link from then on.
    pub fn try_to_board(&mut self, agent: Agent, passage: Passage) -> bool {
        let may_board = self.blockage(agent, passage).is_none();
        if may_board {
            self.add_rider(agent, Some(passage.id), passage.landing, passage.seconds);
        }
        may_board
    }

    /// Returns the circle that each agent must stay out of, by its rank. Most have none.
    pub fn circles(&self, rights_of_way: &[RightOfWay]) -> FxHashMap<u32, KeepClear> {
        let mut circles = FxHashMap::default();
        for (point, riders) in &self.riders {
            let point = Vec3::from_array(point.map(f32::from_bits));
            let landing_soon = riders.iter().filter(|rider| rider.seconds_left <= CROWD.link_warning_time);
            let Some(widest) = landing_soon.map(|rider| rider.radius).reduce(f32::max) else { continue };
            for agent in self.solids_near(point, CROWD.link_queue_reach * widest) {
                circles.insert(agent.rank(), circle(agent, point, widest));
            }
        }
        for waiters in self.waiters(rights_of_way).values() {
            let widest =
                waiters.iter().map(|waiter| waiter.agent.radius()).fold(CROWD.least_radius, f32::max);
            let next = next_to_board(waiters, widest);
            // Those who go one way do not follow each other for ever, while others wait to go back.
            let is_contested = waiters.iter().any(|waiter| waiter.passage.entry != next.passage.entry);
            let must_empty = is_contested && self.riders.contains_key(&end_key(next.passage.landing));
            let blockage = self.blockage(next.agent, next.passage);
            if next.agent.summary().is_solid
                && is_sudden(next.passage)
                && blockage != Some(Blockage::Bystander)
            {
                // The landing of so quick a link is cleared before anyone boards.
                let in_the_way = self.solids_near(next.passage.landing, CROWD.link_queue_reach * widest);
                for agent in in_the_way.filter(|agent| agent.rank() != next.agent.rank()) {
                    circles.entry(agent.rank()).or_insert(circle(agent, next.passage.landing, widest));
                }
            }
            for waiter in waiters {
                let is_next = waiter.agent.rank() == next.agent.rank();
                let must_wait = if waiter.agent.summary().is_solid {
                    !is_next || must_empty || blockage.is_some()
                } else {
                    let free = self.free_places(waiter.passage) as usize;
                    free < if is_next { 1 } else { waiters.len() }
                };
                if must_wait {
                    let around = circle(waiter.agent, waiter.passage.entry, widest);
                    let needs_other_way = blockage == Some(Blockage::Bystander);
                    circles.insert(
                        waiter.agent.rank(),
                        KeepClear { is_waiting: true, needs_other_way, ..around },
                    );
                }
            }
        }
        circles
    }

    /// Returns the ranks of the riders that must pause, because a body is close ahead on the link or on its landing.
    pub fn held_riders(&self) -> Vec<u32> {
        let must_pause = |rider: &Rider, others: &[Rider]| {
            let agent = self.agents.at(rider.rank);
            let transit = agent.transit()?;
            // A jump cannot stop in the air, and a body that will not leave is shoved aside in the end.
            if transit.arc > 0.0 || transit.is_manual || agent.progress().stalled_for >= CROWD.link_patience {
                return None;
            }
            let next = transit.next_place(rider.position).0;
            let is_near = |position: Vec3, radius: f32| next.distance(position) < rider.radius + radius;
            let is_ahead = |other: &&Rider| other.seconds_left < rider.seconds_left;
            let is_in_the_way = |other: Agent| is_near(other.position(), other.radius());
            let is_held = others.iter().filter(is_ahead).any(|other| is_near(other.position, other.radius))
                || self.solids_near(transit.to, rider.radius).any(is_in_the_way);
            is_held.then_some(rider.rank)
        };
        self.riders.values().flat_map(|all| all.iter().filter_map(|rider| must_pause(rider, all))).collect()
    }

    fn free_places(&self, passage: Passage) -> u32 {
        let taken = self.places_taken.get(&passage.id).copied().unwrap_or(0);
        passage.places.unwrap_or(u32::MAX).saturating_sub(taken)
    }

    fn add_rider(&mut self, agent: Agent, place_on: Option<LinkId>, to: Vec3, seconds_left: f32) {
        if let Some(link) = place_on {
            *self.places_taken.entry(link).or_default() += 1;
        }
        if agent.summary().is_solid {
            let (position, radius, max_speed) = (agent.position(), agent.radius(), agent.limits().max_speed);
            self.riders.entry(end_key(to)).or_default().push(Rider {
                rank: agent.rank(),
                position,
                radius,
                max_speed,
                seconds_left,
            });
        }
    }

    /// Links that join the same two ends have one queue.
    fn waiters(&self, rights_of_way: &[RightOfWay]) -> BTreeMap<[EndKey; 2], Vec<Waiter<'a>>> {
        let mut waiters = BTreeMap::<_, Vec<_>>::new();
        for agent in self.agents.awake_by_id(Agent::is_on_foot) {
            let is_solid = agent.summary().is_solid;
            let wished = rights_of_way[agent.rank() as usize].wished;
            let passages = agent
                .mind()
                .routes
                .iter()
                .filter_map(|route| route.next_passage(self.terrain, agent.access()))
                .filter(|passage| is_solid || passage.places.is_some());
            let mut wanted = passages.filter_map(|passage| {
                let offset = (passage.entry - agent.position()).truncate();
                let distance = offset.length();
                // An agent also keeps routes that it no longer follows.
                let is_bound_there = offset.dot(wished) > CROWD.square_on_cosine * distance * wished.length();
                let is_near = distance <= CROWD.link_queue_reach * agent.radius().max(CROWD.least_radius)
                    && distance <= agent.radius() + CROWD.link_patience * agent.limits().max_speed
                    && self.terrain.is_one_floor(agent.position(), passage.entry);
                (is_bound_there && is_near).then_some(Waiter { agent, passage, distance })
            });
            if let Some(waiter) = wanted.next() {
                let mut ends = [waiter.passage.entry, waiter.passage.landing].map(end_key);
                ends.sort_unstable();
                waiters.entry(ends).or_default().push(waiter);
            }
        }
        waiters
    }

    fn blockage(&self, agent: Agent, passage: Passage) -> Option<Blockage> {
        let is_full = self.free_places(passage) == 0;
        if !agent.summary().is_solid {
            return is_full.then_some(Blockage::Traffic);
        }
        let own = RightOfWay::going_on(agent);
        let others_at =
            |end| self.solids_near(end, agent.radius()).filter(|other| other.rank() != agent.rank());
        let will_not_move = |other: &Agent| !RightOfWay::going_on(*other).will_yield_to(&own);
        // Two that stand on opposite ends would otherwise each wait for the other.
        let is_boarding = |other: &Agent| other.mind().routes.iter().any(|route| route.is_boarding);
        let in_the_way: Vec<_> = others_at(passage.landing)
            .filter(|other| (is_sudden(passage) || will_not_move(other)) && !is_boarding(other))
            .chain(others_at(passage.entry).filter(|other| other.is_idle() && will_not_move(other)))
            .collect();
        if in_the_way.iter().any(|other| other.is_idle() && will_not_move(other)) {
            return Some(Blockage::Bystander);
        }
        let riders_to = |end| self.riders.get(&end_key(end)).into_iter().flatten();
        let is_too_close = |ahead: &Rider| {
            let gap = CROWD.link_headway * (ahead.radius + agent.radius());
            // The one ahead must have time to walk off the landing.
            let lead = if passage.is_manual { f32::INFINITY } else { passage.seconds - ahead.seconds_left };
            ahead.position.distance(agent.position()).min(ahead.position.distance(passage.entry)) < gap
                || lead * ahead.max_speed < 2.0 * gap
        };
        let is_busy = is_full
            || (!in_the_way.is_empty() && agent.progress().stalled_for < CROWD.link_patience)
            || riders_to(passage.entry).next().is_some()
            || riders_to(passage.landing).any(is_too_close);
        is_busy.then_some(Blockage::Traffic)
    }

    /// Returns the solid bodies on the ground whose edges are within `reach` of `point`.
    fn solids_near(&self, point: Vec3, reach: f32) -> impl Iterator<Item = Agent<'a>> {
        let mut hits = Hits::default();
        self.senses.grid.within(point, reach + self.senses.census.widest, u32::MAX, &mut hits);
        let found: Vec<_> = hits.ranks().iter().map(|&rank| self.agents.at(rank)).collect();
        found.into_iter().filter(move |other| {
            other.summary().is_solid
                && other.transit().is_none()
                && other.position().distance(point) < reach + other.radius()
                && self.terrain.is_one_floor(point, other.position())
        })
    }
}

/// Nobody has time to step aside for a body that comes so soon.
fn is_sudden(passage: Passage) -> bool {
    passage.seconds < CROWD.link_warning_time && !passage.is_manual
}

/// Returns how far from an end `agent` waits. `other_radius` is that of the body which needs the room.
fn clearance(agent: Agent, other_radius: f32) -> f32 {
    CROWD.link_clearance * (agent.radius() + other_radius)
}

fn circle(agent: Agent, end: Vec3, other_radius: f32) -> KeepClear {
    let radius = clearance(agent, other_radius);
    KeepClear { centre: end.truncate(), radius, is_waiting: false, needs_other_way: false }
}

/// One that has stepped up to the link keeps its turn. Otherwise the end that has waited longest sends its nearest.
fn next_to_board<'w, 'a>(waiters: &'w [Waiter<'a>], widest: f32) -> &'w Waiter<'a> {
    let nearer = |a: &&Waiter, b: &&Waiter| a.distance.total_cmp(&b.distance);
    let waited = |waiter: &Waiter| waiter.agent.progress().stalled_for;
    let nearest = waiters.iter().min_by(nearer).unwrap_or(&waiters[0]);
    let has_stepped_up = nearest.distance < CROWD.link_step_up * clearance(nearest.agent, widest);
    let longest =
        waiters.iter().fold(nearest, |longest, it| if waited(it) > waited(longest) { it } else { longest });
    let entry = if has_stepped_up { nearest } else { longest }.passage.entry;
    waiters.iter().filter(|waiter| waiter.passage.entry == entry).min_by(nearer).unwrap_or(nearest)
}
