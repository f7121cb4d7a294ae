//! From a save to the simulation. A checksum stops accidents, and the checks here stop a save that
//! was made to break what a step assumes.

use glam::Vec3;

use super::envelope::{COUNTABLE, damaged, ensure};
use super::ground::restore_track;
use super::planning::{restore_aim, restore_planning};
use super::v4;
use super::values::{restore_record, restore_value};
use crate::agents::{
    AgentId, Agents, Arrival, AvoidanceState, Bid, BodyRow, Bookmark, Claim, Course, CrowdState, Details,
    Headway, Individual, Journey, Lingering, Manoeuvre, Mind, Motion, Pace, PreviousPose, Progress, Random,
    RareMotion, RareState, Scope, Stop, Stride, Subject, Teams, Timer, Transit, Wait,
};
use crate::mind::Message;
use crate::motion::{Gear, Slide, is_sane};
use crate::navigation::{Bystander, Corner, KeptRoute, Plan, Sighting};
use crate::program::Program;
use crate::simulation::Error;
use crate::simulation::state::{LastMove, STEP_LENGTHS, State};
use crate::space::{LinkId, ObstacleId};

/// The save's terrain is not read.
pub(super) fn restore(save: v4::Save, program: &Program) -> Result<State, Error> {
    let v4::Save { dt, seed, steps, cell, next_agent, .. } = save;
    ensure(STEP_LENGTHS.contains(&dt) && (0.01..=1e4).contains(&cell) && steps.max(next_agent) < COUNTABLE)?;
    ensure(
        save.agents.is_sorted_by(|a, b| a.id < b.id) && save.agents.iter().all(|agent| agent.id < next_agent),
    )?;

    let mut roles = Vec::new();
    for v4::Role { behaviour, state } in &save.roles {
        let behaviour =
            program.behaviour_named(behaviour).ok_or_else(|| Error::no_such_behaviour(behaviour, program))?;
        let role = state.as_ref().and_then(|state| program.role_named(behaviour, state.as_bytes()));
        roles.push((behaviour, role, state.is_some()));
    }
    let mut agents = Agents::default();
    agents.next_id = next_agent;
    for saved in save.agents {
        let &(behaviour, _, was_scripted) =
            roles.get(saved.role as usize).ok_or_else(|| damaged("a role is missing"))?;
        let (details, body) = agent(saved)?;
        let rank = agents.insert(Details { is_scripted: was_scripted, ..details }, body);
        ensure(agents.at(rank).is_sound())?;
        let successor = |saved: u32| roles.get(saved as usize).filter(|role| role.0 == behaviour)?.1;
        program.assign_behaviour(&mut agents.at_mut(rank), behaviour, successor, Random::new(seed), steps);
    }

    let mail = save.mail.into_iter().map(message).collect::<Result<_, _>>()?;
    let team = |(name, record)| Ok((name, restore_record(record)?));
    let teams = Teams(save.teams.into_iter().map(team).collect::<Result<_, Error>>()?);
    let planning = restore_planning(save.planning)?;
    let last_move = |(id, step, blocked_at): (u64, u64, Option<v4::Vector>)| {
        (ObstacleId(id), LastMove { step, blocked_at: blocked_at.map(Into::into) })
    };
    let moved_obstacles = save.moved_obstacles.into_iter().map(last_move).collect();
    Ok(State {
        dt,
        seed,
        steps,
        agents,
        vars: restore_record(save.vars)?,
        teams,
        mail,
        cell,
        planning,
        moved_obstacles,
        emitted: save.emitted.into_iter().collect(),
    })
}

