//! Routes five things that Luau gives no hook for through the prelude. Lines keep their numbers.
//!
//! - `^` would use the C library, whose results differ from one processor to another.
//! - `//` of vectors would round one way in Luau's interpreter, and another in its machine code.
//! - `for … in` would visit some keys in order of address.
//! - A long run of operators has no interrupt in it, and on vast strings could take minutes.
//! - A module's table of constants would be folded away, where the linker could not read it.

use std::cmp::Reverse;
use std::collections::HashSet;

use full_moon::ast::luau::{ElseIfExpression, IfExpression};
use full_moon::ast::{
    Ast, BinOp, Block, CompoundAssignment, CompoundOp, Expression, FunctionBody, GenericFor, Index,
    LocalAssignment, NumericFor, Suffix, UnOp, Var,
};
use full_moon::tokenizer::Symbol;
use full_moon::visitors::Visitor;

use super::outline::{name_of, plain_call};
use super::spans::{self, Span};
use crate::luau::sandbox::HELPER_PREFIX;

/// This many operators may run between two interrupts.
const LONGEST_RUN: usize = 48;

/// `trusts_ipairs` says that the script never gives that name another meaning.
pub(super) fn rewrite(text: &str, tree: &Ast, trusts_ipairs: bool) -> String {
    let mut rewriter = Rewriter { trusts_ipairs, ..Rewriter::default() };
    rewriter.visit_ast(tree);
    rewriter.edits.sort_by_key(|edit| (edit.replaced.start, edit.order));
    let (mut rewritten, mut copied) = (String::new(), 0);
    for edit in rewriter.edits {
        rewritten += &text[copied..edit.replaced.start];
        rewritten += &edit.text;
        copied = edit.replaced.end;
    }
    rewritten + &text[copied..]
}

/// Settles edits at one position, so that brackets nest. Each holds the length of what it wraps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum EditOrder {
    Close(usize),
    Open(Reverse<usize>),
    Replace,
}

struct Edit {
    replaced: Span,
    text: String,
    order: EditOrder,
}

#[derive(Default)]
struct Rewriter {
    trusts_ipairs: bool,
    edits: Vec<Edit>,
    /// The most operators that can have run since the last interrupt.
    run: usize,
    /// This counts the pauses that have been added so far.
    pauses: usize,
    /// `pauses`, as each enclosing branch began.
    branches: Vec<usize>,
    /// The expressions at these addresses may be skipped.
    skippable: HashSet<*const Expression>,
    /// `run`, as each enclosing function began.
    outer_runs: Vec<usize>,
}

impl Rewriter {
    fn surround(&mut self, span: Span, before: String, after: &str) {
        let (start, end, length) = (span.start, span.end, span.len());
        self.edits.push(Edit {
            replaced: start..start,
            text: before,
            order: EditOrder::Open(Reverse(length)),
        });
        self.edits.push(Edit { replaced: end..end, text: after.into(), order: EditOrder::Close(length) });
    }

    fn pass_to(&mut self, helper: &str, span: Span) {
        self.surround(span, format!(" {HELPER_PREFIX}{helper}("), ")");
    }

    fn replace(&mut self, replaced: Span, text: impl Into<String>) {
        self.edits.push(Edit { replaced, text: text.into(), order: EditOrder::Replace });
    }

    /// Counts an operator. If the run is too long, `around` is passed through a call, which interrupts.
    fn count_operator(&mut self, around: &Expression) {
        self.run += 1;
        if self.run >= LONGEST_RUN {
            self.pass_to("pause", spans::of_expression(around));
            self.pauses += 1;
            self.run = 0;
        }
    }

    fn end_branch(&mut self) {
        // Its pause may be skipped, so what follows cannot count on it.
        if self.branches.pop() != Some(self.pauses) {
            self.run = LONGEST_RUN;
        }
    }

    /// `target ^= operand` or `target //= operand`, in which the target's table and key are worked out only once.
    /// It goes in a block, so that a bracket on the next line is not taken for a call.
    fn rewrite_assignment(&mut self, assignment: &CompoundAssignment, helper: &str) {
        let operator = spans::of_token(assignment.compound_operator().token());
        let end = spans::of_expression(assignment.rhs()).end;
        match assignment.lhs() {
            Var::Name(name) => {
                self.replace(operator, format!("= {HELPER_PREFIX}{helper}({},", name_of(name)));
                self.surround(spans::of_token(name).start..end, " do ".into(), ") end ");
            }
            Var::Expression(var) => {
                match var.suffixes().last() {
                    Some(Suffix::Index(Index::Brackets { brackets, .. })) => {
                        self.replace(spans::of_token(brackets.tokens().0), ",");
                        self.replace(spans::of_token(brackets.tokens().1), "");
                    }
                    Some(Suffix::Index(Index::Dot { dot, name })) => {
                        self.replace(spans::of_token(dot), ",");
                        self.replace(spans::of_token(name), format!("\"{}\"", name_of(name)));
                    }
                    _ => {}
                }
                self.replace(operator, ",");
                let whole = spans::start_of_prefix(var.prefix())..end;
                self.surround(
                    whole,
                    format!(" do {HELPER_PREFIX}update_field({HELPER_PREFIX}{helper}, "),
                    ") end ",
                );
            }
            _ => {}
        }
    }
}

