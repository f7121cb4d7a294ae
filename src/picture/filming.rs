use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::canvas::Canvas;
use super::fixtures::Fixtures;
use super::lettering::load_font;
use super::moment::{Mark, Moment};
use super::palette::Palette;
use super::side;
use crate::agents::Target;
use crate::scene::{Legend, Roster};
use crate::simulation::{AgentRef, Simulation};

/// Agents times moments that are kept.
const MOST_MARKS: usize = 2_000_000;
const GIF_TRAIL: usize = 14;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(crate) enum View {
    /// x is to the right, and y is up the picture
    #[default]
    Top,
    /// x is to the right, and z is up the picture
    Side,
}

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Framing {
    /// Where the picture is seen from
    #[arg(long, value_enum, default_value_t, requires = "picture")]
    view: View,
    /// Pixels along the picture's longer side [default: 1280, or 800 for a .gif]
    #[arg(long, value_name = "N", requires = "picture", value_parser = clap::value_parser!(u16).range(100..=4000))]
    size: Option<u16>,
}

pub(crate) struct Picture {
    framing: Framing,
    is_animated: bool,
    /// Two moments are this many steps apart.
    stride: u64,
    first_step: u64,
    last_step: u64,
    moments: Vec<Moment>,
    legend: Legend,
    revision: Option<u64>,
}

impl Picture {
    pub fn new(path: &Path, framing: Framing, steps: u64, simulation: &Simulation) -> Self {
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
            framing,
            legend: Legend::default(),
            revision: None,
        }
    }

    pub fn record(&mut self, roster: &Roster, simulation: &Simulation) {
        let step = simulation.steps();
        if !(step - self.first_step).is_multiple_of(self.stride) && step != self.last_step {
            return;
        }
        let kinds = self.legend.kinds_of(simulation, Some(roster));
        let marks = simulation.agents().zip(kinds).map(|(agent, kind)| self.mark(agent, kind)).collect();
        let revision = Some(simulation.terrain_edition());
        let fixtures = match self.moments.last() {
            Some(last) if self.revision == revision => last.fixtures.clone(),
            _ => (self.framing.view == View::Top).then(|| Arc::new(Fixtures::of(simulation))),
        };
        self.revision = revision;
        self.moments.push(Moment { marks, fixtures });
    }

    fn mark(&self, agent: AgentRef, kind: usize) -> Mark {
        let flat = if self.framing.view == View::Top { Vec3::xy } else { Vec3::xz };
        Mark {
            id: agent.id(),
            position: flat(agent.position()),
            heading: flat(agent.heading()).normalize_or(Vec2::X),
            radius: agent.vehicle().radius,
            kind,
            goal: if let Some(Target::Point(point)) = agent.target() { Some(flat(point)) } else { None },
        }
    }

    /// Returns the file's bytes.
    pub fn encode(&self, simulation: &Simulation) -> anyhow::Result<Vec<u8>> {
        load_font()?;
        let (extent, usual_size) = (self.extent(simulation), if self.is_animated { 800 } else { 1280 });
        let mut canvas = Canvas::new(extent, self.framing.size.unwrap_or(usual_size).into())?;
        match self.framing.view {
            View::Top => canvas.draw_backdrop(simulation),
            View::Side => canvas.draw_side(simulation, extent),
        }
        canvas.draw_key(&self.legend);
        if self.is_animated {
            return self.animate(&canvas, simulation.dt());
        }
        canvas.draw_moments(&self.moments, &self.legend);
        Ok(canvas.pixmap.encode_png()?)
    }

    fn animate(&self, background: &Canvas, dt: f64) -> anyhow::Result<Vec<u8>> {
        let (width, height) = (background.pixmap.width() as u16, background.pixmap.height() as u16);
        let palette = Palette::new(self.legend.kinds.iter().map(|kind| kind.colour));
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &palette.colours)?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        let delay = (self.stride as f64 * dt * 100.0).round().clamp(2.0, 10.0) as u16;
        for last in 0..self.moments.len() {
            let mut canvas = background.clone();
            canvas.draw_moments(&self.moments[last.saturating_sub(GIF_TRAIL)..=last], &self.legend);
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
        let fixtures = self.moments.last().and_then(|moment| moment.fixtures.as_ref());
        let terrain = fixtures.map_or_else(
            || side::landmarks(simulation),
            |fixtures| {
                let landmarks = fixtures.landmarks().map(|point| [point; 2]);
                map.into_iter().chain(bounds).chain(simulation.obstacle_extent()).chain(landmarks).collect()
            },
        );
        let boxes = marks.chain(terrain);
        boxes.reduce(|[min, max], [low, high]| [min.min(low), max.max(high)]).unwrap_or_default().into()
    }
}
