//! Changes bytes inside a recording's frames and mends its checksums, so that the changes get past those.

use xxhash_rust::xxh3::xxh3_64;

const HEADING: usize = 24;
const FRAME_HEADER: usize = 16;
/// A label of each kind has this many numbers.
const NUMBERS: [usize; 4] = [0, 1, 2, 3];

/// Each change has a frame, a place in its label and inflated payload, and a new byte.
pub fn garble(recording: &[u8], changes: &[(u8, u16, u8)]) -> Vec<u8> {
    let (heading, mut rest) = recording.split_at(HEADING);
    let mut frames = Vec::new();
    while let Some((header, after)) = rest.split_at_checked(FRAME_HEADER) {
        let (body, after) = after.split_at(u32::from_le_bytes(header[..4].try_into().unwrap()) as usize);
        let mut ends = body.iter().enumerate().filter(|(_, byte)| **byte < 0x80);
        let label = ends.nth(NUMBERS[usize::from(body[0])]).unwrap().0 + 1;
        let payload = miniz_oxide::inflate::decompress_to_vec(&body[label..]).unwrap();
        frames.push((label, [&body[..label], &payload].concat()));
        rest = after;
    }
    for &(frame, place, byte) in changes {
        let frame = usize::from(frame) % frames.len();
        let (_, bytes) = &mut frames[frame];
        let place = usize::from(place) % bytes.len();
        bytes[place] = byte;
    }
    let mut garbled = heading.to_vec();
    for (label, bytes) in frames {
        let body = [&bytes[..label], &miniz_oxide::deflate::compress_to_vec(&bytes[label..], 0)].concat();
        let header = [&(body.len() as u32).to_le_bytes()[..], &xxh3_64(&body).to_le_bytes()].concat();
        garbled.extend([&header[..], &(xxh3_64(&header) as u32).to_le_bytes(), &body].concat());
    }
    garbled
}
