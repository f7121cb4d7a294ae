//! What the page is sent: a 32-bit length, that much JSON padded to four bytes, a row of 32-bit numbers for
//! each agent, and then the trails. `page/frame.js` reads it.

use serde_json::{Value as Json, json};

use super::crowd;
use super::protocol::{PageRequest, Panel};
use super::sliders::sliders;
use super::state::{Inspector, SceneChange};
use super::world::world_json;
use crate::agents::Value;
use crate::editing::show_value;
use crate::pack::{Diagnostic, Diagnostics, Setting, SourceFile};
use crate::program::{Param, Program};
use crate::scene::Stage;
use crate::simulation::Simulation;

impl Inspector {
    pub(super) fn frame(
        &mut self,
        simulation: &Simulation,
        stage: Option<&Stage>,
        request: &PageRequest,
    ) -> Vec<u8> {
        let (step, is_open) = (simulation.steps(), |panel| request.panel == panel);
        let take = format!("{}.{}", std::process::id(), self.takes);
        let world = format!("{take} {}", simulation.terrain_edition());
        // A game may set values too.
        let edition = format!("{take} {} {} {}", self.edition, simulation.pack_hash(), request.tuned);
        let plots = format!("{take} {}", self.take.plots.version);
        let kinds = self.take.legend.kinds_of(simulation, stage.map(|stage| &stage.roster));
        let span = self.playback.as_ref().map(|it| it.steps().into_inner()).or(self.take.history.span());
        let errors = self.errors(step);
        let mut marked = errors.clone();
        marked.extend(self.scene_faults.iter().chain(&self.warnings.present).cloned());
        let selected = simulation.explained_agent().and_then(|id| simulation.agent(id).ok());
        let verdicts = self.take.verdicts.as_ref().zip(stage).filter(|_| is_open(Panel::Measures));
        let json = json!({
            "step": step,
            "dt": simulation.dt(),
            "count": simulation.agent_count(),
            "paused": self.is_paused,
            "halt": self.take.halt.as_ref().filter(|_| self.is_paused),
            "speed": self.speed(),
            "take": take,
            "scene": stage.map(|stage| stage.scene.source.name()).or(self.opened.clone()),
            "remarks": self.remarks(simulation),
            "source": selected.filter(|_| is_open(Panel::Source)).map(|it| self.take.source.as_json(simulation, it, request, simulation.pack_hash())),
            "scenes": self.scenes,
            "summary": stage.map(|stage| stage.scene.summary()),
            "history": span,
            "ticks": span.map(|(first, last)| self.log.marks((first, last.max(step)), simulation.explained_agent())),
            "plots": (request.plots != plots).then(|| self.take.plots.as_json(&plots)),
            "kinds": crowd::kinds(&self.take.legend),
            "holdings": crowd::holdings(simulation),
            "undo": self.edits.done.last().map(|edit| &edit.label),
            "redo": self.edits.undone.last().map(|edit| &edit.label),
            "question": self.question.as_ref().map(|change| self.question_in_words(change, stage)),
            "isStandIn": self.is_stand_in,
            "faults": errors.iter().map(mark).collect::<Vec<_>>(),
            "errors": errors.iter().map(ToString::to_string).collect::<Vec<_>>(),
            "marks": marked.iter().map(mark).collect::<Vec<_>>(),
            "stale": self.reload_error.is_some() || self.scene_error.is_some(),
            "notices": self.notices,
            "unsaved": self.unsaved.paths(),
            "tuning": self.tuning(simulation),
            "muted": self.take.muted,
            "solo": self.take.solo.as_ref().map(|(site, _)| site),
            "watches": self.watches,
            "breaks": self.take.source.breaks,
            "selected": selected.map(|agent| self.selection(simulation, stage, agent)),
            "newest": self.log.newest(step),
            "warnings": self.warnings.present.iter().map(ToString::to_string).collect::<Vec<_>>(),
            "log": is_open(Panel::Log).then(|| self.log.matching(step, &request.filter)),
            "verdicts": verdicts.map(|(verdicts, stage)| verdicts.as_json(stage, simulation)),
            "compiled": is_open(Panel::Compiled).then(|| Vec::from_iter(simulation.hindrances())),
            "totals": totals(simulation),
            "world": (request.world != world).then(|| world_json(simulation, &world)),
            "catalogue": (request.edition != edition).then(|| catalogue(simulation.program(), &edition, &request.tuned)),
        });
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let mut frame = [&(text.len() as u32).to_le_bytes()[..], &text].concat();
        frame.reserve(simulation.agent_count() * 56);
        for (agent, kind) in simulation.agents().zip(kinds) {
            frame.extend_from_slice(bytemuck::cast_slice(&crowd::row(simulation, agent, kind)));
        }
        frame.extend_from_slice(bytemuck::cast_slice(&self.take.trails.lines(simulation)));
        frame
    }

