//! One agent's step: accelerate, move, turn.

use std::sync::Arc;

use glam::Vec3;

use super::pilot::Pilot;
use crate::agents::{Agent, AgentId, Effort, Pose, Progress, stride};
use crate::motion::{Drive, FURTHEST, Gear, bank, truncate, turn_heading};
use crate::space::{Space, Sweeper, Terrain};

/// Slower than this, in metres a second, is not real motion, and does not turn the heading.
const RESTING: f32 = 0.02;
/// Under this share of its top speed, a walker that goes to and fro is only edging into its place.
const KEEN: f32 = 0.3;
/// Nearer the origin than this, in metres, rounding takes under 4 microns from a move.
const FAR_OUT: f32 = 128.0;

#[derive(Debug, Default)]
pub(crate) struct Mover {
    sweeper: Sweeper,
    /// Made since this was last taken.
    pub corrections: u64,
    /// Those that have come to the end of a link since this was last taken, and its name.
    pub landed: Vec<(AgentId, Arc<str>)>,
}

impl Mover {
    /// `wished` is the stack's acceleration, and `acceleration` what avoidance left of it.
    /// Returns whether the agent has just stalled.
    #[inline]
    pub fn step(
        &mut self,
        agent: &mut Agent,
        wished: Vec3,
        acceleration: Vec3,
        terrain: &Terrain,
        dt: f32,
    ) -> bool {
        agent.previous = Pose { position: agent.position, heading: agent.heading, up: agent.up };
        if agent.transit.is_some() {
            self.carry(agent, dt);
            return false;
        }
        if agent.slide.is_moving() {
            self.slide(agent, terrain, dt);
        }
        if !agent.scripted {
            let (from, motion) = (agent.position, with_remainder(agent, agent.velocity * dt));
            agent.position = in_range(from + motion);
            keep_remainder(agent, from, motion, terrain.space);
            if let Some(ground) = terrain.ground.as_ref().filter(|_| agent.velocity != Vec3::ZERO) {
                let height = ground.height_near(agent.position.as_dvec3(), ground.band);
                agent.position.z = height.map_or(agent.position.z, |height| height as f32);
            }
            turn(agent, RESTING, dt);
            lean(agent, agent.velocity, terrain.space, dt);
            return false;
        }
        let (drive, before) = (agent.drive(dt), agent.velocity);
        let (mut wished, resting) =
            (drive.wished(before, wished), RESTING * agent.vehicle.max_speed.min(1.0));
        let is_corrected = if drive.is_steered() {
            let is_corrected = self.drive_on(agent, drive, acceleration, terrain);
            // A turn that takes it away from its wish is still progress, and so is gathering speed.
            let speed = wished.length().min(agent.velocity.length() + drive.max_acceleration / 2.0 + 0.1);
            wished = agent.heading * speed.copysign(agent.velocity.dot(agent.heading));
            is_corrected
        } else {
            let acceleration = if drive.min_speed > 0.0 {
                drive.keep_up(before, agent.heading, acceleration)
            } else {
                acceleration
            };
            agent.velocity = drive.accelerate(before, acceleration);
            let is_corrected = self.shift(agent, agent.velocity * dt, terrain);
            turn(agent, resting, dt);
            is_corrected
        };
        agent.corrections += u64::from(is_corrected);
        self.corrections += u64::from(is_corrected);
        lean(agent, before, terrain.space, dt);
        let effort = Effort {
            wished,
            resting: if drive.min_speed > 0.0 { -1.0 } else { 2.0 * resting },
            could: drive.max_acceleration / 2.0,
            radius: agent.vehicle.radius,
            keen: if drive.is_steered() { 0.0 } else { KEEN * drive.max_speed },
            is_excused: agent.avoidance.is_yielding || agent.avoidance.manoeuvre.is_under_way(),
        };
        agent.progress.record(agent.position, agent.velocity, effort, dt)
    }

    /// Moves a body that has a turning circle. Returns whether something stopped it.
    #[inline(never)]
    fn drive_on(&mut self, agent: &mut Agent, drive: Drive, acceleration: Vec3, terrain: &Terrain) -> bool {
        let stride = stride(agent.vehicle.radius, drive.turning_radius);
        let planned = agent.avoidance.manoeuvre.helm(agent.heading, stride, &drive, agent.vehicle.turn_rate);
        let (helm, gear) = match planned {
            Some(helm) => (helm, Gear::Ahead),
            None => Pilot { agent, drive, terrain }.helm(drive.wished(agent.velocity, acceleration)),
        };
        let (before, feel) = (agent.heading, (agent.vehicle.response_time, agent.vehicle.turn_rate));
        let (heading, speed) = drive.steer(before, agent.velocity.dot(before), helm, feel);
        (agent.heading, agent.velocity, agent.avoidance.gear) = (heading, heading * speed, gear);
        let is_corrected = self.shift(agent, agent.velocity * drive.dt, terrain);
        agent.avoidance.manoeuvre.advance(speed * drive.dt / stride);
        if planned.is_some() && (is_corrected || !agent.avoidance.manoeuvre.is_under_way()) {
            (agent.avoidance.manoeuvre, agent.avoidance.remaining) = Default::default();
        }
        if is_corrected {
            // It cannot turn on the spot against a wall. One that scrapes along keeps that much speed.
            let moved = agent.position.distance(agent.previous.position).min(speed.abs() * drive.dt);
            agent.heading = turn_heading(before, heading, moved / drive.turning_radius);
            agent.velocity = agent.heading * (moved / drive.dt).copysign(speed);
        }
        is_corrected
    }

