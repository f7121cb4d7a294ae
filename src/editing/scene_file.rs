//! Saves obstacles and regions into a scene file.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use glam::Vec3;

use super::destination::{check_is_in_packs, check_may_write, folder_in_last_pack, text_of, write_file};
use super::typed::show_value;
use crate::agents::Value;
use crate::pack::{Diagnostic, Diagnostics, Limits, Node, SourceFile};
use crate::scene::{Scene, SceneSource, Stage};
use crate::simulation::Simulation;
use crate::space::{Heights, Obstacle, ObstacleId, ObstacleOptions, Region, RegionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FixtureId {
    Obstacle(ObstacleId),
    Region(RegionId),
}

/// An obstacle or a region.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fixture {
    Obstacle(Obstacle, ObstacleOptions),
    Region(Region),
}

fn written(point: Vec3) -> String {
    Value::Vector(point + 0.0).to_string()
}

impl Fixture {
    /// Returns its points, in the order of a file's fields.
    pub fn points_mut(&mut self) -> Vec<&mut Vec3> {
        match self {
            Self::Obstacle(Obstacle::Circle { centre, .. }, _) => vec![centre],
            Self::Obstacle(Obstacle::Wall { from, to }, _) => vec![from, to],
            Self::Obstacle(Obstacle::Polygon { points }, _) | Self::Region(Region { points, .. }) => {
                points.iter_mut().collect()
            }
        }
    }

    /// Writes a fixture that the inspector has made, which is therefore no gate.
    fn as_ron(&self) -> String {
        let list = |points: &[Vec3]| points.iter().copied().map(written).collect::<Vec<_>>().join(", ");
        let floors = |heights: Option<Heights>| {
            heights.map_or(String::new(), |it| format!(", heights: ({}, {})", it.low, it.high))
        };
        match self {
            Self::Obstacle(shape, ObstacleOptions { heights, .. }) => match shape {
                Obstacle::Circle { centre, radius } => {
                    format!("Circle(centre: {}, radius: {radius}{})", written(*centre), floors(*heights))
                }
                Obstacle::Wall { from, to } => {
                    format!("Wall(from: {}, to: {}{})", written(*from), written(*to), floors(*heights))
                }
                Obstacle::Polygon { points } => {
                    format!("Polygon(points: [{}]{})", list(points), floors(*heights))
                }
            },
            Self::Region(Region { name, points, cost, speed, heights }) => {
                let [name, cost, speed] =
                    [Value::Text(name.clone()), (*cost).into(), (*speed).into()].map(|it| show_value(&it));
                format!(
                    "(name: {name}, points: [{}], cost: {cost}, speed: {speed}{})",
                    list(points),
                    floors(*heights)
                )
            }
        }
    }
}

type Splice = (Range<usize>, String);

fn field<'a>(node: Node<'a>, name: &str) -> Result<Option<Node<'a>>, Diagnostic> {
    Ok(node.entries()?.into_iter().find(|entry| entry.key == name).map(|entry| entry.value))
}

/// Rewrites only the points of `item`.
fn moving(item: Node, mut moved: Fixture) -> Result<Vec<Splice>, Diagnostic> {
    let mut places = Vec::new();
    for name in ["centre", "from", "to"] {
        places.extend(field(item, name)?);
    }
    places.extend(field(item, "points")?.map(Node::items).transpose()?.unwrap_or_default());
    Ok(places
        .into_iter()
        .zip(moved.points_mut())
        .map(|(node, point)| (node.place().span, written(*point)))
        .collect())
}

/// Returns where the comma after `end` is, if there is one. Comments may come first.
fn comma_after(text: &str, end: usize) -> Option<usize> {
    let mut rest = text[end..].trim_start();
    while let Some(closing) =
        [("//", "\n"), ("/*", "*/")].iter().find(|it| rest.starts_with(it.0)).map(|it| it.1)
    {
        rest = rest.split_once(closing)?.1.trim_start();
    }
    rest.starts_with(',').then_some(text.len() - rest.len())
}

/// Takes out an item and its comma, and its line if nothing else but a comment is on that.
fn removing(text: &str, Range { start, end }: Range<usize>) -> Vec<Splice> {
    let comma = comma_after(text, end);
    let Some(comma) = comma.filter(|&comma| !text[end..comma].trim().is_empty()) else {
        let end = comma.map_or(end, |comma| comma + 1);
        let (before, after) =
            (text[..start].trim_end_matches([' ', '\t']), text[end..].trim_start_matches([' ', '\t']));
        let past_comment =
            after.find('\n').filter(|_| after.starts_with("//")).map_or(after, |end| &after[end..]);
        let next_line =
            past_comment.trim_start_matches('\r').strip_prefix('\n').filter(|_| before.ends_with('\n'));
        let span =
            next_line.map_or(start..text.len() - after.len(), |next| before.len()..text.len() - next.len());
        return vec![(span, String::new())];
    };
    vec![(start..end, String::new()), (comma..comma + 1, String::new())]
}

