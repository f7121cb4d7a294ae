//! What a game may ask of the world. No question changes anything.

use glam::Vec3;

use crate::motion::{Vehicle, is_sane};
use crate::navigation::{Aim, Plan, Route, RouteRequest};
use crate::simulation::{AgentRef, Simulation};
use crate::space::{GroundAccess, Region, Sweeper};

/// Where a cast met something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body went this many metres first.
    pub distance: f32,
    /// This is where it touched.
    pub point: Vec3,
    /// A unit vector out of the surface.
    pub normal: Vec3,
}

/// Whoever a question is asked for.
#[derive(Clone, Copy)]
struct Asker<'a> {
    simulation: &'a Simulation,
    access: GroundAccess<'a>,
    radius: f32,
    max_speed: f32,
}

impl Asker<'_> {
    /// Returns the points in the world's space, unless one of them or the radius makes no sense.
    fn checked_points<const COUNT: usize>(&self, points: [Vec3; COUNT]) -> Option<[Vec3; COUNT]> {
        let makes_sense = points.into_iter().all(is_sane) && (0.0..=1e9).contains(&self.radius);
        makes_sense.then(|| points.map(|point| self.simulation.terrain.confine_point(point)))
    }

    fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let [from, to] = self.checked_points([from, to])?;
        let impact = self.simulation.terrain.impact(from, to, self.radius.into(), self.access).0?;
        Some(Hit { distance: impact.distance as f32, point: impact.point, normal: impact.normal })
    }

    fn sees(&self, from: Vec3, to: Vec3) -> bool {
        is_sane(from) && is_sane(to) && self.simulation.terrain.sees(from, to, self.access).0
    }

    fn is_free(&self, point: Vec3) -> bool {
        let has_room =
            |[point]: [Vec3; 1]| self.simulation.terrain.has_room(point, self.radius.into(), self.access).0;
        self.checked_points([point]).is_some_and(has_room)
    }

    fn nearest_free(&self, point: Vec3) -> Option<Vec3> {
        let ([point], terrain) = (self.checked_points([point])?, &self.simulation.terrain);
        let point = terrain.settle(point)?;
        let outside = Sweeper::default().put_outside(terrain, point, self.radius, self.access);
        Some(outside.unwrap_or(point)).filter(|&point| self.is_free(point))
    }

    fn find_route(&self, from: Vec3, to: Vec3) -> Option<Route> {
        let ([from, to], terrain) = (self.checked_points([from, to])?, &self.simulation.terrain);
        let (start, goal) = (terrain.settle(from)?, terrain.settle(to)?);
        let Self { radius, max_speed, access, .. } = *self;
        let request = RouteRequest {
            asker: 0,
            since: 0,
            sees_no_corner: false,
            start,
            goal,
            aim: Aim::Arrive,
            radius,
            max_speed,
            access,
        };
        let plan = terrain.plan_now(request)?;
        let Plan::Found { corners, .. } = &plan else { return None };
        let first_leg = terrain.space.confine(corners[0].point - start).length();
        Some(Route::along(plan.ahead(), first_leg + corners[0].left))
    }
}

/// # Questions
///
/// These take `&self`, so many threads may ask at once. They answer for a body with no tags, to which every
/// gate is shut; an [`AgentRef`] answers for itself. A point or a radius that is NaN, endless or out of range
/// finds nothing, and is not free.
impl Simulation {
    fn asker(&self, radius: f32) -> Asker<'_> {
        Asker {
            simulation: self,
            access: GroundAccess::NOBODY,
            radius,
            max_speed: Vehicle::default().max_speed,
        }
    }

    /// Returns the first obstacle, wall or solid edge that a body of radius `padding` would meet, as `world.cast`
    /// gives. Agents do not stop it.
    pub fn cast(&self, from: Vec3, to: Vec3, padding: f32) -> Option<Hit> {
        self.asker(padding).cast(from, to)
    }

    /// Returns whether nothing blocks sight between two points, as `world.sees` says. Their heights count in any world, so
    /// give those of the eyes. Agents hide nothing.
    pub fn sees(&self, from: Vec3, to: Vec3) -> bool {
        self.asker(0.0).sees(from, to)
    }

    /// Returns whether a body of that radius could stand there, as `world.is_free` says. Agents do not count.
    pub fn is_free(&self, point: Vec3, radius: f32) -> bool {
        self.asker(radius).is_free(point)
    }

    /// `point` if it is free, or else where a body that was put there would come out. That is never
    /// beyond a wall that it only overlaps. `None` if there is no room nearby.
    pub fn nearest_free(&self, point: Vec3, radius: f32) -> Option<Vec3> {
        self.asker(radius).nearest_free(point)
    }

    /// Returns the way that a body of that radius would take, or `None` if there is none. It searches at once, and
    /// outside any budget. Searches from several threads take turns.
    pub fn find_route(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Route> {
        self.asker(radius).find_route(from, to)
    }

    /// Returns the agents whose middles are within `radius` of `point`, nearest first.
    pub fn agents_near(&self, point: Vec3, radius: f32) -> impl Iterator<Item = AgentRef<'_>> {
        let find = || {
            self.proximity.within(
                &self.state,
                self.space(),
                self.terrain.confine_point(point),
                radius.min(1e13),
            )
        };
        let found = (is_sane(point) && radius >= 0.0).then(find).unwrap_or_default();
        found.into_iter().filter_map(|id| self.agent(id).ok())
    }

    /// Returns the region that `point` is in.
    pub fn region_at(&self, point: Vec3) -> Option<&Region> {
        is_sane(point).then(|| self.terrain.regions.at(self.terrain.confine_point(point).as_dvec3()))?
    }

    /// Returns a flow field's vector at `point`, as `world.field` gives. `None` if there is no field of that name.
    pub fn field_at(&self, name: &str, point: Vec3) -> Option<Vec3> {
        let field = self.terrain.fields.get(name).filter(|_| is_sane(point))?;
        Some(self.space().confine(field.sample(point)))
    }
}

/// These are questions that go by the agent's own place, radius, tags and costs.
impl AgentRef<'_> {
    fn asker(&self) -> Asker<'_> {
        let Vehicle { radius, max_speed, .. } = *self.agent.vehicle();
        Asker { simulation: self.simulation, access: self.agent.access(), radius, max_speed }
    }

    /// This is [`Simulation::cast`], from where the agent stands.
    pub fn cast(&self, to: Vec3, padding: f32) -> Option<Hit> {
        Asker { radius: padding, ..self.asker() }.cast(self.position(), to)
    }

    /// Returns whether it could stand there.
    pub fn is_free(&self, point: Vec3) -> bool {
        self.asker().is_free(point)
    }

    /// Returns the way that it would take to `goal`, which gives it no order.
    pub fn find_route(&self, goal: Vec3) -> Option<Route> {
        self.asker().find_route(self.position(), goal)
    }
}
