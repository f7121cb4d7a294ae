use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{AgentId, Arrival, Individual, Knob, Manoeuvre, Mind, Progress, Rare, Target, Transit, Value};
use crate::motion::{Drive, Gear, Slide, Vehicle, is_sane, square_to};
use crate::navigation::{KeptRoute, Traveller};
use crate::space::{BehaviourAccess, GroundAccess, Space, Terrain};

/// Where to draw an agent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pose {
    /// Metres.
    pub position: Vec3,
    /// A unit vector.
    pub heading: Vec3,
    /// A unit vector. In a `Volume` it is square to the heading, and banks into turns. Elsewhere it is +z.
    #[serde(default = "upright")]
    pub up: Vec3,
}

fn upright() -> Vec3 {
    Vec3::Z
}

/// What avoidance remembers of an agent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AvoidanceState {
    /// A radius that held enough neighbours last time.
    pub reach: f32,
    /// The angle by which it is going round something.
    pub detour: f32,
    /// Seconds left of that.
    pub remaining: f32,
    /// It is held up by a body that stands still, and wants a route round.
    pub is_balked: bool,
    /// It has long been held up by such a body, or behind those who are, and has stopped pressing on.
    pub is_waiting: bool,
    pub gear: Gear,
    pub manoeuvre: Manoeuvre,
    /// It is idle, and keeping out of another's way. This lasts only within a step.
    pub is_yielding: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Agent {
    pub id: AgentId,
    pub position: Vec3,
    /// Motion that was too small for `position` to hold, and is carried into the next move.
    pub remainder: Vec3,
    /// Its own, without the slide.
    pub velocity: Vec3,
    pub slide: Slide,
    pub heading: Vec3,
    pub up: Vec3,
    /// It comes from the behaviour, with this agent's own variation.
    pub vehicle: Vehicle,
    pub behaviour: u32,
    /// Its behaviour's, once it has been given one.
    pub behaviour_access: Option<Arc<BehaviourAccess>>,
    /// The `speed` of the region that it was in when the step began.
    pub region_speed: f32,
    /// The game's own factor on its top speed.
    pub game_speed: f32,
    pub transit: Option<Box<Transit>>,
    pub arrival: Option<Arc<Arrival>>,
    /// This is false for a body that the game moves.
    pub scripted: bool,
    /// Despawned, and waiting to be swept up.
    pub gone: bool,
    /// It may overlap an obstacle, as it did not get here by moving.
    pub placed: bool,
    /// A script spawned it.
    pub is_offspring: bool,
    pub mind: Mind,
    pub individual: Rare<Individual>,
    /// The step of its last think, or else the one on which it was given its brain.
    pub last_thought: u64,
    pub progress: Progress,
    pub avoidance: AvoidanceState,
    /// The pose before the last step is kept for drawing between steps.
    pub previous: Pose,
    pub corrections: u64,
    pub user_data: u64,
}

impl Agent {
    pub const MOST_GAME_SPEED: f32 = 1e3;

    pub fn new(id: AgentId, position: Vec3) -> Self {
        Self {
            id,
            position,
            remainder: Vec3::ZERO,
            velocity: Vec3::ZERO,
            slide: Slide::default(),
            heading: Vec3::X,
            up: Vec3::Z,
            vehicle: Vehicle::default(),
            behaviour: 0,
            behaviour_access: None,
            region_speed: 1.0,
            game_speed: 1.0,
            transit: None,
            arrival: None,
            scripted: false,
            gone: false,
            placed: true,
            is_offspring: false,
            mind: Mind::default(),
            individual: Rare::default(),
            last_thought: 0,
            progress: Progress::at(position),
            avoidance: AvoidanceState::default(),
            previous: Pose { position, heading: Vec3::X, up: Vec3::Z },
            corrections: 0,
            user_data: 0,
        }
    }

    #[inline]
    pub fn drive(&self, dt: f32) -> Drive {
        Drive::new(&self.vehicle, self.mind.speed_scale * self.region_speed * self.game_speed, dt)
    }

    /// With the `speed_scale` of `mind`, which is its own or a draft of that.
    #[inline]
    pub fn max_speed(&self, mind: &Mind) -> f32 {
        self.vehicle.max_speed * (mind.speed_scale * self.region_speed * self.game_speed)
    }

