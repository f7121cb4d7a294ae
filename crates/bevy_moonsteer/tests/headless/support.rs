use std::time::Duration;

pub use bevy_app::App;
pub use bevy_ecs::prelude::*;
pub use bevy_math::{Vec2, Vec3};
pub use bevy_moonsteer::moonsteer::{Event, Power, Simulation};
pub use bevy_moonsteer::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
pub use bevy_transform::components::Transform;

pub fn app_at(frames_a_second: f64, plugin: SteeringPlugin) -> App {
    let mut app = App::new();
    let frame = TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / frames_a_second));
    app.add_plugins((TimePlugin, plugin)).insert_resource(frame);
    app
}

pub fn app(plugin: SteeringPlugin) -> App {
    app_at(50.0, plugin)
}

/// A 3D app whose behaviour `it` has this brain, and all powers.
pub fn with_brain(source: &str) -> App {
    let files = [("scripts/brains/it.lua", source), ("behaviours/it.ron", r#"(script: "it")"#)];
    let builder = Simulation::builder().pack_from_memory("test", files);
    let builder = builder.allow(Power::Spawn).allow(Power::Despawn).allow(Power::Become);
    app(SteeringPlugin::in_3d(builder.build().unwrap()))
}

pub fn place(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<Transform>(entity).unwrap().translation
}

pub fn get<T: Component + Clone>(app: &App, entity: Entity) -> T {
    app.world().get::<T>(entity).unwrap().clone()
}

pub fn simulation(app: &App) -> std::sync::MutexGuard<'_, Simulation> {
    app.world().resource::<Steering>().simulation()
}

pub fn on_ground(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

pub fn send(app: &mut App, from: Vec3, to: Vec3) -> Entity {
    app.world_mut()
        .spawn((Agent::new("traveller"), AgentTarget::Point(to), Transform::from_translation(from)))
        .id()
}

pub fn plain() -> Simulation {
    Simulation::builder().build().unwrap()
}

pub fn play(app: &mut App, frames: usize) -> Vec<SteeringEvent> {
    let frame = |_| {
        app.update();
        app.world_mut().resource_mut::<Messages<SteeringEvent>>().drain().collect::<Vec<_>>()
    };
    (0..frames).flat_map(frame).collect()
}
