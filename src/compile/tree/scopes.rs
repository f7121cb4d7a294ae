//! Which variable a name means at each point of a script, and how each variable is used.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::syntax::{Origin, Outer, Slot, Variable};

#[derive(Default)]
struct OpenFunction {
    slots: usize,
    outers: Vec<Outer>,
    outer_indices: FxHashMap<(SmolStr, Option<usize>), usize>,
}

#[derive(Default)]
pub(super) struct Scopes {
    pub variables: Vec<Variable>,
    /// Anything might be done to any variable.
    pub is_distrusted: bool,
    /// The variables of each name that are in scope, innermost last.
    visible: FxHashMap<SmolStr, Vec<usize>>,
    /// Their names, in order of declaration.
    declared: Vec<SmolStr>,
    functions: Vec<OpenFunction>,
}

impl Scopes {
    pub fn open_function(&mut self) {
        self.functions.push(OpenFunction::default());
    }

    /// Returns its number of slots, and its outers.
    pub fn close_function(&mut self) -> (usize, Vec<Outer>) {
        let function = self.functions.pop().unwrap_or_default();
        (function.slots, function.outers)
    }

    /// Give the result to [`close_block`](Self::close_block).
    pub fn open_block(&self) -> usize {
        self.declared.len()
    }

    pub fn close_block(&mut self, opened: usize) {
        for name in self.declared.drain(opened..) {
            self.visible.entry(name).or_default().pop();
        }
    }

    pub fn declare(&mut self, name: SmolStr) -> Slot {
        let depth = self.functions.len();
        let slot = self.functions.last().map_or(0, |function| function.slots);
        self.functions.last_mut().into_iter().for_each(|function| function.slots += 1);
        self.visible.entry(name.clone()).or_default().push(self.variables.len());
        self.declared.push(name);
        self.variables.push(Variable { depth, slot, ..Variable::default() });
        slot
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.visible.get(name)?.last().copied()
    }

    /// Returns `None` for a global.
    pub fn variable(&mut self, name: &str) -> Option<&mut Variable> {
        self.find(name).map(|variable| &mut self.variables[variable])
    }

    /// Open functions, of which the script itself is the first.
    pub fn depth(&self) -> usize {
        self.functions.len()
    }

    pub fn note_exposure(&mut self, name: &str) {
        self.variable(name).into_iter().for_each(|variable| variable.is_exposed = true);
    }

    /// Outside any function, it is over by the time that the script has loaded.
    pub fn note_field_assignment(&mut self, name: &str) {
        if self.depth() > 1 {
            self.note_exposure(name);
        }
    }

    pub fn note_assignment(&mut self, name: &str) {
        let depth = self.functions.len();
        // A loop over a table is taken to leave it as it was.
        self.is_distrusted |= matches!(name, "ipairs" | "pairs") && self.find(name).is_none();
        if let Some(variable) = self.variable(name) {
            variable.is_assigned = true;
            variable.is_assigned_inside |= variable.depth < depth;
        }
    }

    /// Returns where the innermost function finds `name`. Each function on the way takes it as an outer.
    pub fn resolve(&mut self, name: SmolStr) -> Origin {
        let variable = self.find(&name);
        let declared = variable.map(|variable| self.variables[variable]);
        let mut origin = Origin::Local(declared.map_or(0, |declared| declared.slot));
        for function in &mut self.functions[declared.map_or(0, |declared| declared.depth)..] {
            let index = function.outer_indices.entry((name.clone(), variable)).or_insert_with(|| {
                function.outers.push(Outer { name: name.clone(), variable, origin });
                function.outers.len() - 1
            });
            origin = Origin::Outer(*index);
        }
        origin
    }
}
