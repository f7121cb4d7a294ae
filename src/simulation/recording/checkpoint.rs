//! A snapshot, to and from the small form that a recording holds.
//!
//! A route's corners seldom change, so they are stored once for all checkpoints. Each of an agent's vectors is stored as its
//! difference from a guess, and bytes of one rank lie together.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3;
use xxhash_rust::xxh3::xxh3_128;

use super::format::{Checkpoint, Packs};
use super::frames::{MOST_BYTES, damaged, decode, encode};
use super::rows;
use crate::simulation::save::{capture_whole, v4};
use crate::simulation::{Error, Snapshot};
use crate::space::Layout;

const VECTORS: usize = 8;
const BYTES_AN_AGENT: usize = VECTORS * 3 * 4;

fn vectors_of(agent: &mut v4::Agent) -> [&mut v4::Vector; VECTORS] {
    [
        &mut agent.position,
        &mut agent.velocity,
        &mut agent.heading,
        &mut agent.previous_position,
        &mut agent.previous_heading,
        &mut agent.desired_velocity,
        &mut agent.progress.anchor,
        &mut agent.progress.stall_anchor,
    ]
}

/// Guesses the vector after the `known` ones. It uses only arithmetic that is the same on every machine.
fn guess(known: &[Vec3], dt: f32) -> Vec3 {
    let guess = match *known {
        [_, velocity] => velocity.normalize_or_zero(),
        [position, velocity, _] => position - velocity * dt,
        [_, _, heading, _] => heading,
        [_, velocity, _, _, _] => velocity,
        [position, _, _, _, _, _] => position,
        [_, _, _, _, _, _, anchor] => anchor,
        _ => Vec3::ZERO,
    };
    if guess.is_finite() { guess } else { Vec3::ZERO }
}

/// A small difference of either sign has zeros in its high bytes.
fn difference(number: f32, guess: f32) -> u32 {
    let signed = number.to_bits().wrapping_sub(guess.to_bits()) as i32;
    (signed << 1 ^ signed >> 31) as u32
}

fn corrected(guess: f32, difference: u32) -> f32 {
    f32::from_bits(guess.to_bits().wrapping_add(difference >> 1 ^ (difference & 1).wrapping_neg()))
}

fn corners_of(agents: &mut [v4::Agent]) -> impl Iterator<Item = &mut Vec<v4::Corner>> {
    agents.iter_mut().flat_map(|agent| &mut agent.mind.routes).filter_map(|route| match &mut route.plan {
        v4::Plan::Found { corners, .. } => Some(corners),
        _ => None,
    })
}

/// This knows where each of the last checkpoint's lists of corners is, by its digest.
#[derive(Default)]
pub(super) struct StoredCorners(HashMap<u128, (u64, u32)>);

impl StoredCorners {
    /// Takes the corners out of `agents`. It returns where each list is, and the new ones, which go in `attachment`.
    fn take(&mut self, agents: &mut [v4::Agent], attachment: u64) -> (Vec<(u64, u32)>, Vec<Vec<u8>>) {
        let (earlier, mut new) = (std::mem::take(&mut self.0), Vec::new());
        let place = |corners: &mut Vec<v4::Corner>| {
            let bytes = encode(&std::mem::take(corners));
            let digest = xxh3_128(&bytes);
            *self.0.entry(digest).or_insert_with(|| {
                earlier.get(&digest).copied().unwrap_or_else(|| {
                    new.push(bytes);
                    (attachment, new.len() as u32 - 1)
                })
            })
        };
        (corners_of(agents).map(place).collect(), new)
    }
}

/// It also returns the payload of `attachment`, which must be written first.
pub(super) fn capture(
    snapshot: &Snapshot,
    (packs, muted): (Packs, Vec<String>),
    stored: &mut StoredCorners,
    attachment: u64,
) -> (Checkpoint, Vec<u8>) {
    let layout = &snapshot.terrain.layout;
    let pieces = layout.ground.as_ref().map(|all| all.iter().map(|(&key, it)| (key, it.digest())).collect());
    let (bare, switched_off) = (Layout { ground: None, ..layout.clone() }, snapshot.switched_off.clone());
    let mut save = capture_whole(&snapshot.state, &snapshot.program, &bare, switched_off);
    let (count, dt) = (save.agents.len(), save.dt as f32);
    let mut vectors = vec![0; count * BYTES_AN_AGENT];
    for (index, agent) in save.agents.iter_mut().enumerate() {
        let own = vectors_of(agent).map(|vector| Vec3::from(std::mem::take(vector)));
        let mut column = vectors[index..].iter_mut().step_by(count);
        for (nth, vector) in own.iter().enumerate() {
            let guess = guess(&own[..nth], dt);
            let bytes = [0, 1, 2].map(|axis| difference(vector[axis], guess[axis]).to_le_bytes());
            bytes.as_flattened().iter().zip(&mut column).for_each(|(&byte, place)| *place = byte);
        }
    }
    let (corners, new) = stored.take(&mut save.agents, attachment);
    let agents = rows::pack(&std::mem::take(&mut save.agents).iter().map(encode).collect::<Vec<_>>());
    (
        Checkpoint { packs, muted, pieces, agents, agent_count: count as u64, vectors, corners, save },
        encode(&new),
    )
}

pub(super) fn restore(
    Checkpoint { pieces, agents, agent_count, vectors, corners, mut save, .. }: Checkpoint,
    attachment: impl Fn(u64) -> Result<Vec<u8>, Error>,
) -> Result<v4::Save, Error> {
    // Many may name one attachment, so a small file could otherwise fill the memory.
    let mut room = MOST_BYTES;
    let mut take_room = |bytes: usize| {
        room.checked_sub(bytes).map(|left| room = left).ok_or_else(|| damaged("a state in it is too large"))
    };
    let rows = rows::unpack(&agents, agent_count.min((vectors.len() / BYTES_AN_AGENT) as u64))?;
    save.agents = rows.iter().map(|row| decode(row)).collect::<Result<_, _>>()?;
    let mut lists = HashMap::new();
    for (own, (key, index)) in corners_of(&mut save.agents).zip(corners) {
        if let std::collections::hash_map::Entry::Vacant(place) = lists.entry(key) {
            let all: Vec<Vec<u8>> = decode(&attachment(key)?)?;
            take_room(all.iter().map(|list| size_of_val(list) + list.len()).sum())?;
            place.insert(all);
        }
        let list = lists[&key].get(index as usize).ok_or_else(|| damaged("a route is missing"))?;
        take_room(list.len())?;
        *own = decode(list)?;
    }
    let (count, dt) = (save.agents.len(), save.dt as f32);
    if vectors.len() != count * BYTES_AN_AGENT {
        return Err(damaged("an agent is incomplete"));
    }
    for (index, agent) in save.agents.iter_mut().enumerate() {
        let mut column = vectors[index..].iter().step_by(count);
        let mut known = [Vec3::ZERO; VECTORS];
        for (nth, vector) in vectors_of(agent).into_iter().enumerate() {
            let mut next =
                || u32::from_le_bytes([(); 4].map(|()| column.next().copied().unwrap_or_default()));
            *vector = guess(&known[..nth], dt).to_array().map(|guess| corrected(guess, next()));
            known[nth] = (*vector).into();
        }
    }
    let piece = |(key, digest)| {
        let bytes = attachment(digest)?;
        take_room(bytes.len()).map(|()| (key, bytes))
    };
    save.terrain.ground = pieces
        .map(|all| all.into_iter().map(piece).collect::<Result<BTreeMap<_, _>, Error>>())
        .transpose()?;
    Ok(save)
}
