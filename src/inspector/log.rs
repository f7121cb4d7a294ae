//! Prints, events and warnings. Each kind keeps its own newest, so a flood of one never hides another.

use std::collections::VecDeque;

use serde_json::{Value as Json, json};

use crate::agents::AgentId;
use crate::editing::show_value;
use crate::mind::Event;

/// It keeps this many lines of each kind, and more of those that can still be rewound to.
const KEPT: usize = 500;
const MOST_KEPT: usize = 20_000;
/// The timeline has room for this many marks of each kind.
const MARKS: u64 = 200;
const SHOWN: usize = 100;
/// A line has at most this many characters.
const LONGEST: usize = 500;

#[derive(Clone, Copy)]
enum Kind {
    Print,
    Event,
    Warning,
}

/// Events are many, and are put into words only if they are looked at.
#[derive(Clone)]
enum Content {
    Event(Event),
    Words(String),
}

#[derive(Clone)]
struct Line {
    number: u64,
    /// `None` if it is about the files, and so stays true after a rewind.
    step: Option<u64>,
    kind: Kind,
    content: Content,
}

#[derive(Clone, Default)]
pub(super) struct Log {
    /// There is one queue for each kind of line.
    lines: [VecDeque<Line>; 3],
    count: u64,
    /// Nothing before this can be rewound to.
    pub oldest_step: u64,
    /// The count at the last reload.
    count_at_reload: u64,
}

fn in_words(event: &Event) -> String {
    let located = |fault: &crate::pack::Diagnostic| {
        format!(
            "{}{}: {}",
            fault.file(),
            fault.line().map_or(String::new(), |line| format!(":{line}")),
            fault.message()
        )
    };
    match event {
        Event::Printed { text, .. } => text.clone(),
        Event::Emitted { name, value, .. } => {
            format!(
                "emitted {name}{}",
                value.as_ref().map_or(String::new(), |value| format!(" {}", show_value(value)))
            )
        }
        Event::StateChanged { from, to, .. } => format!("{from} → {to}"),
        Event::Spawned { behaviour, parent, .. } => format!("spawned by agent {parent}, as {behaviour}"),
        Event::Despawned { .. } => "despawned".into(),
        Event::Stalled { .. } => "stalled".into(),
        Event::Unreachable { goal, .. } => format!("has no way to ({:.1}, {:.1})", goal.x, goal.y),
        Event::LinkEntered { link, .. } => format!("entered the link {link}"),
        Event::LinkLeft { link, .. } => format!("left the link {link}"),
        Event::Reloaded => "reloaded".into(),
        Event::ReloadFailed { diagnostics } => {
            format!("not reloaded: {}", diagnostics.first().map(located).unwrap_or_default())
        }
        Event::ScriptError { diagnostic, .. }
        | Event::CueFailed { diagnostic }
        | Event::RecordingFailed { diagnostic } => located(diagnostic),
    }
}

impl Line {
    fn parts(&self) -> (&'static str, Option<AgentId>, String) {
        let (agent, text) = match &self.content {
            Content::Event(event) => (event.agent(), in_words(event)),
            Content::Words(text) => (None, text.clone()),
        };
        (["print", "event", "warning"][self.kind as usize], agent, text.chars().take(LONGEST).collect())
    }

    fn as_json(&self) -> Json {
        let (kind, agent, text) = self.parts();
        json!({ "number": self.number, "step": self.step, "kind": kind, "agent": agent, "text": text })
    }

    /// Each word must be its kind, `#` and its agent's id, or somewhere in its text.
    fn has(&self, words: &str) -> bool {
        let (kind, agent, text) = self.parts();
        let (id, text) = (agent.map(|id| format!("#{id}")), text.to_lowercase());
        words.split_whitespace().all(|word| {
            word.trim_end_matches('s') == kind || id.as_deref() == Some(word) || text.contains(word)
        })
    }
}

impl Log {
    fn add(&mut self, step: Option<u64>, kind: Kind, content: Content) {
        let lines = &mut self.lines[kind as usize];
        let is_old = |line: &Line| line.step.is_none_or(|step| step < self.oldest_step);
        while lines.len() >= MOST_KEPT || (lines.len() >= KEPT && lines.front().is_some_and(is_old)) {
            lines.pop_front();
        }
        self.count += 1;
        lines.push_back(Line { number: self.count, step, kind, content });
    }

    pub fn note(&mut self, step: u64, event: Event) {
        let kind = match event {
            Event::Printed { .. } => Kind::Print,
            Event::ReloadFailed { .. }
            | Event::ScriptError { .. }
            | Event::CueFailed { .. }
            | Event::RecordingFailed { .. } => Kind::Warning,
            _ => Kind::Event,
        };
        if event == Event::Reloaded {
            self.count_at_reload = self.count;
        }
        let is_timeless = event.agent().is_none() && !matches!(event, Event::CueFailed { .. });
        self.add((!is_timeless).then_some(step), kind, Content::Event(event));
    }

    pub fn warn(&mut self, text: String) {
        self.add(None, Kind::Warning, Content::Words(text));
    }

    pub fn abandon_after(&mut self, step: u64) {
        self.lines.iter_mut().for_each(|lines| lines.retain(|line| line.step.is_none_or(|own| own <= step)));
    }

    /// Returns, for each kind, the lines that have happened by `step`, newest first.
    fn by_kind(&self, step: u64) -> [impl Iterator<Item = &Line>; 3] {
        self.lines
            .each_ref()
            .map(|lines| lines.iter().rev().filter(move |line| line.step.is_none_or(|own| own <= step)))
    }

    /// Returns as many lines of the steps from `first` to `last` as the timeline has room for. Of events it takes
    /// only `agent`'s, if there is one.
    pub fn marks(&self, (first, last): (u64, u64), agent: Option<AgentId>) -> Vec<Json> {
        let mut marks = Vec::new();
        for lines in &self.lines {
            let mut taken = None;
            for (step, line) in lines
                .iter()
                .filter_map(|line| Some((line.step.filter(|it| (first..=last).contains(it))?, line)))
            {
                let is_anothers = matches!((line.kind, &line.content), (Kind::Event, Content::Event(it)) if agent.is_some() && it.agent() != agent);
                let slot = (step - first) / (1 + (last - first) / MARKS);
                if !is_anothers && taken.replace(slot) != Some(slot) {
                    marks.push(line.as_json());
                }
            }
        }
        marks
    }

    /// Returns the newest line first.
    pub fn matching(&self, step: u64, filter: &str) -> Vec<Json> {
        let words = filter.to_lowercase();
        let matches = |line: &&Line| words.trim().is_empty() || line.has(&words);
        let mut lines: Vec<_> =
            self.by_kind(step).into_iter().flat_map(|lines| lines.filter(matches).take(SHOWN)).collect();
        lines.sort_by_key(|line| std::cmp::Reverse(line.number));
        lines.into_iter().map(Line::as_json).collect()
    }

    /// Events come too thick to be news, so one shows only if there is no print or warning. Nor is an error
    /// news once other files have loaded.
    pub fn newest(&self, step: u64) -> Option<Json> {
        let [print, event, warning] = self.by_kind(step).map(|mut lines| lines.next());
        let warning = warning
            .filter(|line| line.number > self.count_at_reload || matches!(line.content, Content::Words(_)));
        print.into_iter().chain(warning).max_by_key(|line| line.number).or(event).map(Line::as_json)
    }
}
