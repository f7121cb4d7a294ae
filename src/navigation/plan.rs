//! The planner's answer.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::space::{LinkId, Space};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    pub point: Vec3,
    /// The distance from here to the end.
    pub left: f32,
    /// The link that leads from here to the next corner.
    pub link: Option<LinkId>,
}

impl Corner {
    pub(super) fn at(point: DVec3, link: Option<LinkId>) -> Self {
        Self { point: point.as_vec3(), left: 0.0, link }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Plan {
    Unknown,
    /// The search has yet to end, and this corner is likely to be on the way. Without one, the body stands and waits.
    Begun(Option<Vec3>),
    Unreachable,
    /// From the start to the goal, or to as near it as the body can stand.
    Found {
        corners: Arc<[Corner]>,
        next: usize,
        /// There is no way to the goal, and this is the way to the nearest place to it.
        falls_short: bool,
    },
}

impl Plan {
    pub(super) fn along(mut corners: Vec<Corner>, falls_short: bool, space: Space) -> Self {
        for at in (1..corners.len()).rev() {
            let leg = corners[at].point - corners[at - 1].point;
            // A ladder has a length too.
            let length =
                if corners[at - 1].link.is_some() { leg.length() } else { space.confine(leg).length() };
            corners[at - 1].left = corners[at].left + length;
        }
        Self::Found { corners: corners.into(), next: 1, falls_short }
    }

    /// Makes a plan that was found from above climb steadily from one height to another.
    pub(super) fn climbing(self, [from, to]: [f32; 2]) -> Self {
        let Self::Found { corners, falls_short, .. } = self else { return self };
        let share = |corner: &Corner| corner.left / corners[0].left.max(f32::MIN_POSITIVE);
        let raised = |corner: &Corner| Corner {
            point: corner.point.with_z(to + (from - to) * share(corner)),
            ..*corner
        };
        Self::along(corners.iter().map(raised).collect(), falls_short, Space::Volume)
    }

    pub fn says_no_way(&self) -> bool {
        matches!(self, Self::Unreachable | Self::Found { falls_short: true, .. })
    }

    /// Returns the corners that are still to come.
    pub fn ahead(&self) -> &[Corner] {
        if let Self::Found { corners, next, .. } = self { &corners[*next..] } else { &[] }
    }
}
