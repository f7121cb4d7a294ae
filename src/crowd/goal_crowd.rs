//! What an agent can see of the crowd between it and its goal.

use std::cell::{Cell, RefCell};

use glam::{Vec2, Vec3};

use crate::agents::{Agent, Agents, CROWD, Target};
use crate::senses::Senses;
use crate::space::{Hits, Terrain};

/// The open ground round a goal is measured along this many rays.
const RAYS: usize = 8;
/// Trying one piece of an obstacle is as much work as looking at this many bodies.
const PIECE_WORK: usize = 4;
/// A search stops at this many bodies, and as many more of its own size as would cover the ground this many deep. Only a
/// pile has so many.
const LEAST_SEEN: f32 = 32.0;
const MOST_DEPTH: f32 = 2.0;

pub(crate) struct GoalCrowd<'a> {
    pub agents: &'a Agents,
    pub senses: &'a Senses,
    pub terrain: &'a Terrain,
    pub agent: Agent<'a>,
    pub target: Option<Target>,
    pub max_speed: f32,
    pub goal: Vec3,
    /// This many metres are left of its way.
    pub left: f32,
    /// This point lies a little further along its way.
    pub ahead: Vec3,
    pub hits: RefCell<&'a mut Hits>,
    /// This counts the work that its questions have taken.
    pub work: Cell<usize>,
    /// Its last question has met a pile.
    pub is_piled: Cell<bool>,
}

impl<'a> GoalCrowd<'a> {
    /// Returns whether a body that stands still is within `room` of the agent, and nearer to where it is going. Two
    /// cannot both be nearer, so of those that wait on each other, one always moves on.
    pub(super) fn is_blocked(&self, room: f32) -> bool {
        let (position, radius) = (self.agent.position(), self.agent.radius());
        let nearer = position.distance(self.ahead) - radius / 2.0;
        // The middle of a big body on the goal is as far off as the goal is.
        let is_held_near = self.left < CROWD.near_goal_radii * radius && self.is_slow(self.agent);
        let to_holder = if is_held_near { (self.left + radius).max(CROWD.giant_reach * radius) } else { 0.0 };
        let reach = (2.0 * radius + room).max(to_holder).min(radius + self.senses.census.widest + room);
        self.bodies_near(position, reach, |mut others| {
            (&mut others).any(|other| {
                let touching = other.radius() + radius;
                self.is_slow(other)
                    && other.position().distance(position) <= touching + room
                    && ((self.left < touching && covers(other, self.goal, radius))
                        || (other.is_idle() && other.position().distance(self.ahead) < nearer))
            })
        })
    }

