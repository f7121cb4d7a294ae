//! Reads the tables that scripts return into [`definitions`](super::definitions).

use std::collections::{BTreeMap, BTreeSet};

use mlua::{Function, Lua, Table, Value as LuaValue};

use super::definitions::{
    Action, Brain, Catalogue, Desire, EntryDefinition, Param, Reactions, Recipe, ScriptFunction, State,
};
use super::fields::{Fields, describe};
use super::host::Host;
use super::modules::{Made, Modules};
use crate::pack::{Diagnostic, Diagnostics, Limits, Place, suggestion};

const ENTRY_KEYS: [&str; 4] = ["name", "weight", "speed", "target"];

struct Reader<'a> {
    modules: &'a Modules,
    limits: &'a Limits,
    found: &'a mut Diagnostics,
    catalogue: Catalogue,
    functions: Vec<Function>,
    /// In the brain being read.
    entries: usize,
}

/// Runs every script. Returns what they define, and their functions by number.
pub(super) fn read_scripts(
    lua: &Lua,
    modules: &Modules,
    host: &Host,
    limits: &Limits,
    found: &mut Diagnostics,
) -> (Catalogue, Vec<Function>) {
    let mut values = BTreeMap::new();
    for name in modules.scripts.keys() {
        values.insert(name.as_str(), found.keep(modules.load(lua, name)));
    }
    let mut reader =
        Reader { modules, limits, found, catalogue: Catalogue::default(), functions: Vec::new(), entries: 0 };
    let under = |folder| {
        values.iter().filter_map(move |(path, value)| Some((path.strip_prefix(folder)?, *path, value)))
    };
    for (name, path, value) in under("recipes/") {
        let recipe = value.as_ref().map(|value| reader.recipe(path, value));
        reader.catalogue.recipes.insert(name.into(), recipe.and_then(|recipe| reader.found.keep(recipe)));
    }
    for (index, recipe) in host.recipes.iter().enumerate() {
        let (doc, params) = ("Written in Rust.".into(), recipe.params.clone());
        reader
            .catalogue
            .recipes
            .insert(recipe.name.clone(), Some(Recipe { doc, params, desire: Desire::Host(index) }));
    }
    for (name, path, value) in under("brains/") {
        let faults = reader.found.len();
        let brain = value.as_ref().map(|value| reader.brain(path, value));
        let brain = brain.and_then(|brain| reader.found.keep(brain)).flatten();
        reader.catalogue.brains.insert(name.into(), brain.filter(|_| reader.found.len() == faults));
    }
    (reader.catalogue, reader.functions)
}

