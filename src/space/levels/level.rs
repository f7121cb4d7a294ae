use std::collections::BTreeSet;

use glam::Vec3;

use super::walkable::Stature;
use crate::motion::is_sane;
use crate::space::axes::Axes;

/// Which axis is up in a level's triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// Most modelling tools export this way. `(x, y, z)` becomes `(x, -z, y)`.
    Y,
    /// Up is z, as in the simulation.
    #[default]
    Z,
}

/// This is one of the meshes that a level's file is made of. Its triangles run up to the first of the next.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::space) struct NamedMesh {
    pub name: String,
    pub first_triangle: usize,
}

impl NamedMesh {
    /// More names than this would bury a message.
    const MOST_LISTED: usize = 20;

    /// Returns names for a user to choose from.
    pub fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
        let names: BTreeSet<_> = names.filter(|name| !name.is_empty()).collect();
        let listed: Vec<_> = names.iter().take(Self::MOST_LISTED).map(|name| format!("`{name}`")).collect();
        match names.len() - listed.len() {
            _ if names.is_empty() => "no names".into(),
            0 => listed.join(", "),
            more => format!("{} and {more} more", listed.join(", ")),
        }
    }
}

/// The triangles of a game's level, from which its walkable ground is found.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    vertices: Vec<Vec3>,
    pub(in crate::space) triangles: Vec<[u32; 3]>,
    /// They are in order. There are none unless it is the whole of a file.
    pub(in crate::space) parts: Vec<NamedMesh>,
    axes: Axes,
    scale: f32,
    pub(super) cell: Option<f32>,
    pub(super) climb: f32,
    pub(super) slope: f32,
    pub(in crate::space) headroom: f32,
    pub(super) baked: bool,
}

impl Level {
    /// These are the default limits.
    pub(crate) const MOST_BYTES: usize = 256 << 20;
    pub(crate) const MOST_TRIANGLES: usize = 2_000_000;

    /// Each triangle is three indices into `vertices`. Either of its sides can be walked on, except
    /// inside a closed mesh whose triangles all face outwards, which is solid. A triangle `[a, b, c]` faces along
    /// `(b - a).cross(c - a)`.
    pub fn new(vertices: impl Into<Vec<Vec3>>, triangles: impl Into<Vec<[u32; 3]>>) -> Self {
        let (vertices, triangles) = (vertices.into(), triangles.into());
        Self {
            vertices,
            triangles,
            parts: Vec::new(),
            axes: Axes::Z_UP,
            scale: 1.0,
            cell: None,
            climb: Stature::USUAL.climb,
            slope: 0.79,
            headroom: Stature::USUAL.headroom,
            baked: false,
        }
    }

    /// Sets which of its axes is up. `Z` by default, and `Y` for a level that was read from a file.
    pub fn up(self, up: Up) -> Self {
        self.axes(if up == Up::Y { Axes::Y_UP } else { Axes::Z_UP })
    }

    /// Sets the game's own coordinates, in place of [`up`](Self::up). They may be left-handed, and scaled.
    pub fn axes(self, axes: Axes) -> Self {
        Self { axes, ..self }
    }

    /// Sets how many metres one of its units is. 1 by default.
    pub fn scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Sets the highest step that a body can take, in metres. 0.5 by default.
    pub fn climb(self, climb: f32) -> Self {
        Self { climb, ..self }
    }

    /// Sets the steepest ground, in radians. 0.79 by default.
    pub fn slope(self, slope: f32) -> Self {
        Self { slope, ..self }
    }

    /// Sets the lowest ceiling that a body can pass under, in metres. 1.8 by default.
    pub fn headroom(self, headroom: f32) -> Self {
        Self { headroom, ..self }
    }

    /// Sets the width of the voxels that walls and steps are found with, in metres. It is an eighteenth of the headroom
    /// by default, which is 0.1. A larger one bakes sooner, and may close narrow doors.
    pub fn cell(self, cell: f32) -> Self {
        Self { cell: Some(cell), ..self }
    }

    /// Says that the triangles are already a navigation mesh, and all of them can be walked on.
    pub fn baked(self, baked: bool) -> Self {
        Self { baked, ..self }
    }

    pub(in crate::space) fn check(&self, most_triangles: usize) -> Result<(), String> {
        let count = self.vertices.len();
        let ranges = [
            ("scale", self.scale, 1e-6, 1e6),
            ("climb", self.climb, 0.0, 100.0),
            ("headroom", self.headroom, 0.01, 100.0),
            ("slope", self.slope, 0.0, 1.571),
            ("cell", self.cell.unwrap_or(self.headroom), self.headroom / 180.0, self.headroom),
        ];
        if let Some((name, value, least, most)) =
            ranges.iter().find(|(_, it, least, most)| !(least..=most).contains(&it))
        {
            let unit = if *name == "slope" { " radians" } else { "" };
            Err(format!("a level's `{name}` must be from {least} to {most}{unit}, not {value}"))
        } else if self.triangles.is_empty() {
            Err("the level has no triangles".into())
        } else if self.triangles.len() > most_triangles {
            Err(format!(
                "the level has {} triangles, and the limit is {most_triangles}",
                self.triangles.len()
            ))
        } else if let Some(index) = self.triangles.iter().flatten().find(|&&index| index as usize >= count) {
            Err(format!("a triangle of the level uses vertex {index}, and there are only {count}"))
        } else if !self.corners().flatten().all(is_sane) {
            Err("a level's points must be finite".into())
        } else {
            Ok(())
        }
    }

    /// Returns each triangle, in the simulation's axes and in metres.
    pub(in crate::space) fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let is_mirrored = self.axes.is_mirrored();
        let place = |index: u32| self.scale * self.axes.to_sim(self.vertices[index as usize]);
        self.triangles
            .iter()
            .map(move |&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }.map(place))
    }

    /// Returns the `up` that it does not have.
    pub(super) fn other_up(&self) -> Up {
        if self.axes.to_sim(Vec3::Y).z > 0.0 { Up::Z } else { Up::Y }
    }
}
