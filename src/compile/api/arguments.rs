//! Checks a method's arguments for a whole group, as its row of the script API describes them.

use crate::compile::maths::argument;
use crate::compile::operand::{Operand, Operands, Union, View};
use crate::compile::reasons;
use crate::compile::run::Run;
use crate::lanes::Mask;
use crate::script_api::{Kind, Member, Parameter};

impl Run<'_, '_> {
    /// Returns one operand for each parameter. Lanes that the VM would refuse leave.
    pub(super) fn checked_arguments(
        &mut self,
        member: &Member,
        arguments: &[Operand],
        lanes: Mask,
    ) -> Operands {
        let check = |(place, parameter)| self.checked_argument(parameter, argument(arguments, place), lanes);
        member.parameters.iter().enumerate().map(check).collect()
    }

    fn checked_argument(&mut self, parameter: &Parameter, operand: &Operand, lanes: Mask) -> Operand {
        let left_out = if parameter.is_optional { operand.nil_in(lanes) } else { Mask::NONE };
        let mut checked = Union::default();
        if left_out != lanes {
            checked.add(self.checked_value(parameter.kind, operand, lanes - left_out), lanes - left_out);
        }
        let default = if let Kind::Number { default, .. } = parameter.kind {
            Operand::number(default)
        } else {
            Operand::Nil
        };
        checked.add(default, left_out);
        checked.operand
    }

    fn checked_value(&mut self, kind: Kind, operand: &Operand, lanes: Mask) -> Operand {
        let space = self.turn.world.terrain.space;
        match kind {
            Kind::Number { least, most, .. } => {
                Operand::Number(self.amounts(operand, lanes).map(lanes, |it| it.clamp(least, most)))
            }
            Kind::Point => Operand::Vector(self.points(operand, lanes)),
            Kind::PointInAir => Operand::Vector(self.vectors_in_range(operand, lanes)),
            Kind::Direction => {
                Operand::Vector(self.points(operand, lanes).map(lanes, |it| space.confine(it)))
            }
            Kind::Value => self.storable(operand, lanes),
            Kind::Flag => {
                // Here nil may stand for an argument that was left out.
                self.leave(operand.nil_in(lanes), reasons::NIL_FLAG);
                Operand::Truth(operand.true_in(lanes))
            }
            Kind::Custom { .. } => operand.clone(),
            Kind::Text { .. } | Kind::Name | Kind::Agent | Kind::Target | Kind::Record => {
                operand.parts(lanes).for_each(|(lanes, part)| self.check_reference(kind, part, lanes));
                operand.clone()
            }
        }
    }

    /// `operand` is not mixed.
    fn check_reference(&mut self, kind: Kind, operand: &Operand, lanes: Mask) {
        match (kind, operand) {
            (Kind::Name, Operand::Text(text)) => self.spend(1, text.len() as u64 / 8, lanes),
            (Kind::Text { .. }, Operand::Text(_))
            | (Kind::Agent | Kind::Target, Operand::Me | Operand::Other(_))
            | (Kind::Target, Operand::Point { .. })
            | (Kind::Record, Operand::View(View::Own | View::Memory)) => {}
            (Kind::Record, _) => drop(self.leave(lanes, reasons::FAILED_METHOD)),
            (Kind::Agent, _) => drop(self.leave(lanes, reasons::NOT_A_RECEIVER)),
            (Kind::Target, _) => drop(self.leave(lanes, reasons::NOT_A_LEADER)),
            _ => drop(self.leave(lanes, reasons::NOT_A_STRING)),
        }
    }
}
