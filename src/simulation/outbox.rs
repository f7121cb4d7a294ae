use std::collections::VecDeque;

use crate::agents::Agents;
use crate::mind::Event;

/// Printed lines let through in a burst, and in each simulated second after it.
const PRINTS: f64 = 60.0;

struct Queued {
    /// The step that it came in, or came before.
    step: u64,
    /// A call of the game's raised it, before that step began.
    is_between_steps: bool,
    event: Event,
}

/// Events on their way to the host.
pub(super) struct Outbox {
    queue: VecDeque<Queued>,
    step: u64,
    /// These are the events of the step under way.
    pub(super) pending: Vec<Event>,
    capacity: usize,
    print_allowance: f64,
    /// These are copies for the inspector, which must not take the game's.
    tap: Option<Vec<Event>>,
}

impl Outbox {
    pub(super) fn new(capacity: usize) -> Self {
        let (queue, pending) = Default::default();
        Self { queue, step: 0, pending, capacity, print_allowance: PRINTS, tap: None }
    }

    /// Posts an event that is raised between two steps.
    pub(super) fn post(&mut self, event: Event) {
        self.enqueue(event, true);
    }

    fn enqueue(&mut self, event: Event, is_between_steps: bool) {
        self.tap.iter_mut().for_each(|tap| tap.push(event.clone()));
        if let Event::Printed { .. } = event {
            if self.print_allowance < 1.0 {
                return;
            }
            self.print_allowance -= 1.0;
        }
        self.queue.push_back(Queued { step: self.step, is_between_steps, event });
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
        pending.drain(..).for_each(|event| self.enqueue(event, false));
        self.pending = pending;
        self.step += 1;
        self.print_allowance = PRINTS.min(self.print_allowance + PRINTS * dt);
    }

    /// Drops the events that have not happened in a world of `agents` that has taken `step` steps. A world that
    /// has taken more than this one has a past of its own.
    pub(super) fn go_back_to(&mut self, step: u64, agents: &Agents) {
        let is_our_past = step <= self.step;
        let has_happened = |queued: &Queued| match queued.event {
            Event::Printed { agent: None, .. } => true,
            // The game may have taken the body off its link before the snapshot, or after it.
            Event::LinkLeft { agent, .. } if queued.is_between_steps && queued.step == step => {
                is_our_past && agents.get(agent).is_none_or(|agent| agent.transit().is_none())
            }
            _ => queued.event.is_about_files() || (is_our_past && queued.step < step),
        };
        self.queue.retain(has_happened);
        self.step = step;
    }

    /// Drops the events of steps that a seek has only passed through.
    pub(super) fn drop_all_but_files(&mut self) {
        self.queue.retain(|queued| queued.event.is_about_files());
        self.tap.iter_mut().for_each(|tap| tap.retain(Event::is_about_files));
    }

    pub(super) fn tap(&mut self) -> Vec<Event> {
        self.tap
            .replace(Vec::new())
            .unwrap_or_else(|| self.queue.iter().map(|queued| queued.event.clone()).collect())
    }

    pub(super) fn take(&mut self) -> impl Iterator<Item = Event> + use<> {
        std::mem::take(&mut self.queue).into_iter().map(|queued| queued.event)
    }
}
