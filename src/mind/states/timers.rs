//! Ends the states whose `lasts` has run out.

use super::state_change::end;
use crate::agents::Timer;
use crate::mind::caller::Caller;
use crate::mind::failure::Failure;
use crate::mind::runner::Runner;
use crate::program::Quantity;

/// This many states may end for one agent in one step, besides one for each that its brain has.
const SPARE_ENDINGS: usize = 64;
/// Each ending costs this much fuel.
const ENDING: u64 = 40;

/// A state that lasts no time ends at once, so one step may pass through several.
pub(crate) fn run_timers(caller: &mut Caller<impl Runner>) {
    let world = caller.turn.world;
    let most = SPARE_ENDINGS + world.program.behaviour(caller.turn.agent().behaviour()).roles.len();
    for endings in 0.. {
        let Some((depth, site)) = outermost_expired(caller) else { return };
        if endings == most {
            let message =
                format!("states that last no time go round in a loop, past the limit of {most} in one step");
            return caller.fail(site, Failure::over_limit(message));
        }
        caller.spend(site, ENDING);
        end(caller, depth);
    }
}

/// Returns its depth, and the site of its `lasts`.
fn outermost_expired(caller: &mut Caller<impl Runner>) -> Option<(usize, usize)> {
    let world = caller.turn.world;
    for (depth, &role) in caller.turn.role().chain.iter().enumerate().skip(1) {
        if let Some(lasts) = &world.program.role(role).lasts
            && caller.may_run(lasts.site())
            && let Some(length) = length_of_stay(caller, depth - 1, lasts)
            && caller.turn.mind().stays[depth - 1].left(length, world.step) == 0
        {
            return Some((depth, lasts.site()));
        }
    }
    None
}

/// A function is asked once for each stay, or until it answers without an error.
fn length_of_stay(caller: &mut Caller<impl Runner>, stay: usize, lasts: &Quantity) -> Option<u32> {
    let dt = caller.turn.world.dt;
    lasts.length_of(&caller.turn.mind().stays[stay], dt).or_else(|| {
        let length = caller.evaluate(lasts)?.map_or(Timer::FOR_EVER, |seconds| Timer::steps_in(seconds, dt));
        let timer = &mut caller.turn.mind_mut().stays[stay];
        *timer = timer.with_drawn(Some(length));
        Some(length)
    })
}
