//! Bodies with a turning circle, and bodies that cannot stop.

use moonsteer::{AgentId, Path, Simulation, Space, Vec3};
use proptest::prelude::*;

use crate::support::*;

fn driver(recipe: &str, vehicle: &str) -> moonsteer::Builder {
    behaviour(&format!(r#"(script: "{recipe}", vehicle: (radius: 1, turning_radius: 4, {vehicle}))"#))
}

fn heading(sim: &Simulation, id: AgentId) -> Vec3 {
    sim.agent(id).unwrap().heading()
}

/// Negative in reverse.
fn way_on(sim: &Simulation, id: AgentId) -> f32 {
    sim.agent(id).unwrap().velocity().dot(heading(sim, id))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_script_or_neighbour_makes_a_body_slide_or_turn_inside_its_circle(
        circle in 1.0..12f32, reverse_speed in prop::sample::select(&[0.0, 2.0][..]), seed in 0..99u64,
    ) {
        let script = "return brain { steer = function(me, _, _, own)
          if not own.wish or math.random() < 0.03 then
            own.wish = rotate(vec(math.random() * 9, 0), math.random() * 7) - me.position / 4
            me:face(rotate(vec(1, 0), math.random() * 7))
          end
          return own.wish
        end }";
        let mut builder = brain(script).seed(seed).set("it.vehicle.avoid_horizon", "2");
        for (key, value) in [("turning_radius", circle), ("reverse_speed", reverse_speed)] {
            builder = builder.set(&format!("it.vehicle.{key}"), &value.to_string());
        }
        let (mut sim, ids) = row::<5>(builder);
        let mut last = ids.map(|id| (position(&sim, id), heading(&sim, id)));
        watch(&mut sim, 10.0, |sim| {
            for (id, last) in ids.into_iter().zip(&mut last) {
                let (was_at, faced) = std::mem::replace(last, (position(sim, id), heading(sim, id)));
                let moved = last.0 - was_at;
                assert!(faced.cross(last.1).length() <= moved.length() / circle * 1.02 + 1e-5);
                assert!(moved.cross(last.1).length() < 1e-4);
                assert!(way_on(sim, id) >= -reverse_speed - 1e-4);
            }
        });
        prop_assert!(ids.iter().any(|&id| heading(&sim, id).x < 0.99));
    }

    #[test]
    fn a_goal_is_reached_from_anywhere_with_or_without_a_reverse_gear(
        recipe in prop::sample::select(&["go_to", "arrive"][..]), x in -9.0..9f32, y in -9.0..9f32,
        reverse_speed in prop::sample::select(&[0, 2][..]), max_speed in 2.0..15f32,
    ) {
        let (mut sim, id) = lone(driver(recipe, &format!("reverse_speed: {reverse_speed}, max_speed: {max_speed}")));
        let places = journey(&mut sim, id, at(x, y));
        prop_assert!(position(&sim, id).distance(at(x, y)) < 0.2 && walked(&places) < 50.0);
    }
}

#[test]
fn a_goal_inside_the_circle_is_reached_by_a_loop_or_more_shortly_by_reversing() {
    let metres = |vehicle| {
        let (mut sim, id) = lone(driver("go_to", vehicle));
        walked(&journey(&mut sim, id, at(0.5, 2.5)))
    };
    let (looping, reversing) = (metres(""), metres("reverse_speed: 2"));
    assert!((15.0..35.0).contains(&looping) && reversing < 15.0, "{looping} {reversing}");
}

#[test]
fn it_backs_out_of_a_dead_end_without_touching_it() {
    for half_width in [1.6, 2.5, 3.5] {
        let (mut sim, id) = lone(driver("go_to", "reverse_speed: 2, max_speed: 8"));
        let corners =
            [at(-14.0, half_width), at(3.0, half_width), at(3.0, -half_width), at(-14.0, -half_width)];
        corners.windows(2).for_each(|ends| _ = wall(&mut sim, ends[0], ends[1]));
        journey(&mut sim, id, at(-25.0, 14.0));
        assert!(sim.time() < 30.0 && sim.telemetry().corrections == 0, "{half_width}: {}", sim.time());
    }
}

#[test]
fn it_slows_for_a_corner() {
    let (mut sim, id) = lone(driver("go_to", "reverse_speed: 2, max_speed: 16, max_force: 8"));
    for inset in [-4.0, 4.0] {
        wall(&mut sim, at(-5.0, inset), at(70.0 - inset, inset));
        wall(&mut sim, at(70.0 - inset, inset), at(70.0 - inset, 70.0));
    }
    wall(&mut sim, at(-5.0, -4.0), at(-5.0, 4.0));
    let places = journey(&mut sim, id, at(70.0, 65.0));
    let speed_near = |place: Vec3| {
        let nearest = places.windows(2).min_by(|a, b| a[0].distance(place).total_cmp(&b[0].distance(place)));
        nearest.map(|pair| pair[0].distance(pair[1]) * 60.0).unwrap()
    };
    assert!(speed_near(at(35.0, 0.0)) > 15.0 && (2.0..9.0).contains(&speed_near(at(68.0, 2.0))));
    assert_eq!(sim.telemetry().corrections, 0);
}

/// Anticlockwise round the origin.
fn ring_road(sim: &mut Simulation, radius: f32) {
    let angles = (0..24u8).map(|corner| std::f32::consts::TAU * f32::from(corner) / 24.0);
    let points: Vec<_> = angles.map(|angle| at(angle.sin(), -angle.cos()) * radius).collect();
    sim.add_path("ring", Path::new(points).looped(true).radius(2.0)).unwrap();
}

fn put_on_ring(sim: &mut Simulation, behaviour: &str, place: Vec3) -> AgentId {
    let id = sim.spawn(behaviour, place).unwrap();
    sim.set_path(id, Some("ring")).unwrap();
    id
}

#[test]
fn a_car_keeps_to_a_track() {
    let mut sim = pack(&[]).build().unwrap();
    ring_road(&mut sim, 15.0);
    let id = put_on_ring(&mut sim, "car", at(0.0, -15.0));
    run(&mut sim, 3.0);
    watch(&mut sim, 20.0, |sim| {
        assert!((position(sim, id).length() - 15.0).abs() < 2.0 && speed(sim, id) > 6.0)
    });
}

#[test]
fn a_car_overtakes_a_slower_one_without_touching_it() {
    let mut sim =
        pack(&[("behaviours/slow.ron", r#"(extends: "car", vehicle: (max_speed: 6))"#)]).build().unwrap();
    ring_road(&mut sim, 60.0);
    let slow = put_on_ring(&mut sim, "slow", at(0.0, -60.0));
    let fast = put_on_ring(&mut sim, "car", at(-12.0, -59.0));
    watch(&mut sim, 12.0, |sim| assert!(least_gap(sim) > 2.0));
    assert!(position(&sim, slow).cross(position(&sim, fast)).z > 0.0);
}

#[test]
fn a_body_with_a_least_speed_never_stops_but_can_be_slowed_by_its_script() {
    for (circle, max_speed) in [(0, 9), (5, 9), (5, 5)] {
        let vehicle = format!("max_speed: {max_speed}, min_speed: 5, turning_radius: {circle}");
        let (mut sim, id) = lone(behaviour(&format!(r#"(script: "arrive", vehicle: ({vehicle}))"#)));
        sim.set_target(id, at(20.0, 9.0)).unwrap();
        run(&mut sim, 1.5);
        assert_eq!(said(&watch(&mut sim, 20.0, |sim| assert!(speed(sim, id) > 4.99))), "arrived");
        assert!(position(&sim, id).distance(at(20.0, 9.0)) < 20.0, "{vehicle}");
    }
    let slowed = r#"return brain { think = function(me) me.speed_scale = 0.25 end, steer = "cruise" }"#;
    let (mut sim, id) = lone(brain(slowed).set("it.vehicle.min_speed", "3"));
    run(&mut sim, 2.0);
    assert!((speed(&sim, id) - 1.0).abs() < 0.01);
}

#[test]
fn in_a_volume_up_leans_into_a_turn_and_comes_level_after_it() {
    for (space, leans) in [(Space::Volume, true), (Space::Plane, false)] {
        let (mut sim, id) = lone(driver("seek", "max_speed: 6, min_speed: 5").space(space));
        sim.set_motion(id, Vec3::ZERO, at(6.0, 0.0)).unwrap();
        sim.set_target(id, at(-500.0, 20.0)).unwrap();
        run(&mut sim, 1.0);
        let pose = sim.agent(id).unwrap().pose();
        assert_eq!(pose.up.dot(Vec3::Z.cross(pose.heading)) > 0.3, leans, "{pose:?}");
        assert!(pose.up.is_normalized() && pose.up.dot(pose.heading).abs() < 1e-3);
        run(&mut sim, 8.0);
        assert!(sim.agent(id).unwrap().pose().up.z > 0.999);
    }
}

#[test]
fn settings_that_contradict_each_other_are_refused_where_they_are_written() {
    for (vehicle, cause) in [
        ("max_speed: 3,\n min_speed: 5", "`min_speed` is 5, above `max_speed`, which is 3"),
        ("reverse_speed: 2,\n min_speed: 1", "cannot have a `reverse_speed`"),
        ("turn_rate: 0,\n turning_radius: 2", "`turn_rate` cannot be 0"),
        ("mass: 1,\n turning_radius: -1", "turning_radius"),
    ] {
        let error = behaviour(&format!("(script: \"seek\", vehicle: ({vehicle}))")).build().err().unwrap();
        assert!(error.to_string().contains("it.ron:2") && error.to_string().contains(cause), "{error}");
    }
    let scene = "(agents: [(behaviour: \"fighter\",\n set: { \"vehicle.max_speed\": 9 })])";
    let ran = Folder::with(&[("slow.ron", scene)]).moonsteer("run slow.ron");
    assert!(
        ran.code == 1 && ran.err.contains("slow.ron:2") && ran.err.contains("above `max_speed`"),
        "{ran:?}"
    );
}

#[test]
fn a_goal_that_is_all_but_dead_ahead_is_not_overshot() {
    for (aside, dt) in [(0.0, 1.0 / 60.0), (0.01, 1.0 / 60.0), (0.3, 0.1), (4.0, 0.1)] {
        let (mut sim, id) = lone(driver("go_to", "max_speed: 14").dt(dt));
        assert!(walked(&journey(&mut sim, id, at(12.0, aside))) < 13.5, "{aside}");
    }
}

#[test]
fn a_vehicle_that_is_making_room_is_not_stalled() {
    let mut sim = pack(&[]).build().unwrap();
    let id = sim.spawn("boat", Vec3::ZERO).unwrap();
    journey(&mut sim, id, at(0.0, 4.5));
    assert_eq!(sim.telemetry().stalls, 0);
}

/// A car that stands at `place`, and faces `angle`.
fn park(sim: &mut Simulation, place: Vec3, angle: f32) -> AgentId {
    let id = sim.spawn("car", place).unwrap();
    sim.set_motion(id, place, at(angle.cos(), angle.sin()) * 1e-1).unwrap();
    id
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_car_gets_round_one_that_it_is_touching(angle in -3.1..3.1f32, x in -9.0..9f32, y in 5.0..9f32) {
        let mut sim = pack(&[]).build().unwrap();
        let (id, parked) = (park(&mut sim, Vec3::ZERO, angle), park(&mut sim, at(0.0, 2.06), 0.0));
        journey(&mut sim, id, at(x, y));
        prop_assert!(sim.time() < 40.0 && position(&sim, parked).distance(at(0.0, 2.06)) < 0.2);
    }

    #[test]
    fn a_car_parks_in_a_narrow_bay_from_any_start(angle in -3.1..3.1f32, x in -0.4..0.4f32, y in -4.0..0.6f32) {
        let mut sim = pack(&[]).build().unwrap();
        let corners = [at(-1.5, 0.0), at(-1.5, 4.5), at(1.5, 4.5), at(1.5, 0.0)];
        corners.windows(2).for_each(|ends| _ = wall(&mut sim, ends[0], ends[1]));
        let id = park(&mut sim, at(x, y), angle);
        journey(&mut sim, id, at(0.0, 2.5));
        prop_assert!(sim.time() < 60.0);
    }
}

#[test]
fn a_fast_car_brakes_for_a_walker_who_has_no_room_to_get_clear() {
    let mut sim = pack(&[]).build().unwrap();
    for y in [-1.5, 1.5] {
        wall(&mut sim, at(-60.0, y), at(60.0, y));
    }
    let (car, walker) = (park(&mut sim, at(-30.0, 0.0), 0.0), sim.spawn("walker", Vec3::ZERO).unwrap());
    sim.set_target(car, at(30.0, 0.0)).unwrap();
    watch(&mut sim, 20.0, |sim| assert!(least_gap(sim) > 1.31 || speed(sim, car) < 7.0));
    assert!(position(&sim, car).x > 29.8 && position(&sim, walker).x < 8.0);
}
