use std::collections::VecDeque;

use crate::mind::Event;

/// Printed lines let through in a burst, and in each simulated second after it.
const PRINTS: f64 = 60.0;

/// Events on their way to the host.
pub(super) struct Outbox {
    /// Each with the step that it came in, or came before.
    queue: VecDeque<(u64, Event)>,
    step: u64,
    /// Those of the step under way.
    pub(super) pending: Vec<Event>,
    capacity: usize,
    print_allowance: f64,
    /// Copies for the inspector, which must not take the game's.
    tap: Option<Vec<Event>>,
}

impl Outbox {
    pub(super) fn new(capacity: usize) -> Self {
        let (queue, pending) = Default::default();
        Self { queue, step: 0, pending, capacity, print_allowance: PRINTS, tap: None }
    }

    pub(super) fn post(&mut self, event: Event) {
        self.tap.iter_mut().for_each(|tap| tap.push(event.clone()));
        if let Event::Printed { .. } = event {
            if self.print_allowance < 1.0 {
                return;
            }
            self.print_allowance -= 1.0;
        }
        self.queue.push_back((self.step, event));
        if self.queue.len() > self.capacity {
            self.queue.pop_front();
        }
    }

    /// Posts what files printed as they loaded.
    pub(super) fn post_printed(&mut self, lines: &mut Vec<String>) {
        lines.drain(..).for_each(|text| self.post(Event::Printed { agent: None, text }));
    }

    /// Posts the step's events in order of agent. A birth counts as its parent's, so that a game
    /// hears of it before it hears that the parent has gone.
    pub(super) fn end_step(&mut self, dt: f64) {
        let mut pending = std::mem::take(&mut self.pending);
        pending.sort_by_key(|event| match event {
            Event::Spawned { parent, .. } => Some(*parent),
            _ => event.agent(),
        });
        pending.drain(..).for_each(|event| self.post(event));
        self.pending = pending;
        self.step += 1;
        self.print_allowance = PRINTS.min(self.print_allowance + PRINTS * dt);
    }

    /// Drops the events that have not happened in a world that has taken `step` steps. A world that has taken
    /// more than this one has a past of its own.
    pub(super) fn go_back_to(&mut self, step: u64) {
        let undone_from = if step <= self.step { step } else { 0 };
        let is_loading = |event: &Event| matches!(event, Event::Printed { agent: None, .. });
        self.queue.retain(|(step, event)| *step < undone_from || event.is_about_files() || is_loading(event));
        self.step = step;
    }

    pub(super) fn tap(&mut self) -> Vec<Event> {
        self.tap
            .replace(Vec::new())
            .unwrap_or_else(|| self.queue.iter().map(|(_, event)| event.clone()).collect())
    }

    pub(super) fn take(&mut self) -> impl Iterator<Item = Event> + use<> {
        std::mem::take(&mut self.queue).into_iter().map(|(_, event)| event)
    }
}
