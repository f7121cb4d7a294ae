use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// Linux follows this many symbolic links.
const MOST_LINKS: usize = 40;

/// Writes a file so that a crash meanwhile leaves the old one whole. A link is followed, and a pipe
/// or a device is written to: none of them is replaced.
pub(crate) fn write_whole(path: &Path, contents: &[u8]) -> io::Result<()> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return std::fs::write(path, contents);
    }
    let path = end_of_links(path)?;
    let mut file = AtomicWriteFile::open(&path)?;
    file.write_all(contents)?;
    file.commit().inspect_err(|_| remove_draft(&path, contents))
}

/// Windows refuses to replace a file that is open. The library then leaves its draft, and does not say where.
fn remove_draft(path: &Path, contents: &[u8]) {
    let prefix = format!(".{}.", path.file_name().unwrap_or_default().to_string_lossy());
    for entry in path.with_file_name(".").read_dir().into_iter().flatten().flatten() {
        let is_named =
            entry.file_name().to_string_lossy().strip_prefix(&prefix).is_some_and(|rest| rest.len() == 6);
        if is_named && std::fs::read(entry.path()).is_ok_and(|bytes| bytes == contents) {
            std::fs::remove_file(entry.path()).ok();
        }
    }
}

/// Finds out now most of what would make [`write_whole`] fail, and changes nothing.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    match path.metadata() {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        // Opening a pipe would end its reader's wait.
        Ok(found) if !found.is_file() => Ok(()),
        _ => AtomicWriteFile::open(end_of_links(path)?)?.discard(),
    }
}

/// Returns where `path` leads, whether or not a file is there yet.
fn end_of_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path = path.parent().unwrap_or(&path).join(target);
    }
    Err(io::Error::other("its links go round in a circle"))
}
