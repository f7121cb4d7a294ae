//! Who gives way to whom. Avoidance and contacts both go by this.

use std::cmp::Ordering;

use fearless_simd::{Simd, SimdBase, SimdMask, dispatch};
use glam::{Vec2, Vec3};

use crate::agents::{Agent, AgentId, Agents, CROWD, Pace, Target};
use crate::lanes::{PackedNumbers, PackedVectors, WIDTH, WideVector, widest};
use crate::motion::PackedWishes;

/// A body must be this many times heavier than another for that to give it the right of way.
const HEAVIER: f32 = 2.0;

/// What others need to know of an agent, once it has made its wish.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RightOfWay {
    /// This is as much of its wish as its force can give soon.
    pub wished: Vec2,
    /// This is the unit vector of its whole wish.
    pub course: Vec2,
    pub target: Option<Target>,
    id: AgentId,
    priority: f32,
    mass: f32,
    radius: f32,
    pub speed: f32,
    /// How far its velocity is from its wish.
    pub unrest: f32,
    pub top_speed: f32,
    pub is_solid: bool,
    /// It will do its part of avoiding.
    pub avoids: bool,
    /// It can step sideways.
    pub is_nimble: bool,
    pub is_idle: bool,
    /// It is idle, but off its post.
    pub is_disturbed: bool,
    /// It is going much slower than it wishes.
    pub is_hampered: bool,
    /// It has lately got nowhere.
    pub is_held_up: bool,
    /// It is within a step or two of a point at which it will stop.
    pub is_arriving: bool,
    /// It has made no headway for a while, though it may be moving.
    pub is_lingering: bool,
    /// It waits for its turn at a link.
    pub waits_for_link: bool,
    /// It stands still, and so does everyone near it. Avoidance and contacts then pass it by.
    pub is_at_rest: bool,
    /// If it is at rest, so does the integrator.
    pub is_motionless: bool,
    is_stalled: bool,
    keeps_slot: bool,
    /// It goes to its target in order to stop there, where a hunter would run it down.
    means_to_stop: bool,
}

impl RightOfWay {
    /// Fills in those of the agents from the rank `first` on. Their stacks have asked for `accelerations`, and `excesses` say
    /// how far those are over their force. This is the step `step`, which lasts `dt`.
    pub fn of_batch(
        agents: &Agents,
        first: u32,
        (accelerations, excesses): (&[Vec3], &[f32]),
        (step, dt): (u64, f32),
        found: &mut [Self],
    ) {
        let mut wishes = PackedWishes::default();
        dispatch!(widest(), simd => for (found, start) in found.chunks_mut(WIDTH).zip((0..).step_by(WIDTH)) {
            let (mut wishing, mut driving) = (0u8, 0u8);
            for (at, found) in found.iter_mut().enumerate() {
                let (agent, acceleration) = (agents.at(first + (start + at) as u32), accelerations[start + at]);
                *found = Self::standing(agent);
                if agent.motion().pace == Pace::Striding {
                    *found = Self::going_on(agent);
                } else if agent.velocity() != Vec3::ZERO || acceleration != Vec3::ZERO {
                    let drive = agent.drive(agent.move_time(step, dt));
                    wishes.set(at, &drive, agent.velocity(), acceleration, excesses[start + at]);
                    wishing |= 1 << at;
                    driving |= u8::from(drive.has_turning_circle()) << at;
                }
            }
            if wishing != 0 {
                Self::add_wishes(simd, &wishes, (wishing, driving), found);
            }
        });
    }

    /// `wishing` has a bit for each that has one of `wishes`, and `driving` for each of those with a turning circle.
    #[inline(always)]
    fn add_wishes<S: Simd>(simd: S, wishes: &PackedWishes, (wishing, driving): (u8, u8), found: &mut [Self]) {
        let (wish, zero) = (wishes.load(simd), WideVector::splat(simd, Vec3::ZERO));
        // A vehicle has gears, so its backward wish is never just braking.
        let is_driving = SimdMask::from_bitmask(simd, driving.into());
        let soon = wish.soon(is_driving).planar();
        // By `soon`, one that a stream carries along would seem to want to go with that.
        let (whole, velocity) = (soon.where_or(is_driving, wish.whole().planar()), wish.velocity.planar());
        let hampered =
            velocity.dot(whole).simd_lt(whole.length_squared() * CROWD.hampered_share).to_bitmask();
        let (wished, courses) = (PackedVectors::from(soon), PackedVectors::from(whole.direction_or(zero)));
        let (speeds, unrests) =
            (PackedNumbers::from(wish.velocity.length()), PackedNumbers::from((soon - velocity).length()));
        for (at, found) in found.iter_mut().enumerate().filter(|(at, _)| wishing >> at & 1 == 1) {
            (found.wished, found.course) = (wished.get(at).truncate(), courses.get(at).truncate());
            (found.speed, found.unrest, found.is_hampered) =
                (speeds.get(at), unrests.get(at), hampered >> at & 1 == 1);
        }
    }

    /// Makes one for an agent that wishes to go on just as it is.
    pub fn going_on(agent: Agent) -> Self {
        let (wished, speed) = (agent.velocity().truncate(), agent.velocity().length());
        Self { wished, course: wished / speed.max(f32::MIN_POSITIVE), speed, ..Self::standing(agent) }
    }

