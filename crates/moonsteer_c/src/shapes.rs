//! What the ground is made of.

use std::mem::MaybeUninit;

use crate::boundary::arguments::{List, Text, Vec3, chosen, required};
use crate::boundary::loan::Loan;
use crate::status::{Fault, Outcome, Status};

#[derive(Clone, Copy, strum::EnumIter)]
#[repr(C)]
pub enum Space {
    /// z stays 0, or follows the ground of a level.
    Plane,
    /// z is free, for birds and fish.
    Volume,
}

#[derive(Clone, Copy, strum::EnumIter)]
#[repr(C)]
pub enum Edge {
    /// An agent stops, as at a wall.
    Solid,
    /// An agent comes back on the other side.
    Wrap,
}

/// The box that a world fits in. If both corners have one z, height is not limited.
#[repr(C)]
pub struct Bounds {
    min: Vec3,
    max: Vec3,
    edge: MaybeUninit<Edge>,
}

impl Bounds {
    pub(crate) fn read(&self) -> Outcome<moonsteer::Bounds> {
        let edge = match chosen(&self.edge, "edge")? {
            Edge::Solid => moonsteer::Edge::Solid,
            Edge::Wrap => moonsteer::Edge::Wrap,
        };
        Ok(moonsteer::Bounds::new(self.min.into(), self.max.into(), edge))
    }
}

/// Gives `thing` a `setting`, unless that is left at its default.
pub(crate) fn with<T, S: Copy>(thing: T, setting: Option<&S>, set: impl FnOnce(T, S) -> T) -> T {
    match setting {
        Some(&setting) => set(thing, setting),
        None => thing,
    }
}

/// A grid of free and blocked cells.
#[repr(C)]
pub struct Map<'a> {
    columns: usize,
    /// Row by row, from row 0. A cell is free if it is 0.
    blocked: List<u8>,
    /// The corner of cell (0, 0).
    origin: Vec3,
    /// The side of a cell in metres, or NULL for 1.
    cell: Option<&'a f32>,
}

impl Map<'_> {
    pub(crate) fn read(&self) -> Outcome<moonsteer::Map> {
        let blocked: Vec<_> = self.blocked.read("blocked")?.iter().map(|&cell| cell != 0).collect();
        Ok(with(
            moonsteer::Map::new(self.columns, blocked).origin(self.origin.into()),
            self.cell,
            moonsteer::Map::cell,
        ))
    }
}

#[derive(Clone, Copy, strum::EnumIter)]
#[repr(C)]
pub enum Up {
    /// Y for a file, and Z for triangles.
    Usual,
    Y,
    Z,
    /// As in Unity.
    YLeftHanded,
    /// As in Unreal.
    ZLeftHanded,
}

/// The triangles of a game's level. Each pointer may be NULL, for its default.
#[repr(C)]
pub struct Level<'a> {
    /// An OBJ, glTF or GLB file, in place of `vertices` and `triangles`.
    file: Text,
    vertices: List<Vec3>,
    /// Three indices for each.
    triangles: List<u32>,
    up: MaybeUninit<Up>,
    /// Metres in one of its units: 1.
    scale: Option<&'a f32>,
    /// The highest step, in metres: 0.5.
    climb: Option<&'a f32>,
    /// The steepest ground, in radians: 0.79.
    slope: Option<&'a f32>,
    /// The lowest ceiling, in metres: 1.8.
    headroom: Option<&'a f32>,
    /// The triangles are already a navigation mesh.
    baked: bool,
    /// The name of the only node or object of `file` to read, or NULL for all.
    node: Text,
    /// The width of a voxel, in metres: 0.1.
    cell: Option<&'a f32>,
}

impl Level<'_> {
    pub(crate) fn read(&self) -> Outcome<moonsteer::Level> {
        let level = match (self.file.optional("file")?, self.triangles.read("triangles")?.as_chunks::<3>()) {
            (Some(file), _) => match self.node.optional("node")? {
                Some(node) => moonsteer::Level::read_node(file, node),
                None => moonsteer::Level::read(file),
            }
            .map_err(moonsteer::Error::Io)?,
            (None, (triangles, [])) => moonsteer::Level::new(self.vertices.points("vertices")?, triangles),
            _ => return Err(Fault::new(Status::Invalid, "`triangles` must have three indices for each")),
        };
        let level = match chosen(&self.up, "up")? {
            Up::Usual => level,
            Up::Y => level.up(moonsteer::Up::Y),
            Up::Z => level.up(moonsteer::Up::Z),
            Up::YLeftHanded => level.axes(moonsteer::Axes::Y_UP_LEFT_HANDED),
            Up::ZLeftHanded => level.axes(moonsteer::Axes::Z_UP_LEFT_HANDED),
        };
        let level = with(level.baked(self.baked), self.scale, moonsteer::Level::scale);
        let level = with(level, self.climb, moonsteer::Level::climb);
        let level = with(level, self.slope, moonsteer::Level::slope);
        let level = with(level, self.cell, moonsteer::Level::cell);
        Ok(with(level, self.headroom, moonsteer::Level::headroom))
    }
}

#[derive(Clone, Copy, strum::EnumIter)]
#[repr(C)]
pub enum ObstacleKind {
    /// It has a `centre` and a `radius`.
    Circle,
    /// It runs `from` one point `to` another.
    Wall,
    /// It is filled, and has `points`.
    Polygon,
}

/// Something solid that stands still.
#[repr(C)]
pub struct Obstacle {
    kind: MaybeUninit<ObstacleKind>,
    centre: Vec3,
    radius: f32,
    from: Vec3,
    to: Vec3,
    points: List<Vec3>,
}

