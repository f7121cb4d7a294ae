//! Takes a batch of bodies through one step: they accelerate, move and turn.
//!
//! Each kind of body has a loop of its own, so that the loop for plain ones stays short.

use std::sync::Arc;

use glam::Vec3;

use super::heading::{turn, turn_walker};
use super::mover::{Mover, glide};
use super::pilot::Pilot;
use crate::agents::{
    AgentId, BodyBatch, BodyMut, CROWD, CrowdState, Effort, Manoeuvre, Motion, Pace, PreviousPose, Progress,
    Transit, stride,
};
use crate::lanes::Mask;
use crate::motion::{Drive, Gear, Slide, bank, truncate, turn_heading};
use crate::space::{Space, Terrain};

/// Slower than this, in metres a second, is not real motion, and does not turn the heading.
const RESTING_SPEED: f32 = 0.02;
/// Under this share of its top speed, a walker that goes to and fro is only edging into its place.
const EDGING_SHARE: f32 = 0.3;
/// A vehicle is expected to gain what its engine gives in this many seconds, and this many metres a second more.
/// So one that is still gathering speed has not stalled, and one that has no force has.
const GAINING_TIME: f32 = 0.5;
const LEAST_GAIN: f32 = 0.1;
/// A stride of no more than this many metres stays close enough to a level's floor without asking for it.
const LONGEST_STRAIGHT: f32 = 0.75;

/// These are one thread's buffers. The lists hold what has happened since they were last drained.
#[derive(Debug, Default)]
pub(crate) struct Integrator {
    mover: Mover,
    step: u64,
    /// These are the changes of heading in the last step, for the constrained lanes in order.
    last_turns: Vec<Vec3>,
    /// An obstacle or a solid edge has stopped these. Each is an agent's index.
    pub corrected: Vec<u32>,
    pub stalled: Vec<AgentId>,
    /// These have come to the end of a link, whose name is given.
    pub landed: Vec<(AgentId, Arc<str>)>,
}

/// What each lane of a batch has asked for.
#[derive(Clone, Copy)]
pub(crate) struct Accelerations<'a> {
    /// Its stack has wished for this, and would have wished for so many times more with no limit on force.
    pub wished: &'a [Vec3],
    pub excesses: &'a [f32],
    /// Avoidance has allowed this.
    pub allowed: &'a [Vec3],
}

/// This is one lane of [`Accelerations`].
#[derive(Clone, Copy)]
struct Acceleration {
    wished: Vec3,
    excess: f32,
    allowed: Vec3,
}

impl Accelerations<'_> {
    #[inline(always)]
    fn of(self, lane: usize) -> Acceleration {
        Acceleration { wished: self.wished[lane], excess: self.excesses[lane], allowed: self.allowed[lane] }
    }
}

/// The lanes of a batch, by how their bodies move. A sliding body also moves in one of the last three ways.
#[derive(Default)]
struct Kinds {
    on_links: Mask,
    suspended: Mask,
    /// These are far from every viewer.
    striding: Mask,
    sliding: Mask,
    moved_by_game: Mask,
    /// These have a turning circle, a least speed or a reverse speed.
    constrained: Mask,
    plain: Mask,
}

impl Integrator {
    /// `step` is the number of this step, which lasts `dt`.
    pub fn step(
        &mut self,
        mut batch: BodyBatch,
        asked: Accelerations,
        terrain: &Terrain,
        step: u64,
        dt: f32,
    ) {
        self.step = step;
        let kinds = begin_step(&mut batch, &mut self.last_turns);
        for lane in kinds.on_links {
            self.carry_along_link(&mut batch.body(lane), dt);
        }
        for lane in kinds.striding {
            self.stride(&mut batch.body(lane), asked.of(lane), terrain, dt);
        }
        for lane in kinds.sliding {
            self.slide(&mut batch.body(lane), terrain, dt);
        }
        for lane in kinds.moved_by_game {
            coast(&mut batch.body(lane), terrain, dt);
        }
        for (number, lane) in kinds.constrained.into_iter().enumerate() {
            let last_turn = self.last_turns[number];
            self.step_constrained(&mut batch.body(lane), asked.of(lane), last_turn, terrain, dt);
        }
        for lane in kinds.plain {
            let body = &mut batch.body(lane);
            self.step_walker(body, body.limits.plain_drive(dt), asked.of(lane), terrain);
        }
    }

