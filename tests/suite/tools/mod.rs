//! Scenes, the command line and the inspector.

mod commands;
mod cues;
mod inspector;
mod measures;
mod outputs;
mod replays;
mod scene_levels;
mod tuning;
