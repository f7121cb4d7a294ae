//! Recipes and script functions that the game supplies.

use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::agents::Vehicle;
use crate::boundary::arguments::{AgentId, BadArgument, List, Text, Vec3, required};
use crate::boundary::loan::Loan;
use crate::builder::{Builder, alter};
use crate::status::{Status, answer, attempt};
use crate::value::Value;

/// What a recipe may ask about its agent. It lasts for one call, and stays on that call's thread.
pub struct Situation<'a, 'b, 'c>(&'a moonsteer::Situation<'b, 'c>);

/// The agent that a recipe is steering.
#[repr(C)]
pub struct Subject {
    id: AgentId,
    position: Vec3,
    velocity: Vec3,
    heading: Vec3,
    /// Its `max_speed` is already scaled.
    vehicle: Vehicle,
    /// Seconds in a step.
    dt: f32,
}

/// A neighbour or a target.
#[repr(C)]
pub struct Other {
    /// `MOONSTEER_NO_AGENT` for a target that is a point.
    id: AgentId,
    position: Vec3,
    velocity: Vec3,
    radius: f32,
}

impl From<moonsteer::Other> for Other {
    fn from(it: moonsteer::Other) -> Self {
        Self {
            id: AgentId::or_none(it.id),
            position: it.position.into(),
            velocity: it.velocity.into(),
            radius: it.radius,
        }
    }
}

/// What a recipe asks for.
#[repr(C)]
pub struct Desire {
    velocity: Vec3,
    /// Multiplies the entry's weight. It starts at 1.
    urgency: f32,
}

/// Fills in `desire`, and returns NULL or else why it failed. An urgency of 0 abstains.
pub type RecipeCallback =
    Option<extern "C" fn(context: *mut c_void, situation: &Situation, desire: &mut Desire) -> Text>;

/// Fills in `result`, which starts as nil, and returns NULL or else why it failed. What either points at must
/// outlast the return, and is copied at once.
pub type FunctionCallback =
    Option<extern "C" fn(context: *mut c_void, arguments: &List<Value>, result: &mut Value) -> Text>;

/// The game's own pointer, which is only handed back.
struct Context(AtomicPtr<c_void>);

impl Context {
    fn get(&self) -> *mut c_void {
        self.0.load(Ordering::Relaxed)
    }
}

fn failure(reason: Text) -> Result<(), String> {
    reason.optional("reason").map_err(|BadArgument(problem)| problem)?.map_or(Ok(()), |it| Err(it.into()))
}

/// Adds a recipe, which brains use as they do any other. `params` is a record of defaults, or NULL.
/// The callback may run on any thread, and more than once in a step. It should only read, and must not throw.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_recipe(
    builder: Option<&Builder>,
    name: Text,
    params: Option<&Value>,
    callback: RecipeCallback,
    context: *mut c_void,
) -> Status {
    attempt(|| {
        let (name, callback) = (name.read("name")?, required(callback, "callback")?);
        let params = params.map(|it| it.fields("params")).transpose()?.unwrap_or_default();
        let context = Context(context.into());
        let desire = move |situation: &moonsteer::Situation| {
            let mut desire = Desire { velocity: Vec3::default(), urgency: 1.0 };
            if let Err(reason) = failure(callback(context.get(), &Situation(situation), &mut desire)) {
                // It is how a Rust recipe fails, less the printing that a panic does.
                std::panic::resume_unwind(Box::new(reason));
            }
            (desire.urgency != 0.0)
                .then(|| moonsteer::Desire::new(desire.velocity.into()).urgency(desire.urgency))
        };
        alter(builder, |builder| builder.recipe(name, &params, desire))
    })
}

/// Adds a function that scripts call as `host.NAME(…)`. Its callback has the same rules as a recipe's.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_function(
    builder: Option<&Builder>,
    name: Text,
    callback: FunctionCallback,
    context: *mut c_void,
) -> Status {
    attempt(|| {
        let (name, callback) = (name.read("name")?, required(callback, "callback")?);
        let context = Context(context.into());
        let function = move |arguments: &[moonsteer::Value]| {
            let (loan, mut result) = (Loan::default(), Value::default());
            failure(callback(context.get(), &Value::lend_all(arguments, &loan), &mut result))?;
            Value::read(Some(&result)).map_err(|BadArgument(problem)| problem)
        };
        alter(builder, |builder| builder.function(name, function))
    })
}

/// The agent that is being steered.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_situation_subject(
    situation: Option<&Situation>,
    out: Option<&mut Subject>,
) -> Status {
    answer(out, |_| {
        let Situation(it) = required(situation, "situation")?;
        Ok(Subject {
            id: it.id().into(),
            position: it.position().into(),
            velocity: it.velocity().into(),
            heading: it.heading().into(),
            vehicle: it.vehicle().into(),
            dt: it.dt(),
        })
    })
}

/// One of the recipe's params, as this entry and behaviour set it.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_situation_param(
    situation: Option<&Situation>,
    name: Text,
    out: Option<&mut Value>,
) -> Status {
    answer(out, |loan| {
        let Situation(it) = required(situation, "situation")?;
        Ok(Value::lend(it.param(name.read("name")?).as_ref(), loan))
    })
}

/// A value from the agent's memory.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_situation_memory(
    situation: Option<&Situation>,
    key: Text,
    out: Option<&mut Value>,
) -> Status {
    answer(out, |loan| {
        let Situation(it) = required(situation, "situation")?;
        Ok(Value::lend(it.memory(key.read("key")?).as_ref(), loan))
    })
}

/// The entry's target, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_situation_target(
    situation: Option<&Situation>,
    out: Option<&mut *const Other>,
) -> Status {
    answer(out, |loan| {
        let Situation(it) = required(situation, "situation")?;
        Ok(loan.optional(it.target().map(Other::from)))
    })
}

/// The other agents within `radius`, with `tag` unless that is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_situation_neighbours(
    situation: Option<&Situation>,
    radius: f32,
    tag: Text,
    out: Option<&mut List<Other>>,
) -> Status {
    answer(out, |loan| {
        let Situation(it) = required(situation, "situation")?;
        Ok(loan.list(it.neighbours(radius, tag.optional("tag")?).into_iter().map(Other::from)))
    })
}
