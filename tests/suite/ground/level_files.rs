//! Levels as modelling tools write them.

use moonsteer::{Level, Simulation, Vec3};
use serde_json::json;

use crate::support::*;

/// An L of floor at a height of 2, with y up. Its notch is where x is over 4 and -z is too.
const CORNERS: &str = "v 10 2 -4\nv 4 2 -4\nv 4 2 -10\nv 0 2 -10\nv 0 2 0\nv 10 2 0\n";

fn read(name: &str, bytes: impl AsRef<[u8]>) -> std::io::Result<Level> {
    let folder = Folder::with(&[]);
    folder.write(name, bytes);
    Level::read(folder.join(name))
}

/// From one tip of the L to the other, it must go round the notch.
fn assert_is_the_l(level: Level, what: &str) {
    let mut sim = traveller(0.3).level(level).build().unwrap();
    let id = sim.spawn("it", Vec3::new(9.0, 3.0, 2.0)).unwrap();
    let places = journey(&mut sim, id, Vec3::new(3.0, 9.0, 2.0));
    assert!((10.0..11.5).contains(&walked(&places)), "{what}: {}", walked(&places));
    assert!(places.iter().all(|place| (place.z - 2.0).abs() < 0.01), "{what}");
}

#[test]
fn an_obj_means_the_same_however_it_is_written() {
    let plain = format!("{CORNERS}f 1 2 3 4 5 6\n");
    for text in [
        plain.clone(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        plain.replace('\n', "\r"),
        plain.replace(' ', "\t ").replace('\n', " # a note\n"),
        format!("{CORNERS}f -1 -2 -3 -4 \\\n -5 -6"),
        format!(
            "mtllib lost.mtl\no a b\n{CORNERS}vt 0 0\nusemtl lost\ns off\nf 1/1/9 2//9 5/1 6\ng\nl 1 2\nf 2 3 4 5\n"
        ),
        format!("{plain}f 1 2 3 4 5 6\nf 1 1 2\nf 5 5 5 5\nv 1e9 0 0\n"),
        format!("{}f 1 2 5 6\nf 2 3 4 5\n", CORNERS.replace('\n', " 1 0.5 0.5\n")),
    ] {
        assert_is_the_l(read("level.OBJ", &text).unwrap(), &text);
    }
    let utf_16: Vec<_> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_is_the_l(read("level.obj", utf_16).unwrap(), "UTF-16");
    let latin = [b"o caf\xe9\n", plain.as_bytes()].concat();
    assert_is_the_l(read("level.obj", latin).unwrap(), "Latin-1");
}

#[test]
fn a_bad_file_is_refused_with_its_name_line_and_cause() {
    let endless = read("a.obj", "v 0 0 0\nv 1 0 0\nv nan 0 1\nv 0 0 1\nf 1 2 3 4\n").unwrap_err();
    assert!(endless.to_string().ends_with("a.obj:3: a vertex must be finite"), "{endless}");
    for (name, text, expected) in [
        ("a.obj", "v 0 0 0\n\nv 1,5 0 0\n", "a.obj:3: this is not OBJ"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 1 0 1\nf 1 2 x\nf 1 2 3\n", "a.obj:4:"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 1 0 1\nf 1 2 3\nf 1 2 7\nf 1 2 3\n", "a.obj:5: a face uses a vertex"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 1 0 1\nf 1 2 -4\n", "a.obj:4: a face uses a vertex"),
        ("a.gltf", "{\n\"asset\": ", "line 2"),
        ("a.glb", "glTF\u{2}\0\0\0", "not glTF"),
        ("a.fbx", "", "`.obj`, `.gltf` or `.glb`"),
    ] {
        let error = read(name, text).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

/// A square of one metre, as a strip.
fn square() -> Vec<u8> {
    let corners = [[0.0f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [1.0, 0.0, -1.0]];
    corners.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// The L, from two copies of that square under one parent.
fn gltf(uri: Option<&str>) -> serde_json::Value {
    let mut buffer = json!({ "byteLength": 48 });
    uri.inspect(|&uri| buffer["uri"] = uri.into());
    let half = std::f32::consts::FRAC_1_SQRT_2;
    json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_materials_unlit"],
        "extensionsRequired": ["KHR_materials_unlit"],
        "scenes": [{ "nodes": [0] }],
        "nodes": [
            { "translation": [0, 2, 0], "scale": [2, 2, 2], "children": [1, 2] },
            { "mesh": 0, "matrix": [-5, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2, 0, 5, 0, 0, 1] },
            { "mesh": 0, "rotation": [0, half, 0, half], "scale": [5, 1, 2], "translation": [2, 0, 0] },
            { "mesh": 0, "scale": [99, 1, 99], "translation": [0, 2, 0] },
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5, "material": 0 }] }],
        "materials": [{}],
        "images": [{ "uri": "lost.png" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, -1], "max": [1, 0, 0] },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "buffers": [buffer],
    })
}

#[test]
fn gltf_is_read_with_its_transforms_wherever_its_buffer_is() {
    let folder = Folder::with(&[("level.gltf", &gltf(Some("the%20floor.bin")).to_string())]);
    assert!(Level::read(folder.join("level.gltf")).unwrap_err().to_string().contains("the floor.bin"));
    folder.write("the floor.bin", square());
    assert_is_the_l(Level::read(folder.join("level.gltf")).unwrap(), "beside");

    let uri = "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAAAAAAIC/AACAPwAAAAAAAIC/";
    assert_is_the_l(read("level.gltf", gltf(Some(uri)).to_string()).unwrap(), "inside");

    let mut text = gltf(None).to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let size = |bytes: usize| (bytes as u32).to_le_bytes();
    let glb = [
        b"glTF",
        &size(2)[..],
        &size(text.len() + 76),
        &size(text.len()),
        b"JSON",
        &text,
        &size(48),
        b"BIN\0",
        &square(),
    ];
    assert_is_the_l(read("level.glb", glb.concat()).unwrap(), "binary");
}

#[test]
fn gltf_that_is_broken_inside_is_refused() {
    for (pointer, value, expected) in [
        ("/nodes/0/children", json!([0]), "loop"),
        ("/nodes/1/mesh", json!(7), "not glTF"),
        ("/accessors/0/count", json!(4_000_000_000u32), "cut off"),
        ("/accessors/0/count", json!(0), "mesh"),
        ("/accessors/0/type", json!("SCALAR"), "mesh"),
        ("/extensionsRequired/0", json!("KHR_draco_mesh_compression"), "without compression"),
    ] {
        let mut broken = gltf(Some("a.bin"));
        *broken.pointer_mut(pointer).unwrap() = value;
        let folder = Folder::with(&[("a.gltf", &broken.to_string())]);
        folder.write("a.bin", square());
        let error = Level::read(folder.join("a.gltf")).unwrap_err().to_string();
        assert!(error.contains(expected), "{pointer}: {error}");
    }
}

#[test]
fn a_scene_names_its_level_and_says_where_it_is_wrong() {
    let obj = "v 0 0 0\nv 1000 0 0\nv 1000 1000 0\nv 0 1000 0\nf 1 2 3 4\n";
    let outcome = |fields: &str| {
        let agent = r#"(behaviour: "traveller", position: (1, 1), target: Point((8, 8)))"#;
        let scene = format!("(\nlevel: (file: \"a.obj\", {fields}),\nagents: [{agent}], expect: [Arrives])");
        Folder::with(&[("a.obj", obj), ("a.ron", &scene)]).moonsteer("test a.ron")
    };
    assert_eq!(outcome("up: Z, scale: 0.01").code, 0);
    for (fields, expected) in
        [("scale: 0.01", "try `up: Z`"), ("up: X", "`Y`"), ("up: Z, scale: 100", "`scale`")]
    {
        let Ran { code, err, .. } = outcome(fields);
        assert!(code == 1 && err.contains("a.ron:2") && err.contains(expected), "{err}");
    }
    assert!(Simulation::builder().level(read("a.obj", "").unwrap()).build().is_err());
}

#[test]
fn a_scene_reads_no_file_outside_its_pack() {
    let map = "type octile\nheight 1\nwidth 1\nmap\n.\n";
    let folder =
        Folder::with(&[("secret.obj", "private words"), ("pack/maps/a.map", map), ("pack/scenes/.keep", "")]);
    let outcome = |field: &str| {
        folder.write("pack/scenes/a.ron", format!("(steps: 1, {field})"));
        folder.moonsteer("run pack/scenes/a.ron")
    };
    assert_eq!(outcome(r#"map: "../maps/a.map""#).code, 0);
    let mut names = vec![
        "../../secret.obj".into(),
        "../../lost.obj".into(),
        folder.join("secret.obj").display().to_string(),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../../secret.obj", folder.join("pack/scenes/link.obj")).unwrap();
        names.push("link.obj".into());
    }
    for field in names.iter().flat_map(|name| [format!("map: {name:?}"), format!("level: (file: {name:?})")])
    {
        let Ran { code, err, .. } = outcome(&field);
        assert!(code == 1 && err.contains("outside the scene's pack") && !err.contains("private"), "{err}");
    }
}
