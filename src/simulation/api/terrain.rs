//! What a host gives scripts to go by: paths, fields, `vars` and teams' records.

use std::sync::Arc;

use super::checks::store;
use crate::agents::{Scope, Value};
use crate::simulation::recording::format::Call;
use crate::simulation::save::{capture_field, capture_path, capture_value};
use crate::simulation::{Error, Simulation};
use crate::space::{FlowField, Path, Space, Track};

/// # What scripts go by
impl Simulation {
    /// Returns whether agents can leave the ground.
    pub fn space(&self) -> Space {
        self.terrain.space
    }

    /// Adds a path, or replaces the one of that name under its followers.
    pub fn add_path(&mut self, name: &str, path: Path) -> Result<(), Error> {
        let _call = self.call(|| Call::AddPath(name.into(), capture_path(&path)));
        let terrain = &self.terrain;
        let track = Track::new(path, |point| terrain.settle(terrain.confine_point(point)).unwrap_or(point))
            .map_err(Error::invalid)?;
        self.terrain.edit().paths.insert(name.into(), track.into());
        Ok(())
    }

    /// Removes a path, and gives it back. Until there is another of that name, its followers' `me.path` is nil.
    pub fn remove_path(&mut self, name: &str) -> Result<Path, Error> {
        let _call = self.call(|| Call::RemovePath(name.into()));
        let removed = self.terrain.edit().paths.remove(name).map(|track| track.path.clone());
        removed.ok_or_else(|| Error::unknown("path", name, self.terrain.paths.keys()))
    }

    /// Adds a flow field, or replaces the one of that name.
    pub fn add_field(&mut self, name: &str, field: FlowField) -> Result<(), Error> {
        let _call = self.call(|| Call::AddField(name.into(), capture_field(&field)));
        field.check().map_err(Error::Invalid)?;
        self.terrain.edit().fields.insert(name.into(), field.into());
        Ok(())
    }

    /// Removes a flow field, and gives it back. A script that still asks for it fails.
    pub fn remove_field(&mut self, name: &str) -> Result<FlowField, Error> {
        let _call = self.call(|| Call::RemoveField(name.into()));
        let removed = self.terrain.edit().fields.remove(name).map(Arc::unwrap_or_clone);
        removed.ok_or_else(|| Error::unknown("field", name, self.terrain.fields.keys()))
    }

    /// Sets a key of `world.vars`. `None` removes it.
    pub fn set_var(&mut self, key: &str, value: Option<Value>) -> Result<(), Error> {
        let _call = self.call(|| Call::SetVar(key.into(), value.as_ref().map(capture_value)));
        store(&mut self.state.vars, key, value, &self.loader.limits)
    }

    /// Returns a value from `world.vars`.
    pub fn var(&self, key: &str) -> Option<&Value> {
        self.state.vars.get(Scope::MEMORY, key.as_bytes())
    }

    /// Returns a value from a team's record, which its members see as `me.team`.
    pub fn team_value(&self, team: &str, key: &str) -> Option<&Value> {
        self.state.teams.record(team).get(Scope::MEMORY, key.as_bytes())
    }
}
