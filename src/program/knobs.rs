//! The values of a behaviour that its `weights`, `params` and `scores` can set, and the keys that reach them.

use super::bound::{Entry, Program};
use super::param::Param;
use super::variation::Variation;
use crate::agents::{Knob, Value};
use crate::pack::{Diagnostic, Keyed, Place};

/// A knob, and the keys that reach it, longest last.
pub(crate) struct NamedKnob {
    pub knob: Knob,
    pub keys: Vec<String>,
}

/// A field of a behaviour file whose keys reach knobs, and those knobs.
pub(crate) struct KnobTable {
    pub field: &'static str,
    /// What one of its keys names.
    pub noun: &'static str,
    pub knobs: Vec<NamedKnob>,
}

impl KnobTable {
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.knobs.iter().flat_map(|named| &named.keys)
    }
}

struct NamedEntry<'a> {
    entry: &'a Entry,
    role: usize,
    index: usize,
    /// These are `entry` and `state.entry`.
    keys: [String; 2],
}

impl Program {
    fn named_entries(&self, behaviour: u32) -> Vec<NamedEntry<'_>> {
        let mut named = Vec::new();
        for role in self.behaviour(behaviour).roles.clone() {
            let state = self.role(role).state.as_deref().unwrap_or_default();
            for (index, entry) in self.role(role).entries.iter().enumerate() {
                if let Some(name) = &entry.name {
                    let keys = [name.clone(), format!("{state}.{name}")];
                    named.push(NamedEntry { entry, role: role as usize, index, keys });
                }
            }
        }
        named
    }

    fn knobs_in_table(&self, table: usize) -> impl Iterator<Item = (Knob, &str)> {
        let params = self.tables[table].params.iter().enumerate();
        params.map(move |(index, param)| (Knob::Param { table, index }, param.name.as_str()))
    }

    pub fn knob_tables(&self, behaviour: u32) -> [KnobTable; 3] {
        [
            KnobTable { field: "weights", noun: "entry", knobs: self.weight_knobs(behaviour) },
            KnobTable { field: "params", noun: "param", knobs: self.param_knobs(behaviour) },
            KnobTable {
                field: "scores",
                noun: "state with a `score` named",
                knobs: self.score_knobs(behaviour),
            },
        ]
    }

    fn score_knobs(&self, behaviour: u32) -> Vec<NamedKnob> {
        let scored = self.behaviour(behaviour).roles.clone().filter(|&role| self.role(role).score.is_some());
        let named = |role| NamedKnob {
            knob: Knob::Score { role: role as usize },
            keys: self.role(role).state.iter().map(|state| state.to_string()).collect(),
        };
        scored.map(named).collect()
    }

    fn weight_knobs(&self, behaviour: u32) -> Vec<NamedKnob> {
        let weight = |NamedEntry { role, index, keys, .. }| NamedKnob {
            knob: Knob::Weight { role, entry: index },
            keys: keys.into(),
        };
        self.named_entries(behaviour).into_iter().map(weight).collect()
    }

    fn param_knobs(&self, behaviour: u32) -> Vec<NamedKnob> {
        let mut knobs = Vec::new();
        for (knob, name) in self.knobs_in_table(self.behaviour(behaviour).params) {
            knobs.push(NamedKnob { knob, keys: vec![name.into()] });
        }
        for role in self.behaviour(behaviour).roles.clone().map(|role| self.role(role)) {
            let state = role.state.as_deref().unwrap_or_default();
            let own = role.sub_brain.iter().flat_map(|&(_, table)| self.knobs_in_table(table));
            knobs.extend(own.map(|(knob, name)| NamedKnob { knob, keys: vec![format!("{state}.{name}")] }));
        }
        for NamedEntry { entry, role, index, keys: entry_keys } in self.named_entries(behaviour) {
            let mut own: Vec<_> = entry.params.iter().flat_map(|&table| self.knobs_in_table(table)).collect();
            if own.iter().all(|&(_, name)| name != "speed") {
                own.push((Knob::Speed { role, entry: index }, "speed"));
            }
            for (knob, name) in own {
                let mut keys = Vec::new();
                // A lone recipe's params are the behaviour's own.
                if entry.place.is_none() {
                    keys.push(name.to_owned());
                }
                keys.extend(entry_keys.iter().map(|key| format!("{key}.{name}")));
                knobs.push(NamedKnob { knob, keys });
            }
        }
        knobs
    }

    /// Returns the knob as a param, with its value and range.
    pub fn knob(&self, knob: Knob) -> Param {
        let amount = |name, value: f32, doc: &str| Param {
            min: 0.0,
            max: 1e9,
            doc: doc.into(),
            ..Param::new(name, value.into())
        };
        match knob {
            Knob::Param { table, index } => self.tables[table].params[index].clone(),
            Knob::Weight { role, entry } => {
                let weight = self.roles[role].entries[entry].weight;
                amount("weight", weight, "How much this entry counts in its stack.")
            }
            Knob::Speed { role, entry } => {
                let speed = self.roles[role].entries[entry].speed;
                amount("speed", speed, "Scales the max_speed that this entry sees.")
            }
            Knob::Score { role } => {
                amount("score", self.roles[role].score_factor, "Multiplies this state's score.")
            }
        }
    }

    pub(super) fn set(&mut self, knob: Knob, value: Value, place: &Place) -> Result<(), Diagnostic> {
        let mut param = self.knob(knob);
        param.set(value, place)?;
        let amount = param.value.as_number().unwrap_or_default() as f32;
        match knob {
            Knob::Param { table, index } => self.tables[table].params[index] = param,
            Knob::Weight { role, entry } => {
                let entry = &mut self.roles[role].entries[entry];
                entry.weight = amount;
                entry.weight_place = Some(place.clone());
            }
            Knob::Speed { role, entry } => self.roles[role].entries[entry].speed = amount,
            Knob::Score { role } => self.roles[role].score_factor = amount,
        }
        Ok(())
    }

    pub(super) fn vary(&mut self, knob: Knob, spread: &Keyed<f32>) -> Result<(), Diagnostic> {
        let variation = Variation::new(&spread.key, spread.value);
        match knob {
            Knob::Weight { role, entry } => {
                self.roles[role].entries[entry].weight_variation = Some(variation);
            }
            Knob::Param { table, index } if self.knob(knob).value.as_number().is_some() => {
                self.tables[table].varied.retain(|&(varied, _)| varied != index);
                self.tables[table].varied.push((index, variation));
            }
            Knob::Score { role } => self.roles[role].score_variation = Some(variation),
            Knob::Speed { .. } => {
                return Err(spread.place.error("an entry's `speed` cannot vary", "vary `vehicle.max_speed`"));
            }
            _ => return Err(spread.place.error("only a weight or a param that is a number can vary", "")),
        }
        Ok(())
    }
}
