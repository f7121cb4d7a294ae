use crate::agents::AgentId;
use crate::pack::{Diagnostic, Diagnostics, suggestion};
use crate::program::Program;
use crate::space::{LinkId, ObstacleId, RegionId};

/// The agent has been despawned, or never existed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no agent {0}")]
pub struct NoSuchAgent(pub AgentId);

/// Why the simulation refused something. It is then as it was before.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A pack has errors.
    #[error(transparent)]
    Files(#[from] Diagnostics),
    /// This is a stale id.
    #[error(transparent)]
    NoSuchAgent(#[from] NoSuchAgent),
    /// No pack has a behaviour of that name.
    #[error("there is no behaviour `{name}`; {hint}")]
    NoSuchBehaviour {
        /// The name that was asked for.
        name: String,
        /// The nearest that exists, in words.
        hint: String,
    },
    /// The obstacle has been removed.
    #[error("there is no such obstacle")]
    NoSuchObstacle(ObstacleId),
    /// The region has been removed.
    #[error("there is no such region")]
    NoSuchRegion(RegionId),
    /// The link has been removed.
    #[error("there is no such link")]
    NoSuchLink(LinkId),
    /// An argument is NaN, out of range or past one of the [`Limits`](crate::Limits).
    #[error("{0}")]
    Invalid(String),
    /// A save or a recording is damaged, cut off, or from a newer release.
    #[error("{0}")]
    BadSave(String),
    /// The system refused a file, a thread or a port.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// Returns its own diagnostics, or else one that lays it at the door of `file`.
    pub(crate) fn blaming(self, file: &str) -> Diagnostics {
        match self {
            Self::Files(faults) => faults,
            other => Diagnostic::in_file(file, other.to_string()).into(),
        }
    }

    pub(super) fn no_such_behaviour(name: &str, program: &Program) -> Self {
        let hint = suggestion(name, program.behaviours.iter().map(|behaviour| &behaviour.name));
        Self::NoSuchBehaviour { name: name.into(), hint }
    }

    pub(super) fn unknown(what: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::Invalid(format!("there is no {what} `{name}`; {}", suggestion(name, known)))
    }

    pub(super) fn invalid(reason: impl Into<String>) -> Self {
        Self::Invalid(reason.into())
    }
}
