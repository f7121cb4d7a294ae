//! A run drawn from above, with no browser: a PNG with whole trails, or an animated GIF.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use tiny_skia::{Color, FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

use crate::crowd::{AgentId, Target};
use crate::simulation::Simulation;
use crate::space::{Obstacle, Terrain};

/// The same as the page's.
const COLOURS: [u32; 8] = [0xf2b85c, 0x6cc5f0, 0xf0766e, 0x8ed68a, 0xc69bf2, 0xf29bcb, 0x63d6c4, 0xd9dd72];
const BACKGROUND: u32 = 0x12151c;
const SOLID: u32 = 0x4a5368;
const GUIDE: u32 = 0x7f8ba6;
/// Agents times moments that are kept.
const MOST_MARKS: usize = 2_000_000;
const GIF_TRAIL: usize = 14;

#[derive(Clone, Copy)]
struct Mark {
    id: AgentId,
    position: Vec2,
    heading: Vec2,
    radius: f32,
    colour: u32,
    goal: Option<Vec2>,
}

struct Moment {
    marks: Vec<Mark>,
    obstacles: Arc<[Obstacle]>,
}

pub(crate) struct Picture {
    is_animated: bool,
    /// Steps between two moments.
    stride: u64,
    first_step: u64,
    last_step: u64,
    moments: Vec<Moment>,
    /// In order of first appearance, which picks their colours.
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
        if !(simulation.steps() - self.first_step).is_multiple_of(self.stride)
            && simulation.steps() != self.last_step
        {
            return;
        }
        let marks = simulation.agents().map(|agent| {
            let number =
                self.behaviours.iter().position(|name| name == agent.behaviour()).unwrap_or_else(|| {
                    self.behaviours.push(agent.behaviour().into());
                    self.behaviours.len() - 1
                });
            let goal =
                if let Some(Target::Point(point)) = agent.target() { Some(point.truncate()) } else { None };
            let (position, heading) =
                (agent.position().truncate(), agent.heading().truncate().normalize_or(Vec2::X));
            Mark {
                id: agent.id(),
                position,
                heading,
                radius: agent.vehicle().radius,
                colour: COLOURS[number % COLOURS.len()],
                goal,
            }
        });
        let (marks, revision) = (marks.collect(), Some(simulation.state.terrain.revision));
        let unchanged =
            self.moments.last().filter(|_| self.revision == revision).map(|last| last.obstacles.clone());
        let obstacles = unchanged
            .unwrap_or_else(|| simulation.obstacles().map(|(_, obstacle)| obstacle.clone()).collect());
        self.revision = revision;
        self.moments.push(Moment { marks, obstacles });
    }

    pub fn write(&self, path: &Path, simulation: &Simulation) -> anyhow::Result<()> {
        let terrain = &simulation.state.terrain;
        let mut blank = Canvas::new(self.extent(terrain), if self.is_animated { 800.0 } else { 1280.0 })?;
        blank.draw_terrain(terrain);
        if !self.is_animated {
            blank.draw_moments(&self.moments);
            return Ok(blank.pixmap.save_png(path)?);
        }
        let (width, height) = (blank.pixmap.width() as u16, blank.pixmap.height() as u16);
        let palette = Palette::new();
        let mut encoder = gif::Encoder::new(
            std::io::BufWriter::new(std::fs::File::create(path)?),
            width,
            height,
            &palette.colours,
        )?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        let delay = (self.stride as f64 * simulation.dt() * 100.0).round().clamp(2.0, 10.0) as u16;
        for last in 0..self.moments.len() {
            let mut canvas = blank.clone();
            canvas.draw_moments(&self.moments[last.saturating_sub(GIF_TRAIL)..=last]);
            let pixels: Vec<_> = canvas
                .pixmap
                .pixels()
                .iter()
                .map(|pixel| palette.nearest([pixel.red(), pixel.green(), pixel.blue()]))
                .collect();
            encoder.write_frame(&gif::Frame {
                delay,
                ..gif::Frame::from_indexed_pixels(width, height, pixels, None)
            })?;
        }
        Ok(std::io::Write::flush(&mut encoder.into_inner()?)?)
    }

    fn extent(&self, terrain: &Terrain) -> (Vec2, Vec2) {
        let map =
            terrain.map.iter().flat_map(|map| [Vec2::ZERO, Vec2::new(map.columns as f32, map.rows() as f32)]);
        let bounds = terrain.bounds.iter().flat_map(|bounds| [bounds.min, bounds.max].map(Vec3::truncate));
        let marks = self.moments.iter().flat_map(|moment| &moment.marks);
        let marks = marks.flat_map(|mark| [mark.position - mark.radius, mark.position + mark.radius]);
        let (low, high, pieces) = terrain.obstacles.spread();
        let obstacles = [low.as_vec2(), high.as_vec2()].into_iter().filter(|_| pieces > 0);
        let corners = map.chain(bounds).chain(marks).chain(obstacles).map(|point| (point, point));
        corners.reduce(|(min, max), (point, _)| (min.min(point), max.max(point))).unwrap_or_default()
    }
}

