//! Which obstacle a name stands for at each point of a timeline. Ids are worked out by counting, so
//! they also fit a simulation that is resumed or rewound.

use std::collections::BTreeMap;

use super::Scene;
use super::timeline::Action;
use crate::simulation::Simulation;
use crate::space::ObstacleId;

/// More than any timeline adds.
const RESERVED: u64 = 1 << 40;

/// A step, and a cue's index in the timeline.
pub(super) type Moment = (u64, usize);

#[derive(Default)]
pub(super) struct ObstacleIds {
    /// These obstacles stand at the start.
    first: BTreeMap<String, ObstacleId>,
    /// The cues that add an obstacle: once, again and again, and by its name.
    single: Vec<usize>,
    repeating: Vec<usize>,
    by_name: BTreeMap<String, Vec<usize>>,
    /// A cue that waits for an event adds one. Its plays cannot be counted, so it has an id of its own.
    has_awaiting: bool,
}

impl ObstacleIds {
    pub fn new(scene: &Scene) -> Self {
        let mut ids = Self::default();
        for (id, obstacle) in (0..).zip(&scene.obstacles) {
            ids.first.extend(obstacle.name.as_ref().map(|name| (name.key.clone(), ObstacleId(id))));
        }
        for (index, cue) in scene.timeline.iter().enumerate() {
            let Action::AddObstacle(obstacle) = &cue.action else { continue };
            match (&cue.on, cue.repeat) {
                (Some(_), _) => ids.has_awaiting = true,
                (None, Some(_)) => ids.repeating.push(index),
                (None, None) => ids.single.push(index),
            }
            if let Some(name) = &obstacle.name {
                ids.by_name.entry(name.key.clone()).or_default().push(index);
            }
        }
        ids
    }

    /// Keeps the ids that the timeline will give out from those that a game adds.
    pub fn reserve(&self, simulation: &mut Simulation) {
        if self.has_awaiting || !(self.single.is_empty() && self.repeating.is_empty()) {
            simulation.skip_obstacle_ids(RESERVED);
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.first.keys().chain(self.by_name.keys())
    }

    /// Returns the obstacle that has `name`, as the cue of that index is about to be played.
    pub fn standing(
        &self,
        name: &str,
        cue: usize,
        scene: &Scene,
        simulation: &Simulation,
    ) -> Option<ObstacleId> {
        let (step, dt) = (simulation.steps(), simulation.dt());
        let awaiting =
            self.by_name.get(name).into_iter().flatten().filter(|&&index| scene.timeline[index].on.is_some());
        let mut ids = awaiting.map(|&index| self.given((step, index), scene, dt)).chain(self.latest(
            name,
            (step, cue),
            scene,
            dt,
        ));
        ids.find(|&id| simulation.obstacle(id).is_ok())
    }

    /// Returns the last that a timed cue gave `name` before `now`. It may have been removed since.
    fn latest(&self, name: &str, now: Moment, scene: &Scene, dt: f64) -> Option<ObstacleId> {
        let last_play = |&index: &usize| {
            Some((
                scene.timeline[index].step_of(plays_before(index, now, scene, dt).checked_sub(1)?, dt),
                index,
            ))
        };
        let added = self.by_name.get(name).into_iter().flatten().filter_map(last_play).max();
        added.map(|added| self.given(added, scene, dt)).or_else(|| self.first.get(name).copied())
    }

    /// Returns the id of the obstacle that is added at `moment`.
    pub fn given(&self, moment: Moment, scene: &Scene, dt: f64) -> ObstacleId {
        if scene.timeline[moment.1].on.is_some() {
            return ObstacleId(RESERVED - 1 - moment.1 as u64);
        }
        let single = self.single.partition_point(|&index| plays_before(index, moment, scene, dt) > 0);
        let repeated: u64 = self.repeating.iter().map(|&index| plays_before(index, moment, scene, dt)).sum();
        ObstacleId((scene.obstacles.len() + single) as u64 + repeated)
    }
}

fn plays_before(index: usize, (step, cue): Moment, scene: &Scene, dt: f64) -> u64 {
    scene.timeline[index].plays_before(step + u64::from(index < cue), dt)
}
