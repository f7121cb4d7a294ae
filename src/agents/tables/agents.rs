use glam::Vec3;

use super::agent::{Agent, Rows};
use super::agent_mut::AgentMut;
use super::body_mut::BodyMut;
use super::body_tables::{BodyBatch, BodyRow};
use super::details::Details;
use super::reordering::Reordering;
use super::rows::Steady;
use crate::agents::{AgentId, AvoidanceState, Manoeuvre, Pace, Record, Spots, Target};
use crate::lanes::Workers;

/// An agent that has been removed has this in place of a rank.
const GONE: u32 = u32::MAX;
/// The gaps that removed agents leave are closed once they are one index in this many. Each removal then
/// costs at most this many moves.
const INDICES_FOR_EACH_GAP: usize = 8;
/// The details grow by one in this many. They are large, so doubling would waste a fifth of all memory.
const DETAILS_FOR_EACH_SPARE: usize = 8;
/// One thread reorders fewer rows than this sooner than another could be woken.
const LEAST_ROWS_TO_SHARE: usize = 4096;

/// This holds every agent. An id leads to an index, and an index to a rank, so rows are free to move.
///
/// Ranks and indices hold from the start of a step until an agent is added, removed, or changed by its id.
///
/// The rows are in three parts: those that are awake in this step, those that are asleep, and those that are also parked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Agents {
    rows: Rows,
    /// These two are by index, and so in order of id.
    ids: Vec<AgentId>,
    ranks: Vec<u32>,
    awake: usize,
    parked: usize,
    /// Other agents have come to these ranks among the parked, since they were last asked for.
    newly_parked: Vec<u32>,
    /// It has the parked agents that have no script, which are all spots.
    spots: Spots,
    pub next_id: u64,
    /// It counts the living agents that scripts spawned.
    pub offspring: usize,
}

/// These find agents.
impl Agents {
    #[inline]
    pub fn count(&self) -> usize {
        self.rows.bodies.summary.len()
    }

    #[inline]
    pub fn awake_count(&self) -> usize {
        self.awake
    }

    #[inline]
    pub fn unparked_count(&self) -> usize {
        self.count() - self.parked
    }

    /// They come in order of id.
    pub fn living(&self) -> impl Iterator<Item = Agent<'_>> + Clone {
        self.ranks.iter().filter(|&&rank| rank != GONE).map(|&rank| self.at(rank))
    }

    /// They come in order of rank, which is the quickest.
    #[inline]
    pub fn ranked(&self) -> impl Iterator<Item = Agent<'_>> {
        (0..self.count() as u32).map(|rank| self.at(rank))
    }

    /// Returns those that take part in this step, in order of rank.
    #[inline]
    pub fn awake(&self) -> impl Iterator<Item = Agent<'_>> {
        (0..self.awake as u32).map(|rank| self.at(rank))
    }

    /// Returns those of them that are `wanted`, in order of id. That test should read only the body tables.
    pub fn awake_by_id<'a>(&'a self, wanted: impl Fn(Agent<'a>) -> bool) -> impl Iterator<Item = Agent<'a>> {
        let mut indices: Vec<_> =
            self.awake().filter(|&it| wanted(it)).map(|it| it.summary().index).collect();
        indices.sort_unstable();
        indices.into_iter().map(|index| self.at(self.rank_at_index(index)))
    }

    /// They come in order of rank.
    #[inline]
    pub fn unparked(&self) -> impl Iterator<Item = Agent<'_>> + Clone {
        (0..self.first_parked()).map(|rank| self.at(rank))
    }

    #[inline(always)]
    pub fn at(&self, rank: u32) -> Agent<'_> {
        Agent { rows: &self.rows, rank: rank as usize }
    }

    #[inline]
    pub fn rank_at_index(&self, index: u32) -> u32 {
        self.ranks[index as usize]
    }

    pub fn rank_of(&self, id: AgentId) -> Option<u32> {
        // Ids rise by at least one, so the gaps bound the search. With no gaps there is none.
        let latest = id.0.checked_sub(self.ids.first()?.0)?.min(self.ids.len() as u64 - 1) as usize;
        let earliest = (self.ids.len() as u64).saturating_sub(self.next_id.checked_sub(id.0)?) as usize;
        let found = self.ids.get(earliest..=latest)?.binary_search(&id).ok()?;
        Some(self.ranks[earliest + found]).filter(|&rank| rank != GONE)
    }

    pub fn get(&self, id: AgentId) -> Option<Agent<'_>> {
        self.rank_of(id).map(|rank| self.at(rank))
    }

    /// Returns where a route to `goal` should end. If that is the place of a `target` that is on a link, it is the
    /// link's end.
    #[inline]
    pub fn destination(&self, goal: Vec3, target: Option<Target>) -> Vec3 {
        let Some(Target::Agent(id)) = target else { return goal };
        let quarry = self.get(id).filter(|quarry| quarry.position().truncate() == goal.truncate());
        quarry.and_then(Agent::transit).map_or(goal, |transit| transit.to)
    }

    pub fn position_of(&self, target: Target) -> Option<Vec3> {
        match target {
            Target::Point(point) => Some(point),
            Target::Agent(id) => self.get(id).map(Agent::position),
        }
    }
}

