//! Makes a recorded call again.

use super::arguments::restore_spawn;
use super::format::Call;
use crate::agents::{AgentId, Target};
use crate::simulation::save::{
    COUNTABLE, ensure, restore_field, restore_link, restore_obstacle, restore_options, restore_path,
    restore_region, restore_value, v4,
};
use crate::simulation::{Error, Simulation};
use crate::space::{BakedLevel, LinkId, MAIN_PIECE, ObstacleId, RegionId};

impl Call {
    /// Returns the agent that it is made on.
    pub(super) fn agent(&self) -> Option<AgentId> {
        match *self {
            Self::Despawn(id)
            | Self::SetMotion(id, ..)
            | Self::FinishLink(id)
            | Self::Nudge(id, _)
            | Self::SetSpeedScale(id, _)
            | Self::Push(id, _)
            | Self::SetHeading(id, _)
            | Self::SetTarget(id, _)
            | Self::ClearTarget(id)
            | Self::SetPath(id, _)
            | Self::SetBehaviour(id, _)
            | Self::SetState(id, _)
            | Self::SetFacing(id, _)
            | Self::SetTag(id, ..)
            | Self::SetTeam(id, _)
            | Self::SetOwnValue(id, ..)
            | Self::SetUserData(id, _)
            | Self::SetMemory(id, ..)
            | Self::Send(id, ..) => Some(AgentId(id)),
            _ => None,
        }
    }

    /// It fails where the game's call did. It also refuses ids that no game can have given.
    pub(super) fn make(
        self,
        on: &mut Simulation,
        piece: impl Fn(u64) -> Result<BakedLevel, Error>,
    ) -> Result<(), Error> {
        let id = self.agent().unwrap_or_default();
        let value = |stored: Option<v4::Value>| stored.map(restore_value).transpose();
        let countable = |number: u64| ensure(number < COUNTABLE).map(|()| number);
        let index = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
        match self {
            Self::Spawn(behaviour, position) => _ = on.spawn(&behaviour, position.into())?,
            Self::SpawnWith(spawn) => _ = on.spawn_with(&restore_spawn(*spawn)?)?,
            Self::Despawn(_) => on.despawn(id)?,
            Self::SetMotion(_, position, velocity) => on.set_motion(id, position.into(), velocity.into())?,
            Self::FinishLink(_) => on.finish_link(id)?,
            Self::Nudge(_, offset) => on.nudge(id, offset.into())?,
            Self::SetSpeedScale(_, scale) => on.set_speed_scale(id, scale)?,
            Self::Push(_, impulse) => on.push(id, impulse.into())?,
            Self::SetHeading(_, direction) => on.set_heading(id, direction.into())?,
            Self::SetTarget(_, target) => on.set_target(id, Target::from(target))?,
            Self::ClearTarget(_) => on.clear_target(id)?,
            Self::SetPath(_, name) => on.set_path(id, name.as_deref())?,
            Self::SetBehaviour(_, behaviour) => on.set_behaviour(id, &behaviour)?,
            Self::SetState(_, state) => on.set_state(id, &state)?,
            Self::SetFacing(_, direction) => on.set_facing(id, direction.map(Into::into))?,
            Self::SetTag(_, tag, is_on) => on.set_tag(id, &tag, is_on)?,
            Self::SetTeam(_, team) => on.set_team(id, team.as_deref())?,
            Self::SetOwnValue(_, key, stored) => on.set_own_value(id, &key, value(stored)?)?,
            Self::SetUserData(_, user_data) => on.set_user_data(id, user_data)?,
            Self::SetMemory(_, key, stored) => on.set_memory(id, &key, value(stored)?)?,
            Self::Send(_, name, stored) => on.send(id, &name, value(stored)?)?,
            Self::AddObstacle(shape, options) => {
                on.add_obstacle_with(restore_obstacle(shape), restore_options(options))?;
            }
            Self::PutObstacle(id, shape, options) => {
                ensure(id < COUNTABLE || ObstacleId(id).key().is_some())?;
                on.stand_obstacle(ObstacleId(id), restore_obstacle(shape), restore_options(options))?;
            }
            Self::MoveObstacle(id, shape) => on.move_obstacle(ObstacleId(id), restore_obstacle(shape))?,
            Self::RemoveObstacle(id) => _ = on.remove_obstacle(ObstacleId(id))?,
            Self::SkipObstacleIds(first) => on.skip_obstacle_ids(countable(first)?),
            Self::AddRegion(region) => _ = on.add_region(restore_region(region))?,
            Self::LayRegion(id, region) => on.lay_region(RegionId(countable(id)?), restore_region(region))?,
            Self::RemoveRegion(id) => _ = on.remove_region(RegionId(id))?,
            Self::SkipRegionIds(first) => on.skip_region_ids(countable(first)?),
            Self::AddLink(link) => _ = on.add_link(restore_link(link))?,
            Self::RemoveLink(id) => _ = on.remove_link(LinkId(id))?,
            Self::SetCell(column, row, is_blocked) => on.set_cell(index(column), index(row), is_blocked)?,
            Self::SetCells(rectangle, is_blocked) => {
                let [column, row, columns, rows] = rectangle.map(index);
                on.set_cells(column, row, columns, rows, is_blocked)?;
            }
            Self::SetLevel(digest) => on.set_baked_level(digest.map(piece).transpose()?)?,
            Self::PutLevelPiece(key, digest) => {
                ensure(key < 2 * MAIN_PIECE)?;
                on.put_piece(key, &piece(digest)?)?;
            }
            Self::RemoveLevelPiece(key) => _ = on.remove_piece(key),
            Self::MeshAhead => on.mesh_ahead(),
            Self::AddPath(name, path) => on.add_path(&name, restore_path(path))?,
            Self::RemovePath(name) => _ = on.remove_path(&name)?,
            Self::AddField(name, field) => on.add_field(&name, restore_field(field))?,
            Self::RemoveField(name) => _ = on.remove_field(&name)?,
            Self::SetVar(key, stored) => on.set_var(&key, value(stored)?)?,
            Self::Reseed(seed) => on.reseed(seed),
            Self::Mute(keys) => on.mute(&keys.into_iter().collect()),
        }
        Ok(())
    }
}
