//! Recipes and functions that the game writes in Rust.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::desire::Desire;
use super::failure::{Failure, FailureKind};
use super::power::Power;
use super::runner::{Reply, Request, Runner};
use super::situation::Situation;
use super::tape::{Exchange, GameAnswer, Question, Tape};
use super::turn::Turn;
use crate::agents::Value;
use crate::program::{Code, Function, Hook, Param, Recipe};
use crate::senses::Radii;

type DesireFunction = dyn Fn(&Situation) -> Option<Desire> + Send + Sync;
type ScriptFunction = dyn Fn(&[Value]) -> Result<Option<Value>, String> + Send + Sync;

/// A function that scripts call as `host.NAME`.
#[derive(Clone)]
pub(crate) struct HostFunction {
    pub name: String,
    callee: u32,
    /// `None` where the game's code may not be run.
    function: Option<Arc<ScriptFunction>>,
}

impl HostFunction {
    pub fn call(&self, arguments: &[Value], turn: &mut Turn) -> Result<Option<Value>, Failure> {
        let Some(function) = &self.function else {
            return Err(Failure::new(
                FailureKind::NeedsGame,
                format!("`host.{}` cannot be tried", self.name),
            ));
        };
        let ask = || without_panic(|| function(arguments)).flatten();
        let result = match turn.world.tape {
            Tape::Off => ask(),
            _ => turn.ask_through_tape(self.callee, arguments, |_| (ask(), 1.0)).result,
        };
        let value =
            result.map_err(|problem| Failure::ordinary(format!("`host.{}` failed: {problem}", self.name)))?;
        if let Some(value) = &value {
            value.check().map_err(Failure::ordinary)?;
        }
        Ok(value)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Host {
    pub recipes: Vec<Recipe>,
    /// There is one for each recipe.
    desires: Vec<Arc<DesireFunction>>,
    pub functions: Vec<HostFunction>,
    /// What the game lets scripts do.
    pub powers: Vec<Power>,
    pub forbids_native_code: bool,
}

impl Host {
    pub fn add_recipe(&mut self, name: &str, params: &[(&str, Value)], desire: Arc<DesireFunction>) {
        self.recipes.push(Recipe {
            name: name.into(),
            doc: "Written in Rust.".into(),
            params: params.iter().map(|(name, default)| Param::new(name, default.clone())).collect(),
            desire: Function { code: Code::Rust(self.desires.len()), place: None, graft: None },
        });
        self.desires.push(desire);
    }

    pub fn add_function(&mut self, name: &str, function: Arc<ScriptFunction>) {
        let callee = 2 * self.functions.len() as u32;
        self.functions.push(HostFunction { name: name.into(), callee, function: Some(function) });
    }

    /// Returns the name of the function or the recipe that a question is put to.
    pub fn name_of(&self, callee: u32) -> String {
        match (callee as usize / 2, callee % 2) {
            (function, 0) => format!("host.{}", self.functions[function].name),
            (recipe, _) => self.recipes[recipe].name.to_string(),
        }
    }

    /// Returns the same names and powers, with none of the game's code behind them.
    pub fn without_code(&self) -> Self {
        let name_only = |function: &HostFunction| HostFunction { function: None, ..function.clone() };
        Self {
            recipes: self.recipes.clone(),
            desires: self.desires.iter().map(|_| Arc::new(|_: &Situation| None) as _).collect(),
            functions: self.functions.iter().map(name_only).collect(),
            powers: self.powers.clone(),
            forbids_native_code: self.forbids_native_code,
        }
    }
}

impl Runner for &Host {
    #[inline(never)]
    fn call(&mut self, turn: &mut Turn, hook: &Hook, request: Request) -> Result<Reply, Failure> {
        let (Code::Rust(recipe), Request::Desire) = (hook.function.code, request) else {
            return Ok(Reply::Nothing);
        };
        let ask = |turn: &mut Turn| {
            let (focus, params) = (turn.focus(), turn.param_table());
            without_panic(|| self.desires[recipe](&Situation { params, turn: turn.into(), focus }))
        };
        let desire = if let Tape::Off = turn.world.tape {
            ask(turn)
        } else {
            let GameAnswer { result, urgency, .. } =
                turn.ask_through_tape(2 * recipe as u32 + 1, &[], |turn| {
                    let desire = ask(turn);
                    let urgency = desire.as_ref().ok().copied().flatten().map_or(1.0, |it| it.urgency);
                    (desire.map(|desire| Some(desire?.velocity.into())), urgency)
                });
            result.map(|velocity| Some(Desire { velocity: velocity?.as_vector()?, urgency }))
        };
        // Fuel is for scripts. The game's own code may take what it likes.
        turn.take_charges();
        match desire {
            Ok(Some(desire)) if desire.velocity.is_finite() => Ok(Reply::Desire(desire)),
            Ok(_) => Ok(Reply::Nothing),
            Err(problem) => {
                Err(Failure::ordinary(format!("`{}` failed: {problem}", self.recipes[recipe].name)))
            }
        }
    }
}

impl Turn<'_> {
    /// Returns what `game` answers, or what it answered when it was recorded. It gives a result and an urgency.
    #[cold]
    fn ask_through_tape(
        &mut self,
        callee: u32,
        arguments: &[Value],
        game: impl FnOnce(&mut Self) -> (Result<Option<Value>, String>, f32),
    ) -> GameAnswer {
        let (agent, pass) = (self.agent().id(), self.world.pass as u8);
        let count = self.output.questions_asked.entry((agent, callee)).or_default();
        let question = Question { pass, agent, callee, nth: std::mem::replace(count, *count + 1) };
        let answer = if let Tape::Playing(answers) = self.world.tape {
            let known = answers.get(&question).or_else(|| answers.get(&Question { nth: 0, ..question }));
            let nothing = || GameAnswer { result: Ok(None), urgency: 1.0, radii: Radii::default() };
            known.map_or_else(nothing, |(_, exchange)| exchange.answer.clone())
        } else {
            let earlier = std::mem::take(&mut self.output.radii);
            let (result, urgency) = game(self);
            GameAnswer { result, urgency, radii: std::mem::replace(&mut self.output.radii, earlier) }
        };
        self.output.radii.add(answer.radii);
        let arguments_digest =
            xxhash_rust::xxh3::xxh3_64(&postcard::to_stdvec(arguments).unwrap_or_default()) as u8;
        self.output.exchanges.push(Exchange { question, arguments_digest, answer: answer.clone() });
        answer
    }
}

/// A mod chooses the arguments and the params, so a panic that they cause is the mod's error.
/// It must not unwind through Luau either.
fn without_panic<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        match text.or(payload.downcast_ref::<&str>().copied()) {
            Some(text) => format!("it panicked: {text}"),
            None => "it panicked".into(),
        }
    })
}
