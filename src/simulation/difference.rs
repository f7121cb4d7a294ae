use crate::agents::AgentId;

/// Where two runs first differ.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// This many steps had been taken.
    pub step: u64,
    /// `None` for a part of the world.
    pub agent: Option<AgentId>,
    /// This is what differs, such as `target`, `memory.gold` or `map`.
    pub field: String,
    /// Only one side made this call, or the two made it with other arguments.
    pub call: Option<String>,
    /// This line of a script gave the other value. It is written as `file:line`.
    pub place: Option<String>,
    /// This has the two values in words, and what else differs. It may be empty.
    pub detail: String,
}

impl Difference {
    pub(super) fn of_world(step: u64, field: &str) -> Self {
        Self { step, agent: None, field: field.into(), call: None, place: None, detail: String::new() }
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let owner = self.agent.map_or("the world".into(), |agent| format!("agent {agent}"));
        write!(out, "step {}: `{}` of {owner} differs", self.step, self.field.escape_debug())?;
        self.detail.lines().try_for_each(|line| write!(out, "\n  {line}"))?;
        self.call.iter().try_for_each(|call| write!(out, "\n  only one side made this call of `{call}`"))?;
        self.place.iter().try_for_each(|place| write!(out, "\n  the other value comes from {place}"))
    }
}
