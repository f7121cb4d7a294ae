//! What a game may ask of the world. No question changes anything.

use strum::EnumCount;

use crate::boundary::arguments::{AgentId, LinkId, List, Text, Vec3};
use crate::boundary::loan::Loan;
use crate::simulation::{Simulation, ask};
use crate::status::Status;

/// Where a cast met something.
#[repr(C)]
pub struct Hit {
    distance: f32,
    point: Vec3,
    normal: Vec3,
}

fn lend_hit(hit: Option<moonsteer::Hit>, loan: &Loan) -> *const Hit {
    loan.optional(hit.map(|hit| Hit {
        distance: hit.distance,
        point: hit.point.into(),
        normal: hit.normal.into(),
    }))
}

/// A link on a route.
#[repr(C)]
pub struct Crossing {
    /// The index of the corner at which it is taken.
    corner: usize,
    link: LinkId,
}

/// A way to a goal.
#[repr(C)]
pub struct Route {
    /// The start is not among them, and the last is the end.
    corners: List<Vec3>,
    length: f32,
    links: List<Crossing>,
}

fn lend_route(route: Option<moonsteer::Route>, loan: &Loan) -> *const Route {
    loan.optional(route.map(|route| Route {
        corners: loan.points(&route.corners),
        length: route.length,
        links: loan.list(route.links.iter().map(|&(corner, link)| Crossing { corner, link: link.into() })),
    }))
}

#[derive(strum::EnumCount)]
#[repr(C)]
pub enum OrderKind {
    /// It has no target.
    Idle,
    /// The target is out of sight, and no route is ready.
    Pending,
    Following,
    Arrived,
    Unreachable,
}

const _: () = assert!(OrderKind::COUNT == moonsteer::Order::COUNT, "a new kind of order needs a kind in C");

/// What has become of an agent's order to go to its target.
#[repr(C)]
pub struct Order {
    kind: OrderKind,
    /// What is left of it, while it is following. Otherwise NULL.
    route: *const Route,
}

impl Order {
    fn lend(order: moonsteer::Order, loan: &Loan) -> Self {
        let (kind, route) = match order {
            moonsteer::Order::Pending => (OrderKind::Pending, None),
            moonsteer::Order::Following(route) => (OrderKind::Following, Some(route)),
            moonsteer::Order::Arrived => (OrderKind::Arrived, None),
            moonsteer::Order::Unreachable => (OrderKind::Unreachable, None),
            _ => (OrderKind::Idle, None),
        };
        Self { kind, route: lend_route(route, loan) }
    }
}

/// The first thing that a body of radius `padding` would meet, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_cast(
    sim: Option<&Simulation>,
    from: Vec3,
    to: Vec3,
    padding: f32,
    out: Option<&mut *const Hit>,
) -> Status {
    ask(sim, out, |sim, loan| Ok(lend_hit(sim.cast(from.into(), to.into(), padding), loan)))
}

/// Whether nothing blocks sight between two points. Give the heights of the eyes.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_sees(
    sim: Option<&Simulation>,
    from: Vec3,
    to: Vec3,
    out: Option<&mut bool>,
) -> Status {
    ask(sim, out, |sim, _| Ok(sim.sees(from.into(), to.into())))
}

/// Whether a body could stand there.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_is_free(
    sim: Option<&Simulation>,
    point: Vec3,
    radius: f32,
    out: Option<&mut bool>,
) -> Status {
    ask(sim, out, |sim, _| Ok(sim.is_free(point.into(), radius)))
}

/// The nearest place where it could, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_nearest_free(
    sim: Option<&Simulation>,
    point: Vec3,
    radius: f32,
    out: Option<&mut *const Vec3>,
) -> Status {
    ask(sim, out, |sim, loan| Ok(loan.optional(sim.nearest_free(point.into(), radius).map(Vec3::from))))
}

/// The way that a body would take, or NULL. It searches at once.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_find_route(
    sim: Option<&Simulation>,
    from: Vec3,
    to: Vec3,
    radius: f32,
    out: Option<&mut *const Route>,
) -> Status {
    ask(sim, out, |sim, loan| Ok(lend_route(sim.find_route(from.into(), to.into(), radius), loan)))
}

/// The agents within `radius`, nearest first.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agents_near(
    sim: Option<&Simulation>,
    point: Vec3,
    radius: f32,
    out: Option<&mut List<AgentId>>,
) -> Status {
    ask(sim, out, |sim, loan| {
        Ok(loan.list(sim.agents_near(point.into(), radius).map(|agent| agent.id().into())))
    })
}

