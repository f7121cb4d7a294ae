//! A `.ground` file: `MAGIC`, a 32-bit format number, a 64-bit XXH3 of the rest (both little-endian), and that format's
//! struct in postcard. A save holds its pieces in this form too.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::baked::BakedLevel;
use super::occluders::TriangleList;
use super::walkable::{RimEdge, Stature, Walkable};

const MAGIC: &[u8] = b"moonsteer ground\n";
const FORMAT: u32 = 1;

/// Once this is released, nothing in it may change. All fields but the last are those of [`Walkable`].
#[derive(Serialize, Deserialize)]
struct Format1 {
    climb: f32,
    headroom: f32,
    cell: f32,
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    islands: Vec<u32>,
    rim: Vec<([[f32; 3]; 2], bool)>,
    /// These are the level's own triangles, for sight.
    own: Option<Triangles1>,
}

#[derive(Serialize, Deserialize)]
struct Triangles1 {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
}

fn split(bytes: &[u8]) -> Option<(u32, u64, &[u8])> {
    let (format, rest) = bytes.get(MAGIC.len()..)?.split_first_chunk()?;
    let (checksum, body) = rest.split_first_chunk()?;
    Some((u32::from_le_bytes(*format), u64::from_le_bytes(*checksum), body))
}

impl BakedLevel {
    fn body(&self) -> Vec<u8> {
        let Walkable { vertices, triangles, islands, rim, stature: Stature { climb, headroom }, cell } =
            self.walkable().clone();
        let vertices = vertices.into_iter().map(Into::into).collect();
        let rim = rim.into_iter().map(|edge| (edge.ends.map(Into::into), edge.is_open)).collect();
        let own = self.own_triangles().cloned().map(|TriangleList { vertices, triangles }| Triangles1 {
            vertices: vertices.into_iter().map(Into::into).collect(),
            triangles,
        });
        // Writing to a vector cannot fail.
        postcard::to_extend(
            &Format1 { climb, headroom, cell, vertices, triangles, islands, rim, own },
            Vec::new(),
        )
        .unwrap_or_default()
    }

    /// Returns the contents of a `.ground` file, which every later release can read.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = self.body();
        [MAGIC, &FORMAT.to_le_bytes(), &self.0.digest.get_or_init(|| xxh3_64(&body)).to_le_bytes(), &body]
            .concat()
    }

    /// Returns its share of a world's hash.
    pub(crate) fn digest(&self) -> u64 {
        *self.0.digest.get_or_init(|| xxh3_64(&self.body()))
    }

    /// Returns the digest that a file claims to have.
    pub(crate) fn digest_in(bytes: &[u8]) -> Option<u64> {
        split(bytes).filter(|&(format, ..)| format == FORMAT).map(|(_, checksum, _)| checksum)
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, String> {
        if !bytes.starts_with(&MAGIC[..MAGIC.len().min(bytes.len())]) {
            return Err("this is not baked ground; make that with `moonsteer bake`".into());
        }
        let (format, checksum, body) = split(bytes).ok_or("the baked ground is cut off")?;
        if format > FORMAT {
            return Err(format!(
                "the baked ground is from a newer moonsteer: its format is {format}, and this one reads up to {FORMAT}"
            ));
        }
        if format == 0 || checksum != xxh3_64(body) {
            return Err("the baked ground is damaged or cut off: its checksum does not match".into());
        }
        let Format1 { climb, headroom, cell, vertices, triangles, islands, rim, own } =
            postcard::from_bytes(body).map_err(|reason| format!("the baked ground is damaged: {reason}"))?;
        let vertices = vertices.into_iter().map(Into::into).collect();
        let rim =
            rim.into_iter().map(|(ends, is_open)| RimEdge { ends: ends.map(Into::into), is_open }).collect();
        let own = own.map(|Triangles1 { vertices, triangles }| TriangleList {
            vertices: vertices.into_iter().map(Into::into).collect(),
            triangles,
        });
        let stature = Stature { climb, headroom };
        let baked = Self::new(Walkable { vertices, triangles, islands, rim, stature, cell }, own);
        let baked = baked.ok_or("the baked ground is damaged: a number in it is out of range")?;
        // No step should have to work this out.
        baked.digest();
        Ok(baked)
    }
}
