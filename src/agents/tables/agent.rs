use std::sync::Arc;

use glam::Vec3;

use super::body_tables::{BodyRow, BodyTables};
use super::details::Details;
use super::rows::{Intent, Motion, MotionLimits, PreviousPose, RareMotion, Summary};
use crate::agents::{
    AgentId, Arrival, AvoidanceState, Individual, Knob, Mind, Pace, Pose, Progress, Record, Stride, Target,
    Transit, Value,
};
use crate::motion::{Drive, Vehicle, is_sane};
use crate::navigation::{Aim, KeptRoute, RouteFollower, RouteRequest};
use crate::space::{GroundAccess, Terrain};

/// A body that the game moves more slowly than this, in metres a second, is standing.
const STANDING_SPEED: f32 = 0.02;

/// These are every agent's rows. The bodies are by rank, and the details by index.
#[derive(Clone, Debug, Default)]
pub(super) struct Rows {
    pub bodies: BodyTables,
    pub details: Vec<Details>,
}

/// This is one agent, to read.
#[derive(Clone, Copy)]
pub(crate) struct Agent<'a> {
    pub(super) rows: &'a Rows,
    pub(super) rank: usize,
}

/// For a plain agent these read only the body tables, so any pass can afford them.
impl<'a> Agent<'a> {
    #[inline(always)]
    pub fn rank(self) -> u32 {
        self.rank as u32
    }

