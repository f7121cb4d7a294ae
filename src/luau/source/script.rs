//! One file, compiled, and the places in it.

use std::collections::BTreeMap;
use std::sync::Arc;

use full_moon::LuaVersion;
use full_moon::ast::Ast;

use super::outline::{Outline, WrittenFunction};
use super::rewrite::rewrite;
use super::spans::Span;
use crate::compile::{Function, lower};
use crate::luau::ffi::{Bytecode, SyntaxError};
use crate::luau::sandbox::{HELPER_PREFIX, replaced_builtins};
use crate::pack::{Diagnostic, Place, SourceFile};

/// The key is a script's name. `None` is a file whose error has been reported.
pub(in crate::luau) type Sources = BTreeMap<String, Option<Arc<Script>>>;

/// Goes before a script's first line. Luau compiles this inline only under its own name. It
/// also keeps a `--!` comment from choosing how the file is compiled.
const ALIASES: &str = "local length = vector.magnitude; ";

/// Lua 5.4 that Luau lacks, and what to write instead.
const MISSING_SYNTAX: [(&[&str], &str); 3] = [
    (&["goto ", "::"], "Luau has no `goto`; use `continue`, `break` or a function"),
    (&["<const>", "<close>"], "Luau has no `<const>` or `<close>`; leave it out"),
    (&["<<", ">>", "&", "|", "~ "], "Luau has no bit operators; use `bit32.band`, `bit32.lshift` and so on"),
];

#[derive(Debug)]
pub(in crate::luau) struct Script {
    pub file: Arc<SourceFile>,
    /// This is the number of its pack.
    pub pack: usize,
    pub bytecode: Bytecode,
    /// These are indexed by the numbers that Luau gives them.
    pub functions: Vec<Arc<Function>>,
    pub(super) outline: Outline,
}

impl Script {
    /// It recurses as deep as the source nests, so it needs a large stack.
    pub fn compile(name: &str, file: &Arc<SourceFile>, pack: usize) -> Result<Self, Diagnostic> {
        let text = match file.text.strip_prefix("#!") {
            Some(rest) => format!("--{rest}"),
            None => file.text.clone(),
        };
        // Luau goes first: it words errors best, and refuses nesting that would overflow the parser.
        let mut bytecode = to_bytecode(file, &text)?;
        let mut tree = parse(file, &text)?;
        let outline = Outline::of(&tree);
        let names = || outline.names.iter().map(|span| (span, &text[span.clone()]));
        if let Some((span, name)) = names().find(|(_, name)| name.starts_with(HELPER_PREFIX)) {
            let place = Place { file: file.clone(), span: span.clone() };
            return Err(place.error(format!("the name `{name}` is reserved"), ""));
        }
        let trusts_ipairs = names().filter(|(_, name)| *name == "ipairs").count() == outline.ipairs_calls;
        let rewritten = rewrite(&text, &tree, trusts_ipairs);
        if rewritten != text {
            bytecode = to_bytecode(file, &rewritten)?;
            tree = parse(file, &rewritten)?;
        }
        let functions = lower(name, &tree, &["length"], HELPER_PREFIX);
        Ok(Self { file: file.clone(), pack, bytecode, functions, outline })
    }

    pub(super) fn text(&self, span: &Span) -> &str {
        &self.file.text[span.clone()]
    }

    pub(super) fn place(&self, span: &Span) -> Place {
        Place { file: self.file.clone(), span: span.clone() }
    }

    pub fn line(&self, number: usize) -> Place {
        Place::line(&self.file, number)
    }

    /// Returns the first of `spans` that lies `within` and reads `wanted`.
    fn find(&self, spans: &[Span], within: &Span, wanted: &str) -> Option<Place> {
        let from = spans.partition_point(|span| span.start < within.start);
        let mut inside = spans[from..].iter().take_while(|span| span.start < within.end);
        inside.find(|span| self.text(span) == wanted).map(|span| self.place(span))
    }

    /// Returns where `name` is used in a stretch of the file, as opposed to mentioned in a comment or a string.
    pub fn name_within(&self, place: &Place, name: &str) -> Option<Place> {
        self.find(&self.outline.names, &place.span, name)
    }

    /// Returns whether `word` is written out, as a name or a string.
    pub fn spells(&self, word: &str) -> bool {
        self.outline.names.iter().chain(&self.outline.strings).any(|span| self.text(span) == word)
    }

    /// Returns whether `word` is written as a string.
    pub fn quotes(&self, word: &str) -> bool {
        self.outline.strings.iter().any(|span| self.text(span) == word)
    }

    /// Returns the first string that reads `word`, at or after `place`.
    pub fn string_after(&self, place: &Place, word: &str) -> Option<Place> {
        self.find(&self.outline.strings, &(place.span.start..usize::MAX), word)
    }

    /// Returns the whole of the function that begins at `function`.
    fn function_span(&self, function: &Place) -> Option<&Span> {
        let functions = &self.outline.functions;
        let written =
            functions.get(functions.partition_point(|written| written.span.start < function.span.start));
        written.map(|written| &written.span)
    }

