//! The step: a few passes, each over the whole crowd.

use std::time::Instant;

use super::movement::{avoid, integrate, resolve_contacts};
use super::routing::route;
use super::scratch::Scratch;
use super::strides::plan_strides;
use crate::agents::Pace;
use crate::crowd::Chases;
use crate::lanes::LANES;
use crate::mind::{Event, Output, Pass};
use crate::simulation::Simulation;

impl Simulation {
    /// Takes one fixed step.
    pub fn step(&mut self) {
        let step_began = Instant::now();
        self.swap_in_reloads();
        self.play_timeline();
        // A replay takes the step itself, with any calls that it makes.
        let under_way = self.recorder.as_ref().and_then(|recorder| recorder.begin_call());
        let passes: [fn(&mut Self); _] = [
            Self::sort_and_sense,
            Self::think,
            Self::steer,
            Self::route,
            |it| {
                plan_strides(&mut it.state, &it.active.program, &it.terrain, &mut it.scratch);
                avoid(&mut it.state, &it.terrain, &mut it.scratch)
            },
            |it| {
                integrate(
                    &mut it.state,
                    &it.terrain,
                    &mut it.scratch,
                    &mut it.outbox.pending,
                    &mut it.telemetry,
                )
            },
            |it| resolve_contacts(&mut it.state.agents, &it.terrain, &mut it.scratch, it.state.dt as f32),
        ];
        let mut began = Instant::now();
        for (number, pass) in passes.into_iter().enumerate() {
            pass(self);
            let ended = Instant::now();
            self.telemetry.passes[number] += ended - began;
            began = ended;
        }
        self.finish_step();
        drop(under_way);
        self.record_step(step_began.elapsed());
        self.telemetry.time_step(step_began.elapsed());
        self.let_observer_look();
    }

    fn play_timeline(&mut self) {
        for diagnostic in self.timeline.clone().map_or(Vec::new(), |timeline| timeline.play(self)) {
            self.outbox.post(Event::CueFailed { diagnostic });
        }
    }

    /// Notes where all the bodies are, for agents to sense each other by.
    pub(in crate::simulation) fn sense(&mut self) {
        let (state, terrain) = (&mut self.state, &self.terrain);
        if !terrain.regions.is_empty() {
            for rank in 0..state.agents.unparked_count() as u32 {
                let agent = state.agents.at(rank);
                if agent.motion().pace == Pace::Asleep {
                    continue;
                }
                let speed =
                    terrain.regions.at(agent.position().as_dvec3()).map_or(1.0, |region| region.speed);
                if speed != agent.limits().region_speed {
                    state.agents.at_mut(rank).region_speed = speed;
                }
            }
        }
        let (behaviours, tags) = (self.active.program.behaviours.len(), &self.active.program.tags);
        let Scratch { senses, workers, .. } = &mut self.scratch;
        senses.rebuild(&mut state.agents, behaviours, tags, (state.cell, terrain.space), workers);
    }

    fn sort_and_sense(&mut self) {
        self.settle_obstacles_at_rest();
        self.notice_alterations();
        self.choose_paces();
        self.free_bodies();
        self.sense();
        let (terrain, planner) = self.terrain.with_planner();
        self.scratch.chases =
            Chases::new(&self.state.agents, terrain, planner, &mut self.state.planning.meshed);
        let (scratch, count) = (&mut self.scratch, self.state.agents.awake_count());
        scratch.outputs.resize_with(count.div_ceil(LANES), Output::default);
        scratch.fuel.begin(&self.loader.limits, count);
        scratch.inbox.clear();
        std::mem::swap(&mut scratch.inbox, &mut self.state.mail);
        scratch.inbox.sort_by_key(|message| (message.to, message.sender));
        scratch.exchanges.clear();
        self.explanation = None;
        self.begin_trace();
    }

    fn think(&mut self) {
        if self.any_behaviour(|behaviour| behaviour.thinks) {
            self.run_scripts(Pass::Think);
        }
        if self.any_behaviour(|behaviour| behaviour.claims) {
            self.admit_winners();
        }
    }

    fn steer(&mut self) {
        let (active, scratch) = (&self.active, &mut self.scratch);
        // With nobody standing, the pass does not look at who was steady.
        let counts =
            [self.terrain.edition, self.telemetry.restores, scratch.senses.census.has_standers.into()];
        if scratch.surroundings.update(&active.program, &active.switched_off, &active.muted, counts) {
            self.state.agents.unsteady_all();
        }
        self.run_scripts(Pass::Steer);
        self.explain_kept_wish();
    }

    fn route(&mut self) {
        let work = self.loader.limits.route_work;
        let routed =
            route(&mut self.state, &mut self.terrain, &mut self.scratch, &mut self.outbox.pending, work);
        self.telemetry.routes += routed.answered;
        routed.blocking.into_iter().for_each(|id| self.fix_blocking_obstacle(id));
    }

    fn finish_step(&mut self) {
        // The next step's grid is sized by this step's typical search radius.
        if let Some(radius) = std::mem::take(&mut self.scratch.radii).typical() {
            self.state.cell = radius;
        }
        self.state.steps += 1;
        self.telemetry.steps += 1;
        self.telemetry.agent_steps += self.state.agents.count() as u64;
        // Agents that these spawn or change begin in the next step, as a game's would.
        self.land_team_writes();
        self.run_deferred_commands();
        self.proximity.forget();
        self.state.emitted.clear();
        for event in &self.outbox.pending {
            if let Event::Emitted { name, .. } = event {
                *self.state.emitted.entry(name.clone()).or_default() += 1;
            }
        }
        self.outbox.end_step(self.state.dt);
    }
}
