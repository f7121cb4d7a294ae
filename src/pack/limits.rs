use std::time::Duration;

use crate::space::Level;

/// How much a pack, a scene or a script may ask for. The defaults are far above honest use.
///
/// Games in lockstep must use the same limits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// Work in one call to a script. A loop turn or a call is about 1. Senses cost what they
    /// search, and library functions the bytes and items that they touch.
    pub fuel: u64,
    /// Work by all scripts in one step, or `fuel` if that is more. When it runs out, the entry or
    /// hook that spent most is switched off.
    pub step_fuel: u64,
    /// Added to `step_fuel` for each agent.
    pub step_fuel_per_agent: u64,
    /// Each thread's Lua VM may hold this many bytes.
    pub script_memory: usize,
    /// Lua calls inside one another.
    pub call_depth: usize,
    /// A last resort against a call, or all the calls of one pass, being slow without using much
    /// fuel. Unlike fuel, it depends on the machine.
    pub call_time: Duration,
    /// One call may emit this many events.
    pub events: usize,
    /// One call may send this many messages.
    pub messages: usize,
    /// One record may have this many keys. A record is `memory`, an entry's `own`, a team's, `vars` or a value.
    pub record_keys: usize,
    /// One record, event, message or script-made path may have this many bytes of strings and lists.
    pub record_bytes: usize,
    /// Events kept for a host that does not drain them. The oldest go first.
    pub queued_events: usize,
    /// A script may have this many bytes.
    pub script_bytes: usize,
    /// A behaviour file, a scene or a map may have this many bytes.
    pub file_bytes: usize,
    /// Files and folders in a pack.
    pub files: usize,
    /// Depth of stacks, of `require`, of `extends` and of brackets in RON.
    pub nesting: usize,
    /// One brain may have this many entries, counted in every state.
    pub entries: usize,
    /// This many agents may be alive at once.
    pub agents: usize,
    /// This many agents that scripts spawned may be alive at once. Spawns past it are refused.
    pub spawned: usize,
    /// A map may have this many cells.
    pub map_cells: usize,
    /// A level may have this many triangles.
    pub level_triangles: usize,
    /// The file of a scene's level may have this many bytes.
    pub level_bytes: usize,
    /// Route searching in one step, each unit being about one triangle examined. Once it is spent,
    /// the search in hand pauses until the next step.
    pub route_work: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            fuel: 5_000_000,
            step_fuel: 50_000_000,
            step_fuel_per_agent: 1000,
            script_memory: 128 << 20,
            call_depth: 1000,
            call_time: Duration::from_secs(1),
            events: 256,
            messages: 8192,
            record_keys: 256,
            record_bytes: 64 << 10,
            queued_events: 1 << 20,
            script_bytes: 512 << 10,
            file_bytes: 32 << 20,
            files: 10_000,
            nesting: 32,
            entries: 4096,
            agents: 1_000_000,
            spawned: 100_000,
            map_cells: 2048 * 2048,
            level_triangles: Level::MOST_TRIANGLES,
            level_bytes: Level::MOST_BYTES,
            route_work: 35_000,
        }
    }
}