impl Obstacle {
    pub(crate) fn read(obstacle: Option<&Self>) -> Outcome<moonsteer::Obstacle> {
        let &Self { ref kind, centre, radius, from, to, points } = required(obstacle, "obstacle")?;
        Ok(match chosen(kind, "kind")? {
            ObstacleKind::Circle => moonsteer::Obstacle::Circle { centre: centre.into(), radius },
            ObstacleKind::Wall => moonsteer::Obstacle::Wall { from: from.into(), to: to.into() },
            ObstacleKind::Polygon => moonsteer::Obstacle::Polygon { points: points.points("points")? },
        })
    }

    pub(crate) fn lend(obstacle: &moonsteer::Obstacle, loan: &Loan) -> Self {
        let (centre, radius, from, to, points) = Default::default();
        let of = |kind| Self { kind: MaybeUninit::new(kind), centre, radius, from, to, points };
        match *obstacle {
            moonsteer::Obstacle::Circle { centre, radius } => {
                Self { centre: centre.into(), radius, ..of(ObstacleKind::Circle) }
            }
            moonsteer::Obstacle::Wall { from, to } => {
                Self { from: from.into(), to: to.into(), ..of(ObstacleKind::Wall) }
            }
            moonsteer::Obstacle::Polygon { ref points } => {
                Self { points: loan.points(points), ..of(ObstacleKind::Polygon) }
            }
            _ => of(ObstacleKind::Polygon),
        }
    }
}

/// The floors that something is on, in metres.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Heights {
    low: f32,
    high: f32,
}

/// What an obstacle stops.
#[derive(Clone, Copy, strum::EnumIter)]
#[repr(C)]
pub enum Blocks {
    Both,
    /// It can be seen through.
    Walking,
    /// It can be walked through.
    Sight,
}

#[repr(C)]
pub struct ObstacleOptions<'a> {
    /// Makes it a gate, which does not exist for an agent with one of these tags.
    lets_through: List<Text>,
    /// NULL for all.
    heights: Option<&'a Heights>,
    blocks: MaybeUninit<Blocks>,
}

impl ObstacleOptions<'_> {
    pub(crate) fn read(options: Option<&Self>) -> Outcome<moonsteer::ObstacleOptions> {
        let plain = moonsteer::ObstacleOptions::default();
        let Some(Self { lets_through, heights, blocks }) = options else { return Ok(plain) };
        let plain = plain.blocks(match chosen(blocks, "blocks")? {
            Blocks::Both => moonsteer::Blocks::Both,
            Blocks::Walking => moonsteer::Blocks::Walking,
            Blocks::Sight => moonsteer::Blocks::Sight,
        });
        Ok(with(plain.lets_through(lets_through.texts("lets_through")?), *heights, |it, at| {
            it.heights(at.low, at.high)
        }))
    }
}

/// Ground that is dearer or cheaper to cross.
#[repr(C)]
pub struct Region<'a> {
    name: Text,
    points: List<Vec3>,
    /// A route counts each metre in it as this many. NULL for 1.
    cost: Option<&'a f32>,
    /// Scales the top speed of a body in it. NULL for 1.
    speed: Option<&'a f32>,
    /// NULL for all.
    heights: Option<&'a Heights>,
}

impl Region<'_> {
    pub(crate) fn read(&self) -> Outcome<moonsteer::Region> {
        let region = moonsteer::Region::new(self.name.read("name")?, self.points.points("points")?);
        let region =
            with(with(region, self.cost, moonsteer::Region::cost), self.speed, moonsteer::Region::speed);
        Ok(with(region, self.heights, |it, at| it.heights(at.low, at.high)))
    }
}

/// A jump, a ladder or a teleport.
#[repr(C)]
pub struct Link<'a> {
    name: Text,
    from: Vec3,
    to: Vec3,
    both_ways: bool,
    /// NULL for 1.
    seconds: Option<&'a f32>,
    /// Keeps it for agents with one of these tags.
    only: List<Text>,
    /// How many may be on it at once. NULL for any number.
    places: Option<&'a u32>,
    /// The game moves the body, until it calls `moonsteer_finish_link`.
    manual: bool,
    /// The metres that a jump rises above the straight line.
    arc: f32,
}

impl Link<'_> {
    pub(crate) fn read(&self) -> Outcome<moonsteer::Link> {
        let link = moonsteer::Link::new(self.name.read("name")?, self.from.into(), self.to.into());
        let link =
            link.both_ways(self.both_ways).only(self.only.texts("only")?).manual(self.manual).arc(self.arc);
        Ok(with(with(link, self.seconds, moonsteer::Link::seconds), self.places, moonsteer::Link::places))
    }
}

/// A line for agents to follow.
#[repr(C)]
pub struct Path<'a> {
    points: List<Vec3>,
    looped: bool,
    smooth: bool,
    /// How far from the line still counts as on it. NULL for 0.5.
    radius: Option<&'a f32>,
}

impl Path<'_> {
    pub(crate) fn read(&self) -> Outcome<moonsteer::Path> {
        let path =
            moonsteer::Path::new(self.points.points("points")?).looped(self.looped).smooth(self.smooth);
        Ok(with(path, self.radius, moonsteer::Path::radius))
    }
}

/// A current or a wind.
#[repr(C)]
pub struct FlowField {
    origin: Vec3,
    /// The side of a cell in metres.
    cell: f32,
    columns: usize,
    /// Row by row from the `origin`, x first.
    vectors: List<Vec3>,
}

impl FlowField {
    pub(crate) fn read(&self) -> Outcome<moonsteer::FlowField> {
        Ok(moonsteer::FlowField::new(
            self.origin.into(),
            self.cell,
            self.columns,
            self.vectors.points("vectors")?,
        ))
    }
}
