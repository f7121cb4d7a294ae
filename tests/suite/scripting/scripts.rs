//! The script API, and behaviour files' effect on it.

use moonsteer::{Event, FlowField, Obstacle, Simulation, Value, Vec3};

use crate::support::*;

fn company(sim: &mut Simulation) {
    for (behaviour, place) in
        [("player", at(2.0, 0.0)), ("decoy_wolf", at(0.0, -3.0)), ("player", at(30.0, 0.0))]
    {
        sim.spawn(behaviour, place).unwrap();
    }
}

#[test]
fn the_senses_agree_with_each_other() {
    assert_in_lua(
        "assert(#me:neighbours(3) == 2 and #me:neighbours(2.9) == 1 and #me:neighbours(math.huge) == 3)
        assert(#me:neighbours(-1) == 0 and #me:neighbours(99, 'nobody') == 0 and #me:neighbours(99, 'intruder') == 2)
        local wolf = me:nearest(math.huge, 'wolf')
        assert(wolf == me:neighbours(5, 'decoy_wolf')[1] and wolf:has_tag('wolf') and not wolf:has_tag('player'))
        assert(me:nearest(1e9).id == 1 and me:nearest(1) == nil and wolf.state == nil and wolf.mass == 1)
        local count, centre, _, push = me:flock(4)
        assert(count == 2 and centre == vec(1, -1.5) and distance(push, vec(-0.5, 0.25)) < 1e-6)
        assert(me:flock(4, nil, 1) == 1)",
        company,
    );
}

#[test]
fn a_script_may_do_as_it_likes_with_a_list_of_neighbours() {
    assert_in_lua(
        "local lists = {}
        for count = 1, 9 do
          local list = me:neighbours(50)
          assert(#list == 3 and list.mark == nil and getmetatable(list) == nil)
          lists[count] = list
          if count % 3 == 0 then list.mark = true elseif count % 3 == 1 then table.remove(list) else setmetatable(list, {}) end
        end
        assert(#lists[1] == 2 and #lists[7] == 2 and #lists[9] == 3)
        local ids, set = {}, {}
        for _, other in ipairs(lists[9]) do set[other] = true end
        for other in pairs(set) do table.insert(ids, other.id) end
        assert(table.concat(ids) == '123' and tostring(me) == 'agent 0' and tostring({}) == 'table')",
        company,
    );
}

#[test]
fn memory_keeps_every_kind_of_value_as_a_copy() {
    assert_in_lua(
        "local memory, list = me.memory, { 1, 'two', vec(3, 0), true, me:nearest(9) }
        memory.list, memory.word, memory.gone = list, 'é', nil
        list[1] = 9
        assert(memory.list[1] == 1 and memory.list[5] == me:nearest(9) and not pcall(table.insert, memory.list, 1))
        assert(not pcall(function() memory.bad = print end) and not pcall(function() memory.bad = 0 / 0 end))
        local keys = ''
        for key in pairs(memory) do keys ..= key end
        for key in memory do keys ..= key end
        assert(keys == 'listwordlistword' and next(world.vars) == nil and select(2, next(memory, 'list')) == 'é')
        assert(next(memory) == 'list' and next(memory, 'word') == nil)",
        company,
    );
}

#[test]
fn the_world_answers_casts_fields_and_vars() {
    assert_in_lua(
        "local gap, normal, point = world.cast(me.position, vec(9, 0), 0.5)
        assert(math.abs(gap - 3.5) + distance(normal, vec(-1, 0)) + distance(point, vec(4, 0)) < 1e-6 and world.cast(me.position, vec(0, 9)) == nil)
        local rock = me:obstacles(4.5)[1]
        assert(rock.position == vec(5, 0) and rock.radius == 1 and rock.closest == vec(4, 0) and #me:obstacles(3.9) == 0)
        assert(world.field('wind', me.position) == vec(0, 1) and world.vars.level == 3 and world.space == 'Plane')
        assert(world.bounds == nil and not pcall(function() world.vars.level = 4 end))
        me.path = { vec(0, 0), vec(3, 0), vec(3, 4), looped = true }
        assert(me.path.length == 12 and me.path:point(4) == vec(3, 1) and me.path:project(vec(2, -1)) == 2)",
        |sim| {
            sim.add_obstacle(Obstacle::Circle { centre: at(5.0, 0.0), radius: 1.0 }).unwrap();
            sim.add_field("wind", FlowField::new(Vec3::ZERO, 1.0, 1, [Vec3::Y])).unwrap();
            sim.set_var("level", Some(3.into())).unwrap();
        },
    );
}

#[test]
fn a_despawned_agent_is_no_target_and_is_not_alive() {
    let (mut sim, id) = lone(brain(
        "return brain { think = function(me)
          me.memory.friend = me.memory.friend or me.target
          me:emit('seen', { me.target ~= nil, me.memory.friend.alive })
        end }",
    ));
    let other = sim.spawn("player", Vec3::X).unwrap();
    sim.set_target(id, other).unwrap();
    let both = |flag: bool| [Some(Value::from(vec![flag.into(), flag.into()]))];
    assert_eq!(emitted(&step(&mut sim), "seen"), both(true));
    sim.despawn(other).unwrap();
    assert_eq!(emitted(&step(&mut sim), "seen"), both(false));
}

#[test]
fn hooks_run_in_order_and_a_handler_re_enters_its_state() {
    let (mut sim, id) = lone(brain(
        "local function note(word, state) return function(me) me:emit('log', word) return state end end
        local function count(me, _, _, own) own.calls = (own.calls or 0) + 1 me:emit('log', 'steer ' .. own.calls) end
        return brain { start = 'a', think = note('brain'), on = { poke = note('brain on') }, states = {
          a = { enter = note('enter a'), exit = note('exit a'), think = note('think a', 'b') },
          b = { enter = note('enter b'), think = note('think b', 'b'), steer = count, on = { poke = note('on', 'b') } },
        } }",
    ));
    let log = |sim: &mut Simulation| {
        emitted(&step(sim), "log")
            .iter()
            .map(|word| word.as_ref().unwrap().as_text().unwrap())
            .collect::<Vec<_>>()
            .join(", ")
    };
    assert_eq!(log(&mut sim), "enter a, brain, think a, exit a, enter b, steer 1");
    assert_eq!(log(&mut sim), "brain, think b, steer 2");
    sim.send(id, "poke", None).unwrap();
    assert_eq!(log(&mut sim), "brain on, on, enter b, brain, think b, steer 1");
}

#[test]
fn messages_arrive_next_step_in_order_of_sender() {
    let mut sim = brain(
        "return brain {
          think = function(me) if world.time == 0 then for _, other in ipairs(me:neighbours(99)) do me:send(other, 'hi', me.id) end end end,
          on = { hi = function(me, _, value, sender) assert(sender.id == value) if me.id == 0 then me:emit('from', value) end end },
        }",
    )
    .build()
    .unwrap();
    [0.0, 30.0, -30.0, 9.0].into_iter().for_each(|x| _ = sim.spawn("it", at(x, x)).unwrap());
    assert!(step(&mut sim).is_empty());
    assert_eq!(emitted(&step(&mut sim), "from"), [1, 2, 3].map(|id| Some(id.into())));
}

#[test]
fn thinking_is_spread_evenly_over_the_interval() {
    let mut sim = brain("return brain { think = function(me) me:emit('thought') end }")
        .set("it.think_interval", "0.1")
        .build()
        .unwrap();
    (0..60).for_each(|_| _ = sim.spawn("it", Vec3::ZERO).unwrap());
    assert!((0..12).all(|_| step(&mut sim).len() == 10));
}

#[test]
fn dither_tries_an_entry_as_often_as_its_weight_says() {
    let (mut sim, _) = lone(brain(
        "local function note(name) return function(me) me:emit(name) return vec(0, 0) end end
        return brain { steer = dither { { note('rare'), weight = 0.25 }, note('usual') } }",
    ));
    let events = run(&mut sim, 2000.0 / 60.0);
    assert!(events.len() == 2000 && (440..560).contains(&emitted(&events, "rare").len()));
}

#[test]
fn speed_scale_an_entrys_speed_and_face_take_effect() {
    let (mut sim, id) = lone(
        brain("return brain { think = function(me) me.speed_scale = 0.5 me:face(vec(0, 9)) end, steer = { 'seek', speed = 0.5, target = function() return vec(99, 0) end } }")
            .set("it.vehicle.turn_rate", "1"),
    );
    run(&mut sim, 1.0);
    assert!((speed(&sim, id) - 1.0).abs() < 1e-3);
    assert!((sim.agent(id).unwrap().heading().angle_between(Vec3::X) - 1.0).abs() < 1e-3);
}

#[test]
fn a_childs_keys_beat_its_parents_and_a_longer_key_beats_a_shorter() {
    let files = [
        (
            "scripts/recipes/tell.lua",
            "return recipe { params = { a = 0, b = 0, c = 0 }, desire = function(me, p) me:emit('p', vec(p.a, p.b, p.c)) end }",
        ),
        (
            "behaviours/parent.ron",
            r#"(script: "tell", tags: ["old"], params: { "main.tell.a": 1, "main.tell.b": 2, "tell.b": 9, "c": 9 })"#,
        ),
        ("behaviours/it.ron", r#"(extends: "parent", params: { "a": 3 })"#),
    ];
    let later = [("behaviours/parent.ron", r#"(extends: "parent", params: { "c": 4 })"#)];
    let (mut sim, id) = lone(pack(&files).pack_from_memory("later", later));
    assert_eq!(emitted(&step(&mut sim), "p"), [Some(Vec3::new(3.0, 2.0, 4.0).into())]);
    assert!(["it", "parent", "old"].iter().all(|tag| sim.agent(id).unwrap().has_tag(tag)));
}

#[test]
fn variation_is_per_agent_within_its_spread_and_survives_a_reload() {
    let files = [
        (
            "scripts/brains/it.lua",
            "return brain { params = { size = 10 }, think = function(me, p) me.memory.size = p.size end }",
        ),
        ("behaviours/it.ron", r#"(script: "it", vary: { "vehicle.max_speed": 0.25, "params.size": 0.1 })"#),
    ];
    let mut sim = pack(&files).build().unwrap();
    (0..50).for_each(|_| _ = sim.spawn("it", Vec3::ZERO).unwrap());
    let traits = |sim: &mut Simulation| {
        sim.step();
        sim.agents()
            .map(|agent| (agent.vehicle().max_speed, number(sim, agent.id(), "size")))
            .collect::<Vec<_>>()
    };
    let before = traits(&mut sim);
    assert!(before.iter().all(|(speed, size)| (3.0..=5.0).contains(speed) && (9.0..=11.0).contains(size)));
    assert!(before.iter().any(|each| each.0 < 3.3) && before.iter().any(|each| each.1 > 10.7));
    sim.reload().unwrap();
    assert_eq!(traits(&mut sim), before);
}

#[test]
fn an_error_costs_one_entry_for_one_agent_and_is_reported_once() {
    let mut sim = brain("return brain { steer = priority {\nfunction(me) return vec(me.id == 1 and 0 / 0 or 4, 0) end,\nfunction() return vec(0, 4) end } }").build().unwrap();
    (0..2).for_each(|_| _ = sim.spawn("it", Vec3::ZERO).unwrap());
    let events: Vec<_> = (0..60).flat_map(|_| step(&mut sim)).collect();
    assert!(
        matches!(&events[..], [Event::ScriptError { diagnostic, .. }] if diagnostic.line() == Some(2) && diagnostic.message().contains("NaN"))
    );
    assert_eq!(
        sim.agents().map(|agent| agent.velocity().round()).collect::<Vec<_>>(),
        [at(4.0, 0.0), at(0.0, 4.0)]
    );
}

#[test]
fn a_mistake_in_a_running_script_is_named_with_its_line() {
    for (mistake, expected) in [
        ("return me.positon", "did you mean `position`?"),
        ("return lenght(me.position)", "did you mean `length`?"),
        ("return p.sise", "did you mean `size`?"),
        ("return 'mian'", "did you mean `main`?"),
        ("me.position = vec(1, 1)", "cannot change agents"),
        ("counter = 1", "keep state in `me.memory`"),
        ("return me.neighbours(5)", "with a colon"),
        ("return direction(nil)", "'direction' (vector expected, got nil)"),
        ("return os.time()", "`os` is not available"),
        ("me.path = 'nowhere'", "there is no path `nowhere`"),
    ] {
        let (mut sim, _) = lone(brain(&format!(
            "return brain {{ params = {{ size = 1 }},\nthink = function(me, p)\n{mistake}\nend }}"
        )));
        let events = step(&mut sim);
        let fault = faults(&events)[0];
        assert!(fault.line() == Some(3) && fault.to_string().contains(expected), "{fault}");
    }
}

#[test]
fn a_pack_may_replace_what_built_in_files_lean_on() {
    let files = [
        ("scripts/recipes/wander.lua", "return recipe { desire = function() return vec(1, 0) end }"),
        ("scripts/brains/deer.lua", "return brain { steer = 'wander' }"),
    ];
    let mut sim = pack(&files).build().unwrap();
    let id = sim.spawn("skittish_deer", Vec3::ZERO).unwrap();
    run(&mut sim, 1.0);
    assert!((speed(&sim, id) - 1.0).abs() < 1e-3);
}

#[test]
fn set_behaviour_enters_another_one_state_brain_and_not_the_same_one() {
    let counting =
        "return brain { enter = function(me) me.memory.entered = (me.memory.entered or 0) + 1 end }";
    let twin = [("behaviours/twin.ron", r#"(extends: "it")"#)];
    let (mut sim, id) = lone(brain(counting).pack_from_memory("twin", twin));
    for (behaviour, entered) in [("it", 1.0), ("twin", 1.0), ("seeker", 1.0), ("it", 2.0)] {
        sim.set_behaviour(id, behaviour).unwrap();
        step(&mut sim);
        assert_eq!(number(&sim, id, "entered"), entered, "{behaviour}");
    }
}
