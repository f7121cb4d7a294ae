//! What agents can learn of each other, from a snapshot taken as the step begins.

use glam::Vec3;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::agents::{Agent, AgentId, Agents, BehaviourTags, Exceptions, Pace, Random, SPOT_SQUARE, Tag};
use crate::lanes::{STRETCH, Workers};
use crate::space::{Grid, Hits, Space};

/// A tag with no more members than this is searched by list, however wide the radius.
pub(super) const FEW: usize = 64;

/// A search for spots that has gone this many metres takes all the rest at once. Few worlds are larger.
const WIDE_REACH: f32 = 1e4;

/// Bodies no further apart than this have no direction between them.
pub(super) const SAME_SPOT: f32 = 1e-15;

/// Returns the cosine of the widest angle from the heading that is in view. Under -1 if all are.
#[inline]
pub(super) fn edge_of_view(fov: f32) -> f32 {
    if fov >= std::f32::consts::TAU { -2.0 } else { libm::cosf(fov.max(0.0) / 2.0) }
}

/// An agent as others sense it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Body {
    pub position: Vec3,
    pub velocity: Vec3,
    pub heading: Vec3,
    pub radius: f32,
    pub speed: f32,
    pub id: AgentId,
    pub behaviour: u32,
}

impl Body {
    #[inline(always)]
    fn of(agent: Agent) -> Self {
        let (position, velocity, heading) = (agent.position(), agent.whole_velocity(), agent.heading());
        let (id, behaviour) = (agent.id(), agent.behaviour());
        Self { position, velocity, heading, radius: agent.radius(), speed: velocity.length(), id, behaviour }
    }
}

/// These are sums over a neighbourhood.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flock {
    pub count: usize,
    pub centre: Vec3,
    pub velocity: Vec3,
    pub push: Vec3,
}

/// What is true of the awake as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Census {
    /// These are the greatest radius and speed.
    pub widest: f32,
    pub fastest: f32,
    /// Each says that some body is solid, avoids others, has no velocity, or has been knocked back.
    pub has_solids: bool,
    pub has_avoiders: bool,
    pub has_standers: bool,
    pub has_sliders: bool,
    /// Some body is off the ground plane, or moves off it.
    pub(super) has_heights: bool,
}

impl Census {
    #[inline(always)]
    fn of(agent: Agent, body: &Body) -> Self {
        Self {
            widest: body.radius,
            fastest: body.speed,
            has_solids: agent.summary().is_solid,
            has_avoiders: (agent.limits().avoid_horizon > 0.0) | agent.limits().has_turning_circle,
            has_standers: body.velocity == Vec3::ZERO,
            has_sliders: agent.is_sliding(),
            has_heights: (body.position.z != 0.0) | (body.velocity.z != 0.0),
        }
    }

    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.widest = if other.widest > self.widest { other.widest } else { self.widest };
        self.fastest = if other.fastest > self.fastest { other.fastest } else { self.fastest };
        self.has_solids |= other.has_solids;
        self.has_avoiders |= other.has_avoiders;
        self.has_standers |= other.has_standers;
        self.has_sliders |= other.has_sliders;
        self.has_heights |= other.has_heights;
    }
}

#[derive(Debug, Default)]
pub(crate) struct Senses {
    /// Goes up with each rebuild, from 1.
    pub snapshot: u64,
    pub grid: Grid,
    /// These are indexed by rank.
    pub bodies: Vec<Body>,
    pub census: Census,
    /// Each behaviour has the ranks of its first few members. One more than `FEW` means many.
    members: Vec<Vec<u32>>,
    /// The key is a tag.
    exceptions: FxHashMap<Box<[u8]>, Exceptions>,
    cell: f32,
    space: Space,
}

/// Returns the way from `other` to `me` when they share a spot: opposite for the two, and fixed.
pub(crate) fn parting(me: AgentId, other: AgentId, space: Space) -> Vec3 {
    let away = Random::new(me.min(other).0).branch(me.max(other).0).direction(space);
    if me < other { away } else { -away }
}

