//! What may come and go during a run: regions, obstacles and links.

use glam::{Vec2, Vec3};

use super::canvas::{Canvas, paint};
use super::palette::{BACKGROUND, CHEAP, COSTLY, FORBIDDEN, GATE, GUIDE, LINK, SOLID};
use crate::simulation::Simulation;
use crate::space::{Link, Obstacle, Region};

pub(super) struct Fixtures {
    regions: Vec<Region>,
    /// Each with whether some bodies pass through it.
    obstacles: Vec<(Obstacle, bool)>,
    links: Vec<Link>,
}

impl Fixtures {
    pub fn of(simulation: &Simulation) -> Self {
        let is_passable =
            |id| simulation.obstacle_options(id).is_gate() || !simulation.obstacle_options(id).stops_bodies();
        Self {
            regions: simulation.regions().map(|(_, region)| region.clone()).collect(),
            obstacles: simulation.obstacles().map(|(id, shape)| (shape.clone(), is_passable(id))).collect(),
            links: simulation.links().map(|(_, link)| link.clone()).collect(),
        }
    }

    /// Returns the corners of its regions, and the ends of its links.
    pub fn landmarks(&self) -> impl Iterator<Item = Vec2> {
        let corners = self.regions.iter().flat_map(|region| &region.points);
        corners.chain(self.links.iter().flat_map(|link| &link.ends)).map(|point| point.truncate())
    }
}

fn closed(points: &[Vec3]) -> impl Iterator<Item = Vec2> {
    points.iter().chain(points.first()).map(|point| point.truncate())
}

impl Canvas {
    pub fn draw_fixtures(&mut self, fixtures: &Fixtures) {
        fixtures.regions.iter().for_each(|region| self.draw_region(region));
        fixtures
            .obstacles
            .iter()
            .for_each(|(obstacle, is_passable)| self.draw_obstacle(obstacle, *is_passable));
        fixtures.links.iter().for_each(|link| self.draw_link(link));
    }

    fn draw_region(&mut self, region: &Region) {
        let colour = match region.cost {
            f32::INFINITY => FORBIDDEN,
            1.0 => GUIDE,
            ..1.0 => CHEAP,
            _ => COSTLY,
        };
        self.fill(self.outline(closed(&region.points)), &paint(colour, 0.16));
        self.line(closed(&region.points), &paint(colour, 0.45), 1.0);
    }

    fn draw_obstacle(&mut self, obstacle: &Obstacle, is_passable: bool) {
        let filling = if is_passable { paint(GATE, 0.4) } else { paint(SOLID, 1.0) };
        match obstacle {
            Obstacle::Circle { centre, radius } => {
                self.disc(centre.truncate(), radius * self.scale, &filling)
            }
            Obstacle::Wall { from, to } if is_passable => {
                self.dashed_line([from.truncate(), to.truncate()], &paint(GATE, 1.0), 3.0)
            }
            Obstacle::Wall { from, to } => {
                self.line([from.truncate(), to.truncate()], &paint(GUIDE, 1.0), 3.0)
            }
            Obstacle::Polygon { points } => {
                self.fill(self.outline(closed(points)), &filling);
                self.line(closed(points), &filling, 1.5);
            }
        }
    }

    /// An end is filled if a body can set off from it.
    fn draw_link(&mut self, link: &Link) {
        let ends = link.ends.map(Vec3::truncate);
        self.dashed_line(ends, &paint(LINK, 1.0), 2.0);
        ends.into_iter().for_each(|end| self.disc(end, 6.0, &paint(LINK, 1.0)));
        if !link.both_ways {
            self.disc(ends[1], 4.0, &paint(BACKGROUND, 1.0));
        }
    }
}
