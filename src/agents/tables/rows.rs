//! The rows of the body tables. Each step slides many of them along, so their sizes are asserted.

use glam::Vec3;

use super::details::Details;
use crate::agents::{AgentId, AvoidanceState, Manoeuvre, Pace, Progress, Rare, Stride, Target, Transit};
use crate::motion::{Drive, Slide};
use crate::navigation::Plan;

const _: () = assert!(size_of::<Motion>() <= 40);
const _: () = assert!(size_of::<PreviousPose>() <= 24);
const _: () = assert!(size_of::<MotionLimits>() <= 36);
const _: () = assert!(size_of::<Summary>() <= 24);
const _: () = assert!(size_of::<Intent>() <= 56);
const _: () = assert!(size_of::<Progress>() <= 76);
const _: () = assert!(size_of::<AvoidanceState>() <= 16);
const _: () = assert!(size_of::<Rare<RareMotion>>() <= 8);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub position: Vec3,
    /// This is the body's own velocity, without its slide.
    pub velocity: Vec3,
    pub heading: Vec3,
    /// The body may overlap an obstacle, because it did not get here by moving.
    pub is_placed: bool,
    /// It does not move in this step, and nothing senses or touches it. It is asleep, or has no ground, or waits to be put
    /// outside an obstacle.
    pub is_suspended: bool,
    /// The piece of level that it stood on has gone.
    pub is_groundless: bool,
    pub pace: Pace,
}

/// The pose before the last step, which is kept for drawing between steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PreviousPose {
    pub position: Vec3,
    pub heading: Vec3,
}

/// The parts of a body's motion that most bodies do not have.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RareMotion {
    pub slide: Slide,
    pub transit: Option<Transit>,
    pub manoeuvre: Manoeuvre,
    pub stride: Option<Stride>,
    /// Only a body in a volume has an `up` other than +z.
    pub up: Vec3,
    pub previous_up: Vec3,
}

impl RareMotion {
    const NONE: Self = Self {
        slide: Slide(Vec3::ZERO),
        transit: None,
        manoeuvre: Manoeuvre::NONE,
        stride: None,
        up: Vec3::Z,
        previous_up: Vec3::Z,
    };
}

impl Default for RareMotion {
    fn default() -> Self {
        Self::NONE
    }
}

impl Rare<RareMotion> {
    #[inline]
    pub fn or_none(&self) -> &RareMotion {
        static NONE: RareMotion = RareMotion::NONE;
        self.get().unwrap_or(&NONE)
    }
}

/// What moving a body needs to know of its [`Details`]. It is made again whenever those change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MotionLimits {
    /// Every factor is folded into this.
    pub max_speed: f32,
    /// This is the vehicle's own `max_speed`.
    pub unscaled_speed: f32,
    pub region_speed: f32,
    pub max_acceleration: f32,
    pub response_time: f32,
    pub turn_rate: f32,
    pub radius: f32,
    pub avoid_horizon: f32,
    pub has_turning_circle: bool,
    /// It has no turning circle, least speed or reverse speed, so the numbers here are all its limits.
    pub is_plain: bool,
    /// A script or the game has chosen the way that it faces.
    pub has_facing: bool,
    /// One of its journeys has lately been found to circle.
    pub may_be_circling: bool,
}

impl MotionLimits {
    #[inline]
    pub(super) fn of(details: &Details) -> Self {
        let vehicle = &details.vehicle;
        Self {
            max_speed: vehicle.max_speed * details.speed_factor(&details.mind),
            unscaled_speed: vehicle.max_speed,
            region_speed: details.region_speed,
            max_acceleration: vehicle.max_force / vehicle.mass,
            response_time: vehicle.response_time,
            turn_rate: vehicle.turn_rate,
            radius: vehicle.radius,
            avoid_horizon: if vehicle.has_body() { vehicle.avoid_horizon } else { 0.0 },
            has_turning_circle: vehicle.turning_radius > 0.0,
            is_plain: [vehicle.turning_radius, vehicle.min_speed, vehicle.reverse_speed] == [0.0; 3],
            has_facing: details.mind.facing.is_some(),
            may_be_circling: details.mind.journeys.iter().any(|journey| journey.is_circling(0)),
        }
    }

