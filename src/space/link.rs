use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Vec3;

use super::GroundAccess;
use crate::motion::is_sane;

/// Names a link for as long as it is there. Only going back to an earlier state gives it out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(pub(crate) u64);

impl LinkId {
    /// Returns a number for a game's own saves and messages.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// Returns the id with that number.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// A jump, a ladder or a teleport. A route may use it, and the body is carried along it.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub(crate) name: Arc<str>,
    /// The link leads from the first end to the second.
    pub(crate) ends: [Vec3; 2],
    pub(crate) both_ways: bool,
    pub(crate) seconds: f32,
    pub(crate) only: Vec<Arc<str>>,
    pub(crate) places: Option<u32>,
    pub(crate) manual: bool,
    pub(crate) arc: f32,
}

impl Link {
    /// An arc is this many metres high. The most is higher than any world.
    pub(crate) const ARCS: RangeInclusive<f32> = 0.0..=1e6;

    /// The link goes one way, is for anyone, and takes one second. Links may share a name.
    pub fn new(name: &str, from: Vec3, to: Vec3) -> Self {
        Self {
            name: name.into(),
            ends: [from, to],
            both_ways: false,
            seconds: 1.0,
            only: Vec::new(),
            places: None,
            manual: false,
            arc: 0.0,
        }
    }

    /// Returns what `me.link` and events call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Lets it be taken backwards too.
    pub fn both_ways(self, both_ways: bool) -> Self {
        Self { both_ways, ..self }
    }

    /// Sets how long it takes. A route counts it as the distance that the body could go in that time.
    pub fn seconds(self, seconds: f32) -> Self {
        Self { seconds, ..self }
    }

    /// Keeps it for agents with one of these tags. With none, it is for anyone.
    pub fn only<T: AsRef<str>>(self, tags: impl IntoIterator<Item = T>) -> Self {
        Self { only: tags.into_iter().map(|tag| tag.as_ref().into()).collect(), ..self }
    }

    /// Lets only so many be on it at once, which is at least one. The others wait their turn.
    pub fn places(self, places: u32) -> Self {
        Self { places: Some(places), ..self }
    }

    /// Leaves it to the game to move the body, with [`set_motion`](crate::Simulation::set_motion), until it calls
    /// [`finish_link`](crate::Simulation::finish_link). Its `seconds` then only say what it costs a route.
    pub fn manual(self, manual: bool) -> Self {
        Self { manual, ..self }
    }

    /// Makes it a jump, which rises so many metres above the straight line.
    pub fn arc(self, arc: f32) -> Self {
        Self { arc, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if !self.ends.into_iter().all(is_sane) {
            Err("a link's ends must be finite")
        } else if !(0.0..=1e9).contains(&self.seconds) {
            Err("a link's `seconds` must be 0 or more")
        } else if self.places == Some(0) {
            Err("a link's `places` must be 1 or more")
        } else if !Self::ARCS.contains(&self.arc) {
            Err("a link's `arc` must be from 0 to 1,000,000")
        } else {
            Ok(())
        }
    }

    /// Returns whether `access` may take it from the end with that index.
    pub(crate) fn carries(&self, access: GroundAccess, from: usize) -> bool {
        (from == 0 || self.both_ways) && (self.only.is_empty() || access.has_any(&self.only))
    }

    /// Returns its speed in metres a second, seen from above.
    pub(super) fn speed(&self) -> f32 {
        self.ends[0].truncate().distance(self.ends[1].truncate()) / self.seconds.max(1e-9)
    }
}
