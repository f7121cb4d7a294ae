//! Spots, and claims of a list.

use moonsteer::{AgentId, Builder, Simulation, Spawn, Vec3};
use proptest::prelude::*;

use crate::support::*;

const SLEEPER: &str = "return brain { start = 'up', states = {
  up = { think = function() return 'asleep' end },
  asleep = {
    claim = function(me) return places.spots(me, 'bed', { radius = 50 }) end,
    enter = function(me) me.memory.bed = me.claimed.position.x end,
    think = function(me) me.memory.is_listed = me.claimed and me.claimed:holders('asleep')[1] == me and 1 or 0 end,
    done = function(me) return not me.claimed end,
    on = { wake = function() return 'awake' end },
  },
  awake = {},
} }";

fn sleepers() -> Builder {
    brain(&format!("local places = require('lib.places')\n{SLEEPER}"))
}

fn spot(sim: &mut Simulation, tag: &str, place: Vec3) -> AgentId {
    sim.spawn_with(&Spawn::new("spot", place).tag(tag, true)).unwrap()
}

fn states(sim: &Simulation, ids: &[AgentId]) -> Vec<String> {
    ids.iter().map(|&id| sim.agent(id).unwrap().state().unwrap().into()).collect()
}

#[test]
fn each_takes_the_first_bed_that_has_room_and_the_rest_wait_for_one() {
    let (mut sim, ids) = row::<3>(sleepers());
    let [far, _] = [30.0, 20.0].map(|x| spot(&mut sim, "bed", at(x, 9.0)));
    step(&mut sim);
    assert_eq!(states(&sim, &ids), ["asleep", "asleep", "up"]);
    assert_eq!([0, 1].map(|at| number(&sim, ids[at], "bed")), [20.0, 30.0]);
    let mut loaded = sleepers().build().unwrap();
    loaded.load(&sim.save()).unwrap();
    for sim in [&mut sim, &mut loaded] {
        sim.send(ids[0], "wake", None).unwrap();
        run(sim, 0.1);
        assert_eq!([number(sim, ids[2], "bed"), number(sim, ids[2], "is_listed")], [20.0, 1.0]);
        sim.despawn(far).unwrap();
        run(sim, 0.1);
        assert_eq!(states(sim, &ids), ["awake", "up", "asleep"]);
    }
    assert_eq!(sim.hash(), loaded.hash());
}

#[test]
fn a_list_may_hold_strings_and_a_wrong_one_is_an_error() {
    let claiming = |list: &str| {
        brain(&format!(
            "return brain {{ states = {{ a = {{ claim = function() return {list} end, enter = function(me) me:emit(me.claimed) end }} }} }}"
        ))
    };
    assert_eq!(said(&run(&mut row::<3>(claiming("{ 'left', false, 'right' }")).0, 0.1)), "left right");
    assert_eq!(said(&run(&mut row::<3>(claiming("{}")).0, 0.1)), "");
    for (list, words) in
        [("{ 1 }", "in a list"), ("{ a = 'b' }", "a list of those"), ("table.create(5000, 'a')", "4096")]
    {
        let events = step(&mut lone(claiming(list)).0);
        assert!(faults(&events)[0].message().contains(words), "{list}: {events:?}");
    }
}

#[test]
fn spots_change_nobodys_motion() {
    let places = [false, true].map(|has_spots| {
        let mut sim = Simulation::builder().build().unwrap();
        let ids = ["walker", "boid", "boid"].map(|behaviour| sim.spawn(behaviour, Vec3::ZERO).unwrap());
        sim.set_target(ids[0], at(8.0, 0.0)).unwrap();
        (0..40).filter(|_| has_spots).for_each(|x| _ = spot(&mut sim, "bed", at(0.2 * x as f32, 0.0)));
        run(&mut sim, 3.0);
        ids.map(|id| position(&sim, id))
    });
    assert_eq!(places[0], places[1]);
}

