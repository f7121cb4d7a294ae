use moonsteer::{AgentId, Limits, Map, Obstacle, Space, Vec3};
use proptest::prelude::*;

use crate::support::*;

#[test]
fn a_door_is_used_by_those_that_fit_and_by_no_others() {
    for (radius, fits) in [(0.1, true), (0.47, true), (0.52, false)] {
        let (mut sim, id) = lone(traveller(radius));
        room(&mut sim, 1.0);
        sim.set_target(id, at(10.0, 0.0)).unwrap();
        let events = run(&mut sim, 20.0);
        assert_eq!(
            (emitted(&events, "arrived").len(), unreachable(&events)),
            (fits.into(), (!fits).into()),
            "{radius}"
        );
        assert!(fits || (sim.telemetry().corrections == 0 && speed(&sim, id) == 0.0));
        assert!(sim.telemetry().routes <= 3, "it must not replan all the time");
    }
}

#[test]
fn an_unreachable_goal_is_tried_again_when_a_door_opens() {
    let (mut sim, id) = lone(traveller(0.3));
    room(&mut sim, 2.0);
    let door = wall(&mut sim, at(13.0, -1.0), at(13.0, 1.0));
    sim.set_target(id, at(10.0, 0.0)).unwrap();
    assert_eq!(unreachable(&run(&mut sim, 2.0)), 1);
    sim.remove_obstacle(door).unwrap();
    assert_eq!(emitted(&run(&mut sim, 15.0), "arrived").len(), 1);
}

#[test]
fn a_goal_inside_an_obstacle_is_unreachable_and_one_against_it_is_not() {
    for (goal, expected) in [(at(6.0, 0.0), 1), (at(8.05, 0.0), 0)] {
        let (mut sim, id) = lone(traveller(0.4));
        sim.add_obstacle(Obstacle::Circle { centre: at(6.0, 0.0), radius: 2.0 }).unwrap();
        sim.set_target(id, goal).unwrap();
        let events = run(&mut sim, 10.0);
        assert_eq!((unreachable(&events), emitted(&events, "arrived").len()), (expected, 1 - expected));
    }
}

#[test]
fn a_route_is_found_far_from_the_obstacles_and_in_a_volume() {
    let (mut sim, id) = lone(traveller(0.3).space(Space::Volume));
    wall(&mut sim, at(60.0, -4.0), at(60.0, 4.0));
    sim.set_target(id, Vec3::new(120.0, 0.0, 9.0)).unwrap();
    assert_eq!(emitted(&run(&mut sim, 35.0), "arrived").len(), 1);
    assert_eq!(sim.telemetry().corrections, 0);
}

#[test]
fn a_goal_over_a_sphere_is_reached() {
    for (start, goal) in [((0.0, -5.0), (0.0, 5.0)), ((-10.0, 20.0), (0.0, 20.0)), ((-9.0, -3.0), (1.5, 2.0))]
    {
        let (mut sim, id) = lone(traveller(0.4).space(Space::Volume));
        sim.add_obstacle(Obstacle::Circle { centre: Vec3::ZERO, radius: 2.0 }).unwrap();
        sim.set_motion(id, Vec3::new(start.0, 0.0, start.1), Vec3::ZERO).unwrap();
        sim.set_target(id, Vec3::new(goal.0, 0.0, goal.1)).unwrap();
        assert_eq!(emitted(&run(&mut sim, 12.0), "arrived").len(), 1, "{goal:?}");
        assert_eq!(sim.telemetry().corrections, 0, "{goal:?}");
    }
}

#[test]
fn a_body_slides_along_a_corridor_that_it_exactly_fits() {
    let (mut sim, id) = lone(traveller(0.5));
    [-0.5, 0.5].into_iter().for_each(|y| _ = wall(&mut sim, at(-9.0, y), at(9.0, y)));
    sim.set_target(id, at(5.0, 0.0)).unwrap();
    assert_eq!((emitted(&run(&mut sim, 5.0), "arrived").len(), sim.telemetry().corrections), (1, 0));
}

