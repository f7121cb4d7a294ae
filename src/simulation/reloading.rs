//! Swapping another program in under living agents.

use std::sync::Arc;

use super::minds::Minds;
use super::{Error, Simulation};
use crate::crowd::Random;
use crate::luau::{Loaded, Vm};
use crate::mind::Event;
use crate::pack::{Diagnostic, Diagnostics};
use crate::program::{Program, Role};
use crate::reload::News;

/// What each of an old program's behaviours and roles is in a new one, if it has them.
struct Successors {
    behaviours: Vec<Option<u32>>,
    roles: Vec<Option<u32>>,
}

impl Successors {
    fn new(old: &Program, new: &Program) -> Self {
        let behaviours: Vec<_> =
            old.behaviours.iter().map(|behaviour| new.behaviour_named(&behaviour.name)).collect();
        let successor = |role: &Role| {
            new.role_named(behaviours[role.behaviour as usize]?, role.state.as_ref()?.as_bytes())
        };
        Self { roles: old.roles.iter().map(successor).collect(), behaviours }
    }
}

impl Simulation {
    /// Reads the packs again now, whether or not they are watched.
    ///
    /// Agents keep their motion, memory and target, and the deepest of their states that still exists. On an
    /// error the old files stay in use.
    pub fn reload(&mut self) -> Result<(), Error> {
        let loaded = self.loader.load(&self.loader.read(), Some(&self.minds.scripts))?;
        Ok(self.install(loaded)?)
    }

    pub(super) fn swap_in_reloads(&mut self) {
        while let Some(news) = self.reloader.as_ref().and_then(|reloader| reloader.poll()) {
            match news {
                News::CompanionChanged => self.companion_has_changed = true,
                News::Packs(result) => {
                    if let Err(diagnostics) = result.and_then(|loaded| self.install(*loaded)) {
                        self.outbox.post(Event::ReloadFailed { diagnostics });
                    }
                }
            }
        }
    }

    fn install(&mut self, mut loaded: Loaded) -> Result<(), Diagnostics> {
        let old = &self.minds.program;
        let successors = Successors::new(old, &loaded.program);
        if let Err(error) =
            self.refuse_orphans(&successors.behaviours).and_then(|()| self.provide_vms(&mut loaded))
        {
            self.discard(loaded);
            return Err(error.into());
        }
        self.state.agents.sweep_up();
        let seed = Random::new(self.state.seed);
        for agent in &mut self.state.agents.all {
            if let Some(behaviour) = successors.behaviours[agent.behaviour as usize] {
                if loaded.program.behaviour(behaviour).thinks
                    && !self.minds.program.behaviour(agent.behaviour).thinks
                {
                    agent.last_thought = self.state.steps;
                }
                loaded.program.cast(
                    agent,
                    behaviour,
                    |role| successors.roles[role as usize],
                    seed,
                    self.state.steps,
                );
            }
        }
        self.outbox.post(Event::Reloaded);
        self.outbox.post_printed(&mut loaded.printed);
        let old = std::mem::replace(&mut self.minds, Minds::new(loaded));
        self.discard(old.into_loaded());
        Ok(())
    }

    fn refuse_orphans(&self, successors: &[Option<u32>]) -> Result<(), Diagnostic> {
        if !successors.contains(&None) {
            return Ok(());
        }
        let Some(orphan) =
            self.state.agents.living().find(|agent| successors[agent.behaviour as usize].is_none())
        else {
            return Ok(());
        };
        let behaviour = self.minds.program.behaviour(orphan.behaviour);
        let message = format!("the behaviour `{}` is gone, and agents still use it", behaviour.name);
        Err(Diagnostic::in_file(&behaviour.file.name, message))
    }

    /// A load that changed no script brings no VMs.
    fn provide_vms(&mut self, loaded: &mut Loaded) -> Result<(), Diagnostic> {
        if Arc::ptr_eq(&loaded.scripts, &self.minds.scripts) {
            loaded.vms = std::mem::take(&mut self.minds.vms);
            loaded.vms.iter_mut().for_each(Vm::forget_params);
        } else if loaded.vms.is_empty() {
            // The load that had them was refused, or `reload` has been called since.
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
