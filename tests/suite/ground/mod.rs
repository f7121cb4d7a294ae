//! Obstacles, levels, regions and links, and the routes through them.

mod budgets;
mod floors;
mod freeing;
mod gates;
mod level_exports;
mod level_files;
mod levels;
mod links;
mod moving_obstacles;
mod regions;
mod route_answers;
mod routes;
