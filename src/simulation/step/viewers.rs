//! Where the viewers are, and which sleeping agents are too far from them to need a look in each step.

use glam::Vec3;
use rstar::RTree;

/// A viewer may go this many metres before every sleeping agent is looked at again. Until then, only those that are this
/// near to waking are. More would lengthen each step, and less would bring the long look sooner.
pub(super) const LEEWAY: f32 = 16.0;
/// With no more places than this, it is quickest to try them all.
const FEW: usize = 16;

#[derive(Debug, Default)]
pub(in crate::simulation) struct Viewers {
    pub places: Vec<Vec3>,
    tree: Option<RTree<[f32; 3]>>,
}

impl Viewers {
    pub fn new(places: Vec<Vec3>) -> Self {
        let tree =
            (places.len() > FEW).then(|| RTree::bulk_load(places.iter().map(Vec3::to_array).collect()));
        Self { places, tree }
    }

    /// Returns the distance to the nearest. With no viewer, every place is near.
    #[inline]
    pub fn distance(&self, point: Vec3) -> f32 {
        let squared = match &self.tree {
            Some(tree) => {
                tree.nearest_neighbor(point.to_array()).map(|&it| point.distance_squared(it.into()))
            }
            None => self.places.iter().map(|&it| point.distance_squared(it)).reduce(f32::min),
        };
        squared.unwrap_or_default().sqrt()
    }

    /// Returns whether one has come or gone further than the [`LEEWAY`] from where they were `earlier`.
    pub fn have_left(&self, earlier: &Self) -> bool {
        self.places.is_empty() != earlier.places.is_empty()
            || self.places.iter().any(|&place| earlier.distance(place) > 0.99 * LEEWAY)
    }
}
