//! From a parsed script to the small trees that a run walks.

pub(super) mod lowering;
mod lowering_expressions;
mod scopes;
pub(super) mod syntax;
