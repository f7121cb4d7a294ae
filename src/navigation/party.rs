//! Finds the plans of travellers who have one profile and one goal, a little at a time.
//!
//! It first sorts them by whether they have a way. One search serves all who do. Of the rest, those who may approach
//! share a search with all who are on their side of what parts them from the goal.

use glam::{DVec3, Vec3};

use super::approach::Approach;
use super::errand::Errand;
use super::plan::Plan;
use super::reach::{DeadEnds, Reach};
use super::route::Aim;
use super::route_filter::{RouteFilter, Spot};
use super::search::{Progress, Search, SearchBuffers};
use super::smoothing::Smoothing;
use crate::space::Terrain;

/// A wedged body never plans as smaller than its radius over this, which keeps it within the next class of mesh.
pub(super) const MOST_SQUEEZE: f64 = 16.0;
/// Telling a traveller that it has no way is this much work, since the game must hear of it too.
const REFUSAL_WORK: usize = 12;

/// This is a traveller's index in its errand, and where it starts.
type Member = (usize, Spot);

/// Some members' search, and the plan that it is making for one of them.
struct Searching {
    search: Search,
    goal: Spot,
    falls_short: bool,
    /// A member is taken out once its way is found.
    members: Vec<Option<Member>>,
    left: usize,
    smoothing: Option<(usize, Smoothing)>,
}

enum Stage {
    /// The traveller at this place in `travellers` is next. It may have been given a spot already.
    Sorting {
        next: usize,
        start: Option<Spot>,
    },
    Searching(Box<Searching>),
    /// It looks for the place that the last of the `stranded` can get nearest.
    Approaching(Box<Approach>),
    /// It asks which of the `stranded`, down from this one, can go to that place too.
    Gathering {
        approach: Box<Approach>,
        near: Spot,
        next: usize,
    },
    Done,
}

/// What one advance has come to.
pub(super) enum Outcome {
    Working,
    Answered(usize, Plan),
    /// This traveller has outgrown its place, which is here.
    Wedged(usize, DVec3),
    Done,
}

pub(super) struct Party {
    /// These are indices of the errand's travellers.
    travellers: Vec<usize>,
    wanted: DVec3,
    /// This is `None` if there is no room for the body at the goal.
    goal: Option<(Spot, Reach)>,
    /// The goal is inside something, so no body has a way there, wherever it starts.
    is_buried: bool,
    going: Vec<Member>,
    stranded: Vec<Member>,
    /// A search has failed to come to these.
    lost: Vec<usize>,
    stage: Stage,
}

/// A volume with nothing to fly over is planned from above.
fn on_mesh(terrain: &Terrain, point: Vec3) -> DVec3 {
    if terrain.ground.is_some() { point } else { point.with_z(0.0) }.as_dvec3()
}

impl Party {
    pub fn new(filter: &mut RouteFilter, errand: &Errand, travellers: Vec<usize>) -> Self {
        let wanted = on_mesh(filter.terrain, errand.goal);
        let aim = travellers.first().map_or(wanted, |&first| errand.travellers[first].start.as_dvec3());
        // Being let out of a forbidden region is no licence to go to a place in it.
        let goal = filter.spot(wanted).filter(|_| !filter.terrain.regions.forbids(wanted, filter.access));
        let goal = goal.map(|goal| (goal, Reach::new(filter, goal, aim, true)));
        let is_buried = goal.is_none()
            && filter
                .patch
                .standing_place(filter.terrain, wanted, filter.profile.radius / MOST_SQUEEZE, filter.access)
                .is_none();
        let (going, stranded, lost) = Default::default();
        Self {
            travellers,
            wanted,
            goal,
            is_buried,
            going,
            stranded,
            lost,
            stage: Stage::Sorting { next: 0, start: None },
        }
    }

    /// Returns whether a traveller has been found to have a way, and its search has yet to begin.
    pub fn has_anyone_going(&self) -> bool {
        !self.going.is_empty()
    }

