//! The parts of a scene file that describe its ground: regions and links.

use super::scenery::heights;
use crate::pack::{Diagnostic, Keyed, Node};
use crate::space::{Link, Region};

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
