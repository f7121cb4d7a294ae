//! Nothing that differs between runs or processors reaches a script: no address, no collector, and
//! no C library. CI also runs these under Valgrind.

use moonsteer::{Value, Vec3};

use crate::support::*;

fn alone(body: &str) {
    assert_in_lua(body, |_| {});
}

/// The number that a Lua expression gives, with `x` as a value that the compiler cannot fold.
fn evaluate(expression: &str, inputs: &[f64]) -> Vec<f64> {
    let (mut sim, id) = lone(brain(&format!(
        "return brain {{ think = function(me) local out = {{}}
          for _, x in ipairs(me.memory.inputs) do table.insert(out, {expression}) end me.memory.out = out end }}"
    )));
    sim.set_memory(id, "inputs", Some(inputs.iter().map(|&x| x.into()).collect::<Vec<_>>().into())).unwrap();
    run(&mut sim, 1.0 / 60.0);
    let Some(Value::List(out)) = sim.agent(id).unwrap().memory("out") else { panic!("{expression}") };
    out.iter().map(|number| number.as_number().unwrap()).collect()
}

#[test]
fn maths_has_the_bits_of_libm_and_not_of_the_c_library() {
    let inputs: Vec<_> = (1..2000).map(|n| f64::from(n) / 2001.0).collect();
    type Reference = fn(f64) -> f64;
    let cases: [(&str, Reference); 21] = [
        ("math.sin(x * 99)", |x| libm::sin(x * 99.0)),
        ("math.cos(x * 99)", |x| libm::cos(x * 99.0)),
        ("math.tan(x * 99)", |x| libm::tan(x * 99.0)),
        ("math.asin(x)", libm::asin),
        ("math.acos(x)", libm::acos),
        ("math.atan(x * 9)", |x| libm::atan(x * 9.0)),
        ("math.atan2(x, -0.3)", |x| libm::atan2(x, -0.3)),
        ("math.sinh(x)", libm::sinh),
        ("math.cosh(x)", libm::cosh),
        ("math.tanh(x)", libm::tanh),
        ("math.exp(x * 9)", |x| libm::exp(x * 9.0)),
        ("math.log(x)", libm::log),
        ("math.log(x, 2)", libm::log2),
        ("math.log(x, 7)", |x| libm::log(x) / libm::log(7.0)),
        ("math.log10(x)", libm::log10),
        ("math.pow(x, 1.7)", |x| libm::pow(x, 1.7)),
        ("x ^ 1.7", |x| libm::pow(x, 1.7)),
        ("tostring(x) ^ '1.7'", |x| libm::pow(x, 1.7)),
        ("(function() local y = { x } y[1] ^= 1.7 return y[1] end)()", |x| libm::pow(x, 1.7)),
        ("tonumber(`{7 ^ x}`)", |x| libm::pow(7.0, x)),
        ("vector.angle(vec(1, 0), vec(0.25, x), vec(0, 0, -1))", |x| -libm::atan2((x as f32).into(), 0.25)),
    ];
    for (expression, reference) in cases {
        assert!(
            evaluate(expression, &inputs).into_iter().eq(inputs.iter().map(|&x| reference(x))),
            "{expression}"
        );
    }
}

