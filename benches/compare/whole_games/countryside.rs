//! Rolling hills with rocks, round a flat town of 64 two-storey houses.

use moonsteer::{Level, Vec3};

use crate::workloads::at;

/// These are in metres: half of the town's side, a square of terrain, and a house's plot.
pub const TOWN: f32 = 80.0;
const QUAD: f32 = 4.0;
pub const PLOT: f32 = 20.0;
const DOOR_WIDTHS: [f32; 4] = [0.9, 1.0, 1.2, 1.5];

pub fn on_terrain(x: f32, y: f32) -> Vec3 {
    let wildness = ((x.abs().max(y.abs()) - TOWN) / 60.0).clamp(0.0, 1.0);
    let hills = 14.0 * (x / 90.0).sin() * (y / 70.0).cos() + 4.0 * (x / 23.0 + 1.0).sin() * (y / 29.0).sin();
    Vec3::new(x, y, wildness * hills)
}

pub fn house_at(index: usize) -> Vec3 {
    let (column, row) = ((index % 8) as f32, (index / 8) as f32);
    at(column * PLOT + row * 0.037 - 75.0, row * PLOT - 75.0)
}

/// Each four corners are a quad.
#[derive(Default)]
struct Quads(Vec<Vec3>);

impl Quads {
    fn add_box(&mut self, min: Vec3, max: Vec3) {
        for (axis, face) in (0..3).flat_map(|axis| [(axis, min[axis]), (axis, max[axis])]) {
            let (across, up) = [(1, 2), (0, 2), (0, 1)][axis];
            for (first, second) in [(min, min), (max, min), (max, max), (min, max)] {
                let mut corner = Vec3::splat(face);
                (corner[across], corner[up]) = (first[across], second[up]);
                self.0.push(corner);
            }
        }
    }

    /// It is 10 m by 8, with a door in the south wall and stairs along the north one.
    fn add_house(&mut self, corner: Vec3, door: f32) {
        let shell = [
            ([0.0, 0.0, 0.0], [5.0 - door / 2.0, 0.2, 6.0]),
            ([5.0 + door / 2.0, 0.0, 0.0], [10.0, 0.2, 6.0]),
            ([0.0, 0.0, 2.2], [10.0, 0.2, 6.0]),
            ([0.0, 7.8, 0.0], [10.0, 8.0, 6.0]),
            ([0.0, 0.0, 0.0], [0.2, 8.0, 6.0]),
            ([9.8, 0.0, 0.0], [10.0, 8.0, 6.0]),
            ([0.0, 0.0, 2.8], [10.0, 6.0, 3.0]),
            ([7.4, 6.0, 2.8], [10.0, 8.0, 3.0]),
            ([0.0, 0.0, 6.0], [10.0, 8.0, 6.2]),
        ];
        let stair =
            |step: f32| ([2.0 + step * 0.36, 6.0, 0.0], [2.36 + step * 0.36, 7.8, 0.2 * (step + 1.0)]);
        for (min, max) in shell.into_iter().chain((0..15u8).map(f32::from).map(stair)) {
            self.add_box(corner + Vec3::from(min), corner + Vec3::from(max));
        }
    }
}

/// Returns the square of the world that has this least corner and side, which are whole squares of terrain.
pub fn level(corner: Vec3, side: f32) -> Level {
    let (mut quads, offsets) = (Quads::default(), (0..(side / QUAD) as u16).map(|it| f32::from(it) * QUAD));
    for (x, y) in offsets.clone().flat_map(|y| offsets.clone().map(move |x| (corner.x + x, corner.y + y))) {
        quads.0.extend(
            [(x, y), (x + QUAD, y), (x + QUAD, y + QUAD), (x, y + QUAD)].map(|(x, y)| on_terrain(x, y)),
        );
        let has_rock = ((((x as i32 * 7919).wrapping_add((y as i32).wrapping_mul(104729))) as u32)
            .wrapping_mul(2654435761)
            >> 16)
            .is_multiple_of(40);
        if has_rock && x.abs().max(y.abs()) > TOWN + QUAD {
            quads.add_box(on_terrain(x, y) + Vec3::new(1.0, 1.0, -1.0), on_terrain(x, y) + 2.5);
        }
    }
    let is_inside =
        |house: Vec3| house.cmpge(corner).all() && (house + at(10.0, 8.0)).cmple(corner + side).all();
    (0..64)
        .filter(|&index| is_inside(house_at(index)))
        .for_each(|index| quads.add_house(house_at(index), DOOR_WIDTHS[index % 4]));
    let firsts = (0..quads.0.len() as u32).step_by(4);
    Level::new(
        quads.0,
        firsts.flat_map(|it| [[it, it + 1, it + 2], [it, it + 2, it + 3]]).collect::<Vec<_>>(),
    )
}
