//! Recipes and brains as scripts define them, before any behaviour file tunes them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::crowd::Value;
use crate::motion::StackKind;
use crate::pack::{Diagnostic, Place};

/// A script's function. Every VM numbers them alike.
#[derive(Clone, Debug)]
pub(crate) struct ScriptFunction {
    pub number: usize,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(crate) struct Param {
    pub name: String,
    pub value: Value,
    pub min: f64,
    pub max: f64,
    pub doc: Arc<str>,
}

impl Param {
    pub fn new(name: &str, value: Value) -> Self {
        Self { name: name.into(), value, min: f64::NEG_INFINITY, max: f64::INFINITY, doc: "".into() }
    }

    /// Takes `value` if it is of the default's kind and in range.
    pub fn set(&mut self, value: Value, place: &Place) -> Result<(), Diagnostic> {
        let Self { name, min, max, .. } = self;
        let problem = match value {
            _ if value.kind() != self.value.kind() => format!("{}, not {}", self.value.kind(), value.kind()),
            Value::Number(number) if number < *min => format!("at least {min}, not {number}"),
            Value::Number(number) if number > *max => format!("at most {max}, not {number}"),
            _ => {
                self.value = value;
                return Ok(());
            }
        };
        Err(place.error(format!("`{name}` must be {problem}"), &*self.doc))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Desire {
    Script(ScriptFunction),
    /// One of the host's recipes, by index.
    Host(usize),
}

#[derive(Debug)]
pub(crate) struct Recipe {
    pub doc: String,
    pub params: Vec<Param>,
    pub desire: Desire,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// With the params that this entry gives it.
    Recipe(Desire, Vec<Param>),
    Inline(ScriptFunction),
    Stack(StackKind, Vec<EntryDefinition>),
}

#[derive(Clone, Debug)]
pub(crate) struct EntryDefinition {
    pub name: Option<String>,
    pub place: Option<Place>,
    pub weight: f32,
    pub speed: f32,
    pub target: Option<ScriptFunction>,
    pub action: Action,
}

impl EntryDefinition {
    pub fn new(action: Action, place: Option<Place>) -> Self {
        Self { name: None, place, weight: 1.0, speed: 1.0, target: None, action }
    }

    pub fn of_recipe(name: &str, recipe: &Recipe, place: Option<Place>) -> Self {
        let action = Action::Recipe(recipe.desire.clone(), recipe.params.clone());
        Self { name: Some(name.into()), ..Self::new(action, place) }
    }
}

/// What both a brain and a state may have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reactions {
    pub think: Option<ScriptFunction>,
    pub on: Vec<(String, ScriptFunction)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub name: Arc<str>,
    pub steer: Option<EntryDefinition>,
    pub enter: Option<ScriptFunction>,
    pub exit: Option<ScriptFunction>,
    pub reactions: Reactions,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Brain {
    pub doc: String,
    pub params: Vec<Param>,
    /// By name.
    pub states: Vec<State>,
    pub start: usize,
    pub reactions: Reactions,
}

impl Brain {
    pub const ONLY_STATE: &str = "main";

    pub fn of_recipe(name: &str, recipe: &Recipe) -> Self {
        let steer = Some(EntryDefinition::of_recipe(name, recipe, None));
        Self {
            states: vec![State { name: Self::ONLY_STATE.into(), steer, ..State::default() }],
            ..Self::default()
        }
    }
}

/// `None` is one whose file has an error, which has been reported.
#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    pub recipes: BTreeMap<String, Option<Recipe>>,
    pub brains: BTreeMap<String, Option<Brain>>,
}
