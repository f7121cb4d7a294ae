//! A brain learns how its order went, and takes up what was interrupted.

use moonsteer::{AgentId, Obstacle, Simulation, Vec3};

use crate::support::*;

const ERRAND: &str = r#"return brain {
  think = function(me) me.memory.outcome = me.outcome or "none" end,
  start = "go",
  states = {
    go = { steer = "go_to", done = "arrived", next = "there", otherwise = "lost" },
    there = { steer = "go_to" },
    lost = {},
  },
}"#;

fn outcome(sim: &Simulation, id: AgentId) -> String {
    sim.agent(id).unwrap().memory("outcome").unwrap().to_string().replace('"', "")
}

fn names(sim: &mut Simulation, id: AgentId, steps: u64) -> String {
    let changes = history(sim, id, steps);
    changes.iter().map(|change| change.split_once(' ').unwrap().1).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_state_ends_on_arrival_for_the_present_order_only() {
    let (mut sim, id) = lone(brain(ERRAND));
    run(&mut sim, 1.0);
    assert_eq!((state(&sim, id), &*outcome(&sim, id)), ("go", "none"));
    for goal in [at(5.0, 0.0), at(5.0, 5.0)] {
        sim.set_target(id, goal).unwrap();
        sim.set_state(id, "go").unwrap();
        run(&mut sim, 0.5);
        assert_eq!((state(&sim, id), &*outcome(&sim, id)), ("go", "none"));
        run(&mut sim, 6.0);
        assert_eq!((state(&sim, id), &*outcome(&sim, id)), ("there", "arrived"));
        assert!(position(&sim, id).distance(goal) < 0.2);
    }
    // The order is the same, but the agent is no longer there.
    sim.set_motion(id, at(-9.0, 0.0), Vec3::ZERO).unwrap();
    sim.set_state(id, "go").unwrap();
    run(&mut sim, 0.5);
    assert_eq!(state(&sim, id), "go");
}

#[test]
fn an_order_with_no_way_takes_otherwise_and_a_new_order_is_tried_afresh() {
    for compiles in [true, false] {
        let (mut sim, ids) = row::<30>(brain(ERRAND).compile(compiles));
        sim.add_obstacle(Obstacle::Circle { centre: at(0.0, 20.0), radius: 3.0 }).unwrap();
        ids.iter().for_each(|&id| sim.set_target(id, at(0.0, 20.0)).unwrap());
        run(&mut sim, 0.5);
        assert!(ids.iter().all(|&id| state(&sim, id) == "lost" && outcome(&sim, id) == "unreachable"));
        sim.set_target(ids[0], at(0.0, 26.0)).unwrap();
        sim.set_state(ids[0], "go").unwrap();
        assert_eq!(names(&mut sim, ids[0], 900), "go there");
    }
}

#[test]
fn a_stall_takes_otherwise_after_three_seconds_in_each_state() {
    let (mut sim, id) = lone(brain(
        r#"return brain { start = "a", think = function(me) me.memory.outcome = me.outcome or "none" end, states = {
          a = { steer = "seek", otherwise = "b" }, b = { steer = "seek", otherwise = "c" }, c = {} } }"#,
    ));
    wall(&mut sim, at(0.6, -9.0), at(0.6, 9.0));
    sim.set_target(id, at(5.0, 0.0)).unwrap();
    for (seconds, wanted) in [(2.8, "a"), (1.2, "b"), (1.8, "b"), (1.2, "c")] {
        run(&mut sim, seconds);
        assert!(state(&sim, id) == wanted && (wanted == "c" || outcome(&sim, id) == "stalled"), "{wanted}");
    }
}

const JOB: &str = r#"
local function leaves(name) return function(me, _, finished) me:emit(name .. (finished and "+" or "-")) end end
return brain {
  enter = function(me) me:emit("born") end,
  start = "job",
  on = { go = function(_, _, state) return state end },
  states = {
    job = { resume = true, next = "rest", exit = leaves("job"), sequence = {
      { name = "fetch", lasts = 0.5, exit = leaves("fetch") },
      { name = "make", exit = leaves("make"), sequence = {
        { name = "cut", lasts = 0.5 },
        { name = "sew", lasts = function() return 1 end, enter = function(me) me:emit("sew") end },
      } },
    } },
    flee = { lasts = 0.5, next = "job" },
    rest = {},
  },
}"#;

fn tell(sim: &mut Simulation, id: AgentId, state: &str) {
    sim.send(id, "go", Some(state.into())).unwrap();
}

