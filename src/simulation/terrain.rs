//! What a host gives scripts to go by: paths, fields and `vars`.

use super::agents::store;
use super::{Error, Simulation};
use crate::crowd::{Scope, Value};
use crate::space::{FlowField, Path, Space, Track};

impl Simulation {
    /// Whether agents can leave the ground.
    pub fn space(&self) -> Space {
        self.state.terrain.space
    }

    /// Adds a path, or replaces the one of that name under its followers.
    pub fn add_path(&mut self, name: &str, path: Path) -> Result<(), Error> {
        let terrain = &self.state.terrain;
        let track = Track::new(path, |point| terrain.settle(terrain.admit_point(point)).unwrap_or(point))
            .map_err(Error::invalid)?;
        self.state.terrain.paths.insert(name.into(), track.into());
        Ok(())
    }

    /// Adds a flow field, or replaces the one of that name.
    pub fn add_field(&mut self, name: &str, field: FlowField) -> Result<(), Error> {
        field.check().map_err(Error::Invalid)?;
        self.state.terrain.fields.insert(name.into(), field);
        Ok(())
    }

    /// Sets a key of `world.vars`. `None` removes it.
    pub fn set_var(&mut self, key: &str, value: Option<Value>) -> Result<(), Error> {
        store(&mut self.state.vars, key, value, &self.loader.limits)
    }

    /// A value from `world.vars`.
    pub fn var(&self, key: &str) -> Option<&Value> {
        self.state.vars.get(Scope::MEMORY, key.as_bytes())
    }
}
