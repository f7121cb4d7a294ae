//! The frame's steps, and their events.

use bevy_ecs::prelude::*;
use bevy_time::Time;
use moonsteer::Event;

use crate::steering::Steering;

/// The most seconds that `advance` takes at once. Bevy's own clock has already dropped what a hitch lost.
const SLICE: f64 = 0.25;

/// An event from the simulation. Errors and prints also go to the log.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct SteeringEvent {
    /// The entity of the agent that it is about.
    pub entity: Option<Entity>,
    /// What happened.
    pub event: Event,
}

impl SteeringEvent {
    pub(crate) fn logged(entity: Option<Entity>, event: Event) -> Self {
        match &event {
            Event::ReloadFailed { diagnostics } => log::error!("{diagnostics}"),
            Event::ScriptError { diagnostic, .. }
            | Event::CueFailed { diagnostic, .. }
            | Event::RecordingFailed { diagnostic, .. } => {
                log::error!("{diagnostic}")
            }
            Event::Printed { text, .. } => log::info!("{text}"),
            _ => {}
        }
        Self { entity, event }
    }
}

pub(crate) fn advance(mut steering: ResMut<Steering>, time: Res<Time>) {
    if steering.is_ready() {
        let slices = (time.delta_secs_f64() / SLICE).ceil().max(1.0);
        (0..slices as u64)
            .for_each(|_| _ = steering.simulation_mut().advance(time.delta_secs_f64() / slices));
    }
}

pub(crate) fn pass_on_events(
    mut commands: Commands,
    mut steering: ResMut<Steering>,
    mut messages: MessageWriter<SteeringEvent>,
) {
    let mut despawned = Vec::new();
    for event in steering.simulation_mut().drain_events() {
        let entity = event.agent().and_then(|id| steering.entity(id));
        match event {
            Event::Reloaded => steering.edition += 1,
            Event::Despawned { .. } => despawned.extend(entity),
            _ => {}
        }
        messages.write(SteeringEvent::logged(entity, event));
    }
    for entity in despawned {
        steering.parts().1.remove(entity);
        commands.entity(entity).try_despawn();
    }
}
