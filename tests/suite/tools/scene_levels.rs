//! A scene as a game's level.

use moonsteer::{Event, Obstacle, Power, Simulation, Vec3};

use crate::support::*;

#[test]
fn a_game_plays_a_scene_as_the_command_line_does() {
    for name in ["route_door", "horde", "keep"] {
        let powers = [Power::Spawn, Power::Despawn, Power::Become, Power::Push];
        let builder = powers.into_iter().fold(Simulation::builder(), moonsteer::Builder::allow);
        let mut sim =
            builder.scene(format!("{ROOT}/examples/scenes/{name}.ron")).unwrap().seed(5).build().unwrap();
        run(&mut sim, 5.0);
        let ran = Folder::with(&[]).moonsteer(&format!("run {name} --seed 5 --steps {} --json", sim.steps()));
        assert_eq!(format!("{:016x}", sim.hash()), ran.hash());
    }
}

const YARD: &str = r#"(
    map: "../maps/yard.map",
    obstacles: [Circle(name: "well", centre: (1, 1), radius: 0.2)],
    agents: [(name: "pair", behaviour: "player", count: 2)],
    timeline: [
        (at: 0.1, action: AddObstacle(Circle(name: "cart", centre: (2, 1), radius: 0.2))),
        (at: 0.3, action: RemoveObstacle("cart")),
        (at: 0.5, action: Spawn([(behaviour: "player")])),
        (at: 0.5, action: Despawn("pair")),
    ],
)"#;
const FILES: [(&str, &str); 2] =
    [("scenes/yard.ron", YARD), ("maps/yard.map", "type octile\nheight 2\nwidth 3\nmap\n...\n...\n")];

#[test]
fn a_scenes_names_hold_while_the_game_adds_things_of_its_own() {
    let mut limits = untimed();
    limits.agents = 3;
    let mut sim = Simulation::builder()
        .limits(limits)
        .scene_from_memory("scenes/yard.ron", FILES)
        .unwrap()
        .build()
        .unwrap();
    assert_eq!((sim.map().unwrap().size(), sim.agents_named("pair").unwrap().len()), ((3, 2), 2));
    assert!(sim.agents_named("pear").unwrap_err().to_string().contains("pair"));
    sim.spawn("player", Vec3::ZERO).unwrap();
    let own = wall(&mut sim, Vec3::ZERO, Vec3::X);
    run(&mut sim, 0.2);
    assert!(matches!(sim.obstacle(sim.obstacle_named("cart").unwrap()), Ok(Obstacle::Circle { .. })));
    let events = run(&mut sim, 0.4);
    assert!(sim.obstacles().map(|it| it.0).eq([sim.obstacle_named("well").unwrap(), own]));
    assert!(sim.obstacle_named("cart").is_err());
    assert!(
        matches!(&events[..], [Event::Despawned { .. }, Event::Despawned { .. }, Event::CueFailed { diagnostic, .. }] if diagnostic.line() == Some(8)),
        "{events:?}"
    );
}

#[test]
fn a_scene_that_is_wrong_or_missing_says_where() {
    let refusal = |name, files: &[(&str, &str)]| {
        let builder = Simulation::builder().scene_from_memory(name, files.iter().copied());
        builder.and_then(|builder| builder.build()).unwrap_err().to_string()
    };
    assert!(refusal("scenes/yard.ron", &FILES[..1]).contains("yard.map"));
    assert!(refusal("scenes/lawn.ron", &FILES).contains("no such file"));
    assert!(refusal("a.ron", &[("a.ron", "(\nagents: [(behaviour: \"dear\")])")]).contains("a.ron:2"));
    assert!(Simulation::builder().scene("medow").err().unwrap().to_string().contains("meadow"));
}
