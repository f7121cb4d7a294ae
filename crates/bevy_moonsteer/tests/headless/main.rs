mod assets;
mod components;
mod lifetimes;
mod support;
mod transforms;