impl Visitor for Rewriter {
    fn visit_expression(&mut self, expression: &Expression) {
        if let Expression::BinaryOperator { binop: BinOp::And(_) | BinOp::Or(_), rhs, .. } = expression {
            self.skippable.insert(&**rhs);
        }
        if self.skippable.contains(&std::ptr::from_ref(expression)) {
            self.branches.push(self.pauses);
        }
    }

    fn visit_expression_end(&mut self, expression: &Expression) {
        match expression {
            Expression::BinaryOperator { binop: BinOp::Caret(caret), .. } => {
                self.pass_to("power", spans::of_expression(expression));
                self.replace(spans::of_token(caret), ",");
            }
            Expression::BinaryOperator { binop: BinOp::DoubleSlash(slashes), .. } => {
                self.pass_to("floor_divide", spans::of_expression(expression));
                self.replace(spans::of_token(slashes), ",");
            }
            // These take no longer on a long string than on a short one.
            Expression::BinaryOperator {
                binop: BinOp::And(_) | BinOp::Or(_) | BinOp::TwoEqual(_) | BinOp::TildeEqual(_),
                ..
            } => {}
            Expression::BinaryOperator { .. } => self.count_operator(expression),
            Expression::UnaryOperator { unop: UnOp::Minus(_), expression: operand }
                if !matches!(**operand, Expression::Number(_)) =>
            {
                self.count_operator(expression)
            }
            Expression::Symbol(symbol) if symbol.is_symbol(Symbol::Ellipsis) => {
                self.count_operator(expression)
            }
            _ => {}
        }
        if self.skippable.remove(&std::ptr::from_ref(expression)) {
            self.end_branch();
        }
    }

    fn visit_if_expression(&mut self, choice: &IfExpression) {
        self.skippable.extend([choice.if_expression(), choice.else_expression()].map(std::ptr::from_ref));
    }

    fn visit_else_if_expression(&mut self, choice: &ElseIfExpression) {
        self.skippable.extend([choice.condition(), choice.expression()].map(std::ptr::from_ref));
    }

    fn visit_else_if(&mut self, branch: &full_moon::ast::ElseIf) {
        self.skippable.insert(branch.condition());
    }

    fn visit_block(&mut self, _: &Block) {
        self.branches.push(self.pauses);
    }

    fn visit_block_end(&mut self, _: &Block) {
        self.end_branch();
    }

    /// Calling a function is an interrupt, and so is leaving it.
    fn visit_function_body(&mut self, _: &FunctionBody) {
        self.outer_runs.push(std::mem::take(&mut self.run));
    }

    fn visit_function_body_end(&mut self, _: &FunctionBody) {
        self.run = self.outer_runs.pop().unwrap_or_default();
    }

    fn visit_local_assignment(&mut self, declaration: &LocalAssignment) {
        for value in declaration.expressions() {
            if self.outer_runs.is_empty() && matches!(value, Expression::TableConstructor(_)) {
                self.pass_to("pause", spans::of_expression(value));
            }
        }
    }

    fn visit_compound_assignment_end(&mut self, assignment: &CompoundAssignment) {
        match assignment.compound_operator() {
            CompoundOp::CaretEqual(_) => self.rewrite_assignment(assignment, "power"),
            CompoundOp::DoubleSlashEqual(_) => self.rewrite_assignment(assignment, "floor_divide"),
            _ => self.count_operator(assignment.rhs()),
        }
    }

    /// Its bounds may be strings, which it has to read even if it never loops.
    fn visit_numeric_for(&mut self, statement: &NumericFor) {
        self.count_operator(statement.start());
    }

    fn visit_generic_for(&mut self, statement: &GenericFor) {
        let (Some(first), Some(last)) =
            (statement.expressions().iter().next(), statement.expressions().last())
        else {
            return;
        };
        let calls_ipairs = matches!(first, Expression::FunctionCall(call)
            if plain_call(call).is_some_and(|(name, _)| name_of(name) == "ipairs"));
        if !(calls_ipairs && self.trusts_ipairs) {
            self.pass_to("each", spans::of_expression(first).start..spans::of_expression(last.value()).end);
        }
    }
}
