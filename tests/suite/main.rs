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
mod outputs;
mod paths;
mod properties;
mod reloading;
mod repeatable_lua;
mod routes;
mod scripts;
mod support;
