use std::collections::BTreeSet;

use super::{idle_entries, messages, names, trial};
use crate::luau::{Loaded, Loader, ModuleState};
use crate::pack::Diagnostics;

/// Returns every error and warning in the loader's packs, and every tag that anything gives. `scene_tags` are those
/// that scenes do.
pub(crate) fn check(loader: &Loader, scene_tags: &[&str]) -> (Diagnostics, BTreeSet<String>) {
    let mut found = Diagnostics::default();
    let loaded = loader.load_what_can_be(&loader.read().into(), None, trial::stand_ins, &mut found);
    let Some((Loaded { program, scripts, mut vms, misplaced, files, .. }, warnings)) = found.keep(loaded)
    else {
        return (found, BTreeSet::new());
    };
    let is_whole = found.is_empty();
    found.append(misplaced);
    found.append(files.clashes.clone());
    found.append(warnings);
    found.append(program.ignored_keys.clone());
    let mut mentioned = Vec::new();
    for vm in &mut vms {
        let before = ModuleState::of(vm);
        mentioned = trial::run(&program, &scripts, loader, vm, &mut found);
        for (name, place) in before.changes(vm) {
            found.push(place.warning(
                format!("`{name}` is a module-level local that keeps state"),
                "agents share it, and threads, reloads and saves lose it; use `me.memory` or `own`",
            ));
        }
    }
    let tags = names::known_tags(&program, &scripts, &mentioned, scene_tags);
    names::warn(&program, &scripts, &mentioned, &tags, &mut found);
    idle_entries::warn(&program, &scripts, &mut found);
    // A brain that did not load may have the handler.
    if is_whole {
        messages::warn(&scripts, &mentioned, &mut found);
    }
    (found, tags)
}
