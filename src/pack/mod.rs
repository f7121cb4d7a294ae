//! From files to checked tables: packs, RON, behaviour files and what is wrong with them.

mod behaviour;
mod diagnostic;
mod files;
mod folder;
mod keyed;
mod limits;
mod lineage;
mod look;
mod member;
mod node;
mod reading;
mod replacing;
mod setting;
mod source;
mod splice;
mod suggestion;

pub(crate) use behaviour::BehaviourFile;
pub(crate) use diagnostic::Place;
pub use diagnostic::{Diagnostic, Diagnostics};
pub(crate) use files::{Files, PATCHES, Pack, pack_hash, patches_in_order};
pub(crate) use folder::{folders_named, is_pack};
pub(crate) use keyed::{Keyed, Name};
pub use limits::Limits;
pub(crate) use lineage::{Lineage, lineages};
pub(crate) use look::{Figure, Look};
pub(crate) use member::{PACK_FOLDERS, is_hidden, script_name};
pub(crate) use node::{Fields, Node};
pub(crate) use replacing::{check_writable, write_whole};
pub(crate) use setting::Setting;
pub(crate) use source::SourceFile;
pub(crate) use suggestion::{likely_meant, suggestion};
