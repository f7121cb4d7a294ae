//! Scripts that misbehave. CI also runs these under a cap on memory and time.

use std::time::Duration;

use moonsteer::{Error, Event, Limits, Simulation, Vec3};

use crate::support::*;

/// Each passes a limit, which the message names.
const PAST_A_LIMIT: &[(&str, &str)] = &[
    ("while true do end", "fuel"),
    ("repeat until false", "fuel"),
    ("for _ = 1, math.huge do end", "fuel"),
    ("for _ in function() return 1 end do end", "fuel"),
    ("pcall(function() while true do end end)", "fuel"),
    ("while true do pcall(function() while true do end end) end", "fuel"),
    ("xpcall(function() while true do end end, function() while true do end end)", "fuel"),
    ("table.sort({ 1, 2, 3 }, function() while true do end end)", "fuel"),
    ("tostring(setmetatable({}, { __tostring = function() while true do end end }))", "fuel"),
    ("string.match(string.rep('a', 40), string.rep('a*', 40) .. 'b')", "fuel"),
    ("string.gsub(string.rep('a', 1e5), '.-b', '')", "fuel"),
    ("string.find(string.rep('a', 4e6), string.rep('a', 2e6) .. 'b', 1, true)", "fuel"),
    ("local _ = string.rep('a', 4e6):split(string.rep('a', 2e6) .. 'b')", "fuel"),
    ("table.move({}, 1, 2e9, 1)", "fuel"),
    ("table.sort(table.create(3e6, 1))", "fuel"),
    ("while true do me:neighbours(math.huge) end", "fuel"),
    ("while true do print('spam') end", "fuel"),
    ("local function dive() return dive() + 1 end dive()", "depth"),
    ("local function dive() pcall(dive) pcall(dive) end dive()", "fuel"),
    (
        "local t = {} setmetatable(t, { __index = function() return t.x end }) local _ = t.x",
        "nested too deeply",
    ),
    ("while true do pcall(error) end", "fuel"),
    ("local _ = string.rep('x', 1e9):len()", "memory"),
    ("xpcall(string.rep, function() return 'fine' end, 'x', 1e9)", "memory"),
    ("local s = 'x' while true do s ..= s end", "memory"),
    ("pcall(table.create, 6e7, 0)", "memory"),
    ("for at = 1, 1e6 do hoard[at] = string.rep('x', 1e6) .. at end", "memory"),
    ("for _ = 1, 1e6 do me:emit('spam') end", "events"),
    ("for _ = 1, 1e6 do pcall(me.send, me, me, 'spam') end", "messages"),
    ("for _ = 1, 8000 do me:send(me, 'spam', string.rep('x', 6e4)) end", "messages"),
    ("for at = 1, 1e6 do me.memory['key' .. at] = at end", "keys"),
    ("me.memory.big = string.rep('x', 1e6)", "bytes"),
    ("me.path = table.create(1e6, vec(1, 1))", "bytes"),
];

/// Each is called on a megabyte, or on 100,000 items, far too few times for the loop to use the fuel.
const DEAR_CALLS: &[&str] = &[
    "utf8.len(text)",
    "utf8.offset(text, 999999)",
    "utf8.codepoint(text, 1, 1e5)",
    "text:upper()",
    "text:lower()",
    "text:reverse()",
    "text:sub(2)",
    "text:rep(1)",
    "text:byte(1, 1e5)",
    "text:find('b', 1, true)",
    "text:find('(*')",
    "text:find('^%(*')",
    "text:match('^%(*')",
    "text:match('^%(*()')",
    "text:gmatch('%(+()')()",
    "text:find('%b()')",
    "text:gsub('%(+', '')",
    "text:gmatch('%(+')()",
    "text:gmatch('%b()')()",
    "text:split('b')",
    "('a'):gsub('a', text)",
    "('%s'):format(text)",
    "#`a{text}`",
    "pcall(string.format, '%s%d', text)",
    "string.pack('s', text)",
    "string.unpack('c999999', text)",
    "tonumber(text)",
    "pcall(error, text)",
    "table.concat({ text })",
    "pcall(table.concat, { text, true })",
    "table.concat(list)",
    "table.clone(list)",
    "table.clear(table.create(1e5))",
    "table.find(list, 2)",
    "table.maxn(list)",
    "unpack(list)",
    "table.unpack(list)",
    "table.insert(list, 1, 1)",
    "table.remove(list, 1)",
    "table.move(list, 1, 1e5, 2)",
    "table.sort(table.create(50, text))",
    "pairs(list)",
    "next({ [text] = 1 })",
    "me:has_tag(text)",
    "pcall(world.field, text, me.position)",
];

