use moonsteer::{Event, Obstacle, Simulation, Spawn, Vec3};

use crate::support::*;

fn walker(recipe: &str, vehicle: &str) -> moonsteer::Builder {
    behaviour(&format!(r#"(script: "{recipe}", vehicle: (radius: 0.5, {vehicle}))"#))
}

#[test]
fn agents_exactly_head_on_pick_sides() {
    let mut sim = walker("arrive", "max_speed: 1.5, avoid_horizon: 2").build().unwrap();
    [-5.0, 5.0].into_iter().for_each(|x| _ = send(&mut sim, at(x, 0.0), at(-x, 0.0)));
    assert_eq!(emitted(&watch(&mut sim, 12.0, |sim| assert!(least_gap(sim) >= 1.0)), "arrived").len(), 2);
}

#[test]
fn a_group_sent_to_one_point_settles_round_it() {
    for (count, vehicle) in [
        (8, "solid: true"),
        (8, "solid: true, avoid_horizon: 2"),
        (40, "solid: true"),
        (40, "solid: true, avoid_horizon: 1"),
    ] {
        let mut sim = walker("go_to", vehicle).build().unwrap();
        for angle in (0..count).map(|number| std::f32::consts::TAU * number as f32 / count as f32) {
            send(&mut sim, at(angle.cos(), angle.sin()) * 10.0, Vec3::ZERO);
        }
        run(&mut sim, if count == 8 { 9.0 } else { 20.0 });
        watch(&mut sim, 3.0, |sim| {
            assert!(least_gap(sim) >= 0.95, "{count} {vehicle}");
            assert!(sim.agents().all(|agent| agent.velocity().length() < 0.01), "{count} {vehicle}");
            assert!(
                sim.agents().all(|agent| agent.position().length() < (count as f32).sqrt()),
                "{count} {vehicle}"
            );
        });
    }
}

#[test]
fn a_goal_under_a_bigger_body_is_reached_at_its_edge() {
    for vehicle in ["solid: true", "avoid_horizon: 2"] {
        let giant = [("behaviours/giant.ron", "(vehicle: (radius: 3, solid: true))")];
        let mut sim = walker("go_to", vehicle).pack_from_memory("giant", giant).build().unwrap();
        sim.spawn("giant", Vec3::ZERO).unwrap();
        let id = send(&mut sim, at(9.0, 0.0), Vec3::ZERO);
        assert_eq!(emitted(&run(&mut sim, 12.0), "arrived").len(), 1, "{vehicle}");
        assert!(speed(&sim, id) < 0.01 && position(&sim, id).length() < 4.1, "{vehicle}");
    }
}

#[test]
fn followers_come_to_rest_behind_a_still_leader() {
    let mut sim = walker("follow_leader", "solid: true").build().unwrap();
    let leader = sim.spawn("player", Vec3::ZERO).unwrap();
    for y in -2..=2i8 {
        let id = sim.spawn("it", at(-8.0, f32::from(y) * 2.0)).unwrap();
        sim.set_target(id, leader).unwrap();
    }
    assert_eq!(emitted(&run(&mut sim, 15.0), "arrived"), []);
    watch(&mut sim, 2.0, |sim| assert!(sim.agents().all(|agent| agent.velocity().length() < 0.01)));
}

#[test]
fn an_agent_gets_past_one_that_stands_beside_a_wall() {
    for side in [-1.0, 1.0] {
        for vehicle in ["solid: true, avoid_horizon: 2", "avoid_horizon: 2", "solid: true"] {
            for (stander, off_wall) in [("player", 0.5), ("player", 0.9), ("it", 0.55)] {
                let mut sim = walker("go_to", &format!("max_speed: 1.5, {vehicle}")).build().unwrap();
                sim.add_obstacle(Obstacle::Wall { from: at(-20.0, 0.0), to: at(20.0, 0.0) }).unwrap();
                let standing = sim.spawn(stander, at(0.0, off_wall * side)).unwrap();
                let id = send(&mut sim, at(-5.0, 0.55 * side), at(5.0, 0.55 * side));
                watch(&mut sim, 20.0, |sim| assert!(least_gap(sim) > 0.87));
                assert!(position(&sim, standing).x < 2.0, "{side} {vehicle}: it was driven along");
                assert!(
                    position(&sim, id).x > 4.85,
                    "{side} {vehicle} {stander} {off_wall}: {}",
                    position(&sim, id)
                );
            }
        }
    }
}

#[test]
fn a_player_is_given_way_to_and_never_pushed() {
    let (mut sim, id) = lone(walker("stop", "solid: true, avoid_horizon: 2"));
    let player = sim.spawn("player", Vec3::ZERO).unwrap();
    sim.set_motion(player, at(-6.0, 0.0), at(2.0, 0.0)).unwrap();
    watch(&mut sim, 6.0, |sim| assert!(least_gap(sim) >= 0.9));
    assert!(position(&sim, player).distance(at(6.0, 0.0)) < 1e-3 && position(&sim, id).y.abs() >= 0.9);
}

#[test]
fn a_crowd_presses_nobody_through_a_wall_or_into_another() {
    let mut sim = walker("seek", "solid: true").build().unwrap();
    sim.add_obstacle(Obstacle::Wall { from: at(5.0, -90.0), to: at(5.0, 90.0) }).unwrap();
    (0..100u8).for_each(|number| {
        _ = send(&mut sim, at(-f32::from(number / 10), f32::from(number % 10) - 4.5) * 1.1, at(9.0, 0.0))
    });
    watch(&mut sim, 8.0, |sim| {
        assert!(sim.agents().all(|agent| agent.position().x <= 4.5));
        assert!(least_gap(sim) > 0.95, "{}", least_gap(sim));
    });
}

#[test]
fn solid_bodies_spawned_on_one_spot_spread_out() {
    let mut sim = walker("stop", "solid: true").build().unwrap();
    (0..100).for_each(|_| _ = sim.spawn("it", Vec3::ZERO).unwrap());
    run(&mut sim, 1.0);
    assert!(least_gap(&sim) > 0.98 && sim.agents().all(|agent| agent.position().length() < 12.0));
}

#[test]
fn pushing_at_a_wall_is_a_stall_and_is_reported_once() {
    let mut sim = walker("seek", "").build().unwrap();
    sim.add_obstacle(Obstacle::Wall { from: at(2.0, -9.0), to: at(2.0, 9.0) }).unwrap();
    let id = send(&mut sim, Vec3::ZERO, at(9.0, 0.0));
    assert_eq!(run(&mut sim, 6.0), [Event::Stalled { agent: id }]);
    assert!(sim.agent(id).unwrap().stalled_for() > 4.0);
}

#[test]
fn going_to_and_fro_on_one_spot_is_a_stall() {
    let (mut sim, id) =
        lone(brain("return brain { steer = function(me) return vec(me.position.x < 0 and 4 or -4, 0) end }"));
    assert_eq!(run(&mut sim, 10.0), [Event::Stalled { agent: id }]);
}

#[test]
fn nobody_dodges_a_body_behind_a_wall() {
    let mut sim = walker("go_to", "solid: true, avoid_horizon: 2").build().unwrap();
    wall(&mut sim, at(0.0, -8.0), at(0.0, 8.0));
    let still = send(&mut sim, at(0.6, 0.0), at(0.6, 0.0));
    send(&mut sim, at(-10.0, 0.0), at(-0.6, 0.0));
    watch(&mut sim, 6.0, |sim| assert_eq!(speed(sim, still), 0.0));
}

#[test]
fn each_of_a_block_reaches_its_own_goal_though_the_front_rank_stops_first() {
    let mut sim = walker("go_to", "max_speed: 2, solid: true, avoid_horizon: 1.5").build().unwrap();
    let places = (0..20u8).map(|number| (f32::from(number / 5), f32::from(number % 5)));
    let trips: Vec<_> = places
        .map(|(rank, file)| (at(-5.0 - 2.0 * rank, 1.9 * file), at(8.0 + 1.6 * rank, 1.6 * file)))
        .map(|(from, to)| (send(&mut sim, from, to), to))
        .collect();
    assert_eq!(emitted(&run(&mut sim, 40.0), "arrived").len(), 20);
    assert!(trips.iter().all(|&(id, goal)| position(&sim, id).distance(goal) < 0.25));
}

#[test]
fn a_group_rests_in_a_corner_and_in_a_dead_end() {
    let corner = [at(-20.0, 0.6), at(0.6, 0.6), at(0.6, -20.0)];
    let dead_end = [at(-8.0, 1.2), at(0.6, 1.2), at(0.6, -1.2), at(-8.0, -1.2)];
    for walls in [&corner[..], &dead_end[..]] {
        for vehicle in ["solid: true", "solid: true, avoid_horizon: 1.5"] {
            let mut sim = walker("go_to", &format!("max_speed: 2, {vehicle}")).build().unwrap();
            walls.windows(2).for_each(|ends| _ = wall(&mut sim, ends[0], ends[1]));
            for number in 0..24u8 {
                let from = at(-12.0 - 1.3 * f32::from(number / 4), -1.3 * f32::from(number % 4));
                send(&mut sim, from, Vec3::ZERO);
            }
            assert_eq!(emitted(&run(&mut sim, 50.0), "arrived").len(), 24, "{walls:?} {vehicle}");
            let is_at_rest =
                |sim: &moonsteer::Simulation| sim.agents().all(|it| it.velocity().length() < 0.05);
            watch(&mut sim, 10.0, |sim| assert!(is_at_rest(sim), "{walls:?} {vehicle}"));
        }
    }
}

#[test]
fn avoidance_keeps_most_of_the_flow_through_a_door() {
    let seconds_for_all = |door: f32, horizon: f32, shift: f32| {
        let vehicle = format!("max_speed: 2, radius: 0.3, solid: true, avoid_horizon: {horizon}");
        let mut sim = behaviour(&format!(r#"(script: "go_to", vehicle: ({vehicle}))"#)).build().unwrap();
        for side in [-1.0, 1.0] {
            wall(&mut sim, at(0.0, side * door / 2.0), at(0.0, side * 40.0));
        }
        for number in 0..64u8 {
            let (rank, file) = (f32::from(number / 8), f32::from(number % 8) - 3.4 + shift);
            send(&mut sim, at(-2.0 - rank, file), at(40.0 - 1.5 * rank, 1.5 * file));
        }
        while sim.agents().any(|agent| agent.position().x < 0.0) {
            assert!(sim.time() < 90.0, "a door of {door} m has jammed, with a horizon of {horizon} s");
            sim.step();
        }
        sim.time()
    };
    for door in [1.2, 2.0] {
        // A centimetre at the start changes one crowd's time by a fifth.
        let in_all = |horizon| {
            [0.0, 0.01, 0.02, 0.03].map(|shift| seconds_for_all(door, horizon, shift)).iter().sum::<f64>()
        };
        let share = in_all(0.0) / in_all(1.5);
        assert!(share > 0.75, "{door} m: {share}");
    }
}

#[test]
fn one_that_stops_is_not_swept_away_by_a_knot_of_others() {
    for abreast in 2..=8 {
        let mut sim = Simulation::builder().build().unwrap();
        let mut walk = |from, to| sim.spawn_with(&Spawn::new("walker", from).target(to)).unwrap();
        let first = walk(Vec3::ZERO, at(5.0, 0.0));
        for (row, file) in (1..5).flat_map(|row| (0..abreast).map(move |file| (row, file))) {
            let y = 0.62 * (file as f32 - (abreast - row % 2) as f32 / 2.0 + 0.5);
            walk(at(-0.55 * row as f32, y), at(25.0, y));
        }
        // A wide knot takes a while to part round it.
        let furthest = if abreast < 4 { 5.2 } else { 15.0 };
        watch(&mut sim, 20.0, |sim| assert!(position(sim, first).x < furthest, "{abreast}"));
        assert!(position(&sim, first).distance(at(5.0, 0.0)) < 0.2, "{abreast}");
    }
}
