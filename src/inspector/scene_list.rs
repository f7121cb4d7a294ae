//! The scenes on offer.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::pack::Limits;
use crate::scene::SceneSource;

/// How often it looks for new scenes, and at one that would not open.
const LISTING: Duration = Duration::from_millis(500);

pub(super) struct SceneList {
    /// The one that was played first, which may be in no pack.
    first: Option<SceneSource>,
    scenes: Vec<SceneSource>,
    listed: Option<Instant>,
    /// The text of the scene that was last tried.
    tried: Option<Vec<u8>>,
}

impl SceneList {
    pub fn new(first: Option<SceneSource>) -> Self {
        Self { first, scenes: Vec::new(), listed: None, tried: None }
    }

    pub fn is_listing_due(&self) -> bool {
        self.listed.is_none_or(|listed| listed.elapsed() > LISTING)
    }

    /// Returns their names.
    pub fn list(&mut self, packs: &[PathBuf]) -> Vec<String> {
        let named =
            self.first.clone().filter(|first| matches!(first, SceneSource::File(path) if path.exists()));
        let in_packs = SceneSource::of_packs(packs);
        self.scenes = named.into_iter().chain(in_packs).chain(SceneSource::built_in()).collect();
        self.listed = Some(Instant::now());
        BTreeSet::from_iter(self.scenes.iter().map(SceneSource::name)).into_iter().collect()
    }

    pub fn find(&mut self, name: &str, packs: &[PathBuf]) -> Option<SceneSource> {
        self.list(packs);
        self.scenes.iter().find(|scene| scene.name() == name).cloned()
    }

    /// Returns whether the scene's file has changed since this was last asked.
    pub fn has_been_edited(&mut self, scene: &SceneSource) -> bool {
        let text = scene.file(&Limits::default()).ok().map(|file| file.text.as_bytes().to_vec());
        std::mem::replace(&mut self.tried, text) != self.tried
    }
}
