//! Baking a level, and putting it into a world: whole, or in pieces.

use glam::Vec3;

use super::ground::{need_plane, off_the_ground};
use crate::agents::Agent;
use crate::navigation::Alteration;
use crate::simulation::recording::format::Call;
use crate::simulation::{Error, Simulation};
use crate::space::{BakedLevel, Ground, Level, MAIN_PIECE, PiecesByKey};

impl Level {
    /// Finds the walkable ground, on all the processor's cores. It needs no simulation, so any thread may do it.
    pub fn bake(&self) -> Result<BakedLevel, Error> {
        self.bake_with_progress(|_, _| {})
    }

    /// Does the same. It tells `progress` how many parts of the work are done, and how many there are.
    pub fn bake_with_progress(&self, progress: impl Fn(usize, usize)) -> Result<BakedLevel, Error> {
        self.bake_within(Self::MOST_TRIANGLES, &progress).map_err(Error::Invalid)
    }
}

impl BakedLevel {
    /// Reads what [`to_bytes`](Self::to_bytes) or `moonsteer bake` wrote. A damaged or newer file is an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::decode(bytes).map_err(Error::Invalid)
    }
}

/// A body on a link needs ground only where it will land.
fn foothold(agent: Agent) -> Vec3 {
    agent.transit().map_or(agent.position(), |transit| transit.to)
}

/// # Levels
impl Simulation {
    /// Returns whether the ground is a level, so that agents on a `Plane` have heights.
    pub fn has_level(&self) -> bool {
        self.terrain.ground.is_some()
    }

    /// Replaces the level, or removes it. It is baked at once, and every agent goes to the new ground.
    /// It is an error if a scripted agent has none in reach. Links, paths and targets keep the heights that they
    /// have, and have none without a level, so give those afterwards.
    ///
    /// Beside [pieces](Self::put_level_piece), this level is one more.
    pub fn set_level(&mut self, level: Option<Level>) -> Result<(), Error> {
        need_plane(self.space(), "a level")?;
        let bake = |level: Level| level.bake_within(self.loader.limits.level_triangles, &self.progress);
        let level = level.map(bake).transpose().map_err(Error::Invalid)?;
        self.set_baked_level(level)
    }

    pub(crate) fn set_baked_level(&mut self, level: Option<BakedLevel>) -> Result<(), Error> {
        let _call =
            self.call_with_piece(level.as_ref(), || Call::SetLevel(level.as_ref().map(BakedLevel::digest)));
        level.iter().try_for_each(|level| self.check_piece(MAIN_PIECE, level))?;
        let mut ground = self.terrain.ground.clone().unwrap_or_else(|| Ground::new(&PiecesByKey::new()));
        ground.put(MAIN_PIECE, level);
        let ground = Some(ground).filter(|ground| !ground.pieces().levels().is_empty());
        let is_lost =
            |position: Vec3| ground.as_ref().is_some_and(|it| it.nearest(position.as_dvec3()).is_none());
        let is_standing = |agent: &Agent| agent.is_scripted() && !agent.motion().is_groundless;
        if let Some(lost) = self.state.agents.living().find(|it| is_standing(it) && is_lost(it.position())) {
            return Err(off_the_ground("agent at", lost.position()));
        }
        let terrain = self.terrain.edit();
        terrain.ground = ground;
        let settle = |point| terrain.settle(terrain.confine_point(point)).unwrap_or(point);
        self.state.agents.for_each_mut(|agent| {
            agent.mind.routes.clear();
            let mut body = agent.body();
            let place = body.motion.position.as_dvec3();
            body.motion.is_groundless &=
                terrain.ground.as_ref().is_some_and(|it| it.height_near(place, it.band).is_none());
            if !body.motion.is_groundless {
                body.place(settle(body.motion.position));
                body.rare.change(|rare| {
                    rare.transit.iter_mut().for_each(|transit| transit.to = settle(transit.to))
                });
                body.wake();
            }
        });
        self.terrain.forget_mesh();
        self.mesh_ahead();
        self.proximity.forget();
        Ok(())
    }

    /// Adds a piece of level under a number of the game's own, or replaces the one that has that number. It is joined to the
    /// pieces that it touches, and all must have one `climb` and one `headroom`.
    ///
    /// An agent whose ground has gone is [suspended](crate::AgentRef::is_suspended), and carries on when it comes back.
    pub fn put_level_piece(&mut self, key: u32, piece: &BakedLevel) -> Result<(), Error> {
        self.put_piece(key.into(), piece)
    }

    /// Removes a piece, and gives it back. The world still [has a level](Self::has_level) when the last has gone.
    pub fn remove_level_piece(&mut self, key: u32) -> Result<BakedLevel, Error> {
        self.remove_piece(key.into())
            .ok_or_else(|| Error::Invalid(format!("there is no piece of level with the key {key}")))
    }

