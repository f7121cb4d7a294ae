use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::motion::is_sane;

/// A current or a wind: vectors on a grid over the ground, blended smoothly between cell centres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowField {
    pub(crate) origin: Vec3,
    pub(crate) cell: f32,
    pub(crate) columns: usize,
    pub(crate) vectors: Vec<Vec3>,
}

impl FlowField {
    /// `vectors` go row by row from the corner `origin`, x first. Cells are `cell` metres wide.
    pub fn new(origin: Vec3, cell: f32, columns: usize, vectors: impl Into<Vec<Vec3>>) -> Self {
        Self { origin, cell, columns, vectors: vectors.into() }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let (count, columns) = (self.vectors.len(), self.columns);
        if !(self.cell.is_finite() && self.cell > 0.0) {
            Err("a field's `cell` must be above 0".into())
        } else if count == 0 || !count.is_multiple_of(columns) {
            Err(format!("a field's {count} vectors do not fill whole rows of {columns} columns"))
        } else if !self.vectors.iter().chain([&self.origin]).copied().all(is_sane) {
            Err("a field's vectors must be finite".into())
        } else {
            Ok(())
        }
    }

    /// Beyond its edge, the field keeps the edge's value.
    pub(crate) fn sample(&self, position: Vec3) -> Vec3 {
        let last = [self.columns - 1, self.vectors.len() / self.columns - 1];
        let at = ((position - self.origin).truncate() / self.cell - 0.5)
            .clamp(Vec2::ZERO, Vec2::new(last[0] as f32, last[1] as f32));
        let (column, row) = (at.x as usize, at.y as usize);
        let vector =
            |column: usize, row: usize| self.vectors[row.min(last[1]) * self.columns + column.min(last[0])];
        let along = |row| vector(column, row).lerp(vector(column + 1, row), at.x.fract());
        along(row).lerp(along(row + 1), at.y.fract())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_blends_between_cell_centres_and_holds_beyond_its_edge() {
        let field = FlowField::new(Vec3::ZERO, 5.0, 2, [Vec3::X, Vec3::X, Vec3::Y, Vec3::Y]);
        assert_eq!(field.sample(Vec3::new(2.5, 2.5, 0.0)), Vec3::X);
        assert_eq!(field.sample(Vec3::new(5.0, 5.0, 0.0)), Vec3::new(0.5, 0.5, 0.0));
        assert_eq!(field.sample(Vec3::new(-90.0, 900.0, 3.0)), Vec3::Y);
    }
}
