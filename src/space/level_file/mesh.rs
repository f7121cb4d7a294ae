//! What reading any format comes to.

use glam::Vec3;

use crate::space::levels::level::NamedMesh;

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

/// Gives the bytes of a file beside the level's own.
pub(super) type Neighbour<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

/// A triangle's corners run anticlockwise, seen from the side that it faces.
#[derive(Default)]
pub(super) struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub parts: Vec<NamedMesh>,
}

impl Mesh {
    /// The triangles that are added from now on are part of `name`.
    pub fn begin_part(&mut self, name: &str) {
        self.parts.pop_if(|last| last.first_triangle == self.triangles.len());
        if self.parts.last().is_none_or(|last| last.name != name) {
            self.parts.push(NamedMesh { name: name.into(), first_triangle: self.triangles.len() });
        }
    }
}

pub(super) fn no_such_node<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> LevelFault {
    format!("it has no node `{wanted}`; it has {}", NamedMesh::list(names)).into()
}

/// UTF-8, or the UTF-16 that Windows writes. A library for this would add a tenth to the JavaScript package.
pub(super) fn text_of(bytes: &[u8]) -> String {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into(),
    }
}
