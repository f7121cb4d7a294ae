//! Which agents a scene's names stand for.
//!
//! The first agents get their ids by counting, and those that the timeline spawns carry their names
//! with them. So a roster also fits a simulation that is resumed or rewound.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;

use super::Scene;
use super::groups::{Datum, WrittenTarget};
use super::judging::agent_filter::AgentFilter;
use crate::agents::{AgentId, Target, Value};
use crate::pack::{Diagnostic, Name, suggestion};
use crate::simulation::{AgentRef, Simulation};

struct Named {
    /// These agents are there from the start.
    ids: Vec<Range<u64>>,
    /// The `position` of the first group with this name.
    middle: Vec3,
    /// The timeline spawns agents under it.
    can_grow: bool,
}

pub(crate) struct Roster {
    by_name: BTreeMap<String, Named>,
    /// Each of the first groups has its name, and the id after its last agent.
    in_order: Vec<(Option<String>, u64)>,
}

impl Roster {
    pub(super) fn new(scene: &Scene) -> Self {
        let mut roster = Self { by_name: BTreeMap::new(), in_order: Vec::new() };
        for group in &scene.groups {
            let first = roster.first_agents();
            let ids = first..first + group.count as u64;
            roster.in_order.push((group.name.as_ref().map(|name| name.key.clone()), ids.end));
            if let Some(name) = &group.name {
                let named = Named { ids: Vec::new(), middle: group.position, can_grow: false };
                roster
                    .by_name
                    .entry(name.key.clone())
                    .or_insert(named)
                    .ids
                    .extend((!ids.is_empty()).then_some(ids));
            }
        }
        for group in scene.later_groups() {
            if let Some(name) = &group.name {
                let named = Named { ids: Vec::new(), middle: group.position, can_grow: true };
                roster.by_name.entry(name.key.clone()).or_insert(named).can_grow = true;
            }
        }
        roster
    }

    /// Makes a roster that only names agents, from what [`groups`](Self::groups) gave.
    pub fn of_groups(in_order: Vec<(Option<String>, u64)>) -> Self {
        Self { by_name: BTreeMap::new(), in_order }
    }

    pub fn groups(&self) -> &[(Option<String>, u64)] {
        &self.in_order
    }

    /// Among the agents called `name`. With neither that nor a tag, among those that have a script.
    pub(super) fn counted_by<'a>(
        &'a self,
        agent_filter: &'a AgentFilter,
        name: Option<&'a Name>,
        simulation: &'a Simulation,
    ) -> impl Iterator<Item = AgentRef<'a>> {
        let named = name.map(|name| self.members(&name.key, simulation));
        let any = name
            .is_none()
            .then(|| simulation.agents().filter(|it| agent_filter.tag.is_some() || it.state().is_some()));
        named
            .into_iter()
            .flatten()
            .chain(any.into_iter().flatten())
            .filter(|agent| agent_filter.includes(agent))
    }

    /// Returns how many agents the scene starts with.
    pub fn first_agents(&self) -> u64 {
        self.in_order.last().map_or(0, |&(_, end)| end)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.by_name.keys()
    }

    pub fn can_grow(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|named| named.can_grow)
    }

    pub fn name_of<'a>(&'a self, agent: AgentRef<'a>) -> Option<&'a str> {
        self.first_name_of(agent.id()).or(agent.label().filter(|label| !label.is_empty()))
    }

    fn first_name_of(&self, id: AgentId) -> Option<&str> {
        self.in_order.get(self.in_order.partition_point(|&(_, end)| end <= id.0))?.0.as_deref()
    }

    /// Returns the living agents of that name, in order of id.
    pub fn members<'a>(
        &'a self,
        name: &'a str,
        simulation: &'a Simulation,
    ) -> impl Iterator<Item = AgentRef<'a>> {
        let ids = self.by_name.get(name).into_iter().flat_map(|named| &named.ids).cloned().flatten();
        let later =
            self.can_grow(name).then(|| simulation.agents().filter(move |it| it.label() == Some(name)));
        ids.filter_map(|id| simulation.agent(AgentId(id)).ok()).chain(later.into_iter().flatten())
    }

    pub(super) fn middle_of(&self, name: &str) -> Vec3 {
        self.by_name.get(name).map_or(Vec3::ZERO, |named| named.middle)
    }

    pub(super) fn check(&self, name: &Name) -> Result<(), Diagnostic> {
        if self.by_name.contains_key(&name.key) {
            return Ok(());
        }
        Err(name
            .place
            .error(format!("there is no agent `{}`", name.key), suggestion(&name.key, self.names())))
    }

    /// Returns whether `name` can stand for one agent.
    pub(super) fn check_one(&self, name: &Name, is_at_start: bool) -> Result<(), Diagnostic> {
        self.check(name)?;
        match &self.by_name[&name.key] {
            Named { ids, can_grow, .. } if !ids.is_empty() || (*can_grow && !is_at_start) => Ok(()),
            Named { can_grow: true, .. } => {
                Err(name.place.error(format!("`{}` has yet to be spawned", name.key), ""))
            }
            _ => Err(name.place.error("this group has no agents", "")),
        }
    }

    fn first_living(&self, name: &Name, simulation: &Simulation) -> Option<AgentId> {
        self.members(&name.key, simulation).next().map(|agent| agent.id())
    }

    /// Returns the target of an agent at `position`, in a group round `middle`. `None` if all of that name have gone.
    pub(super) fn target(
        &self,
        written: &WrittenTarget,
        position: Vec3,
        middle: Vec3,
        simulation: &Simulation,
    ) -> Option<Target> {
        Some(match written {
            WrittenTarget::Point(point) => (*point).into(),
            WrittenTarget::Agent(name) => self.first_living(name, simulation)?.into(),
            WrittenTarget::Offset(offset) => (position + *offset).into(),
            WrittenTarget::Across => (2.0 * middle - position).into(),
        })
    }

    /// Returns `None` for an agent that has yet to be spawned, which a list or a record leaves out.
    pub(super) fn value(&self, datum: &Datum, simulation: &Simulation) -> Option<Value> {
        let inner = |datum| self.value(datum, simulation);
        Some(match datum {
            Datum::Plain(value) => value.clone(),
            Datum::Agent(name) => {
                let gone = || self.by_name.get(&name.key)?.ids.first().map(|ids| AgentId(ids.start));
                self.first_living(name, simulation).or_else(gone)?.into()
            }
            Datum::List(items) => items.iter().filter_map(inner).collect::<Vec<_>>().into(),
            Datum::Record(fields) => {
                let fields =
                    fields.iter().filter_map(|field| Some((field.key.clone(), inner(&field.value)?)));
                fields.collect::<BTreeMap<_, _>>().into()
            }
        })
    }
}
