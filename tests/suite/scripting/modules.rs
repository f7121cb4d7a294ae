//! No script can change what another has returned.

use moonsteer::Vec3;

use crate::support::*;

#[test]
fn a_brain_that_is_made_from_another_leaves_that_one_as_it_was() {
    let runner = "return brain { params = { pace = 2 }, start = 'go', states = { go = { steer = blend { 'cruise' } } } }";
    let statue = "local base = require('brains.it') base.states.go.steer = 'stop' return base";
    let twin = "return require('brains.it')";
    let mut sim = pack(&[
        ("scripts/brains/a_statue.lua", statue),
        ("scripts/brains/it.lua", runner),
        ("scripts/brains/twin.lua", twin),
        ("behaviours/statue.ron", r#"(script: "a_statue")"#),
        ("behaviours/it.ron", r#"(script: "it")"#),
        ("behaviours/twin.ron", r#"(script: "twin")"#),
    ])
    .build()
    .unwrap();
    let ids = ["statue", "it", "twin"].map(|name| sim.spawn(name, Vec3::ZERO).unwrap());
    run(&mut sim, 1.0);
    assert_eq!(ids.map(|id| speed(&sim, id) > 1.0), [false, true, true]);
}

#[test]
fn changing_a_module_at_any_depth_is_an_error_at_that_line() {
    let shared =
        "local M = { sizes = { { 1 } }, shape = setmetatable({}, { __index = { sides = 4 } }) } return M";
    for change in [
        "require('lib.arrival').halt = nil",
        "require('recipes.arrive').params.slow_radius = 99",
        "require('lib.shared').sizes[1][1] = 2",
        "table.insert(require('lib.shared').sizes, 2)",
        "getmetatable(require('lib.shared').shape).__index.sides = 3",
    ] {
        let meddler = format!("\n{change} return {{}}");
        let error = pack(&[("scripts/lib/shared.lua", shared), ("scripts/lib/meddler.lua", &meddler)])
            .build()
            .unwrap_err();
        assert!(error.to_string().contains("meddler.lua:2"), "{change}: {error}");
    }
}

#[test]
fn a_module_that_nests_very_deeply_or_holds_itself_loads() {
    let deep = "local top = {} top.top = top for _ = 1, 100000 do top = { top } end return top";
    let holder = "local deep = require('lib.deep') return brain { think = function() return deep.state end }";
    assert!(pack(&[("scripts/lib/deep.lua", deep), ("scripts/brains/it.lua", holder)]).build().is_ok());
}
