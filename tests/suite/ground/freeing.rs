//! A body that finds itself inside something comes out on its own side of every wall.

use moonsteer::{Obstacle, Simulation, Vec3};
use proptest::prelude::*;

use crate::support::*;

#[test]
fn a_body_that_is_built_on_or_spawned_inside_carries_on() {
    for delay in [0.0, 0.7] {
        let (mut sim, id) = lone(traveller(0.3));
        sim.set_target(id, at(10.0, 0.0)).unwrap();
        run(&mut sim, delay);
        sim.add_obstacle(Obstacle::Polygon { points: rectangle((-2.0, -2.0), (4.0, 2.0)) }).unwrap();
        let events = run(&mut sim, 10.0);
        assert_eq!((unreachable(&events), emitted(&events, "arrived").len()), (0, 1), "{delay}");
    }
}

#[test]
fn a_body_that_outgrows_its_corridor_stays_in_it_and_walks_out_of_the_end() {
    let wide = ("behaviours/wide.ron", r#"(extends: "traveller", vehicle: (radius: 0.55))"#);
    let mut sim = pack(&[wide]).build().unwrap();
    [-0.5, 0.5].into_iter().for_each(|y| _ = wall(&mut sim, at(-20.0, y), at(8.0, y)));
    let id = sim.spawn("traveller", Vec3::ZERO).unwrap();
    sim.step();
    sim.set_behaviour(id, "wide").unwrap();
    let places = journey(&mut sim, id, at(12.0, 3.0));
    assert!(places.iter().all(|place| place.x > 8.0 || place.y.abs() < 0.5));
}

#[test]
fn a_body_that_is_too_wide_for_its_corridor_does_not_catch_on_the_joints() {
    for vehicle in ["radius: 0.7", "radius: 1.5", "radius: 0.7, avoid_horizon: 1"] {
        let (mut sim, id) = lone(behaviour(&format!(r#"(script: "go_to", vehicle: ({vehicle}))"#)));
        let joint =
            |number: i8, side: f32| at(number.into(), side * if number % 2 == 0 { 0.6 } else { 0.52 });
        for (number, side) in (-12..12).flat_map(|number| [(number, -1.0), (number, 1.0)]) {
            wall(&mut sim, joint(number, side), joint(number + 1, side));
        }
        let places = journey(&mut sim, id, at(18.0, 3.0));
        assert!(places.iter().all(|place| place.x > 12.0 || place.y.abs() < 0.5), "{vehicle}");
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn whatever_lands_on_a_body_in_a_sealed_room_leaves_it_free_in_that_room(
        (x, y) in (7.4..12.6f32, -2.6..2.6f32),
        shapes in prop::collection::vec((-1.0..1f32, -1.0..1f32, 0.2..1.6f32, any::<bool>()), 1..4),
    ) {
        let mut sim = Simulation::builder().build().unwrap();
        room(&mut sim, 0.0);
        let id = sim.spawn("traveller", at(x, y)).unwrap();
        for &(across, up, size, is_round) in &shapes {
            let (x, y) = (x + across, y + up);
            sim.add_obstacle(if is_round {
                Obstacle::Circle { centre: at(x, y), radius: size }
            } else {
                Obstacle::Polygon { points: rectangle((x - size, y - size), (x + size, y + size)) }
            }).unwrap();
        }
        sim.step();
        let place = position(&sim, id);
        prop_assert!((place - at(10.0, 0.0)).abs().max_element() < 3.0, "{place}");
        for (across, up, size, is_round) in shapes {
            let offset = place - at(x + across, y + up);
            prop_assert!(if is_round { offset.length() } else { offset.abs().max_element() } > size, "{place}");
        }
    }
}
