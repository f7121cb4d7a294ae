//! The answers of the game's own functions and recipes, which a recording keeps and a replay gives back.

use rustc_hash::FxHashMap;

use crate::agents::{AgentId, Value};
use crate::senses::Radii;

/// It names one call in a step, whichever thread makes that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Question {
    pub pass: u8,
    pub agent: AgentId,
    /// Functions have the even numbers, and recipes the odd ones.
    pub callee: u32,
    /// The agent has called it this many times before in the pass.
    pub nth: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct GameAnswer {
    /// A recipe gives a vector, or nothing.
    pub result: Result<Option<Value>, String>,
    pub urgency: f32,
    /// A recipe searched with these, and so has a say in the size of the grid's cells.
    pub radii: Radii,
}

#[derive(Clone, Debug)]
pub(crate) struct Exchange {
    pub question: Question,
    /// It shows, nearly always, that an edited script has asked something else.
    pub arguments_digest: u8,
    pub answer: GameAnswer,
}

pub(crate) enum Tape {
    Off,
    Recording,
    /// It has the latest answer to each question, with the step that it is from. An edited script may need an old one.
    Playing(FxHashMap<Question, (u64, Exchange)>),
}

impl Tape {
    pub fn cue(&mut self, exchange: Exchange, step: u64) {
        if let Self::Playing(answers) = self {
            answers.insert(exchange.question, (step, exchange));
        }
    }

    /// Returns whether the game was asked just that in `step`.
    pub fn has_answer_to(&self, asked: &Exchange, step: u64) -> bool {
        let Self::Playing(answers) = self else { return true };
        answers
            .get(&asked.question)
            .is_some_and(|(at, it)| (*at, it.arguments_digest) == (step, asked.arguments_digest))
    }
}
