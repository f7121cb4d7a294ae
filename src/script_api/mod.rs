//! The script API, declared once.
//!
//! Each member of an agent, a path or `world` is one row of [`MEMBERS`]. The VM, compiled code, `types/moonsteer.lua`
//! and the random brains that test the compiler all read those rows.

mod arguments;
mod functions;
mod member;
mod members;
mod parameter;
mod scalar;
#[cfg(test)]
mod type_definitions;

pub(crate) use arguments::{Argument, Arguments};
pub(crate) use functions::behaviour_in;
pub(crate) use member::{Assignment, BodyField, Compiled, Custom, Form, Member, Owner};
pub(crate) use members::{MEMBERS, find, find_on_me, members_of};
pub(crate) use parameter::{Kind, Parameter};
pub(crate) use scalar::Scalar;
