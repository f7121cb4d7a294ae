//! What agents share: team records, public memory, broadcasts, tags and records.

use std::collections::BTreeMap;

use moonsteer::{Builder, Value};

use crate::support::*;

fn thinking(body: &str) -> Builder {
    brain(&format!("return brain {{ think = function(me) {body} end }}")).dt(0.1)
}

#[test]
fn a_team_reads_its_record_as_the_step_began_and_the_last_id_wins() {
    let body = "me.team.count = (me.team.count or 0) + 1
        me.team.last, me.team['of' .. me.id] = me.id, true
        me.memory.count, me.memory.last, me.memory.team = me.team.count, me.team.last, me.team_name
        me.memory.keys = 0
        for _ in pairs(me.team) do me.memory.keys += 1 end";
    let others = [
        ("behaviours/ally.ron", r#"(script: "it", team: "it")"#),
        ("behaviours/foe.ron", r#"(extends: "it")"#),
    ];
    let (mut sim, [a, _]) = row(thinking(body).pack_from_memory("more", others));
    let [ally, foe] = ["ally", "foe"].map(|name| sim.spawn(name, at(-9.0, 0.0)).unwrap());
    run(&mut sim, 0.3);
    let seen = |id| ["count", "last", "keys"].map(|key| number(&sim, id, key));
    assert_eq!([a, ally, foe].map(seen), [[2.0, 2.0, 5.0], [2.0, 2.0, 5.0], [2.0, 3.0, 3.0]]);
    assert_eq!(sim.agent(foe).unwrap().memory("team"), Some(&"foe".into()));
}

#[test]
fn only_listed_keys_are_public_with_or_without_a_script() {
    let body = "local chest = me:nearest(9, 'chest')
        assert(chest.public.gold == 5 and chest.public.trap == nil and next(chest.public, 'gold') == nil)
        assert(not pcall(function() chest.public.gold = 0 end) and not pcall(function() return chest.memory end))
        me:emit('done')";
    let (mut sim, _) =
        lone(thinking(body).pack_from_memory("more", [("behaviours/chest.ron", r#"(public: ["gold"])"#)]));
    let chest = sim.spawn("chest", at(1.0, 0.0)).unwrap();
    ["gold", "trap"].iter().for_each(|key| sim.set_memory(chest, key, Some(5.into())).unwrap());
    assert_eq!(said(&run(&mut sim, 0.1)), "done");
}

#[test]
fn public_memory_is_seen_as_the_step_began() {
    let body = "me.memory.seen, me.memory.time = me:nearest(9).public.time, world.time";
    let ron = [("behaviours/it.ron", r#"(script: "it", public: ["time"])"#)];
    let (mut sim, ids) = row::<2>(thinking(body).pack_from_memory("more", ron));
    run(&mut sim, 0.2);
    assert_eq!(ids.map(|id| number(&sim, id, "seen")), [0.0; 2]);
}

#[test]
fn a_broadcast_carries_a_record_to_each_neighbour_with_the_tag() {
    let source = "return brain {
      think = function(me)
        me:set_tag('deaf', me.id == 1)
        me:set_tag('listens', me.id ~= 1)
        if me.id == 0 and world.time == world.dt then me:broadcast(5, 'listens', 'hit', { damage = 3, from = me, at = { vec(1, 2) } }) end
      end,
      on = { hit = function(me, _, blow, sender)
        assert(blow.from == sender and blow.at[1] == vec(1, 2) and not pcall(function() blow.damage = 0 end))
        me:emit('hit' .. me.id, { took = blow.damage })
      end } }";
    let (mut sim, _) = row::<4>(brain(source));
    let events = run(&mut sim, 0.1);
    let took = Value::from(BTreeMap::from([("took".to_string(), Value::from(3))]));
    assert_eq!((said(&events).as_str(), emitted(&events, "hit2")), ("hit2", vec![Some(took)]));
}

#[test]
fn a_record_is_a_copy_and_one_that_holds_itself_is_refused() {
    assert_in_lua(
        "local blow = { damage = 3, more = { kind = 'fire' } }
        me.memory.blow = blow
        blow.damage, blow.more.kind = 0, 'ice'
        assert(me.memory.blow.damage == 3 and me.memory.blow.more.kind == 'fire')
        blow.more = blow
        assert(not pcall(function() me.memory.blow = blow end) and not pcall(function() me.memory.blow = { 1, a = 2 } end))",
        |_| {},
    );
}

#[test]
fn a_tag_changes_from_the_next_step_and_a_behaviours_own_can_be_turned_off() {
    let body = "me:set_tag('lit', true) me:set_tag('it', false)
        me.memory.lit, me.memory.plain = #me:neighbours(9, 'lit'), (me:flock(9, 'it'))";
    let (mut sim, [a, ..]) = row::<3>(thinking(body));
    for expected in [[0.0, 2.0], [2.0, 0.0]] {
        run(&mut sim, 0.1);
        assert_eq!(["lit", "plain"].map(|key| number(&sim, a, key)), expected);
    }
    assert!(sim.agent(a).unwrap().has_tag("lit") && !sim.agent(a).unwrap().has_tag("it"));
}

#[test]
fn followers_are_those_whose_target_it_is_in_order_of_id() {
    let body = "if me.id > 0 then return end
        local leader = me:nearest(99, 'player')
        for _, follower in leader:followers() do me:emit(tostring(follower.id)) end
        assert(#leader:followers('wolf') == 0 and #me:followers('it') == 1)";
    let (mut sim, [a, b, c, d]) = row(thinking(body));
    let leader = sim.spawn("player", at(50.0, 0.0)).unwrap();
    for (id, target) in [(d, leader), (a, leader), (b, a), (c, leader)] {
        sim.set_target(id, target).unwrap();
    }
    assert_eq!(said(&run(&mut sim, 0.1)), "0 2 3");
}

#[test]
fn nearest_gives_the_nearest_that_passes_a_test_which_may_itself_search() {
    let body = "if me.id > 0 then return end
        local function is_odd_and_far(other) return #me:neighbours(5) == 2 and other.id % 2 == 1 and other.position.x > 20 end
        assert(me:nearest(math.huge, 'it', is_odd_and_far).id == 11 and me:nearest(21, nil, is_odd_and_far) == nil)
        assert(not pcall(me.nearest, me, 9, nil, error) and me:nearest(9).id == 1)
        me:emit('done')";
    let (mut sim, _) = row::<40>(thinking(body));
    assert_eq!(said(&run(&mut sim, 0.1)), "done");
}

#[test]
fn since_think_adds_up_to_the_time_that_has_passed() {
    let body = "me.memory.sum, me.memory.time = (me.memory.sum or 0) + me.since_think, world.time";
    let (mut sim, ids) = row::<3>(thinking(body).set("it.think_interval", "0.7"));
    run(&mut sim, 5.0);
    for id in ids {
        assert!(
            (number(&sim, id, "sum") - number(&sim, id, "time")).abs() < 1e-6
                && number(&sim, id, "sum") > 4.0
        );
    }
}
