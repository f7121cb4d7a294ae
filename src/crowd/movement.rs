//! One agent's step: accelerate, move, turn.

use std::sync::Arc;

use glam::Vec3;

use super::{Agent, AgentId, Pose, Progress};
use crate::motion::{FURTHEST, Slide, truncate, turn_heading};
use crate::space::{Sweeper, Terrain};

/// Slower than this, in metres a second, is not real motion, and does not turn the heading.
const RESTING: f32 = 0.02;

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
        agent.previous = Pose { position: agent.position, heading: agent.heading };
        if agent.transit.is_some() {
            self.carry(agent, dt);
            return false;
        }
        if agent.slide.is_moving() {
            self.slide(agent, terrain, dt);
        }
        if !agent.scripted {
            agent.position = in_range(agent.position + agent.velocity * dt);
            if let Some(ground) = terrain.ground.as_ref().filter(|_| agent.velocity != Vec3::ZERO) {
                let height = ground.height_near(agent.position.as_dvec3(), ground.band);
                agent.position.z = height.map_or(agent.position.z, |height| height as f32);
            }
            turn(agent, RESTING, dt);
            return false;
        }
        let drive = agent.drive(dt);
        let wished_speed = drive.wished(agent.velocity, wished).length();
        agent.velocity = drive.accelerate(agent.velocity, acceleration);
        if self.shift(agent, agent.velocity * dt, terrain) {
            agent.corrections += 1;
            self.corrections += 1;
        }
        turn(agent, RESTING * agent.vehicle.max_speed.min(1.0), dt);
        agent.progress.record(agent.position, wished_speed, drive.max_acceleration / 2.0, dt)
    }

    /// Takes a body one step along its link. Nothing stops it, and nothing pushes it.
    #[cold]
    fn carry(&mut self, agent: &mut Agent, dt: f32) {
        let Some(mut transit) = agent.transit.take() else { return };
        let stride = (transit.to - agent.position) / transit.steps_left as f32;
        agent.velocity = truncate(stride.with_z(0.0) / dt, agent.drive(dt).max_speed);
        agent.slide = Slide::default();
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
            (agent.vehicle.radius, agent.bearer()),
        );
        (agent.position, agent.slide.0) = (in_range(moved.position), moved.velocity);
    }

    /// Moves a body as far as obstacles and bounds allow. Returns whether they stopped it.
    #[inline]
    pub fn shift(&mut self, agent: &mut Agent, motion: Vec3, terrain: &Terrain) -> bool {
        let mut corrected = false;
        if terrain.is_open() {
            agent.position = in_range(agent.position + motion);
        } else {
            corrected = self.free(agent, terrain);
            let motion =
                if (agent.position + motion).abs().max_element() > FURTHEST { Vec3::ZERO } else { motion };
            let moved = self.sweeper.sweep(
                terrain,
                agent.position,
                motion,
                agent.velocity,
                (agent.vehicle.radius, agent.bearer()),
            );
            (agent.position, agent.velocity) = (in_range(moved.position), moved.velocity);
            corrected |= moved.corrected;
        }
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
            .then(|| self.sweeper.put_outside(terrain, agent.position, agent.vehicle.radius, agent.bearer()));
        outside.flatten().inspect(|&outside| agent.place(in_range(outside))).is_some()
    }
}

#[inline]
fn in_range(position: Vec3) -> Vec3 {
    position.clamp(Vec3::splat(-FURTHEST), Vec3::splat(FURTHEST))
}

#[inline]
fn turn(agent: &mut Agent, resting: f32, dt: f32) {
    let speed = agent.velocity.length();
    if let Some(wanted) = agent.mind.facing.or((speed > resting.max(1e-15)).then(|| agent.velocity / speed)) {
        agent.heading = turn_heading(agent.heading, wanted, agent.vehicle.turn_rate * dt);
    }
}
