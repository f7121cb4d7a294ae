use std::io::Read;
use std::path::Path;

use super::gltf_nodes::read_gltf;
use super::mesh::{LevelFault, Neighbour};
use super::obj::read_obj;
use crate::space::{Level, Up};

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
        Self::read_some(path.as_ref(), None)
    }

    /// Does what [`read`](Self::read) does, for only the glTF node of that name and those under it, or only that OBJ
    /// object.
    pub fn read_node(path: impl AsRef<Path>, node: &str) -> std::io::Result<Self> {
        Self::read_some(path.as_ref(), Some(node))
    }

    fn read_some(path: &Path, node: Option<&str>) -> std::io::Result<Self> {
        let read = |path: &Path| read_bytes(path, Self::MOST_BYTES);
        let neighbour = |name: &str| read(&path.with_file_name(name));
        let parse = |bytes: Vec<u8>| Self::parse(path, &bytes, node, &neighbour, Self::MOST_TRIANGLES);
        read(path).map_err(LevelFault::from).and_then(parse).map_err(|LevelFault { line, cause }| {
            let line = line.map_or(String::new(), |line| format!(":{line}"));
            std::io::Error::other(format!("{}{line}: {cause}", path.display()))
        })
    }

    /// `name` says which format the `bytes` are in.
    pub(crate) fn parse(
        name: &Path,
        bytes: &[u8],
        node: Option<&str>,
        neighbour: Neighbour,
        most_triangles: usize,
    ) -> Result<Self, LevelFault> {
        let mesh = match name.extension().map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
            Some("obj") => read_obj(bytes, node)?,
            Some("gltf" | "glb") => read_gltf(bytes, node, neighbour, most_triangles)?,
            _ => return Err("a level must be an `.obj`, `.gltf` or `.glb` file".into()),
        };
        let mut level = Self::new(mesh.vertices, mesh.triangles).up(Up::Y);
        if node.is_none() {
            level.parts = mesh.parts;
        }
        Ok(level)
    }
}
