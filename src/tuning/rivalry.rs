//! The search against random search with four times its budget, on shipped scenes.

use std::sync::atomic::AtomicBool;

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use super::aim::Aim;
use super::dial::Dial;
use super::judging::Judging;
use super::search::Search;
use crate::pack::Limits;
use crate::scene::SceneSource;
use crate::simulation::Simulation;

/// Each side's best is judged on 200 seeds that neither saw.
fn compete(scene: &'static str, aim: Aim, seeds: u64, dials: [&str; 6]) {
    let (dials, never) = (dials.map(|dial| dial.parse::<Dial>().unwrap()), AtomicBool::new(false));
    let scenes = vec![SceneSource::BuiltIn(scene).read(&Limits::default()).unwrap()];
    let judging = Judging::new(scenes, aim, &Simulation::builder, &never).unwrap();
    let search = Search {
        judging: &judging,
        dials: &dials,
        budget: 500,
        seeds,
        progress: &|_, _| {},
        tried: Default::default(),
    };
    let ours = search.run().unwrap().values;
    let overhead = 100.0 * judging.overhead();

    let mut random = fastrand::Rng::with_seed(1);
    let guesses: Vec<Vec<_>> =
        (0..2000).map(|_| dials.iter().map(|dial| dial.value_at(random.f64())).collect()).collect();
    let ranks: Vec<_> =
        guesses.par_iter().map(|it| search.score(it, 0..seeds).unwrap().rank(&judging.aim)).collect();
    let (_, theirs) = ranks.iter().zip(&guesses).min_by(|a, b| a.0.total_cmp(b.0)).unwrap();

    let [ours, theirs] =
        [&ours, theirs].map(|values| search.score(values, 1000..1200).unwrap().figure().unwrap().mean);
    println!("{scene}: {ours:.4} against random search's {theirs:.4}, with an overhead of {overhead:.1}%");
    assert!(judging.aim.cost(ours) < judging.aim.cost(theirs));
}

#[test]
#[ignore = "takes a minute, in release"]
fn it_beats_random_search_round_an_obstacle() {
    let dials = [
        "careful.params.avoid_obstacles.look_ahead=0..3",
        "careful.params.avoid_obstacles.padding=0..2",
        "careful.params.avoid_obstacles.lateral=0..3",
        "careful.params.avoid_obstacles.braking=0..3",
        "careful.params.arrive.slow_radius=0..8",
        "careful.vehicle.response_time=0..1",
    ];
    compete("obstacle", Aim::Minimise("time".into()), 1, dials);
}

#[test]
#[ignore = "takes minutes, in release"]
fn it_beats_random_search_in_a_hunt() {
    let dials = [
        "deer.params.panic_radius=1..20",
        "deer.params.calm_radius=1..20",
        "deer.weights.run.separation=0..2",
        "deer.weights.run.alignment=0..3",
        "deer.weights.run.avoid_obstacles=0..2",
        "deer.params.run.avoid_obstacles.look_ahead=0..3",
    ];
    compete("hunt", Aim::Minimise("catches".into()), 3, dials);
}
