//! What scripts and games are told about routes and orders is true.

use moonsteer::{AgentId, Event, Link, Obstacle, ObstacleOptions, Order, Region, Simulation, Value, Vec3};

use crate::support::*;

/// It measures the way to `memory.goal` in each step.
const MEASURER: &str =
    "return brain { think = function(me) me.memory.metres = me:route_length(me.memory.goal) end }";

fn measurer() -> (Simulation, AgentId) {
    let (mut sim, id) = lone(brain(MEASURER));
    wall(&mut sim, at(20.0, -9.0), at(20.0, 9.0));
    (sim, id)
}

fn measure(sim: &mut Simulation, id: AgentId, goal: Vec3) -> Option<f64> {
    sim.set_memory(id, "goal", Some(goal.into())).unwrap();
    run(sim, sim.dt());
    sim.agent(id).unwrap().memory("metres").and_then(Value::as_number)
}

fn true_length(sim: &Simulation, id: AgentId, goal: Vec3) -> f64 {
    sim.agent(id).unwrap().find_route(goal).map_or(f64::INFINITY, |route| route.length.into())
}

fn is_within(share: f64, answer: f64, truth: f64) -> bool {
    answer == truth || (answer / truth - 1.0).abs() <= share
}

#[test]
fn goals_that_are_measured_in_turn_each_get_their_own_length() {
    let fence =
        [at(39.8, -2.0), at(38.0, -2.0), at(38.0, -6.0), at(42.0, -6.0), at(42.0, -2.0), at(40.2, -2.0)];
    let sets = [
        vec![at(40.0, 4.0), at(40.0, -4.0)],
        vec![at(40.0, -4.0), at(40.0, 4.0)],
        vec![at(30.0, 3.0), at(30.0, -3.0)],
        vec![at(30.0, 0.0), at(34.0, 0.0), at(31.0, 2.0)],
    ];
    for (goals, steps_each) in sets.iter().flat_map(|goals| [(goals, 1), (goals, 30)]) {
        let (mut sim, id) = measurer();
        fence.windows(2).for_each(|ends| _ = wall(&mut sim, ends[0], ends[1]));
        for (round, &goal) in (0..4).flat_map(|round| goals.iter().map(move |goal| (round, goal))) {
            let truth = true_length(&sim, id, goal);
            for answer in (0..steps_each).map(|_| measure(&mut sim, id, goal)) {
                let is_right = answer.map_or(round == 0, |answer| is_within(0.01, answer, truth));
                assert!(is_right, "{goal} in round {round}: {answer:?}, and not {truth}");
            }
        }
    }
}

#[test]
fn a_goal_on_the_move_keeps_an_answer_and_few_routes() {
    for stride in [0.02, 0.1, 0.5] {
        let (mut sim, id) = measurer();
        let (mut unknown, mut save_bytes) = (0, 0);
        for step in 0..1500u16 {
            let goal = at(40.0, 0.0) + Vec3::Y.rotate_z(f32::from(step) * stride / 12.0) * 12.0;
            let truth = true_length(&sim, id, goal);
            match measure(&mut sim, id, goal) {
                Some(answer) => assert!(is_within(0.1, answer, truth), "{stride}: {answer}, and not {truth}"),
                None => unknown += 1,
            }
            save_bytes = save_bytes.max(sim.save().len());
        }
        assert!(unknown < 150 && save_bytes < 12_000, "{stride}: {unknown} unknown, {save_bytes} bytes");
    }
}

#[test]
fn a_goal_that_paces_to_and_fro_behind_a_wall_keeps_an_answer() {
    let asks_once =
        MEASURER.replace("me.memory.metres =", "if not me.memory.goal then return end me.memory.metres =");
    let (mut sim, id) = lone(brain(&asks_once));
    wall(&mut sim, at(2.0, -9.0), at(2.0, 9.0));
    let mut unknown = 0;
    for half_second in 0..60u8 {
        let goal = at(4.0, 4.5 * (f32::from(half_second) / 2.0).sin());
        let truth = true_length(&sim, id, goal);
        match measure(&mut sim, id, goal) {
            // The goal moves up to 2.25 m between two questions.
            Some(answer) => {
                assert!((-0.2..4.5).contains(&(answer - truth)), "{goal}: {answer}, and not {truth}")
            }
            None => unknown += 1,
        }
        sim.set_memory(id, "goal", None).unwrap();
        run(&mut sim, 0.5);
    }
    assert!(unknown < 10, "{unknown}");
}

