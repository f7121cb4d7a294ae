use std::sync::Arc;

use crate::agents::{AgentId, Value};

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub to: AgentId,
    /// `None` is the game.
    pub sender: Option<AgentId>,
    pub name: Arc<str>,
    pub value: Option<Value>,
}
