//! The step: a few passes, each over the whole crowd.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use super::workers::Workers;
use super::{Simulation, State};
use crate::crowd::{AgentId, Avoided, Avoider, Contacts, Mover, Radii, Random, Senses, Throng};
use crate::script::{Behaviour, Event, Fault, Message, Output, Pass, Program, World};
use crate::space::Request;

/// Agents that go through Lua together. Limits are counted by batch, so it does not vary with
/// the number of threads.
const BATCH: usize = 256;
/// Agents that one thread moves at a time.
const CHUNK: usize = 2048;

/// One thread's buffers.
#[derive(Default)]
struct Tools {
    mover: Mover,
    avoider: Avoider,
    stalled: Vec<AgentId>,
}

/// What a step works with, and keeps only to save allocating it again.
pub(super) struct Scratch {
    workers: Workers,
    tools: Vec<Tools>,
    senses: Senses,
    inbox: Vec<Message>,
    /// By batch.
    outputs: Vec<Output>,
    /// By rank. Empty when nobody avoids.
    avoided: Vec<Avoided>,
    contacts: Contacts,
    radii: Radii,
    pub requests: Vec<Request>,
    /// Somebody may be waiting for a route.
    pub is_routing: bool,
}

impl Scratch {
    pub fn new(threads: usize) -> std::io::Result<Self> {
        let (senses, inbox, outputs, avoided, contacts, radii, requests) = Default::default();
        let (workers, tools) = (Workers::new(threads)?, (0..threads).map(|_| Tools::default()).collect());
        Ok(Self {
            workers,
            tools,
            senses,
            inbox,
            outputs,
            avoided,
            contacts,
            radii,
            requests,
            is_routing: false,
        })
    }
}

fn view<'a>(
    state: &'a State,
    (program, switched_off, muted): (&'a Program, &'a [bool], &'a [usize]),
    senses: &'a Senses,
    inbox: &'a [Message],
    watched: Option<AgentId>,
) -> World<'a> {
    let State { agents, terrain, vars, .. } = state;
    let (seed, step, dt) = (Random::new(state.seed), state.steps, state.dt);
    World { program, agents, senses, terrain, vars, inbox, switched_off, muted, seed, step, dt, watched }
}

impl Simulation {
    /// Takes one fixed step.
    pub fn step(&mut self) {
        self.swap_in_reloads();
        let passes = [
            Self::index,
            Self::think,
            Self::steer,
            Self::route,
            Self::avoid,
            Self::integrate,
            Self::contacts,
        ];
        let mut began = Instant::now();
        for (number, pass) in passes.into_iter().enumerate() {
            pass(self);
            let now = Instant::now();
            self.telemetry.passes[number] += now - std::mem::replace(&mut began, now);
        }
        self.finish_step();
        self.let_observer_look();
    }

    /// Works out how the watched agent would steer now, and changes nothing.
    pub(crate) fn explain_now(&mut self) {
        self.sense();
        let Self { state, scripts, scratch, watched, .. } = self;
        let Some(index) = watched.and_then(|id| state.agents.index_of(id)) else { return };
        let (rank, mut output) = (scratch.senses.grid.rank_of(index), Output::default());
        let world = view(
            state,
            (&scripts.program, &scripts.switched_off, &scripts.muted),
            &scratch.senses,
            &[],
            *watched,
        );
        scripts.vms[0].run(Pass::Steer, world, rank..rank + 1, &mut output);
        self.explanation = output.explanation;
    }

    fn sense(&mut self) {
        let State { agents, terrain, cell, .. } = &mut self.state;
        agents.sweep_up();
        self.scratch.senses.rebuild(&agents.all, self.scripts.program.behaviours.len(), *cell, terrain.space);
    }

    fn index(&mut self) {
        self.sense();
        let State { agents, mail, .. } = &mut self.state;
        self.scratch.outputs.resize_with(agents.count().div_ceil(BATCH), Output::default);
        self.scratch.inbox.clear();
        std::mem::swap(&mut self.scratch.inbox, mail);
        self.scratch.inbox.sort_by_key(|message| (message.to, message.sender));
        self.explanation = None;
    }

    /// Whether any agent's behaviour passes `test`.
    fn any_behaviour(&self, test: impl Fn(&Behaviour) -> bool) -> bool {
        self.scratch
            .senses
            .behaviours_present()
            .any(|behaviour| test(self.scripts.program.behaviour(behaviour)))
    }

    fn think(&mut self) {
        if self.any_behaviour(|behaviour| behaviour.thinks) {
            self.run_scripts(Pass::Think);
        }
    }

    fn steer(&mut self) {
        self.run_scripts(Pass::Steer);
    }

    /// Runs the pass until no call passes a limit. Only that last run has any effect.
    fn run_scripts(&mut self, pass: Pass) {
        let mut is_fresh = false;
        while let Some(trip) = self.try_scripts(pass) {
            // On a used VM, garbage or another script's hoard may be what filled the memory.
            let is_to_blame = is_fresh || !trip.is_out_of_memory();
            is_fresh = trip.is_out_of_memory();
            if is_fresh {
                self.scripts.renew_vms(&self.loader);
            }
            if is_to_blame {
                self.scripts.switched_off[trip.site] = true;
                self.report(&trip);
            }
        }
        for batch in 0..self.scratch.outputs.len() {
            self.commit(batch);
        }
    }

