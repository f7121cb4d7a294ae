//! Tests of the product from outside: through the library's API and the `moonsteer` command.

mod architecture;
mod brains;
mod game_api;
mod ground;
mod manual;
mod movement;
mod scripting;
mod support;
mod tools;
