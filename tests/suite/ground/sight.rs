//! Lines of sight, and the senses that are made of them.

use moonsteer::glam::vec3;
use moonsteer::{BakedLevel, Blocks, Level, Obstacle, ObstacleOptions, Simulation, Space, Vec3};

use super::levels::{keep, quads, strip};
use crate::support::*;

const EYES: Vec3 = vec3(0.0, 0.0, 1.6);

fn both_ways(sim: &Simulation, from: Vec3, to: Vec3) -> bool {
    assert_eq!(sim.sees(from, to), sim.sees(to, from), "{from} {to}");
    sim.sees(from, to)
}

fn shapes() -> [Obstacle; 3] {
    [
        Obstacle::Wall { from: at(5.0, -9.0), to: at(5.0, 9.0) },
        Obstacle::Circle { centre: at(5.0, 0.0), radius: 1.0 },
        Obstacle::Polygon { points: rectangle((4.0, -1.0), (6.0, 1.0)) },
    ]
}

#[test]
fn an_obstacle_blocks_what_it_says_and_a_save_keeps_that() {
    for (blocks, sees, walks) in
        [(Blocks::Both, false, false), (Blocks::Walking, true, false), (Blocks::Sight, false, true)]
    {
        for shape in shapes() {
            let mut first = traveller(0.3).build().unwrap();
            let obstacle = first.add_obstacle_with(shape, ObstacleOptions::default().blocks(blocks)).unwrap();
            let (mut sim, id) = lone(traveller(0.3));
            first.spawn("it", Vec3::ZERO).unwrap();
            sim.load(&first.save()).unwrap();
            assert_eq!(both_ways(&sim, EYES, at(10.0, 0.0) + EYES), sees);
            assert_eq!(sim.is_free(at(5.0, 0.0), 0.3), walks);
            assert_eq!(walked(&journey(&mut sim, id, at(10.0, 0.0))) < 10.05, walks);
            sim.remove_obstacle(obstacle).unwrap();
            assert!(sim.sees(EYES, at(10.0, 0.0) + EYES));
        }
    }
}

#[test]
fn a_line_passes_over_and_under_an_obstacles_heights() {
    for space in [Space::Plane, Space::Volume] {
        for shape in
            shapes().into_iter().filter(|it| space == Space::Plane || !matches!(it, Obstacle::Circle { .. }))
        {
            let (mut sim, is_filled) = (
                Simulation::builder().space(space).build().unwrap(),
                !matches!(shape, Obstacle::Wall { .. }),
            );
            sim.add_obstacle_with(shape, ObstacleOptions::default().heights(1.0, 2.0)).unwrap();
            let across = |from, to| both_ways(&sim, vec3(0.0, 0.0, from), vec3(10.0, 0.0, to));
            assert_eq!(
                [across(0.5, 0.5), across(1.5, 1.5), across(2.5, 2.5), across(0.0, 3.0), across(0.0, 9.0)],
                [true, false, true, false, true]
            );
            // This goes in by the top and out by the bottom.
            assert_eq!(both_ways(&sim, vec3(4.4, 0.0, 5.0), vec3(4.6, 0.0, 0.0)), !is_filled);
            assert_eq!(both_ways(&sim, vec3(3.0, 0.0, 9.0), vec3(4.6, 0.0, 1.5)), !is_filled);
        }
    }
}

/// There is a trench from x = -1 to 1, and a wall at x = 6.
fn yard() -> Level {
    let wall = [[6.0, -3.0, 0.0], [6.0, 3.0, 0.0], [6.0, 3.0, 3.2], [6.0, -3.0, 3.2]];
    quads(&[strip((-9.0, 0.0), (-1.0, 0.0)), strip((1.0, 0.0), (9.0, 0.0)), wall])
}

