//! Values that one agent has in place of its behaviour's, under the keys that `--set` takes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bound::{Behaviour, Program};
use super::param::Param;
use crate::agents::{Details, Knob, Value};
use crate::motion::{VEHICLE_NUMBERS, VehicleNumber};
use crate::pack::suggestion;

const SOLID: &str = "vehicle.solid";
const THINK_INTERVAL: &str = "think_interval";
const STEER_INTERVAL: &str = "steer_interval";

/// What a key sets, and to what.
enum OwnValue<'a> {
    Vehicle(&'static VehicleNumber, f32),
    Solid(bool),
    ThinkInterval(f64),
    SteerInterval(f64),
    Knobs(&'a [Knob]),
}

fn number_from(least: f64, key: &str, value: &Value) -> Result<f64, String> {
    Param { min: least, max: VehicleNumber::MOST, ..Param::new(key, least.into()) }.check(value)?;
    Ok(value.as_number().unwrap_or(least))
}

impl Program {
    fn knobs_by_key(&self, behaviour: u32) -> &FxHashMap<String, Vec<Knob>> {
        self.behaviour(behaviour).knobs.get_or_init(|| {
            let mut by_key = FxHashMap::<_, Vec<_>>::default();
            for table in self.knob_tables(behaviour) {
                for named in &table.knobs {
                    for key in &named.keys {
                        by_key.entry(format!("{}.{key}", table.field)).or_default().push(named.knob);
                    }
                }
            }
            by_key
        })
    }

    /// Returns `None` if the behaviour has no such key.
    fn own_value(&self, behaviour: u32, key: &str, value: &Value) -> Result<Option<OwnValue<'_>>, String> {
        let in_vehicle = key.strip_prefix("vehicle.");
        if let Some(number) = VEHICLE_NUMBERS.iter().find(|number| Some(number.name) == in_vehicle) {
            return Ok(Some(OwnValue::Vehicle(number, number_from(number.least, key, value)? as f32)));
        }
        Ok(match key {
            SOLID => {
                Param::new(key, false.into()).check(value)?;
                Some(OwnValue::Solid(*value == true.into()))
            }
            THINK_INTERVAL => Some(OwnValue::ThinkInterval(number_from(0.0, key, value)?)),
            STEER_INTERVAL => Some(OwnValue::SteerInterval(number_from(0.0, key, value)?)),
            _ => {
                let knobs = self.knobs_by_key(behaviour).get(key);
                knobs.into_iter().flatten().try_for_each(|&knob| self.knob(knob).check(value))?;
                knobs.map(|knobs| OwnValue::Knobs(knobs))
            }
        })
    }

    /// Returns what `behaviour` itself has under `key`, once for each place that the key reaches.
    pub fn values_under(&self, behaviour: u32, key: &str) -> Vec<Value> {
        let Behaviour { mut vehicle, think_interval, steer_interval, .. } = *self.behaviour(behaviour);
        let number = VEHICLE_NUMBERS.iter().find(|number| Some(number.name) == key.strip_prefix("vehicle."));
        let knobs = || self.knobs_by_key(behaviour).get(key).into_iter().flatten();
        vec![match key {
            SOLID => vehicle.solid.into(),
            THINK_INTERVAL => think_interval.into(),
            STEER_INTERVAL => steer_interval.into(),
            _ => match number {
                Some(number) => (*(number.field)(&mut vehicle)).into(),
                None => return knobs().map(|&knob| self.knob(knob).value).collect(),
            },
        }]
    }

    /// Returns the keys that reach only what `key` does, and would win over it within one file.
    pub fn keys_within(&self, behaviour: u32, key: &str) -> Vec<&str> {
        let all = self.knobs_by_key(behaviour);
        let reached = all.get(key).map_or(&[][..], Vec::as_slice);
        let is_within = |other: &str, knobs: &[Knob]| {
            other.matches('.').count() > key.matches('.').count()
                && knobs.iter().all(|knob| reached.contains(knob))
        };
        all.iter().filter(|(other, knobs)| is_within(other, knobs)).map(|(other, _)| other.as_str()).collect()
    }

    /// Returns whether an agent of `behaviour` can have `value` under `key`.
    pub fn check_own_value(&self, behaviour: u32, key: &str, value: &Value) -> Result<(), String> {
        self.own_value(behaviour, key, value)?.map_or_else(|| self.check_own_key(behaviour, key), |_| Ok(()))
    }

    fn check_own_key(&self, behaviour: u32, key: &str) -> Result<(), String> {
        // Any value at all is refused, or taken, only under a key that exists.
        if !matches!(self.own_value(behaviour, key, &Value::Bool(true)), Ok(None)) {
            return Ok(());
        }
        let mut known: Vec<_> = self.knobs_by_key(behaviour).keys().cloned().collect();
        known.extend(VEHICLE_NUMBERS.iter().map(|number| format!("vehicle.{}", number.name)));
        known.extend([SOLID, THINK_INTERVAL, STEER_INTERVAL].map(String::from));
        Err(format!("`{}` has no `{key}` to set; {}", self.behaviour(behaviour).name, suggestion(key, known)))
    }

    /// Returns why an agent of `behaviour` cannot have all of these values at once, and the index of the one to blame.
    pub fn own_contradiction<'a>(
        &self,
        behaviour: u32,
        values: impl Iterator<Item = (&'a str, &'a Value)>,
    ) -> Option<(usize, String)> {
        let (mut vehicle, mut names) = (self.behaviour(behaviour).vehicle, Vec::new());
        for (index, (key, value)) in values.enumerate() {
            if let Ok(Some(OwnValue::Vehicle(number, own))) = self.own_value(behaviour, key, value) {
                *(number.field)(&mut vehicle) = own;
                names.push((index, number.name));
            }
        }
        let (pair, cause) = vehicle.contradiction()?;
        names.iter().rfind(|(_, name)| pair.contains(name)).map(|&(index, _)| (index, cause))
    }

    /// `settings` with some keys set or removed, if an agent of `behaviour` can have them. As in a behaviour
    /// file, the longer key wins.
    pub fn with_own_values<'a>(
        &self,
        behaviour: u32,
        mut settings: Vec<(Arc<str>, Value)>,
        changes: impl IntoIterator<Item = (&'a str, Option<&'a Value>)>,
    ) -> Result<Vec<(Arc<str>, Value)>, String> {
        for (key, value) in changes {
            let was_set = settings.extract_if(.., |(own, _)| **own == *key).count() > 0;
            match value {
                Some(value) => {
                    self.check_own_value(behaviour, key, value)?;
                    settings.push((key.into(), value.clone()));
                }
                None if was_set => {}
                None => self.check_own_key(behaviour, key)?,
            }
        }
        settings.sort_by_key(|(key, _)| key.matches('.').count());
        let contradiction =
            self.own_contradiction(behaviour, settings.iter().map(|(key, value)| (&**key, value)));
        contradiction.map_or(Ok(settings), |(_, cause)| Err(cause))
    }

    /// Lays the agent's own values over its behaviour's. Those that do not fit it are passed over.
    pub(super) fn apply_own_values(&self, agent: &mut Details) {
        let Some(individual) = agent.individual.get_mut() else { return };
        individual.knobs.clear();
        (individual.think_interval, individual.steer_interval) = (None, None);
        for (key, value) in &individual.settings {
            match self.own_value(agent.behaviour, key, value) {
                Ok(Some(OwnValue::Vehicle(number, own))) => *(number.field)(&mut agent.vehicle) = own,
                Ok(Some(OwnValue::Solid(is_solid))) => agent.vehicle.solid = is_solid,
                Ok(Some(OwnValue::ThinkInterval(seconds))) => individual.think_interval = Some(seconds),
                Ok(Some(OwnValue::SteerInterval(seconds))) => individual.steer_interval = Some(seconds),
                Ok(Some(OwnValue::Knobs(knobs))) => {
                    individual.knobs.extend(knobs.iter().map(|&knob| (knob, value.clone())))
                }
                Ok(None) | Err(_) => {}
            }
        }
    }
}
