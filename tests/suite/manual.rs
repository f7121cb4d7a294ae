//! The manual says what the product does. Its Rust examples run as doctests.

use std::collections::BTreeSet;

use crate::support::*;

#[path = "../fixtures/tutorial_game.rs"]
#[expect(dead_code, reason = "Its `main` is for the reader.")]
mod tutorial_game;

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/{path}")).unwrap()
}

fn pages() -> Vec<String> {
    let docs = std::fs::read_dir(format!("{ROOT}/docs"))
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    docs.filter(|name| name.ends_with(".md")).chain(["README.md".into()]).collect()
}

/// A page's code blocks: each one's language and text.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

/// Lua and RON blocks begin with their path in a comment.
fn path_of(block: &str) -> &str {
    block.lines().next().unwrap().split_once(' ').unwrap().1
}

/// A page's files are written into one pack as the
/// page goes, `moonsteer` commands are run there, and at the end its scenes must pass.
#[test]
fn every_example_works() {
    for name in pages() {
        let (page, folder, mut has_scenes) = (read(&name), Folder::with(&[("scripts/.keep", "")]), false);
        for (language, text) in blocks(&page) {
            if let "lua" | "ron" = language {
                let path = path_of(text);
                assert!(path.ends_with(language), "{name}: {text}");
                folder.write(path, text);
                has_scenes |= path.starts_with("scenes/");
            }
            let commands = text
                .lines()
                .filter_map(|line| line.split('#').next()?.strip_prefix("moonsteer "))
                .filter(|_| language == "sh");
            for command in commands.filter(|command| {
                ["run", "check", "test", "list", "new", "tune"].iter().any(|verb| command.starts_with(verb))
            }) {
                let ran = folder.moonsteer(command);
                assert_eq!(ran.code, 0, "{name}: {command}: {}", ran.err);
            }
        }
        for ran in [Some("check"), has_scenes.then_some("test")]
            .into_iter()
            .flatten()
            .map(|command| folder.moonsteer(command))
        {
            assert!(ran.code == 0 && !ran.err.contains("warning"), "{name}: {}", ran.err);
        }
    }
}

#[test]
fn the_tutorials_game_plays_the_tutorials_pack() {
    let (page, folder) = (read("docs/tutorial.md"), Folder::with(&[]));
    for (language, text) in blocks(&page) {
        match language {
            "lua" | "ron" => folder.write(path_of(text), text),
            "rust" => assert_eq!(text, read("tests/fixtures/tutorial_game.rs")),
            _ => {}
        }
    }
    assert!(tutorial_game::play(folder.path().to_str().unwrap()).unwrap() >= 10);
}

fn links(page: &str) -> impl Iterator<Item = &str> {
    page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap())
}

/// The name by which a link finds each heading of a page.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#')).filter_map(|line| line.split_once(' '));
    let is_dropped = |letter: char| !letter.is_alphanumeric() && !" -_".contains(letter);
    headings.map(|(_, words)| words.to_lowercase().replace(is_dropped, "").replace(' ', "-")).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_exist() {
    for name in pages() {
        let (page, path) = (read(&name), std::path::Path::new(ROOT).join(&name));
        for link in links(&page).filter(|link| !link.starts_with("https://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{name}: {link}");
            let has_heading =
                || anchors(&std::fs::read_to_string(&target).unwrap()).contains(&heading.into());
            assert!(heading.is_empty() || has_heading(), "{name}: {link}");
        }
    }
}

#[test]
fn every_picture_is_shown_small_and_drawn_from_a_shipped_scene() {
    let manual: String = pages().iter().map(|name| read(name)).collect();
    let script = read("docs/pictures/draw");
    let (_, list) = script.split_once("<<'LIST'\n").unwrap();
    let rows: Vec<_> = list.lines().take_while(|&line| line != "LIST").collect();
    assert!(rows.len() >= 15);
    for row in rows {
        let [name, scene, ..] = row.split(' ').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let picture = format!("pictures/{name}.png");
        assert!(links(&manual).any(|link| link == picture), "{picture}");
        assert!(std::fs::metadata(format!("{ROOT}/docs/{picture}")).unwrap().len() < 100_000, "{picture}");
        assert!(std::fs::exists(format!("{ROOT}/examples/scenes/{scene}.ron")).unwrap(), "{scene}");
    }
}

