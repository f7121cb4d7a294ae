//! Lends Rust's state to the natives that a script calls, to one of them at a time.

use std::any::{Any, TypeId};

use super::shared::{Loan, Override};
use super::stack::Stack;
use crate::mind::Turn;

impl Stack<'_> {
    /// Natives that are called inside `body` can [`borrow`](Self::borrow) `state` and `turn`.
    #[inline(always)]
    pub fn lend<S: Any, R>(
        &mut self,
        state: &mut S,
        turn: Option<&mut Turn>,
        body: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let loan = Loan {
            kind: TypeId::of::<S>(),
            state: std::ptr::from_mut(state).cast(),
            turn: turn.map_or(std::ptr::null_mut(), |turn| std::ptr::from_mut(turn).cast()),
        };
        let _lent = Override::new(&self.shared.loan, &raw const loan);
        body(self)
    }

    /// Runs `body` with what has been lent. `None` if nothing has, or if it is already borrowed.
    #[inline(always)]
    pub fn borrow<S: Any, R>(
        &mut self,
        body: impl FnOnce(&mut Self, &mut S, Option<&mut Turn>) -> R,
    ) -> Option<R> {
        // SAFETY: it is null, or points into a call of `lend` that has yet to return.
        let loan =
            unsafe { self.shared.loan.get().as_ref() }.filter(|loan| loan.kind == TypeId::of::<S>())?;
        let _taken = Override::new(&self.shared.loan, std::ptr::null());
        // SAFETY: `lend` holds both exclusively until it returns, and they have just been taken, so
        // nobody else can borrow them. `body` must suit any lifetimes, so it cannot keep or swap them.
        let (state, turn) = unsafe { (&mut *loan.state.cast::<S>(), loan.turn.cast::<Turn>().as_mut()) };
        Some(body(self, state, turn))
    }
}
