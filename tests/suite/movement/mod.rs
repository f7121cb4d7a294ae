//! How bodies move, alone and in crowds.

mod catalogue;
mod contract;
mod crowds;
mod formations;
mod games;
mod making_way;
mod paths;
mod properties;
mod vehicles;
