use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{AgentId, Bid, Bookmark, Claim, Journey, Rare, Timer};
use crate::navigation::{Aim, KeptRoute};
use crate::space::{Terrain, Track};

/// What an agent's recipes aim at.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Target {
    /// This is a place.
    Point(Vec3),
    /// Another agent, for as long as it exists.
    Agent(AgentId),
}

impl From<Vec3> for Target {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl From<AgentId> for Target {
    fn from(id: AgentId) -> Self {
        Self::Agent(id)
    }
}

/// The path that an agent has been given.
#[derive(Clone, Debug)]
pub(crate) enum Course {
    /// This is one of the world's paths, which the host may replace.
    Named(Arc<str>),
    Own(Arc<Track>),
}

impl Course {
    pub fn track<'a>(&'a self, terrain: &'a Terrain) -> Option<&'a Arc<Track>> {
        match self {
            Self::Named(name) => terrain.paths.get(&**name),
            Self::Own(track) => Some(track),
        }
    }
}

/// The parts of a mind that most brains have no use for.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RareState {
    /// One for each state with a `cooldown` that it has left.
    pub cooldowns: Vec<Timer>,
    /// It was in these states when one that resumes was interrupted.
    pub bookmarks: Vec<Bookmark>,
    /// The places that it holds.
    pub claims: Vec<Claim>,
    /// The one that it wants most is first.
    pub bids: Vec<Bid>,
    /// The last of those has won in this step, and the agent has yet to move.
    pub is_admitted: bool,
    /// A `next`, or the next in a sequence, that it could not enter.
    pub awaited: Option<u32>,
    /// The state that the game has sent it to. It goes there when it next takes a turn.
    pub forced_state: Option<Arc<str>>,
    /// Tags turned on or off, whatever its behaviour has.
    pub tags: Vec<(Arc<str>, bool)>,
    /// The room that it last asked for in a formation.
    pub spacing: f32,
}

/// This is all that an agent's scripts can change, apart from its record.
#[derive(Debug)]
pub(crate) struct Mind {
    /// A behaviour in its innermost state. Saves hold their names instead.
    pub role: u32,
    /// The states that it is in, outermost first. One that begins in the coming step has yet to run
    /// its `enter`.
    pub stays: SmallVec<[Timer; 1]>,
    pub speed_scale: f32,
    pub target: Option<Target>,
    /// How many new targets it has been given.
    pub order: u32,
    pub facing: Option<Vec3>,
    pub path: Option<Course>,
    pub routes: Vec<KeptRoute>,
    /// It goes to its target by the field that its crowd shares, and so keeps no route there.
    pub reads_field: bool,
    /// It has emitted `arrived` since it last had a new order or entered a state.
    pub has_just_arrived: bool,
    /// There is at most one for each record, and they are in order of scope.
    pub journeys: Vec<Journey>,
    pub rare: Rare<RareState>,
}

impl Default for Mind {
    fn default() -> Self {
        Self {
            role: 0,
            stays: SmallVec::new(),
            speed_scale: 1.0,
            target: None,
            order: 0,
            facing: None,
            path: None,
            routes: Vec::new(),
            reads_field: false,
            has_just_arrived: false,
            journeys: Vec::new(),
            rare: Rare::default(),
        }
    }
}

impl Clone for Mind {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// Reuses its own room, so that drafting a change seldom allocates.
    fn clone_from(&mut self, source: &Self) {
        let Self {
            role,
            stays,
            speed_scale,
            target,
            order,
            facing,
            path,
            routes,
            reads_field,
            has_just_arrived,
            journeys,
            rare,
        } = source;
        (self.role, self.speed_scale, self.target, self.facing) = (*role, *speed_scale, *target, *facing);
        (self.order, self.reads_field, self.has_just_arrived) = (*order, *reads_field, *has_just_arrived);
        self.stays.clear();
        self.stays.extend_from_slice(stays);
        self.path.clone_from(path);
        self.routes.clone_from(routes);
        self.journeys.clone_from(journeys);
        self.rare.clone_from(rare);
    }
}

impl Mind {
    pub const MOST_SPEED_SCALE: f32 = 1e6;
    pub const MOST_SPACING: f32 = 1e6;
    pub const MOST_TAGS: usize = 64;

    /// A point that has moved no more than this, in metres, is the same target on the move.
    const DRIFT: f32 = 0.25;

    /// A new order is answered afresh, so that the game hears again if there is no way.
    pub fn retarget(&mut self, target: Option<Target>) {
        let is_new_order = match (self.target, target) {
            (Some(Target::Point(old)), Some(Target::Point(new))) => old.distance(new) > Self::DRIFT,
            (old, new) => old != new,
        };
        if is_new_order {
            (self.order, self.reads_field, self.has_just_arrived) =
                (self.order.wrapping_add(1), false, false);
            self.journeys.iter_mut().for_each(|journey| journey.headway = None);
            self.routes.retain(|route| route.aim == Aim::Measure || !route.plan.says_no_way());
        }
        self.target = target;
    }

    /// Replaces the journey that has the same record.
    pub fn keep_journey(&mut self, journey: Journey) {
        match self.journeys.binary_search_by_key(&journey.scope.0, |kept| kept.scope.0) {
            Ok(place) => self.journeys[place] = journey,
            Err(place) => {
                self.journeys.reserve_exact(1);
                self.journeys.insert(place, journey);
            }
        }
    }

    pub fn cooldowns(&self) -> &[Timer] {
        self.rare.list(|rare| &rare.cooldowns)
    }

    pub fn bookmarks(&self) -> &[Bookmark] {
        self.rare.list(|rare| &rare.bookmarks)
    }

    pub fn awaited(&self) -> Option<u32> {
        self.rare.get()?.awaited
    }

    #[inline]
    pub fn forced_state(&self) -> Option<&Arc<str>> {
        self.rare.get()?.forced_state.as_ref()
    }

    pub fn spacing(&self) -> f32 {
        self.rare.get().map_or(0.0, |rare| rare.spacing)
    }

    pub fn claims(&self) -> &[Claim] {
        self.rare.list(|rare| &rare.claims)
    }

    #[inline]
    pub fn bids(&self) -> &[Bid] {
        self.rare.list(|rare| &rare.bids)
    }

    #[inline]
    pub fn tags(&self) -> &[(Arc<str>, bool)] {
        self.rare.list(|rare| &rare.tags)
    }

    /// Returns `None` if it goes by its behaviour.
    pub fn own_tag(&self, name: &str) -> Option<bool> {
        self.tags().iter().find(|(tag, _)| **tag == *name).map(|&(_, is_on)| is_on)
    }

    /// `by_behaviour` says whether its behaviour has the tag.
    pub fn set_tag(&mut self, name: Arc<str>, is_on: bool, by_behaviour: bool) -> Result<(), String> {
        let tags = &mut self.rare.make_mut().tags;
        tags.retain(|(tag, _)| *tag != name);
        if is_on != by_behaviour {
            if tags.len() >= Self::MOST_TAGS {
                return Err(format!("an agent may have at most {} tags of its own", Self::MOST_TAGS));
            }
            tags.push((name, is_on));
        }
        Ok(())
    }
}
