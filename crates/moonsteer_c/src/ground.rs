//! Obstacles, regions, links and the level.

use crate::boundary::arguments::{LinkId, List, ObstacleId, RegionId, Text, required};
use crate::shapes::{Level, Link, Obstacle, ObstacleOptions, Region};
use crate::simulation::{Simulation, ask, change, change_and_answer};
use crate::status::Status;

#[repr(C)]
pub struct NamedRegion {
    id: RegionId,
    name: Text,
}

#[repr(C)]
pub struct NamedLink {
    id: LinkId,
    name: Text,
}

/// Adds an obstacle. `options` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_add_obstacle(
    sim: Option<&Simulation>,
    obstacle: Option<&Obstacle>,
    options: Option<&ObstacleOptions>,
    out: Option<&mut ObstacleId>,
) -> Status {
    change_and_answer(sim, out, |sim, _| {
        Ok(sim.add_obstacle_with(Obstacle::read(obstacle)?, ObstacleOptions::read(options)?)?.into())
    })
}

/// Adds or changes the obstacle that has a number of the game's own. Its id survives a rollback.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_put_obstacle(
    sim: Option<&Simulation>,
    key: u32,
    obstacle: Option<&Obstacle>,
    options: Option<&ObstacleOptions>,
    out: Option<&mut ObstacleId>,
) -> Status {
    change_and_answer(sim, out, |sim, _| {
        Ok(sim.put_obstacle(key, Obstacle::read(obstacle)?, ObstacleOptions::read(options)?)?.into())
    })
}

/// Gives an obstacle another place or shape.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_move_obstacle(
    sim: Option<&Simulation>,
    id: ObstacleId,
    obstacle: Option<&Obstacle>,
) -> Status {
    change(sim, |sim| Ok(sim.move_obstacle(id.into(), Obstacle::read(obstacle)?)?))
}

/// Removes an obstacle.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_remove_obstacle(sim: Option<&Simulation>, id: ObstacleId) -> Status {
    change(sim, |sim| Ok(sim.remove_obstacle(id.into()).map(drop)?))
}

/// One obstacle.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_obstacle(
    sim: Option<&Simulation>,
    id: ObstacleId,
    out: Option<&mut Obstacle>,
) -> Status {
    ask(sim, out, |sim, loan| Ok(Obstacle::lend(sim.obstacle(id.into())?, loan)))
}

/// Every obstacle that was added and still stands.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_obstacles(
    sim: Option<&Simulation>,
    out: Option<&mut List<ObstacleId>>,
) -> Status {
    ask(sim, out, |sim, loan| Ok(loan.list(sim.obstacles().map(|(id, _)| id.into()))))
}

/// The obstacle that the scene calls `name`.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_obstacle_named(
    sim: Option<&Simulation>,
    name: Text,
    out: Option<&mut ObstacleId>,
) -> Status {
    ask(sim, out, |sim, _| Ok(sim.obstacle_named(name.read("name")?)?.into()))
}

/// Adds a region.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_add_region(
    sim: Option<&Simulation>,
    region: Option<&Region>,
    out: Option<&mut RegionId>,
) -> Status {
    change_and_answer(sim, out, |sim, _| Ok(sim.add_region(required(region, "region")?.read()?)?.into()))
}

/// Removes a region.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_remove_region(sim: Option<&Simulation>, id: RegionId) -> Status {
    change(sim, |sim| Ok(sim.remove_region(id.into()).map(drop)?))
}

/// Every region, in the order that they were added.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_regions(sim: Option<&Simulation>, out: Option<&mut List<NamedRegion>>) -> Status {
    ask(sim, out, |sim, loan| {
        Ok(loan.list(sim.regions().map(|(id, it)| NamedRegion { id: id.into(), name: loan.text(it.name()) })))
    })
}

/// Adds a link.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_add_link(
    sim: Option<&Simulation>,
    link: Option<&Link>,
    out: Option<&mut LinkId>,
) -> Status {
    change_and_answer(sim, out, |sim, _| Ok(sim.add_link(required(link, "link")?.read()?)?.into()))
}

/// Removes a link.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_remove_link(sim: Option<&Simulation>, id: LinkId) -> Status {
    change(sim, |sim| Ok(sim.remove_link(id.into()).map(drop)?))
}

/// Every link, in the order that they were added.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_links(sim: Option<&Simulation>, out: Option<&mut List<NamedLink>>) -> Status {
    ask(sim, out, |sim, loan| {
        Ok(loan.list(sim.links().map(|(id, it)| NamedLink { id: id.into(), name: loan.text(it.name()) })))
    })
}

/// Whether the ground is a level.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_has_level(sim: Option<&Simulation>, out: Option<&mut bool>) -> Status {
    ask(sim, out, |sim, _| Ok(sim.has_level()))
}

/// Replaces the level, or with NULL removes it. It is baked at once.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_level(sim: Option<&Simulation>, level: Option<&Level>) -> Status {
    change(sim, |sim| Ok(sim.set_level(level.map(Level::read).transpose()?)?))
}
