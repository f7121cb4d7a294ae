//! The parts of a scene file that describe its world: bounds, obstacles, paths and fields.

use glam::Vec3;

use crate::pack::{Diagnostic, Fields, Name, Node, Place};
use crate::space::{Blocks, Bounds, Edge, FlowField, Heights, Obstacle, ObstacleOptions, Path};

#[derive(Clone, Debug)]
pub(super) struct NamedObstacle {
    pub name: Option<Name>,
    pub place: Place,
    pub shape: Obstacle,
    pub options: ObstacleOptions,
}

pub(super) fn heights(node: Node) -> Result<Heights, Diagnostic> {
    let [low, high] = node.list(Node::number)?[..] else { return Err(node.error("expected `(low, high)`")) };
    let heights = Heights { low: low as f32, high: high as f32 };
    heights.check().map(|()| heights).map_err(|reason| node.error(reason))
}

fn corners(fields: &Fields) -> Result<(Vec3, Vec3), Diagnostic> {
    Ok((fields.need("min")?.vector()?, fields.need("max")?.vector()?))
}

pub(super) fn area(node: Node) -> Result<(Vec3, Vec3), Diagnostic> {
    let (min, max) = corners(&node.record("an area", &["min", "max"])?)?;
    if min.cmple(max).all() {
        Ok((min, max))
    } else {
        Err(node.error("an area's `min` cannot be above its `max`"))
    }
}

pub(super) fn bounds(node: Node) -> Result<Bounds, Diagnostic> {
    let fields = node.record("`bounds`", &["min", "max", "edge"])?;
    let (min, max) = corners(&fields)?;
    let wraps = fields.read("edge", |node| node.variant("an edge", &["Wrap", "Solid"]))? == Some("Wrap");
    let bounds = Bounds::new(min, max, if wraps { Edge::Wrap } else { Edge::Solid });
    bounds.check().map(|()| bounds).map_err(|reason| node.error(reason))
}

pub(super) fn obstacle(node: Node) -> Result<NamedObstacle, Diagnostic> {
    let kind = node.variant("an obstacle", &["Circle", "Wall", "Polygon"])?;
    let fields = match kind {
        "Circle" => {
            node.record("a circle", &["name", "centre", "radius", "lets_through", "heights", "blocks"])?
        }
        "Wall" => node.record("a wall", &["name", "from", "to", "lets_through", "heights", "blocks"])?,
        _ => node.record("a polygon", &["name", "points", "lets_through", "heights", "blocks"])?,
    };
    let shape = match kind {
        "Circle" => Obstacle::Circle {
            centre: fields.need("centre")?.vector()?,
            radius: fields.need("radius")?.amount("radius")? as f32,
        },
        "Wall" => Obstacle::Wall { from: fields.need("from")?.vector()?, to: fields.need("to")?.vector()? },
        _ => Obstacle::Polygon { points: fields.need("points")?.list(Node::vector)? },
    };
    shape.check().map_err(|reason| node.error(reason))?;
    let tags = fields.read("lets_through", |node| node.list(Node::string))?.unwrap_or_default();
    let blocks =
        match fields.read("blocks", |node| node.variant("what it blocks", &["Both", "Walking", "Sight"]))? {
            Some("Walking") => Blocks::Walking,
            Some("Sight") => Blocks::Sight,
            _ => Blocks::Both,
        };
    let options = ObstacleOptions { heights: fields.read("heights", heights)?, blocks, ..Default::default() }
        .lets_through(tags);
    Ok(NamedObstacle { name: fields.read("name", Node::name)?, place: node.place(), shape, options })
}

pub(super) fn path(node: Node) -> Result<Path, Diagnostic> {
    let fields = node.record("a path", &["points", "looped", "radius", "smooth"])?;
    let flag = |name| Ok::<_, Diagnostic>(fields.read(name, Node::boolean)?.unwrap_or(false));
    let path =
        Path::new(fields.need("points")?.list(Node::vector)?).looped(flag("looped")?).smooth(flag("smooth")?);
    let radius =
        fields.read("radius", |node| node.amount("radius"))?.map_or(path.radius, |radius| radius as f32);
    path.check().map(|()| path.radius(radius)).map_err(|reason| node.error(reason))
}

pub(super) fn field(node: Node) -> Result<FlowField, Diagnostic> {
    let fields = node.record("a field", &["origin", "cell", "columns", "vectors"])?;
    let vectors = fields.need("vectors")?.list(Node::vector)?;
    let origin = fields.read("origin", Node::vector)?.unwrap_or_default();
    let cell = fields.read("cell", |node| node.amount("cell"))?.unwrap_or(1.0);
    let columns = fields.read("columns", Node::count)?.map_or(vectors.len(), |columns| columns as usize);
    let field = FlowField::new(origin, cell as f32, columns, vectors);
    field.check().map(|()| field).map_err(|reason| node.error(reason))
}

/// An area whose two z are equal does not limit height.
pub(super) fn distance_outside(position: Vec3, min: Vec3, max: Vec3) -> f32 {
    let out = position - position.clamp(min, max);
    if min.z == max.z { out.truncate().length() } else { out.length() }
}
