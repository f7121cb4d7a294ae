//! What an agent can find out in its turn. Each question is charged for the work that it takes.

use glam::Vec3;

use super::explanation::{Explanation, Purpose, Shape};
use super::output::Mention;
use super::turn::Turn;
use super::world::World;
use crate::agents::Tag;
use crate::lanes::{Column, Mask};
use crate::senses::Flock;
use crate::space::{Impact, Space, Terrain};

/// Trying one piece of an obstacle costs this much fuel.
const PIECE: usize = 4;
/// Measuring the gap to one piece, and listing its obstacle, costs this much fuel.
const NEARBY_PIECE: usize = 40;
/// Finding a level's ground at one place costs this much fuel.
const GROUND: usize = 20;

/// Listing one agent costs this much fuel.
pub(super) const LISTED: usize = 3;

pub(crate) struct NearbyObstacle {
    pub middle: Vec3,
    /// This is the radius of a circle that holds the obstacle.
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
        let mut tag = self.world.senses.tag(name, &self.world.program.tags);
        tag.spots = self.world.agents.spots().tagged(name);
        if tag.is_unknown() {
            // Another pack may supply it, so only `check` remarks on it.
            self.mention(Mention::UnknownTag, name);
        }
        Some(tag)
    }

    /// Returns the ranks of the others within `radius`, or of the `most` nearest of those.
    #[inline]
    pub fn neighbours(&mut self, radius: f32, tag: Option<Tag>, most: usize) -> &[u32] {
        let key = Some((radius.to_bits(), tag.map(Tag::identity).unwrap_or_default(), most));
        if self.output.search.key != key {
            self.search(radius, tag, most);
            self.output.search.key = key;
        }
        let (uses_grid, found) = (self.world.senses.uses_grid(tag), self.output.search.hits.ranks().len());
        // Compiled code comes here for spots, and the VM may then make the same call again.
        if tag.is_none_or(|tag| tag.spots.is_none()) {
            self.count_queries(&Column::Same(radius), Mask::only(self.lane()), uses_grid, found);
        }
        self.output.search.hits.ranks()
    }

    /// Notes searches that have `found` so many in all, for telemetry and for the size of the next step's cells.
    #[inline]
    pub fn count_queries(&mut self, radii: &Column<f32>, lanes: Mask, uses_grid: bool, found: usize) {
        self.output.queries += lanes.count() as u64;
        self.output.neighbours += found as u64;
        match radii {
            _ if !uses_grid => {}
            Column::Same(radius) => self.output.radii.note(*radius, lanes.count() as u64),
            Column::Each(radii) => lanes.iter().for_each(|lane| self.output.radii.note(radii.get(lane), 1)),
        }
    }

    #[inline(never)]
    fn search(&mut self, radius: f32, tag: Option<Tag>, most: usize) {
        let senses = self.world.senses;
        let (rank, hits) = (self.rank(), &mut self.output.search.hits);
        let mut work = senses.neighbours(rank, radius, tag, most, hits);
        if tag.is_some_and(|tag| tag.spots.is_some()) {
            work += senses.add_spots(self.world.agents, rank, (radius, tag, most), hits);
            hits.sort_by_key(|other| senses.body(other).id);
        }
        self.charge(work);
        self.output.search.flock = None;
        self.draw(Purpose::Perception, Shape::Circle(self.agent().position(), radius));
    }

    /// Sums over the neighbours that lie within `fov`, and are on its floor.
    #[inline]
    pub fn flock(&mut self, radius: f32, tag: Option<Tag>, fov: f32, most: usize) -> Flock {
        self.neighbours(radius, tag, most);
        if let Some((summed_for, flock)) = self.output.search.flock
            && summed_for == fov
        {
            return flock;
        }
        let others = std::mem::take(&mut self.output.search.hits);
        let flock = self.sum_up(others.ranks(), radius, fov);
        (self.output.search.hits, self.output.search.flock) = (others, Some((fov, flock)));
        flock
    }

    /// Does what [`flock`](Self::flock) does, for neighbours that have been found.
    #[inline]
    pub fn sum_up(&mut self, others: &[u32], radius: f32, fov: f32) -> Flock {
        self.charge(others.len());
        let World { senses, terrain, .. } = self.world;
        if terrain.ground.is_none() {
            return senses.flock(self.rank(), others, radius, fov);
        }
        let position = self.agent().position();
        let is_on_its_floor = |&other: &u32| terrain.is_one_floor(position, senses.body(other).position);
        let on_its_floor: Vec<_> = others.iter().copied().filter(is_on_its_floor).collect();
        self.charge((others.len() - on_its_floor.len()) * GROUND);
        senses.flock(self.rank(), &on_its_floor, radius, fov)
    }

    pub fn nearest(&mut self, radius: f32, tag: Option<Tag>) -> Option<u32> {
        // This borrows the last search's buffer.
        self.output.search.key = None;
        let (senses, rank, hits) = (self.world.senses, self.rank(), &mut self.output.search.hits);
        let work = senses.nearest(rank, radius, tag, hits)
            + senses.add_spots(self.world.agents, rank, (radius, tag, 1), hits);
        let found = hits.ranks().first().copied();
        self.charge(work);
        self.draw(Purpose::Perception, Shape::Circle(self.agent().position(), radius));
        found
    }

    /// Returns the others that are within `reach` and not within `searched`, nearest first.
    pub fn ring(&mut self, searched: Option<f32>, reach: f32, tag: Option<Tag>) -> Vec<u32> {
        let (senses, rank) = (self.world.senses, self.rank());
        self.output.search.key = None;
        let hits = &mut self.output.search.hits;
        let work = senses.neighbours_in_any_order(rank, reach, tag, hits)
            + senses.add_spots(self.world.agents, rank, (reach, tag, usize::MAX), hits);
        let mut ring = self.output.search.hits.ranks().to_vec();
        self.charge(work + 2 * ring.len());
        let squared_distance =
            |other| senses.body(other).position.distance_squared(senses.body(rank).position);
        ring.retain(|&other| searched.is_none_or(|searched| squared_distance(other) > searched * searched));
        ring.sort_by_cached_key(|&other| senses.nearness(rank, other));
        ring
    }

    /// Returns the ranks of those whose target is the agent at `leader`, in order of id.
    pub fn followers(&mut self, leader: u32, tag: Option<Tag>) -> Vec<u32> {
        let world = self.world;
        let followers = world.followers_of(world.senses.body(leader).id);
        self.charge(LISTED * followers.len());
        followers
            .filter(|&it| tag.is_none_or(|tag| tag.includes(it, world.senses.body(it).behaviour)))
            .collect()
    }

    /// Returns whether nothing stands in the line between two points.
    pub fn sees(&mut self, from: Vec3, to: Vec3) -> bool {
        let (sees, tried) = self.world.terrain.sees(from, to, self.agent().access());
        self.charge(tried * PIECE + self.fuel_to_follow(from, to));
        self.draw(if sees { Purpose::Perception } else { Purpose::Feeler }, Shape::Line(from, to));
        if let Some(explanation) = self.explanation().filter(|it| it.sights.len() < Explanation::MOST_SIGHTS)
        {
            explanation.sights.push(([from, to], sees));
        }
        sees
    }

    /// Returns the first obstacle or solid edge that a body of radius `padding` meets.
    pub fn cast(&mut self, from: Vec3, to: Vec3, padding: f64) -> Option<Impact> {
        let (impact, tried) = self.world.terrain.impact(from, to, padding, self.agent().access());
        self.charge(tried * PIECE + self.fuel_to_follow(from, to));
        self.draw(Purpose::Feeler, Shape::Line(from, impact.as_ref().map_or(to, |impact| impact.stop)));
        impact
    }

    pub fn room_along(&mut self, from: Vec3, to: Vec3, padding: f64) -> Option<f64> {
        let (room, tried) = self.world.terrain.room_along(from, to, padding, self.agent().access());
        self.charge(tried * PIECE + self.fuel_to_follow(from, to));
        self.draw(
            Purpose::Feeler,
            Shape::Line(from, room.map_or(to, |room| from.move_towards(to, room as f32))),
        );
        room
    }

    /// Returns the fuel for following a level's ground, and crossing regions, along a line.
    pub(super) fn fuel_to_follow(&self, from: Vec3, to: Vec3) -> usize {
        let Terrain { ground, regions, .. } = self.world.terrain;
        if ground.is_none() && regions.is_empty() {
            0
        } else {
            GROUND * (2 + from.distance(to).min(2e3) as usize / 4)
        }
    }

    /// On a level, it returns the nearest ground, if any is in reach.
    pub fn settle(&mut self, point: Vec3) -> Option<Vec3> {
        let settled = self.world.terrain.settle(point);
        if self.world.terrain.ground.is_some() {
            self.charge(if settled.is_some_and(|it| it.distance(point) < 0.5) {
                GROUND
            } else {
                20 * GROUND
            });
        }
        settled
    }

    pub fn is_free(&mut self, point: Vec3, radius: f64) -> bool {
        let (is_free, tried) = self.world.terrain.has_room(point, radius, self.agent().access());
        self.charge(tried * PIECE);
        is_free
    }

    /// Returns the nearest obstacle first.
    pub fn obstacles(&mut self, radius: f64) -> Vec<NearbyObstacle> {
        let terrain = self.world.terrain;
        let (agent, mut parts) = (self.agent(), Vec::new());
        let tried =
            terrain.parts_near(agent.position().as_dvec3(), radius.max(0.0), agent.access(), &mut parts);
        self.charge(tried * NEARBY_PIECE);
        let position = terrain.space.confine(agent.position()).as_dvec3();
        let beside_it = |point: Vec3| {
            if terrain.space == Space::Plane { point.with_z(agent.position().z) } else { point }
        };
        let mut found = Vec::new();
        for parts in parts.chunk_by(|a, b| a.key.0 == b.key.0) {
            let gaps = parts.iter().map(|part| part.piece.gap(position));
            let nearest = gaps.min_by(|a, b| a.distance.total_cmp(&b.distance));
            if let Some(gap) = nearest.filter(|gap| gap.distance <= radius) {
                let (middle, radius) = parts[0].extent;
                let closest = beside_it((position - gap.normal * gap.distance).as_vec3());
                found.push((gap.distance, NearbyObstacle { middle: beside_it(middle), radius, closest }));
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().map(|(_, obstacle)| obstacle).collect()
    }
}
