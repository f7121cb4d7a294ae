use moonsteer::{AgentId, Error, Event, Link, Simulation, Space, Vec3};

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
    let nowhere = Link::new("", Vec3::NAN, Vec3::ZERO);
    for link in
        [jump().seconds(-1.0), jump().seconds(f32::NAN), jump().places(0), jump().arc(f32::NAN), nowhere]
    {
        assert!(matches!(sim.add_link(link), Err(Error::Invalid(_))));
    }
    assert!(Simulation::builder().space(Space::Volume).build().unwrap().add_link(jump()).is_err());
}

/// One walker, which has just entered `link` on its way into the sealed room.
fn aboard(link: Link) -> (Simulation, AgentId, Event) {
    let (mut sim, id) = lone(traveller(0.3));
    room(&mut sim, 0.0);
    sim.add_link(link).unwrap();
    sim.set_target(id, at(11.0, -1.0)).unwrap();
    let entered = (0..600).find_map(|_| step(&mut sim).pop()).unwrap();
    (sim, id, entered)
}

#[test]
fn no_more_are_on_a_link_than_it_has_places_and_the_others_wait_calmly() {
    for (vehicle, places) in
        [("radius: 0.3", 1), ("radius: 0.3", 3), ("radius: 0", 2), ("solid: true, radius: 0.3", 2)]
    {
        let mut sim = behaviour(&format!(r#"(script: "go_to", vehicle: ({vehicle}))"#)).build().unwrap();
        room(&mut sim, 0.0);
        sim.add_link(jump().seconds(4.0).places(places)).unwrap();
        (0..6u8).for_each(|it| _ = send(&mut sim, at(0.0, it.into()), at(12.0, f32::from(it) * 0.8 - 2.0)));
        let (mut most, mut fidgeting) = (0, 0.0);
        let events = watch(&mut sim, 36.0, |sim| {
            most = most.max(sim.agents().filter(|agent| agent.link().is_some()).count());
            let waiting = sim.agents().filter(|agent| agent.link().is_none() && agent.position().x < 7.0);
            fidgeting += waiting
                .filter(|_| sim.time() > 3.0)
                .map(|agent| agent.velocity().length() / 60.0)
                .sum::<f32>();
        });
        assert_eq!((most, emitted(&events, "arrived").len()), (places as usize, 6), "{vehicle}");
        assert!(fidgeting < 6.0 * 2.5, "{vehicle}: {fidgeting}");
    }
}

#[test]
fn a_jump_rises_by_its_arc_and_comes_down_at_its_end() {
    let (mut sim, id, entered) = aboard(jump().arc(2.0));
    let Event::LinkEntered { from, to, .. } = entered else { panic!("{entered:?}") };
    assert_eq!([from, to], [at(5.0, 2.0), at(9.0, 2.0)]);
    let mut heights = Vec::new();
    while sim.agent(id).unwrap().link().is_some() {
        // A game that hands back what it has read changes nothing.
        sim.set_motion(id, position(&sim, id), sim.agent(id).unwrap().velocity()).unwrap();
        sim.load(&sim.save()).unwrap();
        sim.step();
        heights.push(position(&sim, id).z);
    }
    assert!(
        (heights[13] - 2.0).abs() < 1e-3 && (heights[4] - 2.0 * 4.0 * 0.2 * 0.8).abs() < 1e-3,
        "{heights:?}"
    );
    assert_eq!(position(&sim, id), to);
}

#[test]
fn the_game_moves_a_body_on_a_manual_link_until_it_finishes_that() {
    let (mut sim, id, _) = aboard(jump().manual(true).places(1));
    let (start, follower) = (position(&sim, id), send(&mut sim, at(2.0, 2.0), at(11.0, 1.0)));
    assert!(link_events(&run(&mut sim, 3.0)).is_empty() && position(&sim, id) == start);
    let in_the_wall = Vec3::new(7.0, 2.0, 1.5);
    sim.set_motion(id, in_the_wall, at(1.0, 0.0)).unwrap();
    sim.nudge(id, Vec3::Z).unwrap();
    sim.load(&sim.save()).unwrap();
    assert!(link_events(&run(&mut sim, 1.0)).is_empty());
    assert_eq!(position(&sim, id), in_the_wall + Vec3::Z);
    assert!(matches!(sim.finish_link(follower), Err(Error::Invalid(_))));

    sim.finish_link(id).unwrap();
    assert_eq!((position(&sim, id), sim.agent(id).unwrap().link()), (at(9.0, 2.0), None));
    let events = run(&mut sim, 4.0);
    assert_eq!(link_events(&events), ["left jump", "entered jump"]);
    assert_eq!(emitted(&events, "arrived").len(), 1);
}

#[test]
fn a_rider_pauses_for_a_body_on_its_landing_and_arrives_only_once_it_has_landed() {
    let mut sim = pack(&[]).build().unwrap();
    room(&mut sim, 0.0);
    sim.add_link(jump().seconds(1.5)).unwrap();
    let id = sim.spawn("walker", at(4.0, 2.0)).unwrap();
    sim.set_target(id, at(9.0, 2.0)).unwrap();
    (0..600).find(|_| !step(&mut sim).is_empty()).unwrap();
    let blocker = sim.spawn("walker", at(9.0, 2.0)).unwrap();
    sim.set_speed_scale(blocker, 0.0).unwrap();
    sim.set_own_value(blocker, "vehicle.mass", Some(99.0.into())).unwrap();
    assert_eq!(run(&mut sim, 5.0).iter().filter(|event| event.agent() == Some(id)).count(), 0);
    assert!(position(&sim, id).x < 8.5);
    let events = run(&mut sim, 4.0);
    assert_eq!((link_events(&events).len(), emitted(&events, "arrived").len()), (1, 1));
}
