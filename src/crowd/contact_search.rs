//! Finds the pairs of solid bodies that may touch.

use std::ops::Range;

use super::RightOfWay;
use super::contact::{Contact, Shoved, Solid};
use crate::agents::Agents;
use crate::space::{Grid, Hits, Pairs, Terrain};

/// A pair is listed within this many times the sum of its radii, as pushing one body moves it towards others.
pub(super) const MARGIN: f32 = 1.15;
/// A body can touch no more than this many of its own size, unless they are heaped on one spot.
const MOST_PAIRS: usize = 12;
/// A body of the usual size looks at no more than this many others, and a larger one at more for its area.
const MOST_SEEN: f32 = 32.0;

/// These are radii, among the bodies that take part.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sizes {
    /// Bodies up to this size wait to be found, unless they have strayed themselves.
    pub usual: f32,
    /// Bodies up to this size are paired in one sweep of the grid.
    pub small: f32,
    pub widest: f32,
}

/// This is what a search reads. The bodies are in the order of `grid`.
#[derive(Clone, Copy)]
pub(super) struct SolidCrowd<'a> {
    pub agents: &'a Agents,
    pub rights_of_way: &'a [RightOfWay],
    pub terrain: &'a Terrain,
    pub grid: &'a Grid,
    pub solids: &'a [Solid],
    pub shoved: &'a [Shoved],
    pub sizes: Sizes,
    /// No body is more than this many metres from where the grid has it.
    pub drift: f32,
}

/// This is what has been found for one stretch of the bodies.
#[derive(Debug, Default)]
pub(super) struct ContactSearch {
    pub contacts: Vec<([u32; 2], Contact)>,
    /// This many of them are in a pile.
    pub piled: usize,
    pairs: Pairs,
    hits: Hits,
}

impl ContactSearch {
    /// Of two that differ in size the wider finds the other, so that one giant does not widen every search.
    pub fn find_all(&mut self, crowd: &SolidCrowd, stretch: Range<usize>) {
        let (solids, Sizes { small, widest, .. }) = (crowd.solids, crowd.sizes);
        let reach = |solid: usize| {
            Some(solids[solid].radius).filter(|&it| it <= small).map(|it| (it + small) * MARGIN)
        };
        self.piled = crowd.grid.pairs_within(stretch.clone(), reach, MOST_PAIRS, &mut self.pairs);
        if widest > small {
            self.pairs.retain(|[_, second]| solids[second as usize].radius <= small);
            for first in stretch.filter(|&first| solids[first].radius > small) {
                self.look_round(crowd, first as u32, 0.0, |_, _| true, |_| true);
            }
        }
        self.make_contacts(crowd);
    }

    /// Finds only the pairs that have a body which has strayed.
    pub fn find_strayed(&mut self, crowd: &SolidCrowd, stretch: Range<usize>, has_strayed: &[bool]) {
        let Sizes { usual, widest, .. } = crowd.sizes;
        self.pairs.clear();
        self.piled = 0;
        for first in
            stretch.filter(|&it| has_strayed[it] || (widest > usual && crowd.solids[it].radius > usual))
        {
            let looks = |second: u32, other: &Solid| has_strayed[second as usize] || other.radius > usual;
            let is_new = |second: u32| has_strayed[first] || has_strayed[second as usize];
            self.look_round(crowd, first as u32, usual, looks, is_new);
        }
        self.make_contacts(crowd);
    }

    /// Pairs the body `first` with those that are `wanted`, except the wider ones for which `looks` holds. It is sure to find
    /// those of its own size, and of the radius `least`.
    fn look_round(
        &mut self,
        crowd: &SolidCrowd,
        first: u32,
        least: f32,
        looks: impl Fn(u32, &Solid) -> bool,
        wanted: impl Fn(u32) -> bool,
    ) {
        let (radius, position) = (crowd.solids[first as usize].radius, crowd.shoved[first as usize].position);
        let most = (MOST_SEEN * (radius / crowd.sizes.usual).max(1.0).powi(2)) as usize;
        // Two that have both gone further than this are in a heap, and find each other in the next step.
        let reach = (radius + radius.max(least)) * MARGIN + crowd.drift.min(crowd.sizes.usual);
        crowd.grid.sample_within(position, reach, first, most, &mut self.hits);
        let mut alike = 0;
        for &second in self.hits.ranks() {
            let other = &crowd.solids[second as usize];
            let is_its_to_find = !looks(second, other) || (radius, second) > (other.radius, first);
            let reach = (radius + other.radius) * MARGIN;
            if is_its_to_find
                && wanted(second)
                && position.distance_squared(crowd.shoved[second as usize].position) < reach * reach
            {
                self.pairs.push([first, second]);
                alike += usize::from(other.radius > radius / 2.0);
            }
            if alike == MOST_PAIRS {
                break;
            }
        }
        self.piled += usize::from(self.hits.ranks().len() >= most);
    }

    fn make_contacts(&mut self, crowd: &SolidCrowd) {
        let SolidCrowd { agents, rights_of_way, terrain, solids, shoved, .. } = *crowd;
        self.contacts.clear();
        for pair @ [first, second] in self.pairs.iter() {
            let (a, b) = (&solids[first as usize], &solids[second as usize]);
            let (own, theirs) = (&rights_of_way[a.rank as usize], &rights_of_way[b.rank as usize]);
            let offset = shoved[first as usize].position - shoved[second as usize].position;
            let place = |solid: &Solid| agents.at(solid.rank).position();
            if (terrain.ground.is_none() || terrain.is_one_floor(place(a), place(b)))
                && let Some(contact) = Contact::new((a, own), (b, theirs), offset)
            {
                self.contacts.push((pair, contact));
            }
        }
    }
}
