//! Tags, states and behaviours that scripts ask about, and that nothing has. They are only warnings, as another
//! pack may supply them.

use std::collections::BTreeSet;

use super::trial::Mentioned;
use crate::luau::Scripts;
use crate::mind::Mention;
use crate::pack::{Diagnostics, suggestion};
use crate::program::Program;

/// Returns every tag that a behaviour has or a script sets, and those that are `given`.
pub(super) fn known_tags(
    program: &Program,
    scripts: &Scripts,
    mentioned: &[Mentioned],
    given: &[&str],
) -> BTreeSet<String> {
    let set_in_trial = mentioned.iter().filter(|it| it.how == Mention::TagSet).map(|it| &*it.name);
    let set = scripts.tags_set().chain(set_in_trial).chain(given.iter().copied()).map(String::from);
    program.tags.keys().map(|tag| String::from_utf8_lossy(tag).into()).chain(set).collect()
}

pub(super) fn warn(
    program: &Program,
    scripts: &Scripts,
    mentioned: &[Mentioned],
    tags: &BTreeSet<String>,
    found: &mut Diagnostics,
) {
    let behaviours: BTreeSet<_> = program.spawnable.keys().map(|name| &**name).collect();
    for (name, place) in scripts.behaviours_named() {
        if !behaviours.contains(name) && !place.file.is_built_in() && !found.is_full() {
            found.push(
                place.warning(format!("no pack has a behaviour `{name}`"), suggestion(name, &behaviours)),
            );
        }
    }
    let states: BTreeSet<_> = program.roles.iter().filter_map(|role| role.state.as_deref()).collect();
    for Mentioned { how, name, near } in mentioned.iter().filter(|it| !it.near.file.is_built_in()) {
        let (message, hint) = match how {
            _ if found.is_full() => return,
            Mention::UnknownTag if !tags.contains(name) => {
                (format!("no behaviour has the tag `{name}`"), suggestion(name, tags))
            }
            Mention::UnknownState if !states.contains(&**name) => {
                (format!("no brain has a state `{name}`"), suggestion(name, &states))
            }
            _ => continue,
        };
        found.push(scripts.string_near(near, name).unwrap_or_else(|| near.clone()).warning(message, hint));
    }
}
