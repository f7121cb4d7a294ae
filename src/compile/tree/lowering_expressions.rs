//! From a parsed expression to an [`Expression`].

use full_moon::ast::luau::IfExpression;
use full_moon::ast::punctuated::Punctuated;
use full_moon::ast::{self, BinOp, Field, FunctionArgs, FunctionCall, Index, Prefix, Suffix, UnOp, Var};
use full_moon::tokenizer::{Symbol, TokenReference, TokenType};

use super::lowering::{Lowering, name_of};
use super::syntax::{Arithmetic, Call, Comparison, Expression, Key, LONGEST_TEXT, Origin};
use crate::compile::reasons;

/// Fields, calls or branches in a row.
const LONGEST_CHAIN: usize = 12;
/// A list of arguments, results or fields has at most this many items.
const LONGEST_LIST: usize = 32;

impl Lowering {
    pub fn expressions<'a>(
        &mut self,
        written: impl IntoIterator<Item = &'a ast::Expression>,
    ) -> Vec<Expression> {
        let list: Vec<_> = written.into_iter().map(|expression| self.expression(expression)).collect();
        if list.len() > LONGEST_LIST { vec![Expression::Unsupported(reasons::LONG_LIST)] } else { list }
    }

    pub fn expression(&mut self, written: &ast::Expression) -> Expression {
        self.nested(|lowering| lowering.any_expression(written))
            .unwrap_or(Expression::Unsupported(reasons::DEEP_SYNTAX))
    }

    fn any_expression(&mut self, written: &ast::Expression) -> Expression {
        match written {
            ast::Expression::BinaryOperator { lhs, binop, rhs } => {
                binary(binop, Box::new([self.expression(lhs), self.expression(rhs)]))
            }
            ast::Expression::UnaryOperator { unop, expression } => match unop {
                UnOp::Minus(_) => Expression::Negate(self.expression(expression).into()),
                UnOp::Not(_) => Expression::Not(self.expression(expression).into()),
                UnOp::Hash(_) => Expression::Length(self.only_read(expression).into()),
                _ => self.unknown_expression(),
            },
            ast::Expression::Parentheses { expression, .. }
            | ast::Expression::TypeAssertion { expression, .. } => match self.expression(expression) {
                Expression::Call(call) => Expression::FirstOf(call),
                single => single,
            },
            ast::Expression::Function(function) => self.function(function.body(), false),
            ast::Expression::FunctionCall(call) => self.function_call(call),
            ast::Expression::IfExpression(choice) => self.if_expression(choice),
            ast::Expression::InterpolatedString(text) => {
                self.expressions(text.expressions());
                Expression::Unsupported(reasons::JOINED_STRINGS)
            }
            ast::Expression::TableConstructor(table) => self.table(table),
            ast::Expression::Number(token) => number(&name_of(token)),
            ast::Expression::String(token) => text(token),
            ast::Expression::Symbol(symbol) if symbol.is_symbol(Symbol::Nil) => Expression::Nil,
            ast::Expression::Symbol(symbol) if symbol.is_symbol(Symbol::True) => Expression::Truth(true),
            ast::Expression::Symbol(symbol) if symbol.is_symbol(Symbol::False) => Expression::Truth(false),
            ast::Expression::Symbol(_) => Expression::Unsupported(reasons::VARARGS),
            ast::Expression::Var(Var::Name(name)) => {
                self.scopes.note_exposure(&name_of(name));
                self.name(name)
            }
            ast::Expression::Var(Var::Expression(field)) => self.chain(field.prefix(), field.suffixes()),
            _ => self.unknown_expression(),
        }
    }

    fn unknown_expression(&mut self) -> Expression {
        self.unknown();
        Expression::Unsupported(reasons::ODD_SYNTAX)
    }

    fn name(&mut self, name: &TokenReference) -> Expression {
        match self.scopes.resolve(name_of(name)) {
            Origin::Local(slot) => Expression::Local(slot),
            Origin::Outer(index) => Expression::Outer(index),
        }
    }

    /// Lowers an expression whose value is looked at, but neither changed nor kept.
    fn only_read(&mut self, written: &ast::Expression) -> Expression {
        match written {
            ast::Expression::Var(Var::Name(name)) => self.name(name),
            other => self.expression(other),
        }
    }

    pub fn function_call(&mut self, call: &FunctionCall) -> Expression {
        self.chain(call.prefix(), call.suffixes())
    }

    /// Lowers a chain such as `a.b[c]:d(e)`.
    pub fn chain<'a>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'a Suffix>) -> Expression {
        let mut suffixes = suffixes.peekable();
        let mut chain = match prefix {
            Prefix::Name(name) => {
                if !matches!(suffixes.peek(), Some(Suffix::Index(_))) {
                    self.scopes.note_exposure(&name_of(name));
                }
                self.name(name)
            }
            Prefix::Expression(expression) => self.expression(expression),
            _ => self.unknown_expression(),
        };
        let opened = self.depth();
        for (at, suffix) in suffixes.enumerate() {
            self.deepen();
            chain = self.extend(chain, suffix);
            if at >= LONGEST_CHAIN {
                chain = Expression::Unsupported(reasons::DEEP_SYNTAX);
            }
        }
        self.rise_to(opened);
        chain
    }

    fn extend(&mut self, chain: Expression, suffix: &Suffix) -> Expression {
        let call = |callee, method, arguments| Expression::Call(Box::new(Call { callee, method, arguments }));
        match suffix {
            Suffix::Index(Index::Dot { name, .. }) => {
                Expression::Field(chain.into(), Key::new(name_of(name)))
            }
            Suffix::Index(Index::Brackets { expression, .. }) => {
                Expression::Index(Box::new([chain, self.expression(expression)]))
            }
            Suffix::Call(ast::Call::AnonymousCall(arguments)) => call(chain, None, self.arguments(arguments)),
            Suffix::Call(ast::Call::MethodCall(method)) => {
                call(chain, Some(Key::new(name_of(method.name()))), self.arguments(method.args()))
            }
            _ => self.unknown_expression(),
        }
    }

    fn arguments(&mut self, written: &FunctionArgs) -> Vec<Expression> {
        match written {
            FunctionArgs::Parentheses { arguments, .. } => self.expressions(arguments),
            FunctionArgs::String(token) => vec![text(token)],
            FunctionArgs::TableConstructor(table) => vec![self.table(table)],
            _ => vec![self.unknown_expression()],
        }
    }

    fn table(&mut self, table: &ast::TableConstructor) -> Expression {
        let lower = |field: &Field| match field {
            Field::NameKey { key, value, .. } => Some((Some(name_of(key)), self.expression(value))),
            Field::NoKey(value) => Some((None, self.expression(value))),
            Field::ExpressionKey { key, value, .. } => match (self.expression(key), self.expression(value)) {
                (Expression::Text(key), value) => Some((Some(key), value)),
                _ => None,
            },
            _ => Some((None, self.unknown_expression())),
        };
        let fields: Vec<_> = table.fields().iter().map(lower).collect();
        match fields.into_iter().collect::<Option<Vec<_>>>() {
            Some(fields) if fields.len() <= LONGEST_LIST => Expression::Table(fields),
            Some(_) => Expression::Unsupported(reasons::LONG_LIST),
            None => Expression::Unsupported(reasons::COMPUTED_KEYS),
        }
    }

    fn if_expression(&mut self, choice: &IfExpression) -> Expression {
        let others = choice.else_if_expressions().into_iter().flatten();
        if choice.binding().is_some() || others.clone().any(|other| other.binding().is_some()) {
            return self.unknown_expression();
        }
        let opened = self.depth();
        let first = (choice.condition(), choice.if_expression());
        let mut branches = Vec::new();
        for (condition, value) in
            [first].into_iter().chain(others.map(|it| (it.condition(), it.expression())))
        {
            self.deepen();
            branches.push((self.expression(condition), self.expression(value)));
        }
        let otherwise = self.expression(choice.else_expression());
        self.rise_to(opened);
        if branches.len() > LONGEST_CHAIN {
            return Expression::Unsupported(reasons::DEEP_SYNTAX);
        }
        let choose =
            |otherwise, (condition, value)| Expression::Choose(Box::new([condition, value, otherwise]));
        branches.into_iter().rev().fold(otherwise, choose)
    }

    /// Returns the arguments, if this is a call of that helper.
    fn helper_call<'a>(
        &self,
        written: &'a ast::Expression,
        helper: &str,
    ) -> Option<&'a Punctuated<ast::Expression>> {
        let (name, FunctionArgs::Parentheses { arguments, .. }) = plain_call(written)? else { return None };
        (name_of(name).strip_prefix(self.helpers.as_str()) == Some(helper)).then_some(arguments)
    }

    pub fn is_constructor(&self, written: &ast::Expression) -> bool {
        matches!(
            self.helper_call(written, "pause").and_then(only).unwrap_or(written),
            ast::Expression::TableConstructor(_)
        )
    }

    /// Returns what a `for … in` goes over, and the function that it does so with, such as `ipairs`.
    pub fn walked(
        &mut self,
        written: &Punctuated<ast::Expression>,
    ) -> Option<(Option<Expression>, Expression)> {
        let list = only(written).and_then(|it| self.helper_call(it, "each")).unwrap_or(written);
        let Some(source) = only(list) else {
            self.expressions(list);
            return None;
        };
        if let Some((name, arguments)) = plain_call(source)
            && matches!(&*name_of(name), "ipairs" | "pairs")
            && self.scopes.variable(&name_of(name)).is_none()
        {
            match arguments {
                FunctionArgs::Parentheses { arguments, .. } if let Some(subject) = only(arguments) => {
                    return Some((Some(self.name(name)), self.only_read(subject)));
                }
                FunctionArgs::TableConstructor(table) => {
                    return Some((Some(self.name(name)), self.table(table)));
                }
                _ => {}
            }
        }
        Some((None, self.only_read(source)))
    }
}

