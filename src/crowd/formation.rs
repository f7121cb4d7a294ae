//! Lays out a formation. Slots are given by the order that members already stand in, so that their
//! ways do not cross, and nothing need be remembered.

use std::f32::consts::{PI, TAU};

use glam::Vec2;

/// Each member of a wedge stands this many widths further back and further out, which is a little over one width apart.
const WEDGE_SLOPE: f32 = 0.75;
/// In sorting a wing, a metre further back counts as this many further out.
const TRAILING: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Formation {
    Line,
    Wedge,
    Ring,
    Column,
    Box,
}

/// Places are from the leader: x is ahead of it, and y to its left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub rank: u32,
    /// Where it is, until it is given its slot.
    pub place: Vec2,
    /// The room that it takes, and the least that it may be from the leader.
    pub width: f32,
    pub clearance: f32,
}

/// Ties keep their order.
fn sort(members: &mut [Member], key: impl Fn(Vec2) -> f32) {
    members.sort_by(|a, b| key(a.place).total_cmp(&key(b.place)));
}

/// Puts them one after another, from `start` along `way`.
fn file(members: &mut [Member], start: Vec2, way: Vec2) {
    let mut used = 0.0;
    for member in members {
        member.place = start + way * (used + member.width / 2.0);
        used += member.width;
    }
}

/// Lays members out as [`file`] does, but starts beside the leader.
fn arm(members: &mut [Member], way: Vec2) {
    let gap = members.first().map_or(0.0, |first| first.width.max(first.clearance) - first.width / 2.0);
    file(members, way * gap, way);
}

fn total_width(members: &[Member]) -> f32 {
    members.iter().map(|member| member.width).sum()
}

impl Formation {
    pub const NAMED: [(&str, Self); 5] = [
        ("line", Self::Line),
        ("wedge", Self::Wedge),
        ("ring", Self::Ring),
        ("column", Self::Column),
        ("box", Self::Box),
    ];

    /// Returns the slot of a member that is alone, as one that follows a point is.
    pub fn slot_of_one(self, spacing: f32) -> Vec2 {
        let mut members = [Member { rank: 0, place: Vec2::ZERO, width: spacing.max(1e-3), clearance: 0.0 }];
        self.lay_out(&mut members);
        members[0].place
    }

    /// Moves each member's `place` to its slot.
    pub fn lay_out(self, members: &mut [Member]) {
        match self {
            Self::Column => {
                sort(members, |place| -place.x);
                arm(members, Vec2::NEG_X);
            }
            Self::Line => wings(members, Vec2::Y),
            Self::Wedge => wings(members, Vec2::new(-WEDGE_SLOPE, WEDGE_SLOPE)),
            Self::Ring => ring(members),
            Self::Box => ranks(members),
        }
    }
}

/// `way` is that of the left wing.
fn wings(members: &mut [Member], way: Vec2) {
    sort(members, |place| -place.y);
    let (left, right) = members.split_at_mut(members.len().div_ceil(2));
    for (wing, way) in [(left, way), (right, way * Vec2::new(1.0, -1.0))] {
        // Beside a wall, a wing trails backwards.
        sort(wing, |place| place.dot(way) - TRAILING * place.x);
        arm(wing, way);
    }
}

/// Returns each one's angle round a ring, from the first.
fn ring_angles(members: &[Member]) -> Vec<f32> {
    let (round, mut used) = (total_width(members), members.first().map_or(0.0, |first| -first.width / 2.0));
    let next = |member: &Member| {
        used += member.width;
        TAU * (used - member.width / 2.0) / round
    };
    members.iter().map(next).collect()
}

/// The first slot is behind the leader. It goes to whoever makes the whole ring turn least, since to go by
/// one member's place would set a ring that walls have squashed turning for ever.
fn ring(members: &mut [Member]) {
    let bearing = |place: Vec2| libm::atan2f(-place.y, -place.x);
    sort(members, bearing);
    let angles = ring_angles(members);
    let lead = members.iter().zip(&angles).map(|(member, angle)| bearing(member.place) - angle);
    let phase = lead.sum::<f32>() / members.len() as f32;
    let from_behind = |index: &usize| ((angles[*index] + phase + PI).rem_euclid(TAU) - PI).abs();
    let first = (0..members.len()).min_by(|a, b| from_behind(a).total_cmp(&from_behind(b)));
    members.rotate_left(first.unwrap_or(0));

    let radius =
        members.iter().map(|it| it.width.max(it.clearance)).fold(total_width(members) / TAU, f32::max);
    let angles = ring_angles(members);
    for (member, angle) in members.iter_mut().zip(angles) {
        member.place = -Vec2::from_angle(angle) * radius;
    }
}

fn ranks(members: &mut [Member]) {
    sort(members, |place| -place.x);
    let (across, mut back) = ((members.len() as f32).sqrt().ceil().max(1.0) as usize, None);
    for rank in members.chunks_mut(across) {
        sort(rank, |place| place.y);
        let most = |measure: fn(&Member) -> f32| rank.iter().map(measure).fold(0.0, f32::max);
        let depth = most(|it| it.width);
        let middle = back.map_or(depth.max(most(|it| it.clearance)), |back| back + depth / 2.0);
        file(rank, Vec2::new(-middle, -total_width(rank) / 2.0), Vec2::Y);
        back = Some(middle + depth / 2.0);
    }
}
