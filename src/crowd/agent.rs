use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{AgentId, Progress, Record};
use crate::motion::{Drive, Vehicle, is_sane};
use crate::navigation::Route;
use crate::space::{Terrain, Track};

/// What an agent's recipes aim at.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Target {
    /// A place.
    Point(Vec3),
    /// Another agent, for as long as it exists.
    Agent(AgentId),
}

impl From<Vec3> for Target {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl From<AgentId> for Target {
    fn from(id: AgentId) -> Self {
        Self::Agent(id)
    }
}

/// Where to draw an agent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pose {
    /// Metres.
    pub position: Vec3,
    /// A unit vector.
    pub heading: Vec3,
}

/// The path that an agent has been given.
#[derive(Clone, Debug)]
pub(crate) enum Course {
    /// One of the world's paths, which the host may replace.
    Named(Arc<str>),
    Own(Arc<Track>),
}

impl Course {
    pub fn track<'a>(&'a self, terrain: &'a Terrain) -> Option<&'a Arc<Track>> {
        match self {
            Self::Named(name) => terrain.paths.get(&**name),
            Self::Own(track) => Some(track),
        }
    }
}

/// All that an agent's scripts can change.
#[derive(Debug)]
pub(crate) struct Mind {
    /// A behaviour in one of its states. Saves hold their names instead.
    pub role: u32,
    /// The state's `enter` has yet to run.
    pub entering: bool,
    pub speed_scale: f32,
    pub target: Option<Target>,
    pub facing: Option<Vec3>,
    /// The step on which the state was entered.
    pub entered: u64,
    pub path: Option<Course>,
    pub routes: Vec<Route>,
    pub record: Record,
}

impl Default for Mind {
    fn default() -> Self {
        Self {
            role: 0,
            entering: true,
            speed_scale: 1.0,
            target: None,
            facing: None,
            entered: 0,
            path: None,
            routes: Vec::new(),
            record: Record::default(),
        }
    }
}

impl Clone for Mind {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// Reuses the record's room, so that drafting a change allocates nothing.
    fn clone_from(&mut self, source: &Self) {
        let (mut record, mut routes) = (std::mem::take(&mut self.record), std::mem::take(&mut self.routes));
        routes.clone_from(&source.routes);
        record.clone_from(&source.record);
        *self = Self { record, routes, path: source.path.clone(), ..*source };
    }
}

impl Mind {
    pub const MOST_SPEED_SCALE: f32 = 1e6;

    /// Starts `role` afresh.
    pub fn enter(&mut self, role: u32, step: u64) {
        (self.role, self.entered, self.entering) = (role, step, true);
        self.record.clear_own();
    }
}

/// What avoidance remembers of an agent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dodge {
    /// A radius that held enough neighbours last time.
    pub reach: f32,
    /// The angle by which it is going round something.
    pub detour: f32,
    /// Seconds left of that.
    pub remaining: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Agent {
    pub id: AgentId,
    pub position: Vec3,
    pub velocity: Vec3,
    pub heading: Vec3,
    /// From its behaviour, with its own variation.
    pub vehicle: Vehicle,
    pub behaviour: u32,
    /// If not, the host moves it.
    pub scripted: bool,
    /// Despawned, and waiting to be swept up.
    pub gone: bool,
    /// It may overlap an obstacle, as it did not get here by moving.
    pub placed: bool,
    pub mind: Mind,
    pub progress: Progress,
    pub dodge: Dodge,
    /// Before the last step, for drawing between steps.
    pub previous: Pose,
    pub corrections: u64,
}

impl Agent {
    pub fn new(id: AgentId, position: Vec3) -> Self {
        Self {
            id,
            position,
            velocity: Vec3::ZERO,
            heading: Vec3::X,
            vehicle: Vehicle::default(),
            behaviour: 0,
            scripted: false,
            gone: false,
            placed: true,
            mind: Mind::default(),
            progress: Progress::at(position),
            dodge: Dodge::default(),
            previous: Pose { position, heading: Vec3::X },
            corrections: 0,
        }
    }

    #[inline]
    pub fn drive(&self, dt: f32) -> Drive {
        Drive::new(&self.vehicle, self.mind.speed_scale, dt)
    }

    /// Whether its numbers are ones that a step could have left.
    pub fn is_sound(&self) -> bool {
        let (mind, dodge) = (&self.mind, self.dodge);
        let aim = if let Some(Target::Point(point)) = mind.target { point } else { Vec3::ZERO };
        let headings = [self.heading, self.previous.heading, mind.facing.unwrap_or(Vec3::X)];
        [self.position, self.velocity / 1e4, self.previous.position / 4.0, aim].into_iter().all(is_sane)
            && headings.into_iter().all(|heading| (heading.length() - 1.0).abs() < 1e-3)
            && (0.0..=Mind::MOST_SPEED_SCALE).contains(&mind.speed_scale)
            && [dodge.reach, dodge.detour, dodge.remaining].into_iter().all(f32::is_finite)
            && self.corrections < u64::MAX / 2
            && mind.routes.iter().all(Route::is_sound)
    }

    /// Puts it somewhere else at once, with no glide for the eye to follow.
    pub fn place(&mut self, position: Vec3) {
        self.previous.position += position - self.position;
        self.progress.anchor += position - self.position;
        self.position = position;
        self.placed = true;
    }
}

/// Every agent, in order of id.
#[derive(Clone, Debug, Default)]
pub(crate) struct Agents {
    pub all: Vec<Agent>,
    pub next_id: u64,
    gone: usize,
}

impl Agents {
    pub fn count(&self) -> usize {
        self.all.len() - self.gone
    }

    pub fn living(&self) -> impl Iterator<Item = &Agent> + Clone {
        self.all.iter().filter(|agent| !agent.gone)
    }

    pub fn index_of(&self, id: AgentId) -> Option<usize> {
        // Ids rise by at least one, so the gaps bound the search. With no gaps there is none.
        let latest = id.0.checked_sub(self.all.first()?.id.0)?.min(self.all.len() as u64 - 1) as usize;
        let earliest = (self.all.len() as u64).saturating_sub(self.next_id.checked_sub(id.0)?) as usize;
        let found = self.all.get(earliest..=latest)?.binary_search_by_key(&id, |agent| agent.id).ok()?;
        Some(earliest + found).filter(|&index| !self.all[index].gone)
    }

    pub fn get(&self, id: AgentId) -> Option<&Agent> {
        self.index_of(id).map(|index| &self.all[index])
    }

    pub fn get_mut(&mut self, id: AgentId) -> Option<&mut Agent> {
        self.index_of(id).map(|index| &mut self.all[index])
    }

    pub fn add(&mut self, position: Vec3) -> &mut Agent {
        if self.gone > self.all.len() / 2 {
            self.sweep_up();
        }
        let index = self.all.len();
        self.all.push(Agent::new(AgentId(self.next_id), position));
        self.next_id += 1;
        &mut self.all[index]
    }

    /// Only marks it, so that many removals between two steps cost one sweep.
    pub fn remove(&mut self, id: AgentId) -> Option<()> {
        self.get_mut(id)?.gone = true;
        self.gone += 1;
        Some(())
    }

    pub fn sweep_up(&mut self) {
        if std::mem::take(&mut self.gone) > 0 {
            self.all.retain(|agent| !agent.gone);
        }
    }
}
