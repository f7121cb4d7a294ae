//! The shipped `pedestrian`, against two experiments of Forschungszentrum Jülich. `EXPERIMENTS` is the folder of their rows.

use moonsteer::{Obstacle, Vec3};

use crate::support::*;

/// A result may differ from the measured one by this share.
const TOLERANCE: f32 = 0.15;

fn rows(name: &str) -> Vec<Vec<f32>> {
    let text =
        std::fs::read_to_string(format!("{}/{name}.rows", std::env::var("EXPERIMENTS").unwrap())).unwrap();
    text.lines().map(|line| line.split_whitespace().map(|it| it.parse().unwrap()).collect()).collect()
}

fn assert_near(ours: f32, measured: f32) {
    println!("{ours:.1} s, where people took {measured:.1} s");
    assert!((ours / measured - 1.0).abs() <= TOLERANCE);
}

/// A row is a person's x and y at the start, and the second at which they entered the gap.
fn seconds_to_leave(people: &[Vec<f32>], seed: u64) -> f32 {
    let mut sim = pack(&[]).seed(seed).build().unwrap();
    for side in [-1.0, 1.0] {
        wall(&mut sim, at(2.8 * side, 0.0), at(2.8 * side, 8.0));
        let outline = [(0.4, 0.0), (0.25, -0.15), (0.25, -1.1), (8.0, -1.1), (8.0, 0.0)];
        sim.add_obstacle(Obstacle::Polygon { points: outline.map(|(x, y)| at(x * side, y)).into() }).unwrap();
    }
    let mut random = fastrand::Rng::with_seed(seed);
    for row in people {
        // The rows are rounded to centimetres.
        let id = sim.spawn("pedestrian", at(row[0] + (random.f32() - 0.5) / 100.0, row[1])).unwrap();
        sim.set_target(id, at(0.0, -200.0)).unwrap();
    }
    while sim.time() < 150.0 && sim.agents().any(|agent| agent.position().y > 0.0) {
        run(&mut sim, 0.1);
    }
    println!("seed {seed}: {:.1} s", sim.time());
    sim.time() as f32
}

/// Jams come by chance, so it takes the mean of five runs.
#[test]
#[ignore = "needs the experiments' data"]
fn a_crowd_leaves_through_half_a_metre_as_fast_as_people_did() {
    let people = rows("bottleneck");
    let mean = (0..5).map(|seed| seconds_to_leave(&people, seed)).sum::<f32>() / 5.0;
    assert_near(mean, people.iter().map(|row| row[2]).fold(0.0, f32::max));
}

/// A row is the second at which a person entered, their direction along x, their y, and their seconds over 8 m.
#[test]
#[ignore = "needs the experiments' data"]
fn two_streams_pass_in_a_corridor_as_fast_as_people_did() {
    let (mut sim, people) = (pack(&[]).build().unwrap(), rows("corridor"));
    [0.0, 4.1].into_iter().for_each(|y| _ = wall(&mut sim, at(-40.0, y), at(40.0, y)));
    let (mut coming, mut inside, mut seconds) = (people.iter().peekable(), Vec::new(), Vec::new());
    while sim.time() < 90.0 {
        while let Some(row) = coming.next_if(|row| f64::from(row[0]) <= sim.time()) {
            let start = at(-4.0 * row[1], row[2]);
            let id = sim.spawn("pedestrian", start).unwrap();
            sim.set_motion(id, start, Vec3::X * row[1]).unwrap();
            sim.set_target(id, start.with_x(30.0 * row[1])).unwrap();
            inside.push((id, row));
        }
        run(&mut sim, 0.05);
        let through: Vec<_> =
            inside.extract_if(.., |(id, row)| position(&sim, *id).x * row[1] > 4.0).collect();
        for (id, row) in through {
            seconds.push(sim.time() as f32 - row[0]);
            sim.despawn(id).unwrap();
        }
    }
    assert_eq!(seconds.len(), people.len());
    let count = people.len() as f32;
    assert_near(seconds.iter().sum::<f32>() / count, people.iter().map(|row| row[3]).sum::<f32>() / count);
}
