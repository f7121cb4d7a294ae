//! The steering pass: sorts a batch into those that steer together, alone or not at all.

use super::kept_wish::{keep_wish, kept_wish, steering_period};
use super::stack_run::{StackRun, SteeringGroup};
use crate::lanes::{Column, LaneSet, Lone, Mask, Page, Values};
use crate::mind::caller::Caller;
use crate::mind::runner::Runner;
use crate::mind::turn::Turn;
use crate::motion::{Drives, excess};
use crate::program::Entry;

/// What steering needs of a batch's agents, read in one go.
struct SteeringBatch {
    /// These are all the lanes that have a script.
    everyone: SteeringGroup<Mask>,
    /// These lanes also have a `steer_interval`.
    seldom: Mask,
}

impl SteeringBatch {
    fn of(turn: &Turn, lanes: Mask) -> Self {
        let (world, dt) = (turn.world, turn.world.dt as f32);
        let (mut page, [mut unscripted, mut striding, mut individuals]) = (Page::default(), [Mask::NONE; 3]);
        let (roles, mut seldom) = (page.lanes_mut(), Mask::NONE);
        let drives = Drives::gather(lanes, dt, |lane| {
            let agent = turn.agent_in(lane);
            let summary = agent.summary();
            roles.set(lane, summary.role);
            if !summary.is_scripted {
                unscripted.insert(lane);
            }
            if !world.has_turn(agent) {
                striding.insert(lane);
            }
            if summary.is_individual && !agent.own_values().is_empty() {
                individuals.insert(lane);
            }
            if steering_period(world, agent).is_some() {
                seldom.insert(lane);
            }
            (agent.drive(dt), agent.velocity())
        });
        let lanes = lanes - unscripted - striding;
        let roles =
            Column::Each(page).condensed(lanes).map_each(lanes, |role| world.program.role(role).steered_by);
        Self {
            seldom: seldom & lanes,
            everyone: SteeringGroup { lanes, roles, drives, individuals, keeps_wishes: true },
        }
    }

    #[inline]
    fn steering_group<L: LaneSet>(&self, lanes: L) -> SteeringGroup<L> {
        let SteeringGroup { roles, drives, individuals, .. } = &self.everyone;
        SteeringGroup {
            lanes,
            roles: lanes.pick(roles),
            drives: drives.pick(lanes),
            individuals: lanes.within(*individuals),
            keeps_wishes: !lanes.within(self.seldom).is_empty(),
        }
    }
}

pub(crate) fn steer(caller: &mut Caller<impl Runner>) {
    let unsteady = spare_the_steady(caller);
    let (batch, program) = (SteeringBatch::of(caller.turn, unsteady), caller.turn.world.program);
    // One that keeps its wish between steerings goes by the clock.
    caller.turn.output.steadiness.unsteady(batch.seldom);
    let resting = if caller.turn.world.is_rehearsal {
        Mask::NONE
    } else {
        follow_kept_wishes(caller.turn, batch.seldom)
    };
    let (mut alone, roles) = (batch.everyone.lanes - resting, &batch.everyone.roles);
    for (_, lanes) in roles.map_each(alone, |role| program.role(role).kin).groups(caller.companions(alone)) {
        let role = roles.get(lanes.lowest().unwrap_or_default());
        // An agent's own calls share its views and its search, so it keeps them together where it can.
        let mut hooks = program.role(role).entries.iter().flat_map(Entry::hooks);
        if hooks.any(|hook| caller.calls_together(hook, lanes)) {
            let mut steering_group = batch.steering_group(lanes);
            if roles.test(lanes, |other| other != role).is_empty() {
                steering_group.roles = Column::Same(role);
            }
            steer_group(caller, &steering_group);
            alone -= lanes;
        }
    }
    for lane in alone {
        steer_group(caller, &batch.steering_group(Lone::new(lane)));
    }
}

/// Returns the lanes that are left.
fn spare_the_steady(caller: &mut Caller<impl Runner>) -> Mask {
    let (lanes, first, world) = (caller.turn.lanes(), caller.turn.rank_in(0), caller.turn.world);
    if !world.senses.census.has_standers {
        return lanes;
    }
    // One that is about to wrap will seem not to have moved.
    let (bodies, terrain) = (caller.turn.bodies(), world.terrain);
    let mut may_be_spared = caller.companions(lanes);
    if terrain.bounds.is_some() {
        may_be_spared = may_be_spared.filter(|lane| terrain.is_in_bounds(bodies[lane].position));
    }
    let output = &mut *caller.turn.output;
    let (spared, fuel) =
        output.steadiness.begin(|lane| world.agent(first + lane as u32), (lanes, may_be_spared), world.step);
    output.fuel += fuel;
    lanes - spared
}

fn steer_group<L: LaneSet>(caller: &mut Caller<impl Runner>, steering_group: &SteeringGroup<L>) {
    if !caller.turn.output.is_halted() {
        let (accelerations, excesses) = StackRun::new(caller, steering_group).run_all();
        // Adding zero makes the two zeros one, so that a steady agent's is the same as if its stack had run.
        let accelerations = accelerations.map(steering_group.lanes, |acceleration| acceleration + 0.0);
        let output = &mut *caller.turn.output;
        let (all_accelerations, all_excesses) =
            (output.accelerations.as_mut_slice(), output.excesses.as_mut_slice());
        steering_group.lanes.for_each(|lane| {
            (all_accelerations[lane], all_excesses[lane]) = (accelerations.get(lane), excesses.get(lane));
        });
        if steering_group.keeps_wishes {
            steering_group.lanes.for_each(|lane| {
                caller.turn.pass_to(lane);
                keep_wish(caller.turn, accelerations.get(lane), excesses.get(lane));
            });
        }
    }
}

/// Returns the lanes that had one.
fn follow_kept_wishes(turn: &mut Turn, lanes: Mask) -> Mask {
    lanes.filter(|lane| {
        let agent = turn.agent_in(lane);
        let Some(velocity) = kept_wish(turn.world, agent) else { return false };
        let drive = agent.drive(turn.world.dt as f32);
        turn.output.accelerations[lane] = drive.towards(velocity, agent.velocity());
        turn.output.excesses[lane] =
            excess(velocity.distance(agent.velocity()), drive.max_acceleration, drive.response_time);
        true
    })
}

/// Runs one of a role's entries by itself, for `check`.
pub(crate) fn try_entry(caller: &mut Caller<impl Runner>, role: u32, index: usize) {
    let lane = Lone::new(caller.turn.lane());
    let steering_group = SteeringGroup {
        roles: Lone::same(role),
        ..SteeringBatch::of(caller.turn, lane.mask()).steering_group(lane)
    };
    StackRun::new(caller, &steering_group).attempt(index, lane);
}