    /// Takes a body one step along its link. Nothing stops it, and nothing pushes it.
    #[cold]
    fn carry(&mut self, agent: &mut Agent, dt: f32) {
        let Some(mut transit) = agent.transit.take() else { return };
        let stride = (transit.to - agent.position) / transit.steps_left as f32;
        agent.velocity = truncate(stride.with_z(0.0) / dt, agent.drive(dt).max_speed);
        (agent.slide, agent.avoidance) = Default::default();
        turn(agent, RESTING, dt);
        transit.steps_left -= 1;
        if transit.steps_left > 0 {
            agent.position += stride;
            agent.transit = Some(transit);
        } else {
            // The eye would see a teleport as a streak.
            agent.place(transit.to - agent.velocity * dt);
            agent.position = transit.to;
            self.landed.push((agent.id, transit.link));
        }
        agent.progress = Progress::at(agent.position);
    }

    /// Carries a body along its knock-back. A wall that stops it is no fault of its steering, and so
    /// no correction.
    #[cold]
    fn slide(&mut self, agent: &mut Agent, terrain: &Terrain, dt: f32) {
        if agent.scripted && !terrain.is_open() && self.free(agent, terrain) {
            agent.corrections += 1;
            self.corrections += 1;
        }
        let motion = agent.slide.advance(agent.vehicle.drag, dt);
        let moved = self.sweeper.sweep(
            terrain,
            agent.position,
            motion,
            agent.slide.0,
            (agent.vehicle.radius, agent.access()),
        );
        (agent.position, agent.slide.0) = (in_range(moved.position), moved.velocity);
    }

    /// Moves a body as far as obstacles and bounds allow. Returns whether they stopped it.
    #[inline]
    pub fn shift(&mut self, agent: &mut Agent, motion: Vec3, terrain: &Terrain) -> bool {
        let mut corrected = !terrain.is_open() && self.free(agent, terrain);
        let (from, motion) = (agent.position, with_remainder(agent, motion));
        if terrain.is_open() {
            agent.position = in_range(agent.position + motion);
        } else {
            let motion =
                if (agent.position + motion).abs().max_element() > FURTHEST { Vec3::ZERO } else { motion };
            let moved = self.sweeper.sweep(
                terrain,
                agent.position,
                motion,
                agent.velocity,
                (agent.vehicle.radius, agent.access()),
            );
            (agent.position, agent.velocity) = (in_range(moved.position), moved.velocity);
            corrected |= moved.corrected;
        }
        keep_remainder(agent, from, motion, terrain.space);
        agent.placed = false;
        if let Some(wrapped) = terrain.bounds.and_then(|bounds| bounds.wrapped(agent.position, terrain.space))
        {
            agent.place(wrapped);
            corrected |= !terrain.is_open() && self.free(agent, terrain);
        }
        corrected
    }

    /// Takes a body out of anything that it was put inside.
    fn free(&mut self, agent: &mut Agent, terrain: &Terrain) -> bool {
        let outside = agent
            .placed
            .then(|| self.sweeper.put_outside(terrain, agent.position, agent.vehicle.radius, agent.access()));
        outside.flatten().inspect(|&outside| agent.place(in_range(outside))).is_some()
    }
}

#[inline]
fn in_range(position: Vec3) -> Vec3 {
    position.clamp(Vec3::splat(-FURTHEST), Vec3::splat(FURTHEST))
}

#[inline]
fn with_remainder(agent: &mut Agent, motion: Vec3) -> Vec3 {
    if agent.remainder == Vec3::ZERO { motion } else { motion + std::mem::take(&mut agent.remainder) }
}

/// Far out, a slow body's whole move can be lost to rounding. What a wall has taken is not kept.
#[inline]
fn keep_remainder(agent: &mut Agent, from: Vec3, motion: Vec3, space: Space) {
    if from.abs().max_element() >= FAR_OUT {
        let lost = space.confine(motion - (agent.position - from));
        let is_rounding = lost.abs().cmple(agent.position.abs() * f32::EPSILON);
        agent.remainder = Vec3::select(is_rounding, lost, Vec3::ZERO);
    }
}

#[inline]
fn turn(agent: &mut Agent, resting: f32, dt: f32) {
    let speed = agent.velocity.length();
    if let Some(wanted) = agent.mind.facing.or((speed > resting.max(1e-15)).then(|| agent.velocity / speed)) {
        agent.heading = turn_heading(agent.heading, wanted, agent.vehicle.turn_rate * dt);
    }
}

/// `before` is its velocity before this step.
#[inline]
fn lean(agent: &mut Agent, before: Vec3, space: Space, dt: f32) {
    if space == Space::Volume {
        agent.up = bank(agent.up, agent.heading, (agent.velocity - before) / dt, dt);
    }
}
