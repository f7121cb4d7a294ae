//! `me:can_reach`.

use moonsteer::{Map, Simulation, Vec3};

use crate::support::*;

const ASKER: &str = "return brain { think = function(me)
  local answer = me:can_reach(world.vars.goal)
  me.memory.answer = answer == nil and -1 or answer and 1 or 0
end }";

fn answers(sim: &mut Simulation, goal: Vec3, steps: usize) -> Vec<f64> {
    sim.set_var("goal", Some(goal.into())).unwrap();
    let id = sim.agents().next().unwrap().id();
    let mut answers = Vec::new();
    watch(sim, steps as f64 / 60.0, |sim| answers.push(number(sim, id, "answer")));
    answers.dedup();
    answers
}

#[test]
fn it_answers_in_the_first_step_and_goes_by_the_bodys_size() {
    for (door, answer) in [(0.0, 0.0), (0.8, 0.0), (1.3, 1.0)] {
        let (mut sim, _) = lone(brain(ASKER));
        room(&mut sim, door);
        assert_eq!(answers(&mut sim, at(10.0, 0.0), 3), [answer], "{door}");
        assert_eq!(answers(&mut sim, at(20.0, 0.0), 3), [1.0]);
    }
}

#[test]
fn a_long_way_is_worked_out_alike_on_any_threads_and_after_a_load() {
    const SIDE: usize = 512;
    // Every fourth column is a wall with a gap at alternate ends. The middle one has none.
    let is_blocked = |at: usize| {
        let (column, row) = (at % SIDE, at / SIDE);
        column % 4 == 3 && (column == 255 || if column % 8 == 3 { row > 2 } else { row < SIDE - 3 })
    };
    let map = Map::new(SIDE, (0..SIDE * SIDE).map(is_blocked).collect::<Vec<_>>());
    let build =
        |threads, compiles| brain(ASKER).map(map.clone()).threads(threads).compile(compiles).build().unwrap();
    let (mut sim, mut other) = (build(1, true), build(2, false));
    (0..12).for_each(|row| _ = sim.spawn("it", at(1.5, 1.5 + row as f32)).unwrap());
    other.load(&sim.save()).unwrap();
    for (goal, answer) in [(at(249.5, 100.0), 1.0), (at(501.5, 100.0), 0.0)] {
        assert_eq!(answers(&mut sim, goal, 40), [-1.0, answer]);
        answers(&mut other, goal, 40);
        assert_eq!(sim.hash(), other.hash());
    }
}

#[test]
fn places_leaves_out_a_sealed_room() {
    let (mut sim, _) = lone(brain(
        "local places = require('lib.places')
        return brain { enter = function(me)
          local query = { centre = vec(10, 0), radius = 2 }
          me:emit(`{places.best(me, query) ~= nil} {#places.spots(me, 'spot', { radius = 30 })}`)
          query.unreachable = true
          me:emit(`{places.best(me, query) ~= nil}`)
        end }",
    ));
    room(&mut sim, 0.0);
    [10.0, 20.0].into_iter().for_each(|x| _ = sim.spawn("spot", at(x, 0.0)).unwrap());
    assert_eq!(said(&run(&mut sim, 0.02)), "false 1 true");
}
