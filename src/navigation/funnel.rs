//! The shortest line through a row of portals.

use glam::DVec2;

use super::mesh::tile::OPEN;
use super::route_filter::Portal;

/// A portal loses at most this share of its width, so the funnel never closes.
const MOST_NARROWING_FROM_BOTH: f64 = 0.98;
/// This is the share for a portal with a wall at only one end.
const MOST_NARROWING_FROM_ONE: f64 = 0.9;

/// Returns its left and right ends, moved in by `room` from whatever stands at them. It always keeps some width.
fn narrowed(portal: &Portal, room: f64) -> [DVec2; 2] {
    let (way, width) = (portal.right - portal.left).normalize_and_length();
    let [left, right] = portal.berths.map(|berth| if berth == OPEN { 0.0 } else { room + f64::from(berth) });
    let most = if left > 0.0 && right > 0.0 { MOST_NARROWING_FROM_BOTH } else { MOST_NARROWING_FROM_ONE };
    let share = (most * width / (left + right)).min(1.0);
    [portal.left + way * left * share, portal.right - way * right * share]
}

/// Returns the corners between `start` and `end`, which keep about `room` from the portals' ends.
pub(super) fn pull_tight(start: DVec2, portals: &[Portal], end: DVec2, room: f64) -> Vec<DVec2> {
    let gates: Vec<_> = portals.iter().map(|portal| narrowed(portal, room)).chain([[end; 2]]).collect();
    let (mut corners, mut apex, mut next) = (Vec::new(), start, 0);
    // The left and the right each have the tightest point so far, and the gate after its own.
    let mut limits = [(apex, next); 2];
    while let Some(gate) = gates.get(next) {
        next += 1;
        for (side, inward) in [(0, -1.0), (1, 1.0)] {
            let turn = |(limit, _): (DVec2, usize)| inward * (limit - apex).perp_dot(gate[side] - apex);
            if turn(limits[side]) < 0.0 {
                continue;
            }
            if turn(limits[1 - side]) <= 0.0 {
                limits[side] = (gate[side], next);
            } else {
                (apex, next) = limits[1 - side];
                limits = [(apex, next); 2];
                corners.push(apex);
                break;
            }
        }
    }
    corners.retain(|&corner| corner != end);
    corners
}
