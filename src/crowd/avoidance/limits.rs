//! The velocities that walls and neighbours leave to one agent, and the choice among them.

use glam::Vec2;
use smallvec::SmallVec;

use super::context::AvoidanceContext;
use super::half_planes::{HalfPlane, HalfPlanes};
use super::share::{AvoidanceShare, can_shoulder, is_pressed_by};
use super::velocity_obstacle::{Encounters, Turning, comes_to_height};
use crate::agents::Agent;
use crate::crowd::RightOfWay;
use crate::motion::Drive;
use crate::navigation::Aim;
use crate::senses::Body;
use crate::space::{BORDER_BERTH, Hits, Part, Space, Terrain, squeezed};

/// A body that is slower than this, in metres a second, is at rest. With nobody near, it has nothing to avoid.
pub(in crate::crowd) const RESTING: f32 = 1e-4;
/// A stack that pulls away from forbidden ground with more than this share of its force does not mean to go there.
const PULLING_AWAY: f32 = 0.01;
/// A wholly blocked agent leans this far to its right. It is the tangent of an angle.
const KEEP_RIGHT: f32 = 0.8;
/// Up to this many casts are cheaper than a search for the walls round an agent.
const FEW_CASTS: usize = 3;
/// That search is tried only within this many radii. A wider one would find walls anyway.
const CLOSE_RADII: f64 = 8.0;
/// Walls further off than this many metres are not looked for, which bounds the search.
const FURTHEST_WALL: f32 = 1e3;
/// The quick test for open ground takes the body as this many times its radius, to cover the berth.
const WALL_SEARCH_RADII: f32 = 1.01;
/// A body brakes to this many radii from a wall, so that rounding does not make it touch.
const WALL_BERTH: f32 = 1.005;
/// A surface whose normal has less than this on the ground plane is a floor or a ceiling, and no wall.
const LEAST_UPRIGHT: f32 = 0.1;

#[derive(Debug, Default)]
pub(super) struct VelocityLimits {
    /// This is the acceleration that the agent's stack asks for.
    pub asked: Vec2,
    pub hits: Hits,
    /// These are ranks.
    pub nearest: Vec<u32>,
    encounters: Encounters,
    pub allowed: HalfPlanes,
    parts: Vec<Part>,
    /// This many of the first half-planes are for walls.
    walls: usize,
    /// It points away from the walls that leave the agent no room to step aside.
    open_side: Vec2,
}

impl VelocityLimits {
    /// Returns whether no wall is in the way of an agent's wish, or of its velocity.
    pub fn is_ground_clear(&mut self, context: &AvoidanceContext, agent: Agent, drive: &Drive) -> bool {
        self.limit_by_ground(context.terrain, agent, drive);
        let wished = context.rights_of_way[agent.rank() as usize].wished;
        let is_clear = self.allows(wished) && self.allows(agent.velocity().truncate());
        self.clear();
        is_clear
    }

    pub fn clear(&mut self) {
        self.allowed.planes.clear();
        (self.allowed.firm, self.walls, self.open_side) = (0, 0, Vec2::ZERO);
    }

    fn allows(&self, velocity: Vec2) -> bool {
        // Which plane forbids it is a coin toss, so this has no branch.
        self.allowed.planes.iter().fold(true, |all, plane| all & (plane.shortfall(velocity) <= 0.0))
    }

    /// Wall queries are expensive. For an agent that `is_calm` and that nothing hinders, it does not matter
    /// which neighbours they hide, nor where they are at all if it is at rest.
    pub fn find(
        &mut self,
        context: &AvoidanceContext,
        agent: Agent,
        (me, own): (&Body, &RightOfWay),
        (horizon, is_calm): (f32, bool),
        drive: &Drive,
    ) {
        let velocity = agent.velocity().truncate();
        let is_resting = velocity.length_squared().max(own.wished.length_squared()) < RESTING * RESTING;
        if !is_resting {
            self.limit_by_ground(context.terrain, agent, drive);
        }
        self.limit_by_neighbours(context, (me, own), horizon, drive);
        if context.terrain.is_open() || (is_calm && self.allows(own.wished) && self.allows(velocity)) {
            return;
        }
        let count = self.nearest.len();
        self.forget_the_hidden(context, agent);
        if is_resting || self.nearest.len() < count {
            self.clear();
            self.limit_by_ground(context.terrain, agent, drive);
            self.limit_by_neighbours(context, (me, own), horizon, drive);
        }
    }

    /// Returns the velocity for the end of this step, unless nothing is in the way.
    pub fn choose(
        &mut self,
        velocity: Vec2,
        preferred: Vec2,
        keeps_right: bool,
        drive: &Drive,
    ) -> Option<Vec2> {
        let is_quick = drive.response_time <= drive.dt;
        if self.allows(preferred) && (is_quick || self.allows(velocity)) {
            return None;
        }
        let aim = if keeps_right { self.keep_right(preferred) } else { preferred };
        let aim = self.allowed.nearest(aim, drive.max_speed);
        if is_quick {
            return Some(aim);
        }
        // Ease towards it as towards any wish, but leave a forbidden velocity at once.
        Some(self.allowed.nearest(velocity.lerp(aim, drive.dt / drive.response_time), drive.max_speed))
    }