    /// Returns the pieces that the game has put in, in order of key.
    pub fn level_pieces(&self) -> impl Iterator<Item = (u32, &BakedLevel)> {
        let levels = self.terrain.ground.iter().flat_map(|ground| ground.pieces().levels().iter());
        levels.filter_map(|(&key, level)| Some((key.try_into().ok()?, level)))
    }

    fn piece(&self, key: u64) -> Option<&BakedLevel> {
        self.terrain.ground.as_ref()?.pieces().levels().get(&key)
    }

    fn check_piece(&self, key: u64, piece: &BakedLevel) -> Result<(), Error> {
        need_plane(self.space(), "a level")?;
        let (new, limit) = (piece.walkable(), self.loader.limits.level_triangles);
        let mut others = self.terrain.ground.iter().flat_map(|ground| ground.pieces().levels().iter());
        match others.find(|(other, _)| **other != key).map(|(_, other)| other.walkable().stature) {
            Some(old) if old != new.stature => Err(Error::Invalid(format!(
                "the piece has a `climb` of {} and a `headroom` of {}, and the others have {} and {}; bake all alike",
                new.stature.climb, new.stature.headroom, old.climb, old.headroom
            ))),
            _ if new.triangles.len() > limit => Err(Error::Invalid(format!(
                "the piece has {} triangles, and the limit is {limit}",
                new.triangles.len()
            ))),
            _ => Ok(()),
        }
    }

    pub(crate) fn put_piece(&mut self, key: u64, piece: &BakedLevel) -> Result<(), Error> {
        let _call = self.call_with_piece(Some(piece), || Call::PutLevelPiece(key, piece.digest()));
        self.check_piece(key, piece)?;
        if self.piece(key) != Some(piece) {
            self.change_piece(key, Some(piece));
        }
        Ok(())
    }

    pub(crate) fn remove_piece(&mut self, key: u64) -> Option<BakedLevel> {
        let _call = self.call(|| Call::RemoveLevelPiece(key));
        self.piece(key)?;
        self.change_piece(key, None)
    }

    fn change_piece(&mut self, key: u64, new: Option<&BakedLevel>) -> Option<BakedLevel> {
        let was_flat = !self.has_level();
        let ground = self.terrain.edit().ground.get_or_insert_with(|| Ground::new(&PiecesByKey::new()));
        let old = ground.put(key, new.cloned());
        if was_flat {
            self.terrain.forget_mesh();
            self.state.agents.for_each_mut(|agent| agent.mind.routes.clear());
        }
        // Routes that cross a piece must hear of it, and those that had no way must hear of a new one.
        old.iter().for_each(|old| {
            self.alter(Alteration { may_have_removed: true, ..Alteration::solid(old.reach(), true) })
        });
        new.iter().for_each(|new| self.alter(Alteration::solid(new.reach(), false)));
        let boxes: Vec<_> = old.iter().chain(new).map(BakedLevel::reach).collect();
        let is_near = |place: Vec3| {
            let place = place.truncate().as_dvec2();
            was_flat || boxes.iter().any(|&[min, max]| place.cmpge(min).all() && place.cmple(max).all())
        };
        let near =
            self.state.agents.ranked().filter(|&agent| agent.is_scripted() && is_near(foothold(agent)));
        for id in near.map(Agent::id).collect::<Vec<_>>() {
            let Some((ground, mut agent)) = self.terrain.ground.as_ref().zip(self.state.agents.get_mut(id))
            else {
                continue;
            };
            let mut body = agent.body();
            let place =
                body.rare.or_none().transit.as_ref().map_or(body.motion.position, |it| it.to).as_dvec3();
            let floor = ground.height_near(place, ground.band).map(|height| place.with_z(height));
            // A new wall may stand where it does, or its own floor may have been raised or lowered.
            let had_old = old.as_ref().is_some_and(|old| old.encloses(place)) && !body.motion.is_groundless;
            let is_home = |new: &&BakedLevel| new.encloses(place) || had_old && new.covers(place.truncate());
            let beside = || new.filter(|new| was_flat || is_home(new)).and_then(|_| ground.nearest(place));
            let found = floor.or_else(beside).map(|found| found.as_vec3());
            body.motion.is_groundless = found.is_none();
            body.cut_stride_short();
            if let Some(found) = found {
                match body.rare.get_mut().and_then(|rare| rare.transit.as_mut()) {
                    Some(transit) => transit.to = found,
                    None => body.place(found),
                }
                self.proximity.note_move(id);
            }
        }
        old
    }
}