    /// Returns the first call, in the order of ranks, that passed a limit.
    fn try_scripts(&mut self, pass: Pass) -> Option<Fault> {
        let Self { state, scripts, scratch, watched, .. } = self;
        let world = view(
            state,
            (&scripts.program, &scripts.switched_off, &scripts.muted),
            &scratch.senses,
            &scratch.inbox,
            *watched,
        );
        let (count, first_trip) = (state.agents.count(), AtomicUsize::new(usize::MAX));
        scratch.workers.share(
            &mut scripts.vms,
            scratch.outputs.iter_mut().enumerate(),
            |vm, (batch, output)| {
                if batch < first_trip.load(Ordering::Relaxed) {
                    vm.run(
                        pass,
                        world,
                        (batch * BATCH) as u32..count.min((batch + 1) * BATCH) as u32,
                        output,
                    );
                    if output.trip.is_some() {
                        first_trip.fetch_min(batch, Ordering::Relaxed);
                    }
                }
            },
        );
        scratch.outputs.get_mut(first_trip.into_inner())?.trip.take()
    }

    fn commit(&mut self, batch: usize) {
        let output = &mut self.scratch.outputs[batch];
        for (index, draft) in output.drafts() {
            self.scratch.is_routing |= !draft.routes.is_empty();
            std::mem::swap(&mut self.state.agents.all[*index].mind, draft);
        }
        self.state.mail.append(&mut output.messages);
        self.outbox.pending.append(&mut output.events);
        self.scratch.radii.add(output.radii);
        self.telemetry.queries += output.queries;
        self.telemetry.neighbours += output.neighbours;
        for &(site, time) in &output.samples {
            let account = self.scripts.program.sites[site].account.clone();
            *self.telemetry.recipes.entry(account).or_default() += time * Output::SAMPLING;
        }
        if let Some(mut explanation) = output.explanation.take() {
            explanation
                .drawings
                .extend(self.explanation.take().into_iter().flat_map(|earlier| earlier.drawings));
            self.explanation = Some(explanation);
        }
        for fault in std::mem::take(&mut output.faults) {
            if self.scripts.reported.insert(fault.identity()) {
                self.report(&fault);
            }
        }
    }

    fn report(&mut self, fault: &Fault) {
        let diagnostic = fault.diagnose(&self.scripts.program);
        self.telemetry.script_errors += 1;
        self.outbox.pending.push(Event::ScriptError { agent: fault.agent, diagnostic });
    }

    fn avoid(&mut self) {
        self.scratch.avoided.clear();
        if !self.any_behaviour(|behaviour| behaviour.vehicle.solid || behaviour.vehicle.avoid_horizon > 0.0) {
            return;
        }
        let State { agents, terrain, seed, steps, dt, .. } = &self.state;
        let Scratch { workers, tools, senses, outputs, avoided, radii, .. } = &mut self.scratch;
        let (fastest, widest) = senses
            .bodies
            .iter()
            .fold((0f32, 0f32), |most, body| (most.0.max(body.speed), most.1.max(body.radius)));
        let random = Random::new(!*seed).branch(*steps);
        let throng =
            Throng { senses, terrain, avoids: &self.scripts.avoids, fastest, widest, random, dt: *dt as f32 };
        avoided.resize(agents.count(), Avoided::default());
        let batches = avoided.chunks_mut(BATCH).zip(outputs.iter_mut()).enumerate();
        workers.share(tools, batches, |tools, (batch, (avoided, output))| {
            output.radii = Radii::default();
            for ((rank, avoided), &acceleration) in (batch * BATCH..).zip(avoided).zip(&output.accelerations)
            {
                let agent = &agents.all[senses.grid.order()[rank] as usize];
                *avoided = Avoided { acceleration, dodge: agent.dodge };
                if agent.scripted && (agent.vehicle.solid || agent.vehicle.avoid_horizon > 0.0) {
                    *avoided = tools.avoider.avoid(&throng, agent, rank as u32, acceleration);
                }
                if agent.scripted && agent.vehicle.avoid_horizon > 0.0 {
                    output.radii.note(avoided.dodge.reach);
                }
            }
        });
        outputs.iter().for_each(|output| radii.add(output.radii));
    }

    fn integrate(&mut self) {
        let State { agents, terrain, dt, .. } = &mut self.state;
        let Scratch { workers, tools, senses, outputs, avoided, .. } = &mut self.scratch;
        workers.share(tools, agents.all.chunks_mut(CHUNK).enumerate(), |tools, (chunk, agents)| {
            for (index, agent) in (chunk * CHUNK..).zip(agents) {
                let rank = senses.grid.rank_of(index) as usize;
                let wished = outputs[rank / BATCH].accelerations[rank % BATCH];
                let acceleration = avoided
                    .get(rank)
                    .inspect(|avoided| agent.dodge = avoided.dodge)
                    .map_or(wished, |avoided| avoided.acceleration);
                if tools.mover.step(agent, wished, acceleration, terrain, *dt as f32) {
                    tools.stalled.push(agent.id);
                }
            }
        });
        for tools in tools {
            self.telemetry.corrections += std::mem::take(&mut tools.mover.corrections);
            self.telemetry.stalls += tools.stalled.len() as u64;
            self.outbox.pending.extend(tools.stalled.drain(..).map(|agent| Event::Stalled { agent }));
        }
    }

    fn contacts(&mut self) {
        if self.any_behaviour(|behaviour| behaviour.vehicle.solid) {
            self.scratch.contacts.resolve(
                &mut self.state.agents.all,
                &self.state.terrain,
                self.state.dt as f32,
            );
        }
    }

    fn finish_step(&mut self) {
        self.state.cell = std::mem::take(&mut self.scratch.radii).typical().unwrap_or(self.state.cell);
        self.state.steps += 1;
        self.telemetry.steps += 1;
        self.telemetry.agent_steps += self.state.agents.count() as u64;
        self.outbox.end_step(self.state.dt);
    }
}
