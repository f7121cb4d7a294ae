use bevy_ecs::entity_disabling::Disabled;

use crate::support::*;

fn behaviours(app: &mut App) -> Vec<String> {
    let mut agents = app.world_mut().query::<&Agent>();
    let mut names: Vec<_> = agents.iter(app.world()).map(|agent| agent.behaviour().to_owned()).collect();
    names.sort();
    assert_eq!(names.len(), simulation(app).agent_count());
    names
}

#[test]
fn agents_that_scripts_spawn_change_and_despawn_take_their_entities_along() {
    let mut app = with_brain(
        r#"return brain { on = { go = function(me) me:despawn() end, turn = function(me) me:become("deer") end },
            enter = function(me) if me.id == 0 then me:spawn("it", vec(3, 4)) end end }"#,
    );
    let parent = app.world_mut().spawn(Agent::new("it")).id();
    let child = play(&mut app, 3)[0].entity.unwrap();
    assert!(child != parent && place(&app, child) == on_ground(3.0, -4.0));
    for (id, message) in [(0, "go"), (1, "turn")] {
        simulation(&app).send(moonsteer::AgentId::from_bits(id), message, None).unwrap();
    }
    assert_eq!(play(&mut app, 2)[0].entity, Some(parent));
    assert!(app.world().get_entity(parent).is_err() && behaviours(&mut app) == ["deer"]);
}

#[test]
fn links_survive_a_load() {
    let mut app = app(SteeringPlugin::in_3d(plain()));
    let (kept, killed) =
        (send(&mut app, Vec3::ZERO, Vec3::X * 99.0), app.world_mut().spawn(Agent::new("leaf")).id());
    app.world_mut().entity_mut(killed).insert(Agent::new("arriver"));
    play(&mut app, 50);
    let (save, then) = (simulation(&app).save(), place(&app, kept));
    app.world_mut().despawn(killed);
    app.world_mut().entity_mut(kept).insert(AgentTarget::Point(Vec3::Z));
    let undone = app.world_mut().spawn(Agent::new("wolf")).id();
    play(&mut app, 50);

    simulation(&app).load(&save).unwrap();
    // This one is given the undone one's id.
    let new = app.world_mut().spawn((Agent::new("player"), Transform::from_xyz(0.0, 0.0, 50.0))).id();
    app.update();
    assert_eq!(behaviours(&mut app), ["arriver", "player", "traveller"]);
    assert!(app.world().get_entity(undone).is_err() && place(&app, new).z == 50.0);
    assert!(
        place(&app, kept).distance(then) < 0.2
            && get::<AgentTarget>(&app, kept) == AgentTarget::Point(Vec3::X * 99.0)
    );

    let mut fresh = crate::support::app(SteeringPlugin::in_3d(plain()));
    simulation(&fresh).load(&save).unwrap();
    fresh.update();
    assert_eq!(behaviours(&mut fresh), ["arriver", "traveller"]);
}

#[test]
fn a_disabled_entity_is_out_of_the_world_until_it_is_enabled() {
    let mut app = app(SteeringPlugin::in_3d(plain()));
    let agent = Agent::new("traveller").with(|spawn| spawn.memory("hp", 3));
    let entity = app.world_mut().spawn((agent, AgentTarget::Point(Vec3::X * 99.0), Disabled)).id();
    let chaser = app.world_mut().spawn((Agent::new("traveller"), AgentTarget::Entity(entity))).id();
    play(&mut app, 5);
    assert_eq!(simulation(&app).agent_count(), 1);
    app.world_mut().entity_mut(entity).remove::<Disabled>();
    play(&mut app, 50);
    let (then, snapshot) = (place(&app, entity), simulation(&app).snapshot());
    app.world_mut().entity_mut(entity).insert(Disabled);
    play(&mut app, 100);
    assert_eq!(simulation(&app).agent_count(), 1);
    simulation(&app).restore(&snapshot).unwrap();
    app.update();
    assert_eq!(behaviours(&mut app), ["traveller"]);
    app.world_mut().entity_mut(entity).remove::<Disabled>();
    app.update();
    assert!(then.x > 1.0 && place(&app, entity).distance(then) < 0.2);
    play(&mut app, 200);
    assert!(place(&app, entity).x > 12.0 && place(&app, chaser).x > 8.0);
    assert!(simulation(&app).agents().any(|agent| agent.memory("hp") == Some(&3.into())));
}

#[test]
fn an_agent_of_an_unknown_behaviour_comes_when_a_pack_brings_it() {
    let mut app = app(SteeringPlugin::in_3d(plain()));
    app.world_mut().spawn(Agent::new("late"));
    play(&mut app, 2);
    simulation(&app).set_pack("mod", [("behaviours/late.ron", "()")]).unwrap();
    play(&mut app, 2);
    assert_eq!(behaviours(&mut app), ["late"]);
}

