//! A function as the compiler runs it: a small tree, in which every name has been looked up.

use std::sync::{Arc, OnceLock};

use smol_str::SmolStr;

use crate::compile::reasons::Reason;
use crate::script_api::{Member, find_on_me};

/// A text has at most this many bytes. Compiled code holds no longer text, so none takes long to compare.
pub(crate) const LONGEST_TEXT: usize = 256;

/// Which of its function's local variables. Parameters come first.
pub(in crate::compile) type Slot = usize;

/// What the functions of one file share.
#[derive(Debug, Default)]
pub(in crate::compile) struct Script {
    /// This is its name in the pack.
    pub name: Arc<str>,
    /// Known once the whole file has been read.
    pub variables: OnceLock<Vec<Variable>>,
}

/// What a script does with one of its local variables.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Variable {
    /// It is assigned somewhere after its declaration.
    pub(in crate::compile) is_assigned: bool,
    /// By a function inside the one that declares it, so perhaps while the game runs.
    pub is_assigned_inside: bool,
    /// Its value is used for more than reading fields, so a table in it might be changed later.
    pub(super) is_exposed: bool,
    /// It is given its value by a table constructor, so no other variable starts with the same table.
    pub(super) is_new_table: bool,
    /// This many functions enclose its declaration.
    pub(in crate::compile) depth: usize,
    pub(in crate::compile) slot: Slot,
}

impl Variable {
    /// Returns whether it holds a table that nothing can change once the script has loaded.
    pub fn is_sealed(&self) -> bool {
        self.is_new_table && !self.is_assigned && !self.is_exposed
    }
}

#[derive(Debug)]
pub(crate) struct Function {
    pub(in crate::compile) script: Arc<Script>,
    pub line: usize,
    pub parameters: usize,
    /// The names that it, or a function in it, uses and does not declare.
    pub outers: Vec<Outer>,
    pub(in crate::compile) slots: usize,
    pub(in crate::compile) body: Block,
    /// This counts its statements and expressions.
    pub(in crate::compile) size: usize,
    /// This is how deeply those nest.
    pub(in crate::compile) height: usize,
}

impl Function {
    /// Returns `None` for a global.
    pub fn variable(&self, outer: &Outer) -> Option<&Variable> {
        self.script.variables.get()?.get(outer.variable?)
    }
}

#[derive(Debug)]
pub(crate) struct Outer {
    pub name: SmolStr,
    /// Which of the script's variables. `None` is a global.
    pub(in crate::compile) variable: Option<usize>,
    /// Where the enclosing function has it.
    pub(in crate::compile) origin: Origin,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::compile) enum Origin {
    Local(Slot),
    Outer(usize),
}

pub(in crate::compile) type Block = Vec<Statement>;

#[derive(Debug)]
pub(in crate::compile) struct Statement {
    pub line: usize,
    pub action: Action,
}

#[derive(Debug)]
pub(in crate::compile) enum Action {
    Declare(Vec<Slot>, Vec<Expression>),
    Assign(Vec<Place>, Vec<Expression>),
    /// This is a statement such as `+=`.
    Update(Place, Arithmetic, Expression),
    Call(Call),
    If(Vec<(Expression, Block)>, Block),
    Count {
        counter: Slot,
        first: Expression,
        last: Expression,
        step: Expression,
        body: Block,
    },
    /// `for … in`, over the list that is either `subject` or the argument of `walker`.
    Walk {
        names: Vec<Slot>,
        walker: Option<Expression>,
        subject: Expression,
        body: Block,
    },
    While(Expression, Block),
    Repeat(Block, Expression),
    Do(Block),
    Break,
    Continue,
    Return(Vec<Expression>),
    Unsupported(Reason),
}

#[derive(Debug)]
pub(in crate::compile) enum Place {
    Local(Slot),
    Field(Expression, Key),
    /// A table, and a key that is worked out.
    Index(Expression, Expression),
}

/// This is a field's name. What it means to an agent is worked out once.
#[derive(Debug)]
pub(in crate::compile) struct Key {
    pub text: SmolStr,
    pub agent_member: Option<&'static Member>,
}

impl Key {
    pub fn new(text: SmolStr) -> Self {
        Self { agent_member: find_on_me(text.as_bytes()), text }
    }
}

#[derive(Debug)]
pub(in crate::compile) enum Expression {
    Nil,
    Truth(bool),
    Number(f64),
    Text(SmolStr),
    Local(Slot),
    Outer(usize),
    Field(Box<Expression>, Key),
    Index(Box<[Expression; 2]>),
    Call(Box<Call>),
    /// A call in brackets, which gives one value however many it returns.
    FirstOf(Box<Call>),
    Arithmetic(Arithmetic, Box<[Expression; 2]>),
    Compare(Comparison, Box<[Expression; 2]>),
    And(Box<[Expression; 2]>),
    Or(Box<[Expression; 2]>),
    Not(Box<Expression>),
    Negate(Box<Expression>),
    Length(Box<Expression>),
    /// The condition, and the values for true and for false.
    Choose(Box<[Expression; 3]>),
    Function(Arc<Function>),
    /// The items of a list have no keys.
    Table(Vec<(Option<SmolStr>, Expression)>),
    Unsupported(Reason),
}

#[derive(Debug)]
pub(in crate::compile) struct Call {
    /// The function, or the subject of the method.
    pub callee: Expression,
    pub method: Option<Key>,
    pub arguments: Vec<Expression>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::compile) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::compile) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}