/// Puts `new` last inside `brackets`, whose last value ends at `last`, in the file's own layout.
fn appending(text: &str, brackets: Range<usize>, last: Option<usize>, new: &[String]) -> Vec<Splice> {
    let (closing, inside) = (brackets.end - 1, &text[brackets.start + 1..brackets.end - 1]);
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let comma = last.filter(|&last| comma_after(text, last).is_none()).map(|last| (last..last, ",".into()));
    let added = match inside.trim_end_matches([' ', '\t']).strip_suffix('\n') {
        Some(lines) => {
            let (start, own_indent) = (brackets.start + lines.len() + 2, &inside[lines.len() + 1..]);
            let step = if text.contains("\n\t") { "\t" } else { "    " };
            (start..start, new.iter().map(|item| format!("{own_indent}{step}{item},{line_end}")).collect())
        }
        None => (closing..closing, format!("{}{}", if last.is_some() { " " } else { "" }, new.join(", "))),
    };
    comma.into_iter().chain([added]).collect()
}

/// `text` with the splices that `find` finds in it.
fn spliced(
    name: &str,
    text: &str,
    find: impl FnOnce(Node, &str) -> Result<Vec<Splice>, Diagnostic>,
) -> Result<String, Diagnostic> {
    let file = SourceFile::from_text(name, text);
    let mut splices = find(Node::root(&file, Limits::default().nesting)?, &file.text)?;
    let (mark, mut text) = (text.len() - text.trim_start_matches('\u{feff}').len(), text.to_owned());
    splices.sort_by_key(|(span, _)| span.start);
    splices.iter().rev().for_each(|(span, new)| text.replace_range(span.start + mark..span.end + mark, new));
    Ok(text)
}

/// `changes` are by index in the list `key`, and those past its end are new. `None` removes one.
fn with_list_changed(
    name: &str,
    text: &str,
    key: &str,
    changes: &[(u64, Option<&Fixture>)],
) -> Result<String, Diagnostic> {
    let mut new = Vec::new();
    let text = spliced(name, text, |root, text| {
        let (items, mut splices) =
            (field(root, key)?.map(Node::items).transpose()?.unwrap_or_default(), Vec::new());
        for &(index, fixture) in changes {
            match (items.get(index as usize), fixture) {
                (Some(&item), Some(moved)) => splices.extend(moving(item, moved.clone())?),
                (Some(item), None) => splices.extend(removing(text, item.place().span)),
                (None, added) => new.extend(added.map(Fixture::as_ron)),
            }
        }
        Ok(splices)
    })?;
    spliced(name, &text, |root, text| {
        let end = |node: &Node| node.place().span.end;
        Ok(match field(root, key)? {
            _ if new.is_empty() => Vec::new(),
            Some(list) => appending(text, list.brackets().place().span, list.items()?.last().map(end), &new),
            None => {
                let last = root.entries()?.last().map(|entry| end(&entry.value));
                appending(text, root.brackets().place().span, last, &[format!("{key}: [{}]", new.join(", "))])
            }
        })
    })
}

/// The scene that is playing stays as it was opened while a script is broken, though its file is saved again and again.
#[derive(Clone)]
pub(crate) struct SceneTexts {
    opened: String,
    written: String,
}

