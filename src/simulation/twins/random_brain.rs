//! Writes a brain from a string of bytes, for comparing compiled code with the VM.
//!
//! A *form* is Lua with holes: `$n` is any number, `$v` a vector, and so on. Most fillings have the
//! right type, so that calls get somewhere. A few do not, so that some agents fail. The lists here are of
//! the language. Forms for the script API are made from its table.

use super::member_forms;
use crate::script_api::MEMBERS;

#[rustfmt::skip]
const NUMBERS: [&[&str]; 2] = [
    &["0", "-0", "1", "2", "3", "0.5", "-1.5", "7", "0.1", "n1", "n2", "n1", "n2", "me.id", "me.max_speed",
      "p.reach", "p.gain", "math.pi", "SCALE",
      "math.random()", "math.random(5)", "(me.id % 3)", "(me.id % 2 - 1)", "#WEIGHTS", "lib.GAIN", "SIZES.big", "0x1F", "1_0e-1"],
    &["($n + $n)", "($n - $n)", "($n * $n)", "($n / $n)", "($n % $n)", "($n // $n)", "($n ^ 2)", "($n ^ $n)", "(- $n)",
      "math.abs($n)", "math.floor($n)", "math.ceil($n)", "math.round($n)", "math.sign($n)", "math.sqrt($n)",
      "math.deg($n)", "math.rad($n)", "math.min($n, $n)", "math.max($n, $n, $n)", "math.clamp($n, -1, $n)",
      "math.sin($n)", "math.cos($n)", "math.exp($n)", "math.log($n)", "math.atan2($n, $n)", "math.fmod($n, $n)",
      "math.pow($n, $n)", "math.random(-2, $n)", "lerp($n, $n, $n)", "length($v)", "dot($v, $v)", "distance($v, $v)",
      "vector.angle($v, $v)", "vector.angle($v, $v, $v)", "($v).x", "($v).y", "($v).z", 
      "($b and $n or $n)", "(if $b then $n elseif $b then $n else $n)", "#$l",
      "(own.$k or $n)", "(me.memory.$k or $n)", "(($a).public.a or $n)", "(world.vars.a or $n)", "(me.team.a or 0)",
      "(WEIGHTS[$n] or 0)", "({ $n, $n })[1 + me.id % 2]", "({ size = $n }).size", "lib.ramp($n, $n)",
      "(pair($n, $v))", "factorial(me.id % 5)",
      "($b and math.min or math.max)($n, $n)", "(function(x) return x * $n + p.gain end)($n)", "math.max(lib.both($n))"],
];

#[rustfmt::skip]
const VECTORS: [&[&str]; 2] = [
    &["v1", "v2", "v1", "me.position", "me.velocity", "me.heading", "vec(1, 0)", "vec(0, -0)", "vector.zero", "p.wind"],
    &["($v + $v)", "($v - $v)", "($v * $n)", "($n * $v)", "($v / $n)", "($v * $v)", "($n / $v)", "($v / $v)", "(- $v)",
      "vec($n, $n)", "vec($n, $n, $n)", "direction($v)", "truncate($v, $n)", "perpendicular($v)", "rotate($v, $n)",
      "lerp($v, $v, $n)", "vector.cross($v, $v)", "vector.normalize($v)", "vector.abs($v)", "vector.min($v, $v)",
      "vector.max($v, $v)", "($a).position", "($b and $v or $v)",
      "(target and target.position or $v)", "(me.target and me.target.velocity or $v)", "(own.place or $v)"],
];

#[rustfmt::skip]
const TRUTHS: [&[&str]; 2] = [
    &["true", "false", "nil", "b1", "b1", "target", "p.keen", "(me.id % 2 == 0)", "(me.id % 7 < 2)"],
    &["($n < $n)", "($n <= $n)", "($n > $n)", "($n >= $n)", "($n == $n)", "($v ~= $v)", "($x == $x)", "($a == $a)",
      "(not $x)", "($b and $b)", "($b or $b)", "(($a).state == 'a')",
      "(($a).target == me)", "(($a).team_name == me.team_name)", "(type($x) == 'number')", "own.$k"],
];

#[rustfmt::skip]
const AGENTS: [&[&str]; 2] = [
    &["me", "other", "other"],
    &["(me:nearest($r) or me)", "(me:nearest($r, $t) or other)", "($l[1] or me)", "($l[$n] or other)",
      "(me:nearest($r, nil, function(it) return it.id % 3 == me.id % 2 end) or me)", "(me.memory.friend or me)"],
];

