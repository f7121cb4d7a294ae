//! Whatever way an exporter has placed a wall, the wall is there.

use moonsteer::{Axes, Level, Simulation, Vec3};
use serde_json::{Value as Json, json};

use crate::support::*;

/// A glTF file that is being written, with y up. Node 0 is a floor, and node 1 has a closed cube of side 2.
struct Export {
    json: Json,
    bytes: Vec<u8>,
}

const CUBE: [[f32; 3]; 8] = [
    [-1.0, -1.0, -1.0],
    [1.0, -1.0, -1.0],
    [-1.0, 1.0, -1.0],
    [1.0, 1.0, -1.0],
    [-1.0, -1.0, 1.0],
    [1.0, -1.0, 1.0],
    [-1.0, 1.0, 1.0],
    [1.0, 1.0, 1.0],
];
/// Every triangle of this strip faces outwards.
const CUBE_STRIP: [u8; 14] = [6, 7, 2, 3, 1, 7, 5, 6, 4, 2, 0, 1, 4, 5];

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

impl Export {
    fn new() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0, 1] }],
            "nodes": [{ "name": "floor", "mesh": 0 }, { "name": "block", "mesh": 1 }],
            "meshes": [
                { "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 6 }] },
                { "primitives": [{ "attributes": { "POSITION": 1 }, "indices": 2, "mode": 5 }] },
            ],
            "accessors": [],
            "bufferViews": [],
        });
        let mut export = Self { json, bytes: Vec::new() };
        export.array(
            &floats(&[-12.0, 0.0, 12.0, 12.0, 0.0, 12.0, 12.0, 0.0, -12.0, -12.0, 0.0, -12.0]),
            5126,
            "VEC3",
            4,
        );
        export.array(&floats(CUBE.as_flattened()), 5126, "VEC3", 8);
        export.array(&CUBE_STRIP, 5121, "SCALAR", 14);
        export
    }

    /// Returns the accessor's number.
    fn array(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        let number = views.len();
        views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() }));
        let accessor =
            json!({ "bufferView": number, "componentType": component, "type": kind, "count": count });
        self.json["accessors"].as_array_mut().unwrap().push(accessor);
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        number
    }

    /// Stands the cube where the tests expect it: 6 m wide and 4 m high, round (5, 0).
    fn place(&mut self, node: usize) {
        self.json["nodes"][node]["translation"] = json!([5, 2, 0]);
        self.json["nodes"][node]["scale"] = json!([3, 2, 3]);
    }

    fn primitive(&mut self) -> &mut Json {
        &mut self.json["meshes"][1]["primitives"][0]
    }

    fn written(mut self) -> Folder {
        self.json["buffers"] = json!([{ "uri": "a.bin", "byteLength": self.bytes.len() }]);
        let folder = Folder::with(&[("a.gltf", &self.json.to_string())]);
        folder.write("a.bin", &self.bytes);
        folder
    }

    fn read(self) -> std::io::Result<Level> {
        Level::read(self.written().join("a.gltf"))
    }
}

fn assert_has_the_block(level: Level, what: &str) {
    let sim = Simulation::builder().level(level).build().unwrap();
    let distance = sim.cast(at(-5.0, 0.0), at(11.0, 0.0), 0.0).map_or(f32::NAN, |hit| hit.distance);
    assert!((distance - 7.0).abs() < 0.2, "{what}: {distance}");
    assert!(
        sim.is_free(Vec3::new(5.0, 0.0, 4.0), 2.0) && !sim.is_free(at(5.0, 0.0), 0.3),
        "{what}: it is not solid"
    );
}

