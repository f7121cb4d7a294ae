use crate::report;
use crate::workloads::median;

/// Reports a game's usual frame on one thread and on two. The plain flock takes `plain` seconds for as many agents.
pub fn report_frames(game: &str, (alone, shared): (&[f64], &[f64]), plain: f64, target: f64) {
    let (alone, shared) = (median(alone), median(shared));
    let detail = format!("{:.1} and {:.1} ms", alone * 1e3, plain * 1e3);
    report(&format!("{game} / plain Rust flock"), alone / plain, 0.0..=target, detail);
    report(&format!("{game}: two threads / one"), alone / shared, 1.6..=f64::MAX, String::new());
}
