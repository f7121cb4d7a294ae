//! The grid of free and blocked cells. Each call is an error in a world with no map.

use crate::boundary::arguments::Vec3;
use crate::simulation::{Simulation, ask, change};
use crate::status::{Fault, Outcome, Status};

#[repr(C)]
pub struct MapSize {
    columns: usize,
    rows: usize,
}

#[repr(C)]
pub struct Cell {
    column: usize,
    row: usize,
}

fn map_of(sim: &moonsteer::Simulation) -> Outcome<&moonsteer::Map> {
    sim.map().ok_or_else(|| Fault::new(Status::Invalid, "the world has no map"))
}

/// Blocks or frees one cell of the map.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_cell(
    sim: Option<&Simulation>,
    column: usize,
    row: usize,
    is_blocked: bool,
) -> Status {
    change(sim, |sim| Ok(sim.set_cell(column, row, is_blocked)?))
}

/// Does the same to a rectangle of so many `columns` and `rows`, which begins at that cell.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_cells(
    sim: Option<&Simulation>,
    column: usize,
    row: usize,
    columns: usize,
    rows: usize,
    is_blocked: bool,
) -> Status {
    change(sim, |sim| Ok(sim.set_cells(column, row, columns, rows, is_blocked)?))
}

/// How many columns and rows the map has.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_map_size(sim: Option<&Simulation>, out: Option<&mut MapSize>) -> Status {
    ask(sim, out, |sim, _| {
        let (columns, rows) = map_of(sim)?.size();
        Ok(MapSize { columns, rows })
    })
}

/// Whether a cell is blocked, as all outside the grid are.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_map_is_blocked(
    sim: Option<&Simulation>,
    column: usize,
    row: usize,
    out: Option<&mut bool>,
) -> Status {
    ask(sim, out, |sim, _| Ok(map_of(sim)?.is_blocked(column, row)))
}

/// The cell that `point` is in, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_map_cell_at(
    sim: Option<&Simulation>,
    point: Vec3,
    out: Option<&mut *const Cell>,
) -> Status {
    ask(sim, out, |sim, loan| {
        Ok(loan.optional(map_of(sim)?.cell_at(point.into()).map(|(column, row)| Cell { column, row })))
    })
}

/// The middle of a cell.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_map_middle_of(
    sim: Option<&Simulation>,
    column: usize,
    row: usize,
    out: Option<&mut Vec3>,
) -> Status {
    ask(sim, out, |sim, _| Ok(map_of(sim)?.middle_of(column, row).into()))
}
