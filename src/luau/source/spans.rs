//! Where pieces of syntax lie in their text. The parser's own ranges leave out some brackets.

use std::ops::Range;

use full_moon::ast::{Call, Expression, FunctionArgs, Index, Prefix, Suffix, Var};
use full_moon::node::Node;
use full_moon::tokenizer::{Token, TokenType};

pub(super) type Span = Range<usize>;

pub(super) fn of_token(token: &Token) -> Span {
    token.start_position().bytes()..token.end_position().bytes()
}

/// Returns what is between a string literal's quotes.
pub(super) fn of_contents(token: &Token) -> Span {
    let whole = of_token(token);
    let TokenType::StringLiteral { literal, .. } = token.token_type() else { return whole };
    let quote = whole.len().saturating_sub(literal.len()) / 2;
    whole.start + quote..whole.end - quote
}

pub(super) fn of_expression(expression: &Expression) -> Span {
    start(expression)..end(expression)
}

/// This visits every token, so use it only on small pieces.
fn of_any(node: &impl Node) -> Span {
    let spans = node.tokens().map(|token| of_token(token));
    spans.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end)).unwrap_or_default()
}

pub(super) fn start_of_prefix(prefix: &Prefix) -> usize {
    match prefix {
        Prefix::Expression(inner) => start(inner),
        other => of_any(other).start,
    }
}

fn start(expression: &Expression) -> usize {
    match expression {
        Expression::BinaryOperator { lhs: first, .. }
        | Expression::TypeAssertion { expression: first, .. } => start(first),
        Expression::Parentheses { contained, .. } => of_token(contained.tokens().0).start,
        Expression::UnaryOperator { unop, .. } => of_token(unop.token()).start,
        Expression::FunctionCall(call) => start_of_prefix(call.prefix()),
        Expression::Var(Var::Expression(var)) => start_of_prefix(var.prefix()),
        Expression::TableConstructor(table) => of_token(table.braces().tokens().0).start,
        Expression::IfExpression(choice) => of_token(choice.if_token()).start,
        Expression::Function(function) => match function.attributes().next() {
            Some(attribute) => of_any(attribute).start,
            None => of_token(function.function_token()).start,
        },
        Expression::InterpolatedString(text) => {
            of_token(text.segments().next().map_or(text.last_string(), |first| &first.literal)).start
        }
        other => of_any(other).start,
    }
}

fn end(expression: &Expression) -> usize {
    match expression {
        Expression::BinaryOperator { rhs: last, .. } | Expression::UnaryOperator { expression: last, .. } => {
            end(last)
        }
        Expression::Parentheses { contained, .. } => of_token(contained.tokens().1).end,
        Expression::FunctionCall(call) => call.suffixes().last().map_or(0, end_of_suffix),
        Expression::Var(Var::Expression(var)) => var.suffixes().last().map_or(0, end_of_suffix),
        Expression::TableConstructor(table) => of_token(table.braces().tokens().1).end,
        Expression::IfExpression(choice) => end(choice.else_expression()),
        Expression::Function(function) => of_token(function.body().end_token()).end,
        Expression::InterpolatedString(text) => of_token(text.last_string()).end,
        Expression::TypeAssertion { type_assertion, .. } => of_any(&**type_assertion).end,
        other => of_any(other).end,
    }
}

fn end_of_suffix(suffix: &Suffix) -> usize {
    match suffix {
        Suffix::Index(Index::Brackets { brackets, .. }) => of_token(brackets.tokens().1).end,
        Suffix::Call(Call::AnonymousCall(arguments)) => end_of_arguments(arguments),
        Suffix::Call(Call::MethodCall(call)) => end_of_arguments(call.args()),
        other => of_any(other).end,
    }
}

fn end_of_arguments(arguments: &FunctionArgs) -> usize {
    match arguments {
        FunctionArgs::Parentheses { parentheses, .. } => of_token(parentheses.tokens().1).end,
        FunctionArgs::TableConstructor(table) => of_token(table.braces().tokens().1).end,
        other => of_any(other).end,
    }
}
