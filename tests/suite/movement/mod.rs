//! How bodies move, alone and in crowds.

mod catalogue;
mod contract;
mod crowds;
mod desired_velocity;
mod detail;
mod formations;
mod games;
mod journeys;
mod making_way;
mod mixed_worlds;
mod paths;
mod piles;
mod properties;
mod real_people;
mod rest;
mod together;
mod vehicles;
