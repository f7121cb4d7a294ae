use smol_str::SmolStr;

use super::Value;

/// Whose keys these are: an agent's `memory`, or one entry's `own`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scope(pub u32);

impl Scope {
    pub const MEMORY: Self = Self(0);
    /// The wish that an agent keeps between steerings. Like an `own`, it is emptied by a change of state.
    pub const KEPT_WISH: Self = Self(u32::MAX);

    /// Returns one bit of 32, which it may share with other scopes.
    #[inline(always)]
    pub fn bit(self) -> u32 {
        1 << (self.0 % u32::BITS)
    }

    /// Taken from the name, so that an entry finds its keys again after a reload.
    pub fn of_entry(name: &str) -> Self {
        Self((xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32).clamp(1, u32::MAX - 1))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slot {
    pub scope: Scope,
    pub key: SmolStr,
    pub value: Value,
}

/// These are named values. Most agents have a handful, so one list, in order of key, holds every scope.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Record(Vec<Slot>);

impl Clone for Record {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Record {
    pub const fn empty() -> Self {
        Self(Vec::new())
    }

    pub fn from_slots(slots: Vec<Slot>) -> Self {
        Self(slots)
    }

    pub fn slots(&self) -> &[Slot] {
        &self.0
    }

    #[inline]
    pub fn value_at_mut(&mut self, position: usize) -> &mut Value {
        &mut self.0[position].value
    }

    /// Returns the key's position among the [`slots`](Self::slots).
    #[inline(always)]
    pub fn find(&self, scope: Scope, key: &[u8]) -> Option<usize> {
        // Keys are short, so a call to compare them would cost more than the comparison.
        let is_key =
            |own: &[u8]| own.len() == key.len() && own.iter().zip(key).all(|(own, byte)| own == byte);
        self.0.iter().position(|slot| slot.scope == scope && is_key(slot.key.as_bytes()))
    }

    pub fn get(&self, scope: Scope, key: &[u8]) -> Option<&Value> {
        self.find(scope, key).map(|at| &self.0[at].value)
    }

    /// `None` removes the key. Returns whether the key is new.
    pub fn set(&mut self, scope: Scope, key: &str, value: Option<Value>) -> bool {
        match (self.find(scope, key.as_bytes()), value) {
            (Some(at), Some(value)) => self.0[at].value = value,
            (Some(at), None) => drop(self.0.remove(at)),
            (None, Some(value)) => {
                let at = self.0.partition_point(|slot| slot.key.as_str() < key);
                self.0.reserve_exact(1);
                self.0.insert(at, Slot { scope, key: key.into(), value });
                return true;
            }
            (None, None) => {}
        }
        false
    }

    pub fn iter(&self, scope: Scope) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().filter(move |slot| slot.scope == scope).map(|slot| (slot.key.as_str(), &slot.value))
    }

    /// Returns keys in every scope.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Returns whether one scope is within the limits on keys and bytes.
    pub fn check(&self, scope: Scope, most_keys: usize, most_bytes: usize) -> Result<(), String> {
        if self.iter(scope).count() > most_keys {
            Err(format!("a record may hold at most {most_keys} keys"))
        } else if self.iter(scope).map(|(key, value)| key.len() + value.bulk()).sum::<usize>() > most_bytes {
            Err(format!("a record may hold at most {most_bytes} bytes"))
        } else {
            Ok(())
        }
    }

    /// Sets a key of `memory`, or leaves the record as it was.
    pub fn set_within(
        &mut self,
        key: &str,
        value: Option<Value>,
        most_keys: usize,
        most_bytes: usize,
    ) -> Result<(), String> {
        let before = self.get(Scope::MEMORY, key.as_bytes()).cloned();
        self.set(Scope::MEMORY, key, value);
        self.check(Scope::MEMORY, most_keys, most_bytes)
            .inspect_err(|_| _ = self.set(Scope::MEMORY, key, before))
    }

    pub fn keep_scopes(&mut self, is_kept: impl Fn(Scope) -> bool) {
        self.0.retain(|slot| is_kept(slot.scope));
    }
}
