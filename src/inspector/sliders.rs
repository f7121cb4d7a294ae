//! Every value of a behaviour that a designer can set, under the key that would set it.

use crate::motion::{VEHICLE_NUMBERS, VehicleNumber};
use crate::program::{KnobTable, Param, Program};

pub(super) struct Slider {
    /// `vehicle`, `weights`, `params` or `scores`; or an interval, which has no key.
    pub field: &'static str,
    /// Its name is the key.
    pub param: Param,
}

impl Slider {
    pub fn path(&self, behaviour: &str) -> String {
        [behaviour, self.field, &self.param.name].join(".").trim_end_matches('.').into()
    }
}

pub(super) fn sliders(program: &Program, index: u32) -> Vec<Slider> {
    let behaviour = program.behaviour(index);
    let number = |field, name, value: f64, min, doc: &str| Slider {
        field,
        param: Param { min, max: VehicleNumber::MOST, doc: doc.into(), ..Param::new(name, value.into()) },
    };
    let mut sliders: Vec<_> =
        program.knob_tables(index).iter().flat_map(|table| keyed(program, index, table)).collect();
    let mut vehicle = behaviour.vehicle;
    for VehicleNumber { name, least, doc, field } in &VEHICLE_NUMBERS {
        sliders.push(number("vehicle", name, (*field(&mut vehicle)).into(), *least, doc));
    }
    let solid =
        Param { doc: "Solid bodies do not overlap.".into(), ..Param::new("solid", vehicle.solid.into()) };
    sliders.push(Slider { field: "vehicle", param: solid });
    if behaviour.thinks {
        sliders.push(number(
            "think_interval",
            "",
            behaviour.think_interval,
            0.0,
            "Seconds between thoughts.",
        ));
    }
    if behaviour.script.is_some() {
        let doc = "Seconds between steerings. It keeps its last wish meanwhile.";
        sliders.push(number("steer_interval", "", behaviour.steer_interval, 0.0, doc));
    }
    sliders
}

/// One slider serves an entry in all its states, unless a script or a file tells them apart.
fn keyed(program: &Program, behaviour: u32, &KnobTable { field, ref knobs, .. }: &KnobTable) -> Vec<Slider> {
    let is_written = |key: &String| program.behaviour(behaviour).keys.contains(&format!("{field}.{key}"));
    let mut sliders: Vec<Slider> = Vec::new();
    for named in knobs {
        let param = program.knob(named.knob);
        let serves_all = |key: &&String| {
            knobs.iter().filter(|other| other.keys.contains(key)).all(|other| {
                let mut longer = other.keys.iter().skip_while(|other| other != key).skip(1);
                program.knob(other.knob).value == param.value && !longer.any(is_written)
            })
        };
        let Some(key) = named.keys.iter().find(serves_all).or(named.keys.last()) else { continue };
        if sliders.iter().all(|slider| slider.param.name != *key) {
            sliders.push(Slider { field, param: Param { name: key.clone(), ..param } });
        }
    }
    sliders
}
