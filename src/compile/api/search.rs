//! One search for neighbours. Its lists and its sums are made when they are first asked for.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use glam::Vec3;

use super::others::Others;
use crate::agents::{Tag, TagIdentity};
use crate::lanes::{Column, Mask};
use crate::mind::Turn;
use crate::senses::{Candidates, Flocks, Neighbourhoods, Senses};

pub(in crate::compile) struct Search {
    pub candidates: Candidates,
    tag: TagIdentity,
    /// The crowded lanes are left out.
    lanes: Mask,
    others: OnceCell<Rc<Others>>,
    /// The last sums, with their fields of view and their lanes.
    flocks: RefCell<Option<(Column<f32>, Mask, Flocks)>>,
}

impl Search {
    /// The `circles` are the lanes' positions and radii.
    pub fn new(
        turn: &Turn,
        circles: (Column<Vec3>, &Column<f32>),
        tag: Option<Tag>,
        most: usize,
        lanes: Mask,
    ) -> Self {
        let candidates = Candidates::new(turn.world.senses, (turn.rank_in(0), lanes), circles, tag, most);
        let (tag, lanes) = (tag.map(Tag::identity).unwrap_or_default(), lanes - candidates.crowded);
        Self { candidates, tag, lanes, others: OnceCell::new(), flocks: RefCell::new(None) }
    }

    pub fn answers(&self, radii: &Column<f32>, tag: Option<Tag>, lanes: Mask) -> bool {
        self.tag == tag.map(Tag::identity).unwrap_or_default()
            && (lanes - self.lanes).is_empty()
            && self.candidates.radii.compare(radii, lanes, |a, b| a.to_bits() == b.to_bits()) == lanes
    }

    pub fn others(&self, senses: &Senses) -> &Rc<Others> {
        self.others.get_or_init(|| {
            Rc::new(Others::new(Neighbourhoods::within(&self.candidates, senses), self.lanes, None))
        })
    }

    /// It charges the turn nothing.
    pub fn flocks(&self, turn: &mut Turn, fovs: &Column<f32>, lanes: Mask) -> Flocks {
        if let Some((known_fovs, known_lanes, flocks)) = &*self.flocks.borrow()
            && (lanes - *known_lanes).is_empty()
            && known_fovs.compare(fovs, lanes, |a, b| a == b) == lanes
        {
            return flocks.clone();
        }
        let senses = turn.world.senses;
        let (mut flocks, left) = match turn.world.terrain.ground {
            None => Flocks::sum(&self.candidates, senses, fovs, lanes),
            Some(_) => (Flocks::default(), lanes),
        };
        for lane in left {
            let others = self.others(senses).lists.of(lane);
            turn.pass_to(lane);
            flocks.set(
                lanes,
                lane,
                others.len(),
                turn.sum_up(others, self.candidates.radii.get(lane), fovs.get(lane)),
            );
        }
        turn.take_charges();
        self.flocks.replace(Some((fovs.clone(), lanes, flocks.clone())));
        flocks
    }
}
