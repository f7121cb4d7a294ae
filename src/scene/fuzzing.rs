//! Ways into the private readers and the compiler, for the targets in `fuzz/`.

use super::map_file::read_map;
use super::{Judge, Scene, SceneSource, Stage};
use crate::pack::{Diagnostics, Limits, SourceFile};
use crate::simulation::Simulation;
use crate::space::{Space, Terrain};

/// Writes a brain from the bytes, and compares it compiled with it in the VM.
pub fn compiled(bytes: &[u8]) {
    crate::simulation::twins::compare_twins(bytes, &mut Default::default());
}

/// Reads a map, and builds its walls.
pub fn map(bytes: &[u8]) {
    let file = SourceFile::from_bytes("map".into(), bytes, None, usize::MAX);
    match file.and_then(|file| read_map(&file, &Limits::default())) {
        Ok(map) => drop(Terrain::new(Space::Plane, None, Some(map), None)),
        Err(fault) => drop(fault.to_string()),
    }
}

/// Reads a scene, and judges its first steps.
pub fn scene(bytes: &[u8]) {
    let limits = Limits { agents: 60, ..Limits::default() };
    let file = SourceFile::from_bytes("scene".into(), bytes, None, usize::MAX).map_err(Diagnostics::from);
    let scene = file.and_then(|file| Scene::read(&file, &SceneSource::BuiltIn("scene"), &limits));
    match scene.map_err(Into::into).and_then(|scene| Stage::set_up(scene, Simulation::builder())) {
        Ok((stage, mut simulation)) => {
            let mut judge = Judge::new(&stage, &simulation);
            for _ in 0..3 {
                stage.step(&mut simulation).ok();
                judge.observe(&simulation, &[]);
            }
            judge.failures().iter().for_each(|failure| drop(failure.to_string()));
        }
        Err(error) => drop(error.to_string()),
    }
}
