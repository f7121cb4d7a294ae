use moonsteer::{Error, Region, Simulation, Vec3};

use crate::support::*;

/// It lies across the way from the origin to (20, 0), and its nearer end is at y = 5.
fn swamp() -> Region {
    Region::new("swamp", rectangle((6.0, -40.0), (14.0, 5.0)))
}

fn is_wet(place: &Vec3) -> bool {
    (6.3..13.7).contains(&place.x) && place.y < 4.7
}

fn with_costs(costs: &str) -> (Simulation, moonsteer::AgentId) {
    lone(behaviour(&format!(r#"(script: "go_to", vehicle: (radius: 0.3), costs: {{ {costs} }})"#)))
}

#[test]
fn a_region_is_crossed_only_if_that_costs_less_than_going_round() {
    for (cost, own, crosses) in [
        (1.0, "", true),
        (1.3, "", true),
        (1.7, "", false),
        (5.0, r#""swamp": 1"#, true),
        (5.0, r#""bog": 1"#, false),
        (1.0, r#""swamp": inf"#, false),
        (f32::INFINITY, "", false),
    ] {
        let (mut sim, id) = with_costs(own);
        sim.add_region(swamp().cost(cost)).unwrap();
        let places = journey(&mut sim, id, at(20.0, 0.0));
        assert_eq!(places.iter().any(is_wet), crosses, "{cost} {own}");
        assert!(walked(&places) < if crosses { 20.5 } else { 25.0 }, "{cost} {own}: {}", walked(&places));
    }
}

#[test]
fn a_cheap_road_is_worth_a_detour() {
    let (mut sim, id) = with_costs("");
    sim.add_region(Region::new("road", rectangle((-5.0, 4.0), (65.0, 6.0))).cost(0.4)).unwrap();
    let places = journey(&mut sim, id, at(60.0, 0.0));
    assert!(places.iter().filter(|place| (8.0..52.0).contains(&place.x)).all(|place| place.y >= 4.0));
}

#[test]
fn a_forbidden_region_can_be_left_but_not_entered() {
    let (mut sim, id) = with_costs(r#""swamp": inf"#);
    sim.add_region(swamp()).unwrap();
    sim.set_target(id, at(10.0, 0.0)).unwrap();
    assert_eq!((unreachable(&run(&mut sim, 1.0)), position(&sim, id)), (1, Vec3::ZERO));
    sim.set_motion(id, at(7.0, -1.0), Vec3::ZERO).unwrap();
    let places = journey(&mut sim, id, at(20.0, 0.0));
    assert!(places.iter().filter(|place| is_wet(place)).all(|place| place.x < 7.1));
}

#[test]
fn speed_is_scaled_inside_a_region_and_scripts_know_its_name() {
    let source = "return brain { steer = function(me)
        me.memory.region, me.memory.limit = me.region, me.max_speed
        return vec(9, 0)
    end }";
    let (mut sim, id) = lone(brain(source).set("it.vehicle.max_speed", "4"));
    let region = sim.add_region(swamp().speed(0.25)).unwrap();
    run(&mut sim, 4.0);
    let agent = sim.agent(id).unwrap();
    assert_eq!((agent.region(), agent.memory("region")), (Some("swamp"), Some(&"swamp".into())));
    assert_eq!((speed(&sim, id), number(&sim, id, "limit")), (1.0, 1.0));
    assert_eq!(sim.remove_region(region).unwrap().name(), "swamp");
    run(&mut sim, 3.0);
    assert!(speed(&sim, id) > 3.9 && sim.agent(id).unwrap().memory("region").is_none());
    assert!(matches!(sim.remove_region(region), Err(Error::NoSuchRegion(_))));
}

#[test]
fn the_later_of_two_regions_counts_and_makes_a_bridge() {
    let (mut sim, id) = with_costs("");
    sim.add_region(swamp().cost(f32::INFINITY)).unwrap();
    sim.add_region(Region::new("bridge", rectangle((5.0, -3.0), (15.0, -1.0)))).unwrap();
    let places = journey(&mut sim, id, at(20.0, 0.0));
    assert!(walked(&places) < 21.0 && places.iter().filter(|it| is_wet(it)).all(|place| place.y < -1.0));
}

#[test]
fn a_route_changes_when_a_region_comes_or_a_cost_is_tuned() {
    let folder = Folder::with(&[("behaviours/it.ron", r#"(extends: "traveller", costs: { "swamp": 1 })"#)]);
    for is_tuned in [false, true] {
        let builder = Simulation::builder().pack(folder.path());
        let (mut sim, id) = lone(if is_tuned { builder } else { builder.set("it.costs.swamp", "9") });
        sim.set_target(id, at(20.0, 0.0)).unwrap();
        run(&mut sim, 0.2);
        sim.add_region(swamp()).unwrap();
        run(&mut sim, 0.3);
        if is_tuned {
            folder.write("behaviours/it.ron", r#"(extends: "traveller", costs: { "swamp": 9 })"#);
            sim.reload().unwrap();
        }
        assert!(!journey(&mut sim, id, at(20.0, 0.0)).iter().any(is_wet), "{is_tuned}");
    }
}

#[test]
fn a_region_that_makes_no_sense_is_refused() {
    let mut sim = Simulation::builder().build().unwrap();
    let hash = sim.hash();
    for region in [
        swamp().cost(-1.0),
        swamp().cost(f32::NAN),
        swamp().speed(f32::INFINITY),
        swamp().heights(2.0, 1.0),
        Region::new("line", [Vec3::ZERO, Vec3::X]),
        Region::new("lost", [Vec3::ZERO, Vec3::X, Vec3::NAN]),
    ] {
        assert!(matches!(sim.add_region(region), Err(Error::Invalid(_))));
    }
    assert_eq!(sim.hash(), hash);
}
