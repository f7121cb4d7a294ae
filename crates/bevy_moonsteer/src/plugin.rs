use std::sync::{Mutex, PoisonError};

use bevy_app::{App, FixedLast, FixedPreUpdate, Plugin, PostUpdate, Update};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use moonsteer::{Axes, Simulation};

use crate::absentees::Absentees;
use crate::components::{
    Agent, AgentDesiredVelocity, AgentOrder, AgentRoute, AgentSpeedScale, AgentState, AgentTarget,
    AgentVelocity, VelocityOnly,
};
use crate::frame::Frame;
use crate::obstacles::SteeringObstacle;
use crate::steering::Steering;
use crate::stepping::SteeringEvent;
use crate::{inputs, linking, obstacles, outputs, pace, restoring, stepping};

/// Adds the [`Steering`] resource, and advances it by the time of its schedule, which is `Update` by default.
pub struct SteeringPlugin {
    steering: Mutex<Option<Steering>>,
    schedule: InternedScheduleLabel,
    #[cfg(feature = "assets")]
    packs: Vec<bevy_asset::AssetPath<'static>>,
}

/// The plugin's systems, to order a game's own around.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct SteeringSystems;

/// Packs and the level come after the agents that have gone, and before the new ones.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Loading;

impl SteeringPlugin {
    /// The ground is x and y, and sprites face along their own x. A transform's z is left alone.
    pub fn in_2d(simulation: Simulation, pixels_per_metre: f32) -> Self {
        Self::new(simulation, Frame { axes: Axes::Z_UP.scaled(pixels_per_metre), is_flat: true })
    }

    /// The ground is x and z, and models face their `forward`. In a `Plane` world with no level, a
    /// transform's height is left alone.
    pub fn in_3d(simulation: Simulation) -> Self {
        Self::new(simulation, Frame { axes: Axes::Y_UP, is_flat: false })
    }

    fn new(simulation: Simulation, frame: Frame) -> Self {
        Self {
            steering: Some(Steering::new(simulation, frame)).into(),
            schedule: Update.intern(),
            #[cfg(feature = "assets")]
            packs: Vec::new(),
        }
    }

    /// Runs in another schedule, such as `FixedUpdate` beside a physics engine.
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    /// Adds a pack from a folder of assets, which reloads if the asset server watches for changes. Later
    /// packs win. The app needs Bevy's `AssetPlugin`.
    #[cfg(feature = "assets")]
    pub fn pack(mut self, folder: impl Into<bevy_asset::AssetPath<'static>>) -> Self {
        self.packs.push(folder.into());
        self
    }
}

impl Plugin for SteeringPlugin {
    fn build(&self, app: &mut App) {
        if let Some(steering) = self.steering.lock().unwrap_or_else(PoisonError::into_inner).take() {
            app.insert_resource(steering);
        }
        app.init_resource::<Absentees>().add_observer(linking::note_removal).add_message::<SteeringEvent>();
        app.register_type::<Agent>().register_type::<AgentTarget>().register_type::<AgentState>();
        app.register_type::<AgentOrder>().register_type::<AgentRoute>().register_type::<AgentVelocity>();
        app.register_type::<AgentDesiredVelocity>();
        app.register_type::<AgentSpeedScale>()
            .register_type::<VelocityOnly>()
            .register_type::<SteeringObstacle>();

        let unlink = (restoring::follow_restore, linking::unlink_agents).chain();
        let link = (crate::pieces::place_pieces, obstacles::place_obstacles, linking::link_agents);
        let read = (inputs::read_minds, inputs::read_bodies, inputs::read_targets);
        // The inspector rewinds inside `advance`.
        let step =
            (stepping::advance, restoring::follow_restore, linking::adopt_agents, stepping::pass_on_events);
        let write =
            (outputs::write_bodies, outputs::write_minds, outputs::write_targets, outputs::write_orders);
        let systems = (link.chain(), read.chain(), step.chain(), write.chain()).chain();
        app.configure_sets(self.schedule, Loading.in_set(SteeringSystems));
        app.add_systems(self.schedule, unlink.in_set(SteeringSystems).before(Loading));
        app.add_systems(self.schedule, systems.in_set(SteeringSystems).after(Loading));
        app.add_systems(FixedPreUpdate, pace::begin_tick).add_systems(FixedLast, pace::end_tick);
        app.add_systems(PostUpdate, pace::end_frame);

        #[cfg(feature = "meshes")]
        {
            use crate::level::{LevelMesh, LevelSettings, bake_level, gather_parts};
            let has_meshes = resource_exists::<bevy_asset::Assets<bevy_mesh::Mesh>>;
            app.init_resource::<LevelSettings>()
                .register_type::<LevelSettings>()
                .register_type::<LevelMesh>();
            app.add_systems(self.schedule, gather_parts.pipe(bake_level).run_if(has_meshes).in_set(Loading));
        }
    }

    /// By now the app has its asset server, whichever plugin was added first.
    #[cfg(feature = "assets")]
    fn finish(&self, app: &mut App) {
        if !self.packs.is_empty() {
            crate::packs::Packs::start_loading(app, &self.packs);
            app.add_systems(self.schedule, crate::packs::install_packs.in_set(Loading));
        }
    }
}