impl Senses {
    /// Sorts the agents by cell, which gives each its rank for the step, and takes the snapshot.
    pub fn rebuild(
        &mut self,
        agents: &mut Agents,
        behaviours: usize,
        tags: &BehaviourTags,
        (cell, space): (f32, Space),
        workers: &Workers,
    ) {
        self.snapshot += 1;
        self.cell = cell;
        self.space = space;
        let is_sensed = |agent: &Agent| !agent.motion().is_suspended;
        let sensed =
            agents.unparked().filter(is_sensed).map(|agent| (agent.summary().index, agent.position()));
        self.grid.rebuild_indexed(sensed, cell, space);
        if self.grid.sources().len() == agents.unparked_count() {
            agents.reorder(self.grid.sources(), self.grid.sources().len(), workers);
        } else {
            // The suspended are in no cell. Those of them that are awake come next, in order of id.
            let (sensed, mut rest): (Vec<_>, Vec<_>) = agents.unparked().partition(is_sensed);
            let is_awake = |agent: &Agent| agent.motion().pace != Pace::Asleep;
            rest.sort_unstable_by_key(|agent| if is_awake(agent) { agent.summary().index } else { u32::MAX });
            let awake = sensed.len() + rest.partition_point(is_awake);
            let sensed = self.grid.sources().iter().map(|&source| sensed[source as usize]);
            let sources: Vec<_> = sensed.chain(rest).map(Agent::rank).collect();
            agents.reorder(&sources, awake, workers);
        }
        self.bodies.resize(agents.count(), Body::default());
        self.members.resize(behaviours, Vec::new());
        self.members.iter_mut().for_each(Vec::clear);
        self.exceptions.clear();
        // A script may still read a sleeping agent that is its target.
        let asleep =
            (agents.awake_count() as u32..agents.unparked_count() as u32).chain(agents.take_newly_parked());
        for rank in asleep.filter(|&rank| (rank as usize) < agents.count()) {
            self.bodies[rank as usize] = Body::of(agents.at(rank));
        }
        let (agents, census) = (&*agents, Mutex::new(Census::default()));
        let stretches = self.bodies[..agents.awake_count()].chunks_mut(STRETCH).enumerate();
        workers.share(stretches, |(number, bodies)| {
            let mut own = Census::default();
            for (body, rank) in bodies.iter_mut().zip((number * STRETCH) as u32..) {
                *body = Body::of(agents.at(rank));
                own.add(Census::of(agents.at(rank), body));
            }
            census.lock().add(own);
        });
        self.census = census.into_inner();
        for agent in agents.awake() {
            let (rank, behaviour) = (agent.rank(), agent.behaviour());
            let members = &mut self.members[behaviour as usize];
            if members.len() <= FEW {
                members.push(rank);
            }
            for (name, is_on) in agent.own_tags() {
                if tags.get(name.as_bytes()).is_some_and(|carriers| carriers.includes(behaviour)) != *is_on {
                    self.add_exception(name.as_bytes(), rank, *is_on);
                }
            }
        }
    }

    #[cold]
    fn add_exception(&mut self, tag: &[u8], rank: u32, is_on: bool) {
        if !self.exceptions.contains_key(tag) {
            self.exceptions.insert(tag.into(), Exceptions::default());
        }
        if let Some(Exceptions { added, removed }) = self.exceptions.get_mut(tag) {
            if is_on { added } else { removed }.push(rank);
        }
    }

    #[inline]
    pub fn tag<'a>(&'a self, name: &[u8], tags: &'a BehaviourTags) -> Tag<'a> {
        Tag::new(tags.get(name), self.exceptions.get(name))
    }

    /// Returns the agent's body as its own steering sees it, which is without its slide.
    #[inline]
    pub fn own_body(&self, agent: Agent) -> Body {
        let body = *self.body(agent.rank());
        if agent.is_sliding() {
            Body { velocity: agent.velocity(), speed: agent.velocity().length(), ..body }
        } else {
            body
        }
    }

    #[inline]
    pub fn body(&self, rank: u32) -> &Body {
        &self.bodies[rank as usize]
    }

    /// Returns the radius that the grid's cells suit.
    pub(super) fn cell(&self) -> f32 {
        self.cell
    }

