use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_moonsteer::moonsteer::{Event, Simulation};
use bevy_moonsteer::{Agent, Steering, SteeringEvent, SteeringPlugin};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;

fn app(plugin: SteeringPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
    app
}

fn plain() -> Simulation {
    Simulation::builder().build().unwrap()
}

fn play(app: &mut App, frames: usize) -> Vec<SteeringEvent> {
    let frame = |_| {
        app.update();
        app.world_mut().resource_mut::<Messages<SteeringEvent>>().drain().collect::<Vec<_>>()
    };
    (0..frames).flat_map(frame).collect()
}

/// Sends an arriver from `start` to `goal`, and returns where it ends and which way it faces.
fn journey(mut app: App, start: Vec3, goal: Vec3) -> Transform {
    let entity = app.world_mut().spawn((Agent::new("arriver"), Transform::from_translation(start))).id();
    app.update();
    let steering = app.world().resource::<Steering>();
    steering.simulation().set_target(steering.id(entity).unwrap(), steering.to_sim(goal)).unwrap();
    let messages = play(&mut app, 400);
    assert!(
        matches!(&messages[..], [SteeringEvent { entity: Some(who), event: Event::Emitted { .. }, .. }] if *who == entity)
    );
    *app.world().get::<Transform>(entity).unwrap()
}

#[test]
fn a_transform_follows_its_agent_in_3d_and_keeps_its_height() {
    let end =
        journey(app(SteeringPlugin::in_3d(plain())), Vec3::new(0.0, 2.0, 0.0), Vec3::new(6.0, 0.0, 8.0));
    assert!(
        end.translation.distance(Vec3::new(6.0, 2.0, 8.0)) < 0.11
            && end.forward().distance(Vec3::new(0.6, 0.0, 0.8)) < 0.01
    );
}

#[test]
fn a_transform_follows_its_agent_in_2d_and_keeps_its_layer() {
    let end = journey(app(SteeringPlugin::in_2d(plain(), 10.0)), Vec3::Z, Vec3::new(0.0, 90.0, 0.0));
    assert!(
        end.translation.distance(Vec3::new(0.0, 90.0, 1.0)) < 1.1
            && (end.rotation * Vec3::X).distance(Vec3::Y) < 0.01
    );
}

#[test]
fn agents_sense_a_player_that_the_game_moves_and_forget_a_despawned_one() {
    let mut app = app(SteeringPlugin::in_3d(plain()));
    app.world_mut().spawn(Agent::new("deer"));
    let wolf = app.world_mut().spawn((Agent::new("decoy_wolf"), Transform::from_xyz(90.0, 0.0, 0.0))).id();
    assert!(play(&mut app, 20).is_empty());
    let becomes = |messages: Vec<SteeringEvent>, state: &str| matches!(&messages[0].event, Event::StateChanged { to, .. } if **to == *state);
    app.world_mut().get_mut::<Transform>(wolf).unwrap().translation.x = 4.0;
    assert!(becomes(play(&mut app, 20), "run"));
    app.world_mut().despawn(wolf);
    assert!(becomes(play(&mut app, 20), "graze"));
}

#[test]
fn an_edited_file_reloads() {
    let pack = tempfile::tempdir().unwrap();
    std::fs::create_dir(pack.path().join("behaviours")).unwrap();
    let save = |script: &str| {
        std::fs::write(pack.path().join("behaviours/it.ron"), format!("(script: {script:?})")).unwrap()
    };
    save("stop");
    let mut app =
        app(SteeringPlugin::in_3d(Simulation::builder().pack(pack.path()).watch(true).build().unwrap()));
    let entity = app.world_mut().spawn(Agent::new("it")).id();
    save("cruise");
    assert!((0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        play(&mut app, 1).iter().any(|message| message.event == Event::Reloaded)
    }));
    play(&mut app, 50);
    assert!(app.world().get::<Transform>(entity).unwrap().translation.z < -2.0);
}