fn channels(colour: u32) -> [u8; 3] {
    [(colour >> 16) as u8, (colour >> 8) as u8, colour as u8]
}

/// Everything drawn is one of a few colours faded into the background, so one palette serves.
struct Palette {
    colours: Vec<u8>,
    /// By the top five bits of each channel.
    nearest: Vec<u8>,
}

impl Palette {
    fn new() -> Self {
        let vector = |colour| Vec3::from(channels(colour).map(f32::from));
        let shades = |colour| {
            (0..16u8).map(move |shade| vector(BACKGROUND).lerp(vector(colour), f32::from(shade) / 15.0))
        };
        let all: Vec<_> = COLOURS.into_iter().chain([SOLID, GUIDE]).flat_map(shades).collect();
        let nearest = (0..1u16 << 15).map(|key| {
            let colour = Vec3::from([10, 5, 0].map(|shift| f32::from((key >> shift) & 31) * 8.0 + 3.5));
            (0..all.len()).min_by_key(|&at| all[at].distance_squared(colour) as u32).unwrap_or_default() as u8
        });
        Self {
            nearest: nearest.collect(),
            colours: all.iter().flat_map(|colour| colour.to_array().map(|channel| channel as u8)).collect(),
        }
    }

    fn nearest(&self, colour: [u8; 3]) -> u8 {
        self.nearest[colour.iter().fold(0, |key, &channel| key << 5 | usize::from(channel >> 3))]
    }
}

#[derive(Clone)]
struct Canvas {
    pixmap: Pixmap,
    middle: Vec2,
    /// Pixels in a metre.
    scale: f32,
}

fn paint(colour: u32, opacity: f32) -> Paint<'static> {
    let ([red, green, blue], mut paint) = (channels(colour), Paint::default());
    paint.set_color_rgba8(red, green, blue, (opacity * 255.0) as u8);
    paint
}

impl Canvas {
    fn new((min, max): (Vec2, Vec2), side: f32) -> anyhow::Result<Self> {
        let size = (max - min).max(Vec2::splat((max - min).max_element() / 4.0)).max(Vec2::splat(4.0));
        let scale = (side - 40.0) / size.max_element();
        let pixels = (size * scale + 40.0).round().as_uvec2();
        let mut pixmap = Pixmap::new(pixels.x, pixels.y)
            .ok_or_else(|| anyhow::anyhow!("the world is too large to draw"))?;
        let [red, green, blue] = channels(BACKGROUND);
        pixmap.fill(Color::from_rgba8(red, green, blue, 255));
        Ok(Self { pixmap, middle: min.midpoint(max), scale })
    }

    fn pixel(&self, point: Vec2) -> Vec2 {
        let size = Vec2::new(self.pixmap.width() as f32, self.pixmap.height() as f32);
        (size / 2.0 + (point - self.middle) * Vec2::new(self.scale, -self.scale))
            .clamp(Vec2::splat(-1e5), Vec2::splat(1e5))
    }

    fn outline(&self, points: impl IntoIterator<Item = Vec2>) -> Option<tiny_skia::Path> {
        let mut path = PathBuilder::new();
        for at in points.into_iter().map(|point| self.pixel(point)) {
            if path.is_empty() { path.move_to(at.x, at.y) } else { path.line_to(at.x, at.y) }
        }
        path.finish()
    }

    fn line(&mut self, points: impl IntoIterator<Item = Vec2>, paint: &Paint, width: f32) {
        let stroke = Stroke {
            width: width.min(4000.0),
            line_cap: LineCap::Round,
            line_join: LineJoin::Round,
            ..Stroke::default()
        };
        if let Some(path) = self.outline(points) {
            self.pixmap.stroke_path(&path, paint, &stroke, Transform::identity(), None);
        }
    }

