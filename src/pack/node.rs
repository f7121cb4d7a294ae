//! RON values that know where they are. The ron crate does the parsing, a level at a time, so
//! every complaint about a value can point at it, and the inspector can rewrite just its text.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Vec3;
use ron::value::RawValue;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Diagnostic, Diagnostics, Keyed, Name, Place, SourceFile, suggestion};
use crate::agents::Value;
use crate::motion::{MOST_COORDINATE, VEHICLE_NUMBERS};

/// This is one level of a value.
enum Children<'a> {
    Named(Vec<(String, &'a RawValue)>),
    Listed(Vec<&'a RawValue>),
    Optional(&'a RawValue),
    Nothing,
}

impl<'a> Deserialize<'a> for Children<'a> {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(ChildrenVisitor)
    }
}

struct ChildrenVisitor;

impl<'a> Visitor<'a> for ChildrenVisitor {
    type Value = Children<'a>;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("brackets")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Children::Named)
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Children::Listed)
    }

    fn visit_some<D: Deserializer<'a>>(self, from: D) -> Result<Self::Value, D::Error> {
        Deserialize::deserialize(from).map(Children::Optional)
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Children::Nothing)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    file: &'a Arc<SourceFile>,
    /// A slice of the file's text.
    text: &'a str,
}

fn syntax_error(file: &Arc<SourceFile>, error: &ron::error::SpannedError, nesting: usize) -> Diagnostic {
    let offset = |position: ron::error::Position| {
        let start = file.line_start(position.line);
        let column = file.text[start..].char_indices().nth(position.col.saturating_sub(1));
        column.map_or(start, |(at, _)| start + at).min(file.text.trim_end().len())
    };
    let (start, end) = (offset(error.span.start), offset(error.span.end));
    let start = end - file.text[start.min(end)..end].trim_start().len();
    let place = Place { file: file.clone(), span: start..end };
    let digit = |at: usize| file.text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let comma = file.text[..end].rfind(',').filter(|&at| {
        at > 0
            && digit(at - 1)
            && digit(at + 1)
            && file.text[at + 1..end].bytes().all(|b| b.is_ascii_digit() || b.is_ascii_whitespace())
    });
    match (comma, &error.code) {
        (Some(at), _) => Place { span: at..at + 1, ..place }
            .error("a number has a decimal comma", "write a decimal point, as in `1.5`"),
        (_, ron::Error::ExceededRecursionLimit) => {
            place.error(format!("brackets are nested past the limit of {nesting}"), "")
        }
        (_, code) => {
            let is_lua = file.text[file.line_start(place.line_number())..]
                .lines()
                .next()
                .is_some_and(|line| line.contains("--"));
            place.error(
                format!("this is not valid RON: {code}"),
                if is_lua { "a comment in RON begins with `//`" } else { "" },
            )
        }
    }
}

impl<'a> Node<'a> {
    pub fn root(file: &'a Arc<SourceFile>, nesting: usize) -> Result<Self, Diagnostic> {
        if file.text.trim().is_empty() {
            return Err(Place::line(file, 1).error("the file is empty", "write `()` for all the defaults"));
        }
        // ron counts two or three levels for each bracket.
        let options = ron::Options::default().with_recursion_limit(nesting.saturating_mul(3).min(120));
        let raw: &RawValue =
            options.from_str(&file.text).map_err(|error| syntax_error(file, &error, nesting))?;
        Ok(Self { file, text: "" }.child(raw))
    }

    /// Looks through `Some(..)`, which is never needed and always allowed.
    fn child(self, raw: &'a RawValue) -> Self {
        let node = Self { text: raw.trim().get_ron(), ..self };
        match node.text.starts_with("Some").then(|| node.children()) {
            Some(Some(Children::Optional(inner))) => self.child(inner),
            _ => node,
        }
    }

