use std::path::Path;
use std::sync::Arc;

use glam::Vec2;

use super::canvas::Canvas;
use super::fixtures::Fixtures;
use super::moment::{Mark, Moment};
use super::palette::{COLOURS, Palette};
use crate::agents::Target;
use crate::simulation::{AgentRef, Simulation};

/// Agents times moments that are kept.
const MOST_MARKS: usize = 2_000_000;
const GIF_TRAIL: usize = 14;

pub(crate) struct Picture {
    is_animated: bool,
    /// Two moments are this many steps apart.
    stride: u64,
    first_step: u64,
    last_step: u64,
    moments: Vec<Moment>,
    /// They are in order of first appearance, which picks their colours.
    behaviours: Vec<String>,
    revision: Option<u64>,
}

impl Picture {
    pub fn new(path: &Path, steps: u64, simulation: &Simulation) -> Self {
        let is_animated = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"));
        let most =
            (MOST_MARKS / simulation.agent_count().max(1)).clamp(2, if is_animated { 300 } else { 1500 });
        let finest = if is_animated { (0.05 / simulation.dt()).round() as u64 } else { 1 };
        let (stride, first_step) = (steps.div_ceil(most as u64).max(finest).max(1), simulation.steps());
        let last_step = first_step.saturating_add(steps);
        Self {
            is_animated,
            stride,
            first_step,
            last_step,
            moments: Vec::new(),
            behaviours: Vec::new(),
            revision: None,
        }
    }

    pub fn record(&mut self, simulation: &Simulation) {
        let step = simulation.steps();
        if !(step - self.first_step).is_multiple_of(self.stride) && step != self.last_step {
            return;
        }
        let marks = simulation.agents().map(|agent| self.mark(agent)).collect();
        let revision = Some(simulation.terrain_edition());
        let fixtures = match self.moments.last() {
            Some(last) if self.revision == revision => last.fixtures.clone(),
            _ => Arc::new(Fixtures::of(simulation)),
        };
        self.revision = revision;
        self.moments.push(Moment { marks, fixtures });
    }

    fn mark(&mut self, agent: AgentRef) -> Mark {
        let number = self.behaviours.iter().position(|name| name == agent.behaviour()).unwrap_or_else(|| {
            self.behaviours.push(agent.behaviour().into());
            self.behaviours.len() - 1
        });
        Mark {
            id: agent.id(),
            position: agent.position().truncate(),
            heading: agent.heading().truncate().normalize_or(Vec2::X),
            radius: agent.vehicle().radius,
            colour: COLOURS[number % COLOURS.len()],
            goal: if let Some(Target::Point(point)) = agent.target() { Some(point.truncate()) } else { None },
        }
    }

    /// Returns the file's bytes.
    pub fn encode(&self, simulation: &Simulation) -> anyhow::Result<Vec<u8>> {
        let mut canvas = Canvas::new(self.extent(simulation), if self.is_animated { 800.0 } else { 1280.0 })?;
        canvas.draw_backdrop(simulation);
        if self.is_animated {
            return self.animate(&canvas, simulation.dt());
        }
        canvas.draw_moments(&self.moments);
        Ok(canvas.pixmap.encode_png()?)
    }

    fn animate(&self, background: &Canvas, dt: f64) -> anyhow::Result<Vec<u8>> {
        let (width, height) = (background.pixmap.width() as u16, background.pixmap.height() as u16);
        let palette = Palette::new();
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &palette.colours)?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        let delay = (self.stride as f64 * dt * 100.0).round().clamp(2.0, 10.0) as u16;
        for last in 0..self.moments.len() {
            let mut canvas = background.clone();
            canvas.draw_moments(&self.moments[last.saturating_sub(GIF_TRAIL)..=last]);
            let pixels = canvas.pixmap.pixels().iter();
            let pixels: Vec<_> =
                pixels.map(|pixel| palette.nearest([pixel.red(), pixel.green(), pixel.blue()])).collect();
            encoder.write_frame(&gif::Frame {
                delay,
                ..gif::Frame::from_indexed_pixels(width, height, pixels, None)
            })?;
        }
        Ok(encoder.into_inner()?)
    }

    fn extent(&self, simulation: &Simulation) -> (Vec2, Vec2) {
        let map = simulation.map().map(|map| map.extent());
        let bounds = simulation.bounds().map(|bounds| [bounds.min.truncate(), bounds.max.truncate()]);
        let marks = self.moments.iter().flat_map(|moment| &moment.marks);
        let marks = marks.map(|mark| [mark.position - mark.radius, mark.position + mark.radius]);
        let landmarks = self.moments.last().into_iter().flat_map(|moment| moment.fixtures.landmarks());
        let boxes = map.into_iter().chain(bounds).chain(marks).chain(simulation.obstacle_extent());
        let boxes = boxes.chain(landmarks.map(|point| [point; 2]));
        boxes.reduce(|[min, max], [low, high]| [min.min(low), max.max(high)]).unwrap_or_default().into()
    }
}
