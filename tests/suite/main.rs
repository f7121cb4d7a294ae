//! Tests of the product from outside: through the library's API and the `moonsteer` command.

mod architecture;
mod catalogue;
mod commands;
mod containment;
mod contract;
mod crowds;
mod determinism;
mod embedding;
mod files;
mod inspector;
mod manual;
mod paths;
mod properties;
mod reloading;
mod routes;
mod scripts;
mod support;
