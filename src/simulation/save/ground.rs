//! The terrain, to and from a save.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::envelope::{COUNTABLE, damaged, ensure};
use super::{v2, v4};
use crate::pack::Limits;
use crate::simulation::Error;
use crate::space::{
    BakedLevel, Blocks, Bounds, Edge, FlowField, Heights, Layout, Link, LinkId, MAIN_PIECE, Map, Obstacle,
    ObstacleId, ObstacleOptions, Path, PiecesByKey, Region, RegionId, Space, Terrain, Track,
};

fn arrays(vectors: &[Vec3]) -> Vec<[f32; 3]> {
    vectors.iter().map(Vec3::to_array).collect()
}

fn vectors(arrays: Vec<[f32; 3]>) -> Vec<Vec3> {
    arrays.into_iter().map(Vec3::from).collect()
}

fn capture_heights(heights: Option<Heights>) -> Option<[f32; 2]> {
    heights.map(|Heights { low, high }| [low, high])
}

fn restore_heights(saved: Option<[f32; 2]>) -> Option<Heights> {
    saved.map(|[low, high]| Heights { low, high })
}

pub(super) fn capture_terrain(terrain: &Layout) -> v4::Terrain {
    let options = terrain.obstacles.iter().filter(|(_, (_, options))| !options.is_plain());
    let options = options.map(|(id, (_, options))| (id.0, capture_options(options)));
    v4::Terrain {
        space: if terrain.space == Space::Plane { v4::Space::Plane } else { v4::Space::Volume },
        bounds: terrain.bounds.map(|Bounds { min, max, edge }| v4::Bounds {
            min: min.into(),
            max: max.into(),
            edge: if edge == Edge::Wrap { v4::Edge::Wrap } else { v4::Edge::Solid },
        }),
        map: terrain.map.as_ref().map(|map| v4::Map {
            origin: map.origin.into(),
            cell: map.cell,
            cells: v2::Map::new(map.columns as u64, &map.blocked),
        }),
        ground: terrain
            .ground
            .as_ref()
            .map(|pieces| pieces.iter().map(|(&key, it)| (key, it.to_bytes())).collect()),
        obstacles: terrain.obstacles.iter().map(|(id, (shape, _))| (id.0, capture_obstacle(shape))).collect(),
        options: options.collect(),
        regions: terrain.regions.iter().map(|(id, region)| (id.0, capture_region(region))).collect(),
        links: terrain.links.iter().map(|(id, link)| (id.0, capture_link(link))).collect(),
        next_obstacle: terrain.next_obstacle,
        next_region: terrain.next_region,
        next_link: terrain.next_link,
        paths: terrain.paths.iter().map(|(name, track)| (name.clone(), capture_path(&track.path))).collect(),
        fields: terrain.fields.iter().map(|(name, field)| (name.clone(), capture_field(field))).collect(),
    }
}

pub(in crate::simulation) fn capture_options(options: &ObstacleOptions) -> v4::ObstacleOptions {
    let (lets_through, heights) = (options.lets_through.clone(), capture_heights(options.heights));
    let blocks = match options.blocks {
        Blocks::Both => v4::Blocks::Both,
        Blocks::Walking => v4::Blocks::Walking,
        Blocks::Sight => v4::Blocks::Sight,
    };
    v4::ObstacleOptions { lets_through, heights, blocks, motion: options.motion.map(Into::into) }
}

pub(in crate::simulation) fn capture_obstacle(obstacle: &Obstacle) -> v4::Obstacle {
    match *obstacle {
        Obstacle::Circle { centre, radius } => v4::Obstacle::Circle { centre: centre.into(), radius },
        Obstacle::Wall { from, to } => v4::Obstacle::Wall { from: from.into(), to: to.into() },
        Obstacle::Polygon { ref points } => v4::Obstacle::Polygon { points: arrays(points) },
    }
}

pub(in crate::simulation) fn capture_region(region: &Region) -> v4::Region {
    let Region { ref name, ref points, cost, speed, heights } = *region;
    v4::Region { name: name.clone(), points: arrays(points), cost, speed, heights: capture_heights(heights) }
}

pub(in crate::simulation) fn capture_link(link: &Link) -> v4::Link {
    let Link { name, ends, both_ways, seconds, only, places, manual, arc } = link.clone();
    v4::Link { name, ends: ends.map(Into::into), both_ways, seconds, only, places, manual, arc }
}

pub(in crate::simulation) fn capture_path(path: &Path) -> v4::Path {
    v4::Path { points: arrays(&path.points), looped: path.looped, radius: path.radius, smooth: path.smooth }
}

pub(in crate::simulation) fn capture_field(field: &FlowField) -> v4::Field {
    let FlowField { origin, cell, columns, ref vectors } = *field;
    v4::Field { origin: origin.into(), cell, columns: columns as u64, vectors: arrays(vectors) }
}

