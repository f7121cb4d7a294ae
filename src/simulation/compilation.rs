//! Which entries and hooks run compiled, and what keeps the rest in the VM.

use std::collections::{BTreeMap, BTreeSet};

use super::Simulation;
use crate::pack::Place;
use crate::program::{Code, Function};

fn located(place: Option<&Place>, reason: &str) -> String {
    match place {
        Some(place) => format!("{}:{}: it {reason}", place.file.name, place.line_number()),
        None => format!("it {reason}"),
    }
}

impl Simulation {
    /// Why a function runs in the VM whoever calls it, after its file and line.
    pub(crate) fn hindrance_to(&self, function: &Function) -> Option<String> {
        let place = function.place.as_ref();
        match function.code {
            Code::Rust(_) => None,
            Code::Script(_) if !self.compiles => {
                Some(located(place, "is not compiled, as that is switched off"))
            }
            Code::Script(number) => match self.minds.vms.lock()[0].compiled(number) {
                Some(Ok(_)) => None,
                Some(Err(it)) => {
                    Some(located(self.minds.scripts.line(&it.script, it.line).as_ref(), it.reason))
                }
                None => Some(located(
                    place,
                    "is a library function, or in a file that replaces `pairs` or `ipairs`",
                )),
            },
        }
    }

    /// Why all or most of a site's calls run in the VM.
    pub(crate) fn hindrance_at(&self, site: usize) -> Option<String> {
        let (tally, site) = (&self.minds.tallies.0[site], &self.minds.program.sites[site]);
        if site.is_solitary {
            return Some(located(site.place.as_ref(), "is called for one agent at a time"));
        }
        site.functions.iter().find_map(|function| self.hindrance_to(function)).or_else(|| {
            let worst = tally.worst.as_ref().filter(|_| tally.departed > tally.finished)?;
            Some(located(self.minds.scripts.line(&worst.script, worst.line).as_ref(), worst.reason))
        })
    }

    /// By key, for the entries and hooks of the brains that are in use.
    pub(crate) fn hindrances(&self) -> BTreeMap<&str, Option<String>> {
        let program = &self.minds.program;
        let sites = || program.sites.iter().zip(&self.minds.tallies.0).enumerate();
        let present =
            self.state.agents.all.iter().filter_map(|it| program.behaviour(it.behaviour).script.as_deref());
        let ran = sites().filter(|(_, (_, tally))| tally.has_run).map(|(_, (site, _))| &*site.script);
        let brains: BTreeSet<_> = present.chain(ran).collect();
        let used =
            sites().filter(|(_, (site, _))| !site.functions.is_empty() && brains.contains(&*site.script));
        used.map(|(index, (site, _))| (site.key.as_str(), self.hindrance_at(index))).collect()
    }
}
