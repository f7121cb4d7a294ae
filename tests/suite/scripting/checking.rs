//! `check` makes up a world to try brains in. What it has made up is never held against them.

use moonsteer::{Diagnostics, Value};

use crate::support::*;

fn check(source: &str) -> Diagnostics {
    brain(source).function("mood", |_| Ok(Some(Value::from("calm")))).check()
}

fn with_message(handler: &str, think: &str) -> String {
    format!(
        "return brain {{ start = 'look', on = {{ noise = function(me, p, value) {handler} end }},
          states = {{ look = {{ think = function(me) if me.memory.heard then {think} end end }} }} }}"
    )
}

#[test]
fn a_brain_that_suits_some_kind_of_message_draws_no_remark() {
    for think in [
        "me:face(me.memory.heard - me.position)",
        "me.speed_scale = me.memory.heard * 2",
        "me.target = me.memory.heard.position",
        "me.memory.size = me.memory.heard.damage",
        "me:emit(me.memory.heard:upper())",
    ] {
        let found = check(&with_message("me.memory.heard = value", think));
        assert!(found.is_empty(), "{think}: {found}");
    }
}

#[test]
fn a_brain_that_counts_on_its_game_is_no_error() {
    let thinks = [
        "me.target = me:nearest(9, 'it_is_always_there').position",
        "me.target = world.bounds.max",
        "me.memory.cost = #me.region",
        "me.memory.gap = world.cast(me.position, me.position + vec(0, 99)) * 2",
        "me.memory.pace = ({ angry = 2 })[host.mood()] * 2",
        "assert(world.space == 'Volume')",
        "assert(me.target:has_tag('prey'))",
        "me.target = ({ vec(1, 2), vec(3, 4) })[me.id + 1] * 2",
        "for _, a in me:neighbours(9) do for _, b in me:neighbours(9) do me:emit('pair') end end",
        "assert(me.speed > 2)",
        "if me.position.y < 50 then error('too far south') end",
        "me:face(vec(0, math.sqrt(me.position.y - 50)))",
        "return 'phase_' .. tostring(me.memory.phase)",
        "me.memory.stage = me.memory.stage or 0 assert(me.memory.stage > 0)",
    ];
    let stored = with_message("me.memory.heard = value", "return me.memory.heard");
    let put_together = with_message("return `look{value}`", "");
    let sources = thinks.map(|think| format!("return brain {{ think = function(me) {think} end }}"));
    for source in sources.iter().chain([&stored, &put_together]) {
        let found = check(source);
        assert!(found.iter().all(|it| it.is_warning()), "{source}: {found}");
    }
}

#[test]
fn a_mistake_that_no_game_could_mend_is_still_an_error() {
    for source in [
        with_message("me.memory.heard = value", "me:face(me.memory.heard - me.positon)"),
        with_message("me.memory.heard = 1", "return 'lok'"),
        "return brain { think = function(me) me:face(me.target.position + 1) end }".into(),
        "return brain { think = function(me) local o = me:nearest(9) if o then me:face(o.position + 1) end end }".into(),
        "return brain { think = function(me) error('unfinished') end }".into(),
        "return brain { think = function(me) me:neighbours('far') end }".into(),
        "return brain { think = function(me) while true do me:nearest(3) end end }".into(),
    ] {
        assert!(check(&source).iter().any(|it| !it.is_warning()), "{source}");
    }
}

#[test]
fn it_names_a_built_in_value_that_does_not_fit_a_replaced_script() {
    let bare = "return recipe { desire = function() return nil end }";
    for (file, key) in
        [("scripts/recipes/separation.lua", "radius"), ("scripts/recipes/follow_field.lua", "field")]
    {
        let builder = || pack(&[(file, bare)]);
        assert!(builder().build().is_ok());
        let found = builder().check();
        let names_it =
            |it: &moonsteer::Diagnostic| it.file().starts_with("<built-in>") && it.message().contains(key);
        assert!(found.iter().any(|it| it.is_warning() && names_it(it)), "{file}: {found}");
    }
}
