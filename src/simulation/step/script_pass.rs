//! Takes every agent through a pass of scripts, with one result on any number of threads.
//!
//! Batches run side by side, and are then judged in order, as if they had run one after another.
//! If one has passed a limit, something is switched off and the whole pass is run again.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use glam::Vec3;

use crate::agents::Random;
use crate::lanes::LANES;
use crate::luau::Vm;
use crate::mind::{
    Event, Fault, Limit, Output, Pass, RanLine, Tape, Turn, World, admit, steer, steering_period, think,
};
use crate::simulation::Simulation;

/// The [`World`] of a simulation, leaving its VMs and outputs free to be borrowed.
macro_rules! world {
    ($simulation:ident, $pass:expr, $is_compiled:expr) => {
        World {
            pass: $pass,
            program: &$simulation.active.program,
            limits: &$simulation.loader.limits,
            agents: &$simulation.state.agents,
            senses: &$simulation.scratch.senses,
            terrain: &$simulation.terrain,
            chases: &$simulation.scratch.chases,
            vars: &$simulation.state.vars,
            teams: &$simulation.state.teams,
            powers: &$simulation.loader.host.powers,
            planner: $simulation.terrain.planner(),
            meshed: &$simulation.state.planning.meshed,
            tape: &$simulation.tape,
            followers: Default::default(),
            holders: Default::default(),
            layouts: Default::default(),
            inbox: &$simulation.scratch.inbox,
            switched_off: &$simulation.active.switched_off,
            muted: &$simulation.active.muted,
            seed: Random::new($simulation.state.seed),
            step: $simulation.state.steps,
            dt: $simulation.state.dt,
            watched: $simulation.watched,
            is_compiled: $is_compiled,
            is_rehearsal: false,
        }
    };
}

fn ranks_of(batch: usize, world: &World) -> Range<u32> {
    (batch * LANES) as u32..world.agents.awake_count().min((batch + 1) * LANES) as u32
}

fn run_batch(vm: &mut Vm, world: &World, ranks: Range<u32>, allowance: u64, output: &mut Output) {
    output.reset(allowance);
    if world.pass == Pass::Steer {
        output.accelerations.resize(ranks.len(), Vec3::ZERO);
        output.excesses.resize(ranks.len(), 1.0);
    }
    vm.run(&mut Turn::new(world, output, ranks), |caller| match world.pass {
        Pass::Steer => steer(caller),
        Pass::Admit => admit(caller),
        Pass::Think | Pass::Trial => think(caller),
    });
}

impl Simulation {
    /// Runs the pass until no limit is passed. Only that last run has any effect.
    pub(super) fn run_scripts(&mut self, pass: Pass) {
        self.repeat_switch_offs(pass);
        self.trace_pass(pass);
        // Compiled functions know only an upper bound on their fuel, so the VM judges every limit.
        let allowance = match pass {
            Pass::Steer => Some(self.scratch.fuel.left()),
            Pass::Think => Some(self.scratch.fuel.free_thought()),
            Pass::Admit | Pass::Trial => None,
        };
        if allowance.filter(|_| self.compiles).is_none_or(|left| self.attempt(pass, true, left).is_some()) {
            self.run_in_vm(pass);
        }
        for batch in 0..self.scratch.outputs.len() {
            self.commit(batch);
        }
        if pass == Pass::Think {
            self.scratch.fuel.forgive_free_thought();
        }
    }

    fn run_in_vm(&mut self, pass: Pass) {
        let mut are_vms_fresh = false;
        while let Some(batch) = self.attempt(pass, false, self.scratch.fuel.left()) {
            let outputs = &mut self.scratch.outputs[..=batch];
            let trip = outputs[batch].trip.take();
            let Some(fault) = trip.or_else(|| self.scratch.fuel.blame(outputs, &self.active.program)) else {
                break;
            };
            let is_out_of_memory = fault.failure.limit() == Some(Limit::Memory);
            // On a used VM, another script's hoard may be what filled the memory.
            if are_vms_fresh || !is_out_of_memory {
                let is_wasteful = self.scratch.fuel.waste(outputs, fault.failure.limit());
                self.switch_off(&fault, is_wasteful);
                if self.recorder.is_some() && fault.failure.limit() != Some(Limit::Counted) {
                    let sites = self.active.note_switched_off().map_or(Vec::new(), |off| off.keys);
                    self.scratch.switch_offs.push((pass as u8, sites));
                }
            }
            are_vms_fresh = is_out_of_memory;
            if is_out_of_memory {
                self.renew_vms();
            }
        }
    }

