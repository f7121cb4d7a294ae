//! Takes a batch of bodies through one step: they accelerate, move and turn.
//!
//! Each kind of body has a loop of its own. Those with no turning circle are the most, and go eight at a time.

use std::sync::Arc;

use fearless_simd::dispatch;
use glam::Vec3;

use super::heading::{resting_speed, turn};
use super::mover::{Mover, glide, move_in_the_open};
use super::pilot::Pilot;
use super::walkers::{Acceleration, WalkerGroup};
use crate::agents::{
    AgentId, BodyBatch, BodyMut, CROWD, CrowdState, Effort, Manoeuvre, Motion, Pace, Progress, Transit,
    stride,
};
use crate::lanes::{LANES, Mask, WIDTH, widest};
use crate::motion::{Drive, Gear, Slide, bank, truncate, turn_heading};
use crate::space::{Space, Sweeper, Terrain};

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
    /// This is the number of the step, which lasts `dt`.
    step: u64,
    dt: f32,
    /// These hold so many of the batch's walkers.
    groups: Vec<WalkerGroup>,
    walkers: usize,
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
    /// These lanes are at rest, and a step would change nothing of them.
    pub motionless: Mask,
}

impl Accelerations<'_> {
    #[inline(always)]
    fn of(self, lane: usize) -> Acceleration {
        Acceleration { wished: self.wished[lane], excess: self.excesses[lane], allowed: self.allowed[lane] }
    }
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
        (self.step, self.dt, self.walkers) = (step, dt, 0);
        self.groups.resize_with(LANES / WIDTH, WalkerGroup::default);
        let mut unusual = Mask::NONE;
        for lane in Mask::first(batch.count()) - asked.motionless {
            let (body, asked) = (&mut batch.body(lane), asked.of(lane));
            let is_plain = body.limits.is_plain && body.summary.is_scripted && !body.motion.is_suspended;
            if is_plain && body.rare.get().is_none() {
                keep_pose(body);
                self.begin_walk(lane, body, body.limits.plain_drive(dt), asked, terrain);
            } else {
                unusual.insert(lane);
            }
        }
        let striding =
            unusual.filter(|lane| self.begin_unusual(lane, &mut batch.body(lane), asked.of(lane), terrain));
        self.walk(&mut batch, terrain);
        for lane in striding {
            self.stride(&mut batch.body(lane), terrain, dt);
        }
    }

    /// Moves a body, or puts it among the walkers. Returns whether it is far from every viewer, and so takes strides.
    fn begin_unusual(
        &mut self,
        lane: usize,
        body: &mut BodyMut,
        asked: Acceleration,
        terrain: &Terrain,
    ) -> bool {
        let (last_turn, dt) = (body.motion.heading - body.previous.heading, self.dt);
        keep_pose(body);
        if body.motion.is_suspended {
            return false;
        }
        if let Some(rare) = body.rare.get_mut() {
            rare.previous_up = rare.up;
            if rare.transit.is_some() {
                self.carry_along_link(body, dt);
                return false;
            } else if body.motion.pace.is_far() {
                // On its turn it makes the whole move, and `stride` then takes it back.
                if let Some(stride) = rare.stride.filter(|_| body.motion.pace != Pace::Striding) {
                    let drive = body.drive(stride.until.saturating_sub(self.step).max(1) as f32 * dt);
                    self.begin_move(lane, body, drive, (asked, Vec3::ZERO), terrain);
                }
                return true;
            } else if rare.slide.is_moving() {
                self.slide(body, terrain, dt);
            }
        }
        if body.summary.is_scripted {
            self.begin_move(lane, body, body.drive(dt), (asked, last_turn), terrain);
        } else {
            coast(body, terrain, dt);
        }
        false
    }

    /// Takes a far body one step along its stride.
    #[inline]
    fn stride(&mut self, body: &mut BodyMut, terrain: &Terrain, dt: f32) {
        let Some(mut stride) = body.rare.or_none().stride else { return };
        let steps = stride.until.saturating_sub(self.step).max(1) as f32;
        if body.motion.pace != Pace::Striding {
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

    /// Puts a body with no turning circle among the walkers, unless it only stands.
    #[inline(always)]
    fn begin_walk(
        &mut self,
        lane: usize,
        body: &mut BodyMut,
        drive: Drive,
        asked: Acceleration,
        terrain: &Terrain,
    ) {
        if body.motion.velocity == Vec3::ZERO
            && asked.wished.abs() + asked.allowed.abs() + body.remainder.abs() == Vec3::ZERO
            && !body.motion.is_placed
            && terrain.is_in_bounds(body.motion.position)
        {
            *body.desired = Vec3::ZERO;
            return self.end_walk(body, drive, (Vec3::ZERO, Vec3::ZERO), terrain);
        }
        self.groups[self.walkers / WIDTH].set(self.walkers % WIDTH, lane, body, &drive, asked);
        self.walkers += 1;
    }

    /// Takes the walkers through their step. Each stage is done for all, so that none waits for the one before it.
    fn walk(&mut self, batch: &mut BodyBatch, terrain: &Terrain) {
        let mut all = std::mem::take(&mut self.groups);
        let groups = &mut all[..self.walkers.div_ceil(WIDTH)];
        dispatch!(widest(), simd => for group in &mut *groups { group.accelerate(simd) });
        for group in &mut *groups {
            let is_open = terrain.is_open() || Sweeper::is_plainly_free(terrain, group.sweep, group.widest);
            for (at, lane) in group.members() {
                let (body, velocity) = (&mut batch.body(lane), group.velocity.get(at));
                (*body.desired, body.motion.velocity) = (group.desired.get(at), velocity);
                let offset = velocity * group.wishes.dt.get(at);
                if !(is_open && move_in_the_open(body, offset, terrain)) {
                    if self.mover.move_by(body, offset, terrain) {
                        self.corrected.push(body.summary.index);
                    }
                    group.velocity.set(at, body.motion.velocity);
                }
            }
        }
        dispatch!(widest(), simd => for group in &mut *groups { group.turn(simd) });
        for group in &*groups {
            for (at, lane) in group.members() {
                let body = &mut batch.body(lane);
                if !body.limits.has_facing {
                    body.motion.heading = group.heading.get(at);
                }
                let drive = body.drive(group.wishes.dt.get(at));
                self.end_walk(body, drive, (group.wishes.velocity.get(at), group.pursued.get(at)), terrain);
            }
        }
        self.groups = all;
    }

    /// The body had the velocity `before`, and has `pursued` a wish.
    #[inline(always)]
    fn end_walk(
        &mut self,
        body: &mut BodyMut,
        drive: Drive,
        (before, pursued): (Vec3, Vec3),
        terrain: &Terrain,
    ) {
        if body.limits.has_facing {
            turn(body, drive.dt);
        }
        lean(body, before, terrain.space, drive.dt);
        self.note_progress(body, drive, pursued, terrain);
    }

    /// Moves a body that has a turning circle, and puts any other among the walkers. `last_turn` is its change of heading
    /// in the last step.
    fn begin_move(
        &mut self,
        lane: usize,
        body: &mut BodyMut,
        drive: Drive,
        (asked, last_turn): (Acceleration, Vec3),
        terrain: &Terrain,
    ) {
        let (before, Acceleration { wished, mut allowed, .. }) = (body.motion.velocity, asked);
        if !drive.has_turning_circle() {
            if drive.min_speed > 0.0 {
                allowed = drive.keep_up(before, body.motion.heading, allowed);
            }
            return self.begin_walk(lane, body, drive, Acceleration { allowed, ..asked }, terrain);
        }
        *body.desired = drive.wished_velocity(before, allowed);
        self.drive_on(body, drive, allowed, last_turn, terrain);
        lean(body, before, terrain.space, drive.dt);
        // A turn that takes it away from its wish is still progress, and so is gathering speed.
        let (velocity, heading) = (body.motion.velocity, body.motion.heading);
        let within_reach = velocity.length() + drive.max_acceleration * GAINING_TIME + LEAST_GAIN;
        let speed = drive.wished_velocity(before, wished).length().min(within_reach);
        self.note_progress(body, drive, heading * speed.copysign(velocity.dot(heading)), terrain);
    }

    #[inline(always)]
    fn note_progress(&mut self, body: &mut BodyMut, drive: Drive, wished_velocity: Vec3, terrain: &Terrain) {
        if body.avoidance.state == CrowdState::Yielding && is_swept_along(body, terrain) {
            body.progress.post = None;
        }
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
        let before = body.progress.stalled_for;
        let has_stalled = body.progress.record(body.motion.position, body.motion.velocity, effort, drive.dt);
        let is_put_off = drive.dt > self.dt && body.progress.put_off_stall(before);
        if has_stalled && !is_put_off {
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
        turn(body, dt);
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

/// Keeps a body's pose for drawing.
#[inline(always)]
fn keep_pose(body: &mut BodyMut) {
    // A whole new pose would be put together on the stack, and reading that back stalls the processor.
    body.previous.position = body.motion.position;
    body.previous.heading = body.motion.heading;
}

/// A body that the game moves keeps the velocity that it was given.
fn coast(body: &mut BodyMut, terrain: &Terrain, dt: f32) {
    *body.desired = body.motion.velocity;
    glide(body, body.motion.velocity * dt, terrain);
    turn(body, dt);
    lean(body, body.motion.velocity, terrain.space, dt);
}

/// Returns whether one that makes way has been driven far from its post, though there is room to pass it. It must
/// then stand up for itself, or a knot of walkers would take it all the way with them.
#[cold]
fn is_swept_along(body: &BodyMut, terrain: &Terrain) -> bool {
    let (position, radius) = (body.motion.position, body.limits.radius);
    body.progress.post.is_some_and(|post| post.distance(position) > CROWD.swept_radii * radius)
        && terrain.has_room(position, (CROWD.two_abreast * radius).into(), body.details.access()).0
}

/// `before` is the body's velocity before this step.
#[inline(always)]
fn lean(body: &mut BodyMut, before: Vec3, space: Space, dt: f32) {
    if space == Space::Volume {
        let rare = body.rare.make_mut();
        rare.up = bank(rare.up, body.motion.heading, (body.motion.velocity - before) / dt, dt);
    }
}