#[test]
fn no_way_ends_when_the_goal_moves_out_by_however_little() {
    let pen = |sim: &mut Simulation| {
        let corners = rectangle((58.0, -2.0), (62.0, 2.0));
        (0..4).for_each(|side| _ = wall(sim, corners[side], corners[(side + 1) % 4]));
    };
    let rock =
        |sim: &mut Simulation| _ = sim.add_obstacle(Obstacle::Circle { centre: at(60.0, 0.0), radius: 2.0 });
    let lava =
        |sim: &mut Simulation| _ = sim.add_region(Region::new("lava", rectangle((58.0, -2.0), (62.0, 2.0))));
    for trap in [pen, rock, lava] {
        let mut sim = behaviour(r#"(script: "go_to", costs: { "lava": inf })"#).build().unwrap();
        wall(&mut sim, at(20.0, -9.0), at(20.0, 9.0));
        trap(&mut sim);
        let (chaser, owner) =
            (sim.spawn("it", Vec3::ZERO).unwrap(), sim.spawn("player", at(60.5, 0.0)).unwrap());
        sim.set_target(chaser, owner).unwrap();
        assert_eq!(unreachable(&run(&mut sim, 1.0)), 1);
        sim.set_motion(owner, at(63.0, 0.0), Vec3::ZERO).unwrap();
        run(&mut sim, 1.0);
        assert!(matches!(sim.agent(chaser).unwrap().order(), Order::Following(_)));
    }
}

#[test]
fn a_goal_that_moves_about_in_its_pen_is_not_searched_for_again() {
    let (mut sim, id) = lone(traveller(0.3));
    room(&mut sim, 0.0);
    let owner = sim.spawn("player", at(10.0, 0.0)).unwrap();
    sim.set_target(id, owner).unwrap();
    sim.set_motion(owner, at(10.0, 0.0), at(0.0, 0.2)).unwrap();
    assert_eq!(unreachable(&run(&mut sim, 4.0)), 1);
    assert_eq!(sim.telemetry().routes, 1);
}

fn order_after(think: &str, target: Vec3) -> Order {
    let (mut sim, id) = lone(brain(&format!("return brain {{ enter = function(me) {think} end }}")));
    sim.set_target(id, target).unwrap();
    assert_eq!(said(&run(&mut sim, 0.1)), "arrived");
    sim.agent(id).unwrap().order()
}

#[test]
fn arrived_counts_only_at_the_target_and_for_the_order_of_that_moment() {
    assert_eq!(order_after("me:emit('arrived')", at(1.0, 0.0)), Order::Arrived);
    for (think, target) in [
        ("me:emit('arrived')", at(100.0, 0.0)),
        ("me:emit('arrived') me.target = vec(100, 0)", Vec3::ZERO),
        ("me:emit('arrived') me.target = vec(1, 0)", Vec3::ZERO),
    ] {
        assert!(matches!(order_after(think, target), Order::Following(_)), "{think}");
    }
}

#[test]
fn a_script_can_report_that_it_has_come_as_near_as_it_will() {
    assert_eq!(order_after("me:report_arrival(me.target.position)", at(9.0, 0.0)), Order::Arrived);
    assert!(matches!(order_after("me:report_arrival(vec(0, 0))", at(9.0, 0.0)), Order::Following(_)));
}

#[test]
fn the_end_of_a_path_is_not_the_target() {
    let source =
        "return brain { enter = function(me) me.path = { vec(0, 0), vec(3, 0) } end, steer = 'follow_path' }";
    let (mut sim, id) = lone(brain(source));
    sim.set_target(id, at(3.0, 50.0)).unwrap();
    assert_eq!(said(&run(&mut sim, 5.0)), "arrived");
    assert!(matches!(sim.agent(id).unwrap().order(), Order::Following(_)));
}

#[test]
fn a_body_that_is_taken_far_away_is_no_longer_there() {
    let (mut sim, id) = lone(traveller(0.3));
    journey(&mut sim, id, at(3.0, 0.0));
    run(&mut sim, 1.0);
    assert_eq!(sim.agent(id).unwrap().order(), Order::Arrived);
    sim.set_motion(id, at(100.0, 0.0), Vec3::ZERO).unwrap();
    assert!(matches!(sim.agent(id).unwrap().order(), Order::Following(_)));
}

/// The agent has just boarded a ferry through a long wall.
fn on_a_ferry(behaviour: &str) -> (Simulation, AgentId) {
    let mut sim = Simulation::builder().build().unwrap();
    let river = Obstacle::Wall { from: at(20.0, -90.0), to: at(20.0, 90.0) };
    sim.add_obstacle_with(river, ObstacleOptions::default()).unwrap();
    sim.add_link(Link::new("ferry", at(17.0, 0.0), at(23.0, 0.0)).seconds(3.0).both_ways(true)).unwrap();
    let id = sim.spawn(behaviour, Vec3::ZERO).unwrap();
    sim.set_target(id, at(40.0, 0.0)).unwrap();
    while sim.agent(id).unwrap().link().is_none() {
        run(&mut sim, 0.1);
    }
    (sim, id)
}

#[test]
fn a_new_order_on_a_link_is_planned_from_its_end() {
    for (behaviour, goal) in
        [("car", at(40.0, 30.0)), ("traveller", at(40.0, 30.0)), ("traveller", at(5.0, 0.0))]
    {
        let (mut sim, id) = on_a_ferry(behaviour);
        sim.set_target(id, goal).unwrap();
        run(&mut sim, 0.5);
        let Order::Following(route) = sim.agent(id).unwrap().order() else {
            panic!("{behaviour} has no route")
        };
        assert_eq!((route.corners[0], route.corners.last()), (at(23.0, 0.0), Some(&goal)));
        assert_eq!(said(&run(&mut sim, 20.0)), "arrived", "{behaviour}");
    }
}

#[test]
fn going_back_keeps_a_link_left_from_before_the_snapshot_and_drops_one_from_after() {
    for is_before in [true, false] {
        let (mut sim, id) = on_a_ferry("traveller");
        let early = sim.snapshot();
        sim.set_motion(id, Vec3::ZERO, Vec3::ZERO).unwrap();
        let snapshot = if is_before { sim.snapshot() } else { early };
        sim.step();
        sim.restore(&snapshot).unwrap();
        let left = sim.drain_events().filter(|event| matches!(event, Event::LinkLeft { .. }));
        assert_eq!(left.count(), usize::from(is_before));
    }
}
