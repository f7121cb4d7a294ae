//! From bytes to a [`SourceFile`], or to why there is none.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Diagnostic, Place, SourceFile};

impl SourceFile {
    pub fn from_bytes(
        name: String,
        bytes: &[u8],
        path: Option<PathBuf>,
        most_bytes: usize,
    ) -> Result<Arc<Self>, Diagnostic> {
        if bytes.len() > most_bytes {
            return Err(Diagnostic::in_file(
                &name,
                format!("the file is over the limit of {most_bytes} bytes"),
            ));
        }
        let Err(error) = std::str::from_utf8(bytes) else {
            return Ok(Self::new(name, &String::from_utf8_lossy(bytes), path));
        };
        let mark = if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let file = Self::new(name, &String::from_utf8_lossy(bytes), None);
        let start = file.text.floor_char_boundary(error.valid_up_to() - mark);
        let span = start..file.text.ceil_char_boundary(start + 1);
        Err(Place { file, span }.error("the file is not UTF-8 text", "save it as UTF-8"))
    }

    pub fn read(path: &Path, most_bytes: usize) -> Result<Arc<Self>, Diagnostic> {
        let name = Self::name_of(path);
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take((most_bytes as u64).saturating_add(1)).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::in_file(&name, format!("cannot read the file: {error}")))?;
        Self::from_bytes(name, &bytes, Some(path.into()), most_bytes)
    }
}
