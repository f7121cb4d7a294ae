//! A level from meshes.

use bevy_asset::{AssetEvent, AssetId, AssetServer, Assets};
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Vec3};
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use bevy_transform::helper::TransformHelper;
use moonsteer::Level;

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
    /// See [`Level::cell`].
    pub cell: Option<f32>,
    /// See [`Level::baked`].
    pub baked: bool,
}

type Part = (AssetId<Mesh>, Affine3A);

/// What the level was last baked from.
#[derive(Default, PartialEq)]
pub(crate) struct Baked(Vec<Part>, LevelSettings);

/// The corners of each of a mesh's triangles, in a row. Points and lines have none.
fn corners_of(mesh: &Mesh) -> Result<Vec<Vec3>, Box<dyn std::error::Error>> {
    let positions = mesh
        .try_attribute(Mesh::ATTRIBUTE_POSITION)?
        .as_float3()
        .ok_or("its positions are not 32-bit floats")?;
    // Bevy's loader drops the indices of a glTF mesh that has no normals.
    let indices: Vec<_> = match mesh.try_indices_option()? {
        Some(indices) => indices.iter().collect(),
        None => (0..positions.len()).collect(),
    };
    let in_strip =
        |(number, &[a, b, c]): (usize, &[usize; 3])| if number % 2 == 0 { [a, b, c] } else { [a, c, b] };
    let triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => indices.array_windows().enumerate().map(in_strip).collect(),
        _ => Vec::new(),
    };
    let corner =
        |index: usize| Ok(Vec3::from(*positions.get(index).ok_or("it uses a vertex that it does not have")?));
    triangles.into_iter().flatten().map(corner).collect()
}

/// It fails with the name of a mesh that cannot be read, as agents would walk through that.
fn level_of(
    Baked(parts, settings): &Baked,
    meshes: &Assets<Mesh>,
    server: &AssetServer,
    frame: Frame,
) -> Result<Level, String> {
    let mut vertices = Vec::new();
    for &(id, place) in parts {
        let corners = meshes.get(id).map_or_else(|| Err("it did not load".into()), corners_of);
        let mut corners = corners.map_err(|cause| {
            let name = server.get_path(id).map_or_else(|| id.to_string(), |path| path.to_string());
            format!("the mesh `{name}` cannot be read: {cause}")
        })?;
        // A mirror turns each face inside out.
        if place.matrix3.determinant() < 0.0 {
            corners.reverse();
        }
        vertices.extend(corners.into_iter().map(|corner| frame.to_sim(place.transform_point3(corner))));
    }
    let triangles: Vec<_> =
        (0..vertices.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    let level = Level::new(vertices, triangles).baked(settings.baked);
    let level = settings.climb.into_iter().fold(level, Level::climb);
    let level = settings.slope.into_iter().fold(level, Level::slope);
    let level = settings.cell.into_iter().fold(level, Level::cell);
    Ok(settings.headroom.into_iter().fold(level, Level::headroom))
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

/// With no level at all in place of the one that was refused, new agents would walk through every wall. A world that
/// has agents already keeps running, as one of them may be the cause.
fn lacks_level(steering: &mut Steering, refused_with: Option<usize>) -> bool {
    refused_with == Some(0) && !steering.simulation_mut().has_level()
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
    steering.awaits_level = parts.is_none() || lacks_level(&mut steering, *refused_with);
    let Some(wanted) = parts.map(|parts| Baked(parts, *settings)) else { return };
    let agents = steering.simulation_mut().agent_count();
    // An agent that had no ground in reach may have gone.
    let is_worth_retrying = refused_with.is_some_and(|then| agents < then);
    if (wanted == *baked && !is_edited && !is_worth_retrying) || (wanted.0.is_empty() && baked.0.is_empty()) {
        return;
    }
    let level =
        (!wanted.0.is_empty()).then(|| level_of(&wanted, &meshes, &server, steering.frame)).transpose();
    let result =
        level.map_err(moonsteer::Error::Invalid).and_then(|level| steering.simulation_mut().set_level(level));
    *refused_with =
        result.inspect_err(|error| log::error!("the level cannot be baked: {error}")).err().map(|_| agents);
    steering.awaits_level = lacks_level(&mut steering, *refused_with);
    *baked = wanted;
    steering.edition += 1;
}
