//! Reads a level's triangles from OBJ, glTF or GLB.

use std::io::Read;
use std::path::Path;

use glam::{Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;

use super::{Level, Up};

/// Nodes that a glTF scene may visit. Its tree may hold a loop, or use one branch very many times.
const MOST_NODES: usize = 1_000_000;

/// Gives the bytes of a file beside the level's own.
type Neighbour<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

/// Why a level's file could not be read.
#[derive(Debug)]
pub(crate) struct LevelFault {
    pub line: Option<usize>,
    pub cause: String,
}

impl<T: std::fmt::Display> From<T> for LevelFault {
    fn from(cause: T) -> Self {
        Self { line: None, cause: cause.to_string() }
    }
}

#[derive(Default)]
struct Soup {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

pub(crate) fn read_bytes(path: &Path, most_bytes: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let size = path.metadata().map_err(|error| format!("cannot read the file: {error}"))?;
    if !size.is_file() {
        return Err("it is not a plain file".into());
    }
    if size.len() > most_bytes as u64 {
        return Err(format!("the file is over the limit of {most_bytes} bytes"));
    }
    std::fs::File::open(path)
        .and_then(|file| file.take(size.len()).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read the file: {error}"))?;
    Ok(bytes)
}

impl Level {
    /// Reads an OBJ, glTF or GLB file, and takes y as up. Materials are not needed.
    pub fn read(path: impl AsRef<Path>) -> std::io::Result<Self> {
        let (path, read) = (path.as_ref(), |path: &Path| read_bytes(path, Self::MOST_BYTES));
        let neighbour = |name: &str| read(&path.with_file_name(name));
        let parse = |bytes: Vec<u8>| Self::parse(path, &bytes, &neighbour, Self::MOST_TRIANGLES);
        read(path).map_err(LevelFault::from).and_then(parse).map_err(|LevelFault { line, cause }| {
            let line = line.map_or(String::new(), |line| format!(":{line}"));
            std::io::Error::other(format!("{}{line}: {cause}", path.display()))
        })
    }

    /// `name` says which format the `bytes` are in.
    pub(crate) fn parse(
        name: &Path,
        bytes: &[u8],
        neighbour: Neighbour,
        most_triangles: usize,
    ) -> Result<Self, LevelFault> {
        let soup = match name.extension().map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
            Some("obj") => read_obj(bytes)?,
            Some("gltf" | "glb") => read_gltf(bytes, neighbour, most_triangles)?,
            _ => return Err("a level must be an `.obj`, `.gltf` or `.glb` file".into()),
        };
        Ok(Self::new(soup.vertices, soup.triangles).up(Up::Y))
    }
}

fn read_obj(bytes: &[u8]) -> Result<Soup, LevelFault> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (mut geometry, mut unread) = (String::new(), String::new());
    // Only `v` and the vertex numbers of `f` matter, so nothing else can be wrong. Lines keep their numbers.
    for line in text.lines() {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        unread.push_str(line.trim_end_matches('\\'));
        unread.push(' ');
        if !line.ends_with('\\') {
            let words = unread.split_whitespace().map(|word| word.split('/').next().unwrap_or_default());
            let kept = match unread.split_whitespace().next() {
                Some("v") => 4,
                Some("f") => usize::MAX,
                _ => 0,
            };
            geometry.extend(words.take(kept).flat_map(|word| [word, " "]));
            unread.clear();
        }
        geometry.push('\n');
    }
    let is_endless = |word: &str| word.parse::<f32>().is_ok_and(|number| !number.is_finite());
    if let Some(index) = geometry.lines().position(|line| line.split(' ').any(is_endless)) {
        return Err(LevelFault { line: Some(index + 1), cause: "a vertex must be finite".into() });
    }
    let mut left = geometry.as_bytes();
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let (models, _) =
        tobj::load_obj_buf(&mut left, &options, |_| Ok(Default::default())).map_err(|error| {
            let read = &geometry[..geometry.len() - left.len()];
            match error {
                tobj::LoadError::FaceVertexOutOfBounds => LevelFault {
                    line: line_with_lost_vertex(&geometry),
                    cause: "a face uses a vertex that the file does not have".into(),
                },
                _ => LevelFault {
                    line: Some(read.lines().count()),
                    cause: format!("this is not OBJ: {error}"),
                },
            }
        })?;
    let mut soup = Soup::default();
    for tobj::Mesh { positions, indices, face_arities, .. } in models.into_iter().map(|model| model.mesh) {
        let first = soup.vertices.len() as u32;
        soup.vertices.extend(positions.chunks_exact(3).map(Vec3::from_slice));
        let mut indices = indices.into_iter().map(|index| first + index);
        // With no sizes, all the faces are triangles.
        for size in face_arities.into_iter().chain(std::iter::repeat(3)) {
            let face: Vec<_> = indices.by_ref().take(size as usize).collect();
            if face.is_empty() {
                break;
            }
            soup.add_face(&face);
        }
    }
    Ok(soup)
}

/// tobj finds this fault only at the end of an object.
fn line_with_lost_vertex(geometry: &str) -> Option<usize> {
    let is_vertex = |line: &str| line.starts_with('v');
    let (all, mut so_far) = (geometry.lines().filter(|line| is_vertex(line)).count() as i64, 0);
    let has_lost_vertex = |line: &str| {
        so_far += i64::from(is_vertex(line));
        let mut numbers = line.split_whitespace().filter_map(|word| word.parse::<i64>().ok());
        !is_vertex(line) && numbers.any(|number| number == 0 || !(-so_far..=all).contains(&number))
    };
    geometry.lines().position(has_lost_vertex).map(|index| index + 1)
}

impl Soup {
    /// A face may be concave, so a fan would not do.
    fn add_face(&mut self, face: &[u32]) {
        if let [a, b, c] = *face {
            return self.triangles.push([a, b, c]);
        }
        let corners: Vec<_> = face.iter().map(|&index| self.vertices[index as usize].as_dvec3()).collect();
        let fan = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0]));
        let Some(normal) = fan.sum::<glam::DVec3>().try_normalize() else { return };
        let (across, along) = normal.any_orthonormal_pair();
        let flat = corners.iter().map(|&corner| [across, along].map(|axis| axis.dot(corner - corners[0])));
        let mut cut = Vec::<u32>::new();
        earcut::Earcut::new().earcut(flat, &[], &mut cut);
        self.triangles.extend(cut.chunks_exact(3).map(|it| [0, 1, 2].map(|at| face[it[at] as usize])));
    }

    fn add_primitive(
        &mut self,
        primitive: &gltf::Primitive,
        buffers: &[Vec<u8>],
        transform: Mat4,
        most_triangles: usize,
    ) -> Result<(), LevelFault> {
        // The reader asserts these.
        let is_sound = |accessor: Option<gltf::Accessor>, dimensions, types: &[DataType]| {
            accessor.is_none_or(|it| {
                let stride = it.view().and_then(|view| view.stride()).unwrap_or(it.size());
                it.count() > 0
                    && it.dimensions() == dimensions
                    && types.contains(&it.data_type())
                    && stride >= it.size()
            })
        };
        if !is_sound(primitive.get(&gltf::Semantic::Positions), Dimensions::Vec3, &[DataType::F32])
            || !is_sound(
                primitive.indices(),
                Dimensions::Scalar,
                &[DataType::U8, DataType::U16, DataType::U32],
            )
        {
            return Err("a mesh in it is malformed".into());
        }
        let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
        let missing = "a mesh's data is missing, cut off or compressed";
        let positions = reader.read_positions().ok_or(missing)?;
        if self.vertices.len() + positions.len() > most_triangles.saturating_mul(3) {
            return Err(format!("the level is over the limit of {most_triangles} triangles").into());
        }
        let first = self.vertices.len() as u32;
        self.vertices.extend(positions.map(|position| transform.transform_point3(position.into())));
        let count = self.vertices.len() as u32 - first;
        let indices: Vec<_> = match primitive.indices() {
            Some(_) => reader
                .read_indices()
                .ok_or(missing)?
                .into_u32()
                .take(most_triangles.saturating_mul(4))
                .collect(),
            None => (0..count).collect(),
        };
        if indices.iter().any(|&index| index >= count) {
            return Err("a mesh uses a vertex that it does not have".into());
        }
        let triangle = |corners: [u32; 3]| corners.map(|index| first + index);
        match primitive.mode() {
            Mode::Triangles => {
                self.triangles.extend(indices.chunks_exact(3).map(|it| triangle([it[0], it[1], it[2]])))
            }
            Mode::TriangleStrip => {
                self.triangles.extend(indices.windows(3).map(|it| triangle([it[0], it[1], it[2]])))
            }
            Mode::TriangleFan => {
                self.triangles.extend(indices.windows(3).map(|it| triangle([indices[0], it[1], it[2]])))
            }
            _ => {}
        }
        if self.triangles.len() > most_triangles {
            return Err(format!("the level is over the limit of {most_triangles} triangles").into());
        }
        Ok(())
    }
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