#[test]
fn a_trench_hides_nothing_and_a_wall_does_also_from_a_file_or_a_save() {
    let mut first = Simulation::builder().build().unwrap();
    first.put_level_piece(1, &BakedLevel::from_bytes(&yard().bake().unwrap().to_bytes()).unwrap()).unwrap();
    let mut sim = Simulation::builder().build().unwrap();
    sim.load(&first.save()).unwrap();
    let sees = |from: f32, to: f32, up: Vec3| both_ways(&sim, at(from, 0.0) + up, at(to, 0.0) + up);
    assert!(sim.cast(at(-4.0, 0.0), at(4.0, 0.0), 0.0).is_some());
    assert!(sees(-4.0, 4.0, EYES) && sees(-4.0, 4.0, Vec3::ZERO) && sees(-4.0, 8.0, EYES * 3.0));
    // This line goes through the side that the wall's two triangles share.
    assert!(!sees(-4.0, 8.0, EYES));
    assert!(!both_ways(&sim, at(3.0, 0.0) + EYES, at(3.0, 0.0) - EYES));
}

#[test]
fn a_navigation_mesh_has_a_wall_on_all_its_rim() {
    let sim = Simulation::builder().level(yard().baked(true)).build().unwrap();
    assert!(!both_ways(&sim, at(-4.0, 0.0) + EYES, at(4.0, 0.0) + EYES));
    assert!(both_ways(&sim, at(-4.0, 0.0) + EYES, at(-8.0, 0.0) + EYES));
}

#[test]
fn a_floor_hides_those_under_it() {
    let sim = Simulation::builder().level(keep()).build().unwrap();
    assert!(!both_ways(&sim, at(3.0, -3.0) + EYES, vec3(2.0, -3.0, 3.0) + EYES));
    assert!(!sim.sees(Vec3::NAN, EYES) && sim.sees(at(3.0, -3.0) + EYES, at(3.0, -3.0) + EYES));
}

#[test]
fn vision_looks_from_eyes_to_eyes_unless_it_is_told_otherwise() {
    let body = "local there = vec(10, 0)
        assert(vision.sees(me, there, 20, 2) and not vision.sees(me, there, 20, 2, 0.5))
        assert(not vision.sees(me, there, 20, 2, 1.6, 0.2) and world.cast(me.position, there))";
    let source = format!(
        "local vision = require('lib.vision') return brain {{ enter = function(me) {body} me:emit('done') end }}"
    );
    let (mut sim, _) = lone(brain(&source));
    sim.add_obstacle_with(shapes()[0].clone(), ObstacleOptions::default().heights(0.0, 1.1)).unwrap();
    assert_eq!(said(&run(&mut sim, 0.02)), "done");
}

#[test]
fn suspicion_rises_with_sight_and_sound_and_fades() {
    let (mut sim, id) = lone(brain(
        "local perception = require('lib.perception')
        return brain { params = perception.params { notice_time = 1, forget_time = 2 }, on = { noise = perception.hear },
          think = function(me, p) perception.look(me, p) end }",
    ));
    wall(&mut sim, at(-1.0, -9.0), at(-1.0, 9.0));
    let suspicion_after = |sim: &mut Simulation, seconds| {
        run(sim, seconds);
        (number(sim, id, "suspicion") * 20.0).round() / 20.0
    };
    let thief = sim.spawn("player", at(6.0, 0.0)).unwrap();
    assert_eq!([suspicion_after(&mut sim, 1.0), suspicion_after(&mut sim, 1.0)], [0.75, 1.0]);
    sim.despawn(thief).unwrap();
    assert_eq!(suspicion_after(&mut sim, 1.0), 0.5);
    assert_eq!(sim.agent(id).unwrap().memory("last_known"), Some(&at(6.0, 0.0).into()));
    for (x, suspicion) in [(3.0, 0.75), (-3.0, 0.5), (-7.0, 0.0)] {
        run(&mut sim, 2.0);
        sim.send(id, "noise", Some(at(x, 0.0).into())).unwrap();
        assert_eq!(suspicion_after(&mut sim, 1.0 / 60.0), suspicion, "{x}");
    }
}
