//! Joins each behaviour to its script, making a role of each state.

use std::collections::HashMap;

use super::definitions::{
    Action, Brain, Catalogue, Desire, EntryDefinition, Param, Reactions, ScriptFunction,
};
use super::program::{Behaviour, Entry, Hook, ParamTable, Program, Role, Site, Work};
use super::tuning::tune;
use crate::crowd::{Scope, Tag};
use crate::pack::{Diagnostic, Diagnostics, Keyed, Lineage, suggestion};

/// Entries in all roles together. Many behaviours of one vast brain would otherwise fill memory.
const MOST_ENTRIES: usize = 200_000;

pub(super) fn bind(catalogue: Catalogue, lineages: &[Lineage], found: &mut Diagnostics) -> Program {
    let mut binder =
        Binder { program: Program::default(), sites: HashMap::new(), script: String::new(), params: 0 };
    for lineage in lineages {
        let script = lineage.files.iter().rev().find_map(|file| file.script.as_ref());
        let brain = match script.map(|script| found.keep(look_up(&catalogue, script)).flatten()) {
            Some(None) => continue,
            brain => brain.flatten(),
        };
        binder.add(lineage, script.map(|script| script.key.as_str()).zip(brain.as_ref()), lineages.len());
        tune(&mut binder.program, lineage, found);
        if let (Some(script), true) =
            (script, binder.program.tables.len() + binder.program.roles.len() > MOST_ENTRIES)
        {
            found.push(
                script.place.error(format!("the packs are over the limit of {MOST_ENTRIES} entries"), ""),
            );
            break;
        }
    }
    Program { catalogue, ..binder.program }
}

/// `None` if the script's own error has been reported.
fn look_up(catalogue: &Catalogue, script: &Keyed<()>) -> Result<Option<Brain>, Diagnostic> {
    let name = &script.key;
    match (catalogue.brains.get(name), catalogue.recipes.get(name)) {
        (Some(brain), _) => Ok(brain.clone()),
        (None, Some(recipe)) => Ok(recipe.as_ref().map(|recipe| Brain::of_recipe(name, recipe))),
        (None, None) => {
            let hint = suggestion(name, catalogue.brains.keys().chain(catalogue.recipes.keys()));
            Err(script.place.error(format!("there is no brain or recipe `{name}`"), hint))
        }
    }
}

struct Binder {
    program: Program,
    sites: HashMap<String, usize>,
    /// Of the behaviour being added.
    script: String,
    params: usize,
}

impl Binder {
    fn add(&mut self, lineage: &Lineage, script: Option<(&str, &Brain)>, behaviours: usize) {
        let (index, first) = (self.program.behaviours.len() as u32, self.program.roles.len() as u32);
        self.params = self.table(script.map_or(&[], |(_, brain)| &brain.params));
        if let Some((name, brain)) = script {
            self.script = name.into();
            self.add_roles(index, brain);
        } else {
            self.program.roles.push(Role { behaviour: index, ..Role::default() });
        }
        let has_hooks = |role: &Role| role.enter.is_some() || !role.think.is_empty() || !role.on.is_empty();
        self.program.behaviours.push(Behaviour {
            name: lineage.name.as_str().into(),
            file: lineage.file.clone(),
            script: script.map(|(name, _)| name.into()),
            params: self.params,
            roles: first..self.program.roles.len() as u32,
            start: first + script.map_or(0, |(_, brain)| brain.start as u32),
            thinks: self.program.roles[first as usize..].iter().any(has_hooks),
            ..Behaviour::default()
        });
        for name in lineage.names.iter().chain(lineage.files.iter().flat_map(|file| &file.tags)) {
            let new = || Tag { carried: vec![false; behaviours], carriers: Vec::new() };
            let tag = self.program.tags.entry(name.as_bytes().into()).or_insert_with(new);
            if !std::mem::replace(&mut tag.carried[index as usize], true) {
                tag.carriers.push(index);
            }
        }
    }

