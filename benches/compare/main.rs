//! `cargo bench`: moonsteer beside its peers, as ratios within one run.
//!
//! Name sections to run only those, as in `cargo bench -- flocks circle`. It fails if a target is missed.
//! `SCENE=pile` runs only that one of the `flocks`, `games`, `survivors` or `hitches`.

mod big_worlds;
mod games;
mod ground;
mod growth;
mod hitches;
mod peers;
mod rollback;
mod senses;
mod speed;
mod steadiness;
mod whole_games;
mod workloads;

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

static HAS_MISSED: AtomicBool = AtomicBool::new(false);

/// Prints a figure, and whether it is within its target.
fn report(what: &str, figure: f64, target: std::ops::RangeInclusive<f64>, detail: String) {
    let limit = if *target.start() > 0.0 {
        format!("at least {}", target.start())
    } else {
        format!("at most {}", (target.end() * 100.0).round() / 100.0)
    };
    HAS_MISSED.fetch_or(!target.contains(&figure), Ordering::Relaxed);
    println!(
        "{what:<46} {figure:>8.2}  {:<7}{limit:<15} {detail}",
        if target.contains(&figure) { "met" } else { "MISSED" }
    );
}

fn main() -> ExitCode {
    let sections: [(&str, fn()); _] = [
        ("flocks", games::flocks),
        ("games", games::games),
        ("rapier", games::rapier),
        ("circle", speed::circle),
        ("squads", speed::squads),
        ("scale", speed::scale),
        ("threads", speed::threads),
        ("awkward", speed::awkward_worlds),
        ("memory", steadiness::memory),
        ("spikes", steadiness::spikes),
        ("hitches", hitches::hitches),
        ("growth", growth::growth),
        ("rts", whole_games::rts::rts),
        ("recording", whole_games::rts::recording),
        ("survivors", whole_games::survivors::survivors),
        ("open_world", whole_games::open_world::open_world),
        ("baking", big_worlds::baking),
        ("streaming", big_worlds::streaming),
        ("detail", big_worlds::detail),
        ("level", ground::level),
        ("orders", ground::orders),
        ("door", ground::door),
        ("walls", ground::walls),
        ("spots", senses::spots),
        ("sight", senses::sight),
        ("rollback", rollback::rollback),
        ("reload", steadiness::reload),
    ];
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (_, section) in
        sections.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        section();
    }
    if HAS_MISSED.load(Ordering::Relaxed) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
