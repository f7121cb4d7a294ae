//! What commands say to their user, and how they end.

use std::io::{ErrorKind, Write};

use crate::mind::Event;
use crate::pack::{Diagnostic, Diagnostics};
use crate::simulation::Error;

/// Whether all was well.
pub(super) type Verdict = anyhow::Result<bool>;

/// A mistake in the arguments that only shows once the files are read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Misuse(pub String);

pub(super) fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

/// Diagnostics bring their own heading.
pub(super) fn describe(error: &anyhow::Error) -> String {
    if let Some(Error::Files(faults)) = error.downcast_ref() {
        faults.to_string()
    } else if error.is::<Diagnostic>() || error.is::<Diagnostics>() {
        error.to_string()
    } else {
        format!("error: {error:#}")
    }
}

/// Writes a number to four figures, or `none`.
pub(super) fn short(number: Option<f64>) -> String {
    let rounded = number.and_then(|number| format!("{number:.3e}").parse::<f64>().ok());
    rounded.map_or("none".into(), |number| (number + 0.0).to_string())
}

/// Writes to stderr, which may be closed.
pub(super) fn tell(message: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "{message}").ok();
}

/// Tells the user of an event, if it is one for them.
pub(super) fn announce(event: &Event) {
    match event {
        Event::Reloaded => tell("reloaded"),
        Event::ReloadFailed { diagnostics } => {
            tell(format_args!("{diagnostics}\nnot reloaded: the last good files are still running"))
        }
        Event::ScriptError { diagnostic, .. } | Event::RecordingFailed { diagnostic } => tell(diagnostic),
        Event::Printed { agent: Some(agent), text } => tell(format_args!("agent {agent}: {text}")),
        Event::Printed { agent: None, text } => tell(text),
        _ => {}
    }
}

pub(super) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
