//! Sliders' values: laid over the packs at once, and written into them when saved.

use glam::Vec3;
use serde_json::Value as Json;

use super::sliders::sliders;
use crate::crowd::Value;
use crate::editing::{Drafts, written_value};
use crate::pack::Setting;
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
            None => self.changes.push(Change { written: written_value(simulation, &setting)?, setting }),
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
        self.changes.retain(|change| {
            written_value(simulation, &change.setting).map_or(true, |now| now == change.written)
        });
        self.apply(simulation);
    }

    /// Says what was written, or why not all of it was.
    pub fn save(&mut self, simulation: &mut Simulation) -> Result<String, String> {
        if self.changes.is_empty() {
            return Ok("Nothing to save.".into());
        }
        self.yield_to_edits(simulation);
        let settings: Vec<_> = self.changes.iter().map(|change| change.setting.clone()).collect();
        let files = Drafts::new(simulation, &settings)?.write(simulation)?;
        self.saved = self.changes.drain(..).map(|change| change.setting.path).collect();
        self.apply(simulation);
        Ok(format!("Saved {}.", files.join(", ")))
    }
}
