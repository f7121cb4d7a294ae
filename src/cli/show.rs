use super::talk::tell;
use crate::mind::Event;
use crate::scene::{Scene, SceneSource, Stage};
use crate::simulation::{Builder, Simulation};

/// A scene under way.
pub(super) struct Show {
    pub source: SceneSource,
    pub stage: Stage,
    pub simulation: Simulation,
    /// A scene that should be playing in its place, and has not opened.
    pub wanted: Option<SceneSource>,
}

impl Show {
    pub fn open(source: SceneSource, scene: Scene, builder: Builder) -> anyhow::Result<Self> {
        let (stage, simulation) = Stage::set_up(scene, builder)?;
        simulation.misplaced_files().iter().for_each(tell);
        Ok(Self { source, stage, simulation, wanted: None })
    }

    /// Whether it is worth trying to open `wanted` now. `events` are the last step's.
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
