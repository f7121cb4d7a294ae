//! Gathers a brain's states as they are read, and then follows the names that link them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::luau::source::Writing;
use crate::pack::{Diagnostic, Diagnostics, Name, Place, suggestion};
use crate::program::{
    Brain, Choice, Ending, EntryDefinition, Function, Graft, QuantityDefinition, StateDefinition, own_name,
    whole_name,
};

const MOST_STATES: usize = 4096;
/// A state's name may have this many bytes, with those of the states whose sub-brains it is in.
const LONGEST_NAME: usize = 4096;
/// A brain that lists no states gives these keys to the one that it has.
const CONDUCT_KEYS: [&str; 3] = ["steer", "enter", "exit"];

/// What a state says of others.
#[derive(Clone)]
pub(super) struct Links {
    pub start: Option<Name>,
    pub next: Option<Name>,
    pub otherwise: Option<Name>,
    /// The key that lists its children.
    pub list: Option<&'static str>,
    pub writing: Writing,
    /// It is a sub-brain's, which has had its own warnings.
    is_grafted: bool,
}

impl Links {
    /// `key` is one of the three that name a state.
    pub fn named(&mut self, key: &str) -> &mut Option<Name> {
        match key {
            "start" => &mut self.start,
            "next" => &mut self.next,
            _ => &mut self.otherwise,
        }
    }
}

#[derive(Clone, Default)]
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
    pub const ROOT: u32 = 0;

    /// `writing` is where the brain is written.
    pub fn new(writing: &Writing) -> Self {
        let root = StateDefinition { name: Brain::ONLY_STATE.into(), ..StateDefinition::default() };
        let mut tree = Self { states: vec![root], ..Self::default() };
        tree.links(Self::ROOT, writing);
        tree
    }

    /// Returns the state that takes a key which is written at the top of a brain or a patch.
    pub fn state_for_key_of_brain(&self, key: &str) -> u32 {
        let main =
            self.index_of(Brain::ONLY_STATE).filter(|_| self.has_only_main && CONDUCT_KEYS.contains(&key));
        main.unwrap_or(Self::ROOT)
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

    /// `writing` is where the state is written, in case it has no links yet.
    pub fn links(&mut self, index: u32, writing: &Writing) -> &mut Links {
        self.links.entry(index).or_insert_with(|| Links {
            start: None,
            next: None,
            otherwise: None,
            list: None,
            writing: writing.clone(),
            is_grafted: false,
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

    /// Copies the states of `inner` into the state `host`, which is written at `writing`. The hooks of that whole brain go
    /// after the state's own. Returns its `stickiness`.
    pub fn graft(
        &mut self,
        host: u32,
        inner: &Self,
        graft: &Arc<Graft>,
        writing: &Writing,
    ) -> Result<Option<QuantityDefinition>, Diagnostic> {
        let rename = |name: &Name| Name { key: whole_name(&graft.state, &name.key), ..name.clone() };
        let mut indices = vec![host];
        for (state, was) in inner.states.iter().zip(0..).skip(1) {
            let name =
                Name { key: whole_name(&graft.state, &state.name), place: writing.key("brain"), value: () };
            if name.key.len() > LONGEST_NAME {
                return Err(name
                    .place
                    .error(format!("a state's name is over the limit of {LONGEST_NAME} bytes"), ""));
            }
            let index = self.add(indices[state.parent.unwrap_or_default() as usize], name)?;
            let StateDefinition { name, parent, .. } = std::mem::take(self.state(index));
            *self.state(index) =
                StateDefinition { name, parent, children: Vec::new(), ..state.grafted(graft) };
            if let Some(links) = inner.links.get(&was) {
                let [start, next, otherwise] =
                    [&links.start, &links.next, &links.otherwise].map(|it| it.as_ref().map(rename));
                self.links.insert(index, Links { start, next, otherwise, is_grafted: true, ..links.clone() });
            }
            indices.push(index);
        }
        let (whole, state) = (inner.states[0].grafted(graft), self.state(host));
        state.enter.extend(whole.enter);
        state.think.extend(whole.think);
        state.on.extend(whole.on);
        state.on.sort_by(|a, b| a.0.cmp(&b.0));
        let (links, of_whole) = (self.links(host, writing), &inner.links[&Self::ROOT]);
        (links.list, links.start) = (of_whole.list, of_whole.start.as_ref().map(rename));
        Ok(whole.stickiness)
    }

    /// Takes a sub-brain's hooks off the state that has had it.
    pub fn remove_sub_brain(&mut self, host: u32) {
        let state = self.state(host);
        let name = state.name.clone();
        let is_own = |hook: &Function| {
            hook.graft
                .as_ref()
                .is_none_or(|graft| graft.state != name && own_name(&name, &graft.state).is_none())
        };
        state.enter.retain(is_own);
        state.think.retain(is_own);
        state.on.retain(|(_, handler)| is_own(handler));
        state.sub_brain = None;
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

    /// Returns the depth of its deepest state.
    pub fn height(&self) -> usize {
        (0..self.states.len() as u32).map(|index| self.depth(index)).max().unwrap_or_default()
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
            warnings.extend(self.idle_key(index, &links).filter(|_| !links.is_grafted));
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
