//! The one model of values that have been moved and not saved. They lie over the packs, and are held against
//! the files at each reload. Whatever is lost is put into words.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::sliders::{Slider, sliders};
use crate::agents::Value;
use crate::editing::{Drafts, has_edit_on_disk, read_typed, show_value};
use crate::pack::{Diagnostics, Setting};
use crate::program::Program;
use crate::simulation::Simulation;

#[derive(Clone, PartialEq)]
pub(super) struct Change {
    setting: Setting,
    /// It is in a file that has yet to load, as a script is broken.
    is_written: bool,
}

#[derive(Default)]
pub(super) struct Unsaved {
    changes: Vec<Change>,
    /// What the files come to by themselves.
    bare: Arc<Program>,
    /// Paths whose saved values the game's own settings must no longer hide.
    withdrawn: Vec<String>,
}

/// Returns one for each place that `path` reaches.
fn values_in(program: &Program, path: &str) -> Vec<String> {
    let (behaviour, key) = Setting::split(path);
    let values = program.behaviour_named(behaviour).map(|index| program.values_under(index, key));
    values.iter().flatten().map(show_value).collect()
}

fn listed(values: &[String]) -> String {
    let mut values = values.to_vec();
    values.sort();
    values.dedup();
    values.join(" and ")
}

fn dropped(Setting { path, value }: &Setting, why: &str) -> String {
    format!("The unsaved {path} = {value} was dropped: {why}.")
}

fn in_words(faults: Diagnostics) -> String {
    format!("{}.", faults.first().map_or("", |fault| fault.message()))
}

impl Unsaved {
    fn to_save(&self) -> impl Iterator<Item = &Setting> {
        self.changes.iter().filter(|change| !change.is_written).map(|change| &change.setting)
    }

    pub fn paths(&self) -> Vec<&str> {
        self.to_save().map(|setting| setting.path.as_str()).collect()
    }

    pub fn as_json(&self) -> Json {
        let change = |Setting { path, value }: &Setting| json!({ "path": path, "value": value, "was": listed(&values_in(&self.bare, path)) });
        self.to_save().map(change).collect()
    }

    /// Has the simulation run `changes`, or else changes nothing.
    fn adopt(&mut self, simulation: &mut Simulation, changes: Vec<Change>) -> Result<(), String> {
        let settings = simulation.settings().iter().filter(|it| !self.withdrawn.contains(&it.path));
        let (settings, overlay): (Vec<_>, Vec<_>) =
            (settings.cloned().collect(), changes.iter().map(|it| it.setting.clone()).collect());
        if settings != simulation.settings() || overlay != simulation.overlay() {
            simulation.retune(settings, overlay).map_err(in_words)?;
        }
        self.changes = changes;
        Ok(())
    }

    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Runs `changes`, and leaves there those that it ran until now.
    pub fn swap(&mut self, simulation: &mut Simulation, changes: &mut Vec<Change>) -> Result<(), String> {
        let present = self.changes.clone();
        self.adopt(simulation, changes.clone()).map(|()| *changes = present)
    }

    /// Call it after each reload, and for each new simulation. It returns what the designer must be told.
    pub fn reconcile(&mut self, simulation: &mut Simulation) -> Vec<String> {
        let (old, misfits) =
            (std::mem::replace(&mut self.bare, simulation.bare_program()), simulation.take_misfits());
        let edit_at = |path: &str| {
            let (before, now) = (values_in(&old, path), values_in(&self.bare, path));
            (!before.is_empty() && listed(&before) != listed(&now)).then(|| listed(&now))
        };
        let (mut kept, mut news) = (Vec::new(), Vec::new());
        for change in std::mem::take(&mut self.changes).into_iter().filter(|change| !change.is_written) {
            let setting = &change.setting;
            match (misfits.iter().find(|(misfit, _)| misfit == setting), edit_at(&setting.path)) {
                (Some((_, why)), _) => news.push(dropped(setting, why)),
                (_, Some(now)) if now == setting.value => {}
                (_, Some(now)) if now.is_empty() => {
                    news.push(dropped(setting, "the files no longer have it"))
                }
                (_, Some(now)) => news.push(dropped(setting, &format!("the files now say {now}"))),
                (_, None) => kept.push(change),
            }
        }
        for Setting { path, value } in
            simulation.settings().iter().filter(|it| !self.withdrawn.contains(&it.path))
        {
            news.extend(edit_at(path).map(|now| {
                format!("The files now say {now} for {path}, but it is held at {value} from outside them.")
            }));
        }
        // Some may have needed one that has gone.
        while let Err(why) = self.adopt(simulation, kept.clone()) {
            let Some(last) = kept.pop() else { break };
            news.push(dropped(&last.setting, why.trim_end_matches('.')));
        }
        news
    }

