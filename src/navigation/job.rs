//! The work on one errand, which can pause after any tick.
//!
//! What a tick does depends on the errand, the terrain and the known dead ends, and never on the budget or the cache. So
//! a job that is made again, and given as many ticks, is the same job.

use std::sync::Arc;

use super::air::{Air, Flight};
use super::errand::Errand;
use super::mesh::strait::RadiusClass;
use super::mesh::tiles::Tiles;
use super::meshed_blocks::MeshedBlocks;
use super::party::{MOST_SQUEEZE, Outcome, Party};
use super::patch::Patch;
use super::plan::Plan;
use super::profile::Profile;
use super::reach::DeadEnds;
use super::route_filter::{Jumps, RouteFilter};
use super::search::SearchBuffers;
use crate::space::{Space, Terrain, squeezed};

/// A wedged body plans as one that takes this share of the room it has, so that it surely fits.
const SQUEEZE: f64 = 0.97;

/// What all jobs share. None of it changes any answer.
#[derive(Default)]
pub(super) struct Workshop {
    pub meshes: Vec<Tiles>,
    pub patch: Patch,
    buffers: SearchBuffers,
    /// A search that must see all as it is now sets this while it lasts.
    pub has_moving_obstacles: bool,
}

impl Workshop {
    pub fn mesh_for(&mut self, radius_class: RadiusClass) -> usize {
        self.meshes.iter().position(|tiles| tiles.meshing.radius_class == radius_class).unwrap_or_else(|| {
            self.meshes.push(Tiles::new(radius_class));
            self.meshes.len() - 1
        })
    }

    /// Returns a filter, and the buffers for its searches.
    pub fn filter<'a>(
        &'a mut self,
        terrain: &'a Terrain,
        profile: &'a Profile,
        jumps: &'a mut Jumps,
        meshed: Option<&'a mut MeshedBlocks>,
    ) -> (RouteFilter<'a>, &'a mut SearchBuffers) {
        let radius_class = RadiusClass::for_radius(profile.radius);
        let index = self.mesh_for(radius_class);
        let Self { meshes, patch, buffers, has_moving_obstacles } = self;
        let (tiles, access) = (&mut meshes[index], profile.access(!*has_moving_obstacles));
        tiles.meshing.has_moving_obstacles = *has_moving_obstacles;
        let meshed = meshed.filter(|meshed| !meshed.is_free(radius_class, terrain));
        (RouteFilter { terrain, tiles, patch, profile, access, jumps, meshed, work: 0 }, buffers)
    }
}

/// A job pauses once it has done this much work, or has had this many ticks in all.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub work: usize,
    pub ticks: u64,
}

pub(super) struct Job {
    pub errand: Arc<Errand>,
    pub ticks: u64,
    pub dead_ends: DeadEnds,
    /// These are still to be served, the next last. Each wedged traveller has a profile of its own.
    waiting: Vec<(Profile, Vec<usize>)>,
    serving: Option<(Profile, Party)>,
    jumps: Jumps,
    /// In a volume that has things to fly over, this is the traveller that is being served.
    flying: Option<(usize, Flight)>,
}

impl Job {
    pub fn new(errand: Arc<Errand>, dead_ends: DeadEnds) -> Self {
        let waiting = vec![(errand.profile.clone(), (0..errand.travellers.len()).collect())];
        Self { errand, ticks: 0, dead_ends, waiting, serving: None, jumps: Jumps::default(), flying: None }
    }

    pub fn is_done(&self) -> bool {
        self.serving.is_none() && self.flying.is_none() && self.waiting.is_empty()
    }

    /// Gives `answer` each plan that it finishes, with its traveller's index. Returns the work done.
    pub fn run(
        &mut self,
        workshop: &mut Workshop,
        terrain: &Terrain,
        mut meshed: Option<&mut MeshedBlocks>,
        allowance: Allowance,
        mut answer: impl FnMut(usize, Plan),
    ) -> usize {
        if terrain.obstacles.airspace().is_some() {
            return self.fly(terrain, allowance, answer);
        }
        let mut work = 0;
        while work < allowance.work && self.ticks < allowance.ticks {
            let Some((profile, party)) = &mut self.serving else {
                let Some((profile, travellers)) = self.waiting.pop() else { break };
                self.jumps.clear();
                let (mut filter, _) =
                    workshop.filter(terrain, &profile, &mut self.jumps, meshed.as_deref_mut());
                let party = Party::new(&mut filter, &self.errand, travellers);
                (work, self.ticks) = (work + filter.work, self.ticks + 1);
                self.serving = Some((profile, party));
                continue;
            };
            let (mut filter, buffers) =
                workshop.filter(terrain, profile, &mut self.jumps, meshed.as_deref_mut());
            let mut is_served = false;
            while !is_served && work + filter.work < allowance.work && self.ticks < allowance.ticks {
                self.ticks += 1;
                match party.advance(&mut filter, &self.errand, &mut self.dead_ends, buffers) {
                    Outcome::Working => {}
                    Outcome::Answered(traveller, plan) if terrain.space == Space::Volume => answer(
                        traveller,
                        plan.climbing([self.errand.travellers[traveller].start.z, self.errand.goal.z]),
                    ),
                    Outcome::Answered(traveller, plan) => answer(traveller, plan),
                    // It has outgrown the place, and goes as a body that fits there would.
                    Outcome::Wedged(traveller, position) if profile.radius == self.errand.profile.radius => {
                        let radius = profile.radius;
                        let clearance =
                            filter.patch.ease(terrain, position, (radius, radius), filter.access).clearance;
                        match squeezed(radius, clearance * SQUEEZE).max(radius / MOST_SQUEEZE) {
                            smaller if smaller < radius => self
                                .waiting
                                .push((Profile { radius: smaller, ..profile.clone() }, vec![traveller])),
                            _ => answer(traveller, Plan::Unreachable),
                        }
                    }
                    Outcome::Wedged(traveller, _) => answer(traveller, Plan::Unreachable),
                    Outcome::Done => is_served = true,
                }
            }
            work += filter.work;
            if is_served {
                self.serving = None;
            }
        }
        work
    }

    /// Does what [`run`](Self::run) does, through the air and for one traveller at a time.
    fn fly(&mut self, terrain: &Terrain, allowance: Allowance, mut answer: impl FnMut(usize, Plan)) -> usize {
        let mut air = Air::new(terrain, &self.errand.profile);
        while air.work < allowance.work && self.ticks < allowance.ticks {
            self.ticks += 1;
            if let Some((traveller, flight)) = &mut self.flying {
                let Some(plan) = flight.advance(&mut air) else { continue };
                answer(*traveller, plan);
                self.flying = None;
                continue;
            }
            let Some((_, travellers)) = self.waiting.last_mut() else { break };
            let traveller = travellers.remove(0);
            self.flying =
                Some((traveller, Flight::new(&mut air, self.errand.travellers[traveller], self.errand.goal)));
            self.waiting.pop_if(|(_, travellers)| travellers.is_empty());
        }
        air.work
    }
}