/// Luau gives no hook for these, so only the clock can stop them. `a` and `b` are 8 MB each.
const SLOW_OPERATORS: [&str; 6] =
    ["_ = a < b", "_ = a .. 'x'", "_ = a + 1", "_ = -a", "for _ = a, -1 do end", "_ = a _ ..= b"];

/// Each reaches for something that is not its own, and gets an ordinary error.
const OUT_OF_BOUNDS: [&str; 24] = [
    "io.open('x')",
    "os.clock()",
    "loadstring('return 1')()",
    "getfenv(1).math = nil",
    "debug.traceback()",
    "collectgarbage()",
    "coroutine.wrap(print)()",
    "_G.leak = 1",
    "leak = 1",
    "math.sin = nil",
    "getmetatable('').__index = {}",
    "rawset(world, 'dt', 9)",
    "rawset(me, 'position', vec(9, 9))",
    "table.clear(me)",
    "setmetatable(me, nil)",
    "p.size = 2",
    "me:nearest(9).target = me",
    "local _ = me:nearest(9).memory",
    "me.memory.x = me.emit(me:nearest(9), 'forged')",
    "require('../../outside')",
    "require('lib.arrival').halt = nil",
    "setmetatable({}, { __mode = 'k' })",
    "for _ in pairs({ [{}] = 1 }) do end",
    "error(setmetatable({}, { __tostring = function() while true do end end }))",
];

/// A hundred agents, of which one does `mischief` on line 4 after leaving some marks.
fn crowd_with(mischief: &str) -> Simulation {
    // However slow the machine, the clock is not what stops it.
    crowd_with_call_time(mischief, Duration::MAX)
}

fn crowd_with_call_time(mischief: &str, call_time: Duration) -> Simulation {
    let source = format!(
        "local hoard = {{}}\nreturn brain {{ params = {{ size = 1 }}, steer = blend {{ 'cruise', function(me, p)\n\
         me.memory.mark = 1 me:emit('mark')\nif me.id == 57 then {mischief} end\nend }} }}"
    );
    let mut limits = Limits::default();
    limits.script_memory = 64 << 20;
    limits.call_time = call_time;
    let mut sim = brain(&source).limits(limits).build().unwrap();
    (0..100u8).for_each(|number| _ = sim.spawn("it", at(number.into(), 0.0)).unwrap());
    sim
}

fn assert_contained(sim: &mut Simulation, mischief: &str) -> (Vec<Event>, String) {
    let first = step(sim);
    let [fault] = faults(&first)[..] else { panic!("{mischief}: {:?}", faults(&first)) };
    // Luau gives no line when an allocation fails, so that is reported at its function.
    let line = if fault.message().contains("out of memory") { 2..=4 } else { 4..=4 };
    assert!(
        fault.file().ends_with("scripts/brains/it.lua") && line.contains(&fault.line().unwrap()),
        "{mischief}: {fault}"
    );
    assert!(sim.agents().all(|agent| agent.velocity().x > 0.0), "{mischief}");
    assert!(faults(&step(sim)).is_empty(), "{mischief}");
    let message = fault.message().to_owned();
    (first, message)
}

#[test]
fn passing_a_limit_switches_off_one_entry_and_drops_all_that_it_did() {
    for &(mischief, limit) in PAST_A_LIMIT {
        let mut sim = crowd_with(mischief);
        let (events, message) = assert_contained(&mut sim, mischief);
        assert!(message.contains(limit), "{mischief}: {message}");
        assert!(events.len() == 1 && sim.agents().all(|agent| agent.memories().count() == 0), "{mischief}");
    }
}

#[test]
fn a_library_call_costs_fuel_for_what_it_touches() {
    for call in DEAR_CALLS {
        let mischief = format!(
            "local text, list = string.rep('(', 1e6), table.create(1e5, 1) for _ = 1, 2000 do local _ = {call} end"
        );
        let (_, message) = assert_contained(&mut crowd_with(&mischief), call);
        assert!(message.contains("fuel"), "{call}: {message}");
    }
}

