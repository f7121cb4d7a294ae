//! Lays a behaviour's files over the numbers that its script gave.

use super::definitions::Param;
use super::program::{Entry, Program, Variation};
use crate::crowd::Value;
use crate::motion::VEHICLE_NUMBERS;
use crate::pack::{BehaviourFile, Diagnostic, Diagnostics, Keyed, Lineage, Place, suggestion};

/// A number or other value that `weights` or `params` can set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Knob {
    Weight { role: usize, entry: usize },
    Speed { role: usize, entry: usize },
    Param { table: usize, index: usize },
}

/// A knob, and the keys that reach it, longest last.
pub(crate) struct Named {
    pub knob: Knob,
    pub keys: Vec<String>,
}

impl Program {
    /// Calls `visit` with each named entry of a behaviour, its role and index, and its keys.
    fn named_entries(&self, behaviour: u32, mut visit: impl FnMut(&Entry, usize, usize, [String; 2])) {
        for role in self.behaviour(behaviour).roles.clone() {
            let state = self.role(role).state.as_deref().unwrap_or_default();
            for (index, entry) in self.role(role).entries.iter().enumerate() {
                if let Some(name) = &entry.name {
                    visit(entry, role as usize, index, [name.clone(), format!("{state}.{name}")]);
                }
            }
        }
    }

    pub fn weight_knobs(&self, behaviour: u32) -> Vec<Named> {
        let mut knobs = Vec::new();
        self.named_entries(behaviour, |_, role, entry, keys| {
            knobs.push(Named { knob: Knob::Weight { role, entry }, keys: keys.into() });
        });
        knobs
    }

    pub fn param_knobs(&self, behaviour: u32) -> Vec<Named> {
        let params = |table: usize| {
            let params = self.tables[table].params.iter().enumerate();
            params.map(move |(index, param)| (Knob::Param { table, index }, param.name.as_str()))
        };
        let own = params(self.behaviour(behaviour).params);
        let mut knobs: Vec<_> = own.map(|(knob, name)| Named { knob, keys: vec![name.into()] }).collect();
        self.named_entries(behaviour, |entry, role, index, keys| {
            let mut all: Vec<_> = entry.params.into_iter().flat_map(params).collect();
            if all.iter().all(|&(_, name)| name != "speed") {
                all.push((Knob::Speed { role, entry: index }, "speed"));
            }
            for (knob, name) in all {
                // A lone recipe's params are the behaviour's own.
                let bare = entry.place.is_none().then(|| name.to_owned());
                let keys = bare.into_iter().chain(keys.iter().map(|key| format!("{key}.{name}"))).collect();
                knobs.push(Named { knob, keys });
            }
        });
        knobs
    }

    /// The knob as a param, with its value and range.
    pub fn knob(&self, knob: Knob) -> Param {
        let amount = |name, value: f32, doc: &str| Param {
            min: 0.0,
            max: 1e9,
            doc: doc.into(),
            ..Param::new(name, value.into())
        };
        match knob {
            Knob::Param { table, index } => self.tables[table].params[index].clone(),
            Knob::Weight { role, entry } => amount(
                "weight",
                self.roles[role].entries[entry].weight,
                "How much this entry counts in its stack.",
            ),
            Knob::Speed { role, entry } => amount(
                "speed",
                self.roles[role].entries[entry].speed,
                "Scales the max_speed that this entry sees.",
            ),
        }
    }

    fn set(&mut self, knob: Knob, value: Value, place: &Place) -> Result<(), Diagnostic> {
        let mut param = self.knob(knob);
        param.set(value, place)?;
        let amount = param.value.as_number().unwrap_or_default() as f32;
        match knob {
            Knob::Param { table, index } => self.tables[table].params[index] = param,
            Knob::Weight { role, entry } => {
                let entry = &mut self.roles[role].entries[entry];
                (entry.weight, entry.weight_place) = (amount, Some(place.clone()));
            }
            Knob::Speed { role, entry } => self.roles[role].entries[entry].speed = amount,
        }
        Ok(())
    }

    fn vary(&mut self, knob: Knob, spread: &Keyed<f32>) -> Result<(), Diagnostic> {
        let variation = Variation::new(&spread.key, spread.value);
        match knob {
            Knob::Weight { role, entry } => {
                self.roles[role].entries[entry].weight_variation = Some(variation)
            }
            Knob::Param { table, index } if self.knob(knob).value.as_number().is_some() => {
                self.tables[table].varied.retain(|&(varied, _)| varied != index);
                self.tables[table].varied.push((index, variation));
            }
            Knob::Speed { .. } => {
                return Err(spread.place.error("an entry's `speed` cannot vary", "vary `vehicle.max_speed`"));
            }
            _ => return Err(spread.place.error("only a weight or a param that is a number can vary", "")),
        }
        Ok(())
    }
}