#[test]
fn exit_hears_whether_it_finished_and_a_brain_is_entered_once() {
    let (mut sim, id) = lone(brain(JOB));
    assert_eq!(said(&run(&mut sim, 1.5)), "born fetch+ sew");
    sim.reload().unwrap();
    sim.load(&sim.save()).unwrap();
    tell(&mut sim, id, "flee");
    assert_eq!(said(&run(&mut sim, 3.0)), "make- job- sew make+ job+");
    let timed = JOB.replace("resume = true,", "lasts = 0.2,");
    assert_eq!(said(&run(&mut lone(brain(&timed)).0, 1.0)), "born fetch- job+");
}

#[test]
fn an_interrupted_job_goes_on_with_the_time_that_it_had_left_across_a_save_and_a_reload() {
    let (mut sim, id) = lone(brain(JOB));
    run(&mut sim, 1.25);
    tell(&mut sim, id, "flee");
    run(&mut sim, 0.25);
    let mut other = brain(&JOB.replace("rest = {},", "rest = {}, a = {},")).build().unwrap();
    other.load(&sim.save()).unwrap();
    for sim in [&mut sim, &mut other] {
        assert_eq!(history(sim, id, 200), ["105 sew", "150 rest"]);
        // It has finished, so it has no place to go back to.
        tell(sim, id, "job");
        assert_eq!(names(sim, id, 200), "fetch cut sew rest");
    }
}

#[test]
fn naming_a_child_or_the_state_itself_forgets_the_place() {
    for (told, wanted) in
        [(&["rest", "fetch"][..], "rest fetch cut sew rest"), (&["job"], "fetch cut sew rest")]
    {
        let (mut sim, id) = lone(brain(JOB));
        run(&mut sim, 1.25);
        told.iter().for_each(|state| tell(&mut sim, id, state));
        assert_eq!(names(&mut sim, id, 200), wanted);
    }
}

#[test]
fn a_load_does_not_start_a_job_again_while_its_child_is_refused() {
    let cooling = || brain(&JOB.replace(r#"name = "sew","#, r#"name = "sew", cooldown = 3,"#));
    let (mut sim, id) = lone(cooling());
    run(&mut sim, 1.25);
    tell(&mut sim, id, "flee");
    run(&mut sim, 1.0);
    let mut other = cooling().build().unwrap();
    other.load(&sim.save()).unwrap();
    assert_eq!((state(&other, id), other.hash()), ("make", sim.hash()));
    assert_eq!(names(&mut other, id, 300), "sew rest");
}

#[test]
fn any_recipe_s_arrival_ends_the_state_and_only_when_it_is_emitted() {
    let steers =
        [r#""go_to""#, r#""follow_path""#, r#"{ "go_to", target = function() return vec(6, 0) end }"#];
    for (number, steer) in steers.into_iter().enumerate() {
        let source = format!(
            r#"return brain {{ start = "go", states = {{
              go = {{ steer = {steer}, done = "arrived", next = "away", exit = function(me) me:emit("left") end,
                enter = function(me) me.path = {{ me.position, vec(6, 0) }} me.target = {number} == 0 and vec(6, 0) or nil end }},
              away = {{ steer = function() return vec(0, 3) end, lasts = 1, next = "go" }} }} }}"#
        );
        let heard = said(&run(&mut lone(brain(&source)).0, 14.0));
        assert!(heard.starts_with("arrived left arrived left"), "{steer}: {heard}");
    }
}

#[test]
fn a_target_that_has_gone_takes_the_innermost_otherwise() {
    let (mut sim, id) = lone(brain(
        r#"return brain { start = "outer", states = { a = {}, b = {},
          outer = { otherwise = "a", states = { inner = { steer = "go_to", otherwise = "b" } } } } }"#,
    ));
    let quarry = sim.spawn("player", at(30.0, 0.0)).unwrap();
    sim.set_target(id, quarry).unwrap();
    run(&mut sim, 0.5);
    sim.despawn(quarry).unwrap();
    assert_eq!(names(&mut sim, id, 30), "b");
}

#[test]
fn check_says_how_to_wait_for_an_arrival() {
    let waiting = "return brain { steer = 'go_to', on = { arrived = function(me) me:emit('x') end } }";
    assert!(
        brain(&ERRAND.replace(r#"steer = "go_to", done"#, "done")).check().to_string().contains("no `steer`")
    );
    assert!(brain(waiting).check().to_string().contains("done = \"arrived\""));
    assert!(brain(&waiting.replace("me:emit('x')", "me:send(me, 'arrived')")).check().is_empty());
    assert!(brain(&ERRAND.replace("\"arrived\"", "'arived'")).check().to_string().contains("\"arrived\""));
    assert!(brain(&ERRAND.replace("= \"lost\"", "= 'lots'")).check().to_string().contains("`lost`"));
}
