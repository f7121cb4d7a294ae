//! `lib.formation` and the `soldier` brain.

use moonsteer::{AgentId, Simulation, Vec3};

use crate::support::*;

const SHAPES: [&str; 5] = ["line", "wedge", "ring", "column", "box"];

fn army(shape: &str) -> moonsteer::Builder {
    pack(&[(
        "behaviours/heavy.ron",
        r#"(extends: "soldier", vehicle: (radius: 0.9, mass: 4, max_force: 40))"#,
    )])
    .set("soldier.params.shape", shape)
    .set("heavy.params.shape", shape)
}

fn enlist(sim: &mut Simulation, behaviour: &str, place: Vec3, leader: AgentId) -> AgentId {
    let id = sim.spawn(behaviour, place).unwrap();
    sim.set_target(id, leader).unwrap();
    id
}

fn is_at_rest(sim: &Simulation) -> bool {
    sim.agents().all(|agent| agent.velocity().length() < 0.05)
}

#[test]
fn each_formation_closes_up_when_a_member_goes() {
    for shape in SHAPES {
        let places = |count: u8, despawn: bool| {
            let mut sim = Simulation::builder().set("soldier.params.shape", shape).build().unwrap();
            let leader = sim.spawn("decoy_wolf", Vec3::ZERO).unwrap();
            let squad: Vec<_> =
                (0..count).map(|number| sim.spawn("soldier", at(-8.0, f32::from(number))).unwrap()).collect();
            squad.iter().for_each(|&id| sim.set_target(id, leader).unwrap());
            run(&mut sim, 10.0);
            if despawn {
                sim.despawn(squad[1]).unwrap();
            }
            run(&mut sim, 15.0);
            sim.agents().map(|agent| agent.position()).collect::<Vec<_>>()
        };
        let (closed, fresh) = (places(5, true), places(4, false));
        assert!(
            fresh.iter().all(|slot| closed.iter().any(|place| place.distance(*slot) < 0.1)),
            "{shape}: {closed:?} {fresh:?}"
        );
    }
}

#[test]
fn members_keep_their_order_whatever_their_ids() {
    let mut sim = army("line").build().unwrap();
    let leader = sim.spawn("player", Vec3::ZERO).unwrap();
    let files = [3.0, -7.0, 7.0, -3.0, -5.0, 5.0];
    let squad = files.map(|y| enlist(&mut sim, "soldier", at(-6.0, y), leader));
    let order = |sim: &Simulation| {
        let mut squad = squad;
        squad.sort_by(|&a, &b| position(sim, a).y.total_cmp(&position(sim, b).y));
        squad
    };
    let first = order(&sim);
    watch(&mut sim, 10.0, |sim| assert_eq!(order(sim), first));
    assert!(squad.iter().all(|&id| position(&sim, id).x.abs() < 0.1));
}

#[test]
fn a_box_is_square_and_behind_its_leader() {
    let mut sim = army("box").build().unwrap();
    let leader = sim.spawn("player", Vec3::ZERO).unwrap();
    (0..9u8).for_each(|number| _ = enlist(&mut sim, "soldier", at(-9.0, f32::from(number) - 4.0), leader));
    run(&mut sim, 15.0);
    for slot in (0..9u8).map(|number| at(-1.0 - f32::from(number / 3), f32::from(number % 3) - 1.0) * 1.4) {
        assert!(sim.agents().any(|agent| agent.position().distance(slot) < 0.1), "nobody is at {slot}");
    }
}

#[test]
fn bodies_wider_than_the_spacing_stand_apart() {
    for shape in SHAPES {
        let mut sim = army(shape).build().unwrap();
        let leader = sim.spawn("player", Vec3::ZERO).unwrap();
        for number in 0..9u8 {
            let behaviour = if number % 3 == 0 { "heavy" } else { "soldier" };
            enlist(&mut sim, behaviour, at(-9.0, 2.0 * f32::from(number) - 8.0), leader);
        }
        run(&mut sim, 30.0);
        let bodies: Vec<_> = sim.agents().map(|agent| (agent.position(), agent.vehicle().radius)).collect();
        for (index, (place, radius)) in bodies.iter().enumerate() {
            let is_clear = |other: &(Vec3, f32)| place.distance(other.0) > radius + other.1 + 0.02;
            assert!(bodies[..index].iter().all(is_clear), "{shape}: {bodies:?}");
        }
        assert!(is_at_rest(&sim), "{shape}");
    }
}

#[test]
fn a_formation_squeezes_through_a_gate_and_forms_again() {
    for shape in SHAPES {
        let places = |is_walled: bool| {
            let mut sim = army(shape).build().unwrap();
            if is_walled {
                for side in [-1.0, 1.0] {
                    wall(&mut sim, at(0.0, side), at(0.0, side * 60.0));
                }
            }
            let leader = sim.spawn("sergeant", at(-8.0, 0.0)).unwrap();
            sim.set_target(leader, at(25.0, 0.0)).unwrap();
            (0..10u8).for_each(|y| _ = enlist(&mut sim, "soldier", at(-12.0, f32::from(y) - 4.5), leader));
            run(&mut sim, 45.0);
            let (place, ahead) =
                sim.agent(leader).map(|it| (it.position(), it.heading().truncate())).unwrap();
            let offsets = sim.agents().map(|agent| (agent.position() - place).truncate());
            offsets.map(|offset| at(offset.dot(ahead), ahead.perp_dot(offset))).collect::<Vec<_>>()
        };
        let (open, walled) = (places(false), places(true));
        let is_filled = |slot: &Vec3| walled.iter().any(|place| place.distance(*slot) < 0.2);
        assert!(open.iter().all(is_filled), "{shape}: {open:?} {walled:?}");
    }
}

#[test]
fn a_formation_rests_in_a_lane_that_is_too_narrow_for_it() {
    for (shape, half_width) in SHAPES.into_iter().flat_map(|shape| [(shape, 0.8), (shape, 1.5)]) {
        let mut sim = army(shape).build().unwrap();
        for y in [-half_width, half_width] {
            wall(&mut sim, at(-60.0, y), at(60.0, y));
        }
        let leader = sim.spawn("sergeant", Vec3::ZERO).unwrap();
        sim.set_target(leader, at(10.0, 0.0)).unwrap();
        (0..12u8).for_each(|x| _ = enlist(&mut sim, "soldier", at(-2.0 - f32::from(x), 0.0), leader));
        run(&mut sim, 40.0);
        watch(&mut sim, 5.0, |sim| assert!(is_at_rest(sim), "{shape} {half_width}"));
    }
}

#[test]
fn a_soldier_takes_no_notice_of_other_squads() {
    let places_in_first = |squads: u8| {
        let mut sim = army("box").build().unwrap();
        for x in (0..squads).map(|squad| 50.0 * f32::from(squad)) {
            let leader = sim.spawn("player", at(x, 0.0)).unwrap();
            (0..9u8).for_each(|y| _ = enlist(&mut sim, "soldier", at(x - 4.0, f32::from(y)), leader));
        }
        run(&mut sim, 0.5);
        sim.agents().take(10).map(|agent| agent.position()).collect::<Vec<_>>()
    };
    let (alone, among_many) = (places_in_first(1), places_in_first(50));
    assert!(alone[9].distance(at(-4.0, 8.0)) > 0.2, "it has not set off");
    assert!(alone.iter().zip(among_many).all(|(one, other)| one.distance(other) < 1e-3));
}
