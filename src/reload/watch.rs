use std::path::{Path, PathBuf};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::pack::{PACK_FOLDERS, folders_named};

/// Calls back when anything may have changed in some packs, or in some other files.
pub(super) struct Watch {
    /// `None` if the system has no watches to spare. Polling still finds changes.
    watcher: Option<RecommendedWatcher>,
    roots: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

fn absolute<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    paths.filter_map(|path| std::path::absolute(path).ok()).collect()
}

/// Returns whether `path` is the pack at `root`, or lies in one of the folders that are read.
fn is_part_of(root: &Path, path: &Path) -> bool {
    let Ok(inside) = path.strip_prefix(root) else { return false };
    inside
        .iter()
        .next()
        .is_none_or(|first| PACK_FOLDERS.iter().any(|folder| first.eq_ignore_ascii_case(folder)))
}

impl Watch {
    pub fn new<'a>(
        roots: impl Iterator<Item = &'a Path>,
        files: impl Iterator<Item = &'a Path>,
        wake: impl Fn() + Send + 'static,
    ) -> Self {
        let (roots, files) = (absolute(roots), absolute(files));
        let matters = {
            let (roots, files) = (roots.clone(), files.clone());
            move |path: &PathBuf| files.contains(path) || roots.iter().any(|root| is_part_of(root, path))
        };
        let handle = move |event: notify::Result<notify::Event>| {
            // An error or an event with no paths means that some have been lost.
            if event.map_or(true, |event| event.paths.is_empty() || event.paths.iter().any(&matters)) {
                wake();
            }
        };
        // Reading a file is an event too, unless it is masked out.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut watch = Self { watcher: RecommendedWatcher::new(handle, config).ok(), roots, files };
        watch.renew();
        watch
    }

    /// A watch follows a folder that is moved away, and dies with one that is deleted.
    pub fn renew(&mut self) {
        let Some(watcher) = &mut self.watcher else { return };
        let mut watch = |path: &Path, mode| {
            watcher.unwatch(path).ok();
            watcher.watch(path, mode).ok();
        };
        // The folders above are watched to see a file or a whole folder replaced.
        for folder in self.files.iter().filter_map(|file| file.parent()) {
            watch(folder, RecursiveMode::NonRecursive);
        }
        for root in &self.roots {
            for folder in root.ancestors().take(2) {
                watch(folder, RecursiveMode::NonRecursive);
            }
            for folder in folders_named(root, &PACK_FOLDERS) {
                watch(&folder, RecursiveMode::Recursive);
            }
        }
    }
}
