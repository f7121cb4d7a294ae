//! The passes that turn wishes into motion: avoid, integrate and contacts.

use super::scratch::Scratch;
use crate::agents::Random;
use crate::crowd::{AvoidanceContext, Avoided, RightOfWay};
use crate::lanes::LANES;
use crate::mind::Event;
use crate::senses::Radii;
use crate::simulation::Simulation;
use crate::simulation::state::State;

/// Agents that one thread moves at a time.
const CHUNK: usize = 2048;

impl Simulation {
    pub(in crate::simulation) fn avoid(&mut self) {
        self.scratch.avoided.clear();
        if !(self.scratch.senses.has_solids || self.scratch.senses.has_avoiders) {
            return;
        }
        let (State { agents, seed, steps, dt, .. }, terrain) = (&self.state, &*self.terrain);
        let Scratch { workers, tools, senses, outputs, rights_of_way, avoided, radii, .. } =
            &mut self.scratch;
        rights_of_way.resize(agents.count(), RightOfWay::default());
        let batches =
            rights_of_way.chunks_mut(LANES).zip(outputs.iter()).zip(senses.grid.indices().chunks(LANES));
        workers.share(tools, batches, |_, ((rights_of_way, output), indices)| {
            for ((right_of_way, &acceleration), &index) in
                rights_of_way.iter_mut().zip(&output.accelerations).zip(indices)
            {
                *right_of_way = RightOfWay::of(&agents.all[index as usize], acceleration, *dt as f32);
            }
        });
        let context = AvoidanceContext {
            agents: &agents.all,
            senses,
            terrain,
            rights_of_way,
            random: Random::new(!*seed).branch(*steps),
            dt: *dt as f32,
        };
        avoided.resize(agents.count(), Avoided::default());
        let batches = avoided.chunks_mut(LANES).zip(outputs.iter_mut()).enumerate();
        workers.share(tools, batches, |tools, (batch, (avoided, output))| {
            output.radii = Radii::default();
            for (offset, (avoided, &acceleration)) in
                avoided.iter_mut().zip(&output.accelerations).enumerate()
            {
                let rank = batch * LANES + offset;
                let agent = &agents.all[senses.grid.indices()[rank] as usize];
                let looks_ahead = agent.scripted && agent.vehicle.avoid_horizon > 0.0;
                let may_stick = agent.vehicle.solid || agent.vehicle.turning_radius > 0.0;
                *avoided = if looks_ahead || (agent.scripted && may_stick) {
                    tools.avoider.avoid(&context, agent, rank as u32, acceleration)
                } else {
                    Avoided { acceleration, ..Avoided::default() }
                };
                if looks_ahead {
                    output.radii.note(avoided.avoidance.reach, 1);
                }
            }
        });
        outputs.iter().for_each(|output| radii.add(output.radii));
    }

    pub(in crate::simulation) fn integrate(&mut self) {
        let (State { agents, dt, .. }, terrain) = (&mut self.state, &*self.terrain);
        let Scratch { workers, tools, senses, outputs, avoided, .. } = &mut self.scratch;
        workers.share(tools, agents.all.chunks_mut(CHUNK).enumerate(), |tools, (chunk, agents)| {
            for (index, agent) in (chunk * CHUNK..).zip(agents) {
                let rank = senses.grid.rank_of(index) as usize;
                let wished = outputs[rank / LANES].accelerations[rank % LANES];
                let unhindered = Avoided { acceleration: wished, ..Avoided::default() };
                let Avoided { acceleration, avoidance } = avoided.get(rank).copied().unwrap_or(unhindered);
                agent.avoidance = avoidance;
                if tools.mover.step(agent, wished, acceleration, terrain, *dt as f32) {
                    tools.stalled.push(agent.id);
                }
            }
        });
        for tools in tools {
            self.telemetry.corrections += std::mem::take(&mut tools.mover.corrections);
            self.telemetry.stalls += tools.stalled.len() as u64;
            self.outbox.pending.extend(tools.stalled.drain(..).map(|agent| Event::Stalled { agent }));
            let landed = tools.mover.landed.drain(..);
            self.outbox.pending.extend(landed.map(|(agent, link)| Event::LinkLeft { agent, link }));
        }
    }

    pub(in crate::simulation) fn contacts(&mut self) {
        if self.scratch.senses.has_solids {
            let (State { agents, dt, .. }, terrain) = (&mut self.state, &*self.terrain);
            let Scratch { contacts, rights_of_way, senses, .. } = &mut self.scratch;
            let right_of_way_of = |index| &rights_of_way[senses.grid.rank_of(index) as usize];
            contacts.resolve(&mut agents.all, right_of_way_of, terrain, *dt as f32);
        }
    }
}