    /// `buffers` are lent to each search while it lasts.
    pub fn advance(
        &mut self,
        filter: &mut RouteFilter,
        errand: &Errand,
        dead_ends: &mut DeadEnds,
        buffers: &mut SearchBuffers,
    ) -> Outcome {
        if let Some(traveller) = self.lost.pop() {
            return Outcome::Answered(traveller, Plan::Unreachable);
        }
        match &mut self.stage {
            &mut Stage::Sorting { next, start } if next < self.travellers.len() => {
                return self.sort(filter, errand, dead_ends, next, start);
            }
            Stage::Sorting { .. } => match self.goal.take().filter(|_| !self.going.is_empty()) {
                Some((goal, _)) => self.begin_search(filter, buffers, goal, false),
                None => self.begin_approach(filter),
            },
            Stage::Searching(searching) if searching.left > 0 || searching.smoothing.is_some() => {
                return searching.advance(filter);
            }
            Stage::Searching(searching) => {
                *buffers = std::mem::take(&mut searching.search.buffers);
                let mut missed: Vec<_> = searching.members.iter().flatten().copied().collect();
                if searching.falls_short && searching.members.first().is_some_and(Option::is_none) {
                    // A link that goes one way parts them from the first one's place, so they try for their own.
                    self.stranded.append(&mut missed);
                }
                self.lost.extend(missed.iter().map(|member| member.0));
                self.begin_approach(filter);
            }
            Stage::Approaching(approach) => {
                let Some(near) = approach.advance(filter, dead_ends) else { return Outcome::Working };
                let (first, stage) = (self.stranded.pop(), std::mem::replace(&mut self.stage, Stage::Done));
                if let (Some(near), Stage::Approaching(approach)) = (near, stage) {
                    self.going.extend(first);
                    self.stage = Stage::Gathering { approach, near, next: self.stranded.len() };
                } else {
                    self.lost.extend(first.map(|member| member.0));
                    self.begin_approach(filter);
                }
            }
            &mut Stage::Gathering { near, next: 0, .. } => self.begin_search(filter, buffers, near, true),
            Stage::Gathering { approach, next, .. } => {
                if let Some(is_with_it) =
                    approach.reach.advance(filter, dead_ends, self.stranded[*next - 1].1)
                {
                    *next -= 1;
                    self.going.extend(is_with_it.then(|| self.stranded.swap_remove(*next)));
                }
            }
            Stage::Done => return Outcome::Done,
        }
        Outcome::Working
    }

    fn sort(
        &mut self,
        filter: &mut RouteFilter,
        errand: &Errand,
        dead_ends: &mut DeadEnds,
        next: usize,
        start: Option<Spot>,
    ) -> Outcome {
        let traveller = self.travellers[next];
        let position = on_mesh(filter.terrain, errand.travellers[traveller].start);
        self.stage = Stage::Sorting { next: next + 1, start: None };
        if self.is_buried && errand.travellers[traveller].aim != Aim::Approach {
            filter.work += REFUSAL_WORK;
            return Outcome::Answered(traveller, Plan::Unreachable);
        }
        let Some(start) = start.or_else(|| filter.spot(position)) else {
            return Outcome::Wedged(traveller, position);
        };
        match self.goal.as_mut().map_or(Some(false), |(_, reach)| reach.advance(filter, dead_ends, start)) {
            None => self.stage = Stage::Sorting { next, start: Some(start) },
            Some(true) => self.going.push((traveller, start)),
            Some(false) if errand.travellers[traveller].aim == Aim::Approach => {
                self.stranded.push((traveller, start))
            }
            Some(false) => return Outcome::Answered(traveller, Plan::Unreachable),
        }
        Outcome::Working
    }

    fn begin_search(
        &mut self,
        filter: &mut RouteFilter,
        buffers: &mut SearchBuffers,
        goal: Spot,
        falls_short: bool,
    ) {
        let starts: Vec<_> = self.going.iter().map(|member| member.1).collect();
        self.stage = Stage::Searching(Box::new(Searching {
            search: Search::new(filter, std::mem::take(buffers), goal, &starts),
            goal,
            falls_short,
            members: self.going.drain(..).map(Some).collect(),
            left: starts.len(),
            smoothing: None,
        }));
    }

    fn begin_approach(&mut self, filter: &mut RouteFilter) {
        let approach = self.stranded.last().map(|&(_, start)| Approach::new(filter, start, self.wanted));
        self.stage = approach.map_or(Stage::Done, |approach| Stage::Approaching(approach.into()));
    }
}

impl Searching {
    fn advance(&mut self, filter: &mut RouteFilter) -> Outcome {
        if let Some((traveller, smoothing)) = &mut self.smoothing {
            let Some(plan) = smoothing.advance(filter) else { return Outcome::Working };
            let traveller = *traveller;
            self.smoothing = None;
            return Outcome::Answered(traveller, plan);
        }
        match self.search.advance(filter) {
            Progress::Searching => {}
            Progress::Exhausted => self.left = 0,
            Progress::Found(member, way) => {
                self.left -= 1;
                filter.work += way.len() / 2;
                self.smoothing = self.members[member].take().map(|(traveller, start)| {
                    (traveller, Smoothing::new(start.point, &way, self.goal.point, self.falls_short))
                });
            }
        }
        Outcome::Working
    }
}
