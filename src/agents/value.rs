use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::AgentId;

/// What memory, `vars`, messages and events can hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// This is a Lua number.
    Number(f64),
    /// This is a Lua boolean.
    Bool(bool),
    /// This is a Lua string.
    Text(Arc<str>),
    /// This is a Lua vector.
    Vector(Vec3),
    /// An agent, which may have gone since.
    Agent(AgentId),
    /// These are values of the other kinds. A list cannot hold another.
    List(Arc<[Value]>),
    /// These are values in order of name, such as `{ damage = 3, from = me }`. Make one from a `BTreeMap`.
    Record(Arc<[(String, Value)]>),
}

impl Value {
    /// Lists and records inside one another.
    pub(crate) const MOST_DEPTH: usize = 8;
    pub(crate) const TOO_DEEP: &str = "lists and records may be nested at most 8 deep";

    /// Returns the number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// Returns the string, if it is one.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Returns the vector, if it is one.
    pub fn as_vector(&self) -> Option<Vec3> {
        if let Self::Vector(vector) = self { Some(*vector) } else { None }
    }

    /// Returns one field, if it is a record.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let Self::Record(fields) = self else { return None };
        fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// Returns the bytes it holds beyond its own, as limits count them.
    #[inline]
    pub(crate) fn bulk(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::List(items) => items.iter().map(|item| 16 + item.bulk()).sum(),
            Self::Record(fields) => fields.iter().map(|(key, value)| 16 + key.len() + value.bulk()).sum(),
            _ => 0,
        }
    }

    /// NaN has many bit patterns, which would spread into the hash.
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        self.check_within(Self::MOST_DEPTH)
    }

    fn check_within(&self, depth: usize) -> Result<(), &'static str> {
        match self {
            Self::List(_) | Self::Record(_) if depth == 0 => Err(Self::TOO_DEEP),
            Self::Number(number) if number.is_nan() => Err("NaN cannot be stored or sent"),
            Self::Vector(vector) if vector.is_nan() => Err("a vector with NaN cannot be stored or sent"),
            Self::List(items) => items.iter().try_for_each(|item| match item {
                Self::List(_) => Err("a list cannot hold another list"),
                _ => item.check_within(depth - 1),
            }),
            Self::Record(fields) if !fields.is_sorted_by(|a, b| a.0 < b.0) => {
                Err("a record's names must differ, and be in order")
            }
            Self::Record(fields) => fields.iter().try_for_each(|(_, value)| value.check_within(depth - 1)),
            _ => Ok(()),
        }
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Number(_) => "a number",
            Self::Bool(_) => "a boolean",
            Self::Text(_) => "a string",
            Self::Vector(_) => "a vector",
            Self::Agent(_) => "an agent",
            Self::List(_) => "a list",
            Self::Record(_) => "a record",
        }
    }
}

/// Writes the value as a behaviour file would.
impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(out, "{number}"),
            Self::Bool(flag) => write!(out, "{flag}"),
            Self::Text(text) => write!(out, "{text:?}"),
            Self::Vector(v) if v.z == 0.0 => write!(out, "({}, {})", v.x, v.y),
            Self::Vector(v) => write!(out, "({}, {}, {})", v.x, v.y, v.z),
            Self::Agent(id) => write!(out, "agent {id}"),
            Self::List(items) => {
                write!(out, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Record(fields) => {
                let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{key:?}: {value}")).collect();
                write!(out, "{{ {} }}", fields.join(", "))
            }
        }
    }
}

macro_rules! value_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(f64 => Number, f32 => Number, i32 => Number, bool => Bool, &str => Text, String => Text);
value_from!(Vec3 => Vector, AgentId => Agent, Vec<Value> => List);

impl From<BTreeMap<String, Value>> for Value {
    fn from(fields: BTreeMap<String, Value>) -> Self {
        Self::Record(fields.into_iter().collect())
    }
}
