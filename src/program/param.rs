use std::sync::Arc;

use super::variation::Variation;
use crate::agents::{Agent, AgentId, Knob, Random, Value};
use crate::pack::{Diagnostic, Place};

/// A value that a script declares and a behaviour file may set.
#[derive(Clone, Debug)]
pub(crate) struct Param {
    pub name: String,
    pub value: Value,
    pub min: f64,
    pub max: f64,
    pub doc: Arc<str>,
    /// Its default is infinite, so a file may put that back.
    pub may_be_infinite: bool,
}

impl Param {
    pub fn new(name: &str, value: Value) -> Self {
        let may_be_infinite = value == Value::Number(f64::INFINITY);
        Self {
            name: name.into(),
            value,
            min: f64::NEG_INFINITY,
            max: f64::INFINITY,
            doc: "".into(),
            may_be_infinite,
        }
    }

    /// Returns whether `value` is of the default's kind and in range.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let Self { name, min, max, .. } = self;
        let wanted = match value {
            _ if value.kind() != self.value.kind() => format!("{}, not {}", self.value.kind(), value.kind()),
            Value::Number(number) if number < min => format!("at least {min}, not {number}"),
            Value::Number(number) if number > max => format!("at most {max}, not {number}"),
            _ => return Ok(()),
        };
        Err(format!("`{name}` must be {wanted}"))
    }

    /// Does what [`check`](Self::check) does, for a value in a file.
    pub fn check_written(&self, value: &Value) -> Result<(), String> {
        if value.as_number().is_some_and(f64::is_infinite) && !self.may_be_infinite {
            return Err(format!("`{}` must be a finite number", self.name));
        }
        self.check(value)
    }

    /// Takes `value`, which is written at `place`, if it suits.
    pub fn set(&mut self, value: Value, place: &Place) -> Result<(), Diagnostic> {
        self.check_written(&value).map_err(|problem| place.error(problem, &*self.doc))?;
        self.value = value;
        Ok(())
    }
}

/// What a call gets as `p`.
#[derive(Clone, Debug, Default)]
pub(crate) struct ParamTable {
    pub params: Vec<Param>,
    /// These are indices into `params`.
    pub varied: Vec<(usize, Variation)>,
}

impl ParamTable {
    /// Returns the numbers that `vary` gives this agent.
    pub fn varied(&self, seed: Random, id: AgentId) -> impl Iterator<Item = (&str, f64)> {
        self.varied.iter().filter_map(move |(index, variation)| {
            let param = &self.params[*index];
            let value = param.value.as_number()? * variation.factor(seed, id);
            // An infinite default times a factor of zero is NaN, which `max` passes over.
            Some((param.name.as_str(), value.max(param.min).min(param.max)))
        })
    }

    /// Returns one param, as `agent` has it. This is the program's table number `table`.
    pub fn value(&self, table: usize, name: &str, seed: Random, agent: Agent) -> Option<Value> {
        let index = self.params.iter().position(|param| param.name == name)?;
        let own = agent.own_value(Knob::Param { table, index }).cloned();
        let varied = || self.varied(seed, agent.id()).find(|(varied, _)| *varied == name);
        own.or_else(|| varied().map(|(_, number)| number.into()))
            .or_else(|| Some(self.params[index].value.clone()))
    }
}