    fn children(self) -> Option<Children<'a>> {
        ron::from_str(self.text).ok()
    }

    fn start(self) -> usize {
        self.text.as_ptr().addr() - self.file.text.as_ptr().addr()
    }

    pub fn place(self) -> Place {
        Place { file: self.file.clone(), span: self.start()..self.start() + self.text.len() }
    }

    pub fn error(self, message: impl AsRef<str>) -> Diagnostic {
        self.place().error(message, "")
    }

    fn expected(self, what: &str) -> Diagnostic {
        let found: String = self.text.lines().next().unwrap_or_default().chars().take(40).collect();
        let quoted = self.text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let hint = match quoted {
            Some(inner) if inner.parse::<f64>().is_ok() || inner.parse::<bool>().is_ok() => {
                "remove the quotes"
            }
            None if what == "a string" && self.word() == self.text => "put it in double quotes",
            _ => "",
        };
        self.place().error(format!("expected {what}, found `{found}`"), hint)
    }

    /// Returns the name before the bracket, if any.
    pub fn word(self) -> &'a str {
        self.text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
    }

    /// Returns which of `names` comes before the bracket.
    pub fn variant(self, what: &str, names: &[&str]) -> Result<&'a str, Diagnostic> {
        if names.contains(&self.word()) {
            return Ok(self.word());
        }
        let found = if self.word().is_empty() { self.text.trim_matches('"') } else { self.word() };
        let found: String = found.chars().take(40).collect();
        Err(self.place().error(format!("`{found}` is not {what}"), suggestion(&found, names)))
    }

    /// Returns the brackets after a name.
    pub fn brackets(self) -> Self {
        Self { text: self.text[self.word().len()..].trim_start(), ..self }
    }

    /// Reads the one value in `Name(value)`.
    pub fn argument(self, what: &str) -> Result<Self, Diagnostic> {
        match self.brackets().items().as_deref() {
            Ok([only]) => Ok(*only),
            _ => Err(self.error(format!("{what} takes one value in its brackets"))),
        }
    }

    pub fn arguments_as_vector(self) -> Option<Vec3> {
        self.brackets().vector().ok()
    }

    /// Reads one of `kinds`, with its arguments given by name, in order, or not at all.
    pub fn call(
        self,
        what: &str,
        kinds: &[(&'static str, &[&str])],
    ) -> Result<(&'static str, Fields<'a>), Diagnostic> {
        let word = self.variant(what, &kinds.iter().map(|&(name, _)| name).collect::<Vec<_>>())?;
        let &(kind, names) =
            kinds.iter().find(|&&(name, _)| name == word).ok_or_else(|| self.expected(what))?;
        let values = if self.brackets().text.is_empty() { Ok(Vec::new()) } else { self.brackets().items() };
        let Ok(values) = values else { return Ok((kind, self.record(kind, names)?)) };
        if values.len() > names.len() {
            return Err(self.error(format!("{kind} takes only `{}`", names.join("`, `"))));
        }
        let entries = names.iter().zip(values).map(|(&name, value)| Keyed {
            key: name.into(),
            place: value.place(),
            value,
        });
        Ok((kind, Fields { whole: self, what: kind, entries: entries.collect() }))
    }

    /// Reads a struct that may have only the fields `names`.
    pub fn record(self, what: &'static str, names: &[&str]) -> Result<Fields<'a>, Diagnostic> {
        let mut found = Diagnostics::default();
        let fields = self.fields(what, names, &mut found)?;
        found.first().cloned().map_or(Ok(fields), Err)
    }

    /// Reads the pairs of a map or a struct. A key given twice is an error.
    pub fn entries(self) -> Result<Vec<Keyed<Self>>, Diagnostic> {
        let pairs = match self.children() {
            Some(Children::Named(pairs)) => pairs,
            Some(Children::Nothing) if self.text.ends_with(')') => Vec::new(),
            Some(Children::Listed(items)) if items.is_empty() => Vec::new(),
            _ => return Err(self.expected("`name: value` pairs in brackets")),
        };
        let (mut seen, mut from) = (HashSet::new(), self.start());
        let keyed = |(key, raw): (String, &'a RawValue)| {
            let whole = Self { text: raw.get_ron(), ..self };
            let value = self.child(raw);
            let found = self.file.text[from..whole.start()].rfind(&key).map(|at| from + at);
            let place = found.map_or(value.place(), |at| Place { span: at..at + key.len(), ..value.place() });
            from = whole.start() + whole.text.len();
            if !seen.insert(key.clone()) {
                return Err(place.error(format!("duplicate key `{key}`"), "it is given twice; keep one"));
            }
            Ok(Keyed { key, place, value })
        };
        pairs.into_iter().map(keyed).collect()
    }

    /// Reads a struct that may have only the fields `names`. Others are noted in `found`.
    pub fn fields(
        self,
        what: &'static str,
        names: &[&str],
        found: &mut Diagnostics,
    ) -> Result<Fields<'a>, Diagnostic> {
        let entries = self.entries()?;
        for Keyed { key, place, .. } in entries.iter().filter(|entry| !names.contains(&entry.key.as_str())) {
            if !found.is_full() {
                let is_misplaced =
                    names.contains(&"vehicle") && VEHICLE_NUMBERS.iter().any(|number| number.name == key);
                let hint = if is_misplaced {
                    format!("write `vehicle: ({key}: …)`")
                } else {
                    suggestion(key, names)
                };
                found.push(place.error(format!("{what} has no field `{key}`"), hint));
            }
        }
        Ok(Fields { whole: self, what, entries })
    }

    /// Reads the items of a list or a tuple.
    pub fn items(self) -> Result<Vec<Self>, Diagnostic> {
        match self.children() {
            Some(Children::Listed(items)) => Ok(items.into_iter().map(|raw| self.child(raw)).collect()),
            Some(Children::Nothing) if self.text.ends_with(')') => Ok(Vec::new()),
            _ => Err(self.expected("a list in `[ ]`")),
        }
    }

    /// Reads the pairs of a map or a struct, each value being read alike.
    pub fn table<T>(self, read: impl Fn(Self) -> Result<T, Diagnostic>) -> Result<Vec<Keyed<T>>, Diagnostic> {
        let pair = |Keyed { key, place, value }| Ok(Keyed { key, place, value: read(value)? });
        self.entries()?.into_iter().map(pair).collect()
    }

    pub fn list<T>(self, read: impl FnMut(Self) -> Result<T, Diagnostic>) -> Result<Vec<T>, Diagnostic> {
        self.items()?.into_iter().map(read).collect()
    }

    /// Reads a number in any of RON's spellings, such as `0x10`, `5u8` and `5.0f32`.
    fn any_number(self) -> Option<f64> {
        // A suffix says how Rust would store it, and the digits are what was meant.
        let digits = self.text.strip_suffix("f32").filter(|_| !self.text.contains('x')).unwrap_or(self.text);
        ron::from_str(digits).ok().or_else(|| match ron::from_str(self.text) {
            Ok(ron::Value::Number(number)) => Some(number.into_f64()),
            _ => None,
        })
    }

    pub fn number(self) -> Result<f64, Diagnostic> {
        let number = self.any_number().ok_or_else(|| self.expected("a number"))?;
        if (number as f32).is_finite() { Ok(number) } else { Err(self.expected("a finite number")) }
    }

    pub fn number_in(self, name: &str, range: RangeInclusive<f64>) -> Result<f64, Diagnostic> {
        match self.number()? {
            number if number < *range.start() => {
                Err(self.error(format!("`{name}` must be at least {}, not {number}", range.start())))
            }
            number if number > *range.end() => {
                Err(self.error(format!("`{name}` must be at most {}, not {}", range.end(), self.text)))
            }
            number => Ok(number),
        }
    }

    /// Reads a length, a speed or a time.
    pub fn amount(self, name: &str) -> Result<f64, Diagnostic> {
        self.number_in(name, 0.0..=1e9)
    }

    /// Returns whether it is written `inf`.
    pub fn is_infinite(self) -> bool {
        self.any_number() == Some(f64::INFINITY)
    }

    /// Reads what a metre counts as, which `inf` forbids.
    pub fn cost(self, name: &str) -> Result<f32, Diagnostic> {
        if self.is_infinite() { Ok(f32::INFINITY) } else { Ok(self.amount(name)? as f32) }
    }

    pub fn count(self) -> Result<u64, Diagnostic> {
        let whole = self.number().ok().filter(|number| number.fract() == 0.0 && (0.0..9e15).contains(number));
        let exact = ron::from_str(self.text).ok();
        exact.or(whole.map(|number| number as u64)).ok_or_else(|| self.expected("a whole number, 0 or more"))
    }

    pub fn boolean(self) -> Result<bool, Diagnostic> {
        ron::from_str(self.text).map_err(|_| self.expected("`true` or `false`"))
    }

    pub fn string(self) -> Result<String, Diagnostic> {
        ron::from_str(self.text).map_err(|_| self.expected("a string"))
    }

    /// Reads a string that names something, with its place for when that is not found.
    pub fn name(self) -> Result<Name, Diagnostic> {
        Ok(Keyed { key: self.string()?, place: self.place(), value: () })
    }

    pub fn vector(self) -> Result<Vec3, Diagnostic> {
        let items = self.items().ok().filter(|items| matches!(items.len(), 2 | 3));
        let items = items.ok_or_else(|| self.expected("`(x, y)` or `(x, y, z)`"))?;
        let mut vector = Vec3::ZERO;
        for (axis, item) in items.into_iter().enumerate() {
            vector[axis] = item.number_in(["x", "y", "z"][axis], -MOST_COORDINATE..=MOST_COORDINATE)? as f32;
        }
        Ok(vector)
    }

    /// Reads a number, a boolean, a string or a vector.
    pub fn plain_value(self) -> Result<Value, Diagnostic> {
        if let Ok(text) = self.string() {
            Ok(text.into())
        } else if let Ok(flag) = self.boolean() {
            Ok(flag.into())
        } else if self.brackets().text.starts_with(['(', '[']) {
            self.vector().map(Value::from)
        } else if self.any_number().is_some() {
            self.number().map(Value::from)
        } else {
            Err(self.expected("a number, a boolean, a \"string\" or a vector"))
        }
    }

    pub fn is_list(self) -> bool {
        self.text.starts_with('[')
    }

    /// Returns whether it is a map or a struct.
    pub fn has_names(self) -> bool {
        matches!(self.children(), Some(Children::Named(_)))
    }

    pub fn is_none(self) -> bool {
        self.text == "None"
    }
}

/// These are a struct's fields.
pub(crate) struct Fields<'a> {
    whole: Node<'a>,
    what: &'static str,
    entries: Vec<Keyed<Node<'a>>>,
}

impl<'a> Fields<'a> {
    /// A field set to `None` counts as absent.
    pub fn get(&self, name: &str) -> Option<Node<'a>> {
        self.entries
            .iter()
            .find(|entry| entry.key == name)
            .map(|entry| entry.value)
            .filter(|node| !node.is_none())
    }

    pub fn need(&self, name: &str) -> Result<Node<'a>, Diagnostic> {
        self.get(name).ok_or_else(|| self.whole.error(format!("{} needs `{name}`", self.what)))
    }

    pub fn read<T>(
        &self,
        name: &str,
        read: impl FnOnce(Node<'a>) -> Result<T, Diagnostic>,
    ) -> Result<Option<T>, Diagnostic> {
        self.get(name).map(read).transpose()
    }
}
