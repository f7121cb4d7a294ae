//! What a player has open: a scene, a recording or a save.

use crate::scene::{Show, Stage};
use crate::simulation::Simulation;

pub(super) enum Playing {
    Scene(Box<Show>),
    /// It is a save, or a recording whose playback the inspector has.
    File(Box<Simulation>),
}

impl Playing {
    pub fn parts(&mut self) -> (&mut Simulation, Option<&Stage>) {
        match self {
            Self::Scene(show) => (&mut show.simulation, Some(&show.stage)),
            Self::File(simulation) => (simulation, None),
        }
    }

    pub fn show(&mut self) -> Option<&mut Show> {
        if let Self::Scene(show) = self { Some(show) } else { None }
    }
}
