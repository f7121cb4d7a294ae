//! Casts, obstacles, fields, paths and routes. Each lane asks the same Rust as the VM does.

use std::rc::Rc;

use glam::Vec3;
use smallvec::smallvec;

use crate::compile::journal::Effect;
use crate::compile::maths::argument;
use crate::compile::operand::{Operand, Operands, Results, Tuple, Union};
use crate::compile::reasons;
use crate::compile::run::Run;
use crate::compile::scalar::Scalar;
use crate::lanes::{Column, LANES, Mask, Page};
use crate::mind::CAST;
use crate::navigation::{Aim, Directions};

/// Lanes that find more obstacles than this leave.
const MOST_OBSTACLES: usize = 8;

impl Run<'_, '_> {
    fn body_radii(&mut self, radius: &Operand, lanes: Mask) -> Column<f64> {
        self.amounts_or(radius, 0.0, lanes).map(lanes, |radius| radius.clamp(0.0, 1e9))
    }

    pub fn cast(&mut self, arguments: &[Operand], lanes: Mask) -> Operands {
        let [from, to] = [0, 1].map(|index| self.points(argument(arguments, index), lanes));
        let paddings = self.body_radii(argument(arguments, 2), lanes);
        let (mut distances, mut normals, mut points) = (Page::default(), Page::default(), Page::default());
        let (mut hit, terrain) = (Mask::NONE, self.turn.world.terrain);
        let is_open =
            |lane| terrain.is_plainly_open(from.get(lane).into(), to.get(lane).into(), paddings.get(lane));
        let open = if terrain.regions.is_empty() { lanes.filter(is_open) } else { Mask::NONE };
        self.spend(1, CAST as u64, open);
        self.each_turn(lanes - open, |turn, lane| {
            if let Some(impact) = turn.cast(from.get(lane), to.get(lane), paddings.get(lane)) {
                hit.insert(lane);
                distances.set(lane, impact.distance);
                normals.set(lane, impact.normal);
                points.set(lane, impact.point);
            }
        });
        let [normals, points] = [normals, points].map(|page| Operand::Vector(Column::Each(page)));
        let mut results = Results::default();
        results.add(smallvec![Operand::Nil], (lanes - hit) & self.staying);
        results.add(smallvec![Operand::Number(Column::Each(distances)), normals, points], hit & self.staying);
        results.operands
    }

    pub fn is_free(&mut self, arguments: &[Operand], lanes: Mask) -> Operand {
        let (points, radii) =
            (self.points(argument(arguments, 0), lanes), self.body_radii(argument(arguments, 1), lanes));
        self.ask_each(lanes, |turn, lane| Scalar::Truth(turn.is_free(points.get(lane), radii.get(lane))))
    }

    pub fn sample_field(&mut self, arguments: &[Operand], lanes: Mask) -> Operand {
        let (positions, terrain) = (self.points(argument(arguments, 1), lanes), self.turn.world.terrain);
        let sample = |run: &mut Self, name: &str, lanes| match terrain.fields.get(name) {
            Some(field) => smallvec![Operand::Vector(
                positions.map_each(lanes, |it| terrain.space.confine(field.sample(it)))
            )],
            None => smallvec![run.leave(lanes, reasons::UNKNOWN_FLOW_FIELD)],
        };
        self.by_text(argument(arguments, 0), lanes, sample).pop().unwrap_or_default()
    }

    /// Lanes that find as many as each other share a list.
    pub fn obstacles(&mut self, radius: &Operand, lanes: Mask) -> Operand {
        let radii = self.amounts(radius, lanes);
        let mut found: Vec<_> = (0..LANES).map(|_| Vec::new()).collect();
        self.each_turn(lanes, |turn, lane| found[lane] = turn.obstacles(radii.get(lane).min(1e13)));
        self.leave(lanes.filter(|lane| found[lane].len() > MOST_OBSTACLES), reasons::MANY_OBSTACLES);
        let (mut lists, mut items) = (Union::default(), Vec::new());
        let mut having = lanes & self.staying;
        while !having.is_empty() && self.may_make(having) {
            let at = items.len();
            let complete = having.filter(|lane| found[lane].len() == at);
            lists.add(Operand::Tuple(Rc::new(Tuple { items: items.clone(), fields: Vec::new() })), complete);
            having -= complete;
            let fields = vec![
                ("position".into(), Operand::Vector(Column::gather(having, |lane| found[lane][at].middle))),
                (
                    "radius".into(),
                    Operand::Number(Column::gather(having, |lane| found[lane][at].radius.into())),
                ),
                ("closest".into(), Operand::Vector(Column::gather(having, |lane| found[lane][at].closest))),
            ];
            items.push(Operand::Tuple(Rc::new(Tuple { items: Vec::new(), fields })));
        }
        lists.operand
    }