#[rustfmt::skip]
const STATEMENTS: [&[&str]; 2] = [
    &["n1 = $n", "n2 += $n", "n1 *= $n", "v1 = $v", "v2 -= $v", "b1 = $b", "other = $a", "n1, n2 = n2, $n", "n1, v1 = pair($n, $v)",
      "local n1, v2 = $n, $v", "own.$k = $n", "own.place = $v", "own.$k = nil", "own[$b and 'a' or 'b'] = $n",
      "own.a = (own.a or 0) + 1", "me.memory.$k = $n",
      "me.memory.any = $x", "me.memory.friend = $a", "me.target = $v", "me.target = $b and $a or nil", "me:face($v)",
      "me:emit('seen', $x)", "me:send($a, 'hail', $n)", "me:draw_line($v, $v)", "n1, v1, v2 = me:flock($r, $t, $n)",
      "if $b then return $R end", "if me.id % 11 == 0 then me:set_tag('odd', $b) end", "if me.id % 13 == 0 then n1 = #`{n2}` end"],
    &["if $b then $s $s end", "if $b then $s elseif $b then $s else $s $s end", "do $s $s end", "for i = 1, me.id * 70 do n2 += 1 end",
      "for i = 1, me.id % 4 do n1 += i $s end", "for i = $n % 3, -2, -1.5 do if $b then break end n2 += i end",
      "for i, other in ipairs($l) do if $b then continue end $s $s end", "for _, other in $l do $s if $b then break end end",
      "for i, n2 in pairs(WEIGHTS) do $s end", "for _, key in ipairs { 'a', 'b' } do n1 += own[key] or 1 end",
      "for _, it in ipairs(me:obstacles($r)) do v1 += it.closest * it.radius end",
      "do local i = 0 while i < me.id % 3 do i += 1 $s end end", "do local i = 0 repeat i += 1 local stop = $b $s until stop or i > 2 end"],
];

const ODDITIES: &[&str] = &[
    "nil",
    "0/0",
    "math.huge",
    "-math.huge",
    "1e300",
    "1e-320",
    "'2'",
    "'a'",
    "{}",
    "false",
    "me",
    "p",
    "print",
];
const RADII: &[&str] = &["3", "3", "p.reach", "(me.id % 4)", "0", "-1", "50", "math.huge"];
const TAGS: &[&str] =
    &["'it'", "'odd'", "'rare'", "''", "'none'", "'spot'", "(me.id % 2 == 0 and 'it' or 'rare')"];
const LISTS: &[&str] = &[
    "me:neighbours($r)",
    "me:neighbours($r, $t)",
    "me:neighbours($r, $t, 3)",
    "me:followers()",
    "other:followers($t)",
    "other:holders('seat')",
];

const LOCALS: &str =
    "local n1, n2, v1, v2, b1, other = me.id, -2, me.velocity, vec(1, 2), me.id % 3 == 0, me";

const BRAIN: &str = "local lib = require('lib.helpers')
local SCALE, WEIGHTS = 1.25, { 3, 1, 4 }
local SIZES = { big = 2 * SCALE }
local function pair(n, v) if n > 1 then return n, v end return n * 2, -v end
local function factorial(n) return n < 2 and 1 or n * factorial(n - 1) end
return brain {
  params = { reach = 4, gain = 0.7, keen = true, wind = vec(0.5, 0.25) },
  start = 'a',
  on = { hail = function(me, p, value) me.memory.b = value end },
  states = {
    a = { claim = function(me) return { me:nearest(3) or me, 'floor' }, 'seat', 64 end, think = function(me, p) $H end, steer = $S { { $D }, { $D, target = function(me, p) $T end }, { 'wander' } } },
    b = { done = function(me, p) $B end, next = 'c', steer = $S { { $D, weight = 2, speed = 0.5 }, { $D } } },
    c = { states = { d = { score = function(me, p) $N end }, e = { score = 1, steer = { $D } } }, lasts = 0.1, next = 'a' },
  },
}";

pub(super) const HELPERS: &str = "local M = { GAIN = 2 }
function M.ramp(x, top) if x > top then return top end return x * M.GAIN end
function M.both(x) return x, 1 end
return M";

