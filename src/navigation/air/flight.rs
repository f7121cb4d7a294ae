//! Finds one flyer's plan, a little at a time.
//!
//! A wave spreads from each end in turn, so a flyer or a goal that is shut in is soon found to be. It first looks for a way
//! with room to spare, since a flyer that squeezes through a gap must go slowly or touch.

use glam::{DVec3, Vec3};

use super::cubes::Cubes;
use super::sounding::Air;
use super::tightening::Tightening;
use super::wave::{Progress, Wave};
use crate::navigation::errand::Traveller;
use crate::navigation::plan::{Corner, Plan};
use crate::navigation::route::Aim;
use crate::space::Space;

/// A search that has tried this many cubes gives up, which bounds its memory. It is some seconds' work.
const MOST_TRIES: usize = 2_000_000;
/// With no way to the goal, one that may approach tries this many more cubes for the nearest place.
const APPROACH_TRIES: usize = 20_000;
/// An end is eased to this many radii from a wall, so that a body there does not touch.
const STANDING_CLEARANCE: f64 = 1.02;

pub(in crate::navigation) struct Flight {
    start: DVec3,
    goal: DVec3,
    may_approach: bool,
    wants_room: bool,
    cubes: Cubes,
    /// A wave is dropped once it has run out.
    outward: Option<Wave>,
    inward: Option<Wave>,
    tries_left: usize,
    /// It comes with whether the way falls short.
    tightening: Option<(Tightening, bool)>,
}

impl Flight {
    pub fn new(air: &mut Air, traveller: Traveller, goal: Vec3) -> Self {
        air.sought = air.radius;
        let mut stand = |point: Vec3| {
            let is_inside =
                air.is_buried(point.as_dvec3()) || air.sound(point.as_dvec3(), 0.0).nearest.is_some();
            air.ease(point.as_dvec3(), air.radius * STANDING_CLEARANCE).filter(|_| !is_inside)
        };
        let (start, end) = (stand(traveller.start).unwrap_or(traveller.start.as_dvec3()), stand(goal));
        let (goal, may_approach) = (end.unwrap_or(goal.as_dvec3()), traveller.aim == Aim::Approach);
        let cubes = Cubes::new(air, [start, goal]);
        let outward = (end.is_some() || may_approach).then(|| Wave::new(&cubes, start, goal));
        let inward = end.map(|goal| Wave::new(&cubes, goal, start));
        let tries_left = if end.is_some() { MOST_TRIES } else { APPROACH_TRIES };
        Self {
            start,
            goal,
            may_approach,
            wants_room: end.is_some(),
            cubes,
            outward,
            inward,
            tries_left,
            tightening: None,
        }
    }

    /// Begins again, for any way that the body fits.
    fn settle_for_less(&mut self, air: &Air) -> Option<Plan> {
        self.cubes = Cubes::new(air, [self.start, self.goal]);
        self.outward = Some(Wave::new(&self.cubes, self.start, self.goal));
        self.inward = Some(Wave::new(&self.cubes, self.goal, self.start));
        (self.wants_room, self.tries_left) = (false, MOST_TRIES);
        None
    }

    /// Returns the plan, once there is one.
    pub fn advance(&mut self, air: &mut Air) -> Option<Plan> {
        air.sought = if self.wants_room { air.roomy() } else { air.radius };
        if let Some((tightening, falls_short)) = &mut self.tightening {
            let corners = tightening.advance(air)?.into_iter().map(|point| Corner::at(point, None));
            return Some(Plan::along(corners.collect(), *falls_short, Space::Volume));
        }
        let Some(outward) = &mut self.outward else { return Some(Plan::Unreachable) };
        self.tries_left = self.tries_left.saturating_sub(1);
        match self.inward.as_mut().map(|inward| inward.advance(air, &mut self.cubes)) {
            Some(Progress::Found(way)) => {
                self.tightening = Some((Tightening::new(way), false));
                return None;
            }
            Some(Progress::Exhausted) if self.wants_room => return self.settle_for_less(air),
            Some(Progress::Exhausted) if !self.may_approach => return Some(Plan::Unreachable),
            Some(Progress::Exhausted) => (self.inward, self.tries_left) = (None, APPROACH_TRIES),
            Some(Progress::Searching) | None => {}
        }
        let (mut way, falls_short) = match outward.advance(air, &mut self.cubes) {
            Progress::Found(way) => (way, false),
            Progress::Searching if self.tries_left > 0 => return None,
            _ if self.wants_room => return self.settle_for_less(air),
            _ if !self.may_approach => return Some(Plan::Unreachable),
            _ => (outward.nearest_way(), true),
        };
        way.reverse();
        if falls_short {
            let last = way.last().copied().unwrap_or(self.start);
            way.push(last.lerp(self.goal, air.share_clear(last, self.goal)));
        }
        self.tightening = Some((Tightening::new(way), falls_short));
        None
    }
}