/// These change agents.
impl Agents {
    #[inline]
    pub fn at_mut(&mut self, rank: u32) -> AgentMut<'_> {
        let rank = rank as usize;
        let details = &mut self.rows.details[self.rows.bodies.summary[rank].index as usize];
        AgentMut { bodies: &mut self.rows.bodies, rank, details }
    }

    pub fn get_mut(&mut self, id: AgentId) -> Option<AgentMut<'_>> {
        self.rank_of(id).map(|rank| self.unpark(rank)).map(|rank| self.at_mut(rank))
    }

    pub fn for_each_mut(&mut self, mut change: impl FnMut(&mut AgentMut)) {
        self.unpark_all();
        (0..self.count() as u32).for_each(|rank| change(&mut self.at_mut(rank)));
    }

    #[inline]
    pub fn record_mut(&mut self, rank: u32) -> &mut Record {
        self.set_steady(rank, Steady::default());
        &mut self.rows.details[self.rows.bodies.summary[rank as usize].index as usize].record
    }

    #[inline(always)]
    pub fn body_mut(&mut self, rank: u32) -> BodyMut<'_> {
        let details = &self.rows.details[self.rows.bodies.summary[rank as usize].index as usize];
        self.rows.bodies.body_mut(rank as usize, details)
    }

    #[inline]
    pub fn set_steady(&mut self, rank: u32, steady: Steady) {
        self.rows.bodies.intent[rank as usize].steady = steady;
    }

    /// Has every agent's stack run again.
    pub fn unsteady_all(&mut self) {
        self.rows.bodies.intent[..self.awake].iter_mut().for_each(|intent| intent.steady = Steady::default());
    }

    /// Returns the crowd states of the awake, by rank.
    pub fn avoidance_mut(&mut self) -> &mut [AvoidanceState] {
        &mut self.rows.bodies.avoidance[..self.awake]
    }

    #[inline]
    pub fn set_manoeuvre(&mut self, rank: u32, manoeuvre: Manoeuvre) {
        let rare = &mut self.rows.bodies.rare[rank as usize];
        if rare.get().map_or(manoeuvre != Manoeuvre::NONE, |rare| rare.manoeuvre != manoeuvre) {
            rare.change(|rare| rare.manoeuvre = manoeuvre);
        }
    }

    /// These are the awake, in order of rank. Each but the last has `size` bodies.
    pub fn body_batches(&mut self, size: usize) -> impl ExactSizeIterator<Item = BodyBatch<'_>> + Send {
        self.rows.bodies.batches((size, self.awake), &self.rows.details)
    }

    /// Gives each agent that is not parked a new rank. `sources` has the old rank for each new one, and the first so many
    /// are `awake`.
    pub fn reorder(&mut self, sources: &[u32], awake: usize, workers: &Workers) {
        let reordering = Reordering::new(sources);
        self.awake = awake;
        let alone = Workers::default();
        self.rows
            .bodies
            .reorder(&reordering, if sources.len() < LEAST_ROWS_TO_SHARE { &alone } else { workers });
        reordering
            .changed()
            .for_each(|rank| self.ranks[self.rows.bodies.summary[rank].index as usize] = rank as u32);
    }
}

