//! Files as people save them: either the same result as a clean file, or file, line and cause.

use crate::support::*;

const BRAIN: &str = "-- Ambles.\nlocal pace = require(\"lib.pace\")\nreturn brain {\n  params = { word = \"a\" },\n  steer = blend { { \"wander\", speed = pace }, \"separation\" },\n}\n";
const BEHAVIOUR: &str = "// Ambles.\n(\n  script: \"it\",\n  vehicle: (max_speed: 3.0),\n  weights: { \"wander\": 0.5 },\n  params: { \"word\": \"a\" }\n)\n";
const SCENE: &str = "// Ambles.\n(\n  steps: 30,\n  map: \"room.map\",\n  agents: [(behaviour: \"it\", count: 3, position: (1.0, 1.0))]\n)\n";
const MAP: &str = "type octile\nheight 2\nwidth 3\nmap\n..@\n...\n";
const FILES: [(&str, &str); 5] = [
    ("scripts/brains/it.lua", BRAIN),
    ("scripts/lib/pace.lua", "return 0.5\n"),
    ("behaviours/it.ron", BEHAVIOUR),
    ("scenes/it.ron", SCENE),
    ("scenes/room.map", MAP),
];

fn hash_after(change: impl Fn(&str, &str) -> (String, String)) -> String {
    let folder = Folder::with(&[]);
    for (name, text) in FILES.map(|(name, text)| change(name, text)) {
        folder.write(&format!("mön pack 群/{name}"), text);
    }
    for stray in [
        "behaviours/it.ron~",
        "behaviours/.it.ron.swp",
        "behaviours/._it.ron",
        "behaviours/4913",
        "scripts/brains/.#it.lua",
        "scripts/it.lua.bak",
    ] {
        folder.write(&format!("mön pack 群/{stray}"), b"\xff not a file of ours");
    }
    moonsteer(folder.path(), &["run", "it", "--pack", "mön pack 群", "--json"]).hash()
}

#[test]
fn the_ways_that_editors_save_change_nothing() {
    let clean = hash_after(|name, text| (name.into(), text.into()));
    let rewrites: [fn(&str) -> String; 11] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| {
            text.replace("3.0", "0x3")
                .replace("0.5 }", "0.5f32 }")
                .replace("30", "30u8")
                .replace("(1.0, 1.0)", "Vec2(1_i8, 1f64)")
        },
        |text| text.trim_end().into(),
        |text| text.replace("  ", "\t"),
        |text| text.replace('\n', " \n\n"),
        |text| text.replace("Ambles", "Flâne 散歩").replace("\"a\"", "\"ä😀\""),
        |text| text.replace(".0", "").replace("\n)", ",\n)"),
        |text| {
            text.replace("(\n  script: \"it\"", "Behaviour(script: Some(\"it\")")
                .replace("(\n  steps: 30", "Scene(steps: Some(30)")
        },
        |text| {
            text.replace("-- Ambles.", "#!/usr/bin/env lua")
                .replace("// Ambles.", "#![enable(implicit_some)]")
        },
    ];
    for rewrite in rewrites {
        assert_eq!(hash_after(|name, text| (name.into(), rewrite(text))), clean, "{}", rewrite(BEHAVIOUR));
    }
    assert_eq!(
        hash_after(|name, text| (name.replace(".ron", ".RON").replace(".lua", ".LUA"), text.into())),
        clean
    );
    let capitalised = |name: &str| {
        name.replace("scr", "Scr").replace("beh", "BEH").replace("bra", "Bra").replace("sce", "Sce")
    };
    assert_eq!(hash_after(|name, text| (capitalised(name), text.into())), clean);
}

