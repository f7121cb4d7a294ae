use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::active_program::ActiveProgram;
use super::api::ground::need_plane;
use super::cached_terrain::{CachedTerrain, MeshingProgress};
use super::outbox::Outbox;
use super::proximity::Proximity;
use super::state::{STEP_LENGTHS, State};
use super::step::scratch::Scratch;
use super::{Error, Observer, Simulation, Telemetry, Timeline};
use crate::agents::Value;
use crate::lanes::Workers;
use crate::luau::{Loader, Scripts};
use crate::mind::{Desire, Host, Power, Situation, Tape};
use crate::pack::{Diagnostics, Files, Limits, Pack, Setting, SourceFile};
use crate::reload::Reloader;
use crate::space::{BakedLevel, Bounds, Ground, Level, MAIN_PIECE, Map, Space, Terrain};

type StartObserver = Box<dyn FnOnce(&mut Simulation) -> Result<Box<dyn Observer>, Error> + Send>;
type Populate = Box<dyn FnOnce(&mut Simulation) -> Result<Arc<dyn Timeline>, Error> + Send>;

/// Sets up a [`Simulation`].
#[must_use]
pub struct Builder {
    packs: Vec<Pack>,
    settings: Vec<Setting>,
    host: Host,
    limits: Limits,
    watch: bool,
    threads: usize,
    compiles: bool,
    seed: u64,
    dt: f64,
    space: Space,
    bounds: Option<Bounds>,
    map: Option<Map>,
    level: Option<Level>,
    /// A level that is already baked.
    ground: Option<BakedLevel>,
    companions: Vec<Arc<SourceFile>>,
    /// These are packs that have been read and compiled already.
    compiled: Option<(Arc<Files>, Arc<Scripts>)>,
    populate: Option<Populate>,
    observer: Option<StartObserver>,
    progress: MeshingProgress,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            packs: vec![Pack::built_in()],
            settings: Vec::new(),
            host: Host::default(),
            limits: Limits::default(),
            watch: false,
            threads: 1,
            compiles: true,
            seed: 0,
            dt: 1.0 / 60.0,
            space: Space::Plane,
            bounds: None,
            map: None,
            level: None,
            ground: None,
            companions: Vec::new(),
            compiled: None,
            populate: None,
            observer: None,
            progress: Box::new(|_, _| {}),
        }
    }
}

impl Simulation {
    /// Starts from the built-in pack, an unbounded plane and 60 steps a second.
    pub fn builder() -> Builder {
        Builder::default()
    }
}

