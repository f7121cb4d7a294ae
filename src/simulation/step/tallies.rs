//! How each entry and hook has fared in compiled code.

use crate::mind::{Departure, Output};

#[derive(Clone, Default)]
pub(in crate::simulation) struct Tally {
    pub has_run: bool,
    /// These count the calls that compiled code has finished, and that it has handed to the VM.
    pub finished: usize,
    pub departed: usize,
    /// This counts all the calls that were made for one agent at a time.
    pub single_calls: usize,
    /// The most that it has handed over at once.
    pub worst: Option<Departure>,
}

/// Each site has a tally of its work since the last reload.
pub(in crate::simulation) struct Tallies(pub Vec<Tally>);

impl Tallies {
    pub fn new(sites: usize) -> Self {
        Self(vec![Tally::default(); sites])
    }

    pub fn add(&mut self, output: &Output) {
        for (&site, account) in &output.accounts {
            self.0[site].has_run = true;
            self.0[site].single_calls += account.single_calls;
        }
        output.compiled_calls.iter().for_each(|&(site, calls)| self.0[site].finished += calls);
        for departure in &output.departures {
            let tally = &mut self.0[departure.site];
            tally.departed += departure.calls;
            if tally.worst.as_ref().is_none_or(|worst| worst.calls <= departure.calls) {
                tally.worst = Some(departure.clone());
            }
        }
    }
}
