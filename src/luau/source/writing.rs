//! Follows a definition's tables through the text, as they are read from the VM.

use std::collections::HashSet;
use std::sync::Arc;

use super::outline::WrittenField;
use super::script::Script;
use crate::pack::Place;

/// Where a value is written, as nearly as can be told. One that was computed has the place of
/// whatever holds it.
#[derive(Clone)]
pub(in crate::luau) struct Writing {
    script: Arc<Script>,
    pub place: Place,
    /// The table constructor that is written there, by where it begins.
    table: Option<usize>,
}

impl Writing {
    /// Returns the call of the constructor `name` that Luau says is on `line`. Of several there, it is the one that
    /// `expected` leads to.
    pub fn of_constructor(script: &Arc<Script>, line: usize, name: &str, expected: Option<&Self>) -> Self {
        let line = script.line(line);
        let calls = &script.outline.calls;
        let from = calls.partition_point(|call| call.name.start < line.span.start);
        let on_line = calls[from..].iter().take_while(|call| call.name.start < line.span.end);
        let mut named = on_line.filter(|call| script.text(&call.name) == name);
        let expected =
            expected.filter(|expected| Arc::ptr_eq(&expected.script, script)).and_then(|it| it.table);
        let call = named
            .clone()
            .find(|call| call.table.is_some() && call.table == expected)
            .or_else(|| named.next());
        Self { script: script.clone(), table: call.and_then(|call| call.table), place: line }
    }

    fn fields(&self) -> &[WrittenField] {
        self.table.and_then(|start| self.script.outline.tables.get(&start)).map_or(&[], Vec::as_slice)
    }

    /// A table that is not written here may be in a local. Then a key that the file has only once is its.
    fn field(&self, name: &str) -> Option<&WrittenField> {
        let is_named =
            |field: &&WrittenField| field.key.as_ref().is_some_and(|key| self.script.text(key) == name);
        if self.table.is_some() {
            return self.fields().iter().rfind(is_named);
        }
        let mut everywhere = self.script.outline.tables.values().flatten().filter(is_named);
        everywhere.next().filter(|_| everywhere.next().is_none())
    }

    fn of_field(&self, field: Option<&WrittenField>) -> Self {
        Self {
            script: self.script.clone(),
            place: field.map_or_else(|| self.place.clone(), |field| self.script.place(&field.value)),
            table: field.and_then(|field| field.table),
        }
    }

    pub fn key(&self, name: &str) -> Place {
        let key = self.field(name).and_then(|field| field.key.as_ref());
        key.map_or_else(|| self.place.clone(), |key| self.script.place(key))
    }

    pub fn value(&self, name: &str) -> Self {
        self.of_field(self.field(name))
    }

    /// Returns each key that is written again, and where.
    pub fn repeated_keys(&self) -> impl Iterator<Item = (&str, Place)> {
        let mut seen = HashSet::new();
        let keys = self.fields().iter().filter_map(|field| field.key.as_ref());
        keys.filter(move |key| !seen.insert(self.script.text(key)))
            .map(|key| (self.script.text(key), self.script.place(key)))
    }

    /// Returns one for each item of the list, without end.
    pub fn items(&self) -> impl Iterator<Item = Self> {
        let written = self.fields().iter().filter(|field| field.key.is_none()).map(Some);
        written.chain(std::iter::repeat(None)).map(|field| self.of_field(field))
    }
}
