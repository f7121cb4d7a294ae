//! The script API, its sandbox, compiled code, and the files that scripts come in.

mod checking;
mod compiling;
mod containment;
mod files;
mod modules;
mod reloading;
mod repeatable_lua;
mod scripts;
