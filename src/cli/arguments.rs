use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::talk::{Misuse, describe, is_broken_pipe, tell};
use super::{bake, check, diff, list, new, play, replay, run, test, tune};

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
    /// Play a recording again, and check it; with an edit, find where that first matters
    Replay(replay::Replay),
    /// Find the first difference between two recordings or saves
    Diff(diff::Diff),
    /// Report every error in a pack, and try each brain on a trial agent
    Check(check::Check),
    /// Run scenes and judge their `expect`
    Test(test::Test),
    /// Search for the values that best meet an aim
    Tune(tune::Tune),
    /// Find a level's walkable ground, and write it to a .ground file
    Bake(bake::Bake),
    /// Show the recipes with their params, and the brains, behaviours and scenes
    List(list::List),
    /// Write a small working pack to start from
    New(new::New),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let Arguments { command, play } = Arguments::parse();
    let verdict = match command.unwrap_or(Command::Play(play)) {
        Command::Play(play) => play.execute(),
        Command::Run(run) => run.execute(),
        Command::Replay(replay) => replay.execute(),
        Command::Diff(diff) => diff.execute(),
        Command::Check(check) => check.execute(),
        Command::Test(test) => test.execute(),
        Command::Tune(tune) => tune.execute(),
        Command::Bake(bake) => bake.execute(),
        Command::List(list) => list.execute(),
        Command::New(new) => new.execute(),
    };
    match verdict {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        // Whoever was reading has seen enough.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) if error.is::<Misuse>() => {
            Arguments::command().error(clap::error::ErrorKind::InvalidValue, error).exit()
        }
        Err(error) => {
            tell(describe(&error));
            ExitCode::FAILURE
        }
    }
}