fn only(list: &Punctuated<ast::Expression>) -> Option<&ast::Expression> {
    list.iter().next().filter(|_| list.len() == 1)
}

/// Returns the name and arguments of `name(…)`.
fn plain_call(expression: &ast::Expression) -> Option<(&TokenReference, &FunctionArgs)> {
    let ast::Expression::FunctionCall(call) = expression else { return None };
    let mut suffixes = call.suffixes();
    match (call.prefix(), suffixes.next(), suffixes.next()) {
        (Prefix::Name(name), Some(Suffix::Call(ast::Call::AnonymousCall(arguments))), None) => {
            Some((name, arguments))
        }
        _ => None,
    }
}

fn binary(operator: &BinOp, sides: Box<[Expression; 2]>) -> Expression {
    match operator {
        BinOp::And(_) => Expression::And(sides),
        BinOp::Or(_) => Expression::Or(sides),
        BinOp::Plus(_) => Expression::Arithmetic(Arithmetic::Add, sides),
        BinOp::Minus(_) => Expression::Arithmetic(Arithmetic::Subtract, sides),
        BinOp::Star(_) => Expression::Arithmetic(Arithmetic::Multiply, sides),
        BinOp::Slash(_) => Expression::Arithmetic(Arithmetic::Divide, sides),
        BinOp::Percent(_) => Expression::Arithmetic(Arithmetic::Remainder, sides),
        BinOp::TwoEqual(_) => Expression::Compare(Comparison::Equal, sides),
        BinOp::TildeEqual(_) => Expression::Compare(Comparison::Unequal, sides),
        BinOp::LessThan(_) => Expression::Compare(Comparison::Less, sides),
        BinOp::LessThanEqual(_) => Expression::Compare(Comparison::AtMost, sides),
        BinOp::GreaterThan(_) => Expression::Compare(Comparison::Greater, sides),
        BinOp::GreaterThanEqual(_) => Expression::Compare(Comparison::AtLeast, sides),
        BinOp::TwoDots(_) => Expression::Unsupported(reasons::JOINED_STRINGS),
        _ => Expression::Unsupported(reasons::ODD_OPERATOR),
    }
}

fn number(written: &str) -> Expression {
    let digits = written.replace('_', "").to_ascii_lowercase();
    let whole = |digits, radix| u64::from_str_radix(digits, radix).ok().map(|whole| whole as f64);
    let number = match (digits.strip_prefix("0x"), digits.strip_prefix("0b")) {
        (Some(digits), _) => whole(digits, 16),
        (_, Some(digits)) => whole(digits, 2),
        _ => digits.parse().ok(),
    };
    number.map_or(Expression::Unsupported(reasons::ODD_NUMBER), Expression::Number)
}

fn text(token: &TokenReference) -> Expression {
    match token.token_type() {
        TokenType::StringLiteral { literal, .. }
            if literal.len() <= LONGEST_TEXT && !literal.contains(['\\', '\n', '\r']) =>
        {
            Expression::Text(literal.as_str().into())
        }
        _ => Expression::Unsupported(reasons::ODD_STRING),
    }
}
