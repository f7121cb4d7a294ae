use bevy_app::Update;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::reflect::AppTypeRegistry;

use crate::support::*;

#[test]
fn an_order_is_followed_through_components_while_an_obstacle_comes_moves_and_goes() {
    let mut app = app(SteeringPlugin::in_3d(plain()));
    let frame = app.world_mut().spawn(Transform::from_xyz(5.0, 0.0, 0.0).with_scale(Vec3::splat(2.0))).id();
    let block =
        app.world_mut().spawn((SteeringObstacle::rectangle(Vec2::new(1.0, 4.0)), ChildOf(frame))).id();
    let entity = send(&mut app, Vec3::ZERO, on_ground(10.0, 0.0));
    app.world_mut().entity_mut(entity).insert((AgentRoute::default(), AgentDesiredVelocity::default()));
    app.update();
    assert_eq!(get::<AgentOrder>(&app, entity), AgentOrder::Pending);
    play(&mut app, 3);
    assert!(get::<AgentDesiredVelocity>(&app, entity).0.x > 2.0 * get::<AgentVelocity>(&app, entity).0.x);
    let route = get::<AgentRoute>(&app, entity);
    assert!(
        route.corners[0].z.abs() > 4.0
            && route.corners.last() == Some(&on_ground(10.0, 0.0))
            && route.length > 13.0
    );
    play(&mut app, 500);
    assert_eq!(get::<AgentOrder>(&app, entity), AgentOrder::Arrived);

    let is_free = |app: &mut App, x| {
        app.update();
        simulation(app).is_free(moonsteer::Vec3::X * x, 0.1)
    };
    app.world_mut().get_mut::<Transform>(block).unwrap().translation.x = -3.0;
    assert!(is_free(&mut app, 5.0) && !is_free(&mut app, -1.0));
    let snapshot = simulation(&app).snapshot();
    app.world_mut().entity_mut(block).insert(Disabled);
    assert!(is_free(&mut app, -1.0));
    simulation(&app).restore(&snapshot).unwrap();
    assert!(is_free(&mut app, -1.0));
    app.world_mut().entity_mut(block).remove::<Disabled>();
    assert!(!is_free(&mut app, -1.0));
    simulation(&app).restore(&snapshot).unwrap();
    assert!(!is_free(&mut app, -1.0) && simulation(&app).obstacles().count() == 1);
}

const SLEEPER: &str = r#"return brain { start = "walk", states = {
    walk = { steer = { "cruise" } },
    sleep = { lasts = 1, next = "walk" },
    point = { enter = function(me) me.target = vec(3, 4) end } } }"#;

#[derive(Resource, Default)]
struct Seen(Vec<String>);

#[test]
fn a_state_is_set_and_its_changes_are_detected() {
    let mut app = with_brain(SLEEPER);
    let note = |states: Query<&AgentState, Changed<AgentState>>, mut seen: ResMut<Seen>| {
        seen.0.extend(states.iter().filter_map(|state| state.get().map(String::from)));
    };
    app.init_resource::<Seen>().add_systems(Update, note.after(SteeringSystems));
    let entity = app.world_mut().spawn((Agent::new("it"), AgentState::new("sleep"), AgentTarget::None)).id();
    play(&mut app, 100);
    app.world_mut().get_mut::<AgentState>(entity).unwrap().set("point");
    play(&mut app, 10);
    assert_eq!(app.world().resource::<Seen>().0, ["sleep", "walk", "point"]);
    assert_eq!(get::<AgentTarget>(&app, entity), AgentTarget::Point(on_ground(3.0, -4.0)));
}

#[test]
fn an_agent_has_values_and_a_speed_of_its_own() {
    let mut app = with_brain(SLEEPER);
    let agent = Agent::new("it").with(|spawn| spawn.own_value("vehicle.max_speed", 2));
    let entity = app.world_mut().spawn((agent, AgentSpeedScale(0.5))).id();
    let speed = |app: &mut App| {
        play(app, 200);
        get::<AgentVelocity>(app, entity).0.length()
    };
    assert!((speed(&mut app) - 1.0).abs() < 0.01);
    app.world_mut().entity_mut(entity).remove::<AgentSpeedScale>();
    assert!((speed(&mut app) - 2.0).abs() < 0.01);
}

#[test]
fn a_target_may_be_another_agent_or_any_entity() {
    let mut app = app(SteeringPlugin::in_3d(plain()));
    let (flag, player) =
        (app.world_mut().spawn(Transform::IDENTITY).id(), app.world_mut().spawn(Agent::new("player")).id());
    let entity = app.world_mut().spawn(Agent::new("traveller")).id();
    for (other, x) in [(flag, 5.0), (flag, -3.0), (player, 8.0)] {
        app.world_mut().get_mut::<Transform>(other).unwrap().translation.x = x;
        app.world_mut().entity_mut(entity).insert(AgentTarget::Entity(other));
        play(&mut app, 400);
        assert!(
            (place(&app, entity).x - x).abs() < 0.2
                && get::<AgentTarget>(&app, entity) == AgentTarget::Entity(other)
        );
    }
    app.world_mut().entity_mut(entity).remove::<AgentTarget>();
    app.update();
    assert_eq!(get::<AgentOrder>(&app, entity), AgentOrder::Idle);
}

#[test]
fn components_are_reflected() {
    let mut app = app(SteeringPlugin::in_3d(plain()));
    let entity = send(&mut app, Vec3::ZERO, Vec3::X);
    let registry = app.world().resource::<AppTypeRegistry>().read();
    for name in ["Agent", "AgentTarget", "AgentState", "AgentOrder", "AgentVelocity"] {
        let component = registry.get_with_short_type_path(name).unwrap().data::<ReflectComponent>().unwrap();
        assert!(component.reflect(app.world().entity(entity)).is_some(), "{name}");
    }
}