    /// A replay cannot count on its own clock or memory to do what the game's did.
    fn repeat_switch_offs(&mut self, pass: Pass) {
        for (_, keys) in self.scratch.switch_offs.iter().filter(|(its_pass, _)| *its_pass == pass as u8) {
            let keys: HashSet<_> = keys.iter().collect();
            let sites = self.active.program.sites.iter().zip(&mut self.active.switched_off);
            sites.for_each(|(site, is_off)| *is_off |= keys.contains(&site.key));
        }
    }

    /// Returns the first batch that passed a limit, or took the pass past the fuel that is `left`.
    fn attempt(&mut self, pass: Pass, is_compiled: bool, left: u64) -> Option<usize> {
        let halted = self.run_batches(pass, is_compiled, left);
        // A replay needs the answers that led to a limit too, or it would not come to that.
        if !matches!(self.tape, Tape::Off) {
            let made = self.scratch.outputs.iter_mut().flat_map(|output| output.exchanges.drain(..));
            self.scratch.exchanges.extend(made.map(|exchange| (exchange.question, exchange)));
        }
        halted
    }

    fn run_batches(&mut self, pass: Pass, is_compiled: bool, mut left: u64) -> Option<usize> {
        let world = world!(self, pass, is_compiled);
        let (vms, outputs) = (self.active.vms.get_mut(), &mut self.scratch.outputs);
        vms.iter().for_each(Vm::begin_pass);
        let spent = AtomicU64::new(0);
        let first_halted = AtomicUsize::new(usize::MAX);
        self.scratch.workers.run_in_parallel(vms, outputs.iter_mut().enumerate(), |vm, (batch, output)| {
            if batch < first_halted.load(Ordering::Relaxed) {
                // On one thread this is exact. On more, earlier batches may not have finished.
                let allowance = left.saturating_sub(spent.load(Ordering::Relaxed));
                run_batch(vm, &world, ranks_of(batch, &world), allowance, output);
                spent.fetch_add(output.fuel, Ordering::Relaxed);
                if output.is_halted() {
                    first_halted.fetch_min(batch, Ordering::Relaxed);
                }
            }
        });

        let first_halted = first_halted.into_inner();
        for (batch, output) in outputs.iter_mut().enumerate() {
            let allowance_mattered = output.allowance != left && output.fuel > output.allowance.min(left);
            if batch > first_halted || allowance_mattered {
                run_batch(&mut vms[0], &world, ranks_of(batch, &world), left, output);
            }
            if output.is_halted() {
                return Some(batch);
            }
            left -= output.fuel;
        }
        None
    }

    fn switch_off(&mut self, fault: &Fault, with_whole_script: bool) {
        let sites = &self.active.program.sites;
        self.active.switched_off[fault.site] = true;
        let mut cost = ", which is switched off until the next reload".to_owned();
        if with_whole_script {
            let script = &sites[fault.site].script;
            for (site, is_off) in sites.iter().zip(&mut self.active.switched_off) {
                *is_off |= site.script == *script;
            }
            cost += &format!(", with all of `{script}`, as too many limits were passed in one step");
        }
        self.report(fault, &cost);
    }

    /// Frees whatever scripts have hoarded.
    fn renew_vms(&mut self) {
        if let Ok(vms) = self.loader.fresh_vms(&self.active.scripts, self.loader.threads) {
            self.active.vms = vms.into();
        }
    }

