//! Finds, before a run, the mistakes that it would otherwise meet halfway through.

use std::collections::BTreeSet;

use super::Scene;
use super::groups::{Datum, Group, WrittenTarget};
use super::judging::expectation::Criterion;
use super::roster::Roster;
use super::timeline::{Action, AgentAction, Cue};
use crate::pack::{Diagnostic, Diagnostics, Name, suggestion};
use crate::program::Program;

type Verdict = Result<(), Diagnostic>;

fn unknown<S: AsRef<str>>(what: &str, name: &Name, known: impl IntoIterator<Item = S>) -> Diagnostic {
    name.place.error(format!("there is no {what} `{}`", name.key), suggestion(&name.key, known))
}

fn is_among(what: &str, name: &Name, known: &BTreeSet<&str>) -> Verdict {
    if known.contains(&*name.key) { Ok(()) } else { Err(unknown(what, name, known)) }
}

pub(super) fn vet(scene: &Scene, roster: &Roster, program: &Program, found: &mut Diagnostics) {
    found.keep(vet_obstacles(scene));
    let mut region_names: BTreeSet<_> = scene.regions.iter().map(|region| &*region.key).collect();
    let mut link_names: BTreeSet<_> = scene.links.iter().map(|link| &*link.key).collect();
    for cue in &scene.timeline {
        match &cue.action {
            Action::AddRegion(region) => region_names.insert(region.name()),
            Action::AddLink(link) => link_names.insert(link.name()),
            _ => false,
        };
    }
    let (gone, piece_keys) = (BTreeSet::new(), scene.piece_keys());
    let piece_names = piece_keys.keys().map(String::as_str).collect();
    let mut validator =
        Validator { scene, roster, program, region_names, link_names, piece_names, is_at_start: true, gone };
    for group in &scene.groups {
        if !found.is_full() {
            found.keep(validator.group(group));
        }
    }
    found.keep(scene.vars.iter().try_for_each(|var| validator.datum(&var.value)));
    validator.is_at_start = false;
    for cue in &scene.timeline {
        // It may be played at any time.
        cue.on.iter().for_each(|_| validator.gone.clear());
        if !found.is_full() {
            found.keep(validator.cue(cue));
        }
    }
    let states = || program.roles.iter().filter_map(|role| role.state.as_deref());
    let measure_names = scene.measure_names().collect();
    for expectation in &scene.expectations {
        if let Criterion::Measure(name) = &expectation.criterion {
            found.keep(is_among("measure", name, &measure_names));
        }
    }
    let measured = scene.measures.iter().map(|measure| (&measure.value.agent, measure.value.states()));
    for (agent, named_states) in scene.expectations.iter().map(|it| (&it.agent, it.states())).chain(measured)
    {
        found.keep(agent.iter().try_for_each(|name| roster.check(name)));
        for Name { key, place, .. } in named_states {
            if states().all(|known| known != key) && !found.is_full() {
                found.push(place.error(format!("no brain has a state `{key}`"), suggestion(key, states())));
            }
        }
    }
}

/// A name that a repeating cue uses may come and go in any order. Any other must alternate.
fn vet_obstacles(scene: &Scene) -> Verdict {
    let name_in = |cue| match cue {
        &Cue { action: Action::AddObstacle(ref obstacle), .. } => obstacle.name.as_ref(),
        Cue { action: Action::RemoveObstacle(name), .. } => Some(name),
        _ => None,
    };
    let is_adding = |cue: &&Cue| matches!(cue.action, Action::AddObstacle(_));
    let first = || scene.obstacles.iter().filter_map(|obstacle| obstacle.name.as_ref());
    let added = first().chain(scene.timeline.iter().filter(is_adding).filter_map(name_in));
    let added: BTreeSet<_> = added.map(|name| &name.key).collect();
    let repeating = scene.timeline.iter().filter(|cue| cue.may_play_again()).filter_map(name_in);
    let repeated: BTreeSet<_> = repeating.map(|name| &name.key).filter(|name| added.contains(name)).collect();

    let changes = scene.timeline.iter().filter_map(|cue| Some((name_in(cue)?, is_adding(&cue))));
    let changes = changes.filter(|(name, _)| !repeated.contains(&name.key));
    let mut standing = BTreeSet::new();
    for (name, is_added) in first().map(|name| (name, true)).chain(changes) {
        if is_added && !standing.insert(&name.key) {
            return Err(name.place.error(format!("two obstacles are named `{}`", name.key), ""));
        }
        if !is_added && !standing.remove(&name.key) {
            return Err(unknown("standing obstacle", name, standing));
        }
    }
    Ok(())
}

