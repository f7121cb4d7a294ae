//! The fields of crowds that chase an agent: those of a step, and those by which a game is told an order.

use std::sync::Arc;

use glam::Vec3;

use super::errand::rounded;
use super::field::RouteField;
use super::mesh::strait::RadiusClass;
use super::meshed_blocks::MeshedBlocks;
use super::outlook::Route;
use super::planner::Planner;
use super::profile::Profile;
use super::route_filter::Jumps;
use crate::space::{GroundAccess, Terrain};

/// A field may do this much work for each member of its crowd, which costs less than their own routes would.
const WORK_EACH: usize = 2;
/// The work is rounded up to one of this many steps below a power of two.
const WORK_STEPS: usize = 8;
/// A goal in the open has the field of the nearest point on a lattice of this many radii. That lasts for several steps.
const ANCHOR_RADII: f32 = 1.5;
/// A game's question tries a field of this much work first, and then ones that are each this many times as large.
const FIRST_WORK: usize = 1024;
const GROWTH: usize = 8;
/// At most this many fields are kept for a game's questions.
const MOST_KEPT: usize = 256;

/// Bodies that differ in this cannot share a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct BodySize(u32);

impl BodySize {
    #[inline]
    pub fn of(radius: f32) -> Self {
        Self((rounded(radius) as f32).to_bits())
    }

    fn radius(self) -> f32 {
        f32::from_bits(self.0)
    }
}

fn key(goal: Vec3, size: BodySize, work: usize) -> ([u32; 3], u32, usize) {
    (goal.to_array().map(f32::to_bits), size.0, work)
}

/// Returns the point whose field serves for `goal`.
fn anchor(terrain: &Terrain, goal: Vec3, size: BodySize) -> Vec3 {
    let spacing = ANCHOR_RADII * size.radius();
    let access = GroundAccess { overlooks_moving: true, ..GroundAccess::NOBODY };
    let is_in_the_open = terrain.has_room(goal, (size.radius() + spacing).into(), access).0;
    if is_in_the_open { (goal / spacing).round() * spacing } else { goal }
}

impl Planner {
    /// Returns the field of each crowd, which is given as its goal, the size of its members and their number.
    pub fn chart_chases(
        &mut self,
        terrain: &Terrain,
        meshed: &mut MeshedBlocks,
        crowds: impl Iterator<Item = (Vec3, BodySize, usize)>,
    ) -> Vec<Arc<RouteField>> {
        let known = std::mem::take(&mut self.kept_fields);
        let chart = |(goal, size, members): (Vec3, BodySize, usize)| {
            let (anchor, work) = (anchor(terrain, goal, size), WORK_EACH * members);
            // A few deaths would otherwise ask for a new field.
            let work = work.next_multiple_of(work.next_power_of_two().div_ceil(WORK_STEPS));
            if !meshed.is_free(RadiusClass::for_radius(size.radius().into()), terrain) {
                // Its reach depends on what has been meshed, so it serves for this step alone.
                return self.chart((terrain, Some(meshed)), (anchor, size), work);
            }
            let key = key(anchor, size, work);
            let field =
                known.get(&key).cloned().unwrap_or_else(|| self.chart((terrain, None), (anchor, size), work));
            self.kept_fields.insert(key, field.clone());
            field
        };
        crowds.map(chart).collect()
    }

    /// Returns the way of a body that reads a field, in a world of so many `agents`.
    ///
    /// The step's own field will not do, because a save lacks it and the goal may have moved.
    pub fn route_of_chaser(
        &mut self,
        terrain: &Terrain,
        position: Vec3,
        (goal, size): (Vec3, BodySize),
        agents: usize,
    ) -> Option<Route> {
        if self.kept_fields.len() > MOST_KEPT {
            self.kept_fields.clear();
        }
        let more = |&work: &usize| (work < 2 * WORK_EACH * agents).then(|| work * GROWTH);
        std::iter::successors(Some(FIRST_WORK), more).find_map(|work| {
            let key = key(goal, size, work);
            if !self.kept_fields.contains_key(&key) {
                let field = self.chart((terrain, None), (goal, size), work);
                self.kept_fields.insert(key, field);
            }
            self.kept_fields[&key].route(position)
        })
    }

    fn chart(
        &mut self,
        (terrain, meshed): (&Terrain, Option<&mut MeshedBlocks>),
        (goal, size): (Vec3, BodySize),
        most_work: usize,
    ) -> Arc<RouteField> {
        let (radius, behaviour_access) = (size.radius().into(), Default::default());
        let profile = Profile { radius, speed: 0.0, behaviour_access, own_tags: Vec::new(), escapes: None };
        let mut jumps = Jumps::default();
        let (mut filter, _) = self.workshop.filter(terrain, &profile, &mut jumps, meshed);
        self.charter.chart(&mut filter, goal, most_work).into()
    }
}
