use std::sync::Arc;

use super::cast::{Datum, Group};
use super::expectation::Expectation;
use super::scenery::NamedObstacle;
use super::timeline::{Action, AgentAction, Cue};
use crate::pack::{Keyed, Place, SourceFile};
use crate::space::{Bounds, FlowField, Map, Path, Space};

#[derive(Clone, Debug)]
pub(crate) struct Scene {
    pub file: Arc<SourceFile>,
    pub dt: f64,
    pub steps: u64,
    pub seed: u64,
    pub(super) space: Space,
    pub(super) bounds: Option<Bounds>,
    pub(super) map: Option<Map>,
    pub(super) map_file: Option<Arc<SourceFile>>,
    pub(super) obstacles: Vec<NamedObstacle>,
    pub(super) paths: Vec<Keyed<Path>>,
    pub(super) fields: Vec<Keyed<FlowField>>,
    pub(super) vars: Vec<Keyed<Datum>>,
    pub(super) groups: Vec<Group>,
    /// In order of time.
    pub(super) timeline: Vec<Cue>,
    pub(super) expectations: Vec<Expectation>,
}

impl Scene {
    /// The comment that the file opens with.
    pub fn summary(&self) -> String {
        let comment = self.file.text.lines().map_while(|line| line.strip_prefix("//"));
        comment.map(str::trim).collect::<Vec<_>>().join(" ")
    }

    /// What it was read from.
    pub fn files(&self) -> Vec<Arc<SourceFile>> {
        [self.file.clone()].into_iter().chain(self.map_file.clone()).collect()
    }

    /// The messages that its timeline sends.
    pub fn messages_sent(&self) -> impl Iterator<Item = (&str, Place)> {
        self.timeline.iter().filter_map(|cue| match &cue.action {
            Action::Agents(_, AgentAction::Send(name, _)) => Some((name.key.as_str(), name.place.clone())),
            _ => None,
        })
    }
}
