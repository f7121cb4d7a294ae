//! Lays rows out so that they compress well.
//!
//! A game makes much the same calls in each step, with numbers that change slowly. So rows of one length are written a
//! column at a time, and each byte as its difference from the row above.

use std::collections::BTreeMap;

use super::format::Entry;
use super::frames::{damaged, encode};
use crate::simulation::Error;

fn by_length(lengths: &[u32]) -> BTreeMap<usize, Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    lengths
        .iter()
        .enumerate()
        .for_each(|(row, &length)| groups.entry(length as usize).or_default().push(row));
    groups
}

#[expect(clippy::needless_range_loop, reason = "A column crosses many rows.")]
pub(super) fn pack(rows: &[Vec<u8>]) -> Vec<u8> {
    let lengths: Vec<_> = rows.iter().map(|row| row.len() as u32).collect();
    let mut bytes = encode(&lengths);
    for (length, group) in by_length(&lengths) {
        for column in 0..length {
            let mut above = 0;
            for &row in &group {
                let byte = rows[row][column];
                bytes.push(byte.wrapping_sub(std::mem::replace(&mut above, byte)));
            }
        }
    }
    bytes
}

/// There must be `whole` rows, or one more.
#[expect(clippy::needless_range_loop, reason = "A column crosses many rows.")]
pub(super) fn unpack(bytes: &[u8], whole: u64) -> Result<Vec<Vec<u8>>, Error> {
    let (count, _): (u64, _) = postcard::take_from_bytes(bytes).map_err(damaged)?;
    if !(whole..=whole + 1).contains(&count) {
        return Err(damaged("a part of it has the wrong number of rows"));
    }
    let (lengths, columns): (Vec<u32>, _) = postcard::take_from_bytes(bytes).map_err(damaged)?;
    if lengths.iter().map(|&length| u64::from(length)).sum::<u64>() != columns.len() as u64 {
        return Err(damaged("a row has the wrong length"));
    }
    let mut rows: Vec<_> = lengths.iter().map(|&length| vec![0; length as usize]).collect();
    let mut differences = columns.iter();
    for (length, group) in by_length(&lengths) {
        for column in 0..length {
            let mut above = 0u8;
            for (&row, &difference) in group.iter().zip(&mut differences) {
                above = above.wrapping_add(difference);
                rows[row][column] = above;
            }
        }
    }
    Ok(rows)
}

/// Returns each entry of a row, with its bytes. It ends after an error.
pub(super) fn entries(mut row: &[u8]) -> impl Iterator<Item = Result<(Entry, &[u8]), Error>> {
    std::iter::from_fn(move || {
        let all = Some(std::mem::take(&mut row)).filter(|all| !all.is_empty())?;
        Some(postcard::take_from_bytes(all).map_err(damaged).map(|(entry, rest)| {
            row = rest;
            (entry, &all[..all.len() - rest.len()])
        }))
    })
}