    pub fn set(&mut self, simulation: &mut Simulation, path: &str, typed: &Json) -> Result<(), String> {
        let (program, (behaviour, _)) = (simulation.program(), Setting::split(path));
        let all = program.behaviour_named(behaviour).map(|index| sliders(program, index)).unwrap_or_default();
        let slider = all.into_iter().find(|slider| slider.path(behaviour) == path);
        let Slider { field, mut param } = slider.ok_or_else(|| format!("There is no {path} to set."))?;
        if param.name.is_empty() {
            param.name = field.into();
        }
        let text = typed.as_str().map_or_else(|| typed.to_string(), String::from);
        let is_cleared = text.trim().is_empty() && param.may_be_infinite;
        let value =
            if is_cleared { Ok(Value::Number(f64::INFINITY)) } else { read_typed(&text, Some(&param.value)) };
        let value = value.and_then(|value| param.check_written(&value).map(|()| show_value(&value)));
        let value = value.map_err(|problem| format!("{path} stays as it was: {problem}."))?;

        let mut changes = self.changes.clone();
        let was_written =
            changes.extract_if(.., |change| change.setting.path == path).any(|it| it.is_written);
        let is_covered = was_written
            || simulation.settings().iter().chain(changes.iter().map(|it| &it.setting)).any(|other| {
                let (name, key) = Setting::split(&other.path);
                let is_of_ancestor = program
                    .behaviour_named(behaviour)
                    .is_some_and(|it| program.behaviour(it).ancestry.iter().any(|it| it == name));
                is_of_ancestor && key.rsplit('.').next() == path.rsplit('.').next()
            });
        // To put a value back is no change, unless something else would then show in its place.
        if is_covered || listed(&values_in(&self.bare, path)) != value {
            changes.push(Change { setting: Setting { path: path.into(), value }, is_written: false });
        }
        self.adopt(simulation, changes).map_err(|problem| format!("{path} stays as it was: {problem}"))
    }

    /// Reverts one path, or all. It returns those that have gone.
    pub fn revert(&mut self, simulation: &mut Simulation, path: Option<&str>) -> Result<Vec<String>, String> {
        let goes =
            |change: &Change| !change.is_written && path.is_none_or(|path| change.setting.path == path);
        let (gone, kept): (Vec<_>, _) = self.changes.iter().cloned().partition(goes);
        self.adopt(simulation, kept)?;
        Ok(gone.into_iter().map(|change| change.setting.path).collect())
    }

    /// Drops the values that an editor has changed too, in files that have not loaded.
    pub fn yield_to_disk(&mut self, simulation: &mut Simulation) -> Vec<String> {
        let is_overruled =
            |change: &Change| !change.is_written && has_edit_on_disk(simulation, &change.setting);
        let (gone, kept): (Vec<_>, _) = self.changes.iter().cloned().partition(is_overruled);
        let gone = self.adopt(simulation, kept).map_or(Vec::new(), |()| gone);
        gone.iter().map(|change| dropped(&change.setting, "its file has been edited")).collect()
    }

    /// Writes them all or none, and returns the files' names.
    pub fn write(&mut self, simulation: &mut Simulation) -> Result<Vec<String>, String> {
        let settings: Vec<_> = self.to_save().cloned().collect();
        if settings.is_empty() {
            return Ok(Vec::new());
        }
        let files = Drafts::new(simulation, &settings)?.write(simulation)?;
        let is_held = |it: &Setting| simulation.settings().iter().any(|held| held.path == it.path);
        self.withdrawn.extend(settings.into_iter().filter(is_held).map(|setting| setting.path));
        self.changes.iter_mut().for_each(|change| change.is_written = true);
        Ok(files)
    }
}
