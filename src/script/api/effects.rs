//! What a script does besides wishing: events, messages, facing, prints and drawings.

use std::sync::Arc;

use glam::Vec3;

use super::on_me;
use crate::crowd::Value;
use crate::script::Event;
use crate::script::explanation::{Purpose, Shape};
use crate::script::output::Message;
use crate::script::raw::{Kind, Outcome, Stack};
use crate::script::session::Session;
use crate::script::values::{number, text, wrong};

/// Lines kept from one batch. The simulation thins them further.
const MOST_PRINTS: usize = 16;
/// A batch of agents may use this many times what one call may.
const CALLS_PER_BATCH: usize = 8;

#[derive(Clone, Copy)]
enum Traffic {
    Events,
    Messages,
}

/// Reads a name and the value after it, and counts them against the limits.
fn outgoing(
    session: &Session,
    stack: Stack,
    at: i32,
    traffic: Traffic,
) -> Result<(Arc<str>, Option<Value>), String> {
    let meter = session.meter();
    let (what, most) = match traffic {
        Traffic::Events => ("events", meter.limits.events),
        Traffic::Messages => ("messages", meter.limits.messages),
    };
    let name = text(stack, at, "the name", |name| (name.len() <= 256).then(|| Arc::<str>::from(name)))?;
    let (name, value) = (name.ok_or("a name may have at most 256 bytes")?, session.value_at(stack, at + 1)?);
    meter.charge(20);
    let mut counts = session.traffic.get();
    counts[traffic as usize] += 1;
    session.traffic.set(counts);
    if counts[traffic as usize] > most {
        return Err(meter.stop(format!("one call passed the limit of {most} {what}")));
    }

    // Each call may be within its limit while a crowd of them fills the machine.
    let (site, totals) =
        (session.hook.get().map_or(0, |hook| hook.site), &mut session.output.borrow_mut().traffic);
    let at = totals.iter().position(|&(seen, _)| seen == site).unwrap_or_else(|| {
        totals.push((site, 0));
        totals.len() - 1
    });
    totals[at].1 += 1 + (name.len() + value.as_ref().map_or(0, Value::bulk)) / 64;
    if totals[at].1 > meter.limits.events.max(meter.limits.messages).saturating_mul(CALLS_PER_BATCH) {
        return Err(meter.stop(format!("its agents together passed the limit on {what} in one step")));
    }
    Ok((name, value))
}

pub(super) fn emit(session: &Session, stack: Stack) -> Outcome {
    on_me(session, stack, "emit")?;
    let (name, value) = outgoing(session, stack, 2, Traffic::Events)?;
    session.output.borrow_mut().events.push(Event::Emitted { agent: session.agent().id, name, value });
    Ok(0)
}

pub(super) fn send(session: &Session, stack: Stack) -> Outcome {
    on_me(session, stack, "send")?;
    let to = session
        .id_at(stack, 2)
        .ok_or_else(|| wrong(stack, 2, "`other` in `me:send(other, name)`", "an agent"))?;
    let (name, value) = outgoing(session, stack, 3, Traffic::Messages)?;
    session.output.borrow_mut().messages.push(Message { to, sender: Some(session.agent().id), name, value });
    Ok(0)
}

pub(super) fn face(session: &Session, stack: Stack) -> Outcome {
    on_me(session, stack, "face")?;
    let direction =
        (stack.kind(2) != Kind::Nil).then(|| session.point(stack, 2, "the direction")).transpose()?;
    let facing = direction.and_then(Vec3::try_normalize);
    if session.mind(|mind| mind.facing != facing) {
        session.edit(|mind| mind.facing = facing);
    }
    Ok(0)
}

/// One short line, with nothing in it for a terminal to obey.
pub(in crate::script) fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(500)]).replace(char::is_control, " ")
}

pub(in crate::script) fn print(session: &Session, stack: Stack) -> Outcome {
    session.meter().charge(100);
    let mut output = session.output.borrow_mut();
    if output.prints < MOST_PRINTS {
        output.prints += 1;
        let text = stack.bytes(1, printable).unwrap_or_default();
        output.events.push(Event::Printed { agent: Some(session.agent().id), text });
    }
    Ok(0)
}

/// `math.random`, as Lua defines it.
pub(in crate::script) fn random(session: &Session, stack: Stack) -> Outcome {
    let bound =
        |at| number(stack, at, "a bound of `math.random`").map(|bound| bound.trunc().clamp(-9e15, 9e15));
    let (low, high) = match stack.top() {
        0 => {
            stack.push_number(session.chance());
            return Ok(1);
        }
        1 => (1.0, bound(1)?),
        _ => (bound(1)?, bound(2)?),
    };
    if low > high {
        return Err(format!("`math.random` has no whole number from {low} to {high} to choose"));
    }
    stack.push_number((low + (session.chance() * (high - low + 1.0)).floor()).min(high));
    Ok(1)
}

/// The first argument says which of the game's functions.
pub(super) fn call_host(session: &Session, stack: Stack) -> Outcome {
    let (name, function) = &session.world.program.host.functions[number(stack, 1, "the index")? as usize];
    let last = (2..=stack.top()).rfind(|&at| stack.kind(at) != Kind::Nil).unwrap_or(1);
    let argument = |at| {
        session.value_at(stack, at)?.ok_or_else(|| format!("argument {} of `host.{name}` is nil", at - 1))
    };
    let arguments = (2..=last).map(argument).collect::<Result<Vec<_>, _>>()?;
    session.meter().charge(50);
    let result = function(&arguments).map_err(|problem| format!("`host.{name}` failed: {problem}"))?;
    result.as_ref().map_or(Ok(()), Value::check)?;
    session.push_value(stack, result.as_ref());
    Ok(1)
}

/// A function that this game does not have, though another may.
pub(super) fn lack(session: &Session, _: Stack) -> Outcome {
    session.lacked_input.set(true);
    Ok(0)
}

/// Arguments are checked even when nobody looks, so that looking changes nothing.
fn draw(
    session: &Session,
    stack: Stack,
    method: &str,
    shape: impl FnOnce(Vec3) -> Result<Shape, String>,
) -> Outcome {
    on_me(session, stack, method)?;
    let shape = shape(session.point(stack, 2, "the point")?)?;
    session.draw(Purpose::Script, || shape);
    Ok(0)
}

pub(super) fn draw_line(session: &Session, stack: Stack) -> Outcome {
    draw(session, stack, "draw_line", |from| {
        Ok(Shape::Line(from, session.point(stack, 3, "the line's end")?))
    })
}

pub(super) fn draw_circle(session: &Session, stack: Stack) -> Outcome {
    draw(session, stack, "draw_circle", |centre| {
        Ok(Shape::Circle(centre, number(stack, 3, "the radius")? as f32))
    })
}

pub(super) fn draw_point(session: &Session, stack: Stack) -> Outcome {
    draw(session, stack, "draw_point", |point| Ok(Shape::Point(point)))
}
