//! The parts of a scene file that describe its ground: the level, regions and links.

use std::path::Path;
use std::sync::Arc;

use super::SceneSource;
use super::scenery::heights;
use crate::pack::{Diagnostic, Keyed, Limits, Node};
use crate::space::{Ground, Level, LevelFault, Link, Region, Up};

/// Returns the level, baked.
pub(super) fn level(node: Node, source: &SceneSource, limits: &Limits) -> Result<Arc<Ground>, Diagnostic> {
    let fields =
        node.record("a level", &["file", "node", "up", "scale", "climb", "slope", "headroom", "baked"])?;
    let is_z_up = fields.read("up", |node| node.variant("an axis", &["Y", "Z"]))? == Some("Z");
    let file = fields.need("file")?;
    let name = file.string()?;
    let blame = |LevelFault { line, cause }| {
        file.error(format!(
            "the level `{name}`{}: {cause}",
            line.map_or(String::new(), |line| format!(", line {line}"))
        ))
    };
    let path = Path::new(&name);
    let bytes = source.sibling_bytes(path, limits.level_bytes).map_err(|cause| blame(cause.into()))?;
    let neighbour = |other: &str| source.sibling_bytes(&path.with_file_name(other), limits.level_bytes);
    let part = fields.read("node", Node::string)?;
    let mut level =
        Level::parse(path, &bytes, part.as_deref(), &neighbour, limits.level_triangles).map_err(blame)?;

    type Setter = fn(Level, f32) -> Level;
    let numbers: [(_, Setter); 4] = [
        ("scale", Level::scale),
        ("climb", Level::climb),
        ("slope", Level::slope),
        ("headroom", Level::headroom),
    ];
    for (key, set) in numbers {
        if let Some(number) = fields.read(key, Node::number)? {
            level = set(level, number as f32);
        }
    }
    level = level
        .up(if is_z_up { Up::Z } else { Up::Y })
        .baked(fields.read("baked", Node::boolean)? == Some(true));
    level.bake(limits.level_triangles).map(Arc::new).map_err(|cause| node.error(cause))
}

/// Each is under its name.
pub(super) fn region(node: Node) -> Result<Keyed<Region>, Diagnostic> {
    let fields = node.record("a region", &["name", "points", "cost", "speed", "heights"])?;
    let key = fields.need("name")?.string()?;
    let speed = fields.read("speed", |node| node.number_in("speed", 0.0..=Region::MOST_SPEED.into()))?;
    let region = Region {
        cost: fields.read("cost", |node| node.cost("cost"))?.unwrap_or(1.0),
        speed: speed.unwrap_or(1.0) as f32,
        heights: fields.read("heights", heights)?,
        ..Region::new(&key, fields.need("points")?.list(Node::vector)?)
    };
    region.check().map_err(|reason| node.error(reason))?;
    Ok(Keyed { key, place: node.place(), value: region })
}

pub(super) fn link(node: Node) -> Result<Keyed<Link>, Diagnostic> {
    let fields = node.record(
        "a link",
        &["name", "from", "to", "both_ways", "seconds", "only", "places", "manual", "arc"],
    )?;
    let key = fields.read("name", Node::string)?.unwrap_or_default();
    let link = Link::new(&key, fields.need("from")?.vector()?, fields.need("to")?.vector()?)
        .both_ways(fields.read("both_ways", Node::boolean)? == Some(true))
        .manual(fields.read("manual", Node::boolean)? == Some(true))
        .arc(
            fields.read("arc", |node| node.number_in("arc", 0.0..=(*Link::ARCS.end()).into()))?.unwrap_or(0.0)
                as f32,
        )
        .only(fields.read("only", |node| node.list(Node::string))?.unwrap_or_default());
    let seconds = fields.read("seconds", |node| node.amount("seconds"))?.map_or(link.seconds, |it| it as f32);
    let places = fields.read("places", Node::count)?.map(|places| u32::try_from(places).unwrap_or(u32::MAX));
    let link = Link { seconds, places, ..link };
    link.check().map_err(|reason| node.error(reason))?;
    Ok(Keyed { key, place: node.place(), value: link })
}
