//! Agents at one time, and their trails through many.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;

use super::canvas::{Canvas, paint};
use super::fixtures::Fixtures;
use crate::agents::AgentId;

/// An agent, as it is drawn.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub id: AgentId,
    pub position: Vec2,
    pub heading: Vec2,
    pub radius: f32,
    pub colour: u32,
    pub goal: Option<Vec2>,
}

pub(super) struct Moment {
    pub marks: Vec<Mark>,
    pub fixtures: Arc<Fixtures>,
}

impl Canvas {
    /// Trails through all the moments, and everything as it is in the last.
    pub fn draw_moments(&mut self, moments: &[Moment]) {
        let Some(now) = moments.last() else { return };
        self.draw_fixtures(&now.fixtures);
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