#[test]
fn no_route_goes_through_a_gap_that_is_exactly_as_wide_as_the_body() {
    for radius in [0.25, 0.5, 1.0, 2.0] {
        let (mut sim, id) = lone(traveller(radius));
        room(&mut sim, 2.0 * radius);
        sim.set_target(id, at(10.0, 0.5)).unwrap();
        assert_eq!(unreachable(&run(&mut sim, 0.5)), 1, "{radius}");
    }
}

#[test]
fn a_moving_goal_is_caught_with_few_searches() {
    let (mut sim, id) = lone(traveller(0.3));
    wall(&mut sim, at(5.0, -30.0), at(5.0, 20.0));
    let quarry = sim.spawn("decoy_wolf", Vec3::ZERO).unwrap();
    sim.set_motion(quarry, at(10.0, 0.0), at(0.0, -1.0)).unwrap();
    sim.set_target(id, quarry).unwrap();
    run(&mut sim, 25.0);
    assert!(position(&sim, id).distance(position(&sim, quarry)) < 1.0 && sim.telemetry().routes < 20);
}

#[test]
fn a_small_budget_delays_routes_and_a_shared_goal_costs_less() {
    let steps_to_answer = |goal: fn(f32) -> Vec3| {
        let mut limits = Limits::default();
        limits.route_work = 300;
        let mut sim = traveller(0.3).limits(limits).build().unwrap();
        room(&mut sim, 1.0);
        for number in (0..40u8).map(f32::from) {
            let id = sim.spawn("it", at(0.0, number / 10.0)).unwrap();
            sim.set_target(id, goal(number)).unwrap();
        }
        while sim.telemetry().routes < 40 {
            sim.step();
        }
        sim.steps()
    };
    let (apart, together) =
        (steps_to_answer(|number| at(8.0 + number / 10.0, 0.0)), steps_to_answer(|_| at(10.0, 0.0)));
    assert!(together > 3 && apart > together * 5 / 4, "{apart} {together}");
}

#[test]
fn every_new_order_is_answered_even_if_it_is_the_last_one_again() {
    let (mut sim, id) = lone(traveller(0.3));
    room(&mut sim, 0.0);
    let mut order = |goal| {
        sim.clear_target(id).unwrap();
        sim.set_target(id, goal).unwrap();
        let events = run(&mut sim, 4.0);
        (unreachable(&events), emitted(&events, "arrived").len())
    };
    assert_eq!([at(10.0, 0.0), at(10.0, 0.0), at(10.5, 0.0)].map(&mut order), [(1, 0); 3]);
    assert_eq!([at(2.0, 0.0); 2].map(&mut order), [(0, 1); 2]);
}

#[test]
fn an_order_that_is_repeated_in_every_step_is_answered_once() {
    for goal in [at(10.0, 0.0), at(2.0, 0.0)] {
        let (mut sim, id) = lone(traveller(0.3));
        room(&mut sim, 0.0);
        let events: Vec<_> = (0..300).flat_map(|_| (sim.set_target(id, goal), step(&mut sim)).1).collect();
        assert_eq!(unreachable(&events) + emitted(&events, "arrived").len(), 1);
    }
}

#[test]
fn a_prisoner_in_a_large_map_is_told_at_once_and_holds_nobody_up() {
    let is_blocked = |x: i32, y: i32| {
        (x - 20).abs().max((y - 20).abs()) == 3 || (x == 100 && (98..103).contains(&y)) || x % 8 + y % 8 == 0
    };
    let cells: Vec<_> = (0..256).flat_map(|y| (0..256).map(move |x| is_blocked(x, y))).collect();
    let mut sim = traveller(0.3).map(Map::new(256, cells)).build().unwrap();
    let orders =
        [((20.5, 20.5), (200.5, 201.5)), ((200.5, 201.5), (20.5, 20.5)), ((98.5, 100.5), (102.5, 100.5))];
    let [.., passer] = orders.map(|(from, to)| {
        let id = sim.spawn("it", at(from.0, from.1)).unwrap();
        sim.set_target(id, at(to.0, to.1)).unwrap();
        id
    });
    let before = sim.save().len();
    assert_eq!(unreachable(&run(&mut sim, 2.0 / 60.0)), 2);
    assert!(speed(&sim, passer) > 0.0 && sim.save().len() < before + 500);
}

