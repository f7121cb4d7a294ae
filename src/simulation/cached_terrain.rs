//! The terrain, with what has been worked out from it.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::navigation::{Alteration, Bystander, Plan, Planner, RouteRequest};
use crate::space::{Layout, Terrain};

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
        let cached = Self { terrain, edition: 0, snapshot: OnceLock::new(), planner: Mutex::default() };
        cached.mesh_afresh();
        cached
    }

    pub fn mesh_afresh(&self) {
        let mut planner = self.planner.lock();
        *planner = Planner::default();
        planner.prepare(&self.terrain);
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

    /// Returns a plan for each request, as far as `budget` goes.
    pub fn plan(&self, requests: &[RouteRequest], budget: usize) -> Vec<Option<Plan>> {
        self.planner.lock().work(&self.terrain, requests, budget)
    }

    pub fn plan_round(&mut self, request: RouteRequest, bystanders: &[Bystander]) -> Option<Plan> {
        // It leaves the terrain as it was, so the snapshot stands.
        self.planner.get_mut().plan_round(&mut self.terrain, request, bystanders)
    }

    pub fn snapshot(&self) -> &Arc<TerrainSnapshot> {
        self.snapshot.get_or_init(|| Arc::new(Layout::of(&self.terrain).into()))
    }

    /// It keeps as much of the mesh as it can, so that undoing a door costs no more than closing it did.
    pub fn go_back_to(&mut self, snapshot: &Arc<TerrainSnapshot>) {
        let present = self.snapshot().clone();
        if Arc::ptr_eq(&present, snapshot) {
            return;
        }
        match snapshot.layout.impose(&mut self.terrain, &present.layout) {
            Some(touched) => touched.into_iter().for_each(|it| self.remesh(&Alteration::within(it))),
            None => *self.planner.get_mut() = Planner::default(),
        }
        self.snapshot = snapshot.clone().into();
        self.edition += 1;
    }
}
