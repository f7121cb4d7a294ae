//! Joins each behaviour to its script, making a role of each state.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::bound::{Behaviour, Entry, Hook, Program, Quantity, Role, Site, Work};
use super::definitions::{
    Brain, Catalogue, Choice, Ending, EntryDefinition, EntryKind, Function, QuantityDefinition,
    StateDefinition,
};
use super::param::{Param, ParamTable};
use super::tune::tune;
use crate::agents::Scope;
use crate::pack::{Diagnostic, Diagnostics, Lineage, Look, Name, Place, suggestion};
use crate::space::BehaviourAccess;

/// All roles together may have this many entries. Many behaviours of one vast brain would otherwise fill memory.
const MOST_ENTRIES: usize = 200_000;

pub(crate) fn bind(catalogue: &Catalogue, lineages: &[Lineage], found: &mut Diagnostics) -> Program {
    let mut program = Program::default();
    let (mut sites, mut first_kins) = (HashMap::new(), HashMap::new());
    for lineage in lineages {
        let behaviour = program.behaviours.len() as u32;
        let script = lineage.files.iter().rev().find_map(|file| file.script.as_ref());
        if let Some(script) = script {
            if is_spot(lineage) {
                found.push(
                    script.place.error("a spot has no script", "add `spot: false`, or extend something else"),
                );
            }
            let Some(brain) = found.keep(look_up(catalogue, script)).flatten() else { continue };
            let params = add_table(&mut program, &brain.params);
            let name = script.key.as_str().into();
            let first_kin = *first_kins.entry(&script.key).or_insert(program.roles.len() as u32);
            Binder {
                program: &mut program,
                sites: &mut sites,
                behaviour,
                first_kin,
                script: name,
                params,
                sub_brain_params: HashMap::new(),
            }
            .add_brain(lineage, &brain);
        } else {
            add_without_script(&mut program, lineage);
        }
        if lineage.names.contains(&lineage.name) {
            program.spawnable.insert(lineage.name.as_str().into(), behaviour);
        }
        add_tags(&mut program, behaviour, lineage);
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

/// `program` with the numbers of some of its behaviours laid on again. Their `lineages` must have every file
/// that they had, and name no other script.
pub(crate) fn rebind(program: &Program, lineages: &[Lineage], found: &mut Diagnostics) -> Program {
    let mut program = program.clone();
    for lineage in lineages {
        let Some(behaviour) = program.behaviour_named(&lineage.name) else { continue };
        program.behaviours[behaviour as usize].behaviour_access = Arc::new(behaviour_access(lineage));
        tune(&mut program, behaviour, lineage, found);
    }
    program
}

/// Returns `None` if the script's own error has been reported.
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

fn is_spot(lineage: &Lineage) -> bool {
    lineage.files.iter().rev().find_map(|file| file.spot).unwrap_or_default()
}

fn add_without_script(program: &mut Program, lineage: &Lineage) {
    let role = program.roles.len() as u32;
    let behaviour = program.behaviours.len() as u32;
    program.roles.push(Role { behaviour, chain: vec![role], steered_by: role, kin: role, ..Role::default() });
    let params = add_table(program, &[]);
    let is_spot = is_spot(lineage);
    let mut behaviour = Behaviour { params, roles: role..role + 1, is_spot, ..without_brain(lineage) };
    if is_spot {
        behaviour.vehicle.radius = 0.0;
    }
    program.behaviours.push(behaviour);
}

fn without_brain(lineage: &Lineage) -> Behaviour {
    let team = lineage.files.iter().rev().find_map(|file| file.team.as_deref());
    Behaviour {
        name: lineage.name.as_str().into(),
        file: lineage.file.clone(),
        files: lineage.files.iter().map(|it| it.name.clone()).collect(),
        ancestry: lineage.names.clone(),
        team: team.unwrap_or(&lineage.name).into(),
        look: lineage.files.iter().fold(Look::default(), |parent, file| file.look.or(parent)),
        public: lineage.files.iter().flat_map(|file| &file.public).cloned().collect(),
        behaviour_access: Arc::new(behaviour_access(lineage)),
        ..Behaviour::default()
    }
}

fn tags_of(lineage: &Lineage) -> impl Iterator<Item = &String> {
    lineage.names.iter().chain(lineage.files.iter().flat_map(|file| &file.tags))
}

fn behaviour_access(lineage: &Lineage) -> BehaviourAccess {
    let costs = lineage.files.iter().flat_map(|file| &file.costs);
    BehaviourAccess {
        tags: tags_of(lineage).map(|tag| tag.as_str().into()).collect(),
        costs: costs.map(|cost| (cost.key.as_str().into(), cost.value)).collect(),
    }
}

fn add_tags(program: &mut Program, behaviour: u32, lineage: &Lineage) {
    for name in tags_of(lineage) {
        program.tags.entry(name.as_bytes().into()).or_default().add(behaviour);
    }
}

fn needs_thought(role: &Role) -> bool {
    [&role.enter, &role.exit, &role.think].iter().any(|hooks| !hooks.is_empty())
        || role.done.is_some()
        || role.otherwise.is_some()
        || role.claim.is_some()
        || !role.on.is_empty()
        || role.lasts.is_some()
        || role.cooldown.is_some()
        || role.is_scored_parent()
}

/// Adds one behaviour that has a script.
struct Binder<'a> {
    program: &'a mut Program,
    /// This maps a site's key to its number. Behaviours of one brain share their sites.
    sites: &'a mut HashMap<String, usize>,
    behaviour: u32,
    /// The root of the first behaviour that has this brain.
    first_kin: u32,
    script: Arc<str>,
    /// The table of the brain's own params.
    params: usize,
    /// These are the tables of its sub-brains, by the names of their states.
    sub_brain_params: HashMap<Arc<str>, usize>,
}

impl Binder<'_> {
    fn add_brain(&mut self, lineage: &Lineage, brain: &Brain) {
        let first = self.program.roles.len() as u32;
        for state in &brain.states {
            let role = self.role(state, first);
            self.program.roles.push(role);
        }
        let roles = &self.program.roles[first as usize..];
        let states = brain.state_names().map(|name| name.as_bytes().into()).zip(first + 1..).collect();
        self.program.behaviours.push(Behaviour {
            script: Some(self.script.to_string()),
            params: self.params,
            roles: first..self.program.roles.len() as u32,
            states,
            // Besides its root, any brain has one state. The game may send it to another.
            thinks: roles.len() > 2 || roles.iter().any(needs_thought),
            claims: roles.iter().any(|role| role.claim.is_some()),
            ..without_brain(lineage)
        });
    }

    /// Returns the next role. The behaviour's root is the role `first`.
    fn role(&mut self, state: &StateDefinition, first: u32) -> Role {
        let index = self.program.roles.len() as u32;
        let parent = state.parent.map(|parent| self.program.role(first + parent));
        let mut chain = parent.map_or(Vec::new(), |parent| parent.chain.clone());
        let is_in_timed_state = chain.iter().any(|&outer| self.program.role(outer).lasts.is_some());
        let steered_by = parent.filter(|_| state.steer.is_none()).map_or(index, |parent| parent.steered_by);
        let within = if state.parent.is_some() { format!("{}.", state.name) } else { String::new() };

        let sub_brain =
            state.sub_brain.as_ref().map(|it| (it.name.clone(), add_table(self.program, &it.params)));
        self.sub_brain_params.extend(sub_brain.as_ref().map(|&(_, table)| (state.name.clone(), table)));
        let inner_stickiness = state.sub_brain.as_ref().and_then(|it| it.stickiness.as_ref());

        let mut entries = Vec::new();
        if let Some(steer) = &state.steer {
            self.add_entry(&mut entries, steer, &within, 0);
            self.separate_scopes(&mut entries, &chain);
        }
        chain.push(index);
        let [enter, exit, think] = [(&state.enter, "enter"), (&state.exit, "exit"), (&state.think, "think")]
            .map(|(functions, name)| self.hooks(functions.iter(), &format!("{within}{name}")));
        let claim = self.hooks(state.claim.iter(), &format!("{within}claim")).pop();
        let done = state.done.as_ref().map(|done| match done {
            Ending::Arrival => Ending::Arrival,
            Ending::Test(function) => Ending::Test(self.hook(function, &format!("{within}done()"))),
        });
        let mut on = Vec::new();
        for handlers in state.on.chunk_by(|a, b| a.0 == b.0) {
            let name = &handlers[0].0;
            let hooks = self.hooks(handlers.iter().map(|it| &it.1), &format!("{within}on.{name}"));
            on.extend(hooks.into_iter().map(|hook| (name.clone(), hook)));
        }
        let [lasts, cooldown, score, stickiness] = [
            (state.lasts.as_ref(), "lasts"),
            (state.cooldown.as_ref(), "cooldown"),
            (state.score.as_ref(), "score"),
            (state.stickiness.as_ref().or(inner_stickiness), "stickiness"),
        ]
        .map(|(quantity, name)| {
            quantity.map(|quantity| self.quantity(quantity, &format!("{within}{name}()")))
        });
        let hooks = enter.iter().chain(&exit).chain(&claim).chain(on.iter().map(|(_, hook)| hook));
        let computed = [&lasts, &cooldown, &stickiness].into_iter().filter_map(|quantity| match quantity {
            Some(Quantity::Computed(hook)) => Some(hook),
            _ => None,
        });
        hooks.chain(computed).for_each(|hook| self.program.sites[hook.site].is_solitary = true);
        Role {
            behaviour: self.behaviour,
            state: Some(state.name.clone()),
            chain,
            children: state.children.iter().map(|child| first + child).collect(),
            choice: match state.choice {
                Choice::Start(start) => Choice::Start(first + start),
                Choice::Score { start } => Choice::Score { start: start.map(|start| first + start) },
                other => other,
            },
            is_restless: is_in_timed_state || lasts.is_some() || !state.children.is_empty(),
            next: state.next.map(|next| first + next),
            otherwise: state.otherwise.map(|otherwise| first + otherwise),
            resumes: state.resumes,
            score_factor: 1.0,
            score_variation: None,
            steered_by,
            kin: self.first_kin + (index - first),
            entries,
            enter,
            exit,
            think,
            on,
            lasts,
            done,
            cooldown,
            score,
            stickiness,
            claim,
            sub_brain,
        }
    }

    /// An entry must not share its `own` with one of the same name in an `outer` state.
    fn separate_scopes(&self, entries: &mut [Entry], outer: &[u32]) {
        let outer_entries = outer.iter().flat_map(|&role| &self.program.role(role).entries);
        let taken: HashSet<_> = outer_entries.map(|entry| entry.scope.0).collect();
        for entry in entries.iter_mut().filter(|entry| taken.contains(&entry.scope.0)) {
            entry.scope = Scope::of_entry(&self.program.sites[entry.site].key);
        }
    }

    fn quantity(&mut self, definition: &QuantityDefinition, site_name: &str) -> Quantity {
        match definition {
            QuantityDefinition::Fixed(number, place) => {
                Quantity::Fixed { number: *number, site: self.site(site_name, None, Some(place)) }
            }
            QuantityDefinition::Computed(function) => Quantity::Computed(self.hook(function, site_name)),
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
                let site = self.site(&site_name, Some(name), desire.place.as_ref());
                let params = add_table(self.program, params);
                (site, Work::Desire(self.hook_at(site, desire, params)), Some(params), "")
            }
            EntryKind::Inline(desire) => {
                let hook = self.hook(desire, &site_name);
                (hook.site, Work::Desire(hook), None, "function")
            }
            EntryKind::Stack(kind, _) => {
                let site = self.site(
                    &site_name,
                    None,
                    definition.target.as_ref().and_then(|target| target.place.as_ref()),
                );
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
            target: definition
                .target
                .as_ref()
                .map(|function| self.hook_at(site, function, self.params_of(function))),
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

    /// Returns the hooks that share a `name`. The last keeps that, and the others are numbered back from it.
    fn hooks<'f>(&mut self, functions: impl ExactSizeIterator<Item = &'f Function>, name: &str) -> Vec<Hook> {
        let numbers = (1..functions.len() + 1).rev();
        let site_name = |number| if number == 1 { format!("{name}()") } else { format!("{name}#{number}()") };
        functions.zip(numbers).map(|(function, number)| self.hook(function, &site_name(number))).collect()
    }

    /// Returns a function that is given the brain's params.
    fn hook(&mut self, function: &Function, site_name: &str) -> Hook {
        let site = self.site(site_name, None, function.place.as_ref());
        self.hook_at(site, function, self.params_of(function))
    }

    fn params_of(&self, function: &Function) -> usize {
        function
            .graft
            .as_ref()
            .and_then(|graft| self.sub_brain_params.get(&graft.state))
            .copied()
            .unwrap_or(self.params)
    }

    fn hook_at(&mut self, site: usize, function: &Function, params: usize) -> Hook {
        let Site { functions: known, graft, .. } = &mut self.program.sites[site];
        graft.clone_from(&function.graft);
        if known.iter().all(|known| known.code != function.code) {
            known.push(function.clone());
        }
        Hook { function: function.clone(), site, params }
    }

    fn site(&mut self, name: &str, recipe: Option<&Arc<str>>, place: Option<&Place>) -> usize {
        *self.sites.entry(format!("{}/{name}", self.script)).or_insert_with_key(|key| {
            self.program.sites.push(Site {
                key: key.clone(),
                account: recipe.cloned().unwrap_or_else(|| key.as_str().into()),
                script: self.script.clone(),
                place: place.cloned(),
                functions: Vec::new(),
                is_solitary: false,
                graft: None,
            });
            self.program.sites.len() - 1
        })
    }
}
