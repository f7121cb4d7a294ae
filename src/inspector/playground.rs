//! The page's second way to a simulation: direct calls, from a worker in a browser.

use std::time::{Duration, Instant};

use super::player::{Opening, Player};
use super::state::SceneChange;
use crate::pack::{Diagnostics, Limits};
use crate::scene::{SceneSource, Show, Stage};
use crate::simulation::{Error, Simulation};

/// The most that one answer waits for steps that are due.
const MOST_STEPPING: Duration = Duration::from_millis(25);

/// Plays the scenes of the pack in the current folder. It has no thread, and moves only when it is asked.
pub struct Playground(Player);

impl Playground {
    /// It begins on a built-in scene, as the pack may be broken. [`play`](Self::play) comes next, once the
    /// pack's files are there.
    pub fn open() -> Result<Self, Error> {
        let (scene, builder) = (SceneSource::BuiltIn("seek"), Box::new(Simulation::builder));
        Player::open(Opening::Scene(scene), (vec![".".into()], Vec::new()), builder, drop).map(Self)
    }

    /// Does as the page's list of scenes does.
    pub fn play(&mut self, scene: &str) {
        self.0.inspector.scene_change = Some(SceneChange::Play(scene.into()));
        self.0.change_scene_if_due();
    }

    /// Call it after an edit, since nothing watches the files.
    pub fn reload(&mut self) {
        let Player { playing, inspector, .. } = &mut self.0;
        let simulation = playing.parts().0;
        if simulation.read_packs() != *simulation.files_in_use() {
            simulation.reload_and_report();
        } else {
            inspector.reload_error = None;
        }
        let Some(Show { source, stage, simulation, wanted }) = playing.show() else { return };
        inspector.keep_up(simulation, Some(stage));
        let (own, playing) = (SceneSource::of_packs(&[".".into()]), source.name());
        let mut has_changed = matches!(source, SceneSource::File(_));
        inspector.scene_faults = Diagnostics::default();
        for each in own.iter().rev() {
            let scene = each.read(&Limits::default());
            if each.name() == playing {
                has_changed = !scene.as_ref().is_ok_and(|scene| scene.files() == stage.scene.files());
            }
            inspector
                .scene_faults
                .append(scene.and_then(|it| Stage::check(&it, simulation)).err().unwrap_or_default());
        }
        let names: Vec<_> = own.into_iter().chain(SceneSource::built_in()).map(|it| it.name()).collect();
        // An edit to the scene that is playing comes before one that would not open.
        let next = match (has_changed, wanted.take()) {
            (true, _) if names.contains(&playing) => Some(playing),
            (true, _) => names.into_iter().next(),
            (false, wanted) => wanted.map(|it| it.name()).filter(|name| names.contains(name)),
        };
        inspector.scene_error = None;
        next.iter().for_each(|name| self.play(name));
    }

    /// Takes the steps that are due, and answers one of the page's requests with a frame.
    pub fn answer(&mut self, request: &str) -> Result<Vec<u8>, Error> {
        let request = serde_json::from_str(request).map_err(|error| Error::Invalid(error.to_string()))?;
        let (player, began) = (&mut self.0, Instant::now());
        while began.elapsed() < MOST_STEPPING && player.step_if_due() {
            let (inspector, simulation, stage) = player.parts();
            inspector.keep_up(simulation, stage);
        }
        player.change_scene_if_due();
        let (inspector, simulation, stage) = player.parts();
        let frame = inspector.answer(&request, simulation, stage);
        player.change_scene_if_due();
        Ok(frame)
    }
}
