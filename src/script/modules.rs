//! Runs each script once, and gives scripts `require` and the constructors.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use mlua::{Function, Lua, Table, Value};

use super::failure::{Failure, Scripts, split_position};
use super::meter::{Frame, Meter};
use super::raw::{error_handler, protected};
use super::sandbox::{Sandbox, compile};
use crate::motion::StackKind;
use crate::pack::{Diagnostic, Place, suggestion};

/// Which constructor made a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Made {
    Recipe,
    Brain,
    Param,
    Stack(StackKind),
}

impl Made {
    pub fn name(self) -> &'static str {
        match self {
            Self::Recipe => "recipe",
            Self::Brain => "brain",
            Self::Param => "param",
            Self::Stack(kind) => kind.name(),
        }
    }
}

type Global = dyn Fn(&Modules, &Lua, Value) -> Result<Value, String>;

pub(super) struct Modules {
    pub scripts: Scripts,
    meter: Rc<Meter>,
    loaded: RefCell<BTreeMap<String, Result<Value, Diagnostic>>>,
    /// The chain of `require`s now running.
    loading: RefCell<Vec<String>>,
    /// Why the last `require` failed, if that was another file's fault.
    inner_fault: RefCell<Option<Diagnostic>>,
    /// By address. Holding the table keeps its address from being reused.
    made: RefCell<HashMap<usize, (Made, String, usize, Table)>>,
    finished: Cell<bool>,
    /// For `check` to report.
    pub warnings: RefCell<Vec<Diagnostic>>,
}

/// Lua 5.4 that Luau lacks, and what to write instead.
const MISSING_SYNTAX: [(&[&str], &str); 3] = [
    (&["goto ", "::"], "Luau has no `goto`; use `continue`, `break` or a function"),
    (&["<const>", "<close>"], "Luau has no `<const>` or `<close>`; leave it out"),
    (&["<<", ">>", "&", "|", "~ "], "Luau has no bit operators; use `bit32.band`, `bit32.lshift` and so on"),
];

impl Modules {
    pub fn install(sandbox: &Sandbox, scripts: Scripts) -> mlua::Result<Rc<Self>> {
        let lua = &sandbox.engine.lua;
        let (loaded, loading, inner_fault, made, finished, warnings) = Default::default();
        let meter = sandbox.engine.meter().clone();
        let modules =
            Rc::new(Self { scripts, meter, loaded, loading, inner_fault, made, finished, warnings });
        // Lua must not own `modules`, which holds Lua values.
        let define = |name: &str, body: Box<Global>| {
            let modules = Rc::downgrade(&modules);
            let attempt = lua.create_function(move |lua, argument: Value| {
                let result =
                    modules.upgrade().map_or(Ok(Value::Nil), |modules| body(&modules, lua, argument));
                Ok(result.map_or_else(|message| (Value::Nil, Some(message)), |value| (value, None)))
            })?;
            lua.globals()
                .raw_set(name, sandbox.helpers.get::<Function>("raising")?.call::<Function>(attempt)?)
        };
        define("require", Box::new(Self::require))?;
        for made in
            [Made::Recipe, Made::Brain, Made::Param].into_iter().chain(StackKind::ALL.map(Made::Stack))
        {
            define(made.name(), Box::new(move |modules, lua, fields| modules.construct(lua, made, fields)))?;
        }
        Ok(modules)
    }

    fn construct(&self, lua: &Lua, made: Made, fields: Value) -> Result<Value, String> {
        let name = made.name();
        if self.finished.get() {
            return Err(format!("`{name}` can be used only while the file loads, not inside a function"));
        }
        if !fields.is_table() {
            return Err(format!(
                "`{name}` takes a table, as in `{name} {{ … }}`, not a {}",
                fields.type_name()
            ));
        }
        self.meter.charge(100);
        let mut frame = None;
        // A copy, so that one list can be given to two stacks.
        let copied = protected(lua, fields, |stack| {
            frame = stack.script_frame();
            stack.push_clone(1);
        });
        let (_, copy): (Value, Table) = copied.map_err(|_| "not enough memory")?;
        copy.set_readonly(true);
        if let Some(frame) = frame {
            self.made
                .borrow_mut()
                .insert(copy.to_pointer().addr(), (made, frame.chunk, frame.line, copy.clone()));
        }
        Ok(Value::Table(copy))
    }

    /// The constructor that made `table`, and where it was called.
    pub fn maker(&self, table: &Table) -> Option<(Made, Place)> {
        let made = self.made.borrow();
        let (made, chunk, line, _) = made.get(&table.to_pointer().addr())?;
        Some((*made, Place::line(self.scripts.get(chunk)?, *line)))
    }

