//! Options that several commands share.

use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::pack::is_pack;
use crate::scene::SceneSource;
use crate::simulation::{Builder, Simulation};

/// Ground in fewer parts than this is ready in a moment, and shows no progress.
const MANY_PARTS: usize = 500;

/// Returns a function that shows on a terminal how much of the ground has been baked or meshed.
pub(super) fn ground_bar() -> impl Fn(usize, usize) + Send + Sync {
    let bar = Mutex::new(None::<ProgressBar>);
    move |done, all| {
        let style = || ProgressStyle::with_template("{wide_bar} preparing the ground, {eta} left");
        if done == all {
            bar.lock().take().inspect(|bar| bar.finish_and_clear());
        } else if all >= MANY_PARTS {
            let new = || style().into_iter().fold(ProgressBar::new(all as u64), ProgressBar::with_style);
            bar.lock().get_or_insert_with(new).set_position(done as u64);
        }
    }
}

pub(super) fn step_bar(steps: u64, is_hidden: bool) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{wide_bar} step {pos} of {len}, {eta} left")?;
    Ok(if is_hidden { ProgressBar::hidden() } else { ProgressBar::new(steps).with_style(style) })
}

#[derive(Args, Clone)]
pub(super) struct Packs {
    /// Add a pack; later ones win [default: the current folder, if it is a pack]
    #[arg(long = "pack", value_name = "DIR")]
    pub folders: Vec<PathBuf>,
    /// Lay one value over the packs, as in deer.weights.separation=2
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (path, value) = text
        .split_once('=')
        .filter(|(path, _)| path.contains('.'))
        .ok_or("write it like deer.weights.separation=2")?;
    Ok((path.trim().into(), value.trim().into()))
}

impl Packs {
    /// With no `--pack`, it uses the current folder, and the pack whose `scenes/` holds `scene`.
    pub fn or_nearby(mut self, scene: Option<&Path>) -> Self {
        if self.folders.is_empty() {
            let scenes = scene
                .into_iter()
                .flat_map(Path::ancestors)
                .find(|folder| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("scenes")));
            let owner = scenes
                .and_then(Path::parent)
                .filter(|owner| owner.canonicalize().ok() != Path::new(".").canonicalize().ok());
            let nearby = [Some(Path::new(".")), owner.filter(|owner| !owner.as_os_str().is_empty())];
            self.folders
                .extend(nearby.into_iter().flatten().filter(|folder| is_pack(folder)).map(PathBuf::from));
        }
        self
    }

    pub fn builder(&self) -> Builder {
        self.folders.iter().fold(self.builder_without_packs(), Builder::pack)
    }

    pub fn builder_without_packs(&self) -> Builder {
        let builder = Simulation::builder().on_progress(ground_bar());
        self.settings.iter().fold(builder, |builder, (path, value)| builder.set(path, value))
    }

    /// Returns the packs' own scenes, the last pack's first.
    pub fn scenes(&self) -> Vec<SceneSource> {
        SceneSource::of_packs(&self.folders)
    }

    pub fn all_scenes(&self) -> Vec<SceneSource> {
        self.scenes().into_iter().chain(SceneSource::built_in()).collect()
    }
}

#[derive(Args, Clone, Copy)]
pub(super) struct Stepping {
    /// Threads that share each step; results do not depend on it
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=Builder::MOST_THREADS as i64))]
    threads: u16,
    /// Run every call in the Lua VM, which is slower; results do not depend on it
    #[arg(long)]
    no_compile: bool,
}

impl Stepping {
    pub fn apply(&self, builder: Builder) -> Builder {
        builder.threads(self.threads.into()).compile(!self.no_compile)
    }
}
