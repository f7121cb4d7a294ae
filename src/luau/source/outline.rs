//! What is written where in a script: all that is kept of its syntax tree.

use std::collections::BTreeMap;

use full_moon::ast::{
    Ast, BinOp, Call, Expression, Field, FunctionArgs, FunctionBody, FunctionCall, Index, LastStmt,
    LocalAssignment, MethodCall, Prefix, Return, Suffix, TableConstructor, Var,
};
use full_moon::tokenizer::{Token, TokenReference, TokenType};
use full_moon::visitors::Visitor;

use super::spans::{self, Span};

/// These are functions of the API that return a vector or raise an error.
const VECTOR_FUNCTIONS: [&str; 5] = ["vec", "direction", "truncate", "rotate", "perpendicular"];
const VECTOR_FIELDS: [&str; 3] = ["position", "velocity", "heading"];

/// This is one value in a table constructor.
#[derive(Debug)]
pub(super) struct WrittenField {
    /// `None` for an item of the list.
    pub key: Option<Span>,
    pub value: Span,
    /// The table that the value is, or that it passes to a function, by where it begins.
    pub table: Option<usize>,
}

/// A call such as `blend { … }`.
#[derive(Debug)]
pub(super) struct ConstructorCall {
    pub name: Span,
    pub table: Option<usize>,
}

#[derive(Debug)]
pub(super) struct WrittenFunction {
    /// The span runs from its parameters to its `end`.
    pub span: Span,
    /// Whether every way out of it returns one vector and nothing else.
    pub always_returns_a_vector: bool,
}

/// Each list is in the order of the text.
#[derive(Debug, Default)]
pub(super) struct Outline {
    pub names: Vec<Span>,
    /// What is between each pair of quotes.
    pub strings: Vec<Span>,
    /// These are the names after `local`.
    pub locals: Vec<Span>,
    /// The key is the byte at which a table begins.
    pub tables: BTreeMap<usize, Vec<WrittenField>>,
    /// These are calls of a plain name.
    pub calls: Vec<ConstructorCall>,
    pub functions: Vec<WrittenFunction>,
    /// The message's name in each `me:send` and `me:broadcast`.
    pub sent: Vec<Span>,
    /// The tag in each `me:set_tag`.
    pub tags_set: Vec<Span>,
    /// The behaviour in each `me:spawn` and `me:become`.
    pub behaviours: Vec<Span>,
    /// The `return` that ends the file.
    pub last_return: Option<Span>,
    /// How often `ipairs` is called, as opposed to declared or assigned.
    pub ipairs_calls: usize,
}

impl Outline {
    pub fn of(tree: &Ast) -> Self {
        let mut reader = Reader::default();
        reader.visit_ast(tree);
        if let Some(LastStmt::Return(last)) = tree.nodes().last_stmt() {
            reader.outline.last_return = Some(spans::of_token(last.token()));
        }
        reader.outline.names.sort_by_key(|span| span.start);
        reader.outline.strings.sort_by_key(|span| span.start);
        reader.outline
    }
}

pub(super) fn name_of(token: &TokenReference) -> &str {
    if let TokenType::Identifier { identifier } = token.token_type() { identifier } else { "" }
}

/// Returns the name and the arguments of a call such as `f(a, b)`.
pub(super) fn plain_call(call: &FunctionCall) -> Option<(&TokenReference, &FunctionArgs)> {
    let mut suffixes = call.suffixes();
    match (call.prefix(), suffixes.next(), suffixes.next()) {
        (Prefix::Name(name), Some(Suffix::Call(Call::AnonymousCall(arguments))), None) => {
            Some((name, arguments))
        }
        _ => None,
    }
}

fn table_start(table: &TableConstructor) -> usize {
    spans::of_token(table.braces().tokens().0).start
}

fn table_in_arguments(arguments: &FunctionArgs) -> Option<usize> {
    match arguments {
        FunctionArgs::TableConstructor(table) => Some(table_start(table)),
        FunctionArgs::Parentheses { arguments, .. } => arguments.iter().find_map(|argument| match argument {
            Expression::TableConstructor(table) => Some(table_start(table)),
            _ => None,
        }),
        _ => None,
    }
}

