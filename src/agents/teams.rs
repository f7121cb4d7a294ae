use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::Record;

/// This many records are kept beyond one for each agent, so that a team outlives its members.
const SPARE: usize = 4096;

/// This is each team's record, by its name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Teams(pub BTreeMap<Arc<str>, Record>);

impl Teams {
    pub fn record(&self, team: &str) -> &Record {
        static EMPTY: Record = Record::empty();
        self.0.get(team).unwrap_or(&EMPTY)
    }

    /// Scripts can make teams without end. Once there are too many, those with no members go.
    pub fn forget_if_too_many<'a>(&mut self, agents: usize, teams_of_agents: impl Iterator<Item = &'a str>) {
        if self.0.len() > agents + SPARE {
            let living: HashSet<_> = teams_of_agents.collect();
            self.0.retain(|team, _| living.contains(&**team));
        }
    }
}
