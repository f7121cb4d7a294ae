//! The part of the crowd's state machine that says when a journey has ended. Its thresholds are in [`CROWD`].
//!
//! | A journey is | From when | Until |
//! |---|---|---|
//! | waiting | a crowd blocks it, and a body holds its goal | it has gained ground, or has settled |
//! | settled | it is at its goal, or has waited enough for how full the ground is | the goal moves, the crowd thins, or it is shoved away |
//! | going back | it has been roused | it settles again, which the game does not hear of, or it has gone astray |
//! | circling | it has gone far and got no nearer | it is nearer than ever, or the goal moves |

use super::goal_crowd::GoalCrowd;
use crate::agents::{CROWD, Headway, Journey, Stop, Target, Wait};
use crate::navigation::{Aim, KeptRoute};

/// Spreads the looks that agents take over the steps.
#[derive(Clone, Copy)]
pub(crate) struct Rhythm {
    /// This is the step, plus the agent's id.
    pub beat: u64,
    pub dt: f32,
    /// Its stack runs once in this many steps.
    pub steering_period: u64,
}

impl Rhythm {
    /// Returns the steps in so many `seconds`, and how many of them the agent has taken.
    #[inline]
    fn period_and_phase(self, seconds: f32) -> (u64, u64) {
        let period = ((seconds / self.dt) as u64).saturating_add(1);
        (period, self.beat % period)
    }

    /// Returns whether this step is the agent's one in so many `seconds`.
    #[inline]
    fn is_due(self, seconds: f32) -> bool {
        self.period_and_phase(seconds).1 < self.steering_period
    }

    #[inline]
    fn is_due_to_count_crowd(self, left: f32, max_speed: f32) -> bool {
        self.is_due(left / (max_speed * CROWD.crowd_counts))
    }

    /// Returns whether a plain body that has not stopped just goes on in this step, whatever else its journey holds.
    #[inline]
    pub fn is_between_looks(self, left: f32, stop_radius: f32, max_speed: f32) -> bool {
        left > stop_radius.max(CROWD.least_stop_radius)
            && !self.is_due_to_count_crowd(left, max_speed)
            && !self.is_due(CROWD.review_time)
    }
}

/// This is one agent's journey, in one step.
pub(crate) struct Settling<'a> {
    pub crowd: GoalCrowd<'a>,
    pub journey: Journey,
    /// The agent is there within this many metres.
    pub stop_radius: f32,
    pub order: u32,
    pub step: u64,
    pub rhythm: Rhythm,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    OnTheWay,
    Settled,
    /// It has settled and has stopped, and the game has yet to hear of that.
    Arrived,
}

