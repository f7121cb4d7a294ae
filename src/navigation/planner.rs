//! Shares each step's budget for searching among the agents that are waiting, oldest first.
//!
//! A search always ends in the step that it began in, so the planner has no state but its cache.

use glam::{DVec3, Vec3};

use super::approach::nearest_reachable;
use super::mesh::square::Area;
use super::mesh::strait::RadiusClass;
use super::mesh::tiles::Tiles;
use super::patch::Patch;
use super::plan::Plan;
use super::rooms::DeadEnds;
use super::route::{Aim, Alteration};
use super::route_filter::{Profile, RouteFilter, Spot};
use super::search::{Search, SearchBuffers};
use crate::space::{GroundAccess, Terrain, squeezed};

/// The work that one more member of a search is reckoned to take.
const MEMBER: usize = 50;
/// A world with more pieces than this is meshed only where searches go.
const MOST_PIECES_AHEAD: usize = 50_000;
/// This many meshes are kept, each for one radius class.
const MOST_RADIUS_CLASSES: usize = 8;
/// This radius, in metres, is in the class that people and most animals share.
const USUAL_RADIUS: f64 = 0.5;
/// A wedged body plans as one that takes this share of the room it has, so that it surely fits.
const SQUEEZE: f64 = 0.97;
/// It never plans as smaller than its radius over this, which keeps it within the next class of mesh.
const MOST_SQUEEZE: f64 = 16.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct RouteRequest<'a> {
    /// The step on which it was made.
    pub since: u64,
    pub start: Vec3,
    pub goal: Vec3,
    pub aim: Aim,
    pub radius: f32,
    pub max_speed: f32,
    pub access: GroundAccess<'a>,
}

/// Rounds up by under 2%, so that bodies that are nearly alike share a search.
fn rounded(number: f32) -> f64 {
    f32::from_bits(number.max(1e-3).to_bits().next_multiple_of(1 << 17)).into()
}

impl<'a> RouteRequest<'a> {
    fn profile(&self, terrain: &Terrain) -> Profile<'a> {
        let is_same_for_all = !terrain.heeds_tags() && terrain.regions.is_empty();
        let region = terrain.regions.at(self.start.as_dvec3());
        Profile {
            radius: rounded(self.radius),
            speed: if terrain.links.is_empty() { 0.0 } else { rounded(self.max_speed) },
            access: if is_same_for_all { GroundAccess::NOBODY } else { self.access },
            escapes: region
                .filter(|it| self.access.cost(&it.name, it.cost).is_infinite())
                .map(|it| it.name.clone()),
        }
    }

    /// Requests that differ in this cannot share a search.
    fn search_key(&self) -> ([u32; 3], u64) {
        (self.goal.to_array().map(f32::to_bits), rounded(self.radius).to_bits())
    }
}

#[derive(Default)]
pub(crate) struct Planner {
    meshes: Vec<Tiles>,
    patch: Patch,
    buffers: SearchBuffers,
}

/// The planner's work in one step.
struct PlanningStep<'a, 'r> {
    planner: &'a mut Planner,
    terrain: &'a Terrain,
    requests: &'a [RouteRequest<'r>],
    dead_ends: DeadEnds<'r>,
    /// There is one for each request.
    plans: Vec<Option<Plan>>,
    work: usize,
}

/// A volume is planned from above.
fn on_mesh(terrain: &Terrain, point: Vec3) -> DVec3 {
    if terrain.ground.is_some() { point } else { point.with_z(0.0) }.as_dvec3()
}

fn mesh_for(meshes: &mut Vec<Tiles>, radius: f64) -> &mut Tiles {
    let radius_class = RadiusClass::for_radius(radius);
    let index = meshes.iter().position(|tiles| tiles.radius_class == radius_class).unwrap_or_else(|| {
        meshes.push(Tiles::new(radius_class));
        meshes.len() - 1
    });
    &mut meshes[index]
}

impl Planner {
    /// Meshes the terrain for bodies of ordinary size, so that the first orders cause no long step.
    pub fn prepare(&mut self, terrain: &Terrain) {
        let (min, max, pieces) = terrain.obstacles.spread();
        if (1..=MOST_PIECES_AHEAD).contains(&pieces) {
            mesh_for(&mut self.meshes, USUAL_RADIUS).build_all(Area { min, max }, terrain);
        }
    }

