use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file's text, and the name that messages give it.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct SourceFile {
    pub name: String,
    /// Has no byte-order mark, and each of its lines ends with a newline.
    pub text: String,
    /// Where it is on disk, unless it is embedded.
    pub path: Option<PathBuf>,
    /// Where each line after the first begins, up to the last that is not blank.
    line_starts: Vec<usize>,
}

impl SourceFile {
    pub fn from_text(name: impl Into<String>, text: &str) -> Arc<Self> {
        Self::new(name.into(), text, None)
    }

    pub(super) fn new(name: String, text: &str, path: Option<PathBuf>) -> Arc<Self> {
        // A carriage return by itself ends a line too. Swapping it moves nothing else.
        let lines = text.trim_start_matches('\u{feff}').split("\r\n").map(|line| line.replace('\r', "\n"));
        let mut text = lines.collect::<Vec<_>>().join("\r\n");
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let line_starts = text.trim_end().match_indices('\n').map(|(at, _)| at + 1).collect();
        Arc::new(Self { name, text, path, line_starts })
    }

    pub fn is_built_in(&self) -> bool {
        self.path.is_none() && self.name.starts_with("<built-in>")
    }

    pub fn name_of(path: &Path) -> String {
        let short = path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty());
        short.unwrap_or(path).display().to_string()
    }

    /// Returns where line `number` begins, counting from 1. Past the end, the last line.
    pub fn line_start(&self, number: usize) -> usize {
        let earlier_lines = number.saturating_sub(1).min(self.line_starts.len());
        self.line_starts[..earlier_lines].last().copied().unwrap_or(0)
    }

    /// Returns the number of the line that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        1 + self.line_starts.partition_point(|&start| start <= offset)
    }
}
