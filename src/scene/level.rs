//! The parts of a scene file that name a level, or a piece of one.

use std::cell::RefCell;
use std::path::Path;

use super::SceneSource;
use crate::pack::{Diagnostic, Limits, Node};
use crate::space::{BakedLevel, Level, LevelFault, Up};

const FIELDS: [&str; 10] =
    ["file", "at", "node", "up", "scale", "climb", "slope", "headroom", "cell", "baked"];

/// Reads one scene's levels. A level that is used again, perhaps in another place, is baked only once.
pub(super) struct LevelReader<'a> {
    source: &'a SceneSource,
    limits: &'a Limits,
    known: RefCell<Vec<(Level, BakedLevel)>>,
}

impl<'a> LevelReader<'a> {
    pub fn new(source: &'a SceneSource, limits: &'a Limits) -> Self {
        Self { source, limits, known: RefCell::default() }
    }

    pub fn read(&self, node: Node) -> Result<BakedLevel, Diagnostic> {
        let (fields, limits) = (node.record("a level", &FIELDS)?, self.limits);
        let is_z_up = fields.read("up", |node| node.variant("an axis", &["Y", "Z"]))? == Some("Z");
        let file = fields.need("file")?;
        let name = file.string()?;
        let blame = |LevelFault { line, cause }| {
            let line = line.map_or(String::new(), |line| format!(", line {line}"));
            file.error(format!("the level `{name}`{line}: {cause}"))
        };
        let path = Path::new(&name);
        let bytes =
            self.source.sibling_bytes(path, limits.level_bytes).map_err(|cause| blame(cause.into()))?;
        let baked = if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ground")) {
            if let Some((key, node)) = FIELDS[2..].iter().find_map(|key| Some((key, fields.get(key)?))) {
                return Err(
                    node.error(format!("`{name}` is already baked, so give `{key}` to `moonsteer bake`"))
                );
            }
            BakedLevel::decode(&bytes).map_err(|cause| blame(cause.into()))?
        } else {
            let neighbour =
                |other: &str| self.source.sibling_bytes(&path.with_file_name(other), limits.level_bytes);
            let part = fields.read("node", Node::string)?;
            let mut level = Level::parse(path, &bytes, part.as_deref(), &neighbour, limits.level_triangles)
                .map_err(blame)?;
            type Setter = fn(Level, f32) -> Level;
            let numbers: [(_, Setter); _] = [
                ("scale", Level::scale),
                ("climb", Level::climb),
                ("slope", Level::slope),
                ("headroom", Level::headroom),
                ("cell", Level::cell),
            ];
            for (key, set) in numbers {
                if let Some(number) = fields.read(key, Node::number)? {
                    level = set(level, number as f32);
                }
            }
            level = level
                .up(if is_z_up { Up::Z } else { Up::Y })
                .baked(fields.read("baked", Node::boolean)? == Some(true));
            self.bake(level).map_err(|cause| node.error(cause))?
        };
        let Some(at) = fields.get("at") else { return Ok(baked) };
        baked.moved(at.vector()?).ok_or_else(|| at.error("that is too far out for a level"))
    }

    fn bake(&self, level: Level) -> Result<BakedLevel, String> {
        if let Some((_, baked)) = self.known.borrow().iter().find(|(known, _)| *known == level) {
            return Ok(baked.clone());
        }
        let baked = level.bake_within(self.limits.level_triangles, &|_, _| {})?;
        self.known.borrow_mut().push((level, baked.clone()));
        Ok(baked)
    }
}
