//! Features that must work together, and how their motion looks.

use moonsteer::{Link, Obstacle, Path, Region, Vec3};

use crate::support::*;

#[test]
fn each_scene_that_pairs_two_features_passes() {
    let ran = moonsteer(format!("{ROOT}/tests/fixtures/together"), &["test", "--seeds", "3"]);
    assert!(ran.code == 0 && ran.out.contains(" 0 failed"), "{}{}", ran.out, ran.err);
}

#[test]
fn a_lone_walker_faces_its_new_way_as_soon_as_it_goes_that_way() {
    for goal in [at(2.0, 30.0), at(-30.0, 9.0), at(30.0, -12.0)] {
        let mut sim = pack(&[]).build().unwrap();
        let id = sim.spawn("walker", Vec3::ZERO).unwrap();
        sim.set_target(id, at(50.0, 0.0)).unwrap();
        run(&mut sim, 1.0);
        sim.set_target(id, goal).unwrap();
        let (mut promptest, turn) = (Vec3::X, sim.agent(id).unwrap().vehicle().turn_rate / 60.0);
        watch(&mut sim, 1.0, |sim| {
            let agent = sim.agent(id).unwrap();
            promptest = promptest.rotate_towards(agent.velocity().normalize(), turn);
            assert!(agent.heading().angle_between(promptest) < 0.12, "{goal} at {}", sim.time());
        });
        let agent = sim.agent(id).unwrap();
        assert!(agent.heading().angle_between(agent.velocity()) < 0.01, "{goal}");
    }
}

#[test]
fn a_bystander_is_moved_no_further_in_a_step_than_the_body_that_is_knocked_into_it() {
    let mut sim = pack(&[]).build().unwrap();
    sim.add_obstacle(Obstacle::Wall { from: at(4.0, -20.0), to: at(4.0, 20.0) }).unwrap();
    let grid =
        |left: f32| (0..36u8).map(move |it| at(left + f32::from(it % 6) * 0.61, f32::from(it / 6) * 0.61));
    let [crowd, shot] = [0.5, -5.0]
        .map(|left| grid(left).map(|place| sim.spawn("walker", place).unwrap()).collect::<Vec<_>>());
    shot.iter().for_each(|&id| sim.push(id, at(24.0, 3.0)).unwrap());
    let mut before: Vec<_> = crowd.iter().map(|&id| position(&sim, id)).collect();
    let mut longest = 0f32;
    watch(&mut sim, 2.0, |sim| {
        for (&id, before) in crowd.iter().zip(&mut before) {
            longest = longest.max(std::mem::replace(before, position(sim, id)).distance(position(sim, id)));
        }
    });
    assert!((0.05..0.45).contains(&longest), "{longest}");
}

#[test]
fn a_hunter_runs_on_to_the_link_that_its_quarry_is_on() {
    let mut sim = pack(&[]).build().unwrap();
    sim.add_obstacle(Obstacle::Polygon { points: rectangle((0.0, -500.0), (30.0, 500.0)) }).unwrap();
    sim.add_link(Link::new("cable", at(-1.0, 0.0), at(31.0, 0.0)).seconds(10.0).arc(2.0)).unwrap();
    let [quarry, hunter] = [-2.0, -16.0].map(|x| sim.spawn("walker", at(x, 0.0)).unwrap());
    sim.set_target(quarry, at(36.0, 0.0)).unwrap();
    sim.set_target(hunter, quarry).unwrap();
    assert_eq!(unreachable(&run(&mut sim, 9.5)), 0);
    assert_eq!(sim.agent(hunter).unwrap().link(), Some("cable"));
}

