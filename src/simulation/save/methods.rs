use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::capture::{Corners, capture, capture_agents, capture_whole};
use super::envelope::{RELEASE, append, open, seal};
use super::ground::{capture_terrain, restore_terrain};
use super::restore::restore;
use super::v4;
use crate::navigation::{Corner, Plan};
use crate::pack::write_whole;
use crate::simulation::active_program::SwitchedOff;
use crate::simulation::{Error, Simulation, Snapshot};
use crate::space::{Layout, Map};

/// One thread hashes this many agents at a time. It is the same on any number of threads, so that the hash is too.
const AGENTS_TO_A_DIGEST: usize = 64;
/// An agent that follows a route takes about this many bytes of a save.
const USUAL_AGENT_BYTES: usize = 512;

fn digest(contents: &impl serde::Serialize, seed: u64, buffer: &mut Vec<u8>) -> u64 {
    buffer.clear();
    append(contents, buffer);
    xxh3_64_with_seed(buffer, seed)
}

/// A map and a level are large, and a game may move an obstacle in every step, so those two take a quicker way.
fn digest_of_terrain(layout: &Layout, buffer: &mut Vec<u8>) -> u64 {
    let mut hash = digest(&capture_terrain(&Layout { map: None, ground: None, ..layout.clone() }), 0, buffer);
    if let Some(Map { columns, blocked, origin, cell }) = layout.map.as_deref() {
        hash =
            xxh3_64_with_seed(bytemuck::cast_slice(blocked), digest(&(columns, origin, cell), hash, buffer));
    }
    if let Some(pieces) = &layout.ground {
        hash = digest(&Vec::from_iter(pieces.iter().map(|(key, piece)| (key, piece.digest()))), hash, buffer);
    }
    hash
}

/// Corners are most of an agent that follows a route, and postcard is slow to write them a number at a time.
fn append_corners(plan: &Plan, bytes: &mut Vec<u8>) {
    let Plan::Found { corners, .. } = plan else { return };
    bytes.extend((corners.len() as u32).to_le_bytes());
    for &Corner { point, left, link } in corners.iter() {
        bytes.extend_from_slice([point.x, point.y, point.z, left].map(f32::to_le_bytes).as_flattened());
        bytes.extend_from_slice(&link.map_or(u64::MAX, |link| link.0).to_le_bytes());
    }
}

/// # Saves
impl Simulation {
    /// Returns a fingerprint of the whole state. Two games in lockstep have desynced if theirs differ.
    pub fn hash(&self) -> u64 {
        let (frozen, mut buffer) = (self.terrain.snapshot(), Vec::new());
        let terrain = *frozen.digest.get_or_init(|| digest_of_terrain(&frozen.layout, &mut buffer));
        let (agents, program): (Vec<_>, _) = (self.state.agents.living().collect(), &*self.active.program);
        let mut digests = vec![0; agents.len().div_ceil(AGENTS_TO_A_DIGEST)];
        self.scratch.workers.share(
            agents.chunks(AGENTS_TO_A_DIGEST).zip(&mut digests),
            |(agents, digest)| {
                let mut bytes = Vec::with_capacity(agents.len() * USUAL_AGENT_BYTES);
                let roles =
                    capture_agents(agents.iter().copied(), program, Corners::LeftOut, |agent, captured| {
                        append(&captured, &mut bytes);
                        agent.mind().routes.iter().for_each(|route| append_corners(&route.plan, &mut bytes));
                    });
                append(&roles, &mut bytes);
                *digest = xxh3_64(&bytes);
            },
        );
        digest(&(digests, capture(&self.state, self.active.note_switched_off())), terrain, &mut buffer)
    }

    /// Returns the whole state: agents, memory, messages, routes, obstacles and all. Packs are not in it.
    pub fn save(&self) -> Vec<u8> {
        let origin = v4::Origin { release: Some(RELEASE.into()), packs: Some(self.pack_hash()) };
        seal(&v4::Save { origin, ..self.saved() })
    }

    pub(in crate::simulation) fn saved(&self) -> v4::Save {
        let (layout, switched_off) = (&self.terrain.snapshot().layout, self.active.note_switched_off());
        capture_whole(&self.state, &self.active.program, layout, switched_off)
    }

    /// Writes a [`save`](Self::save) to a file. A crash meanwhile leaves the old file whole. A link
    /// is followed, and not replaced.
    pub fn save_to(&self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        Ok(write_whole(path.as_ref(), &self.save())?)
    }

    /// Replaces the whole state with a save's, its seed and step length too. If the packs have
    /// changed since, agents carry over as they do in a reload. On an error nothing changes.
    ///
    /// Ids, events and leftover time fare as they do in [`restore`](Self::restore).
    pub fn load(&mut self, save: &[u8]) -> Result<(), Error> {
        self.load_saved(open(save)?)
    }

    pub(in crate::simulation) fn load_saved(&mut self, mut saved: v4::Save) -> Result<(), Error> {
        self.check_agent_count(saved.agents.len())?;
        let switched_off =
            saved.switched_off.take().map(|it| SwitchedOff { fingerprint: it.fingerprint, keys: it.sites });
        let layout = restore_terrain(std::mem::take(&mut saved.terrain), &self.terrain, &self.loader.limits)?;
        let program = self.active.program.clone();
        let state = restore(saved, &program)?;
        self.go_back_to(Snapshot {
            state,
            terrain: Arc::new(layout.into()),
            program,
            switched_off,
            mark: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file, and the pack that it was saved with.
    const FIXTURES: &[(&str, &str)] = &[
        ("format-1", "busy"),
        ("format-2", "lively"),
        ("format-2-traffic", "busy"),
        ("format-3", "busy"),
        ("format-4", "busy"),
    ];

    /// The files are never regenerated: they stand for the saves that users have.
    #[test]
    fn nothing_in_a_save_of_any_format_is_lost_by_loading_it() {
        let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
        for &(file, pack) in FIXTURES {
            let bytes = std::fs::read(format!("{fixtures}/{file}.save")).unwrap();
            let mut sim = Simulation::builder().pack(format!("{fixtures}/{pack}")).build().unwrap();
            sim.load(&bytes).unwrap();
            // The origin tells of the game that wrote the file, so it is no part of the state.
            let stored = v4::Save { origin: v4::Origin::default(), ..open(&bytes).unwrap() };
            assert!(seal(&sim.saved()) == seal(&stored), "{file}");
        }
    }
}
