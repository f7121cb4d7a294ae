//! What lies behind a failure in a trial: the script, or something that the trial made up.

use crate::luau::Scripts;
use crate::mind::{Failure, FailureKind, Fault, OutsideInput};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// It spells out a name that does not exist, or uses a power that the game withholds.
    Misspelling,
    /// It mixes values that it is sure to have, such as a vector and a number.
    WrongType,
    /// A game may give it a value that the trial did not.
    MadeUpValue,
    /// Only a trial in another world can tell.
    Unknown,
}

/// Returns whether it is about how much a value is, and not about its type.
fn is_about_amount(failure: &Failure) -> bool {
    let calling = failure.origin.as_ref().and_then(|origin| origin.calling.as_deref());
    matches!(calling, Some("assert" | "error"))
        || ["NaN", "infinite"].iter().any(|word| failure.message.contains(word))
}

/// A nil may be something that the made-up world lacks.
fn mixes_types(failure: &Failure) -> bool {
    failure.message.contains("attempt to ") && !failure.message.contains("nil")
}

impl Cause {
    pub fn of(fault: &Fault, scripts: &Scripts) -> Self {
        let failure = &fault.failure;
        let read_unknown_global =
            failure.origin.as_ref().is_some_and(|origin| origin.unknown_global.is_some());
        let looks_around = || fault.function.as_ref().is_some_and(|function| scripts.looks_around(function));
        match &failure.kind {
            _ if read_unknown_global => Self::Misspelling,
            FailureKind::Forbidden | FailureKind::BrokenModule | FailureKind::NeedsGame => Self::Misspelling,
            FailureKind::UnknownName(name) | FailureKind::UnknownState(name)
                if scripts.spells(fault, name) =>
            {
                Self::Misspelling
            }
            FailureKind::Limit(_) => Self::Unknown,
            _ if fault.outside_input < OutsideInput::AnyValues && mixes_types(failure) => Self::WrongType,
            _ if fault.outside_input > OutsideInput::None => Self::MadeUpValue,
            _ if is_about_amount(failure) && looks_around() => Self::MadeUpValue,
            _ => Self::Unknown,
        }
    }
}