impl Builder {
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
        self.packs.push(Pack::from_memory(name, files));
        self
    }

    /// Lays one value, written in RON, over every pack: `set("deer.weights.separation", "2")`.
    pub fn set(mut self, path: &str, value: &str) -> Self {
        self.settings.push(Setting { path: path.into(), value: value.into() });
        self
    }

    /// Reloads when a pack's files change. Off by default, and an error in WebAssembly.
    pub fn watch(self, watch: bool) -> Self {
        Self { watch, ..self }
    }

    /// Seeds every agent's random stream. 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the seconds in a step. 1/60 by default.
    pub fn dt(self, dt: impl Into<f64>) -> Self {
        Self { dt: dt.into(), ..self }
    }

    /// Sets how many threads share each step, the caller's among them. 1 by default. Results do not depend on it. Past
    /// 8, no more are used than the machine has cores, and WebAssembly has just the one.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Sets whether scripts' functions are compiled, to run for many agents at once. It is on by default. Without it
    /// every call goes to the VM, which is slower and gives the very same results.
    pub fn compile(self, compiles: bool) -> Self {
        Self { compiles, ..self }
    }

    /// Sets whether the VM may turn scripts into machine code, which some platforms forbid. It is on by default, and
    /// never done in WebAssembly or on iOS. Results do not depend on it.
    pub fn native_code(mut self, is_allowed: bool) -> Self {
        self.host.forbids_native_code = !is_allowed;
        self
    }

    /// Sets whether agents can leave the ground.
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

    /// Gives the world floors, stairs and slopes. The level is baked by [`build`](Self::build).
    pub fn level(self, level: Level) -> Self {
        Self { level: Some(level), ..self }
    }

    pub(crate) fn ground(self, ground: Option<BakedLevel>) -> Self {
        Self { ground, ..self }
    }

    /// Changes what packs and scripts may use.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Lets scripts spawn, despawn, change or push agents. By default they can do none of these.
    pub fn allow(mut self, power: Power) -> Self {
        self.host.powers.push(power);
        self
    }

    /// Allows every power, as scenes do.
    pub(crate) fn allow_all(self) -> Self {
        Power::ALL.into_iter().fold(self, Self::allow)
    }

    /// Adds a recipe written in Rust, which brains and behaviour files use as they do any other.
    /// `params` are its params and their defaults. It wins over a Lua recipe of the same name.
    ///
    /// `desire` may run on any thread, and more than once in a step: it should only read.
    /// `None`, or a velocity that is not finite, abstains. A panic is an error of that entry.
    pub fn recipe(
        mut self,
        name: &str,
        params: &[(&str, Value)],
        desire: impl Fn(&Situation) -> Option<Desire> + Send + Sync + 'static,
    ) -> Self {
        self.host.add_recipe(name, params, Arc::new(desire));
        self
    }

    /// Adds a function that scripts call as `host.NAME(…)`. An `Err`, or a panic, is an error in the
    /// script.
    ///
    /// It may run on any thread, and more than once for one call: it should only read.
    pub fn function(
        mut self,
        name: &str,
        function: impl Fn(&[Value]) -> Result<Option<Value>, String> + Send + Sync + 'static,
    ) -> Self {
        self.host.add_function(name, Arc::new(function));
        self
    }

    /// Watches these too, if the packs are watched. A change to one is only noted.
    pub(crate) fn watch_with_packs(self, companions: Vec<Arc<SourceFile>>) -> Self {
        Self { companions, ..self }
    }

    /// `populate` is called on the empty world.
    pub(crate) fn populate(self, populate: Populate) -> Self {
        Self { populate: Some(populate), ..self }
    }

    /// Takes the files that `other` is running, in place of reading and compiling them again.
    pub(crate) fn with_files_of(self, other: &Simulation) -> Self {
        Self { compiled: Some((other.active.files.clone(), other.active.scripts.clone())), ..self }
    }

    /// Returns a builder with the same packs, settings and ways of running, and with no world.
    pub(super) fn fork(&self) -> Self {
        let Self { watch, threads, compiles, .. } = *self;
        let (packs, settings, limits) = (self.packs.clone(), self.settings.clone(), self.limits.clone());
        Self { packs, settings, limits, watch, threads, compiles, ..Self::default() }
            .native_code(!self.host.forbids_native_code)
    }

    /// Returns whether it has packs or settings that would go on top of a recording's.
    pub(super) fn has_edits(&self) -> bool {
        self.packs.len() > 1 || !self.settings.is_empty()
    }

    pub(super) fn without_edits(self) -> Self {
        Self { packs: vec![Pack::built_in()], settings: Vec::new(), ..self }
    }

    /// Puts what a recorded game had under this builder's own packs and settings.
    pub(super) fn over_recording(&self, files: Arc<Files>, settings: Vec<Setting>, host: Host) -> Self {
        let mut builder = Self { host, ..self.fork() }.native_code(!self.host.forbids_native_code);
        builder.packs[0] = Pack::Recorded(files);
        builder.settings.splice(..0, settings);
        builder
    }

    pub(crate) fn limits_so_far(&self) -> &Limits {
        &self.limits
    }

    /// `start` is called once the simulation has been built.
    pub(crate) fn observer(self, start: StartObserver) -> Self {
        Self { observer: Some(start), ..self }
    }

    fn loader(&mut self) -> Loader {
        Loader {
            packs: self.packs.clone(),
            settings: self.settings.clone(),
            host: Arc::new(std::mem::take(&mut self.host)),
            limits: self.limits.clone(),
            threads: Workers::useful(self.threads),
        }
    }

    /// Returns every error and warning in the packs. Beyond what [`build`](Self::build) finds, it runs each state of
    /// each brain on a trial agent.
    pub fn check(self) -> Diagnostics {
        self.check_with_tags(&[]).0
    }

    /// `given` are tags that scenes give to agents. It also returns every tag that anything gives.
    pub(crate) fn check_with_tags(mut self, given: &[&str]) -> (Diagnostics, BTreeSet<String>) {
        crate::check::check(&self.loader(), given)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn on_progress(self, progress: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    fn check_numbers(&self) -> Result<(), String> {
        if !STEP_LENGTHS.contains(&self.dt) {
            let (least, most) = STEP_LENGTHS.into_inner();
            return Err(format!("dt must be from {least} to {most} seconds, not {}", self.dt));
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
        if let Some(level) = &self.level {
            self.ground =
                Some(level.bake_within(self.limits.level_triangles, &self.progress).map_err(Error::Invalid)?);
        }
        self.ground.iter().try_for_each(|_| need_plane(self.space, "a level"))?;
        let loader = self.loader();
        let (files, scripts) = self.compiled.unzip();
        let files = files.unwrap_or_else(|| Arc::new(loader.read()));
        let mut loaded = loader.load(&files, scripts.as_ref())?;
        if loaded.vms.is_empty() {
            loaded.vms = loader.fresh_vms(&loaded.scripts, loader.threads).map_err(Diagnostics::from)?;
        }
        let mut outbox = Outbox::new(self.limits.queued_events);
        outbox.post_printed(&mut loaded.printed);
        let watcher = || Reloader::start(loader.clone(), files, loaded.scripts.clone(), self.companions);
        let reloader = self.watch.then(watcher).transpose()?;
        let ground = self.ground.map(|level| Ground::new(&[(MAIN_PIECE, level)].into()));
        let mut simulation = Simulation {
            state: State::new(self.dt, self.seed),
            terrain: CachedTerrain::new(Terrain::new(self.space, self.bounds, self.map, ground)),
            proximity: Proximity::default(),
            timeline: None,
            overlay: Vec::new(),
            misfits: Vec::new(),
            active: ActiveProgram::new(loaded),
            scratch: Scratch::new(loader.threads)?,
            loader,
            reloader,
            companion_has_changed: false,
            outbox,
            telemetry: Telemetry::default(),
            owed: None,
            pace: 1.0,
            watched: None,
            compiles: self.compiles,
            explanation: None,
            traces: false,
            ran_lines: None,
            recorder: None,
            recording_name: String::new(),
            tape: Tape::Off,
            observer: None,
            progress: self.progress,
        };
        simulation.mesh_ahead();
        if let Some(populate) = self.populate {
            simulation.timeline = Some(populate(&mut simulation)?);
        }
        if let Some(start) = self.observer {
            simulation.observer = Some(start(&mut simulation)?.into());
        }
        Ok(simulation)
    }
}
