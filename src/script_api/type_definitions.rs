//! Writes the fields of the classes in `types/moonsteer.lua` from the table, and tests that the file has them.

use super::member::{Assignment, Member, Owner};
use super::members::{MEMBERS, members_of};
use super::parameter::{Kind, Parameter};

/// A target that is a point has these fields. It has an agent's methods too.
const OF_A_POINT: [&str; 5] = ["position", "velocity", "speed", "radius", "alive"];

fn parameter(&Parameter { name, kind, is_optional }: &Parameter) -> String {
    let lua_type = match kind {
        Kind::Number { .. } => "number",
        Kind::Point | Kind::PointInAir | Kind::Direction => "vector",
        Kind::Text { .. } | Kind::Name => "string",
        Kind::Value => return format!("{name}: any"),
        Kind::Agent | Kind::Target => "Target",
        Kind::Record => "Record",
        Kind::Flag => "boolean",
        Kind::Custom { lua_type } => lua_type,
    };
    format!("{name}: {lua_type}{}", if is_optional { "?" } else { "" })
}

fn type_in(class: &str, member: &Member) -> String {
    let results = member.results.join(", ");
    if !member.is_method() {
        return results;
    }
    let subject = (member.owner != Owner::World).then(|| format!("self: {class}"));
    let parameters: Vec<_> = subject.into_iter().chain(member.parameters.iter().map(parameter)).collect();
    format!("fun({}){}{results}", parameters.join(", "), if results.is_empty() { "" } else { ": " })
}

fn field(member: &Member, lua_type: &str) -> String {
    // Alone, this word would be taken for the field's scope.
    let scope = if member.name == "public" { "public " } else { "" };
    format!("---@field {scope}{} {lua_type} {}", member.name, member.doc).trim_end().into()
}

/// Returns `None` for a class that is not made from the table.
fn fields_of(class: &str) -> Option<Vec<String>> {
    let plain = |member| field(member, &type_in(class, member));
    let is_nil_only_for_a_point = |member: &Member| {
        !(member.is_method() || OF_A_POINT.contains(&member.name) || member.results[0].ends_with('?'))
    };
    let of_target = |member| {
        field(member, &(type_in(class, member) + if is_nil_only_for_a_point(member) { "?" } else { "" }))
    };
    let of_me = |member: &'static Member| match member.assignment {
        // What may be assigned is wider than what is read back.
        Some(Assignment::Target | Assignment::Path) => Some(field(member, "any")),
        _ => (member.owner == Owner::Me).then(|| plain(member)),
    };
    Some(match class {
        "Target" => members_of(Owner::Agent).map(of_target).collect(),
        "Agent" => members_of(Owner::Agent).filter(|it| is_nil_only_for_a_point(it)).map(plain).collect(),
        "Me" => MEMBERS.iter().filter_map(of_me).collect(),
        "Path" => members_of(Owner::Path).map(plain).collect(),
        "World" => members_of(Owner::World).map(plain).collect(),
        "Bounds" => members_of(Owner::Bounds).map(plain).collect(),
        _ => return None,
    })
}

#[test]
fn the_type_definitions_are_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/types/moonsteer.lua");
    let old = std::fs::read_to_string(path).unwrap();
    let (mut lines, mut new) = (old.lines().peekable(), Vec::new());
    while let Some(line) = lines.next() {
        new.push(line.to_owned());
        if let Some(fields) =
            line.strip_prefix("---@class ").and_then(|class| fields_of(class.split(':').next()?))
        {
            while lines.next_if(|line| line.starts_with("---@field ")).is_some() {}
            new.extend(fields);
        }
    }
    if std::env::var_os("WRITE_TYPES").is_some() {
        std::fs::write(path, new.join("\n") + "\n").unwrap();
    } else {
        assert!(old.lines().eq(&new), "run `WRITE_TYPES=1 cargo test --lib type_definitions`");
    }
}