    pub fn behaviours_present(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.members).filter(|(_, members)| !members.is_empty()).map(|(behaviour, _)| behaviour)
    }

    /// Returns the members of `tag`, if they are few.
    pub(super) fn few<'a>(&'a self, tag: Tag<'a>) -> Option<impl Iterator<Item = u32>> {
        let Exceptions { added, removed } = tag.exceptions();
        let lists =
            tag.behaviours().iter().map(|&behaviour| &self.members[behaviour as usize]).chain([added]);
        let is_few = lists.clone().map(Vec::len).sum::<usize>() <= FEW;
        let is_member =
            |rank: &u32| (*rank as usize) < self.grid.sources().len() && removed.binary_search(rank).is_err();
        is_few.then(|| lists.flatten().copied().filter(is_member))
    }

    /// Returns whether a search for `tag` uses the grid, whose cells should then suit its radius.
    pub fn uses_grid(&self, tag: Option<Tag>) -> bool {
        tag.is_none_or(|tag| self.few(tag).is_none())
    }

    /// Finds the `most` nearest others within `radius` of the agent at `rank`, in order of id. The grid's own order
    /// would let a far-off agent, by changing the size of the cells, change how sums here round.
    /// Returns a count of the work done.
    #[inline]
    pub fn neighbours(
        &self,
        rank: u32,
        radius: f32,
        tag: Option<Tag>,
        most: usize,
        hits: &mut Hits,
    ) -> usize {
        let work = self.nearest_few(rank, radius, tag, most, hits);
        self.grid.sort_by_index(hits);
        work + hits.ranks().len() / 2
    }

    #[inline]
    pub fn neighbours_in_any_order(
        &self,
        rank: u32,
        radius: f32,
        tag: Option<Tag>,
        hits: &mut Hits,
    ) -> usize {
        let centre = self.body(rank).position;
        let Some(tag) = tag else { return self.grid.within(centre, radius, rank, hits) };
        if let Some(members) = self.few(tag) {
            let near = |other: u32| self.body(other).position.distance_squared(centre) <= radius * radius;
            hits.choose(members.filter(|&other| other != rank && radius >= 0.0 && near(other)));
            return FEW / 8;
        }
        let work = self.grid.within(centre, radius, rank, hits) + hits.ranks().len() / 4;
        hits.retain(|other| tag.includes(other, self.body(other).behaviour));
        work
    }

    /// Returns the radii of ever wider searches round the agent at `rank`, of which `radius` is the last.
    pub fn widening(&self, rank: u32, radius: f32, tag: Option<Tag>) -> impl Iterator<Item = f32> {
        let centre = self.body(rank).position;
        let has_spots = tag.is_some_and(|tag| tag.spots.is_some());
        let first = match has_spots {
            true => radius.min(SPOT_SQUARE),
            false if self.uses_grid(tag) => radius.min(self.cell / 2.0),
            false => radius,
        };
        std::iter::successors(Some(first), move |&reach| {
            let is_wide =
                || if has_spots { reach > WIDE_REACH } else { self.grid.is_covered_by(centre, reach) };
            let wider = || if is_wide() { radius } else { radius.min(reach * 3.0) };
            (reach < radius).then(wider)
        })
    }

    /// Returns what sorts others by their distance from the agent at `rank`. The lowest id wins a tie.
    #[inline]
    pub fn nearness(&self, rank: u32, other: u32) -> (u32, AgentId) {
        let other = self.body(other);
        (other.position.distance_squared(self.body(rank).position).to_bits(), other.id)
    }

    /// Finds the nearest other. Returns a count of the work done.
    pub fn nearest(&self, rank: u32, radius: f32, tag: Option<Tag>, hits: &mut Hits) -> usize {
        let mut work = 0;
        for reach in self.widening(rank, radius, tag) {
            work += self.nearest_few(rank, reach, tag, 1, hits);
            if !hits.ranks().is_empty() {
                break;
            }
        }
        work
    }

    /// Adds up the `others` that lie within `fov` radians, centred on the heading.
    #[inline]
    pub fn flock(&self, rank: u32, others: &[u32], radius: f32, fov: f32) -> Flock {
        let me = self.body(rank);
        let edge_of_view = edge_of_view(fov);
        let fade = 1.0 / radius.max(1e-20);
        let mut sum = Flock::default();
        // Sum in the order given: float addition is not associative, and replays must match.
        for &other in others {
            let other = self.body(other);
            let offset = other.position - me.position;
            let distance = offset.length();
            if edge_of_view >= -1.0 && offset.dot(me.heading) < edge_of_view * distance {
                continue;
            }
            sum.count += 1;
            sum.centre += offset;
            sum.velocity += other.velocity;
            sum.push += if distance > SAME_SPOT {
                offset * (fade - 1.0 / distance)
            } else {
                parting(me.id, other.id, self.space)
            };
        }
        let mean = 1.0 / sum.count.max(1) as f32;
        Flock { centre: me.position + sum.centre * mean, velocity: sum.velocity * mean, ..sum }
    }
}

/// The radii that a step asked about, which set the next step's cell size.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Radii {
    pub count: u64,
    /// A float's bits are close to its logarithm, and add up exactly in any order.
    pub bits: u64,
}

impl Radii {
    /// These are the smallest and the largest radius that count, in metres.
    const RANGE: [f32; 2] = [0.25, 1e3];

    #[inline]
    pub fn note(&mut self, radius: f32, times: u64) {
        let bits = radius.clamp(Self::RANGE[0], Self::RANGE[1]).to_bits();
        self.add(Self { count: times, bits: times * u64::from(bits) });
    }

    /// `other` may come from a recording, and so be anything.
    #[inline]
    pub fn add(&mut self, other: Self) {
        self.count = self.count.wrapping_add(other.count);
        self.bits = self.bits.wrapping_add(other.bits);
    }

    /// Returns roughly their geometric mean.
    pub fn typical(&self) -> Option<f32> {
        let [least, most] = Self::RANGE.map(f32::to_bits);
        self.bits.checked_div(self.count).map(|bits| f32::from_bits((bits as u32).clamp(least, most)))
    }
}
