//! The least that a search has still to go, from any point.

use glam::DVec2;

use super::mesh::square::Area;
use super::route_filter::RouteFilter;

/// Fast links that are allowed for one by one.
const MOST_SHORTCUTS: usize = 8;

/// A place to head for, and the least that is left beyond it.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub point: DVec2,
    beyond: f64,
}

pub(super) struct Heuristic {
    /// The box round those who are searched for.
    area: Area,
    /// The links that beat walking, each where a search comes to it.
    shortcuts: Vec<Target>,
    least_cost: f64,
}

impl Heuristic {
    /// Prepares for a search from `goal` back to `area`.
    pub fn new(filter: &mut RouteFilter, goal: DVec2, area: Area) -> Self {
        let profile = filter.profile;
        let least_cost = filter.terrain.regions.least_cost(filter.access);
        let (mut shortcuts, mut onward) = (Vec::new(), f64::INFINITY);
        for link in filter.terrain.links.faster_than((profile.speed / least_cost) as f32) {
            for from in (0..2).filter(|&from| link.carries(filter.access, from)) {
                let [departure, arrival] = [from, 1 - from].map(|end| link.ends[end].truncate().as_dvec2());
                let cost = f64::from(link.seconds) * profile.speed;
                onward = onward.min(cost + least_cost * area.distance(departure));
                shortcuts.push(Target { point: arrival, beyond: cost });
            }
        }
        filter.work += shortcuts.len() / 8;
        // From any of them, another might be the quickest way on.
        shortcuts.iter_mut().for_each(|shortcut| shortcut.beyond = shortcut.beyond.max(onward));
        shortcuts.sort_by_cached_key(|it| (it.beyond + least_cost * it.point.distance(goal)).to_bits());
        shortcuts.truncate(MOST_SHORTCUTS);
        Self { area, shortcuts, least_cost }
    }

    /// To the nearest of those who are searched for, or less.
    pub fn distance(&self, point: DVec2) -> f64 {
        self.area.distance(point)
    }

    /// Returns where to head from `point`.
    #[inline]
    pub fn target(&self, point: DVec2) -> Target {
        let direct = Target { point: self.area.nearest(point), beyond: 0.0 };
        let better =
            |best, &other| if self.left(point, other) < self.left(point, best) { other } else { best };
        self.shortcuts.iter().fold(direct, better)
    }

    #[inline]
    pub fn left(&self, point: DVec2, target: Target) -> f64 {
        target.beyond + self.least_cost * target.point.distance(point)
    }
}
