//! Reading `p`, whose values may differ from behaviour to behaviour and from agent to agent.

use crate::agents::Value;
use crate::compile::gathering::{gather, stored};
use crate::compile::operand::{Operand, Union};
use crate::compile::reasons;
use crate::compile::run::Run;
use crate::lanes::Mask;
use crate::motion::is_identical;

/// Zero and minus zero are equal, and yet not the same.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.to_bits() == b.to_bits(),
        (Value::Vector(a), Value::Vector(b)) => is_identical(*a, *b),
        _ => a == b,
    }
}

impl Run<'_, '_> {
    pub fn param(&mut self, name: &str, lanes: Mask) -> Operand {
        let (world, indices) = (self.turn.world, self.group.tables.clone());
        let tables = &world.program.tables;
        // The tables of a group all come from one definition.
        let first = &tables[self.tables[0].0];
        let Some(at) = first.params.iter().position(|param| param.name == name) else {
            return self.leave(lanes, reasons::UNKNOWN_PARAM);
        };
        let (mut varied, mut is_shared) = (Mask::NONE, true);
        for &(index, its_lanes) in &self.tables {
            is_shared &= is_same(&tables[index].params[at].value, &first.params[at].value);
            if tables[index].varied.iter().any(|(param, _)| *param == at) {
                varied |= its_lanes;
            }
        }
        let individuals = (varied | self.individuals()) & lanes;
        let usual = if is_shared {
            self.uniform(stored(Some(&first.params[at].value), world), lanes)
        } else {
            let value = |lane| stored(Some(&tables[indices.get(lane) as usize].params[at].value), world);
            self.gathered(gather(lanes, self.turn.rank_in(0), value))
        };
        let mut values = Union::default();
        values.add(usual, (lanes - individuals) & self.staying);
        if !individuals.is_empty() {
            let value = |lane| {
                let index = indices.get(lane) as usize;
                tables[index].value(index, name, world.seed, self.turn.agent_in(lane))
            };
            let own: Vec<_> = individuals.iter().map(value).collect();
            let mut own = own.iter();
            let scalar = |_| stored(own.next().and_then(Option::as_ref), world);
            let own = gather(individuals, self.turn.rank_in(0), scalar);
            values.add(self.gathered(own), individuals & self.staying);
        }
        values.operand
    }

    /// Returns the lanes whose agents have values of their own.
    pub(super) fn individuals(&mut self) -> Mask {
        let turn = &*self.turn;
        let has_own = |lane| turn.agent_in(lane).individual().is_some_and(|it| !it.settings.is_empty());
        *self.batch.individuals.get_or_insert_with(|| turn.lanes().filter(has_own))
    }
}
