//! Reads a scene file.

use std::sync::Arc;

use glam::Vec3;

use super::expectation::Expectation;
use super::map_file::read_map;
use super::timeline::Cue;
use super::{Aim, Datum, Group, NamedObstacle, Scene, SceneSource, Spread};
use crate::pack::{Diagnostic, Diagnostics, Fields, Keyed, Limits, Node, SourceFile};
use crate::simulation::Builder;
use crate::space::{Bounds, Edge, FlowField, Obstacle, Path, Space};

const FIELDS: [&str; 13] = [
    "dt",
    "steps",
    "seed",
    "space",
    "bounds",
    "obstacles",
    "map",
    "paths",
    "fields",
    "vars",
    "agents",
    "timeline",
    "expect",
];

/// Reads the items of a list, going on past those that are wrong.
fn each<'a, T>(
    node: Option<Node<'a>>,
    found: &mut Diagnostics,
    read: impl Fn(Node<'a>) -> Result<T, Diagnostic>,
) -> Vec<T> {
    let items = node.and_then(|node| found.keep(node.items())).unwrap_or_default();
    items.into_iter().filter_map(|item| found.keep(read(item))).collect()
}

fn named<'a, T>(
    node: Node<'a>,
    read: impl Fn(Node<'a>) -> Result<T, Diagnostic>,
) -> Result<Vec<Keyed<T>>, Diagnostic> {
    node.entries()?
        .into_iter()
        .map(|Keyed { key, place, value }| Ok(Keyed { key, place, value: read(value)? }))
        .collect()
}

