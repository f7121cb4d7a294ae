//! Searches for the manoeuvre that points a stuck vehicle along its way, with nothing in front of it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashSet;

use super::pilot::{LEAST_WISH, SPEED_TOLERANCE};
use crate::agents::{Agent, LEGS, Manoeuvre, Target, stride};
use crate::motion::Drive;
use crate::navigation::{Aim, Bystander};
use crate::space::{Piece, Space, Terrain};

/// One search may go on from this many poses.
const MOST_POSES: usize = 1500;
/// What a change of gear costs, in legs.
const GEAR_CHANGE: f32 = 2.0;
/// A far point lies ahead if it is within this many radians of the nose.
const AHEAD: f32 = 0.25;
/// It looks this many radii past where it could stop, so that a body at rest sees what it is about to touch.
const LOOK_PAST_STOP: f32 = 0.01;
/// Bodies nearer than this share of their two radii have struck. Those that only touch have not.
const STRIKE: f32 = 0.98;
/// A manoeuvre is planned from rest, so the body must be able to stop within this share of a leg.
const STOPPED_SHARE: f32 = 0.25;
/// The search takes the body as this many times its radius, because it will not follow the arcs exactly.
const PADDING_RADII: f32 = 1.03;
/// It adds this share of a leg, because a chord stands for each arc.
const PADDING_STRIDES: f32 = 0.02;
/// Poses in one cell of this many legs are the same. A diagonal leg always leaves its cell.
const SAME_POSE: f32 = 0.7;
/// It may aim at this many corners of its route. Later ones are seldom in sight.
const MOST_MARKS: usize = 4;
/// For each this many turning radii to a mark, the body can correct one radian of aim on the way.
const AIMING_RADII: f32 = 3.0;
/// It backs to a goal within this many turning radii, where turning round would take longer.
const BACKING_RADII: f32 = 1.5;
/// The way must be clear for this many turning radii, which is room for any next turn.
const SIGHT_RADII: f32 = 3.0;
/// It keeps this many times as far from a body as from a wall, or avoidance would end the manoeuvre.
const BODY_PADDING: f64 = 1.06;

#[derive(Clone, Copy)]
struct Node {
    position: Vec3,
    /// It has turned by this many legs at full lock, leftwards from the first heading.
    turns: i32,
    cost: f32,
    /// The node before, and the index of the leg from there.
    from: Option<(usize, usize)>,
}

pub(crate) struct TightSpot<'a> {
    pub agent: Agent<'a>,
    pub drive: Drive,
    pub terrain: &'a Terrain,
    pub bodies: Vec<Bystander>,
}

