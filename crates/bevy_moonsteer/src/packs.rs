//! Packs that come through the asset server.

use std::path::PathBuf;
use std::time::Duration;

use bevy_asset::{AssetApp, AssetEvent, AssetPath, AssetServer, Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_tasks::futures::check_ready;
use bevy_tasks::{IoTaskPool, Task};
use bevy_time::{Real, Time};
use moonsteer::{Diagnostic, Error, Event};

use crate::pack_files::{ListingError, PackFile, PackFileLoader, list};
use crate::steering::Steering;
use crate::stepping::SteeringEvent;

/// The asset server tells only of files that it has loaded, so new ones are looked for this often.
const LISTING_INTERVAL: Duration = Duration::from_millis(300);

type Contents = Vec<(String, Vec<u8>)>;

struct Pack {
    folder: AssetPath<'static>,
    listing: Option<Task<Result<Vec<PathBuf>, ListingError>>>,
    listed_at: Duration,
    /// `None` until it has first been listed.
    files: Option<Vec<(PathBuf, Handle<PackFile>)>>,
    /// What the simulation was last given.
    offered: Contents,
    was_refused: bool,
}

#[derive(Resource)]
pub(crate) struct Packs {
    all: Vec<Pack>,
    may_have_changed: bool,
}

impl Packs {
    pub fn start_loading(app: &mut bevy_app::App, folders: &[AssetPath<'static>]) {
        app.init_asset::<PackFile>().register_asset_loader(PackFileLoader);
        let mut steering = app.world_mut().resource_mut::<Steering>();
        steering.awaits_packs = true;
        let start = |folder: &AssetPath<'static>| {
            // Empty for now, so that they lie in this order even if an early one is refused.
            steering.simulation_mut().set_pack(&folder.to_string(), Contents::new()).ok();
            let (listing, listed_at, files, offered, was_refused) = Default::default();
            Pack { folder: folder.clone(), listing, listed_at, files, offered, was_refused }
        };
        let all = folders.iter().map(start).collect();
        app.insert_resource(Self { all, may_have_changed: true });
    }
}

impl Pack {
    /// Says whether files have come or gone.
    fn relist(
        &mut self,
        server: &AssetServer,
        now: Duration,
        messages: &mut MessageWriter<SteeringEvent>,
    ) -> bool {
        if self.files.is_none() || (server.watching_for_changes() && now >= self.listed_at + LISTING_INTERVAL)
        {
            self.listing
                .get_or_insert_with(|| IoTaskPool::get().spawn(list(server.clone(), self.folder.clone())));
        }
        let Some(listed) = self.listing.as_mut().and_then(check_ready) else { return false };
        (self.listing, self.listed_at) = (None, now);
        let paths = match (listed, &self.files) {
            (Ok(paths), Some(files)) if files.iter().map(|(path, _)| path).eq(&paths) => return false,
            (Ok(paths), _) => paths,
            (Err(_), Some(_)) => return false,
            (Err(error), None) => {
                let cause = format!("the pack cannot be read: {error}");
                let diagnostics = Diagnostic::in_file(&self.folder.to_string(), cause).into();
                messages.write(SteeringEvent::logged(None, Event::ReloadFailed { diagnostics }));
                Vec::new()
            }
        };
        let source = self.folder.source().clone_owned();
        let load =
            |path: PathBuf| (path.clone(), server.load(AssetPath::from(path).with_source(source.clone())));
        self.files = Some(paths.into_iter().map(load).collect());
        true
    }

    /// `None` while any file is loading. The asset server has logged those that failed.
    fn contents(&self, server: &AssetServer, loaded: &Assets<PackFile>) -> Option<Contents> {
        let files = self.files.as_ref()?.iter().filter(|(_, handle)| !server.load_state(handle).is_failed());
        let read = |(path, handle): &(PathBuf, Handle<PackFile>)| {
            let inside = path.strip_prefix(self.folder.path()).unwrap_or(path);
            Some((inside.to_string_lossy().into(), loaded.get(handle)?.0.clone()))
        };
        files.map(read).collect()
    }
}

pub(crate) fn install_packs(
    mut steering: ResMut<Steering>,
    mut packs: ResMut<Packs>,
    (server, loaded, time): (Res<AssetServer>, Res<Assets<PackFile>>, Res<Time<Real>>),
    mut changes: MessageReader<AssetEvent<PackFile>>,
    mut messages: MessageWriter<SteeringEvent>,
) {
    let Packs { all, may_have_changed } = &mut *packs;
    *may_have_changed |= changes.read().count() > 0;
    all.iter_mut().for_each(|pack| *may_have_changed |= pack.relist(&server, time.elapsed(), &mut messages));
    let read_all = || all.iter().map(|pack| pack.contents(&server, &loaded)).collect::<Option<Vec<_>>>();
    let Some(contents) = may_have_changed.then(read_all).flatten() else { return };
    (*may_have_changed, steering.awaits_packs) = (false, false);
    let mut waiting = Vec::new();
    let has_news = all.iter().zip(&contents).any(|(pack, contents)| pack.offered != *contents);
    for (pack, contents) in all.iter_mut().zip(contents) {
        if pack.offered != contents || (pack.was_refused && has_news) {
            pack.offered = contents;
            waiting.push(pack);
        }
    }
    // One pack may be what another lacked, so the refused are tried again for as long as any is taken.
    let mut refusals = Vec::new();
    while refusals.len() < waiting.len() {
        let before = waiting.len();
        refusals.clear();
        waiting.retain_mut(|pack| {
            let result = steering.simulation_mut().set_pack(&pack.folder.to_string(), pack.offered.clone());
            pack.was_refused = result.map_err(|error| refusals.push(error)).is_err();
            pack.was_refused
        });
        if waiting.len() < before {
            refusals.clear();
        }
    }
    for refusal in refusals {
        if let Error::Files(diagnostics) = refusal {
            messages.write(SteeringEvent::logged(None, Event::ReloadFailed { diagnostics }));
        }
    }
}
