//! Reads a scene file.

use std::sync::Arc;

use super::ground::{link, region};
use super::groups::{datum, group};
use super::judging::expectation::Expectation;
use super::judging::measure::Measure;
use super::level::LevelReader;
use super::map_file::read_map;
use super::scenery::{bounds, field, obstacle, path};
use super::timeline::Cue;
use super::{Scene, SceneSource};
use crate::pack::{Diagnostic, Diagnostics, Fields, Limits, Node, SourceFile};
use crate::simulation::STEP_LENGTHS;
use crate::space::{Map, Space};

const FIELDS: [&str; 18] = [
    "dt",
    "steps",
    "seed",
    "space",
    "bounds",
    "obstacles",
    "map",
    "level",
    "pieces",
    "regions",
    "links",
    "paths",
    "fields",
    "vars",
    "agents",
    "timeline",
    "measures",
    "expect",
];

/// Reads a scene's fields, going on past those that are wrong.
struct Reader<'a> {
    fields: Fields<'a>,
    found: Diagnostics,
}

impl<'a> Reader<'a> {
    fn optional<T>(&mut self, name: &str, read: impl FnOnce(Node<'a>) -> Result<T, Diagnostic>) -> Option<T> {
        self.found.keep(self.fields.read(name, read)).flatten()
    }

    fn list<T>(&mut self, name: &str, read: impl Fn(Node<'a>) -> Result<T, Diagnostic>) -> Vec<T> {
        let items = self.optional(name, Node::items).unwrap_or_default();
        items.into_iter().filter_map(|item| self.found.keep(read(item))).collect()
    }
}

fn space(node: Node) -> Result<Space, Diagnostic> {
    Ok(if node.variant("a space", &["Plane", "Volume"])? == "Plane" { Space::Plane } else { Space::Volume })
}

fn map(node: Node, source: &SceneSource, limits: &Limits) -> Result<(Map, Arc<SourceFile>), Diagnostic> {
    let blame = |fault: Diagnostic| match fault.line() {
        Some(_) => fault,
        None => node.error(format!("the map `{}`: {}", fault.file(), fault.message())),
    };
    let file = source.sibling(&node.string()?, limits).map_err(blame)?;
    Ok((read_map(&file, limits)?, file))
}

impl SceneSource {
    pub fn read(&self, limits: &Limits) -> Result<Scene, Diagnostics> {
        Scene::read(&self.file(limits)?, self, limits)
    }
}

impl Scene {
    pub fn read(file: &Arc<SourceFile>, source: &SceneSource, limits: &Limits) -> Result<Self, Diagnostics> {
        let mut found = Diagnostics::default();
        let fields = Node::root(file, limits.nesting)?.fields("a scene", &FIELDS, &mut found)?;
        let mut reader = Reader { fields, found };
        let (map, map_file) = reader.optional("map", |node| map(node, source, limits)).unzip();
        let levels = LevelReader::new(source, limits);
        let mut scene = Self {
            source: source.clone(),
            file: file.clone(),
            dt: reader.optional("dt", |node| node.number_in("dt", STEP_LENGTHS)).unwrap_or(1.0 / 60.0),
            steps: reader.optional("steps", Node::count).unwrap_or(600),
            seed: reader.optional("seed", Node::count).unwrap_or(0),
            space: reader.optional("space", space).unwrap_or_default(),
            bounds: reader.optional("bounds", bounds),
            map,
            map_file,
            ground: reader.optional("level", |node| levels.read(node)),
            pieces: reader
                .optional("pieces", |node| node.table(|node| levels.read(node)))
                .unwrap_or_default(),
            regions: reader.list("regions", region),
            links: reader.list("links", link),
            obstacles: reader.list("obstacles", obstacle),
            paths: reader.optional("paths", |node| node.table(path)).unwrap_or_default(),
            fields: reader.optional("fields", |node| node.table(field)).unwrap_or_default(),
            vars: reader.optional("vars", |node| node.table(datum)).unwrap_or_default(),
            groups: reader.list("agents", group),
            timeline: reader.list("timeline", |node| Cue::read(node, &levels)),
            measures: reader.optional("measures", |node| node.table(Measure::read)).unwrap_or_default(),
            expectations: reader.list("expect", Expectation::read),
        };
        if let Some(node) = reader
            .fields
            .get("level")
            .or(reader.fields.get("pieces"))
            .filter(|_| scene.space == Space::Volume)
        {
            reader.found.push(node.error("a `Volume` cannot have a level"));
        }
        scene.timeline.sort_by(|a, b| a.at.total_cmp(&b.at));
        reader.found.keep(scene.check_agent_count(limits.agents));
        reader.found.or(scene)
    }

    fn check_agent_count(&self, limit: usize) -> Result<(), Diagnostic> {
        let mut agents = 0usize;
        for group in self.groups.iter().chain(self.later_groups()) {
            agents = agents.saturating_add(group.count);
            if agents > limit {
                return Err(group.place.error(format!("the scene is over the limit of {limit} agents"), ""));
            }
        }
        Ok(())
    }
}