    /// It reads `details` only for a body that is not plain.
    #[inline(always)]
    pub(super) fn drive<'a>(&self, details: impl FnOnce() -> &'a Details, dt: f32) -> Drive {
        if self.is_plain {
            self.plain_drive(dt)
        } else {
            let details = details();
            Drive::new(&details.vehicle, details.speed_factor(&details.mind), dt)
        }
    }

    #[inline]
    pub fn plain_drive(&self, dt: f32) -> Drive {
        let Self { max_speed, max_acceleration, response_time, .. } = *self;
        Drive {
            max_speed,
            max_acceleration,
            response_time: if response_time > dt { response_time } else { dt },
            dt,
            ..Drive::default()
        }
    }
}

/// What sensing and steering need to know of a body's [`Details`]. It is made again whenever those change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub id: AgentId,
    pub index: u32,
    pub behaviour: u32,
    pub role: u32,
    pub is_scripted: bool,
    pub is_solid: bool,
    pub has_own_tags: bool,
    pub is_individual: bool,
}

impl Summary {
    #[inline]
    pub(super) fn of(details: &Details, index: u32) -> Self {
        Self {
            id: details.id,
            index,
            behaviour: details.behaviour,
            role: details.mind.role,
            is_scripted: details.is_scripted,
            is_solid: details.vehicle.solid && details.vehicle.has_body(),
            has_own_tags: !details.mind.tags().is_empty(),
            is_individual: details.individual.get().is_some(),
        }
    }
}

/// What the crowd and the scripts' passes need to know of a body's [`Details`]. It is made again whenever those change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Intent {
    pub target: Option<Target>,
    pub priority: f32,
    pub mass: f32,
    /// It goes to its target in order to stop there, where a hunter would run it down.
    pub means_to_stop: bool,
    /// It has a place in a formation.
    pub keeps_slot: bool,
    pub has_path: bool,
    /// One of its journeys has come to a stop.
    pub has_stop: bool,
    /// It goes by a field, or else by routes of its own.
    pub reads_field: bool,
    pub has_routes: bool,
    /// One of its routes waits for the planner.
    pub awaits_route: bool,
    /// It has yet to be given any way to go for that one.
    pub awaits_first_plan: bool,
    /// One is at a link that it would board, and one is blocked by a moving obstacle.
    pub is_boarding: bool,
    pub is_blocked: bool,
    /// After this step it has no state to enter, and no first thought to have.
    pub unsettled_until: u64,
    /// Any change to the details ends this.
    pub steady: Steady,
}

/// An agent's stack is sure to ask it to stand until this step, for no more than this fuel in each. It is never saved.
#[derive(Clone, Copy, Debug, Default)]
#[repr(Rust, packed(4))]
pub(crate) struct Steady {
    pub until: u64,
    pub fuel: u32,
}

impl Intent {
    #[inline]
    pub(super) fn of(Details { mind, vehicle, last_thought, .. }: &Details) -> Self {
        let entered = mind.stays.iter().map(|stay| stay.since).fold(*last_thought, u64::max);
        Self {
            target: mind.target,
            priority: vehicle.priority,
            mass: vehicle.mass,
            means_to_stop: !mind.journeys.is_empty(),
            keeps_slot: mind.spacing() > 0.0,
            has_path: mind.path.is_some(),
            has_stop: mind.journeys.iter().any(|journey| journey.stop.is_some()),
            reads_field: mind.reads_field,
            has_routes: !mind.routes.is_empty(),
            awaits_route: mind.routes.iter().any(|route| route.asked.is_some()),
            awaits_first_plan: mind
                .routes
                .iter()
                .any(|it| it.asked.is_some() && matches!(it.plan, Plan::Unknown)),
            is_boarding: mind.routes.iter().any(|route| route.is_boarding),
            is_blocked: mind.routes.iter().any(|route| route.blocked_by.is_some()),
            unsettled_until: if mind.forced_state().is_some() { u64::MAX } else { entered },
            steady: Steady::default(),
        }
    }
}
