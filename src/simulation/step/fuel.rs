//! The fuel of one step, and who has spent it.

use rustc_hash::FxHashMap;

use crate::mind::{Account, Failure, Fault, Limit, Output, OutsideInput};
use crate::pack::Limits;
use crate::program::Program;

/// The fuel of this many steps may go on passes which have to be run again.
const MOST_WASTE: u64 = 4;

#[derive(Default)]
pub(in crate::simulation) struct StepFuel {
    budget: u64,
    /// Each site has spent this in the passes that are done.
    accounts: FxHashMap<usize, Account>,
    wasted: u64,
}

fn add(accounts: &mut FxHashMap<usize, Account>, output: &Output) {
    for (&site, spent) in &output.accounts {
        let account = accounts.entry(site).or_insert(Account::new(spent.agent));
        account.fuel = account.fuel.saturating_add(spent.fuel);
    }
}

impl StepFuel {
    pub fn begin(&mut self, limits: &Limits, agents: usize) {
        let for_agents = limits.step_fuel_per_agent.saturating_mul(agents as u64);
        self.budget = limits.step_fuel.max(limits.fuel).saturating_add(for_agents);
        self.accounts.clear();
        self.wasted = 0;
    }

    pub fn left(&self) -> u64 {
        self.accounts.values().fold(self.budget, |left, account| left.saturating_sub(account.fuel))
    }

    /// Returns what thinking may cost without being counted. Compiled functions only bound their fuel, so what is left
    /// for steering must not depend on the exact figure.
    pub fn free_thought(&self) -> u64 {
        self.budget / 4
    }

    pub fn forgive_free_thought(&mut self) {
        if self.budget - self.left() <= self.free_thought() {
            self.accounts.clear();
        }
    }

    pub fn commit(&mut self, output: &Output) {
        add(&mut self.accounts, output);
    }

    /// `outputs` have used up the step's fuel. This blames the site that has spent most, and gives
    /// back what it spent in earlier passes.
    pub fn blame(&mut self, outputs: &[Output], program: &Program) -> Option<Fault> {
        let mut accounts = self.accounts.clone();
        outputs.iter().for_each(|output| add(&mut accounts, output));
        let (&site, account) =
            accounts.iter().max_by_key(|&(&site, account)| (account.fuel, std::cmp::Reverse(site)))?;
        self.accounts.remove(&site);
        let (budget, spent) = (self.budget, account.fuel);
        let message = format!(
            "the scripts ran out of fuel for one step (the limit is {budget}), and this spent {spent}"
        );
        Some(Fault {
            site,
            agent: account.agent,
            failure: Failure::over_limit(message),
            function: program.sites[site].place.clone(),
            outside_input: OutsideInput::None,
        })
    }

    /// Counts a pass that was cut short after `outputs` by `limit`. It says whether so much has been
    /// wasted that switching off one entry at a time is itself a way to hang the game.
    pub fn waste(&mut self, outputs: &[Output], limit: Option<Limit>) -> bool {
        let fuel = outputs.iter().fold(0u64, |sum, output| sum.saturating_add(output.fuel));
        let at_least = match limit {
            Some(Limit::Time) => self.budget.saturating_mul(2),
            Some(Limit::Memory) => self.budget / 2,
            Some(Limit::Counted) | None => 0,
        };
        self.wasted = self.wasted.saturating_add(fuel.max(at_least));
        self.wasted / MOST_WASTE > self.budget
    }
}
