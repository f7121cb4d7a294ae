//! Every link, by where its ends are and by how fast it is.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};

use super::{Link, LinkId};

/// A link, and the index of one of its ends.
pub(crate) type LinkEnd = (LinkId, usize);

#[derive(Debug, Default)]
pub(crate) struct Links {
    by_id: BTreeMap<LinkId, Link>,
    ends: RTree<GeomWithData<[f64; 2], LinkEnd>>,
    /// The bits of each one's speed, which sort as the speeds do.
    speeds: BTreeSet<(u32, LinkId)>,
    /// This many have `places`.
    limited: usize,
}

fn ends_of(id: LinkId, link: &Link) -> [GeomWithData<[f64; 2], LinkEnd>; 2] {
    [0, 1].map(|end| GeomWithData::new(link.ends[end].truncate().as_dvec2().to_array(), (id, end)))
}

impl Links {
    pub fn insert(&mut self, id: LinkId, link: Link) {
        ends_of(id, &link).into_iter().for_each(|end| self.ends.insert(end));
        self.speeds.insert((link.speed().to_bits(), id));
        self.limited += usize::from(link.places.is_some());
        self.by_id.insert(id, link);
    }

    pub fn remove(&mut self, id: LinkId) -> Option<Link> {
        let link = self.by_id.remove(&id)?;
        for end in ends_of(id, &link) {
            self.ends.remove(&end);
        }
        self.speeds.remove(&(link.speed().to_bits(), id));
        self.limited -= usize::from(link.places.is_some());
        Some(link)
    }

    pub fn all(&self) -> &BTreeMap<LinkId, Link> {
        &self.by_id
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    /// Returns whether any of them limits how many may be on it.
    pub fn has_limited_places(&self) -> bool {
        self.limited > 0
    }

    /// The ends are returned in order.
    pub fn ends_within(&self, min: DVec2, max: DVec2) -> Vec<LinkEnd> {
        let found = self.ends.locate_in_envelope_intersecting(AABB::from_corners(min.into(), max.into()));
        let mut ends: Vec<_> = found.map(|end| end.data).collect();
        ends.sort_unstable();
        ends
    }

    pub fn faster_than(&self, speed: f32) -> impl Iterator<Item = &Link> {
        self.speeds.range((speed.abs().to_bits(), LinkId(u64::MAX))..).map(|(_, id)| &self.by_id[id])
    }
}
