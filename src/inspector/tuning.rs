//! Sliders' values: laid over the packs at once, and written into them when saved.

use std::path::{Path, PathBuf};

use glam::Vec3;
use serde_json::Value as Json;

use super::sliders::sliders;
use crate::crowd::Value;
use crate::pack::{Setting, SourceFile, folders_named, write_whole};
use crate::simulation::Simulation;

struct Change {
    setting: Setting,
    /// What the file said when the slider first moved. If it says otherwise now, an editor wins.
    written: Option<String>,
}

#[derive(Default)]
pub(super) struct Tuning {
    changes: Vec<Change>,
    /// Paths that have just been written, where a setting of the host's would hide the file's value.
    saved: Vec<String>,
}

/// The file that a behaviour's changes belong in. It may not exist yet.
fn destination(simulation: &Simulation, behaviour: &str) -> Result<PathBuf, String> {
    let folder = simulation.pack_folders().next_back();
    let folder = folder
        .ok_or("There is no pack to save into. Make one with `moonsteer new`, and start with `--pack`.")?;
    let program = simulation.program();
    let on_disk =
        program.behaviour_named(behaviour).and_then(|index| program.behaviour(index).file.path.clone());
    let behaviours =
        folders_named(folder, &["behaviours"]).pop().unwrap_or_else(|| folder.join("behaviours"));
    Ok(on_disk.unwrap_or_else(|| behaviours.join(format!("{behaviour}.ron"))))
}

/// The file's text, or that of a new override.
fn text_of(path: &Path, behaviour: &str) -> Result<String, String> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            Ok(format!("(\n    extends: {behaviour:?},\n)\n"))
        }
        read => read.map_err(|error| format!("Cannot read {}: {error}.", path.display())),
    }
}

fn written(simulation: &Simulation, setting: &Setting) -> Result<Option<String>, String> {
    let (behaviour, ..) = setting.parts();
    let Ok(path) = destination(simulation, behaviour) else { return Ok(None) };
    let file = SourceFile::from_text(SourceFile::name_of(&path), &text_of(&path, behaviour)?);
    setting.written_in(&file).map_err(|fault| format!("{} has an error: {}.", fault.file(), fault.message()))
}

fn value_of(json: &Json) -> Option<Value> {
    match json {
        Json::Bool(flag) => Some((*flag).into()),
        Json::String(text) => Some(text.as_str().into()),
        Json::Number(number) => number.as_f64().filter(|number| number.abs() < 1e30).map(Value::from),
        _ => serde_json::from_value(json.clone())
            .ok()
            .filter(|&vector| crate::motion::is_sane(vector))
            .map(|vector: Vec3| vector.into()),
    }
}

impl Tuning {
    pub fn unsaved(&self) -> impl Iterator<Item = &str> {
        self.changes.iter().map(|change| change.setting.path.as_str())
    }

    pub fn apply(&mut self, simulation: &mut Simulation) {
        let overlay = self.changes.iter().map(|change| change.setting.clone()).collect();
        simulation.retune(overlay, &self.saved);
        self.saved.clear();
    }

    pub fn set(&mut self, simulation: &mut Simulation, path: &str, value: &Json) -> Result<(), String> {
        let program = simulation.program();
        let (behaviour, _) = path.split_once('.').unwrap_or_default();
        let all = program.behaviour_named(behaviour).map(|index| sliders(program, index)).unwrap_or_default();
        let slider = all.into_iter().find(|slider| slider.path(behaviour) == path);
        let (slider, value) =
            slider.zip(value_of(value)).ok_or_else(|| format!("{path} cannot be set to {value}."))?;
        let setting = Setting { path: path.into(), value: value.to_string() };
        slider.param.check(&value).map_err(|problem| format!("{problem}."))?;
        match self.changes.iter_mut().find(|change| change.setting.path == path) {
            Some(change) => change.setting = setting,
            None => self.changes.push(Change { written: written(simulation, &setting)?, setting }),
        }
        self.apply(simulation);
        Ok(())
    }

    pub fn revert(&mut self, simulation: &mut Simulation) {
        self.changes.clear();
        self.apply(simulation);
    }

    /// Drops the changes whose values have since been edited in their files, so that those show.
    pub fn yield_to_edits(&mut self, simulation: &mut Simulation) {
        self.changes
            .retain(|change| written(simulation, &change.setting).map_or(true, |now| now == change.written));
        self.apply(simulation);
    }

    /// Says what was written, or why not all of it was.
    pub fn save(&mut self, simulation: &mut Simulation) -> Result<String, String> {
        let (mut files, mut problems) = (Vec::new(), Vec::new());
        self.changes.retain(|change| match write(simulation, change) {
            Ok(path) => {
                self.saved.push(change.setting.path.clone());
                files.push(SourceFile::name_of(&path));
                false
            }
            Err(problem) => {
                problems.push(problem);
                true
            }
        });
        self.yield_to_edits(simulation);
        files.sort();
        files.dedup();
        problems.dedup();
        match (problems.is_empty(), files.is_empty()) {
            (false, _) => Err(problems.join(" ")),
            (true, true) => Ok("Nothing to save.".into()),
            (true, false) => Ok(format!("Saved {}.", files.join(", "))),
        }
    }
}

fn write(simulation: &Simulation, Change { setting, written: before }: &Change) -> Result<PathBuf, String> {
    let (behaviour, ..) = setting.parts();
    let path = destination(simulation, behaviour)?;
    let name = SourceFile::name_of(&path);
    if written(simulation, setting)? != *before {
        return Err(format!("{} was edited in {name} meanwhile, so the file's value is kept.", setting.path));
    }
    // A link may lead anywhere, so judge by where the nearest thing that exists really is.
    let existing = path
        .ancestors()
        .find(|path| path.symlink_metadata().is_ok())
        .and_then(|path| path.canonicalize().ok());
    let mut roots = simulation.pack_folders().filter_map(|folder| folder.canonicalize().ok());
    if !existing.is_some_and(|real| roots.any(|root| real.starts_with(root))) {
        return Err(format!("{name} is outside the packs, so it is not written."));
    }
    let text = setting
        .spliced_into(&name, &text_of(&path, behaviour)?)
        .map_err(|fault| format!("{name}: {}.", fault.message()))?;
    let write = || {
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        write_whole(&path, text.as_bytes())
    };
    write().map(|()| path.clone()).map_err(|error| format!("Cannot write {name}: {error}."))
}
