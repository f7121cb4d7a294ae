//! What has happened, for a game to poll.

use strum::EnumCount;

use crate::boundary::arguments::{AgentId, List, Text, Vec3};
use crate::boundary::loan::Loan;
use crate::simulation::{Simulation, change_and_answer};
use crate::status::{Diagnostic, Status, lend_diagnostics};
use crate::value::Value;

/// Each names the fields of `MoonsteerEvent` that it fills. Pass over any kind that you do not know.
#[derive(strum::EnumCount)]
#[repr(C)]
pub enum EventKind {
    /// `agent`, `name`, `value`
    Emitted,
    /// `agent`, `from`, `to`
    StateChanged,
    /// `agent`, `behaviour`, `parent`
    Spawned,
    /// `agent`
    Despawned,
    /// `agent`
    Stalled,
    /// `agent`, `goal`
    Unreachable,
    /// `agent`, `link`
    LinkEntered,
    /// `agent`, `link`
    LinkLeft,
    Reloaded,
    /// `diagnostics`
    ReloadFailed,
    /// `agent`, `diagnostics`
    ScriptError,
    /// `diagnostics`
    CueFailed,
    /// `text`, and `agent` unless a file was loading
    Printed,
    /// `diagnostics`
    RecordingFailed,
}

const _: () = assert!(EventKind::COUNT == moonsteer::Event::COUNT, "a new kind of event needs a kind in C");

/// Fields that its kind does not fill are NULL, zero or `MOONSTEER_NO_AGENT`.
#[repr(C)]
pub struct Event {
    kind: EventKind,
    agent: AgentId,
    parent: AgentId,
    name: Text,
    from: Text,
    to: Text,
    behaviour: Text,
    link: Text,
    text: Text,
    value: Value,
    goal: Vec3,
    diagnostics: List<Diagnostic>,
    /// The end at which a link was entered, and the one at which it will be left.
    link_from: Vec3,
    link_to: Vec3,
}

impl Event {
    fn lend(event: moonsteer::Event, loan: &Loan) -> Option<Self> {
        use moonsteer::Event as Own;
        let (name, from, to, behaviour, link, text, value, goal, diagnostics) = Default::default();
        let (link_from, link_to) = Default::default();
        let (agent, parent) = (AgentId::or_none(event.agent()), AgentId::or_none(None));
        let of = |kind| Self {
            kind,
            agent,
            parent,
            name,
            from,
            to,
            behaviour,
            link,
            text,
            value,
            goal,
            diagnostics,
            link_from,
            link_to,
        };
        let faulty = |kind, faults: &[moonsteer::Diagnostic]| Self {
            diagnostics: lend_diagnostics(faults, loan),
            ..of(kind)
        };
        Some(match event {
            Own::Emitted { name, value, .. } => Self {
                name: loan.text(&name),
                value: Value::lend(value.as_ref(), loan),
                ..of(EventKind::Emitted)
            },
            Own::StateChanged { from, to, .. } => {
                Self { from: loan.text(&from), to: loan.text(&to), ..of(EventKind::StateChanged) }
            }
            Own::Spawned { behaviour, parent, .. } => {
                Self { behaviour: loan.text(&behaviour), parent: parent.into(), ..of(EventKind::Spawned) }
            }
            Own::Despawned { .. } => of(EventKind::Despawned),
            Own::Stalled { .. } => of(EventKind::Stalled),
            Own::Unreachable { goal, .. } => Self { goal: goal.into(), ..of(EventKind::Unreachable) },
            Own::LinkEntered { link, from, to, .. } => Self {
                link: loan.text(&link),
                link_from: from.into(),
                link_to: to.into(),
                ..of(EventKind::LinkEntered)
            },
            Own::LinkLeft { link, .. } => Self { link: loan.text(&link), ..of(EventKind::LinkLeft) },
            Own::Reloaded => of(EventKind::Reloaded),
            Own::ReloadFailed { diagnostics } => faulty(EventKind::ReloadFailed, &diagnostics),
            Own::ScriptError { diagnostic, .. } => faulty(EventKind::ScriptError, &[diagnostic]),
            Own::CueFailed { diagnostic, .. } => faulty(EventKind::CueFailed, &[diagnostic]),
            Own::RecordingFailed { diagnostic, .. } => faulty(EventKind::RecordingFailed, &[diagnostic]),
            Own::Printed { text, .. } => Self { text: loan.text(&text), ..of(EventKind::Printed) },
            // The assertion above leaves no other kind.
            _ => return None,
        })
    }
}

/// What has happened since this was last called.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_drain_events(sim: Option<&Simulation>, out: Option<&mut List<Event>>) -> Status {
    change_and_answer(sim, out, |sim, loan| {
        Ok(loan.list(sim.drain_events().filter_map(|event| Event::lend(event, loan))))
    })
}
