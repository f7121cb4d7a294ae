//! The packs' files as they are at one time, so that a change to them can be undone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::destination::{check_may_write, write_file};
use crate::pack::{SourceFile, folders_named};

/// A file of more bytes than this is a level, which nobody edits by hand.
const LARGEST: u64 = 1 << 20;

#[derive(Default)]
pub(crate) struct FileTexts(BTreeMap<PathBuf, Vec<u8>>);

/// `None` stands for a file that is not there.
pub(crate) struct FileChange {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

impl FileTexts {
    /// `scene` is a file that may lie outside the `packs`.
    pub fn read<'a>(packs: impl Iterator<Item = &'a Path>, scene: Option<&Path>) -> Self {
        let folders = packs.flat_map(|pack| folders_named(pack, &["scripts", "behaviours", "scenes"]));
        let found = folders.flat_map(walkdir::WalkDir::new).flatten().map(|entry| entry.into_path());
        let is_small = |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST);
        let paths = found.chain(scene.map(Into::into)).filter(is_small);
        Self(paths.filter_map(|path| Some((path.clone(), std::fs::read(path).ok()?))).collect())
    }

    pub fn changes_since(&self, earlier: &Self) -> Vec<FileChange> {
        let paths: BTreeSet<_> = self.0.keys().chain(earlier.0.keys()).collect();
        let changed = paths.into_iter().filter(|&path| self.0.get(path) != earlier.0.get(path));
        let change = |path: &PathBuf| FileChange {
            path: path.clone(),
            before: earlier.0.get(path).cloned(),
            after: self.0.get(path).cloned(),
        };
        changed.map(change).collect()
    }
}

/// Puts the files back as they were, and turns the `changes` round. It touches none if one has been edited since.
pub(crate) fn take_back(changes: &mut [FileChange]) -> Result<(), String> {
    for FileChange { path, after, .. } in changes.iter() {
        if std::fs::read(path).ok() != *after {
            return Err(format!(
                "{} has been edited since, so it stays as it is.",
                SourceFile::name_of(path)
            ));
        }
        check_may_write(path)?;
    }
    for FileChange { path, before, after } in changes {
        let written = match before {
            Some(bytes) => write_file(path, bytes),
            None if path.exists() => std::fs::remove_file(&*path),
            None => Ok(()),
        };
        written.map_err(|error| format!("Cannot write {}: {error}.", SourceFile::name_of(path)))?;
        std::mem::swap(before, after);
    }
    Ok(())
}