#[test]
fn a_rewritten_power_means_what_it_did() {
    alone(
        "local two, calls, t = 2, 0, { x = 3, y = { 2 } }
        local function once() calls += 1 return t end
        assert(-two ^ 2 == -4 and two ^ -1 == 0.5 and two ^ 3 ^ two == 512 and (-two) ^ 3 == -8 and 9 ^ 0.5 == 3)
        assert(t.y[1] ^ t['x'] * (#t.y) ^ 2 == 8 and two^t.y[1]::number == 4 and (function() return-two^two end)() == -4)
        once().x ^= two -- a comment with ^ in it
        ;(once()).y[1 ^ 1] ^= if two then 3 else 4
        two ^= 1
        two ^= 1 + two;
        assert(t.x == 9 and t.y[1] == 8 and calls == 2 and two == 8 and 'a^b' == [[a^b]] and (#'é') ^ 2 == 4)
        local odd = setmetatable({}, { __pow = function(a, b) return type(a) .. type(b) end })
        assert(odd ^ 1 == 'tablenumber' and 1 ^ odd == 'numbertable' and not pcall(function() return {} ^ 2 end))",
    );
}

#[test]
fn match_gives_what_luaus_own_does() {
    alone(
        "assert(('key=12'):match('%a+') == 'key' and ('abc'):match('b') == 'b' and ('abc'):match('.', -1) == 'c')
        local key, at, value = string.match('key=12', '(%a+)=()(%d+)')
        assert(key == 'key' and at == 5 and value == '12' and string.match(123, 2) == '2' and ('a'):match('') == '')
        assert(select('#', ('a'):match('b')) == 1 and ('a'):match('b') == nil and ('a'):match('a', 5) == nil)
        assert(select(2, pcall(string.match, nil, 'a')):find(`'match'`))",
    );
}

#[test]
fn rewriting_keeps_every_line_where_it_was() {
    let long = vec!["x\n"; 200].join("+");
    let (mut sim, _) = lone(brain(&format!(
        "return brain {{ think = function() local x = 2\n^\n1 x\n^=\n1 for _ in\n{{}} do end x = {long} return x ^ nil end }}"
    )));
    let events = step(&mut sim);
    let fault = faults(&events)[0];
    assert!(fault.line() == Some(206) && fault.message().contains("arithmetic (pow)"), "{fault}");
}

#[test]
fn all_of_luaus_syntax_still_loads() {
    alone(
        "type Pair<T> = { first: T, [string]: number }
        @native local function f<T>(x: T, ...: number): T return x end
        @[native] local function g(...) local n = 0 for _, x in { ... } do n += x end return n end
        local x\x0c= 0b1_0 // 1 x ..= `{f(1)}\\{`
        for i = 1, 2 do if i == 1 then continue end end
        assert(x == '21{' and g(1, 2) == 3 and select('#', f(nil)) == 1)",
    );
}

#[test]
fn no_address_is_ever_shown() {
    assert_in_lua(
        "local named = setmetatable({}, { __tostring = function() return 'named' end })
        assert(`{me} {me.target} {p} {print} {named} {me.memory}` == 'agent 0 table table function named table')
        assert(string.format('%d%%%*%s%*', 1, {}, 'a', function() end) == '1%tableafunction' and ('%*'):format({}) == 'table')
        assert(tostring(setmetatable({}, { __type = 'odd', __metatable = false })) == 'table' and tostring(world) == 'table')
        assert(('a'):gsub('a', function() return tostring({}) end) == 'table' and not pcall(string.format, '%s', {}))
        assert(string.format('%f', 0 / 0) == string.format('%f', -(0 / 0)) and string.pack('d', 0 / 0) == string.pack('d', -(0 / 0)))",
        |sim| sim.set_target(moonsteer::AgentId::from_bits(0), Vec3::X).unwrap(),
    );
}

#[test]
fn every_way_of_walking_a_table_has_one_order() {
    assert_in_lua(
        "local near, far = me:nearest(9), me:neighbours(99)[2]
        local made = {}
        for at = 1, 40 do made[at] = if at % 2 == 0 then {} else function() return at end end
        local keys = { 1, 2, 7, -1, 0.5, 'a', 'ab', 'b', false, true, vec(0, 1), vec(1, 0), me, near, far, p, unpack(made) }
        local subject = {}
        for at = #keys, 1, -1 do subject[keys[at]] = at end
        local seen = 0
        local function visit(key, at) seen = seen % #keys + 1 assert(at == seen and key == keys[at]) end
        for key, at in subject do visit(key, at) end
        for key, at in next, subject do visit(key, at) end
        for key, at in setmetatable({}, { __iter = function() return next, subject end }) do visit(key, at) end
        do local ipairs = function(t) return t end for key, at in ipairs(subject) do visit(key, at) end end
        table.foreach(subject, visit)
        local key, at = next(subject)
        while key ~= nil do visit(key, at) subject[key] = nil key, at = next(subject, key) end
        assert(seen == #keys and next(subject) == nil and pairs({}) == next)",
        |sim| [1.0, 30.0].into_iter().for_each(|x| _ = sim.spawn("player", at(x, 0.0)).unwrap()),
    );
}

#[test]
fn a_loop_passes_over_keys_that_are_removed_or_added_under_it() {
    alone(
        "for _, subject in ipairs({ { 1, 2, 3, 4 }, { a = 1, b = 2, c = 3, d = 4 } }) do
          local seen = ''
          for _, value in pairs(subject) do seen ..= value subject[2], subject.b, subject[{}] = nil, nil, 9 end
          assert(seen == '134')
        end
        local count = 0
        for _ in setmetatable({ 1, 2 }, { __index = function() error('not raw') end }) do count += 1 end
        for _ in setmetatable({}, { __call = function(_, _, last) return if last then nil else 1 end }) do count += 1 end
        assert(count == 3 and not pcall(function() for _ in 5 do end end))",
    );
}

#[test]
fn a_table_that_is_made_weak_later_keeps_all_it_holds() {
    alone(
        "local meta, frozen = {}, {}
        local values, keys = setmetatable({}, meta), setmetatable({}, frozen)
        meta['__' .. 'mode'] = 'v'
        table.freeze(rawset(frozen, '__mode', 'ks'))
        for at = 1, 200 do values[at], keys[{}] = {}, at end
        for _ = 1, 100 do local _ = table.create(1e4) end
        local left = 0
        for _ in values do left += 1 end
        for _ in keys do left += 1 end
        assert(left == 400 and meta.__mode == 'v' and frozen.__mode == 'ks' and table.isfrozen(frozen))",
    );
}

#[test]
fn garbage_is_collected_inside_a_call_and_never_counts_against_it() {
    let mut limits = untimed();
    limits.script_memory = 8 << 20;
    let source = "return brain { think = function(me)
        local kept = me:neighbours(9)
        for at = 1, 2e5 do local meta = {} local _ = setmetatable({ at }, meta) meta.__mode = 'k' end
        me.memory.id = kept[1].id end }";
    let (mut sim, id) = lone(brain(source).limits(limits));
    sim.spawn("player", Vec3::X).unwrap();
    run(&mut sim, 1.0 / 60.0);
    assert_eq!(number(&sim, id, "id"), 1.0);
}

#[test]
fn every_neighbour_is_its_own_table_however_many_there_are() {
    assert_in_lua(
        "local all, near = me:neighbours(math.huge), me:neighbours(2.5)
        for at, other in ipairs(all) do assert(other.id == at and other.position.x == at and other.mass == 1) end
        assert(#all == 5000 and #near == 2 and near[2] == all[2])",
        |sim| (1..=5000u16).for_each(|x| _ = sim.spawn("player", at(x.into(), 0.0)).unwrap()),
    );
}

#[test]
fn a_number_that_fits_no_integer_is_the_nearest_that_does_and_nan_is_0() {
    alone(
        "local huge, nan = math.huge + me.id, 0 / me.id
         assert(string.sub('moon', 2, huge) == 'oon' and string.sub('moon', '1e19') == '' and string.char(nan) == '\\0')
         assert(string.sub(1e19, -2, huge) == '00' and select('#', select(huge, 1, 2)) == 0)
         assert(string.format('%5s%%%x %d %g', nan, nan, nan, huge) == '  nan%0 0 inf')
         assert(string.pack('<Xi4dB', huge, nan) == string.pack('<dB', huge, 0))
         assert(bit32.bor(huge, nan, -huge, 1e19, -1) == 0xffffffff and bit32.bor(1e19, nan, 2 ^ 32 + 5) == 5)
         assert(math.ldexp(1, huge) == huge and select(2, math.frexp(huge)) == 0)",
    );
}

#[test]
fn floor_division_of_vectors_rounds_as_the_interpreter_does() {
    alone("assert((vec(3 + me.id, 1) // vec(0.3, 1 + me.id)).x == 9)");
}

#[test]
fn floor_division_is_the_same_in_machine_code_and_in_the_interpreter() {
    let body = "local t, calls = { n = 7, v = vec(1, -7) }, 0
        local function key() calls += 1 return 'n' end
        t[key()] //= 2
        t.v //= 0.3 -- https://example.com
        local n = -7
        n //= 2
        assert(t.n == 3 and calls == 1 and n == -4 and 2 * 7 // 4 // 2 == 1 and '9' // 2 == 4)
        assert(t.v == vec(3, -24) and 7 // vec(2, 4, 1) == vec(3, 1, 7))
        assert(vec(1, 1) // setmetatable({}, { __idiv = function() return 5 end }) == 5)";
    for is_allowed in [true, false] {
        let source = format!("return brain {{ think = function(me) {body} me:emit('done') end }}");
        let (mut sim, _) = lone(brain(&source).native_code(is_allowed));
        assert_eq!(said(&step(&mut sim)), "done");
    }
}