impl Reader<'_> {
    /// The table that the script at `path` returned, if `made` made it, and the script's opening comment.
    fn returned(&self, path: &str, value: &LuaValue, made: Made) -> Result<(Fields, String), Diagnostic> {
        let file = &self.modules.scripts[path];
        let comment = file.text.lines().map_while(|line| line.strip_prefix("-- "));
        let doc = comment.map(str::trim).collect::<Vec<_>>().join(" ");
        let maker = value.as_table().and_then(|table| Some((table, self.modules.maker(table)?)));
        let found = match maker {
            Some((table, (kind, place))) if kind == made => return Ok((Fields::new(table, place)?, doc)),
            Some((_, (kind, _))) => format!("a {}", kind.name()),
            None => describe(value).into(),
        };
        let last_return =
            file.text.lines().collect::<Vec<_>>().iter().rposition(|line| line.starts_with("return"));
        let name = made.name();
        Err(Place::line(file, last_return.map_or(usize::MAX, |line| line + 1)).error(
            format!("a script in `{name}s/` must return a {name}, not {found}"),
            format!("write `return {name} {{ … }}`"),
        ))
    }

    fn number_function(&mut self, function: &Function, near: &Place) -> ScriptFunction {
        let info = function.info();
        let file = info.source.and_then(|source| self.modules.scripts.get(source.strip_prefix('@')?));
        let place =
            file.zip(info.line_defined).map_or_else(|| near.clone(), |(file, line)| Place::line(file, line));
        self.functions.push(function.clone());
        ScriptFunction { number: self.functions.len() - 1, place }
    }

    fn function(&mut self, fields: &Fields, key: &str) -> Result<Option<ScriptFunction>, Diagnostic> {
        let function = fields.read(key, "a function", |value| value.as_function().cloned())?;
        Ok(function.map(|function| self.number_function(&function, &fields.place)))
    }

    fn params(&self, owner: &Fields) -> Result<Vec<Param>, Diagnostic> {
        let Some(fields) = owner.table("params")? else { return Ok(Vec::new()) };
        fields.refuse_items("`params`")?;
        let read = |(name, value): (&String, &LuaValue)| {
            let place = fields.place_of(name);
            match value.as_table().and_then(|table| Some((table, self.modules.maker(table)?))) {
                Some((table, (Made::Param, place))) => described_param(name, &Fields::new(table, place)?),
                _ => Ok(Param::new(name, Fields::plain_value(name, value, &place)?)),
            }
        };
        fields.named.iter().map(read).collect()
    }

    fn recipe(&mut self, path: &str, value: &LuaValue) -> Result<Recipe, Diagnostic> {
        let (fields, doc) = self.returned(path, value, Made::Recipe)?;
        fields.allow("a recipe", &["params", "desire"])?;
        let desire = self.function(&fields, "desire")?;
        let desire = desire.ok_or_else(|| fields.place.error("a recipe needs a `desire` function", ""))?;
        Ok(Recipe { doc, params: self.params(&fields)?, desire: Desire::Script(desire) })
    }

    /// `None` if it uses a recipe whose own error has been reported.
    fn brain(&mut self, path: &str, value: &LuaValue) -> Result<Option<Brain>, Diagnostic> {
        let (fields, doc) = self.returned(path, value, Made::Brain)?;
        fields.allow("a brain", &["params", "start", "states", "steer", "think", "on", "enter", "exit"])?;
        self.entries = 0;
        let mut states = Vec::new();
        if let Some(listed) = fields.table("states")? {
            if let Some(key) =
                ["steer", "enter", "exit"].into_iter().find(|&key| fields.named.contains_key(key))
            {
                let message = format!("a brain with `states` cannot have its own `{key}`");
                return Err(fields.place_of(key).error(message, "move it into a state"));
            }
            listed.refuse_items("`states`")?;
            for name in listed.named.keys() {
                let state = listed.table(name).and_then(|state| {
                    let Some(state) = state else { return Ok(None) };
                    state.allow("a state", &["steer", "think", "on", "enter", "exit"])?;
                    let reactions = self.reactions(&state)?;
                    Ok(self.state(name, &state)?.map(|state| State { reactions, ..state }))
                });
                states.push(self.found.keep(state).flatten());
            }
        } else {
            states.push(self.state(Brain::ONLY_STATE, &fields)?);
        }
        let (params, reactions) = (self.params(&fields)?, self.reactions(&fields)?);
        let Some(states) = states.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
        let names = || states.iter().map(|state| &*state.name);
        let start = match fields.text("start")? {
            Some(start) => names().position(|name| name == start).ok_or_else(|| {
                let place = fields.place_of("start").find(&start);
                place.error(format!("there is no state `{start}` to start in"), suggestion(&start, names()))
            })?,
            None if states.len() == 1 => 0,
            None => {
                return Err(fields.place.error("the brain needs `start`, naming one of its `states`", ""));
            }
        };
        Ok(Some(Brain { doc, params, states, start, reactions }))
    }

    fn reactions(&mut self, fields: &Fields) -> Result<Reactions, Diagnostic> {
        let mut reactions = Reactions { think: self.function(fields, "think")?, on: Vec::new() };
        if let Some(handlers) = fields.table("on")? {
            handlers.refuse_items("`on`")?;
            for name in handlers.named.keys() {
                reactions.on.extend(self.function(&handlers, name)?.map(|handler| (name.clone(), handler)));
            }
        }
        Ok(reactions)
    }

    fn state(&mut self, name: &str, fields: &Fields) -> Result<Option<State>, Diagnostic> {
        let (enter, exit) = (self.function(fields, "enter")?, self.function(fields, "exit")?);
        let mut state = State { name: name.into(), enter, exit, ..State::default() };
        if let Some(steer) = fields.named.get("steer") {
            state.steer = self.entry(steer, &fields.place_of("steer"), 0)?;
            let Some(steer) = &state.steer else { return Ok(None) };
            refuse_repeats(steer, &mut BTreeSet::new(), &fields.place)?;
        }
        Ok(Some(state))
    }

    /// `None` if it, or an entry in it, has an error that has been reported.
    fn entry(
        &mut self,
        value: &LuaValue,
        near: &Place,
        depth: usize,
    ) -> Result<Option<EntryDefinition>, Diagnostic> {
        self.entries += 1;
        if depth > self.limits.nesting * 2 {
            return Err(
                near.error(format!("stacks are nested past the limit of {}", self.limits.nesting), "")
            );
        }
        if self.entries > self.limits.entries {
            return Err(
                near.error(format!("the brain is over the limit of {} entries", self.limits.entries), "")
            );
        }
        match value {
            LuaValue::String(name) => {
                let name = name.to_string_lossy();
                let place = near.find(&name);
                let Some(recipe) = self.catalogue.recipes.get(&name) else {
                    let hint = suggestion(&name, self.catalogue.recipes.keys());
                    return Err(place.error(format!("there is no recipe `{name}`"), hint));
                };
                Ok(recipe.as_ref().map(|recipe| EntryDefinition::of_recipe(&name, recipe, Some(place))))
            }
            LuaValue::Function(function) => {
                let function = self.number_function(function, near);
                Ok(Some(EntryDefinition::new(Action::Inline(function.clone()), Some(function.place))))
            }
            LuaValue::Table(table) => match self.modules.maker(table) {
                Some((Made::Stack(kind), place)) => self.stack(kind, table, place, depth + 2),
                Some((made, _)) => Err(near.error(
                    format!("an entry cannot be a {}", made.name()),
                    "name a recipe in quotes, or give a function",
                )),
                None => self.wrapped(&Fields::new(table, near.clone())?, depth + 1),
            },
            _ => Err(near.error(
                format!("an entry cannot be {}", describe(value)),
                "give a recipe's name, a function or a stack",
            )),
        }
    }

    fn stack(
        &mut self,
        kind: crate::motion::StackKind,
        table: &Table,
        place: Place,
        depth: usize,
    ) -> Result<Option<EntryDefinition>, Diagnostic> {
        let fields = Fields::new(table, place.clone())?;
        if let Some(key) = fields.named.keys().next() {
            let hint = format!("put a table round the stack: `{{ {} {{ … }}, {key} = … }}`", kind.name());
            return Err(fields.place_of(key).error(format!("a stack takes only entries, not `{key}`"), hint));
        }
        let mut entries = Vec::new();
        for item in &fields.items {
            let entry = self.entry(item, &place, depth);
            if self.entries > self.limits.entries {
                return entry;
            }
            entries.push(self.found.keep(entry).flatten());
        }
        let entries: Option<_> = entries.into_iter().collect();
        Ok(entries.map(|entries| EntryDefinition::new(Action::Stack(kind, entries), Some(place))))
    }

    /// A table around an entry.
    fn wrapped(&mut self, fields: &Fields, depth: usize) -> Result<Option<EntryDefinition>, Diagnostic> {
        let [inner] = fields.items.as_slice() else {
            let message =
                format!("an entry's table holds one recipe, function or stack, not {}", fields.items.len());
            return Err(fields.place.error(message, "for several, use a stack such as `blend { … }`"));
        };
        let Some(mut entry) = self.entry(inner, &fields.place, depth - usize::from(self.is_stack(inner)))?
        else {
            return Ok(None);
        };
        let subject = entry.name.as_ref().map_or("the entry".into(), |name| format!("`{name}`"));
        entry.name = fields.text("name")?.or(entry.name);
        entry.weight = fields.amount("weight")?.unwrap_or(entry.weight);
        entry.speed = fields.amount("speed")?.unwrap_or(entry.speed);
        entry.target = self.function(fields, "target")?.or(entry.target);
        let params =
            if let Action::Recipe(_, params) = &mut entry.action { params.as_mut_slice() } else { &mut [] };
        for (key, value) in fields.named.iter().filter(|(key, _)| !ENTRY_KEYS.contains(&key.as_str())) {
            let place = entry.place.as_ref().unwrap_or(&fields.place).find(key);
            let set = match params.iter_mut().find(|param| param.name == *key) {
                Some(param) => param.set(Fields::plain_value(key, value, &place)?, &place),
                None => {
                    let hint =
                        suggestion(key, params.iter().map(|param| param.name.as_str()).chain(ENTRY_KEYS));
                    Err(place.error(format!("{subject} has no param `{key}`"), hint))
                }
            };
            if !place.file.is_built_in() {
                set?;
            }
        }
        Ok(Some(entry))
    }

    fn is_stack(&self, value: &LuaValue) -> bool {
        value.as_table().is_some_and(|table| self.modules.maker(table).is_some())
    }
}