    /// Takes a far body one step along its stride. On its turn it first makes the whole move, and then goes back.
    #[inline]
    fn stride(&mut self, body: &mut BodyMut, asked: Acceleration, terrain: &Terrain, dt: f32) {
        let Some(mut stride) = body.rare.or_none().stride else { return };
        let steps = stride.until.saturating_sub(self.step).max(1) as f32;
        if body.motion.pace != Pace::Striding {
            let (stalled_for, stalls) = (body.progress.stalled_for, self.stalled.len());
            self.step_constrained(body, asked, Vec3::ZERO, terrain, steps * dt);
            if steps > 1.0 && body.progress.put_off_stall(stalled_for) {
                self.stalled.truncate(stalls);
            }
            (stride.end, stride.heading) = (body.motion.position, body.motion.heading);
            (body.motion.position, body.motion.heading) = (body.previous.position, body.previous.heading);
            body.rare.make_mut().stride = Some(stride);
        }
        let Motion { position, heading, .. } = *body.motion;
        if steps == 1.0 {
            (body.motion.position, body.motion.heading) = (stride.end, stride.heading);
            return;
        }
        body.motion.position += (stride.end - position) / steps;
        if heading != stride.heading {
            body.motion.heading =
                turn_heading(heading, stride.heading, angle(heading, stride.heading) / steps);
        }
        if let Some(ground) = &terrain.ground
            && stride.end.z != position.z
            && body.motion.velocity.length() * stride.period as f32 * dt > LONGEST_STRAIGHT
            && let Some(height) = ground.height_near(body.motion.position.as_dvec3(), ground.band)
        {
            body.motion.position.z = height as f32;
        }
    }

    /// Moves a body that can accelerate in any direction.
    #[inline(always)]
    fn step_walker(
        &mut self,
        body: &mut BodyMut,
        drive: Drive,
        Acceleration { wished, excess, allowed }: Acceleration,
        terrain: &Terrain,
    ) {
        let before = body.motion.velocity;
        let wish = drive.whole_wish(before, wished, excess);
        *body.desired = drive.after_avoidance(before, wish, wished, allowed);
        body.motion.velocity = drive.accelerate(before, allowed);
        if self.mover.move_by(body, body.motion.velocity * drive.dt, terrain) {
            self.corrected.push(body.summary.index);
        }
        turn_walker(body, wish, resting_speed(body), drive.dt);
        lean(body, before, terrain.space, drive.dt);
        self.note_progress(body, drive, pursued_velocity(body, drive, before, wished));
    }

    #[inline(never)]
    fn step_constrained(
        &mut self,
        body: &mut BodyMut,
        asked: Acceleration,
        last_turn: Vec3,
        terrain: &Terrain,
        dt: f32,
    ) {
        let (drive, before) = (body.drive(dt), body.motion.velocity);
        let Acceleration { wished, allowed, .. } = asked;
        if !drive.has_turning_circle() {
            let allowed = if drive.min_speed > 0.0 {
                drive.keep_up(before, body.motion.heading, allowed)
            } else {
                allowed
            };
            return self.step_walker(body, drive, Acceleration { allowed, ..asked }, terrain);
        }
        *body.desired = drive.wished_velocity(before, allowed);
        self.drive_on(body, drive, allowed, last_turn, terrain);
        lean(body, before, terrain.space, dt);
        // A turn that takes it away from its wish is still progress, and so is gathering speed.
        let (velocity, heading) = (body.motion.velocity, body.motion.heading);
        let within_reach = velocity.length() + drive.max_acceleration * GAINING_TIME + LEAST_GAIN;
        let speed = drive.wished_velocity(before, wished).length().min(within_reach);
        self.note_progress(body, drive, heading * speed.copysign(velocity.dot(heading)));
    }

