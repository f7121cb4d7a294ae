//! The parts of a scene file that describe its agents: groups, their targets and their values.

use glam::Vec3;

use super::scenery::area;
use crate::agents::Value;
use crate::pack::{Diagnostic, Keyed, Name, Node, Place};

/// A target as a scene gives it, before agents have ids and places.
#[derive(Clone, Debug)]
pub(super) enum WrittenTarget {
    Point(Vec3),
    Agent(Name),
    /// The offset is added to each agent's own position.
    Offset(Vec3),
    /// The far side of the group's `position`.
    Across,
}

#[derive(Clone, Debug)]
pub(super) enum Spread {
    Spot,
    Area(Vec3, Vec3),
    Ring(f32),
}

/// This is one item of `agents`.
#[derive(Clone, Debug)]
pub(super) struct Group {
    pub place: Place,
    pub name: Option<Name>,
    pub behaviour: Name,
    pub count: usize,
    pub position: Vec3,
    pub spread: Spread,
    pub velocity: Vec3,
    pub speed: f32,
    pub heading: Option<Vec3>,
    pub target: Option<WrittenTarget>,
    pub path: Option<Name>,
    pub memory: Vec<Keyed<Datum>>,
    pub tags: Vec<String>,
    pub team: Option<String>,
    /// These are values in place of its behaviour's.
    pub set: Vec<Keyed<Value>>,
}

/// A value, which may name an agent that has no id yet.
#[derive(Clone, Debug)]
pub(super) enum Datum {
    Plain(Value),
    Agent(Name),
    List(Vec<Datum>),
    Record(Vec<Keyed<Datum>>),
}

pub(super) fn datum(node: Node) -> Result<Datum, Diagnostic> {
    datum_within(node, Value::MOST_DEPTH)
}

fn datum_within(node: Node, depth: usize) -> Result<Datum, Diagnostic> {
    let inner = |node| datum_within(node, depth - 1);
    let item = |node: Node<'_>| match node.is_list() {
        true => Err(node.error("a list cannot hold another list")),
        false => datum_within(node, depth - 1),
    };
    match node.word() {
        "Agent" => Ok(Datum::Agent(node.argument("`Agent`")?.name()?)),
        _ if !node.is_list() && !node.has_names() => node.plain_value().map(Datum::Plain),
        _ if depth == 0 => Err(node.error(Value::TOO_DEEP)),
        _ if node.is_list() => node.list(item).map(Datum::List),
        _ => node.table(inner).map(Datum::Record),
    }
}

pub(super) fn target(node: Node) -> Result<WrittenTarget, Diagnostic> {
    // `Point(1, 2)` means what `Point((1, 2))` does.
    let vector = || {
        node.argument("a point")
            .and_then(Node::vector)
            .or_else(|error| node.arguments_as_vector().ok_or(error))
    };
    Ok(match node.variant("a target", &["Point", "Agent", "Offset", "Across"])? {
        "Point" => WrittenTarget::Point(vector()?),
        "Offset" => WrittenTarget::Offset(vector()?),
        "Agent" => WrittenTarget::Agent(node.argument("`Agent`")?.name()?),
        _ => WrittenTarget::Across,
    })
}

pub(super) fn group(node: Node) -> Result<Group, Diagnostic> {
    let names = [
        "name",
        "behaviour",
        "position",
        "velocity",
        "heading",
        "target",
        "path",
        "memory",
        "tags",
        "team",
        "set",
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
        target: fields.read("target", target)?,
        path: fields.read("path", Node::name)?,
        memory: fields.read("memory", |node| node.table(datum))?.unwrap_or_default(),
        tags: fields.read("tags", |node| node.list(Node::string))?.unwrap_or_default(),
        team: fields.read("team", Node::string)?,
        set: fields.read("set", |node| node.table(Node::plain_value))?.unwrap_or_default(),
    })
}
