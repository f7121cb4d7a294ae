use std::sync::Arc;

use glam::Vec2;

use crate::crowd::AgentId;
use crate::space::Obstacle;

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
    pub obstacles: Arc<[Obstacle]>,
}
