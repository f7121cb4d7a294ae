//! Circles on rapier2d that seek the origin, as the benchmark's `zombie` does.
//!
//! Its arguments are the steps to take, and then each circle's x and y. It prints the seconds that the steps took, and
//! then where each circle has ended.

use std::num::ParseFloatError;
use std::time::Instant;

use rapier2d::prelude::*;

/// These are the zombie's, in metres and seconds. Its mass is 1.
const RADIUS: f32 = 0.3;
const MAX_SPEED: f32 = 2.5;
const MAX_ACCELERATION: f32 = 12.0;
const RESPONSE_TIME: f32 = 0.1;

fn main() -> Result<(), ParseFloatError> {
    let numbers: Vec<f32> = std::env::args().skip(1).map(|word| word.parse()).collect::<Result<_, _>>()?;
    let Some((&steps, places)) = numbers.split_first() else { return Ok(()) };
    let mut world = PhysicsWorld { gravity: Vector::ZERO, ..PhysicsWorld::new() };
    let add = |&place: &[f32; 2]| {
        let body = RigidBodyBuilder::dynamic().translation(place.into()).lock_rotations();
        world.insert(body, ColliderBuilder::ball(RADIUS).friction(0.0).mass(1.0)).0
    };
    let circles: Vec<_> = places.as_chunks().0.iter().map(add).collect();
    let (dt, began) = (world.integration_parameters.dt, Instant::now());
    for _ in 0..steps as usize {
        for &circle in &circles {
            let body = &mut world.bodies[circle];
            let wish = -body.translation().normalize_or_zero() * MAX_SPEED;
            let acceleration = ((wish - body.linvel()) / RESPONSE_TIME).clamp_length_max(MAX_ACCELERATION);
            body.set_linvel((body.linvel() + acceleration * dt).clamp_length_max(MAX_SPEED), true);
        }
        world.step();
    }
    println!("{}", began.elapsed().as_secs_f64());
    for place in circles.iter().map(|&circle| world.bodies[circle].translation()) {
        println!("{} {}", place.x, place.y);
    }
    Ok(())
}
