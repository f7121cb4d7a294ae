//! Tells a header from a library of another release, whose structs would be laid out differently.

use crate::builder::{Builder, moonsteer_builder_new};
use crate::status::{Fault, Status, attempt};

/// A fingerprint of this header's declarations.
pub const INTERFACE: u32 = 1_433_112_897;

/// As `moonsteer_builder_new`, unless `fingerprint` is not the library's `MOONSTEER_INTERFACE`. This header turns
/// each call of `moonsteer_builder_new` into this.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_new_checked(fingerprint: u32, out: Option<&mut *mut Builder>) -> Status {
    if fingerprint == INTERFACE {
        return moonsteer_builder_new(out);
    }
    let message = "the game was built with the header of another release of moonsteer; build it again with the one that \
        came with this library";
    attempt(|| Err(Fault::new(Status::WrongRelease, message)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_fingerprint_is_that_of_the_header() {
        let lines = include_str!("../include/moonsteer.h").lines().map(str::trim);
        let is_declaration =
            |line: &&str| !line.starts_with(['/', '*']) && !line.contains("MOONSTEER_INTERFACE");
        let bytes = lines.filter(is_declaration).flat_map(str::bytes);
        let fingerprint = bytes.fold(0u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into())) >> 1;
        assert_eq!(super::INTERFACE, fingerprint, "set `INTERFACE`, and generate the header again");
    }
}
