use glam::Vec3;

use super::agent_filter::AgentFilter;
use crate::pack::{Diagnostic, Name, Node, Place};
use crate::scene::scenery::area;

/// What an expectation looks at, for each of its agents.
#[derive(Clone, Debug)]
pub(in crate::scene) enum Criterion {
    /// It is measured to a point, or else to the agent's target or the end of its path.
    Distance(Option<Vec3>),
    /// 0 in the state, and 1 out of it.
    State(Name),
    /// 0 on a step with the event, and 1 on others.
    Event(String),
    Speed,
    Separation,
    Overlap,
    Outside(Vec3, Vec3),
    Stall,
    Alignment,
    Overshoot,
    Corrections,
    SideSwitches,
    /// The agents are counted together, and not judged one by one.
    Count(AgentFilter),
    /// One of the scene's measures, as the run ends.
    Measure(Name),
}

/// This says when the criterion must be in range.
#[derive(Clone, Copy, Debug)]
pub(in crate::scene) enum When {
    /// It must hold at some moment from `from` to `by`.
    Once { by: f64 },
    /// It must hold at every moment from `from` on.
    Always,
    /// It must hold at the moment `from`.
    Then,
}

#[derive(Clone, Debug)]
pub(in crate::scene) struct Expectation {
    pub place: Place,
    /// With `None`, it is about every scripted agent.
    pub agent: Option<Name>,
    pub criterion: Criterion,
    pub when: When,
    pub from: f64,
    pub at_least: f64,
    pub at_most: f64,
}

const EXPECTATIONS: [(&str, &[&str]); 16] = [
    ("Arrives", &["agent", "within", "by", "at", "from"]),
    ("ReachesState", &["agent", "state", "by", "from"]),
    ("Emits", &["agent", "name", "by", "from"]),
    ("AtRest", &["agent", "from"]),
    ("Speed", &["agent", "at_least", "at_most", "from"]),
    ("Separation", &["agent", "at_least", "from"]),
    ("Overlap", &["agent", "at_most", "from"]),
    ("Inside", &["agent", "area", "from"]),
    ("NoStalls", &["agent", "from"]),
    ("Aligned", &["agent", "at_least", "from"]),
    ("Overshoot", &["agent", "at_most", "at_least"]),
    ("NoCorrections", &["agent"]),
    ("Corrections", &["agent", "at_most", "at_least"]),
    ("SideSwitches", &["agent", "at_most"]),
    ("Count", &["agent", "tag", "states", "inside", "at_least", "at_most", "from", "at"]),
    ("Measure", &["name", "at_least", "at_most"]),
];

/// An agent that is slower than this, in metres a second, is at rest.
const AT_REST: f64 = 0.05;

