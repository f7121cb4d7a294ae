use crate::pack::Place;

/// A line of a script that has run for an agent.
#[derive(Clone, Debug)]
pub(crate) struct RanLine {
    pub place: Place,
    /// These are what it set, in words: locals, the agent's own fields, and `return`.
    pub values: Vec<(String, String)>,
    /// It is of the exact values, which the words round.
    pub digest: u64,
    pub is_steering: bool,
}

impl RanLine {
    pub fn values_in_words(&self) -> String {
        let values: Vec<_> =
            self.values.iter().map(|(name, value)| format!("{} = {value}", name.escape_debug())).collect();
        values.join(", ")
    }
}