#[test]
fn the_catalogue_page_is_what_list_prints() {
    let listing = Folder::with(&[]).moonsteer("list").out;
    let (recipes, _) = listing.split_once("\nBrains").unwrap();
    assert_eq!(
        blocks(&read("docs/catalogue.md"))[0],
        ("text", recipes),
        "paste in the output of `moonsteer list`"
    );
}

#[test]
fn the_limits_page_names_every_limit() {
    let (limits, page) = (format!("{:#?}", moonsteer::Limits::default()), read("docs/limits.md"));
    for (name, _) in limits.lines().filter_map(|line| line.trim().split_once(':')) {
        assert!(page.contains(&format!("| `{name}` |")), "{name}");
    }
}

/// A unit test checks that the type definitions are made from the table of the script API.
#[test]
fn what_the_type_definitions_declare_exists_and_is_in_the_reference() {
    let (types, reference) = (read("types/moonsteer.lua"), read("docs/scripts.md"));
    // These are the whole words in the code of the tables' rows.
    let rows = reference.lines().filter(|line| line.starts_with('|'));
    let code = rows.flat_map(|row| row.split('`').skip(1).step_by(2));
    let documented: BTreeSet<_> =
        code.flat_map(|code| code.split('(').next().unwrap().rsplit([':', '.']).next()).collect();
    let fields_of = |class: &str| -> BTreeSet<String> {
        let body = types.split(&format!("---@class {class}")).nth(1).unwrap().lines().skip(1);
        body.map_while(|line| line.strip_prefix("---@field "))
            .map(|line| line.split(' ').next().unwrap().into())
            .collect()
    };
    let declared: BTreeSet<_> = ["Target", "Agent", "Me"].into_iter().flat_map(fields_of).collect();
    let defined = types
        .lines()
        .filter_map(|line| line.strip_prefix("function "))
        .map(|line| line.split('(').next().unwrap());
    let assigned =
        types.lines().filter(|line| !line.starts_with('-')).filter_map(|line| line.split_once(" = "));
    let mut reads: Vec<String> = defined.chain(assigned.map(|(name, _)| name)).map(String::from).collect();
    for (owner, names) in [
        ("me", declared),
        ("world", fields_of("World")),
        ("me.path", fields_of("Path")),
        ("me:obstacles(9)[1]", fields_of("Obstacle")),
    ] {
        assert!(!names.is_empty(), "{owner} has no fields");
        for name in names {
            assert!(documented.contains(&*name), "{name}");
            reads.push(format!("{owner}.{name}"));
        }
    }
    // Reading a field that does not exist is an error, so these may be nil.
    let check = |read: &String| {
        format!(
            "assert({read} ~= nil or {}, '{read}')\n",
            ["me.region", "me.link", "me.outcome", "me.claimed"].contains(&&**read)
        )
    };
    let checks: String = reads.iter().map(check).collect();
    let bounds = moonsteer::Bounds::new(at(-9.0, -9.0), at(9.0, 9.0), moonsteer::Edge::Wrap);
    let (mut sim, _) = lone(brain(&format!("return brain {{ think = function(me) me.target, me.path = me, {{ me.position }}\n{checks} me:emit('done') end }}")).bounds(bounds));
    sim.add_obstacle(moonsteer::Obstacle::Circle { centre: at(5.0, 0.0), radius: 1.0 }).unwrap();
    assert_eq!(emitted(&run(&mut sim, 1.0 / 60.0), "done").len(), 1);
}
