//! The velocity of an agent that the game moves, by the clock of the schedule that moves it. By any other
//! it would go in fits and starts.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::Time;
use bevy_transform::components::Transform;

#[derive(Component)]
pub(crate) struct Pace {
    frame_start: Vec3,
    over_frame: Vec3,
    tick_start: Vec3,
    over_tick: Vec3,
}

impl Pace {
    pub fn at(translation: Vec3) -> Self {
        Self {
            frame_start: translation,
            over_frame: Vec3::ZERO,
            tick_start: translation,
            over_tick: Vec3::ZERO,
        }
    }

    pub fn velocity(&self) -> Vec3 {
        if self.over_tick == Vec3::ZERO { self.over_frame } else { self.over_tick }
    }
}

pub(crate) fn begin_tick(mut agents: Query<(&Transform, &mut Pace)>) {
    agents.iter_mut().for_each(|(transform, mut pace)| pace.tick_start = transform.translation);
}

pub(crate) fn end_tick(time: Res<Time>, mut agents: Query<(&Transform, &mut Pace)>) {
    for (transform, mut pace) in &mut agents {
        pace.over_tick = (transform.translation - pace.tick_start) / time.delta_secs();
    }
}

pub(crate) fn end_frame(time: Res<Time>, mut agents: Query<(&Transform, &mut Pace)>) {
    for (transform, mut pace) in &mut agents {
        let start = std::mem::replace(&mut pace.frame_start, transform.translation);
        if time.delta_secs() > 0.0 {
            pace.over_frame = (transform.translation - start) / time.delta_secs();
        }
    }
}
