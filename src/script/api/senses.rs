//! `me:neighbours`, `me:nearest` and `me:flock`.

use super::on_me;
use crate::crowd::Tag;
use crate::script::explanation::{Purpose, Shape};
use crate::script::raw::{Kind, Outcome, Stack};
use crate::script::session::Session;
use crate::script::values::{number, optional_number, wrong};

/// The arguments that all three begin with.
#[inline(always)]
fn radius_and_tag<'a>(
    session: &Session<'a>,
    stack: Stack,
    method: &str,
) -> Result<(f32, Option<&'a Tag>), String> {
    on_me(session, stack, method)?;
    let radius = number(stack, 2, "the radius")? as f32;
    match stack.bytes(3, |name| session.filter(name)) {
        Some(tag) => Ok((radius, tag)),
        None if stack.kind(3) == Kind::Nil => Ok((radius, None)),
        None => Err(wrong(stack, 3, "the tag", "a string")),
    }
}

pub(super) fn neighbours(session: &Session, stack: Stack) -> Outcome {
    let (radius, tag) = radius_and_tag(session, stack, "neighbours")?;
    let query = session.search(radius, tag);
    session.meter().charge(16 + 2 * query.hits.ranks().len());
    session.vm.views.borrow_mut().push_agents(stack, session.world.senses, query.hits.ranks());
    Ok(1)
}

pub(super) fn nearest(session: &Session, stack: Stack) -> Outcome {
    let (radius, tag) = radius_and_tag(session, stack, "nearest")?;
    let (found, work) =
        session.world.senses.nearest(session.rank(), radius, tag, session.vm.query.borrow_mut().scratch());
    session.meter().charge(work);
    session.draw(Purpose::Perception, || Shape::Circle(session.agent().position, radius));
    match found {
        Some(rank) => session.push_rank(stack, rank),
        None => stack.push_nil(),
    }
    Ok(1)
}

pub(super) fn flock(session: &Session, stack: Stack) -> Outcome {
    let (radius, tag) = radius_and_tag(session, stack, "flock")?;
    let fov = optional_number(stack, 4, "the field of view")?.map_or(f32::INFINITY, |fov| fov as f32);
    let query = &mut *session.search(radius, tag);
    let flock = match query.flock {
        Some((seen, flock)) if seen == fov => flock,
        _ => {
            session.meter().charge(query.hits.ranks().len());
            query
                .flock
                .insert((fov, session.world.senses.flock(session.rank(), query.hits.ranks(), radius, fov)))
                .1
        }
    };
    stack.push_number(flock.count as f64);
    stack.push_vectors([flock.centre, flock.velocity, flock.push]);
    Ok(4)
}