#[test]
fn gltf_places_a_mesh_in_many_ways() {
    type Change = fn(&mut Export);
    let ways: [(&str, Change); 9] = [
        ("a node", |it| it.place(1)),
        ("a mirror", |it| {
            it.place(1);
            it.json["nodes"][1]["scale"] = json!([-3, 2, 3]);
        }),
        ("instances", |it| {
            let attributes = json!({
                "TRANSLATION": it.array(&floats(&[-5.0, 0.0, 9.0, 5.0, 0.0, 0.0]), 5126, "VEC3", 2),
                "ROTATION": it.array(&[0, 0, 0, 127, 90, 0, 0, 90], 5120, "VEC4", 2),
                "SCALE": it.array(&floats(&[1.0, 1.0, 1.0, 3.0, 3.0, 2.0]), 5126, "VEC3", 2),
            });
            it.json["accessors"][4]["normalized"] = true.into();
            it.json["nodes"][1]["translation"] = json!([0, 2, 0]);
            it.json["nodes"][1]["extensions"] =
                json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
            it.json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
        }),
        ("a morph target", |it| {
            let offsets = CUBE.map(|[x, y, z]| [2.0 * (2.0 * x + 5.0), 2.0 * (y + 2.0), 4.0 * z]);
            let offsets = it.array(&floats(offsets.as_flattened()), 5126, "VEC3", 8);
            it.primitive()["targets"] = json!([{ "POSITION": offsets }]);
            it.json["meshes"][1]["weights"] = json!([1]);
            it.json["nodes"][1]["weights"] = json!([0.5]);
        }),
        ("a skin", |it| {
            it.primitive()["attributes"]["JOINTS_0"] = it.array(&[0; 32], 5121, "VEC4", 8).into();
            it.primitive()["attributes"]["WEIGHTS_0"] =
                it.array(&floats(&[0.5, 0.5, 0.0, 0.0].repeat(8)), 5126, "VEC4", 8).into();
            let binding = moonsteer::glam::Mat4::from_scale(Vec3::new(3.0, 2.0, 3.0)).to_cols_array();
            it.json["skins"] = json!([{ "joints": [3], "inverseBindMatrices": it.array(&floats(&binding), 5126, "MAT4", 1) }]);
            it.json["nodes"][1] = json!({ "mesh": 1, "skin": 0, "translation": [99, 0, 0] });
            let joints =
                [json!({ "translation": [5, 0, 0], "children": [3] }), json!({ "translation": [0, 2, 0] })];
            it.json["nodes"].as_array_mut().unwrap().extend(joints);
        }),
        ("quantised positions", |it| {
            let corners: Vec<_> =
                CUBE.as_flattened().iter().flat_map(|&it| (it as i16 * i16::MAX).to_le_bytes()).collect();
            it.primitive()["attributes"]["POSITION"] = it.array(&corners, 5122, "VEC3", 8).into();
            it.json["accessors"][3]["normalized"] = true.into();
            it.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
            it.place(1);
        }),
        ("things that are not geometry", |it| {
            it.place(1);
            it.primitive()["attributes"]["_SLOT"] = 1.into();
            it.json["animations"] =
                json!([{ "channels": [{ "sampler": 0, "target": { "path": "pointer" } }] }]);
            it.json["extensionsRequired"] = json!(["KHR_lights_punctual", "KHR_texture_basisu"]);
        }),
        ("an empty scene first", |it| {
            it.place(1);
            it.json["scenes"] = json!([{ "name": "Scene" }, { "nodes": [0, 1] }]);
        }),
        ("no scene", |it| {
            it.place(1);
            it.json["scenes"] = json!([]);
        }),
    ];
    for (name, change) in ways {
        let mut export = Export::new();
        change(&mut export);
        assert_has_the_block(export.read().unwrap_or_else(|error| panic!("{name}: {error}")), name);
    }
}

#[test]
fn geometry_that_cannot_be_placed_is_refused_by_name() {
    let refusal = |change: fn(&mut Export)| {
        let mut export = Export::new();
        change(&mut export);
        export.read().unwrap_err().to_string()
    };
    assert!(refusal(|it| it.json["extensionsRequired"] = json!(["ACME_voxels"])).contains("`ACME_voxels`"));
    assert!(refusal(|it| it.json["accessors"][1]["bufferView"] = Json::Null).contains("the node `block`"));
    assert!(
        refusal(|it| it.json["nodes"][1]["extensions"] = json!({ "EXT_mesh_gpu_instancing": {} }))
            .contains("`block`")
    );
    let folder = Folder::with(&[("a.obj", "v 0 0 0\nsurf 0 1 0 1 1 1 1 1\n")]);
    assert!(Level::read(folder.join("a.obj")).unwrap_err().to_string().contains("a.obj:2: `surf`"));
}