#[test]
fn working_through_a_long_string_or_list_costs_only_its_length() {
    let mischief = "local text, list, at = string.rep('word (x) ', 1e4), {}, 1 \
        for i = 1, #text do local _, _ = text:sub(i, i), text:byte(i) end \
        while at < #text do local _, last, word = text:find('(%S+) ', at) table.insert(list, word) at = last + 1 end \
        at = 1 while at do at = text:find(' ', at + 1, true) end \
        for _ in text:gmatch('%a+') do end for _ in utf8.codes(text) do end \
        local set = {} for i in list do set['key' .. i] = true end \
        local key = next(set) while key do key = next(set, key) end \
        while next(list) do table.remove(list) end";
    assert_eq!(faults(&step(&mut crowd_with(mischief))), [] as [&moonsteer::Diagnostic; 0]);
}

/// With no loop and no call, there is no interrupt but those that loading adds.
#[test]
fn a_run_of_operators_on_vast_strings_is_stopped_by_the_clock() {
    for operator in SLOW_OPERATORS {
        for run in [format!("while true do {operator} end"), format!("{operator} ").repeat(20_000)] {
            let mischief = format!(
                "local a, b, _ = string.rep('0', 8e6) .. 1, string.rep('0', 8e6) .. 2 {run} error('done')"
            );
            let mut sim = crowd_with_call_time(&mischief, Duration::from_millis(100));
            let events = step(&mut sim);
            let message = faults(&events)[0].message();
            // Garbage can fill the memory between two interrupts.
            let expected =
                message.contains("time limit") || (operator.contains("..") && message.contains("memory"));
            assert!(expected, "{operator}: {message}");
        }
    }
}

#[test]
fn calls_that_are_each_quick_enough_are_stopped_when_they_are_slow_together() {
    let mut limits = Limits::default();
    limits.call_time = Duration::from_millis(200);
    let mut sim = brain(
        "local a, b = string.rep('0', 8e6) .. 1, string.rep('0', 8e6) .. 2
        return brain { steer = blend { 'cruise', function() local _ = a < b, b < a end } }",
    )
    .limits(limits)
    .build()
    .unwrap();
    (0..20_000).for_each(|_| _ = sim.spawn("it", Vec3::ZERO).unwrap());
    let events = step(&mut sim);
    assert!(
        matches!(faults(&events)[..], [fault] if fault.message().contains("together") && fault.line() == Some(2))
    );
    assert!(sim.agents().all(|agent| agent.velocity().x > 0.0));
}

/// `agents` with this brain, in a step that has a million fuel, after three steps on one thread and on seven.
fn under_step_fuel(source: &str, agents: u16) -> (Vec<Event>, Simulation) {
    let outcome = |threads| {
        let mut limits = untimed();
        (limits.fuel, limits.step_fuel, limits.step_fuel_per_agent) = (100_000, 1_000_000, 0);
        let mut sim = brain(&format!("local function burn(n) for _ = 1, n do end end\n{source}"))
            .limits(limits)
            .threads(threads)
            .build()
            .unwrap();
        (0..agents).for_each(|number| _ = sim.spawn("it", at(number.into(), 0.0)).unwrap());
        ((0..3).flat_map(|_| step(&mut sim)).collect::<Vec<_>>(), sim)
    };
    let (one, seven) = (outcome(1), outcome(7));
    assert!(one.0 == seven.0 && one.1.hash() == seven.1.hash());
    one
}

#[test]
fn when_a_steps_fuel_runs_out_the_entry_that_spent_most_is_switched_off() {
    // The second runs out of it, halfway through the crowd.
    let (events, sim) = under_step_fuel(
        "return brain { steer = blend {
          function(me) me.memory.dear = true burn(600) end,
          function(me) me.memory.cheap = true burn(400) end,
        } }",
        2000,
    );
    assert!(
        matches!(faults(&events)[..], [fault] if fault.line() == Some(3) && fault.message().contains("one step"))
    );
    assert!(sim.agents().all(|agent| agent.memories().map(|(key, _)| key).eq(["cheap"])));
}

