//! The functions of the members that are too long to stand in their rows.

use glam::Vec3;
use smallvec::smallvec;

use super::arguments::Arguments;
use super::member::Answers;
use super::scalar::Scalar;
use crate::agents::Subject;
use crate::crowd::{Formation, Stage};
use crate::mind::{Act, Failure, Pass, Turn};
use crate::navigation::Aim;

/// Looking through this many bytes of a name costs one unit of fuel.
const BYTES_FOR_EACH_FUEL: usize = 16;
/// Trying one piece of a path costs this much fuel.
const PIECE_FUEL: usize = 4;
/// Comparing a misspelt name with one that exists costs this much fuel.
const SUGGESTION_FUEL: usize = 20;

#[inline]
pub(super) fn one<'w>(answer: impl Into<Scalar<'w>>) -> Answers<'w> {
    Ok(smallvec![answer.into()])
}

pub(super) fn team_name<'w>(turn: &mut Turn<'w>, rank: u32) -> Scalar<'w> {
    let team = turn.world.program.team_of(turn.world.agent(rank));
    turn.charge(team.len() / BYTES_FOR_EACH_FUEL);
    Scalar::Text(team)
}

pub(super) fn time_in_state<'w>(turn: &mut Turn<'w>, _: u32) -> Scalar<'w> {
    turn.mind().stays.last().map_or(0.0, |stay| turn.world.seconds_since(stay.since)).into()
}

pub(super) fn claimed<'w>(turn: &mut Turn<'w>, _: u32) -> Scalar<'w> {
    match turn.claimed() {
        Some(Subject::Agent(id)) => turn.world.rank_of(*id).map_or(Scalar::Nil, Scalar::Agent),
        Some(Subject::Text(text)) => {
            turn.charge(text.len() / BYTES_FOR_EACH_FUEL);
            Scalar::Text(text)
        }
        None => Scalar::Nil,
    }
}

pub(super) fn has_tag<'w>(turn: &mut Turn<'w>, given: &Arguments) -> Answers<'w> {
    let both = turn.tag(given.bytes(0)).zip(given.subject);
    one(both.is_some_and(|(tag, rank)| turn.world.has_tag(rank, tag, given.bytes(0))))
}

pub(super) fn flock<'w>(turn: &mut Turn<'w>, given: &Arguments) -> Answers<'w> {
    let tag = turn.tag(given.bytes(1));
    let flock = turn.flock(given.number(0) as f32, tag, given.number(2) as f32, given.number(3) as usize);
    Ok(smallvec![(flock.count as f64).into(), flock.centre.into(), flock.velocity.into(), flock.push.into()])
}

pub(super) fn slot<'w>(turn: &mut Turn<'w>, given: &Arguments) -> Answers<'w> {
    let Some(&(_, shape)) = Formation::NAMED.iter().find(|(name, _)| *name == given.text(1)) else {
        return Err(Failure::unknown(
            "there is no formation",
            &given.quoted(1),
            Formation::NAMED.map(|it| it.0),
        ));
    };
    let (spacing, tag) = (given.number(2) as f32, turn.tag(given.bytes(3)));
    one(match given.agent(0).and_then(|leader| turn.world.rank_of(leader)) {
        Some(leader) => turn.slot(leader, shape, spacing, tag),
        None => shape.slot_of_one(spacing).extend(0.0),
    })
}

pub(super) fn route<'w>(turn: &mut Turn<'w>, given: &Arguments) -> Answers<'w> {
    let aim = if given.is_true(1) { Aim::Approach } else { Aim::Arrive };
    let Some(way) = turn.route(given.vector(0), aim) else { return one(Scalar::Nil) };
    let always = [way.direction.into(), way.left.into(), way.corner.into(), way.onward.into()];
    Ok(always.into_iter().chain(way.falls_short.then_some(Scalar::Truth(true))).collect())
}

pub(super) fn route_length<'w>(turn: &mut Turn<'w>, given: &Arguments) -> Answers<'w> {
    match turn.route(given.vector(0), Aim::Measure) {
        Some(way) => one(way.left.is_finite().then_some(way.left)),
        None => one(f64::INFINITY),
    }
}

pub(super) fn settle<'w>(turn: &mut Turn<'w>, given: &Arguments) -> Answers<'w> {
    let stage = turn.settle_for(given.way_to_goal());
    Ok(smallvec![(stage != Stage::OnTheWay).into(), (stage == Stage::Arrived).into()])
}

pub(super) fn project<'w>(turn: &mut Turn<'w>, given: &Arguments) -> Answers<'w> {
    let from = Some(given.number(1)).filter(|from| !from.is_nan());
    let found = given.path(turn).map(|track| track.project(given.vector(0), from));
    turn.charge(found.map_or(0, |(_, pieces_tried)| pieces_tried * PIECE_FUEL));
    one(found.map(|(distance, _)| distance))
}

pub(super) fn cast<'w>(turn: &mut Turn<'w>, given: &Arguments) -> Answers<'w> {
    match turn.cast(given.vector(0), given.vector(1), given.number(2)) {
        Some(impact) => Ok(smallvec![impact.distance.into(), impact.normal.into(), impact.point.into()]),
        None => one(Scalar::Nil),
    }
}

pub(super) fn field<'w>(turn: &mut Turn<'w>, given: &Arguments) -> Answers<'w> {
    let terrain = turn.world.terrain;
    turn.charge(given.bytes(0).len() / BYTES_FOR_EACH_FUEL);
    match terrain.fields.get(given.text(0)) {
        Some(field) => one(terrain.space.confine(field.sample(given.vector(1)))),
        None if turn.world.pass == Pass::Trial => one(Vec3::X),
        None => Err(Failure::unknown("there is no field", &given.quoted(0), terrain.fields.keys())),
    }
}

pub(super) fn send(turn: &mut Turn, given: &Arguments) -> Result<(), Failure> {
    given.agent(0).map_or(Ok(()), |to| turn.send(to, given.text(1).into(), given.value(2)))
}

pub(super) fn broadcast(turn: &mut Turn, given: &Arguments) -> Result<(), Failure> {
    let tag = turn.tag(given.bytes(1));
    turn.broadcast(given.number(0) as f32, tag, given.text(2).into(), given.value(3))
}

pub(super) fn face(turn: &mut Turn, given: &Arguments) -> Result<(), Failure> {
    turn.face(given.optional_vector(0));
    Ok(())
}

pub(super) fn change_behaviour(turn: &mut Turn, given: &Arguments) -> Result<(), Failure> {
    let behaviour = behaviour_in(turn, given)?;
    turn.act(Act::Become(behaviour))
}

/// Returns the behaviour that the first argument names.
pub(crate) fn behaviour_in(turn: &mut Turn, given: &Arguments) -> Result<u32, Failure> {
    let program = turn.world.program;
    turn.charge(given.bytes(0).len() / BYTES_FOR_EACH_FUEL);
    program.behaviour_named(given.text(0)).ok_or_else(|| {
        turn.charge(program.behaviours.len() * SUGGESTION_FUEL);
        let names = program.behaviours.iter().map(|behaviour| &behaviour.name);
        Failure::unknown(
            "there is no behaviour",
            &given.quoted(0),
            names.filter(|name| program.spawnable.contains_key(*name)),
        )
    })
}
