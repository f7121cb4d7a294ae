//! Turns one agent's wish into what it does, by its crowd state.

use glam::{Vec2, Vec3};

use super::context::{AvoidanceContext, Lookout};
use super::glances::Glances;
use super::limits::{RESTING, VelocityLimits, turned};
use super::transitions::{Transition, unhindered};
use crate::agents::{Agent, AvoidanceState, CrowdState, Manoeuvre, Pace};
use crate::crowd::KeepClear;
use crate::lanes::Mask;
use crate::motion::{Drive, Gear};
use crate::senses::Radii;

/// A vehicle that backs off turns by a detour's angle over this, and goes at its top speed over this. So it stays slow
/// and nearly straight, where it cannot see.
const BACKING_OFF: f32 = 3.0;
/// A vehicle may choose any course within an angle of its nose. These are the least and the most, in radians.
const LEAST_COURSE_ANGLE: f32 = 0.1;
const MOST_COURSE_ANGLE: f32 = 0.8;

/// These are one thread's buffers.
#[derive(Debug, Default)]
pub(crate) struct Avoider {
    limits: VelocityLimits,
    glances: Glances,
    /// The agents of these ranks have begun or ended a manoeuvre, since the list was last drained.
    pub manoeuvres: Vec<(u32, Manoeuvre)>,
}

/// Returns whether its scripts move it now. Only then has it a crowd state.
#[inline]
fn steers_itself(agent: Agent) -> bool {
    agent.is_scripted() && agent.is_on_foot()
}

impl Avoider {
    /// Takes the agents from the rank `first` on. It fills in their next `states`, and turns the `accelerations` that their stacks
    /// ask for into allowed ones. Returns the radii that they will next search.
    pub fn avoid(
        &mut self,
        context: &AvoidanceContext,
        first: u32,
        states: &mut [AvoidanceState],
        accelerations: &mut [Vec3],
    ) -> Radii {
        let (mut looking, mut glancing, mut radii) = (Mask::NONE, Mask::NONE, Radii::default());
        for ((lane, state), rank) in states.iter_mut().enumerate().zip(first..) {
            let agent = context.agents.at(rank);
            let (limits, is_steered) = (agent.limits(), steers_itself(agent));
            let (looks_ahead, can_get_stuck) =
                (limits.avoid_horizon > 0.0, agent.summary().is_solid || limits.has_turning_circle);
            if agent.motion().pace == Pace::Striding {
                *state = agent.avoidance();
            } else if !(is_steered
                && (looks_ahead || can_get_stuck || context.link_circles.contains_key(&rank)))
            {
                *state = AvoidanceState::default();
                self.note_manoeuvre(agent, Manoeuvre::NONE);
            } else if let Some(next) = unhindered(context, agent) {
                *state = next;
                self.note_manoeuvre(agent, Manoeuvre::NONE);
            } else {
                looking.insert(lane);
                if looks_ahead {
                    glancing.insert(lane);
                }
                continue;
            }
            if is_steered && looks_ahead {
                radii.note(state.reach, 1);
            }
        }
        self.glances.take(context, first, glancing);
        for lane in looking {
            let agent = context.agents.at(first + lane as u32);
            let context = AvoidanceContext { dt: agent.move_time(context.step, context.dt), ..*context };
            let manoeuvre =
                self.look_round(&context, (agent, lane), &mut states[lane], &mut accelerations[lane]);
            self.note_manoeuvre(agent, manoeuvre);
            if glancing.contains(lane) {
                radii.note(states[lane].reach, 1);
            }
        }
        radii
    }

    #[inline(always)]
    fn note_manoeuvre(&mut self, agent: Agent, manoeuvre: Manoeuvre) {
        if (agent.has_rare_motion() || manoeuvre.is_under_way()) && agent.rare_motion().manoeuvre != manoeuvre
        {
            self.manoeuvres.push((agent.rank(), manoeuvre));
        }
    }

    /// Does the same for one agent, which must mind the others. Returns its manoeuvre.
    #[inline(never)]
    fn look_round(
        &mut self,
        context: &AvoidanceContext,
        (agent, lane): (Agent, usize),
        state: &mut AvoidanceState,
        acceleration: &mut Vec3,
    ) -> Manoeuvre {
        let (own, drive) = (&context.rights_of_way[agent.rank() as usize], agent.drive(context.dt));
        let link_circle = context.link_circles.get(&agent.rank());
        let transition = Transition { context, agent, own, drive, link_circle };
        let (horizon, glance, limits) =
            (agent.limits().avoid_horizon, self.glances.of(lane), &mut self.limits);
        let is_calm = !(own.is_hampered
            || own.is_disturbed
            || link_circle.is_some()
            || drive.has_turning_circle()
            || transition.remaining() > 0.0);
        limits.asked = acceleration.truncate();
        limits.clear();
        limits.nearest.clear();
        if let Some(glance) = glance.filter(|glance| is_calm && !own.is_idle && !glance.is_threatened)
            && limits.is_ground_clear(context, agent, &drive)
        {
            *state = transition.in_the_clear(glance.next_reach);
            return Manoeuvre::NONE;
        }
        let mut reach = agent.avoidance().reach;
        if horizon > 0.0 || transition.is_stuck() || own.is_disturbed || transition.is_manoeuvring() {
            reach = match glance {
                Some(glance) => {
                    limits.nearest.extend_from_slice(glance.nearest());
                    glance.next_reach
                }
                None => {
                    let lookout = Lookout::of(context, agent, &drive);
                    context.find_nearest(agent.rank(), lookout, &mut limits.hits, &mut limits.nearest)
                }
            };
            let me = context.senses.own_body(agent);
            limits.find(context, agent, (&me, own), (horizon.max(context.dt), is_calm), &drive);
        }
        let (avoidance, manoeuvre) = transition.next(&mut self.limits, reach);
        let planar_acceleration = if drive.has_turning_circle() {
            // It cannot step out of a link's circle, so it only stops.
            let slowed = link_circle.map(|circle| {
                own.wished.clamp_length_max(
                    circle.allow(agent, own.wished).dot(own.wished.normalize_or_zero()).max(0.0),
                )
            });
            self.avoid_with_turning_circle(agent, slowed.unwrap_or(own.wished), avoidance, &drive)
                .or(slowed)
                .map(|wish| (wish - agent.velocity().truncate()) / drive.response_time)
        } else {
            self.avoid_as_walker(agent, own.wished, (avoidance, link_circle), &drive)
        };
        if let Some(planar) = planar_acceleration {
            *acceleration = planar.extend(acceleration.z);
        }
        *state = avoidance;
        manoeuvre
    }

