use moonsteer::{Axes, Bounds, Desire, Edge, Error, NoSuchAgent, Obstacle, Simulation, Value, Vec3};

use crate::support::*;

#[test]
fn a_simulation_can_move_to_another_thread() {
    let (mut sim, id) = lone(behaviour(r#"(script: "cruise")"#).watch(true));
    sim.step();
    assert!(std::thread::spawn(move || (run(&mut sim, 1.0), speed(&sim, id)).1).join().unwrap() > 3.9);
}

#[test]
fn stale_ids_and_wild_numbers_are_errors() {
    let (mut sim, id) = lone(behaviour("()"));
    assert!(matches!(sim.spawn("it", Vec3::NAN), Err(Error::Invalid(_))));
    assert!(
        sim.set_motion(id, Vec3::ZERO, Vec3::INFINITY).is_err() && sim.set_heading(id, Vec3::ZERO).is_err()
    );
    assert!(
        sim.set_memory(id, "x", Some(f64::NAN.into())).is_err() && sim.set_path(id, Some("none")).is_err()
    );
    assert!(sim.add_obstacle(Obstacle::Circle { centre: Vec3::ZERO, radius: -1.0 }).is_err());
    assert_eq!([f64::NAN, -1.0, 1e9].map(|seconds| sim.advance(seconds)), [0, 0, 15]);
    sim.despawn(id).unwrap();
    assert_eq!(sim.despawn(id), Err(NoSuchAgent(id)));
    assert!(
        sim.agent(id).is_err()
            && sim.send(id, "hi", None).is_err()
            && sim.spawn("it", Vec3::ZERO).unwrap() != id
    );
    assert!(
        Simulation::builder().dt(0.0).build().is_err() && Simulation::builder().threads(0).build().is_err()
    );
}

#[test]
fn a_host_moved_agent_ignores_limits_bounds_and_obstacles() {
    let (mut sim, id) = lone(behaviour("()").bounds(Bounds::new(at(-2.0, -2.0), at(2.0, 2.0), Edge::Solid)));
    sim.add_obstacle(Obstacle::Circle { centre: Vec3::X, radius: 0.5 }).unwrap();
    sim.set_motion(id, Vec3::ZERO, at(60.0, 0.0)).unwrap();
    run(&mut sim, 1.0);
    assert!(position(&sim, id).distance(at(60.0, 0.0)) < 1e-3 && sim.agent(id).unwrap().state().is_none());
}

#[test]
fn poses_move_evenly_between_steps_and_do_not_sweep_across_a_wrap() {
    let (mut sim, id) = lone(behaviour(r#"(script: "coast")"#).dt(0.1).bounds(Bounds::new(
        at(-1.0, -1.0),
        at(1.0, 1.0),
        Edge::Wrap,
    )));
    sim.set_motion(id, Vec3::ZERO, Vec3::X).unwrap();
    sim.advance(0.1);
    for _ in 0..300 {
        let before = sim.agent(id).unwrap().pose().position.x;
        sim.advance(0.013);
        assert!(((sim.agent(id).unwrap().pose().position.x - before).rem_euclid(2.0) - 0.013).abs() < 1e-4);
    }
}

#[test]
fn a_rust_recipe_is_tuned_and_stacked_as_a_lua_one_is() {
    let builder = brain("return brain { steer = blend { { 'drift', speed = 0.5 } } }")
        .recipe("drift", &[("way", Vec3::X.into())], |me| {
            let crowd = me.neighbours(5.0, Some("player")).len() as f32;
            Some(Desire::new(me.param("way")?.as_vector()? * me.vehicle().max_speed * crowd))
        })
        .set("it.params.drift.way", "(0, 1)");
    let (mut sim, id) = lone(builder);
    sim.spawn("player", Vec3::Y).unwrap();
    run(&mut sim, 1.5);
    assert!(sim.agent(id).unwrap().velocity().abs_diff_eq(at(0.0, 2.0), 1e-3));
}

#[test]
fn a_rust_function_answers_scripts_and_its_error_is_theirs() {
    let double =
        |arguments: &[Value]| Ok(Some((2.0 * arguments[0].as_number().ok_or("give a number")?).into()));
    let (mut sim, id) = lone(
        brain("return brain { think = function(me) me.memory.x = host.double(21)\nhost.double('x') end }")
            .function("double", double),
    );
    let events = step(&mut sim);
    assert_eq!((number(&sim, id, "x"), faults(&events)[0].line()), (42.0, Some(2)));
    assert!(faults(&events)[0].message().contains("give a number"));
}

#[test]
fn a_panic_in_the_games_code_is_an_error_of_that_call_and_leaves_the_vm_sound() {
    let source = "return brain { steer = blend { 'fragile', 'cruise',
        function(me) if world.time < 20 then host.first() end me.memory.first = host.first(7) end } }";
    // `resume_unwind` does not print, which 2,400 panics would.
    let panic = || -> ! { std::panic::resume_unwind(Box::new("no arguments")) };
    let (mut sim, id) = lone(
        brain(source)
            .function("first", move |values| Ok(Some(values.first().cloned().unwrap_or_else(|| panic()))))
            .recipe("fragile", &[], move |_| panic()),
    );
    let events: Vec<_> = (0..1210).flat_map(|_| step(&mut sim)).collect();
    let messages: Vec<_> = faults(&events).iter().map(|fault| fault.message()).collect();
    assert_eq!(
        messages,
        ["`fragile` failed: it panicked: no arguments", "`host.first` failed: it panicked: no arguments"]
    );
    assert!(number(&sim, id, "first") == 7.0 && speed(&sim, id) > 3.9);
}

#[test]
fn set_behaviour_keeps_what_the_new_brain_can_use() {
    let mut sim = Simulation::builder().build().unwrap();
    let (id, _) = (sim.spawn("deer", Vec3::ZERO).unwrap(), sim.spawn("decoy_wolf", Vec3::X).unwrap());
    sim.set_memory(id, "x", Some(1.into())).unwrap();
    sim.step();
    for (behaviour, state) in [("bold_deer", Some("run")), ("wolf", Some("prowl")), ("player", None)] {
        sim.set_behaviour(id, behaviour).unwrap();
        assert_eq!((sim.agent(id).unwrap().state(), number(&sim, id, "x")), (state, 1.0));
    }
}

#[test]
fn axes_convert_both_ways_and_keep_left_turns_left() {
    assert_eq!(Axes::Y_UP.to_game(Vec3::new(1.0, 2.0, 3.0)), Vec3::new(1.0, 3.0, -2.0));
    assert_eq!(Axes::Y_DOWN.scaled(32.0).to_sim(at(64.0, 32.0)), at(2.0, -1.0));
    for axes in [Axes::Z_UP, Axes::Y_UP.scaled(8.0), Axes::Y_DOWN] {
        let [x, y, z] = Vec3::AXES.map(|axis| axes.to_game(axis).normalize());
        assert_eq!((x.cross(y), axes.to_sim(axes.to_game(Vec3::ONE))), (z, Vec3::ONE));
    }
}
