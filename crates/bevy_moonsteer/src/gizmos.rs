//! Draws what the simulation sees.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_color::palettes::css;
use bevy_color::{Alpha, Srgba};
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_reflect::prelude::*;
use moonsteer::explain::{Explanation, Purpose, Shape};
use moonsteer::{AgentRef, Map, Obstacle, Order, Vec3};

use crate::frame::Frame;
use crate::steering::Steering;

/// Draws bodies, routes, obstacles and the map as gizmos, and why the [`Explained`] agent moves as it does.
pub struct SteeringGizmosPlugin;

impl Plugin for SteeringGizmosPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<Explained>().init_gizmo_group::<SteeringGizmos>();
        app.add_systems(PostUpdate, (choose_explained, draw).chain());
    }
}

/// The group that they are drawn in, to switch off or restyle in the `GizmoConfigStore`.
#[derive(GizmoConfigGroup, Reflect, Default)]
#[non_exhaustive]
pub struct SteeringGizmos;

/// Shows this agent's senses and wishes, and the shapes that its scripts draw. Only one is shown at a time.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Clone, Debug, Default)]
pub struct Explained;

/// It leaves the choice to the inspector while no entity is marked.
fn choose_explained(
    mut steering: ResMut<Steering>,
    marked: Query<Entity, With<Explained>>,
    mut had_one: Local<bool>,
) {
    let id = marked.iter().find_map(|entity| steering.id(entity));
    if std::mem::replace(&mut *had_one, id.is_some()) || id.is_some() {
        steering.simulation_mut().explain(id).ok();
    }
}

/// Draws in the simulation's coordinates.
struct Pen<'a, 'w, 's>(&'a mut Gizmos<'w, 's, SteeringGizmos>, Frame);

impl Pen<'_, '_, '_> {
    fn line(&mut self, points: impl IntoIterator<Item = Vec3>, colour: Srgba) {
        let frame = self.1;
        self.0.linestrip(points.into_iter().map(|point| frame.to_game(point)), colour);
    }

    fn circle(&mut self, centre: Vec3, radius: f32, colour: Srgba) {
        let rim =
            |corner: u8| moonsteer::glam::Vec2::from_angle(f32::from(corner) * std::f32::consts::TAU / 32.0);
        self.line((0..=32).map(|corner| centre + rim(corner).extend(0.0) * radius), colour);
    }

    fn obstacle(&mut self, obstacle: &Obstacle) {
        match obstacle {
            &Obstacle::Circle { centre, radius } => self.circle(centre, radius, css::SILVER),
            &Obstacle::Wall { from, to } => self.line([from, to], css::SILVER),
            Obstacle::Polygon { points } => {
                self.line(points.iter().chain(points.first()).copied(), css::SILVER)
            }
            _ => {}
        }
    }

    /// The borders between free and blocked cells.
    fn map(&mut self, map: &Map) {
        let ((columns, rows), half) = (map.size(), (map.middle_of(1, 1) - map.middle_of(0, 0)) / 2.0);
        let corner = |column, row| map.middle_of(column, row) - half;
        for (column, row) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row))) {
            if map.is_blocked(column, row) != map.is_blocked(column.wrapping_sub(1), row) {
                self.line([corner(column, row), corner(column, row + 1)], css::SILVER);
            }
            if map.is_blocked(column, row) != map.is_blocked(column, row.wrapping_sub(1)) {
                self.line([corner(column, row), corner(column + 1, row)], css::SILVER);
            }
        }
    }

    fn agent(&mut self, agent: AgentRef) {
        let (pose, radius) = (agent.pose(), agent.vehicle().radius);
        self.circle(pose.position, radius, css::WHITE);
        self.line([pose.position, pose.position + pose.heading * radius], css::WHITE);
        if let Order::Following(route) = agent.order() {
            self.line([pose.position].into_iter().chain(route.corners), css::DEEP_SKY_BLUE.with_alpha(0.4));
        }
    }

    fn explanation(&mut self, position: Vec3, explanation: &Explanation) {
        for desired in explanation.entries.iter().filter_map(|entry| entry.desired) {
            self.line([position, position + desired], css::LIME);
        }
        for drawing in &explanation.drawings {
            let colour = match drawing.purpose {
                Purpose::Perception => css::GRAY,
                Purpose::Feeler => css::ORANGE,
                Purpose::Route => css::DEEP_SKY_BLUE,
                _ => css::VIOLET,
            };
            match drawing.shape {
                Shape::Line(from, to) => self.line([from, to], colour),
                Shape::Circle(centre, radius) => self.circle(centre, radius.min(1e6), colour),
                Shape::Point(point) => self.circle(point, 0.1, colour),
                _ => {}
            }
        }
    }
}

fn draw(steering: Res<Steering>, mut gizmos: Gizmos<SteeringGizmos>) {
    if !gizmos.config.enabled {
        return;
    }
    let (simulation, mut pen) = (steering.simulation(), Pen(&mut gizmos, steering.frame));
    simulation.obstacles().for_each(|(_, obstacle)| pen.obstacle(obstacle));
    simulation.map().into_iter().for_each(|map| pen.map(map));
    simulation.agents().for_each(|agent| pen.agent(agent));
    let explained = simulation.explained_agent().and_then(|id| simulation.agent(id).ok());
    if let Some((agent, explanation)) = explained.zip(simulation.explanation()) {
        pen.explanation(agent.pose().position, explanation);
    }
}
