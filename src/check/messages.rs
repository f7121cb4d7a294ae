//! Messages that nothing handles. They are only warnings, as another pack may have the handler.

use std::collections::BTreeSet;

use super::trial::Mentioned;
use crate::agents::ARRIVED;
use crate::luau::Scripts;
use crate::mind::Mention;
use crate::pack::{Diagnostics, Place, suggestion};
use crate::program::Catalogue;

pub(super) fn warn(scripts: &Scripts, mentioned: &[Mentioned], found: &mut Diagnostics) {
    let written: Vec<_> = scripts.messages_sent().collect();
    let is_computed = |name: &str| written.iter().all(|(written, _)| *written != name);
    let computed = mentioned.iter().filter(|it| it.how == Mention::MessageSent && is_computed(&it.name));
    let computed = computed.map(|Mentioned { name, near, .. }| {
        (&**name, scripts.string_near(near, name).unwrap_or_else(|| near.clone()))
    });
    let sent = written.iter().cloned().chain(computed).filter(|(_, place)| !place.file.is_built_in());
    warn_if_unhandled(&scripts.catalogue, sent, found);
    let is_sent = written.iter().any(|(name, _)| *name == ARRIVED)
        || mentioned.iter().any(|it| it.how == Mention::MessageSent && *it.name == *ARRIVED);
    if !is_sent {
        warn_of_waiting_for_arrival(&scripts.catalogue, found);
    }
}

/// `arrived` is an event for the game. A modder who takes it for a message waits for ever.
fn warn_of_waiting_for_arrival(catalogue: &Catalogue, found: &mut Diagnostics) {
    let handlers =
        catalogue.brains.values().flatten().flat_map(|brain| &brain.states).flat_map(|state| &state.on);
    for place in
        handlers.filter(|(name, _)| name == ARRIVED).filter_map(|(_, handler)| handler.place.as_ref())
    {
        let hint = "to end a state when the agent arrives, write `done = \"arrived\"`";
        found.push(place.warning("no script sends the message `arrived`", hint));
    }
}

pub(crate) fn warn_if_unhandled<'a>(
    catalogue: &Catalogue,
    sent: impl Iterator<Item = (&'a str, Place)>,
    found: &mut Diagnostics,
) {
    let handled: BTreeSet<_> =
        catalogue.brains.values().flatten().flat_map(|brain| brain.handled()).collect();
    for (name, place) in sent.filter(|(name, _)| !handled.contains(name)) {
        if !found.is_full() {
            found.push(
                place.warning(format!("no brain handles the message `{name}`"), suggestion(name, &handled)),
            );
        }
    }
}