struct Validator<'a> {
    scene: &'a Scene,
    roster: &'a Roster,
    program: &'a Program,
    region_names: BTreeSet<&'a str>,
    link_names: BTreeSet<&'a str>,
    piece_names: BTreeSet<&'a str>,
    is_at_start: bool,
    /// These are names that the timeline has despawned so far, for good.
    gone: BTreeSet<&'a str>,
}

impl<'a> Validator<'a> {
    fn group(&self, group: &Group) -> Verdict {
        let behaviour = self.behaviour(&group.behaviour)?;
        self.path(&group.path)?;
        self.target(&group.target)?;
        group.memory.iter().try_for_each(|item| self.datum(&item.value))?;
        group.set.iter().try_for_each(|own| {
            self.program
                .check_own_value(behaviour, &own.key, &own.value)
                .map_err(|problem| own.place.error(problem, ""))
        })?;
        let values = group.set.iter().map(|own| (&*own.key, &own.value));
        let contradiction = self.program.own_contradiction(behaviour, values);
        contradiction.map_or(Ok(()), |(index, cause)| Err(group.set[index].place.error(cause, "")))
    }

    fn cue(&mut self, cue: &'a Cue) -> Verdict {
        let (name, action) = match &cue.action {
            Action::AddObstacle(_)
            | Action::RemoveObstacle(_)
            | Action::AddRegion(_)
            | Action::PutLevel(..)
            | Action::AddLink(_) => return Ok(()),
            Action::RemoveLevel(name) => return is_among("piece of level", name, &self.piece_names),
            Action::RemoveRegion(name) => return is_among("region", name, &self.region_names),
            Action::RemoveLink(name) => return is_among("link", name, &self.link_names),
            Action::SetVar(_, value) => return value.iter().try_for_each(|datum| self.datum(datum)),
            Action::Spawn(groups) => return groups.iter().try_for_each(|group| self.group(group)),
            Action::Agents(name, action) => (name, action),
        };
        self.roster.check(name)?;
        self.is_still_there(name)?;
        match action {
            AgentAction::SetTarget(target) => self.target(target),
            AgentAction::SetPath(name) => self.path(name),
            AgentAction::SetBehaviour(name) => self.behaviour(name).map(drop),
            AgentAction::SetMemory(_, value) | AgentAction::Send(_, value) => {
                value.iter().try_for_each(|datum| self.datum(datum))
            }
            AgentAction::SetVelocity(_)
            | AgentAction::SetPosition(_)
            | AgentAction::Push(_)
            | AgentAction::FinishLink => Ok(()),
            AgentAction::Despawn => {
                self.gone.extend(Some(&*name.key).filter(|name| !self.roster.can_grow(name)));
                Ok(())
            }
        }
    }

    fn is_still_there(&self, name: &Name) -> Verdict {
        if self.gone.contains(&*name.key) {
            return Err(name.place.error(format!("`{}` has been despawned by then", name.key), ""));
        }
        Ok(())
    }

    fn behaviour(&self, name: &Name) -> Result<u32, Diagnostic> {
        let known = self.program.behaviours.iter().map(|behaviour| &behaviour.name);
        self.program.behaviour_named(&name.key).ok_or_else(|| unknown("behaviour", name, known))
    }

    fn path(&self, name: &Option<Name>) -> Verdict {
        let paths = || self.scene.paths.iter().map(|path| &path.key);
        match name {
            Some(name) if paths().all(|path| *path != name.key) => Err(unknown("path", name, paths())),
            _ => Ok(()),
        }
    }

    fn target(&self, target: &Option<WrittenTarget>) -> Verdict {
        let Some(WrittenTarget::Agent(name)) = target else { return Ok(()) };
        self.roster.check_one(name, self.is_at_start).and_then(|()| self.is_still_there(name))
    }

    fn datum(&self, datum: &Datum) -> Verdict {
        match datum {
            Datum::Plain(_) => Ok(()),
            Datum::Agent(name) => self.roster.check_one(name, self.is_at_start),
            Datum::List(items) => items.iter().try_for_each(|item| self.datum(item)),
            Datum::Record(fields) => fields.iter().try_for_each(|field| self.datum(&field.value)),
        }
    }
}
