//! What memory, `vars`, messages and events hold.

use std::collections::BTreeMap;
use std::mem::MaybeUninit;

use crate::boundary::arguments::{AgentId, BadArgument, List, Text, Vec3, chosen, required};
use crate::boundary::loan::Loan;

/// More than the simulation allows, so that it words the error. A value that holds itself stops here.
const MOST_DEPTH: usize = 10;

#[derive(Clone, Copy, strum::EnumIter)]
#[repr(C)]
pub enum ValueKind {
    Nil,
    Number,
    Bool,
    Text,
    Vector,
    Agent,
    List,
    Record,
}

/// A Lua value. Only the field of its `kind` is read, and all zeros is nil.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Value {
    kind: MaybeUninit<ValueKind>,
    boolean: bool,
    number: f64,
    agent: AgentId,
    vector: Vec3,
    text: Text,
    /// Of a list, or of a record.
    items: List<Value>,
    /// Its key, where it is a field of a record.
    name: Text,
}

impl Default for Value {
    fn default() -> Self {
        Self::of(ValueKind::Nil)
    }
}

impl Value {
    fn of(kind: ValueKind) -> Self {
        let (boolean, number, agent, vector, text, items, name) = Default::default();
        Self { kind: MaybeUninit::new(kind), boolean, number, agent, vector, text, items, name }
    }

    pub(crate) fn lend(value: Option<&moonsteer::Value>, loan: &Loan) -> Self {
        use moonsteer::Value as Own;
        match value {
            Some(&Own::Number(number)) => Self { number, ..Self::of(ValueKind::Number) },
            Some(&Own::Bool(boolean)) => Self { boolean, ..Self::of(ValueKind::Bool) },
            Some(Own::Text(text)) => Self { text: loan.text(text), ..Self::of(ValueKind::Text) },
            Some(&Own::Vector(vector)) => Self { vector: vector.into(), ..Self::of(ValueKind::Vector) },
            Some(&Own::Agent(agent)) => Self { agent: agent.into(), ..Self::of(ValueKind::Agent) },
            Some(Own::List(items)) => {
                Self { items: Self::lend_all(items, loan), ..Self::of(ValueKind::List) }
            }
            Some(Own::Record(fields)) => {
                Self::lend_record(fields.iter().map(|(name, it)| (&**name, it)), loan)
            }
            _ => Self::default(),
        }
    }

    pub(crate) fn lend_all(values: &[moonsteer::Value], loan: &Loan) -> List<Self> {
        loan.list(values.iter().map(|value| Self::lend(Some(value), loan)))
    }

    pub(crate) fn lend_record<'a>(
        fields: impl Iterator<Item = (&'a str, &'a moonsteer::Value)>,
        loan: &Loan,
    ) -> Self {
        let field = |(name, value)| Self { name: loan.text(name), ..Self::lend(Some(value), loan) };
        Self { items: loan.list(fields.map(field)), ..Self::of(ValueKind::Record) }
    }

    pub(crate) fn read(value: Option<&Self>) -> Result<Option<moonsteer::Value>, BadArgument> {
        required(value, "value")?.read_within(MOST_DEPTH)
    }

    /// A record's fields in the order given, less those that are nil. Nil itself has none.
    pub(crate) fn fields(&self, name: &str) -> Result<Vec<(&str, moonsteer::Value)>, BadArgument> {
        match chosen(&self.kind, "kind")? {
            ValueKind::Nil => Ok(Vec::new()),
            ValueKind::Record => self.fields_within(MOST_DEPTH),
            _ => Err(BadArgument(format!("`{name}` must be a record"))),
        }
    }

    fn fields_within(&self, depth: usize) -> Result<Vec<(&str, moonsteer::Value)>, BadArgument> {
        let mut fields = Vec::new();
        for item in self.items.read("items")? {
            let name = item.name.read("name")?;
            fields.extend(item.read_within(depth)?.map(|value| (name, value)));
        }
        Ok(fields)
    }

    fn read_within(&self, depth: usize) -> Result<Option<moonsteer::Value>, BadArgument> {
        let depth =
            depth.checked_sub(1).ok_or_else(|| BadArgument("the value is nested too deeply".into()))?;
        Ok(Some(match chosen(&self.kind, "kind")? {
            ValueKind::Nil => return Ok(None),
            ValueKind::Number => self.number.into(),
            ValueKind::Bool => self.boolean.into(),
            ValueKind::Text => self.text.read("text")?.into(),
            ValueKind::Vector => moonsteer::Value::Vector(self.vector.into()),
            ValueKind::Agent => moonsteer::Value::Agent(self.agent.into()),
            ValueKind::List => {
                let item = |it: &Self| {
                    it.read_within(depth)?.ok_or_else(|| BadArgument("a list cannot hold nil".into()))
                };
                self.items.read("items")?.iter().map(item).collect::<Result<Vec<_>, _>>()?.into()
            }
            ValueKind::Record => {
                let fields =
                    self.fields_within(depth)?.into_iter().map(|(name, value)| (name.to_owned(), value));
                BTreeMap::from_iter(fields).into()
            }
        }))
    }
}
