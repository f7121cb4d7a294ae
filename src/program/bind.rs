//! Joins each behaviour to its script, making a role of each state.

use std::collections::HashMap;
use std::sync::Arc;

use super::bound::{Behaviour, Entry, Hook, Program, Role, Site, Work};
use super::definitions::{Brain, Catalogue, EntryDefinition, EntryKind, Function, Reactions};
use super::param::{Param, ParamTable};
use super::tune::tune;
use crate::crowd::{Scope, Tag};
use crate::pack::{Diagnostic, Diagnostics, Lineage, Name, suggestion};

/// Entries in all roles together. Many behaviours of one vast brain would otherwise fill memory.
const MOST_ENTRIES: usize = 200_000;

pub(crate) fn bind(catalogue: &Catalogue, lineages: &[Lineage], found: &mut Diagnostics) -> Program {
    let mut program = Program::default();
    let mut sites = HashMap::new();
    for lineage in lineages {
        let behaviour = program.behaviours.len() as u32;
        let script = lineage.files.iter().rev().find_map(|file| file.script.as_ref());
        if let Some(script) = script {
            let Some(brain) = found.keep(look_up(catalogue, script)).flatten() else { continue };
            let params = add_table(&mut program, &brain.params);
            let name = script.key.as_str().into();
            Binder { program: &mut program, sites: &mut sites, behaviour, script: name, params }
                .add_brain(lineage, &brain);
        } else {
            add_without_script(&mut program, lineage);
        }
        add_tags(&mut program, behaviour, lineage, lineages.len());
        tune(&mut program, behaviour, lineage, found);
        if let Some(script) = script
            && program.tables.len() + program.roles.len() > MOST_ENTRIES
        {
            let message = format!("the packs are over the limit of {MOST_ENTRIES} entries");
            found.push(script.place.error(message, ""));
            break;
        }
    }
    program
}

/// `None` if the script's own error has been reported.
fn look_up(catalogue: &Catalogue, script: &Name) -> Result<Option<Brain>, Diagnostic> {
    let name = &script.key;
    match (catalogue.brains.get(name), catalogue.recipes.get(name)) {
        (Some(brain), _) => Ok(brain.clone()),
        (None, Some(recipe)) => Ok(recipe.as_ref().map(Brain::of_recipe)),
        (None, None) => {
            let hint = suggestion(name, catalogue.brains.keys().chain(catalogue.recipes.keys()));
            Err(script.place.error(format!("there is no brain or recipe `{name}`"), hint))
        }
    }
}

fn add_table(program: &mut Program, params: &[Param]) -> usize {
    program.tables.push(ParamTable { params: params.to_vec(), varied: Vec::new() });
    program.tables.len() - 1
}

fn add_without_script(program: &mut Program, lineage: &Lineage) {
    let role = program.roles.len() as u32;
    program.roles.push(Role { behaviour: program.behaviours.len() as u32, ..Role::default() });
    let params = add_table(program, &[]);
    program.behaviours.push(Behaviour {
        name: lineage.name.as_str().into(),
        file: lineage.file.clone(),
        params,
        roles: role..role + 1,
        start: role,
        ..Behaviour::default()
    });
}

fn add_tags(program: &mut Program, behaviour: u32, lineage: &Lineage, behaviours: usize) {
    let listed = lineage.files.iter().flat_map(|file| &file.tags);
    for name in lineage.names.iter().chain(listed) {
        let unused = || Tag { carried: vec![false; behaviours], carriers: Vec::new() };
        let tag = program.tags.entry(name.as_bytes().into()).or_insert_with(unused);
        if !tag.carried[behaviour as usize] {
            tag.carried[behaviour as usize] = true;
            tag.carriers.push(behaviour);
        }
    }
}

/// Adds one behaviour that has a script.
struct Binder<'a> {
    program: &'a mut Program,
    /// By key. Behaviours of one brain share their sites.
    sites: &'a mut HashMap<String, usize>,
    behaviour: u32,
    script: Arc<str>,
    /// The table of the brain's own params.
    params: usize,
}

