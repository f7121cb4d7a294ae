//! A pack's files, as assets.

use std::path::PathBuf;

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, AssetServer, LoadContext};
use bevy_reflect::TypePath;
use bevy_tasks::futures_lite::StreamExt;

/// Folders within folders. A link can make them endless.
const MOST_DEPTH: usize = 16;

pub(crate) type ListingError = Box<dyn std::error::Error + Send + Sync>;

/// A script or a behaviour file.
#[derive(Asset, TypePath)]
pub(crate) struct PackFile(pub Vec<u8>);

/// It claims no extension, so the game's own `.ron` files are left to the game.
#[derive(TypePath)]
pub(crate) struct PackFileLoader;

impl AssetLoader for PackFileLoader {
    type Asset = PackFile;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> std::io::Result<PackFile> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(PackFile(bytes))
    }
}

/// The Lua and RON files in and under `folder`. `load_folder` would fail on a README, or an editor's backup.
pub(crate) async fn list(
    server: AssetServer,
    folder: AssetPath<'static>,
) -> Result<Vec<PathBuf>, ListingError> {
    let reader = server.get_source(folder.source())?.reader();
    let (mut files, mut waiting) = (Vec::new(), vec![(folder.path().to_owned(), 0)]);
    while let Some((folder, depth)) = waiting.pop() {
        let mut entries = reader.read_directory(&folder).await?;
        while let Some(path) = entries.next().await {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            if path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.')) {
                continue;
            } else if reader.is_directory(&path).await.unwrap_or(false) {
                waiting.extend((depth < MOST_DEPTH).then_some((path, depth + 1)));
            } else if ["lua", "luau", "ron"].iter().any(|wanted| extension == *wanted) {
                files.push(path);
            }
        }
    }
    if files.is_empty() {
        // Such a source answers as if the folder were empty.
        return Err(
            "no script or behaviour was found in it; where assets cannot be listed, as on Android, use \
            `Builder::pack_from_memory`"
                .into(),
        );
    }
    files.sort();
    Ok(files)
}
