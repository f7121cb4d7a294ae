use std::sync::Arc;

use glam::Vec3;

use crate::motion::is_sane;
use crate::space::{Link, LinkId};

/// A body on its way along a link. It goes on even if the link is removed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Transit {
    pub link: Arc<str>,
    /// The body takes one of this link's places, if that has a limit.
    pub place_on: Option<LinkId>,
    pub to: Vec3,
    /// It takes this many steps in all. At least one is left.
    pub steps: u32,
    pub steps_left: u32,
    /// It rises this many metres above the straight line.
    pub arc: f32,
    /// The game moves the body, and says when it has come to the end.
    pub is_manual: bool,
}

impl Transit {
    /// Makes a straight ride that takes no place.
    pub fn new(link: Arc<str>, to: Vec3, steps: u32) -> Self {
        Self { link, place_on: None, to, steps, steps_left: steps, arc: 0.0, is_manual: false }
    }

    /// Returns where a body at `position` is one step later, and how far that is along the straight line.
    pub fn next_place(&self, position: Vec3) -> (Vec3, Vec3) {
        let on_line = position - self.lift(self.steps_left);
        let stride = (self.to - on_line) / self.steps_left as f32;
        (on_line + stride + self.lift(self.steps_left - 1), stride)
    }

    fn lift(&self, steps_left: u32) -> Vec3 {
        let share = steps_left as f32 / self.steps as f32;
        Vec3::Z * (4.0 * self.arc * share * (1.0 - share))
    }

    pub fn is_sound(&self) -> bool {
        is_sane(self.to) && (1..=self.steps).contains(&self.steps_left) && Link::ARCS.contains(&self.arc)
    }
}
