//! The one history of all that the designer changes: values, the ground, agents and files.

use std::time::{Duration, Instant};

use super::ground_edits::GroundState;
use super::history::History;
use super::log::Log;
use super::trails::Trails;
use super::unsaved::Change;
use super::verdicts::Verdicts;
use crate::editing::FileChange;

const MOST_EDITS: usize = 200;
/// The oldest edits go once the worlds that they hold come to this many bytes.
const MOST_BYTES: usize = 256 << 20;
/// Changes to one thing that come closer together than this are one drag, or one burst of typing.
const GESTURE: Duration = Duration::from_secs(1);

/// This is the world just before an agent was changed by hand.
pub(super) struct EarlierWorld {
    pub save: Vec<u8>,
    pub verdicts: Option<Verdicts>,
    /// It had been rewound, and the change did away with this future.
    pub future: Option<(History, Trails, Log)>,
}

/// This is what one part was like on the other side of an edit. Undo and redo both swap it with the present.
pub(super) enum Memento {
    Values(Vec<Change>),
    Ground(GroundState),
    World(Box<EarlierWorld>),
    Files(Vec<FileChange>),
}

pub(super) struct Edit {
    /// It follows the word "Undo", and names the thing that was changed.
    pub label: String,
    pub mementos: Vec<Memento>,
}

#[derive(Default)]
pub(super) struct Edits {
    pub done: Vec<Edit>,
    pub undone: Vec<Edit>,
    /// The last edit may still be going on, and was last added to at this time.
    gesture: Option<Instant>,
}

impl Edits {
    /// Returns whether a change under this `label` is more of the last edit.
    pub fn continues(&mut self, label: &str) -> bool {
        let is_same = self.done.last().is_some_and(|last| last.label == label);
        let continues = is_same && self.gesture.is_some_and(|last| last.elapsed() < GESTURE);
        self.gesture = continues.then(Instant::now);
        continues
    }

    /// With `may_continue`, changes under the same label that follow closely are a part of it.
    pub fn add(&mut self, label: String, mementos: Vec<Memento>, may_continue: bool) {
        self.undone.clear();
        self.done.push(Edit { label, mementos });
        self.gesture = may_continue.then(Instant::now);
        let bytes = |memento: &Memento| match memento {
            Memento::World(world) => {
                world.save.len() + world.future.as_ref().map_or(0, |(history, ..)| history.bytes())
            }
            _ => 0,
        };
        let is_too_much =
            |done: &[Edit]| done.iter().flat_map(|it| &it.mementos).map(bytes).sum::<usize>() > MOST_BYTES;
        while self.done.len() > MOST_EDITS || (self.done.len() > 1 && is_too_much(&self.done)) {
            self.done.remove(0);
        }
    }

    pub fn add_files(&mut self, label: String, changes: Vec<FileChange>) {
        let continues = !changes.is_empty() && self.continues(&label);
        match self.done.last_mut().and_then(|last| last.mementos.first_mut()) {
            Some(Memento::Files(earlier))
                if continues && earlier.iter().map(|it| &it.path).eq(changes.iter().map(|it| &it.path)) =>
            {
                earlier.iter_mut().zip(changes).for_each(|(earlier, later)| earlier.after = later.after);
            }
            _ if changes.is_empty() => {}
            _ => self.add(label, vec![Memento::Files(changes)], true),
        }
    }

    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    /// Forgets what can no longer be put back, such as a move in a run that has ended.
    pub fn forget(&mut self, is_gone: impl Fn(&Memento) -> bool) {
        for edits in [&mut self.done, &mut self.undone] {
            edits.iter_mut().for_each(|edit| edit.mementos.retain(|memento| !is_gone(memento)));
            edits.retain(|edit| !edit.mementos.is_empty());
        }
    }
}
