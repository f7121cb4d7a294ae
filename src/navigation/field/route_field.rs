//! Reading a field.

use glam::{DVec2, Vec2, Vec3};

use super::beam::{Beam, Course};
use super::raster::{Raster, Triangle};
use crate::navigation::following::REPLAN_DRIFT;
use crate::navigation::funnel::pull_tight;
use crate::navigation::mesh::tile::OPEN;
use crate::navigation::outlook::Route;
use crate::navigation::route_filter::Portal;
use crate::navigation::route_follower::Directions;
use crate::space::{Space, Terrain};

/// A body begins to read a field only within this share of its reach, so that it does not come and go at the edge.
const JOINING_SHARE: f32 = 0.8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reader {
    /// It has had routes of its own until now, or none.
    New,
    Old,
}

/// The ways to one goal, for bodies of one radius.
#[derive(Debug, Default)]
pub(crate) struct RouteField {
    pub(super) goal: Vec3,
    /// The ways end here, which is where a body can stand nearest the goal.
    pub(super) end: Vec2,
    /// The goal is inside something, and this many metres from the end. It is 0 if the goal can be reached.
    pub(super) depth: f32,
    /// It has every way that is no more than this many metres long. It has none if this is negative.
    pub(super) reach: f32,
    pub(super) triangles: Vec<Triangle>,
    pub(super) raster: Raster,
    /// This is the newest beam in each triangle.
    pub(super) newest: Vec<u32>,
    /// Each comes with the one before it in its triangle.
    pub(super) beams: Vec<(Beam, Option<u32>)>,
}

impl RouteField {
    /// Returns whether the terrain has things to go round, and is the same for every body of one size.
    pub fn suits(terrain: &Terrain) -> bool {
        terrain.obstacles.fixed().count() > 0
            && terrain.space == Space::Plane
            && terrain.ground.is_none()
            && terrain.regions.is_empty()
            && !terrain.heeds_tags()
    }

    /// Returns the best beam at `from`, which is measured from the end, and the metres that are left.
    #[inline]
    fn best_beam(&self, from: Vec2, reader: Reader) -> Option<(&Beam, f32)> {
        if self.reach < 0.0 {
            return None;
        }
        let &(ref newest, mut before) =
            &self.beams[self.newest[self.raster.find(&self.triangles, from)?] as usize];
        let (mut best, mut left) = (newest, newest.length_from(from));
        while let Some((beam, earlier)) = before.map(|index| &self.beams[index as usize]) {
            let length = beam.length_from(from);
            (best, left) = if length <= left { (beam, length) } else { (best, left) };
            before = *earlier;
        }
        // As with a route of its own, a far body does not stop for a goal that passes through a rock.
        let serves = match reader {
            Reader::New => left <= JOINING_SHARE * self.reach && self.depth == 0.0,
            Reader::Old => left <= self.reach && self.depth <= REPLAN_DRIFT * left,
        };
        serves.then_some((best, left))
    }

    fn parent_of(&self, beam: &Beam) -> Option<&Beam> {
        Some(&self.beams[beam.parent? as usize].0)
    }

    /// Returns which way to go from `position`, unless the body needs a route of its own. `goal` is in the open beside the
    /// field's own, or is that.
    #[inline]
    pub fn directions(&self, position: Vec3, goal: Vec3, reader: Reader) -> Option<Directions> {
        let (from, end) =
            (position.truncate() - self.end, if goal == self.goal { self.end } else { goal.truncate() });
        let (beam, left) = self.best_beam(from, reader)?;
        let next_portal = self.parent_of(beam).map(|parent| parent.portal).unwrap_or_default();
        let Course { direction, run, onward } = beam.course(from, next_portal, end - self.end);
        let (corner, left) =
            if onward == Vec2::ZERO { (end, run) } else { (position.truncate() + direction * run, left) };
        Some(Directions {
            direction: direction.extend(0.0),
            left,
            corner: corner.extend(goal.z),
            onward: onward.extend(0.0),
            falls_short: false,
            is_steady: false,
        })
    }

    /// Returns the whole way of a body at `position`, which reads the field.
    pub(in crate::navigation) fn route(&self, position: Vec3) -> Option<Route> {
        let from = position.truncate() - self.end;
        let (first, _) = self.best_beam(from, Reader::Old)?;
        let portal = |beam: &Beam| {
            // The body goes the other way.
            let [right, left] = beam.portal;
            let berths = [left, right].map(|end| if end.room == 0.0 { OPEN } else { end.room.abs() });
            beam.parent.map(|_| Portal { left: left.point.as_dvec2(), right: right.point.as_dvec2(), berths })
        };
        let portals: Vec<_> =
            std::iter::successors(Some(first), |it| self.parent_of(it)).filter_map(portal).collect();
        let tight = pull_tight(from.as_dvec2(), &portals, DVec2::ZERO, 0.0).into_iter().chain([DVec2::ZERO]);
        let corners: Vec<_> = tight.map(|corner| (self.end + corner.as_vec2()).extend(self.goal.z)).collect();
        let starts = [&position].into_iter().chain(&corners);
        let length = starts.zip(&corners).map(|(start, end)| start.truncate().distance(end.truncate())).sum();
        Some(Route { corners, length, links: Vec::new() })
    }
}