fn read_gltf(bytes: &[u8], neighbour: Neighbour, most_triangles: usize) -> Result<Soup, LevelFault> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // Validation refuses extensions for materials, which do not matter here. The reader may
    // still overflow on absurd offsets.
    let read = || {
        let gltf::Gltf { document, mut blob } = gltf::Gltf::from_slice_without_validation(bytes)
            .map_err(|error| format!("this is not glTF: {error}"))?;
        let mut root = document.into_json();
        root.extensions_required
            .retain(|name| ["draco", "meshopt", "quantization"].iter().any(|it| name.contains(it)));
        if let Some(name) = root.extensions_required.first() {
            return Err(format!("it needs `{name}`; export it without compression").into());
        }
        (root.materials, root.textures, root.images, root.animations) = Default::default();
        root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives).for_each(|it| it.material = None);
        let document =
            gltf::Document::from_json(root).map_err(|error| format!("this is not glTF: {error}"))?;
        let buffers = document.buffers().map(|buffer| read_buffer(buffer, &mut blob, neighbour));
        gather(&document, &buffers.collect::<Result<Vec<_>, _>>()?, most_triangles)
    };
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err("a mesh in it is malformed".into()))
}

/// Every mesh of the scene, where its nodes put it.
fn gather(document: &gltf::Document, buffers: &[Vec<u8>], most_triangles: usize) -> Result<Soup, LevelFault> {
    let scene = document.default_scene().or(document.scenes().next()).ok_or("it has no scene")?;
    let mut waiting: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let (mut soup, mut found) = (Soup::default(), waiting.len());
    while let Some((node, outer)) = waiting.pop() {
        let transform = outer * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            soup.add_primitive(&primitive, buffers, transform, most_triangles)?;
        }
        found += node.children().len();
        if found > MOST_NODES {
            return Err(format!("its nodes form a loop, or are over the limit of {MOST_NODES}").into());
        }
        waiting.extend(node.children().map(|child| (child, transform)));
    }
    Ok(soup)
}
