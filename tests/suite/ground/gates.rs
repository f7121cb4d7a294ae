use moonsteer::{Obstacle, ObstacleOptions, Simulation, Vec3};

use crate::support::*;

fn blue_gate(sim: &mut Simulation, shape: Obstacle) {
    sim.add_obstacle_with(shape, ObstacleOptions::default().lets_through(["blue", "king"])).unwrap();
}

#[test]
fn a_gate_of_any_shape_lets_only_its_own_side_through() {
    let shapes = [
        Obstacle::Wall { from: at(13.0, -1.0), to: at(13.0, 1.0) },
        Obstacle::Circle { centre: at(13.0, 0.0), radius: 0.9 },
        Obstacle::Polygon { points: rectangle((12.5, -1.2), (13.5, 1.2)) },
    ];
    for shape in shapes {
        let mut sim =
            pack(&[("behaviours/blue.ron", r#"(extends: "walker", tags: ["blue"])"#)]).build().unwrap();
        room(&mut sim, 2.0);
        blue_gate(&mut sim, shape);
        let [blue, red] =
            [("blue", 1.0), ("walker", -1.0)].map(|(name, y)| sim.spawn(name, at(17.0, y)).unwrap());
        [blue, red].into_iter().for_each(|id| sim.set_target(id, at(10.0, 0.0)).unwrap());
        assert_eq!(unreachable(&run(&mut sim, 8.0)), 1);
        assert!(position(&sim, blue).x < 10.2 && position(&sim, red).x > 16.9);
        assert_eq!(sim.telemetry().corrections, 0);
    }
}

#[test]
fn a_gate_is_nothing_to_the_senses_and_the_body_of_an_agent_with_its_tag() {
    let source = "return brain {
        think = function(me)
            if world.time >= 3 then me:set_tag('king', true) end
            local ahead = me.position + vec(1, 0)
            me.memory.senses = (world.cast(me.position, ahead) and 1 or 0) + #me:obstacles(1)
                + (world.is_free(vec(2, 0), 0.3) and 0 or 1)
        end,
        steer = function() return vec(2, 0) end,
    }";
    let (mut sim, id) = lone(brain(source));
    blue_gate(&mut sim, Obstacle::Wall { from: at(2.0, -9.0), to: at(2.0, 9.0) });
    run(&mut sim, 2.9);
    assert!(position(&sim, id).x < 2.0 && number(&sim, id, "senses") == 3.0);
    run(&mut sim, 0.2);
    assert_eq!(number(&sim, id, "senses"), 0.0);
    run(&mut sim, 2.0);
    assert!(position(&sim, id).x > 4.0);
}

#[test]
fn a_tag_that_is_gained_opens_a_route_that_there_was_not() {
    let source = "return brain { think = function(me) if world.time > 1 then me:set_tag('blue', true) end end, steer = 'go_to' }";
    let (mut sim, id) = lone(brain(source));
    room(&mut sim, 2.0);
    blue_gate(&mut sim, Obstacle::Wall { from: at(13.0, -1.0), to: at(13.0, 1.0) });
    let places = journey(&mut sim, id, at(10.0, 0.0));
    assert_eq!(places[55], Vec3::ZERO);
}
