//! Format 1 of a recording. Postcard stores no names, so once it is released nothing here may change.
//!
//! A recording is a list of rows, one for each step. A row has the entries that led up to its step, and then the step.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::simulation::save::v4::{
    Field, Link, Obstacle, ObstacleOptions, Path, Region, Target, Value, Vector,
};

/// This begins a frame, and says what the compressed rest of it is.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Label {
    Setup,
    /// It is a piece of level, a set of files or some lists of corners, and others name it by this number.
    Attachment(u64),
    /// These take the place of any rows from `first` on, which the game has rolled back.
    Rows {
        first: u64,
        /// These have ended with a step. One more may follow, where the recording stopped.
        whole: u64,
    },
    /// It is the state before the first entry of `row`.
    Checkpoint {
        row: u64,
        steps: u64,
        /// The rows before it do not lead here, because the game loaded this state.
        is_jump: bool,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub release: String,
    /// Only those that can change a result are here.
    pub limits: Vec<(String, u64)>,
    pub powers: Vec<String>,
    pub functions: Vec<String>,
    /// Each has its params and their defaults.
    pub recipes: Vec<(String, Vec<(String, Value)>)>,
    /// Each of a scene's first groups has its name, and the id after its last agent.
    pub groups: Vec<(Option<String>, u64)>,
}

#[derive(Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub struct Files {
    /// Each has its name in the pack, and the number of that pack.
    pub scripts: Vec<(String, u32, File)>,
    pub behaviours: Vec<(String, Vec<File>)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Packs {
    /// This names an attachment.
    pub files: u64,
    pub settings: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    pub packs: Packs,
    pub muted: Vec<String>,
    /// Each piece of level has its key, and names an attachment.
    pub pieces: Option<Vec<(u64, u64)>>,
    /// They are laid out as rows are. They have no corners, their vectors are zero, and they are not in `save`.
    pub agents: Vec<u8>,
    pub agent_count: u64,
    pub vectors: Vec<u8>,
    /// Each plan that has been found names an attachment, and one of the lists of corners in that.
    pub corners: Vec<(u64, u32)>,
    pub save: crate::simulation::save::v4::Save,
}

#[derive(Serialize, Deserialize)]
pub enum Entry {
    Call(Call),
    /// Other files came into use, or only other settings.
    Packs {
        packs: Packs,
        is_reload: bool,
    },
    Exchange(Exchange),
    /// The clock or the memory of the machine switched these off, in that pass of the step.
    SwitchOff {
        pass: u8,
        sites: Vec<String>,
    },
    /// It ends a row, with a short digest of where the bodies then were.
    Step([u8; 4]),
    Hash([u8; 8]),
}

/// One call of a function or a recipe of the game's own, and what that gave.
#[derive(Serialize, Deserialize)]
pub struct Exchange {
    pub pass: u8,
    /// It counts on from the agent of the row's last exchange, so that a crowd's exchanges look alike.
    pub agent_offset: i64,
    pub callee: u32,
    pub nth: u32,
    pub arguments_digest: u8,
    pub result: Result<Option<Value>, String>,
    pub urgency: f32,
    pub radii: (u64, u64),
}

#[derive(Serialize, Deserialize)]
pub struct Spawn {
    pub behaviour: String,
    pub position: Vector,
    pub velocity: Vector,
    pub heading: Option<Vector>,
    pub facing: Option<Vector>,
    pub speed_scale: f32,
    pub state: Option<String>,
    pub target: Option<Target>,
    pub path: Option<String>,
    pub team: Option<String>,
    pub tags: Vec<(String, bool)>,
    pub own_values: Vec<(String, Value)>,
    pub memory: Vec<(String, Value)>,
    pub user_data: u64,
    pub label: Option<Arc<str>>,
}

/// Each has the name of a method of the simulation, and that method's arguments.
#[derive(Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Call {
    Spawn(String, Vector),
    SpawnWith(Box<Spawn>),
    Despawn(u64),
    SetMotion(u64, Vector, Vector),
    FinishLink(u64),
    Nudge(u64, Vector),
    SetSpeedScale(u64, f32),
    Push(u64, Vector),
    SetHeading(u64, Vector),
    SetTarget(u64, Target),
    ClearTarget(u64),
    SetPath(u64, Option<String>),
    SetBehaviour(u64, String),
    SetState(u64, String),
    SetFacing(u64, Option<Vector>),
    SetTag(u64, String, bool),
    SetTeam(u64, Option<String>),
    SetOwnValue(u64, String, Option<Value>),
    SetUserData(u64, u64),
    SetMemory(u64, String, Option<Value>),
    Send(u64, String, Option<Value>),
    AddObstacle(Obstacle, ObstacleOptions),
    PutObstacle(u64, Obstacle, ObstacleOptions),
    MoveObstacle(u64, Obstacle),
    RemoveObstacle(u64),
    SkipObstacleIds(u64),
    AddRegion(Region),
    LayRegion(u64, Region),
    RemoveRegion(u64),
    SkipRegionIds(u64),
    AddLink(Link),
    RemoveLink(u64),
    SetCell(u64, u64, bool),
    SetCells([u64; 4], bool),
    /// These two name an attachment.
    SetLevel(Option<u64>),
    PutLevelPiece(u64, u64),
    RemoveLevelPiece(u64),
    MeshAhead,
    AddPath(String, Path),
    RemovePath(String),
    AddField(String, Field),
    RemoveField(String),
    SetVar(String, Option<Value>),
    Reseed(u64),
    Mute(Vec<String>),
}
