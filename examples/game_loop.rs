//! A pixel game's loop, with a player whom the agents sense. `cargo run --example game_loop`

use moonsteer::{Axes, Event, Simulation, Vec3};

/// The game counts in pixels, with y down the screen.
const SCREEN: Axes = Axes::Y_DOWN.scaled(32.0);

fn main() -> Result<(), moonsteer::Error> {
    let mut sim = Simulation::builder().seed(1).build()?;
    let guard = sim.spawn("guard", SCREEN.to_sim(Vec3::new(100.0, 200.0, 0.0)))?;
    // A behaviour with no script is moved by the game.
    let player = sim.spawn("player", Vec3::ZERO)?;

    let (mut position, velocity) = (Vec3::new(600.0, 180.0, 0.0), Vec3::new(-90.0, 0.0, 0.0));
    for _frame in 0..144 * 4 {
        let frame_seconds = 1.0 / 144.0;
        position += velocity * frame_seconds;
        sim.set_motion(player, SCREEN.to_sim(position), SCREEN.to_sim(velocity))?;
        sim.advance(frame_seconds);
        for event in sim.drain_events() {
            match event {
                Event::StateChanged { agent, to, .. } => {
                    println!("{:.2} s: agent {agent} begins to {to}", sim.time())
                }
                Event::ScriptError { diagnostic, .. } => eprintln!("{diagnostic}"),
                _ => {}
            }
        }
    }
    println!("draw the guard at pixel {:.0}", SCREEN.to_game(sim.agent(guard)?.pose().position));
    Ok(())
}