    /// Returns the speed and course nearest to `preferred` that keep clear of others, and lie within `sweep` radians
    /// of the unit vector `ahead`. `None` if nobody is in the way of `preferred`.
    pub fn choose_within(&mut self, ahead: Vec2, sweep: f32, preferred: Vec2, drive: &Drive) -> Option<Vec2> {
        // Walls alone are the pilot's business, but they limit how fast it will close on others.
        let (from_walls, from_others) = self.allowed.planes.split_at(self.walls);
        let facing = from_walls.iter().filter(|wall| wall.shortfall(preferred) > 0.0);
        let likely =
            preferred * facing.map(|wall| wall.least / wall.normal.dot(preferred)).fold(1.0, f32::min);
        if from_others.iter().all(|it| it.shortfall(likely) <= 0.0) {
            return None;
        }
        let edges = [turned(ahead, -sweep).perp(), -turned(ahead, sweep).perp()];
        self.allowed.planes.splice(..0, edges.map(|normal| HalfPlane { normal, least: 0.0 }));
        self.allowed.firm += edges.len();
        let aim = self.keep_right(preferred);
        Some(self.allowed.nearest(aim, drive.max_speed))
    }

    /// Two agents that both lean right always pass, however exactly they meet.
    fn keep_right(&self, preferred: Vec2) -> Vec2 {
        let ahead = preferred.normalize_or_zero();
        let blocks = |plane: &HalfPlane| plane.shortfall(preferred).max(0.0) * -plane.normal.dot(ahead);
        let blocked = self.allowed.planes[self.allowed.firm..].iter().map(blocks).fold(0.0, f32::max);
        preferred - ahead.perp() * KEEP_RIGHT * blocked.min(preferred.length())
    }

    /// Drops the neighbours that are behind a wall.
    fn forget_the_hidden(&mut self, context: &AvoidanceContext, agent: Agent) {
        let (terrain, from) = (context.terrain, agent.position().as_dvec3());
        if terrain.obstacles.is_empty() && terrain.ground.is_none() {
            return;
        }
        let place = |neighbour| context.body_and_right_of_way(neighbour).0.position.as_dvec3();
        // Where few walls are near, one search is cheaper than a cast for each.
        let reach =
            self.nearest.iter().map(|&it| place(it).distance_squared(from)).fold(0.0, f64::max).sqrt();
        if terrain.is_plainly_open(from, from, reach) {
            return;
        }
        let access = terrain.access_to_gates(|| agent.access());
        if self.nearest.len() > FEW_CASTS && reach < CLOSE_RADII * f64::from(agent.radius()) {
            terrain.parts_near(from, reach, access, &mut self.parts);
            if self.parts.is_empty() {
                return;
            }
        }
        self.nearest.retain(|&it| terrain.cast(from, place(it), 0.0, access).0.is_none());
    }

    fn limit_by_ground(&mut self, terrain: &Terrain, agent: Agent, drive: &Drive) {
        // To keep clear of walls for the whole of a long stride would slow a far agent down.
        if !agent.motion().pace.is_far() {
            self.limit_by_obstacles(terrain, agent, drive);
        }
        if !terrain.regions.is_empty() {
            self.limit_by_forbidden_ground(terrain, agent, drive);
        }
    }

    /// It may go there if it wishes to, but it is never turned aside into it.
    fn limit_by_forbidden_ground(&mut self, terrain: &Terrain, agent: Agent, drive: &Drive) {
        let (reach, berth) = (braking_reach(agent, drive), BORDER_BERTH * agent.radius());
        let (position, within) = (agent.position().as_dvec3(), f64::from(reach + berth));
        let borders = terrain.regions.forbidden_borders(position, within, agent.access(), &mut self.parts);
        let way = (agent.velocity().truncate() + self.asked * drive.response_time).normalize_or_zero();
        let ahead = position + (way * (reach + berth)).extend(0.0).as_dvec3();
        // A route only grazes such ground, so one who follows a route never means to enter it.
        let follows_route = || agent.mind().routes.iter().any(|route| route.aim != Aim::Measure);
        let is_bound_there =
            !borders.is_empty() && !follows_route() && terrain.regions.forbids(ahead, agent.access());
        for gap in borders {
            let (room, normal) = ((gap.distance as f32 - berth).max(0.0), gap.normal.truncate().as_vec2());
            if is_bound_there && self.asked.dot(normal) <= PULLING_AWAY * drive.max_acceleration {
                continue;
            }
            let least = -closing_speed(room, drive);
            self.allowed.planes.push(HalfPlane { normal, least });
            self.open_side += if room < agent.radius() { normal } else { Vec2::ZERO };
        }
    }

