//! What a game asks of the world.

use moonsteer::{
    Axes, FlowField, Link, Map, Obstacle, ObstacleOptions, Order, Region, Simulation, Spawn, Vec3,
};

use crate::support::*;

#[test]
fn casts_and_free_ground_answer_as_they_do_for_scripts() {
    let source = "return brain { think = function(me)
        me.memory.distance, me.memory.normal, me.memory.point = world.cast(me.position, vec(9, 1), 0.5)
    end }";
    let (mut sim, id) = lone(brain(source));
    sim.add_obstacle(Obstacle::Circle { centre: at(6.0, 0.0), radius: 2.0 }).unwrap();
    step(&mut sim);
    let (hit, agent) = (sim.cast(Vec3::ZERO, at(9.0, 1.0), 0.5).unwrap(), sim.agent(id).unwrap());
    assert_eq!(hit.distance, number(&sim, id, "distance") as f32);
    assert_eq!(
        [agent.memory("normal"), agent.memory("point")],
        [Some(&hit.normal.into()), Some(&hit.point.into())]
    );
    assert_eq!(sim.cast(Vec3::ZERO, at(3.9, 0.0), 0.0), None);
    assert!(
        sim.is_free(at(3.4, 0.0), 0.5) && !sim.is_free(at(3.6, 0.0), 0.5) && !sim.is_free(at(6.0, 0.0), 0.0)
    );
    assert_eq!(sim.nearest_free(at(1.0, 1.0), 0.5), Some(at(1.0, 1.0)));
    assert!(sim.nearest_free(at(6.0, 1.0), 0.5).unwrap().distance(at(6.0, 2.5)) < 0.01);
}

#[test]
fn a_route_comes_at_once_and_goes_by_radius_tags_and_links() {
    let mut sim = traveller(0.3).build().unwrap();
    room(&mut sim, 1.0);
    let route = sim.find_route(Vec3::ZERO, at(10.0, 0.0), 0.3).unwrap();
    assert_eq!(route.corners.last(), Some(&at(10.0, 0.0)));
    let places: Vec<_> = [Vec3::ZERO].into_iter().chain(route.corners).collect();
    assert!(places.windows(2).all(|leg| sim.cast(leg[0], leg[1], 0.29).is_none()));
    assert!((walked(&places) - route.length).abs() < 1e-3 && (19.0..23.0).contains(&route.length));
    assert_eq!(sim.find_route(Vec3::ZERO, at(10.0, 0.0), 0.6), None);

    let gate = Obstacle::Wall { from: at(13.0, -0.5), to: at(13.0, 0.5) };
    sim.add_obstacle_with(gate, ObstacleOptions::default().lets_through(["key"])).unwrap();
    let id = sim.spawn_with(&Spawn::new("it", at(15.0, 0.0)).tag("key", true)).unwrap();
    assert_eq!(sim.find_route(at(15.0, 0.0), at(10.0, 0.0), 0.3), None);
    let holder = sim.agent(id).unwrap();
    assert_eq!(holder.find_route(at(10.0, 0.0)).unwrap().corners, [at(10.0, 0.0)]);
    assert!(holder.cast(at(10.0, 0.0), 0.3).is_none() && holder.is_free(at(13.0, 0.0)));

    let link = sim.add_link(Link::new("hatch", at(2.0, 0.0), at(9.0, 0.0))).unwrap();
    let route = sim.find_route(Vec3::ZERO, at(10.0, 0.0), 0.3).unwrap();
    assert_eq!((route.corners[0], route.links), (at(2.0, 0.0), vec![(0, link)]));
}

