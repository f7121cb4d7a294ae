//! A level from meshes.

use bevy_asset::{AssetEvent, AssetId, AssetServer, Assets};
use bevy_ecs::prelude::*;
use bevy_math::Affine3A;
use bevy_mesh::{Mesh, Mesh3d};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use bevy_transform::helper::TransformHelper;
use moonsteer::{Level, Up};

use crate::frame::Frame;
use crate::steering::Steering;

/// Makes the `Mesh3d` of this entity, and those of all its descendants, part of the level that agents walk on.
///
/// The level is baked, within one frame, when all of them have loaded, and again whenever one comes, goes,
/// moves or changes. So use a [`SteeringObstacle`](crate::SteeringObstacle) for what moves. On a level, an
/// agent's `Transform` is at its feet.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct LevelMesh;

/// How the [`LevelMesh`]es are baked. What is `None` is as a [`Level`] has it by default.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LevelSettings {
    /// See [`Level::climb`].
    pub climb: Option<f32>,
    /// See [`Level::slope`].
    pub slope: Option<f32>,
    /// See [`Level::headroom`].
    pub headroom: Option<f32>,
}

type Part = (AssetId<Mesh>, Affine3A);

/// What the level was last baked from.
#[derive(Default, PartialEq)]
pub(crate) struct Baked(Vec<Part>, LevelSettings);

fn level_of(Baked(parts, settings): &Baked, meshes: &Assets<Mesh>, frame: Frame) -> Level {
    let mut vertices = Vec::new();
    for &(id, place) in parts {
        match meshes.get(id).map(Mesh::triangles) {
            Some(Ok(triangles)) => {
                // A mirror turns each face inside out.
                let order = if place.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
                let corners = triangles.flat_map(|triangle| order.map(|corner| triangle.vertices[corner]));
                vertices.extend(corners.map(|corner| frame.to_sim(place.transform_point3(corner))));
            }
            Some(Err(error)) => log::error!("a mesh is left out of the level: {error}"),
            None => {}
        }
    }
    let triangles: Vec<_> =
        (0..vertices.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    let level = settings.climb.into_iter().fold(Level::new(vertices, triangles).up(Up::Z), Level::climb);
    let level = settings.slope.into_iter().fold(level, Level::slope);
    settings.headroom.into_iter().fold(level, Level::headroom)
}

/// The meshes of the level, each with its place.
pub(crate) fn gather_parts(
    roots: Query<Entity, With<LevelMesh>>,
    children: Query<&Children>,
    shapes: Query<&Mesh3d>,
    places: TransformHelper,
) -> Option<Vec<Part>> {
    let mut entities: Vec<_> =
        roots.iter().flat_map(|root| children.iter_descendants(root).chain([root])).collect();
    entities.sort_unstable();
    entities.dedup();
    let part = |entity| {
        Some((shapes.get(entity).ok()?.id(), places.compute_global_transform(entity).ok()?.affine()))
    };
    let parts: Vec<_> = entities.into_iter().filter_map(part).collect();
    // A scene that is loading has no children yet.
    (roots.is_empty() || !parts.is_empty()).then_some(parts)
}

pub(crate) fn bake_level(
    In(parts): In<Option<Vec<Part>>>,
    mut steering: ResMut<Steering>,
    // The second is how many agents there were, if that bake was refused.
    (mut baked, mut refused_with): (Local<Baked>, Local<Option<usize>>),
    settings: Res<LevelSettings>,
    (meshes, server): (Res<Assets<Mesh>>, Res<AssetServer>),
    mut changes: MessageReader<AssetEvent<Mesh>>,
) {
    let is_used = |id: &AssetId<Mesh>| baked.0.iter().any(|(used, _)| used == id);
    let is_edited =
        changes.read().filter(|it| matches!(it, AssetEvent::Modified { id } if is_used(id))).count() > 0;
    let is_loading = |&(id, _): &Part| !meshes.contains(id) && !server.load_state(id).is_failed();
    let parts = parts.filter(|parts| !parts.iter().any(is_loading));
    steering.awaits_level = parts.is_none();
    let Some(wanted) = parts.map(|parts| Baked(parts, *settings)) else { return };
    let agents = steering.simulation_mut().agent_count();
    // An agent that had no ground in reach may have gone.
    let is_worth_retrying = refused_with.is_some_and(|then| agents < then);
    if (wanted == *baked && !is_edited && !is_worth_retrying) || (wanted.0.is_empty() && baked.0.is_empty()) {
        return;
    }
    let level = (!wanted.0.is_empty()).then(|| level_of(&wanted, &meshes, steering.frame));
    let result = steering.simulation_mut().set_level(level);
    *refused_with =
        result.inspect_err(|error| log::error!("the level cannot be baked: {error}")).err().map(|_| agents);
    *baked = wanted;
    steering.edition += 1;
}
