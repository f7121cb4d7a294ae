//! Reads a level's triangles from OBJ, glTF or GLB.

mod gltf_document;
mod gltf_mesh;
mod gltf_nodes;
mod mesh;
mod obj;
mod reading;

pub(crate) use mesh::LevelFault;
pub(crate) use reading::read_bytes;