/// It has yet to be given its behaviour.
fn agent(mut saved: v4::Agent) -> Result<(Details, BodyRow), Error> {
    let [up, previous_up] = saved.up.map_or([Vec3::Z; 2], |both| both.map(Into::into));
    let (legs, done, order) = saved.avoidance.manoeuvre;
    let (pace, stride) = match saved.pace {
        v4::Pace::Near => (Pace::Near, None),
        v4::Pace::Far(stride) => (Pace::Striding, stride),
        v4::Pace::Drowsy => (Pace::Drowsy, None),
        v4::Pace::Asleep => (Pace::Asleep, None),
    };
    let stride = stride.map(|it| Stride {
        end: it.end.into(),
        heading: it.heading.into(),
        until: it.until,
        period: it.period,
    });
    ensure(stride.is_none_or(|it| is_sane(it.end) && it.heading.is_normalized()))?;
    let rare = RareMotion {
        stride,
        slide: Slide(saved.slide.unwrap_or_default().into()),
        transit: saved.transit.map(|it| Transit {
            link: it.link,
            to: it.to.into(),
            steps_left: it.steps_left,
            steps: it.steps,
            place_on: it.place_on.map(LinkId),
            arc: it.arc,
            is_manual: it.is_manual,
        }),
        manoeuvre: Manoeuvre { legs, done, order },
        up,
        previous_up,
    };
    let body = BodyRow {
        motion: Motion {
            position: saved.position.into(),
            velocity: saved.velocity.into(),
            heading: saved.heading.into(),
            is_placed: saved.placed,
            is_suspended: pace == Pace::Asleep,
            pace,
            is_groundless: saved.is_groundless,
        },
        previous: PreviousPose {
            position: saved.previous_position.into(),
            heading: saved.previous_heading.into(),
        },
        remainder: saved.remainder.unwrap_or_default().into(),
        desired: saved.desired_velocity.into(),
        progress: progress(saved.progress, saved.windows_to_reminder),
        avoidance: avoidance(saved.avoidance),
        rare: rare.into(),
    };
    let mut details = Details {
        game_speed: saved.game_speed.unwrap_or(1.0),
        arrival: saved
            .arrival
            .map(|it| Arrival { order: it.order, goal: it.goal.into(), distance: it.distance }.into()),
        is_offspring: saved.is_offspring,
        individual: saved.individual.map(|saved| individual(*saved)).transpose()?.unwrap_or_default().into(),
        last_thought: saved.last_thought,
        record: restore_record(std::mem::take(&mut saved.mind.record))?,
        mind: mind(saved.mind)?,
        corrections: saved.corrections,
        user_data: saved.user_data,
        ..Details::new(AgentId(saved.id))
    };
    details.vehicle.radius = saved.radius;
    Ok((details, body))
}

fn progress(saved: v4::Progress, windows_to_reminder: u8) -> Progress {
    let v4::Progress { anchor, wished, elapsed, stalled_for, stall_anchor, owed, sought, lingered, post } =
        saved;
    let lingering =
        Lingering { stall_anchor: stall_anchor.into(), owed: owed.into(), sought, seconds: lingered };
    Progress {
        anchor: anchor.into(),
        wished,
        elapsed,
        stalled_for,
        windows_to_reminder,
        lingering,
        post: post.map(Into::into),
    }
}

fn avoidance(
    v4::AvoidanceState {
        reach,
        detour,
        remaining,
        wants_way_round,
        is_in_queue,
        gear,
        manoeuvre: _,
    }: v4::AvoidanceState,
) -> AvoidanceState {
    let gear = match gear {
        v4::Gear::Ahead => Gear::Ahead,
        v4::Gear::Swinging => Gear::Swinging,
        v4::Gear::Backing => Gear::Backing,
    };
    AvoidanceState {
        reach,
        detour,
        remaining,
        wants_way_round,
        is_in_queue,
        gear,
        state: CrowdState::default(),
    }
}

fn individual(v4::Individual { team, label, settings }: v4::Individual) -> Result<Individual, Error> {
    let setting = |(key, value)| Ok((key, restore_value(value)?));
    let settings = settings.into_iter().map(setting).collect::<Result<_, Error>>()?;
    Ok(Individual { team, label, settings, ..Individual::default() })
}

