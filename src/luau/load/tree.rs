//! Gathers a brain's states as they are read, and then follows the names that link them.

use std::collections::{BTreeMap, HashMap};

use crate::luau::source::Writing;
use crate::pack::{Diagnostic, Diagnostics, Name, Place, suggestion};
use crate::program::{Brain, Choice, Ending, EntryDefinition, Function, StateDefinition};

const MOST_STATES: usize = 4096;

/// What a state says of others.
pub(super) struct Links {
    pub start: Option<Name>,
    pub next: Option<Name>,
    pub otherwise: Option<Name>,
    /// The key that lists its children.
    pub list: Option<&'static str>,
    pub writing: Writing,
}

#[derive(Default)]
pub(super) struct Tree {
    states: Vec<StateDefinition>,
    links: HashMap<u32, Links>,
    /// Each state's index, and where it is named.
    by_name: HashMap<String, (u32, Place)>,
    /// Patches have removed these states, each at this place.
    removed: BTreeMap<String, Place>,
    /// The brain has listed no states, and so has just the one that it is given.
    pub has_only_main: bool,
    /// A part has an error, which has been reported.
    pub is_broken: bool,
}

impl Tree {
    pub fn add_root(&mut self, links: Links) -> u32 {
        self.states.push(StateDefinition { name: Brain::ONLY_STATE.into(), ..StateDefinition::default() });
        self.set_links(0, links);
        0
    }

    pub fn add(&mut self, parent: u32, Name { key, place, .. }: Name) -> Result<u32, Diagnostic> {
        if let Some((_, first)) = self.by_name.get(&key) {
            let hint = format!(
                "names are unique in a whole brain, and the other is on line {}",
                first.line_number()
            );
            return Err(place.error(format!("two states are named `{key}`"), hint));
        }
        let index = self.states.len() as u32;
        let name = key.as_str().into();
        self.states.push(StateDefinition { name, parent: Some(parent), ..StateDefinition::default() });
        if self.is_past_its_limit() {
            return Err(place.error(format!("the brain is over the limit of {MOST_STATES} states"), ""));
        }
        self.state(parent).children.push(index);
        self.by_name.insert(key, (index, place));
        Ok(index)
    }

    pub fn is_past_its_limit(&self) -> bool {
        self.states.len() - 1 > MOST_STATES
    }

    pub fn state(&mut self, index: u32) -> &mut StateDefinition {
        &mut self.states[index as usize]
    }

    pub fn set_links(&mut self, index: u32, links: Links) {
        self.links.insert(index, links);
    }

    /// `writing` is where the state is written, in case it has no links yet.
    pub fn links(&mut self, index: u32, writing: &Writing) -> &mut Links {
        self.links.entry(index).or_insert_with(|| Links {
            start: None,
            next: None,
            otherwise: None,
            list: None,
            writing: writing.clone(),
        })
    }

    pub fn index_of(&self, name: &str) -> Option<u32> {
        self.by_name.get(name).map(|&(index, _)| index)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.by_name.keys()
    }

    /// Returns where a patch has removed the state `name`.
    pub fn removal_of(&self, name: &str) -> Option<&Place> {
        self.removed.get(name)
    }

    pub fn removals(&self) -> impl Iterator<Item = (&String, &Place)> {
        self.removed.iter().filter(|(name, _)| !self.by_name.contains_key(*name))
    }

    /// Returns the functions that may name a state.
    pub fn deciders(&self) -> impl Iterator<Item = &Function> {
        self.states
            .iter()
            .flat_map(|state| state.think.iter().chain(state.on.iter().map(|(_, handler)| handler)))
    }

    /// Returns the `steer` that an agent in the state would go by.
    pub fn steer_in(&self, index: u32) -> Option<&EntryDefinition> {
        [index]
            .into_iter()
            .chain(self.ancestors(index))
            .find_map(|state| self.states[state as usize].steer.as_ref())
    }

    /// Takes a state out, with all that is in it. A patch has asked for that at `place`.
    pub fn remove(&mut self, index: u32, place: &Place) {
        let parent = self.state(index).parent.unwrap_or_default();
        self.state(parent).children.retain(|&child| child != index);
        let mut waiting = vec![index];
        while let Some(index) = waiting.pop() {
            let state = &self.states[index as usize];
            self.by_name.remove(&*state.name);
            self.removed.insert(state.name.to_string(), place.clone());
            waiting.extend(&state.children);
        }
    }

    /// Numbers the states afresh, as if the patched brain had been written in one file.
    pub fn renumber(&mut self) {
        let (mut old, mut old_links) = (std::mem::take(&mut self.states), std::mem::take(&mut self.links));
        let (mut waiting, mut old_names) = (vec![(0, None)], std::mem::take(&mut self.by_name));
        while let Some((was, parent)) = waiting.pop() {
            let (mut state, index) = (std::mem::take(&mut old[was as usize]), self.states.len() as u32);
            let links = old_links.remove(&was);
            if links.as_ref().is_none_or(|links| links.list != Some("sequence")) {
                state.children.sort_by_key(|&child| old[child as usize].name.clone());
            }
            waiting.extend(state.children.drain(..).rev().map(|child| (child, Some(index))));
            self.links.extend(links.map(|links| (index, links)));
            if let Some(parent) = parent {
                self.state(parent).children.push(index);
                let named = old_names.remove_entry(&*state.name);
                self.by_name.extend(named.map(|(name, (_, place))| (name, (index, place))));
            }
            self.states.push(StateDefinition { parent, ..state });
        }
    }

    fn ancestors(&self, index: u32) -> impl Iterator<Item = u32> {
        let parent = |&index: &u32| self.states[index as usize].parent;
        std::iter::successors(parent(&index), parent)
    }

