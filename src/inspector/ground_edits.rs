//! Obstacles and regions that the designer has added, moved or removed. In a scene they stay so across a
//! rewind or a restart, as moved sliders do, until they are saved or reverted.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use crate::editing::{Fixture, FixtureId};
use crate::scene::Stage;
use crate::simulation::{Error, Simulation};

#[derive(Default)]
pub(super) struct GroundEdits {
    /// `None` has been removed.
    changes: BTreeMap<FixtureId, Option<Fixture>>,
    /// As the scene has those of its own that are changed.
    originals: BTreeMap<FixtureId, Fixture>,
    /// The designer has added or removed these at some time. The past cannot say whether they should stand.
    decided: BTreeSet<FixtureId>,
}

fn standing(simulation: &Simulation, id: FixtureId) -> Option<Fixture> {
    match id {
        FixtureId::Obstacle(id) => Some(Fixture::Obstacle(
            simulation.obstacle(id).ok()?.clone(),
            simulation.obstacle_options(id).clone(),
        )),
        FixtureId::Region(id) => {
            simulation.regions().find(|it| it.0 == id).map(|it| Fixture::Region(it.1.clone()))
        }
    }
}

fn put(simulation: &mut Simulation, id: FixtureId, fixture: Option<Fixture>) -> Result<(), Error> {
    match (id, fixture) {
        (FixtureId::Obstacle(id), Some(Fixture::Obstacle(shape, options))) => {
            return simulation.stand_obstacle(id, shape, options);
        }
        (FixtureId::Region(id), Some(Fixture::Region(region))) => return simulation.lay_region(id, region),
        (FixtureId::Obstacle(id), _) => drop(simulation.remove_obstacle(id)),
        (FixtureId::Region(id), _) => drop(simulation.remove_region(id)),
    }
    Ok(())
}

fn is_in_file(stage: &Stage, id: FixtureId) -> bool {
    let (obstacles, regions) = stage.scene.first_fixtures();
    match id {
        FixtureId::Obstacle(id) => id.0 < obstacles,
        FixtureId::Region(id) => id.0 < regions,
    }
}

impl GroundEdits {
    pub fn add(
        &mut self,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
        fixture: Fixture,
    ) -> Result<(), Error> {
        let id = match fixture.clone() {
            Fixture::Obstacle(shape, options) => {
                FixtureId::Obstacle(simulation.add_obstacle_with(shape, options)?)
            }
            Fixture::Region(region) => FixtureId::Region(simulation.add_region(region)?),
        };
        self.decided.insert(id);
        self.changes.extend(stage.map(|_| (id, Some(fixture))));
        Ok(())
    }

    /// Moves one so that its first point is `at`, to the nearest centimetre, or with `None` removes it.
    pub fn change(
        &mut self,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
        id: FixtureId,
        at: Option<Vec3>,
    ) -> Result<(), Error> {
        let before =
            standing(simulation, id).ok_or_else(|| Error::Invalid("It is no longer there.".into()))?;
        if stage.is_some_and(|stage| !is_in_file(stage, id) && !self.changes.contains_key(&id)) {
            return Err(Error::Invalid(
                "The scene's timeline adds this one, so change it in the file.".into(),
            ));
        }
        let after = at.map(|at| {
            let mut moved = before.clone();
            let mut points = moved.points_mut();
            let offset = points.first().map_or(Vec3::ZERO, |first| ((at - **first) * 100.0).round() / 100.0);
            points.iter_mut().for_each(|point| {
                **point = ((**point + offset).as_dvec3() * 1e4).round().map(|it| it / 1e4).as_vec3()
            });
            moved
        });
        put(simulation, id, after.clone())?;
        self.decided.extend(after.is_none().then_some(id));
        if stage.is_some_and(|stage| is_in_file(stage, id)) {
            self.originals.entry(id).or_insert(before);
        }
        self.changes.extend(stage.map(|_| (id, after)));
        Ok(())
    }

    /// Returns the changes that would make a difference to the file.
    pub fn count(&self) -> usize {
        self.changes.iter().filter(|&(id, now)| now.as_ref() != self.originals.get(id)).count()
    }

    /// Makes a world that has gone back in time agree with them. What its timeline has taken away stays away.
    pub fn impose(&self, simulation: &mut Simulation) {
        for (&id, fixture) in &self.changes {
            if self.decided.contains(&id) || standing(simulation, id).is_some() {
                put(simulation, id, fixture.clone()).ok();
            }
            // Otherwise the timeline might give a region the id of one that was taken back.
            if let FixtureId::Region(id) = id {
                simulation.skip_region_ids(id.0 + 1);
            }
        }
    }

    /// The past still has the changes in it, so each is changed back and not forgotten.
    pub fn revert(&mut self, simulation: &mut Simulation) {
        for (&id, fixture) in &mut self.changes {
            let was_removed = std::mem::replace(fixture, self.originals.get(&id).cloned()).is_none();
            if was_removed || standing(simulation, id).is_some() {
                put(simulation, id, fixture.clone()).ok();
            }
        }
    }

    /// They are still imposed, as the saved scene cannot open while a script is broken.
    pub fn mark_saved(&mut self) {
        self.originals = self.changes.iter().filter_map(|(&id, now)| Some((id, now.clone()?))).collect();
    }

    /// Returns those to write.
    pub fn differences(&self) -> BTreeMap<FixtureId, Option<Fixture>> {
        self.changes.clone().into_iter().filter(|(id, now)| now.as_ref() != self.originals.get(id)).collect()
    }
}
