//! What the page is sent: a 32-bit length, that much JSON padded to four bytes, a row of 32-bit numbers for
//! each agent, and then the trails. `page/frame.js` reads it.

use serde_json::{Value as Json, json};

use super::protocol::{PageRequest, Panel};
use super::sliders::sliders;
use super::state::Inspector;
use super::world::world_json;
use crate::agents::{Target, Value};
use crate::editing::show_value;
use crate::pack::{Diagnostic, Diagnostics, Setting, SourceFile};
use crate::program::{Param, Program};
use crate::scene::Stage;
use crate::simulation::{AgentRef, Simulation};

impl Inspector {
    pub(super) fn frame(
        &self,
        simulation: &Simulation,
        stage: Option<&Stage>,
        request: &PageRequest,
    ) -> Vec<u8> {
        let (step, is_open) = (simulation.steps(), |panel| request.panel == panel);
        let take = format!("{}.{}", std::process::id(), self.takes);
        let world = format!("{take} {}", simulation.terrain_edition());
        // A game may set values too.
        let edition = format!("{take} {} {} {}", self.edition, simulation.pack_hash(), request.tuned);
        let errors = self.errors();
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
            "history": self.playback.as_ref().map(|it| it.steps().into_inner()).or(self.take.history.span()),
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
        frame.reserve(simulation.agent_count() * 48);
        simulation.agents().for_each(|agent| frame.extend_from_slice(bytemuck::cast_slice(&row(agent))));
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

    fn errors(&self) -> Diagnostics {
        let mut errors = Diagnostics::default();
        self.scene_error.iter().chain(&self.reload_error).for_each(|faults| errors.append(faults.clone()));
        errors.extend(self.script_errors.iter().cloned());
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

/// Id, role, position, heading, radius, and a target that is a point, or else NaN.
fn row(agent: AgentRef) -> [u32; 12] {
    let aim = if let Some(Target::Point(point)) = agent.target() { point } else { glam::Vec3::NAN };
    let (at, to) = (agent.position(), agent.heading());
    let mut row = [0.0, 0.0, at.x, at.y, at.z, to.x, to.y, to.z, agent.vehicle().radius, aim.x, aim.y, aim.z]
        .map(f32::to_bits);
    (row[0], row[1]) = (agent.id().0 as u32, agent.role());
    row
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
