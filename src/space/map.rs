use std::ops::Range;

use glam::{DVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Obstacle;
use crate::motion::is_sane;

/// A grid of free and blocked cells. Columns run along x and rows along y, from the corner `origin`.
/// Everything outside the grid is blocked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub(crate) columns: usize,
    pub(crate) blocked: Vec<bool>,
    #[serde(default)]
    pub(crate) origin: Vec2,
    #[serde(default = "one_metre")]
    pub(crate) cell: f32,
}

fn one_metre() -> f32 {
    1.0
}

/// A line between two rows, or between two columns.
#[derive(Clone, Copy)]
pub(super) struct Border {
    is_along_x: bool,
    line: i64,
    /// Only the walls that meet these cells along it are wanted. They are the first and the last.
    span: [i64; 2],
}

impl Border {
    /// Returns those whose walls a change to a rectangle of cells may touch.
    pub fn round(columns: Range<usize>, rows: Range<usize>) -> impl Iterator<Item = Self> + Clone {
        let lines = |is_along_x, across: Range<usize>, along: Range<usize>| {
            let span = [along.start as i64 - 1, along.end as i64];
            (across.start..=across.end).map(move |line| Self { is_along_x, line: line as i64, span })
        };
        lines(true, rows.clone(), columns.clone()).chain(lines(false, columns, rows))
    }
}

impl Map {
    /// `blocked` goes row by row, from row 0.
    pub fn new(columns: usize, blocked: impl Into<Vec<bool>>) -> Self {
        Self { columns, blocked: blocked.into(), origin: Vec2::ZERO, cell: one_metre() }
    }

    /// Sets where the corner of cell (0, 0) is, at its least x and y. The world's origin by default.
    pub fn origin(self, origin: Vec3) -> Self {
        Self { origin: origin.truncate(), ..self }
    }

    /// Sets the side of a cell in metres, from 0.01 to 10,000. 1 by default.
    pub fn cell(self, metres: f32) -> Self {
        Self { cell: metres, ..self }
    }

    /// Returns how many columns and rows it has.
    pub fn size(&self) -> (usize, usize) {
        (self.columns, self.blocked.len().checked_div(self.columns).unwrap_or(0))
    }

    /// Returns whether a cell is blocked, as all outside the grid are.
    pub fn is_blocked(&self, column: usize, row: usize) -> bool {
        self.index_of(column, row).is_none_or(|index| self.blocked[index])
    }

    /// Returns the column and row that `point` is in, unless it is outside the grid.
    pub fn cell_at(&self, point: Vec3) -> Option<(usize, usize)> {
        let place = self.in_cells(point.truncate().as_dvec2());
        let (column, row) = (place.x as usize, place.y as usize);
        self.index_of(column, row).filter(|_| place.cmpge(DVec2::ZERO).all()).map(|_| (column, row))
    }

    /// Returns the middle of a cell.
    pub fn middle_of(&self, column: usize, row: usize) -> Vec3 {
        self.in_metres(DVec2::new(column as f64, row as f64) + 0.5).as_vec2().extend(0.0)
    }

    pub(crate) fn check(&self, most_cells: usize) -> Result<(), String> {
        let (cells, columns) = (self.blocked.len(), self.columns);
        if cells == 0 || !cells.is_multiple_of(columns) {
            Err(format!("a map's {cells} cells do not fill whole rows of {columns} columns"))
        } else if cells > most_cells {
            Err(format!("the map has {cells} cells, and the limit is {most_cells}"))
        } else if !(0.01..=1e4).contains(&self.cell) {
            Err(format!("a map's cells must be from 0.01 to 10000 m wide, not {}", self.cell))
        } else if !is_sane(self.origin.extend(0.0)) || self.origin.abs().max_element() > 1e6 * self.cell {
            // Further out, 32-bit corners would run together.
            Err(format!("a map's origin must be within a million cells of the world's, not {}", self.origin))
        } else {
            Ok(())
        }
    }

    pub(crate) fn index_of(&self, column: usize, row: usize) -> Option<usize> {
        let (columns, rows) = self.size();
        (column < columns && row < rows).then(|| row * columns + column)
    }