#[test]
fn a_change_far_away_makes_no_route_be_planned_again() {
    let (mut sim, id) = lone(traveller(0.3));
    room(&mut sim, 1.0);
    sim.set_target(id, at(10.0, 0.0)).unwrap();
    for _ in 0..5 {
        let door = wall(&mut sim, at(60.0, 0.0), at(61.0, 0.0));
        run(&mut sim, 0.3);
        sim.remove_obstacle(door).unwrap();
        run(&mut sim, 0.3);
    }
    assert_eq!(sim.telemetry().routes, 1);
}

#[test]
fn approach_goes_as_near_as_it_can_and_goes_on_when_a_way_opens() {
    let (mut sim, id) = lone(traveller(0.3).set("it.params.approach", "true"));
    room(&mut sim, 2.0);
    let door = wall(&mut sim, at(13.0, -1.0), at(13.0, 1.0));
    sim.set_target(id, at(11.0, 2.0)).unwrap();
    let events = run(&mut sim, 10.0);
    assert_eq!((unreachable(&events), emitted(&events, "arrived").len()), (1, 0));
    assert!(position(&sim, id).distance(at(11.0, 3.3)) < 0.25 && speed(&sim, id) < 0.01);
    sim.remove_obstacle(door).unwrap();
    assert_eq!(emitted(&run(&mut sim, 10.0), "arrived").len(), 1);
}

#[test]
fn approach_stops_beside_what_a_goal_is_inside() {
    let block = Obstacle::Polygon { points: rectangle((4.0, -30.0), (64.0, 30.0)) };
    for (shape, nearest) in [(Obstacle::Circle { centre: at(9.0, 0.0), radius: 5.0 }, 3.7), (block, 3.7)] {
        let (mut sim, id) = lone(traveller(0.3).set("it.params.approach", "true"));
        sim.add_obstacle(shape).unwrap();
        sim.set_motion(id, at(0.0, 5.0), Vec3::ZERO).unwrap();
        sim.set_target(id, at(6.0, 0.0)).unwrap();
        run(&mut sim, 8.0);
        assert!(position(&sim, id).distance(at(6.0, 0.0)) < 6.0 - nearest + 0.25, "{}", position(&sim, id));
    }
}

#[test]
fn a_distance_that_is_not_yet_known_is_never_given_as_the_straight_one() {
    let body = "local _, left = me:route(vec(10, 0))
        assert(left == math.huge and world.time == 0 or left > 18, left)";
    assert_in_lua(body, |sim| room(sim, 1.0));
}

#[test]
fn route_length_measures_many_goals_at_once_and_keeps_its_answers() {
    let source = "return brain { think = function(me)
        for number = 1, 60 do me.memory['to' .. number] = me:route_length(vec(10, number / 2 - 15)) end
        me.memory.sealed = me:route_length(vec(10, 50)) == math.huge
    end }";
    let (mut sim, id) = lone(brain(source).set("it.vehicle.radius", "0.1"));
    wall(&mut sim, at(5.0, -90.0), at(5.0, 20.0));
    sim.add_obstacle(Obstacle::Circle { centre: at(10.0, 50.0), radius: 2.0 }).unwrap();
    let lengths = |sim: &_| (1..=60).map(|to| number(sim, id, &format!("to{to}"))).collect::<Vec<_>>();
    assert_eq!(unreachable(&run(&mut sim, 3.0 / 60.0)), 0);
    let first = lengths(&sim);
    for (length, to) in first.iter().zip(1u8..) {
        let least = f64::hypot(5.0, 20.0) + f64::hypot(5.0, 35.0 - f64::from(to) / 2.0);
        assert!((least..least + 0.8).contains(length), "{to}: {length} for {least}");
    }
    watch(&mut sim, 2.0, |sim| assert_eq!(lengths(sim), first));
    assert_eq!((sim.agent(id).unwrap().memory("sealed"), sim.telemetry().routes), (Some(&true.into()), 61));
}

