//! Turns the rows of the script API into forms for random brains, so that a new row is tested without being listed.

use crate::script_api::{Compiled, Kind, Member, Owner, Parameter};

fn argument(parameter: &Parameter) -> &'static str {
    match parameter.kind {
        Kind::Number { .. } if parameter.name == "radius" => "$r",
        Kind::Number { .. } => "$n",
        Kind::Point | Kind::PointInAir | Kind::Direction => "$v",
        Kind::Text { example } => example,
        Kind::Name => "'hail'",
        Kind::Value => "$x",
        Kind::Agent | Kind::Target => "$a",
        Kind::Record => "me.memory",
        Kind::Flag => "$b",
        Kind::Custom { .. } => "nil",
    }
}

/// Reads the member, or calls it. Its optional arguments are left out unless `is_full`. A path's needs a path.
fn bare_use(member: &Member, is_full: bool) -> String {
    let subject = match member.owner {
        Owner::Agent => "($a)",
        Owner::Me => "me",
        Owner::Path => "me.path",
        Owner::World => "world",
        Owner::Bounds => "world.bounds",
    };
    if !member.is_method() {
        return format!("{subject}.{}", member.name);
    }
    let needed =
        member.parameters.iter().rposition(|it| is_full || !it.is_optional).map_or(0, |last| last + 1);
    let arguments: Vec<_> = member.parameters[..needed].iter().map(argument).collect();
    let mark = if member.owner == Owner::World { '.' } else { ':' };
    format!("{subject}{mark}{}({})", member.name, arguments.join(", "))
}

/// Returns whether its first result is of one of these Lua types, or else nil.
pub(super) fn gives(member: &Member, types: &[&str]) -> bool {
    member.results.first().is_some_and(|result| types.contains(&result.trim_end_matches('?')))
}

/// Writes an expression for the member's first result. `fallback` stands in for nil.
pub(super) fn expression(member: &Member, is_full: bool, fallback: &str) -> String {
    let guard = if member.owner == Owner::Path { "me.path and " } else { "" };
    format!("({guard}{} or {fallback})", bare_use(member, is_full))
}

/// Writes a statement that uses the member and keeps all its results, so that the hash holds them. Some agents then
/// emit the first, under the member's name.
pub(super) fn statement(member: &Member, is_full: bool) -> String {
    let guard = match (member.owner, member.compiled) {
        (Owner::Path, _) => "me.path",
        // Otherwise no lane would be left to run the rest of the function compiled.
        (_, Compiled::Never) => "me.id % 11 == 0",
        _ => "true",
    };
    let names: Vec<_> = (0..member.results.len()).map(|place| format!("r{place}")).collect();
    let mut lines = if names.is_empty() {
        format!("local r0 = true; {}", bare_use(member, is_full))
    } else {
        format!("local {} = {}", names.join(", "), bare_use(member, is_full))
    };
    if gives(member, &["Agent[]", "Obstacle[]"]) {
        lines += " r0 = #r0";
    } else if gives(member, &["Record", "Path", "Bounds"]) {
        lines += " r0 = r0 and true";
    }
    names.iter().for_each(|name| lines += &format!(" me.memory.{name} = {name}"));
    format!("if {guard} then {lines} if me.id % 11 == 0 then me:emit('{member:?}', r0) end end")
}
