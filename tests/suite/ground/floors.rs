//! Which floor a point or a body is on, and what is not ground at all.

use moonsteer::{Level, Simulation, Vec3};

use crate::support::*;

type Quad = [Vec3; 4];

fn level_of(quads: &[Quad]) -> Level {
    let triangles =
        (0..quads.len() as u32).flat_map(|quad| [[0, 1, 2], [0, 2, 3]].map(|it| it.map(|at| 4 * quad + at)));
    Level::new(quads.concat(), triangles.collect::<Vec<_>>())
}

fn floor(half_width: f32, z: f32) -> Quad {
    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| (at(x, y) * half_width).with_z(z))
}

/// A closed box whose sides face outwards.
fn block(half_width: f32, bottom: f32, top: f32) -> Vec<Quad> {
    let (low, high) = (floor(half_width, bottom), floor(half_width, top));
    let sides = (0..4).map(|at| [low[at], low[(at + 1) % 4], high[(at + 1) % 4], high[at]]);
    sides.chain([high]).chain(inside_out(vec![low])).collect()
}

fn inside_out(quads: Vec<Quad>) -> Vec<Quad> {
    quads.into_iter().map(|[a, b, c, d]| [d, c, b, a]).collect()
}

fn on(quads: &[Quad]) -> Simulation {
    traveller(0.3).level(level_of(quads)).build().unwrap()
}

fn spawned_at(sim: &mut Simulation, point: Vec3) -> Vec3 {
    let id = sim.spawn("it", point).unwrap();
    position(sim, id)
}

#[test]
fn a_point_in_the_air_belongs_to_the_floor_under_it_or_a_step_above_it() {
    let mut sim = on(&[floor(12.0, 0.0), floor(6.0, 3.0)]);
    for (z, floor) in [(-2.0, 0.0), (0.9, 0.0), (1.7, 0.0), (2.4, 0.0), (2.6, 3.0), (4.7, 3.0), (7.0, 3.0)] {
        let point = Vec3::new(1.0, 2.0, z);
        assert!(spawned_at(&mut sim, point).distance(point.with_z(floor)) < 0.01, "{z}");
        let route = sim.find_route(Vec3::Z * floor, point, 0.3).unwrap();
        assert!((route.corners[0].z - floor).abs() < 0.01, "{z}");
    }
    let through_the_edge_above = sim.cast(Vec3::new(0.0, 0.0, 2.3), Vec3::new(9.0, 0.0, 2.3), 0.0);
    assert_eq!(through_the_edge_above, None);
    let just_over_the_edge = spawned_at(&mut sim, Vec3::new(6.3, 0.0, 3.0));
    assert!((just_over_the_edge.z - 3.0).abs() < 0.01, "{just_over_the_edge}");
}

#[test]
fn a_point_at_head_height_is_not_drawn_to_a_table_beside_it() {
    let mut sim = on(&[vec![floor(12.0, 0.0)], block(2.0, 0.0, 1.4)].concat());
    let point = Vec3::new(2.4, 0.0, 1.7);
    assert!(spawned_at(&mut sim, point).distance(point.with_z(0.0)) < 0.01);
}

#[test]
fn the_inside_of_a_solid_is_not_ground() {
    let yard = vec![floor(12.0, 0.0)];
    for (name, quads) in [
        ("on a floor", [yard.clone(), block(3.0, 0.0, 4.0)].concat()),
        ("sunk", [yard.clone(), block(3.0, -1.0, 4.0)].concat()),
        ("on a slab", [block(12.0, -3.0, 0.0), block(3.0, 0.0, 4.0)].concat()),
        ("in a room", [inside_out(block(12.0, 0.0, 9.0)), block(3.0, 0.0, 4.0)].concat()),
        ("round another", [yard.clone(), block(3.0, 0.0, 4.0), block(2.9, 2.5, 3.0)].concat()),
    ] {
        let mut sim = on(&quads);
        assert!(!sim.is_free(Vec3::ZERO, 0.3) && sim.is_free(Vec3::Z * 4.0, 0.3), "{name}");
        for point in [Vec3::ZERO, at(1.0, -2.0)] {
            let place = spawned_at(&mut sim, point);
            assert!(place.abs().max_element() > 2.9 && place.z.abs() < 0.01, "{name}: {place}");
        }
    }
}

