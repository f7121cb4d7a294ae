//! Swapping another program in under living agents.

use std::sync::Arc;

use crate::luau::{Loaded, Loader, Vm};
use crate::mind::Event;
use crate::pack::{Diagnostic, Diagnostics, Files, Pack, Setting, pack_hash};
use crate::reload::{Basis, News};
use crate::simulation::active_program::ActiveProgram;
use crate::simulation::program_mapping::ProgramMapping;
use crate::simulation::{Error, Simulation};

/// # Packs
impl Simulation {
    /// Reads the packs again now, whether or not they are watched.
    ///
    /// Agents keep their motion, memory and target, and the deepest of their states that still exists. On an
    /// error the old files stay in use.
    pub fn reload(&mut self) -> Result<(), Error> {
        self.load_now(self.loader.clone(), Arc::new(self.loader.read()))
    }

    /// Reloads as a watcher would, so a failure is an event.
    pub(crate) fn reload_and_report(&mut self) {
        if let Err(error) = self.reload() {
            self.outbox.post(Event::ReloadFailed { diagnostics: error.blaming("scripts") });
        }
    }

    /// Replaces the pack that [`pack_from_memory`](crate::Builder::pack_from_memory) gave that name, or
    /// else adds one after all the others. Then it does as [`reload`](Self::reload) does.
    pub fn set_pack<P: Into<String>, B: AsRef<[u8]>>(
        &mut self,
        name: &str,
        files: impl IntoIterator<Item = (P, B)>,
    ) -> Result<(), Error> {
        let (mut loader, new) = (self.loader.clone(), Pack::from_memory(name, files));
        let is_named = |pack: &&mut Pack| matches!(pack, Pack::Memory { name: own, .. } if own == name);
        // The first is the built-in one.
        match loader.packs[1..].iter_mut().rfind(is_named) {
            Some(old) => *old = new,
            None => loader.packs.push(new),
        }
        let files = Arc::new(loader.read());
        self.load_now(loader, files)
    }

    /// Returns a fingerprint of the scripts, behaviour files and [`set`](Self::set) values in use. Players whose
    /// fingerprints differ should not start a lockstep game. Folders and line endings do not change it.
    pub fn pack_hash(&self) -> u64 {
        pack_hash(self.active.fingerprint, self.all_settings())
    }

    pub(super) fn all_settings(&self) -> Vec<Setting> {
        [&self.loader.settings[..], &self.overlay].concat()
    }

    pub(in crate::simulation) fn load_now(&mut self, loader: Loader, files: Arc<Files>) -> Result<(), Error> {
        self.install(loader.load(&files, Some(&self.active.scripts))?)?;
        if let Some(reloader) = &mut self.reloader {
            reloader.follow(Basis { loader: loader.clone(), files, scripts: self.active.scripts.clone() });
        }
        self.loader = loader;
        Ok(())
    }

    pub(in crate::simulation) fn swap_in_reloads(&mut self) {
        while let Some(news) = self.reloader.as_mut().and_then(|reloader| reloader.poll()) {
            match news {
                News::CompanionChanged => self.companion_has_changed = true,
                News::Packs(result) => {
                    if let Err(diagnostics) =
                        result.and_then(|loaded| self.install(self.up_to_date(*loaded)?))
                    {
                        self.outbox.post(Event::ReloadFailed { diagnostics });
                    }
                }
            }
        }
    }

    /// The game may have set a value while this was loading.
    fn up_to_date(&self, loaded: Loaded) -> Result<Loaded, Diagnostics> {
        if loaded.settings == self.loader.settings {
            return Ok(loaded);
        }
        Ok(Loaded { program: self.loader.load(&loaded.files, Some(&loaded.scripts))?.program, ..loaded })
    }

    /// Returns as much of the overlay as `loaded` has a place for, and the rest. A slider must never hold up an edit.
    fn fit_overlay(&self, loaded: &mut Loaded) -> (Vec<Setting>, Vec<(Setting, String)>) {
        let bind = |overlay: &[Setting]| {
            let loader = Loader { settings: [&loaded.settings, overlay].concat(), ..self.loader.clone() };
            loader.load(&loaded.files, Some(&loaded.scripts)).map(|bound| bound.program)
        };
        let (mut fitting, mut misfits, mut program) = (Vec::new(), Vec::new(), loaded.program.clone());
        if let Some(Ok(whole)) = (!self.overlay.is_empty()).then(|| bind(&self.overlay)) {
            (fitting, program) = (self.overlay.clone(), whole);
        }
        for setting in &self.overlay[fitting.len()..] {
            match bind(&[&fitting[..], std::slice::from_ref(setting)].concat()) {
                Ok(bound) => {
                    fitting.push(setting.clone());
                    program = bound;
                }
                Err(faults) => {
                    misfits.push((setting.clone(), faults.first().map_or("", |it| it.message()).into()))
                }
            }
        }
        loaded.program = program;
        (fitting, misfits)
    }

    pub(super) fn install(&mut self, mut loaded: Loaded) -> Result<(), Diagnostics> {
        let (overlay, misfits) = self.fit_overlay(&mut loaded);
        let (old, new) = (self.active.program.clone(), loaded.program.clone());
        let mapping = ProgramMapping::new(&old, &new, &self.state).map_err(|gone| {
            let message = format!("the behaviour `{}` is gone, and agents still use it", gone.name);
            Diagnostic::in_file(&gone.file.name, message)
        });
        match mapping.and_then(|mapping| self.provide_vms(&mut loaded).map(|()| mapping)) {
            Ok(mapping) => mapping.apply(&mut self.state),
            Err(error) => {
                self.discard(loaded);
                return Err(error.into());
            }
        }
        // So that the thread that frees it has the last copy.
        drop(old);
        self.overlay = overlay;
        self.misfits.extend(misfits);
        self.outbox.post(Event::Reloaded);
        self.outbox.post_printed(&mut loaded.printed);
        let settings = [&loaded.settings[..], &self.overlay].concat();
        let old = std::mem::replace(&mut self.active, ActiveProgram::new(loaded));
        self.record_packs(&settings, true);
        self.discard(old.into_loaded());
        Ok(())
    }

    /// A load that changed no script brings no VMs.
    fn provide_vms(&mut self, loaded: &mut Loaded) -> Result<(), Diagnostic> {
        if Arc::ptr_eq(&loaded.scripts, &self.active.scripts) {
            loaded.vms = std::mem::take(self.active.vms.get_mut());
            loaded.vms.iter_mut().for_each(Vm::forget_params);
        } else if loaded.vms.is_empty() {
            // The load that had them was refused.
            loaded.vms = self.loader.fresh_vms(&loaded.scripts, self.loader.threads)?;
        }
        Ok(())
    }

    fn discard(&self, loaded: Loaded) {
        if let Some(reloader) = &self.reloader {
            reloader.discard(loaded);
        }
    }
}
