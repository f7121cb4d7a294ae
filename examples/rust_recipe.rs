//! A recipe and a script function written in Rust, used by a pack that is built into the program.
//! `cargo run --example rust_recipe`

use moonsteer::{Desire, Simulation, Vec3};

/// A shipped game would fill these with `include_str!`, or from its own archive.
const PACK: [(&str, &str); 2] = [
    ("behaviours/goat.ron", r#"(script: "goat", params: { "climb.effort": 0.5 })"#),
    (
        "scripts/brains/goat.lua",
        r#"return brain {
          steer = blend { "climb", "separation" },
          think = function(me) me.memory.height = host.height(me.position) end,
        }"#,
    ),
];

const SUMMIT: Vec3 = Vec3::new(6.0, 4.0, 0.0);

fn main() -> Result<(), moonsteer::Error> {
    let mut sim = Simulation::builder()
        .pack_from_memory("goats", PACK)
        .recipe("climb", &[("effort", 1.0.into())], |me| {
            let effort = me.param("effort")?.as_number()? as f32;
            Some(Desire::new((SUMMIT - me.position()).clamp_length_max(me.vehicle().max_speed * effort)))
        })
        .function("height", |arguments| {
            let place = arguments.first().and_then(|value| value.as_vector()).ok_or("give a position")?;
            Ok(Some((100.0 - place.distance_squared(SUMMIT)).into()))
        })
        .build()?;
    let goat = sim.spawn("goat", Vec3::ZERO)?;
    (0..600).for_each(|_| sim.step());
    println!("the goat's height is {:?}", sim.agent(goat)?.memory("height"));
    Ok(())
}
