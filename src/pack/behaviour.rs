use std::sync::Arc;

use super::{Diagnostic, Diagnostics, Keyed, Limits, Look, Name, Node, Place, SourceFile};
use crate::agents::Tier;
use crate::agents::Value;
use crate::motion::{VEHICLE_NUMBERS, VehicleNumber};

/// One behaviour file, before its parents or its script are looked up.
#[derive(Debug, Default)]
pub(crate) struct BehaviourFile {
    /// This is the name that messages give the file.
    pub name: String,
    pub extends: Option<Name>,
    pub script: Option<Name>,
    pub spot: Option<bool>,
    pub look: Look,
    pub tags: Vec<String>,
    pub team: Option<String>,
    pub public: Vec<String>,
    pub vehicle: Vec<(&'static VehicleNumber, f32, Place)>,
    pub solid: Option<bool>,
    pub think_interval: Option<f64>,
    pub steer_interval: Option<f64>,
    pub detail: Option<Vec<Tier>>,
    pub weights: Vec<Keyed<f32>>,
    pub params: Vec<Keyed<Value>>,
    pub scores: Vec<Keyed<f32>>,
    pub costs: Vec<Keyed<f32>>,
    pub vary: Vec<Keyed<f32>>,
}

pub(super) const FIELDS: [&str; 16] = [
    "extends",
    "script",
    "spot",
    "look",
    "tags",
    "team",
    "public",
    "vehicle",
    "think_interval",
    "steer_interval",
    "detail",
    "weights",
    "params",
    "scores",
    "costs",
    "vary",
];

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

/// Returns them with the nearest first.
fn tiers(node: Node) -> Result<Vec<Tier>, Diagnostic> {
    let mut tiers = node.list(|node| {
        let fields = node.record("a tier of detail", &["beyond", "every"])?;
        let every = fields.need("every")?;
        let every = if every.is_infinite() {
            f64::INFINITY
        } else {
            every.number_in("every", 0.0..=Tier::LONGEST)?
        };
        Ok(Tier { beyond: fields.need("beyond")?.amount("beyond")? as f32, every })
    })?;
    tiers.sort_by(|a, b| a.beyond.total_cmp(&b.beyond));
    if tiers.len() > Tier::MOST {
        Err(node.error(format!("`detail` may have {} tiers", Tier::MOST)))
    } else if tiers.windows(2).any(|pair| pair[0].beyond == pair[1].beyond || pair[0].every > pair[1].every) {
        Err(node.error("each tier needs a `beyond` of its own, and one that is further off cannot have a shorter `every`"))
    } else {
        Ok(tiers)
    }
}

impl BehaviourFile {
    /// Reads what it can, and notes the rest in `found`.
    pub fn read(
        file: &Arc<SourceFile>,
        limits: &Limits,
        found: &mut Diagnostics,
    ) -> Result<Self, Diagnostic> {
        let fields = Node::root(file, limits.nesting)?.fields("a behaviour", &FIELDS, found)?;
        let strings = |name, found: &mut Diagnostics| {
            found.keep(fields.read(name, |node| node.list(Node::string))).flatten().unwrap_or_default()
        };
        let seconds =
            |name, found: &mut Diagnostics| found.keep(fields.read(name, |node| node.amount(name))).flatten();
        let mut behaviour = Self {
            extends: fields.read("extends", Node::name)?,
            script: fields.read("script", Node::name)?,
            spot: found.keep(fields.read("spot", Node::boolean)).flatten(),
            look: found.keep(fields.read("look", Look::read)).flatten().unwrap_or_default(),
            tags: strings("tags", found),
            team: found.keep(fields.read("team", Node::string)).flatten(),
            public: strings("public", found),
            think_interval: seconds("think_interval", found),
            steer_interval: seconds("steer_interval", found),
            detail: found.keep(fields.read("detail", tiers)).flatten(),
            weights: table(fields.get("weights"), found, |node, key| Ok(node.amount(key)? as f32)),
            params: table(fields.get("params"), found, |node, _| {
                if node.is_infinite() { Ok(f64::INFINITY.into()) } else { node.plain_value() }
            }),
            scores: table(fields.get("scores"), found, |node, key| Ok(node.amount(key)? as f32)),
            costs: table(fields.get("costs"), found, Node::cost),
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
            let Some(node) = fields.get(number.name) else { continue };
            let value = found.keep(node.number_in(number.name, number.least..=VehicleNumber::MOST));
            self.vehicle.extend(value.map(|value| (number, value as f32, node.place())));
        }
        self.solid = fields.read("solid", Node::boolean)?;
        Ok(())
    }
}