    #[inline(always)]
    fn note_progress(&mut self, body: &mut BodyMut, drive: Drive, wished_velocity: Vec3) {
        let effort = Effort {
            wished: wished_velocity,
            resting: if drive.min_speed > 0.0 { -1.0 } else { 2.0 * resting_speed(body) },
            reach_in_a_second: drive.max_acceleration / 2.0,
            radius: body.limits.radius,
            spot_radii: if drive.has_turning_circle() { CROWD.vehicle_spot_radii } else { CROWD.spot_radii },
            shuffle_speed: if drive.has_turning_circle() { 0.0 } else { EDGING_SHARE * drive.max_speed },
            is_excused: body.avoidance.state == CrowdState::Yielding
                || body.rare.or_none().manoeuvre.is_under_way(),
            is_circling: body.limits.may_be_circling
                && body.details.mind.journeys.iter().any(|journey| journey.is_circling(self.step)),
        };
        if body.progress.record(body.motion.position, body.motion.velocity, effort, drive.dt) {
            self.stalled.push(body.summary.id);
        }
    }

    /// Moves a body that has a turning circle.
    fn drive_on(
        &mut self,
        body: &mut BodyMut,
        drive: Drive,
        acceleration: Vec3,
        last_turn: Vec3,
        terrain: &Terrain,
    ) {
        let limits = body.limits;
        let stride = stride(limits.radius, drive.turning_radius);
        let mut manoeuvre = body.rare.or_none().manoeuvre;
        let (before, velocity) = (body.motion.heading, body.motion.velocity);
        let planned = manoeuvre.helm(before, stride, &drive, limits.turn_rate);
        let (helm, gear) = match planned {
            Some(helm) => (helm, Gear::Ahead),
            None => Pilot { body, drive, terrain }.helm(drive.wished_velocity(velocity, acceleration)),
        };
        let (heading, speed) = drive.next_heading_and_speed(
            before,
            velocity.dot(before),
            helm,
            (limits.response_time, limits.turn_rate),
        );
        let heading = drive.rolled(before, heading, speed, last_turn);
        body.motion.heading = heading;
        body.motion.velocity = heading * speed;
        body.avoidance.gear = gear;
        let is_corrected = self.mover.move_by(body, body.motion.velocity * drive.dt, terrain);
        if planned.is_some() {
            manoeuvre.advance(speed * drive.dt / stride);
            if is_corrected || !manoeuvre.is_under_way() {
                // The avoid pass sees that no legs are left, and changes the state.
                manoeuvre = Manoeuvre::NONE;
                body.avoidance.remaining = 0.0;
            }
            body.rare.change(|rare| rare.manoeuvre = manoeuvre);
        }
        if is_corrected {
            self.corrected.push(body.summary.index);
            // It cannot turn on the spot against a wall. One that scrapes along keeps that much speed.
            let moved = body.motion.position.distance(body.previous.position).min(speed.abs() * drive.dt);
            body.motion.heading = turn_heading(before, heading, moved / drive.turning_radius);
            body.motion.velocity = body.motion.heading * (moved / drive.dt).copysign(speed);
        }
    }

    /// Takes a body one step along its link, unless the game does that. Nothing stops it, and nothing pushes it.
    #[cold]
    fn carry_along_link(&mut self, body: &mut BodyMut, dt: f32) {
        if body.avoidance.state == CrowdState::Queueing {
            (body.motion.velocity, *body.desired) = (Vec3::ZERO, Vec3::ZERO);
            body.progress.stalled_for += dt;
            return;
        }
        let Some(transit) = body.rare.make_mut().transit.take() else { return };
        let (next, stride) = transit.next_place(body.motion.position);
        if !transit.is_manual {
            body.motion.velocity = truncate(stride.with_z(0.0) / dt, body.limits.max_speed);
        }
        *body.desired = body.motion.velocity;
        turn(body, RESTING_SPEED, dt);
        let transit = if transit.is_manual {
            Some(transit)
        } else if transit.steps_left > 1 {
            body.motion.position = next;
            Some(Transit { steps_left: transit.steps_left - 1, ..transit })
        } else {
            // The eye would see a teleport as a streak.
            body.place(transit.to - body.motion.velocity * dt);
            body.motion.position = transit.to;
            self.landed.push((body.summary.id, transit.link));
            None
        };
        // The time for which it has paused adds up over the whole link.
        let stalled_for = if transit.is_some() { body.progress.stalled_for } else { 0.0 };
        body.rare.change(|rare| {
            rare.transit = transit;
            rare.slide = Slide::default();
        });
        *body.progress = Progress { stalled_for, ..Progress::at(body.motion.position) };
    }