    #[inline(always)]
    pub fn summary(self) -> &'a Summary {
        &self.rows.bodies.summary[self.rank]
    }

    #[inline(always)]
    pub fn limits(self) -> &'a MotionLimits {
        &self.rows.bodies.limits[self.rank]
    }

    #[inline(always)]
    pub fn intent(self) -> &'a Intent {
        &self.rows.bodies.intent[self.rank]
    }

    #[inline(always)]
    pub fn previous(self) -> &'a PreviousPose {
        &self.rows.bodies.previous[self.rank]
    }

    #[inline(always)]
    pub fn motion(self) -> &'a Motion {
        &self.rows.bodies.motion[self.rank]
    }

    #[inline(always)]
    pub fn progress(self) -> &'a Progress {
        &self.rows.bodies.progress[self.rank]
    }

    #[inline(always)]
    pub fn avoidance(self) -> AvoidanceState {
        self.rows.bodies.avoidance[self.rank]
    }

    #[inline(always)]
    pub fn rare_motion(self) -> &'a RareMotion {
        self.rows.bodies.rare[self.rank].or_none()
    }

    #[inline(always)]
    pub fn has_rare_motion(self) -> bool {
        self.rows.bodies.rare[self.rank].get().is_some()
    }

    #[inline(always)]
    pub fn id(self) -> AgentId {
        self.summary().id
    }

    #[inline(always)]
    pub fn behaviour(self) -> u32 {
        self.summary().behaviour
    }

    /// This is false for a body that the game moves.
    #[inline(always)]
    pub fn is_scripted(self) -> bool {
        self.summary().is_scripted
    }

    #[inline(always)]
    pub fn position(self) -> Vec3 {
        self.motion().position
    }

    /// Returns its own velocity, without its slide.
    #[inline(always)]
    pub fn velocity(self) -> Vec3 {
        self.motion().velocity
    }

    #[inline(always)]
    pub fn heading(self) -> Vec3 {
        self.motion().heading
    }

    #[inline(always)]
    pub fn radius(self) -> f32 {
        self.limits().radius
    }

    #[inline(always)]
    pub fn transit(self) -> Option<&'a Transit> {
        self.rare_motion().transit.as_ref()
    }

    #[inline(always)]
    pub fn stride(self) -> Option<&'a Stride> {
        self.rare_motion().stride.as_ref()
    }

    /// Returns the seconds that its move in the step `step` covers, if one step lasts `dt`.
    #[inline(always)]
    pub fn move_time(self, step: u64, dt: f32) -> f32 {
        let is_turn = matches!(self.motion().pace, Pace::Thinking | Pace::Steering);
        is_turn.then(|| self.stride()).flatten().map_or(dt, |stride| (stride.until - step) as f32 * dt)
    }

    /// Returns whether it can move and be touched, which it cannot on a link or while it is suspended.
    #[inline(always)]
    pub fn is_on_foot(self) -> bool {
        self.transit().is_none() && !self.motion().is_suspended
    }

    #[inline(always)]
    pub fn is_sliding(self) -> bool {
        self.rare_motion().slide.is_moving()
    }

    /// Returns the velocity that games and other agents see.
    #[inline(always)]
    pub fn whole_velocity(self) -> Vec3 {
        if self.is_sliding() { self.velocity() + self.rare_motion().slide.0 } else { self.velocity() }
    }

    #[inline]
    pub fn desired_velocity(self) -> Vec3 {
        self.rows.bodies.desired[self.rank]
    }

    /// Returns whether it is standing by choice, or going back to where it was moved from.
    #[inline(always)]
    pub fn is_idle(self) -> bool {
        if self.is_scripted() {
            self.progress().post.is_some()
        } else {
            self.velocity().length() < STANDING_SPEED
        }
    }

    #[inline(always)]
    pub fn individual(self) -> Option<&'a Individual> {
        if self.summary().is_individual { self.details().individual.get() } else { None }
    }

    /// Returns the values that it has in place of its behaviour's. Later ones win.
    #[inline(always)]
    pub fn own_values(self) -> &'a [(Knob, Value)] {
        self.individual().map_or(&[], |individual| &individual.knobs)
    }

    #[inline(always)]
    pub fn own_tags(self) -> &'a [(Arc<str>, bool)] {
        if self.summary().has_own_tags { self.mind().tags() } else { &[] }
    }

    #[inline(always)]
    pub fn drive(self, dt: f32) -> Drive {
        self.limits().drive(|| self.details(), dt)
    }

    #[inline(always)]
    pub fn own_value(self, knob: Knob) -> Option<&'a Value> {
        self.own_values().iter().rfind(|(own, _)| *own == knob).map(|(_, value)| value)
    }

    #[inline(always)]
    pub fn own_number(self, knob: Knob) -> Option<f64> {
        self.own_value(knob)?.as_number()
    }

    #[inline]
    pub fn pose(self) -> Pose {
        Pose { position: self.position(), heading: self.heading(), up: self.rare_motion().up }
    }

    pub fn previous_pose(self) -> Pose {
        let previous = self.rows.bodies.previous[self.rank];
        Pose { position: previous.position, heading: previous.heading, up: self.rare_motion().previous_up }
    }

    pub fn body_row(self) -> BodyRow {
        let (bodies, rank) = (&self.rows.bodies, self.rank);
        BodyRow {
            motion: bodies.motion[rank],
            previous: bodies.previous[rank],
            remainder: bodies.remainder[rank],
            desired: bodies.desired[rank],
            progress: bodies.progress[rank],
            avoidance: bodies.avoidance[rank],
            rare: bodies.rare[rank].clone(),
        }
    }
}

