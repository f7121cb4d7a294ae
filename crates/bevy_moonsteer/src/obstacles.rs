//! Obstacles that are entities.

use std::collections::HashSet;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};
use bevy_transform::helper::TransformHelper;
use moonsteer::{Blocks, Obstacle, ObstacleId, ObstacleOptions, Simulation};

use crate::frame::Frame;
use crate::steering::Steering;

#[derive(Reflect, Clone, Debug, PartialEq)]
enum Outline {
    Circle(f32),
    Polygon(Vec<Vec2>),
}

/// Makes an entity solid, for as long as it has this and is not disabled. It moves, turns and grows with
/// its transform and its parents'. Shapes lie in x and y in 2D, and in x and z in 3D.
///
/// The entities say which of these stand, so a load does not move them. The plugin keeps
/// [`put_obstacle`](Simulation::put_obstacle)'s keys from 2³¹ up for them.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct SteeringObstacle {
    outline: Outline,
    lets_through: Vec<String>,
    height: Option<f32>,
    #[reflect(ignore, clone)]
    blocks: Blocks,
}

impl SteeringObstacle {
    fn new(outline: Outline) -> Self {
        Self { outline, lets_through: Vec::new(), height: None, blocks: Blocks::Both }
    }

    /// A disc, or in a `Volume` a sphere.
    pub fn circle(radius: f32) -> Self {
        Self::new(Outline::Circle(radius))
    }

    /// A filled box of that whole size.
    pub fn rectangle(size: Vec2) -> Self {
        Self::polygon(
            [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|corner| Vec2::from(corner) * size),
        )
    }

    /// A filled outline. Two points make a wall.
    pub fn polygon(points: impl Into<Vec<Vec2>>) -> Self {
        Self::new(Outline::Polygon(points.into()))
    }

    /// Makes it a gate, which does not exist for an agent with one of these tags.
    pub fn lets_through(self, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { lets_through: tags.into_iter().map(Into::into).collect(), ..self }
    }

    /// On a level, it stands only this high, with the entity at its middle. By default it blocks every floor.
    pub fn height(self, height: f32) -> Self {
        Self { height: Some(height), ..self }
    }

    /// Sets what it stops. That is both bodies and sight by default.
    pub fn blocks(self, blocks: Blocks) -> Self {
        Self { blocks, ..self }
    }

    fn placed(&self, place: GlobalTransform, frame: Frame) -> (Obstacle, ObstacleOptions) {
        let in_sim = |point: Vec3| frame.to_sim(place.transform_point(point));
        let centre = in_sim(Vec3::ZERO);
        let reach = |way: Vec3| frame.to_sim(place.affine().transform_vector3(way)).length();
        let shape = match &self.outline {
            &Outline::Circle(radius) => {
                let [along, across] = [Vec2::X, Vec2::Y].map(|way| reach(frame.on_ground(way)));
                Obstacle::Circle { centre, radius: radius * along.max(across) }
            }
            Outline::Polygon(points) => Obstacle::Polygon {
                points: points.iter().map(|&point| in_sim(frame.on_ground(point))).collect(),
            },
        };
        let options = ObstacleOptions::default().lets_through(&self.lets_through).blocks(self.blocks);
        let half = self.height.map(|height| reach(Vec3::Y * height) / 2.0);
        (
            shape,
            half.into_iter().fold(options, |options, half| options.heights(centre.z - half, centre.z + half)),
        )
    }
}

/// The plugin's obstacles have keys from here up, so that it knows them in any save.
const FIRST_KEY: u32 = 1 << 31;

#[derive(Default)]
pub(crate) struct Standing {
    /// Each entity's key, and its obstacle unless that was refused.
    by_entity: EntityHashMap<(u32, Option<ObstacleId>)>,
    keys_given: u32,
    restores: u64,
}

impl Standing {
    /// A load may bring obstacles whose entities have gone.
    fn remove_unowned(&self, simulation: &mut Simulation) {
        let owned: HashSet<_> = self.by_entity.values().map(|&(key, _)| key).collect();
        let is_unowned =
            |id: &ObstacleId| id.key().is_some_and(|key| key >= FIRST_KEY && !owned.contains(&key));
        for id in simulation.obstacles().map(|(id, _)| id).filter(is_unowned).collect::<Vec<_>>() {
            simulation.remove_obstacle(id).ok();
        }
    }
}

type Solid = (Entity, Ref<'static, SteeringObstacle>, Ref<'static, Transform>, Ref<'static, GlobalTransform>);

pub(crate) fn place_obstacles(
    mut steering: ResMut<Steering>,
    mut standing: Local<Standing>,
    obstacles: Query<Solid>,
    places: TransformHelper,
) {
    let (simulation, _, frame) = steering.parts();
    let restores = simulation.telemetry().restores;
    let has_gone_back = std::mem::replace(&mut standing.restores, restores) != restores;
    let gone = standing.by_entity.extract_if(|&entity, _| !obstacles.contains(entity));
    gone.filter_map(|(_, (_, id))| id).for_each(|id| _ = simulation.remove_obstacle(id));
    if has_gone_back {
        standing.remove_unowned(simulation);
    }
    let Standing { by_entity, keys_given, .. } = &mut *standing;
    for (entity, obstacle, transform, global) in &obstacles {
        let is_touched =
            has_gone_back || obstacle.is_changed() || transform.is_changed() || global.is_changed();
        if !is_touched && by_entity.contains_key(&entity) {
            continue;
        }
        let (key, id) = by_entity.entry(entity).or_insert_with(|| {
            *keys_given = keys_given.wrapping_add(1);
            (FIRST_KEY | *keys_given, None)
        });
        let (shape, options) =
            obstacle.placed(places.compute_global_transform(entity).unwrap_or(*global), frame);
        match simulation.put_obstacle(*key, shape, options) {
            Ok(put) => *id = Some(put),
            Err(error) => log::error!("{entity} cannot be an obstacle: {error}"),
        }
    }
}
