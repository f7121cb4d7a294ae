//! How bodies move, alone and in crowds.

mod catalogue;
mod contract;
mod crowds;
mod formations;
mod games;
mod making_way;
mod mixed_worlds;
mod paths;
mod properties;
mod real_people;
mod together;
mod vehicles;
