use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::step::Scratch;
use super::{Error, Observer, Outbox, Scripts, Simulation, State};
use crate::crowd::Value;
use crate::pack::{Diagnostics, Limits, Pack, Setting};
use crate::reload::Reloader;
use crate::script::{Desire, Host, Loader, Situation};
use crate::space::{Bounds, Map, Space, Terrain};

type StartObserver = Box<dyn FnOnce(&mut Simulation) -> Result<Box<dyn Observer>, Error> + Send>;

/// Sets up a [`Simulation`].
#[must_use]
pub struct Builder {
    packs: Vec<Pack>,
    settings: Vec<Setting>,
    host: Host,
    limits: Limits,
    watch: bool,
    threads: usize,
    seed: u64,
    dt: f64,
    space: Space,
    bounds: Option<Bounds>,
    map: Option<Map>,
    pub(crate) observer: Option<StartObserver>,
}

impl Default for Builder {
    fn default() -> Self {
        let (settings, host, limits, space, bounds, map, observer) = Default::default();
        let packs = vec![Pack::built_in()];
        Self {
            packs,
            settings,
            host,
            limits,
            watch: false,
            threads: 1,
            seed: 0,
            dt: 1.0 / 60.0,
            space,
            bounds,
            map,
            observer,
        }
    }
}

impl Builder {
    pub(crate) const DT: std::ops::RangeInclusive<f64> = 1e-5..=100.0;
    pub(crate) const MOST_THREADS: usize = 256;

    /// Adds a folder with `scripts/` and `behaviours/`. Its files win over those of earlier packs.
    pub fn pack(mut self, folder: impl Into<PathBuf>) -> Self {
        self.packs.push(Pack::Folder(folder.into()));
        self
    }

    /// Adds a pack that is not on disk. Each file is a path such as `behaviours/deer.ron` and its
    /// contents. Messages call the pack `name`.
    pub fn pack_from_memory<P: Into<String>, B: AsRef<[u8]>>(
        mut self,
        name: &str,
        files: impl IntoIterator<Item = (P, B)>,
    ) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (path.into(), bytes.as_ref().to_vec())).collect();
        self.packs.push(Pack::Memory { name: name.into(), files });
        self
    }

    /// Lays one value, written in RON, over every pack: `set("deer.weights.separation", "2")`.
    pub fn set(mut self, path: &str, value: &str) -> Self {
        self.settings.push(Setting { path: path.into(), value: value.into() });
        self
    }

    /// Reloads when a pack's files change. Off by default.
    pub fn watch(self, watch: bool) -> Self {
        Self { watch, ..self }
    }

    /// Seeds every agent's random stream. 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Seconds in a step. 1/60 by default.
    pub fn dt(self, dt: impl Into<f64>) -> Self {
        Self { dt: dt.into(), ..self }
    }

    /// Threads that share each step, the caller's among them. 1 by default. Results do not depend on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Whether agents can leave the ground.
    pub fn space(self, space: Space) -> Self {
        Self { space, ..self }
    }

    /// Limits the world to a box.
    pub fn bounds(self, bounds: Bounds) -> Self {
        Self { bounds: Some(bounds), ..self }
    }

    /// Fills the world with a grid of free and blocked cells.
    pub fn map(self, map: Map) -> Self {
        Self { map: Some(map), ..self }
    }

    /// Changes what packs and scripts may use.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Adds a recipe written in Rust, which brains and behaviour files use as they do any other.
    /// `params` are its params and their defaults. It wins over a Lua recipe of the same name.
    ///
    /// `desire` may run on any thread, and more than once in a step: it should only read.
    /// `None`, or a velocity that is not finite, abstains.
    pub fn recipe(
        mut self,
        name: &str,
        params: &[(&str, Value)],
        desire: impl Fn(&Situation) -> Option<Desire> + Send + Sync + 'static,
    ) -> Self {
        self.host.add_recipe(name, params, Box::new(desire));
        self
    }

    /// Adds a function that scripts call as `host.NAME(…)`. An `Err` is an error in the script.
    ///
    /// It may run on any thread, and more than once for one call: it should only read.
    pub fn function(
        mut self,
        name: &str,
        function: impl Fn(&[Value]) -> Result<Option<Value>, String> + Send + Sync + 'static,
    ) -> Self {
        self.host.add_function(name, Box::new(function));
        self
    }

    pub(crate) fn loader(&mut self) -> Loader {
        let (packs, settings, limits) = (self.packs.clone(), self.settings.clone(), self.limits.clone());
        Loader {
            packs,
            settings,
            host: Arc::new(std::mem::take(&mut self.host)),
            limits,
            threads: self.threads,
        }
    }

    /// Every error and warning in the packs. Beyond what [`build`](Self::build) finds, it runs
    /// each state of each brain on a trial agent.
    pub fn check(mut self) -> Diagnostics {
        self.loader().check()
    }

    fn check_numbers(&self) -> Result<(), String> {
        if !Self::DT.contains(&self.dt) {
            return Err(format!(
                "dt must be from {} to {} seconds, not {}",
                Self::DT.start(),
                Self::DT.end(),
                self.dt
            ));
        }
        if !(1..=Self::MOST_THREADS).contains(&self.threads) {
            return Err(format!("threads must be from 1 to {}, not {}", Self::MOST_THREADS, self.threads));
        }
        self.bounds.iter().try_for_each(Bounds::check)?;
        self.map.iter().try_for_each(|map| map.check(self.limits.map_cells))
    }

    /// Loads the packs, and gives a world with no agents yet.
    pub fn build(mut self) -> Result<Simulation, Error> {
        self.check_numbers().map_err(Error::Invalid)?;
        let loader = self.loader();
        let files = loader.read();
        let mut loaded = loader.load(&files)?;
        let mut outbox = Outbox::new(self.limits.queued_events);
        outbox.post_printed(&mut loaded.printed);
        let reloads = self.watch || self.observer.is_some();
        let (agents, vars, mail, planner, telemetry) = Default::default();
        let terrain = Terrain::new(self.space, self.bounds, self.map, BTreeMap::new());
        let mut simulation = Simulation {
            state: State {
                dt: self.dt,
                seed: self.seed,
                steps: 0,
                agents,
                terrain,
                vars,
                mail,
                cell: 4.0,
                planner,
            },
            scripts: Scripts::new(loaded),
            reloader: reloads.then(|| Reloader::start(loader.clone(), files, self.watch)).transpose()?,
            loader,
            scratch: Scratch::new(self.threads)?,
            outbox,
            telemetry,
            owed: None,
            pace: 1.0,
            watched: None,
            explanation: None,
            observer: None,
        };
        simulation.observer = self.observer.map(|start| start(&mut simulation)).transpose()?;
        Ok(simulation)
    }
}