/// These park agents, which must be asleep or be spots. Nothing may change a parked one.
impl Agents {
    fn first_parked(&self) -> u32 {
        self.unparked_count() as u32
    }

    fn swap(&mut self, ranks: [u32; 2]) {
        self.rows.bodies.swap(ranks[0] as usize, ranks[1] as usize);
        for rank in ranks {
            self.ranks[self.rows.bodies.summary[rank as usize].index as usize] = rank;
            self.newly_parked.extend((rank >= self.first_parked()).then_some(rank));
        }
    }

    /// The last agent that is not parked takes its rank.
    pub fn park(&mut self, rank: u32) {
        let agent = Agent { rows: &self.rows, rank: rank as usize };
        if !agent.is_scripted() {
            self.spots.insert(agent.id(), agent.position(), agent.access());
        }
        self.parked += 1;
        self.swap([rank, self.first_parked()]);
    }

    /// Returns its new rank.
    fn unpark(&mut self, rank: u32) -> u32 {
        let first = self.first_parked();
        if rank >= first {
            let agent = Agent { rows: &self.rows, rank: rank as usize };
            if !agent.is_scripted() {
                self.spots.remove(agent.id(), agent.position(), agent.access());
            }
            self.parked -= 1;
            self.swap([rank, first]);
        }
        rank.min(first)
    }

    pub fn unpark_unless(&mut self, can_stay: impl Fn(Agent) -> bool) {
        for rank in self.first_parked()..self.count() as u32 {
            if !can_stay(self.at(rank)) {
                self.unpark(rank);
            }
        }
    }

    fn unpark_all(&mut self) {
        (self.parked, self.spots) = Default::default();
    }

    /// Call it when these agents come to another simulation, or another time, which knows nothing of the parked.
    pub fn unpark_sleepers(&mut self) {
        self.unpark_unless(|agent| !agent.is_scripted());
        self.newly_parked = (self.first_parked()..self.count() as u32).collect();
    }

    #[inline]
    pub fn spots(&self) -> &Spots {
        &self.spots
    }

    /// Some of these may no longer be anyone's rank.
    pub fn take_newly_parked(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.newly_parked)
    }

    /// Gives an agent a turn in the next step, if it is there.
    #[inline]
    pub fn wake(&mut self, id: AgentId) {
        if self.get(id).is_some_and(|agent| agent.motion().pace != Pace::Near) {
            self.get_mut(id).iter_mut().for_each(|agent| agent.body().wake());
        }
    }
}