#[test]
fn a_solid_in_the_very_corner_of_a_room_has_no_ground_inside() {
    let pillar = block(2.0, 0.0, 4.0).into_iter().map(|quad| quad.map(|corner| corner + at(7.0, 7.0)));
    let sim = on(&[inside_out(block(9.0, 0.0, 4.0)), pillar.collect()].concat());
    assert!(!sim.is_free(at(7.0, 7.0), 0.3) && sim.is_free(Vec3::ZERO, 0.3));
}

#[test]
fn a_closed_room_is_ground() {
    let room = inside_out(block(3.0, 0.0, 4.0));
    let both_ways = [room.clone(), block(3.0, 0.0, 4.0)].concat();
    for quads in [room.clone(), [room, block(4.0, -1.0, 5.0)].concat(), both_ways] {
        assert!(
            on(&quads)
                .find_route(at(-2.0, 0.0), at(2.0, 1.0), 0.3)
                .is_some_and(|it| it.corners[0].z.abs() < 0.01)
        );
    }
}

#[test]
fn a_point_inside_a_hill_goes_straight_up() {
    let slope = [at(0.0, -9.0), at(9.0, -9.0).with_z(3.0), at(9.0, 9.0).with_z(3.0), at(0.0, 9.0)];
    assert!(spawned_at(&mut on(&[slope]), at(4.5, 0.0)).distance(Vec3::new(4.5, 0.0, 1.5)) < 0.1);
}

#[test]
fn a_point_goes_up_through_a_wooded_hill_and_through_a_ramp() {
    let slope = [at(-4.0, -9.0), at(8.0, -9.0).with_z(3.0), at(8.0, 9.0).with_z(3.0), at(-4.0, 9.0)];
    let trees = (-3..=3i8).flat_map(|row| {
        block(0.3, 0.0, 9.0)
            .into_iter()
            .map(move |quad| quad.map(|corner| corner + at(0.0, 2.0 * f32::from(row))))
    });
    for (quads, most_aside) in
        [([slope].into_iter().chain(trees).collect(), 0.9), (vec![slope, floor(15.0, 0.0)], 0.1)]
    {
        let mut sim = on(&quads);
        for point in (-2..=3i8).flat_map(|x| (-9..=9i8).map(move |y| at(f32::from(x), f32::from(y)) / 2.0)) {
            let place = spawned_at(&mut sim, point);
            let is_on_slope = (place.z - (place.x + 4.0) / 4.0).abs() < 0.15;
            assert!(is_on_slope && place.with_z(0.0).distance(point) < most_aside, "{point}: {place}");
        }
    }
}

#[test]
fn a_point_inside_a_wall_does_not_go_upstairs() {
    let stairs = [at(-14.0, -2.0), at(-6.0, -2.0).with_z(3.0), at(-6.0, 2.0).with_z(3.0), at(-14.0, 2.0)];
    let mut sim = on(&[vec![floor(20.0, 0.0), floor(6.0, 3.0), stairs], block(0.5, 0.0, 3.0)].concat());
    assert!(sim.find_route(Vec3::X * 9.0, Vec3::Z * 3.0, 0.3).is_some());
    assert!(spawned_at(&mut sim, Vec3::ZERO).z.abs() < 0.01);
}

#[test]
fn a_body_beside_a_ramp_or_a_step_stands_on_its_own_floor() {
    for angle in [0.0, 0.4, 1.1] {
        let turned = |point: Vec3| point.rotate_z(angle);
        let ramp = [at(-10.0, 5.0), at(0.0, 5.0).with_z(3.0), at(0.0, 10.0).with_z(3.0), at(-10.0, 10.0)];
        let quads = [vec![floor(20.0, 0.0), ramp], block(2.0, 0.0, 0.45)].concat();
        let mut sim = on(&quads.into_iter().map(|quad| quad.map(turned)).collect::<Vec<_>>());
        for (x, y) in
            (-48..12i8).flat_map(|x| (-20..48i8).map(move |y| (f32::from(x) / 4.0, f32::from(y) / 4.0)))
        {
            let depth_in_ramp = (x + 10.0).min(-x).min(y - 5.0).min(10.0 - y);
            let depth_in_step = 2.0 - x.abs().max(y.abs());
            let height = match () {
                _ if depth_in_ramp.abs() < 0.5 || depth_in_step.abs() < 0.5 => continue,
                _ if depth_in_ramp > 0.0 => 0.3 * (x + 10.0),
                _ => 0.45 * f32::from(depth_in_step > 0.0),
            };
            let place = spawned_at(&mut sim, turned(Vec3::new(x, y, height)));
            assert!(
                (place.z - height).abs() < 0.12,
                "{angle}: ({x}, {y}) is at {}, and not {height}",
                place.z
            );
        }
    }
}
