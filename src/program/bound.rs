//! Behaviours bound to their scripts: all that a step needs to know, and nothing of any one VM.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::definitions::{Brain, Function};
use super::param::ParamTable;
use super::variation::Variation;
use crate::crowd::{Agent, Random, Scope, Tag};
use crate::motion::{StackKind, Vehicle, VehicleNumber};
use crate::pack::{Place, SourceFile};

/// An entry or a hook of one brain: the unit that is reported, timed and switched off.
#[derive(Debug)]
pub(crate) struct Site {
    /// The brain's name and the entry's or hook's, as in `deer/run.evade`.
    pub key: String,
    /// What time spent here counts towards: the recipe's name, or else the key.
    pub account: Arc<str>,
    /// The brain's name.
    pub script: Arc<str>,
    /// Where its function is written.
    pub place: Option<Place>,
}

/// A function, as one behaviour calls it.
#[derive(Clone, Debug)]
pub(crate) struct Hook {
    pub function: Function,
    pub site: usize,
    /// Which of the program's tables is its `p`.
    pub params: usize,
}

#[derive(Debug)]
pub(crate) enum Work {
    Desire(Hook),
    /// Indices into the role's entries.
    Stack(StackKind, Vec<usize>),
}

#[derive(Debug)]
pub(crate) struct Entry {
    /// Without one it cannot be tuned.
    pub name: Option<String>,
    /// What explanations call it.
    pub label: Arc<str>,
    pub depth: usize,
    pub place: Option<Place>,
    pub site: usize,
    pub scope: Scope,
    pub weight: f32,
    /// Where a behaviour file set the weight.
    pub weight_place: Option<Place>,
    pub weight_variation: Option<Variation>,
    pub speed: f32,
    pub target: Option<Hook>,
    pub work: Work,
    /// The recipe's own params, as opposed to the brain's.
    pub params: Option<usize>,
}

/// A behaviour in one of its states.
#[derive(Debug, Default)]
pub(crate) struct Role {
    pub behaviour: u32,
    /// `None` if the host moves it.
    pub state: Option<Arc<str>>,
    /// The first is the whole `steer`, and each stack comes before its entries.
    pub entries: Vec<Entry>,
    pub enter: Option<Hook>,
    pub exit: Option<Hook>,
    /// The brain's before the state's, here and in `on`.
    pub think: Vec<Hook>,
    pub on: Vec<(String, Hook)>,
}

#[derive(Debug, Default)]
pub(crate) struct Behaviour {
    pub name: Arc<str>,
    /// The last pack's file for it.
    pub file: Arc<SourceFile>,
    pub script: Option<String>,
    /// The keys that its files set, as in `weights.run.evade`.
    pub keys: BTreeSet<String>,
    pub vehicle: Vehicle,
    pub vehicle_variations: Vec<(&'static VehicleNumber, Variation)>,
    pub think_interval: f64,
    pub think_variation: Option<Variation>,
    /// The brain's.
    pub params: usize,
    pub roles: Range<u32>,
    pub start: u32,
    /// Whether any state has a hook.
    pub thinks: bool,
}

#[derive(Default)]
pub(crate) struct Program {
    /// By name.
    pub behaviours: Vec<Behaviour>,
    pub roles: Vec<Role>,
    pub sites: Vec<Site>,
    pub tables: Vec<ParamTable>,
    pub tags: FxHashMap<Box<[u8]>, Tag>,
}

impl Program {
    pub fn behaviour_named(&self, name: &str) -> Option<u32> {
        let index = self.behaviours.binary_search_by(|behaviour| (*behaviour.name).cmp(name)).ok()?;
        Some(index as u32)
    }

    #[inline]
    pub fn behaviour(&self, index: u32) -> &Behaviour {
        &self.behaviours[index as usize]
    }

    #[inline]
    pub fn role(&self, index: u32) -> &Role {
        &self.roles[index as usize]
    }

    /// The role of `behaviour` in the state `name`.
    pub fn role_named(&self, behaviour: u32, name: &[u8]) -> Option<u32> {
        let is_named =
            |&role: &u32| self.role(role).state.as_ref().is_some_and(|state| state.as_bytes() == name);
        self.behaviour(behaviour).roles.clone().find(is_named)
    }

    /// The role of `behaviour` that is in the same state as `role`. Two scripts with one state
    /// each have nothing in common but its name.
    pub fn counterpart(&self, role: u32, behaviour: u32) -> Option<u32> {
        let role = self.role(role);
        let is_same_script = self.behaviour(role.behaviour).script == self.behaviour(behaviour).script;
        let state = role.state.as_deref().filter(|&state| is_same_script || state != Brain::ONLY_STATE)?;
        self.role_named(behaviour, state.as_bytes())
    }

    /// The role of `behaviour` in `state`. With no state, its one role as an agent with no script.
    pub fn role_in_state(&self, behaviour: u32, state: Option<&str>) -> Option<u32> {
        self.behaviour(behaviour).roles.clone().find(|&role| self.role(role).state.as_deref() == state)
    }

    pub fn states(&self, behaviour: u32) -> impl Iterator<Item = &str> {
        self.behaviour(behaviour).roles.clone().filter_map(|role| self.role(role).state.as_deref())
    }

    /// Gives an agent a behaviour: in `role` if it has that already, or else from the start.
    pub fn cast(&self, agent: &mut Agent, behaviour: u32, role: Option<u32>, seed: Random, step: u64) {
        let Behaviour { script, vehicle, vehicle_variations, start, .. } = self.behaviour(behaviour);
        let before = (agent.vehicle.radius, agent.scripted);
        agent.behaviour = behaviour;
        agent.scripted = script.is_some();
        agent.vehicle = *vehicle;
        for (number, variation) in vehicle_variations {
            let field = (number.field)(&mut agent.vehicle);
            *field = (f64::from(*field) * variation.factor(seed, agent.id)).max(number.least) as f32;
        }
        agent.placed |= before != (agent.vehicle.radius, agent.scripted);
        match role {
            Some(role) => agent.mind.role = role,
            None => agent.mind.enter(*start, step),
        }
    }
}
