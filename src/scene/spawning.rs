//! Puts a scene's groups of agents into a simulation.

use glam::Vec3;

use super::cast::{Group, Spread, WrittenTarget};
use super::roster::Roster;
use crate::crowd::{AgentId, Individual, Random};
use crate::pack::{Diagnostic, Place};
use crate::simulation::{Error, Simulation};

pub(super) fn at(place: &Place) -> impl Fn(Error) -> Diagnostic {
    move |error| place.error(error.to_string(), "")
}

/// Each group draws from its own branch of `random`. Those that come `later` than the start carry
/// their names.
pub(super) fn spawn_groups(
    groups: &[Group],
    is_later: bool,
    random: Random,
    roster: &Roster,
    simulation: &mut Simulation,
) -> Result<(), Diagnostic> {
    let mut spawned = Vec::new();
    for (index, group) in (0..).zip(groups) {
        let mut random = random.branch(index);
        let individual = individual(group, is_later);
        let ids = (0..group.count).map(|number| spawn(group, number, &individual, &mut random, simulation));
        spawned.push(ids.collect::<Result<Vec<_>, _>>().map_err(at(&group.place))?);
    }
    // These may name a group that comes after their own.
    for (group, ids) in groups.iter().zip(spawned) {
        if let Some(target) = &group.target {
            set_targets(&ids, target, group.position, roster, simulation).map_err(at(&group.place))?;
        }
        for item in &group.memory {
            let value = roster.value(&item.value, simulation);
            ids.iter()
                .try_for_each(|&id| simulation.set_memory(id, &item.key, value.clone()))
                .map_err(at(&item.place))?;
        }
    }
    Ok(())
}

fn individual(group: &Group, is_later: bool) -> Individual {
    let mut settings: Vec<_> =
        group.set.iter().map(|own| (own.key.as_str().into(), own.value.clone())).collect();
    // As in a behaviour file, the longer key wins.
    settings.sort_by_key(|(key, _): &(std::sync::Arc<str>, _)| key.matches('.').count());
    Individual {
        team: group.team.as_deref().map(Into::into),
        label: is_later.then(|| group.name.as_ref().map_or("", |name| &name.key).into()),
        settings,
        ..Individual::default()
    }
}

fn spawn(
    group: &Group,
    number: usize,
    individual: &Individual,
    random: &mut Random,
    simulation: &mut Simulation,
) -> Result<AgentId, Error> {
    let position = match group.spread {
        Spread::Spot => group.position,
        Spread::Area(min, max) => min + (max - min) * Vec3::from([(); 3].map(|()| random.unit() as f32)),
        Spread::Ring(radius) => {
            let (sin, cos) = libm::sincos(std::f64::consts::TAU * number as f64 / group.count as f64);
            group.position + Vec3::new(cos as f32, sin as f32, 0.0) * radius
        }
    };
    let space = simulation.space();
    let velocity = space.admit(group.velocity + random.direction(space) * group.speed);
    let id = simulation.spawn(&group.behaviour.key, position)?;
    simulation.set_individual(id, individual.clone())?;
    group.tags.iter().try_for_each(|tag| simulation.give_tag(id, tag))?;
    simulation.set_motion(id, simulation.agent(id)?.position(), velocity)?;
    simulation.set_heading(id, group.heading.or(velocity.try_normalize()).unwrap_or(Vec3::X))?;
    simulation.set_path(id, group.path.as_ref().map(|name| name.key.as_str()))?;
    Ok(id)
}

/// `middle` is their group's.
pub(super) fn set_targets(
    ids: &[AgentId],
    written: &WrittenTarget,
    middle: Vec3,
    roster: &Roster,
    simulation: &mut Simulation,
) -> Result<(), Error> {
    let target_from = |position, simulation: &_| roster.target(written, position, middle, simulation);
    // Finding an agent by name may mean looking through them all.
    let shared = matches!(written, WrittenTarget::Agent(_)).then(|| target_from(middle, simulation));
    for &id in ids {
        let position = simulation.agent(id)?.position();
        match shared.unwrap_or_else(|| target_from(position, simulation)) {
            Some(target) => simulation.set_target(id, target)?,
            None => simulation.clear_target(id)?,
        }
    }
    Ok(())
}
