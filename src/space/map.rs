use glam::{DVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Obstacle;

/// A grid of free and blocked cells. Cell `(column, row)` covers x `column..column + 1` and
/// y `row..row + 1`. Everything outside the grid is blocked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub(crate) columns: usize,
    pub(crate) blocked: Vec<bool>,
}

impl Map {
    /// `blocked` goes row by row, from row 0.
    pub fn new(columns: usize, blocked: impl Into<Vec<bool>>) -> Self {
        Self { columns, blocked: blocked.into() }
    }

    pub(crate) fn check(&self, most_cells: usize) -> Result<(), String> {
        let (cells, columns) = (self.blocked.len(), self.columns);
        if cells == 0 || !cells.is_multiple_of(columns) {
            Err(format!("a map's {cells} cells do not fill whole rows of {columns} columns"))
        } else if cells > most_cells {
            Err(format!("the map has {cells} cells, and the limit is {most_cells}"))
        } else {
            Ok(())
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.blocked.len() / self.columns
    }

    pub(crate) fn is_blocked(&self, column: i64, row: i64) -> bool {
        let inside = (0..self.columns as i64).contains(&column) && (0..self.rows() as i64).contains(&row);
        !inside || self.blocked[row as usize * self.columns + column as usize]
    }

    pub(crate) fn blocks(&self, point: DVec2) -> bool {
        self.is_blocked(point.x.floor() as i64, point.y.floor() as i64)
    }

    /// The middle of the free cell nearest to `point`.
    pub(crate) fn nearest_free(&self, point: DVec2) -> Option<DVec2> {
        let size = DVec2::new(self.columns as f64, self.rows() as f64);
        let from = point.clamp(DVec2::ZERO, size - 0.5).as_i64vec2();
        (0..size.max_element() as i64).find_map(|ring| {
            (-ring..=ring)
                .flat_map(|along| [(along, -ring), (along, ring), (-ring, along), (ring, along)])
                .filter(|(x, y)| !self.is_blocked(from.x + x, from.y + y))
                .map(|(x, y)| DVec2::new((from.x + x) as f64, (from.y + y) as f64) + 0.5)
                .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
        })
    }

    /// Each row's unbroken runs of blocked cells, as column, row and length.
    pub(crate) fn blocked_runs(&self) -> Vec<[usize; 3]> {
        let mut runs = Vec::new();
        for (row, cells) in self.blocked.chunks(self.columns).enumerate() {
            let mut column = 0;
            for run in cells.chunk_by(bool::eq) {
                runs.extend(run[0].then_some([column, row, run.len()]));
                column += run.len();
            }
        }
        runs
    }

    /// The borders between free and blocked cells, each as long as it runs straight.
    pub(crate) fn walls(&self) -> Vec<Obstacle> {
        let (columns, rows) = (self.columns as i64, self.rows() as i64);
        let mut walls = Vec::new();
        for (lines, length, level) in [(rows, columns, true), (columns, rows, false)] {
            let place = |line: i64, along: i64| if level { (along, line) } else { (line, along) };
            let blocked = |(column, row)| self.is_blocked(column, row);
            let corner = |(x, y): (i64, i64)| Vec3::new(x as f32, y as f32, 0.0);
            for line in 0..=lines {
                let sides = |along| (blocked(place(line - 1, along)), blocked(place(line, along)));
                let mut start = 0;
                for end in (1..=length).filter(|&end| sides(end) != sides(end - 1)) {
                    let (before, after) = sides(start);
                    if before != after {
                        walls.push(Obstacle::Wall {
                            from: corner(place(line, start)),
                            to: corner(place(line, end)),
                        });
                    }
                    start = end;
                }
            }
        }
        walls
    }
}