    fn commit(&mut self, batch: usize) {
        let output = &mut self.scratch.outputs[batch];
        let (agents, first_rank) = (&mut self.state.agents, (batch * LANES) as u32);
        for (lane, draft) in output.minds.iter_mut() {
            self.scratch.is_routing |= !draft.routes.is_empty();
            let mut agent = agents.at_mut(first_rank + lane);
            std::mem::swap(&mut agent.mind, draft);
            if agent.mind.order != draft.order {
                agent.body().progress.begin_order();
            }
            if self.terrain.heeds_tags() && agent.mind.tags() != draft.tags() {
                agent.reassess_ground();
            }
        }
        output.records.commit(agents, first_rank);
        output.steadiness.commit(agents, first_rank, &output.accelerations);
        for &rank in &output.thinkers {
            agents.at_mut(rank).last_thought = self.state.steps;
        }
        self.scratch.deferred_commands.append(&mut output.deferred_commands);
        self.scratch.team_writes.append(&mut output.team_writes);
        // Agents that take their turns together send in another order than those that go one by one.
        output.messages.sort_by_key(|message| message.sender);
        self.state.mail.append(&mut output.messages);
        for (rank, arrival) in output.arrivals.drain(..) {
            agents.at_mut(rank).arrival = Some(arrival.into());
        }
        self.outbox.pending.append(&mut output.events);
        self.scratch.fuel.commit(output);
        self.scratch.radii.add(output.radii);
        self.active.tallies.add(output);
        self.telemetry.add(output, &self.active.program);
        if let Some(explanation) = output.explanation.take() {
            self.explanation = Some(explanation.after(self.explanation.take()));
        }
        for fault in std::mem::take(&mut output.faults) {
            if self.active.reported.insert(fault.identity()) {
                self.report(&fault, "");
            }
        }
    }

    pub(super) fn report(&mut self, fault: &Fault, cost: &str) {
        let (program, agent) = (&self.active.program, fault.agent);
        let key = program.sites.get(fault.site).map_or("", |site| &site.key);
        let diagnostic = self
            .active
            .scripts
            .diagnose(fault, program)
            .with_note(format!("agent {agent}, in `{key}`{cost}"));
        self.telemetry.script_errors += 1;
        self.outbox.pending.push(Event::ScriptError { agent, diagnostic });
    }

    /// An agent that has only kept its wish has explained nothing, so this shows how it would steer.
    pub(super) fn explain_kept_wish(&mut self) {
        let Some(rank) = self.watched.and_then(|id| self.state.agents.rank_of(id)) else { return };
        if self.explanation.as_ref().is_none_or(|explanation| explanation.entries.is_empty())
            && steering_period(&world!(self, Pass::Steer, false), self.state.agents.at(rank)).is_some()
            && let Some(explanation) = self.rehearse(rank, Pass::Steer).explanation
        {
            self.explanation = Some(explanation.after(self.explanation.take()));
        }
    }

    /// Returns the lines that the watched agent runs in a pass that begins now, and changes nothing.
    pub(super) fn trace(&mut self, pass: Pass, is_rehearsal: bool) -> Vec<RanLine> {
        let world = World { is_rehearsal, ..world!(self, pass, false) };
        let rank = self.watched.and_then(|id| world.rank_of(id));
        let rank = rank.filter(|&rank| (rank as usize) < world.agents.awake_count());
        let vm = self.active.tracing_vm.get_mut();
        if vm.is_none() {
            *vm = self.loader.tracing_vm(&self.active.scripts);
        }
        let Some((vm, rank)) = vm.as_mut().zip(rank) else { return Vec::new() };
        vm.forget_params();
        vm.begin_pass();
        vm.trace(|vm| run_batch(vm, &world, rank..rank + 1, world.limits.step_fuel, &mut Output::default()))
    }

    /// Works out how the agent at `rank` would take a pass now, and changes nothing.
    pub(in crate::simulation) fn rehearse(&mut self, rank: u32, pass: Pass) -> Output {
        let world = World { is_rehearsal: true, ..world!(self, pass, false) };
        let mut output = Output::default();
        let vm = &mut self.active.vms.get_mut()[0];
        vm.begin_pass();
        run_batch(vm, &world, rank..rank + 1, self.loader.limits.step_fuel, &mut output);
        output
    }
}