#[test]
fn agents_near_a_point_are_those_that_are_there_now_nearest_first() {
    let mut sim = Simulation::builder().build().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..3000 {
        let place = at(random.f32(), random.f32()) * 40.0;
        let some = sim.agents().nth(random.usize(..=sim.agent_count())).map(|agent| agent.id());
        match (random.u8(..10), some) {
            (0, Some(id)) => sim.despawn(id).unwrap(),
            (1..5, Some(id)) => sim.set_motion(id, place, place / 4.0).unwrap(),
            _ if round % 700 == 0 => sim.step(),
            (5..8, _) => _ = sim.spawn("player", place).unwrap(),
            _ => {}
        }
        let mut near: Vec<_> =
            sim.agents().filter(|it| it.position().distance_squared(place) <= 36.0).collect();
        near.sort_by(|a, b| {
            a.position().distance_squared(place).total_cmp(&b.position().distance_squared(place))
        });
        assert!(sim.agents_near(place, 6.0).map(|it| it.id()).eq(near.iter().map(|it| it.id())));
    }
    assert_eq!(sim.agents_near(Vec3::ZERO, f32::INFINITY).count(), sim.agent_count());
}

#[test]
fn questions_from_several_threads_change_nothing_that_follows() {
    let play = |asks: bool| {
        let mut sim = Simulation::builder().scene("route_door").unwrap().build().unwrap();
        for round in 0..200 {
            let ask = |radius: f32| {
                let goal = at(round as f32 / 10.0, 3.0);
                let route = sim.find_route(at(-9.0, -2.0), goal, radius);
                (
                    route,
                    sim.agents_near(goal, 20.0).count(),
                    sim.agents().map(|it| it.order()).collect::<Vec<_>>(),
                )
            };
            if asks {
                let radius = 0.05 * 1.5f32.powi(round % 12);
                let [one, other] = std::thread::scope(|scope| {
                    [(); 2].map(|()| scope.spawn(|| ask(radius))).map(|thread| thread.join().unwrap())
                });
                assert_eq!(one, other);
            }
            sim.step();
        }
        sim.hash()
    };
    assert_eq!(play(true), play(false));
}

#[test]
fn nonsense_finds_nothing() {
    let (mut sim, _) = lone(traveller(0.5));
    room(&mut sim, 2.0);
    sim.add_region(Region::new("mud", rectangle((-1.0, -1.0), (1.0, 1.0)))).unwrap();
    sim.add_field("wind", FlowField::new(Vec3::ZERO, 1.0, 1, [Vec3::Y])).unwrap();
    assert_eq!(
        (sim.region_at(Vec3::ZERO).unwrap().name(), sim.field_at("wind", Vec3::ZERO)),
        ("mud", Some(Vec3::Y))
    );
    let points = [Vec3::NAN, Vec3::INFINITY, Vec3::MAX].map(|point| (point, 0.5));
    for (point, radius) in points.into_iter().chain([f32::NAN, -1.0].map(|radius| (Vec3::ZERO, radius))) {
        assert!(sim.cast(point, at(10.0, 0.0), radius).is_none() && !sim.is_free(point, radius));
        assert!(
            sim.find_route(at(10.0, 0.0), point, radius).is_none()
                && sim.nearest_free(point, radius).is_none()
        );
        assert_eq!(sim.agents_near(point, radius).count(), 0);
    }
    assert!(sim.region_at(Vec3::NAN).is_none() && sim.field_at("wind", Vec3::NAN).is_none());
}

/// Each kind of status that the order goes through in `seconds`.
fn statuses(sim: &mut Simulation, id: moonsteer::AgentId, seconds: f64) -> String {
    let kind = |sim: &Simulation| {
        format!("{:?}", sim.agent(id).unwrap().order()).split('(').next().unwrap().to_owned()
    };
    let mut seen = vec![kind(sim)];
    watch(sim, seconds, |sim| seen.push(kind(sim)));
    seen.dedup();
    seen.join(" ")
}