/// A scene's file as it would be with some changes, which has been checked to open.
pub(crate) struct SceneDraft {
    path: PathBuf,
    pub texts: SceneTexts,
    /// The map or level that a built-in scene's copy needs beside it.
    siblings: Vec<(PathBuf, &'static [u8])>,
}

impl SceneDraft {
    /// A built-in scene gets a copy in the last pack. `earlier` is from its last save, if it has not been opened again since.
    pub fn new(
        scene: &Scene,
        changes: &BTreeMap<FixtureId, Option<Fixture>>,
        earlier: Option<&SceneTexts>,
        simulation: &Simulation,
    ) -> Result<Self, String> {
        let path = match &scene.source {
            SceneSource::File(path) => path.clone(),
            other => {
                let path = folder_in_last_pack(simulation, "scenes")?.join(format!("{}.ron", other.name()));
                check_is_in_packs(simulation, &path).map(|()| path)?
            }
        };
        check_may_write(&path)?;
        let name = SourceFile::name_of(&path);
        let text = text_of(&path)?.unwrap_or_else(|| scene.file.text.clone());
        let text = earlier.filter(|it| it.written == text).map_or(text, |it| it.opened.clone());
        if SourceFile::from_text(&name, &text).text != scene.file.text {
            return Err(format!("{name} has been edited meanwhile, so it is not written."));
        }
        let (mut obstacles, mut regions) = (Vec::new(), Vec::new());
        for (id, fixture) in changes {
            match id {
                FixtureId::Obstacle(id) => obstacles.push((id.0, fixture.as_ref())),
                FixtureId::Region(id) => regions.push((id.0, fixture.as_ref())),
            }
        }
        let siblings = scene.source.built_in_siblings(&text).into_iter();
        let mut siblings: Vec<_> = siblings.map(|(name, bytes)| (path.with_file_name(name), bytes)).collect();
        siblings.retain(|(path, _)| path.symlink_metadata().is_err());
        let draft = || {
            let text = with_list_changed(&name, &text, "obstacles", &obstacles)?;
            let text = with_list_changed(&name, &text, "regions", &regions)?;
            let source =
                if siblings.is_empty() { SceneSource::File(path.clone()) } else { scene.source.clone() };
            Stage::check(
                &Scene::read(&SourceFile::from_text(&name, &text), &source, &Limits::default())?,
                simulation,
            )?;
            Ok::<_, Diagnostics>(text)
        };
        let cause =
            |faults: Diagnostics| faults.first().map_or(String::new(), |fault| fault.message().into());
        let written = draft()
            .map_err(|faults| format!("Nothing is saved, as {name} would not open: {}.", cause(faults)))?;
        Ok(Self { path, texts: SceneTexts { opened: text, written }, siblings })
    }

    /// It returns the file's name.
    pub fn write(&self) -> Result<String, String> {
        let name = SourceFile::name_of(&self.path);
        let siblings = self.siblings.iter().map(|(path, bytes)| (path, *bytes));
        for (path, bytes) in siblings.chain([(&self.path, self.texts.written.as_bytes())]) {
            write_file(path, bytes)
                .map_err(|error| format!("Cannot write {}: {error}.", SourceFile::name_of(path)))?;
        }
        Ok(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(text: &str, changes: &[(u64, bool)]) -> String {
        let post = Fixture::Obstacle(
            Obstacle::Circle { centre: Vec3::new(7.0, 0.1, 0.0), radius: 2.0 },
            Default::default(),
        );
        let changes: Vec<_> =
            changes.iter().map(|&(index, stands)| (index, stands.then_some(&post))).collect();
        with_list_changed("s.ron", text, "obstacles", &changes)
            .unwrap()
            .replace("Circle(centre: (7, 0.1), radius: 2)", "NEW")
    }

    #[test]
    fn comments_and_layout_outlast_every_kind_of_change() {
        let text = "\u{feff}(\r\n\tobstacles: [ // é\r\n\t\tCircle(radius: 1, /* a */ centre: (0, 0)), // b\r\n\t\tWall(),\r\n\t\tWall() // c\r\n\t],\r\n)";
        assert_eq!(changed(text, &[(0, true)]), text.replace("(0, 0)", "(7, 0.1)"));
        assert!(!changed(text, &[(0, false)]).contains("// b"));
        assert_eq!(changed(text, &[(1, false)]), text.replace("\t\tWall(),\r\n", ""));
        assert_eq!(
            changed(text, &[(9, true)]),
            text.replace("Wall() // c\r\n", "Wall(), // c\r\n\t\tNEW,\r\n")
        );
        assert_eq!(
            changed("(obstacles: [A() /* , */ , B()])", &[(0, false), (1, false), (2, true)]),
            "(obstacles: [ /* , */  NEW])"
        );
        assert_eq!(changed("(obstacles: [A(), B()])", &[(0, false), (2, true)]), "(obstacles: [B(), NEW])");
        assert_eq!(changed("(steps: 1)", &[(0, true)]), "(steps: 1, obstacles: [NEW])");
        assert_eq!(
            changed("(\n    steps: 1, // d\n)", &[(0, true)]),
            "(\n    steps: 1, // d\n    obstacles: [NEW],\n)"
        );
        assert_eq!(changed("()", &[(0, true)]), "(obstacles: [NEW])");
    }
}