/// These add and remove agents.
impl Agents {
    pub fn add(&mut self, position: Vec3) -> AgentMut<'_> {
        let rank = self.insert(Details::new(AgentId(self.next_id)), BodyRow::at(position));
        self.next_id += 1;
        self.at_mut(rank)
    }

    /// Its id must be higher than any that is here. Returns its rank.
    pub fn insert(&mut self, details: Details, body: BodyRow) -> u32 {
        if self.rows.details.len() == self.rows.details.capacity() {
            self.rows.details.reserve_exact(1 + self.rows.details.len() / DETAILS_FOR_EACH_SPARE);
        }
        let rank = self.count() as u32;
        self.rows.bodies.push(body, &details, self.ids.len() as u32);
        self.offspring += usize::from(details.is_offspring);
        self.ids.push(details.id);
        self.ranks.push(rank);
        self.rows.details.push(details);
        let place = rank - self.parked as u32;
        if place != rank {
            self.swap([place, rank]);
        }
        place
    }

    /// Undoes the last `add`, so that its id is given out next.
    pub fn take_back(&mut self) {
        if let Some(&id) = self.ids.last() {
            self.remove_row(self.ranks[self.ids.len() - 1]);
            self.next_id = id.0;
            self.ids.pop();
            self.ranks.pop();
            self.rows.details.pop();
        }
    }

    fn remove_row(&mut self, rank: u32) {
        let (rank, last) = (self.unpark(rank), self.count() as u32 - 1);
        // It goes to the end by way of the last place before the parked, so that those stay together.
        let before_parked = self.first_parked() - 1;
        self.swap([rank, before_parked]);
        self.swap([before_parked, last]);
        self.newly_parked.extend((self.parked > 0).then_some(before_parked));
        self.rows.bodies.pop();
        self.awake = self.awake.min(self.count());
    }

    pub fn remove(&mut self, id: AgentId) -> Option<()> {
        let rank = self.rank_of(id)?;
        let index = self.rows.bodies.summary[rank as usize].index as usize;
        self.remove_row(rank);
        self.ranks[index] = GONE;
        let removed = std::mem::replace(&mut self.rows.details[index], Details::new(id));
        self.offspring -= usize::from(removed.is_offspring);
        if (self.ids.len() - self.count()) * INDICES_FOR_EACH_GAP > self.ids.len() {
            self.close_gaps();
        }
        Some(())
    }

    fn close_gaps(&mut self) {
        let mut ranks = self.ranks.iter();
        self.rows.details.retain(|_| ranks.next() != Some(&GONE));
        self.ranks.retain(|&rank| rank != GONE);
        self.ids.clear();
        self.ids.extend(self.rows.details.iter().map(|details| details.id));
        for (&rank, index) in self.ranks.iter().zip(0..) {
            self.rows.bodies.summary[rank as usize].index = index;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn each_id_keeps_its_own_rows_through_any_spawns_removals_and_reorderings() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut agents = Agents::default();
        let mut speeds = BTreeMap::new();
        for round in 0..3000 {
            let any = AgentId(random.u64(..=agents.next_id));
            match random.u8(..11) {
                0..3 => {
                    let mut agent = agents.add(Vec3::X * speeds.len() as f32);
                    let mark = Vec3::splat(agent.id.0 as f32 + 1.0);
                    agent.body().place(mark);
                    agent.body().push(mark);
                    speeds.insert(agent.id, agent.vehicle.max_speed);
                }
                3..7 => assert_eq!(agents.remove(any).is_some(), speeds.remove(&any).is_some()),
                7 => {
                    drop(agents.add(Vec3::ZERO));
                    agents.take_back();
                }
                8 => {
                    agents.get_mut(any).into_iter().for_each(|mut it| it.vehicle.max_speed = round as f32);
                    speeds.entry(any).and_modify(|speed| *speed = round as f32);
                }
                9 if agents.unparked_count() > 0 => agents.park(random.u32(..agents.unparked_count() as u32)),
                _ => {
                    let mut sources: Vec<_> = (0..agents.unparked_count() as u32).collect();
                    random.shuffle(&mut sources);
                    agents.reorder(&sources, 0, &Workers::default());
                }
            }
            assert!(agents.living().map(Agent::id).eq(speeds.keys().copied()), "{round}");
            for (&id, &speed) in &speeds {
                let (agent, mark) = (agents.get(id).unwrap(), Vec3::splat(id.0 as f32 + 1.0));
                assert_eq!((agent.details().id, agent.limits().max_speed), (id, speed), "{round}");
                assert_eq!([agent.position(), agent.whole_velocity()], [mark; 2], "{round}");
            }
        }
    }
}
