//! Lays a behaviour's files over the numbers that its script gave.

use super::bound::Program;
use super::knobs::{KnobTable, NamedKnob};
use super::variation::Variation;
use crate::agents::Knob;
use crate::motion::VEHICLE_NUMBERS;
use crate::pack::{BehaviourFile, Diagnostic, Diagnostics, Keyed, Lineage, Place, suggestion};

pub(super) fn tune(program: &mut Program, behaviour: u32, lineage: &Lineage, found: &mut Diagnostics) {
    let tables = program.knob_tables(behaviour);
    let script = program.behaviour(behaviour).script.clone();
    let first_checked = first_file_written_for(script.as_deref(), lineage);
    for (index, file) in lineage.files.iter().enumerate() {
        let is_checked = index >= first_checked;
        Tuner { program, behaviour, found, is_checked }.apply(file, &tables);
    }
    if let Some((names, cause)) = program.behaviour(behaviour).vehicle.contradiction() {
        // The latest file that sets either is the one to change.
        let mut numbers = lineage.files.iter().flat_map(|file| &file.vehicle);
        if let Some((.., place)) = numbers.rfind(|(number, ..)| names.contains(&number.name)) {
            found.push(place.error(cause, ""));
        }
    }
}

/// Files before this one were written for an ancestor's other script. Their keys apply where they
/// can, and are checked against that ancestor.
fn first_file_written_for(script: Option<&str>, lineage: &Lineage) -> usize {
    let names_another =
        |file: &BehaviourFile| file.script.as_ref().is_some_and(|own| Some(&*own.key) != script);
    let Some(last_other) = lineage.files.iter().rposition(|file| names_another(file)) else { return 0 };
    let mut later = last_other + 1..lineage.files.len();
    later.find(|&index| lineage.files[index].script.is_some()).unwrap_or(lineage.files.len())
}

/// Longer keys go last, so that they win.
fn by_length<T>(table: &[Keyed<T>]) -> Vec<&Keyed<T>> {
    let mut sorted: Vec<_> = table.iter().collect();
    sorted.sort_by_key(|keyed| keyed.key.matches('.').count());
    sorted
}

/// Applies one file.
struct Tuner<'a> {
    program: &'a mut Program,
    behaviour: u32,
    found: &'a mut Diagnostics,
    /// Whether a key that fits nothing is an error.
    is_checked: bool,
}

impl Tuner<'_> {
    fn apply(&mut self, file: &BehaviourFile, tables: &[KnobTable; 3]) {
        let behaviour = &mut self.program.behaviours[self.behaviour as usize];
        for (number, value, _) in &file.vehicle {
            *(number.field)(&mut behaviour.vehicle) = *value;
        }
        behaviour.keys.extend(file.weights.iter().map(|weight| format!("weights.{}", weight.key)));
        behaviour.keys.extend(file.params.iter().map(|param| format!("params.{}", param.key)));
        behaviour.vehicle.solid = file.solid.unwrap_or(behaviour.vehicle.solid);
        behaviour.think_interval = file.think_interval.unwrap_or(behaviour.think_interval);
        behaviour.steer_interval = file.steer_interval.unwrap_or(behaviour.steer_interval);
        file.detail.iter().for_each(|detail| behaviour.detail.clone_from(detail));
        let [weights, params, scores] = tables;
        for (table, written) in [(weights, &file.weights), (scores, &file.scores)] {
            for Keyed { key, place, value } in by_length(written) {
                self.for_each_knob(table, key, place, |program, knob| {
                    program.set(knob, (*value).into(), place)
                });
            }
        }
        for Keyed { key, place, value } in by_length(&file.params) {
            self.for_each_knob(params, key, place, |program, knob| program.set(knob, value.clone(), place));
        }
        for spread in by_length(&file.vary) {
            self.vary(spread, tables);
        }
    }

    fn vary(&mut self, spread: &Keyed<f32>, tables: &[KnobTable]) {
        let Keyed { key, place, value } = spread;
        let (field, rest) = key.split_once('.').unwrap_or_default();
        let behaviour = &mut self.program.behaviours[self.behaviour as usize];
        let variation = Variation::new(key, *value);
        if let Some(number) = VEHICLE_NUMBERS.iter().find(|number| ("vehicle", number.name) == (field, rest))
        {
            behaviour.vehicle_variations.retain(|(varied, _)| varied.name != number.name);
            behaviour.vehicle_variations.push((number, variation));
        } else if key == "think_interval" {
            behaviour.think_variation = Some(variation);
        } else if let Some(table) = tables.iter().find(|table| table.field == field) {
            self.for_each_knob(table, rest, place, |program, knob| program.vary(knob, spread));
        } else if !self.found.is_full() {
            let mut known = vec!["think_interval".to_owned()];
            known.extend(VEHICLE_NUMBERS.iter().map(|number| format!("vehicle.{}", number.name)));
            for table in tables {
                known.extend(table.keys().map(|key| format!("{}.{key}", table.field)));
            }
            self.found.push(place.error(format!("there is no `{key}` to vary"), suggestion(key, known)));
        }
    }

    /// Calls `act` on every knob that `key` reaches.
    fn for_each_knob(
        &mut self,
        table: &KnobTable,
        key: &str,
        place: &Place,
        act: impl Fn(&mut Program, Knob) -> Result<(), Diagnostic>,
    ) {
        if self.found.is_full() {
            return;
        }
        let is_reached = |named: &&NamedKnob| named.keys.iter().any(|known| known == key);
        let reached: Vec<_> = table.knobs.iter().filter(is_reached).collect();
        let result = if reached.is_empty() {
            Err(self.unknown_key(table, key, place))
        } else {
            reached.into_iter().try_for_each(|named| act(self.program, named.knob))
        };
        match result {
            Err(misfit) if self.is_checked && place.file.is_built_in() => {
                self.program.ignored_keys.push(misfit.passed_over())
            }
            Err(error) if self.is_checked => self.found.push(error),
            _ => {}
        }
    }

    fn unknown_key(&self, table: &KnobTable, key: &str, place: &Place) -> Diagnostic {
        let behaviour = self.program.behaviour(self.behaviour);
        let hint = match behaviour.script {
            Some(_) => suggestion(key, table.keys()),
            None => "it has no `script`".into(),
        };
        place.error(format!("`{}` has no {} `{key}`", behaviour.name, table.noun), hint)
    }
}
