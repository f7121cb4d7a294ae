//! Obstacles, levels, regions and links, and the routes through them.

mod budgets;
mod chases;
mod flight;
mod floors;
mod freeing;
mod gates;
mod level_exports;
mod level_files;
mod levels;
mod links;
mod moving_obstacles;
mod pieces;
mod reach;
mod regions;
mod route_answers;
mod routes;
mod sight;
