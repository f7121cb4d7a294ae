//! Tag: keep away from the hounds. The title bar has the keys and the score.
//!
//! The hounds are in `assets/tag`, and reload while it runs.

use bevy::color::palettes::css;
use bevy::prelude::*;
use bevy_moonsteer::moonsteer::{self, Bounds, Edge, Event, Power, Simulation};
use bevy_moonsteer::{
    Agent, AgentOrder, AgentState, AgentTarget, Explained, Steering, SteeringEvent, SteeringGizmos,
    SteeringGizmosPlugin, SteeringObstacle, SteeringPlugin, SteeringSystems,
};

const PIXELS_PER_METRE: f32 = 32.0;
/// The door's middle, when it is shut and when it is open.
const DOOR: [Vec3; 2] = [Vec3::ZERO, Vec3::new(0.0, 130.0, 0.0)];

#[derive(Component)]
struct Runner;

#[derive(Component)]
struct Door;

fn main() -> Result<AppExit, moonsteer::Error> {
    let corner = moonsteer::Vec3::new(19.0, 10.5, 0.0);
    let builder = Simulation::builder().bounds(Bounds::new(-corner, corner, Edge::Solid));
    let simulation = builder.allow(Power::Spawn).allow(Power::Despawn).build()?;
    Ok(App::new()
        .add_plugins(DefaultPlugins)
        .add_plugins((SteeringPlugin::in_2d(simulation, PIXELS_PER_METRE).pack("tag"), SteeringGizmosPlugin))
        .insert_resource(ClearColor(Color::srgb(0.07, 0.09, 0.11)))
        .add_observer(dress)
        .add_systems(Startup, set_up)
        .add_systems(Update, (run_to_click, stun, slide_door, toggle_gizmos).before(SteeringSystems))
        .add_systems(Update, (tint_hounds, show_score).after(SteeringSystems))
        .run())
}

fn set_up(mut commands: Commands) {
    let block =
        |size: Vec2, colour: Srgba| (Sprite::from_color(colour, size), SteeringObstacle::rectangle(size));
    commands.spawn(Camera2d);
    for (x, y, width, height) in
        [(0, 160, 24, 200), (0, -200, 24, 280), (-300, 60, 200, 24), (300, -80, 24, 220)]
    {
        let size = IVec2::new(width, height).as_vec2();
        commands.spawn((block(size, css::SLATE_GRAY), Transform::from_xyz(x as f32, y as f32, 1.0)));
    }
    commands.spawn((Door, block(Vec2::new(12.0, 124.0), css::PERU), Transform::from_translation(DOOR[1])));
    commands.spawn((Agent::new("kennel"), Transform::from_xyz(520.0, 0.0, 0.0)));
    let first_stop = AgentTarget::Point(Vec3::new(-400.0, -100.0, 0.0));
    commands.spawn((
        Runner,
        Explained,
        Agent::new("runner"),
        first_stop,
        Transform::from_xyz(-500.0, 200.0, 0.0),
    ));
}

/// Hounds are spawned by a script, and get their looks here with the rest.
fn dress(added: On<Add, Agent>, agents: Query<&Agent>, mut commands: Commands) -> Result {
    let (colour, size) = match agents.get(added.entity)?.behaviour() {
        "runner" => (css::GOLD, 20.0),
        "kennel" => (css::DARK_RED, 36.0),
        _ => (css::TOMATO, 18.0),
    };
    commands.entity(added.entity).insert(Sprite::from_color(colour, Vec2::splat(size)));
    Ok(())
}

fn run_to_click(
    mouse: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut target: Single<&mut AgentTarget, With<Runner>>,
) {
    let cursor =
        window.cursor_position().and_then(|cursor| camera.0.viewport_to_world_2d(camera.1, cursor).ok());
    if let Some(cursor) = cursor.filter(|_| mouse.just_pressed(MouseButton::Left)) {
        **target = AgentTarget::Point(cursor.extend(0.0));
    }
}

/// Stuns the hounds that are near and in sight, and knocks them back.
fn stun(
    keys: Res<ButtonInput<KeyCode>>,
    runner: Single<&Transform, With<Runner>>,
    mut steering: ResMut<Steering>,
) -> Result {
    if keys.just_pressed(KeyCode::Space) {
        let here = steering.to_sim(runner.translation);
        let simulation = steering.simulation_mut();
        let near = simulation.agents_near(here, 5.0).filter(|agent| agent.has_tag("hound"));
        let seen = near.filter(|hound| simulation.cast(here, hound.position(), 0.0).is_none());
        for (hound, away) in seen.map(|hound| (hound.id(), hound.position() - here)).collect::<Vec<_>>() {
            simulation.set_state(hound, "stunned")?;
            simulation.push(hound, away.normalize_or_zero() * 12.0)?;
        }
    }
    Ok(())
}

fn slide_door(keys: Res<ButtonInput<KeyCode>>, mut door: Single<&mut Transform, With<Door>>) {
    if keys.just_pressed(KeyCode::KeyD) {
        door.translation = DOOR[usize::from(door.translation == DOOR[0])];
    }
}

fn toggle_gizmos(keys: Res<ButtonInput<KeyCode>>, mut store: ResMut<GizmoConfigStore>) {
    store.config_mut::<SteeringGizmos>().0.enabled ^= keys.just_pressed(KeyCode::KeyG);
}

fn tint_hounds(mut agents: Query<(&Agent, &AgentState, &mut Sprite), Changed<AgentState>>) {
    for (_, state, mut sprite) in agents.iter_mut().filter(|(agent, ..)| agent.behaviour() == "hound") {
        sprite.color = if state.get() == Some("stunned") { css::LIGHT_BLUE } else { css::TOMATO }.into();
    }
}

fn show_score(
    mut events: MessageReader<SteeringEvent>,
    mut tags: Local<usize>,
    order: Single<&AgentOrder, With<Runner>>,
    mut window: Single<&mut Window>,
) {
    let is_tag = |event: &Event| matches!(event, Event::Emitted { name, .. } if **name == *"tagged");
    *tags += events.read().filter(|message| is_tag(&message.event)).count();
    let title =
        format!("Tagged {} times | {:?} | click: run, space: stun, D: door, G: gizmos", *tags, *order);
    if window.title != title {
        window.title = title;
    }
}