#[test]
fn an_agent_that_the_game_moves_through_the_simulation_is_followed_by_its_entity() {
    let mut app = app(SteeringPlugin::in_3d(plain()));
    let id = simulation(&app).spawn("player", moonsteer::Vec3::ZERO).unwrap();
    app.update();
    simulation(&app).set_motion(id, moonsteer::Vec3::X, moonsteer::Vec3::X).unwrap();
    play(&mut app, 50);
    let entity = app.world().resource::<Steering>().entity(id).unwrap();
    assert!((place(&app, entity).x - 2.0).abs() < 0.05);
}

#[test]
fn components_agree_with_the_simulation_after_a_rewind() {
    let mut app = app(SteeringPlugin::in_3d(plain()));
    let marker = app.world_mut().spawn(Transform::from_xyz(9.0, 0.0, 0.0)).id();
    let follower = app
        .world_mut()
        .spawn((Agent::new("traveller"), AgentTarget::Entity(marker), AgentSpeedScale(0.2)))
        .id();
    let pooled = send(&mut app, Vec3::Z, Vec3::X);
    play(&mut app, 3);
    let snapshot = simulation(&app).snapshot();
    app.world_mut().entity_mut(follower).remove::<AgentSpeedScale>();
    app.world_mut().entity_mut(marker).insert(Transform::from_xyz(-9.0, 0.0, 0.0));
    app.world_mut().entity_mut(pooled).insert(Disabled);
    let undone = app.world_mut().spawn(Agent::new("wolf")).id();
    app.update();
    app.world_mut().entity_mut(pooled).remove::<Disabled>();
    app.update();

    simulation(&app).restore(&snapshot).unwrap();
    simulation(&app).spawn("deer", moonsteer::Vec3::Y * 50.0).unwrap();
    app.world_mut().entity_mut(pooled).insert(AgentTarget::Point(Vec3::Z * 9.0));
    play(&mut app, 100);
    assert!(app.world().get_entity(undone).is_err() && place(&app, follower).x < -0.5);
    assert_eq!(
        (get::<AgentSpeedScale>(&app, follower).0, get::<AgentTarget>(&app, follower)),
        (0.2, AgentTarget::Entity(marker))
    );
    assert_eq!(get::<AgentTarget>(&app, pooled), AgentTarget::Point(Vec3::X));
    assert_eq!(behaviours(&mut app), ["deer", "traveller", "traveller"]);
}

#[test]
fn a_save_brings_no_obstacles_that_have_no_entity() {
    let [mut saved, mut fresh] = [(); 2].map(|()| app(SteeringPlugin::in_3d(plain())));
    saved.world_mut().spawn_batch([1.0, 2.0].map(SteeringObstacle::circle));
    saved.update();
    simulation(&fresh).load(&simulation(&saved).save()).unwrap();
    fresh.world_mut().spawn(SteeringObstacle::circle(1.0));
    fresh.update();
    assert_eq!(simulation(&fresh).obstacles().count(), 1);
}

#[test]
fn a_piece_of_level_is_in_for_as_long_as_its_entity_is() {
    let corners =
        [(0.0, 0.0), (20.0, 0.0), (20.0, 20.0), (0.0, 20.0)].map(|(x, y)| moonsteer::Vec3::new(x, y, 3.0));
    let level = moonsteer::Level::new(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]).bake().unwrap();
    let mut app = app(SteeringPlugin::in_3d(plain()));
    let piece = app.world_mut().spawn(LevelPiece { key: 7, level: level.clone() }).id();
    let (start, goal) = (Vec3::new(2.0, 3.0, -2.0), Vec3::new(8.0, 3.0, -2.0));
    let walker = send(&mut app, start, goal);
    play(&mut app, 10);
    app.world_mut().despawn(piece);
    play(&mut app, 200);
    assert!(simulation(&app).level_pieces().next().is_none() && place(&app, walker).distance(start) < 1.0);
    app.world_mut().spawn(LevelPiece { key: 7, level });
    play(&mut app, 200);
    assert!(place(&app, walker).distance(goal) < 0.3);
}

#[test]
fn all_that_the_plugin_does_is_in_a_recording() {
    let (mut app, folder) = (app(SteeringPlugin::in_3d(plain())), tempfile::tempdir().unwrap());
    simulation(&app).record_to(folder.path().join("a")).unwrap();
    let walker = send(&mut app, Vec3::ZERO, Vec3::X * 99.0);
    let rock =
        app.world_mut().spawn((SteeringObstacle::circle(1.0), Transform::from_xyz(5.0, 0.0, 0.0))).id();
    play(&mut app, 50);
    app.world_mut().despawn(rock);
    app.world_mut().entity_mut(walker).insert(AgentTarget::Point(Vec3::Z));
    play(&mut app, 50);
    simulation(&app).stop_recording().unwrap();
    let mut replay = Simulation::builder().replay_file(folder.path().join("a")).unwrap();
    assert_eq!(replay.finish().unwrap().difference, None);
    assert!(replay.simulation().steps() > 100 && replay.simulation().hash() == simulation(&app).hash());
}