    /// Call it after each change to `terrain`.
    pub fn notice(&mut self, alteration: &Alteration, terrain: &Terrain) {
        for tiles in self.meshes.iter_mut().filter(|_| alteration.changes_mesh) {
            tiles.forget(alteration.area, alteration.opens, terrain);
        }
    }

    /// Returns a plan for each request, as far as `budget` goes. At least one is answered. Ties go to the first.
    pub fn work(&mut self, terrain: &Terrain, requests: &[RouteRequest], budget: usize) -> Vec<Option<Plan>> {
        self.meshes.truncate(MOST_RADIUS_CLASSES);
        let mut order: Vec<_> = (0..requests.len()).collect();
        order.sort_by_cached_key(|&index| (requests[index].search_key(), requests[index].since));
        let mut searches: Vec<_> =
            order.chunk_by(|&a, &b| requests[a].search_key() == requests[b].search_key()).collect();
        searches.sort_by_key(|search_key| (requests[search_key[0]].since, search_key[0]));
        let plans = vec![None; requests.len()];
        let mut planning =
            PlanningStep { planner: self, terrain, requests, dead_ends: DeadEnds::default(), plans, work: 0 };
        for search_key in searches {
            let mut waiting = search_key.to_vec();
            while let Some(&oldest) = waiting.first() {
                if planning.work >= budget.max(1) {
                    return planning.plans;
                }
                let profile = requests[oldest].profile(terrain);
                let alike = waiting.extract_if(.., |&mut other| requests[other].profile(terrain) == profile);
                let members: Vec<_> = alike.take(budget.saturating_sub(planning.work) / MEMBER + 1).collect();
                planning.serve(profile, &members, true);
            }
        }
        planning.plans
    }
}

impl<'r> PlanningStep<'_, 'r> {
    /// Answers `members`, which have one goal.
    fn serve(&mut self, profile: Profile<'r>, members: &[usize], may_squeeze: bool) {
        let (terrain, requests, Planner { meshes, patch, buffers }) =
            (self.terrain, self.requests, &mut *self.planner);
        let mut filter = RouteFilter::new(terrain, mesh_for(meshes, profile.radius), patch, profile.clone());
        let wanted = on_mesh(terrain, requests[members[0]].goal);
        // Being let out of a forbidden region is no licence to go to a place in it.
        let is_forbidden =
            terrain.regions.at(wanted).is_some_and(|it| profile.access.cost(&it.name, it.cost).is_infinite());
        let goal = filter.spot(wanted).filter(|_| !is_forbidden);
        let (mut going, mut starts, mut wedged) = (Vec::new(), Vec::new(), Vec::new());
        for &member in members {
            self.plans[member] = Some(Plan::Unreachable);
            let position = on_mesh(terrain, requests[member].start);
            match (filter.spot(position), goal) {
                (None, _) => wedged.push((member, position)),
                (Some(start), Some(goal)) if self.dead_ends.has_way(&mut filter, start, goal) => {
                    going.push(member);
                    starts.push(start);
                }
                (Some(start), _) if requests[member].aim == Aim::Approach => {
                    if let Some(near) = nearest_reachable(&mut filter, &mut self.dead_ends, start, wanted) {
                        find_ways(&mut filter, buffers, near, &[start], true, |_, plan| {
                            self.plans[member] = Some(plan)
                        });
                    }
                }
                _ => {}
            }
        }
        if let Some(goal) = goal.filter(|_| !starts.is_empty()) {
            find_ways(&mut filter, buffers, goal, &starts, false, |at, plan| {
                self.plans[going[at]] = Some(plan)
            });
        }
        self.work += filter.work;
        for (member, position) in wedged.into_iter().filter(|_| may_squeeze) {
            // It has outgrown the place, and goes as a body that fits there would.
            let radius = profile.radius;
            let clearance =
                self.planner.patch.ease(terrain, position, (radius, radius), profile.access).clearance;
            self.serve(
                Profile {
                    radius: squeezed(radius, clearance * SQUEEZE).max(radius / MOST_SQUEEZE),
                    ..profile.clone()
                },
                &[member],
                false,
            );
        }
    }
}

fn find_ways(
    filter: &mut RouteFilter,
    buffers: &mut SearchBuffers,
    goal: Spot,
    starts: &[Spot],
    falls_short: bool,
    mut answer: impl FnMut(usize, Plan),
) {
    let mut search = Search::new(filter, buffers, goal, starts);
    for _ in starts {
        let Some((member, way)) = search.next_way() else { return };
        answer(member, search.filter.plan(starts[member].point, &way, goal.point, falls_short));
    }
}