impl TightSpot<'_> {
    /// Returns whether a manoeuvre that is under way is still wanted, and still has room.
    pub fn still_serves(&self, manoeuvre: Manoeuvre, wished: Vec2) -> bool {
        let (position, radius) = (self.agent.position(), self.agent.radius());
        let way = self.agent.velocity().normalize_or_zero();
        let soon = position + way * (self.stopping_distance() + LOOK_PAST_STOP * radius);
        let is_struck = |body: &Bystander| {
            body.position.distance(soon)
                < (STRIKE * (body.radius + radius)).min(body.position.distance(position))
        };
        let is_wanted = wished.length() >= LEAST_WISH && manoeuvre.order == self.agent.mind().order;
        is_wanted && self.drive.has_turning_circle() && !self.bodies.iter().any(is_struck)
    }

    /// Returns `None` if there is none, if none is needed, or if the body cannot begin one now.
    pub fn way_out(&self, wished: Vec2) -> Option<Manoeuvre> {
        let is_stopped =
            self.stopping_distance() < stride(self.agent.radius(), self.drive.turning_radius) * STOPPED_SHARE;
        (is_stopped && self.drive.min_speed == 0.0 && self.terrain.space == Space::Plane)
            .then(|| self.search(wished))?
    }

    fn stopping_distance(&self) -> f32 {
        self.agent.velocity().length_squared() / (2.0 * self.drive.max_acceleration)
    }

    fn search(&self, wished: Vec2) -> Option<Manoeuvre> {
        let (agent, turning_radius) = (self.agent, self.drive.turning_radius);
        let (marks, stride) = (self.marks(wished), stride(agent.radius(), turning_radius));
        let heading =
            |turns: f32| agent.heading().truncate().rotate(Vec2::from_angle(turns * stride / turning_radius));
        let padding = PADDING_RADII * agent.radius() + PADDING_STRIDES * stride;
        let usable = if self.drive.reverse_speed > 0.0 { LEGS.len() } else { LEGS.len() / 2 };
        let mut nodes = vec![Node { position: agent.position(), turns: 0, cost: 0.0, from: None }];
        let (mut open, mut seen) = (BinaryHeap::from([Reverse((0, 0))]), FxHashSet::default());
        for _ in 0..MOST_POSES {
            let Reverse((_, index)) = open.pop()?;
            let node = nodes[index];
            if self.is_on_its_way(node.position, heading(node.turns as f32), &marks) {
                let back = std::iter::successors(node.from, |&(earlier, _)| nodes[earlier].from);
                let mut legs: Vec<_> = back.map(|(_, leg)| leg).collect();
                legs.reverse();
                return (!legs.is_empty()).then(|| Manoeuvre::new(&legs, agent.mind().order));
            }
            for (number, leg) in LEGS.iter().enumerate().take(usable) {
                let chord = heading(node.turns as f32 + leg.lock / 2.0) * (leg.gear * stride);
                let (to, turns) = (node.position + chord.extend(0.0), node.turns + leg.lock as i32);
                let key =
                    (((to - agent.position()).truncate() / (SAME_POSE * stride)).round().as_ivec2(), turns);
                let reached = (!seen.contains(&key)).then(|| self.go(node.position, to, padding)).flatten();
                let Some(position) = reached else { continue };
                seen.insert(key);
                let changes_gear = node.from.is_some_and(|(_, last)| LEGS[last].gear != leg.gear);
                let cost = node.cost + 1.0 + if changes_gear { GEAR_CHANGE } else { 0.0 };
                let bearings = marks.iter().map(|&mark| bearing(position, heading(turns as f32), mark));
                let left = bearings.fold(PI, f32::min) * turning_radius / stride;
                open.push(Reverse(((cost + left).to_bits(), nodes.len())));
                nodes.push(Node { position, turns, cost, from: Some((index, number)) });
            }
        }
        None
    }

    /// Returns the next places on its way: the corners of its route, or its goal, or else where its wish leads.
    fn marks(&self, wished: Vec2) -> Vec<Vec3> {
        let (agent, wish) = (self.agent, wished.extend(0.0));
        let along_wish = vec![agent.position() + wish.normalize_or_zero() * 2.0 * self.drive.turning_radius];
        let Some(Target::Point(goal)) = agent.mind().target else { return along_wish };
        let mut routes = agent.mind().routes.iter().filter(|route| route.aim != Aim::Measure);
        match routes.find(|route| route.goal.truncate().distance(goal.truncate()) <= agent.radius()) {
            Some(route) if route.plan.ahead().is_empty() => vec![route.goal],
            Some(route) => {
                let legs = route.plan.ahead().split_inclusive(|corner| corner.link.is_some());
                legs.take(1).flatten().take(MOST_MARKS).map(|corner| corner.point).collect()
            }
            // Unless it is backing up, a wish away from its target is no way of reaching it.
            None if wish.dot(goal - agent.position()) > 0.0 => vec![goal],
            None if wish.length() <= SPEED_TOLERANCE * self.drive.reverse_speed => vec![goal],
            None => along_wish,
        }
    }

    /// Returns whether it could drive on to one of `marks`. A corner that is close leaves no room for the next turn.
    fn is_on_its_way(&self, position: Vec3, heading: Vec2, marks: &[Vec3]) -> bool {
        let turning_radius = self.drive.turning_radius;
        marks.iter().enumerate().any(|(index, &mark)| {
            let (gap, is_last) = (position.truncate().distance(mark.truncate()), index + 1 == marks.len());
            let (angle, most) =
                (bearing(position, heading, mark), (gap / turning_radius / AIMING_RADII).min(AHEAD));
            let backs_to_it = is_last
                && self.drive.reverse_speed > 0.0
                && gap < BACKING_RADII * turning_radius
                && PI - angle <= most;
            let in_sight = position.move_towards(mark, SIGHT_RADII * turning_radius);
            (backs_to_it || (angle <= most && (is_last || gap > turning_radius / 2.0)))
                && self.go(position, in_sight, self.agent.radius()).is_some()
        })
    }

    /// Returns where it ends up, unless a wall or a body is in the way.
    fn go(&self, from: Vec3, to: Vec3, padding: f32) -> Option<Vec3> {
        let (from, to, padding) = (from.as_dvec3(), to.as_dvec3(), f64::from(padding));
        let is_in_the_way = |body: &Bystander| {
            let ball =
                Piece::Ball { centre: body.position.with_z(0.0).as_dvec3(), radius: body.radius.into() };
            ball.hit(from.with_z(0.0), (to - from).with_z(0.0), BODY_PADDING * padding).is_some()
        };
        let to = self.terrain.follow_ground(from, to).filter(|_| !self.bodies.iter().any(is_in_the_way))?;
        self.terrain.cast(from, to, padding, self.agent.access()).0.is_none().then(|| to.as_vec3())
    }
}

/// Returns the radians from the nose to `mark`, on either side.
fn bearing(position: Vec3, heading: Vec2, mark: Vec3) -> f32 {
    let way = (mark - position).truncate();
    libm::atan2f(heading.perp_dot(way).abs(), heading.dot(way))
}