/// The agents within `radius` that have `tag`, nearest first.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agents_near_with_tag(
    sim: Option<&Simulation>,
    point: Vec3,
    radius: f32,
    tag: Text,
    out: Option<&mut List<AgentId>>,
) -> Status {
    ask(sim, out, |sim, loan| {
        let tag = tag.read("tag")?;
        let tagged = sim.agents_near(point.into(), radius).filter(|agent| agent.has_tag(tag));
        Ok(loan.list(tagged.map(|agent| agent.id().into())))
    })
}

/// The name of the region that `point` is in, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_region_at(
    sim: Option<&Simulation>,
    point: Vec3,
    out: Option<&mut Text>,
) -> Status {
    ask(
        sim,
        out,
        |sim, loan| Ok(loan.optional_text(sim.region_at(point.into()).map(moonsteer::Region::name))),
    )
}

/// A flow field's vector there, or NULL if there is no such field.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_field_at(
    sim: Option<&Simulation>,
    name: Text,
    point: Vec3,
    out: Option<&mut *const Vec3>,
) -> Status {
    ask(sim, out, |sim, loan| {
        Ok(loan.optional(sim.field_at(name.read("name")?, point.into()).map(Vec3::from)))
    })
}

/// A cast from where it stands, with its own gates.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agent_cast(
    sim: Option<&Simulation>,
    id: AgentId,
    to: Vec3,
    padding: f32,
    out: Option<&mut *const Hit>,
) -> Status {
    ask(sim, out, |sim, loan| Ok(lend_hit(sim.agent(id.into())?.cast(to.into(), padding), loan)))
}

/// Whether it could stand there.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agent_is_free(
    sim: Option<&Simulation>,
    id: AgentId,
    point: Vec3,
    out: Option<&mut bool>,
) -> Status {
    ask(sim, out, |sim, _| Ok(sim.agent(id.into())?.is_free(point.into())))
}

/// The way that it would take, or NULL. It is given no order.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agent_find_route(
    sim: Option<&Simulation>,
    id: AgentId,
    goal: Vec3,
    out: Option<&mut *const Route>,
) -> Status {
    ask(sim, out, |sim, loan| Ok(lend_route(sim.agent(id.into())?.find_route(goal.into()), loan)))
}

/// How far it has got with its target.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agent_order(
    sim: Option<&Simulation>,
    id: AgentId,
    out: Option<&mut Order>,
) -> Status {
    ask(sim, out, |sim, loan| Ok(Order::lend(sim.agent(id.into())?.order(), loan)))
}

#[derive(strum::EnumCount)]
#[repr(C)]
pub enum ObstructionKind {
    /// It is getting on, or has nowhere to go.
    None,
    /// There is no way to its target.
    NoWay,
    WaitingForRoute,
    /// It waits at a link or in a crowd, behind `agent` if that is one.
    Queueing,
    /// `agent` stands in its way.
    Blocked,
    /// It presses against an obstacle or an edge, and has no route round that.
    Obstacle,
}

const _: () = assert!(
    ObstructionKind::COUNT == moonsteer::Obstruction::COUNT + 1,
    "a new obstruction needs a kind in C"
);

/// What is in an agent's way.
#[repr(C)]
pub struct Obstruction {
    kind: ObstructionKind,
    /// It may be `MOONSTEER_NO_AGENT`.
    agent: AgentId,
}

/// What keeps an agent from its target.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agent_obstruction(
    sim: Option<&Simulation>,
    id: AgentId,
    out: Option<&mut Obstruction>,
) -> Status {
    ask(sim, out, |sim, _| {
        let (kind, agent) = match sim.agent(id.into())?.obstruction() {
            Some(moonsteer::Obstruction::NoWay) => (ObstructionKind::NoWay, None),
            Some(moonsteer::Obstruction::WaitingForRoute) => (ObstructionKind::WaitingForRoute, None),
            Some(moonsteer::Obstruction::Queueing { behind }) => (ObstructionKind::Queueing, behind),
            Some(moonsteer::Obstruction::Blocked { by }) => (ObstructionKind::Blocked, Some(by)),
            Some(moonsteer::Obstruction::Obstacle) => (ObstructionKind::Obstacle, None),
            _ => (ObstructionKind::None, None),
        };
        Ok(Obstruction { kind, agent: AgentId::or_none(agent) })
    })
}