    fn add_roles(&mut self, behaviour: u32, brain: &Brain) {
        for state in &brain.states {
            let within = format!("{}.", state.name);
            let mut role = Role { behaviour, state: Some(state.name.clone()), ..Role::default() };
            role.enter = state.enter.as_ref().map(|enter| self.hook(enter, &format!("{within}enter()")));
            role.exit = state.exit.as_ref().map(|exit| self.hook(exit, &format!("{within}exit()")));
            self.add_reactions(&mut role, &brain.reactions, "");
            self.add_reactions(&mut role, &state.reactions, &within);
            if let Some(steer) = &state.steer {
                self.add_entry(&mut role.entries, steer, &within, 0);
            }
            self.program.roles.push(role);
        }
    }

    fn add_reactions(&mut self, role: &mut Role, reactions: &Reactions, within: &str) {
        role.think
            .extend(reactions.think.as_ref().map(|think| self.hook(think, &format!("{within}think()"))));
        for (name, handler) in &reactions.on {
            role.on.push((name.clone(), self.hook(handler, &format!("{within}on.{name}()"))));
        }
    }

    fn add_entry(
        &mut self,
        entries: &mut Vec<Entry>,
        definition: &EntryDefinition,
        within: &str,
        depth: usize,
    ) {
        let EntryDefinition { name, place, weight, speed, target, action } = definition.clone();
        let index = entries.len();
        let key = name.clone().unwrap_or_else(|| format!("#{index}"));
        let recipe = match &action {
            Action::Recipe(Desire::Script(desire), _) => {
                std::path::Path::new(&desire.place.file.name).file_stem()
            }
            _ => None,
        };
        let site = self.site(&format!("{within}{key}"), recipe.and_then(|stem| stem.to_str()));
        let hook = |function: &ScriptFunction, params| Hook {
            function: function.number,
            site,
            params,
            place: function.place.clone(),
        };
        let params = if let Action::Recipe(_, params) = &action { Some(self.table(params)) } else { None };
        let (work, unnamed) = match (&action, params.unwrap_or(self.params)) {
            (Action::Recipe(Desire::Host(recipe), _), params) => (Work::Host { recipe: *recipe, params }, ""),
            (Action::Recipe(Desire::Script(desire), _) | Action::Inline(desire), params) => {
                (Work::Script(hook(desire, params)), "function")
            }
            (Action::Stack(kind, _), _) => (Work::Stack(*kind, Vec::new()), kind.name()),
        };
        let (label, scope) = (name.as_deref().unwrap_or(unnamed).into(), Scope::of_entry(&key));
        let target = target.map(|target| hook(&target, self.params));
        let (weight_place, weight_variation) = (None, None);
        entries.push(Entry {
            name,
            label,
            depth,
            place,
            site,
            scope,
            weight,
            weight_place,
            weight_variation,
            speed,
            target,
            work,
            params,
        });
        if let Action::Stack(kind, inner) = &action {
            let mut indices = Vec::new();
            for definition in inner {
                indices.push(entries.len());
                self.add_entry(entries, definition, within, depth + 1);
            }
            entries[index].work = Work::Stack(*kind, indices);
        }
    }

    fn hook(&mut self, function: &ScriptFunction, name: &str) -> Hook {
        let site = self.site(name, None);
        Hook { function: function.number, site, params: self.params, place: function.place.clone() }
    }

    /// Behaviours of one brain share their sites.
    fn site(&mut self, name: &str, account: Option<&str>) -> usize {
        *self.sites.entry(format!("{}/{name}", self.script)).or_insert_with_key(|key| {
            self.program.sites.push(Site { key: key.clone(), account: account.unwrap_or(key).into() });
            self.program.sites.len() - 1
        })
    }

    fn table(&mut self, params: &[Param]) -> usize {
        self.program.tables.push(ParamTable { params: params.to_vec(), varied: Vec::new() });
        self.program.tables.len() - 1
    }
}
