//! Recipes and functions that the game writes in Rust.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::desire::Desire;
use super::failure::{Failure, FailureKind};
use super::power::Power;
use super::runner::{Reply, Request, Runner};
use super::situation::Situation;
use super::turn::Turn;
use crate::agents::Value;
use crate::program::{Code, Function, Hook, Param, Recipe};

type DesireFunction = dyn Fn(&Situation) -> Option<Desire> + Send + Sync;
type ScriptFunction = dyn Fn(&[Value]) -> Result<Option<Value>, String> + Send + Sync;

/// A function that scripts call as `host.NAME`.
#[derive(Clone)]
pub(crate) struct HostFunction {
    pub name: String,
    /// `None` where the game's code may not be run.
    function: Option<Arc<ScriptFunction>>,
}

impl HostFunction {
    pub fn call(&self, arguments: &[Value]) -> Result<Option<Value>, Failure> {
        let Some(function) = &self.function else {
            return Err(Failure::new(
                FailureKind::NeedsGame,
                format!("`host.{}` cannot be tried", self.name),
            ));
        };
        let result = without_panic(|| function(arguments)).flatten();
        let value =
            result.map_err(|problem| Failure::ordinary(format!("`host.{}` failed: {problem}", self.name)))?;
        if let Some(value) = &value {
            value.check().map_err(Failure::ordinary)?;
        }
        Ok(value)
    }
}

#[derive(Default)]
pub(crate) struct Host {
    pub recipes: Vec<Recipe>,
    /// There is one for each recipe.
    desires: Vec<Box<DesireFunction>>,
    pub functions: Vec<HostFunction>,
    /// What the game lets scripts do.
    pub powers: Vec<Power>,
    pub forbids_native_code: bool,
}

impl Host {
    pub fn add_recipe(&mut self, name: &str, params: &[(&str, Value)], desire: Box<DesireFunction>) {
        self.recipes.push(Recipe {
            name: name.into(),
            doc: "Written in Rust.".into(),
            params: params.iter().map(|(name, default)| Param::new(name, default.clone())).collect(),
            desire: Function { code: Code::Rust(self.desires.len()), place: None, graft: None },
        });
        self.desires.push(desire);
    }

    pub fn add_function(&mut self, name: &str, function: Arc<ScriptFunction>) {
        self.functions.push(HostFunction { name: name.into(), function: Some(function) });
    }

    /// Returns the same names and powers, with none of the game's code behind them.
    pub fn without_code(&self) -> Self {
        let name_only =
            |function: &HostFunction| HostFunction { name: function.name.clone(), function: None };
        Self {
            recipes: self.recipes.clone(),
            desires: self.desires.iter().map(|_| Box::new(|_: &Situation| None) as _).collect(),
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
        let focus = turn.focus();
        let situation = Situation { params: turn.param_table(), turn: (&mut *turn).into(), focus };
        let desire = without_panic(|| self.desires[recipe](&situation));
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
