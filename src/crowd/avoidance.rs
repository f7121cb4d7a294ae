//! Reciprocal avoidance between agents, on the ground plane.
//!
//! Each neighbour rules out half of all velocities, and the agent takes the nearest that is left
//! to the one it wished for. To that this adds the right of way, keeping right, and a detour when stuck.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::RightOfWay;
use super::avoidance_context::{AvoidanceContext, NEIGHBOURS, Neighbour};
use super::avoidance_share::{AvoidanceShare, can_shoulder, is_pressed_by};
use super::half_planes::{HalfPlane, HalfPlanes};
use super::hold_up::{HoldUp, LONGEST_PAUSE};
use super::velocity_obstacle::{Turning, half_plane};
use crate::agents::{Agent, AvoidanceState, Manoeuvre};
use crate::motion::{Drive, Gear};
use crate::senses::Body;
use crate::space::{Hits, Part, Space, Terrain, squeezed};
use crate::vehicles::TightSpot;

/// Metres a second. A body that is slower, with nobody near, has nothing to avoid.
const RESTING: f32 = 1e-4;
/// How far a wholly blocked agent leans to its right, as the tangent of an angle.
const KEEP_RIGHT: f32 = 0.8;
/// Seconds after a detour for which an agent tries its own way again.
const RETRY: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Avoided {
    pub acceleration: Vec3,
    pub avoidance: AvoidanceState,
    pub manoeuvre: Manoeuvre,
}

#[derive(Debug, Default)]
pub(crate) struct Avoider {
    hits: Hits,
    nearest: Vec<Neighbour>,
    parts: Vec<Part>,
    limits: HalfPlanes,
    /// How many of the first limits are for walls.
    walls: usize,
    /// Away from the walls that leave the agent no room to step aside.
    open_side: Vec2,
}

impl Avoider {
    pub fn avoid(&mut self, context: &AvoidanceContext, agent: Agent, acceleration: Vec3) -> Avoided {
        let (drive, mut avoidance) = (agent.drive(context.dt), agent.avoidance());
        let (rank, mut manoeuvre) = (agent.rank(), agent.rare_motion().manoeuvre);
        let velocity = agent.velocity().truncate();
        let right_of_way = &context.rights_of_way[rank as usize];
        let wished = right_of_way.wished;
        avoidance.remaining = (avoidance.remaining - context.dt).max(-LONGEST_PAUSE);
        let is_stuck = right_of_way.is_held_up && right_of_way.is_hampered && avoidance.remaining <= -RETRY;
        let horizon = agent.limits().avoid_horizon;
        self.clear_limits();
        self.nearest.clear();
        let is_calm = !(right_of_way.is_hampered
            || right_of_way.is_disturbed
            || drive.is_steered()
            || avoidance.remaining > 0.0);
        if is_calm
            && horizon > 0.0
            && !right_of_way.is_idle
            && let Some(reach) = self.reach_if_clear(context, agent, &drive)
        {
            let avoidance = AvoidanceState {
                reach,
                is_waiting: false,
                is_balked: false,
                is_yielding: false,
                ..avoidance
            };
            return Avoided { acceleration, avoidance, manoeuvre };
        }
        if horizon > 0.0 || is_stuck || right_of_way.is_disturbed || manoeuvre.is_under_way() {
            // A vehicle needs room to manoeuvre in.
            let least =
                if drive.is_steered() { drive.turning_radius / drive.max_speed.max(1e-3) } else { 0.0 };
            let (me, horizon) = (context.senses.own_body(agent), horizon.max(context.dt));
            let found = (&mut self.hits, &mut self.nearest);
            avoidance.reach = context.find_nearest(
                &me,
                (rank, avoidance.reach),
                (horizon.max(least), drive.max_speed),
                found,
            );
            self.find_limits(context, agent, (&me, right_of_way), (horizon, is_calm), &drive);
        }
        self.meet_hold_up(context, (agent, right_of_way), is_stuck, &drive, (&mut avoidance, &mut manoeuvre));
        if manoeuvre.is_under_way() {
            return Avoided { acceleration, avoidance, manoeuvre };
        }
        if drive.is_steered() {
            let chosen = self.choose_for_helm(agent, wished, avoidance, &drive);
            let level = chosen.map(|wish| (wish - velocity) / drive.response_time);
            return Avoided {
                acceleration: level.map_or(acceleration, |it| it.extend(acceleration.z)),
                avoidance,
                manoeuvre,
            };
        }
        // With no avoidance, one that is shoved off its post would shove back.
        if (avoidance.is_waiting && avoidance.remaining <= 0.0) || (avoidance.is_yielding && horizon == 0.0) {
            let braking = drive.towards(Vec3::ZERO, agent.velocity()).with_z(acceleration.z);
            return Avoided { acceleration: braking, avoidance, manoeuvre };
        }
        let preferred = if avoidance.remaining > 0.0 { turned(wished, avoidance.detour) } else { wished };
        let chosen = if horizon > 0.0 {
            self.choose(velocity, preferred, avoidance.remaining <= 0.0, &drive)
        } else {
            None
        };
        let turning = (preferred != wished).then(|| (preferred - velocity) / drive.response_time);
        let level =
            chosen.map(|next| (next - velocity) / context.dt).or(turning).filter(|level| level.is_finite());
        Avoided {
            acceleration: level.map_or(acceleration, |level| level.extend(acceleration.z)),
            avoidance,
            manoeuvre,
        }
    }

