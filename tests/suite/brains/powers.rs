//! Spawning, despawning, becoming and pushing, which the game must allow.

use moonsteer::{Builder, Event, Obstacle, Power, Simulation, Target, Vec3};

use crate::support::*;

fn allowed(builder: Builder) -> Builder {
    [Power::Spawn, Power::Despawn, Power::Become, Power::Push].into_iter().fold(builder, Builder::allow)
}

fn on_entry(body: &str) -> Builder {
    brain(&format!("return brain {{ enter = function(me) {body} end }}"))
}

#[test]
fn a_power_that_is_not_allowed_is_an_error_that_names_the_call_to_add() {
    for (call, power) in [
        ("spawn('deer', me.position)", "Spawn"),
        ("despawn()", "Despawn"),
        ("become('deer')", "Become"),
        ("push(vec(9, 0))", "Push"),
    ] {
        let (mut sim, id) = lone(on_entry(&format!("me:{call}")));
        let events: Vec<_> = (0..3).flat_map(|_| step(&mut sim)).collect();
        assert!(faults(&events)[0].to_string().contains(&format!("allow(Power::{power})")), "{events:?}");
        assert_eq!(
            (sim.agent_count(), sim.agent(id).unwrap().behaviour(), position(&sim, id)),
            (1, "it", Vec3::ZERO)
        );
    }
}