    /// A wall that stops a knock-back is no fault of the body's steering, and so no correction.
    #[cold]
    fn slide(&mut self, body: &mut BodyMut, terrain: &Terrain, dt: f32) {
        if body.summary.is_scripted && self.mover.move_out_of_obstacles(body, terrain) {
            self.corrected.push(body.summary.index);
        }
        self.mover.slide(body, terrain, dt);
    }
}

/// Returns the radians between two unit vectors.
fn angle(one: Vec3, other: Vec3) -> f32 {
    libm::atan2f(one.cross(other).length(), one.dot(other))
}

/// Keeps each body's pose for drawing, and sorts the bodies by how they move.
#[inline]
fn begin_step(batch: &mut BodyBatch, last_turns: &mut Vec<Vec3>) -> Kinds {
    last_turns.clear();
    let mut kinds = Kinds::default();
    let all = Mask::first(batch.count());
    for lane in 0..batch.count() {
        let body = batch.body(lane);
        let last_turn = body.motion.heading - body.previous.heading;
        *body.previous = PreviousPose { position: body.motion.position, heading: body.motion.heading };
        if body.motion.is_suspended {
            kinds.suspended.insert(lane);
            continue;
        }
        if let Some(rare) = body.rare.get_mut() {
            rare.previous_up = rare.up;
            if rare.transit.is_some() {
                kinds.on_links.insert(lane);
                continue;
            } else if body.motion.pace.is_far() {
                kinds.striding.insert(lane);
                continue;
            } else if rare.slide.is_moving() {
                kinds.sliding.insert(lane);
            }
        }
        if !body.summary.is_scripted {
            kinds.moved_by_game.insert(lane);
        } else if !body.limits.is_plain {
            kinds.constrained.insert(lane);
            last_turns.push(last_turn);
        }
    }
    Kinds {
        plain: all
            - kinds.suspended
            - kinds.striding
            - kinds.on_links
            - kinds.moved_by_game
            - kinds.constrained,
        ..kinds
    }
}

/// Returns the wish by which a walker's progress is judged. One that is pushed back, and wishes to go on as it has been, is
/// not braking.
#[inline(always)]
fn pursued_velocity(body: &BodyMut, drive: Drive, velocity: Vec3, acceleration: Vec3) -> Vec3 {
    let wish = velocity + acceleration * drive.response_time;
    if body.progress.post.is_none() && wish.dot(body.progress.lingering.owed) > 0.0 {
        truncate(wish, drive.max_speed)
    } else {
        drive.wished_velocity(velocity, acceleration)
    }
}

/// A body that the game moves keeps the velocity that it was given.
fn coast(body: &mut BodyMut, terrain: &Terrain, dt: f32) {
    *body.desired = body.motion.velocity;
    glide(body, body.motion.velocity * dt, terrain);
    turn(body, RESTING_SPEED, dt);
    lean(body, body.motion.velocity, terrain.space, dt);
}

/// Returns the speed under which the heading does not turn. It is lower for a very slow vehicle.
#[inline(always)]
fn resting_speed(body: &BodyMut) -> f32 {
    RESTING_SPEED * body.limits.unscaled_speed.min(1.0)
}

/// `before` is the body's velocity before this step.
#[inline(always)]
fn lean(body: &mut BodyMut, before: Vec3, space: Space, dt: f32) {
    if space == Space::Volume {
        let rare = body.rare.make_mut();
        rare.up = bank(rare.up, body.motion.heading, (body.motion.velocity - before) / dt, dt);
    }
}