/// Tunes the behaviour added last.
pub(super) fn tune(program: &mut Program, lineage: &Lineage, found: &mut Diagnostics) {
    let behaviour = program.behaviours.len() as u32 - 1;
    let script = program.behaviour(behaviour).script.clone();
    let (weights, params) = (program.weight_knobs(behaviour), program.param_knobs(behaviour));
    let mut tuner = Tuner { program, behaviour, weights, params, found, is_strict: true };
    // Keys written for an ancestor's other script apply where they can, and are checked there.
    let is_other =
        |file: &BehaviourFile| file.script.as_ref().is_some_and(|other| Some(&other.key) != script.as_ref());
    let last_other = lineage.files.iter().rposition(|file| is_other(file));
    let is_strict = |at: usize| {
        last_other.is_none_or(|other| {
            lineage.files[other + 1..=at.max(other)].iter().any(|file| file.script.is_some())
        })
    };
    for (at, file) in lineage.files.iter().enumerate() {
        tuner.is_strict = is_strict(at);
        tuner.apply(file);
    }
}

struct Tuner<'a> {
    program: &'a mut Program,
    behaviour: u32,
    weights: Vec<Named>,
    params: Vec<Named>,
    found: &'a mut Diagnostics,
    is_strict: bool,
}

/// Longer keys go last, so that they win.
fn by_length<T>(table: &[Keyed<T>]) -> Vec<&Keyed<T>> {
    let mut sorted: Vec<_> = table.iter().collect();
    sorted.sort_by_key(|keyed| keyed.key.matches('.').count());
    sorted
}

impl Tuner<'_> {
    fn apply(&mut self, file: &BehaviourFile) {
        let behaviour = &mut self.program.behaviours[self.behaviour as usize];
        for (number, value) in &file.vehicle {
            *(number.field)(&mut behaviour.vehicle) = *value;
        }
        behaviour.keys.extend(file.weights.iter().map(|weight| format!("weights.{}", weight.key)));
        behaviour.keys.extend(file.params.iter().map(|param| format!("params.{}", param.key)));
        behaviour.vehicle.solid = file.solid.unwrap_or(behaviour.vehicle.solid);
        behaviour.think_interval = file.think_interval.unwrap_or(behaviour.think_interval);
        for Keyed { key, place, value } in by_length(&file.weights) {
            self.each(true, key, place, |program, knob| program.set(knob, (*value).into(), place));
        }
        for Keyed { key, place, value } in by_length(&file.params) {
            self.each(false, key, place, |program, knob| program.set(knob, value.clone(), place));
        }
        for spread in by_length(&file.vary) {
            self.vary(spread);
        }
    }

    fn vary(&mut self, spread: &Keyed<f32>) {
        let Keyed { key, place, value } = spread;
        let behaviour = &mut self.program.behaviours[self.behaviour as usize];
        let variation = Variation::new(key, *value);
        let vehicle_key = |name: &str| format!("vehicle.{name}");
        if let Some(number) = VEHICLE_NUMBERS.iter().find(|number| vehicle_key(number.name) == *key) {
            behaviour.vehicle_variations.retain(|(varied, _)| varied.name != number.name);
            behaviour.vehicle_variations.push((number, variation));
        } else if key == "think_interval" {
            behaviour.think_variation = Some(variation);
        } else if let Some((table @ ("weights" | "params"), rest)) = key.split_once('.') {
            self.each(table == "weights", rest, place, |program, knob| program.vary(knob, spread));
        } else if !self.found.is_full() {
            let within = |table: &str, knobs: &[Named]| -> Vec<_> {
                knobs.iter().flat_map(|named| &named.keys).map(|key| format!("{table}.{key}")).collect()
            };
            let mut known = [within("weights", &self.weights), within("params", &self.params)].concat();
            known.extend(
                VEHICLE_NUMBERS
                    .iter()
                    .map(|number| vehicle_key(number.name))
                    .chain(["think_interval".into()]),
            );
            self.found.push(place.error(format!("there is no `{key}` to vary"), suggestion(key, known)));
        }
    }

    /// Calls `act` on every knob that `key` reaches.
    fn each(
        &mut self,
        is_weight: bool,
        key: &str,
        place: &Place,
        act: impl Fn(&mut Program, Knob) -> Result<(), Diagnostic>,
    ) {
        if self.found.is_full() {
            return;
        }
        let (knobs, what) = if is_weight { (&self.weights, "entry") } else { (&self.params, "param") };
        let mut reached = knobs.iter().filter(|named| named.keys.iter().any(|known| known == key)).peekable();
        let result = if reached.peek().is_some() {
            reached.try_for_each(|named| act(self.program, named.knob))
        } else {
            let behaviour = self.program.behaviour(self.behaviour);
            let hint = match behaviour.script {
                Some(_) => suggestion(key, knobs.iter().flat_map(|named| &named.keys)),
                None => "it has no `script`".into(),
            };
            Err(place.error(format!("`{}` has no {what} `{key}`", behaviour.name), hint))
        };
        if self.is_strict && !place.file.is_built_in() {
            self.found.keep(result);
        }
    }
}
