use std::sync::Arc;

use glam::Vec3;

/// A body on its way along a link. It goes on even if the link is removed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Transit {
    pub link: Arc<str>,
    pub to: Vec3,
    /// This is at least 1.
    pub steps_left: u32,
}