impl Settling<'_> {
    /// Brings the journey up to date.
    pub fn advance(&mut self) -> Stage {
        let agent = self.crowd.agent;
        if self.crowd.left.is_infinite() || agent.transit().is_some() {
            return Stage::OnTheWay;
        }
        let (speed, can_stop) = (agent.velocity().length(), self.can_stop());
        let flying_past = if can_stop { 0.0 } else { agent.radius() + speed * self.rhythm.dt };
        self.stop_radius = self.stop_radius.max(CROWD.least_stop_radius).max(flying_past);
        if !(self.stays_settled() || self.settles()) {
            self.review_headway();
            return Stage::OnTheWay;
        }
        self.journey.headway = None;
        let has_stopped = !can_stop
            || speed <= CROWD.stopped_speed.max(agent.limits().max_acceleration * self.rhythm.dt / 2.0);
        if has_stopped && !self.is_reported() { Stage::Arrived } else { Stage::Settled }
    }

    /// Returns the first step in which an agent that stays where it is may be told something else. Call it after
    /// [`advance`](Self::advance) has changed nothing.
    #[inline]
    pub fn holds_until(&self) -> u64 {
        let (Some(Stop { leash: Some(leash), .. }), false) =
            (self.journey.stop, matches!(self.crowd.target, Some(Target::Agent(_))))
        else {
            return 0;
        };
        if self.crowd.left <= 2.0 * self.stop_radius {
            u64::MAX
        } else if self.crowd.left > leash - self.stop_radius {
            0
        } else {
            let (period, phase) = self.rhythm.period_and_phase(CROWD.waking_time);
            if phase < self.rhythm.steering_period { 0 } else { self.step.saturating_add(period - phase) }
        }
    }

    fn can_stop(&self) -> bool {
        self.crowd.agent.limits().is_plain || self.crowd.agent.vehicle().min_speed == 0.0
    }

    /// The same target, cleared and given again, is arrived at again.
    fn is_reported(&self) -> bool {
        let GoalCrowd { agents, terrain, target, goal, .. } = self.crowd;
        let is_for_target = || {
            target.and_then(|target| agents.position_of(target)).map(|it| terrain.confine_point(it))
                == Some(goal)
        };
        self.reported_for().is_some_and(|order| order == self.order || !is_for_target())
    }

    fn reported_for(&self) -> Option<u32> {
        self.journey.stop?.reported_for
    }

    fn stays_settled(&mut self) -> bool {
        let Some(stop) = self.journey.stop else { return false };
        let GoalCrowd { agent, goal, left, .. } = self.crowd;
        let is_new_goal = goal.distance(stop.goal) > 2.0 * self.stop_radius;
        if let Some(leash) = stop.leash {
            let leash = if is_new_goal { None } else { self.next_leash(stop, leash) };
            self.journey.stop = Some(Stop { leash, ..stop });
            if leash.is_some() {
                return true;
            }
            self.journey.wait = None;
        }
        // To make way and go back is no new journey, and nor is another pass by one that cannot stop.
        let was_put_elsewhere = stop.leash.is_some_and(|leash| {
            left > leash + agent.radius() || (left > leash && agent.velocity().length() == 0.0)
        });
        let is_astray = left > stop.distance + CROWD.astray_radii * agent.radius();
        // An agent that is the goal may be jostled, and has not left for that.
        let is_jostled = || goal.distance(stop.goal) <= CROWD.goal_move_radii * agent.radius();
        let has_goal_left = is_new_goal && !(self.crowd.target_at_goal().is_some() && is_jostled());
        if has_goal_left || (!agent.is_idle() && self.can_stop() && (was_put_elsewhere || is_astray)) {
            self.journey.stop = None;
        }
        false
    }

    /// Returns `None` if a settled agent must set off again.
    fn next_leash(&self, stop: Stop, mut leash: f32) -> Option<f32> {
        let (left, radius) = (self.crowd.left, self.crowd.agent.radius());
        let is_shoved = left > leash - self.stop_radius;
        if left > 2.0 * self.stop_radius && (is_shoved || self.rhythm.is_due(CROWD.waking_time)) {
            let is_beside_wall = !is_shoved && stop.distance <= radius && self.crowd.is_goal_beside_wall();
            let is_kept_away = is_beside_wall
                || self.crowd.touches_target()
                || (self.crowd.is_blocked(CROWD.staying_room * radius)
                    && (self.is_shut_out() || self.crowd.holder().is_some()));
            if !is_kept_away {
                return None;
            }
            // Latecomers to the same goal shove, and shoving back would never end.
            if is_shoved && left <= leash + radius {
                leash = left + self.stop_radius;
            }
        }
        (left <= leash).then_some(leash)
    }

    fn settles(&mut self) -> bool {
        let GoalCrowd { goal, left, max_speed, .. } = self.crowd;
        let is_there = left <= self.stop_radius
            || (self.rhythm.is_due_to_count_crowd(left, max_speed) && self.is_as_near_as_it_can_be());
        if is_there {
            let leash = Some(left.max(self.stop_radius) + self.stop_radius);
            self.journey.stop = Some(Stop { goal, distance: left, leash, reported_for: self.reported_for() });
        }
        is_there
    }

    fn is_as_near_as_it_can_be(&mut self) -> bool {
        let GoalCrowd { agent, left, .. } = self.crowd;
        let radius = agent.radius();
        let is_held_up = agent.progress().stalled_for >= CROWD.held_off_time;
        if is_held_up && left <= radius && self.crowd.is_goal_beside_wall() {
            // The goal is under its body, and a wall keeps its middle from that.
            return true;
        }
        // To stop behind a target that walks on would only mean setting off again.
        if !(agent.summary().is_solid || agent.limits().avoid_horizon > 0.0)
            || self.crowd.is_target_under_way()
        {
            return false;
        }
        if self.can_stop() && self.crowd.touches_target() {
            return true;
        }
        // Avoidance can stop it well short of those who stand round its goal.
        let is_held_off = is_held_up && left < CROWD.giant_reach * radius;
        if !self.crowd.is_blocked(if is_held_off { CROWD.staying_room * radius } else { radius }) {
            return false;
        }
        // Nobody can tell how near it can come until a pile has spread.
        if self.crowd.is_piled.get() {
            return false;
        }
        if self.is_shut_out() {
            return true;
        }
        let Some(holder) = self.crowd.holder() else { return false };
        let is_same_wait = |wait: &Wait| (left - wait.left).abs() <= CROWD.wait_radii * radius;
        let wait = self.journey.wait.filter(is_same_wait).unwrap_or(Wait { left, since: self.step });
        self.journey.wait = Some(wait);
        let waited = self.seconds_since(wait.since);
        if waited < CROWD.holder_patience && !self.crowd.means_to_stay(holder) {
            return false;
        }
        // It tries for a close place at first, and soon settles for less.
        is_held_off
            || left < holder.radius() + 2.0 * radius
            || self.crowd.fullness() > CROWD.full_share - CROWD.resignation * waited
    }

    /// Returns whether it is going back after making way, and one stands in the same lane. To push on would only put that
    /// one off its own goal, and it would then push back.
    fn is_shut_out(&self) -> bool {
        self.reported_for().is_some() && self.crowd.agent.is_idle() && self.crowd.is_behind_one_in_a_lane()
    }

    fn review_headway(&mut self) {
        let GoalCrowd { agent, goal, left, max_speed, .. } = self.crowd;
        let circles_by_design = !self.can_stop() && self.reported_for().is_some();
        if !self.rhythm.is_due(CROWD.review_time) || circles_by_design {
            return;
        }
        let (reviewed, radius) = (self.step, agent.radius().max(CROWD.least_radius));
        let has_gained_nothing = |old: &Headway| {
            old.goal.distance(goal) <= CROWD.goal_move_radii * radius
                && self.seconds_since(old.reviewed) <= CROWD.longest_absence
                && left > old.nearest - radius
        };
        let fresh =
            Headway { goal, nearest: left, farthest: left, travelled: 0.0, reviewed, circles_until: 0 };
        self.journey.headway = Some(self.journey.headway.filter(has_gained_nothing).map_or(fresh, |old| {
            let least_speed = if self.is_lost() { CROWD.lost_share * max_speed } else { 0.0 };
            let factor = if self.crowd.is_beside_fixed_body() { CROWD.blocked_factor } else { 1.0 };
            let speed = (factor * agent.velocity().length()).max(least_speed);
            let travelled = old.travelled + speed * self.seconds_since(old.reviewed);
            let farthest = old.farthest.max(left);
            let allowed = CROWD.setback_allowance * (farthest - old.nearest)
                + CROWD.detour_radii * radius
                + std::f32::consts::TAU * self.turning_radius();
            // The verdict outlasts the next review, and lapses if the entry no longer runs.
            let lapses =
                reviewed + (2.0 * CROWD.review_time / self.rhythm.dt) as u64 + self.rhythm.steering_period;
            let circles_until = if travelled > allowed { lapses } else { 0 };
            Headway { farthest, travelled, reviewed, circles_until, ..old }
        }));
    }

    /// Returns whether it stands, although it has just been given a route.
    fn is_lost(&self) -> bool {
        let is_new = |route: &KeptRoute| {
            route.aim != Aim::Measure
                && !route.plan.ahead().is_empty()
                && self.seconds_since(route.planned) < CROWD.review_time
        };
        self.crowd.agent.is_idle() && self.crowd.agent.mind().routes.iter().any(is_new)
    }

    /// Returns the radius of its tightest turn, in metres.
    fn turning_radius(&self) -> f32 {
        let vehicle = self.crowd.agent.vehicle();
        let grip = self.crowd.agent.limits().max_acceleration.max(1e-6);
        vehicle.turning_radius.max(vehicle.min_speed * vehicle.min_speed / grip)
    }

    fn seconds_since(&self, step: u64) -> f32 {
        self.step.saturating_sub(step) as f32 * self.rhythm.dt
    }
}
