//! What an agent can find out in its turn. Each question is charged for the work that it takes.

use glam::Vec3;

use super::explanation::{Purpose, Shape};
use super::output::Mention;
use super::turn::Turn;
use crate::crowd::{Flock, Tag};
use crate::navigation::{Directions, Traveller, directions};
use crate::space::Sweeper;

/// Fuel for trying one piece of an obstacle.
const PIECE: usize = 4;

/// Where a cast met something.
pub(crate) struct Impact {
    pub distance: f64,
    pub normal: Vec3,
    pub point: Vec3,
}

pub(crate) struct NearbyObstacle {
    pub middle: Vec3,
    /// Of a circle that holds it.
    pub radius: f32,
    pub closest: Vec3,
}

impl<'a> Turn<'a> {
    /// An empty name is no filter, and an unknown one matches nobody.
    #[inline]
    pub fn tag(&mut self, name: &[u8]) -> Option<Tag<'a>> {
        if name.is_empty() {
            return None;
        }
        self.charge(name.len() / 16);
        let tag = self.world.senses.tag(name, &self.world.program.tags);
        if tag.is_unknown() {
            // Another pack may supply it, so only `check` remarks on it.
            self.mention(Mention::UnknownTag, name);
        }
        Some(tag)
    }

    /// Whether the agent at `rank` is in the state `name`, at any level.
    pub fn is_in(&mut self, rank: u32, name: &[u8]) -> bool {
        self.charge(name.len() / 16);
        let program = self.world.program;
        let Some(role) = program.role_named(self.world.senses.body(rank).behaviour, name) else {
            self.mention(Mention::UnknownState, name);
            return false;
        };
        self.mind_of(rank).stays.iter().any(|stay| stay.role == role)
    }

    /// The ranks of the others within `radius`.
    #[inline]
    pub fn neighbours(&mut self, radius: f32, tag: Option<Tag>) -> &[u32] {
        let key = Some((radius.to_bits(), tag.map_or([0; 2], Tag::identity)));
        if self.output.search.key != key {
            self.search(radius, tag);
            self.output.search.key = key;
        }
        self.output.queries += 1;
        self.output.neighbours += self.output.search.hits.ranks().len() as u64;
        self.output.search.hits.ranks()
    }

    #[inline(never)]
    fn search(&mut self, radius: f32, tag: Option<Tag>) {
        let senses = self.world.senses;
        let work = senses.neighbours(self.rank(), radius, tag, &mut self.output.search.hits);
        self.charge(work);
        self.output.search.flock = None;
        if senses.uses_grid(tag) {
            self.output.radii.note(radius);
        }
        self.draw(Purpose::Perception, Shape::Circle(self.agent().position, radius));
    }

    /// Sums over the neighbours that lie within `fov`.
    #[inline]
    pub fn flock(&mut self, radius: f32, tag: Option<Tag>, fov: f32) -> Flock {
        let count = self.neighbours(radius, tag).len();
        if let Some((summed_for, flock)) = self.output.search.flock
            && summed_for == fov
        {
            return flock;
        }
        self.charge(count);
        let flock = self.world.senses.flock(self.rank(), self.output.search.hits.ranks(), radius, fov);
        self.output.search.flock = Some((fov, flock));
        flock
    }

    pub fn nearest(&mut self, radius: f32, tag: Option<Tag>) -> Option<u32> {
        // This borrows the last search's buffer.
        self.output.search.key = None;
        let (found, work) = self.world.senses.nearest(self.rank(), radius, tag, &mut self.output.search.hits);
        self.charge(work);
        self.draw(Purpose::Perception, Shape::Circle(self.agent().position, radius));
        found
    }

    /// The others that are within `reach` and not within `searched`, nearest first.
    pub fn ring(&mut self, searched: Option<f32>, reach: f32, tag: Option<Tag>) -> Vec<u32> {
        let (senses, rank) = (self.world.senses, self.rank());
        self.output.search.key = None;
        let work = senses.neighbours_in_any_order(rank, reach, tag, &mut self.output.search.hits);
        let mut ring = self.output.search.hits.ranks().to_vec();
        self.charge(work + 2 * ring.len());
        let squared_distance =
            |other| senses.body(other).position.distance_squared(senses.body(rank).position);
        ring.retain(|&other| searched.is_none_or(|searched| squared_distance(other) > searched * searched));
        ring.sort_by_cached_key(|&other| senses.nearness(rank, other));
        ring
    }

    /// The first obstacle or solid edge that a body of radius `padding` meets.
    pub fn cast(&mut self, from: Vec3, to: Vec3, padding: f64) -> Option<Impact> {
        let start = from.as_dvec3();
        let motion = to.as_dvec3() - start;
        let (hit, tried) = self.world.terrain.cast(start, motion, padding);
        self.charge(10 + tried * PIECE);
        let end = hit.map_or(to, |hit| (start + motion * hit.share).as_vec3());
        self.draw(Purpose::Feeler, Shape::Line(from, end));
        hit.map(|hit| Impact {
            distance: hit.share * motion.length(),
            normal: hit.normal.as_vec3(),
            point: (start + motion * hit.share - hit.normal * padding).as_vec3(),
        })
    }

    /// Whether a body could stand there.
    pub fn is_free(&mut self, point: Vec3, radius: f64) -> bool {
        let mut sweeper = Sweeper::default();
        let is_free = sweeper.is_free(self.world.terrain, point.as_dvec3(), radius);
        self.charge(100 + sweeper.pieces_tried() * PIECE);
        is_free
    }

    /// Nearest first.
    pub fn obstacles(&mut self, radius: f64) -> Vec<NearbyObstacle> {
        let terrain = self.world.terrain;
        let position = self.agent().position.as_dvec3();
        let mut parts = Vec::new();
        terrain.obstacles.near(position, radius.max(0.0), &mut parts);
        self.charge(20 + parts.len() * 40);
        let mut found = Vec::new();
        for parts in parts.chunk_by(|a, b| a.key.0 == b.key.0) {
            let gaps = parts.iter().map(|part| part.piece.gap(position));
            let nearest = gaps.min_by(|a, b| a.distance.total_cmp(&b.distance));
            if let Some(gap) = nearest.filter(|gap| gap.distance <= radius) {
                let (middle, radius) = parts[0].extent;
                let closest = (position - gap.normal * gap.distance).as_vec3();
                found.push((
                    gap.distance,
                    NearbyObstacle { middle: terrain.space.admit(middle), radius, closest },
                ));
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().map(|(_, obstacle)| obstacle).collect()
    }

    /// Which way to go now, or `None` if there is no way. It asks the planner when it needs to.
    pub fn route(&mut self, goal: Vec3) -> Option<Directions> {
        let agent = self.agent();
        let traveller = Traveller {
            position: agent.position,
            radius: agent.vehicle.radius,
            is_stalled: agent.progress.is_stalled(),
            step: self.world.step,
            dt: self.world.dt,
        };
        let (found, change) = directions(self.world.terrain, &self.mind().routes, &traveller, goal);
        self.charge(100);
        if let Some(change) = change {
            change.apply(&mut self.mind_mut().routes);
        }
        if let Some(found) = found {
            self.draw(Purpose::Route, Shape::Point(found.corner));
        }
        found
    }
}
