//! Notes which lines run, and what each one sets.
//!
//! It looks before every instruction, and lays whatever has changed since the last look at the line that was running.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::ffi::{Peek, Slot, Stack};
use super::sandbox::HELPER_PREFIX;
use super::source::Sources;
use super::views::Views;
use crate::agents::{Scope, Target, Value};
use crate::mind::{Pass, RanLine, Turn};

/// It follows this many instructions of one pass. A long loop would otherwise hold a debugger up for minutes.
const MOST_INSTRUCTIONS: usize = 100_000;
/// A value is shown with at most this many characters.
const LONGEST: usize = 60;
/// Every function has these, and they tell a reader nothing.
const USUAL_LOCALS: [&str; 5] = ["me", "p", "own", "_", "length"];

/// This is a value as it was last seen.
#[derive(Clone, PartialEq)]
enum Seen {
    Nil,
    Plain(Value),
    /// It is a table or a function, at this address.
    Opaque(usize, String),
}

impl Seen {
    fn at(stack: &Stack, slot: Slot, views: &Views, turn: &Turn) -> Self {
        let address = || stack.address(slot);
        Self::Plain(match stack.get(slot) {
            Peek::Nil => return Self::Nil,
            Peek::Boolean(flag) => flag.into(),
            // NaN is not equal to itself, and would seem to change at every look.
            Peek::Number(number) if number.is_nan() => return Self::Opaque(0, "nan".into()),
            Peek::Vector(vector) if vector.is_nan() => return Self::Opaque(0, "a vector with nan".into()),
            Peek::Number(number) => number.into(),
            Peek::Vector(vector) => vector.into(),
            Peek::Text(bytes) => (*String::from_utf8_lossy(&bytes[..bytes.len().min(4 * LONGEST)])).into(),
            Peek::Function => return Self::Opaque(address(), "a function".into()),
            Peek::Table => {
                match (views.rank_of(address()), views.points.subject(address()), stack.length(slot)) {
                    (Some(rank), ..) => turn.world.agent(rank).id().into(),
                    (_, Some(point), _) => {
                        return Self::Opaque(
                            address(),
                            format!("a target at {}", rounded(&point.position.into())),
                        );
                    }
                    (.., 0) => return Self::Opaque(address(), "a table".into()),
                    (.., length) => return Self::Opaque(address(), format!("a list of {length}")),
                }
            }
        })
    }

    /// Returns it in words, and then exactly.
    fn shown(&self) -> (String, String) {
        match self {
            Self::Nil => ("nil".into(), String::new()),
            Self::Plain(value) => (rounded(value).chars().take(LONGEST).collect(), value.to_string()),
            Self::Opaque(_, words) => (words.clone(), words.clone()),
        }
    }
}

/// Six figures are all that a position has.
fn rounded(value: &Value) -> String {
    let round = |number: f64| format!("{number:.5e}").parse().unwrap_or(number) + 0.0;
    match *value {
        Value::Number(number) if number.fract() != 0.0 => round(number).to_string(),
        Value::Vector(vector) => Value::Vector(vector.map(|part| round(part.into()) as f32)).to_string(),
        _ => value.to_string(),
    }
}

type Named = Vec<(String, Seen)>;

/// Returns what scripts have written to the agent.
fn effects(turn: &Turn) -> Named {
    let keys = |prefix: &'static str, scope| {
        turn.record()
            .iter(scope)
            .map(move |(key, value)| (format!("{prefix}.{key}"), Seen::Plain(value.clone())))
    };
    let target = turn.mind().target.map(|target| match target {
        Target::Point(point) => ("me.target".into(), Seen::Plain(point.into())),
        Target::Agent(id) => ("me.target".into(), Seen::Plain(id.into())),
    });
    let own = (turn.own != Scope::MEMORY).then(|| keys("own", turn.own));
    let scale = ("me.speed_scale".into(), Seen::Plain(turn.mind().speed_scale.into()));
    keys("me.memory", Scope::MEMORY).chain(own.into_iter().flatten()).chain(target).chain([scale]).collect()
}

