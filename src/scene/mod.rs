//! Scenes: a world, its agents, a timeline and what should come of them.

mod brain_report;
mod definition;
mod explain;
mod explain_brain;
#[cfg(fuzzing)]
pub mod fuzzing;
mod ground;
mod groups;
mod judging;
#[cfg(feature = "inspection")]
mod legend;
mod level;
mod loading;
mod map_file;
mod obstacle_ids;
mod read;
mod roster;
mod scenery;
#[cfg(feature = "inspection")]
mod show;
mod source;
mod spawning;
mod stage;
mod timeline;
#[cfg(feature = "inspection")]
mod trace;
mod validation;

pub(crate) use brain_report::BrainReport;
pub(crate) use definition::Scene;
pub(crate) use explain::{explain_lines, explain_step};
pub(crate) use judging::judge::Judge;
#[cfg(feature = "inspection")]
pub(crate) use legend::{COLOURS, Legend};
pub(crate) use roster::Roster;
#[cfg(feature = "inspection")]
pub(crate) use show::Show;
pub(crate) use source::SceneSource;
pub(crate) use stage::Stage;
#[cfg(feature = "inspection")]
pub(crate) use trace::write_step;
