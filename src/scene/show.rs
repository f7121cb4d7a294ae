use super::{Scene, SceneSource, Stage};
use crate::mind::Event;
use crate::simulation::{Builder, Error, Simulation};

/// This is a scene under way.
pub(crate) struct Show {
    pub source: SceneSource,
    pub stage: Stage,
    pub simulation: Simulation,
    /// A scene that should be playing in its place, and has not opened.
    pub wanted: Option<SceneSource>,
}

impl Show {
    pub fn open(source: SceneSource, scene: Scene, builder: Builder) -> Result<Self, Error> {
        let (stage, simulation) = Stage::set_up(scene, builder)?;
        Ok(Self { source, stage, simulation, wanted: None })
    }

    /// Returns whether it is worth trying to open `wanted` now. `events` are the last step's.
    pub fn should_reopen(&mut self, events: &[Event]) -> bool {
        if self.simulation.take_companion_change() {
            self.wanted = Some(self.source.clone());
            return true;
        }
        // A scene that would not open may have been waiting for the packs to be mended. They may be
        // wrong only for the agents that are here now.
        self.wanted.is_some()
            && events.iter().any(|it| matches!(it, Event::Reloaded | Event::ReloadFailed { .. }))
    }
}