/// This is a function that is running.
struct Frame {
    depth: usize,
    function: (String, usize),
    line: usize,
    /// It is where that line is among the tracer's.
    noted: usize,
    locals: Named,
}

#[derive(Default)]
pub(super) struct Tracer {
    pub lines: Vec<RanLine>,
    frames: Vec<Frame>,
    effects: Named,
    /// This line has run the last instruction.
    running: Option<usize>,
    instructions: usize,
}

impl Tracer {
    fn note(&mut self, line: usize, name: &str, value: &Seen) {
        let (RanLine { values, digest, .. }, (words, exact)) = (&mut self.lines[line], value.shown());
        values.retain(|(earlier, _)| earlier != name);
        values.push((name.into(), words));
        *digest = xxh3_64_with_seed(exact.as_bytes(), *digest);
    }

    fn note_effects(&mut self, turn: &Turn) {
        let (before, now) = (std::mem::take(&mut self.effects), effects(turn));
        if let Some(line) = self.running.filter(|_| before != now) {
            now.iter()
                .filter(|it| !before.contains(it))
                .for_each(|(name, value)| self.note(line, name, value));
            let gone = before.iter().filter(|(name, _)| now.iter().all(|(kept, _)| kept != name));
            gone.for_each(|(name, _)| self.note(line, name, &Seen::Nil));
        }
        self.effects = now;
    }

    fn begin_line(&mut self, sources: &Sources, script: &str, line: usize, turn: &Turn) -> Option<usize> {
        let (place, is_steering) =
            (sources.get(script)?.as_ref()?.line(line), turn.world.pass == Pass::Steer);
        self.lines.push(RanLine { place, values: Vec::new(), digest: 0, is_steering });
        Some(self.lines.len() - 1)
    }

    pub fn look(&mut self, stack: &mut Stack, sources: &Sources, views: &Views, turn: &Turn) -> Option<()> {
        self.instructions += 1;
        let (script, first_line, line) =
            stack.running().filter(|_| self.instructions <= MOST_INSTRUCTIONS)?;
        self.note_effects(turn);
        let mut locals = Vec::new();
        while let Some((name, slot)) =
            u8::try_from(locals.len() + 1).ok().and_then(|number| stack.push_local(number))
        {
            locals.push((name, Seen::at(stack, slot, views, turn)));
            stack.pop();
        }
        let is_shown = |name: &str| !USUAL_LOCALS.contains(&name) && !name.starts_with(HELPER_PREFIX);
        let (depth, function) = (stack.depth(), (script, first_line));
        while self
            .frames
            .pop_if(|it| it.depth > depth || (it.depth == depth && it.function != function))
            .is_some()
        {}
        let mut frame = match self.frames.pop_if(|frame| frame.depth == depth) {
            Some(frame) => frame,
            None => {
                // Arguments are shown at the line that names them.
                let has_arguments = locals.iter().any(|(name, _)| is_shown(name));
                let line = if has_arguments { first_line } else { line };
                let noted = self.begin_line(sources, &function.0, line, turn)?;
                Frame { depth, function, line, noted, locals: Vec::new() }
            }
        };
        for (index, local) in locals.iter().enumerate() {
            if is_shown(&local.0) && frame.locals.get(index) != Some(local) {
                self.note(frame.noted, &local.0, &local.1);
            }
        }
        if frame.line != line {
            (frame.line, frame.noted) = (line, self.begin_line(sources, &frame.function.0, line, turn)?);
        }
        (frame.locals, self.running) = (locals, Some(frame.noted));
        self.frames.push(frame);
        Some(())
    }

    /// A call from Rust has ended. Unless it has failed, it has a `result`.
    pub fn end_call(&mut self, stack: &Stack, views: &Views, turn: &Turn, result: Option<Slot>) {
        let result = result.map(|slot| Seen::at(stack, slot, views, turn)).filter(|it| *it != Seen::Nil);
        if let Some((line, result)) =
            self.running.take().zip(result).filter(|_| self.instructions <= MOST_INSTRUCTIONS)
        {
            self.note(line, "return", &result);
        }
        self.frames.clear();
    }
}
