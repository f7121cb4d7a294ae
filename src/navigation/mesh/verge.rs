//! The narrow places between an obstacle and a region.
//!
//! A body's middle may come close to ground that is forbidden to it. So it needs little more than its radius between that
//! and a wall, where it needs its whole width between two walls.

use smallvec::smallvec;

use super::square::Area;
use super::strait::{RadiusClass, Strait, anchor, floor_range, gate_of, tips};
use crate::space::{BORDER_BERTH, Part, Piece, Terrain};

/// The ground on each side of a border is tried this many metres along it.
const PROBE: f64 = 0.01;
/// It is tried this share of that to the side, which is still inside a sharp corner.
const PROBE_SLOPE: f64 = 0.1;

/// Returns the straits that cross `area`, and run from one of `parts` to a region's border. Those that are no longer
/// than `least` are left out, as rounding closes them.
pub(super) fn find_verges(
    parts: &[Part],
    area: Area,
    radius_class: RadiusClass,
    least: f64,
    terrain: &Terrain,
) -> Vec<Strait> {
    let needed_radii = 1.0 + f64::from(BORDER_BERTH);
    let reach = needed_radii * radius_class.radius + radius_class.inset();
    let mut borders: Vec<_> =
        terrain.regions.outlines.fixed().within(area.min - reach, area.max + reach).collect();
    borders.sort_unstable_by_key(|border| border.key);
    let mut verges = Vec::new();
    for (border, part) in borders.iter().flat_map(|border| parts.iter().map(move |part| (border.piece, part)))
    {
        let Piece::Edge { from, to } = border else { continue };
        let across_from_tips = tips(part.piece).into_iter().map(|(tip, _)| border.share_nearest(tip));
        for share in across_from_tips.filter(|&share| 0.0 < share && share < 1.0).chain([0.0]) {
            let end = from.lerp(to, share);
            let gap = part.piece.gap(end.extend(0.0));
            if !(least..needed_radii * radius_class.radius).contains(&gap.distance) {
                continue;
            }
            let along = gap.normal.truncate();
            let (start, abuts) = anchor(part.piece, end, end - along * gap.distance, -along, radius_class);
            if !Area::round([start, end]).meets(area) {
                continue;
            }
            let (middle, onward) =
                (end - along * gap.distance / 2.0, (to - from).normalize_or_zero() * PROBE);
            let floors =
                terrain.ground.as_ref().map_or_else(|| smallvec![0.0], |ground| ground.floors(middle));
            let places = floors.into_iter().map(|floor| middle.extend(floor));
            for place in places.filter(|&place| terrain.is_on_floor(part, place)) {
                // Either side may be the forbidden one, as a bridge is a region that lies on another.
                let probes = [1.0, -1.0].map(|side| end + onward + onward.perp() * side * PROBE_SLOPE);
                verges.extend(probes.map(|probe| Strait {
                    ends: [start, end],
                    along,
                    is_abutting: [abuts, share > 0.0],
                    width: 2.0 * gap.distance / needed_radii,
                    heights: floor_range(place, [start, end], terrain),
                    gates: [gate_of(part, terrain), None],
                    beside: Some(probe),
                }));
            }
        }
    }
    verges
}
