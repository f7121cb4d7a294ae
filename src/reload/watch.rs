use std::cell::RefCell;
use std::path::{Path, PathBuf};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::pack::Pack;

/// Calls back when anything may have changed in some packs.
pub(super) struct Watch {
    /// `None` if the system has no watches to spare. Polling still finds changes.
    watcher: Option<RefCell<RecommendedWatcher>>,
    paths: Vec<(PathBuf, RecursiveMode)>,
}

impl Watch {
    pub fn new<'a>(roots: impl Iterator<Item = &'a Path>, wake: impl Fn() + Send + 'static) -> Self {
        let roots: Vec<_> = roots.filter_map(|root| std::path::absolute(root).ok()).collect();
        let folders: Vec<_> =
            roots.iter().flat_map(|root| Pack::FOLDERS.map(|folder| root.join(folder))).collect();
        // The root and its parent are watched to see whole folders replaced.
        let above = roots
            .iter()
            .flat_map(|root| root.ancestors().take(2))
            .map(|path| (path.into(), RecursiveMode::NonRecursive));
        let paths =
            above.chain(folders.iter().map(|folder| (folder.clone(), RecursiveMode::Recursive))).collect();
        let matters = move |path: &PathBuf| {
            roots.contains(path) || folders.iter().any(|folder| path.starts_with(folder))
        };
        let handle = move |event: notify::Result<notify::Event>| {
            if event.map_or(true, |event| event.paths.is_empty() || event.paths.iter().any(&matters)) {
                wake();
            }
        };
        // Reading a file is an event too, unless it is masked out.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watch = Self { watcher: RecommendedWatcher::new(handle, config).ok().map(RefCell::new), paths };
        watch.renew();
        watch
    }

    /// A watch follows a folder that is moved away, and dies with one that is deleted.
    pub fn renew(&self) {
        let Some(mut watcher) = self.watcher.as_ref().map(RefCell::borrow_mut) else { return };
        for (path, mode) in &self.paths {
            watcher.unwatch(path).ok();
            watcher.watch(path, *mode).ok();
        }
    }
}