impl Binder<'_> {
    fn add_brain(&mut self, lineage: &Lineage, brain: &Brain) {
        let first = self.program.roles.len();
        for state in &brain.states {
            let within = format!("{}.", state.name);
            let mut role = Role {
                behaviour: self.behaviour,
                state: Some(state.name.clone()),
                enter: state.enter.as_ref().map(|enter| self.hook(enter, &format!("{within}enter()"))),
                exit: state.exit.as_ref().map(|exit| self.hook(exit, &format!("{within}exit()"))),
                ..Role::default()
            };
            self.add_reactions(&mut role, &brain.reactions, "");
            self.add_reactions(&mut role, &state.reactions, &within);
            if let Some(steer) = &state.steer {
                self.add_entry(&mut role.entries, steer, &within, 0);
            }
            self.program.roles.push(role);
        }
        let has_hooks = |role: &Role| role.enter.is_some() || !role.think.is_empty() || !role.on.is_empty();
        self.program.behaviours.push(Behaviour {
            name: lineage.name.as_str().into(),
            file: lineage.file.clone(),
            script: Some(self.script.to_string()),
            params: self.params,
            roles: first as u32..self.program.roles.len() as u32,
            start: (first + brain.start) as u32,
            thinks: self.program.roles[first..].iter().any(has_hooks),
            ..Behaviour::default()
        });
    }

    fn add_reactions(&mut self, role: &mut Role, reactions: &Reactions, within: &str) {
        if let Some(think) = &reactions.think {
            role.think.push(self.hook(think, &format!("{within}think()")));
        }
        for (name, handler) in &reactions.on {
            role.on.push((name.clone(), self.hook(handler, &format!("{within}on.{name}()"))));
        }
    }

    /// Adds an entry, and then any that are inside it.
    fn add_entry(
        &mut self,
        entries: &mut Vec<Entry>,
        definition: &EntryDefinition,
        within: &str,
        depth: usize,
    ) {
        let index = entries.len();
        let key = definition.name.clone().unwrap_or_else(|| format!("#{index}"));
        let site_name = format!("{within}{key}");
        let (site, work, params, unnamed_label) = match &definition.kind {
            EntryKind::Recipe { name, desire, params } => {
                let site = self.site(&site_name, Some(name), Some(desire));
                let params = add_table(self.program, params);
                (site, Work::Desire(Hook { function: desire.clone(), site, params }), Some(params), "")
            }
            EntryKind::Inline(desire) => {
                let hook = self.hook(desire, &site_name);
                (hook.site, Work::Desire(hook), None, "function")
            }
            EntryKind::Stack(kind, _) => {
                let site = self.site(&site_name, None, definition.target.as_ref());
                (site, Work::Stack(*kind, Vec::new()), None, kind.name())
            }
        };
        entries.push(Entry {
            name: definition.name.clone(),
            label: definition.name.as_deref().unwrap_or(unnamed_label).into(),
            depth,
            place: definition.place.clone(),
            site,
            scope: Scope::of_entry(&key),
            weight: definition.weight,
            weight_place: None,
            weight_variation: None,
            speed: definition.speed,
            target: definition.target.clone().map(|function| Hook { function, site, params: self.params }),
            work,
            params,
        });
        if let EntryKind::Stack(kind, inner) = &definition.kind {
            let mut indices = Vec::new();
            for definition in inner {
                indices.push(entries.len());
                self.add_entry(entries, definition, within, depth + 1);
            }
            entries[index].work = Work::Stack(*kind, indices);
        }
    }

    /// A function that is given the brain's params.
    fn hook(&mut self, function: &Function, site_name: &str) -> Hook {
        let site = self.site(site_name, None, Some(function));
        Hook { function: function.clone(), site, params: self.params }
    }

    fn site(&mut self, name: &str, recipe: Option<&Arc<str>>, function: Option<&Function>) -> usize {
        *self.sites.entry(format!("{}/{name}", self.script)).or_insert_with_key(|key| {
            self.program.sites.push(Site {
                key: key.clone(),
                account: recipe.cloned().unwrap_or_else(|| key.as_str().into()),
                script: self.script.clone(),
                place: function.and_then(|function| function.place.clone()),
            });
            self.program.sites.len() - 1
        })
    }
}
