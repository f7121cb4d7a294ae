//! Recipes and brains as scripts define them, before any behaviour file tunes them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::param::Param;
use crate::motion::StackKind;
use crate::pack::Place;

/// What runs when a function is called.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Code {
    /// A script's function. Every VM numbers them alike.
    Script(usize),
    /// One of the game's recipes, by index.
    Rust(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub code: Code,
    /// Where it is written, if that is in a script.
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub name: Arc<str>,
    pub doc: String,
    pub params: Vec<Param>,
    pub desire: Function,
}

#[derive(Clone, Debug)]
pub(crate) enum EntryKind {
    /// With the params that this entry gives it.
    Recipe {
        name: Arc<str>,
        desire: Function,
        params: Vec<Param>,
    },
    Inline(Function),
    Stack(StackKind, Vec<EntryDefinition>),
}

#[derive(Clone, Debug)]
pub(crate) struct EntryDefinition {
    pub name: Option<String>,
    /// `None` for a recipe that is a behaviour's whole script.
    pub place: Option<Place>,
    pub weight: f32,
    pub speed: f32,
    pub target: Option<Function>,
    pub kind: EntryKind,
}

impl EntryDefinition {
    pub fn new(kind: EntryKind, place: Option<Place>) -> Self {
        Self { name: None, place, weight: 1.0, speed: 1.0, target: None, kind }
    }

    pub fn of_recipe(recipe: &Recipe, place: Option<Place>) -> Self {
        let kind = EntryKind::Recipe {
            name: recipe.name.clone(),
            desire: recipe.desire.clone(),
            params: recipe.params.clone(),
        };
        Self { name: Some(recipe.name.to_string()), ..Self::new(kind, place) }
    }
}

/// What both a brain and a state may have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reactions {
    pub think: Option<Function>,
    pub on: Vec<(String, Function)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StateDefinition {
    pub name: Arc<str>,
    pub steer: Option<EntryDefinition>,
    pub enter: Option<Function>,
    pub exit: Option<Function>,
    pub reactions: Reactions,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Brain {
    pub doc: String,
    pub params: Vec<Param>,
    /// By name.
    pub states: Vec<StateDefinition>,
    pub start: usize,
    pub reactions: Reactions,
}

impl Brain {
    pub const ONLY_STATE: &str = "main";

    pub fn of_recipe(recipe: &Recipe) -> Self {
        let steer = Some(EntryDefinition::of_recipe(recipe, None));
        let state = StateDefinition { name: Self::ONLY_STATE.into(), steer, ..StateDefinition::default() };
        Self { states: vec![state], ..Self::default() }
    }

    /// The names of the messages that it has a handler for, in any state.
    pub fn handled(&self) -> impl Iterator<Item = &str> {
        let reactions = self.states.iter().map(|state| &state.reactions).chain([&self.reactions]);
        reactions.flat_map(|reactions| &reactions.on).map(|(name, _)| name.as_str())
    }
}

/// `None` is one whose file has an error, which has been reported.
#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    pub recipes: BTreeMap<String, Option<Recipe>>,
    pub brains: BTreeMap<String, Option<Brain>>,
}