#[test]
fn agents_come_and_go_at_the_end_of_the_step_in_order_of_id() {
    let body =
        "me:spawn('player', vec(me.id, 7), { velocity = vec(0, 2), target = me, memory = { size = me.id } })
        me:despawn() assert(me.alive and #me:neighbours(99) == 1)";
    let mut sim = allowed(on_entry(body)).build().unwrap();
    let parents = [50.0, 0.0].map(|x| sim.spawn("it", at(x, 0.0)).unwrap());
    let events = run(&mut sim, 1.0 / 60.0);
    let young: Vec<_> = sim.agents().collect();
    assert_eq!(events.len(), 4, "{events:?}");
    for (n, pair) in events.chunks(2).enumerate() {
        let [Event::Spawned { agent, behaviour, parent, .. }, Event::Despawned { agent: gone, .. }] = pair
        else {
            panic!("{pair:?}");
        };
        assert_eq!((*agent, &**behaviour, *parent, *gone), (young[n].id(), "player", parents[n], parents[n]));
    }
    assert_eq!(
        (young[1].position(), young[1].velocity(), young[1].heading()),
        (at(1.0, 7.0), at(0.0, 2.0), Vec3::Y)
    );
    assert_eq!(number(&sim, young[1].id(), "size"), 1.0);
}

#[test]
fn becoming_keeps_the_id_memory_and_target() {
    let (mut sim, id) =
        lone(allowed(on_entry("me.memory.was, me.target = 1, vec(5, 0) me:become('arriver')")));
    run(&mut sim, 5.0);
    let agent = sim.agent(id).unwrap();
    assert_eq!((agent.behaviour(), number(&sim, id, "was")), ("arriver", 1.0));
    assert!(agent.target() == Some(Target::Point(at(5.0, 0.0))) && agent.position().x > 4.8);
}

#[test]
fn check_knows_every_behaviour_that_can_be_spawned_and_no_other() {
    let all: Vec<_> = Simulation::builder().build().unwrap().behaviours().map(String::from).collect();
    let spawns: String = all.iter().map(|name| format!("me:spawn('{name}', me.position) ")).collect();
    assert_eq!(allowed(on_entry(&spawns)).check().to_string(), "");
    let found = allowed(on_entry("me:spawn('cohesion', me.position)")).check().to_string();
    assert!(found.contains("there is no behaviour `cohesion`"), "{found}");
}

#[test]
fn a_mistake_in_a_spawn_names_its_cause() {
    for (call, cause) in [
        ("'dear', me.position", "`deer`"),
        ("'deer', vec(0 / 0, 0)", "position"),
        ("'deer', me.position, { velocty = vec(1, 0) }", "`velocity`"),
        ("'deer', me.position, { memory = 3 }", "a record"),
    ] {
        let (mut sim, _) = lone(allowed(on_entry(&format!("me:spawn({call})"))));
        let events = step(&mut sim);
        assert!(faults(&events)[0].to_string().contains(cause) && sim.agent_count() == 1, "{events:?}");
    }
}

#[test]
fn spawning_without_end_stops_at_the_limit_with_one_error_and_goes_on_when_there_is_room() {
    let mut limits = untimed();
    limits.spawned = 1000;
    let source =
        "return brain { think = function(me) me:spawn('it', me.position + vec(math.random(), 1)) end }";
    let (mut sim, _) = lone(allowed(brain(source)).limits(limits));
    let events: Vec<_> = (0..30).flat_map(|_| step(&mut sim)).collect();
    let found = faults(&events);
    assert!(found.len() == 1 && found[0].to_string().contains("limit of 1000"), "{found:?}");
    assert_eq!(sim.agent_count(), 1001);
    sim.load(&sim.save()).unwrap();
    sim.despawn(sim.agents().last().unwrap().id()).unwrap();
    let events = step(&mut sim);
    let parents: Vec<_> = events
        .iter()
        .filter_map(
            |event| if let Event::Spawned { parent, .. } = event { Some(parent.to_bits()) } else { None },
        )
        .collect();
    assert_eq!((parents, sim.agent_count()), (vec![0], 1001));
}

#[test]
fn a_loop_of_spawns_in_one_call_is_switched_off_and_leaves_nothing() {
    let (mut sim, _) = lone(allowed(on_entry("while true do me:spawn('deer', me.position) end")));
    assert_eq!((faults(&step(&mut sim)).len(), sim.agent_count()), (1, 1));
}

#[test]
fn a_push_slides_impulse_over_mass_over_drag_at_any_step_length() {
    for (dt, mass, drag) in [(1.0 / 240.0, 1.0, 5.0), (1.0 / 60.0, 4.0, 5.0), (0.5, 2.0, 2.5)] {
        let pushed = allowed(on_entry("me:push(vec(0, 100))")).dt(dt);
        let (mut sim, id) =
            lone(pushed.set("it.vehicle.mass", &mass.to_string()).set("it.vehicle.drag", &drag.to_string()));
        run(&mut sim, dt);
        assert!(speed(&sim, id) > 20.0, "the game sees the slide, past `max_speed`");
        run(&mut sim, 10.0);
        assert!((position(&sim, id).y - 100.0 / mass / drag).abs() < 0.01 && speed(&sim, id) == 0.0, "{dt}");
    }
}

#[test]
fn steering_neither_sees_nor_brakes_a_slide_and_others_see_it() {
    let source = "return brain { steer = function(me)
      me.memory.own, me.memory.other = me.velocity.y, me:nearest(99).velocity.y return vec(2, 0) end }";
    let (mut sim, [a, b]) = row(brain(source));
    sim.push(a, at(0.0, 15.0)).unwrap();
    run(&mut sim, 0.05);
    assert!(number(&sim, a, "own") == 0.0 && number(&sim, b, "other") > 10.0);
    run(&mut sim, 4.0);
    assert!((position(&sim, a) - position(&sim, b)).distance(at(-2.0, 3.0)) < 0.01);
}

#[test]
fn no_push_goes_through_a_wall() {
    for impulse in [30.0, 1e4, 1e12] {
        let (mut sim, id) = lone(behaviour(r#"(script: "stop", vehicle: (solid: true))"#));
        sim.add_obstacle(Obstacle::Wall { from: at(2.0, -50.0), to: at(2.0, 50.0) }).unwrap();
        sim.push(id, at(impulse, 0.0)).unwrap();
        watch(&mut sim, 2.0, |sim| assert!(position(sim, id).x <= 1.601, "{impulse}"));
        assert!(speed(&sim, id) < 0.01, "{impulse}");
        // The margin that is kept from a wall grows with the length of a move.
        assert!(position(&sim, id).x > 1.5 || impulse > 1e4, "{impulse}");
    }
}

#[test]
fn a_bad_push_by_the_game_changes_nothing() {
    let mut sim = Simulation::builder().build().unwrap();
    let id = sim.spawn("deer", Vec3::ZERO).unwrap();
    let hash = sim.hash();
    assert!(sim.push(id, Vec3::NAN).is_err() && sim.hash() == hash);
}
