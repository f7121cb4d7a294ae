//! What a search has found, in words and as JSON.

use std::fmt::Write;
use std::ops::Range;

use serde_json::{Value as Json, json};

use super::talk::{plural, short};
use crate::tuning::{Aim, Candidate, Dial, Score, Spread};

/// The files as they are, and the best candidate, on seeds that the search never saw.
pub(super) struct Proof {
    /// These are added to each scene's own seed.
    pub offsets: Range<u64>,
    pub before: Score,
    pub after: Score,
}

pub(super) struct Findings<'a> {
    pub aim: &'a Aim,
    pub dials: &'a [Dial],
    /// Each dial has this value in the files now.
    pub present: Vec<Option<f64>>,
    pub measures: &'a [String],
    pub tried: &'a [Candidate],
    pub best: &'a Candidate,
    /// `None` if it was interrupted.
    pub proof: Option<Proof>,
}

fn in_words(spread: Option<Spread>) -> String {
    spread.map_or("none".into(), |it| {
        format!("{} ± {}", short(Some(it.mean)), short(format!("{:.1e}", it.deviation).parse().ok()))
    })
}

impl Findings<'_> {
    /// Returns the gain, and the greater of the two spreads.
    fn gain(&self) -> Option<(f64, f64)> {
        let proof = self.proof.as_ref()?;
        let (before, after) = (proof.before.figure()?, proof.after.figure()?);
        Some((self.aim.cost(before.mean) - self.aim.cost(after.mean), before.deviation.max(after.deviation)))
    }

    pub fn is_sound(&self) -> bool {
        self.best.score.meets_expectations()
            && self.proof.as_ref().is_some_and(|it| it.after.failure.is_none())
    }

    /// Returns whether the files as they are meet the expectations, and do clearly better.
    pub fn is_a_loss(&self) -> bool {
        self.gain().is_some_and(|(gain, spread)| gain < -spread)
            && self.proof.as_ref().is_some_and(|it| it.before.meets_expectations())
    }

    fn failed(&self) -> usize {
        self.tried.iter().filter(|candidate| candidate.score.failure.is_some()).count()
    }

    /// Returns what the figures alone would hide.
    pub fn cautions(&self) -> Vec<String> {
        let mut cautions = Vec::new();
        if !self.best.score.meets_expectations() {
            cautions
                .push("No candidate met the expectations on all its seeds. This one came nearest.".into());
        }
        match self.gain() {
            Some((gain, spread)) if gain < -spread => {
                cautions.push("On fresh seeds the aim is worse than before.".into())
            }
            Some((gain, spread)) if gain <= spread => {
                cautions.push("The gain is within the spread between seeds, so it may be noise.".into())
            }
            _ => {}
        }
        if let Some(Proof { offsets, after, .. }) = &self.proof {
            let (short, all) = (after.shortfalls().count(), offsets.end - offsets.start);
            if short > 0 {
                cautions
                    .push(format!("It fell short of an expectation on {short} of the {all} fresh seeds."));
            }
            cautions
                .extend(after.failure.iter().map(|failure| format!("It failed on a fresh seed:\n{failure}")));
        }
        if self.failed() > 0 {
            cautions.push(format!("{} failed, and lost.", plural(self.failed(), "candidate")));
        }
        cautions
    }

    pub fn as_json(&self) -> Json {
        let sides = |figure: &dyn Fn(&Score) -> Option<Spread>| {
            let [before, after] =
                self.proof.as_ref().map_or([None; 2], |it| [figure(&it.before), figure(&it.after)]);
            json!({
                "before": before.map(|it| it.mean), "after": after.map(|it| it.mean),
                "before_spread": before.map(|it| it.deviation), "after_spread": after.map(|it| it.deviation),
            })
        };
        let values =
            self.dials.iter().zip(&self.best.values).map(|(dial, value)| (dial.path.clone(), json!(value)));
        let measures = self.measures.iter().map(|name| (name.clone(), sides(&|score| score.measure(name))));
        let mut json = sides(&Score::figure);
        json["values"] = Json::Object(values.collect());
        json["within_spread"] = json!(self.gain().map(|(gain, spread)| gain.abs() <= spread));
        json["meets_expectations"] = json!(self.best.score.meets_expectations());
        json["measures"] = Json::Object(measures.collect());
        json["fresh_seeds"] = json!(self.proof.as_ref().map(|it| it.offsets.clone().collect::<Vec<_>>()));
        json["candidates"] = json!(self.tried.len());
        json["failed"] = json!(self.failed());
        json
    }

    pub fn in_words(&self) -> Result<String, std::fmt::Error> {
        let (mut text, count) = (String::new(), plural(self.tried.len(), "candidate"));
        let stopped = if self.proof.is_none() { "Stopped. " } else { "" };
        writeln!(text, "{stopped}The best of {count}:")?;
        for ((dial, value), present) in self.dials.iter().zip(&self.best.values).zip(&self.present) {
            let was = present.map_or(String::new(), |present| format!("  (was {present})"));
            let at_end = if [dial.low, dial.high].contains(value) { ", at an end of its range" } else { "" };
            writeln!(text, "  {}={value}{was}{at_end}", dial.path)?;
        }
        let label = self.aim.label().escape_debug();
        let Some(Proof { offsets, before, after }) = &self.proof else {
            writeln!(
                text,
                "On the search's own seeds, which flatter it: {label} {}",
                in_words(self.best.score.figure())
            )?;
            return Ok(text);
        };
        writeln!(
            text,
            "On {} fresh seeds, before and after, with standard deviations:",
            offsets.end - offsets.start
        )?;
        if let Aim::Match(_) = self.aim {
            writeln!(text, "  {label}: {} -> {}", in_words(before.figure()), in_words(after.figure()))?;
        }
        for name in self.measures {
            writeln!(
                text,
                "  {}: {} -> {}",
                name.escape_debug(),
                in_words(before.measure(name)),
                in_words(after.measure(name))
            )?;
        }
        Ok(text)
    }
}
