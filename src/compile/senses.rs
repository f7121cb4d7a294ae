//! Finding other agents, for a whole group at once.

use std::rc::Rc;

use glam::Vec3;
use smallvec::smallvec;

use super::batch::Search;
use super::journal::Effect;
use super::maths::argument;
use super::operand::{Operand, Operands, Results, Union};
use super::others::Others;
use super::run::{INTERRUPT, Run};
use super::scalar::Scalar;
use crate::crowd::{Formation, Mind, Neighbourhoods, Tag};
use crate::lanes::{Column, LANES, Mask, Page};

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
        let (tag, senses) = (self.tag(name), self.turn.world.senses);
        let has = |rank| tag.is_some_and(|tag| tag.includes(rank, senses.body(rank).behaviour));
        Operand::Truth(lanes.filter(|lane| has(ranks.get(lane))))
    }

    /// Leaves the search as the batch's latest. Lanes in too thick a crowd leave.
    fn search(&mut self, radii: &Column<f32>, tag: Option<Tag>, lanes: Mask) -> Rc<Others> {
        let (senses, identity) = (self.turn.world.senses, tag.map_or([0; 2], Tag::identity));
        let known = self.batch.recall(radii, identity, lanes).map(|search| search.found.clone());
        let found = known.unwrap_or_else(|| {
            let lists = Neighbourhoods::search(senses, self.turn.rank_in(0), lanes, radii, tag);
            let found = Rc::new(Others::new(lists, lanes, None));
            self.may_make(lanes);
            self.batch.remember(Search {
                radii: radii.clone(),
                tag: identity,
                lanes,
                found: found.clone(),
                flock: None,
            });
            found
        });
        self.leave(lanes & found.lists.crowded, "has too many neighbours");
        // Each neighbour is found, and then listed or summed, perhaps on another floor.
        let per_neighbour = if self.turn.world.terrain.ground.is_some() { 22 } else { 3 };
        self.spend(8, 16 + (found.lists.most_work + per_neighbour * found.lists.longest()) as u64, lanes);
        self.note(
            Effect::Query { radii: radii.clone(), uses_grid: senses.uses_grid(tag), found: found.clone() },
            lanes,
        );
        found
    }

    pub fn neighbours(&mut self, radii: &Column<f32>, tag: Option<Tag>, lanes: Mask) -> Operand {
        Operand::Others(self.search(radii, tag, lanes))
    }

    pub fn flock(&mut self, radii: &Column<f32>, tag: Option<Tag>, fov: &Operand, lanes: Mask) -> Operands {
        let fovs = self.amounts_or(fov, f64::INFINITY, lanes);
        let found = self.search(radii, tag, lanes);
        let lanes = lanes & self.staying;
        if let Some((known_fovs, known_lanes, sums)) =
            self.batch.searches.last().and_then(|it| it.flock.as_ref())
            && (lanes - *known_lanes).is_empty()
            && known_fovs.compare(&fovs, lanes, |a, b| a == b) == lanes
        {
            return sums.iter().cloned().collect();
        }
        let (mut counts, mut vectors) = (Page::default(), <[Page<Vec3>; 3]>::default());
        let (count, [centre, velocity, push]) = (counts.lanes_mut(), vectors.each_mut().map(Page::lanes_mut));
        for lane in lanes {
            self.turn.pass_to(lane);
            let flock = self.turn.sum_up(found.lists.of(lane), radii.get(lane), fovs.get(lane) as f32);
            count.set(lane, flock.count as f64);
            centre.set(lane, flock.centre);
            velocity.set(lane, flock.velocity);
            push.set(lane, flock.push);
        }
        // The search has counted it.
        self.turn.take_charges();
        let [centres, velocities, pushes] = vectors.map(|page| Operand::Vector(Column::Each(page)));
        let sums = [Operand::Number(Column::Each(counts)), centres, velocities, pushes];
        if let Some(search) = self.batch.searches.last_mut() {
            search.flock = Some((fovs, lanes, sums.clone()));
        }
        sums.into()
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

    pub fn followers(&mut self, leaders: &Column<u32>, tag: Option<Tag>, lanes: Mask) -> Operand {
        let (world, mut lists) = (self.turn.world, Neighbourhoods::default());
        self.each_turn(lanes, |turn, lane| {
            let followers = world.followers_of(world.senses.body(leaders.get(lane)).id);
            turn.charge(16 + 3 * followers.len());
            lists.set(
                lane,
                followers
                    .filter(|&it| tag.is_none_or(|tag| tag.includes(it, world.senses.body(it).behaviour))),
            );
        });
        self.leave(lists.crowded, "has too many followers");
        self.may_make(lanes);
        Operand::Others(Rc::new(Others::new(lists, lanes, Some(self.turn.rank_in(0)))))
    }

    pub fn slot(&mut self, arguments: &[Operand], lanes: Mask) -> Operands {
        let at = |index| argument(arguments, index);
        let spacings = self.amounts(at(2), lanes).map(lanes, |it| (it as f32).clamp(0.0, Mind::MOST_SPACING));
        let turn = &*self.turn;
        self.leave(
            lanes.filter(|lane| turn.mind_in(lane).spacing() != spacings.get(lane)),
            "changes its spacing",
        );
        self.by_text(at(1), lanes, |run, name, lanes| {
            let Some(&(_, shape)) = Formation::NAMED.iter().find(|(known, _)| *known == name) else {
                return smallvec![run.leave(lanes, "names a formation that is not there")];
            };
            run.by_tag(at(3), lanes, |run, tag, lanes| {
                smallvec![run.for_each_kind(at(0), lanes, |run, leader, lanes| match leader {
                    Operand::Me | Operand::Other(_) => {
                        let leaders = run.ranks_of(leader, lanes);
                        run.ask_each(lanes, |turn, lane| {
                            Scalar::Vector(turn.slot(leaders.get(lane), shape, spacings.get(lane), tag))
                        })
                    }
                    Operand::Point { .. } =>
                        Operand::Vector(spacings.map_each(lanes, |it| shape.slot_of_one(it).extend(0.0))),
                    _ => run.leave(lanes, "follows something that is not an agent or a target"),
                })]
            })
        })
    }
}
