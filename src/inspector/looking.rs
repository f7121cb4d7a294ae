//! Keeps the inspector's state in step with the simulation.

use std::time::Instant;

use glam::Vec3;

use super::edits::Memento;
use super::history::Transition;
use super::state::{Inspector, Take};
use super::verdicts::Verdicts;
use crate::agents::AgentId;
use crate::mind::Event;
use crate::scene::Stage;
use crate::simulation::Simulation;

impl Inspector {
    /// Begins on a new simulation. Unsaved values carry over, and changes to another scene's ground cannot.
    pub fn attach(&mut self, simulation: &mut Simulation, stage: Option<&Stage>) {
        (self.ground_edits, self.question, self.is_stand_in) = Default::default();
        self.edits.forget(|memento| matches!(memento, Memento::Ground(_)));
        (self.reload_error, self.scene_error) = (None, None);
        self.watches.clear();
        self.follow_files(simulation);
        self.begin_take(simulation, stage);
    }

    /// Puts the scene back at its start, with all that is unsaved.
    pub fn restart(&mut self, simulation: &mut Simulation, stage: &Stage) {
        if let Err(error) = stage.restart(simulation, stage.scene.seed) {
            self.scene_error = Some(error.blaming(&stage.scene.source.name()));
        }
        self.ground_edits.impose(simulation);
        self.begin_take(simulation, Some(stage));
    }

    fn begin_take(&mut self, simulation: &mut Simulation, stage: Option<&Stage>) {
        let seen = (simulation.steps(), simulation.telemetry().restores);
        self.take =
            Take { seen, verdicts: stage.map(|stage| Verdicts::new(stage, simulation)), ..Take::default() };
        self.takes += 1;
        self.edits.forget(|memento| matches!(memento, Memento::World(_)));
        simulation.forget_reported();
        self.log.abandon_after(0);
        self.apply_mutes(simulation);
        simulation.set_pace(self.pace());
        self.look(simulation, stage);
    }

    /// Other files are in use.
    fn follow_files(&mut self, simulation: &mut Simulation) {
        (self.take.errors, self.take.legend) = Default::default();
        self.take.source.forget_lines();
        let news = self.unsaved.reconcile(simulation);
        self.tell_of_drops(news);
        self.warnings.is_stale = true;
        self.edition += 1;
    }

    pub(super) fn apply_mutes(&mut self, simulation: &mut Simulation) {
        let Take { muted, solo, .. } = &mut self.take;
        let exists = |key: &String| simulation.program().sites.iter().any(|site| site.key == *key);
        muted.retain(exists);
        solo.take_if(|(site, _)| !exists(site));
        // A solo is heard even if it is muted.
        simulation.mute(
            &solo.as_ref().map_or_else(|| muted.clone(), |(_, others)| others.iter().cloned().collect()),
        );
    }

    /// The designer has changed something, which may have mended an error.
    pub(super) fn doubt_errors(&mut self, simulation: &mut Simulation) {
        self.take.errors.are_in_doubt = simulation.forget_reported();
    }

    /// This moment has been changed, so what came of it before will not now.
    pub(super) fn leave_future(&mut self, simulation: &Simulation) {
        if let Some(playback) = &mut self.playback {
            return playback.note_edit();
        }
        if self.take.history.has_future(simulation.steps()) {
            self.abandon_after(simulation.steps());
        }
        if self.is_paused {
            self.take.history.record(simulation, &self.take.verdicts);
        }
    }

    /// The simulation has just been put at another moment.
    pub(super) fn arrive_in_time(&mut self, simulation: &mut Simulation) {
        self.ground_edits.impose(simulation);
        simulation.forget_reported();
        self.take.seen = (simulation.steps(), simulation.telemetry().restores);
        (self.take.scores, self.take.halt) = Default::default();
        self.take.source.forget_lines();
        if let Some(lines) = simulation.ran_lines() {
            self.take.source.keep(simulation, lines, false);
        }
    }

