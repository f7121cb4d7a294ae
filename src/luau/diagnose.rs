//! Turns a failed call into a message that a modder can act on.

use super::sandbox::global_names;
use super::source::{Script, Sources};
use crate::mind::{Failure, FailureKind};
use crate::pack::{Diagnostic, Place, suggestion};

/// What Luau said, a name that is used in the line, and what to do. The first that fits is given.
const HINTS: [(&str, Option<&str>, &str); 8] = [
    (
        "readonly table",
        Some("table"),
        "a list or a record from memory is a read-only copy; change a `table.clone` of it, and assign that back",
    ),
    (
        "readonly table",
        Some("team"),
        "a list or a record from `me.team` is a read-only copy; change a `table.clone` of it, and assign that back",
    ),
    ("readonly table", Some("velocity"), "a script can only wish: return the velocity from `desire`"),
    (
        "readonly table",
        None,
        "a script cannot change agents, params, modules or globals; keep state in `me.memory` or `own`",
    ),
    (
        "index vector",
        None,
        "a vector has only `.x`, `.y` and `.z`, and cannot be changed; use `vec(…)`, `length(v)` and the like",
    ),
    ("not a table", Some("world"), "call it with a dot, as in `world.cast(…)`"),
    (
        "arithmetic",
        Some("distance"),
        "`distance` takes two vectors; for an agent or a target, give its `.position`",
    ),
    ("vector expected, got table", None, "for an agent or a target, give its `.position`"),
];

/// Lua's own globals that the sandbox leaves out.
const LEFT_OUT: &str = "_ENV _G buffer collectgarbage coroutine debug dofile gcinfo getfenv io load loadfile loadstring newproxy os package setfenv";

fn script_named<'a>(sources: &'a Sources, name: &str) -> Option<&'a Script> {
    sources.get(name)?.as_deref()
}

pub(super) fn script_at<'a>(sources: &'a Sources, place: &Place) -> Option<&'a Script> {
    sources.values().flatten().map(|script| &**script).find(|script| script.file.name == place.file.name)
}

/// Splits Luau's `chunk:line: message`.
fn split_position(message: &str) -> Option<(&str, usize, &str)> {
    let (position, rest) = message.split_once(": ")?;
    let (chunk, line) = position.rsplit_once(':')?;
    Some((chunk, line.parse().ok()?, rest))
}

/// `function` is where the failing function begins, for when Luau cannot say more.
pub(super) fn diagnose(sources: &Sources, failure: &Failure, function: &Place) -> Diagnostic {
    let line_in = |script: &str, line| Some(script_named(sources, script)?.line(line));
    // `error(message, 2)` blames another line than the one that is running.
    let (blamed, message) = match split_position(&failure.message) {
        Some((chunk, line, rest)) if chunk == "prelude" || sources.contains_key(chunk) => {
            (line_in(chunk, line), rest)
        }
        _ => (None, failure.message.as_str()),
    };
    let origin = failure.origin.as_deref();
    let place = blamed
        .or_else(|| origin.and_then(|origin| line_in(&origin.script, origin.line)))
        .or_else(|| returned_name(sources, failure, function))
        .unwrap_or_else(|| function.clone());

    // The prelude's functions are written with `vector.magnitude`, and `length` is that one.
    let calling = origin.and_then(|origin| origin.calling.as_deref());
    let calling = calling.filter(|&name| global_names().any(|global| global == name)).unwrap_or("length");
    let message = message.replace("'magnitude'", &format!("'{calling}'"));

    let find_name = |name: &str| script_at(sources, &place)?.name_within(&place, name);
    if let Some(name) = origin.and_then(|origin| origin.unknown_global.as_deref())
        && let Some(global) = find_name(name)
        && message.contains("nil")
    {
        return global.error(message, hint_for_unknown_global(name));
    }
    let fits = |said: &str, used: Option<&str>| {
        message.contains(said) && used.is_none_or(|name| find_name(name).is_some())
    };
    let hint = HINTS.iter().find(|(said, used, _)| fits(said, *used));
    place.error(&message, hint.map_or("", |(.., hint)| hint))
}

/// Returns where a function wrote the name of a state that does not exist.
fn returned_name(sources: &Sources, failure: &Failure, function: &Place) -> Option<Place> {
    let FailureKind::UnknownState(name) = &failure.kind else { return None };
    script_at(sources, function)?.string_in_function(function, name)
}

fn hint_for_unknown_global(name: &str) -> String {
    match name {
        "p" | "me" => format!("`{name}` exists only inside a function that is given it"),
        _ if LEFT_OUT.split(' ').any(|left_out| left_out == name) => {
            format!("`{name}` is not available to scripts")
        }
        _ => format!("`{name}` is not defined; {}", suggestion(name, global_names())),
    }
}
