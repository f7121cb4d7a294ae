//! The terrain, for the page. It is sent again only when it changes.

use std::collections::BTreeMap;

use glam::Vec3;
use serde_json::{Value as Json, json};

use super::protocol::FixtureName;
use crate::editing::show_value;
use crate::simulation::Simulation;
use crate::space::{Ground, Heights, Space};

/// This share of a level's ground must lie at about one height to be offered as a floor.
const LEAST_FLOOR: f32 = 0.02;

/// Returns the heights at which most of a level's ground lies, lowest first, and at least its headroom apart.
fn floors(ground: &Ground) -> Vec<f32> {
    let mut areas = BTreeMap::<i64, f32>::new();
    for [a, b, c] in ground.corners() {
        *areas.entry(((a.z + b.z + c.z) / 3.0 * 4.0).round() as i64).or_default() +=
            (b - a).cross(c - a).z.abs();
    }
    let (least, mut by_area) = (LEAST_FLOOR * areas.values().sum::<f32>(), Vec::from_iter(areas));
    by_area.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut floors = Vec::<f32>::new();
    for height in
        by_area.into_iter().filter(|&(_, area)| area >= least).map(|(quarters, _)| quarters as f32 / 4.0)
    {
        floors.extend(
            floors.iter().all(|floor| (floor - height).abs() >= ground.stature.headroom).then_some(height),
        );
    }
    floors.sort_by(f32::total_cmp);
    floors
}

fn level(ground: &Ground) -> Json {
    let mut faces: Vec<_> = ground.corners().collect();
    let top = |face: &[Vec3; 3]| face[0].z + face[1].z + face[2].z;
    faces.sort_by(|a, b| top(a).total_cmp(&top(b)));
    let pieces: Vec<_> = ground.pieces().levels().values().map(|piece| piece.footprint()).collect();
    json!({ "pieces": pieces, "faces": faces, "rim": ground.rim(), "floors": floors(ground), "headroom": ground.stature.headroom })
}

pub(super) fn world_json(simulation: &Simulation, version: &str) -> Json {
    let span = |heights: Option<Heights>| heights.map(|it| [it.low, it.high]);
    let obstacles = simulation.obstacles().map(|(id, shape)| {
        let (fixture, options) = (FixtureName::Obstacle(id.0.to_string()), simulation.obstacle_options(id));
        json!({ "fixture": fixture, "shape": shape, "letsThrough": options.lets_through, "blocks": options.blocks, "heights": span(options.heights) })
    });
    let regions = simulation.regions().map(|(id, region)| {
        let [cost, speed] = [region.cost, region.speed].map(|number| show_value(&number.into()));
        let fixture = FixtureName::Region(id.0.to_string());
        json!({ "fixture": fixture, "name": region.name, "points": region.points, "cost": cost, "speed": speed, "heights": span(region.heights) })
    });
    let links = simulation
        .links()
        .map(|(_, link)| json!({ "name": link.name, "ends": link.ends, "bothWays": link.both_ways }));
    let paths =
        simulation.paths().map(|track| json!({ "points": track.corners, "radius": track.path.radius }));
    json!({
        "version": version,
        "volume": simulation.space() == Space::Volume,
        "bounds": simulation.bounds(),
        "obstacles": obstacles.collect::<Vec<_>>(),
        "regions": regions.collect::<Vec<_>>(),
        "links": links.collect::<Vec<_>>(),
        "level": simulation.ground().map(level),
        "map": simulation.map().map(|map| json!({ "extent": map.extent(), "runs": map.blocked_runs() })),
        "paths": paths.collect::<Vec<_>>(),
        "fields": simulation.fields().collect::<Vec<_>>(),
    })
}