    fn require(&self, lua: &Lua, name: Value) -> Result<Value, String> {
        let written = name.as_string().ok_or("`require` takes a name, as in `require(\"lib.util\")`")?;
        let written = written.to_string_lossy();
        let name = written.replace('.', "/");
        if !self.scripts.contains_key(&name) {
            let hint = suggestion(&written, self.scripts.keys().map(|name| name.replace('/', ".")));
            return Err(format!("there is no module `{written}` in the packs; {hint}"));
        }
        let chain = self.loading.borrow().clone();
        if let Some(first) = chain.iter().position(|loading| *loading == name) {
            return Err(format!(
                "`require` goes round in a cycle: {} -> {name}",
                chain[first..].join(" -> ")
            ));
        }
        if chain.len() > self.meter.limits.nesting {
            return Err(format!("`require` is nested past the limit of {}", self.meter.limits.nesting));
        }
        self.load(lua, &name).map_err(|fault| {
            self.inner_fault.replace(Some(fault));
            INNER_FAULT.into()
        })
    }

    /// What the script `name` returns. It runs the first time only.
    pub fn load(&self, lua: &Lua, name: &str) -> Result<Value, Diagnostic> {
        if let Some(result) = self.loaded.borrow().get(name) {
            return result.clone();
        }
        if self.loading.borrow().is_empty() {
            self.meter.start();
        }
        self.loading.borrow_mut().push(name.into());
        let outer = self.meter.unknown_in_file.take();
        let result = self.run(lua, name);
        let unknown = self.meter.unknown_in_file.replace(outer).unwrap_or_default();
        let result = result.and_then(|value| self.judge_unknown_globals(unknown).map(|()| value));
        self.loading.borrow_mut().pop();
        self.loaded.borrow_mut().insert(name.into(), result.clone());
        result
    }

    /// An undefined name is nil, and a nil drops out of a table without a trace.
    fn judge_unknown_globals(&self, unknown: Vec<(String, Frame)>) -> Result<(), Diagnostic> {
        for (name, Frame { chunk, line, .. }) in unknown {
            let Some(file) = self.scripts.get(&chunk) else { continue };
            let (place, message) = (Place::line(file, line).find(&name), format!("`{name}` is not defined"));
            if self.scripts.contains_key(&format!("recipes/{name}")) {
                return Err(place.error(message, format!("a recipe's name goes in quotes: \"{name}\"")));
            }
            self.warnings.borrow_mut().push(place.warning(message, "so it is nil here"));
        }
        Ok(())
    }

    fn run(&self, lua: &Lua, name: &str) -> Result<Value, Diagnostic> {
        let file = &self.scripts[name];
        let start = Place::line(file, 1);
        let (chunk, environment) =
            compile(lua, name, &file.text).map_err(|error| syntax_error(&start, &error))?;
        // Only now: compiling looks up every global that the file names.
        self.meter.unknown_in_file.replace(Some(Vec::new()));
        let mut failure = None;
        let returned = error_handler(lua).and_then(|handler| {
            protected::<(Value, Value)>(lua, (handler, chunk), |stack| {
                let result = stack.call(0, 1, 1);
                if result.is_err() || self.meter.is_tripped() {
                    failure = Some(Failure::take(&self.meter, stack, result));
                }
            })
        });
        environment.set_readonly(true);
        if let Some(failure) = failure {
            let inner = self.inner_fault.take().filter(|_| failure.message == INNER_FAULT);
            if let (Some(trip), true) = (&failure.trip, self.loading.borrow().len() > 1) {
                self.meter.trip(trip.clone());
            }
            return Err(inner.unwrap_or_else(|| failure.diagnose(&self.scripts, &start)));
        }
        match returned.map_err(|error| start.error(error.to_string(), ""))?.1 {
            Value::Nil if file.text.trim().is_empty() => Err(start.error("the file is empty", "")),
            Value::Nil => {
                let hint = match name.split_once('/') {
                    Some(("recipes", _)) => "end it with `return recipe { … }`",
                    Some(("brains", _)) => "end it with `return brain { … }`",
                    _ => "end it with `return` and the module's table",
                };
                Err(Place::line(file, usize::MAX).error("the script returns nothing", hint))
            }
            value => Ok(value),
        }
    }

    /// Freezes what modules returned, so that one mod cannot change another's.
    pub fn finish(&self) {
        self.finished.set(true);
        self.made.take();
        self.values()
            .iter()
            .filter_map(|(_, value)| value.as_table())
            .for_each(|table| table.set_readonly(true));
    }

    pub fn values(&self) -> Vec<(String, Value)> {
        let loaded = self.loaded.borrow();
        loaded.iter().filter_map(|(name, result)| Some((name.clone(), result.clone().ok()?))).collect()
    }
}

const INNER_FAULT: &str = "a required module has an error";

fn syntax_error(start: &Place, error: &mlua::Error) -> Diagnostic {
    let mlua::Error::SyntaxError { message, .. } = error else { return start.error(error.to_string(), "") };
    let unnamed = message.split_once(": ").and_then(|(line, rest)| Some(("", line.parse().ok()?, rest)));
    let (_, line, cause) = split_position(message).or(unnamed).unwrap_or(("", 1, message));
    let place = Place::line(&start.file, line);
    let code = start.file.text[place.span.clone()].split("--").next().unwrap_or_default();
    let missing = MISSING_SYNTAX.iter().find(|(signs, _)| signs.iter().any(|sign| code.contains(sign)));
    place.error(format!("syntax error: {cause}"), missing.map_or("", |(_, hint)| hint))
}