    /// Makes one as if the agent had no velocity, and no wish.
    #[inline(always)]
    fn standing(agent: Agent) -> Self {
        let (intent, limits, is_idle) = (agent.intent(), agent.limits(), agent.is_idle());
        let can_move = agent.is_scripted() && limits.max_speed > 0.0 && limits.max_acceleration > 0.0;
        let is_off = |post: Vec3| {
            post.distance_squared(agent.position()) > (limits.radius * CROWD.off_post_radii).powi(2)
        };
        let is_close = |goal: Vec3| {
            goal.distance_squared(agent.position()) < (limits.radius * CROWD.arriving_radii).powi(2)
        };
        Self {
            wished: Vec2::ZERO,
            course: Vec2::ZERO,
            target: intent.target,
            id: agent.id(),
            priority: intent.priority,
            mass: intent.mass,
            radius: limits.radius,
            speed: 0.0,
            unrest: 0.0,
            top_speed: limits.max_speed,
            is_solid: agent.summary().is_solid,
            avoids: can_move && limits.avoid_horizon > 0.0 && !(is_idle && limits.has_turning_circle),
            is_nimble: can_move && !limits.has_turning_circle,
            is_idle,
            is_disturbed: agent.progress().post.is_some_and(is_off),
            is_hampered: false,
            is_held_up: agent.progress().stalled_for > 0.0,
            is_arriving: intent.means_to_stop
                && matches!(intent.target, Some(Target::Point(goal)) if is_close(goal)),
            is_lingering: agent.progress().lingering.seconds > CROWD.lingering_time,
            waits_for_link: false,
            is_at_rest: false,
            is_motionless: false,
            is_stalled: agent.progress().is_stalled(),
            means_to_stop: intent.means_to_stop,
            keeps_slot: intent.keeps_slot,
        }
    }

    /// Returns whether both are bound for one place, where there is room for only one.
    #[inline]
    pub fn shares_goal_with(&self, other: &Self) -> bool {
        match (self.target, other.target) {
            (Some(Target::Point(own)), Some(Target::Point(theirs))) => {
                own.distance_squared(theirs) < (self.radius + other.radius).powi(2)
            }
            (own, theirs) => own.is_some() && own == theirs,
        }
    }

    /// Returns whether both are on their way to slots of one formation.
    #[inline]
    pub fn marches_with(&self, other: &Self) -> bool {
        [self, other].iter().all(|it| it.keeps_slot && !it.is_idle) && self.target == other.target
    }

    /// `Greater` if it has the right of way over `other`.
    #[inline(always)]
    pub fn precedence(&self, other: &Self) -> Ordering {
        // Two walkers of one kind are by far the most usual pair.
        let is_either_special = self.is_idle
            | other.is_idle
            | self.waits_for_link
            | other.waits_for_link
            | self.keeps_slot
            | other.keeps_slot;
        if !is_either_special & (self.priority == other.priority) & (self.mass == other.mass) {
            Ordering::Equal
        } else {
            self.unusual_precedence(other)
        }
    }

    fn unusual_precedence(&self, other: &Self) -> Ordering {
        if self.priority != other.priority {
            return self.priority.total_cmp(&other.priority);
        }
        if self.follows(other) || other.follows(self) {
            // A formation would otherwise carry its leader off, as it keeps station on it.
            let leads = |one: &Self, another: &Self| another.keeps_slot && another.follows(one);
            return leads(self, other).cmp(&leads(other, self));
        }
        if self.waits_for_link != other.waits_for_link && !self.is_idle && !other.is_idle {
            // A ring of those who wait would otherwise hem in one that has just landed.
            return other.waits_for_link.cmp(&self.waits_for_link);
        }
        if self.marches_with(other) {
            // At a gate, the light members of a formation would otherwise turn and flee before the heavy ones.
            return Ordering::Equal;
        }
        let beats = |one: &Self, another: &Self| {
            another.makes_way_for(one) || (one.mass >= HEAVIER * another.mass && !one.makes_way_for(another))
        };
        beats(self, other).cmp(&beats(other, self))
    }

    /// Returns the right of way in a shove. One that is not held up slips round an idle body, where it would otherwise
    /// drive it along a wall.
    #[inline]
    pub fn contact_precedence(&self, other: &Self) -> Ordering {
        let slips = |one: &Self, idler: &Self| {
            idler.is_idle && !one.is_held_up && !one.avoids && one.priority == idler.priority
        };
        match self.precedence(other) {
            Ordering::Greater if slips(self, other) => Ordering::Equal,
            Ordering::Less if slips(other, self) => Ordering::Equal,
            precedence => precedence,
        }
    }

    /// Returns whether it is coming to stand beside `other`, and will stop by itself when it gets there.
    #[inline]
    pub fn visits(&self, other: &Self) -> bool {
        let will_stop = self.avoids || (other.is_idle && self.is_solid && other.is_solid);
        self.follows(other)
            && self.means_to_stop
            && will_stop
            && self.priority <= other.priority
            && !other.follows(self)
    }

    /// Returns whether it cannot just walk through `other`.
    pub fn is_hindered_by(&self, other: &Self) -> bool {
        self.avoids || (self.is_solid && other.is_solid)
    }

    /// Returns whether it will leave `other`'s way, if only when `other` has stalled.
    pub fn will_yield_to(&self, other: &Self) -> bool {
        self.is_nimble && self.priority <= other.priority && self.is_hindered_by(other)
    }

    #[inline]
    fn follows(&self, other: &Self) -> bool {
        self.target == Some(Target::Agent(other.id))
    }

    /// A heavier body waits to see whether the other can find a way round.
    #[inline]
    fn makes_way_for(&self, other: &Self) -> bool {
        self.is_idle
            && self.is_nimble
            && !other.is_idle
            && !self.shares_goal_with(other)
            && (self.mass < HEAVIER * other.mass || other.is_stalled || self.is_disturbed)
    }
}
