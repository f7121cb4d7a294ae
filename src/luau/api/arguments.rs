//! Reads a method's arguments from the stack, as its row of the script API describes them.

use super::call::Call;
use super::record_name::RecordName;
use crate::luau::ffi::{Peek, Slot};
use crate::mind::Failure;
use crate::motion::is_sane;
use crate::script_api::{Argument, Arguments, Kind, Member, Owner, Parameter};

impl Call<'_, '_, '_> {
    #[inline]
    pub(super) fn arguments(&mut self, member: &Member) -> Result<Arguments, Failure> {
        let mut arguments = Arguments::default();
        let is_on_subject = match member.owner {
            Owner::Me => self.stack.address(1) == self.vm.views.me.address,
            Owner::Agent => {
                arguments.subject = self.rank_at(1);
                self.stack.is_table(1)
            }
            Owner::Path => {
                arguments.path = self.vm.views.paths.subject(self.stack.address(1)).cloned();
                arguments.path.is_some()
            }
            Owner::World | Owner::Bounds => true,
        };
        if !is_on_subject {
            return Err(missing_colon(member));
        }
        let first = if member.owner == Owner::World { 1 } else { 2 };
        for ((parameter, value), slot) in member.parameters.iter().zip(&mut arguments.values).zip(first..) {
            *value = self.argument(member, parameter, slot)?;
        }
        Ok(arguments)
    }

    #[inline(always)]
    fn argument(&mut self, member: &Member, parameter: &Parameter, slot: Slot) -> Result<Argument, Failure> {
        let terrain = self.turn.world.terrain;
        Ok(match (parameter.kind, self.stack.get(slot)) {
            (Kind::Number { default, .. }, Peek::Nil) if parameter.is_optional => Argument::Number(default),
            (_, Peek::Nil) if parameter.is_optional => Argument::Nil,
            (Kind::Number { least, most, .. }, Peek::Number(number)) if !number.is_nan() => {
                Argument::Number(number.clamp(least, most))
            }
            (Kind::Point, Peek::Vector(vector)) if is_sane(vector) => {
                Argument::Vector(terrain.confine_point(vector))
            }
            (Kind::PointInAir, Peek::Vector(vector)) if is_sane(vector) => Argument::Vector(vector),
            (Kind::Direction, Peek::Vector(vector)) if is_sane(vector) => {
                Argument::Vector(terrain.space.confine(vector))
            }
            (Kind::Text { .. }, Peek::Text(bytes)) => Argument::Text(bytes.into()),
            (Kind::Name, Peek::Text(_)) => Argument::Text(self.name_at(slot, "a name")?.as_bytes().into()),
            (Kind::Value, _) => self.value_at(slot)?.map_or(Argument::Nil, Argument::Value),
            (Kind::Target, Peek::Table) => self.id_at(slot).map_or(Argument::Nil, Argument::Agent),
            (Kind::Agent, _) if let Some(id) = self.id_at(slot) => Argument::Agent(id),
            (Kind::Record, _) if let Some(RecordName::Agents(scope)) = RecordName::at(self, slot) => {
                Argument::Record(scope)
            }
            (Kind::Flag, _) if slot <= self.stack.top() => Argument::Truth(self.stack.is_true(slot)),
            (Kind::Custom { .. }, _) => Argument::Nil,
            _ => return Err(self.wrong_argument(member, parameter, slot)),
        })
    }

    #[cold]
    fn wrong_argument(&self, member: &Member, parameter: &Parameter, slot: Slot) -> Failure {
        let wanted = match parameter.kind {
            Kind::Number { .. } => "a number",
            Kind::Point | Kind::PointInAir | Kind::Direction => "a vector",
            Kind::Text { .. } | Kind::Name => "a string",
            Kind::Agent => "an agent",
            Kind::Target => "an agent or a target",
            Kind::Record => "`own` or `me.memory`",
            Kind::Flag => "true or false",
            Kind::Value | Kind::Custom { .. } => "a value",
        };
        let wanted = format!("{wanted}{}", if parameter.is_optional { " or nil" } else { "" });
        self.wrong(slot, &format!("`{}` in `{}`", parameter.name, member.usage()), &wanted)
    }
}

#[cold]
fn missing_colon(member: &Member) -> Failure {
    let subject = match member.owner {
        Owner::Me => "`me`",
        Owner::Path => "`me.path`",
        _ => "an agent",
    };
    Failure::ordinary(format!("call this on {subject}, with a colon: `{}`", member.usage()))
}
