//! How long answers last. Each thread keeps its own, and lets the old ones go as it gives new ones.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

/// A function's latest answers, which last whatever else happens. JavaScript copies each at once.
const ALWAYS_KEPT: usize = if cfg!(feature = "web") { 1 } else { 8 };
/// The frames of its simulation that an older answer outlasts, so that a game can compare two in a row.
const FRAMES_OUTLASTED: u64 = 1;
/// The most that one function's older answers may hold on one thread, in bytes.
const MOST_BYTES: usize = if cfg!(feature = "web") { 0 } else { 64 << 20 };

/// Counts the calls that step a simulation.
#[derive(Clone, Default)]
pub(crate) struct FrameCount(Arc<AtomicU64>);

impl FrameCount {
    pub fn count_frame(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    /// The simulation has gone, which ages its answers as frames do.
    pub fn end(&self) {
        self.0.fetch_add(FRAMES_OUTLASTED + 1, Ordering::Relaxed);
    }

    fn now(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// The memory that one answer points into.
#[derive(Default)]
pub(crate) struct Storage {
    pub blocks: Vec<Box<dyn Any>>,
    pub bytes: usize,
}

struct StoredAnswer {
    storage: Storage,
    /// Its simulation's count, and what that was when it was given.
    given: Option<(FrameCount, u64)>,
}

impl StoredAnswer {
    /// `None` if it is of no simulation.
    fn age(&self) -> Option<u64> {
        self.given.as_ref().map(|(count, then)| count.now() - then)
    }
}

/// One function's answers, oldest first.
#[derive(Default)]
struct Answers {
    all: VecDeque<StoredAnswer>,
    bytes: usize,
}

impl Answers {
    fn add(&mut self, answer: StoredAnswer) {
        self.bytes += answer.storage.bytes;
        self.all.push_back(answer);
        while let Some(old) = self.next_to_go().and_then(|index| self.all.remove(index)) {
            self.bytes -= old.storage.bytes;
        }
    }

    fn next_to_go(&self) -> Option<usize> {
        let spare = self.all.len().checked_sub(ALWAYS_KEPT + 1)?;
        match self.all[0].age() {
            Some(age) if age <= FRAMES_OUTLASTED && self.bytes <= MOST_BYTES => None,
            // A frame's first answers may be those of the outer loops that are asking for all the rest.
            Some(0) if MOST_BYTES > 0 => (spare >= ALWAYS_KEPT).then_some(ALWAYS_KEPT),
            _ => Some(0),
        }
    }
}

thread_local! {
    /// By the function's place in the source.
    static ANSWERS: RefCell<FxHashMap<&'static Location<'static>, Answers>> = RefCell::default();
}

/// Keeps an answer of `function`'s, about the simulation whose `frames` these are.
pub(crate) fn keep(function: &'static Location<'static>, storage: Storage, frames: Option<&FrameCount>) {
    if storage.blocks.is_empty() {
        return;
    }
    // A thread that is ending has nowhere to keep it, as when a game saves on exit. Then it is never freed.
    let answer =
        ManuallyDrop::new(StoredAnswer { storage, given: frames.map(|count| (count.clone(), count.now())) });
    let add = |all: &RefCell<FxHashMap<_, Answers>>| {
        all.borrow_mut().entry(function).or_default().add(ManuallyDrop::into_inner(answer))
    };
    ANSWERS.try_with(add).ok();
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds `count` answers of `bytes` each, and returns how many are kept.
    fn kept_after(answers: &mut Answers, frames: &FrameCount, count: usize, bytes: usize) -> usize {
        for _ in 0..count {
            let storage = Storage { blocks: Vec::new(), bytes };
            answers.add(StoredAnswer { storage, given: Some((frames.clone(), frames.now())) });
        }
        answers.all.len()
    }

    #[test]
    fn answers_outlast_one_frame_and_the_latest_outlast_their_simulation() {
        let (mut answers, frames) = (Answers::default(), FrameCount::default());
        for expected in [100, 200, 200] {
            assert_eq!(kept_after(&mut answers, &frames, 100, 64), expected);
            frames.count_frame();
        }
        frames.end();
        assert_eq!(kept_after(&mut answers, &FrameCount::default(), 1, 64), ALWAYS_KEPT);
    }

    #[test]
    fn a_game_that_never_steps_keeps_a_bounded_amount_with_its_first_answers() {
        let (mut answers, frames) = (Answers::default(), FrameCount::default());
        kept_after(&mut answers, &frames, 1, 7);
        assert_eq!(kept_after(&mut answers, &frames, 1000, 1 << 20), 64);
        assert_eq!(answers.all[0].storage.bytes, 7);
        assert_eq!(kept_after(&mut answers, &frames, 100, MOST_BYTES), 2 * ALWAYS_KEPT);
    }
}
