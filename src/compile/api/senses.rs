//! Finding other agents, for a whole group at once.

use std::rc::Rc;

use smallvec::smallvec;

use super::others::Others;
use super::search::Search;
use crate::agents::Tag;
use crate::compile::journal::Effect;
use crate::compile::maths::argument;
use crate::compile::operand::{Operand, Operands, Results, Union};
use crate::compile::reasons;
use crate::compile::run::{INTERRUPT, Run};
use crate::crowd::Formation;
use crate::lanes::{Column, LANES, Mask, Page};
use crate::mind::Turn;
use crate::script_api::Scalar;
use crate::senses::{Flocks, Neighbourhoods};

/// A batch remembers this many searches.
const MOST_SEARCHES: usize = 4;

impl<'w> Run<'_, 'w> {
    /// Works on each tag that `tag` names. Nil is no tag.
    pub fn by_tag(
        &mut self,
        tag: &Operand,
        lanes: Mask,
        mut work: impl FnMut(&mut Self, Option<Tag<'w>>, Mask) -> Operands,
    ) -> Operands {
        let (mut results, untagged) = (Results::default(), tag.nil_in(lanes & self.staying));
        if !untagged.is_empty() {
            results.add(work(self, None, untagged), untagged & self.staying);
        }
        let tagged = self.by_text(tag, lanes - untagged, |run, name, lanes| {
            let tag = run.tag(name);
            work(run, tag, lanes)
        });
        results.add(tagged, (lanes - untagged) & self.staying);
        results.operands
    }

    /// Its fuel is counted with the text's.
    fn tag(&mut self, name: &str) -> Option<Tag<'w>> {
        let tag = self.turn.tag(name.as_bytes());
        self.turn.take_charges();
        tag
    }

    pub fn has_tag(&mut self, ranks: &Column<u32>, name: &str, lanes: Mask) -> Operand {
        let (tag, world) = (self.tag(name), self.turn.world);
        let has = |rank| tag.is_some_and(|tag| world.has_tag(rank, tag, name.as_bytes()));
        Operand::Truth(lanes.filter(|lane| has(ranks.get(lane))))
    }

    /// Lanes in too thick a crowd leave.
    fn search(&mut self, radii: &Column<f32>, tag: Option<Tag>, most: &Operand, lanes: Mask) -> Rc<Search> {
        let searches = &mut self.batch.searches;
        if let Some(known) = searches.iter().find(|search| search.answers(radii, tag, lanes)) {
            return known.clone();
        } else if searches.len() == MOST_SEARCHES {
            searches.remove(0);
        }
        let (most, _) = self.numbers(most, lanes).map(lanes, |most| most as u32).most_and_sum(lanes);
        let circles = (self.own_positions(), radii);
        let search = Rc::new(Search::new(self.turn, circles, tag, most as usize, lanes));
        self.batch.searches.push(search.clone());
        self.may_make(lanes);
        self.leave(search.candidates.crowded, reasons::MANY_NEIGHBOURS);
        search
    }

    /// Counts a search in which each lane has `found` so many. A lane that has found more than its `wanted` leaves.
    fn count_query(
        &mut self,
        search: &Search,
        tag: Option<Tag>,
        (found, wanted): (Column<u32>, &Operand),
        lanes: Mask,
    ) {
        let ((most, _), wanted) = (found.most_and_sum(lanes), self.numbers(wanted, lanes));
        let doubtful = wanted.test(lanes, |wanted| wanted < most.into());
        self.leave(
            doubtful.filter(|lane| wanted.get(lane) < found.get(lane).into()),
            reasons::MANY_NEIGHBOURS,
        );
        let lanes = lanes & self.staying;
        // Each neighbour is found, and then listed or summed, perhaps on another floor.
        let per_neighbour = if self.turn.world.terrain.ground.is_some() { 22 } else { 3 };
        self.spend(8, (search.candidates.most_work + per_neighbour * most as usize) as u64, lanes);
        let (radii, uses_grid) = (search.candidates.radii.clone(), self.turn.world.senses.uses_grid(tag));
        self.note(Effect::Query { radii, uses_grid, found }, lanes);
    }

    pub fn neighbours(
        &mut self,
        radii: &Column<f32>,
        tag: Option<Tag>,
        most: &Operand,
        lanes: Mask,
    ) -> Operand {
        if tag.is_some_and(|tag| tag.spots.is_some()) {
            let most = self.numbers(most, lanes);
            return self.lists(reasons::MANY_NEIGHBOURS, lanes, |turn, lane| {
                turn.neighbours(radii.get(lane), tag, most.get(lane) as usize).to_vec()
            });
        }
        let search = self.search(radii, tag, most, lanes);
        let (others, lanes) = (search.others(self.turn.world.senses), lanes & self.staying);
        self.count_query(&search, tag, (others.counts.clone(), most), lanes);
        Operand::Others(others.clone())
    }

    pub fn flock(
        &mut self,
        radii: &Column<f32>,
        tag: Option<Tag>,
        [fov, most]: [&Operand; 2],
        lanes: Mask,
    ) -> Operands {
        if tag.is_some_and(|tag| tag.spots.is_some()) {
            return smallvec![self.leave(lanes, reasons::VM_METHOD)];
        }
        let fovs = self.numbers(fov, lanes).map(lanes, |fov| fov as f32);
        let search = self.search(radii, tag, most, lanes);
        let lanes = lanes & self.staying;
        let Flocks { found, counts, centres, velocities, pushes } = search.flocks(self.turn, &fovs, lanes);
        self.count_query(&search, tag, (found, most), lanes);
        smallvec![
            Operand::Number(counts),
            Operand::Vector(centres),
            Operand::Vector(velocities),
            Operand::Vector(pushes)
        ]
    }

    pub fn nearest(&mut self, radii: &Column<f32>, tag: Option<Tag>, test: &Operand, lanes: Mask) -> Operand {
        self.for_each_kind(test, lanes, |run, test, lanes| match test {
            Operand::Function(_) | Operand::Closure(_) | Operand::Builtin(_) => {
                run.nearest_that(radii, tag, test, lanes)
            }
            _ => run.ask_each(lanes, |turn, lane| {
                turn.nearest(radii.get(lane), tag).map_or(Scalar::Nil, Scalar::Agent)
            }),
        })
    }

    /// Each lane tests its candidates in the VM's order, and stops where the VM would.
    fn nearest_that(
        &mut self,
        radii: &Column<f32>,
        tag: Option<Tag>,
        test: &Operand,
        lanes: Mask,
    ) -> Operand {
        let senses = self.turn.world.senses;
        let mut hunts: Vec<_> = (0..LANES).map(|_| None).collect();
        for lane in lanes {
            let reaches = senses.widening(self.turn.rank_in(lane), radii.get(lane), tag);
            hunts[lane] = Some((reaches, None, Vec::new().into_iter()));
        }
        let (mut found, mut hunting) = (Union::default(), lanes);
        while !hunting.is_empty() {
            let (mut ranks, mut testing) = (Page::default(), Mask::NONE);
            self.each_turn(hunting, |turn, lane| {
                let Some((reaches, searched, ring)) = &mut hunts[lane] else { return };
                while ring.len() == 0
                    && let Some(reach) = reaches.next()
                {
                    *ring = turn.ring(searched.replace(reach), reach, tag).into_iter();
                    turn.charge(2);
                }
                if let Some(rank) = ring.next() {
                    ranks.set(lane, rank);
                    testing.insert(lane);
                }
            });
            self.spend(4, INTERRUPT, testing);
            let others = Operand::Other(Column::Each(ranks));
            let results = self.apply(test, std::slice::from_ref(&others), testing);
            let passed = argument(&results, 0).true_in(testing & self.staying);
            found.add(others, passed);
            hunting = (testing - passed) & self.staying;
        }
        found.add(Operand::Nil, (lanes - found.lanes) & self.staying);
        found.operand
    }

    /// Gives each lane the agents whose ranks `list` returns. One that has too many leaves, for that `reason`.
    pub fn lists(
        &mut self,
        reason: &'static str,
        lanes: Mask,
        list: impl Fn(&mut Turn<'w>, usize) -> Vec<u32>,
    ) -> Operand {
        let (mut lists, mut crowded) = (Neighbourhoods::default(), Mask::NONE);
        self.each_turn(lanes, |turn, lane| {
            let ranks = list(turn, lane);
            turn.charge(2 * ranks.len());
            if !lists.set(lane, ranks.into_iter()) {
                crowded.insert(lane);
            }
        });
        self.leave(crowded, reason);
        self.may_make(lanes);
        Operand::Others(Rc::new(Others::new(lists, lanes, Some(self.turn.rank_in(0)))))
    }

    pub fn slot(&mut self, arguments: &[Operand], lanes: Mask) -> Operands {
        let at = |index| argument(arguments, index);
        let spacings = self.numbers(at(2), lanes).map(lanes, |it| it as f32);
        let turn = &*self.turn;
        self.leave(
            lanes.filter(|lane| turn.mind_in(lane).spacing() != spacings.get(lane)),
            reasons::CHANGED_SPACING,
        );
        self.by_text(at(1), lanes, |run, name, lanes| {
            let Some(&(_, shape)) = Formation::NAMED.iter().find(|(known, _)| *known == name) else {
                return smallvec![run.leave(lanes, reasons::UNKNOWN_FORMATION)];
            };
            run.by_tag(at(3), lanes, |run, tag, lanes| {
                smallvec![run.for_each_kind(at(0), lanes, |run, leader, lanes| match leader {
                    Operand::Me | Operand::Other(_) => {
                        let leaders = run.ranks_of(leader, lanes);
                        run.ask_each(lanes, |turn, lane| {
                            Scalar::Vector(turn.slot(leaders.get(lane), shape, spacings.get(lane), tag))
                        })
                    }
                    _ => Operand::Vector(spacings.map_each(lanes, |it| shape.slot_of_one(it).extend(0.0))),
                })]
            })
        })
    }
}
