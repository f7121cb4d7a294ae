//! Finds, without running a function, what would send its every call to the VM.
//!
//! It looks only at what no branch guards. The rest is found out lane by lane.

use std::sync::Arc;

use super::calls::DEEPEST_CALL;
use super::library::{Constant, Library, Linked};
use super::reasons::{self, Reason};
use super::tree::syntax::{Action, Block, Call, Expression, Key, Place};
use crate::script_api::{Compiled, Owner, find};

/// Statements and expressions, with each call counted as the function that it calls.
const LARGEST_INLINED: usize = 20_000;

/// Why a function runs in the VM.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hindrance {
    /// The script's name in the pack.
    pub script: Arc<str>,
    pub line: usize,
    /// The reason is worded to follow "it".
    pub reason: Reason,
}

/// Returns what keeps the library's function at `index` from being compiled.
pub(crate) fn hindrance(library: &Library, index: usize) -> Option<Hindrance> {
    HindranceSearch { library, running: Vec::new(), size: 0, line: 0 }.function(index).err()
}

struct HindranceSearch<'a> {
    library: &'a Library,
    running: Vec<usize>,
    size: usize,
    line: usize,
}

type Found = Result<(), Hindrance>;

impl<'a> HindranceSearch<'a> {
    fn linked(&self) -> &'a Linked {
        &self.library.functions[self.running.last().copied().unwrap_or_default()]
    }

    fn hinder(&self, reason: Reason) -> Found {
        Err(Hindrance { script: self.linked().function.script.name.clone(), line: self.line, reason })
    }

    fn function(&mut self, index: usize) -> Found {
        let function = &self.library.functions[index].function;
        self.size += function.size;
        if self.running.contains(&index) {
            return self.hinder(reasons::RECURSION);
        } else if self.running.len() == DEEPEST_CALL {
            return self.hinder(reasons::DEEP_CALLS);
        } else if self.size > LARGEST_INLINED {
            return self.hinder(reasons::TOO_LONG_INLINED);
        }
        let line = self.line;
        self.running.push(index);
        self.block(&function.body)?;
        self.running.pop();
        self.line = line;
        Ok(())
    }

    fn block(&mut self, block: &Block) -> Found {
        for statement in block {
            self.line = statement.line;
            match &statement.action {
                Action::Declare(_, values) | Action::Return(values) => self.expressions(values)?,
                Action::Assign(places, values) => {
                    places.iter().try_for_each(|place| self.place(place))?;
                    self.expressions(values)?;
                }
                Action::Update(place, _, value) => self.place(place).and_then(|()| self.expression(value))?,
                Action::Call(call) => self.call(call)?,
                Action::If(branches, _) => {
                    self.expressions(branches.first().map(|(condition, _)| condition))?
                }
                Action::Count { first, last, step, body, .. } => {
                    self.expressions([first, last, step]).and_then(|()| self.block(body))?;
                }
                Action::Walk { subject: head, body, .. }
                | Action::While(head, body)
                | Action::Repeat(body, head) => {
                    self.expression(head).and_then(|()| self.block(body))?;
                }
                Action::Do(block) => self.block(block)?,
                Action::Break | Action::Continue => {}
                Action::Unsupported(reason) => self.hinder(reason)?,
            }
        }
        Ok(())
    }

    fn place(&mut self, place: &Place) -> Found {
        match place {
            Place::Field(table, _) | Place::Index(table, _) if self.constant(table).is_some() => {
                self.hinder(reasons::CHANGED_TABLE)
            }
            Place::Field(table, _) => self.expression(table),
            Place::Index(table, key) => self.expressions([table, key]),
            Place::Local(_) => Ok(()),
        }
    }

    fn expressions<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) -> Found {
        expressions.into_iter().try_for_each(|expression| self.expression(expression))
    }

    fn expression(&mut self, expression: &Expression) -> Found {
        if let Some(Constant::Unusable(reason)) = self.constant(expression) {
            return self.hinder(reason);
        }
        match expression {
            Expression::Unsupported(reason) => self.hinder(reason),
            Expression::Call(call) | Expression::FirstOf(call) => self.call(call),
            Expression::Field(inner, _)
            | Expression::Not(inner)
            | Expression::Negate(inner)
            | Expression::Length(inner) => self.expression(inner),
            Expression::Index(pair) | Expression::Arithmetic(_, pair) | Expression::Compare(_, pair) => {
                self.expressions(&**pair)
            }
            Expression::And(pair) | Expression::Or(pair) => self.expression(&pair[0]),
            Expression::Choose(parts) => self.expression(&parts[0]),
            Expression::Table(fields) => self.expressions(fields.iter().map(|(_, value)| value)),
            _ => Ok(()),
        }
    }

    fn call(&mut self, call: &Call) -> Found {
        self.expression(&call.callee)?;
        self.expressions(&call.arguments)?;
        match (&call.method, self.constant(&call.callee)) {
            (None, Some(Constant::Function(index))) => self.function(*index),
            (Some(method), None) if !is_compiled_method(method) => self.hinder(reasons::VM_METHOD),
            _ => Ok(()),
        }
    }

    /// Returns the value of an outer, or of a field of one.
    fn constant(&self, expression: &Expression) -> Option<&'a Constant> {
        match expression {
            Expression::Outer(index) => self.linked().outers.get(*index),
            Expression::Field(table, key) => match self.constant(table)? {
                Constant::Table(table) => self.library.tables[*table].fields.get(&key.text),
                _ => None,
            },
            _ => None,
        }
    }
}

fn is_compiled_method(name: &Key) -> bool {
    let member = name.agent_member.or_else(|| find(Owner::Path, name.text.as_bytes()));
    member.is_some_and(|member| member.compiled != Compiled::Never)
}