#[test]
fn an_order_can_be_followed_by_polling() {
    let (mut sim, id) = lone(traveller(0.3));
    room(&mut sim, 2.0);
    assert_eq!(statuses(&mut sim, id, 0.1), "Idle");
    sim.set_target(id, at(10.0, 0.0)).unwrap();
    assert_eq!(statuses(&mut sim, id, 0.5), "Pending Following");
    let mut left = f32::INFINITY;
    watch(&mut sim, 3.0, |sim| {
        let Order::Following(route) = sim.agent(id).unwrap().order() else { panic!() };
        let places: Vec<_> = [position(sim, id)].into_iter().chain(route.corners).collect();
        assert!((walked(&places) - route.length).abs() < 0.01 && route.length < left + 0.01);
        assert_eq!(places.last(), Some(&at(10.0, 0.0)));
        left = route.length;
    });
    assert_eq!(statuses(&mut sim, id, 15.0), "Following Arrived");
    sim.load(&sim.save()).unwrap();
    assert_eq!(statuses(&mut sim, id, 0.1), "Arrived");
    sim.set_motion(id, at(8.0, 2.0), Vec3::ZERO).unwrap();
    assert!(statuses(&mut sim, id, 5.0).ends_with("Following Arrived"));

    wall(&mut sim, at(13.0, -1.0), at(13.0, 1.0));
    sim.set_target(id, Vec3::ZERO).unwrap();
    assert_eq!(statuses(&mut sim, id, 1.0), "Pending Unreachable");
    let prey = sim.spawn("player", at(11.0, 2.0)).unwrap();
    sim.set_target(id, prey).unwrap();
    assert_eq!(statuses(&mut sim, id, 5.0), "Following Arrived");
    sim.set_motion(prey, at(8.0, -2.0), Vec3::ZERO).unwrap();
    assert_eq!(statuses(&mut sim, id, 5.0), "Following Arrived");
    sim.despawn(prey).unwrap();
    assert_eq!(statuses(&mut sim, id, 0.1), "Idle");
}

#[test]
fn a_crowd_with_one_goal_all_arrive() {
    let mut sim = Simulation::builder().build().unwrap();
    for number in 0..40 {
        let place = at((number % 8) as f32, (number / 8) as f32) * 1.5;
        sim.spawn_with(&Spawn::new("walker", place).target(at(20.0, 3.0))).unwrap();
    }
    run(&mut sim, 40.0);
    assert_eq!(sim.agents().map(|it| it.order()).collect::<Vec<_>>(), vec![Order::Arrived; 40]);
}

#[test]
fn a_map_may_lie_anywhere_at_any_size_and_its_cells_may_change() {
    let blocked: Vec<_> = (0..25).map(|cell| cell % 5 == 2 && cell / 5 != 4).collect();
    let map = Map::new(5, blocked).origin(at(-100.0, 50.0)).cell(2.0);
    let (from, to) = (map.middle_of(0, 0), map.middle_of(4, 0));
    assert_eq!((from, map.cell_at(to), map.cell_at(at(-100.1, 51.0))), (at(-99.0, 51.0), Some((4, 0)), None));
    let mut sim = traveller(0.5).map(map.clone()).build().unwrap();
    assert_eq!(sim.cast(from, to, 0.0).unwrap().point, at(-96.0, 51.0));
    let id = send(&mut sim, from, to);
    sim.set_cell(2, 4, true).unwrap();
    assert_eq!(statuses(&mut sim, id, 1.0), "Pending Unreachable");
    sim.set_cell(2, 0, false).unwrap();
    assert!(statuses(&mut sim, id, 8.0).ends_with("Following Arrived"));
    sim.set_cell(4, 0, true).unwrap();
    step(&mut sim);
    assert!(sim.is_free(position(&sim, id), 0.5));

    let mut other = traveller(0.5).build().unwrap();
    other.load(&sim.save()).unwrap();
    assert_eq!(other.map(), sim.map());
    assert!(
        sim.set_cell(5, 0, true).is_err() && traveller(0.5).build().unwrap().set_cell(0, 0, true).is_err()
    );
    for bad in [map.clone().cell(0.0), map.clone().cell(f32::NAN), map.origin(Vec3::NAN)] {
        assert!(Simulation::builder().map(bad).build().is_err());
    }
}

#[test]
fn left_handed_axes_keep_a_left_turn_a_left_turn() {
    // Facing along x, Unity's left is +z, and Unreal's is -y.
    assert_eq!([Vec3::Y, Vec3::Z].map(|it| Axes::Y_UP_LEFT_HANDED.to_game(it)), [Vec3::Z, Vec3::Y]);
    let unreal = Axes::Z_UP_LEFT_HANDED.scaled(100.0);
    assert_eq!(unreal.to_sim(Vec3::new(100.0, -200.0, 300.0)), Vec3::new(1.0, 2.0, 3.0));
}
