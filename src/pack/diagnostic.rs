use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use super::SourceFile;

/// Characters kept of a message, which may quote a script's own text.
const LONGEST_MESSAGE: usize = 600;

/// A stretch of a file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub file: Arc<SourceFile>,
    pub span: Range<usize>,
}

impl Place {
    /// Returns the whole of a line, less its indent.
    pub fn line(file: &Arc<SourceFile>, number: usize) -> Self {
        let start = file.line_start(number);
        let line = file.text[start..].lines().next().unwrap_or_default();
        let start = start + line.len() - line.trim_start().len();
        Self { file: file.clone(), span: start..start + line.trim().len() }
    }

    pub fn line_number(&self) -> usize {
        self.file.line_at(self.span.start)
    }

    pub fn text(&self) -> &str {
        self.file.text.get(self.span.clone()).unwrap_or_default().trim()
    }

    /// `hint` goes under the marked text, and may be empty.
    /// Returns it as a message would mention it, such as `wolf.lua:12`.
    pub fn file_and_line(&self) -> String {
        format!("{}:{}", self.file.name, self.line_number())
    }

    pub fn error(&self, message: impl AsRef<str>, hint: impl AsRef<str>) -> Diagnostic {
        let mut diagnostic = Diagnostic::in_file(&self.file.name, message);
        diagnostic.0.place = Some(self.clone());
        diagnostic.0.hint = shortened(hint.as_ref());
        diagnostic
    }

    pub fn warning(&self, message: impl AsRef<str>, hint: impl AsRef<str>) -> Diagnostic {
        self.error(message, hint).into_warning()
    }
}

/// Also keeps a file's escape codes away from the terminal.
fn shortened(text: &str) -> String {
    text.chars().take(LONGEST_MESSAGE).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// Something wrong in a file. Displays as an annotated snippet.
#[derive(Clone, PartialEq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, PartialEq)]
struct Details {
    file: String,
    place: Option<Place>,
    message: String,
    hint: String,
    note: String,
    is_warning: bool,
}

impl Diagnostic {
    /// Makes an error of a whole file or folder. A host that reads packs itself can report its own failures so.
    pub fn in_file(file: &str, message: impl AsRef<str>) -> Self {
        Self(Box::new(Details {
            file: file.into(),
            place: None,
            message: shortened(message.as_ref()),
            hint: String::new(),
            note: String::new(),
            is_warning: false,
        }))
    }

    pub(crate) fn is_in_built_in_file(&self) -> bool {
        self.0.place.as_ref().is_some_and(|place| place.file.is_built_in())
    }

    pub(crate) fn into_warning(mut self) -> Self {
        self.0.is_warning = true;
        self
    }

    /// Marks a fault as that of a key in a built-in file that does not fit a pack's script. The pack cannot mend that
    /// file, so this is only a warning.
    pub(crate) fn passed_over(self) -> Self {
        self.into_warning()
            .with_note("this value is ignored, as a pack replaces the script that it was written for")
    }

    pub(crate) fn with_note(mut self, note: impl AsRef<str>) -> Self {
        self.0.note = shortened(note.as_ref());
        self
    }

    /// Returns the file's path, starting from the pack's path as it was given.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// Lines count from 1. `None` when the fault is the whole file's.
    pub fn line(&self) -> Option<usize> {
        self.0.place.as_ref().map(Place::line_number)
    }

    /// Returns the cause, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// A warning does not stop a pack from loading.
    pub fn is_warning(&self) -> bool {
        self.0.is_warning
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { file, place, message, hint, note, is_warning } = &*self.0;
        let title = if *is_warning { Level::WARNING } else { Level::ERROR }.primary_title(message);
        let mut group = match place {
            None => title.element(Origin::path(file)),
            Some(place) => {
                let (text, at) = (&place.file.text, place.span.start);
                // A file may be one enormous line.
                let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
                let start = start.max(text.floor_char_boundary(at.saturating_sub(2000)));
                let shown = &text[start..text.floor_char_boundary(at + 2000)];
                let line = shown.lines().next().unwrap_or_default();
                let span = (at - start).min(line.len())..(place.span.end - start).min(line.len());
                let mark = AnnotationKind::Primary.span(span).label((!hint.is_empty()).then_some(hint));
                title.element(
                    Snippet::source(line).path(file).line_start(place.line_number()).annotation(mark),
                )
            }
        };
        if !note.is_empty() {
            group = group.element(Level::NOTE.message(note));
        }
        out.write_str(&Renderer::plain().render(&[group]))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\n{self}")
    }
}

impl std::error::Error for Diagnostic {}

/// Everything that was found wrong, each thing once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// Nobody reads further than this, and a hostile file could have millions.
    const MOST: usize = 200;

    pub(crate) fn is_full(&self) -> bool {
        self.0.len() >= Self::MOST
    }

    pub(crate) fn push(&mut self, diagnostic: Diagnostic) {
        let repeats = |seen: &Diagnostic| {
            let span = |of: &Diagnostic| of.0.place.as_ref().map(|place| place.span.clone());
            span(seen) == span(&diagnostic)
                && seen.0.file == diagnostic.0.file
                && seen.0.message == diagnostic.0.message
        };
        if !self.is_full() && !self.0.iter().any(repeats) {
            self.0.push(diagnostic);
        }
    }

    pub(crate) fn append(&mut self, others: Self) {
        self.extend(others.0);
    }

    pub(crate) fn extend(&mut self, others: impl IntoIterator<Item = Diagnostic>) {
        others.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }

    /// Notes a failure, so that reading can go on and find the next.
    pub(crate) fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    /// `value`, if nothing was found.
    pub(crate) fn or<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}
