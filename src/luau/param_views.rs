//! The tables that calls get as `p`.

use super::ffi::{Item, Kept, Stack};
use crate::agents::{Knob, Value};
use crate::mind::Turn;
use crate::program::{ParamTable, Program};

struct ParamView {
    table: Kept,
    /// It shows values that are one agent's own.
    is_individual: bool,
}

pub(super) struct ParamViews {
    template: Kept,
    /// One for each of the program's param tables, once it has been needed.
    views: Vec<Option<ParamView>>,
    /// These are the views of an earlier program, which are still to be released.
    stale: Vec<ParamView>,
    /// The param table of the running call.
    pub current: usize,
}

impl ParamViews {
    pub fn new(template: Kept) -> Self {
        Self { template, views: Vec::new(), stale: Vec::new(), current: 0 }
    }

    /// The program's numbers have changed.
    pub fn forget(&mut self) {
        self.stale.extend(self.views.drain(..).flatten());
    }

    pub fn begin_batch(&mut self, stack: &mut Stack, program: &Program) {
        if !self.stale.is_empty() {
            self.stale.drain(..).for_each(|view| stack.release(view.table));
            // Scripts that make no garbage would leave these lying for a long time.
            stack.collect_if_allowed();
        }
        self.views.resize_with(program.tables.len(), || None);
    }

    /// Pushes the program's param table `index`, as this agent has it.
    #[inline]
    pub fn push(&mut self, stack: &mut Stack, turn: &Turn, index: usize) {
        self.current = index;
        let table = &turn.world.program.tables[index];
        let view = self.views[index].get_or_insert_with(|| {
            let view = stack.keep_copy_of(&self.template);
            fill(stack, &view, table);
            ParamView { table: view, is_individual: false }
        });
        if view.is_individual {
            fill(stack, &view.table, table);
            view.is_individual = false;
        }
        if !table.varied.is_empty() {
            let varied = table.varied(turn.world.seed, turn.agent().id());
            stack.refill(&view.table, varied.map(|(name, number)| (name.into(), number.into())));
        }
        for (knob, value) in turn.agent().own_values() {
            if let Knob::Param { table: owner, index: param } = *knob
                && owner == index
            {
                stack.refill(&view.table, [(table.params[param].name.as_str().into(), plain_item(value))]);
                view.is_individual = true;
            }
        }
        stack.push(&view.table);
    }

    pub fn is_current(&self, address: usize) -> bool {
        matches!(self.views.get(self.current), Some(Some(view)) if view.table.address == address)
    }
}

#[cold]
fn fill(stack: &mut Stack, view: &Kept, table: &ParamTable) {
    stack.refill(
        view,
        table.params.iter().map(|param| (param.name.as_str().into(), plain_item(&param.value))),
    );
}

fn plain_item(value: &Value) -> Item<'_> {
    match value {
        Value::Number(number) => Item::Number(*number),
        Value::Bool(flag) => Item::Boolean(*flag),
        Value::Text(text) => Item::Text(text.as_bytes()),
        Value::Vector(vector) => Item::Vector(*vector),
        _ => Item::Nil,
    }
}
