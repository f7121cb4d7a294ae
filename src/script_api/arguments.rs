use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use crate::agents::{AgentId, Scope, Value};
use crate::mind::{Turn, WayToGoal};
use crate::space::Track;

/// A message shows at most this many bytes of a name.
const LONGEST_QUOTE: usize = 80;

/// An argument that has passed the checks of its parameter.
#[derive(Clone, Default)]
pub(crate) enum Argument {
    #[default]
    Nil,
    Truth(bool),
    Number(f64),
    Vector(Vec3),
    Text(SmallVec<[u8; 24]>),
    Agent(AgentId),
    Record(Scope),
    Value(Value),
}

/// What one call of a method was given. Each reader takes the place of a parameter, from 0.
#[derive(Default)]
pub(crate) struct Arguments {
    /// This is the rank of the agent before the colon, if that is a living agent.
    pub subject: Option<u32>,
    /// This is the path before the colon. Compiled code leaves it out, since it can hold only `me.path`.
    pub path: Option<Arc<Track>>,
    pub values: [Argument; 5],
}

impl Arguments {
    #[inline]
    pub fn number(&self, place: usize) -> f64 {
        if let Argument::Number(number) = self.values[place] { number } else { 0.0 }
    }

    #[inline]
    pub fn optional_vector(&self, place: usize) -> Option<Vec3> {
        if let Argument::Vector(vector) = self.values[place] { Some(vector) } else { None }
    }

    #[inline]
    pub fn vector(&self, place: usize) -> Vec3 {
        self.optional_vector(place).unwrap_or_default()
    }

    #[inline]
    pub fn is_true(&self, place: usize) -> bool {
        matches!(self.values[place], Argument::Truth(true))
    }

    /// Nil reads as empty.
    #[inline]
    pub fn bytes(&self, place: usize) -> &[u8] {
        if let Argument::Text(bytes) = &self.values[place] { bytes } else { &[] }
    }

    /// Bytes that are not UTF-8 read as empty, which is the name of nothing.
    pub fn text(&self, place: usize) -> &str {
        std::str::from_utf8(self.bytes(place)).unwrap_or_default()
    }

    /// Returns the text cut short, for a message.
    pub fn quoted(&self, place: usize) -> String {
        let bytes = self.bytes(place);
        String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_QUOTE)]).into_owned()
    }

    pub fn agent(&self, place: usize) -> Option<AgentId> {
        if let Argument::Agent(id) = self.values[place] { Some(id) } else { None }
    }

    pub fn value(&self, place: usize) -> Option<Value> {
        if let Argument::Value(value) = &self.values[place] { Some(value.clone()) } else { None }
    }

    /// Reads the arguments of `me:settle`.
    #[inline]
    pub fn way_to_goal(&self) -> WayToGoal {
        WayToGoal {
            scope: if let Argument::Record(scope) = self.values[0] { scope } else { Scope::MEMORY },
            goal: self.vector(1),
            left: self.number(2) as f32,
            stop_radius: self.number(3) as f32,
            ahead: self.optional_vector(4),
        }
    }

    pub(super) fn path<'a>(&'a self, turn: &'a Turn) -> Option<&'a Track> {
        self.path.as_ref().or_else(|| turn.track()).map(|track| &**track)
    }
}
