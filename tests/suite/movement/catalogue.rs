//! The shipped recipes, and the faults that others' are known for.

use moonsteer::{Bounds, Edge, Obstacle, Simulation, Space, Value, Vec3};
use proptest::prelude::*;

use crate::support::*;

fn arriver(vehicle: &str, slow_radius: f32, dt: f64, goal: f32) -> (Simulation, moonsteer::AgentId) {
    let ron =
        format!(r#"(script: "arrive", vehicle: ({vehicle}), params: {{ "slow_radius": {slow_radius} }})"#);
    let (mut sim, id) = lone(behaviour(&ron).dt(dt));
    sim.set_target(id, at(goal, 0.0)).unwrap();
    (sim, id)
}

#[test]
fn arrive_does_not_overshoot_with_a_short_slow_radius() {
    let (mut sim, id) = arriver("max_speed: 4, max_force: 2", 2.0, 1.0 / 60.0, 20.0);
    let events = watch(&mut sim, 15.0, |sim| assert!(position(sim, id).x < 20.05));
    assert!(position(&sim, id).x > 19.89);
    assert_eq!(emitted(&events, "arrived").len(), 1);
}

#[test]
fn arrive_comes_to_rest_and_keeps_its_heading_at_a_low_step_rate() {
    let (mut sim, id) = arriver("max_speed: 2, max_force: 10, response_time: 0.04", 2.0, 0.1, 5.0);
    watch(&mut sim, 12.0, |sim| assert_eq!(sim.agent(id).unwrap().heading(), Vec3::X));
    assert!(speed(&sim, id) < 1e-6 && position(&sim, id).x > 4.89);
}

#[test]
fn arrive_ignores_a_small_shift_of_its_target_and_follows_a_large_one() {
    let (mut sim, id) = arriver("", 2.0, 1.0 / 60.0, 3.0);
    run(&mut sim, 4.0);
    let rest = position(&sim, id);
    sim.set_target(id, at(3.05, 0.0)).unwrap();
    assert!(run(&mut sim, 1.0).is_empty() && position(&sim, id).distance(rest) < 1e-5);
    sim.set_target(id, at(4.0, 0.0)).unwrap();
    assert_eq!(emitted(&run(&mut sim, 4.0), "arrived").len(), 1);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn avoid_obstacles_crosses_scattered_ones_without_touching_any(
        stack in prop::sample::select(&["budget", "priority"][..]), max_speed in 2.0..9f32,
        shapes in prop::collection::vec((10.0..30f32, -6.0..6f32, -3.0..3f32, -7.0..7f32, any::<bool>()), 1..7),
    ) {
        let source = format!(r#"return brain {{ steer = {stack} {{ "avoid_obstacles", "arrive" }} }}"#);
        let (mut sim, id) = lone(brain(&source).set("it.vehicle.max_speed", &max_speed.to_string()));
        for (x, y, a, b, is_round) in shapes {
            let circle = Obstacle::Circle { centre: at(x, y), radius: 0.3 + a.abs() * 0.7 };
            sim.add_obstacle(if is_round { circle } else { Obstacle::Wall { from: at(x, y), to: at(x + a, y + b) } }).unwrap();
        }
        sim.set_target(id, at(38.0, 0.0)).unwrap();
        prop_assert_eq!((emitted(&run(&mut sim, 50.0), "arrived").len(), sim.telemetry().corrections), (1, 0));
    }

    #[test]
    fn arrive_never_overshoots_an_approach_that_it_can_stop_for(
        rate in 10.0..240.0f64, mass in 0.2..5f32, force in 2.0..60f32, response in 0.0..1.5f32,
        slow_radius in 0.0..5f32, max_speed in 1.0..20f32, share in 0.0..1f32, spare in 1.02..3f32,
    ) {
        let start = max_speed * share;
        let goal = start * start * mass / force / 2.0 * spare + 0.01;
        let vehicle = format!("max_speed: {max_speed}, max_force: {force}, mass: {mass}, response_time: {response}");
        let (mut sim, id) = arriver(&vehicle, slow_radius, 1.0 / rate, goal);
        sim.set_motion(id, Vec3::ZERO, at(start, 0.0)).unwrap();
        watch(&mut sim, 80.0, |sim| assert!(position(sim, id).x <= goal + 1e-3));
        prop_assert!(position(&sim, id).x > goal - 0.11 && speed(&sim, id) < 1e-4);
    }
}

#[test]
fn two_agents_on_one_spot_part_and_do_so_alike_each_time() {
    let part = || {
        let mut sim = behaviour(
            r#"(script: "separation", vehicle: (max_speed: 2, radius: 0.5), params: { "radius": 2 })"#,
        )
        .build()
        .unwrap();
        (0..2).for_each(|_| _ = sim.spawn("it", at(3.0, 3.0)).unwrap());
        run(&mut sim, 2.0);
        assert!((1.0..10.0).contains(&least_gap(&sim)));
        sim.hash()
    };
    assert_eq!(part(), part());
}

#[test]
fn wander_strays_as_far_at_any_step_rate() {
    let spread = |rate: f64| {
        let mut sim = behaviour(r#"(script: "wander")"#).dt(1.0 / rate).build().unwrap();
        (0..400).for_each(|_| _ = sim.spawn("it", Vec3::ZERO).unwrap());
        run(&mut sim, 3.0);
        (sim.agents().map(|agent| agent.heading().angle_between(Vec3::X).powi(2)).sum::<f32>() / 400.0).sqrt()
    };
    let (slow, fast) = (spread(30.0), spread(240.0));
    assert!((0.3..1.6).contains(&slow) && (slow / fast - 1.0).abs() < 0.25, "{slow} {fast}");
}

#[test]
fn no_speed_takes_a_body_through_a_wall() {
    let (mut sim, id) =
        lone(behaviour(r#"(script: "cruise", vehicle: (max_speed: 30, radius: 0.25))"#).dt(1.0 / 30.0));
    sim.add_obstacle(Obstacle::Wall { from: at(5.0, -50.0), to: at(5.0, 50.0) }).unwrap();
    sim.set_motion(id, at(4.5, 0.0), at(30.0, 0.0)).unwrap();
    watch(&mut sim, 2.0, |sim| assert!(position(sim, id).x <= 4.75));
    assert!(sim.telemetry().corrections > 0);
}

/// Where a recipe has its agent after ten seconds, beside a target that moves from (6, 0) at `velocity`.
fn offset_from_target(
    recipe: &str,
    velocity: Vec3,
    prepare: impl FnOnce(&mut Simulation, moonsteer::AgentId),
) -> Vec3 {
    let (mut sim, id) = lone(behaviour(&format!(r#"(script: "{recipe}")"#)));
    let target = sim.spawn("decoy_wolf", Vec3::ZERO).unwrap();
    sim.set_motion(target, at(6.0, 0.0), velocity).unwrap();
    sim.set_target(id, target).unwrap();
    prepare(&mut sim, target);
    run(&mut sim, 10.0);
    position(&sim, id) - position(&sim, target)
}

#[test]
fn each_recipe_with_a_target_ends_where_it_should() {
    let plain = |recipe, velocity| offset_from_target(recipe, velocity, |_, _| {});
    let north = at(0.0, 2.0);
    assert!(plain("pursue", north).length() < 1.0);
    assert!(plain("flee", Vec3::ZERO).x < -40.0 && plain("evade", at(-1.0, 0.0)).x < -30.0);
    assert!(plain("offset_pursuit", north).distance(at(0.0, -2.0)) < 0.1);
    assert!(plain("follow_leader", north).distance(at(0.0, -2.0)) < 0.1);
    assert!(plain("match_velocity", north).distance(at(-6.0, 0.0)) < 0.4);
    assert!((plain("orbit", Vec3::ZERO).length() - 5.0).abs() < 0.1);
    assert!(
        offset_from_target("interpose", Vec3::ZERO, |sim, target| sim
            .set_target(target, at(6.0, 8.0))
            .unwrap())
        .distance(at(0.0, 4.0))
            < 0.1
    );
    let cover = Obstacle::Circle { centre: at(6.0, 5.0), radius: 1.0 };
    assert!(
        offset_from_target("hide", Vec3::ZERO, |sim, _| _ = sim.add_obstacle(cover).unwrap())
            .distance(at(0.0, 6.9))
            < 0.1
    );
}

/// The sideways speed that a recipe first has, with a target 6 m ahead that crosses northwards.
fn first_sideways_speed(recipe: &str) -> f32 {
    let (mut sim, id) =
        lone(behaviour(&format!(r#"(script: "{recipe}", vehicle: (max_force: 1e4, response_time: 0))"#)));
    let target = sim.spawn("decoy_wolf", Vec3::ZERO).unwrap();
    sim.set_motion(target, at(6.0, 0.0), at(0.0, 3.0)).unwrap();
    sim.set_target(id, target).unwrap();
    sim.step();
    sim.agent(id).unwrap().velocity().y
}

#[test]
fn pursue_and_evade_allow_for_where_the_target_is_going_and_seek_and_flee_do_not() {
    assert_eq!([first_sideways_speed("seek"), first_sideways_speed("flee")], [0.0, 0.0]);
    // It aims a second ahead, at (6, 3).
    assert!((first_sideways_speed("pursue") - 4.0 * at(6.0, 3.0).normalize().y).abs() < 1e-3);
    // It looks ahead for half the time that the two could take to meet, 3/7 s.
    assert!((first_sideways_speed("evade") + 4.0 * at(6.0, 9.0 / 7.0).normalize().y).abs() < 1e-3);
}

#[test]
fn hide_stands_close_behind_a_long_wall() {
    let wall = Obstacle::Wall { from: at(3.0, -30.0), to: at(3.0, 30.0) };
    assert!(
        offset_from_target("hide", Vec3::ZERO, |sim, _| _ = sim.add_obstacle(wall).unwrap())
            .distance(at(-3.9, 0.0))
            < 0.1
    );
}

#[test]
fn hide_passes_over_cover_that_it_cannot_get_behind() {
    let offset = offset_from_target("hide", Vec3::ZERO, |sim, _| {
        sim.add_obstacle(Obstacle::Circle { centre: at(6.0, 5.0), radius: 1.0 }).unwrap();
        let corners = [at(-2.0, -9.0), at(14.0, -9.0), at(14.0, 9.0), at(-2.0, 9.0), at(-2.0, -9.0)];
        for side in corners.windows(2) {
            sim.add_obstacle(Obstacle::Wall { from: side[0], to: side[1] }).unwrap();
        }
    });
    assert!(offset.distance(at(0.0, 6.9)) < 0.1, "{offset}");
}

#[test]
fn interpose_does_not_take_its_target_for_the_second_party() {
    let (mut sim, id) = lone(behaviour(r#"(script: "interpose", params: { "tag": "player" })"#));
    let target = [0.0, 20.0].map(|y| sim.spawn("player", at(5.0, y)).unwrap())[0];
    sim.set_target(id, target).unwrap();
    run(&mut sim, 8.0);
    assert!(position(&sim, id).distance(at(5.0, 10.0)) < 0.1);
}

#[test]
fn orbit_finds_its_circle_from_straight_above() {
    let (mut sim, id) = lone(behaviour(r#"(script: "orbit")"#).space(Space::Volume));
    sim.set_target(id, Vec3::NEG_Z * 10.0).unwrap();
    run(&mut sim, 12.0);
    assert!(
        (position(&sim, id).z + 10.0).abs() < 0.1
            && (position(&sim, id).truncate().length() - 5.0).abs() < 0.1
    );
}

#[test]
fn avoid_agents_keeps_clear_of_a_giant() {
    let (mut sim, id) = lone(pack(&[
        ("scripts/brains/it.lua", r#"return brain { steer = priority { "avoid_agents", "arrive" } }"#),
        ("behaviours/it.ron", r#"(script: "it", vehicle: (max_speed: 1.4))"#),
        ("behaviours/giant.ron", "(vehicle: (radius: 5))"),
    ]));
    sim.spawn("giant", at(15.0, 0.0)).unwrap();
    sim.set_target(id, at(30.0, 0.0)).unwrap();
    assert_eq!(emitted(&watch(&mut sim, 40.0, |sim| assert!(least_gap(sim) > 5.4)), "arrived").len(), 1);
}

#[test]
fn avoid_obstacles_takes_no_wide_detour_from_one_obstacle_to_the_next() {
    let (mut sim, id) = lone(brain(r#"return brain { steer = budget { "avoid_obstacles", "arrive" } }"#));
    sim.add_obstacle(Obstacle::Circle { centre: at(5.0, 1.0), radius: 2.0 }).unwrap();
    sim.add_obstacle(Obstacle::Wall { from: at(12.0, -4.0), to: at(12.0, 6.0) }).unwrap();
    sim.set_target(id, at(16.0, 1.0)).unwrap();
    assert_eq!(
        emitted(&watch(&mut sim, 12.0, |sim| assert!(position(sim, id).y > -7.0)), "arrived").len(),
        1
    );
    assert_eq!(sim.telemetry().corrections, 0);
}

#[test]
fn cruise_coast_and_stop_do_as_they_say() {
    for (recipe, expected) in [("cruise", 4.0), ("coast", 1.5), ("stop", 0.0)] {
        let (mut sim, id) = lone(behaviour(&format!(r#"(script: "{recipe}")"#)));
        sim.set_motion(id, Vec3::ZERO, at(1.5, 0.0)).unwrap();
        run(&mut sim, 2.0);
        assert!((speed(&sim, id) - expected).abs() < 1e-3, "{recipe}");
    }
}

#[test]
fn contain_keeps_a_wanderer_off_the_edge() {
    for space in [Space::Plane, Space::Volume] {
        let bounds = Bounds::new(Vec3::splat(-10.0), Vec3::splat(10.0), Edge::Solid);
        let (mut sim, _) = lone(
            brain(r#"return brain { steer = budget { "contain", "wander" } }"#).bounds(bounds).space(space),
        );
        run(&mut sim, 120.0);
        assert_eq!(sim.telemetry().corrections, 0);
    }
}

#[test]
fn avoid_agents_takes_two_past_each_other_head_on() {
    let mut sim = brain(r#"return brain { steer = budget { "avoid_agents", "arrive" } }"#).build().unwrap();
    for side in [-8.0, 8.0] {
        let id = sim.spawn("it", at(side, 0.0)).unwrap();
        sim.set_target(id, at(-side, 0.0)).unwrap();
    }
    assert_eq!(emitted(&watch(&mut sim, 10.0, |sim| assert!(least_gap(sim) > 0.8)), "arrived").len(), 2);
}

#[test]
fn a_queue_waits_behind_one_who_stands_still() {
    let (mut sim, id) = lone(brain(r#"return brain { steer = priority { "queue", "seek" } }"#));
    sim.spawn("decoy_wolf", at(6.0, 0.0)).unwrap();
    sim.set_target(id, at(20.0, 0.0)).unwrap();
    run(&mut sim, 5.0);
    assert!((3.5..5.05).contains(&position(&sim, id).x), "{}", position(&sim, id));
}

#[test]
fn sight_needs_range_a_cone_and_a_clear_line() {
    let source = r#"local vision = require("lib.vision")
        return brain { think = function(me) me.memory.seen = vision.nearest(me, 10, 1) ~= nil end }"#;
    for (place, expected) in
        [(at(5.0, 1.0), true), (at(11.0, 1.0), false), (at(1.0, 5.0), false), (at(5.0, -1.0), false)]
    {
        let (mut sim, id) = lone(brain(source));
        sim.add_obstacle(Obstacle::Wall { from: at(3.0, 0.0), to: at(3.0, -4.0) }).unwrap();
        sim.spawn("player", place).unwrap();
        sim.step();
        assert_eq!(sim.agent(id).unwrap().memory("seen"), Some(&Value::Bool(expected)), "{place}");
    }
}

#[test]
fn every_shipped_param_has_a_doc_and_every_number_a_range() {
    let listing = Folder::with(&[]).moonsteer("list").out;
    let params: Vec<_> = listing.lines().filter(|line| line.starts_with("      ")).collect();
    assert!(params.len() > 50);
    for line in params {
        let is_number = |word| line.split_whitespace().nth(word).unwrap().parse::<f64>().is_ok();
        assert!(line.ends_with('.') && (!is_number(2) || is_number(3)), "{line}");
    }
}