    /// Returns whether the function that begins at `function` uses its agent or the world.
    pub fn looks_around(&self, function: &Place) -> bool {
        let Some(body) = self.function_span(function) else { return false };
        let names =
            self.outline.names.iter().filter(|span| body.contains(&span.start)).map(|span| self.text(span));
        // The first `me` is the parameter.
        names.clone().any(|name| name == "world") || names.filter(|&name| name == "me").count() > 1
    }

    /// Returns a string literal in the function that begins at `function`, or failing that anywhere.
    pub fn string_in_function(&self, function: &Place, wanted: &str) -> Option<Place> {
        let in_body =
            self.function_span(function).and_then(|body| self.find(&self.outline.strings, body, wanted));
        in_body.or_else(|| self.find(&self.outline.strings, &(0..usize::MAX), wanted))
    }

    /// Returns a string literal in any function that begins on `line`.
    pub fn string_in_body(&self, line: &Place, wanted: &str) -> Option<Place> {
        self.functions_on(line).find_map(|written| self.find(&self.outline.strings, &written.span, wanted))
    }

    fn functions_on(&self, line: &Place) -> impl Iterator<Item = &WrittenFunction> {
        let (functions, end) = (&self.outline.functions, line.span.end);
        let from = functions.partition_point(|written| written.span.start < line.span.start);
        functions[from..].iter().take_while(move |written| written.span.start < end)
    }

    pub fn local(&self, name: &str) -> Option<Place> {
        self.outline.locals.iter().find(|span| self.text(span) == name).map(|span| self.place(span))
    }

    /// Returns the line of the `return` that ends the file, or else its last line.
    pub fn last_return(&self) -> Place {
        let line = self.outline.last_return.as_ref().map(|span| self.place(span).line_number());
        self.line(line.unwrap_or(usize::MAX))
    }

    /// Returns whether the function that begins on `line` can only return a vector, and no urgency.
    pub fn always_returns_a_vector(&self, line: &Place) -> bool {
        let mut on_line = self.functions_on(line).peekable();
        on_line.peek().is_some() && on_line.all(|written| written.always_returns_a_vector)
    }

    /// Returns the names of the messages that it sends, where they are written out.
    pub fn messages_sent(&self) -> impl Iterator<Item = (&str, Place)> {
        self.plain_strings(&self.outline.sent)
    }

    /// Returns the behaviours that it spawns or becomes, where they are written out.
    pub fn behaviours_named(&self) -> impl Iterator<Item = (&str, Place)> {
        self.plain_strings(&self.outline.behaviours)
    }

    fn plain_strings<'a>(&'a self, spans: &'a [Span]) -> impl Iterator<Item = (&'a str, Place)> {
        let plain = spans.iter().filter(|span| !self.text(span).contains('\\'));
        plain.map(|span| (self.text(span), self.place(span)))
    }

    /// Returns the tags that it sets, where they are written out.
    pub fn tags_set(&self) -> impl Iterator<Item = &str> {
        self.outline.tags_set.iter().map(|span| self.text(span))
    }

    /// Returns the comment that the file opens with.
    pub fn doc(&self) -> String {
        let comment = self.file.text.lines().map_while(|line| line.strip_prefix("-- "));
        comment.map(str::trim).collect::<Vec<_>>().join(" ")
    }
}

fn to_bytecode(file: &Arc<SourceFile>, text: &str) -> Result<Bytecode, Diagnostic> {
    Bytecode::compile(&format!("{ALIASES}{text}"), replaced_builtins()).map_err(
        |SyntaxError { line, cause }| {
            let place = Place::line(file, line);
            let code = file.text[place.span.clone()].split("--").next().unwrap_or_default();
            let missing =
                MISSING_SYNTAX.iter().find(|(signs, _)| signs.iter().any(|sign| code.contains(sign)));
            place.error(format!("syntax error: {cause}"), missing.map_or("", |(_, hint)| hint))
        },
    )
}

/// `text` has been accepted by Luau, which allows two things that the parser does not.
fn parse(file: &Arc<SourceFile>, text: &str) -> Result<Ast, Diagnostic> {
    let parse = |text: &str| full_moon::parse_fallible(text, LuaVersion::luau()).into_result();
    let mut text = text.replace(['\x0b', '\x0c'], " ");
    let errors = match parse(&text) {
        Ok(tree) => return Ok(tree),
        Err(errors) => errors,
    };
    for error in errors {
        blank_attribute_list(&mut text, error.range().0.bytes());
    }
    parse(&text).map_err(|errors| {
        let line = errors.first().map_or(1, |error| error.range().0.line());
        let cause = errors.first().map(|error| error.error_message()).unwrap_or_default();
        Place::line(file, line).error(format!("syntax error: {cause}"), "")
    })
}

/// Puts spaces over the `@[…]` whose `@` or `[` is at `position`, if there is one.
fn blank_attribute_list(text: &mut String, position: usize) {
    let is_start = |&start: &usize| text.get(start..).is_some_and(|rest| rest.starts_with("@["));
    if let Some(start) = (position.saturating_sub(1)..=position).find(is_start)
        && let Some(length) = text[start..].find(']')
    {
        text.replace_range(start..=start + length, &" ".repeat(length + 1));
    }
}
