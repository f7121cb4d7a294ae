//! Reciprocal avoidance (ORCA; van den Berg, Guy, Lin and Manocha, 2011), on the ground plane.
//!
//! Each neighbour rules out half of all velocities, and the agent takes the nearest that is left
//! to the one it wished for. To that this adds keeping right, and a detour when stuck.

use glam::{Vec2, Vec3};

use super::half_planes::{HalfPlane, HalfPlanes};
use super::senses::parting;
use super::{Agent, Body, Dodge, Random, Senses};
use crate::motion::Drive;
use crate::space::{Hits, Part, Space, Terrain};

const NEIGHBOURS: usize = 10;
/// Metres a second. A body that is slower, with nobody near, has nothing to avoid.
const RESTING: f32 = 1e-4;
/// Bodies are planned for as this much wider, which covers the lag of a limited force.
const BERTH: f32 = 1.04;
/// How far a wholly blocked agent leans to its right, as the tangent of an angle.
const KEEP_RIGHT: f32 = 0.8;
/// The least that a way out of a collision leans sideways, as a share of what passing would take.
const SIDESTEP: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Avoided {
    pub acceleration: Vec3,
    pub dodge: Dodge,
}

/// What every agent's avoidance reads.
pub(crate) struct Throng<'a> {
    pub agents: &'a [Agent],
    pub senses: &'a Senses,
    pub terrain: &'a Terrain,
    /// By behaviour: whether its agents do their half.
    pub avoids: &'a [bool],
    pub fastest: f32,
    pub widest: f32,
    /// For this step.
    pub random: Random,
    pub dt: f32,
}

