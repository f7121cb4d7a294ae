//! A scene as a game's level.

use std::path::Path;
use std::sync::Arc;

use super::{SceneSource, Stage};
use crate::agents::AgentId;
use crate::pack::Diagnostics;
use crate::simulation::{Builder, Error, Simulation, Timeline};
use crate::space::ObstacleId;

impl Builder {
    /// Starts from a scene file, or from the built-in scene of that name.
    ///
    /// It sets the step length, the seed and the ground, which later calls may change. [`build`](Self::build)
    /// adds its obstacles and agents, and each step plays its timeline. Its `steps` and `expect` are not used,
    /// and it grants no [power](Self::allow).
    pub fn scene(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let built_in: Vec<_> = SceneSource::built_in().collect();
        self.scene_from(&SceneSource::find(path.as_ref(), &built_in).map_err(Diagnostics::from)?)
    }

    /// Does what [`scene`](Self::scene) does, for a scene that is not on disk. It is the file `name` among `files`,
    /// which also hold any map or level that it names.
    pub fn scene_from_memory<P: Into<String>, B: AsRef<[u8]>>(
        self,
        name: &str,
        files: impl IntoIterator<Item = (P, B)>,
    ) -> Result<Self, Error> {
        let files = files.into_iter().map(|(path, bytes)| (path.into(), bytes.as_ref().to_vec())).collect();
        self.scene_from(&SceneSource::Memory { name: name.into(), files })
    }

    fn scene_from(self, source: &SceneSource) -> Result<Self, Error> {
        let scene = source.read(self.limits_so_far())?;
        Ok(scene.shape(self).populate(Box::new(|simulation| Ok(Arc::new(Stage::new(scene, simulation)?)))))
    }
}

/// # Scenes
impl Simulation {
    fn scene(&self) -> Result<&dyn Timeline, Error> {
        self.timeline().ok_or_else(|| Error::Invalid("the world was not built from a scene".into()))
    }

    /// Returns the living agents that the [scene](Builder::scene) calls `name`, in spawn order.
    pub fn agents_named(&self, name: &str) -> Result<Vec<AgentId>, Error> {
        self.scene()?.agents_named(name, self).map_err(Error::Invalid)
    }

    /// Returns the obstacle that the [scene](Builder::scene) calls `name`, if it is standing.
    pub fn obstacle_named(&self, name: &str) -> Result<ObstacleId, Error> {
        self.scene()?.obstacle_named(name, self).map_err(Error::Invalid)
    }
}
