use moonsteer::{Error, Event, Link, Simulation, Space, Vec3};

use crate::support::*;

/// Into the sealed room.
fn jump() -> Link {
    Link::new("jump", at(5.0, 2.0), at(9.0, 2.0)).seconds(0.5)
}

fn link_events(events: &[Event]) -> Vec<String> {
    let text = |event: &Event| match event {
        Event::LinkEntered { link, .. } => Some(format!("entered {link}")),
        Event::LinkLeft { link, .. } => Some(format!("left {link}")),
        _ => None,
    };
    events.iter().filter_map(text).collect()
}

#[test]
fn a_body_is_carried_along_a_link_in_its_time() {
    let source = "return brain { think = function(me) me.memory.link = me.link end, steer = 'go_to' }";
    let (mut sim, id) = lone(brain(source));
    room(&mut sim, 0.0);
    sim.add_link(jump()).unwrap();
    sim.set_target(id, at(11.0, -1.0)).unwrap();
    let (mut carried, mut known) = (0, 0);
    let events = watch(&mut sim, 8.0, |sim| {
        carried += usize::from(sim.agent(id).unwrap().link() == Some("jump"));
        known += usize::from(sim.agent(id).unwrap().memory("link") == Some(&"jump".into()));
    });
    assert_eq!(link_events(&events), ["entered jump", "left jump"]);
    assert!((29..=30).contains(&carried) && known == carried, "{carried} {known}");
    assert_eq!((emitted(&events, "arrived").len(), sim.telemetry().corrections), (1, 0));
}

#[test]
fn a_link_goes_one_way_and_is_only_for_those_that_it_names() {
    let (outside, inside) = (Vec3::ZERO, at(10.0, 0.0));
    for (link, from, to, is_taken) in [
        (jump(), inside, outside, false),
        (jump().both_ways(true), inside, outside, true),
        (jump().only(["frog"]), outside, inside, true),
        (jump().only(["bird"]), outside, inside, false),
    ] {
        let mut sim = behaviour(r#"(script: "go_to", tags: ["frog"])"#).build().unwrap();
        room(&mut sim, 0.0);
        sim.add_link(link).unwrap();
        let id = sim.spawn("it", from).unwrap();
        sim.set_target(id, to).unwrap();
        let events = run(&mut sim, 8.0);
        assert_eq!(
            (emitted(&events, "arrived").len(), unreachable(&events)),
            (is_taken.into(), (!is_taken).into())
        );
    }
}

#[test]
fn a_teleport_is_taken_if_it_is_quicker_even_when_the_goal_is_in_sight() {
    for (seconds, is_taken) in [(0.0, true), (60.0, false)] {
        let (mut sim, id) = lone(traveller(0.3));
        sim.add_link(Link::new("portal", at(-3.0, 0.0), at(53.0, 0.0)).seconds(seconds)).unwrap();
        assert_eq!(journey(&mut sim, id, at(50.0, 0.0)).len() < 400, is_taken);
    }
}

#[test]
fn links_are_taken_one_after_another() {
    let (mut sim, id) = lone(traveller(0.3));
    room(&mut sim, 0.0);
    wall(&mut sim, at(10.0, -3.0), at(10.0, 3.0));
    sim.add_link(jump()).unwrap();
    sim.add_link(Link::new("hop", at(9.0, 2.0), at(11.0, 2.0))).unwrap();
    sim.set_target(id, at(11.0, 2.0)).unwrap();
    let events = run(&mut sim, 8.0);
    assert_eq!(link_events(&events), ["entered jump", "left jump", "entered hop", "left hop"]);
    assert_eq!(emitted(&events, "arrived").len(), 1);
}

#[test]
fn a_crowd_gets_through_one_link() {
    let mut sim = Simulation::builder().build().unwrap();
    room(&mut sim, 0.0);
    sim.add_link(jump()).unwrap();
    for number in 0..12u8 {
        let id = sim.spawn("walker", at(f32::from(number % 3), f32::from(number / 3))).unwrap();
        sim.set_target(id, at(11.0, -1.0)).unwrap();
    }
    assert_eq!(link_events(&run(&mut sim, 20.0)).len(), 24);
    assert!(sim.agents().all(|agent| agent.position().x > 7.0) && least_gap(&sim) > 0.55);
}

#[test]
fn a_link_that_comes_opens_a_way_and_one_that_goes_closes_it() {
    let (mut sim, id) = lone(traveller(0.3));
    room(&mut sim, 0.0);
    sim.set_target(id, at(10.0, 0.0)).unwrap();
    assert_eq!(unreachable(&run(&mut sim, 0.5)), 1);
    let link = sim.add_link(jump()).unwrap();
    run(&mut sim, 0.5);
    assert!(speed(&sim, id) > 1.0);
    sim.remove_link(link).unwrap();
    assert_eq!(unreachable(&run(&mut sim, 0.5)), 1);
    assert!(matches!(sim.remove_link(link), Err(Error::NoSuchLink(_))));

    let link = sim.add_link(jump()).unwrap();
    (0..600).find(|_| !link_events(&step(&mut sim)).is_empty()).unwrap();
    sim.remove_link(link).unwrap();
    assert_eq!(emitted(&run(&mut sim, 5.0), "arrived").len(), 1, "it was already on its way");
}

#[test]
fn a_link_that_makes_no_sense_is_refused() {
    let mut sim = Simulation::builder().build().unwrap();
    for link in [jump().seconds(-1.0), jump().seconds(f32::NAN), Link::new("", Vec3::NAN, Vec3::ZERO)] {
        assert!(matches!(sim.add_link(link), Err(Error::Invalid(_))));
    }
    assert!(Simulation::builder().space(Space::Volume).build().unwrap().add_link(jump()).is_err());
}