fn described_param(name: &str, fields: &Fields) -> Result<Param, Diagnostic> {
    let default = match (fields.items.as_slice(), fields.named.get("default")) {
        ([default], None) | ([], Some(default)) => Fields::plain_value(name, default, &fields.place)?,
        _ => return Err(fields.place.error("a param needs one default, as in `param { 5, min = 0 }`", "")),
    };
    fields.allow_keys("a param", &["default", "min", "max", "doc"])?;
    let mut param = Param::new(name, default.clone());
    param.min = fields.number("min")?.unwrap_or(param.min);
    param.max = fields.number("max")?.unwrap_or(param.max);
    param.doc = fields.text("doc")?.unwrap_or_default().into();
    param.set(default, &fields.place)?;
    Ok(param)
}

fn refuse_repeats<'a>(
    entry: &'a EntryDefinition,
    seen: &mut BTreeSet<&'a str>,
    near: &Place,
) -> Result<(), Diagnostic> {
    if let Some(name) = entry.name.as_deref().filter(|&name| !seen.insert(name)) {
        let message = format!("two entries in one state are named `{name}`");
        return Err(entry.place.as_ref().unwrap_or(near).error(message, "give one its own `name = \"…\"`"));
    }
    match &entry.action {
        Action::Stack(_, entries) => entries.iter().try_for_each(|entry| refuse_repeats(entry, seen, near)),
        _ => Ok(()),
    }
}