#[test]
fn room_ends_at_a_wall_or_at_forbidden_ground_and_a_cast_only_at_the_wall() {
    let checks = "
        assert(math.abs(world.room(vec(0, 0), vec(9, 0), 0.5) - 2.5) < 1e-3 and not world.cast(vec(0, 0), vec(9, 0)))
        assert(math.abs(world.room(vec(0, 0), vec(-9, 0), 0.5) - 3.5) < 1e-3)
        assert(not world.room(vec(0, 0), vec(0, 9)) and not world.room(vec(4, 0), vec(9, 0)))
        assert(not world.is_free(vec(4, 0), 0) and world.is_free(vec(6, 0), 0))";
    let brain =
        format!("return brain {{ steer = 'stop', think = function(me) {checks} me:emit('done') end }}");
    let files = [
        ("scripts/brains/it.lua", &*brain),
        ("behaviours/it.ron", r#"(script: "it", costs: { "acid": inf })"#),
    ];
    let (mut sim, _) = lone(pack(&files));
    sim.add_region(Region::new("acid", rectangle((3.0, -1.0), (5.0, 1.0)))).unwrap();
    wall(&mut sim, at(-4.0, -1.0), at(-4.0, 1.0));
    assert!(!emitted(&run(&mut sim, 0.1), "done").is_empty());
}

#[test]
fn a_formation_of_mixed_sizes_files_through_a_gate_facing_forwards() {
    let files = [
        ("behaviours/rider.ron", r#"(extends: "soldier", vehicle: (radius: 0.6, mass: 4, max_force: 40))"#),
        ("behaviours/ogre.ron", r#"(extends: "soldier", vehicle: (radius: 1, mass: 12, max_force: 120))"#),
    ];
    for shape in ["box", "line", "wedge", "column"] {
        let mut sim = pack(&files).build().unwrap();
        [-1.0, 1.0]
            .into_iter()
            .for_each(|side| _ = wall(&mut sim, at(20.0, side * 2.0), at(20.0, side * 50.0)));
        let leader = sim.spawn("sergeant", Vec3::ZERO).unwrap();
        let kinds = ["soldier", "soldier", "rider", "soldier", "rider", "soldier", "ogre"];
        for (number, kind) in (0..32u8).zip(kinds.into_iter().cycle()) {
            let id = sim
                .spawn(kind, at(-2.0 - 2.0 * f32::from(number / 6), 2.0 * f32::from(number % 6) - 5.0))
                .unwrap();
            sim.set_own_value(id, "params.shape", Some(shape.into())).unwrap();
            sim.set_target(id, leader).unwrap();
        }
        sim.set_target(leader, at(99.0, 0.0)).unwrap();
        run(&mut sim, 8.0);
        let mut backwards = Vec::new();
        watch(&mut sim, 40.0, |sim| {
            backwards.push(sim.agents().filter(|agent| agent.heading().x < -0.3).count())
        });
        assert!(sim.agents().all(|agent| agent.position().x > 21.0), "{shape}");
        let (most, all) = (backwards.iter().max().unwrap(), backwards.iter().sum::<usize>());
        assert!(*most <= 5 && all * 100 < 32 * backwards.len(), "{shape}: {most} at once, and {all} in all");
    }
}

#[test]
fn a_slowed_walker_keeps_its_pace_to_the_end() {
    let (mut sim, id) = lone(traveller(0.3));
    sim.add_region(Region::new("tar", rectangle((-9.0, -9.0), (9.0, 9.0))).speed(0.1)).unwrap();
    let least = 2.9 / (0.1 * sim.agent(id).unwrap().vehicle().max_speed);
    sim.set_target(id, at(3.0, 0.0)).unwrap();
    assert_eq!(emitted(&run(&mut sim, f64::from(least) + 1.0), "arrived").len(), 1);
}

#[test]
fn bodies_in_a_crush_do_not_vibrate() {
    for (script, horizon) in [("seek", 0.0), ("seek", 1.0), ("go_to", 0.0), ("go_to", 1.5)] {
        let ron =
            format!(r#"(script: "{script}", vehicle: (radius: 0.3, solid: true, avoid_horizon: {horizon}))"#);
        let mut sim = behaviour(&ron).build().unwrap();
        [-9.0, 9.0].into_iter().for_each(|y| _ = wall(&mut sim, at(10.0, 0.0), at(-2.0, y)));
        for number in 0..100u8 {
            send(
                &mut sim,
                at(-0.7 * f32::from(number / 10), 0.7 * f32::from(number % 10) - 3.1),
                at(9.3, 0.0),
            );
        }
        run(&mut sim, 8.0);
        let mut last: Vec<_> = sim.agents().map(|agent| (agent.position(), Vec3::ZERO, false)).collect();
        let mut shakes = 0;
        watch(&mut sim, 4.0, |sim| {
            for (agent, (place, stride, has_reversed)) in sim.agents().zip(&mut last) {
                let next = agent.position() - *place;
                // One reversal is a bump. Two in a row, of two millimetres or more, are a shake.
                let reverses = next.dot(*stride) < -4e-6;
                shakes += usize::from(reverses && *has_reversed);
                (*place, *stride, *has_reversed) = (agent.position(), next, reverses);
            }
        });
        assert!(shakes < 40, "{script} {horizon}: {shakes}");
    }
}

#[test]
fn a_gap_between_a_wall_and_forbidden_ground_is_taken_only_if_the_middle_of_the_body_stays_clear() {
    let post = Obstacle::Circle { centre: at(0.0, 3.0), radius: 3.0 };
    let flat = rectangle((-4.0, -30.0), (4.0, 0.0));
    let pointed = vec![at(0.0, 0.0), at(-4.0, -30.0), at(4.0, -30.0)];
    let tip = Obstacle::Wall { from: Vec3::ZERO, to: at(0.0, 6.0) };
    let side = Obstacle::Polygon { points: rectangle((-2.0, 0.0), (2.0, 6.0)) };
    for (obstacle, acid) in [(tip, &flat), (post, &flat), (side, &pointed)] {
        for (gap, is_taken) in [(0.1, false), (0.45, false), (0.7, true)] {
            let mut sim = behaviour(r#"(script: "go_to", vehicle: (radius: 0.5), costs: { "acid": inf })"#)
                .build()
                .unwrap();
            sim.add_obstacle(obstacle.clone()).unwrap();
            sim.add_region(Region::new("acid", acid.iter().map(|&it| it - at(0.0, gap)).collect::<Vec<_>>()))
                .unwrap();
            let id = sim.spawn("it", at(-7.0, 0.5)).unwrap();
            let places = journey(&mut sim, id, at(7.0, 0.5));
            assert_eq!(places.iter().all(|place| place.y < 3.0), is_taken, "{obstacle:?} {gap}");
            assert!(
                places.iter().all(|&place| sim.region_at(place + at(0.0, 0.05)).is_none()),
                "{obstacle:?} {gap}"
            );
        }
    }
}

#[test]
fn a_path_that_ends_against_a_wall_is_finished() {
    let (mut sim, id) = lone(behaviour(r#"(script: "follow_path", vehicle: (radius: 0.5))"#));
    wall(&mut sim, at(6.2, -5.0), at(6.2, 5.0));
    sim.add_path("beat", Path::new(vec![Vec3::ZERO, at(6.0, 0.0)])).unwrap();
    sim.set_path(id, Some("beat")).unwrap();
    assert_eq!(emitted(&run(&mut sim, 12.0), "arrived").len(), 1);
    assert!(speed(&sim, id) == 0.0 && sim.agent(id).unwrap().stalled_for() == 0.0);
}

#[test]
fn one_that_goes_to_another_agent_does_not_drive_it_away() {
    for visitor in ["walker", "sergeant", "car"] {
        let mut sim = pack(&[]).build().unwrap();
        let [host, guest] =
            [("walker", 0.0), (visitor, -20.0)].map(|(kind, x)| sim.spawn(kind, at(x, 0.0)).unwrap());
        sim.set_target(host, at(-6.0, 0.0)).unwrap();
        sim.set_target(guest, host).unwrap();
        assert_eq!(emitted(&run(&mut sim, 20.0), "arrived").len(), 2, "{visitor}");
        assert!(position(&sim, host).distance(at(-6.0, 0.0)) < 1.0, "{visitor}: {}", position(&sim, host));
    }
}

#[test]
fn a_crowd_shoves_nobody_into_forbidden_ground() {
    let ron = r#"(script: "go_to", vehicle: (radius: 0.3, solid: true, avoid_horizon: 1.5), costs: { "acid": inf })"#;
    let mut sim = behaviour(ron).build().unwrap();
    for side in [-1.0f32, 1.0] {
        sim.add_region(Region::new("acid", rectangle((-2.0, side * 0.8), (2.0, side * 90.0)))).unwrap();
        for number in 0..16u8 {
            let place = at(side * (4.0 + f32::from(number / 4)), f32::from(number % 4) - 1.5);
            send(&mut sim, place, -place);
        }
    }
    watch(&mut sim, 15.0, |sim| {
        let depth = |place: Vec3| (2.0 - place.x.abs()).min(place.y.abs() - 0.8);
        assert!(sim.agents().all(|agent| depth(agent.position()) < 0.05), "{}", sim.time());
    });
}
