//! Says whether files have changed. Events say too little to trust, so the contents decide.

use std::path::PathBuf;
use std::sync::Arc;

use super::watch::Watch;
use crate::luau::Loader;
use crate::pack::{Files, SourceFile};

/// A file that is watched along with the packs, such as a scene.
struct Companion {
    path: PathBuf,
    /// `None` if it could not be read.
    last_seen: Option<Arc<SourceFile>>,
}

pub(super) struct Detector {
    watch: Watch,
    companions: Vec<Companion>,
}

impl Detector {
    /// Calls `wake` when it may be worth looking.
    pub fn new(loader: &Loader, companions: Vec<Arc<SourceFile>>, wake: impl Fn() + Send + 'static) -> Self {
        let on_disk =
            |file: Arc<SourceFile>| Some(Companion { path: file.path.clone()?, last_seen: Some(file) });
        let companions: Vec<_> = companions.into_iter().filter_map(on_disk).collect();
        let roots = loader.packs.iter().filter_map(|pack| pack.folder());
        let watch = Watch::new(roots, companions.iter().map(|companion| &*companion.path), wake);
        Self { watch, companions }
    }

    /// Returns the packs' files, if they are no longer those `known`.
    pub fn changed_packs(&mut self, loader: &Loader, known: &Files) -> Option<Files> {
        self.watch.renew();
        Some(loader.read()).filter(|files| files != known)
    }

    /// Returns whether any has changed since this was last asked.
    pub fn companions_have_changed(&mut self, loader: &Loader) -> bool {
        let mut has_changed = false;
        for Companion { path, last_seen } in &mut self.companions {
            // Opening a pipe again would wait for ever.
            if path.exists() && !path.is_file() {
                continue;
            }
            let now = SourceFile::read(path, loader.limits.file_bytes).ok();
            has_changed |= now != *last_seen;
            *last_seen = now;
        }
        has_changed
    }
}