#[test]
fn a_think_that_leaves_no_fuel_to_steer_with_is_blamed_for_it() {
    let (events, sim) =
        under_step_fuel("return brain { steer = 'cruise',\nthink = function() burn(485) end }", 2000);
    assert!(matches!(faults(&events)[..], [fault] if fault.line() == Some(3)));
    assert!(sim.agents().all(|agent| agent.velocity().x > 0.0));
}

#[test]
fn a_brain_cannot_hold_a_step_up_by_passing_limits_one_entry_at_a_time() {
    let entries = |count| {
        format!(
            "local all = {{ 'cruise' }} for _ = 1, {count} do table.insert(all, function() burn(1e9) end) end return brain {{ steer = blend(all) }}"
        )
    };
    let (events, sim) = under_step_fuel(&entries(20), 1);
    assert!(faults(&events).len() == 20 && speed(&sim, moonsteer::AgentId::from_bits(0)) > 0.0);
    let (events, _) = under_step_fuel(&entries(4000), 1);
    let faults = faults(&events);
    assert!(faults.len() < 50 && faults[faults.len() - 1].to_string().contains("with all of `it`"));
}

#[test]
fn an_errors_words_never_make_it_a_limit() {
    for words in ["stack overflow", "C stack overflow", "not enough memory", "the script ran out of fuel"] {
        let deep = format!("local function f(n) if n == 0 then error('{words}', 0) end f(n - 1) end f(500)");
        for mischief in [format!("error('{words}')"), format!("assert(false, '{words}')"), deep] {
            let (events, _) = assert_contained(&mut crowd_with(&mischief), &mischief);
            assert_eq!(emitted(&events, "mark").len(), 100, "{mischief}");
        }
        assert!(faults(&step(&mut crowd_with(&format!("pcall(error, '{words}', 0)")))).is_empty());
    }
}

#[test]
fn nothing_outside_a_scripts_own_agent_can_be_reached() {
    for mischief in OUT_OF_BOUNDS {
        let (events, _) = assert_contained(&mut crowd_with(mischief), mischief);
        assert_eq!(emitted(&events, "mark").len(), 100, "{mischief}");
    }
}

#[test]
fn a_reload_switches_an_entry_on_again() {
    let mut sim = crowd_with("while true do end");
    sim.step();
    sim.despawn(moonsteer::AgentId::from_bits(57)).unwrap();
    assert!(emitted(&step(&mut sim), "mark").is_empty());
    sim.reload().unwrap();
    assert_eq!(emitted(&step(&mut sim), "mark").len(), 99);
}

#[test]
fn a_file_that_misbehaves_as_it_loads_is_refused() {
    let brackets = format!("return {}1{}", "(".repeat(50_000), ")".repeat(50_000));
    let long = "-- padding\n".repeat(60_000);
    for (source, expected) in [
        ("while true do end", "fuel"),
        ("local t = {} for at = 1, 1e6 do t[at] = string.rep('x', 1e6) .. at end", "memory"),
        ("local s = 'seek' for _ = 1, 1e4 do s = blend { s } end return brain { steer = s }", "nested past"),
        ("local s = blend {} for _ = 1, 25 do s = blend { s, s } end return brain { steer = s }", "entries"),
        ("local t = {} t[1] = t return brain { steer = t }", "nested past"),
        ("return brain { steer = blend(table.create(1e6, 'seek')) }", "keys"),
        ("return brain { params = { x = math.random() } }", "needs an agent"),
        ("local __moonsteer_pause = assert", "reserved"),
        ("\u{6}\u{3}\u{1}bytecode", "syntax error"),
        (&brackets, "syntax error"),
        (&long, "over the limit"),
    ] {
        let Err(Error::Files(found)) = brain(source).build() else { panic!("{expected}") };
        assert!(found[0].message().contains(expected) && found[0].file().ends_with("it.lua"), "{found}");
    }
}

