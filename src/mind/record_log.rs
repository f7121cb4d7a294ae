//! What a batch has written to its agents' records.
//!
//! Most writes give a new value to a key that exists. Those are logged, and copy nothing. Adding or removing a key
//! moves the others, so that makes a draft of the whole record.

use super::drafts::Drafts;
use crate::agents::{Agents, Record, Scope, Value};
use crate::lanes::{LANES, Mask};

#[derive(Debug)]
struct Write {
    lane: u8,
    /// This is the key's position in the record.
    position: u32,
    /// This is the place in the log of the lane's write before this one.
    earlier: Option<u32>,
    value: Value,
}

#[derive(Debug, Default)]
pub(crate) struct RecordLog {
    /// There is at most one for each key of each lane.
    writes: Vec<Write>,
    /// These lanes have writes and no draft.
    written: Mask,
    /// It has the place in the log of each such lane's last write.
    latest: Vec<u32>,
    drafts: Drafts<Record>,
}

/// A record as it will be once the log is committed.
#[derive(Clone, Copy)]
pub(crate) struct RecordView<'a> {
    record: &'a Record,
    writes: &'a [Write],
    latest: Option<u32>,
}

impl<'a> From<&'a Record> for RecordView<'a> {
    #[inline(always)]
    fn from(record: &'a Record) -> Self {
        Self { record, writes: &[], latest: None }
    }
}

impl<'a> RecordView<'a> {
    /// It counts the keys in every scope.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.record.len()
    }

    #[inline(always)]
    pub fn get(self, scope: Scope, key: &[u8]) -> Option<&'a Value> {
        self.record.find(scope, key).map(|position| self.value_at(position))
    }

    pub fn iter(self, scope: Scope) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let slots = self.record.slots().iter().enumerate().filter(move |(_, slot)| slot.scope == scope);
        slots.map(move |(position, slot)| (slot.key.as_str(), self.value_at(position)))
    }

    pub fn scopes(self) -> impl Iterator<Item = Scope> {
        self.record.slots().iter().map(|slot| slot.scope)
    }

    #[inline(always)]
    fn value_at(self, position: usize) -> &'a Value {
        self.write_to(position)
            .map_or(&self.record.slots()[position].value, |place| &self.writes[place].value)
    }

    #[inline(always)]
    fn write_to(self, position: usize) -> Option<usize> {
        let places = std::iter::successors(self.latest, |&place| self.writes[place as usize].earlier);
        places.map(|place| place as usize).find(|&place| self.writes[place].position as usize == position)
    }
}

/// In each method, `original` is the lane's record as the pass began.
impl RecordLog {
    pub(super) fn clear(&mut self) {
        self.writes.clear();
        self.written = Mask::NONE;
        self.drafts.clear();
    }

    /// Returns the lanes that may have gained or lost a key.
    pub fn drafted(&self) -> Mask {
        self.drafts.lanes()
    }

    #[inline(always)]
    pub(super) fn view<'a>(&'a self, lane: usize, original: &'a Record) -> RecordView<'a> {
        RecordView {
            record: self.drafts.get(lane).unwrap_or(original),
            writes: &self.writes,
            latest: self.latest_of(lane),
        }
    }

    /// `None` removes the key. Returns whether the key is new.
    #[inline(always)]
    pub(super) fn set(
        &mut self,
        lane: usize,
        original: &Record,
        scope: Scope,
        key: &str,
        value: Option<Value>,
    ) -> bool {
        if self.drafts.get(lane).is_some() {
            return self.draft(lane, original).set(scope, key, value);
        }
        match (original.find(scope, key.as_bytes()), value) {
            (None, None) => {}
            (Some(position), Some(value)) => match self.view(lane, original).write_to(position) {
                Some(place) => self.writes[place].value = value,
                None => self.append(Write {
                    lane: lane as u8,
                    position: position as u32,
                    earlier: self.latest_of(lane),
                    value,
                }),
            },
            (_, value) => return self.draft(lane, original).set(scope, key, value),
        }
        false
    }

    /// Returns a copy of the lane's record, with its writes so far, which takes any change.
    pub(super) fn draft(&mut self, lane: usize, original: &Record) -> &mut Record {
        let mut next = self.latest_of(lane);
        self.written.remove(lane);
        let draft = self.drafts.get_or_copy(lane, original);
        while let Some(write) = next.map(|place| &self.writes[place as usize]) {
            *draft.value_at_mut(write.position as usize) = write.value.clone();
            next = write.earlier;
        }
        draft
    }

    /// `first_rank` is that of lane 0.
    pub fn commit(&mut self, agents: &mut Agents, first_rank: u32) {
        for write in self.writes.drain(..).filter(|write| self.written.contains(write.lane.into())) {
            *agents.record_mut(first_rank + u32::from(write.lane)).value_at_mut(write.position as usize) =
                write.value;
        }
        for (lane, draft) in self.drafts.iter_mut() {
            std::mem::swap(agents.record_mut(first_rank + lane), draft);
        }
        self.clear();
    }

    #[inline(always)]
    fn latest_of(&self, lane: usize) -> Option<u32> {
        self.written.contains(lane).then(|| self.latest[lane])
    }

    #[inline(always)]
    fn append(&mut self, write: Write) {
        let lane = usize::from(write.lane);
        if self.latest.is_empty() {
            self.latest = vec![0; LANES];
        }
        self.latest[lane] = self.writes.len() as u32;
        self.written.insert(lane);
        self.writes.push(write);
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn logged_writes_read_and_commit_as_direct_ones_do() {
        let (mut random, mut log) = (fastrand::Rng::with_seed(1), RecordLog::default());
        let mut agents = Agents::default();
        let mut direct = [(); 3].map(|()| agents.add(Vec3::ZERO).record.clone());
        for pass in 0..400 {
            for _ in 0..random.usize(..12) {
                let (lane, scope, key) =
                    (random.usize(..3), Scope(random.u32(..2)), ["a", "b", "c"][random.usize(..3)]);
                let value = (random.u8(..8) > 0).then(|| Value::Number(random.f64()));
                let original = agents.at(lane as u32).record();
                assert_eq!(
                    log.set(lane, original, scope, key, value.clone()),
                    direct[lane].set(scope, key, value)
                );
                let view = log.view(lane, original);
                assert!(view.iter(scope).eq(direct[lane].iter(scope)), "{pass}");
                assert_eq!(view.get(scope, b"a"), direct[lane].get(scope, b"a"), "{pass}");
            }
            log.commit(&mut agents, 0);
            assert!(agents.living().map(|agent| agent.record()).eq(&direct), "{pass}");
        }
    }
}
