//! Who has a tag: the agents of some behaviours, except where an agent's own tags say otherwise.

use rustc_hash::FxHashMap;

use super::spots::TaggedSpots;

/// The behaviours that have one tag.
#[derive(Clone, Debug, Default)]
pub(crate) struct Carriers {
    by_behaviour: Vec<bool>,
    /// The behaviours that are `true` above.
    listed: Vec<u32>,
}

impl Carriers {
    pub fn add(&mut self, behaviour: u32) {
        if !self.includes(behaviour) {
            self.by_behaviour.resize(self.by_behaviour.len().max(behaviour as usize + 1), false);
            self.by_behaviour[behaviour as usize] = true;
            self.listed.push(behaviour);
        }
    }

    #[inline]
    pub fn includes(&self, behaviour: u32) -> bool {
        self.by_behaviour.get(behaviour as usize) == Some(&true)
    }
}

/// The key is the tag's name.
pub(crate) type BehaviourTags = FxHashMap<Box<[u8]>, Carriers>;

/// The agents that differ from their behaviours in one tag, by rank.
#[derive(Debug, Default)]
pub(crate) struct Exceptions {
    pub added: Vec<u32>,
    pub removed: Vec<u32>,
}

static NO_BEHAVIOUR: Carriers = Carriers { by_behaviour: Vec::new(), listed: Vec::new() };
static NO_EXCEPTION: Exceptions = Exceptions { added: Vec::new(), removed: Vec::new() };

/// It tells a tag from others in the same step. The default stands for no tag.
pub(crate) type TagIdentity = [usize; 3];

/// A tag, as it stands in this step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tag<'a> {
    carriers: &'a Carriers,
    exceptions: &'a Exceptions,
    /// These are in no grid, and `includes` knows nothing of their own tags.
    pub spots: Option<&'a TaggedSpots>,
}

impl<'a> Tag<'a> {
    #[inline]
    pub(crate) fn new(carriers: Option<&'a Carriers>, exceptions: Option<&'a Exceptions>) -> Self {
        Self {
            carriers: carriers.unwrap_or(&NO_BEHAVIOUR),
            exceptions: exceptions.unwrap_or(&NO_EXCEPTION),
            spots: None,
        }
    }

    /// No behaviour has it, and no agent has been given it.
    pub fn is_unknown(self) -> bool {
        self.carriers.listed.is_empty() && self.exceptions.added.is_empty() && self.spots.is_none()
    }

    #[inline]
    pub fn identity(self) -> TagIdentity {
        let spots = self.spots.map_or(0, |spots| std::ptr::from_ref(spots).addr());
        [std::ptr::from_ref(self.carriers).addr(), std::ptr::from_ref(self.exceptions).addr(), spots]
    }

    #[inline]
    pub fn includes(self, rank: u32, behaviour: u32) -> bool {
        if self.carriers.includes(behaviour) {
            self.exceptions.removed.binary_search(&rank).is_err()
        } else {
            self.exceptions.added.binary_search(&rank).is_ok()
        }
    }

    pub(crate) fn behaviours(self) -> &'a [u32] {
        &self.carriers.listed
    }

    pub(crate) fn exceptions(self) -> &'a Exceptions {
        self.exceptions
    }
}
