//! Where files may be written.

use std::path::{Path, PathBuf};

use crate::pack::{SourceFile, check_writable, folders_named, write_whole};
use crate::simulation::Simulation;

/// Returns the last pack's folder `name`, which may not exist yet.
pub(super) fn folder_in_last_pack(simulation: &Simulation, name: &str) -> Result<PathBuf, String> {
    let pack = simulation.pack_folders().next_back();
    let pack =
        pack.ok_or("There is no pack to save into. Make one with `moonsteer new`, and start with `--pack`.")?;
    Ok(folders_named(pack, &[name]).pop().unwrap_or_else(|| pack.join(name)))
}

/// Returns `None` if there is no such file.
pub(super) fn text_of(path: &Path) -> Result<Option<String>, String> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        read => {
            read.map(Some).map_err(|error| format!("Cannot read {}: {error}.", SourceFile::name_of(path)))
        }
    }
}

/// A link may lead anywhere, so this judges by where the nearest thing that exists really is.
pub(super) fn check_is_in_packs(simulation: &Simulation, path: &Path) -> Result<(), String> {
    let existing =
        path.ancestors().find(|path| path.symlink_metadata().is_ok()).and_then(|it| it.canonicalize().ok());
    let mut roots = simulation.pack_folders().filter_map(|folder| folder.canonicalize().ok());
    if existing.is_some_and(|real| roots.any(|root| real.starts_with(root))) {
        return Ok(());
    }
    Err(format!("{} is outside the packs, so it is not written.", SourceFile::name_of(path)))
}

pub(super) fn check_may_write(path: &Path) -> Result<(), String> {
    let name = SourceFile::name_of(path);
    // Replacing a file needs only its folder's leave, which is not what its owner meant.
    if path.metadata().is_ok_and(|found| found.permissions().readonly()) {
        return Err(format!("{name} is read-only, so it is not written."));
    }
    let tried = path.parent().is_some_and(Path::exists).then(|| check_writable(path));
    tried.unwrap_or(Ok(())).map_err(|error| format!("Cannot write {name}: {error}."))
}

pub(super) fn write_file(path: &Path, bytes: impl AsRef<[u8]>) -> std::io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| write_whole(path, bytes.as_ref()))
}