    /// Returns its target, if that is an agent and the goal is where that stands.
    pub(super) fn target_at_goal(&self) -> Option<Agent<'a>> {
        let Some(Target::Agent(id)) = self.target else { return None };
        self.agents.get(id).filter(|other| other.position().truncate() == self.goal.truncate())
    }

    pub(super) fn touches_target(&self) -> bool {
        let reach = self.agent.radius() * CROWD.touching_radii;
        self.target_at_goal().is_some_and(|other| other.radius() > 0.0 && self.left < other.radius() + reach)
    }

    pub(super) fn is_goal_beside_wall(&self) -> bool {
        let reach = self.agent.radius() * CROWD.touching_radii;
        let (has_room, tried) = self.terrain.has_room(self.goal, reach.into(), self.agent.access());
        self.count_work(tried * PIECE_WORK);
        !has_room
    }

    /// Returns whether its target is going somewhere, and is not held up.
    pub(super) fn is_target_under_way(&self) -> bool {
        self.target_at_goal().is_some_and(|other| !other.is_idle() && other.progress().stalled_for == 0.0)
    }

    /// Returns the nearest of the bodies that hold the goal.
    pub(super) fn holder(&self) -> Option<Agent<'a>> {
        let radius = self.agent.radius();
        // Two that stand on each other's goals must change places.
        let is_bound_elsewhere =
            |other| self.goal_of(other).is_some_and(|goal| !covers(self.agent, goal, other.radius()));
        let holds = |&other: &Agent<'a>| {
            covers(other, self.goal, radius)
                && self.is_slow(other)
                && (self.means_to_stay(other) || (other.is_idle() && is_bound_elsewhere(other)))
        };
        self.bodies_near(self.goal, radius + self.senses.census.widest, |others| {
            others.filter(holds).min_by_key(|other| self.senses.nearness(self.agent.rank(), other.rank()))
        })
    }

    /// Returns whether `other` is bound for the goal too, or for nowhere.
    pub(super) fn means_to_stay(&self, other: Agent) -> bool {
        let touching = other.radius() + self.agent.radius();
        other.mind().target == self.target
            || self.goal_of(other).is_none_or(|goal| goal.distance(self.goal) < touching)
    }

    /// Returns the share that is taken of the open ground between the agent and the goal. A close pack is about 1.
    pub(super) fn fullness(&self) -> f32 {
        let radius = self.agent.radius();
        let covered: f32 = self.bodies_near(self.goal, self.left, |others| {
            others.map(|it| (it.radius() + radius / 2.0).powi(2)).sum()
        });
        let reach = (self.left - radius).max(0.0);
        let open_along = |ray: usize| {
            let way = Vec2::from_angle(std::f32::consts::TAU * (ray as f32 + 0.5) / RAYS as f32).extend(0.0);
            let (impact, tried) =
                self.terrain.impact(self.goal, self.goal + way * reach, 0.0, self.agent.access());
            self.count_work(tried * PIECE_WORK);
            impact.map_or(reach, |impact| impact.distance as f32).powi(2)
        };
        covered / ((0..RAYS).map(open_along).sum::<f32>() / RAYS as f32).max(1e-9)
    }

    /// Returns whether a solid body that only the game moves, and that is not its target, stands within a radius of it.
    pub(super) fn is_beside_fixed_body(&self) -> bool {
        let (position, radius) = (self.agent.position(), self.agent.radius());
        let is_fixed = |other: Agent| {
            !other.is_scripted()
                && other.summary().is_solid
                && other.velocity() == Vec3::ZERO
                && self.target != Some(Target::Agent(other.id()))
                && other.position().distance(position) < other.radius() + 2.0 * radius
        };
        self.agent.summary().is_solid
            && self.bodies_near(position, CROWD.lane_reach * radius, |mut others| (&mut others).any(is_fixed))
    }

    /// Returns whether an idle body stands before the agent, where walls leave no room for two abreast.
    pub(super) fn is_behind_one_in_a_lane(&self) -> bool {
        let (position, radius) = (self.agent.position(), self.agent.radius());
        let (way, width) = (self.ahead - position, CROWD.two_abreast * radius);
        let bars = |other: Agent| other.is_idle() && (other.position() - position).dot(way) > 0.0;
        self.bodies_near(position, self.left.min(CROWD.lane_reach * radius), |mut others| {
            (&mut others).any(bars)
        }) && self.terrain.is_narrower_than(width, position, way.truncate(), self.agent.access())
    }

    fn goal_of(&self, other: Agent) -> Option<Vec3> {
        self.agents.position_of(other.mind().target?)
    }

    fn is_slow(&self, other: Agent) -> bool {
        self.senses.body(other.rank()).speed < CROWD.slow_share * self.max_speed
    }

    /// Gives `read` the others that have a body, and whose middles are within `reach` of `point`.
    fn bodies_near<T>(
        &self,
        point: Vec3,
        reach: f32,
        read: impl FnOnce(&mut dyn Iterator<Item = Agent<'a>>) -> T,
    ) -> T {
        let mut hits = self.hits.borrow_mut();
        let widths = reach / self.agent.radius().max(CROWD.least_radius);
        let most = (LEAST_SEEN + MOST_DEPTH * widths * widths) as usize;
        let work = self.senses.grid.sample_within(point, reach, self.agent.rank(), most, &mut hits);
        self.count_work(work + hits.ranks().len() / 4);
        let covered = || hits.ranks().iter().map(|&rank| self.senses.body(rank).radius.powi(2)).sum::<f32>();
        self.is_piled.set(hits.ranks().len() >= most && covered() >= MOST_DEPTH * reach * reach);
        read(&mut hits.ranks().iter().map(|&rank| self.agents.at(rank)).filter(|other| other.radius() > 0.0))
    }

    fn count_work(&self, work: usize) {
        self.work.set(self.work.get() + work);
    }
}

/// Returns whether `body` leaves no room at `goal` for one of `radius`.
fn covers(body: Agent, goal: Vec3, radius: f32) -> bool {
    body.position().distance(goal) < body.radius() + radius
}
