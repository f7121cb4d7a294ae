//! The command line. It is public only so that the binary can reach it.

mod check;
mod list;
mod new;
mod options;
mod play;
mod run;
mod test;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::pack::{Diagnostic, Diagnostics};
use crate::script::Event;
use crate::simulation::Error;

/// Steering behaviours written in Lua and tuned in RON while they run.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    play: play::Play,
}

#[derive(Subcommand)]
enum Command {
    /// Play a scene in real time, with hot reload and the inspector (the default)
    Play(play::Play),
    /// Run a scene without a window
    Run(run::Run),
    /// Report every error in a pack, and try each brain on a trial agent
    Check(check::Check),
    /// Run scenes and judge their `expect`
    Test(test::Test),
    /// Show the recipes with their params, and the brains, behaviours and scenes
    List(list::List),
    /// Write a small working pack to start from
    New(new::New),
}

/// Whether all was well.
type Verdict = anyhow::Result<bool>;

/// A mistake in the arguments that only shows once the files are read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Misuse(String);

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let Arguments { command, play } = Arguments::parse();
    let verdict = match command.unwrap_or(Command::Play(play)) {
        Command::Play(play) => play.execute(),
        Command::Run(run) => run.execute(),
        Command::Check(check) => check.execute(),
        Command::Test(test) => test.execute(),
        Command::List(list) => list.execute(),
        Command::New(new) => new.execute(),
    };
    match verdict {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        // Whoever was reading has seen enough.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) if error.is::<Misuse>() => {
            Arguments::command().error(clap::error::ErrorKind::InvalidValue, error).exit()
        }
        Err(error) => {
            tell(describe(&error));
            ExitCode::FAILURE
        }
    }
}

/// Diagnostics bring their own heading.
fn describe(error: &anyhow::Error) -> String {
    if error.is::<Diagnostic>()
        || error.is::<Diagnostics>()
        || matches!(error.downcast_ref(), Some(Error::Files(_)))
    {
        error.to_string()
    } else {
        format!("error: {error:#}")
    }
}

/// Writes to stderr, which may be closed.
fn tell(message: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "{message}").ok();
}

/// Tells the user of an event, if it is one for them.
fn announce(event: &Event) {
    match event {
        Event::Reloaded => tell("reloaded"),
        Event::ReloadFailed { diagnostics } => {
            tell(format_args!("{diagnostics}\nnot reloaded: the last good files are still running"))
        }
        Event::ScriptError { diagnostic, .. } => tell(diagnostic),
        Event::Printed { agent: Some(agent), text } => tell(format_args!("agent {agent}: {text}")),
        Event::Printed { agent: None, text } => tell(text),
        _ => {}
    }
}

fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
