//! Pulls a way through the air tight, a corner at a time.

use glam::DVec3;

use super::sounding::Air;
use super::wave::NEARLY;

/// It goes over the whole way this many times. Later rounds gain little.
const ROUNDS: usize = 6;
/// A corner is moved by the first of these shares of the way to the straight line that leaves both its legs clear.
const PULLS: [f64; 4] = [0.9, 0.5, 0.25, 0.1];
/// In this round, each corner is cut in two, so that the way can wrap round what it passes.
const CUTTING_ROUND: usize = 2;

pub(super) struct Tightening {
    /// This round has passed the first of these. The next of the others is last.
    done: Vec<DVec3>,
    ahead: Vec<DVec3>,
    round: usize,
}

impl Tightening {
    /// The way has at least two points.
    pub fn new(mut way: Vec<DVec3>) -> Self {
        way.reverse();
        Self { done: way.pop().into_iter().collect(), ahead: way, round: 0 }
    }

    /// Drops or moves one corner. Returns the corners once they are tight.
    pub fn advance(&mut self, air: &mut Air) -> Option<Vec<DVec3>> {
        let (Some(&before), &[.., after, corner]) = (self.done.last(), &self.ahead[..]) else {
            self.done.append(&mut self.ahead);
            let way = std::mem::take(&mut self.done);
            if self.round + 1 == ROUNDS || way.len() <= 2 {
                return Some(way);
            }
            *self = Self { round: self.round + 1, ..Self::new(way) };
            return None;
        };
        self.ahead.pop();
        let wide = air.roomy() * NEARLY;
        // Where the way is already cramped, a change need be no roomier.
        let is_roomy = air.is_clear(before, corner, wide) && air.is_clear(corner, after, wide);
        let radius = if is_roomy { wide } else { air.radius / NEARLY };
        let old = air.cost(before, corner) + air.cost(corner, after);
        let is_better = |air: &mut Air, points: &[DVec3], radius: f64| {
            points.windows(2).all(|leg| air.is_clear(leg[0], leg[1], radius))
                && points.windows(2).map(|leg| air.cost(leg[0], leg[1])).sum::<f64>() <= old * (1.0 + 1e-9)
        };
        let is_slight = corner.distance(before).min(corner.distance(after)) < air.radius;
        if is_better(air, &[before, after], if is_slight { radius } else { wide }) {
            return None;
        }
        let (to_before, to_after) = (corner.distance(before), corner.distance(after));
        let straight = before.lerp(after, to_before / (to_before + to_after).max(f64::MIN_POSITIVE));
        if self.round == CUTTING_ROUND {
            let cuts = |share| [before, corner.lerp(before, share), corner.lerp(after, share), after];
            if let Some(cut) = [0.4, 0.2, 0.1].map(cuts).into_iter().find(|cut| is_better(air, cut, wide)) {
                self.done.extend(&cut[1..3]);
                return None;
            }
        }
        let pulled = PULLS.into_iter().find_map(|share| {
            let pulled = air.ease(corner.lerp(straight, share), air.room())?;
            is_better(air, &[before, pulled, after], wide).then_some(pulled)
        });
        self.done.push(pulled.unwrap_or(corner));
        None
    }
}
