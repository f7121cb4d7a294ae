//! Pieces of level that come and go with their entities.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use moonsteer::BakedLevel;

use crate::steering::Steering;

/// Puts a baked piece of level into the world, for as long as this is on its entity.
///
/// The piece is where it was baked, and the entity's `Transform` does not move it. Bake it on another thread, from a
/// [`Level`](moonsteer::Level) that has the game's [`axes`](moonsteer::Level::axes).
#[derive(Component, Clone, Debug)]
pub struct LevelPiece {
    /// No other piece may have this number.
    pub key: u32,
    /// This is the ground.
    pub level: BakedLevel,
}

pub(crate) fn place_pieces(
    mut steering: ResMut<Steering>,
    changed: Query<(Entity, &LevelPiece), Changed<LevelPiece>>,
    all: Query<&LevelPiece>,
    mut keys: Local<EntityHashMap<u32>>,
) {
    keys.retain(|&entity, &mut key| {
        let stays = all.get(entity).is_ok_and(|piece| piece.key == key);
        if !stays && all.iter().all(|piece| piece.key != key) {
            // A load may have taken it out already.
            steering.simulation_mut().remove_level_piece(key).ok();
        }
        stays
    });
    for (entity, piece) in &changed {
        if let Err(error) = steering.simulation_mut().put_level_piece(piece.key, &piece.level) {
            log::error!("the piece of level {} cannot be put in: {error}", piece.key);
        }
        keys.insert(entity, piece.key);
        steering.edition += 1;
    }
}
