//! What a host does to the world between steps.

use super::agents::store;
use super::{Error, Simulation};
use crate::crowd::{Scope, Value};
use crate::space::{FlowField, Obstacle, ObstacleId, Path, Space, Track};

impl Simulation {
    /// Whether agents can leave the ground.
    pub fn space(&self) -> Space {
        self.state.terrain.space
    }

    /// Adds an obstacle. Bodies that it lands on are put outside it in the next step.
    pub fn add_obstacle(&mut self, obstacle: Obstacle) -> Result<ObstacleId, Error> {
        obstacle.check().map_err(Error::invalid)?;
        let (middle, size) = obstacle.extent();
        for agent in &mut self.state.agents.all {
            let reach = (size + agent.vehicle.radius) * 1.01 + 0.01;
            agent.placed |= (agent.position - middle).truncate().length_squared() <= reach * reach;
        }
        Ok(self.state.terrain.add_obstacle(obstacle))
    }

    /// Removes an obstacle, and gives it back.
    pub fn remove_obstacle(&mut self, id: ObstacleId) -> Result<Obstacle, Error> {
        self.state.terrain.remove_obstacle(id).ok_or(Error::NoSuchObstacle(id))
    }

    /// Every obstacle that was added and still stands.
    pub fn obstacles(&self) -> impl Iterator<Item = (ObstacleId, &Obstacle)> {
        self.state.terrain.placed()
    }

    /// Adds a path, or replaces the one of that name under its followers.
    pub fn add_path(&mut self, name: &str, path: Path) -> Result<(), Error> {
        let track = Track::new(path, self.state.terrain.space).map_err(Error::invalid)?;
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