    pub fn depth(&self, index: u32) -> usize {
        self.ancestors(index).count()
    }

    /// Returns `None` if any part has an error.
    pub fn link(
        mut self,
        errors: &mut Diagnostics,
        warnings: &mut Diagnostics,
    ) -> Option<Vec<StateDefinition>> {
        // A name that is missing may be that of a state which could not be read.
        if self.is_broken {
            return None;
        }
        for index in 0..self.states.len() as u32 {
            let Some(links) = self.links.remove(&index) else { continue };
            if errors.is_full() || errors.keep(self.link_state(index, &links)).is_none() {
                self.is_broken = true;
            }
            warnings.extend(self.idle_key(index, &links));
        }
        (!self.is_broken).then_some(self.states)
    }

    fn link_state(&mut self, index: u32, links: &Links) -> Result<(), Diagnostic> {
        self.state(index).next =
            links.next.as_ref().map(|next| self.find(next, "to go to next")).transpose()?;
        self.state(index).otherwise =
            links.otherwise.as_ref().map(|name| self.find(name, "to go to otherwise")).transpose()?;
        self.state(index).choice = self.choice(index, links)?;
        let state = &self.states[index as usize];
        if state.score.is_some()
            && state.parent.is_some_and(|it| self.states[it as usize].choice == Choice::Sequence)
        {
            return Err(links
                .writing
                .key("score")
                .error("a state in a `sequence` cannot have a `score`", "use `states`"));
        }
        Ok(())
    }

    fn find(&self, Name { key, place, .. }: &Name, purpose: &str) -> Result<u32, Diagnostic> {
        let missing = || match self.removed.get(key) {
            Some(removal) => removal.error(
                format!("`{key}` is removed here, but {} still names it", place.file_and_line()),
                "change that key too",
            ),
            None => place
                .error(format!("there is no state `{key}` {purpose}"), suggestion(key, self.by_name.keys())),
        };
        self.by_name.get(key).map(|&(index, _)| index).ok_or_else(missing)
    }

    fn choice(&self, index: u32, links: &Links) -> Result<Choice, Diagnostic> {
        let state = &self.states[index as usize];
        let subject = if index == 0 { "the brain".into() } else { format!("`{}`", state.name) };
        let start = links.start.as_ref().map(|start| self.start(index, start, &subject)).transpose()?;
        let has_scores = state.children.iter().any(|&child| self.states[child as usize].score.is_some());
        let place =
            self.by_name.get(&*state.name).filter(|_| index > 0).map_or(&links.writing.place, |(_, it)| it);
        match (links.list, start, &state.children[..]) {
            (None, _, []) => Ok(Choice::Leaf),
            (Some("sequence"), Some(_), _) => Err(links
                .writing
                .key("start")
                .error("a `sequence` starts with its first state", "remove `start`")),
            (Some("sequence"), None, []) => {
                Err(place.error(format!("the `sequence` of {subject} is empty"), ""))
            }
            (Some("sequence"), ..) => Ok(Choice::Sequence),
            _ if has_scores => Ok(Choice::Score { start }),
            (_, Some(start), _) | (_, None, &[start]) => Ok(Choice::Start(start)),
            _ => Err(place.error(
                format!("{subject} needs `start`, naming one of its `states`"),
                "or give each of them a `score`",
            )),
        }
    }

    fn start(&self, parent: u32, start: &Name, subject: &str) -> Result<u32, Diagnostic> {
        let found = self.find(start, "to start in")?;
        if self.ancestors(found).any(|ancestor| ancestor == parent) {
            return Ok(found);
        }
        let children =
            self.states[parent as usize].children.iter().map(|&child| &self.states[child as usize].name);
        let message = format!("{subject} cannot start in `{}`, which is not inside it", start.key);
        Err(start.place.error(message, suggestion(&start.key, children)))
    }

    /// A state with hooks or children may have another way on.
    fn holds_up_a_sequence(&self, index: u32) -> bool {
        let state = &self.states[index as usize];
        let parent = state.parent.map(|parent| &self.states[parent as usize]);
        let has_followers =
            parent.is_some_and(|it| it.choice == Choice::Sequence && it.children.last() != Some(&index));
        let can_end = state.lasts.is_some() || state.done.is_some() || !state.children.is_empty();
        has_followers && !can_end && state.think.is_empty() && state.on.is_empty() && !self.is_broken
    }

    fn idle_key(&self, index: u32, links: &Links) -> Option<Diagnostic> {
        let state = &self.states[index as usize];
        let has_scores = state.score.is_some() || matches!(state.choice, Choice::Score { .. });
        if links.next.is_some()
            && state.lasts.is_none()
            && state.done.is_none()
            && links.list != Some("sequence")
        {
            let message = format!("`{}` never ends, so its `next` is never taken", state.name);
            Some(links.writing.key("next").warning(message, "give it `lasts` or `done`"))
        } else if matches!(state.done, Some(Ending::Arrival))
            && state.children.is_empty()
            && self.steer_in(index).is_none()
        {
            let message = format!("`{}` has no `steer`, so it cannot go anywhere to arrive", state.name);
            Some(links.writing.key("done").warning(message, "give it `steer = \"go_to\"`"))
        } else if self.holds_up_a_sequence(index) {
            let message = format!("`{}` never ends, so the rest of its sequence never runs", state.name);
            Some(links.writing.key("name").warning(message, "give it `lasts` or `done`"))
        } else if state.stickiness.is_some() && !has_scores && !self.is_broken {
            Some(links.writing.key("stickiness").warning("`stickiness` does nothing without scores", ""))
        } else {
            None
        }
    }
}
