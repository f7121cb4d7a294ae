//! Entries and weights that can have no effect.

use crate::luau::Scripts;
use crate::motion::{MEANINGFUL, StackKind};
use crate::pack::Diagnostics;
use crate::program::{Entry, Program, Work};

pub(super) fn warn(program: &Program, scripts: &Scripts, found: &mut Diagnostics) {
    for role in &program.roles {
        for stack in &role.entries {
            if let Work::Stack(kind, indices) = &stack.work {
                let entries: Vec<_> = indices.iter().map(|&index| &role.entries[index]).collect();
                warn_of_excess_weights(*kind, &entries, found);
                warn_of_unreachable(*kind, &entries, scripts, found);
            }
        }
    }
}

fn warn_of_excess_weights(kind: StackKind, entries: &[&Entry], found: &mut Diagnostics) {
    if !matches!(kind, StackKind::Budget | StackKind::Dither) {
        return;
    }
    for Entry { label, weight, weight_place, place, .. } in entries.iter().filter(|entry| entry.weight > 1.0)
    {
        if let Some(place) = weight_place.as_ref().or(place.as_ref()) {
            let message =
                format!("the weight of `{label}` is {weight}, and a `{}` takes no share over 1", kind.name());
            found.push(place.warning(message, "put the entry earlier, or lower the others"));
        }
    }
}

fn warn_of_unreachable(kind: StackKind, entries: &[&Entry], scripts: &Scripts, found: &mut Diagnostics) {
    let winning_weight = match kind {
        StackKind::Priority => MEANINGFUL,
        StackKind::Dither => 1.0,
        StackKind::Blend | StackKind::Budget => return,
    };
    let always_wins = |entry: &&Entry| {
        let Work::Desire(hook) = &entry.work else { return false };
        entry.weight >= winning_weight
            && hook.function.place.as_ref().is_some_and(|place| scripts.never_abstains(place))
    };
    let Some(winner) = entries.iter().position(always_wins) else { return };
    let hint =
        format!("`{}` comes first in this `{}`, and never abstains", entries[winner].label, kind.name());
    for entry in &entries[winner + 1..] {
        if let Some(place) = &entry.place {
            found.push(place.warning(format!("`{}` can never run", entry.label), &hint));
        }
    }
}
