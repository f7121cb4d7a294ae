//! Recipes and brains as scripts define them, before any behaviour file tunes them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::graft::{Graft, whole_name};
use super::param::Param;
use crate::motion::StackKind;
use crate::pack::Place;

/// What runs when a function is called.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Code {
    /// This is a script's function. Every VM numbers them alike.
    Script(usize),
    /// This is one of the game's recipes, by index.
    Rust(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub code: Code,
    /// Where it is written, if that is in a script.
    pub place: Option<Place>,
    /// It belongs to this sub-brain, and so has that one's params and names.
    pub graft: Option<Arc<Graft>>,
}

impl Function {
    /// Its brain becomes the sub-brain of `outer`.
    fn graft_onto(&mut self, outer: &Arc<Graft>) {
        let within = |inner: &Arc<Graft>| {
            Graft { state: whole_name(&outer.state, &inner.state).into(), brain: inner.brain.clone() }.into()
        };
        self.graft = Some(self.graft.as_ref().map_or_else(|| outer.clone(), within));
    }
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
    /// The entry uses a recipe, and gives it these params.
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

    fn graft_onto(&mut self, graft: &Arc<Graft>) {
        self.target.iter_mut().for_each(|target| target.graft_onto(graft));
        match &mut self.kind {
            EntryKind::Recipe { desire, .. } | EntryKind::Inline(desire) => desire.graft_onto(graft),
            EntryKind::Stack(_, entries) => entries.iter_mut().for_each(|entry| entry.graft_onto(graft)),
        }
    }
}

/// A number that a script gives, or works out for each agent.
#[derive(Clone, Debug)]
pub(crate) enum QuantityDefinition {
    Fixed(f64, Place),
    Computed(Function),
}

/// A state's `done`.
#[derive(Clone, Debug)]
pub(crate) enum Ending<F> {
    /// It ends when the agent has arrived.
    Arrival,
    Test(F),
}

/// Which of its children a state is in. The numbers are indices among a brain's states, or else
/// among a program's roles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Choice {
    /// It has none.
    #[default]
    Leaf,
    /// This one, until a script names another.
    Start(u32),
    /// It takes each child in turn.
    Sequence,
    /// The one with the best score, though it may start in another.
    Score { start: Option<u32> },
}

/// What a state keeps of the brain that has become its children.
#[derive(Clone, Debug)]
pub(crate) struct SubBrain {
    pub name: Arc<str>,
    pub params: Vec<Param>,
    pub files: Vec<String>,
    /// The state's own goes before this.
    pub stickiness: Option<QuantityDefinition>,
}

/// A state, or the brain itself, which is the outermost.
#[derive(Clone, Debug, Default)]
pub(crate) struct StateDefinition {
    pub name: Arc<str>,
    pub parent: Option<u32>,
    /// These are in order of name, unless they are a sequence.
    pub children: Vec<u32>,
    pub choice: Choice,
    pub steer: Option<EntryDefinition>,
    /// Each of these four has the latest patch's first, and the brain's own last.
    pub enter: Vec<Function>,
    pub exit: Vec<Function>,
    pub think: Vec<Function>,
    pub on: Vec<(String, Function)>,
    pub lasts: Option<QuantityDefinition>,
    pub done: Option<Ending<Function>>,
    pub next: Option<u32>,
    pub otherwise: Option<u32>,
    pub resumes: bool,
    pub cooldown: Option<QuantityDefinition>,
    pub score: Option<QuantityDefinition>,
    pub stickiness: Option<QuantityDefinition>,
    pub claim: Option<Function>,
    pub sub_brain: Option<SubBrain>,
}

impl StateDefinition {
    /// `key` is `enter`, `exit` or `think`.
    pub fn hooks(&mut self, key: &str) -> &mut Vec<Function> {
        match key {
            "enter" => &mut self.enter,
            "exit" => &mut self.exit,
            _ => &mut self.think,
        }
    }

    /// `key` is one of the four that take a number or a function.
    pub fn quantity(&mut self, key: &str) -> &mut Option<QuantityDefinition> {
        match key {
            "lasts" => &mut self.lasts,
            "cooldown" => &mut self.cooldown,
            "score" => &mut self.score,
            _ => &mut self.stickiness,
        }
    }

    /// Returns a copy whose functions belong to a sub-brain.
    pub fn grafted(&self, graft: &Arc<Graft>) -> Self {
        let mut copy = self.clone();
        let Self {
            steer,
            enter,
            exit,
            think,
            on,
            lasts,
            done,
            cooldown,
            score,
            stickiness,
            claim,
            sub_brain,
            ..
        } = &mut copy;
        let inner_stickiness = sub_brain.iter_mut().map(|it| &mut it.stickiness);
        let quantities = [lasts, cooldown, score, stickiness].into_iter().chain(inner_stickiness).flatten();
        let computed = quantities
            .filter_map(|it| if let QuantityDefinition::Computed(it) = it { Some(it) } else { None });
        let test = if let Some(Ending::Test(test)) = done { Some(test) } else { None };
        let hooks =
            [enter, exit, think].into_iter().flatten().chain(on.iter_mut().map(|(_, handler)| handler));
        hooks.chain(computed).chain(test).chain(claim).for_each(|function| function.graft_onto(graft));
        steer.iter_mut().for_each(|steer| steer.graft_onto(graft));
        copy
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Brain {
    pub doc: String,
    pub params: Vec<Param>,
    /// These are the names of its own file, then of its patches, and then of those that have made its sub-brains.
    pub files: Vec<String>,
    /// The brain itself is first, and each state comes before its children.
    pub states: Vec<StateDefinition>,
}

impl Brain {
    /// The state of a brain that lists none, or that is in none of those it lists.
    pub const ONLY_STATE: &str = "main";

    /// `whole` has what the brain does in any state.
    pub fn with_one_state(whole: StateDefinition, only: StateDefinition) -> Self {
        let name: Arc<str> = Self::ONLY_STATE.into();
        let whole =
            StateDefinition { name: name.clone(), children: vec![1], choice: Choice::Start(1), ..whole };
        Self { states: vec![whole, StateDefinition { name, parent: Some(0), ..only }], ..Self::default() }
    }

    pub fn of_recipe(recipe: &Recipe) -> Self {
        let steer = Some(EntryDefinition::of_recipe(recipe, None));
        Self::with_one_state(
            StateDefinition::default(),
            StateDefinition { steer, ..StateDefinition::default() },
        )
    }

    pub fn state_names(&self) -> impl Iterator<Item = &str> {
        self.states.iter().skip(1).map(|state| &*state.name)
    }

    /// Returns the names of the messages that it has a handler for, in any state.
    pub fn handled(&self) -> impl Iterator<Item = &str> {
        self.states.iter().flat_map(|state| &state.on).map(|(name, _)| name.as_str())
    }
}

/// `None` is one whose file has an error, which has been reported.
#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    pub recipes: BTreeMap<String, Option<Recipe>>,
    pub brains: BTreeMap<String, Option<Brain>>,
}
