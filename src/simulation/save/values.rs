//! Records and values, to and from a save.

use std::collections::BTreeMap;

use super::envelope::damaged;
use super::v4::{self, Item, Part};
use crate::agents::{AgentId, Record, Scope, Slot, Target, Value};
use crate::simulation::Error;

pub(super) fn capture_record(record: &Record) -> Vec<v4::Slot> {
    let slot = |slot: &Slot| v4::Slot {
        scope: slot.scope.0,
        key: slot.key.clone(),
        value: capture_value(&slot.value),
    };
    record.slots().iter().map(slot).collect()
}

pub(in crate::simulation) fn capture_value(value: &Value) -> v4::Value {
    match first_part(value) {
        Part::Item(item) => v4::Value::One(item),
        _ => {
            let mut parts = Vec::new();
            flatten(value, &mut parts);
            v4::Value::Many(parts)
        }
    }
}

fn first_part(value: &Value) -> Part {
    match value {
        Value::Number(number) => Part::Item(Item::Number(*number)),
        Value::Bool(flag) => Part::Item(Item::Bool(*flag)),
        Value::Text(text) => Part::Item(Item::Text(text.clone())),
        Value::Vector(vector) => Part::Item(Item::Vector(vector.to_array())),
        Value::Agent(id) => Part::Item(Item::Agent(id.0)),
        Value::List(items) => Part::List(items.len() as u64),
        Value::Record(fields) => Part::Record(fields.len() as u64),
    }
}

fn flatten(value: &Value, parts: &mut Vec<Part>) {
    parts.push(first_part(value));
    match value {
        Value::List(items) => items.iter().for_each(|item| flatten(item, parts)),
        Value::Record(fields) => {
            for (key, value) in fields.iter() {
                parts.push(Part::Key(key.clone()));
                flatten(value, parts);
            }
        }
        _ => {}
    }
}

pub(super) fn restore_record(saved: Vec<v4::Slot>) -> Result<Record, Error> {
    let slot = |saved: v4::Slot| {
        Ok(Slot { scope: Scope(saved.scope), key: saved.key, value: restore_value(saved.value)? })
    };
    saved.into_iter().map(slot).collect::<Result<_, _>>().map(Record::from_slots)
}

pub(in crate::simulation) fn restore_value(saved: v4::Value) -> Result<Value, Error> {
    match saved {
        v4::Value::One(one) => Ok(item(one)),
        v4::Value::Many(parts) => assemble(&mut parts.into_iter(), Value::MOST_DEPTH)
            .ok_or_else(|| damaged("a value in it is malformed")),
    }
}

fn assemble(parts: &mut impl Iterator<Item = Part>, depth: usize) -> Option<Value> {
    match parts.next()? {
        Part::Item(one) => Some(item(one)),
        Part::List(count) => {
            let depth = depth.checked_sub(1)?;
            (0..count).map(|_| assemble(parts, depth)).collect::<Option<Vec<_>>>().map(Value::from)
        }
        Part::Record(count) => {
            let depth = depth.checked_sub(1)?;
            let field = |_| {
                let Part::Key(key) = parts.next()? else { return None };
                Some((key, assemble(parts, depth)?))
            };
            (0..count).map(field).collect::<Option<BTreeMap<_, _>>>().map(Value::from)
        }
        Part::Key(_) => None,
    }
}

fn item(saved: Item) -> Value {
    match saved {
        Item::Number(number) => Value::Number(number),
        Item::Bool(flag) => Value::Bool(flag),
        Item::Text(text) => Value::Text(text),
        Item::Vector(vector) => Value::Vector(vector.into()),
        Item::Agent(id) => Value::Agent(AgentId(id)),
    }
}

impl From<Target> for v4::Target {
    fn from(target: Target) -> Self {
        match target {
            Target::Point(point) => Self::Point(point.into()),
            Target::Agent(id) => Self::Agent(id.0),
        }
    }
}

impl From<v4::Target> for Target {
    fn from(saved: v4::Target) -> Self {
        match saved {
            v4::Target::Point(point) => Self::Point(point.into()),
            v4::Target::Agent(id) => Self::Agent(AgentId(id)),
        }
    }
}