    /// As [`AvoidanceContext::reach_if_clear`], if no wall is in the way either.
    fn reach_if_clear(&mut self, context: &AvoidanceContext, agent: Agent, drive: &Drive) -> Option<f32> {
        let rank = agent.rank();
        let (me, horizon) = (context.senses.own_body(agent), agent.limits().avoid_horizon.max(context.dt));
        let reach = context.reach_if_clear(&me, (rank, agent.avoidance().reach), horizon, &mut self.hits)?;
        self.limit_by_obstacles(context.terrain, agent, drive);
        let is_clear = self.allows(context.rights_of_way[rank as usize].wished)
            && self.allows(agent.velocity().truncate());
        self.clear_limits();
        is_clear.then_some(reach)
    }

    fn clear_limits(&mut self) {
        self.limits.planes.clear();
        (self.limits.firm, self.walls, self.open_side) = (0, 0, Vec2::ZERO);
    }

    fn allows(&self, velocity: Vec2) -> bool {
        self.limits.planes.iter().all(|plane| plane.shortfall(velocity) <= 0.0)
    }

    /// Wall queries are expensive. For an agent that `is_calm` and that nothing hinders, it does not matter
    /// which neighbours they hide, nor where they are at all if it is at rest.
    fn find_limits(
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
            self.limit_by_obstacles(context.terrain, agent, drive);
        }
        self.limit_by_neighbours(context, (me, own), horizon, drive);
        if context.terrain.is_open() || (is_calm && self.allows(own.wished) && self.allows(velocity)) {
            return;
        }
        let count = self.nearest.len();
        self.forget_the_hidden(context, agent);
        if is_resting || self.nearest.len() < count {
            self.clear_limits();
            self.limit_by_obstacles(context.terrain, agent, drive);
            self.limit_by_neighbours(context, (me, own), horizon, drive);
        }
    }

    /// Begins whatever will get the agent past what is in its way, or has it wait.
    fn meet_hold_up(
        &mut self,
        context: &AvoidanceContext,
        (agent, own): (Agent, &RightOfWay),
        is_stuck: bool,
        drive: &Drive,
        (avoidance, manoeuvre): (&mut AvoidanceState, &mut Manoeuvre),
    ) {
        let hold_up = HoldUp { context, agent, own, nearest: &self.nearest };
        let is_in_a_queue = own.is_hampered && hold_up.is_in_a_queue();
        avoidance.is_waiting = is_in_a_queue || (own.is_hampered && hold_up.heads_a_queue());
        avoidance.is_balked = is_stuck && hold_up.is_balked();
        avoidance.is_yielding = hold_up.is_yielding();
        // A vehicle's way out is expensive to find, so those of a jam are found in different steps.
        let is_chosen = || context.random.branch(!agent.id().0).unit() < f64::from(context.dt / RETRY);
        let is_due = is_stuck && (!drive.is_steered() || is_chosen());
        if (is_due && drive.is_steered()) || manoeuvre.is_under_way() {
            let spot = TightSpot { agent, drive: *drive, terrain: context.terrain, bodies: hold_up.bodies() };
            spot.review(own.wished, avoidance, manoeuvre);
        }
        // One that follows routes has already asked for a way round what it waits for.
        let is_resigned = is_in_a_queue || (avoidance.is_waiting && !agent.mind().routes.is_empty());
        if is_due && !is_resigned && !manoeuvre.is_under_way() && hold_up.wants_detour(-avoidance.remaining) {
            (avoidance.detour, avoidance.remaining) = self.choose_detour(context, agent, own.wished, drive);
        }
    }

    /// The velocity for the end of this step, unless nothing is in the way.
    fn choose(&mut self, velocity: Vec2, preferred: Vec2, keeps_right: bool, drive: &Drive) -> Option<Vec2> {
        let is_quick = drive.response_time <= drive.dt;
        if self.allows(preferred) && (is_quick || self.allows(velocity)) {
            return None;
        }
        let aim = if keeps_right { self.keep_right(preferred) } else { preferred };
        let aim = self.limits.nearest(aim, drive.max_speed);
        if is_quick {
            return Some(aim);
        }
        // Ease towards it as towards any wish, but leave a forbidden velocity at once.
        Some(self.limits.nearest(velocity.lerp(aim, drive.dt / drive.response_time), drive.max_speed))
    }

    /// A wish that a body with a turning circle can meet, unless nothing is in the way of its own.
    fn choose_for_helm(
        &mut self,
        agent: Agent,
        wished: Vec2,
        avoidance: AvoidanceState,
        drive: &Drive,
    ) -> Option<Vec2> {
        let nose = agent.heading().truncate().try_normalize().filter(|_| !agent.is_idle())?;
        let is_reversing = avoidance.gear != Gear::Ahead || agent.velocity().dot(agent.heading()) < -RESTING;
        if avoidance.remaining > 0.0 {
            // It cannot step aside, so it backs off, with its nose going that way.
            let back = turned(-nose, avoidance.detour / 3.0) * drive.reverse_speed.min(drive.max_speed / 3.0);
            return Some(if drive.reverse_speed > 0.0 { back } else { turned(wished, avoidance.detour) });
        }
        let (ahead, most) = if is_reversing { (-nose, drive.reverse_speed) } else { (nose, drive.max_speed) };
        let speed = wished.length().min(most);
        let pace = agent.velocity().length().max(speed / 2.0);
        let sweep = (pace * agent.limits().avoid_horizon / (2.0 * drive.turning_radius)).clamp(0.1, 0.8);
        let off_course = libm::atan2f(ahead.perp_dot(wished), ahead.dot(wished));
        let preferred = turned(ahead, off_course.clamp(-sweep, sweep)) * speed;
        // Walls alone are the pilot's business, but they limit how fast it will close on others.
        let (from_walls, from_others) = self.limits.planes.split_at(self.walls);
        let facing = from_walls.iter().filter(|wall| wall.shortfall(preferred) > 0.0);
        let likely =
            preferred * facing.map(|wall| wall.least / wall.normal.dot(preferred)).fold(1.0, f32::min);
        if agent.limits().avoid_horizon == 0.0 || from_others.iter().all(|it| it.shortfall(likely) <= 0.0) {
            return None;
        }
        let edges = [turned(ahead, -sweep).perp(), -turned(ahead, sweep).perp()];
        self.limits.planes.splice(..0, edges.map(|normal| HalfPlane { normal, least: 0.0 }));
        self.limits.firm += edges.len();
        let aim = self.keep_right(preferred);
        Some(self.limits.nearest(aim, drive.max_speed))
    }

    /// Two agents that both lean right always pass, however exactly they meet.
    fn keep_right(&self, preferred: Vec2) -> Vec2 {
        let ahead = preferred.normalize_or_zero();
        let blocks = |plane: &HalfPlane| plane.shortfall(preferred).max(0.0) * -plane.normal.dot(ahead);
        let blocked = self.limits.planes[self.limits.firm..].iter().map(blocks).fold(0.0, f32::max);
        preferred - ahead.perp() * KEEP_RIGHT * blocked.min(preferred.length())
    }

    /// Drops the neighbours that are behind a wall.
    fn forget_the_hidden(&mut self, context: &AvoidanceContext, agent: Agent) {
        let (terrain, from) = (context.terrain, agent.position().as_dvec3());
        if terrain.obstacles.is_empty() {
            return;
        }
        let place = |neighbour| context.body_and_right_of_way(neighbour).0.position.as_dvec3();
        // Where few walls are near, one search is cheaper than a cast for each.
        let reach =
            self.nearest.iter().map(|&it| place(it).distance_squared(from)).fold(0.0, f64::max).sqrt();
        if self.nearest.len() > 3 && reach < 8.0 * f64::from(agent.radius()) {
            terrain.parts_near(from, reach, agent.access(), &mut self.parts);
            if self.parts.is_empty() {
                return;
            }
        }
        self.nearest.retain(|&it| terrain.cast(from, place(it), 0.0, agent.access()).0.is_none());
    }

    /// Never close on a surface faster than the brakes can undo.
    fn limit_by_obstacles(&mut self, terrain: &Terrain, agent: Agent, drive: &Drive) {
        if terrain.is_open() {
            return;
        }
        let (position, radius) = (terrain.space.confine(agent.position()).as_dvec3(), agent.radius());
        let soon = agent.velocity().length() + drive.max_acceleration * drive.response_time;
        let speed = soon.min(drive.max_speed);
        let reach = (speed * speed / drive.max_acceleration.max(1e-6)).max(2.0 * speed * drive.dt).min(1e3);
        if terrain.is_plainly_open(position, position, (1.01 * radius + reach).into()) {
            return;
        }
        terrain.parts_near(
            agent.position().as_dvec3(),
            (radius + reach).into(),
            agent.access(),
            &mut self.parts,
        );
        let gaps = self.parts.iter().map(|part| part.piece).chain(terrain.sides()).map(|it| it.gap(position));
        let gaps: SmallVec<[_; 8]> = gaps.collect();
        let clearance = gaps.iter().map(|gap| gap.distance).fold(f64::INFINITY, f64::min);
        let radius = squeezed(radius.into(), clearance) as f32;
        for gap in gaps {
            let room = (gap.distance as f32 - radius * 1.005).max(0.0);
            let (normal, level) = gap.normal.truncate().as_vec2().normalize_and_length();
            if room < reach && level > 0.1 {
                let closing = (drive.max_acceleration * room).sqrt().min(room / (2.0 * drive.dt));
                self.limits.planes.push(HalfPlane { normal, least: -closing / level });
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
        let mut turns = SmallVec::<[_; NEIGHBOURS]>::new();
        self.walls = self.limits.planes.len();
        let is_pressed = others.clone().any(|other| is_pressed_by((me, own), other));
        for (other, theirs) in others.filter(|(_, theirs)| !(is_pressed && can_shoulder(own, theirs))) {
            let part = AvoidanceShare::towards((me, own), (other, theirs), horizon);
            if part.keeps_off {
                self.limits.planes.extend(own_half(me, other, context, drive.max_speed));
            }
            if part.share > 0.0 {
                let other = Body { velocity: part.velocity.extend(other.velocity.z), ..*other };
                let me = &if part.goes_by_wish {
                    Body { velocity: own.wished.extend(me.velocity.z), ..*me }
                } else {
                    *me
                };
                let open_side = if own.is_idle || part.goes_by_wish { self.open_side } else { Vec2::ZERO };
                let (horizon, dt) = (part.horizon.max(context.dt), context.dt);
                turns.extend(half_plane(
                    me,
                    &other,
                    Turning { share: part.share, horizon, open_side },
                    dt,
                    is_level,
                ));
            }
        }
        self.limits.firm = self.limits.planes.len();
        self.limits.planes.extend(turns);
    }

    /// An angle and its seconds: sideways, to where it can move fastest. The longer it has been stuck, the
    /// more chance decides.
    fn choose_detour(
        &mut self,
        context: &AvoidanceContext,
        agent: Agent,
        wished: Vec2,
        drive: &Drive,
    ) -> (f32, f32) {
        let mut random = context.random.branch(agent.id().0);
        let doubt = (agent.progress().stalled_for / 4.0).min(1.0);
        let mut freedom = |angle: f32| {
            let aim = turned(wished, angle);
            self.limits.nearest(aim, drive.max_speed).dot(aim) * (1.0 + doubt * random.signed() as f32)
        };
        let detour = if freedom(1.4) > 1.1 * freedom(-1.4) { 1.4 } else { -1.4 };
        let crossing = 2.0 * agent.radius() / wished.length().max(1e-3);
        (detour, (crossing + drive.response_time).min(2.0) * (1.0 + doubt * random.unit() as f32))
    }
}

/// In a crush not every neighbour can be avoided for the whole horizon. Keeping to its own half of
/// each gap always can be done, and then no bodies overlap.
fn own_half(me: &Body, other: &Body, context: &AvoidanceContext, max_speed: f32) -> Option<HalfPlane> {
    let (offset, step) = (me.position - other.position, 2.0 * max_speed * context.dt);
    let gap = (context.terrain.space.confine(offset).length() - me.radius - other.radius).max(0.0);
    let normal = (gap < step).then(|| offset.truncate().try_normalize())??;
    Some(HalfPlane { normal, least: -gap / (2.0 * context.dt) })
}

fn turned(vector: Vec2, angle: f32) -> Vec2 {
    vector.rotate(Vec2::from_angle(angle))
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, vec2};

    use crate::crowd::test_crowd::{TestCrowd, walker};
    use crate::motion::Vehicle;

    fn corridor() -> TestCrowd {
        let mut crowd = TestCrowd::default();
        [-0.7, 0.7].into_iter().for_each(|y| crowd.add_wall(vec2(-20.0, y), vec2(20.0, y)));
        crowd
    }

    #[test]
    fn walkers_whose_ways_cross_at_any_angle_never_touch_and_both_get_on() {
        let mut random = fastrand::Rng::with_seed(1);
        // Solid walkers who go much the same way may press on each other, and leave it to contacts.
        let walker = || Vehicle { solid: false, ..walker() };
        for case in 0..60 {
            let (mut crowd, way) = (TestCrowd::default(), Vec2::from_angle(0.5 + 5.2 * random.f32()));
            let first = crowd.add(walker(), Vec2::X * -5.0, Some(Vec2::X));
            let second = crowd.add(walker(), way * -5.0, Some(way));
            for _ in 0..720 {
                crowd.step();
                assert!(crowd.deepest_overlap() < 0.01, "{case}");
            }
            assert!(crowd.position(first).x > 4.0 && crowd.position(second).dot(way) > 4.0, "{case}");
        }
    }

    #[test]
    fn the_walker_with_the_lower_priority_does_all_the_turning() {
        let mut crowd = TestCrowd::default();
        let king = crowd.add(Vehicle { priority: 1.0, ..walker() }, Vec2::X * -4.0, Some(Vec2::X));
        let page = crowd.add(walker(), Vec2::X * 4.0, Some(-Vec2::X));
        (0..480).for_each(|_| crowd.step());
        assert_eq!(crowd.position(king).y, 0.0);
        assert!(crowd.position(page).y > 0.99, "{}", crowd.position(page));
    }

    #[test]
    fn a_walker_does_not_turn_for_one_that_is_behind_a_wall() {
        let mut crowd = TestCrowd::default();
        crowd.add_wall(vec2(2.0, -9.0), vec2(2.0, 9.0));
        let me = crowd.add(walker(), Vec2::ZERO, Some(Vec2::X * 0.5));
        crowd.add(walker(), Vec2::X * 4.0, Some(-Vec2::X * 1.5));
        (0..30).for_each(|_| crowd.step());
        assert_eq!(crowd.position(me).y, 0.0);
    }

    #[test]
    fn a_walker_does_not_dodge_into_a_wall() {
        let mut crowd = TestCrowd::default();
        crowd.add_wall(vec2(-20.0, -0.6), vec2(20.0, -0.6));
        let me = crowd.add(walker(), Vec2::X * -4.0, Some(Vec2::X));
        crowd.add(walker(), vec2(4.0, 0.3), Some(-Vec2::X));
        (0..600).for_each(|_| crowd.step());
        assert_eq!(crowd.corrections, 0);
        assert!(crowd.position(me).x > 3.0, "{}", crowd.position(me));
    }

    #[test]
    fn walkers_that_cannot_pass_a_standing_body_try_a_detour_and_then_queue() {
        let mut crowd = corridor();
        crowd.add(walker(), Vec2::ZERO, None);
        let [first, second] = [-2.0, -4.0].map(|x| crowd.add(walker(), Vec2::X * x, Some(Vec2::X)));
        let mut has_happened = [false; 4];
        for _ in 0..900 {
            crowd.step();
            crowd.resolve_contacts();
            let [first, second] = [first, second].map(|id| crowd.agent(id).avoidance());
            let now = [first.remaining > 0.0, first.is_balked, first.is_waiting, second.is_waiting];
            has_happened.iter_mut().zip(now).for_each(|(ever, now)| *ever |= now);
        }
        assert_eq!(has_happened, [true; 4]);
        assert!(crowd.deepest_overlap() < 0.01);
    }

    #[test]
    fn an_idle_agent_yields_to_a_walker() {
        let mut crowd = TestCrowd::default();
        let idler = crowd.add(walker(), Vec2::ZERO, Some(Vec2::ZERO));
        let passer = crowd.add(walker(), Vec2::X * -5.0, Some(Vec2::X));
        let mut has_yielded = false;
        for _ in 0..600 {
            crowd.step();
            has_yielded |= crowd.agent(idler).avoidance().is_yielding;
        }
        assert!(has_yielded && crowd.position(idler).y.abs() > 0.7, "{}", crowd.position(idler));
        assert!(crowd.position(passer).y.abs() < 0.3, "{}", crowd.position(passer));
    }
}
