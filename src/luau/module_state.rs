//! Notices module-level locals that change, which no thread, reload or save would keep.

use std::collections::{BTreeMap, HashSet};

use xxhash_rust::xxh3::xxh3_64;

use super::ffi::{Cursor, Peek, Slot, Stack};
use super::vm::Vm;
use crate::pack::Place;

const DEEPEST: usize = 64;

/// A fingerprint of each local that a module's functions share, by script and name.
pub(crate) struct ModuleState(BTreeMap<(String, String), u64>);

impl ModuleState {
    pub fn of(vm: &mut Vm) -> Self {
        // `me` changes with every call, and holding it is found by the local's changing at all.
        let mut walker = Walker { seen: HashSet::from([vm.state.views.me.address]), locals: BTreeMap::new() };
        for module in vm.state.modules.values().flatten() {
            vm.engine
                .run(|stack| {
                    let module = stack.push(module);
                    walker.fingerprint(stack, module, 0);
                })
                .ok();
        }
        Self(walker.locals)
    }

    /// Returns the locals that differ in `vm` now, and where each is declared.
    pub fn changes(&self, vm: &mut Vm) -> Vec<(String, Place)> {
        let now = Self::of(vm).0;
        let changed = self.0.iter().filter(|(key, before)| now.get(key) != Some(before));
        let locate = |((script, name), _): (&(String, String), _)| {
            let script = vm.state.sources.get(script)?.as_ref()?;
            Some((name.clone(), script.local(name).unwrap_or_else(|| script.line(1))))
        };
        changed.filter_map(locate).collect()
    }
}

struct Walker {
    seen: HashSet<usize>,
    locals: BTreeMap<(String, String), u64>,
}

impl Walker {
    /// Sums up a value, and notes the locals of any function in it.
    fn fingerprint(&mut self, stack: &mut Stack, slot: Slot, depth: usize) -> u64 {
        let address = stack.address(slot);
        let contents = match stack.get(slot) {
            Peek::Text(text) => return xxh3_64(text),
            Peek::Table | Peek::Function if depth > DEEPEST || !self.seen.insert(address) => 0,
            Peek::Table => self.sum_of_pairs(stack, slot, depth),
            Peek::Function => {
                self.note_locals(stack, slot, depth);
                0
            }
            plain => return xxh3_64(format!("{plain:?}").as_bytes()),
        };
        contents.wrapping_add(address as u64)
    }

    fn sum_of_pairs(&mut self, stack: &mut Stack, table: Slot, depth: usize) -> u64 {
        let mut sum = 0u64;
        let mut cursor = Cursor::default();
        while let Some((key, value)) = stack.push_pair(table, &mut cursor) {
            let pair = self.fingerprint(stack, value, depth + 1)
                ^ self.fingerprint(stack, key, depth + 1).rotate_left(17);
            sum = sum.wrapping_add(xxh3_64(&pair.to_le_bytes()));
            stack.truncate(key - 1);
        }
        sum
    }

    fn note_locals(&mut self, stack: &mut Stack, function: Slot, depth: usize) {
        let Some((script, _)) = stack.definition(function) else { return };
        for number in 1..=u8::MAX {
            let Some((name, local)) = stack.push_upvalue(function, number) else { break };
            let fingerprint = self.fingerprint(stack, local, depth + 1);
            let sum = self.locals.entry((script.clone(), name)).or_default();
            *sum = sum.wrapping_add(fingerprint);
            stack.pop();
        }
    }
}
