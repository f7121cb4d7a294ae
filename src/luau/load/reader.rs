//! What reading any part of a definition needs.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::fields::{Fields, param_value};
use super::tree::Tree;
use crate::luau::ffi::{Kept, Peek, Slot, Stack};
use crate::luau::runner::KeptFunction;
use crate::luau::source::{Script, Sources, Writing};
use crate::luau::vm_state::{Constructor, Loading};
use crate::pack::{Diagnostic, Place};
use crate::program::{Catalogue, Code, EntryDefinition, Function, Param};

/// What `inherited` stands for.
pub(super) struct Inherited {
    pub entry: EntryDefinition,
    pub is_used: bool,
}

pub(super) struct Patch<'a> {
    pub script: Arc<Script>,
    pub brain: String,
    pub table: &'a Kept,
    pub writing: Writing,
}

/// A brain with its patches, as another brain's state takes it.
pub(super) struct PatchedBrain {
    pub tree: Tree,
    pub params: Vec<Param>,
    pub files: Vec<String>,
    pub entries: usize,
}

pub(super) struct Reader<'a, 's> {
    pub stack: &'a mut Stack<'s>,
    pub sources: &'a Sources,
    /// This is what each script returned.
    pub modules: &'a BTreeMap<String, Option<Kept>>,
    pub loading: &'a mut Loading,
    /// These are the patches for each brain that has yet to be read.
    pub patches: BTreeMap<String, Vec<Patch<'a>>>,
    /// These are the brains that have been read. `None` is one with an error.
    pub brains: BTreeMap<String, Option<Rc<PatchedBrain>>>,
    /// These are being read, and each contains the next.
    pub open_brains: Vec<String>,
    /// What has been read so far.
    pub catalogue: Catalogue,
    /// These are indexed by the numbers that they have been given.
    pub functions: Vec<KeptFunction>,
    /// This counts the entries of the brain that is being read.
    pub entries: usize,
    /// It has this only while it reads a patch's `steer`.
    pub inherited: Option<Inherited>,
}

impl Reader<'_, '_> {
    /// Notes any error, and leaves the stack as it was.
    pub fn keep<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Diagnostic>) -> Option<T> {
        let top = self.stack.top();
        let result = read(self);
        self.stack.truncate(top);
        self.loading.errors.keep(result)
    }

    /// Returns the constructor that made the value in `slot`, and where it was called.
    pub fn constructor_of(&self, slot: Slot, expected: Option<&Writing>) -> Option<(Constructor, Writing)> {
        let made = self.loading.constructed.get(&self.stack.address(slot))?;
        let script = self.sources.get(&made.origin.script)?.as_ref()?;
        let writing = Writing::of_constructor(script, made.origin.line, made.constructor.name(), expected);
        Some((made.constructor, writing))
    }

    /// Gives the function in `slot` its number.
    pub fn function_at(&mut self, slot: Slot, mentioned_at: &Place) -> Function {
        let line = |(script, line): (String, usize)| Some(self.sources.get(&script)?.as_ref()?.line(line));
        let place = self.stack.definition(slot).and_then(line).unwrap_or_else(|| mentioned_at.clone());
        self.functions.push(KeptFunction::at(self.stack, slot));
        Function { code: Code::Script(self.functions.len() - 1), place: Some(place), graft: None }
    }

    pub fn function(&mut self, fields: &Fields, key: &str) -> Result<Option<Function>, Diagnostic> {
        let slot = fields
            .read(self.stack, key, "a function", |value, slot| (value == Peek::Function).then_some(slot))?;
        Ok(slot.map(|slot| self.function_at(slot, fields.place())))
    }

    pub fn params(&mut self, owner: &Fields) -> Result<Vec<Param>, Diagnostic> {
        let Some(fields) = owner.table(self.stack, "params")? else { return Ok(Vec::new()) };
        fields.refuse_items(self.stack, "`params`")?;
        let mut params = Vec::new();
        for (name, &slot) in &fields.named {
            let top = self.stack.top();
            params.push(match self.constructor_of(slot, Some(&fields.writing.value(name))) {
                Some((Constructor::Param, writing)) => {
                    let described = Fields::of(self.stack, slot, writing)?;
                    self.described_param(name, &described)?
                }
                _ => Param::new(name, param_value(self.stack.get(slot), name, &fields.writing.key(name))?),
            });
            self.stack.truncate(top);
        }
        Ok(params)
    }

    /// `param { 5, min = 0 }`.
    fn described_param(&self, name: &str, fields: &Fields) -> Result<Param, Diagnostic> {
        let default = match (fields.items.as_slice(), fields.named.get("default")) {
            (&[default], None) | ([], Some(&default)) => {
                param_value(self.stack.get(default), name, fields.place())?
            }
            _ => {
                return Err(fields
                    .place()
                    .error("a param needs one default, as in `param { 5, min = 0 }`", ""));
            }
        };
        fields.allow_keys("a param", &["default", "min", "max", "doc"])?;
        let mut param = Param::new(name, default.clone());
        param.min = fields.number(self.stack, "min")?.unwrap_or(param.min);
        param.max = fields.number(self.stack, "max")?.unwrap_or(param.max);
        param.doc = fields.text(self.stack, "doc")?.unwrap_or_default().into();
        param.set(default, fields.place())?;
        Ok(param)
    }
}