    /// What came after `step` will now never happen.
    pub(super) fn abandon_after(&mut self, step: u64) {
        self.take.history.abandon_after(step);
        self.take.trails.abandon_after(step);
        self.take.plots.abandon_after(step);
        self.take.errors.abandon_after(step);
        self.log.abandon_after(step);
    }

    /// Call it after anything that may have changed the simulation.
    pub(super) fn look(&mut self, simulation: &mut Simulation, stage: Option<&Stage>) {
        let (step, restores) = (simulation.steps(), simulation.telemetry().restores);
        let (last, restores_before) = std::mem::replace(&mut self.take.seen, (step, restores));
        if restores != restores_before {
            // The game has gone back by itself, and may have taken one step since.
            self.abandon_after(step.saturating_sub(1).min(last));
        } else if step != last && self.take.history.has_future(last) {
            self.abandon_after(last);
        }
        let events = simulation.tap_events();
        if step != last {
            self.take.halt = None;
            if self.take.errors.are_in_doubt {
                self.take.errors = Default::default();
            }
            let is_gone = |id: AgentId| id.0 < simulation.ids_given() && simulation.agent(id).is_err();
            self.watches.retain(|(id, _)| !is_gone(*id));
            self.take.source.breaks.retain(|(id, ..)| !is_gone(*id));
            self.log.oldest_step = self.take.history.span().map_or(step, |(first, _)| first);
            self.take
                .verdicts
                .iter_mut()
                .zip(stage)
                .for_each(|(verdicts, stage)| verdicts.observe(stage, simulation, &events));
            self.note_scores(simulation);
            if let Some(reason) = self.take.source.note_step(simulation) {
                (self.is_paused, self.take.halt) = (true, Some(reason));
            }
            self.take.held.take_if(|(.., until)| *until < Instant::now());
            self.take
                .held
                .iter()
                .for_each(|&(id, place, _)| _ = simulation.set_motion(id, place, Vec3::ZERO));
        }
        events.into_iter().for_each(|event| self.take_in(event, simulation));
        if self.last_request.is_some() {
            if self.playback.is_none() {
                self.take.history.record_if_due(simulation, &self.take.verdicts);
            }
            self.take.trails.record(simulation);
            let Take { plots, verdicts, .. } = &mut self.take;
            plots.record_if_due(simulation, || {
                verdicts.as_ref().zip(stage).map_or(Vec::new(), |(it, stage)| it.measures(stage, simulation))
            });
        }
    }

    pub(super) fn note_scores(&mut self, simulation: &Simulation) {
        let scores = simulation.explanation().into_iter().flat_map(|explanation| &explanation.scores);
        self.take.scores.extend(scores.map(|report| (report.state.clone(), report.clone())));
    }

    fn take_in(&mut self, event: Event, simulation: &mut Simulation) {
        let step = simulation.steps();
        match &event {
            Event::Reloaded => {
                self.reload_error = None;
                self.follow_files(simulation);
                self.apply_mutes(simulation);
            }
            Event::ReloadFailed { diagnostics } => self.reload_error = Some(diagnostics.clone()),
            Event::ScriptError { diagnostic, .. } => self.take.errors.note(step, diagnostic),
            &Event::StateChanged { agent, ref from, ref to } if self.last_request.is_some() => {
                let is_entered = |state: &str| {
                    simulation.agent(agent).is_ok_and(|it| {
                        it.state_lies_in(to, state) && (**to == *state || !it.state_lies_in(from, state))
                    })
                };
                if let Some((_, state)) =
                    self.watches.iter().find(|(id, state)| *id == agent && is_entered(state))
                {
                    (self.is_paused, self.take.halt) =
                        (true, Some(format!("Paused: agent {agent} entered {state}.")));
                }
                self.take.history.note_transition(
                    agent,
                    Transition { step, from: from.clone(), to: to.clone() },
                    simulation,
                );
            }
            _ => {}
        }
        self.log.note(step, event);
    }
}
