//! A recording's bytes: `MAGIC`, a 32-bit format number, and then frames. All numbers are little-endian.
//!
//! A frame has a 32-bit length, a 64-bit XXH3 of its body, and a 32-bit one of those two. So a damaged length is never
//! taken for a file that is cut short. The body is a label in postcard, and then a payload in DEFLATE.

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::format::Label;
use crate::simulation::Error;

const MAGIC: &[u8] = b"moonsteer recording\n";
const FORMAT: u32 = 1;
const FRAME_HEADER: usize = 4 + 8 + 4;
/// A file may have this many bytes, which is eight hours of a large game.
pub(super) const MOST_BYTES: usize = 1 << 30;
/// A payload may have this many bytes once it is inflated, which holds a checkpoint of half a million agents.
pub(super) const MOST_PAYLOAD: usize = 256 << 20;
/// This is DEFLATE's usual level. Higher ones take several times as long, for a few hundredths of the size.
const EFFORT: u8 = 6;

pub(super) fn damaged(reason: impl std::fmt::Display) -> Error {
    Error::BadSave(format!("the recording is damaged: {reason}"))
}

/// Returns whether `bytes` begin as a recording does.
pub(crate) fn is_recording(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

fn too_large() -> Error {
    Error::BadSave(format!("the file is over the limit of {MOST_BYTES} bytes"))
}

/// Reads a recording or a save. One that is too large is refused unread.
pub(crate) fn read_within_limit(path: &Path) -> Result<Vec<u8>, Error> {
    let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    if file.metadata()?.len() > MOST_BYTES as u64 {
        return Err(too_large());
    }
    file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn heading() -> Vec<u8> {
    [MAGIC, &FORMAT.to_le_bytes()].concat()
}

pub(super) fn seal(label: Label, payload: &[u8]) -> Vec<u8> {
    let mut body = encode(&label);
    body.extend(miniz_oxide::deflate::compress_to_vec(payload, EFFORT));
    let header = [&(body.len() as u32).to_le_bytes()[..], &xxh3_64(&body).to_le_bytes()].concat();
    [&header[..], &(xxh3_64(&header) as u32).to_le_bytes(), &body].concat()
}

pub(super) fn encode(contents: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    crate::simulation::save::append(contents, &mut bytes);
    bytes
}

pub(super) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes).map_err(damaged)
}

pub(super) fn inflate(payload: &[u8]) -> Result<Vec<u8>, Error> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(payload, MOST_PAYLOAD)
        .map_err(|_| damaged(format_args!("a part of it is unreadable, or over {MOST_PAYLOAD} bytes")))
}

/// Hands each whole frame's label to `take`, with where its payload is. Returns whether the file is cut short.
pub(super) fn scan(
    bytes: &[u8],
    mut take: impl FnMut(Label, Range<usize>) -> Result<(), Error>,
) -> Result<bool, Error> {
    if bytes.len() > MOST_BYTES {
        return Err(too_large());
    }
    let (format, mut rest) = bytes
        .strip_prefix(MAGIC)
        .and_then(<[u8]>::split_first_chunk)
        .ok_or_else(|| Error::BadSave("this is not a moonsteer recording".into()))?;
    match u32::from_le_bytes(*format) {
        FORMAT => {}
        0 => return Err(damaged("it has no format")),
        format => {
            return Err(Error::BadSave(format!(
                "the recording is from a newer moonsteer: its format is {format}, and this one reads up to {FORMAT}"
            )));
        }
    }
    // After a loss of power, a file may end in zeros that were never written over.
    let written = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    while let Some((header, after)) = rest.split_first_chunk::<FRAME_HEADER>() {
        let start = bytes.len() - after.len();
        let mismatch = |end: usize| {
            if end > written + FRAME_HEADER || start > written {
                return Ok(true);
            }
            Err(damaged(format_args!("the checksum at byte {} does not match", start - FRAME_HEADER)))
        };
        if header[12..] != (xxh3_64(&header[..12]) as u32).to_le_bytes() {
            return mismatch(start);
        }
        let length = u32::from_le_bytes([header[0], header[1], header[2], header[3]]) as usize;
        let Some((body, after)) = after.split_at_checked(length) else { return Ok(true) };
        if header[4..12] != xxh3_64(body).to_le_bytes() {
            return mismatch(start + length);
        }
        let (label, payload) = postcard::take_from_bytes(body).map_err(damaged)?;
        take(label, start + length - payload.len()..start + length)?;
        rest = after;
    }
    Ok(!rest.is_empty())
}
