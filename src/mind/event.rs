use std::sync::Arc;

use glam::Vec3;

use crate::agents::{AgentId, Value};
use crate::pack::{Diagnostic, Diagnostics};

/// Something that happened in a step.
#[derive(Clone, Debug, PartialEq, strum::EnumCount)]
#[non_exhaustive]
pub enum Event {
    /// A script called `me:emit(name, value)`.
    Emitted {
        /// This agent's script emitted it.
        agent: AgentId,
        /// The script's name for the event.
        name: Arc<str>,
        /// `None` if the script gave none.
        value: Option<Value>,
    },
    /// A brain moved to another state, or entered the same one again.
    StateChanged {
        /// This agent's brain changed state.
        agent: AgentId,
        /// The innermost state that it was in.
        from: Arc<str>,
        /// The innermost state that it is in now.
        to: Arc<str>,
    },
    /// A script called `me:spawn`.
    #[non_exhaustive]
    Spawned {
        /// This is the new agent.
        agent: AgentId,
        /// The name of its behaviour.
        behaviour: Arc<str>,
        /// This agent's script spawned it.
        parent: AgentId,
    },
    /// A script called `me:despawn`, or a cue of the game's scene took it away.
    #[non_exhaustive]
    Despawned {
        /// The agent that has gone.
        agent: AgentId,
    },
    /// An agent has wanted to move for a second and a half, and has got nowhere.
    Stalled {
        /// It happened to this agent.
        agent: AgentId,
    },
    /// There is no route to where an agent asked to go.
    Unreachable {
        /// It happened to this agent.
        agent: AgentId,
        /// Where it wanted to go.
        goal: Vec3,
    },
    /// An agent has begun to be carried along a link.
    #[non_exhaustive]
    LinkEntered {
        /// This agent entered the link.
        agent: AgentId,
        /// This is the link's name.
        link: Arc<str>,
        /// The agent has entered it at this end.
        from: Vec3,
        /// It will leave it at this end.
        to: Vec3,
    },
    /// It has come to the link's end, or the game has moved it off.
    #[non_exhaustive]
    LinkLeft {
        /// This agent left the link.
        agent: AgentId,
        /// This is the link's name.
        link: Arc<str>,
    },
    /// Changed files are now in use.
    Reloaded,
    /// Changed files are wrong, and the last good ones are still in use.
    ReloadFailed {
        /// What is wrong.
        diagnostics: Diagnostics,
    },
    /// A script failed. Each failure is reported once between reloads.
    ScriptError {
        /// The first agent that it failed for.
        agent: AgentId,
        /// This says where and why.
        diagnostic: Diagnostic,
    },
    /// A cue of the scene's timeline could not be played.
    #[non_exhaustive]
    CueFailed {
        /// This says where and why.
        diagnostic: Diagnostic,
    },
    /// A script called `print`.
    Printed {
        /// `None` while a file loads.
        agent: Option<AgentId>,
        /// This is one line.
        text: String,
    },
    /// The recording could not be written, and has ended. What it has so far still plays.
    #[non_exhaustive]
    RecordingFailed {
        /// This names the file, and says why.
        diagnostic: Diagnostic,
    },
}

impl Event {
    /// Returns the agent that it is about.
    pub fn agent(&self) -> Option<AgentId> {
        match *self {
            Self::Emitted { agent, .. }
            | Self::StateChanged { agent, .. }
            | Self::Spawned { agent, .. }
            | Self::Despawned { agent }
            | Self::Stalled { agent }
            | Self::Unreachable { agent, .. }
            | Self::LinkEntered { agent, .. }
            | Self::LinkLeft { agent, .. }
            | Self::ScriptError { agent, .. } => Some(agent),
            Self::Printed { agent, .. } => agent,
            Self::Reloaded
            | Self::ReloadFailed { .. }
            | Self::CueFailed { .. }
            | Self::RecordingFailed { .. } => None,
        }
    }

    /// Returns whether it tells of the files, and so stays true when the world goes back to an earlier state.
    pub(crate) fn is_about_files(&self) -> bool {
        matches!(
            self,
            Self::Reloaded
                | Self::ReloadFailed { .. }
                | Self::ScriptError { .. }
                | Self::RecordingFailed { .. }
        )
    }
}