    /// Returns what a viewer of a recording should know.
    fn remarks(&self, simulation: &Simulation) -> Vec<String> {
        let Some(playback) = &self.playback else { return Vec::new() };
        let straying = playback.has_strayed().then(|| {
            if playback.is_edited(simulation) {
                "this is only a guide: the game's calls no longer react to it"
            } else {
                "the motion differs from the game's, until its next snapshot"
            }
        });
        playback.notes().iter().cloned().chain(straying.map(Into::into)).collect()
    }

    fn question_in_words(&self, change: &SceneChange, stage: Option<&Stage>) -> String {
        let deed = match change {
            SceneChange::Play(name) if stage.is_some_and(|it| it.scene.source.name() == *name) => {
                "The scene's file has changed. Load it".into()
            }
            SceneChange::Play(name) | SceneChange::Open(name, _) => format!("Open {name}"),
            _ => "Go on".into(),
        };
        format!("{deed}, and drop your unsaved changes to the ground?")
    }

    fn errors(&self, step: u64) -> Diagnostics {
        let mut errors = Diagnostics::default();
        self.scene_error.iter().chain(&self.reload_error).for_each(|faults| errors.append(faults.clone()));
        errors.extend(self.take.errors.by(step).cloned());
        errors
    }

    fn tuning(&self, simulation: &Simulation) -> Json {
        let held = simulation
            .settings()
            .iter()
            .map(|Setting { path, value }| json!({ "path": path, "value": value }));
        let caution = match (
            self.future_pack.as_ref().filter(|_| self.opened.is_none()),
            simulation.pack_folders().next(),
        ) {
            (Some(folder), _) => {
                Some(format!("There is no pack yet. Save will make one in {}.", SourceFile::name_of(folder)))
            }
            (_, None) => Some("The game has no pack on disk, so nothing can be saved.".into()),
            _ => None,
        };
        json!({
            "changes": self.unsaved.as_json(),
            "groundChanges": self.ground_edits.count(),
            "held": held.collect::<Vec<_>>(),
            "dropped": self.dropped,
            "caution": caution,
        })
    }
}

/// Describes a fault for an editor to show at its line.
fn mark(fault: &Diagnostic) -> Json {
    json!({ "file": fault.file(), "line": fault.line(), "message": fault.message(), "isWarning": fault.is_warning() })
}

fn totals(simulation: &Simulation) -> Json {
    let telemetry = simulation.telemetry();
    json!({
        "steps": telemetry.steps,
        "ms": telemetry.stepping().as_secs_f64() * 1e3,
        "queries": telemetry.queries,
        "neighbours": telemetry.neighbours,
        "corrections": telemetry.corrections,
        "stalls": telemetry.stalls,
        "recipes": telemetry.recipes().map(|(name, time)| (name, time.as_secs_f64() * 1e3)).collect::<Vec<_>>(),
    })
}

fn catalogue(program: &Program, edition: &str, tuned: &str) -> Json {
    let tuned = program.behaviour_named(tuned).map(|index| {
        let behaviour = program.behaviour(index);
        let sliders = sliders(program, index).into_iter().map(|slider| {
            let Param { name, value, min, max, doc, .. } = &slider.param;
            let (kind, text) = match value {
                Value::Number(_) => ("number", show_value(value)),
                Value::Bool(_) => ("flag", show_value(value)),
                _ => ("text", value.as_text().map_or_else(|| show_value(value), String::from)),
            };
            json!({ "path": slider.path(&behaviour.name), "field": slider.field, "key": name, "kind": kind, "text": text, "min": min, "max": max, "doc": doc })
        });
        json!({ "name": behaviour.name, "file": behaviour.file.name, "sliders": sliders.collect::<Vec<_>>() })
    });
    let roles = program.roles.iter().map(|role| (&program.behaviour(role.behaviour).name, &role.state));
    let behaviours: Vec<_> = program.behaviours.iter().map(|behaviour| &behaviour.name).collect();
    json!({ "edition": edition, "behaviours": behaviours, "tuned": tuned, "roles": roles.collect::<Vec<_>>() })
}
