//! Every global that a script can see, and every member of Luau's libraries that is kept.
//!
//! Whatever is not listed is removed, so a newer Luau adds nothing unseen.

use super::wholes::{bits, ints};
use super::{costs, maths, text, wholes};
use crate::compile::Builtin;
use crate::luau::ffi::{Returned, Slot, Stack};
use crate::script_api::{Owner, members_of};

/// How the globals that rewritten scripts call begin. A script may not use such a name itself.
pub(in crate::luau) const HELPER_PREFIX: &str = "__moonsteer_";

/// Luau's own function, with what it costs.
#[derive(Clone, Copy)]
pub(super) struct Metered {
    /// Charged first, for work that cannot be interrupted.
    pub before: fn(&mut Stack) -> u64,
    /// Charged for the results, from the given slot up.
    pub after: fn(&Stack, Slot) -> u64,
    /// Changes arguments that would not give a repeatable result.
    pub prepare: &'static [fn(&mut Stack)],
    /// It runs Luau's pattern matcher.
    pub matches_patterns: bool,
    /// Luau's fast path for it takes only cheap cases, so that can stay.
    pub keeps_fast_path: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Treatment {
    /// Luau's own: it takes a fixed time, and is exact.
    Unchanged,
    /// Luau's own, and really called. Its inline form reads stale registers on the way to an error.
    Called,
    Metered(Metered),
    /// A function of one number, from `libm`.
    Maths(fn(f64) -> f64),
    Rust(fn(&mut Stack) -> Returned),
    /// The prelude or the script API supplies it.
    Supplied,
}

const fn costing(before: fn(&mut Stack) -> u64) -> Metered {
    Metered { before, after: costs::results, prepare: &[], matches_patterns: false, keeps_fast_path: false }
}

const fn metered(before: fn(&mut Stack) -> u64, after: fn(&Stack, Slot) -> u64) -> Treatment {
    Treatment::Metered(Metered { after, ..costing(before) })
}

impl Treatment {
    /// Only what is metered can be prepared.
    const fn prepared(self, prepare: &'static [fn(&mut Stack)]) -> Self {
        let Self::Metered(metered) = self else { panic!() };
        Self::Metered(Metered { prepare, ..metered })
    }
}

/// It takes a fixed time.
const CHEAP: Treatment = metered(costs::nothing, costs::count_only);
const SELECT: Metered =
    Metered { after: costs::count_only, keeps_fast_path: true, ..costing(costs::nothing) };
/// However many slots there are.
const ALL: Slot = Slot::MAX;

const fn matching(before: fn(&mut Stack) -> u64, after: fn(&Stack, Slot) -> u64) -> Treatment {
    Treatment::Metered(Metered { after, matches_patterns: true, ..costing(before) })
}

const fn with_fast_path(before: fn(&mut Stack) -> u64) -> Treatment {
    Treatment::Metered(Metered { keeps_fast_path: true, ..costing(before) })
}

/// Each row is a library, or `""` for the globals, and the members that are treated alike.
#[rustfmt::skip]
pub(super) const LIBRARY: &[(&str, &[&str], Treatment)] = &[
    ("", &["assert", "error", "getmetatable", "ipairs", "rawequal", "rawget", "rawlen", "rawset"], Treatment::Unchanged),
    ("", &["type", "typeof", "bit32", "math", "string", "table", "utf8", "vector"], Treatment::Unchanged),
    ("", &["tonumber"], metered(costs::first_text, costs::results)),
    ("", &["tostring"], CHEAP.prepared(&[text::before_tostring])),
    ("", &["select"], Treatment::Metered(SELECT).prepared(&[ints::<1, 1>])),
    ("", &["unpack"], CHEAP.prepared(&[ints::<2, 3>])),
    ("", &["next", "pairs", "pcall", "xpcall", "print", "require", "setmetatable"], Treatment::Supplied),
    ("", &["recipe", "brain", "patch", "inherited", "param", "blend", "priority", "budget", "dither", "world", "host"], Treatment::Supplied),
    ("", &["distance", "direction", "truncate", "perpendicular", "rotate", "lerp", "dot"], Treatment::Supplied),
    // The prelude gives these names to two of `vector`'s functions.
    ("", &["vec", "length"], Treatment::Unchanged),

    ("math", &["abs", "ceil", "deg", "floor", "fmod", "map", "max", "min"], Treatment::Unchanged),
    ("math", &["modf", "rad", "round", "sign", "sqrt", "isfinite", "isinf", "isnan"], Treatment::Unchanged),
    ("math", &["e", "huge", "nan", "phi", "pi", "sqrt2", "tau"], Treatment::Unchanged),
    ("math", &["clamp"], Treatment::Called),
    ("math", &["frexp"], Treatment::Rust(maths::frexp)),
    ("math", &["ldexp"], CHEAP.prepared(&[ints::<2, 2>])),
    ("math", &["noise"], CHEAP.prepared(&[wholes::before_noise])),
    ("math", &["acos"], Treatment::Maths(libm::acos)),
    ("math", &["asin"], Treatment::Maths(libm::asin)),
    ("math", &["atan"], Treatment::Maths(libm::atan)),
    ("math", &["cos"], Treatment::Maths(libm::cos)),
    ("math", &["cosh"], Treatment::Maths(libm::cosh)),
    ("math", &["exp"], Treatment::Maths(libm::exp)),
    ("math", &["log10"], Treatment::Maths(libm::log10)),
    ("math", &["sin"], Treatment::Maths(libm::sin)),
    ("math", &["sinh"], Treatment::Maths(libm::sinh)),
    ("math", &["tan"], Treatment::Maths(libm::tan)),
    ("math", &["tanh"], Treatment::Maths(libm::tanh)),
    ("math", &["atan2"], Treatment::Rust(maths::atan2)),
    ("math", &["log"], Treatment::Rust(maths::log)),
    ("math", &["pow"], Treatment::Rust(maths::pow)),
    ("math", &["lerp", "random"], Treatment::Supplied),

    ("vector", &["abs", "ceil", "create", "cross", "floor", "magnitude"], Treatment::Unchanged),
    ("vector", &["max", "min", "normalize", "sign", "one", "zero"], Treatment::Unchanged),
    ("vector", &["clamp"], Treatment::Called),
    ("vector", &["angle"], Treatment::Rust(maths::angle)),
    ("vector", &["dot", "lerp"], Treatment::Supplied),

    ("bit32", &["band", "bnot", "bor", "btest", "bxor", "byteswap", "countlz", "countrz"], CHEAP.prepared(&[bits::<ALL>])),
    ("bit32", &["arshift", "extract", "lrotate", "lshift", "rrotate", "rshift"], CHEAP.prepared(&[bits::<1>])),
    ("bit32", &["replace"], CHEAP.prepared(&[bits::<2>])),

    ("string", &["len"], Treatment::Unchanged),
    ("string", &["byte"], with_fast_path(costs::nothing).prepared(&[ints::<2, 3>])),
    ("string", &["char"], metered(costs::nothing, costs::results).prepared(&[ints::<1, ALL>])),
    ("string", &["lower", "reverse", "upper"], metered(costs::nothing, costs::results)),
    ("string", &["rep", "sub"], metered(costs::nothing, costs::results).prepared(&[ints::<2, 3>])),
    ("string", &["packsize", "unpack"], metered(costs::first_text, costs::results).prepared(&[ints::<3, 3>])),
    ("string", &["format"], metered(costs::all_text, costs::results).prepared(&[text::before_format, wholes::before_format])),
    ("string", &["pack"], metered(costs::all_text, costs::results).prepared(&[text::settle_nans, wholes::before_pack])),
    ("string", &["split"], metered(costs::split, costs::new_list)),
    ("string", &["find"], matching(costs::find, costs::found_range).prepared(&[ints::<3, 3>])),
    ("string", &["gsub"], matching(costs::all_text, costs::results).prepared(&[ints::<4, 4>])),
    ("string", &["gmatch", "match"], Treatment::Supplied),

    ("table", &["freeze", "getn", "isfrozen"], Treatment::Unchanged),
    ("table", &["insert"], with_fast_path(costs::shift).prepared(&[wholes::before_insert])),
    ("table", &["remove"], metered(costs::shift, costs::count_only).prepared(&[ints::<2, 2>])),
    ("table", &["clear", "clone", "maxn"], metered(costs::every_key, costs::count_only)),
    ("table", &["concat"], metered(costs::joined_items, costs::results).prepared(&[ints::<3, 4>])),
    ("table", &["create"], metered(costs::nothing, costs::room_made).prepared(&[ints::<1, 1>])),
    ("table", &["find"], metered(costs::list_length, costs::count_only).prepared(&[ints::<3, 3>])),
    ("table", &["move"], metered(costs::moved_range, costs::count_only).prepared(&[ints::<2, 4>])),
    ("table", &["pack"], metered(costs::nothing, costs::new_list)),
    ("table", &["sort"], metered(costs::sort, costs::count_only)),
    ("table", &["unpack"], CHEAP.prepared(&[ints::<2, 3>])),
    ("table", &["foreach", "foreachi"], Treatment::Supplied),

    ("utf8", &["charpattern", "codes"], Treatment::Unchanged),
    ("utf8", &["char"], metered(costs::nothing, costs::results).prepared(&[ints::<1, ALL>])),
    ("utf8", &["codepoint"], metered(costs::nothing, costs::results).prepared(&[ints::<2, 3>])),
    ("utf8", &["len"], metered(costs::text_range, costs::results).prepared(&[ints::<2, 3>])),
    ("utf8", &["offset"], metered(costs::characters_skipped, costs::results).prepared(&[ints::<2, 3>])),
];

/// `gmatch`'s iterator, which the prelude calls with the text and the pattern.
pub(super) const MATCH_STEP: Metered = Metered { matches_patterns: true, ..costing(costs::nothing) };

/// Returns each library's name, a member's, and how that is treated.
pub(super) fn members() -> impl Iterator<Item = (&'static str, &'static str, Treatment)> {
    LIBRARY
        .iter()
        .flat_map(|&(library, names, treatment)| names.iter().map(move |&name| (library, name, treatment)))
}

/// Returns each function that compiled code has its own form of, with the library and the name that lead to it.
pub(in crate::luau) fn builtins() -> impl Iterator<Item = (&'static str, &'static str, Builtin)> {
    let others = [("", "__moonsteer_power"), ("", "__moonsteer_floor_divide"), ("", "__moonsteer_pause")];
    let all = members().chain(others.map(|(library, name)| (library, name, Treatment::Supplied)));
    let of_world = members_of(Owner::World).filter(|member| member.is_method());
    let of_world = of_world.map(|member| ("world", member.name, Builtin::Member(member)));
    let of_luau = all.filter_map(|(library, name, treatment)| match treatment {
        Treatment::Maths(function) => Some((library, name, Builtin::Expensive(function))),
        _ => Some((library, name, Builtin::named(format!("{library}.{name}").trim_start_matches('.'))?)),
    });
    of_luau.chain(of_world)
}

pub(in crate::luau) fn global_names() -> impl Iterator<Item = &'static str> {
    members().filter(|(library, ..)| library.is_empty()).map(|(_, name, _)| name)
}

/// Returns the functions that Luau's compiler must really call, and not replace by its own.
pub(in crate::luau) fn replaced_builtins() -> impl Iterator<Item = String> {
    let is_replaced = |treatment| match treatment {
        Treatment::Unchanged => false,
        Treatment::Metered(metered) => !metered.keeps_fast_path,
        Treatment::Called | Treatment::Maths(_) | Treatment::Rust(_) | Treatment::Supplied => true,
    };
    let replaced = members().filter(move |&(.., treatment)| is_replaced(treatment));
    replaced
        .map(|(library, name, _)| if library.is_empty() { name.into() } else { format!("{library}.{name}") })
}
