//! The terrain, with what has been worked out from it.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use glam::Vec3;
use parking_lot::Mutex;

use crate::navigation::{Alteration, BodySize, Plan, Planner, Planning, Route, RouteField, RouteRequest};
use crate::space::{Layout, Terrain};

/// It is told how many parts of the ground have been baked or meshed, and how many there are.
pub(super) type MeshingProgress = Box<dyn Fn(usize, usize) + Send + Sync>;

/// The terrain at one time, which snapshots share for as long as it stays so.
pub(super) struct TerrainSnapshot {
    pub layout: Layout,
    /// This is its part of the simulation's hash.
    pub digest: OnceLock<u64>,
}

impl From<Layout> for TerrainSnapshot {
    fn from(layout: Layout) -> Self {
        Self { layout, digest: OnceLock::new() }
    }
}

pub(super) struct CachedTerrain {
    terrain: Terrain,
    /// This counts the changes to the terrain.
    pub edition: u64,
    snapshot: OnceLock<Arc<TerrainSnapshot>>,
    /// This is only a cache, which a game's searches share with the step's.
    planner: Mutex<Planner>,
}

impl Deref for CachedTerrain {
    type Target = Terrain;

    #[inline]
    fn deref(&self) -> &Terrain {
        &self.terrain
    }
}

impl CachedTerrain {
    pub fn new(terrain: Terrain) -> Self {
        Self { terrain, edition: 0, snapshot: OnceLock::new(), planner: Mutex::default() }
    }

    /// Meshes all the ground now, so that no step has to.
    pub fn mesh_ahead(&mut self, planning: &mut Planning, progress: &MeshingProgress) {
        *planning = Planning::default();
        planning.meshed.is_prepared = self.planner.get_mut().prepare(&self.terrain, progress);
    }

    /// Call it when all of the ground has changed.
    pub fn forget_mesh(&mut self) {
        self.planner = Mutex::default();
    }

    /// This is the one way to change the terrain. Tell the mesh afterwards, with [`remesh`](Self::remesh).
    pub fn edit(&mut self) -> &mut Terrain {
        self.snapshot.take();
        self.edition += 1;
        &mut self.terrain
    }

    pub fn remesh(&mut self, alteration: &Alteration) {
        self.planner.get_mut().notice(alteration, &self.terrain);
    }

    /// Searches at once, outside any budget.
    pub fn plan_now(&self, request: RouteRequest) -> Option<Plan> {
        self.planner.lock().plan_now(&self.terrain, request)
    }

    /// Returns the way of a body that reads the field of `goal`, in a world of so many `agents`.
    pub fn route_of_chaser(&self, position: Vec3, goal: Vec3, radius: f32, agents: usize) -> Option<Route> {
        let chase = RouteField::suits(&self.terrain).then(|| (goal, BodySize::of(radius)))?;
        self.planner.lock().route_of_chaser(&self.terrain, position, chase, agents)
    }

    pub fn planner(&self) -> &Mutex<Planner> {
        &self.planner
    }

    /// The planner must leave the terrain as it was, so that the snapshot stands.
    pub fn with_planner(&mut self) -> (&mut Terrain, &mut Planner) {
        (&mut self.terrain, self.planner.get_mut())
    }

    pub fn snapshot(&self) -> &Arc<TerrainSnapshot> {
        self.snapshot.get_or_init(|| Arc::new(Layout::of(&self.terrain).into()))
    }

    /// It keeps as much of the mesh as it can, so that undoing a door costs no more than closing it did.
    pub fn go_back_to(&mut self, snapshot: &Arc<TerrainSnapshot>, planning: &Planning) {
        let (present, planner) = (self.snapshot().clone(), self.planner.get_mut());
        if !Arc::ptr_eq(&present, snapshot) {
            if present.layout.links != snapshot.layout.links {
                planner.forget_searches();
            }
            match snapshot.layout.impose(&mut self.terrain, &present.layout) {
                Some(touched) => {
                    touched.into_iter().for_each(|it| planner.notice(&Alteration::of_mesh(it), &self.terrain))
                }
                None => {
                    *planner = Planner::default();
                    if planning.meshed.is_prepared {
                        planner.prepare(&self.terrain, &|_, _| {});
                    }
                }
            }
            self.snapshot = snapshot.clone().into();
            self.edition += 1;
        }
        planner.catch_up(&self.terrain, planning);
    }
}
