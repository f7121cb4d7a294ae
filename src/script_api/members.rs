//! The table. A new member needs a row here and a line in `docs/scripts.md`.
//!
//! `WRITE_TYPES=1 cargo test --lib type_definitions` then brings `types/moonsteer.lua` up to date.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use strum::EnumCount;

use super::functions::{self, one};
use super::member::Form::{
    Action, Body, BoundsField, Drawing, PathField, Property, Query, Vehicle, WorldField,
};
use super::member::Owner::{Agent, Bounds, Me, Path, World};
use super::member::{Assignment, BodyField, Compiled, Custom, Form, Member, Owner};
use super::parameter::{Kind, Parameter};
use crate::agents::Mind;
use crate::mind::{Act, OrderOutcome, Shape};
use crate::space::Region;

const RADIUS: Parameter = Kind::NUMBER.named("radius");
const MOST: Parameter = Kind::number(0.0, f64::INFINITY).named("most").or(f64::INFINITY);
const POINT: Parameter = Kind::Point.named("point");
const NAME: Parameter = Kind::Name.named("name");
const VALUE: Parameter = Kind::Value.named("value").optional();
const TAG: Parameter = Kind::Text { example: "$t" }.named("tag");
const BEHAVIOUR: Parameter = Kind::Text { example: "'rare'" }.named("behaviour");
/// These ranges are in metres. Each is wider than any world, and narrow enough that sums within it do not overflow.
const BODY_RADIUS: Kind = Kind::number(0.0, 1e9);
const OBSTACLE_RADIUS: Kind = Kind::number(f64::NEG_INFINITY, 1e13);
const ALONG_PATH: Kind = Kind::number(-1e15, 1e15);

