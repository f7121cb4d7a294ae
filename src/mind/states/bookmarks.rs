//! Keeps an agent's place in a state that has `resume`, while it is interrupted.

use crate::agents::{Bookmark, Timer};
use crate::mind::turn::Turn;

/// Notes where the agent is, in the outermost state that resumes and is deeper than `kept`. The states down to the depth
/// `finished` have led to this change themselves, and so are not interrupted.
pub(super) fn leave_bookmarks(turn: &mut Turn, kept: usize, finished: usize) {
    let (program, step, stays) = (turn.world.program, turn.world.step, &turn.mind().stays);
    let is_interrupted = |&at: &usize| program.role(stays[at].role).resumes;
    let Some(first) = (kept.max(finished)..stays.len()).find(is_interrupted) else { return };
    let bookmark = |stay: &Timer| Bookmark {
        role: stay.role,
        spent: step.saturating_sub(stay.since),
        drawn: stay.drawn(),
    };
    let mut bookmarks: Vec<_> = stays[first..].iter().map(bookmark).collect();
    // One that is between two children has done the first, and must not do it again.
    let way_on =
        turn.mind().awaited().and_then(|it| program.role(it).chain.strip_prefix(&turn.role().chain[..]));
    bookmarks.extend(way_on.unwrap_or_default().iter().map(|&role| bookmark(&Timer::new(role, step))));
    turn.mind_mut().rare.make_mut().bookmarks.extend(bookmarks);
}

/// Returns the timer of a stay in `role` that begins now, or goes on. Any other way through a parent that resumes is forgotten.
pub(super) fn take_up(turn: &mut Turn, role: u32) -> Timer {
    let (program, step) = (turn.world.program, turn.world.step);
    let fresh = Timer::new(role, step);
    if turn.mind().bookmarks().is_empty() {
        return fresh;
    }
    let (bookmarks, parent) = (&mut turn.mind_mut().rare.make_mut().bookmarks, program.role(role).parent());
    let own = bookmarks.extract_if(.., |it| it.role == role).last();
    if program.is_resumed(parent) {
        let is_within = |it: &Bookmark, state: u32| program.role(it.role).chain.contains(&state);
        bookmarks.retain(|it| is_within(it, role) || !is_within(it, parent));
    }
    own.map_or(fresh, |it| Timer::new(role, step.saturating_sub(it.spent)).with_drawn(it.drawn))
}

/// Forgets the agent's place in `role`, so that it begins afresh there.
pub(super) fn forget_bookmarks(turn: &mut Turn, role: u32) {
    let program = turn.world.program;
    if !turn.mind().bookmarks().is_empty() {
        turn.mind_mut().rare.make_mut().bookmarks.retain(|it| !program.role(it.role).chain.contains(&role));
    }
}
