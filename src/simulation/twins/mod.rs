//! Tests compiled code against the VM. *Twins* are two simulations that differ only in which of those they use.

mod comparison;
mod member_forms;
mod random_brain;
mod worlds;

#[cfg(fuzzing)]
pub(crate) use comparison::compare_twins;
