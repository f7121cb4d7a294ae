//! A physics engine owns the position, and moonsteer only steers. `cargo run --example physics`

use moonsteer::{Axes, Simulation, Vec3};

/// Stands in for an engine's rigid body, in a world where y is up.
struct Body {
    position: Vec3,
    velocity: Vec3,
}

fn main() -> Result<(), moonsteer::Error> {
    let mut sim = Simulation::builder().build()?;
    let id = sim.spawn("arriver", Vec3::ZERO)?;
    sim.set_target(id, Axes::Y_UP.to_sim(Vec3::new(8.0, 0.0, -6.0)))?;

    let mut body = Body { position: Vec3::new(0.0, 3.0, 0.0), velocity: Vec3::ZERO };
    let dt = sim.dt() as f32;
    for _tick in 0..600 {
        sim.set_motion(id, Axes::Y_UP.to_sim(body.position), Axes::Y_UP.to_sim(body.velocity))?;
        sim.step();
        // Take the steered velocity along the ground, and leave falling to the engine.
        body.velocity = Axes::Y_UP.to_game(sim.agent(id)?.velocity()).with_y(body.velocity.y - 9.8 * dt);
        body.position += body.velocity * dt;
        if body.position.y < 0.0 {
            (body.position.y, body.velocity.y) = (0.0, 0.0);
        }
    }
    println!("the body came to rest at {:.1}", body.position);
    Ok(())
}