    /// Never close on a surface faster than the brakes can undo.
    fn limit_by_obstacles(&mut self, terrain: &Terrain, agent: Agent, drive: &Drive) {
        if terrain.is_open() {
            return;
        }
        let (position, radius) = (terrain.space.confine(agent.position()).as_dvec3(), agent.radius());
        let reach = braking_reach(agent, drive);
        if terrain.is_plainly_open(position, position, (WALL_SEARCH_RADII * radius + reach).into()) {
            return;
        }
        terrain.parts_near(
            agent.position().as_dvec3(),
            (radius + reach).into(),
            terrain.access_to_gates(|| agent.access()),
            &mut self.parts,
        );
        let gaps = self.parts.iter().map(|part| part.piece).chain(terrain.sides()).map(|it| it.gap(position));
        let gaps: SmallVec<[_; 8]> = gaps.collect();
        let clearance = gaps.iter().map(|gap| gap.distance).fold(f64::INFINITY, f64::min);
        let radius = squeezed(radius.into(), clearance) as f32;
        for gap in gaps {
            let room = (gap.distance as f32 - radius * WALL_BERTH).max(0.0);
            let (normal, level) = gap.normal.truncate().as_vec2().normalize_and_length();
            if room < reach && level > LEAST_UPRIGHT {
                let closing = closing_speed(room, drive);
                self.allowed.planes.push(HalfPlane { normal, least: -closing / level });
                self.open_side += if room < radius { normal } else { Vec2::ZERO };
            }
        }
    }

    fn limit_by_neighbours(
        &mut self,
        context: &AvoidanceContext,
        (me, own): (&Body, &RightOfWay),
        horizon: f32,
        drive: &Drive,
    ) {
        // On a slope, bodies at different heights still meet.
        let is_level = context.terrain.space == Space::Plane;
        let others = self.nearest.iter().map(|&neighbour| context.body_and_right_of_way(neighbour));
        self.walls = self.allowed.planes.len();
        let is_pressed = own.is_idle && others.clone().any(|other| is_pressed_by((me, own), other));
        self.encounters.clear();
        for (other, theirs) in others.filter(|(_, theirs)| !(is_pressed && can_shoulder(own, theirs))) {
            let part = AvoidanceShare::towards((me, own), (other, theirs), horizon);
            if part.keeps_off
                && let Some(half) = own_half(me, other, context, drive.max_speed)
            {
                self.allowed.planes.push(half);
            }
            let horizon = if part.horizon > context.dt { part.horizon } else { context.dt };
            if part.share > 0.0 && (is_level || comes_to_height(me, other, horizon)) {
                let velocities =
                    [if part.goes_by_wish { own.wished } else { me.velocity.truncate() }, part.velocity];
                let keeps_to_open_side = own.is_idle | part.goes_by_wish;
                self.encounters.add(
                    me,
                    other,
                    Turning { share: part.share, horizon, velocities, keeps_to_open_side },
                );
            }
        }
        self.allowed.firm = self.allowed.planes.len();
        self.encounters.limit((me.id, self.open_side), context.dt, &mut self.allowed.planes);
    }
}

/// Returns how far off a surface can be, and still limit the agent in this step.
fn braking_reach(agent: Agent, drive: &Drive) -> f32 {
    let soon = agent.velocity().length() + drive.max_acceleration * drive.response_time;
    let speed = soon.min(drive.max_speed);

    (speed * speed / drive.max_acceleration.max(1e-6)).max(2.0 * speed * drive.dt).min(FURTHEST_WALL)
}

/// Returns the fastest that it may close on a surface which is `room` metres away.
fn closing_speed(room: f32, drive: &Drive) -> f32 {
    (drive.max_acceleration * room).sqrt().min(room / (2.0 * drive.dt))
}

/// In a crush not every neighbour can be avoided for the whole horizon. Keeping to its own half of
/// each gap always can be done, and then no bodies overlap.
#[inline(always)]
fn own_half(me: &Body, other: &Body, context: &AvoidanceContext, max_speed: f32) -> Option<HalfPlane> {
    let (offset, radii) =
        (context.terrain.space.confine(me.position - other.position), me.radius + other.radius);
    if offset.length_squared() >= (radii + 2.0 * max_speed * context.dt).powi(2) || max_speed == 0.0 {
        return None;
    }
    let (gap, normal) = ((offset.length() - radii).max(0.0), offset.truncate().try_normalize()?);
    Some(HalfPlane { normal, least: -gap / (2.0 * context.dt) })
}

pub(super) fn turned(vector: Vec2, angle: f32) -> Vec2 {
    vector.rotate(Vec2::from_angle(angle))
}