impl Scene {
    pub(super) fn read(
        file: &Arc<SourceFile>,
        source: &SceneSource,
        limits: &Limits,
    ) -> Result<Self, Diagnostics> {
        let mut found = Diagnostics::default();
        let fields = Node::root(file, limits.nesting)?.fields("a scene", &FIELDS, &mut found)?;
        let map = |node: Node| {
            let blame = |fault: Diagnostic| match fault.line() {
                Some(_) => fault,
                None => node.error(format!("the map `{}`: {}", fault.file(), fault.message())),
            };
            let file = source.sibling(&node.string()?, limits).map_err(blame)?;
            Ok((read_map(&file, limits)?, file.path.clone()))
        };
        let (map, map_path) = found.keep(fields.read("map", map)).flatten().unzip();
        let space = |node: Node| {
            Ok(if node.variant("a space", &["Plane", "Volume"])? == "Plane" {
                Space::Plane
            } else {
                Space::Volume
            })
        };
        let mut scene = Self {
            file: file.clone(),
            dt: found
                .keep(fields.read("dt", |node| node.number_in("dt", Builder::DT)))
                .flatten()
                .unwrap_or(1.0 / 60.0),
            steps: found.keep(fields.read("steps", Node::count)).flatten().unwrap_or(600),
            seed: found.keep(fields.read("seed", Node::count)).flatten().unwrap_or(0),
            space: found.keep(fields.read("space", space)).flatten().unwrap_or_default(),
            bounds: found.keep(fields.read("bounds", bounds)).flatten(),
            map,
            map_path: map_path.flatten(),
            obstacles: each(fields.get("obstacles"), &mut found, obstacle),
            paths: found.keep(fields.read("paths", |node| named(node, path))).flatten().unwrap_or_default(),
            fields: found
                .keep(fields.read("fields", |node| named(node, field)))
                .flatten()
                .unwrap_or_default(),
            vars: found.keep(fields.read("vars", |node| named(node, datum))).flatten().unwrap_or_default(),
            groups: each(fields.get("agents"), &mut found, group),
            timeline: each(fields.get("timeline"), &mut found, Cue::read),
            expectations: each(fields.get("expect"), &mut found, Expectation::read),
        };
        scene.timeline.sort_by(|a, b| a.at.total_cmp(&b.at));
        let mut agents = 0usize;
        if let Some(group) = scene.groups.iter().find(|group| {
            agents = agents.saturating_add(group.count);
            agents > limits.agents
        }) {
            found.push(
                group.place.error(format!("the scene is over the limit of {} agents", limits.agents), ""),
            );
        }
        found.or(scene)
    }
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

fn bounds(node: Node) -> Result<Bounds, Diagnostic> {
    let fields = node.record("`bounds`", &["min", "max", "edge"])?;
    let (min, max) = corners(&fields)?;
    let wraps = fields.read("edge", |node| node.variant("an edge", &["Wrap", "Solid"]))? == Some("Wrap");
    let bounds = Bounds::new(min, max, if wraps { Edge::Wrap } else { Edge::Solid });
    bounds.check().map(|()| bounds).map_err(|reason| node.error(reason))
}

pub(super) fn obstacle(node: Node) -> Result<NamedObstacle, Diagnostic> {
    let kind = node.variant("an obstacle", &["Circle", "Wall", "Polygon"])?;
    let fields = match kind {
        "Circle" => node.record("a circle", &["name", "centre", "radius"])?,
        "Wall" => node.record("a wall", &["name", "from", "to"])?,
        _ => node.record("a polygon", &["name", "points"])?,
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
    Ok(NamedObstacle { name: fields.read("name", Node::name)?, shape })
}

fn path(node: Node) -> Result<Path, Diagnostic> {
    let fields = node.record("a path", &["points", "looped", "radius", "smooth"])?;
    let flag = |name| Ok::<_, Diagnostic>(fields.read(name, Node::boolean)?.unwrap_or(false));
    let path =
        Path::new(fields.need("points")?.list(Node::vector)?).looped(flag("looped")?).smooth(flag("smooth")?);
    let radius =
        fields.read("radius", |node| node.amount("radius"))?.map_or(path.radius, |radius| radius as f32);
    path.check().map(|()| path.radius(radius)).map_err(|reason| node.error(reason))
}

fn field(node: Node) -> Result<FlowField, Diagnostic> {
    let fields = node.record("a field", &["origin", "cell", "columns", "vectors"])?;
    let vectors = fields.need("vectors")?.list(Node::vector)?;
    let origin = fields.read("origin", Node::vector)?.unwrap_or_default();
    let cell = fields.read("cell", |node| node.amount("cell"))?.unwrap_or(1.0);
    let columns = fields.read("columns", Node::count)?.map_or(vectors.len(), |columns| columns as usize);
    let field = FlowField::new(origin, cell as f32, columns, vectors);
    field.check().map(|()| field).map_err(|reason| node.error(reason))
}

pub(super) fn datum(node: Node) -> Result<Datum, Diagnostic> {
    let item = |node: Node| match node.word() {
        "Agent" => Ok(Datum::Agent(node.argument("`Agent`")?.name()?)),
        _ if node.is_list() => Err(node.error("a list cannot hold another list")),
        _ => node.plain_value().map(Datum::Plain),
    };
    if node.is_list() { node.list(item).map(Datum::List) } else { item(node) }
}

pub(super) fn aim(node: Node) -> Result<Aim, Diagnostic> {
    // `Point(1, 2)` means what `Point((1, 2))` does.
    let vector = || {
        node.argument("a point")
            .and_then(Node::vector)
            .or_else(|error| node.arguments_as_vector().ok_or(error))
    };
    Ok(match node.variant("a target", &["Point", "Agent", "Offset", "Across"])? {
        "Point" => Aim::Point(vector()?),
        "Offset" => Aim::Offset(vector()?),
        "Agent" => Aim::Agent(node.argument("`Agent`")?.name()?),
        _ => Aim::Across,
    })
}

fn group(node: Node) -> Result<Group, Diagnostic> {
    let names = [
        "name",
        "behaviour",
        "position",
        "velocity",
        "heading",
        "target",
        "path",
        "memory",
        "count",
        "area",
        "ring",
        "speed",
    ];
    let fields = node.record("an agent", &names)?;
    for (one, other) in [("area", "ring"), ("area", "position"), ("speed", "velocity")] {
        if let Some((_, second)) = fields.get(one).zip(fields.get(other)) {
            return Err(second.error(format!("an agent cannot have both `{one}` and `{other}`")));
        }
    }
    let heading =
        |node: Node| node.vector()?.try_normalize().ok_or_else(|| node.error("a heading cannot be zero"));
    let (area, ring) = (fields.read("area", area)?, fields.read("ring", |node| node.amount("ring"))?);
    Ok(Group {
        place: node.place(),
        name: fields.read("name", Node::name)?,
        behaviour: fields.need("behaviour")?.name()?,
        count: fields
            .read("count", Node::count)?
            .map_or(1, |count| usize::try_from(count).unwrap_or(usize::MAX)),
        position: fields
            .read("position", Node::vector)?
            .or(area.map(|(min, max)| min.midpoint(max)))
            .unwrap_or_default(),
        spread: area
            .map(|(min, max)| Spread::Area(min, max))
            .or(ring.map(|ring| Spread::Ring(ring as f32)))
            .unwrap_or(Spread::Spot),
        velocity: fields.read("velocity", Node::vector)?.unwrap_or_default(),
        speed: fields.read("speed", |node| node.amount("speed"))?.unwrap_or(0.0) as f32,
        heading: fields.read("heading", heading)?,
        target: fields.read("target", aim)?,
        path: fields.read("path", Node::name)?,
        memory: fields.read("memory", |node| named(node, datum))?.unwrap_or_default(),
    })
}