#[test]
fn choices_that_nest_deeply_load() {
    let choices = "if me.id == 9 then 1 else ".repeat(80);
    brain(&format!("return brain {{ think = function(me) me.memory.it = {choices} 2 end }}"))
        .build()
        .unwrap();
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_packs_is_not_followed() {
    for (target, link) in [("outside/secret.lua", "pack/scripts/secret.lua"), ("outside", "pack/scripts/lib")]
    {
        let folder =
            Folder::with(&[("outside/secret.lua", "error('read')"), ("pack/scripts/fine.lua", "return 1")]);
        std::os::unix::fs::symlink(folder.join(target), folder.join(link)).unwrap();
        let message = Simulation::builder().pack(folder.join("pack")).build().unwrap_err().to_string();
        assert!(message.contains("outside the packs") && !message.contains("read"), "{message}");
    }
}

#[test]
fn honest_heavy_work_is_not_cut_off() {
    let mut sim = brain(
        "return brain { think = function(me)
          local others, sum = me:neighbours(99), vec(0, 0)
          table.sort(others, function(a, b) return distance(a.position, me.position) < distance(b.position, me.position) end)
          for _, other in ipairs(others) do
            sum += direction(other.position - me.position) * other.max_speed
            me:send(other, 'hello')
          end
          me.memory.count = #others
        end }",
    )
    .build()
    .unwrap();
    let id = sim.spawn("it", Vec3::ZERO).unwrap();
    (0..5000u16).for_each(|number| {
        _ = sim.spawn("decoy_wolf", at(f32::from(number % 70), f32::from(number / 70)) / 2.0).unwrap()
    });
    run(&mut sim, 0.05);
    assert_eq!(number(&sim, id, "count"), 5000.0);
}

#[test]
fn prints_are_thinned_and_carry_no_escape_codes() {
    let (mut sim, _) =
        lone(brain(r"return brain { think = function() for _ = 1, 100 do print('\27[2J', 1) end end }"));
    let events = run(&mut sim, 10.0);
    assert!((100..=700).contains(&events.len()));
    assert!(events.iter().all(|event| matches!(event, Event::Printed { text, .. } if text == " [2J 1")));
}

#[test]
fn the_host_can_change_the_limits() {
    let mut limits = Limits::default();
    (limits.fuel, limits.agents) = (5000, 1);
    let (mut sim, _) =
        lone(brain("return brain { think = function() for _ = 1, 6000 do end end }").limits(limits));
    assert!(faults(&step(&mut sim))[0].message().contains("5000"));
    assert!(matches!(sim.spawn("it", Vec3::ZERO), Err(Error::Invalid(_))));
}

#[test]
fn no_recursion_overflows_a_thread_with_a_small_stack() {
    for recursion in [
        "local function go() return (string.gsub('a', 'a', go)) end go()",
        "local function go() table.sort({ 1, 2 }, go) end go()",
        "local function go() return me:nearest(9, nil, go) end go()",
        "local function go() local _, why = pcall(go) error(why) end go()",
        "local t = setmetatable({}, { __index = function(t, key) return t[key + 1] + 1 end }) return t[1]",
        "local t = setmetatable({}, { __tostring = function(t) return `{t}` end }) return tostring(t)",
        "local t = setmetatable({}, { __index = function(t, key) \
           return key % 6 == 0 and string.gsub('a', 'a', function() return t[key + 1] end) or t[key + 1] .. '' end }) \
         return t[1]",
        "return string.find(string.rep('a', 9000), string.rep('a?', 9000) .. 'b')",
    ] {
        let (mut sim, _) =
            row::<12>(brain(&format!("return brain {{ think = function(me) {recursion} end }}")));
        let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(move || step(&mut sim));
        assert_eq!(faults(&thread.unwrap().join().unwrap()).len(), 1, "{recursion}");
    }
}

#[test]
fn the_deepest_compiled_call_fits_a_small_stack() {
    let nested = |inner: String| format!("{}{inner}{}", "math.abs(1 + ".repeat(14), ")".repeat(14));
    let link =
        |at: usize| format!("local function f{}(n) return {} end ", at + 1, nested(format!("f{at}(n)")));
    let helpers: String = (0..14).map(link).collect();
    let source = format!(
        "local function f0(n) return n end {helpers} return brain {{ think = function(me) me.memory.n = f14(me.id) end }}"
    );
    let (mut sim, ids) = row::<12>(brain(&source));
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(move || (run(&mut sim, 0.1), sim));
    assert_eq!(number(&thread.unwrap().join().unwrap().1, ids[4], "n"), 200.0);
}