#[test]
fn a_behaviour_that_is_called_spot_and_has_a_script_is_no_spot() {
    let mut sim = pack(&[("behaviours/spot.ron", r#"(script: "cruise")"#)]).build().unwrap();
    let id = sim.spawn("spot", Vec3::ZERO).unwrap();
    run(&mut sim, 1.0);
    assert!(speed(&sim, id) > 0.5 && sim.agent(id).unwrap().vehicle().radius > 0.0);
}

const FINDER: &str = "return brain { think = function(me)
  local radius, sum = world.vars.radius, 0
  for order, other in ipairs(me:neighbours(radius, 'bed')) do sum += order * other.id end
  local nearest, odd = me:nearest(radius, 'bed'), me:nearest(radius, 'bed', function(it) return it.id % 2 == 1 end)
  me.memory.sum, me.memory.nearest, me.memory.odd = sum, nearest and nearest.id or -1, odd and odd.id or -1
  me.memory.few = #me:neighbours(radius, 'bed', 2)
end }";

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn searches_find_what_a_plain_look_at_all_would_through_any_changes(
        changes in prop::collection::vec((0..8u8, 0..99usize, -60.0..60f32, -60.0..60f32), 80),
        radius in prop::sample::select(vec![6.0, 25.0, f32::INFINITY]),
    ) {
        let (mut sim, finders) = row::<12>(brain(FINDER));
        sim.set_var("radius", Some(f64::from(radius.min(1e30)).into())).unwrap();
        let mut earlier = sim.snapshot();
        for (kind, pick, x, y) in changes {
            let others: Vec<_> = sim.agents().skip(finders.len()).map(|it| it.id()).collect();
            match (kind, others.get(pick % others.len().max(1)).copied()) {
                (0, Some(id)) => sim.despawn(id).unwrap(),
                (1, Some(id)) => sim.set_motion(id, at(x, y), Vec3::ZERO).unwrap(),
                (2, Some(id)) => sim.set_tag(id, "bed", x > 0.0).unwrap(),
                (3, Some(id)) => sim.set_behaviour(id, if x > 0.0 { "player" } else { "spot" }).unwrap(),
                (4, _) if pick % 4 == 0 => sim.restore(&earlier).unwrap(),
                (4, _) => earlier = sim.snapshot(),
                _ => drop(spot(&mut sim, "bed", at(x, y))),
            }
            run(&mut sim, 1.0 / 60.0);
            let (me, centre) = (finders[pick % finders.len()], position(&sim, finders[pick % finders.len()]));
            let gap = |id: &AgentId| position(&sim, *id).distance_squared(centre);
            let beds = sim.agents().filter(|it| it.has_tag("bed")).map(|it| it.id());
            let beds: Vec<_> = beds.filter(|id| gap(id) <= radius * radius).collect();
            let nearest = |step: u64| {
                let wanted = beds.iter().filter(|id| id.to_bits() % step == step - 1);
                wanted.min_by(|a, b| gap(a).total_cmp(&gap(b))).map_or(-1.0, |id| id.to_bits() as f64)
            };
            let sum = beds.iter().zip(1..).map(|(id, order)| (id.to_bits() * order) as f64).sum();
            let found = ["sum", "nearest", "odd", "few"].map(|key| number(&sim, me, key));
            prop_assert_eq!(found, [sum, nearest(1), nearest(2), beds.len().min(2) as f64]);
        }
    }
}

#[test]
fn one_that_is_interrupted_while_it_waits_for_a_place_does_not_do_the_child_before_again() {
    let (mut sim, id) = lone(brain(
        "local function say(word) return function(me) me:emit(word) end end
        return brain { start = 'job', on = { alarm = function() return 'hide' end }, states = {
          job = { resume = true, next = 'rest', sequence = {
            { name = 'buy', enter = say('buy'), lasts = 0.5 },
            { name = 'sell', enter = say('sell'), lasts = 0.5, claim = function() return world.time > 3 and 'stall' or nil end },
          } },
          hide = { lasts = 0.5, next = 'job' },
          rest = {},
        } }",
    ));
    let mut events = Vec::new();
    for _ in 0..2 {
        events.extend(run(&mut sim, 1.0));
        sim.send(id, "alarm", None).unwrap();
    }
    events.extend(run(&mut sim, 3.0));
    assert_eq!(said(&events), "buy sell");
}

#[test]
fn an_outer_otherwise_decides_when_no_other_spot_is_in_reach() {
    let (mut sim, id) = lone(brain(
        "return brain { start = 'sleep', states = { sleep = { brain = 'use_spot', params = { tag = 'bed' }, otherwise = 'sulk' }, sulk = {} } }",
    ));
    spot(&mut sim, "bed", at(19.0, 0.0));
    run(&mut sim, 0.5);
    for (from, to) in [
        ((17.0, -2.0), (21.0, -2.0)),
        ((21.0, -2.0), (21.0, 2.0)),
        ((21.0, 2.0), (17.0, 2.0)),
        ((17.0, 2.0), (17.0, -2.0)),
    ] {
        sim.add_obstacle(moonsteer::Obstacle::Wall { from: at(from.0, from.1), to: at(to.0, to.1) }).unwrap();
    }
    run(&mut sim, 1.0);
    assert_eq!(states(&sim, &[id]), ["sulk"]);
}

#[test]
fn a_spot_cannot_have_a_script() {
    let built = pack(&[("behaviours/bed.ron", r#"(extends: "spot", script: "cruise")"#)]).build();
    assert!(built.err().unwrap().to_string().contains("a spot has no script"));
}
