//! A short search, which gives a body a corner to make for while it waits for the long one.

use glam::{DVec2, Vec3};

use super::errand::RouteRequest;
use super::funnel::pull_tight;
use super::mesh::square::Area;
use super::patch::comfort;
use super::planner::Planner;
use super::planning::Planning;
use super::route_filter::{Jumps, RouteFilter};
use super::search::{Entrance, Search, SearchBuffers};
use crate::space::Terrain;

/// It weighs this many forks, which is enough to see round the nearest few obstacles.
const CHOICES: usize = 8;
/// Easing the corner, and looking at it, is this much work.
const CORNER_WORK: usize = 24;
/// The way there is tried with this share of the radius, because the body may just touch a wall.
const CLEAR_SHARE: f64 = 0.99;
/// With no corner in sight, it looks at the middles of this many gaps.
const MOST_MIDDLES: usize = 3;

impl Planner {
    /// Returns a corner in sight that leads towards the goal. It takes its work from `budget`.
    pub fn first_corner(
        &mut self,
        terrain: &Terrain,
        planning: &mut Planning,
        request: RouteRequest,
        budget: &mut usize,
    ) -> Option<Vec3> {
        let (profile, mut jumps) = (request.errand(terrain, [].into_iter()).profile, Jumps::default());
        let (mut filter, _) = self.workshop.filter(terrain, &profile, &mut jumps, Some(&mut planning.meshed));
        let corner = search_briefly(&mut filter, &mut self.brief_buffers, request);
        *budget = budget.saturating_sub(filter.work);
        corner
    }
}

fn search_briefly(
    filter: &mut RouteFilter,
    buffers: &mut SearchBuffers,
    request: RouteRequest,
) -> Option<Vec3> {
    let (start, goal) = (filter.spot(request.start.as_dvec3())?, request.goal.truncate().as_dvec2());
    let mut search = Search::towards(filter, std::mem::take(buffers), start, Area::round([goal]), &[]);
    (0..CHOICES).for_each(|_| drop(search.advance(filter)));
    let best = search.best_so_far();
    *buffers = search.buffers;
    let portal = |entrance: &Entrance| if let Entrance::Through(it) = entrance { Some(*it) } else { None };
    let portals: Vec<_> = best?.iter().rev().skip(1).map_while(portal).collect();
    let (radius, end) = (filter.profile.radius, portals.last().map(|it| it.left.midpoint(it.right))?);
    let room = radius + comfort(radius);
    filter.work += portals.len();
    let (terrain, access, mut found) = (filter.terrain, filter.access, None);
    let mut in_sight = |corner: DVec2| {
        filter.work += CORNER_WORK;
        let corner = terrain.follow_ground(start.point, corner.extend(start.point.z))?;
        let corner = filter.patch.ease(terrain, corner, (radius, room), access).point;
        let is_allowed = terrain.regions.forbidden_stretches(start.point, corner, access).is_empty();
        (is_allowed && terrain.is_clear(start.point, corner, CLEAR_SHARE * radius, access)).then_some(corner)
    };
    for corner in pull_tight(start.point.truncate(), &portals, end, room).into_iter().chain([end]) {
        let Some(corner) = in_sight(corner) else { break };
        found = Some(corner);
        // A corner that the body is already beside would not take it far.
        if corner.distance(start.point) > 2.0 * room {
            break;
        }
    }
    // The way to the first corner may graze a wall. The middle of a gap has more room.
    let mut middles = portals.iter().take(MOST_MIDDLES).rev().map(|it| it.left.midpoint(it.right));
    Some(found.or_else(|| middles.find_map(in_sight))?.as_vec3())
}