    /// Returns the acceleration on the ground plane of a body that can step sideways. `None` leaves it its own.
    fn avoid_as_walker(
        &mut self,
        agent: Agent,
        wished: Vec2,
        (avoidance, link_circle): (AvoidanceState, Option<&KeepClear>),
        drive: &Drive,
    ) -> Option<Vec2> {
        let (velocity, looks_ahead) = (agent.velocity().truncate(), agent.limits().avoid_horizon > 0.0);
        let braking = || Some(drive.towards(Vec3::ZERO, agent.velocity()).truncate());
        let preferred = match avoidance.state {
            CrowdState::Queueing | CrowdState::Yielding if link_circle.is_some() => wished,
            CrowdState::Queueing => return braking(),
            // With no avoidance, one that is shoved off its post would shove back.
            CrowdState::Yielding if !looks_ahead => return braking(),
            CrowdState::Detouring => turned(wished, avoidance.detour),
            _ => wished,
        };
        let preferred = link_circle.map_or(preferred, |circle| circle.allow(agent, preferred));
        let keeps_right = avoidance.state != CrowdState::Detouring && link_circle.is_none();
        let chosen =
            looks_ahead.then(|| self.limits.choose(velocity, preferred, keeps_right, drive)).flatten();
        let turning = (preferred != wished).then(|| (preferred - velocity) / drive.response_time);
        chosen.map(|next| (next - velocity) / drive.dt).or(turning).filter(|planar| planar.is_finite())
    }

    /// Returns a wish that a body with a turning circle can meet. `None` leaves it its own.
    fn avoid_with_turning_circle(
        &mut self,
        agent: Agent,
        wished: Vec2,
        avoidance: AvoidanceState,
        drive: &Drive,
    ) -> Option<Vec2> {
        let nose = agent.heading().truncate().try_normalize().filter(|_| !agent.is_idle())?;
        let horizon = agent.limits().avoid_horizon;
        let backing_speed = drive.reverse_speed.min(drive.max_speed / BACKING_OFF);
        match avoidance.state {
            CrowdState::Manoeuvring => None,
            CrowdState::Yielding => Some(-wished.normalize_or_zero() * backing_speed),
            CrowdState::Detouring if drive.reverse_speed > 0.0 => {
                // It cannot step aside, so it backs off, with its nose going that way.
                Some(turned(-nose, avoidance.detour / BACKING_OFF) * backing_speed)
            }
            CrowdState::Detouring => Some(turned(wished, avoidance.detour)),
            _ if horizon == 0.0 => None,
            _ => {
                let is_reversing =
                    avoidance.gear != Gear::Ahead || agent.velocity().dot(agent.heading()) < -RESTING;
                let (ahead, most) =
                    if is_reversing { (-nose, drive.reverse_speed) } else { (nose, drive.max_speed) };
                let speed = wished.length().min(most);
                let pace = agent.velocity().length().max(speed / 2.0);
                let course_angle = (pace * horizon / (2.0 * drive.turning_radius))
                    .clamp(LEAST_COURSE_ANGLE, MOST_COURSE_ANGLE);
                let off_course = libm::atan2f(ahead.perp_dot(wished), ahead.dot(wished));
                let preferred = turned(ahead, off_course.clamp(-course_angle, course_angle)) * speed;
                self.limits.choose_within(ahead, course_angle, preferred, drive)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, vec2};

    use crate::agents::CrowdState;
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
            let now = [
                first.state == CrowdState::Detouring,
                first.wants_way_round,
                first.state == CrowdState::Queueing,
                second.state == CrowdState::Queueing,
            ];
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
            has_yielded |= crowd.agent(idler).avoidance().state == CrowdState::Yielding;
        }
        assert!(has_yielded && crowd.position(idler).y.abs() > 0.7, "{}", crowd.position(idler));
        assert_eq!(
            [idler, passer].map(|id| crowd.agent(id).avoidance().state),
            [CrowdState::Settled, CrowdState::Moving]
        );
        assert!(crowd.position(passer).y.abs() < 0.3, "{}", crowd.position(passer));
    }

    #[test]
    fn a_car_with_its_nose_to_a_parked_body_manoeuvres_and_then_moves_on() {
        let mut crowd = TestCrowd::default();
        crowd.add(walker(), vec2(3.0, 0.0), None);
        let car = Vehicle { turning_radius: 3.0, reverse_speed: 1.0, ..walker() };
        let car = crowd.add(car, Vec2::X * 1.5, Some(Vec2::X));
        let mut states = Vec::new();
        for _ in 0..2400 {
            crowd.step();
            states.push(crowd.agent(car).avoidance().state);
        }
        states.dedup();
        assert!(
            states.contains(&CrowdState::Manoeuvring) && states.ends_with(&[CrowdState::Moving]),
            "{states:?}"
        );
        assert!(crowd.position(car).x > 5.0, "{}", crowd.position(car));
    }
}
