//! From a parsed script to its [`Function`]s. This half has functions and statements.
//!
//! Everything is visited, even inside what is unsupported, because it may hold functions or
//! change a variable.

use std::sync::Arc;

use full_moon::ast::{self, Ast, CompoundOp, FunctionBody, LastStmt, Parameter, Stmt, Var};
use full_moon::node::Node;
use full_moon::tokenizer::TokenReference;
use smol_str::SmolStr;

use super::scopes::Scopes;
use super::syntax::{Action, Arithmetic, Block, Expression, Function, Key, Origin, Place, Script, Statement};
use crate::compile::reasons::{self, Reason};

const DEEPEST_NESTING: usize = 48;
const LARGEST_FUNCTION: usize = 4_000;

/// Returns a script's functions in the order that they end, which is how Luau numbers them.
///
/// `locals` are declared before its first line. `helpers` begins the names of the globals that
/// it has been rewritten to call.
pub(crate) fn lower(name: &str, tree: &Ast, locals: &[&str], helpers: &str) -> Vec<Arc<Function>> {
    let script = Arc::new(Script { name: name.into(), ..Script::default() });
    let mut lowering = Lowering { script, helpers: helpers.into(), ..Lowering::default() };
    lowering.scopes.open_function();
    for local in locals {
        lowering.scopes.declare((*local).into());
    }
    lowering.block(tree.nodes());
    if lowering.scopes.is_distrusted {
        return Vec::new();
    }
    lowering.script.variables.get_or_init(|| lowering.scopes.variables);
    lowering.functions
}

/// How large the function that is being lowered is.
#[derive(Clone, Copy, Default)]
struct Extent {
    size: usize,
    depth: usize,
    height: usize,
}

#[derive(Default)]
pub(super) struct Lowering {
    script: Arc<Script>,
    pub helpers: SmolStr,
    pub scopes: Scopes,
    functions: Vec<Arc<Function>>,
    extent: Extent,
}

pub(super) fn name_of(token: &TokenReference) -> SmolStr {
    token.token().to_string().into()
}

/// The parser's own `start_position` takes twice as long for each `if` that is nested in an expression.
fn line_of(node: &impl Node) -> usize {
    node.tokens().next().map_or(0, |token| token.token().start_position().line())
}

