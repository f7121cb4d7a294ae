//! The scripts in use, and swapping others in under living agents.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Error, Simulation};
use crate::crowd::Random;
use crate::pack::{Diagnostic, Diagnostics, Setting};
use crate::script::{Event, Loaded, Loader, Program, Vm};

pub(crate) struct Scripts {
    pub program: Arc<Program>,
    pub(super) vms: Vec<Vm>,
    /// By site.
    pub(super) switched_off: Vec<bool>,
    /// Sites that the inspector has silenced.
    pub muted: Vec<usize>,
    pub(super) reported: HashSet<(usize, usize)>,
    /// By behaviour: whether its agents do their half of avoiding.
    pub(super) avoids: Vec<bool>,
}

impl Scripts {
    pub(super) fn new(Loaded { program, vms, .. }: Loaded) -> Self {
        let avoids = program
            .behaviours
            .iter()
            .map(|behaviour| behaviour.script.is_some() && behaviour.vehicle.avoid_horizon > 0.0);
        let (switched_off, avoids) = (vec![false; program.sites.len()], avoids.collect());
        Self { program, vms, switched_off, muted: Vec::new(), reported: HashSet::new(), avoids }
    }

    /// Frees whatever scripts have hoarded.
    pub(super) fn renew_vms(&mut self, loader: &Loader) {
        if let Ok(vms) = loader.fresh_vms(&self.program, self.vms.len()) {
            self.vms = vms;
        }
    }
}

impl Simulation {
    /// Reads the packs again now, whether or not they are watched.
    ///
    /// Agents keep their motion, memory and target, and their state if it still exists. On an
    /// error the old files stay in use.
    pub fn reload(&mut self) -> Result<(), Error> {
        let loaded = self.loader.load(&self.loader.read())?;
        Ok(self.install(loaded)?)
    }

    /// Lays `settings` over the packs, soon, without holding up the step.
    pub(crate) fn retune(&mut self, settings: Vec<Setting>) {
        self.reloader.iter().for_each(|reloader| reloader.set(settings.clone()));
        self.loader.settings = settings;
    }

    pub(super) fn swap_in_reloads(&mut self) {
        while let Some(result) = self.reloader.as_ref().and_then(|reloader| reloader.poll()) {
            if let Err(diagnostics) = result.and_then(|loaded| self.install(loaded)) {
                self.outbox.post(Event::ReloadFailed { diagnostics });
            }
        }
    }

    fn install(&mut self, mut loaded: Loaded) -> Result<(), Diagnostics> {
        let (old, new) = (self.scripts.program.clone(), loaded.program.clone());
        let find = |role: &crate::script::Role| {
            new.find_role(&old.behaviour(role.behaviour).name, role.state.as_deref())
        };
        let successors: Vec<_> = old.roles.iter().map(find).collect();
        let agents = &mut self.state.agents;
        agents.sweep_up();
        let orphan = successors
            .contains(&None)
            .then(|| agents.living().find(|agent| successors[agent.mind.role as usize].is_none()));
        let result = if let Some(orphan) = orphan.flatten() {
            let crate::script::Behaviour { name, file, .. } = old.behaviour(orphan.behaviour);
            Err(Diagnostic::in_file(
                &file.name,
                format!("the behaviour `{name}` is gone, and agents still use it"),
            )
            .into())
        } else {
            let seed = Random::new(self.state.seed);
            for agent in &mut agents.all {
                if let Some((behaviour, role)) = successors[agent.mind.role as usize] {
                    new.cast(agent, behaviour, role, seed, self.state.steps);
                }
            }
            self.outbox.post(Event::Reloaded);
            self.outbox.post_printed(&mut loaded.printed);
            let Scripts { program, vms, .. } = std::mem::replace(&mut self.scripts, Scripts::new(loaded));
            loaded = Loaded { program, vms, printed: Vec::new() };
            Ok(())
        };
        drop((old, new));
        self.reloader.iter().zip([loaded]).for_each(|(reloader, loaded)| reloader.discard(loaded));
        result
    }
}
