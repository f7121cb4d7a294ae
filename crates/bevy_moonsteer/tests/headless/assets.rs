#![cfg(all(feature = "assets", feature = "meshes"))]

use std::time::Duration;

use bevy_app::TaskPoolPlugin;
use bevy_asset::{AssetApp, AssetPlugin, Assets};
use bevy_math::Quat;
use bevy_math::primitives::{Cuboid, Plane3d};
use bevy_mesh::{Mesh, Mesh3d};

use crate::support::*;

fn wait_for(app: &mut App, is_it: impl Fn(&Event) -> bool) {
    assert!((0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        play(app, 1).iter().any(|message| is_it(&message.event))
    }));
}

#[test]
fn a_pack_loads_and_reloads_through_the_asset_server() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, text: &str| {
        let path = folder.path().join("mod").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    let saying = |word: &str| format!("return brain {{ think = function(me) me:emit('{word}') end }}");
    let said = |word: &'static str| move |event: &Event| matches!(event, Event::Emitted { name, .. } if **name == *word);
    save("../first/behaviours/it.ron", r#"(script: "it")"#);
    save("scripts/brains/it.lua", &saying("one"));
    save("README.md", "Not for the loader.");
    let mut app = app(SteeringPlugin::in_3d(plain()).pack("first").pack("mod"));
    let file_path = folder.path().to_str().unwrap().into();
    let assets = AssetPlugin { file_path, watch_for_changes_override: Some(true), ..Default::default() };
    app.add_plugins((TaskPoolPlugin::default(), assets)).finish();
    app.world_mut().spawn(Agent::new("it"));
    wait_for(&mut app, said("one"));
    save("scripts/brains/it.lua", "return require('lib.new')");
    wait_for(&mut app, |event| matches!(event, Event::ReloadFailed { .. }));
    wait_for(&mut app, said("one"));
    std::fs::create_dir(folder.path().join("mod/scripts/lib")).unwrap();
    save("scripts/lib/new.lua", &saying("two"));
    wait_for(&mut app, said("two"));
}

#[test]
fn agents_wait_for_a_level_of_meshes_and_then_climb_it() {
    let mut app = app(SteeringPlugin::in_3d(plain()));
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default())).init_asset::<Mesh>();
    let cube = app.world().resource::<Assets<Mesh>>().reserve_handle();
    let root = app.world_mut().spawn((LevelMesh, Transform::from_xyz(0.0, 10.0, 0.0))).id();
    let slab = |x, y, length| Transform::from_xyz(x, y, 0.0).with_scale(Vec3::new(length, 0.2, 6.0));
    let ramp = slab(10.0, 1.0, 10.2).with_rotation(Quat::from_rotation_z(0.2f32.atan()));
    for transform in [slab(0.0, 0.0, 10.0), ramp, slab(20.0, 2.0, -10.0)] {
        app.world_mut().spawn((Mesh3d(cube.clone()), transform, ChildOf(root)));
    }
    let entity = send(&mut app, Vec3::new(0.0, 10.0, 0.0), Vec3::new(20.0, 12.0, 0.0));
    play(&mut app, 5);
    assert_eq!(simulation(&app).agent_count(), 0);
    app.world_mut().resource_mut::<Assets<Mesh>>().insert(&cube, Cuboid::from_length(1.0).into()).unwrap();
    play(&mut app, 500);
    assert!(place(&app, entity).distance(Vec3::new(20.0, 12.1, 0.0)) < 0.3, "{}", place(&app, entity));
    app.world_mut().despawn(root);
    app.update();
    assert!(!simulation(&app).has_level());
}

fn app_with_level(meshes: Vec<(Mesh, Transform)>, baked: bool) -> App {
    let mut app = app(SteeringPlugin::in_3d(plain()));
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default())).init_asset::<Mesh>();
    app.world_mut().resource_mut::<LevelSettings>().baked = baked;
    for (mesh, transform) in meshes {
        let handle = app.world_mut().resource_mut::<Assets<Mesh>>().add(mesh);
        app.world_mut().spawn((LevelMesh, Mesh3d(handle), transform));
    }
    app.world_mut().spawn(Agent::new("traveller"));
    play(&mut app, 5);
    app
}

fn floor(size: f32) -> (Mesh, Transform) {
    (Plane3d::new(Vec3::Y, Vec2::splat(size / 2.0)).into(), Transform::default())
}

#[test]
fn a_mesh_with_no_indices_is_part_of_the_level() {
    let block = Mesh::from(Cuboid::from_length(4.0)).with_duplicated_vertices();
    let app = app_with_level(vec![floor(20.0), (block, Transform::from_xyz(5.0, 2.0, 0.0))], false);
    let hit = simulation(&app).cast(moonsteer::Vec3::ZERO, moonsteer::Vec3::X * 9.0, 0.0);
    assert!(hit.is_some_and(|hit| (hit.distance - 3.0).abs() < 0.2), "{hit:?}");
}

#[test]
fn a_baked_level_is_exact() {
    let app = app_with_level(vec![floor(6.03)], true);
    let hit = simulation(&app).cast(moonsteer::Vec3::ZERO, moonsteer::Vec3::X * 9.0, 0.0);
    assert!(hit.is_some_and(|hit| (hit.distance - 3.015).abs() < 1e-4), "{hit:?}");
}

#[test]
fn agents_wait_while_a_mesh_of_the_level_cannot_be_read() {
    let unreadable = Mesh::from(Cuboid::from_length(4.0)).with_removed_attribute(Mesh::ATTRIBUTE_POSITION);
    let app = app_with_level(vec![floor(20.0), (unreadable, Transform::default())], false);
    assert!(!simulation(&app).has_level() && simulation(&app).agent_count() == 0);
}

#[test]
fn a_pack_in_which_nothing_is_listed_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("mod")).unwrap();
    let mut app = app(SteeringPlugin::in_3d(plain()).pack("mod"));
    let assets = AssetPlugin { file_path: folder.path().to_str().unwrap().into(), ..Default::default() };
    app.add_plugins((TaskPoolPlugin::default(), assets)).finish();
    wait_for(
        &mut app,
        |event| matches!(event, Event::ReloadFailed { diagnostics } if diagnostics[0].file() == "mod"),
    );
}
