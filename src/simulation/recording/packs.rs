//! The packs' files, to and from a recording.

use std::sync::Arc;

use super::format;
use super::frames::damaged;
use crate::pack::{Diagnostics, Files, Limits, Setting, SourceFile};
use crate::simulation::Error;

pub(super) fn capture_files(files: &Files) -> format::Files {
    let stored = |file: &Arc<SourceFile>| format::File { name: file.name.clone(), text: file.text.clone() };
    let script = |(name, file): (&String, &Option<Arc<SourceFile>>)| {
        Some((name.clone(), *files.script_packs.get(name)? as u32, stored(file.as_ref()?)))
    };
    let layers =
        files.behaviours.iter().map(|(name, all)| (name.clone(), all.iter().flatten().map(stored).collect()));
    format::Files { scripts: files.scripts.iter().filter_map(script).collect(), behaviours: layers.collect() }
}

/// The files have no paths, so nothing on the viewer's disk is read or written for them.
pub(super) fn restore_files(stored: format::Files, limits: &Limits) -> Result<Files, Error> {
    let count = stored.scripts.len() + stored.behaviours.iter().map(|(_, all)| all.len()).sum::<usize>();
    if count > limits.files {
        return Err(Error::Invalid(format!(
            "the recording has {count} files, and the limit is {}",
            limits.files
        )));
    }
    let read = |file: format::File, most_bytes| {
        SourceFile::from_bytes(file.name, file.text.as_bytes(), None, most_bytes)
            .map(Some)
            .map_err(Diagnostics::from)
    };
    let mut files = Files::default();
    for (name, pack, file) in stored.scripts {
        files.script_packs.insert(name.clone(), u16::try_from(pack).map_err(damaged)?.into());
        files.scripts.insert(name, read(file, limits.script_bytes)?);
    }
    for (name, layers) in stored.behaviours.into_iter().filter(|(_, layers)| !layers.is_empty()) {
        let layers = layers.into_iter().map(|file| read(file, limits.file_bytes));
        files.behaviours.insert(name, layers.collect::<Result<_, _>>()?);
    }
    Ok(files)
}

pub(super) fn capture_settings(settings: &[Setting]) -> Vec<(String, String)> {
    settings.iter().map(|it| (it.path.clone(), it.value.clone())).collect()
}

pub(super) fn restore_settings(stored: &[(String, String)]) -> Vec<Setting> {
    stored.iter().cloned().map(|(path, value)| Setting { path, value }).collect()
}