    #[inline]
    pub fn access(&self) -> GroundAccess<'_> {
        GroundAccess {
            behaviour_access: self
                .behaviour_access
                .as_deref()
                .unwrap_or(GroundAccess::NOBODY.behaviour_access),
            own_tags: self.mind.tags(),
        }
    }

    #[inline]
    pub fn traveller<'a>(&'a self, terrain: &'a Terrain, step: u64, dt: f64) -> Traveller<'a> {
        Traveller {
            terrain,
            access: self.access(),
            position: self.position,
            radius: self.vehicle.radius,
            max_speed: self.vehicle.max_speed,
            landing: self.transit.as_ref().map(|transit| transit.to),
            is_stalled: self.progress.is_stalled(),
            is_balked: self.avoidance.is_balked,
            bystanders: &[],
            step,
            dt,
        }
    }

    /// Whether it is standing by choice, or going back to where it was moved from.
    #[inline]
    pub fn is_idle(&self) -> bool {
        if self.scripted { self.progress.post.is_some() } else { self.velocity.length() < 0.02 }
    }

    /// Its size, tags or costs have changed, and with them where it fits and which way is best.
    pub fn reassess_ground(&mut self) {
        self.placed = true;
        self.mind.routes.iter_mut().for_each(|route| (route.is_stale, route.sighting) = (true, None));
    }

    /// Returns the velocity that games and other agents see.
    #[inline]
    pub fn whole_velocity(&self) -> Vec3 {
        if self.slide.is_moving() { self.velocity + self.slide.0 } else { self.velocity }
    }

    /// It keeps as much of its slide as `velocity` keeps of its motion, so a game that hands back
    /// what it read changes nothing, and one that stops it stops the slide too.
    pub fn set_whole_velocity(&mut self, velocity: Vec3) {
        let whole = self.whole_velocity();
        if !self.slide.is_moving() {
            self.velocity = velocity;
        } else if velocity != whole {
            let kept = velocity.dot(whole) / whole.length_squared();
            self.slide.0 *= if kept > 0.0 { kept.min(1.0) } else { 0.0 };
            self.velocity = velocity - self.slide.0;
        }
    }

    /// The values that it has in place of its behaviour's. Later ones win.
    #[inline]
    pub fn own_values(&self) -> &[(Knob, Value)] {
        self.individual.list(|individual| &individual.knobs)
    }

    #[inline]
    pub fn own_value(&self, knob: Knob) -> Option<&Value> {
        self.own_values().iter().rfind(|(own, _)| *own == knob).map(|(_, value)| value)
    }

    #[inline]
    pub fn own_number(&self, knob: Knob) -> Option<f64> {
        self.own_value(knob)?.as_number()
    }

    /// Whether its numbers are ones that a step could have left.
    pub fn is_sound(&self) -> bool {
        let (mind, avoidance) = (&self.mind, self.avoidance);
        let aim = if let Some(Target::Point(point)) = mind.target { point } else { Vec3::ZERO };
        let headings =
            [self.heading, self.previous.heading, self.up, self.previous.up, mind.facing.unwrap_or(Vec3::X)];
        [self.position, self.velocity / 1e4, self.slide.0, self.previous.position / 4.0, aim, self.remainder]
            .into_iter()
            .all(is_sane)
            && headings.into_iter().all(|heading| (heading.length() - 1.0).abs() < 1e-3)
            && (0.0..=Mind::MOST_SPEED_SCALE).contains(&mind.speed_scale)
            && (0.0..=Self::MOST_GAME_SPEED).contains(&self.game_speed)
            && [avoidance.reach, avoidance.detour, avoidance.remaining, avoidance.manoeuvre.done]
                .into_iter()
                .all(f32::is_finite)
            && (0.0..=Mind::MOST_SPACING).contains(&mind.spacing())
            && self.corrections < u64::MAX / 2
            && self.transit.as_ref().is_none_or(|transit| is_sane(transit.to) && transit.steps_left > 0)
            && mind.routes.iter().all(KeptRoute::is_sound)
    }

    /// Turns it at once to the unit vector `heading`, with no swing for the eye to follow.
    pub fn turn_to(&mut self, heading: Vec3, space: Space) {
        self.heading = heading;
        if space == Space::Volume {
            self.up = square_to(self.up, heading);
        }
        (self.previous.heading, self.previous.up) = (self.heading, self.up);
    }

    /// Puts it somewhere else at once, with no glide for the eye to follow.
    pub fn place(&mut self, position: Vec3) {
        self.previous.position += position - self.position;
        self.progress.shift(position - self.position);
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
    /// The living that scripts spawned.
    pub offspring: usize,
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

    pub fn position_of(&self, target: Target) -> Option<Vec3> {
        match target {
            Target::Point(point) => Some(point),
            Target::Agent(id) => self.get(id).map(|agent| agent.position),
        }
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

    /// Undoes the last `add`, so that its id is given out next.
    pub fn take_back(&mut self) {
        self.next_id = self.all.pop().map_or(self.next_id, |agent| agent.id.0);
    }

    /// Only marks it, so that many removals between two steps cost one sweep.
    pub fn remove(&mut self, id: AgentId) -> Option<()> {
        let agent = self.get_mut(id)?;
        agent.gone = true;
        self.offspring -= usize::from(agent.is_offspring);
        self.gone += 1;
        Some(())
    }

    pub fn sweep_up(&mut self) {
        if std::mem::take(&mut self.gone) > 0 {
            self.all.retain(|agent| !agent.gone);
        }
    }
}
