//! Bodies at rest are passed by, and yet react as promptly as any.

use moonsteer::{AgentId, Bounds, Builder, Edge, Obstacle, Simulation, Value, Vec3};

use crate::support::*;

/// There are enough of them to be compiled.
const CROWD: u8 = 24;

/// Each recipe stands until something that it reads has changed.
const STANDING_UNLESS: [&str; 12] = [
    "world.time > 1.5",
    "world.vars.alarm",
    "me.memory.alarm",
    "me.max_speed < 2",
    "p.alarm",
    "me.position.y > 40",
    "me.heading.y > 0.5",
    "me:has_tag('alarmed')",
    "me:nearest(1.4)",
    "math.random() < 0.0003",
    "world.cast(me.position, me.position + vec(0, 30))",
    "target and target.position.y > 20",
];

fn standing_crowd(builder: Builder, behaviour: &str) -> (Simulation, Vec<AgentId>) {
    let mut sim = builder.build().unwrap();
    let ids =
        (0..CROWD).map(|place| sim.spawn(behaviour, at(2.0 * f32::from(place), 0.0)).unwrap()).collect();
    (sim, ids)
}

/// Changes one thing in each of a few steps.
fn meddle(sim: &mut Simulation, ids: &[AgentId]) {
    let yes = Some(Value::Bool(true));
    match sim.steps() {
        0 => sim.set_target(ids[7], ids[4]).unwrap(),
        30 => sim.set_memory(ids[1], "alarm", yes).unwrap(),
        36 => sim.set_speed_scale(ids[2], 0.1).unwrap(),
        42 => sim.set_own_value(ids[3], "params.alarm", yes).unwrap(),
        48 => sim.set_motion(ids[4], at(8.0, 50.0), Vec3::ZERO).unwrap(),
        54 => sim.set_heading(ids[5], Vec3::Y).unwrap(),
        60 => sim.set_tag(ids[6], "alarmed", true).unwrap(),
        66 => _ = sim.spawn("player", at(20.0, 1.2)).unwrap(),
        72 => _ = sim.add_obstacle(Obstacle::Circle { centre: at(30.0, 20.0), radius: 1.0 }).unwrap(),
        78 => sim.set_var("alarm", yes).unwrap(),
        _ => {}
    }
}

#[test]
fn a_standing_agent_sets_off_in_the_very_step_that_it_would_in_the_vm() {
    for condition in STANDING_UNLESS {
        let source = format!(
            "return recipe {{ params = {{ alarm = false }}, desire = function(me, p, target)
               if {condition} then return vec(0, -1) end
             end }}"
        );
        let files = [("scripts/recipes/it.lua", source.as_str()), ("behaviours/it.ron", r#"(script: "it")"#)];
        let mut twins = [true, false].map(|compiles| standing_crowd(pack(&files).compile(compiles), "it"));
        for _ in 0..400 {
            for (sim, ids) in &mut twins {
                meddle(sim, ids);
                assert!(faults(&step(sim)).is_empty(), "{condition}");
            }
            assert_eq!(twins[0].0.hash(), twins[1].0.hash(), "{condition}, step {}", twins[0].0.steps());
        }
        assert!(
            twins[0].0.agents().any(|agent| agent.position().y < -0.001 || agent.velocity().y < 0.0),
            "{condition}"
        );
    }
}

#[test]
fn those_who_have_settled_round_one_goal_close_up_as_they_would_in_the_vm() {
    let mut twins = [true, false].map(|compiles| standing_crowd(pack(&[]).compile(compiles), "walker"));
    for (sim, ids) in &mut twins {
        ids.iter().for_each(|&id| sim.set_target(id, at(23.0, 5.0)).unwrap());
        run(sim, 25.0);
        assert!(ids.iter().all(|&id| speed(sim, id) == 0.0));
        let middle: Vec<_> = sim.agents_near(at(23.0, 5.0), 1.0).map(|agent| agent.id()).collect();
        middle.into_iter().for_each(|id| sim.despawn(id).unwrap());
        run(sim, 6.0);
        assert!(sim.agents_near(at(23.0, 5.0), 0.6).count() > 0);
    }
    assert_eq!(twins[0].0.hash(), twins[1].0.hash());
}