impl Throng<'_> {
    /// Not if the other is on another floor, or on a link.
    fn could_meet(&self, me: &Body, other: u32) -> bool {
        let other = &self.agents[self.senses.grid.order()[other as usize] as usize];
        other.transit.is_none() && self.terrain.is_one_floor(me.position, other.position)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Avoider {
    hits: Hits,
    /// Squared distance in the high half, index in the low, which unlike rank settles a tie alike on any grid.
    nearest: Vec<u64>,
    parts: Vec<Part>,
    limits: HalfPlanes,
}

impl Avoider {
    pub fn avoid(&mut self, throng: &Throng, agent: &Agent, rank: u32, acceleration: Vec3) -> Avoided {
        let (drive, mut dodge) = (agent.drive(throng.dt), agent.dodge);
        let velocity = agent.velocity.truncate();
        let wished = drive.wished(agent.velocity, acceleration).truncate();
        let is_stuck = agent.progress.stalled_for > 0.0 && dodge.remaining <= 0.0;
        let horizon = agent.vehicle.avoid_horizon;
        self.limits.planes.clear();
        self.limits.firm = 0;
        if horizon > 0.0 || is_stuck {
            let (me, horizon) = (throng.senses.own_body(rank, agent), horizon.max(throng.dt));
            dodge.reach = self.find_nearest(throng, &me, (rank, dodge.reach), horizon, drive.max_speed);
            let is_resting = velocity.length_squared().max(wished.length_squared()) < RESTING * RESTING;
            if !(is_resting && self.nearest.is_empty()) {
                self.mind_obstacles(throng.terrain, agent, &drive);
                self.mind_neighbours(throng, &me, horizon, drive.max_speed);
            }
        }
        if is_stuck && self.is_hemmed_in(throng, agent, wished) {
            dodge = Dodge { reach: dodge.reach, ..self.choose_detour(throng, agent, wished, &drive) };
        }
        let mut preferred = wished;
        if dodge.remaining > 0.0 {
            dodge.remaining -= throng.dt;
            preferred = turned(wished, dodge.detour);
        }
        let chosen = if horizon > 0.0 {
            self.choose(velocity, preferred, dodge.remaining <= 0.0, &drive)
        } else {
            None
        };
        let turning = (preferred != wished).then(|| (preferred - velocity) / drive.response_time);
        let level =
            chosen.map(|next| (next - velocity) / throng.dt).or(turning).filter(|level| level.is_finite());
        Avoided { acceleration: level.map_or(acceleration, |level| level.extend(acceleration.z)), dodge }
    }

    /// The velocity for the end of this step, unless nothing is in the way.
    fn choose(&mut self, velocity: Vec2, preferred: Vec2, keeps_right: bool, drive: &Drive) -> Option<Vec2> {
        let allows = |velocity| self.limits.planes.iter().all(|plane| plane.shortfall(velocity) <= 0.0);
        let is_quick = drive.response_time <= drive.dt;
        if allows(preferred) && (is_quick || allows(velocity)) {
            return None;
        }
        let mut aim = preferred;
        // Two agents that both lean right always pass, however exactly they meet.
        if let (true, Some(ahead)) = (keeps_right, preferred.try_normalize()) {
            let blocks = |plane: &HalfPlane| plane.shortfall(preferred).max(0.0) * -plane.normal.dot(ahead);
            let blocked = self.limits.planes[self.limits.firm..].iter().map(blocks).fold(0.0, f32::max);
            aim -= ahead.perp() * KEEP_RIGHT * blocked.min(preferred.length());
        }
        let aim = self.limits.nearest(aim, drive.max_speed);
        if is_quick {
            return Some(aim);
        }
        // Ease towards it as towards any wish, but leave a forbidden velocity at once.
        Some(self.limits.nearest(velocity.lerp(aim, drive.dt / drive.response_time), drive.max_speed))
    }

    /// Never close on a surface faster than the brakes can undo.
    fn mind_obstacles(&mut self, terrain: &Terrain, agent: &Agent, drive: &Drive) {
        if terrain.is_open() {
            return;
        }
        let (position, radius) = (terrain.space.admit(agent.position).as_dvec3(), agent.vehicle.radius);
        let soon = agent.velocity.length() + drive.max_acceleration * drive.response_time;
        let speed = soon.min(drive.max_speed);
        let reach = (speed * speed / drive.max_acceleration.max(1e-6)).max(2.0 * speed * drive.dt).min(1e3);
        terrain.parts_near(
            agent.position.as_dvec3(),
            (radius + reach).into(),
            agent.bearer(),
            &mut self.parts,
        );
        for gap in
            self.parts.iter().map(|part| part.piece).chain(terrain.sides()).map(|piece| piece.gap(position))
        {
            let room = (gap.distance as f32 - radius * 1.005).max(0.0);
            let (normal, level) = gap.normal.truncate().as_vec2().normalize_and_length();
            if room < reach && level > 0.1 {
                let closing = (drive.max_acceleration * room).sqrt().min(room / (2.0 * drive.dt));
                self.limits.planes.push(HalfPlane { normal, least: -closing / level });
            }
        }
    }

    /// Tries `last_reach` first, and returns the radius to try first next time.
    fn find_nearest(
        &mut self,
        throng: &Throng,
        me: &Body,
        (rank, last_reach): (u32, f32),
        horizon: f32,
        max_speed: f32,
    ) -> f32 {
        let senses = throng.senses;
        let range = (me.radius + throng.widest) * BERTH
            + horizon * (max_speed + throng.fastest).min(1.5 * max_speed.max(throng.fastest));
        // By its own speed, as one body that is flung across the world makes `range` vast for all.
        let least = me.radius.max(horizon * max_speed / 32.0);
        let mut reach = last_reach.max(least).min(range);
        loop {
            senses.neighbours_in_any_order(rank, reach, None, &mut self.hits);
            if throng.terrain.ground.is_some() || !throng.terrain.links.is_empty() {
                self.hits.retain(|other| throng.could_meet(me, other));
            }
            if self.hits.ranks().len() >= NEIGHBOURS || reach >= range {
                break;
            }
            reach = range.min(reach * 1.5 + 1e-6);
        }
        let order = |&other: &u32| {
            u64::from(senses.grid.position(other).distance_squared(me.position).to_bits()) << 32
                | u64::from(senses.grid.order()[other as usize])
        };
        self.nearest.clear();
        self.nearest.extend(self.hits.ranks().iter().map(order));
        if self.nearest.len() > 2 * NEIGHBOURS {
            self.nearest.select_nth_unstable(NEIGHBOURS);
            self.nearest.truncate(NEIGHBOURS);
        }
        self.nearest.sort_unstable();
        self.nearest.truncate(NEIGHBOURS);
        let furthest = self.nearest.get(NEIGHBOURS - 1).map(|key| f32::from_bits((key >> 32) as u32).sqrt());
        furthest.map_or(range, |furthest| furthest * 1.08)
    }

    fn mind_neighbours(&mut self, throng: &Throng, me: &Body, horizon: f32, max_speed: f32) {
        // On a slope, bodies at different heights still meet.
        let is_level = throng.terrain.space == Space::Plane;
        let others = self.nearest.iter().map(|&key| body_of(throng.senses, key));
        self.limits
            .planes
            .extend(others.clone().map_while(|other| own_half(me, other, throng, max_speed)).flatten());
        self.limits.firm = self.limits.planes.len();
        for other in others {
            let share = if throng.avoids[other.behaviour as usize] { 0.5 } else { 1.0 };
            self.limits.planes.extend(half_plane(me, other, share, horizon, throng.dt, is_level));
        }
    }

    /// Whether it is another body, and not just a wall, that holds the agent up.
    fn is_hemmed_in(&self, throng: &Throng, agent: &Agent, wished: Vec2) -> bool {
        self.nearest.iter().map(|&key| body_of(throng.senses, key)).any(|other| {
            let offset = (other.position - agent.position).truncate();
            offset.dot(wished) > 0.0 && offset.length() < 1.5 * (other.radius + agent.vehicle.radius)
        })
    }

    /// Sideways, to where it can move fastest. The longer it has been stuck, the more chance decides.
    fn choose_detour(&mut self, throng: &Throng, agent: &Agent, wished: Vec2, drive: &Drive) -> Dodge {
        let mut random = throng.random.branch(agent.id.0);
        let doubt = (agent.progress.stalled_for / 4.0).min(1.0);
        let mut freedom = |angle: f32| {
            let aim = turned(wished, angle);
            self.limits.nearest(aim, drive.max_speed).dot(aim) * (1.0 + doubt * random.signed() as f32)
        };
        let detour = if freedom(1.4) > 1.1 * freedom(-1.4) { 1.4 } else { -1.4 };
        let crossing = 2.0 * agent.vehicle.radius / wished.length().max(1e-3);
        Dodge {
            detour,
            remaining: (crossing + drive.response_time).min(2.0) * (1.0 + doubt * random.unit() as f32),
            reach: 0.0,
        }
    }
}

/// In a crush not every neighbour can be avoided for the whole horizon. Keeping to its own half of
/// each gap always can be done, and then no bodies overlap. `None` once neighbours are too far off.
fn own_half(me: &Body, other: &Body, throng: &Throng, max_speed: f32) -> Option<Option<HalfPlane>> {
    let (offset, step) = (me.position - other.position, 2.0 * max_speed * throng.dt);
    let reach = me.radius + throng.widest + step;
    if offset.length_squared() > reach * reach {
        return None;
    }
    let gap = (throng.terrain.space.admit(offset).length() - me.radius - other.radius).max(0.0);
    let normal = offset.truncate().try_normalize().filter(|_| gap < step);
    Some(normal.map(|normal| HalfPlane { normal, least: -gap / (2.0 * throng.dt) }))
}

fn body_of(senses: &Senses, key: u64) -> &Body {
    senses.body(senses.grid.rank_of(key as u32 as usize))
}

fn turned(vector: Vec2, angle: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(angle);
    vector.rotate(Vec2::new(cos, sin))
}

/// The velocities that keep `me` clear of `other` for `horizon`, if `me` does `share` of the turning.
#[inline]
fn half_plane(
    me: &Body,
    other: &Body,
    share: f32,
    horizon: f32,
    dt: f32,
    is_level: bool,
) -> Option<HalfPlane> {
    let (offset, closing) = (other.position - me.position, me.velocity - other.velocity);
    let radius = (me.radius + other.radius) * BERTH;
    let later = offset.z - closing.z * horizon;
    if !is_level && (offset.z.min(later) > radius || offset.z.max(later) < -radius) {
        return None;
    }
    let (offset, closing) = (offset.truncate(), closing.truncate());
    let spare = offset.length_squared() - radius * radius;
    // The velocities that collide make a cone, cut off by a disc. Bodies that touch have only the disc.
    let rate = 1.0 / if spare > 0.0 { horizon } else { dt.max(0.1) };
    let from_disc = closing - offset * rate;
    let facing = from_disc.dot(offset);
    // Dead ahead, go right.
    let aside = offset.perp_dot(from_disc);
    let side = if aside > 0.0 { 1.0 } else { -1.0 };
    let (normal, depth) = if spare <= 0.0
        || (facing < 0.0 && facing * facing > radius * radius * from_disc.length_squared())
    {
        let least_aside = SIDESTEP * SIDESTEP * spare;
        let normal = if closing.dot(offset) > 0.0 && aside * aside < least_aside * from_disc.length_squared()
        {
            // The very front of the disc offers only braking, or backing away for ever.
            let back = (offset.length_squared() - least_aside).sqrt();
            (offset.perp() * (side * least_aside.sqrt()) - offset * back) / offset.length_squared()
        } else {
            from_disc.try_normalize().unwrap_or_else(|| parting(me.id, other.id, Space::Plane).truncate())
        };
        (normal, radius * rate - from_disc.dot(normal))
    } else {
        let normal = (offset.perp() * (side * spare.sqrt()) - offset * radius) / offset.length_squared();
        (normal, -closing.dot(normal))
    };
    Some(HalfPlane { normal, least: me.velocity.truncate().dot(normal) + share * depth })
}
