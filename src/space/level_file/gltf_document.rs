//! Opens a glTF or GLB file, and keeps only what places geometry. Nothing else in it can then be wrong.

use gltf::json::validation::{Error as Invalidity, Validate};
use gltf::json::{Root, Value, deserialize};

use super::mesh::{LevelFault, Neighbour, text_of};

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";

const GEOMETRY_KEYS: [&str; 9] =
    ["asset", "scene", "scenes", "nodes", "meshes", "skins", "accessors", "bufferViews", "buffers"];
const EXTENSIONS_READ: [&str; 2] = [INSTANCING, "KHR_mesh_quantization"];
/// An extension with one of these in its name does not move or make a triangle.
const HARMLESS_TOPICS: [&str; 10] = [
    "_materials_",
    "_texture_",
    "_technique",
    "_lights_",
    "_animation_",
    "_audio",
    "_xmp",
    "_interactivity",
    "_node_visibility",
    "_metadata",
];

pub(super) struct Document {
    pub gltf: gltf::Document,
    pub buffers: Vec<Vec<u8>>,
}

fn not_gltf(error: impl std::fmt::Display) -> LevelFault {
    format!("this is not glTF: {error}").into()
}

impl Document {
    pub fn open(bytes: &[u8], neighbour: Neighbour) -> Result<Self, LevelFault> {
        let (json, mut blob) = if bytes.starts_with(b"glTF") {
            let glb = gltf::Glb::from_slice(bytes).map_err(not_gltf)?;
            (glb.json, glb.bin.map(Into::into))
        } else {
            (bytes.into(), None)
        };
        let text = text_of(&json);
        // Some exporters pad a GLB's text with zeros in place of spaces.
        let mut json: Value = deserialize::from_str(text.trim_end_matches('\0')).map_err(not_gltf)?;
        check_required_extensions(&json)?;
        keep_only_geometry(&mut json);
        let root: Root = deserialize::from_value(json).map_err(not_gltf)?;
        check_references(&root)?;
        let gltf = gltf::Document::from_json_without_validation(root);
        let buffers = gltf.buffers().map(|buffer| read_buffer(buffer, &mut blob, neighbour));
        Ok(Self { buffers: buffers.collect::<Result<_, _>>()?, gltf })
    }
}

fn check_required_extensions(json: &Value) -> Result<(), LevelFault> {
    let is_known = |name: &str| {
        EXTENSIONS_READ.contains(&name) || HARMLESS_TOPICS.iter().any(|topic| name.contains(topic))
    };
    let mut required = json["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.find(|name| !is_known(name)) {
        Some(name) if name.contains("compression") => {
            Err(format!("it needs `{name}`; export it without compression").into())
        }
        Some(name) => {
            Err(format!("it needs `{name}`, which cannot be read; export it without that extension").into())
        }
        None => Ok(()),
    }
}

fn items<'a>(owner: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    owner.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

fn keep_keys(object: Option<&mut Value>, is_kept: impl Fn(&str) -> bool) {
    if let Some(fields) = object.and_then(Value::as_object_mut) {
        fields.retain(|key, _| is_kept(key));
    }
}

fn keep_only_geometry(json: &mut Value) {
    keep_keys(Some(json), |key| GEOMETRY_KEYS.contains(&key));
    for scene in items(json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    items(json, "nodes").for_each(|node| keep_keys(Some(node), |key| key != "camera"));
    for primitive in items(json, "meshes").flat_map(|mesh| items(mesh, "primitives")) {
        keep_keys(Some(primitive), |key| key != "material");
        let places_vertices =
            |key: &str| key == "POSITION" || key.starts_with("JOINTS_") || key.starts_with("WEIGHTS_");
        keep_keys(primitive.get_mut("attributes"), places_vertices);
    }
}

/// What the format asks for but this reader does not need, such as a mesh's bounds, may be missing.
fn check_references(root: &Root) -> Result<(), LevelFault> {
    let mut first = None;
    root.validate(root, gltf::json::Path::new, &mut |path, error| {
        let path = path();
        let is_of_bounds = path.as_str().ends_with(".min") || path.as_str().ends_with(".max");
        if error != Invalidity::Missing && !is_of_bounds {
            first.get_or_insert(not_gltf(format_args!("{path}: {error}")));
        }
    });
    first.map_or(Ok(()), Err)
}

fn read_buffer(
    buffer: gltf::Buffer,
    blob: &mut Option<Vec<u8>>,
    neighbour: Neighbour,
) -> Result<Vec<u8>, LevelFault> {
    let gltf::buffer::Source::Uri(uri) = buffer.source() else { return Ok(blob.take().unwrap_or_default()) };
    if let Ok(data) = data_url::DataUrl::process(uri) {
        return Ok(data.decode_to_vec().map_err(|_| "a buffer in it is not Base64")?.0);
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    Ok(neighbour(&name).map_err(|cause| format!("its buffer `{name}`: {cause}"))?)
}
