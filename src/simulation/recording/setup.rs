//! What a game chose as it built its simulation, to and from a recording.

use std::sync::Arc;

use super::format::Setup;
use super::frames::damaged;
use crate::mind::{Host, Power};
use crate::pack::Limits;
use crate::simulation::Error;
use crate::simulation::save::{RELEASE, capture_value, restore_value};

/// A game may have this many functions and recipes of its own.
const MOST_EXTENSIONS: usize = 10_000;

/// Replaces each limit that can change a result by what `choose` gives for its name and value.
fn visit(limits: &mut Limits, mut choose: impl FnMut(&str, u64) -> u64) {
    macro_rules! each {
        ($($name:ident),*) => {$(
            limits.$name = choose(stringify!($name), limits.$name as u64).try_into().unwrap_or(limits.$name);
        )*};
    }
    each!(fuel, step_fuel, step_fuel_per_agent, call_depth, events, messages);
    each!(record_keys, record_bytes, agents, spawned, route_work);
}

fn name_of(power: Power) -> String {
    <&str>::from(power).into()
}

pub(super) fn capture(host: &Host, limits: &Limits, groups: Vec<(Option<String>, u64)>) -> Setup {
    let mut named = Vec::new();
    visit(&mut limits.clone(), |name, value| {
        named.push((name.into(), value));
        value
    });
    let recipes = host.recipes.iter().map(|recipe| {
        (
            recipe.name.to_string(),
            recipe.params.iter().map(|it| (it.name.clone(), capture_value(&it.value))).collect(),
        )
    });
    Setup {
        release: RELEASE.into(),
        limits: named,
        powers: host.powers.iter().copied().map(name_of).collect(),
        functions: host.functions.iter().map(|function| function.name.clone()).collect(),
        recipes: recipes.collect(),
        groups,
    }
}

/// Returns the game's limits, as far as the viewer's allow, and the names of those that had to be lowered.
pub(super) fn restore_limits(setup: &Setup, viewers: &Limits) -> (Limits, Vec<String>) {
    let (mut limits, mut lowered) = (viewers.clone(), Vec::new());
    visit(&mut limits, |name, own| match setup.limits.iter().find(|(recorded, _)| recorded == name) {
        // This one only spreads work over steps, and so guards against nothing.
        Some(&(_, recorded)) if recorded <= own || name == "route_work" => recorded,
        Some(_) => {
            lowered.push(name.into());
            own
        }
        None => own,
    });
    (limits, lowered)
}

/// Returns the game's functions and recipes by name only, as the recording has their answers.
pub(super) fn restore_host(setup: &Setup) -> Result<Host, Error> {
    if setup.functions.len() + setup.recipes.len() > MOST_EXTENSIONS {
        return Err(damaged(format_args!("it names over {MOST_EXTENSIONS} functions and recipes")));
    }
    let mut host = Host::default();
    host.powers.extend(Power::ALL.into_iter().filter(|&power| setup.powers.contains(&name_of(power))));
    setup.functions.iter().for_each(|name| host.add_function(name, Arc::new(|_| Ok(None))));
    for (name, params) in &setup.recipes {
        let params = params.iter().map(|(name, value)| Ok((name.as_str(), restore_value(value.clone())?)));
        host.add_recipe(name, &params.collect::<Result<Vec<_>, Error>>()?, Arc::new(|_| None));
    }
    Ok(host)
}