/// It shares those of `present`'s pieces of level that are the same.
pub(super) fn restore_terrain(
    mut saved: v4::Terrain,
    present: &Terrain,
    limits: &Limits,
) -> Result<Layout, Error> {
    let v4::Terrain { next_obstacle, next_region, next_link, .. } = saved;
    ensure([next_obstacle, next_region, next_link].iter().all(|&count| count < COUNTABLE))?;
    ensure(saved.obstacles.keys().all(|&id| id < next_obstacle || ObstacleId(id).key().is_some()))?;
    ensure(saved.regions.keys().all(|&id| id < next_region) && saved.links.keys().all(|&id| id < next_link))?;
    ensure(saved.options.keys().all(|id| saved.obstacles.contains_key(id)))?;
    let space = if let v4::Space::Plane = saved.space { Space::Plane } else { Space::Volume };
    let bounds = saved.bounds.map(|v4::Bounds { min, max, edge }| {
        Bounds::new(min.into(), max.into(), if let v4::Edge::Wrap = edge { Edge::Wrap } else { Edge::Solid })
    });
    bounds.iter().try_for_each(Bounds::check).map_err(damaged)?;
    let map = saved.map.map(|v4::Map { origin, cell, cells }| Map {
        origin: origin.into(),
        cell,
        ..Map::new(cells.columns as usize, cells.cells())
    });
    map.iter().try_for_each(|map| map.check(limits.map_cells)).map_err(Error::Invalid)?;
    ensure(saved.ground.is_none() || space == Space::Plane)?;
    let ground = saved.ground.map(|saved| restore_ground(saved, present)).transpose()?;

    let mut terrain = Layout {
        space,
        bounds,
        map: map.map(Arc::new),
        ground,
        next_obstacle,
        next_region,
        next_link,
        ..Layout::default()
    };
    for (id, shape) in saved.obstacles {
        let shape = restore_obstacle(shape);
        shape.check().map_err(damaged)?;
        let options = saved.options.remove(&id).map(restore_options);
        ensure(options.iter().flat_map(|it| it.motion).all(Vec3::is_finite))?;
        terrain.obstacles.insert(ObstacleId(id), (shape, options.unwrap_or_default()));
    }
    for (id, region) in saved.regions {
        let region = restore_region(region);
        region.check().map_err(damaged)?;
        terrain.regions.insert(RegionId(id), region);
    }
    for (id, link) in saved.links {
        let link = restore_link(link);
        link.check().map_err(damaged)?;
        terrain.links.insert(LinkId(id), link);
    }
    for (name, path) in saved.paths {
        terrain.paths.insert(name, restore_track(path)?);
    }
    for (name, saved) in saved.fields {
        let field = restore_field(saved);
        field.check().map_err(damaged)?;
        terrain.fields.insert(name, field.into());
    }
    Ok(terrain)
}

fn restore_ground(saved: BTreeMap<u64, Vec<u8>>, present: &Terrain) -> Result<Arc<PiecesByKey>, Error> {
    let restore = |(key, bytes): (u64, Vec<u8>)| {
        ensure(key < 2 * MAIN_PIECE)?;
        let known = present.ground.as_ref().and_then(|ground| ground.pieces().levels().get(&key));
        let same = known.filter(|known| BakedLevel::digest_in(&bytes) == Some(known.digest()));
        Ok((key, same.cloned().map_or_else(|| BakedLevel::decode(&bytes).map_err(damaged), Ok)?))
    };
    let pieces: PiecesByKey = saved.into_iter().map(restore).collect::<Result<_, Error>>()?;
    let statures: Vec<_> = pieces.values().map(|piece| piece.walkable().stature).collect();
    ensure(statures.windows(2).all(|pair| pair[0] == pair[1])).map(|()| pieces.into())
}

pub(in crate::simulation) fn restore_obstacle(saved: v4::Obstacle) -> Obstacle {
    match saved {
        v4::Obstacle::Circle { centre, radius } => Obstacle::Circle { centre: centre.into(), radius },
        v4::Obstacle::Wall { from, to } => Obstacle::Wall { from: from.into(), to: to.into() },
        v4::Obstacle::Polygon { points } => Obstacle::Polygon { points: vectors(points) },
    }
}

pub(in crate::simulation) fn restore_options(
    v4::ObstacleOptions { lets_through, heights, motion, blocks }: v4::ObstacleOptions,
) -> ObstacleOptions {
    let blocks = match blocks {
        v4::Blocks::Both => Blocks::Both,
        v4::Blocks::Walking => Blocks::Walking,
        v4::Blocks::Sight => Blocks::Sight,
    };
    ObstacleOptions {
        lets_through,
        heights: restore_heights(heights),
        blocks,
        motion: motion.map(Into::into),
    }
}

pub(in crate::simulation) fn restore_region(
    v4::Region { name, points, cost, speed, heights }: v4::Region,
) -> Region {
    Region { name, points: vectors(points), cost, speed, heights: restore_heights(heights) }
}

pub(in crate::simulation) fn restore_link(
    v4::Link { name, ends, both_ways, seconds, only, places, manual, arc }: v4::Link,
) -> Link {
    Link { name, ends: ends.map(Into::into), both_ways, seconds, only, places, manual, arc }
}

pub(in crate::simulation) fn restore_field(saved: v4::Field) -> FlowField {
    FlowField::new(saved.origin.into(), saved.cell, saved.columns as usize, vectors(saved.vectors))
}

pub(in crate::simulation) fn restore_path(saved: v4::Path) -> Path {
    Path::new(vectors(saved.points)).looped(saved.looped).radius(saved.radius).smooth(saved.smooth)
}

pub(super) fn restore_track(saved: v4::Path) -> Result<Arc<Track>, Error> {
    Track::try_from(restore_path(saved)).map(Arc::new).map_err(damaged)
}