    pub fn point_on_path(&mut self, distance: &Operand, lanes: Mask) -> Operand {
        let distances = self.amounts(distance, lanes);
        self.ask_each(lanes, |turn, lane| {
            turn.track().map_or(Scalar::Irregular, |it| {
                Scalar::Vector(it.point(distances.get(lane).clamp(-1e15, 1e15)))
            })
        })
    }

    pub fn project(&mut self, point: &Operand, from: &Operand, lanes: Mask) -> Operand {
        let (points, starts) = (self.points(point, lanes), self.amounts_or(from, f64::NAN, lanes));
        self.ask_each(lanes, |turn, lane| {
            let from = Some(starts.get(lane).clamp(-1e15, 1e15)).filter(|from| !from.is_nan());
            let Some((distance, pieces_tried)) = turn.track().map(|it| it.project(points.get(lane), from))
            else {
                return Scalar::Irregular;
            };
            turn.charge(pieces_tried * 4);
            Scalar::Number(distance)
        })
    }

    /// Gives `found` the directions of each lane that has a way.
    fn look_up_routes(
        &mut self,
        goal: &Operand,
        aim: impl Fn(usize) -> Aim,
        lanes: Mask,
        mut found: impl FnMut(usize, Directions),
    ) {
        let goals = self.points(goal, lanes);
        self.leave(lanes & (self.journal.rerouted | self.journal.retargeted), reasons::SECOND_ROUTE);
        let (mut updates, mut changed) = (Vec::new(), Mask::NONE);
        self.each_turn(lanes, |turn, lane| {
            let (directions, update) = turn.look_up_route(goals.get(lane), aim(lane));
            directions.into_iter().for_each(|directions| found(lane, directions));
            if let Some(update) = update {
                updates.push((lane, update));
                changed.insert(lane);
            }
        });
        self.note(Effect::Routes(updates), changed);
    }

    pub fn route(&mut self, goal: &Operand, approaches: &Operand, lanes: Mask) -> Operands {
        let approaching = approaches.true_in(lanes);
        let aim = |lane| if approaching.contains(lane) { Aim::Approach } else { Aim::Arrive };
        let (mut lefts, mut vectors) = (Page::default(), <[Page<Vec3>; 3]>::default());
        let (mut routed, mut short) = (Mask::NONE, Mask::NONE);
        self.look_up_routes(goal, aim, lanes, |lane, found| {
            routed.insert(lane);
            lefts.set(lane, found.left.into());
            vectors
                .iter_mut()
                .zip([found.direction, found.corner, found.onward])
                .for_each(|(page, it)| page.set(lane, it));
            if found.falls_short {
                short.insert(lane);
            }
        });
        let [directions, corners, onwards] = vectors.map(|page| Operand::Vector(Column::Each(page)));
        let mut operands: Operands =
            smallvec![directions, Operand::Number(Column::Each(lefts)), corners, onwards];
        if !short.is_empty() {
            operands.push(Operand::Nil);
            operands[4].merge(routed - short, Operand::truth(true), short);
        }
        let mut results = Results::default();
        results.add(operands, routed & self.staying);
        results.add(smallvec![Operand::Nil], (lanes - routed) & self.staying);
        results.operands
    }

    pub fn route_length(&mut self, goal: &Operand, lanes: Mask) -> Operand {
        let mut lengths = [Scalar::Number(f64::INFINITY); LANES];
        self.look_up_routes(
            goal,
            |_| Aim::Measure,
            lanes,
            |lane, found| {
                lengths[lane] =
                    if found.left.is_finite() { Scalar::Number(found.left.into()) } else { Scalar::Nil };
            },
        );
        self.ask_each(lanes, |_, lane| lengths[lane])
    }
}
