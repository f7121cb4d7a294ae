//! From files to checked tables: packs, RON, behaviour files and what is wrong with them.

mod behaviour;
mod diagnostic;
mod files;
mod limits;
mod lineage;
mod node;
mod source;
mod splice;

pub(crate) use behaviour::{BehaviourFile, Keyed, Setting};
pub use diagnostic::{Diagnostic, Diagnostics};
pub(crate) use diagnostic::{Place, suggestion};
pub(crate) use files::{Files, Pack};
pub use limits::Limits;
pub(crate) use lineage::{Lineage, lineages};
pub(crate) use node::{Fields, Node};
pub(crate) use source::SourceFile;
