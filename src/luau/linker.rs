//! Copies out of a loaded VM all that its functions can reach and that cannot change.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ffi::{Cursor, Kept, Peek, Slot, Stack};
use super::sandbox::builtins;
use super::source::Sources;
use crate::compile::{Constant, Function, LONGEST_TEXT, Library, Linked, Table, reasons};

/// Tables and functions inside one another.
const DEEPEST: usize = 64;
/// At most this many values are copied from one table, and then from all of them.
const LARGEST_TABLE: usize = 10_000;
const MOST_VALUES: usize = 200_000;

pub(super) struct Linker<'a, 's> {
    stack: &'a mut Stack<'s>,
    sources: &'a Sources,
    library: Library,
    /// Tables and functions, by address.
    known: FxHashMap<usize, Constant>,
    depth: usize,
    values: usize,
}

impl<'a, 's> Linker<'a, 's> {
    pub fn new(stack: &'a mut Stack<'s>, sources: &'a Sources) -> Self {
        let mut known = FxHashMap::default();
        let globals = stack.push_globals();
        let world = stack.push_field(globals, c"world");
        known.insert(stack.address(world), Constant::World);
        for (library, name, builtin) in builtins() {
            let library = if library.is_empty() { globals } else { stack.push_value_of(globals, library) };
            let function = stack.push_value_of(library, name);
            known.insert(stack.address(function), Constant::Builtin(builtin));
            stack.truncate(globals);
        }
        stack.pop();
        Self { stack, sources, library: Library::default(), known, depth: 0, values: 0 }
    }

    /// Returns the function's place in the library. `None` if it is not a script's.
    pub fn link(&mut self, function: &Kept) -> Option<usize> {
        let slot = self.stack.push(function);
        let constant = self.constant(slot, false);
        self.stack.truncate(slot - 1);
        if let Constant::Function(index) = constant { Some(index) } else { None }
    }

    pub fn into_library(self) -> Library {
        self.library
    }

    /// `is_sealed` says that if this is a table, nothing changes it.
    fn constant(&mut self, slot: Slot, is_sealed: bool) -> Constant {
        self.values += 1;
        let is_table = match self.stack.get(slot) {
            Peek::Nil => return Constant::Nil,
            Peek::Boolean(truth) => return Constant::Truth(truth),
            Peek::Number(number) => return Constant::Number(number),
            Peek::Vector(vector) => return Constant::Vector(vector),
            Peek::Text(bytes) => {
                return text(bytes)
                    .map_or(Constant::Unusable(reasons::LONG_STRING), |it| Constant::Text(it.into()));
            }
            Peek::Table => true,
            Peek::Function => false,
        };
        if let Some(known) = self.known.get(&self.stack.address(slot)) {
            return known.clone();
        } else if self.depth == DEEPEST || self.values > MOST_VALUES {
            return Constant::Unusable(reasons::TOO_MUCH_REACHED);
        }
        let top = self.stack.top();
        self.depth += 1;
        let constant = if is_table { self.table(slot, is_sealed) } else { self.function(slot) };
        self.depth -= 1;
        self.stack.truncate(top);
        constant
    }

    fn table(&mut self, slot: Slot, is_sealed: bool) -> Constant {
        if self.stack.push_metatable(slot).is_some() {
            return Constant::Unusable(reasons::METATABLE);
        } else if !is_sealed && !self.stack.is_frozen(slot) {
            return Constant::Unusable(reasons::UNFROZEN_TABLE);
        }
        let address = self.stack.address(slot);
        let Some(length) = self.list_length(slot) else {
            let refusal = Constant::Unusable(reasons::ODD_TABLE);
            return self.known.entry(address).or_insert(refusal).clone();
        };
        let index = self.library.tables.len();
        self.library.tables.push(Table::default());
        self.known.insert(address, Constant::Table(index));
        let mut table = Table { items: vec![Constant::Nil; length], ..Table::default() };
        let mut cursor = Cursor::default();
        while let Some((key, value)) = self.stack.push_pair(slot, &mut cursor) {
            let value = self.constant(value, false);
            match self.stack.get(key) {
                Peek::Number(index) => table.items[index as usize - 1] = value,
                _ => table.fields.extend(self.stack.bytes(key).and_then(text).map(|key| (key.into(), value))),
            }
            self.stack.truncate(key - 1);
        }
        self.library.tables[index] = table;
        Constant::Table(index)
    }

    /// Returns `None` unless each key is a short string, or an index of a list with no gaps.
    fn list_length(&mut self, table: Slot) -> Option<usize> {
        let (mut keys, mut indices, mut highest) = (0, 0, 0.0);
        let mut cursor = Cursor::default();
        while let Some((key, _)) = self.stack.push_pair(table, &mut cursor) {
            keys += 1;
            match self.stack.get(key) {
                _ if keys > LARGEST_TABLE => return None,
                Peek::Number(index) if index >= 1.0 && index.fract() == 0.0 => {
                    (indices, highest) = (indices + 1, index.max(highest));
                }
                Peek::Text(bytes) if text(bytes).is_some() => {}
                _ => return None,
            }
            self.stack.truncate(key - 1);
        }
        (highest == indices as f64).then_some(indices)
    }

    fn lowered(&self, slot: Slot) -> Option<Arc<Function>> {
        let (script, line) = self.stack.definition(slot)?;
        let function =
            self.sources.get(&script)?.as_ref()?.functions.get(self.stack.function_number(slot)?)?;
        let has_its_arity =
            self.stack.arity(slot).is_none_or(|arity| usize::from(arity) == function.parameters);
        (function.line >= line && has_its_arity).then(|| function.clone())
    }

    fn function(&mut self, slot: Slot) -> Constant {
        let (Some(function), Some(environment)) = (self.lowered(slot), self.stack.push_environment(slot))
        else {
            return Constant::Unusable(reasons::VM_FUNCTION);
        };
        let index = self.library.functions.len();
        self.library.functions.push(Linked { function: function.clone(), outers: Vec::new() });
        self.known.insert(self.stack.address(slot), Constant::Function(index));
        let globals = self.stack.push_globals();
        let upvalues: Vec<_> =
            (1..=u8::MAX).map_while(|number| self.stack.push_upvalue(slot, number)).collect();
        let top = self.stack.top();
        for outer in &function.outers {
            let constant = match function.variable(outer) {
                Some(variable) if variable.is_assigned_inside => {
                    Constant::Unusable(reasons::CHANGING_MODULE_VARIABLE)
                }
                Some(variable) => match upvalues.iter().find(|(name, _)| *name == outer.name) {
                    Some(&(_, value)) => self.constant(value, variable.is_sealed()),
                    None => Constant::Unusable(reasons::DROPPED_VARIABLE),
                },
                None => {
                    let values = [environment, globals]
                        .map(|table| self.stack.push_value_of(table, outer.name.as_str()));
                    match values.into_iter().find(|&value| !self.stack.is_nil(value)) {
                        Some(value) => self.constant(value, false),
                        None => Constant::Unusable(reasons::UNKNOWN_GLOBAL),
                    }
                }
            };
            self.stack.truncate(top);
            self.library.functions[index].outers.push(constant);
        }
        Constant::Function(index)
    }
}

fn text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(Some(bytes).filter(|bytes| bytes.len() <= LONGEST_TEXT)?).ok()
}