/// These read the details, which in a large world are seldom in the processor's cache.
impl<'a> Agent<'a> {
    #[inline(always)]
    pub fn details(self) -> &'a Details {
        &self.rows.details[self.summary().index as usize]
    }

    #[inline(always)]
    pub fn vehicle(self) -> &'a Vehicle {
        &self.details().vehicle
    }

    #[inline(always)]
    pub fn mind(self) -> &'a Mind {
        &self.details().mind
    }

    #[inline(always)]
    pub fn record(self) -> &'a Record {
        &self.details().record
    }

    #[inline(always)]
    pub fn access(self) -> GroundAccess<'a> {
        self.details().access()
    }

    /// A body on a link starts from where it will land.
    pub fn route_request(self, goal: Vec3, aim: Aim) -> RouteRequest<'a> {
        RouteRequest {
            asker: self.id().0,
            since: 0,
            sees_no_corner: false,
            start: self.transit().map_or(self.position(), |transit| transit.to),
            goal,
            aim,
            radius: self.radius(),
            max_speed: self.vehicle().max_speed,
            access: self.access(),
        }
    }

    #[inline(always)]
    pub fn route_follower(self, terrain: &'a Terrain, step: u64, dt: f64) -> RouteFollower<'a> {
        RouteFollower {
            terrain,
            access: GroundAccess { overlooks_moving: true, ..self.access() },
            position: self.position(),
            radius: self.radius(),
            max_speed: self.limits().unscaled_speed,
            turning_radius: self.vehicle().turning_radius,
            heading: self.heading(),
            landing: self.transit().map(|transit| transit.to),
            is_stalled: self.progress().is_stalled(),
            wants_way_round: self.avoidance().wants_way_round,
            bystanders: &[],
            step,
            dt,
        }
    }

    /// Returns whether a recipe has arrived for this `order`, whose target is now at `goal`, and the body is still there.
    pub fn has_arrived(self, order: u32, goal: Vec3) -> bool {
        let arrival = self.details().arrival.as_ref().filter(|arrival| arrival.order == order);
        let standing_at = self.is_idle().then(|| self.velocity().length());
        arrival.is_some_and(|it| it.holds(self.position(), self.vehicle(), standing_at, goal))
    }

    /// Returns whether it stands as near to `goal` as when it last arrived. One that has left and is coming back does not.
    pub fn stands_at_arrival(self, goal: Vec3) -> bool {
        let is_as_near = |it: &Arc<Arrival>| self.position().distance(goal) <= it.distance + self.radius();
        let mut stops = self.mind().journeys.iter().map(|journey| journey.stop);
        let has_reported = stops.all(|stop| stop.is_some_and(|it| it.reported_for.is_some()));
        self.is_idle() && has_reported && self.details().arrival.as_ref().is_some_and(is_as_near)
    }

    /// Returns whether a field's way is all that it needs. The others look further ahead, or must get round a body.
    #[inline(always)]
    pub fn can_read_field(self) -> bool {
        self.is_on_foot()
            && !(self.limits().has_turning_circle
                || self.motion().pace.is_far()
                || self.progress().is_stalled()
                || self.avoidance().wants_way_round)
    }

    /// Reads a little from each part of memory that following a route needs, and returns a number that depends on it all.
    ///
    /// A short loop of these waits for many parts at once. The long work that follows would wait for them one by one.
    #[inline(always)]
    pub fn preload_ways(self) -> usize {
        if !self.intent().has_routes {
            return 0;
        }
        let (Details { vehicle, mind, .. }, mut sum) = (self.details(), 0);
        if let Some(route) = mind.routes.first() {
            sum += route.aim as usize + route.plan.ahead().first().map_or(0, |it| usize::from(it.left > 0.0));
            sum += usize::from(route.sighting.is_some()) + usize::from(route.asked.is_some());
        }
        sum + mind.tags().len() + usize::from(mind.target.is_some()) + usize::from(vehicle.solid)
    }

    /// Returns whether its numbers are ones that a step could have left.
    pub fn is_sound(self) -> bool {
        let (now, previous) = (self.pose(), self.previous_pose());
        let (mind, avoidance, rare) = (self.mind(), self.avoidance(), self.rare_motion());
        let aim = if let Some(Target::Point(point)) = mind.target { point } else { Vec3::ZERO };
        let remainder = self.rows.bodies.remainder[self.rank];
        let vectors =
            [now.position, self.velocity() / 1e4, rare.slide.0, previous.position / 4.0, aim, remainder];
        let headings = [now.heading, previous.heading, now.up, previous.up, mind.facing.unwrap_or(Vec3::X)];
        vectors.into_iter().all(is_sane)
            && headings.into_iter().all(|heading| (heading.length() - 1.0).abs() < 1e-3)
            && (0.0..=Mind::MOST_SPEED_SCALE).contains(&mind.speed_scale)
            && (0.0..=Details::MOST_GAME_SPEED).contains(&self.details().game_speed)
            && [avoidance.reach, avoidance.detour, avoidance.remaining, rare.manoeuvre.done]
                .into_iter()
                .all(f32::is_finite)
            && (0.0..=Mind::MOST_SPACING).contains(&mind.spacing())
            && self.details().corrections < u64::MAX / 2
            && self.transit().is_none_or(Transit::is_sound)
            && mind.journeys.is_sorted_by(|a, b| a.scope.0 < b.scope.0)
            && self.desired_velocity().is_finite()
            && mind.routes.iter().all(KeptRoute::is_sound)
    }
}