struct Writer<'a> {
    choices: std::slice::Iter<'a, u8>,
    text: String,
    /// What a `return` in the function that is being written gives.
    result: &'static str,
}

pub(super) fn random_brain(choices: &[u8]) -> String {
    let mut writer = Writer { choices: choices.iter(), text: String::new(), result: "" };
    writer.write(BRAIN, 0);
    writer.text
}

impl Writer<'_> {
    /// Once the bytes run out, it takes the first of everything.
    fn below(&mut self, count: usize) -> usize {
        usize::from(self.choices.next().copied().unwrap_or_default()) % count
    }

    fn any_of(&mut self, forms: &[&str], depth: usize) {
        let form = forms[self.below(forms.len())];
        self.write(form, depth);
    }

    fn leaf_or_branch(&mut self, [leaves, branches]: [&[&str]; 2], depth: usize) {
        match self.below(5) {
            0 | 1 => self.any_of(leaves, depth),
            _ if depth == 0 => self.any_of(leaves, depth),
            _ => self.any_of(branches, depth - 1),
        }
    }

    /// The value comes from one of `forms`, or from a member of the script API that gives one of `types`.
    fn value(&mut self, forms: [&[&str]; 2], types: &[&str], depth: usize) {
        match self.below(60) {
            59 => {
                self.write("(if me.id % 5 == 0 then $o else ", 0);
                self.leaf_or_branch(forms, depth);
                self.text.push(')');
            }
            45.. if depth > 0 => {
                let members: Vec<_> = MEMBERS.iter().filter(|it| member_forms::gives(it, types)).collect();
                let member = members[self.below(members.len())];
                let form = member_forms::expression(
                    member,
                    self.below(2) == 1,
                    forms[0][self.below(forms[0].len())],
                );
                self.write(&form, depth - 1);
            }
            _ => self.leaf_or_branch(forms, depth),
        }
    }

    fn body(&mut self, preamble: &str, result: &'static str) {
        self.result = result;
        self.write(
            &format!(
                "{preamble} {LOCALS} $m $m $s $s $s me.memory.n, me.memory.v = n1 + n2, v1 + v2 return $R"
            ),
            2,
        );
    }

    fn write(&mut self, form: &str, depth: usize) {
        const HOOK: &str = "local target, own = me.target, me.memory";
        let mut letters = form.chars();
        while let Some(letter) = letters.next() {
            match if letter == '$' { letters.next() } else { None } {
                None => self.text.push(letter),
                Some('n') => self.value(NUMBERS, &["number", "integer"], depth),
                Some('v') => self.value(VECTORS, &["vector"], depth),
                Some('b') => self.value(TRUTHS, &["boolean"], depth),
                Some('a') => self.value(AGENTS, &["Agent"], depth),
                Some('x') => self.any_of(&["$n", "$v", "$b", "$a", "$t", "$o"], depth),
                Some('o') => self.any_of(ODDITIES, depth),
                Some('r') => self.any_of(RADII, depth),
                Some('t') => self.any_of(TAGS, depth),
                Some('l') => self.any_of(LISTS, depth),
                Some('k') => self.any_of(&["a", "b"], depth),
                Some('s') => {
                    self.text.push('\n');
                    let is_simple = self.below(3) < 2 || depth == 0;
                    self.any_of(STATEMENTS[usize::from(!is_simple)], if is_simple { 2 } else { depth - 1 });
                    self.text.push_str(";\n");
                }
                Some('m') => {
                    let form =
                        member_forms::statement(&MEMBERS[self.below(MEMBERS.len())], self.below(2) == 1);
                    self.write(&form, 0);
                }
                Some('R') => self.write(self.result, 2),
                Some('S') => self.any_of(&["blend", "priority", "budget", "dither"], depth),
                Some('D') => {
                    self.text.push_str("function(me, p, target, own)");
                    self.body("", "$b and $v or nil, $b and $n or nil");
                    self.text.push_str(" end");
                }
                Some('H') => self.body(HOOK, "$b and me.id % 4 == 0 and 'b'"),
                Some('T') => self.body(HOOK, "$b and $a or $b and { position = $v, velocity = $v } or $v"),
                Some('B') => self.body(HOOK, "$x"),
                Some(_) => self.body(HOOK, "$b and $n"),
            }
        }
    }
}