#[test]
fn a_body_at_rest_is_parted_in_the_next_step_from_one_that_comes_to_overlap_it() {
    let ghost = r#"(script: "stop", vehicle: (radius: 0.5))"#;
    let solid = r#"(script: "stop", vehicle: (radius: 0.5, solid: true))"#;
    let disturbances: [fn(&mut Simulation, [AgentId; 2]); 5] = [
        |sim, _| _ = sim.spawn("solid", at(0.0, 0.7)).unwrap(),
        |sim, [far, _]| sim.set_motion(far, at(0.0, 0.7), Vec3::ZERO).unwrap(),
        |sim, [far, _]| sim.set_own_value(far, "vehicle.radius", Some(Value::Number(29.8))).unwrap(),
        |sim, [far, _]| sim.push(far, at(-29.4 * 62.5, 0.0)).unwrap(),
        |sim, [_, ghost]| sim.set_behaviour(ghost, "solid").unwrap(),
    ];
    for (case, disturb) in disturbances.into_iter().enumerate() {
        let mut sim =
            pack(&[("behaviours/ghost.ron", ghost), ("behaviours/solid.ron", solid)]).build().unwrap();
        let [resting, far, ghost] =
            [("solid", at(0.0, 0.0)), ("solid", at(30.0, 0.0)), ("ghost", at(0.0, -0.7))]
                .map(|(behaviour, place)| sim.spawn(behaviour, place).unwrap());
        run(&mut sim, 2.0);
        disturb(&mut sim, [far, ghost]);
        sim.step();
        assert_ne!(position(&sim, resting), Vec3::ZERO, "{case}");
    }
}

#[test]
fn parked_cars_that_overlap_are_parted_as_soon_as_they_become_solid() {
    let mut sim = behaviour(r#"(script: "stop", vehicle: (radius: 1, turning_radius: 4))"#).build().unwrap();
    let ids = [0.0, 1.5].map(|x| sim.spawn("it", at(x, 0.0)).unwrap());
    run(&mut sim, 2.0);
    ids.iter().for_each(|&id| sim.set_own_value(id, "vehicle.solid", Some(Value::Bool(true))).unwrap());
    sim.step();
    assert!(position(&sim, ids[0]).x < 0.0);
}

#[test]
fn a_standing_body_that_is_nudged_or_knocked_over_a_wrapping_edge_comes_back_and_is_asked_again() {
    let source = "return recipe { desire = function(me) if me.position.y > 5 then return vec(1, 0) end end }";
    for (vehicle, is_knocked) in [("radius: 0.5", false), ("radius: 0.5", true), ("turning_radius: 2", false)]
    {
        let file = format!(r#"(script: "it", vehicle: ({vehicle}))"#);
        let builder = pack(&[("scripts/recipes/it.lua", source), ("behaviours/it.ron", &file)]);
        let bounds = Bounds::new(at(-10.0, -0.005), at(90.0, 10.0), Edge::Wrap);
        let (mut sim, ids) = standing_crowd(builder.bounds(bounds), "it");
        run(&mut sim, 1.0);
        if is_knocked {
            sim.push(ids[0], at(0.0, -1.0)).unwrap();
        } else {
            sim.set_motion(ids[0], at(0.0, -0.01), Vec3::ZERO).unwrap();
        }
        run(&mut sim, 0.5);
        assert!(
            position(&sim, ids[0]).cmpgt(at(0.1, 9.0) - Vec3::Z).all(),
            "{vehicle} {}",
            position(&sim, ids[0])
        );
    }
}
