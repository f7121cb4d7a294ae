//! One table of a definition, laid out on the stack in a fixed order and without running any Lua.

use std::collections::BTreeMap;

use crate::agents::Value;
use crate::luau::ffi::{Cursor, Peek, Slot, Stack};
use crate::luau::source::Writing;
use crate::pack::{Diagnostic, Name, Place, suggestion};

/// More than any definition needs.
const MOST_KEYS: usize = 4096;
const LONGEST_PARAM: usize = 4096;

pub(super) struct Fields {
    pub writing: Writing,
    pub items: Vec<Slot>,
    pub named: BTreeMap<String, Slot>,
}

impl Fields {
    /// The slots are good until the stack is cut back.
    pub fn of(stack: &mut Stack, table: Slot, writing: Writing) -> Result<Self, Diagnostic> {
        let place = &writing.place;
        let (mut items, mut named) = (BTreeMap::new(), BTreeMap::new());
        let mut cursor = Cursor::default();
        while let Some((key, value)) = stack.push_pair(table, &mut cursor) {
            if items.len() + named.len() == MOST_KEYS {
                return Err(place.error(format!("a table is over the limit of {MOST_KEYS} keys"), ""));
            }
            match stack.get(key) {
                Peek::Text(name) if name.len() <= LONGEST_PARAM => {
                    named.insert(String::from_utf8_lossy(name).into(), value)
                }
                Peek::Text(_) => {
                    return Err(place.error(format!("a key is over the limit of {LONGEST_PARAM} bytes"), ""));
                }
                Peek::Number(index) if index.fract() == 0.0 => items.insert(index as i64, value),
                other => return Err(place.error(format!("a key here cannot be {}", other.describe()), "")),
            };
        }
        if !items.keys().copied().eq(1..=items.len() as i64) {
            return Err(place.error("the list has a nil in it", "is a name misspelt, or missing its quotes?"));
        }
        Ok(Self { writing, items: items.into_values().collect(), named })
    }

    pub fn place(&self) -> &Place {
        &self.writing.place
    }

    pub fn has(&self, key: &str) -> bool {
        self.named.contains_key(key)
    }

    pub fn refuse_items(&self, stack: &Stack, what: &str) -> Result<(), Diagnostic> {
        match self.items.first().zip(self.writing.items().next()) {
            Some((&item, writing)) => {
                let message = format!("{what} has {} with no name", stack.get(item).describe());
                Err(writing.place.error(message, "write `name = …`"))
            }
            None => Ok(()),
        }
    }

    pub fn allow_keys(&self, what: &str, keys: &[&str]) -> Result<(), Diagnostic> {
        match self.named.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(key) => Err(self
                .writing
                .key(key)
                .error(format!("{what} has no field `{key}`"), suggestion(key, keys))),
            None => Ok(()),
        }
    }

    /// Refuses everything but `keys`.
    pub fn allow(&self, stack: &Stack, what: &str, keys: &[&str]) -> Result<(), Diagnostic> {
        self.allow_keys(what, keys)?;
        self.refuse_items(stack, what)
    }

    /// Returns the field `key`, if there is one. It is an error if `convert` does not take it.
    pub fn read<T>(
        &self,
        stack: &Stack,
        key: &str,
        wanted: &str,
        convert: impl FnOnce(Peek, Slot) -> Option<T>,
    ) -> Result<Option<T>, Diagnostic> {
        let Some(&slot) = self.named.get(key) else { return Ok(None) };
        convert(stack.get(slot), slot).map(Some).ok_or_else(|| {
            let found =
                stack.number(slot).map_or(stack.get(slot).describe().into(), |number| number.to_string());
            self.writing.key(key).error(format!("`{key}` must be {wanted}, not {found}"), "")
        })
    }

    pub fn table(&self, stack: &mut Stack, key: &str) -> Result<Option<Self>, Diagnostic> {
        let table = self.read(stack, key, "a table", |value, slot| (value == Peek::Table).then_some(slot))?;
        table.map(|table| Self::of(stack, table, self.writing.value(key))).transpose()
    }

    pub fn text(&self, stack: &Stack, key: &str) -> Result<Option<String>, Diagnostic> {
        self.read(stack, key, "a string", |value, _| match value {
            Peek::Text(text) => Some(String::from_utf8_lossy(&text[..text.len().min(LONGEST_PARAM)]).into()),
            _ => None,
        })
    }

    /// Reads a string that names something, with its place for when that is not found.
    pub fn name(&self, stack: &Stack, key: &str) -> Result<Option<Name>, Diagnostic> {
        Ok(self.text(stack, key)?.map(|name| Name {
            key: name,
            place: self.writing.value(key).place,
            value: (),
        }))
    }

    pub fn number(&self, stack: &Stack, key: &str) -> Result<Option<f64>, Diagnostic> {
        self.read(stack, key, "a number", |_, slot| stack.number(slot).filter(|number| !number.is_nan()))
    }

    pub fn amount(&self, stack: &Stack, key: &str) -> Result<Option<f32>, Diagnostic> {
        let in_range = |_: Peek, slot| stack.number(slot).filter(|number| (0.0..=1e9).contains(number));
        Ok(self.read(stack, key, "a number from 0 to 1e9", in_range)?.map(|number| number as f32))
    }
}

/// Reads what a param may be.
pub(super) fn param_value(value: Peek, name: &str, place: &Place) -> Result<Value, Diagnostic> {
    match value {
        Peek::Boolean(flag) => Ok(flag.into()),
        Peek::Number(number) if !number.is_nan() => Ok(number.into()),
        Peek::Vector(vector) if !vector.is_nan() => Ok(vector.into()),
        Peek::Text(text) if text.len() <= LONGEST_PARAM => {
            Ok(String::from_utf8_lossy(text).into_owned().into())
        }
        _ => Err(place.error(
            format!("the param `{name}` must be a number, a boolean, a short string or a vector"),
            "for a range and a doc, write `param { 5, min = 0, doc = \"…\" }`",
        )),
    }
}