#[rustfmt::skip]
pub(crate) static MEMBERS: &[Member] = &[
    Agent.has("position", &["vector"], Body(BodyField::Position)),
    Agent.has("velocity", &["vector"], Body(BodyField::Velocity)),
    Agent.has("heading", &["vector"], Body(BodyField::Heading)).doc("A unit vector."),
    Agent.has("id", &["integer"], Body(BodyField::Id)),
    Agent.has("speed", &["number"], Body(BodyField::Speed)),
    Agent.has("radius", &["number"], Body(BodyField::Radius)),
    Agent.has("alive", &["boolean"], Form::Custom(Custom::Alive))
        .doc("False for a remembered agent that has gone, which then has only its `id`."),

    Agent.has("mass", &["number"], Vehicle(|vehicle| vehicle.mass.into())),
    Agent.has("base_speed", &["number"], Vehicle(|vehicle| vehicle.max_speed.into()))
        .doc("Its `max_speed` before any region, `speed_scale` or entry has scaled that."),
    Agent.has("max_force", &["number"], Vehicle(|vehicle| vehicle.max_force.into())),
    Agent.has("response_time", &["number"], Vehicle(|vehicle| vehicle.response_time.into())),
    Agent.has("solid", &["boolean"], Vehicle(|vehicle| vehicle.solid.into())),
    Agent.has("avoid_horizon", &["number"], Vehicle(|vehicle| vehicle.avoid_horizon.into())),
    Agent.has("turning_radius", &["number"], Vehicle(|vehicle| vehicle.turning_radius.into())),
    Agent.has("reverse_speed", &["number"], Vehicle(|vehicle| vehicle.reverse_speed.into())),
    Agent.has("min_speed", &["number"], Vehicle(|vehicle| vehicle.min_speed.into())),
    Agent.has("priority", &["number"], Vehicle(|vehicle| vehicle.priority.into())),

    Agent.has("max_speed", &["number"], Property(|turn, rank| turn.max_speed_of(rank).into()))
        .compiled(Compiled::MaxSpeed),
    Agent.has("target", &["Target?"], Property(|turn, rank| turn.world.focus_on(turn.mind_of(rank).target).into()))
        .compiled(Compiled::Target).assigned(Assignment::Target)
        .doc("`me` may assign its own a vector, an agent or nil."),
    Agent.has("state", &["string?"], Property(|turn, rank| turn.name_of_role(rank, turn.mind_of(rank).role).into())),
    Agent.has("idle", &["boolean"], Property(|turn, rank| turn.world.agent(rank).is_idle().into()))
        .doc("It is standing by choice, or going back to where it was moved from."),
    Agent.has("team_name", &["string"], Property(functions::team_name)),
    Agent.has("region", &["string?"], Property(|turn, rank| {
        turn.world.terrain.regions.at(turn.world.agent(rank).position().as_dvec3()).map(Region::name).into()
    })).fuel(20).doc("The name of the region that it is in."),
    Agent.has("link", &["string?"], Property(|turn, rank| turn.world.agent(rank).transit().map(|it| &*it.link).into()))
        .doc("The name of the link that is carrying it."),
    Agent.has("public", &["Record"], Form::Custom(Custom::Public))
        .doc("The keys of its memory that its behaviour lists in `public`."),

    Agent.has("has_tag", &["boolean"], Query(functions::has_tag)).takes(&[TAG]).compiled(Compiled::HasTag),
    Agent.has("is_in", &["boolean"], Query(|turn, given| one(given.subject.is_some_and(|it| turn.is_in(it, given.bytes(0))))))
        .takes(&[Kind::Text { example: "'b'" }.named("state")])
        .doc("Whether it is in that state, at any level."),
    Agent.has("followers", &["Agent[]"], Form::Custom(Custom::Followers)).takes(&[TAG.optional()]).fuel(16)
        .doc("Those whose target it is, in order of id."),
    Agent.has("holders", &["Agent[]"], Form::Custom(Custom::Holders)).fuel(16)
        .takes(&[Kind::Text { example: "'seat'" }.named("name")])
        .doc("Those that hold a place of that name on it, in order of id."),

    Me.has("memory", &["Record"], Form::Custom(Custom::Memory)).doc("Kept across states, reloads and saves."),
    Me.has("team", &["Record"], Form::Custom(Custom::Team))
        .doc("Shared by its team. Writes land at the end of the step."),
    Me.has("path", &["Path?"], Form::Custom(Custom::Path)).assigned(Assignment::Path)
        .doc("Assign a name, a list of points or nil. Reads back as a `Path` or nil."),
    Me.has("speed_scale", &["number"], Property(|turn, _| turn.mind().speed_scale.into()))
        .assigned(Assignment::SpeedScale).doc("Assignable. Multiplies `max_speed`."),
    Me.has("time_in_state", &["number"], Property(functions::time_in_state)).doc("Seconds in its innermost state."),
    Me.has("order", &["integer"], Property(|turn, _| turn.mind().order.into())).compiled(Compiled::Order)
        .doc("Changes whenever it is given a new target."),
    Me.has("since_think", &["number"], Property(|turn, _| turn.world.seconds_since(turn.agent().details().last_thought).into()))
        .doc("Seconds since its last think."),
    Me.has("outcome", &["string?"], Property(|turn, _| turn.outcome().map(OrderOutcome::name).into())).compiled(Compiled::Outcome)
        .doc("How its order has ended: `arrived`, `unreachable` or `stalled`."),
    Me.has("claimed", &["Agent|string|nil"], Property(functions::claimed)).fuel(8)
        .doc("The subject of its innermost claim."),
    Me.has("stalled_for", &["number"], Property(|turn, _| turn.agent().progress().stalled_for.into()))
        .doc("Seconds for which it has wanted to move and got nowhere."),

    Me.has("neighbours", &["Agent[]"], Form::Custom(Custom::Neighbours)).takes(&[RADIUS, TAG.optional(), MOST]).fuel(16)
        .doc("With `most`, only so many of the nearest."),
    Me.has("nearest", &["Agent?"], Form::Custom(Custom::Nearest))
        .takes(&[RADIUS, TAG.optional(), Kind::Custom { lua_type: "(fun(other: Agent): any)" }.named("test").optional()]),
    Me.has("flock", &["integer", "vector", "vector", "vector"], Query(functions::flock)).compiled(Compiled::Flock)
        .takes(&[RADIUS, TAG.optional(), Kind::NUMBER.named("fov").or(f64::INFINITY), MOST])
        .doc("Count, centre, mean velocity, push."),
    Me.has("slot", &["vector"], Query(functions::slot)).fuel(20).compiled(Compiled::Slot)
        .takes(&[
            Kind::Target.named("leader"),
            Kind::Text { example: "'wedge'" }.named("shape"),
            Kind::number(0.0, Mind::MOST_SPACING as f64).named("spacing"),
            TAG.optional(),
        ])
        .doc("Its place in a formation: x is ahead of the leader, and y to its left."),
    Me.has("obstacles", &["Obstacle[]"], Form::Custom(Custom::Obstacles)).takes(&[OBSTACLE_RADIUS.named("radius")]).fuel(20)
        .doc("Nearest first."),
    Me.has("route", &["vector?", "number", "vector", "vector", "true?"], Query(functions::route))
        .takes(&[POINT, Kind::Flag.named("approach").optional()]).fuel(100).compiled(Compiled::Route)
        .doc("Direction, distance left, next corner, direction after it, and whether it falls short."),
    Me.has("route_length", &["number?"], Query(functions::route_length))
        .takes(&[POINT]).fuel(100).compiled(Compiled::RouteLength)
        .doc("Metres. `math.huge` with no way, and nil until it is known."),
    Me.has("can_reach", &["boolean?"], Query(|turn, given| one(turn.can_reach(given.vector(0)))))
        .takes(&[POINT]).fuel(100).compiled(Compiled::Reach)
        .doc("Whether there is a way there. It is nil while that is being worked out."),
    Me.has("settle", &["boolean", "boolean"], Query(functions::settle)).fuel(20).compiled(Compiled::Settle)
        .takes(&[
            Kind::Record.named("own"),
            Kind::Point.named("goal"),
            Kind::number(0.0, f64::INFINITY).named("left"),
            BODY_RADIUS.named("stop_radius"),
            Kind::Point.named("ahead").optional(),
        ])
        .doc("Whether it should stand, at `goal` or as near as a crowd allows; and whether to report its arrival now."),

    Me.has("face", &[], Action(functions::face)).takes(&[Kind::Direction.named("direction").optional()])
        .doc("Holds the heading there until it is given nil."),
    Me.has("emit", &[], Action(|turn, given| turn.emit(given.text(0).into(), given.value(1))))
        .takes(&[NAME, VALUE]).compiled(Compiled::Traffic).doc("An event for the game."),
    Me.has("report_arrival", &[], Action(|turn, given| turn.report_arrival(given.vector(0))))
        .takes(&[Kind::Point.named("goal")]).compiled(Compiled::Traffic)
        .doc("Emits `arrived`. If `goal` is where its target is, its order has ended, however far off it stands."),
    Me.has("send", &[], Action(functions::send))
        .takes(&[Kind::Agent.named("other"), NAME, VALUE]).compiled(Compiled::Traffic)
        .doc("A message, delivered in the next step."),
    Me.has("broadcast", &[], Action(functions::broadcast))
        .takes(&[RADIUS, TAG.optional(), NAME, VALUE]).compiled(Compiled::Never).doc("A message to each neighbour."),
    Me.has("set_tag", &[], Action(|turn, given| turn.set_tag(given.text(0).into(), given.is_true(1))))
        .takes(&[Kind::Name.named("tag"), Kind::Flag.named("is_on")]).compiled(Compiled::Never)
        .doc("From the next step."),

    Me.has("spawn", &[], Form::Custom(Custom::Spawn)).compiled(Compiled::Never)
        .takes(&[BEHAVIOUR, Kind::Point.named("position"), Kind::Custom { lua_type: "SpawnOptions" }.named("options").optional()])
        .doc("At the end of the step."),
    Me.has("despawn", &[], Form::Custom(Custom::Despawn)).compiled(Compiled::Never).doc("At the end of the step."),
    Me.has("become", &[], Action(functions::change_behaviour)).takes(&[BEHAVIOUR]).compiled(Compiled::Never)
        .doc("At the end of the step."),
    Me.has("push", &[], Action(|turn, given| turn.act(Act::Push(given.vector(0)))))
        .takes(&[Kind::Direction.named("impulse")]).compiled(Compiled::Never)
        .doc("A knock-back, of `impulse / mass / drag` metres."),

    Me.has("draw_line", &[], Drawing(|given| Shape::Line(given.vector(0), given.vector(1))))
        .takes(&[Kind::Point.named("from"), Kind::Point.named("to")]),
    Me.has("draw_circle", &[], Drawing(|given| Shape::Circle(given.vector(0), given.number(1) as f32)))
        .takes(&[Kind::Point.named("centre"), RADIUS]),
    Me.has("draw_point", &[], Drawing(|given| Shape::Point(given.vector(0)))).takes(&[POINT]),

    Path.has("id", &["number"], PathField(|track| (track.id as f64).into())).doc("Changes when the path is replaced."),
    Path.has("length", &["number"], PathField(|track| track.length().into())),
    Path.has("looped", &["boolean"], PathField(|track| track.path.looped.into())),
    Path.has("radius", &["number"], PathField(|track| track.path.radius.into())),
    Path.has("point", &["vector"], Query(|turn, given| one(given.path(turn).map(|it| it.point(given.number(0))))))
        .takes(&[ALONG_PATH.named("s")]).doc("The point `s` metres along."),
    Path.has("project", &["number"], Query(functions::project)).takes(&[POINT, ALONG_PATH.named("from_s").or(f64::NAN)])
        .doc("The nearest `s`; with `from_s`, only just ahead of that."),

    World.has("dt", &["number"], WorldField(|world| world.dt.into())).compiled(Compiled::Constant)
        .doc("Seconds in a step."),
    World.has("time", &["number"], WorldField(|world| world.seconds_since(0).into()))
        .doc("Seconds simulated before this step."),
    World.has("space", &[r#""Plane"|"Volume""#], WorldField(|world| world.terrain.space.name().into()))
        .compiled(Compiled::Constant),
    World.has("bounds", &["Bounds?"], Form::Custom(Custom::Bounds)),
    World.has("vars", &["Record"], Form::Custom(Custom::Vars)).doc("Set by the game. Read-only."),
    World.has("cast", &["number?", "vector", "vector"], Query(functions::cast)).fuel(10).compiled(Compiled::Cast)
        .takes(&[Kind::Point.named("from"), Kind::Point.named("to"), BODY_RADIUS.named("padding").or(0.0)])
        .doc("The first hit: distance, normal, point."),
    World.has("sees", &["boolean"], Query(|turn, given| one(turn.sees(given.vector(0), given.vector(1)))))
        .takes(&[Kind::PointInAir.named("from"), Kind::PointInAir.named("to")]).fuel(10)
        .doc("Whether nothing blocks sight along that line, in three dimensions."),
    World.has("room", &["number?"], Query(|turn, given| one(turn.room_along(given.vector(0), given.vector(1), given.number(2)))))
        .takes(&[Kind::Point.named("from"), Kind::Point.named("to"), BODY_RADIUS.named("padding").or(0.0)])
        .fuel(10).compiled(Compiled::Cast)
        .doc("Metres that a body may walk along that line before a wall or forbidden ground. Nil if it may go all the way."),
    World.has("is_free", &["boolean"], Query(|turn, given| one(turn.is_free(given.vector(0), given.number(1)))))
        .takes(&[POINT, BODY_RADIUS.named("radius").or(0.0)]).fuel(100).doc("Whether a body could stand there."),
    World.has("field", &["vector"], Query(functions::field))
        .takes(&[Kind::Text { example: "'wind'" }.named("name"), Kind::Point.named("position")]),

    Bounds.has("min", &["vector"], BoundsField(|bounds| bounds.min.into())),
    Bounds.has("max", &["vector"], BoundsField(|bounds| bounds.max.into())),
    Bounds.has("edge", &[r#""Wrap"|"Solid""#], BoundsField(|bounds| bounds.edge.name().into())),
];

pub(crate) fn members_of(owner: Owner) -> impl Iterator<Item = &'static Member> {
    MEMBERS.iter().filter(move |member| member.owner == owner)
}

#[inline]
pub(crate) fn find(owner: Owner, name: &[u8]) -> Option<&'static Member> {
    static BY_NAME: LazyLock<[FxHashMap<&[u8], &Member>; Owner::COUNT]> = LazyLock::new(|| {
        let mut by_name = <[FxHashMap<_, _>; _]>::default();
        for member in MEMBERS {
            by_name[member.owner as usize].insert(member.name.as_bytes(), member);
        }
        by_name
    });
    BY_NAME[owner as usize].get(name).copied()
}

/// `me` has its own members, and those of every agent.
#[inline]
pub(crate) fn find_on_me(name: &[u8]) -> Option<&'static Member> {
    find(Agent, name).or_else(|| find(Me, name))
}