/// Its roles are the save's numbers.
fn mind(saved: v4::Mind) -> Result<Mind, Error> {
    Ok(Mind {
        role: 0,
        stays: saved.stays.into_iter().map(timer).collect(),
        speed_scale: saved.speed_scale,
        target: saved.target.map(Into::into),
        order: saved.order,
        facing: saved.facing.map(Into::into),
        path: match saved.path {
            None => None,
            Some(v4::Course::Named(name)) => Some(Course::Named(name)),
            Some(v4::Course::Own(path)) => Some(Course::Own(restore_track(path)?)),
        },
        routes: saved.routes.into_iter().map(route).collect(),
        reads_field: saved.reads_field,
        has_just_arrived: saved.has_just_arrived,
        journeys: saved.journeys.into_iter().map(journey).collect(),
        rare: saved.rare.map(|saved| rare(*saved)).unwrap_or_default().into(),
    })
}

fn journey(v4::Journey { scope, stop, wait, headway }: v4::Journey) -> Journey {
    Journey {
        scope: Scope(scope),
        stop: stop.map(|v4::Stop { goal, distance, leash, reported_for }| Stop {
            goal: goal.into(),
            distance,
            leash,
            reported_for,
        }),
        wait: wait.map(|(left, since)| Wait { left, since }),
        headway: headway.map(
            |v4::Headway { goal, nearest, farthest, travelled, reviewed, circles_until }| Headway {
                goal: goal.into(),
                nearest,
                farthest,
                travelled,
                reviewed,
                circles_until,
            },
        ),
    }
}

fn timer(saved: v4::Timer) -> Timer {
    Timer::new(saved.role, saved.since).with_drawn(saved.drawn)
}

fn rare(saved: v4::RareState) -> RareState {
    let bid = |v4::Bid { role, claims, since, renewed, depth }| Bid {
        role,
        claims: claims.into_iter().map(claim).collect(),
        since,
        renewed,
        depth,
    };
    RareState {
        cooldowns: saved.cooldowns.into_iter().map(timer).collect(),
        bookmarks: saved
            .bookmarks
            .into_iter()
            .map(|(role, spent, drawn)| Bookmark { role, spent, drawn })
            .collect(),
        claims: saved.claims.into_iter().map(claim).collect(),
        bids: saved.bids.into_iter().map(bid).collect(),
        is_admitted: false,
        awaited: saved.awaited,
        forced_state: saved.forced_state,
        tags: saved.tags,
        spacing: saved.spacing,
    }
}

fn claim(v4::Claim { role, subject, name, places }: v4::Claim) -> Claim {
    let subject = match subject {
        v4::Subject::Agent(id) => Subject::Agent(AgentId(id)),
        v4::Subject::Text(text) => Subject::Text(text),
    };
    Claim { role, subject, name, places }
}

fn route(saved: v4::Route) -> KeptRoute {
    let plan = match saved.plan {
        v4::Plan::Unknown => Plan::Unknown,
        v4::Plan::Unreachable => Plan::Unreachable,
        v4::Plan::Found { corners, .. } if corners.len() < 2 => {
            Plan::Begun(corners.first().map(|it| it.point.into()))
        }
        v4::Plan::Found { corners, next, falls_short } => {
            let corner = |v4::Corner { point, left, link }| Corner {
                point: point.into(),
                left,
                link: link.map(LinkId),
            };
            Plan::Found {
                corners: corners.into_iter().map(corner).collect(),
                next: next as usize,
                falls_short,
            }
        }
    };
    let aim = restore_aim(saved.aim);
    let v4::Route { asked, planned, is_stale, .. } = saved;
    let sighting = saved.sighting.map(|v4::Sighting { from, goal, is_direct }| Sighting {
        from: from.into(),
        goal: goal.into(),
        is_direct,
    });
    let standing =
        saved.bystanders.iter().map(|&(position, radius)| Bystander { position: position.into(), radius });
    let bystanders = (!saved.bystanders.is_empty()).then(|| standing.collect());
    KeptRoute {
        goal: saved.goal.into(),
        aim,
        asked,
        plan,
        planned,
        is_stale,
        sighting,
        bystanders,
        is_boarding: false,
        blocked_by: None,
    }
}

fn message(saved: v4::Message) -> Result<Message, Error> {
    Ok(Message {
        to: AgentId(saved.to),
        sender: saved.sender.map(AgentId),
        name: saved.name,
        value: saved.value.map(restore_value).transpose()?,
    })
}
