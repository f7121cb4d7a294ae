//! Puts a scene's groups of agents into a simulation.

use glam::Vec3;

use super::groups::{Group, Spread, WrittenTarget};
use super::roster::Roster;
use crate::agents::{AgentId, Random};
use crate::pack::{Diagnostic, Place};
use crate::simulation::{Error, Simulation, Spawn};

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
        let common = common_to(group, is_later);
        let ids = (0..group.count).map(|number| spawn(group, number, &common, &mut random, simulation));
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

/// Returns all that the group's agents have in common.
fn common_to(group: &Group, is_later: bool) -> Spawn {
    let mut spawn = Spawn::new(&group.behaviour.key, group.position);
    spawn = group.set.iter().fold(spawn, |spawn, own| spawn.own_value(&own.key, own.value.clone()));
    spawn = group.tags.iter().fold(spawn, |spawn, tag| spawn.tag(tag, true));
    spawn = group.team.iter().fold(spawn, |spawn, team| spawn.team(team));
    spawn = group.heading.into_iter().fold(spawn, Spawn::heading);
    spawn = group.path.iter().fold(spawn, |spawn, name| spawn.path(&name.key));
    if is_later { spawn.label(group.name.as_ref().map_or("", |name| &name.key)) } else { spawn }
}

fn spawn(
    group: &Group,
    number: usize,
    common: &Spawn,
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
    let velocity = group.velocity + random.direction(simulation.space()) * group.speed;
    simulation.spawn_with(&common.clone().at(position).velocity(velocity))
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