    fn fill(&mut self, path: Option<tiny_skia::Path>, paint: &Paint) {
        path.inspect(|path| {
            self.pixmap.fill_path(path, paint, FillRule::EvenOdd, Transform::identity(), None)
        });
    }

    fn disc(&mut self, centre: Vec2, pixels: f32, paint: &Paint) {
        let at = self.pixel(centre);
        self.fill(PathBuilder::from_circle(at.x, at.y, pixels.min(1e5)), paint);
    }

    fn draw_terrain(&mut self, terrain: &Terrain) {
        for [column, row, length] in terrain.map.iter().flat_map(|map| map.blocked_runs()) {
            let [low, high] = [(column, row + 1), (column + length, row)]
                .map(|(x, y)| self.pixel(Vec2::new(x as f32, y as f32)).round());
            self.fill(
                Rect::from_ltrb(low.x, low.y, high.x, high.y).map(PathBuilder::from_rect),
                &paint(SOLID, 1.0),
            );
        }
        let map =
            terrain.map.iter().map(|map| (Vec2::ZERO, Vec2::new(map.columns as f32, map.rows() as f32)));
        for (min, max) in
            terrain.bounds.iter().map(|bounds| (bounds.min.truncate(), bounds.max.truncate())).chain(map)
        {
            self.line([min, min.with_x(max.x), max, min.with_y(max.y), min], &paint(SOLID, 1.0), 1.5);
        }
        for track in terrain.paths.values() {
            let corners = track.corners.iter().map(|corner| corner.truncate());
            self.line(corners.clone(), &paint(GUIDE, 0.1), 2.0 * track.path.radius * self.scale);
            self.line(corners, &paint(GUIDE, 0.5), 1.0);
        }
        for field in terrain.fields.values() {
            for (index, vector) in field.vectors.iter().enumerate() {
                let cell = Vec2::new((index % field.columns) as f32, (index / field.columns) as f32);
                let (at, half) = (
                    field.origin.truncate() + (cell + 0.5) * field.cell,
                    vector.truncate().clamp_length_max(1.0) * field.cell / 5.0,
                );
                self.line(
                    [at - half, at + half, at + half * 0.6 + half.perp() * 0.3],
                    &paint(GUIDE, 0.6),
                    1.5,
                );
            }
        }
    }

    /// Trails through all the moments, and everything as it is in the last.
    fn draw_moments(&mut self, moments: &[Moment]) {
        let Some(now) = moments.last() else { return };
        for obstacle in now.obstacles.iter() {
            match obstacle {
                Obstacle::Circle { centre, radius } => {
                    self.disc(centre.truncate(), radius * self.scale, &paint(SOLID, 1.0))
                }
                Obstacle::Wall { from, to } => {
                    self.line([from.truncate(), to.truncate()], &paint(GUIDE, 1.0), 3.0)
                }
                Obstacle::Polygon { points } => {
                    let corners = points.iter().chain(points.first()).map(|point| point.truncate());
                    self.fill(self.outline(corners.clone()), &paint(SOLID, 1.0));
                    self.line(corners, &paint(SOLID, 1.0), 1.5);
                }
            }
        }
        let mut trails = BTreeMap::<_, (u32, Vec<Vec2>)>::new();
        for mark in moments.iter().flat_map(|moment| &moment.marks) {
            trails.entry(mark.id).or_insert((mark.colour, Vec::new())).1.push(mark.position);
        }
        let opacity = (2.5 / (trails.len() as f32).sqrt()).clamp(0.08, 0.8);
        let leap = self.pixmap.height().min(self.pixmap.width()) as f32 / self.scale / 2.0;
        for (colour, points) in trails.values() {
            for stretch in points.chunk_by(|a, b| a.distance(*b) < leap) {
                self.line(stretch.iter().copied(), &paint(*colour, opacity), 1.3);
            }
        }
        for &Mark { position, heading, radius, colour, goal, .. } in &now.marks {
            goal.inspect(|&goal| self.disc(goal, 2.5, &paint(colour, 0.6)));
            let size = radius.max(if now.marks.len() > 1000 { 2.0 } else { 4.0 } / self.scale);
            self.disc(position, radius * self.scale, &paint(colour, 0.22));
            let dart = [(1.0, 0.0), (-0.75, 0.65), (-0.35, 0.0), (-0.75, -0.65)]
                .map(|corner| position + heading.rotate(corner.into()) * size);
            self.fill(self.outline(dart), &paint(colour, 1.0));
        }
    }
}
