//! Scenes: a world, a cast, a timeline and what should come of them.

mod expectation;
mod explain;
#[cfg(fuzzing)]
pub mod fuzzing;
mod judge;
mod map_file;
mod read;
mod source;
mod stage;
mod timeline;
mod trace;

use std::sync::Arc;

use glam::Vec3;

use self::expectation::Expectation;
pub(crate) use self::explain::explain_step;
pub(crate) use self::judge::Judge;
pub(crate) use self::source::SceneSource;
pub(crate) use self::stage::Stage;
use self::timeline::Cue;
pub(crate) use self::trace::{value_json, write_step};
use crate::crowd::Value;
use crate::pack::{Keyed, Place, SourceFile};
use crate::space::{Bounds, FlowField, Map, Obstacle, Path, Space};

/// A name that must be found somewhere.
type Name = Keyed<()>;

#[derive(Clone, Debug)]
enum Aim {
    Point(Vec3),
    Agent(Name),
    /// From where each agent is.
    Offset(Vec3),
    /// The far side of the group's `position`.
    Across,
}

#[derive(Clone, Debug)]
enum Spread {
    Spot,
    Area(Vec3, Vec3),
    Ring(f32),
}

/// One item of `agents`.
#[derive(Clone, Debug)]
struct Group {
    place: Place,
    name: Option<Name>,
    behaviour: Name,
    count: usize,
    position: Vec3,
    spread: Spread,
    velocity: Vec3,
    speed: f32,
    heading: Option<Vec3>,
    target: Option<Aim>,
    path: Option<Name>,
    memory: Vec<Keyed<Datum>>,
}

/// A value, which may name an agent that has no id yet.
#[derive(Clone, Debug)]
enum Datum {
    Plain(Value),
    Agent(Name),
    List(Vec<Datum>),
}

#[derive(Clone, Debug)]
struct NamedObstacle {
    name: Option<Name>,
    shape: Obstacle,
}

#[derive(Clone, Debug)]
pub(crate) struct Scene {
    pub file: Arc<SourceFile>,
    pub dt: f64,
    pub steps: u64,
    pub seed: u64,
    space: Space,
    bounds: Option<Bounds>,
    map: Option<Map>,
    /// The map's file, if it is on disk.
    pub map_path: Option<std::path::PathBuf>,
    obstacles: Vec<NamedObstacle>,
    paths: Vec<Keyed<Path>>,
    fields: Vec<Keyed<FlowField>>,
    vars: Vec<Keyed<Datum>>,
    groups: Vec<Group>,
    /// In order of time.
    timeline: Vec<Cue>,
    expectations: Vec<Expectation>,
}

impl Scene {
    /// The comment that the file opens with.
    pub fn summary(&self) -> String {
        self.file
            .text
            .lines()
            .map_while(|line| line.strip_prefix("//"))
            .map(str::trim)
            .collect::<Vec<_>>()
            .join(" ")
    }
}
