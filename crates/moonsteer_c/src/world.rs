//! What scripts go by: paths, fields, `vars` and teams' records.

use crate::boundary::arguments::{Text, required};
use crate::shapes::{FlowField, Path, Space};
use crate::simulation::{Simulation, ask, change};
use crate::status::Status;
use crate::value::Value;

/// Whether agents can leave the ground.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_space(sim: Option<&Simulation>, out: Option<&mut Space>) -> Status {
    ask(sim, out, |sim, _| {
        Ok(if sim.space() == moonsteer::Space::Plane { Space::Plane } else { Space::Volume })
    })
}

/// Adds a path, or replaces the one of that name.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_add_path(sim: Option<&Simulation>, name: Text, path: Option<&Path>) -> Status {
    change(sim, |sim| Ok(sim.add_path(name.read("name")?, required(path, "path")?.read()?)?))
}

/// Removes a path.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_remove_path(sim: Option<&Simulation>, name: Text) -> Status {
    change(sim, |sim| Ok(sim.remove_path(name.read("name")?).map(drop)?))
}

/// Adds a flow field, or replaces the one of that name.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_add_field(
    sim: Option<&Simulation>,
    name: Text,
    field: Option<&FlowField>,
) -> Status {
    change(sim, |sim| Ok(sim.add_field(name.read("name")?, required(field, "field")?.read()?)?))
}

/// Removes a flow field.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_remove_field(sim: Option<&Simulation>, name: Text) -> Status {
    change(sim, |sim| Ok(sim.remove_field(name.read("name")?).map(drop)?))
}

/// Sets a key of `world.vars`. Nil removes it.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_var(sim: Option<&Simulation>, key: Text, value: Option<&Value>) -> Status {
    change(sim, |sim| Ok(sim.set_var(key.read("key")?, Value::read(value)?)?))
}

/// A value from `world.vars`.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_var(sim: Option<&Simulation>, key: Text, out: Option<&mut Value>) -> Status {
    ask(sim, out, |sim, loan| Ok(Value::lend(sim.var(key.read("key")?), loan)))
}

/// A value from a team's record.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_team_value(
    sim: Option<&Simulation>,
    team: Text,
    key: Text,
    out: Option<&mut Value>,
) -> Status {
    ask(sim, out, |sim, loan| Ok(Value::lend(sim.team_value(team.read("team")?, key.read("key")?), loan)))
}