impl Lowering {
    /// Lowers one node. Past the deepest nesting it is `None`, so that no tree is too deep to walk.
    pub fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let opened = self.depth();
        self.deepen();
        let lowered = lower(self);
        self.rise_to(opened);
        (opened < DEEPEST_NESTING).then_some(lowered)
    }

    pub fn depth(&self) -> usize {
        self.extent.depth
    }

    /// Counts a node, in which the next ones nest.
    pub fn deepen(&mut self) {
        self.extent.size += 1;
        self.extent.depth += 1;
        self.extent.height = self.extent.height.max(self.extent.depth);
    }

    pub fn rise_to(&mut self, depth: usize) {
        self.extent.depth = depth;
    }

    pub fn function(&mut self, written: &FunctionBody, has_self: bool) -> Expression {
        let line = line_of(written.parameters_parentheses().tokens().0);
        let enclosing = std::mem::take(&mut self.extent);
        self.scopes.open_function();
        let opened = self.scopes.open_block();
        let named = written.parameters().iter().filter_map(|parameter| match parameter {
            Parameter::Name(name) => Some(name_of(name)),
            _ => None,
        });
        let names = has_self.then(|| "self".into()).into_iter().chain(named);
        let parameters = names.map(|name| self.scopes.declare(name)).count();
        let mut body = self.block(written.block());
        self.scopes.close_block(opened);
        let (mut slots, outers) = self.scopes.close_function();
        let Extent { size, height, .. } = std::mem::replace(&mut self.extent, enclosing);
        let excess = (size > LARGEST_FUNCTION).then_some(reasons::TOO_LONG);
        if let Some(reason) = excess.or((height > DEEPEST_NESTING).then_some(reasons::DEEP_SYNTAX)) {
            body = vec![Statement { line, action: Action::Unsupported(reason) }];
            slots = parameters;
        }
        let (size, height) = (size.min(LARGEST_FUNCTION), height.min(DEEPEST_NESTING));
        let script = self.script.clone();
        let function = Arc::new(Function { script, line, parameters, outers, slots, body, size, height });
        self.functions.push(function.clone());
        // The functions round it hold it, so they must not nest without end either.
        if self.scopes.depth() > 8 {
            return Expression::Unsupported(reasons::DEEP_FUNCTIONS);
        }
        Expression::Function(function)
    }

    fn block(&mut self, block: &ast::Block) -> Block {
        let opened = self.scopes.open_block();
        let statements = self.statements(block);
        self.scopes.close_block(opened);
        statements
    }

    /// Leaves their locals in scope.
    fn statements(&mut self, block: &ast::Block) -> Block {
        let mut statements = Vec::new();
        let mut push = |line, action: Option<Action>| {
            statements.push(Statement {
                line,
                action: action.unwrap_or(Action::Unsupported(reasons::DEEP_SYNTAX)),
            });
        };
        for statement in block.stmts() {
            push(line_of(statement), self.nested(|lowering| lowering.statement(statement)));
        }
        if let Some(last) = block.last_stmt() {
            push(line_of(last), self.nested(|lowering| lowering.last_statement(last)));
        }
        statements
    }

    fn last_statement(&mut self, statement: &LastStmt) -> Action {
        match statement {
            LastStmt::Break(_) => Action::Break,
            LastStmt::Continue(_) => Action::Continue,
            LastStmt::Return(returned) => Action::Return(self.expressions(returned.returns())),
            _ => self.unknown(),
        }
    }

    fn statement(&mut self, statement: &Stmt) -> Action {
        match statement {
            Stmt::LocalAssignment(local) => self.declaration(local.names(), local.expressions()),
            Stmt::ConstAssignment(local) => self.declaration(local.names(), local.expressions()),
            Stmt::LocalFunction(local) => self.local_function(local.name(), local.body()),
            Stmt::ConstFunction(local) => self.local_function(local.name(), local.body()),
            Stmt::FunctionDeclaration(declaration) => self.function_declaration(declaration),
            Stmt::Assignment(assignment) => self.assignment(assignment),
            Stmt::CompoundAssignment(assignment) => self.compound_assignment(assignment),
            Stmt::FunctionCall(call) => match self.function_call(call) {
                Expression::Call(call) => Action::Call(*call),
                other => Action::Declare(Vec::new(), vec![other]),
            },
            Stmt::If(choice) => self.choice(choice),
            Stmt::NumericFor(count) => self.count(count),
            Stmt::GenericFor(walk) => self.walk(walk),
            Stmt::While(repeat) => {
                Action::While(self.expression(repeat.condition()), self.block(repeat.block()))
            }
            Stmt::Repeat(repeat) => {
                let opened = self.scopes.open_block();
                let action = Action::Repeat(self.statements(repeat.block()), self.expression(repeat.until()));
                self.scopes.close_block(opened);
                action
            }
            Stmt::Do(block) => Action::Do(self.block(block.block())),
            Stmt::TypeDeclaration(_) | Stmt::ExportedTypeDeclaration(_) => Action::Do(Vec::new()),
            _ => self.unknown(),
        }
    }

    /// Syntax that this does not know might hide functions and assignments, so none of the script is compiled.
    pub fn unknown(&mut self) -> Action {
        self.scopes.is_distrusted = true;
        Action::Unsupported(reasons::ODD_SYNTAX)
    }

    fn declaration<'a>(
        &mut self,
        names: impl IntoIterator<Item = &'a TokenReference>,
        values: impl IntoIterator<Item = &'a ast::Expression>,
    ) -> Action {
        let written: Vec<_> = values.into_iter().collect();
        let values = self.expressions(written.iter().copied());
        let mut slots = Vec::new();
        for (at, name) in names.into_iter().map(name_of).enumerate() {
            slots.push(self.scopes.declare(name.clone()));
            let is_new_table = written.get(at).is_some_and(|value| self.is_constructor(value));
            if let Some(variable) = self.scopes.variable(&name) {
                variable.is_new_table = is_new_table;
            }
        }
        Action::Declare(slots, values)
    }

    fn local_function(&mut self, name: &TokenReference, body: &FunctionBody) -> Action {
        let slot = self.scopes.declare(name_of(name));
        let function = self.function(body, false);
        if let Expression::Function(function) = &function
            && function.outers.iter().any(|outer| matches!(outer.origin, Origin::Local(held) if held == slot))
        {
            return Action::Unsupported(reasons::LOCAL_RECURSION);
        }
        Action::Declare(vec![slot], vec![function])
    }

    fn function_declaration(&mut self, declaration: &ast::FunctionDeclaration) -> Action {
        let (names, has_self) = (declaration.name().names(), declaration.name().method_name().is_some());
        let name = names.iter().next().map(name_of).unwrap_or_default();
        if names.len() == 1 && !has_self {
            self.scopes.note_assignment(&name);
        } else {
            self.scopes.note_field_assignment(&name);
        }
        self.scopes.resolve(name);
        self.function(declaration.body(), has_self);
        Action::Unsupported(reasons::GLOBAL_FUNCTION)
    }

    fn place(&mut self, written: &Var) -> Result<Place, Reason> {
        match written {
            Var::Name(name) => {
                self.scopes.note_assignment(&name_of(name));
                match self.scopes.resolve(name_of(name)) {
                    Origin::Local(slot) => Ok(Place::Local(slot)),
                    Origin::Outer(_) => Err(reasons::OUTER_ASSIGNMENT),
                }
            }
            Var::Expression(field) => {
                if let ast::Prefix::Name(name) = field.prefix() {
                    self.scopes.note_field_assignment(&name_of(name));
                }
                match self.chain(field.prefix(), field.suffixes()) {
                    Expression::Field(table, key) => Ok(Place::Field(*table, key)),
                    Expression::Index(pair) => match *pair {
                        [table, Expression::Text(key)] => Ok(Place::Field(table, Key::new(key))),
                        [table, key] => Ok(Place::Index(table, key)),
                    },
                    _ => Err(reasons::DEEP_SYNTAX),
                }
            }
            _ => {
                self.unknown();
                Err(reasons::ODD_SYNTAX)
            }
        }
    }

    fn assignment(&mut self, assignment: &ast::Assignment) -> Action {
        let places: Vec<_> = assignment.variables().iter().map(|place| self.place(place)).collect();
        let values = self.expressions(assignment.expressions());
        match places.into_iter().collect::<Result<Vec<_>, _>>() {
            Ok(places) if places.len() > 16 => Action::Unsupported(reasons::LONG_ASSIGNMENT),
            Ok(places) if may_overlap(&places) => Action::Unsupported(reasons::DOUBLE_ASSIGNMENT),
            Ok(places) => Action::Assign(places, values),
            Err(reason) => Action::Unsupported(reason),
        }
    }

    fn compound_assignment(&mut self, assignment: &ast::CompoundAssignment) -> Action {
        let (place, value) = (self.place(assignment.lhs()), self.expression(assignment.rhs()));
        let operator = match assignment.compound_operator() {
            CompoundOp::PlusEqual(_) => Arithmetic::Add,
            CompoundOp::MinusEqual(_) => Arithmetic::Subtract,
            CompoundOp::StarEqual(_) => Arithmetic::Multiply,
            CompoundOp::SlashEqual(_) => Arithmetic::Divide,
            CompoundOp::PercentEqual(_) => Arithmetic::Remainder,
            _ => return Action::Unsupported(reasons::JOINED_STRINGS),
        };
        place.map_or_else(Action::Unsupported, |place| Action::Update(place, operator, value))
    }

    fn choice(&mut self, choice: &ast::If) -> Action {
        let others = choice.else_if().into_iter().flatten();
        if choice.binding().is_some() || others.clone().any(|other| other.binding().is_some()) {
            return self.unknown();
        }
        let mut branches = vec![(self.expression(choice.condition()), self.block(choice.block()))];
        branches.extend(others.map(|other| (self.expression(other.condition()), self.block(other.block()))));
        Action::If(branches, choice.else_block().map(|block| self.block(block)).unwrap_or_default())
    }

    fn count(&mut self, count: &ast::NumericFor) -> Action {
        let (first, last) = (self.expression(count.start()), self.expression(count.end()));
        let step = count.step().map_or(Expression::Number(1.0), |step| self.expression(step));
        let opened = self.scopes.open_block();
        let counter = self.scopes.declare(name_of(count.index_variable()));
        let body = self.block(count.block());
        self.scopes.close_block(opened);
        Action::Count { counter, first, last, step, body }
    }

    fn walk(&mut self, walk: &ast::GenericFor) -> Action {
        let source = self.walked(walk.expressions());
        let opened = self.scopes.open_block();
        let names = walk.names().iter().map(|name| self.scopes.declare(name_of(name))).collect();
        let body = self.block(walk.block());
        self.scopes.close_block(opened);
        match source {
            Some((walker, subject)) => Action::Walk { names, walker, subject, body },
            None => Action::Unsupported(reasons::OWN_ITERATOR),
        }
    }
}

/// Which of two such assignments wins depends on how Luau has compiled them.
fn may_overlap(places: &[Place]) -> bool {
    let is_same = |a: &Place, b: &Place| match (a, b) {
        (Place::Local(a), Place::Local(b)) => a == b,
        (Place::Field(_, a), Place::Field(_, b)) => a.text == b.text,
        (Place::Local(_), _) | (_, Place::Local(_)) => false,
        _ => true,
    };
    places.iter().enumerate().any(|(at, place)| places[..at].iter().any(|earlier| is_same(earlier, place)))
}
