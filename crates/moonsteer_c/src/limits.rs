//! How much a pack, a scene or a script may ask for.

use std::time::Duration;

use crate::status::{Fault, Outcome, Status, answer};

/// Start from `moonsteer_default_limits`. docs/limits.md says what each means.
#[repr(C)]
pub struct Limits {
    fuel: u64,
    step_fuel: u64,
    step_fuel_per_agent: u64,
    /// Seconds.
    call_time: f64,
    script_memory: usize,
    call_depth: usize,
    events: usize,
    messages: usize,
    record_keys: usize,
    record_bytes: usize,
    queued_events: usize,
    script_bytes: usize,
    file_bytes: usize,
    files: usize,
    nesting: usize,
    entries: usize,
    agents: usize,
    spawned: usize,
    map_cells: usize,
    level_triangles: usize,
    level_bytes: usize,
    route_work: usize,
}

macro_rules! convert_limits {
    ($($count:ident),*) => {
        impl Limits {
            fn of(limits: &moonsteer::Limits) -> Self {
                Self { call_time: limits.call_time.as_secs_f64(), $($count: limits.$count),* }
            }

            pub(crate) fn read(&self) -> Outcome<moonsteer::Limits> {
                let mut limits = moonsteer::Limits::default();
                limits.call_time = Duration::try_from_secs_f64(self.call_time)
                    .map_err(|_| Fault::new(Status::Invalid, "`call_time` must be 0 seconds or more"))?;
                $(limits.$count = self.$count;)*
                Ok(limits)
            }
        }
    };
}

convert_limits! {
    fuel, step_fuel, step_fuel_per_agent, script_memory, call_depth, events, messages, record_keys, record_bytes,
    queued_events, script_bytes, file_bytes, files, nesting, entries, agents, spawned, map_cells, level_triangles,
    level_bytes, route_work
}

/// They are far above honest use.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_default_limits(out: Option<&mut Limits>) -> Status {
    answer(out, |_| Ok(Limits::of(&moonsteer::Limits::default())))
}
