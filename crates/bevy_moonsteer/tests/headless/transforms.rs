use std::time::Duration;

use bevy_app::{FixedUpdate, Update};
use bevy_time::{Time, Virtual};

use crate::support::*;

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

#[test]
fn small_changes_to_a_transform_in_every_frame_add_to_its_motion() {
    for rate in [60.0, 144.0] {
        let covered = |drift: f32| {
            let mut app = app_at(rate, SteeringPlugin::in_3d(plain()));
            let entity = send(&mut app, Vec3::ZERO, on_ground(1e3, 0.0));
            for _ in 0..(10.0 * rate) as usize {
                app.update();
                app.world_mut().get_mut::<Transform>(entity).unwrap().translation.x += drift / rate as f32;
            }
            place(&app, entity).x
        };
        let (alone, helped) = (covered(0.0), covered(0.1));
        assert!(alone > 30.0 && (helped - alone - 1.0).abs() < 0.05, "{alone} {helped}");
    }
}

#[test]
fn small_changes_stop_at_a_wall_and_a_large_one_is_a_teleport() {
    let mut app = app_at(480.0, SteeringPlugin::in_3d(plain()));
    app.world_mut().spawn(SteeringObstacle::polygon([Vec2::new(2.0, -9.0), Vec2::new(2.0, 9.0)]));
    let entity = app.world_mut().spawn(Agent::new("traveller")).id();
    for _ in 0..100 {
        app.world_mut().get_mut::<Transform>(entity).unwrap().translation.x += 0.2;
        app.update();
    }
    assert!(place(&app, entity).x < 1.71);
    app.world_mut().get_mut::<Transform>(entity).unwrap().translation.x = 7.0;
    play(&mut app, 30);
    assert!((place(&app, entity).x - 7.0).abs() < 0.01);
}

#[test]
fn a_player_has_a_steady_velocity_whichever_schedules_move_it_and_run_the_plugin() {
    fn walk(time: Res<Time>, mut player: Single<&mut Transform>) {
        player.translation.x += 3.0 * time.delta_secs();
    }
    for (rate, is_player_fixed, is_plugin_fixed) in [
        (144.0, true, false),
        (50.0, true, false),
        (144.0, false, true),
        (30.0, true, true),
        (144.0, false, false),
    ] {
        let plugin = SteeringPlugin::in_3d(plain());
        let mut app = app_at(rate, if is_plugin_fixed { plugin.in_schedule(FixedUpdate) } else { plugin });
        if is_player_fixed {
            app.add_systems(FixedUpdate, walk)
        } else {
            app.add_systems(Update, walk)
        };
        let player = app.world_mut().spawn(Agent::new("player")).id();
        play(&mut app, 20);
        for _ in 0..50 {
            app.update();
            assert!(get::<AgentVelocity>(&app, player).0.distance(Vec3::X * 3.0) < 0.01);
        }
    }
}

#[test]
fn fast_forward_loses_no_time() {
    let mut app = app_at(30.0, SteeringPlugin::in_3d(plain()));
    app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(10.0);
    play(&mut app, 31);
    assert!((simulation(&app).time() - 10.0).abs() < 0.02);
}

#[test]
fn with_velocity_only_a_physics_engine_owns_the_transform() {
    fn integrate(time: Res<Time>, mut body: Single<(&mut Transform, &AgentVelocity)>) {
        let moved = body.0.translation + body.1.0 * time.delta_secs();
        body.0.translation = moved.with_x(moved.x.min(4.0));
    }
    let mut app = app(SteeringPlugin::in_3d(plain()).in_schedule(FixedUpdate));
    let entity = send(&mut app, Vec3::Y, on_ground(3.0, 4.0));
    app.world_mut().entity_mut(entity).insert(VelocityOnly);
    play(&mut app, 20);
    assert!(get::<Transform>(&app, entity) == Transform::from_translation(Vec3::Y));
    app.add_systems(FixedUpdate, integrate.after(SteeringSystems));
    play(&mut app, 300);
    assert!(place(&app, entity).distance(Vec3::new(3.0, 1.0, 4.0)) < 0.15);
    assert_eq!(get::<AgentOrder>(&app, entity), AgentOrder::Arrived);
    app.world_mut().entity_mut(entity).insert(AgentTarget::Point(on_ground(9.0, 4.0)));
    assert!(play(&mut app, 300).iter().any(|message| matches!(message.event, Event::Stalled { .. })));
}
