//! The worlds in which random brains run.

use std::sync::LazyLock;
use std::time::Duration;

use glam::{Vec3, vec3};

use super::random_brain::HELPERS;
use crate::agents::{AgentId, Random, Transit};
use crate::mind::Power;
use crate::pack::Limits;
use crate::simulation::{Builder, Error, Simulation};
use crate::space::{Bounds, Edge, FlowField, Level, Link, Obstacle, Path, Region, Space};

const AGENTS: u64 = 64;
const SPOTS: usize = 12;
/// This is the height of the level's upper floor, in metres. Agents that begin near it stand under it or on it.
const UPSTAIRS: f32 = 3.0;
const LADDER: [Vec3; 2] = [vec3(1.0, -4.0, 0.0), vec3(-3.0, -4.0, UPSTAIRS)];

/// Kind 0 is bare, kind 1 has a region and a link, and the rest have those on a level with two floors.
fn add_ground(simulation: &mut Simulation, kind: u8) -> Result<(), Error> {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let floor = |right: f32, z| {
            [vec3(-14.0, -14.0, z), vec3(right, -14.0, z), vec3(right, 14.0, z), vec3(-14.0, 14.0, z)]
        };
        Level::new(
            [floor(14.0, 0.0), floor(-2.0, UPSTAIRS)].concat(),
            [[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]],
        )
    });
    if kind >= 2 {
        simulation.set_level(Some(LEVEL.clone()))?;
    }
    if kind >= 1 {
        let corners =
            [vec3(-6.0, -6.0, 0.0), vec3(6.0, -6.0, 0.0), vec3(6.0, 2.0, 0.0), vec3(-6.0, 2.0, 0.0)];
        simulation.add_region(Region::new("mud", corners).speed(0.5).cost(2.0))?;
        simulation.add_link(Link::new("ladder", LADDER[0], LADDER[1]))?;
    }
    Ok(())
}

const BEHAVIOUR: &str =
    r#"(script: "it", public: ["a"], vary: { "params.gain": 0.3, "vehicle.max_speed": 0.2 })"#;

/// `setting` picks the world and the limits.
pub(super) fn populated(brain: &str, setting: u8, compiles: bool) -> Result<Simulation, Error> {
    let files = [
        ("scripts/brains/it.lua", brain),
        ("scripts/lib/helpers.lua", HELPERS),
        ("behaviours/it.ron", BEHAVIOUR),
        (
            "behaviours/rare.ron",
            r#"(script: "it", steer_interval: 0.04, team: "few", think_interval: 0.05, params: { "reach": 2, "keen": false })"#,
        ),
    ];
    let mut limits = Limits { call_time: Duration::MAX, ..Limits::default() };
    match setting % 8 {
        1 => limits.fuel = 3_000,
        2 => (limits.fuel, limits.step_fuel, limits.step_fuel_per_agent) = (3_000, 0, 4 * u64::from(setting)),
        3 => (limits.events, limits.messages, limits.record_keys) = (2, 2, 4),
        _ => {}
    }
    let space = if setting % 5 == 4 { Space::Volume } else { Space::Plane };
    let bounds = Bounds::new(Vec3::splat(-20.0), Vec3::splat(20.0), Edge::Solid);
    let builder = Simulation::builder().pack_from_memory("twins", files).space(space).bounds(bounds);
    let builder =
        [Power::Spawn, Power::Despawn, Power::Become, Power::Push].into_iter().fold(builder, Builder::allow);
    let mut simulation = builder.limits(limits).compile(compiles).build()?;
    if space == Space::Plane {
        add_ground(&mut simulation, setting % 5)?;
    }
    simulation.add_obstacle(Obstacle::Circle { centre: Vec3::new(3.0, 3.0, 0.0), radius: 1.0 })?;
    simulation.add_path("loop", Path::new([Vec3::ZERO, Vec3::X * 9.0, Vec3::Y * 9.0]).looped(true))?;
    simulation
        .add_field("wind", FlowField::new(Vec3::ZERO, 4.0, 2, [Vec3::X, Vec3::Y, -Vec3::X, Vec3::ONE]))?;
    simulation.set_var("a", Some(2.0.into()))?;
    let mut random = Random::new(1);
    for number in 0..AGENTS {
        let position = random.direction(space) * 10.0 * random.unit() as f32;
        let position = if simulation.terrain.ground.is_some() && number % 3 == 0 {
            position.with_z(UPSTAIRS)
        } else {
            position
        };
        let id = simulation.spawn(if number % 6 == 5 { "rare" } else { "it" }, position)?;
        if setting % 3 == 1 {
            simulation.set_own_value(id, "vehicle.solid", Some(true.into()))?;
            simulation.set_own_value(id, "vehicle.avoid_horizon", Some(((number % 2) as f64).into()))?;
        }
        simulation.set_motion(id, position, random.direction(space) * (number % 3) as f32)?;
        simulation.set_path(id, (number % 2 == 0).then_some("loop"))?;
        match number % 4 {
            1 => simulation.set_target(id, AgentId(number / 8))?,
            2 => simulation.set_target(id, -position)?,
            _ => {}
        }
        // Some chase one that has gone, so that their order has an outcome.
        if let Some(mut agent) = simulation.state.agents.get_mut(id).filter(|_| number % 8 == 3) {
            agent.mind.target = Some(AgentId(AGENTS + 1000).into());
        }
        // A run is too short for many to walk to the link, so some begin on it.
        if number % 5 == 1
            && !simulation.terrain.links.is_empty()
            && let Some(mut agent) = simulation.state.agents.get_mut(id)
        {
            agent.body().rare.make_mut().transit = Some(Transit::new("ladder".into(), LADDER[1], 5));
        }
    }
    for _ in 0..SPOTS {
        let id = simulation.spawn("spot", random.direction(space) * 10.0 * random.unit() as f32)?;
        simulation.set_tag(id, "odd", id.0 % 2 == 1)?;
    }
    Ok(simulation)
}
