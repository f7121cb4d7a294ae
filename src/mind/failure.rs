//! What went wrong in one call. It is cheap to make, as it may happen for every agent in every step.

use crate::agents::AgentId;
use crate::pack::{Place, suggestion};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Limit {
    /// One that every machine meets at the same moment: fuel, depth, a count or a size.
    Counted,
    Time,
    /// It may be the fault of garbage, or of another script.
    Memory,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FailureKind {
    /// The call cannot catch it, and its entry is switched off.
    Limit(Limit),
    /// It used this for a field, a param or a path, and none is called that.
    UnknownName(Box<str>),
    /// It returned this, and no state is called that.
    UnknownState(Box<str>),
    /// It used a power that the game has not allowed.
    Forbidden,
    /// A module that it requires has an error of its own.
    BrokenModule,
    /// It called one of the game's functions, in a trial that may not run them.
    NeedsGame,
    /// Any other, which different input might have avoided.
    Ordinary,
}

/// Where in a script a call failed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin {
    /// The script's name in the pack.
    pub script: String,
    pub line: usize,
    /// The built-in function that it was calling.
    pub calling: Option<String>,
    /// The last global that it read and that does not exist.
    pub unknown_global: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub kind: FailureKind,
    pub message: String,
    pub origin: Option<Box<Origin>>,
}

impl Failure {
    #[cold]
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), origin: None }
    }

    pub fn ordinary(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Ordinary, message)
    }

    /// One of the counted limits was passed.
    pub fn over_limit(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Limit(Limit::Counted), message)
    }

    /// `complaint` leads up to the name, as in "there is no path".
    #[cold]
    pub fn unknown<S: AsRef<str>>(complaint: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        Self::new(
            FailureKind::UnknownName(name.into()),
            format!("{complaint} `{name}`; {}", suggestion(name, known)),
        )
    }

    pub fn limit(&self) -> Option<Limit> {
        if let FailureKind::Limit(limit) = self.kind { Some(limit) } else { None }
    }

    pub fn line(&self) -> Option<usize> {
        self.origin.as_ref().map(|origin| origin.line)
    }
}

/// What a call has read that depends on the game or the scene, and so is made up in a trial.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum OutsideInput {
    #[default]
    None,
    /// It asked about the world. An answer may be nil, but never of another type.
    Answers,
    /// It read values that may be of any type, such as memory or a message.
    AnyValues,
}

/// A failure, and whose it is.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub site: usize,
    pub agent: AgentId,
    pub failure: Failure,
    /// Where the failing function is written.
    pub function: Option<Place>,
    pub outside_input: OutsideInput,
}

impl Fault {
    /// Equal for two faults that are one mistake.
    pub fn identity(&self) -> (usize, Option<usize>) {
        (self.site, self.failure.line())
    }
}
