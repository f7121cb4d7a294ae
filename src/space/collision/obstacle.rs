use std::sync::Arc;

use glam::{DVec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::motion::{FURTHEST, is_sane};
use crate::space::{Heights, Piece, Space};

/// Names an obstacle for as long as it stands. Only going back to an earlier state gives it out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObstacleId(pub(crate) u64);

impl ObstacleId {
    /// Clear of the ids that are counted out.
    const FIRST_KEYED: u64 = 1 << 60;

    pub(crate) fn of_key(key: u32) -> Self {
        Self(Self::FIRST_KEYED + u64::from(key))
    }

    /// Returns a number for a game's own saves and messages.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// Returns the id with that number.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Returns the game's own number for it, if it was made by [`put_obstacle`](crate::Simulation::put_obstacle).
    pub fn key(self) -> Option<u32> {
        self.0.checked_sub(Self::FIRST_KEYED)?.try_into().ok()
    }
}

/// Something solid that stands still. Walls and polygons are vertical, and endlessly tall unless they have
/// [heights](ObstacleOptions::heights).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Obstacle {
    /// A disc, or a sphere in a [`Space::Volume`].
    Circle {
        /// This is its middle.
        centre: Vec3,
        /// It is in metres.
        radius: f32,
    },
    /// A line with no thickness.
    Wall {
        /// This is one end.
        from: Vec3,
        /// This is the other end.
        to: Vec3,
    },
    /// A filled outline, which may be concave.
    Polygon {
        /// These are its corners, in either direction. Two make a wall, and one a post.
        points: Vec<Vec3>,
    },
}

/// What an obstacle stops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Blocks {
    /// It stops bodies and sight.
    #[default]
    Both,
    /// It can be seen through, like a fence or a pond.
    Walking,
    /// It can be walked through, like smoke or tall grass.
    Sight,
}

/// Makes an obstacle solid only for some agents, only on some floors, or only for bodies or for sight.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObstacleOptions {
    pub(crate) lets_through: Vec<Arc<str>>,
    pub(crate) heights: Option<Heights>,
    pub(crate) blocks: Blocks,
    /// The game keeps moving it at this velocity, so it is no part of the ground that routes are planned on.
    pub(crate) motion: Option<Vec3>,
}

impl ObstacleOptions {
    /// Makes it a gate, which does not exist for an agent with one of these tags.
    pub fn lets_through<T: AsRef<str>>(self, tags: impl IntoIterator<Item = T>) -> Self {
        Self { lets_through: tags.into_iter().map(|tag| tag.as_ref().into()).collect(), ..self }
    }

    /// It stands from `low` to `high`. Bodies pass over it, and under it if there is headroom.
    pub fn heights(self, low: f32, high: f32) -> Self {
        Self { heights: Some(Heights { low, high }), ..self }
    }

    /// Sets what it stops. That is both bodies and sight by default.
    pub fn blocks(self, blocks: Blocks) -> Self {
        Self { blocks, ..self }
    }

    pub(crate) fn stops_bodies(&self) -> bool {
        self.blocks != Blocks::Sight
    }

    /// Returns whether routes are planned round it.
    pub(crate) fn is_meshed(&self) -> bool {
        self.stops_bodies() && !self.is_moving()
    }

    pub(crate) fn is_moving(&self) -> bool {
        self.motion.is_some()
    }

    pub(crate) fn is_gate(&self) -> bool {
        !self.lets_through.is_empty() && self.stops_bodies()
    }

    /// Returns whether it stops some bodies, and not all bodies everywhere.
    pub(crate) fn is_conditional(&self) -> bool {
        self.stops_bodies() && (self.is_gate() || self.heights.is_some() || self.is_moving())
    }

    pub(crate) fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

fn ground(point: Vec3) -> DVec2 {
    point.truncate().as_dvec2()
}

impl Obstacle {
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let finite = match self {
            Self::Circle { radius, .. } if !(0.0..=FURTHEST).contains(radius) => {
                return Err("a circle's radius must be 0 or more");
            }
            Self::Polygon { points } if points.is_empty() => {
                return Err("a polygon needs at least one point");
            }
            Self::Circle { centre, .. } => is_sane(*centre),
            Self::Wall { from, to } => is_sane(*from) && is_sane(*to),
            Self::Polygon { points } => points.iter().copied().all(is_sane),
        };
        if finite { Ok(()) } else { Err("an obstacle's points must be finite") }
    }

    pub(crate) fn pieces(&self, space: Space) -> Vec<Piece> {
        match self {
            Self::Circle { centre, radius } => {
                vec![Piece::Ball { centre: space.confine(*centre).as_dvec3(), radius: (*radius).into() }]
            }
            Self::Wall { from, to } => vec![Piece::Edge { from: ground(*from), to: ground(*to) }],
            Self::Polygon { points } => outline(points).map(|(from, to)| Piece::Edge { from, to }).collect(),
        }
    }

    /// Returns the least and greatest corners of the box round it, seen from above.
    pub(crate) fn footprint(&self) -> [DVec2; 2] {
        let boxes = self.pieces(Space::Plane).into_iter().map(|piece| piece.footprint());
        boxes.fold([DVec2::MAX, DVec2::MIN], |[min, max], (low, high)| [min.min(low), max.max(high)])
    }

    /// Returns the middle and radius of a circle that holds it.
    pub(crate) fn extent(&self) -> (Vec3, f32) {
        match self {
            Self::Circle { centre, radius } => (*centre, *radius),
            Self::Wall { from, to } => (from.midpoint(*to), from.truncate().distance(to.truncate()) / 2.0),
            Self::Polygon { points } => {
                let (min, max) =
                    points.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &p| (min.min(p), max.max(p)));
                let middle = min.midpoint(max);
                (middle, points.iter().map(|point| (*point - middle).truncate().length()).fold(0.0, f32::max))
            }
        }
    }

    /// Returns whether `point` is in a polygon's filling, which its pieces do not cover.
    pub(crate) fn fills(&self, point: DVec2) -> bool {
        let Self::Polygon { points } = self else { return false };
        let crosses = |(from, to): &(DVec2, DVec2)| {
            (from.y > point.y) != (to.y > point.y)
                && ((*to - *from).perp_dot(point - *from) > 0.0) == (to.y > from.y)
        };
        outline(points).filter(crosses).count() % 2 == 1
    }
}

fn outline(points: &[Vec3]) -> impl Iterator<Item = (DVec2, DVec2)> {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(&from, &to)| (ground(from), ground(to)))
}
