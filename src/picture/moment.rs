//! Agents at one time, and their trails through many.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;

use super::canvas::{Canvas, paint};
use super::fixtures::Fixtures;
use super::lettering::width_of;
use crate::agents::AgentId;
use crate::pack::Figure;
use crate::scene::Legend;

/// These corners are in radii, with x ahead.
const DART: [(f32, f32); 4] = [(1.0, 0.0), (-0.75, 0.65), (-0.35, 0.0), (-0.75, -0.65)];
const BOX: [(f32, f32); 4] = [(0.75, 0.75), (-0.75, 0.75), (-0.75, -0.75), (0.75, -0.75)];

/// An agent, as it is drawn.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub id: AgentId,
    pub position: Vec2,
    pub heading: Vec2,
    pub radius: f32,
    /// This is its place in the legend.
    pub kind: usize,
    pub goal: Option<Vec2>,
}

pub(super) struct Moment {
    pub marks: Vec<Mark>,
    /// A view from the side has none.
    pub fixtures: Option<Arc<Fixtures>>,
}

impl Canvas {
    /// Trails through all the moments, and everything as it is in the last.
    pub fn draw_moments(&mut self, moments: &[Moment], legend: &Legend) {
        let Some(now) = moments.last() else { return };
        now.fixtures.iter().for_each(|fixtures| self.draw_fixtures(fixtures));
        let mut trails = BTreeMap::<_, (u32, Vec<Vec2>)>::new();
        for mark in moments.iter().flat_map(|moment| &moment.marks) {
            trails
                .entry(mark.id)
                .or_insert((legend.kinds[mark.kind].colour, Vec::new()))
                .1
                .push(mark.position);
        }
        let opacity = (2.5 / (trails.len() as f32).sqrt()).clamp(0.08, 0.8);
        let leap = self.pixmap.height().min(self.pixmap.width()) as f32 / self.scale / 2.0;
        for (colour, points) in trails.values() {
            for stretch in points.chunk_by(|a, b| a.distance(*b) < leap) {
                self.line(stretch.iter().copied(), &paint(*colour, opacity), 1.3);
            }
        }
        let mut members = vec![0; legend.kinds.len()];
        now.marks.iter().for_each(|mark| members[mark.kind] += 1);
        for &Mark { position, heading, radius, kind, goal, .. } in &now.marks {
            let (is_alone, kind) = (members[kind] == 1, &legend.kinds[kind]);
            goal.inspect(|&goal| self.disc(goal, 2.5, &paint(kind.colour, 0.6)));
            let size = radius.max(if now.marks.len() > 1000 { 2.0 } else { 4.0 } / self.scale);
            let turned = |corner: &(f32, f32)| position + heading.rotate((*corner).into()) * size;
            match kind.figure {
                Figure::Dart => {
                    self.disc(position, radius * self.scale, &paint(kind.colour, 0.22));
                    self.fill(self.outline(DART.iter().map(turned)), &paint(kind.colour, 1.0));
                }
                Figure::Dot => self.disc(
                    position,
                    (radius * self.scale).max(0.6 * size * self.scale),
                    &paint(kind.colour, 1.0),
                ),
                Figure::Box => self.fill(self.outline(BOX.iter().map(turned)), &paint(kind.colour, 1.0)),
            }
            if let Some(name) = kind.name.as_ref().filter(|_| is_alone) {
                let corner = self.pixel(position) + Vec2::new(-width_of(name) / 2.0, size * self.scale + 2.0);
                self.write(name, corner, kind.colour);
            }
        }
    }
}
