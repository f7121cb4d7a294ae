//! Agents, targets and paths on their way between Lua and Rust.

use std::sync::Arc;

use glam::Vec3;

use super::call::Call;
use crate::agents::{AgentId, Target};
use crate::luau::ffi::{Peek, Slot};
use crate::luau::views::{Point, plain_item};
use crate::mind::{Failure, Focus};
use crate::script_api::Scalar;
use crate::space::Track;

impl Call<'_, '_, '_> {
    /// Returns the living agent in `slot`.
    #[inline]
    pub(super) fn rank_at(&self, slot: Slot) -> Option<u32> {
        self.vm.views.rank_of(self.stack.address(slot))
    }

    /// Returns the agent in `slot`, living or not.
    pub fn id_at(&self, slot: Slot) -> Option<AgentId> {
        match self.rank_at(slot) {
            Some(rank) => Some(self.turn.world.senses.body(rank).id),
            None => self.vm.views.gone.subject(self.stack.address(slot)).copied(),
        }
    }

    #[inline]
    pub(super) fn push_agent(&mut self, rank: u32) -> Slot {
        let view = self.vm.views.agent(self.stack, self.turn, rank);
        self.stack.push(view)
    }

    pub(super) fn push_id(&mut self, id: AgentId) -> Slot {
        match self.turn.world.rank_of(id) {
            Some(rank) => self.push_agent(rank),
            None => self.vm.views.gone.push(self.stack, id, AgentId::eq),
        }
    }

    pub(super) fn push_path(&mut self, track: &Arc<Track>) -> Slot {
        self.vm.views.paths.push(self.stack, track.clone(), Arc::ptr_eq)
    }

    #[inline]
    pub fn push_scalar(&mut self, scalar: Scalar) -> Slot {
        match scalar {
            Scalar::Point { position, velocity } => {
                self.vm.views.points.push(self.stack, Point { position, velocity }, Point::is_identical)
            }
            Scalar::Agent(rank) => self.push_agent(rank),
            plain => self.stack.push(plain_item(plain)),
        }
    }

    /// Reads a vector, an agent, anything with a `position`, or nothing.
    pub fn focus_at(&mut self, slot: Slot) -> Result<Focus, Failure> {
        match self.stack.get(slot) {
            Peek::Nil | Peek::Boolean(false) => Ok(Focus::Nothing),
            Peek::Vector(_) => {
                Ok(Focus::Point { position: self.destination(slot, "a target")?, velocity: Vec3::ZERO })
            }
            Peek::Table => match self.id_at(slot) {
                Some(id) => Ok(self.turn.world.focus_on(Some(id.into()))),
                None => self.moving_point_at(slot),
            },
            _ => Err(self.wrong(slot, "a target", "a vector, an agent or nil")),
        }
    }

    /// Reads a target in the form that a mind keeps.
    pub(super) fn target_at(&mut self, slot: Slot) -> Result<Option<Target>, Failure> {
        Ok(match self.focus_at(slot)? {
            Focus::Nothing => None,
            Focus::Point { position, .. } => Some(Target::Point(position)),
            Focus::Agent(rank) => Some(Target::Agent(self.turn.world.senses.body(rank).id)),
        })
    }

    fn moving_point_at(&mut self, table: Slot) -> Result<Focus, Failure> {
        let position = self.stack.push_field(table, c"position");
        let velocity = self.stack.push_field(table, c"velocity");
        let is_still = self.stack.is_nil(velocity);
        let focus = Focus::Point {
            position: self.destination(position, "a target's `position`")?,
            velocity: if is_still { Vec3::ZERO } else { self.motion(velocity, "a target's `velocity`")? },
        };
        self.stack.truncate(position - 1);
        Ok(focus)
    }
}
