//! Warnings: things that load and run, and do not do what their author meant.

use std::collections::{BTreeMap, HashSet};

use mlua::Value;

use super::program::{Entry, Work};
use super::raw::{Kind, Stack, protected};
use super::{Program, Vm};
use crate::motion::{MEANINGFUL, StackKind};
use crate::pack::{Diagnostics, Place};

/// Recipes of the catalogue that never abstain, and are always fully urgent.
const ALWAYS_WISHING: [&str; 4] = ["wander", "cruise", "coast", "stop"];

pub(super) fn warn_of_idle_entries(program: &Program, found: &mut Diagnostics) {
    for entries in program.roles.iter().map(|role| &role.entries) {
        for stack in entries {
            let Work::Stack(kind, indices) = &stack.work else { continue };
            let mut blocker: Option<&Entry> = None;
            for entry in indices.iter().map(|&index| &entries[index]) {
                let (label, name, weight) = (&entry.label, kind.name(), entry.weight);
                if let (Some(place), true) =
                    (entry.weight_place.as_ref().or(entry.place.as_ref()), weight > 1.0)
                    && matches!(kind, StackKind::Budget | StackKind::Dither)
                {
                    let message =
                        format!("the weight of `{label}` is {weight}, and a `{name}` takes no share over 1");
                    found.push(place.warning(message, "put the entry earlier, or lower the others"));
                }
                if let (Some(place), Some(blocker)) = (&entry.place, blocker) {
                    let hint =
                        format!("`{}` comes first in this `{name}`, and never abstains", blocker.label);
                    found.push(place.warning(format!("`{label}` can never run"), hint));
                }
                let is_certain = match kind {
                    StackKind::Priority => weight >= MEANINGFUL,
                    StackKind::Dither => weight >= 1.0,
                    StackKind::Blend | StackKind::Budget => false,
                };
                if is_certain && ALWAYS_WISHING.contains(&&*program.sites[entry.site].account) {
                    blocker = blocker.or(Some(entry));
                }
            }
        }
    }
}

/// A fingerprint of each local that a module's functions share, by module and name.
pub(super) struct ModuleState(BTreeMap<(String, String), u64>);

impl ModuleState {
    pub fn of(vm: &Vm) -> Self {
        let mut walker = Walker { seen: HashSet::new(), locals: BTreeMap::new(), vm };
        for (_, value) in vm.modules.values() {
            protected::<Value>(&vm.engine.lua, value, |stack| _ = walker.fingerprint(stack, 0)).ok();
        }
        Self(walker.locals)
    }

    pub fn warn_of_changes(&self, vm: &Vm, found: &mut Diagnostics) {
        let now = Self::of(vm).0;
        for (module, name) in self.0.iter().filter(|(key, was)| now.get(key) != Some(was)).map(|(key, _)| key)
        {
            let Some(file) = vm.modules.scripts.get(module) else { continue };
            found.push(Place::near(file, 1, name).warning(
                format!("`{name}` is a module-level local that keeps state"),
                "agents share it, and threads, reloads and saves lose it; use `me.memory` or `own`",
            ));
        }
    }
}

struct Walker<'a> {
    vm: &'a Vm,
    seen: HashSet<usize>,
    locals: BTreeMap<(String, String), u64>,
}

impl Walker<'_> {
    /// Sums up the value on top, and notes the locals of any function in it.
    fn fingerprint(&mut self, stack: Stack, depth: usize) -> u64 {
        let hash = xxhash_rust::xxh3::xxh3_64;
        let (at, address) = (stack.top(), stack.address(-1));
        let mut sum = address as u64;
        stack.reserve(8);
        match stack.kind(at) {
            Kind::Nil => return 1,
            Kind::Boolean => return 2 + u64::from(stack.is_true(at)),
            Kind::Number | Kind::Vector => {
                return hash(format!("{:?}", (stack.number(at), stack.vector(at))).as_bytes());
            }
            Kind::String => return stack.bytes(at, hash).unwrap_or_default(),
            _ if depth > 64 || address == self.vm.me.address || !self.seen.insert(address) => {}
            Kind::Table => {
                let mut cursor = 0;
                while let Some(next) = stack.push_pair(at, cursor) {
                    let value = self.fingerprint(stack, depth + 1);
                    stack.pop(1);
                    sum = sum.wrapping_add(hash(
                        &(value ^ self.fingerprint(stack, depth + 1).rotate_left(17)).to_le_bytes(),
                    ));
                    stack.pop(1);
                    cursor = next;
                }
            }
            Kind::Other => {
                let Some(module) = stack.chunk_of_top() else { return sum };
                for name in (1..).map_while(|number| stack.push_upvalue(at, number)) {
                    let local = self.fingerprint(stack, depth + 1);
                    let entry = self.locals.entry((module.clone(), name)).or_default();
                    *entry = entry.wrapping_add(local);
                    stack.pop(1);
                }
            }
        }
        sum
    }
}
