//! Who is who, for the inspector and for pictures: the colour, shape and label of each kind of agent.

use super::roster::Roster;
use crate::pack::Figure;
use crate::simulation::{AgentRef, Simulation};

/// These go to kinds that have no colour of their own, in order. The page has the same.
pub(crate) const COLOURS: [u32; 8] =
    [0xf2b85c, 0x6cc5f0, 0xf0766e, 0x8ed68a, 0xc69bf2, 0xf29bcb, 0x63d6c4, 0xd9dd72];
/// A team that is called by a colour would mislead in any other.
const TEAM_COLOURS: [(&str, u32); 4] =
    [("red", COLOURS[2]), ("blue", COLOURS[1]), ("green", COLOURS[3]), ("yellow", COLOURS[7])];
/// With more kinds than this, names and teams are no longer told apart.
const MOST_KINDS: usize = 64;

/// These agents have one behaviour and one team, and come from groups of one name.
pub(crate) struct Kind {
    pub behaviour: String,
    pub team: String,
    pub name: Option<String>,
    pub colour: u32,
    pub figure: Figure,
    pub is_spot: bool,
    /// It says what sets this kind's colour apart from the rest of its behaviour.
    distinction: Option<String>,
}

/// A kind keeps the colour that it was given when it was first seen.
#[derive(Default)]
pub(crate) struct Legend {
    pub kinds: Vec<Kind>,
}

impl Legend {
    /// Returns each agent's kind, in order of id.
    pub fn kinds_of(&mut self, simulation: &Simulation, roster: Option<&Roster>) -> Vec<usize> {
        let mut last = 0;
        let kind_of = |agent: AgentRef| {
            let (behaviour, team, name) =
                (agent.behaviour(), agent.team(), roster.and_then(|it| it.name_of(agent)));
            let is_its = |kind: &Kind| {
                (&*kind.behaviour, &*kind.team, kind.name.as_deref()) == (behaviour, team, name)
            };
            if !self.kinds.get(last).is_some_and(is_its) {
                let similar = || self.kinds.iter().position(|kind| kind.behaviour == behaviour);
                let known = self
                    .kinds
                    .iter()
                    .position(is_its)
                    .or_else(|| similar().filter(|_| self.kinds.len() >= MOST_KINDS));
                last = known.unwrap_or_else(|| self.add(simulation, agent, name));
            }
            last
        };
        simulation.agents().map(kind_of).collect()
    }

    fn add(&mut self, simulation: &Simulation, agent: AgentRef, name: Option<&str>) -> usize {
        let program = simulation.program();
        let (behaviour, team) = (program.behaviour(program.role(agent.role()).behaviour), agent.team());
        let users = |colour: &u32| self.kinds.iter().filter(|kind| kind.colour == *colour).count();
        let spare = COLOURS.into_iter().min_by_key(users).unwrap_or_default();
        let (colour, distinction) = if *behaviour.team != *team {
            let named =
                TEAM_COLOURS.into_iter().find(|(word, _)| team.eq_ignore_ascii_case(word)).map(|it| it.1);
            let comrades = self.kinds.iter().find(|kind| kind.team == team).map(|kind| kind.colour);
            (named.or(comrades).unwrap_or(spare), Some(team))
        } else {
            behaviour.look.colour.map_or((spare, name), |colour| (colour, None))
        };
        self.kinds.push(Kind {
            behaviour: agent.behaviour().into(),
            team: team.into(),
            name: name.map(Into::into),
            colour,
            figure: behaviour.look.figure.unwrap_or(Figure::Dart),
            is_spot: behaviour.is_spot,
            distinction: distinction.map(Into::into),
        });
        self.kinds.len() - 1
    }

    /// Kinds that look alike have one label.
    pub fn label(&self, kind: &Kind) -> String {
        let has_unlike =
            self.kinds.iter().any(|it| it.behaviour == kind.behaviour && it.distinction != kind.distinction);
        match kind.distinction.as_ref().filter(|_| has_unlike) {
            Some(distinction) => format!("{} ({distinction})", kind.behaviour),
            None => kind.behaviour.clone(),
        }
    }
}
