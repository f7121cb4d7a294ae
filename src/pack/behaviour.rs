use std::sync::Arc;

use super::{Diagnostic, Diagnostics, Limits, Node, Place, SourceFile};
use crate::crowd::Value;
use crate::motion::{VEHICLE_NUMBERS, VehicleNumber};

/// A value, with its key and where the key is written.
#[derive(Clone, Debug)]
pub(crate) struct Keyed<T> {
    pub key: String,
    pub place: Place,
    pub value: T,
}

/// One behaviour file, before its parents or its script are looked up.
#[derive(Debug, Default)]
pub(crate) struct BehaviourFile {
    pub extends: Option<Keyed<()>>,
    pub script: Option<Keyed<()>>,
    pub tags: Vec<String>,
    pub vehicle: Vec<(&'static VehicleNumber, f32)>,
    pub solid: Option<bool>,
    pub think_interval: Option<f64>,
    pub weights: Vec<Keyed<f32>>,
    pub params: Vec<Keyed<Value>>,
    pub vary: Vec<Keyed<f32>>,
}

const FIELDS: [&str; 8] =
    ["extends", "script", "tags", "vehicle", "think_interval", "weights", "params", "vary"];

fn table<'a, T>(
    node: Option<Node<'a>>,
    found: &mut Diagnostics,
    read: impl Fn(Node<'a>, &str) -> Result<T, Diagnostic>,
) -> Vec<Keyed<T>> {
    let entries = node.and_then(|node| found.keep(node.entries())).unwrap_or_default();
    let keep =
        |Keyed { key, place, value }| Some(Keyed { value: found.keep(read(value, &key))?, key, place });
    entries.into_iter().filter_map(keep).collect()
}

impl BehaviourFile {
    /// Reads what it can, and notes the rest in `found`.
    pub fn read(
        file: &Arc<SourceFile>,
        limits: &Limits,
        found: &mut Diagnostics,
    ) -> Result<Self, Diagnostic> {
        let fields = Node::root(file, limits.nesting)?.fields("a behaviour", &FIELDS, found)?;
        let mut behaviour = Self {
            extends: fields.read("extends", Node::name)?,
            script: fields.read("script", Node::name)?,
            tags: found
                .keep(fields.read("tags", |node| node.list(Node::string)))
                .flatten()
                .unwrap_or_default(),
            think_interval: found
                .keep(fields.read("think_interval", |node| node.amount("think_interval")))
                .flatten(),
            weights: table(fields.get("weights"), found, |node, key| Ok(node.amount(key)? as f32)),
            params: table(fields.get("params"), found, |node, _| node.plain_value()),
            vary: table(fields.get("vary"), found, |node, key| Ok(node.number_in(key, 0.0..=1.0)? as f32)),
            ..Self::default()
        };
        if let Some(vehicle) = fields.get("vehicle") {
            let read = behaviour.read_vehicle(vehicle, found);
            found.keep(read);
        }
        Ok(behaviour)
    }

    fn read_vehicle(&mut self, node: Node, found: &mut Diagnostics) -> Result<(), Diagnostic> {
        let names: Vec<_> = VEHICLE_NUMBERS.iter().map(|number| number.name).chain(["solid"]).collect();
        let fields = node.fields("a vehicle", &names, found)?;
        for number in &VEHICLE_NUMBERS {
            let read = fields
                .read(number.name, |node| node.number_in(number.name, number.least..=VehicleNumber::MOST));
            self.vehicle.extend(found.keep(read).flatten().map(|value| (number, value as f32)));
        }
        self.solid = fields.read("solid", Node::boolean)?;
        Ok(())
    }
}

/// One value laid over every pack, as in `deer.weights.separation=2`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setting {
    /// The behaviour, a field, and a key if the field has them.
    pub path: String,
    /// In RON.
    pub value: String,
}

impl Setting {
    /// The behaviour, the field and the key.
    pub fn parts(&self) -> (&str, &str, Option<&str>) {
        let (behaviour, rest) = self.path.split_once('.').unwrap_or((&self.path, ""));
        let (field, key) = rest.split_once('.').map_or((rest, None), |(field, key)| (field, Some(key)));
        (behaviour, field, key)
    }

    /// The whole field's value, with `value` as its only one.
    pub(super) fn as_field(&self, value: &str) -> String {
        match self.parts() {
            (_, "vehicle", Some(key)) => format!("({key}: {value})"),
            (.., Some(key)) => format!("{{ {key:?}: {value} }}"),
            (.., None) => value.into(),
        }
    }

    /// The behaviour file that would say the same, so that it is checked as any other is.
    pub fn as_file(&self) -> Result<Arc<SourceFile>, Diagnostic> {
        let name = format!("setting {}", self.path);
        let (behaviour, field, _) = self.parts();
        if field.is_empty() || !field.chars().all(|c| c.is_ascii_alphabetic() || c == '_') {
            return Err(Diagnostic::in_file(&name, "a setting's name looks like `deer.weights.separation`"));
        }
        // A shell eats the quotes around a string.
        let bare = self.value.starts_with(char::is_alphabetic)
            && self.value.parse::<f64>().is_err()
            && self.value.parse::<bool>().is_err();
        let value = if bare { format!("{:?}", self.value) } else { self.value.clone() };
        let value = self.as_field(&value);
        Ok(SourceFile::from_text(name, &format!("(extends: {behaviour:?}, {field}: {value})")))
    }
}
