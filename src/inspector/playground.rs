//! The page's second way to a simulation: direct calls, from a worker in a browser.

use std::path::Path;
use std::time::{Duration, Instant};

use super::player::{Opening, Player};
use super::protocol::{Command, PageRequest};
use super::state::SceneChange;
use crate::editing::FileTexts;
use crate::pack::{Diagnostics, Limits, SourceFile};
use crate::scene::{SceneSource, Show, Stage};
use crate::simulation::{Error, Simulation};

/// The most that one answer waits for steps that are due.
const MOST_STEPPING: Duration = Duration::from_millis(25);

/// Plays the scenes of the pack in the current folder. It has no thread, and moves only when it is asked.
pub struct Playground {
    player: Player,
    /// These are the files as they were last seen, from which an edit is told.
    texts: Option<FileTexts>,
}

fn read_texts() -> FileTexts {
    FileTexts::read([Path::new(".")].into_iter(), None)
}

impl Playground {
    /// It begins on a built-in scene, as the pack may be broken. [`play`](Self::play) comes next, once the
    /// pack's files are there.
    pub fn open() -> Result<Self, Error> {
        let (scene, builder) = (SceneSource::BuiltIn("seek"), Box::new(Simulation::builder));
        let mut player = Player::open(Opening::Scene(scene), (vec![".".into()], Vec::new()), builder, drop)?;
        player.inspector.is_stand_in = true;
        Ok(Self { player, texts: None })
    }

    /// Does as the page's list of scenes does.
    pub fn play(&mut self, scene: &str) {
        self.player.inspector.scene_change = Some(SceneChange::Play(scene.into()));
        self.player.change_scene_if_due();
    }

    /// Call it after an edit, since nothing watches the files.
    pub fn reload(&mut self) {
        let texts = read_texts();
        let changes = self.texts.iter().flat_map(|earlier| texts.changes_since(earlier)).collect::<Vec<_>>();
        let label = match &changes[..] {
            [one] => format!(
                "the {} {}",
                if one.after.is_some() { "edit of" } else { "deletion of" },
                SourceFile::name_of(&one.path)
            ),
            all => format!("the change to {} files", all.len()),
        };
        self.player.inspector.edits.add_files(label, changes);
        self.texts = Some(texts);
        self.take_up_files();
    }

    fn take_up_files(&mut self) {
        let Player { playing, inspector, .. } = &mut self.player;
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
            // While the pack is broken, a sound scene may name what the last good files lack.
            let check = |scene| {
                if inspector.reload_error.is_some() {
                    Ok(())
                } else {
                    Stage::check(&scene, simulation).map(drop)
                }
            };
            let faults = scene.and_then(check).err();
            inspector.scene_faults.append(faults.unwrap_or_default());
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
        let request: PageRequest =
            serde_json::from_str(request).map_err(|error| Error::Invalid(error.to_string()))?;
        let (player, began) = (&mut self.player, Instant::now());
        while began.elapsed() < MOST_STEPPING && player.step_if_due() {
            let (inspector, simulation, stage) = player.parts();
            inspector.keep_up(simulation, stage);
        }
        player.change_scene_if_due();
        let (inspector, simulation, stage) = player.parts();
        let frame = inspector.answer(&request, simulation, stage);
        player.change_scene_if_due();
        if std::mem::take(&mut player.inspector.has_changed_files) {
            self.take_up_files();
        }
        // What a command has written is in the history already.
        if request.commands.iter().any(|it| matches!(it, Command::Save | Command::Undo | Command::Redo)) {
            self.texts = Some(read_texts());
        }
        Ok(frame)
    }
}