#[test]
fn routes_work_far_from_the_origin_and_for_tiny_and_huge_bodies() {
    for (origin, size) in [(at(6000.0, -7000.0), 1.0), (Vec3::ZERO, 0.05), (Vec3::ZERO, 20.0)] {
        let vehicle =
            format!("(radius: {}, max_speed: {}, max_force: {})", 0.4 * size, 4.0 * size, 8.0 * size);
        let mut sim = behaviour(&format!(r#"(script: "go_to", vehicle: {vehicle})"#)).build().unwrap();
        for (from, to) in [(-50.0, 2.0), (2.7, 5.0), (6.0, 50.0)] {
            wall(&mut sim, origin + at(5.0, from) * size, origin + at(5.0, to) * size);
        }
        let id = sim.spawn("it", origin).unwrap();
        let way = walked(&journey(&mut sim, id, origin + at(10.0, 0.0) * size)) / size;
        assert!((12.5..16.5).contains(&way), "{size}: {way}");
    }
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn among_scattered_obstacles_a_traveller_arrives_or_is_told_that_it_cannot(
        radius in 0.1..0.8f32,
        shapes in prop::collection::vec((4.0..26f32, -12.0..12f32, -3.0..3f32, -3.0..3f32, 0..3u8), 5..40),
    ) {
        let (mut sim, id) = lone(traveller(radius));
        for (x, y, a, b, kind) in shapes {
            let (middle, reach) = (at(x, y), at(a, b));
            sim.add_obstacle(match kind {
                0 => Obstacle::Circle { centre: middle, radius: a.abs() * 0.7 },
                1 => Obstacle::Wall { from: middle - reach, to: middle + reach },
                _ => Obstacle::Polygon { points: vec![middle - reach, middle + at(b, -a) / 2.0, middle + reach] },
            }).unwrap();
        }
        sim.set_target(id, at(30.0, 0.0)).unwrap();
        prop_assert_eq!(emitted(&run(&mut sim, 40.0), "arrived").len(), 1);
    }
}

/// Needs the Moving AI maps, each with its `-even-1.scen`, in the folder that `MAPS` names.
#[test]
#[ignore = "needs the Moving AI benchmark maps"]
fn every_benchmark_trip_is_made_and_is_nearly_the_shortest() {
    let folder = std::path::PathBuf::from(std::env::var("MAPS").unwrap());
    let maps: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().unwrap() == "map")
        .collect();
    let mut are_all_short = !maps.is_empty();
    for path in maps {
        let text = std::fs::read_to_string(&path).unwrap();
        let rows: Vec<_> = text.lines().skip(4).map(str::as_bytes).collect();
        let blocked: Vec<_> = rows.concat().iter().map(|cell| b"@OTW".contains(cell)).collect();
        let mut sim = traveller(0.3).map(Map::new(rows[0].len(), blocked.clone())).build().unwrap();
        let scenario =
            std::fs::read_to_string(path.to_string_lossy().replace(".map", "-even-1.scen")).unwrap();
        let trip = |line: &str| {
            let numbers: Vec<f32> =
                line.split_whitespace().skip(4).map(|word| word.parse().unwrap()).collect();
            let id = sim.spawn("it", at(numbers[0] + 0.5, numbers[1] + 0.5)).unwrap();
            sim.set_target(id, at(numbers[2] + 0.5, numbers[3] + 0.5)).unwrap();
            (id, position(&sim, id), 0.0, numbers[4])
        };
        let mut trips: Vec<(AgentId, Vec3, f32, f32)> = scenario.lines().skip(1).map(trip).collect();
        let events = watch(&mut sim, 90.0, |sim| {
            for (id, last, walked, _) in &mut trips {
                *walked += std::mem::replace(last, position(sim, *id)).distance(*last);
                assert!(!blocked[last.y as usize * rows[0].len() + last.x as usize]);
            }
        });
        assert_eq!(emitted(&events, "arrived").len(), trips.len(), "{path:?}");
        let ratios = |least: f32| trips.iter().filter(move |trip| trip.3 > least).map(|trip| trip.2 / trip.3);
        let (mean, worst) =
            (ratios(0.0).sum::<f32>() / ratios(0.0).count() as f32, ratios(5.0).fold(0.0, f32::max));
        println!(
            "{path:?}: {} trips, mean {mean:.3}, worst {worst:.3}, {} corrections",
            trips.len(),
            sim.telemetry().corrections
        );
        are_all_short &= mean <= 0.975 && worst <= 1.01 && sim.telemetry().corrections == 0;
    }
    assert!(are_all_short);
}
