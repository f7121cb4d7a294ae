//! A number that a scene makes of its run.

use super::agent_filter::AgentFilter;
use super::expectation::{Criterion, Expectation};
use crate::pack::{Diagnostic, Name, Node};

#[derive(Clone, Debug)]
pub(in crate::scene) enum Formula {
    /// The count is taken at the given time, or else at the end.
    Count(AgentFilter, Option<f64>),
    Emitted {
        name: String,
        from: f64,
    },
    MeanSpeed {
        agent_filter: AgentFilter,
        from: f64,
    },
    /// The mean of a key of memory is taken at the end.
    Mean(AgentFilter, String),
    Twitches {
        agent_filter: AgentFilter,
        from: f64,
    },
    TimeTo(Box<Expectation>),
}

#[derive(Clone, Debug)]
pub(in crate::scene) struct Measure {
    pub agent: Option<Name>,
    pub formula: Formula,
}

const MEASURES: [(&str, &[&str]); 6] = [
    ("Count", &["agent", "tag", "states", "inside", "at"]),
    ("Emitted", &["name", "agent", "from"]),
    ("MeanSpeed", &["agent", "tag", "states", "inside", "from"]),
    ("Mean", &["key", "agent", "tag", "states", "inside"]),
    ("Twitches", &["agent", "from", "tag", "states", "inside"]),
    ("TimeTo", &["expectation"]),
];

impl Measure {
    pub fn read(node: Node) -> Result<Self, Diagnostic> {
        let (kind, fields) = node.call("a measure", &MEASURES)?;
        let time = |name| fields.read(name, |node| node.amount(name));
        let from = time("from")?.unwrap_or(0.0);
        let formula = match kind {
            "Count" => Formula::Count(AgentFilter::read(&fields)?, time("at")?),
            "Emitted" => Formula::Emitted { name: fields.need("name")?.string()?, from },
            "MeanSpeed" => Formula::MeanSpeed { agent_filter: AgentFilter::read(&fields)?, from },
            "Twitches" => Formula::Twitches { agent_filter: AgentFilter::read(&fields)?, from },
            "Mean" => Formula::Mean(AgentFilter::read(&fields)?, fields.need("key")?.string()?),
            _ => {
                let mut awaited = Expectation::read(fields.need("expectation")?)?;
                if let Criterion::Measure(_) = awaited.criterion {
                    return Err(
                        node.error("`TimeTo` cannot wait for a `Measure`, which is known only at the end")
                    );
                }
                // As an expectation, `AtRest` is about the end. Here the start would be at rest too.
                if awaited.from.is_infinite() {
                    awaited.from = 1.0;
                }
                return Ok(Self { agent: awaited.agent.clone(), formula: Formula::TimeTo(awaited.into()) });
            }
        };
        Ok(Self { agent: fields.read("agent", Node::name)?, formula })
    }

    pub fn agent_filter(&self) -> Option<&AgentFilter> {
        match &self.formula {
            Formula::Count(agent_filter, _)
            | Formula::MeanSpeed { agent_filter, .. }
            | Formula::Twitches { agent_filter, .. }
            | Formula::Mean(agent_filter, _) => Some(agent_filter),
            Formula::TimeTo(awaited) => awaited.agent_filter(),
            Formula::Emitted { .. } => None,
        }
    }

    /// Returns the states that it names.
    pub fn states(&self) -> &[Name] {
        match &self.formula {
            Formula::TimeTo(awaited) => awaited.states(),
            _ => self.agent_filter().map_or(&[], |agent_filter| &agent_filter.states),
        }
    }
}
