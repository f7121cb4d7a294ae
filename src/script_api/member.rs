//! What one row of the script API holds.

use std::sync::Arc;

use smallvec::SmallVec;

use super::arguments::Arguments;
use super::parameter::Parameter;
use super::scalar::Scalar;
use crate::mind::{Failure, Shape, Turn, World};
use crate::motion::Vehicle;
use crate::senses::Body;
use crate::space::{Bounds, Track};

pub(crate) struct Member {
    pub owner: Owner,
    pub name: &'static str,
    /// These are the Lua types of its value, or of a method's results. A `?` allows nil.
    pub results: &'static [&'static str],
    pub form: Form,
    pub parameters: &'static [Parameter],
    /// Each use costs this, besides what the function charges for work that varies.
    pub fuel: usize,
    pub compiled: Compiled,
    pub assignment: Option<Assignment>,
    /// An editor shows this.
    #[cfg_attr(not(test), allow(dead_code))]
    pub doc: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumCount)]
pub(crate) enum Owner {
    /// Every agent has it, and so `me` does too.
    Agent,
    Me,
    Path,
    World,
    Bounds,
}

pub(super) type Answers<'w> = Result<SmallVec<[Scalar<'w>; 5]>, Failure>;

/// What kind of member it is, with its one function.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// This is looked up each time that it is read, for the agent of that rank. A new property is usually one.
    Property(for<'w> fn(&mut Turn<'w>, u32) -> Scalar<'w>),
    /// These five cannot change within a pass, so the VM writes them into its tables.
    Body(BodyField),
    Vehicle(fn(&Vehicle) -> Scalar<'static>),
    PathField(fn(&Arc<Track>) -> Scalar<'static>),
    WorldField(fn(&World) -> Scalar<'static>),
    BoundsField(fn(&Bounds) -> Scalar<'static>),
    /// This method answers a question. If it changes anything, it needs a [`Compiled`] form of its own.
    Query(for<'w> fn(&mut Turn<'w>, &Arguments) -> Answers<'w>),
    /// This method has an effect. Compiled code calls it when the run ends, so the script must not be able to see that.
    Action(fn(&mut Turn, &Arguments) -> Result<(), Failure>),
    /// This method draws for the inspector.
    Drawing(fn(&Arguments) -> Shape),
    Custom(Custom),
}

/// Scripts read these for every neighbour, so compiled code has a loop for each.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BodyField {
    Position,
    Velocity,
    Heading,
    Id,
    Speed,
    Radius,
}

impl BodyField {
    #[inline(always)]
    pub fn read(self, body: &Body) -> Scalar<'static> {
        match self {
            Self::Position => body.position.into(),
            Self::Velocity => body.velocity.into(),
            Self::Heading => body.heading.into(),
            Self::Id => (body.id.0 as i64 as f64).into(),
            Self::Speed => body.speed.into(),
            Self::Radius => body.radius.into(),
        }
    }
}

/// These members make or take a table or a function. The two engines hold those differently, so each has its own code.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Custom {
    Alive,
    Memory,
    Team,
    Public,
    Path,
    Vars,
    Bounds,
    Neighbours,
    Nearest,
    Followers,
    Holders,
    Obstacles,
    Spawn,
    /// It refuses any argument, because a modder may think that it removes another agent.
    Despawn,
}

/// How compiled code uses a member.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Compiled {
    /// It calls the member's function for each agent.
    Generic,
    /// It does the same, and counts the call towards the limits on events and messages.
    Traffic,
    /// It is the same in every step.
    Constant,
    /// It hands the call to the VM.
    Never,
    /// These read or make changes that are still in the journal.
    Target,
    Order,
    Outcome,
    Route,
    RouteLength,
    Reach,
    Settle,
    Slot,
    /// These are quicker for a whole group at once.
    MaxSpeed,
    HasTag,
    Flock,
    Cast,
}

/// The fields of `me` that a script may assign.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Assignment {
    Target,
    Path,
    SpeedScale,
}

impl std::fmt::Debug for Member {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:?}.{}", self.owner, self.name)
    }
}

impl Owner {
    pub(super) const fn has(
        self,
        name: &'static str,
        results: &'static [&'static str],
        form: Form,
    ) -> Member {
        Member {
            owner: self,
            name,
            results,
            form,
            parameters: &[],
            fuel: 0,
            compiled: Compiled::Generic,
            assignment: None,
            doc: "",
        }
    }
}

impl Member {
    pub(super) const fn takes(self, parameters: &'static [Parameter]) -> Self {
        Self { parameters, ..self }
    }

    pub(super) const fn fuel(self, fuel: usize) -> Self {
        Self { fuel, ..self }
    }

    pub(super) const fn compiled(self, compiled: Compiled) -> Self {
        Self { compiled, ..self }
    }

    pub(super) const fn assigned(self, assignment: Assignment) -> Self {
        Self { assignment: Some(assignment), ..self }
    }

    pub(super) const fn doc(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }

    pub fn is_method(&self) -> bool {
        matches!(
            self.form,
            Form::Query(_) | Form::Action(_) | Form::Drawing(_) | Form::Custom(Custom::Despawn)
        ) || !self.parameters.is_empty()
    }

    /// Returns a call as a script would write it, for a message.
    pub fn usage(&self) -> String {
        let before = match self.owner {
            Owner::Agent => "agent:",
            Owner::Me => "me:",
            Owner::Path => "me.path:",
            Owner::World | Owner::Bounds => "world.",
        };
        let names: Vec<_> = self.parameters.iter().map(|parameter| parameter.name).collect();
        format!("{before}{}({})", self.name, names.join(", "))
    }
}
