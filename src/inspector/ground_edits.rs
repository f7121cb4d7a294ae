//! Obstacles and regions that the designer has added, moved or removed. In a scene they stay so across a
//! rewind or a restart, as moved sliders do, until they are saved or reverted.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};

use crate::editing::{Fixture, FixtureId, SceneTexts};
use crate::scene::Stage;
use crate::simulation::{Error, Simulation};

/// This is how some of them stand. `None` is one that does not.
pub(super) type GroundState = BTreeMap<FixtureId, Option<Fixture>>;

#[derive(Default)]
pub(super) struct GroundEdits {
    changes: GroundState,
    /// As the scene has those of its own that are changed.
    originals: BTreeMap<FixtureId, Fixture>,
    /// The designer has added or removed these at some time. The past cannot say whether they should stand.
    decided: BTreeSet<FixtureId>,
    /// These changes are in the file, though the scene has yet to be opened from it again.
    saved: GroundState,
    pub saved_texts: Option<SceneTexts>,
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
    /// Like [`change`](Self::change), it returns how things stood before.
    pub fn add(
        &mut self,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
        mut fixture: Fixture,
    ) -> Result<GroundState, Error> {
        let points: Vec<_> = fixture.points_mut().into_iter().map(|point| point.truncate()).collect();
        let spans = |it: &[Vec2]| {
            it[0] != it[1]
                && (it.len() == 2
                    || it[2..].iter().any(|&third| (it[1] - it[0]).perp_dot(third - it[0]) != 0.0))
        };
        if points.len() > 1 && !spans(&points) {
            return Err(Error::Invalid("It would have no size. Drag further.".into()));
        }
        let id = match fixture.clone() {
            Fixture::Obstacle(shape, options) => {
                FixtureId::Obstacle(simulation.add_obstacle_with(shape, options)?)
            }
            Fixture::Region(region) => FixtureId::Region(simulation.add_region(region)?),
        };
        self.decided.insert(id);
        self.changes.extend(stage.map(|_| (id, Some(fixture))));
        Ok([(id, None)].into())
    }

    /// Moves one so that its first point is `at`, to the nearest centimetre, or with `None` removes it.
    pub fn change(
        &mut self,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
        id: FixtureId,
        at: Option<Vec3>,
    ) -> Result<GroundState, Error> {
        let before =
            standing(simulation, id).ok_or_else(|| Error::Invalid("It is no longer there.".into()))?;
        if stage.is_some_and(|stage| !is_in_file(stage, id) && !self.changes.contains_key(&id)) {
            return Err(Error::Invalid(
                "The scene's timeline adds this one, so change it in the file.".into(),
            ));
        }
        let cue = stage.filter(|_| at.is_none()).and_then(|stage| match id {
            FixtureId::Obstacle(id) => stage.scene.cue_that_needs(id.0.try_into().ok()?, false),
            FixtureId::Region(id) => stage.scene.cue_that_needs(id.0.try_into().ok()?, true),
        });
        if let Some(place) = cue {
            return Err(Error::Invalid(format!(
                "The scene's timeline names this one, at {place}. Take that out first."
            )));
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
            self.originals.entry(id).or_insert(before.clone());
        }
        self.changes.extend(stage.map(|_| (id, after)));
        Ok([(id, Some(before))].into())
    }

    /// Makes things stand as `state` has them, and leaves there how they stood until now.
    pub fn swap(&mut self, simulation: &mut Simulation, stage: Option<&Stage>, state: &mut GroundState) {
        for (&id, wanted) in state {
            let present = self.changes.get(&id).cloned().unwrap_or_else(|| standing(simulation, id));
            if present.is_none() || wanted.is_none() || standing(simulation, id).is_some() {
                put(simulation, id, wanted.clone()).ok();
            }
            self.changes.extend(stage.map(|_| (id, wanted.clone())));
            *wanted = present;
        }
    }

    fn in_file(&self, id: &FixtureId) -> Option<&Fixture> {
        self.saved.get(id).map_or(self.originals.get(id), Option::as_ref)
    }

    /// Returns the changes that would make a difference to the file.
    pub fn count(&self) -> usize {
        self.changes.iter().filter(|&(id, now)| now.as_ref() != self.in_file(id)).count()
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

    /// Returns how the file has those that are changed. The past still has the changes, so they are not just forgotten.
    pub fn as_in_file(&self) -> GroundState {
        self.changes.keys().map(|id| (*id, self.in_file(id).cloned())).collect()
    }

    /// They are still imposed, as the saved scene cannot open while a script is broken.
    pub fn mark_saved(&mut self, texts: SceneTexts) {
        (self.saved, self.saved_texts) = (self.changes.clone(), Some(texts));
    }

    /// Returns all that differ from the scene as it was opened.
    pub fn differences(&self) -> GroundState {
        self.changes.clone().into_iter().filter(|(id, now)| now.as_ref() != self.originals.get(id)).collect()
    }
}