const NAVMESH_AND_WALL: &str = "v 0 0 0\nv 9 0 0\nv 9 0 -9\nv 0 0 -9\no the navmesh\nf 1 2 3 4\n\
    v 4 0 -1\nv 4 0 -6\nv 4 3 -6\nv 4 3 -1\no wall\nf 5 6 7 8\n";

#[test]
fn a_baked_file_whose_meshes_overlap_is_refused_until_a_node_is_named() {
    let mut export = Export::new();
    export.place(1);
    let folder = export.written();
    folder.write("a.obj", NAVMESH_AND_WALL);
    // The middle of this wall is on the side that the floor's two triangles share.
    folder.write(
        "b.obj",
        "v 0 0 0\nv 10 0 0\nv 10 0 -10\nv 0 0 -10\no the navmesh\ng walkable\nf 1 2 3 4\n\
        v 5 0 0\nv 5 0 -10\nv 5 3 -10\nv 5 3 0\no wall\nf 5 6 7 8\n",
    );
    let group = Level::read_node(folder.join("b.obj"), "walkable").unwrap().baked(true);
    assert!(Simulation::builder().level(group).build().is_ok());
    for (file, navmesh, other) in
        [("a.gltf", "floor", "block"), ("a.obj", "the navmesh", "wall"), ("b.obj", "the navmesh", "wall")]
    {
        let outcome = |fields: &str| {
            let agent = r#"(behaviour: "traveller", position: (1, 3), target: Point((8, 3)))"#;
            folder.write("a.ron", format!(r#"(level: (file: "{file}", baked: true, {fields}), agents: [{agent}], expect: [Arrives(by: 4)])"#));
            folder.moonsteer("test a.ron")
        };
        for ran in [outcome(""), outcome(r#"node: "lost""#)] {
            assert!(
                ran.code == 1 && [navmesh, other].iter().all(|name| ran.err.contains(&format!("`{name}`"))),
                "{ran:?}"
            );
        }
        assert_eq!(outcome(&format!("node: {navmesh:?}")).code, 0);
        assert!(
            Simulation::builder()
                .level(Level::read_node(folder.join(file), navmesh).unwrap().baked(true))
                .build()
                .is_ok()
        );
    }
}

#[test]
fn baked_tiles_that_only_meet_are_one_level() {
    let tiles = "v 0 0 0\nv 5 0 0\nv 5 0 -9\nv 0 0 -9\nv 9 0 0\nv 9 0 -9\no a\nf 1 2 3 4\no b\nf 2 5 6 3\n";
    let level = Level::read(Folder::with(&[("a.obj", tiles)]).join("a.obj")).unwrap();
    let sim = Simulation::builder().level(level.baked(true)).build().unwrap();
    assert!(sim.find_route(at(1.0, 4.0), at(8.0, 4.0), 0.3).is_some());
}

#[test]
fn a_level_in_a_games_own_axes_is_not_mirrored_and_its_solids_stay_solid() {
    for (axes, is_left_handed) in
        [(Axes::Y_UP, false), (Axes::Y_UP_LEFT_HANDED, true), (Axes::Z_UP_LEFT_HANDED.scaled(100.0), true)]
    {
        let block =
            CUBE.map(|corner| Vec3::from(corner) * Vec3::new(3.0, 3.0, 2.0) + Vec3::new(5.0, 0.0, 2.0));
        let corners = block.into_iter().chain(rectangle((-12.0, -5.0), (12.0, 20.0)));
        let strip = CUBE_STRIP.map(u32::from);
        let triangle = |(number, &[a, b, c]): (usize, &[u32; 3])| {
            if (number % 2 == 1) != is_left_handed { [a, c, b] } else { [a, b, c] }
        };
        let triangles: Vec<_> =
            strip.array_windows().enumerate().map(triangle).chain([[8, 9, 10], [8, 10, 11]]).collect();
        let level =
            Level::new(corners.map(|corner| axes.to_game(corner)).collect::<Vec<_>>(), triangles).axes(axes);
        assert_has_the_block(level.clone(), &format!("{axes:?}"));
        assert!(Simulation::builder().level(level).build().unwrap().is_free(at(0.0, 18.0), 0.3));
    }
}
