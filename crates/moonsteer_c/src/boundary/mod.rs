//! How values cross between C and Rust: arguments on the way in, and lent answers on the way out.

pub(crate) mod arguments;
pub(crate) mod axes;
pub(crate) mod loan;
pub(crate) mod retention;
