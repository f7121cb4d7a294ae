//! The files that a run writes. A bad path is found before the run, and one failure loses no other file.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;

use super::talk::{describe, tell};
use crate::mind::Event;
use crate::pack::{check_writable, write_whole};
use crate::picture::{Framing, Picture};
use crate::scene::{Roster, write_step};
use crate::simulation::Simulation;

#[derive(Args)]
pub(super) struct OutputFiles {
    /// Write every step as a line of JSON; - is stdout
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Draw the run with trails (.png), or animate it (.gif)
    #[arg(long, value_name = "FILE", value_parser = picture_path)]
    picture: Option<PathBuf>,
    #[command(flatten)]
    framing: Framing,
    /// Save the state at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_known = [".png", ".gif"].iter().any(|extension| text.to_lowercase().ends_with(extension));
    is_known.then(|| text.into()).ok_or("the name must end in .png or .gif")
}

pub(super) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl OutputFiles {
    pub fn use_stdout(&self) -> bool {
        self.trace.as_ref().is_some_and(|path| path == "-")
    }

    pub fn open(&self) -> anyhow::Result<Outputs<'_>> {
        for path in self.picture.iter().chain(&self.save) {
            check_writable(path).with_context(|| cannot_write(path))?;
        }
        let trace: Option<Box<dyn Write>> = match &self.trace {
            Some(_) if self.use_stdout() => Some(Box::new(std::io::stdout())),
            Some(path) => Some(Box::new(File::create(path).with_context(|| cannot_write(path))?)),
            None => None,
        };
        let trace = trace.map(|trace| BufWriter::with_capacity(1 << 16, trace));
        Ok(Outputs { files: self, trace, picture: None, has_failed: false })
    }
}

pub(super) struct Outputs<'a> {
    files: &'a OutputFiles,
    trace: Option<BufWriter<Box<dyn Write>>>,
    picture: Option<Picture>,
    has_failed: bool,
}

impl Outputs<'_> {
    /// A scene is about to be played for `steps`.
    pub fn begin(&mut self, steps: u64, simulation: &Simulation) {
        self.picture = self
            .files
            .picture
            .as_deref()
            .map(|path| Picture::new(path, self.files.framing, steps, simulation));
    }

    /// It fails only if stdout does.
    pub fn record(
        &mut self,
        roster: &Roster,
        simulation: &Simulation,
        events: &[Event],
    ) -> std::io::Result<()> {
        if let Some(picture) = &mut self.picture {
            picture.record(roster, simulation);
        }
        let (Some(trace), Some(path)) = (&mut self.trace, &self.files.trace) else { return Ok(()) };
        let written = write_step(trace, roster, simulation, events);
        if self.files.use_stdout() {
            return written;
        }
        if written.is_err() {
            self.trace = None;
            self.note(path, written.map_err(Into::into));
        }
        Ok(())
    }

    /// Sets whether every file has been written.
    pub fn finish(mut self, simulation: &Simulation) -> bool {
        if let Some(path) = &self.files.save {
            self.note(path, simulation.save_to(path).map_err(Into::into));
        }
        if let (Some(picture), Some(path)) = (&self.picture, &self.files.picture) {
            let written = picture.encode(simulation).and_then(|bytes| Ok(write_whole(path, &bytes)?));
            self.note(path, written);
        }
        !self.has_failed
    }

    fn note(&mut self, path: &Path, written: anyhow::Result<()>) {
        if let Err(error) = written {
            tell(describe(&error.context(cannot_write(path))));
            self.has_failed = true;
        }
    }
}