fn written_field(key: Option<Span>, value: &Expression) -> WrittenField {
    let (value, table) = match value {
        Expression::String(literal) => (spans::of_contents(literal), None),
        Expression::TableConstructor(table) => (spans::of_expression(value), Some(table_start(table))),
        Expression::FunctionCall(call) => (
            spans::of_expression(value),
            plain_call(call).and_then(|(_, arguments)| table_in_arguments(arguments)),
        ),
        _ => (spans::of_expression(value), None),
    };
    WrittenField { key, value, table }
}

/// Arithmetic counts, as a number returned from `desire` is an error, and not an abstention.
fn is_surely_a_vector(expression: &Expression) -> bool {
    match expression {
        Expression::BinaryOperator { binop, .. } => {
            matches!(binop, BinOp::Plus(_) | BinOp::Minus(_) | BinOp::Star(_) | BinOp::Slash(_))
        }
        Expression::Parentheses { expression, .. } => is_surely_a_vector(expression),
        Expression::FunctionCall(call) => {
            plain_call(call).is_some_and(|(name, _)| VECTOR_FUNCTIONS.contains(&name_of(name)))
        }
        Expression::Var(Var::Expression(var)) => {
            match (var.prefix(), &var.suffixes().collect::<Vec<_>>()[..]) {
                (Prefix::Name(owner), [Suffix::Index(Index::Dot { name, .. })]) => {
                    name_of(owner) == "me" && VECTOR_FIELDS.contains(&name_of(name))
                }
                _ => false,
            }
        }
        _ => false,
    }
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    /// The functions that are being read, innermost last.
    open_functions: Vec<usize>,
}

impl Visitor for Reader {
    fn visit_identifier(&mut self, token: &Token) {
        self.outline.names.push(spans::of_token(token));
    }

    fn visit_string_literal(&mut self, token: &Token) {
        self.outline.strings.push(spans::of_contents(token));
    }

    fn visit_local_assignment(&mut self, assignment: &LocalAssignment) {
        self.outline.locals.extend(assignment.names().iter().map(|name| spans::of_token(name)));
    }

    fn visit_table_constructor(&mut self, table: &TableConstructor) {
        let written = |field: &Field| match field {
            Field::NoKey(value) => Some(written_field(None, value)),
            Field::NameKey { key, value, .. } => Some(written_field(Some(spans::of_token(key)), value)),
            Field::ExpressionKey { key, value, .. } => match &**key {
                Expression::String(key) => Some(written_field(Some(spans::of_contents(key)), value)),
                _ => None,
            },
            _ => None,
        };
        self.outline.tables.insert(table_start(table), table.fields().iter().filter_map(written).collect());
    }

    fn visit_function_call(&mut self, call: &FunctionCall) {
        let Some((name, arguments)) = plain_call(call) else { return };
        self.outline.ipairs_calls += usize::from(name_of(name) == "ipairs");
        self.outline
            .calls
            .push(ConstructorCall { name: spans::of_token(name), table: table_in_arguments(arguments) });
    }

    fn visit_method_call(&mut self, call: &MethodCall) {
        let (names, position) = match name_of(call.name()) {
            "send" => (&mut self.outline.sent, 1),
            "broadcast" => (&mut self.outline.sent, 2),
            "set_tag" => (&mut self.outline.tags_set, 0),
            "spawn" | "become" => (&mut self.outline.behaviours, 0),
            _ => return,
        };
        if let FunctionArgs::Parentheses { arguments, .. } = call.args()
            && let Some(Expression::String(name)) = arguments.iter().nth(position)
        {
            names.push(spans::of_contents(name));
        }
    }

    fn visit_function_body(&mut self, body: &FunctionBody) {
        let start = spans::of_token(body.parameters_parentheses().tokens().0).start;
        self.open_functions.push(self.outline.functions.len());
        self.outline.functions.push(WrittenFunction {
            span: start..spans::of_token(body.end_token()).end,
            always_returns_a_vector: matches!(body.block().last_stmt(), Some(LastStmt::Return(_))),
        });
    }

    fn visit_function_body_end(&mut self, _: &FunctionBody) {
        self.open_functions.pop();
    }

    fn visit_return(&mut self, statement: &Return) {
        if let Some(&function) = self.open_functions.last() {
            let values = statement.returns();
            self.outline.functions[function].always_returns_a_vector &=
                values.len() == 1 && values.iter().all(is_surely_a_vector);
        }
    }
}
