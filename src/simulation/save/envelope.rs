//! A save's bytes: `MAGIC`, a 32-bit format number, a 64-bit XXH3 of the rest (both little-endian),
//! and that format's `Save` in postcard.

use xxhash_rust::xxh3::xxh3_64;

use super::upgrade::{from_v1, from_v2, from_v3};
use super::v4;
use crate::simulation::Error;

const MAGIC: &[u8] = b"moonsteer save\n";
const FORMAT: u32 = 4;
/// This is the version, and a digest of the source.
pub(in crate::simulation) const RELEASE: &str = env!("MOONSTEER_RELEASE");
const HEADER: usize = MAGIC.len() + 4 + 8;

/// Returns whether `bytes` begin as a save does.
pub(crate) fn is_save(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

pub(super) fn damaged(reason: impl std::fmt::Display) -> Error {
    Error::BadSave(format!("the save is damaged: {reason}"))
}

/// Postcard's own way to extend a vector goes a byte at a time.
struct Appending<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Appending<'_> {
    type Output = ();

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

pub(in crate::simulation) fn append(contents: &impl serde::Serialize, bytes: &mut Vec<u8>) {
    // Writing to a vector cannot fail.
    postcard::serialize_with_flavor(contents, Appending(bytes)).ok();
}

pub(super) fn seal(save: &v4::Save) -> Vec<u8> {
    let mut bytes = [MAGIC, &FORMAT.to_le_bytes(), &[0; 8]].concat();
    bytes.reserve(save.agents.len() * 128);
    append(save, &mut bytes);
    let checksum = xxh3_64(&bytes[HEADER..]);
    bytes[HEADER - 8..HEADER].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// Reads a save of any format, and upgrades it to the newest.
pub(in crate::simulation) fn open(bytes: &[u8]) -> Result<v4::Save, Error> {
    let refuse = |reason: &str| Error::BadSave(reason.into());
    if !bytes.starts_with(&MAGIC[..MAGIC.len().min(bytes.len())]) {
        return Err(refuse("this is not a moonsteer save"));
    }
    let (format, checksum, body) = split(bytes).ok_or_else(|| refuse("the save is cut off"))?;
    if format > FORMAT {
        return Err(refuse(&format!(
            "the save is from a newer moonsteer: its format is {format}, and this one reads up to {FORMAT}"
        )));
    }
    if format == 0 || checksum != xxh3_64(body) {
        return Err(refuse("the save is damaged or cut off: its checksum does not match"));
    }
    match format {
        1 => postcard::from_bytes(body).map(from_v1).map(from_v2).map(from_v3),
        2 => postcard::from_bytes(body).map(from_v2).map(from_v3),
        3 => postcard::from_bytes(body).map(from_v3),
        _ => postcard::from_bytes(body).map(Some),
    }
    .map_err(damaged)?
    .ok_or_else(|| damaged("an agent or the level is incomplete"))
}

fn split(bytes: &[u8]) -> Option<(u32, u64, &[u8])> {
    let (format, rest) = bytes.get(MAGIC.len()..)?.split_first_chunk()?;
    let (checksum, body) = rest.split_first_chunk()?;
    Some((u32::from_le_bytes(*format), u64::from_le_bytes(*checksum), body))
}

/// Counters stay below this, so that scripts can hold them exactly.
pub(in crate::simulation) const COUNTABLE: u64 = 1 << 53;

pub(in crate::simulation) fn ensure(is_in_range: bool) -> Result<(), Error> {
    if is_in_range { Ok(()) } else { Err(damaged("a number in it is out of range")) }
}
