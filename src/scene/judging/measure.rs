//! A number that a scene makes of its run.

use super::census::Census;
use super::expectation::{Criterion, Expectation};
use crate::pack::{Diagnostic, Name, Node};

#[derive(Clone, Debug)]
pub(in crate::scene) enum Formula {
    /// The count is taken at the given time, or else at the end.
    Count(Census, Option<f64>),
    Emitted {
        name: String,
        from: f64,
    },
    MeanSpeed {
        census: Census,
        from: f64,
    },
    /// The mean of a key of memory is taken at the end.
    Mean(Census, String),
    TimeTo(Box<Expectation>),
}

#[derive(Clone, Debug)]
pub(in crate::scene) struct Measure {
    pub agent: Option<Name>,
    pub formula: Formula,
}

const MEASURES: [(&str, &[&str]); 5] = [
    ("Count", &["agent", "tag", "states", "inside", "at"]),
    ("Emitted", &["name", "agent", "from"]),
    ("MeanSpeed", &["agent", "tag", "states", "inside", "from"]),
    ("Mean", &["key", "agent", "tag", "states", "inside"]),
    ("TimeTo", &["expectation"]),
];

impl Measure {
    pub fn read(node: Node) -> Result<Self, Diagnostic> {
        let (kind, fields) = node.call("a measure", &MEASURES)?;
        let time = |name| fields.read(name, |node| node.amount(name));
        let from = time("from")?.unwrap_or(0.0);
        let formula = match kind {
            "Count" => Formula::Count(Census::read(&fields)?, time("at")?),
            "Emitted" => Formula::Emitted { name: fields.need("name")?.string()?, from },
            "MeanSpeed" => Formula::MeanSpeed { census: Census::read(&fields)?, from },
            "Mean" => Formula::Mean(Census::read(&fields)?, fields.need("key")?.string()?),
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

    pub fn census(&self) -> Option<&Census> {
        match &self.formula {
            Formula::Count(census, _) | Formula::MeanSpeed { census, .. } | Formula::Mean(census, _) => {
                Some(census)
            }
            Formula::TimeTo(awaited) => awaited.census(),
            Formula::Emitted { .. } => None,
        }
    }

    /// The states that it names.
    pub fn states(&self) -> &[Name] {
        match &self.formula {
            Formula::TimeTo(awaited) => awaited.states(),
            _ => self.census().map_or(&[], |census| &census.states),
        }
    }
}
