//! Turns a failed call into a message that a modder can act on.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::meter::{Frame, Meter, Trip};
use super::raw::Stack;
use super::sandbox::GLOBALS;
use crate::pack::{Diagnostic, Place, SourceFile, suggestion};

pub(super) type Scripts = BTreeMap<String, Arc<SourceFile>>;

/// What went wrong in one call. Cheap, as it may happen for every agent on every step.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub trip: Option<Trip>,
    pub frame: Option<Frame>,
    pub message: String,
    unknown_global: String,
}

/// Splits Lua's `chunk:line: message`.
pub(super) fn split_position(message: &str) -> Option<(&str, usize, &str)> {
    let (position, rest) = message.split_once(": ")?;
    let (chunk, line) = position.rsplit_once(':')?;
    Some((chunk, line.parse().ok()?, rest))
}

impl Failure {
    /// A call that returned something that it may not.
    pub fn new(message: String) -> Self {
        Self { trip: None, frame: None, message, unknown_global: String::new() }
    }

    pub fn out_of_memory(meter: &Meter) -> Self {
        let message =
            format!("the script ran out of memory (the limit is {} bytes)", meter.limits.script_memory);
        Self { trip: Some(Trip::Memory), ..Self::new(message) }
    }

    /// Takes the failure out of the meter. If the call raised an error, it is on top of `stack`.
    pub fn take(meter: &Meter, stack: Stack, result: Result<(), bool>) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(&bytes[..bytes.len().min(1000)]).into_owned();
        let mut message = match result {
            Ok(()) => String::new(),
            Err(_) => stack.bytes(-1, text).unwrap_or_else(|| {
                format!("the script raised {} as its error", super::values::describe(stack, -1))
            }),
        };
        if result == Err(true) {
            meter.trip(Trip::Memory);
        } else if message.ends_with("stack overflow") {
            meter.stop("calls are nested too deeply (stack overflow): is a recursion endless?".into());
        }
        let (trip, frame) = meter.take_failure();
        match &trip {
            Some(Trip::Memory) => message = Self::out_of_memory(meter).message,
            Some(Trip::Other(reason)) => message.clone_from(reason),
            None => {}
        }
        Self { trip, frame, message, unknown_global: meter.unknown_global.take() }
    }

    /// Whether other input might have avoided it, as it would not a limit or a misspelt name.
    pub fn is_about_a_value(&self) -> bool {
        self.trip.is_none() && self.unknown_global.is_empty() && !self.message.contains(" no ")
    }

    /// `function` is where the failing function begins, for when Lua cannot say more.
    pub fn diagnose(&self, scripts: &Scripts, function: &Place) -> Diagnostic {
        let line_in = |chunk: &str, line| Some(Place::line(scripts.get(chunk)?, line));
        let (named, message) = match split_position(&self.message) {
            Some((chunk, line, rest)) if chunk == "prelude" || scripts.contains_key(chunk) => {
                (line_in(chunk, line), rest)
            }
            _ => (None, self.message.as_str()),
        };
        let found = named.or_else(|| self.frame.as_ref().and_then(|frame| line_in(&frame.chunk, frame.line)));
        let quoted = || message.split('`').nth(1).filter(|_| message.starts_with("there is no state"));
        let place = found.unwrap_or_else(|| quoted().map_or(function.clone(), |name| function.find(name)));
        let called = self.frame.as_ref().and_then(|frame| frame.called.as_deref());
        let called =
            called.filter(|&name| name != "magnitude" && GLOBALS.contains(&name)).unwrap_or("length");
        let message = message.replace("'magnitude'", &format!("'{called}'"));

        let global = place.find(&self.unknown_global);
        if global != place && place.span.contains(&global.span.start) && message.contains("nil") {
            let name = &self.unknown_global;
            let hint = match name.as_str() {
                "p" | "me" => format!("`{name}` exists only inside a function that is given it"),
                name if SEALED.contains(&name) => format!("`{name}` is not available to scripts"),
                name => format!("`{name}` is not defined; {}", suggestion(name, GLOBALS)),
            };
            return global.error(message, hint);
        }
        let code = &place.file.text[place.span.clone()];
        let hint = HINTS.iter().find(|(said, written, _)| message.contains(said) && code.contains(written));
        place.error(&message, hint.map_or("", |(.., hint)| hint))
    }
}

/// What Luau said, what is in the line, and what to do. The first that fits is given.
const HINTS: [(&str, &str, &str); 7] = [
    (
        "readonly table",
        "table.",
        "a list from memory is a read-only copy; change a `table.clone` of it, and assign that back",
    ),
    ("readonly table", "velocity =", "a script can only wish: return the velocity from `desire`"),
    (
        "readonly table",
        "",
        "a script cannot change agents, params, modules or globals; keep state in `me.memory` or `own`",
    ),
    (
        "index vector",
        "",
        "a vector has only `.x`, `.y` and `.z`, and cannot be changed; use `vec(…)`, `length(v)` and the like",
    ),
    ("not a table", "world:", "call it with a dot, as in `world.cast(…)`"),
    (
        "arithmetic",
        "distance(",
        "`distance` takes two vectors; for an agent or a target, give its `.position`",
    ),
    ("vector expected, got table", "", "for an agent or a target, give its `.position`"),
];

/// Lua's own globals that the sandbox leaves out.
const SEALED: [&str; 17] = [
    "_G",
    "buffer",
    "collectgarbage",
    "coroutine",
    "debug",
    "dofile",
    "gcinfo",
    "getfenv",
    "io",
    "load",
    "loadfile",
    "loadstring",
    "newproxy",
    "os",
    "package",
    "setfenv",
    "_ENV",
];
