//! Which entries and hooks run compiled, and what keeps the rest in the VM.

use std::collections::{BTreeMap, BTreeSet};

use crate::compile::reasons;
use crate::pack::Place;
use crate::program::{Code, Function};
use crate::simulation::Simulation;

fn located(place: Option<&Place>, reason: &str) -> String {
    match place {
        Some(place) => format!("{}:{}: it {reason}", place.file.name, place.line_number()),
        None => format!("it {reason}"),
    }
}

fn is_built_in(function: &Function) -> bool {
    function.place.as_ref().is_some_and(|place| place.file.is_built_in())
}

impl Simulation {
    /// Returns why a function runs in the VM whoever calls it, after its file and line. `None` too if a modder cannot
    /// help it.
    pub(crate) fn hindrance_to(&self, function: &Function) -> Option<String> {
        let place = function.place.as_ref();
        match function.code {
            Code::Rust(_) => None,
            Code::Script(_) if !self.compiles => Some(located(place, reasons::SWITCHED_OFF)),
            Code::Script(_) if is_built_in(function) => None,
            Code::Script(number) => match self.active.vms.lock()[0].compiled(number) {
                Some(Ok(_)) => None,
                Some(Err(it)) => {
                    Some(located(self.active.scripts.line(&it.script, it.line).as_ref(), it.reason))
                }
                None => Some(located(place, reasons::NOT_LINKED)),
            },
        }
    }

    /// Returns why all or most of a site's calls run in the VM, if a modder can change that.
    pub(crate) fn hindrance_at(&self, site: usize) -> Option<String> {
        let (tally, site) = (&self.active.tallies.0[site], &self.active.program.sites[site]);
        if site.is_solitary {
            return None;
        }
        site.functions.iter().find_map(|function| self.hindrance_to(function)).or_else(|| {
            let is_mostly_handed_back =
                tally.departed > tally.finished && !site.functions.iter().all(is_built_in);
            let worst = tally.worst.as_ref().filter(|_| is_mostly_handed_back)?;
            Some(located(self.active.scripts.line(&worst.script, worst.line).as_ref(), worst.reason))
        })
    }

    /// Returns, by key, the entries and hooks of the brains in use that have a hindrance. Those whose calls have mostly
    /// been compiled have `None`.
    pub(crate) fn hindrances(&self) -> BTreeMap<&str, Option<String>> {
        let program = &self.active.program;
        let sites = || program.sites.iter().zip(&self.active.tallies.0).enumerate();
        let present =
            self.state.agents.ranked().filter_map(|it| program.behaviour(it.behaviour()).script.as_deref());
        let ran = sites().filter(|(_, (_, tally))| tally.has_run).map(|(_, (site, _))| &*site.script);
        let brains: BTreeSet<_> = present.chain(ran).collect();
        let used =
            sites().filter(|(_, (site, _))| !site.functions.is_empty() && brains.contains(&*site.script));
        used.filter_map(|(index, (site, tally))| {
            let hindrance = self.hindrance_at(index);
            (hindrance.is_some() || tally.finished > tally.single_calls)
                .then_some((site.key.as_str(), hindrance))
        })
        .collect()
    }
}