impl Expectation {
    pub fn read(node: Node) -> Result<Self, Diagnostic> {
        let (kind, fields) = node.call("an expectation", &EXPECTATIONS)?;
        let amount = |name| fields.read(name, |node| node.amount(name));
        // Only a measure can be negative.
        let limit = |name| if kind == "Measure" { fields.read(name, Node::number) } else { amount(name) };
        let (at_least, at_most) = (limit("at_least")?, limit("at_most")?);
        let (criterion, fixed_most) = match kind {
            "Arrives" => {
                (Criterion::Distance(fields.read("at", Node::vector)?), amount("within")?.or(Some(0.2)))
            }
            "ReachesState" => (Criterion::State(fields.need("state")?.name()?), Some(0.0)),
            "Emits" => (Criterion::Event(fields.need("name")?.string()?), Some(0.0)),
            "AtRest" => (Criterion::Speed, Some(AT_REST)),
            "Inside" => {
                (area(fields.need("area")?).map(|(min, max)| Criterion::Outside(min, max))?, Some(0.0))
            }
            "NoStalls" => (Criterion::Stall, Some(0.0)),
            "NoCorrections" => (Criterion::Corrections, Some(0.0)),
            "Speed" => (Criterion::Speed, None),
            "Separation" => (Criterion::Separation, None),
            "Overlap" => (Criterion::Overlap, None),
            "Aligned" => (Criterion::Alignment, None),
            "Overshoot" => (Criterion::Overshoot, None),
            "Corrections" => (Criterion::Corrections, None),
            "Count" => (Criterion::Count(AgentFilter::read(&fields)?), None),
            "Measure" => (Criterion::Measure(fields.need("name")?.name()?), None),
            _ => (Criterion::SideSwitches, None),
        };
        if fixed_most.or(at_least).or(at_most).is_none() {
            return Err(node.error(format!("`{kind}` needs a limit: `at_least` or `at_most`")));
        }
        if matches!(kind, "Count" | "Measure")
            && at_least.zip(at_most).is_some_and(|(least, most)| least > most)
        {
            return Err(node.error("`at_least` is more than `at_most`"));
        }
        let when = match criterion {
            Criterion::Distance(_) | Criterion::State(_) | Criterion::Event(_) => {
                When::Once { by: amount("by")?.unwrap_or(f64::INFINITY) }
            }
            Criterion::Count(_) if fields.get("at").is_some() => When::Then,
            _ => When::Always,
        };
        if let (When::Then, Some(from)) = (when, fields.get("from")) {
            return Err(from.error("`Count` takes `at` or `from`, not both"));
        }
        // With no `from`, being at rest is about how the run ends.
        let from = amount(if let When::Then = when { "at" } else { "from" })?
            .unwrap_or(if kind == "AtRest" { f64::INFINITY } else { 0.0 });
        if matches!(when, When::Once { by } if from > by) {
            return Err(node.error("`from` is later than `by`"));
        }
        let (at_least, at_most) =
            (at_least.unwrap_or(f64::NEG_INFINITY), fixed_most.or(at_most).unwrap_or(f64::INFINITY));
        Ok(Self {
            place: node.place(),
            agent: fields.read("agent", Node::name)?,
            criterion,
            when,
            from,
            at_least,
            at_most,
        })
    }

    pub fn agent_filter(&self) -> Option<&AgentFilter> {
        if let Criterion::Count(agent_filter) = &self.criterion { Some(agent_filter) } else { None }
    }

    /// Returns the states that it names.
    pub fn states(&self) -> &[Name] {
        match &self.criterion {
            Criterion::State(state) => std::slice::from_ref(state),
            Criterion::Count(agent_filter) => &agent_filter.states,
            _ => &[],
        }
    }

    /// Returns whether the criterion only grows, so that `at_least` is about where it ends.
    pub fn is_tally(&self) -> bool {
        matches!(self.criterion, Criterion::Overshoot | Criterion::Corrections | Criterion::SideSwitches)
    }

    /// Returns how far out of range `value` is. Negative inside it.
    pub fn excess(&self, value: f64) -> f64 {
        let least = if self.is_tally() { f64::NEG_INFINITY } else { self.at_least };
        (value - self.at_most).max(least - value).max(f64::MIN)
    }

    /// Returns the criterion in words, for a failure.
    pub fn describe(&self, value: f64) -> String {
        match &self.criterion {
            Criterion::Distance(_) if value.is_infinite() => "had no target or path to arrive at".into(),
            Criterion::Distance(_) => format!("came no nearer than {value:.3} m"),
            Criterion::State(state) => format!("was not in the state `{}`", state.key),
            Criterion::Event(name) => format!("did not emit `{name}`"),
            Criterion::Speed => format!("moved at {value:.3} m/s"),
            Criterion::Separation => format!("was {value:.3} m from another"),
            Criterion::Overlap => format!("overlapped another by {value:.3} m"),
            Criterion::Outside(..) => format!("was {value:.3} m outside the area"),
            Criterion::Stall => format!("was stalled for {value:.1} s"),
            Criterion::Alignment => format!("was in a group aligned by {value:.3}"),
            Criterion::Overshoot => format!("overshot by {value:.3} m"),
            Criterion::Corrections => format!("had {value} corrections"),
            Criterion::SideSwitches => format!("switched sides {value} times"),
            Criterion::Count(_) => format!("was {value}"),
            Criterion::Measure(_) => format!("was {}", (value * 1e4).round() / 1e4),
        }
    }
}
