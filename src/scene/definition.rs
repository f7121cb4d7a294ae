use std::collections::BTreeMap;
use std::sync::Arc;

use super::SceneSource;
use super::groups::{Datum, Group};
use super::judging::expectation::{Expectation, When};
use super::judging::measure::Measure;
use super::scenery::NamedObstacle;
use super::timeline::{Action, AgentAction, Cue};
use crate::pack::{Keyed, Name, Place, SourceFile};
use crate::simulation::Builder;
use crate::space::{BakedLevel, Bounds, FlowField, Link, MAIN_PIECE, Map, Path, Region, Space};

#[derive(Clone, Debug)]
pub(crate) struct Scene {
    pub source: SceneSource,
    pub file: Arc<SourceFile>,
    pub dt: f64,
    pub steps: u64,
    pub seed: u64,
    pub(super) space: Space,
    pub(super) bounds: Option<Bounds>,
    pub(super) map: Option<Map>,
    pub(super) map_file: Option<Arc<SourceFile>>,
    pub(super) ground: Option<BakedLevel>,
    /// These pieces of level are there from the start.
    pub(super) pieces: Vec<Keyed<BakedLevel>>,
    pub(super) regions: Vec<Keyed<Region>>,
    pub(super) links: Vec<Keyed<Link>>,
    pub(super) obstacles: Vec<NamedObstacle>,
    pub(super) paths: Vec<Keyed<Path>>,
    pub(super) fields: Vec<Keyed<FlowField>>,
    pub(super) vars: Vec<Keyed<Datum>>,
    pub(super) groups: Vec<Group>,
    /// The cues are in order of time, and those that wait for an event are last.
    pub(super) timeline: Vec<Cue>,
    pub(super) measures: Vec<Keyed<Measure>>,
    pub(super) expectations: Vec<Expectation>,
}

impl Scene {
    /// Gives `builder` the parts of the world that cannot be added later.
    pub(super) fn shape(&self, builder: Builder) -> Builder {
        let builder = builder.dt(self.dt).seed(self.seed).space(self.space).ground(self.ground.clone());
        let builder = self.bounds.into_iter().fold(builder, Builder::bounds);
        self.map.clone().into_iter().fold(builder, Builder::map)
    }

    /// Returns the name of every piece of level that it ever has, with that piece's key.
    pub(super) fn piece_keys(&self) -> BTreeMap<String, u64> {
        let put = |cue: &Cue| {
            if let Action::PutLevel(name, _) = &cue.action { Some(name.key.clone()) } else { None }
        };
        let names =
            self.pieces.iter().map(|piece| piece.key.clone()).chain(self.timeline.iter().filter_map(put));
        names.zip(MAIN_PIECE + 1..).collect()
    }

    /// Returns the comment that the file opens with.
    pub fn summary(&self) -> String {
        let comment = self.file.text.lines().map_while(|line| line.strip_prefix("//"));
        comment.map(str::trim).collect::<Vec<_>>().join(" ")
    }

    /// Returns what it was read from.
    pub fn files(&self) -> Vec<Arc<SourceFile>> {
        [self.file.clone()].into_iter().chain(self.map_file.clone()).collect()
    }

    /// Returns the groups that its timeline spawns.
    pub(super) fn later_groups(&self) -> impl Iterator<Item = &Group> {
        self.timeline
            .iter()
            .flat_map(|cue| if let Action::Spawn(groups) = &cue.action { &groups[..] } else { &[] })
    }

    pub fn tags_given(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().chain(self.later_groups()).flat_map(|group| &group.tags).map(String::as_str)
    }

    pub fn tags_counted(&self) -> impl Iterator<Item = &Name> {
        let measured = self.measures.iter().filter_map(|measure| measure.value.agent_filter());
        self.expectations
            .iter()
            .filter_map(Expectation::agent_filter)
            .chain(measured)
            .filter_map(|it| it.tag.as_ref())
    }

    /// Returns how many obstacles and regions it starts with. Their ids count up in the file's order.
    pub fn first_fixtures(&self) -> (u64, u64) {
        (self.obstacles.len() as u64, self.regions.len() as u64)
    }

    /// Returns where the timeline removes the scene's `nth` obstacle or region, if it does and could not without that.
    pub fn cue_that_needs(&self, nth: usize, is_region: bool) -> Option<String> {
        let own = if is_region {
            &self.regions.get(nth)?.key
        } else {
            &self.obstacles.get(nth)?.name.as_ref()?.key
        };
        let is_one_of_many = is_region && self.regions.iter().filter(|region| region.key == *own).count() > 1;
        let needs = |cue: &&Cue| match &cue.action {
            Action::RemoveObstacle(name) => !is_region && name.key == *own,
            Action::RemoveRegion(name) => is_region && name.key == *own,
            _ => false,
        };
        self.timeline.iter().find(needs).filter(|_| !is_one_of_many).map(|cue| cue.place.file_and_line())
    }

    /// Returns each as it is written, with whether it need only be met once.
    pub fn written_expectations(&self) -> impl Iterator<Item = (&str, bool)> {
        self.expectations
            .iter()
            .map(|it| (&self.file.text[it.place.span.clone()], matches!(it.when, When::Once { .. })))
    }

    pub fn measure_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.measures.iter().map(|measure| measure.key.as_str())
    }

    /// Returns the messages that its timeline sends.
    pub fn messages_sent(&self) -> impl Iterator<Item = (&str, Place)> {
        self.timeline.iter().filter_map(|cue| match &cue.action {
            Action::Agents(_, AgentAction::Send(name, _)) => Some((name.key.as_str(), name.place.clone())),
            _ => None,
        })
    }
}
