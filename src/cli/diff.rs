use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;
use serde_json::json;

use super::explaining::words;
use super::options::Stepping;
use super::talk::Verdict;
use crate::simulation::{Comparison, Simulation, read_within_limit};

#[derive(Args)]
pub(super) struct Diff {
    /// A recording or a save
    first: PathBuf,
    /// Another
    second: PathBuf,
    #[command(flatten)]
    stepping: Stepping,
    /// Print the first difference as JSON
    #[arg(long)]
    json: bool,
}

impl Diff {
    pub fn execute(self) -> Verdict {
        let read =
            |path: &Path| read_within_limit(path).with_context(|| format!("cannot read {}", path.display()));
        let comparison =
            self.stepping.apply(Simulation::builder()).diff(&read(&self.first)?, &read(&self.second)?);
        let failure = || format!("cannot compare {} with {}", self.first.display(), self.second.display());
        report(&comparison.with_context(failure)?, "no difference", self.json, &mut words(self.json))
    }
}

/// Prints what came of a comparison, or `agreement` if there is no difference. Returns whether there is none.
pub(super) fn report(
    comparison: &Comparison,
    agreement: &str,
    as_json: bool,
    words: &mut impl Write,
) -> Verdict {
    let Comparison { difference, notes } = comparison;
    if as_json {
        let mut json = json!({ "same": difference.is_none() });
        if let Some(it) = difference {
            json = json!({ "same": false, "step": it.step, "agent": it.agent, "field": it.field, "call": it.call, "place": it.place });
            json.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
        }
        writeln!(std::io::stdout(), "{json}")?;
    } else {
        writeln!(words, "{}", difference.as_ref().map_or(agreement.into(), ToString::to_string))?;
    }
    notes.iter().try_for_each(|note| writeln!(words, "note: {note}"))?;
    Ok(difference.is_none())
}
