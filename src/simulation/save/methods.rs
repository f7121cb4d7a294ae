use std::collections::HashSet;

use super::capture::capture;
use super::envelope::{open, seal};
use super::ground::{capture_terrain, restore_terrain};
use super::restore::restore;
use crate::pack::write_whole;
use crate::simulation::{Error, Simulation};
use crate::space::Terrain;

impl Simulation {
    /// A fingerprint of the whole state. Two games in lockstep have desynced if theirs differ.
    pub fn hash(&self) -> u64 {
        let (_, checksum) = seal(&capture(&self.state, &self.minds));
        checksum
    }

    /// The whole state: agents, memory, messages, routes, obstacles and all. Packs are not in it.
    pub fn save(&self) -> Vec<u8> {
        let (bytes, _) = seal(&capture(&self.state, &self.minds));
        bytes
    }

    /// Writes a [`save`](Self::save) to a file. A crash meanwhile leaves the old file whole. A link
    /// is followed, and not replaced.
    pub fn save_to(&self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        Ok(write_whole(path.as_ref(), &self.save())?)
    }

    /// Replaces the whole state with a save's, its seed and step length too. If the packs have
    /// changed since, agents carry over as they do in a reload. On an error nothing changes.
    pub fn load(&mut self, save: &[u8]) -> Result<(), Error> {
        let mut save = open(save)?;
        let switched_off = save.switched_off.take().filter(|off| off.fingerprint == self.minds.fingerprint);
        let (saved_terrain, limits) = (std::mem::take(&mut save.terrain), &self.loader.limits);
        let bytes = |terrain: &_| postcard::to_stdvec(terrain).ok();
        if bytes(&saved_terrain) == bytes(&capture_terrain(&self.state.terrain)) {
            // A rollback keeps the terrain, and the mesh that has been made of it.
            let mut state = restore(save, Terrain::default(), &self.minds.program, limits)?;
            std::mem::swap(&mut state.terrain, &mut self.state.terrain);
            std::mem::swap(&mut state.planner, &mut self.state.planner);
            self.state = state;
        } else {
            let terrain = restore_terrain(saved_terrain, &self.state.terrain, limits)?;
            self.state = restore(save, terrain, &self.minds.program, limits)?;
        }
        let switched_off: HashSet<_> = switched_off.into_iter().flat_map(|off| off.sites).collect();
        self.minds.switched_off =
            self.minds.program.sites.iter().map(|site| switched_off.contains(&site.key)).collect();
        self.scratch.is_routing = true;
        self.explanation = None;
        self.owed = None;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file, and the pack that it was saved with.
    const FIXTURES: &[(&str, &str)] =
        &[("format-1", "busy"), ("format-2", "lively"), ("format-2-traffic", "busy")];

    /// The files are never regenerated: they stand for the saves that users have.
    #[test]
    fn nothing_in_a_save_of_any_format_is_lost_by_loading_it() {
        let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
        for &(file, pack) in FIXTURES {
            let bytes = std::fs::read(format!("{fixtures}/{file}.save")).unwrap();
            let mut sim = Simulation::builder().pack(format!("{fixtures}/{pack}")).build().unwrap();
            sim.load(&bytes).unwrap();
            assert!(sim.save() == seal(&open(&bytes).unwrap()).0, "{file}");
        }
    }
}
