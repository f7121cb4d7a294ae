//! The column forms of casts, obstacles and routes. Each lane asks the same Rust as the VM does.

use std::rc::Rc;

use fearless_simd::{Select, SimdBase, dispatch, f32x8};
use glam::Vec3;
use smallvec::smallvec;

use crate::compile::journal::Effect;
use crate::compile::operand::{Operand, Operands, Results, Tuple, Union};
use crate::compile::reasons;
use crate::compile::run::Run;
use crate::lanes::{Column, LANES, Mask, Page, widest};
use crate::navigation::{Aim, Directions};
use crate::script_api::Scalar;

/// Lanes that find more obstacles than this leave.
const MOST_OBSTACLES: usize = 8;

impl Run<'_, '_> {
    /// Returns the lanes whose cast has nothing near it. Most casts are so, and this is quicker than making them.
    pub(super) fn plainly_open(&mut self, given: &[Operand], lanes: Mask) -> Mask {
        let terrain = self.turn.world.terrain;
        let [from, to] = [0, 1].map(|place| self.vectors(&given[place], lanes));
        let paddings = self.numbers(&given[2], lanes);
        let (reaches, mut open) = (paddings.map(lanes, |padding| padding as f32), Mask::NONE);
        // Lanes that are next to each other are close together, so one glance often serves eight.
        dispatch!(widest(), simd => for octet in lanes.octets().filter(|_| terrain.regions.is_empty()) {
            let choices = octet.choices(simd);
            let [low, high] = octet.vectors(simd, &from).box_round(octet.vectors(simd, &to), choices);
            let reach = choices.select(octet.numbers(simd, &reaches), f32x8::splat(simd, 0.0)).reduce_max();
            let is_open = |lane| terrain.is_plainly_open(from.get(lane).into(), to.get(lane).into(), paddings.get(lane));
            let are_all_open = terrain.is_plainly_open(low.into(), high.into(), reach.next_up().into());
            open |= if are_all_open { octet.mask() } else { octet.mask().filter(is_open) };
        });
        open
    }

    /// Lanes that find as many as each other share a list.
    pub fn obstacles(&mut self, radius: &Operand, lanes: Mask) -> Operand {
        let radii = self.numbers(radius, lanes);
        let mut found: Vec<_> = (0..LANES).map(|_| Vec::new()).collect();
        self.each_turn(lanes, |turn, lane| found[lane] = turn.obstacles(radii.get(lane)));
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

    /// Gives `found` the directions of each lane that has a way.
    fn look_up_routes(
        &mut self,
        goal: &Operand,
        aim: impl Fn(usize) -> Aim,
        lanes: Mask,
        mut found: impl FnMut(usize, Directions),
    ) {
        let goals = self.vectors(goal, lanes);
        self.leave(lanes & (self.journal.rerouted | self.journal.retargeted), reasons::SECOND_ROUTE);
        let (mut updates, mut changed) = (Vec::new(), Mask::NONE);
        std::hint::black_box(lanes.iter().map(|lane| self.turn.agent_in(lane).preload_ways()).sum::<usize>());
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
        let (left, [direction, corner, onward]) =
            (lefts.lanes_mut(), vectors.each_mut().map(Page::lanes_mut));
        self.look_up_routes(goal, aim, lanes, |lane, found| {
            routed.insert(lane);
            left.set(lane, found.left.into());
            direction.set(lane, found.direction);
            corner.set(lane, found.corner);
            onward.set(lane, found.onward);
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

    pub fn can_reach(&mut self, goal: &Operand, lanes: Mask) -> Operand {
        let (goals, mut answers) = (self.vectors(goal, lanes), [None; LANES]);
        self.each_turn(lanes, |turn, lane| answers[lane] = turn.reach_at_once(goals.get(lane)));
        let unsure = (lanes & self.staying).filter(|lane| answers[lane].is_none());
        if !unsure.is_empty() {
            unsure.iter().for_each(|lane| answers[lane] = Some(false));
            self.look_up_routes(
                goal,
                |_| Aim::Measure,
                unsure,
                |lane, found| answers[lane] = found.proves_a_way(),
            );
        }
        self.ask_each(lanes, |_, lane| answers[lane].into())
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
