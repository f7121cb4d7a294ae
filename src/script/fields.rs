use std::collections::BTreeMap;

use glam::Vec3;
use mlua::{Table, Value as LuaValue};

use crate::crowd::Value;
use crate::pack::{Diagnostic, Place, suggestion};

pub(super) fn describe(value: &LuaValue) -> &'static str {
    match value {
        LuaValue::Nil => "nil",
        LuaValue::Boolean(_) => "a boolean",
        LuaValue::Integer(_) | LuaValue::Number(_) => "a number",
        LuaValue::Vector(_) => "a vector",
        LuaValue::String(_) => "a string",
        LuaValue::Table(_) => "a table",
        _ => "a function",
    }
}

fn number(value: &LuaValue) -> Option<f64> {
    value.as_number().or(value.as_integer().map(|whole| whole as f64)).filter(|number| !number.is_nan())
}

/// A table from a script's definition, copied out in a fixed order and without running any Lua.
pub(super) struct Fields {
    /// Lua does not say where a key was written, so keys are looked for from here on.
    pub place: Place,
    pub items: Vec<LuaValue>,
    pub named: BTreeMap<String, LuaValue>,
}

impl Fields {
    /// More than any definition needs, and fewer than mlua has handles for.
    const MOST: usize = 4096;

    pub fn new(table: &Table, place: Place) -> Result<Self, Diagnostic> {
        let (mut items, mut named) = (BTreeMap::new(), BTreeMap::new());
        for (count, pair) in table.pairs::<LuaValue, LuaValue>().enumerate() {
            match pair.map_err(|error| place.error(error.to_string(), ""))? {
                _ if count == Self::MOST => {
                    return Err(place.error(format!("a table is over the limit of {} keys", Self::MOST), ""));
                }
                (LuaValue::String(key), value) => named.insert(key.to_string_lossy(), value),
                (LuaValue::Integer(index), value) => items.insert(index, value),
                (key, _) => return Err(place.error(format!("a key here cannot be {}", describe(&key)), "")),
            };
        }
        if !items.keys().copied().eq(1..=items.len() as mlua::Integer) {
            return Err(place.error("the list has a nil in it", "is a name misspelt, or missing its quotes?"));
        }
        Ok(Self { place, items: items.into_values().collect(), named })
    }

    pub fn place_of(&self, key: &str) -> Place {
        let assigned = self.place.find(&format!("{key} ="));
        if assigned == self.place { &self.place } else { &assigned }.find(key)
    }

    pub fn refuse_items(&self, what: &str) -> Result<(), Diagnostic> {
        match self.items.first() {
            Some(item) => Err(self
                .place
                .error(format!("{what} has {} with no name", describe(item)), "write `name = …`")),
            None => Ok(()),
        }
    }

    pub fn allow_keys(&self, what: &str, keys: &[&str]) -> Result<(), Diagnostic> {
        match self.named.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(key) => {
                Err(self.place_of(key).error(format!("{what} has no field `{key}`"), suggestion(key, keys)))
            }
            None => Ok(()),
        }
    }

    /// Refuses everything but `keys`.
    pub fn allow(&self, what: &str, keys: &[&str]) -> Result<(), Diagnostic> {
        self.allow_keys(what, keys).and(self.refuse_items(what))
    }

    pub fn read<T>(
        &self,
        key: &str,
        wanted: &str,
        convert: impl FnOnce(&LuaValue) -> Option<T>,
    ) -> Result<Option<T>, Diagnostic> {
        let Some(value) = self.named.get(key) else { return Ok(None) };
        let found = number(value).map_or(describe(value).into(), |number| number.to_string());
        let wrong = || self.place_of(key).error(format!("`{key}` must be {wanted}, not {found}"), "");
        convert(value).map(Some).ok_or_else(wrong)
    }

    pub fn table(&self, key: &str) -> Result<Option<Self>, Diagnostic> {
        let table = self.read(key, "a table", |value| value.as_table().cloned())?;
        table.map(|table| Self::new(&table, self.place_of(key))).transpose()
    }

    pub fn text(&self, key: &str) -> Result<Option<String>, Diagnostic> {
        self.read(key, "a string", |value| Some(value.as_string()?.to_string_lossy()))
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>, Diagnostic> {
        self.read(key, "a number", number)
    }

    pub fn amount(&self, key: &str) -> Result<Option<f32>, Diagnostic> {
        let in_range = |value: &LuaValue| number(value).filter(|number| (0.0..=1e9).contains(number));
        Ok(self.read(key, "a number from 0 to 1e9", in_range)?.map(|number| number as f32))
    }

    /// What a param may be.
    pub fn plain_value(name: &str, value: &LuaValue, place: &Place) -> Result<Value, Diagnostic> {
        let plain = match value {
            LuaValue::Boolean(flag) => Some((*flag).into()),
            LuaValue::String(text) if text.as_bytes().len() <= 4096 => Some(text.to_string_lossy().into()),
            LuaValue::Vector(v) => {
                Some(Vec3::new(v.x(), v.y(), v.z())).filter(|v| !v.is_nan()).map(Value::from)
            }
            _ => number(value).map(Value::from),
        };
        let message = format!("the param `{name}` must be a number, a boolean, a short string or a vector");
        plain.ok_or_else(|| {
            place.error(message, "for a range and a doc, write `param { 5, min = 0, doc = \"…\" }`")
        })
    }
}