#[test]
fn a_pack_may_be_called_scripts() {
    let folder = Folder::with(&[
        ("scripts/behaviours/mine.ron", "()"),
        ("scripts/scenes/it.ron", r#"(steps: 1, agents: [(behaviour: "mine")])"#),
    ]);
    let ran = folder.moonsteer("run scripts/scenes/it.ron");
    assert!(ran.code == 0 && !ran.err.contains("warning"), "{ran:?}");
}

#[test]
fn a_file_in_the_wrong_folder_is_pointed_out() {
    let recipe = "return recipe { desire = function() end }";
    for (file, text, advice) in [
        ("scripts/seek.lua", recipe, "move it to `scripts/recipes/`"),
        ("scripts/recipe/seek.lua", recipe, "move it to `scripts/recipes/`"),
        ("scripts/lib/deer.lua", "return brain {}", "move it to `scripts/brains/`"),
        ("recipes/seek.lua", recipe, "scripts go in"),
        ("behaviours/seek.lua", recipe, "scripts go in"),
        ("seek.lua", recipe, "scripts go in"),
        ("scripts/deer.ron", "()", "go in `behaviours/`"),
        ("behaviour/deer.ron", "()", "go in `behaviours/`"),
    ] {
        let folder = Folder::with(&[(file, text), ("scenes/it.ron", "(steps: 1)")]);
        for ran in ["check", "run it"].map(|command| folder.moonsteer(command)) {
            assert!(
                ran.code == 0 && ran.err.contains(file) && ran.err.contains(advice),
                "{file}: {}",
                ran.err
            );
        }
    }
    let needed = Folder::with(&[("scripts/mine.lua", recipe), ("behaviours/it.ron", r#"(script: "mine")"#)])
        .moonsteer("list");
    assert!(needed.code == 1 && needed.err.contains("wrong folder"), "{}", needed.err);
    let shared = [
        ("scripts/lib/base.lua", recipe),
        ("scripts/recipes/mine.lua", "return require('lib.base')"),
        ("types/api.lua", ""),
    ];
    assert_eq!(Folder::with(&shared).moonsteer("check").err, "");
}

#[test]
fn a_param_or_a_var_may_be_any_number_or_vector_that_ron_allows() {
    let brain = "return brain { params = { n = 0, v = vec(0, 0) }, think = function(me, p)
        me:emit('seen', { p.n, p.v, world.vars.n, world.vars.v }) end }";
    let folder = Folder::with(&[
        ("scripts/brains/it.lua", brain),
        ("behaviours/it.ron", r#"(script: "it", params: { "n": 0x10, "v": Vec3(1, 2, 3) })"#),
        (
            "scenes/it.ron",
            r#"(steps: 1, vars: { "n": 0.1f32, "v": Vec3(0b1, -2i8, 1e12) }, agents: [(behaviour: "it", position: (-1e12, 1e12))])"#,
        ),
    ]);
    let seen = |options| {
        folder.moonsteer(&format!("run it --trace - {options}")).json()[1]["events"][0]["value"].to_string()
    };
    assert_eq!(seen(""), "[16,[1.0,2.0,3.0],0.1,[1.0,-2.0,999999995904.0]]");
    assert!(seen("--set it.params.v=Vec3(4,5,6)").starts_with("[16,[4.0,5.0,6.0]"));
}

#[test]
fn a_brain_may_have_as_many_entries_as_the_limit_says() {
    let with = |count| {
        let entries = format!("for n = 1, {count} do table.insert(all, {{ 'seek', name = 'n' .. n }}) end");
        brain(&format!("local all = {{}} {entries} return brain {{ start = 'a', states = {{ a = {{ steer = blend(all) }}, b = {{ steer = 'flee' }} }} }}")).build()
    };
    assert!(with(4095).is_ok());
    assert!(with(4096).unwrap_err().to_string().contains("over the limit of 4096 entries"));
}

#[test]
fn a_mistake_is_placed_where_it_is_written_and_not_where_its_word_first_appears() {
    for (source, place) in [
        (
            "local note = 'stear = 1' -- stear\nreturn brain { params = { stear = 1 },\n  stear = 'seek' }",
            ":3:3",
        ),
        (
            "return brain { params = { word = 'seeek' }, steer = blend {\n'flee', blend { 'stop' }, blend { 'seeek' } } }",
            ":2:36",
        ),
        ("local a = {\n  stear = 'seek' }\nreturn brain { states = { a = a } }", ":2:3"),
        ("--[[ a\nreturn ]] local _ = 1\n  return {}\n--[[\nreturn ]]", ":3:3"),
        ("return brain { think = function(me)\nprint('mian is next')\nreturn 'mian' end }", ":3:9"),
    ] {
        let ran = Folder::with(&[("scripts/brains/it.lua", source)]).moonsteer("check");
        assert!(ran.err.contains(&format!("it.lua{place}\n")), "{}", ran.err);
    }
}

/// In `file`, replacing one text with another must give an error on that line with that cause.
fn assert_refused(file: &str, cases: &[(&str, &str, usize, &str)]) {
    let (_, clean) = FILES.iter().find(|(name, _)| *name == file).unwrap();
    for &(old, new, line, cause) in cases {
        assert!(clean.contains(old), "{old}");
        let folder = Folder::with(&FILES);
        folder.write(
            file,
            clean
                .replacen(old, new, 1)
                .replace('¿', "\0")
                .bytes()
                .map(|byte| if byte == 0 { 0xe9 } else { byte })
                .collect::<Vec<_>>(),
        );
        let ran = folder.moonsteer("run it");
        assert!(
            ran.code == 1 && ran.err.contains(&format!("{file}:{line}:")) && ran.err.contains(cause),
            "{new}: {}",
            ran.err
        );
    }
}

#[test]
fn a_wrong_behaviour_file_is_explained() {
    assert_refused(
        "behaviours/it.ron",
        &[
            ("3.0", "3,5", 4, "decimal comma"),
            ("0.5", "0,5", 5, "decimal comma"),
            ("0.5 }", "0.5, \"wander\": 1 }", 5, "duplicate key `wander`"),
            ("  weights", "  script: \"it\", weights", 5, "duplicate key `script`"),
            ("vehicle", "vehical", 4, "did you mean `vehicle`?"),
            ("max_speed", "maxSpeed", 4, "did you mean `max_speed`?"),
            ("\"wander\"", "\"wandr\"", 5, "did you mean `wander`?"),
            ("\"word\"", "\"wander.jiter\"", 6, "did you mean `wander.jitter`?"),
            ("\"word\": \"a\"", "\"wander.jitter\": -1", 6, "at least 0"),
            ("\"a\"", "3", 6, "must be a string"),
            ("3.0", "NaN", 4, "finite"),
            ("3.0", "inf", 4, "finite"),
            ("3.0", "1e39", 4, "finite"),
            ("max_speed: 3.0", "mass: -1", 4, "at least"),
            ("max_speed: 3.0", "radius: -1", 4, "at least 0"),
            ("3.0", "\"3\"", 4, "remove the quotes"),
            ("\"it\"", "it", 3, "double quotes"),
            ("\"it\"", "\"seeek\"", 3, "did you mean `seek`?"),
            ("script:", "extends:", 3, "cycle"),
            ("3.0),", "3.0)", 5, "not valid RON"),
            ("\"a\"", "\"caf¿\"", 6, "UTF-8"),
            ("3.0", &"[".repeat(9000), 4, "nested past"),
            (BEHAVIOUR, " \n", 1, "empty"),
        ],
    );
}

#[test]
fn a_wrong_script_is_explained() {
    assert_refused(
        "scripts/brains/it.lua",
        &[
            ("return brain", "local _ = brain", 6, "returns nothing"),
            ("return brain {", "return {", 3, "must return a brain"),
            ("steer", "stear", 5, "did you mean `steer`?"),
            ("\"separation\"", "\"seperation\"", 5, "did you mean `separation`?"),
            ("\"separation\"", "\"wander\"", 5, "two entries"),
            ("speed =", "jiter =", 5, "did you mean `jitter`?"),
            ("blend", "blnd", 5, "did you mean `blend`?"),
            ("lib.pace", "lib.pase", 2, "did you mean `lib.pace`?"),
            ("  params", "  start = \"mian\", params", 4, "did you mean `main`?"),
            ("local pace", "goto done local pace", 2, "no `goto`"),
            ("local pace", "local pace <const>", 2, "no `<const>`"),
            ("= pace", "= 1 << 2", 5, "no bit operators"),
            ("\"a\"", "\"caf¿\"", 4, "UTF-8"),
            (BRAIN, "", 1, "empty"),
        ],
    );
    assert_refused(
        "scripts/lib/pace.lua",
        &[("0.5", "require(\"brains.it\")", 1, "cycle"), ("0.5", "nil + 1", 1, "arithmetic")],
    );
}

#[test]
fn a_wrong_scene_or_map_is_explained() {
    assert_refused(
        "scenes/it.ron",
        &[
            ("steps: 30", "dt: 0", 3, "at least"),
            ("steps: 30", "steps: 1.5", 3, "whole number"),
            ("steps: 30", "space: Plain", 3, "did you mean `Plane`?"),
            ("steps: 30", "obstacles: [Polygon(points: [])]", 3, "at least one point"),
            ("steps: 30", "obstacles: [Circle(center: (0, 0), radius: 1)]", 3, "did you mean `centre`?"),
            ("steps: 30", "paths: { \"p\": (points: []) }", 3, "at least one point"),
            ("steps: 30", "fields: { \"f\": (columns: 2, vectors: [(1, 0)]) }", 3, "whole rows"),
            (
                "steps: 30",
                "timeline: [(at: 1, action: RemoveObstacle(\"door\"))]",
                3,
                "no standing obstacle `door`",
            ),
            ("steps: 30", "expect: [Arrives(agent: \"bob\")]", 3, "no agent `bob`"),
            ("room.map", "gone.map", 4, "cannot read"),
            ("\"it\"", "\"wolff\"", 5, "did you mean `wolf`?"),
            ("count: 3", "count: 99999999999", 5, "over the limit"),
            ("(1.0, 1.0)", "(1.0)", 5, "(x, y)"),
        ],
    );
    assert_refused(
        "scenes/room.map",
        &[
            ("...\n", "", 5, "after 1 of its 2 rows"),
            ("...\n", "..\n", 6, "2 cells"),
            ("...\n", "...\n...\n", 7, "more rows"),
            ("@", "?", 5, "not a map cell"),
            ("width 3", "width three", 3, "whole number"),
            ("width 3", "width 999999999999", 3, "over the limit"),
            ("map\n..@\n...\n", "", 3, "ends before"),
        ],
    );
}

#[test]
fn degenerate_geometry_is_still_solid() {
    let scene = r#"(steps: 120, obstacles: [Wall(from: (3, 0), to: (3, 0)), Polygon(points: [(3, 4), (3, 6)])],
        agents: [(behaviour: "seeker", target: Point((9, 0))), (behaviour: "seeker", position: (0, 5), target: Point(9, 5))],
        expect: [Corrections(at_least: 1), Inside(area: (min: (0, -1), max: (2.61, 6)))])"#;
    assert_eq!(Folder::with(&[("it.ron", scene)]).moonsteer("test it.ron").code, 0);
}