    /// Returns whether the two differ only in which cells are blocked.
    pub(super) fn is_grid_of(&self, other: &Self) -> bool {
        (self.size(), self.origin, self.cell) == (other.size(), other.origin, other.cell)
    }

    fn in_cells(&self, point: DVec2) -> DVec2 {
        (point - self.origin.as_dvec2()) / f64::from(self.cell)
    }

    fn in_metres(&self, place: DVec2) -> DVec2 {
        self.origin.as_dvec2() + place * f64::from(self.cell)
    }

    /// Returns the corner of a cell at its least x and y.
    pub(crate) fn corner(&self, column: usize, row: usize) -> Vec2 {
        self.in_metres(DVec2::new(column as f64, row as f64)).as_vec2()
    }

    /// Returns the two far corners of the whole grid.
    pub(crate) fn extent(&self) -> [Vec2; 2] {
        let (columns, rows) = self.size();
        [self.corner(0, 0), self.corner(columns, rows)]
    }

    fn is_blocked_or_outside(&self, column: i64, row: i64) -> bool {
        column < 0 || row < 0 || self.is_blocked(column as usize, row as usize)
    }

    pub(crate) fn blocks(&self, point: DVec2) -> bool {
        let place = self.in_cells(point).floor();
        self.is_blocked_or_outside(place.x as i64, place.y as i64)
    }

    /// Returns the middle of a free cell that has `on_wall` on its edge. Of several, it is the nearest to `point`.
    pub(super) fn free_cell_beside(&self, on_wall: DVec2, point: DVec2) -> Option<DVec2> {
        let corners = [DVec2::ONE, DVec2::ONE.perp(), -DVec2::ONE, -DVec2::ONE.perp()];
        let cells = corners.map(|corner| (self.in_cells(on_wall) + corner / 4.0).floor());
        let free = cells.into_iter().filter(|cell| !self.is_blocked_or_outside(cell.x as i64, cell.y as i64));
        free.map(|cell| self.in_metres(cell + 0.5))
            .min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))
    }

    /// Returns each row's unbroken runs of blocked cells, by their least and greatest corners.
    pub(crate) fn blocked_runs(&self) -> Vec<[Vec2; 2]> {
        let mut runs = Vec::new();
        for (row, cells) in self.blocked.chunks(self.columns).enumerate() {
            let mut column = 0;
            for run in cells.chunk_by(bool::eq) {
                runs.extend(
                    run[0].then(|| [self.corner(column, row), self.corner(column + run.len(), row + 1)]),
                );
                column += run.len();
            }
        }
        runs
    }

    pub(super) fn borders(&self) -> impl Iterator<Item = Border> + use<> {
        Border::round(0..self.columns, 0..self.size().1)
    }

    /// Returns where `border` has a free cell on one side and a blocked one on the other, each stretch as one wall. A
    /// wall's number comes from its place alone, so it does not depend on the order of past edits.
    pub(super) fn walls_on(&self, Border { is_along_x, line, span }: Border) -> Vec<(u64, Obstacle)> {
        let length = if is_along_x { self.columns } else { self.size().1 } as i64;
        let place = |line: i64, along: i64| if is_along_x { (along, line) } else { (line, along) };
        let blocked = |(column, row)| self.is_blocked_or_outside(column, row);
        let corner = |(column, row): (i64, i64)| self.corner(column as usize, row as usize).extend(0.0);
        let sides = |along| (blocked(place(line - 1, along)), blocked(place(line, along)));
        let is_inside_wall =
            |&along: &i64| sides(along) == sides(along - 1) && sides(along).0 != sides(along).1;
        let first = (1..=span[0].max(0)).rev().find(|along| !is_inside_wall(along)).unwrap_or(0);
        let last = (span[1] + 1..length).find(|along| !is_inside_wall(along)).unwrap_or(length);
        let (mut walls, mut start) = (Vec::new(), first);
        for end in (first + 1..=last).filter(|&end| end == last || sides(end) != sides(end - 1)) {
            let (before, after) = sides(start);
            if before != after {
                let number = u64::from(!is_along_x) << 60 | (line * length + start) as u64;
                let (from, to) = (corner(place(line, start)), corner(place(line, end)));
                walls.push((number, Obstacle::Wall { from, to }));
            }
            start = end;
        }
        walls
    }
}
