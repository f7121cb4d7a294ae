use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Diagnostic, Place};

/// A file's text, and the name that messages give it.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct SourceFile {
    pub name: String,
    /// Has no byte-order mark, and ends with a newline.
    pub text: String,
    /// Where it is on disk, unless it is embedded.
    pub path: Option<PathBuf>,
}

impl SourceFile {
    pub fn from_text(name: impl Into<String>, text: &str) -> Arc<Self> {
        Self::new(name.into(), text, None)
    }

    fn new(name: String, text: &str, path: Option<PathBuf>) -> Arc<Self> {
        let mut text = text.trim_start_matches('\u{feff}').to_owned();
        if !text.ends_with('\n') {
            text.push('\n');
        }
        Arc::new(Self { name, text, path })
    }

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
        match std::str::from_utf8(bytes) {
            Ok(text) => Ok(Self::new(name, text, path)),
            Err(error) => {
                let file = Self::new(name, &String::from_utf8_lossy(bytes), None);
                let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
                Err(Place::near(&file, line, "\u{fffd}")
                    .error("the file is not UTF-8 text", "save it as UTF-8"))
            }
        }
    }

    pub fn read(path: &Path, most_bytes: usize) -> Result<Arc<Self>, Diagnostic> {
        let name = Self::name_of(path);
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take((most_bytes as u64).saturating_add(1)).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::in_file(&name, format!("cannot read the file: {error}")))?;
        Self::from_bytes(name, &bytes, Some(path.into()), most_bytes)
    }

    /// A pack may replace what a built-in file leans on, and cannot then mend that file. So a
    /// built-in file's keys that no longer fit are passed over, not reported.
    pub fn is_built_in(&self) -> bool {
        self.path.is_none() && self.name.starts_with("<built-in>")
    }

    pub fn name_of(path: &Path) -> String {
        let short = path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty());
        short.unwrap_or(path).display().to_string()
    }

    /// Where line `number` begins, counting from 1. Past the end, the last line.
    pub fn line_start(&self, number: usize) -> usize {
        let body = self.text.trim_end();
        body.match_indices('\n').take(number.saturating_sub(1)).last().map_or(0, |(at, _)| at + 1)
    }
}
