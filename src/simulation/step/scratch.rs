use std::collections::BTreeMap;

use glam::Vec3;

use super::fuel::StepFuel;
use super::surroundings::Surroundings;
use super::viewers::Viewers;
use crate::agents::AvoidanceState;
use crate::crowd::{Avoider, Chases, Contacts, RightOfWay};
use crate::lanes::Workers;
use crate::mind::{DeferredCommand, Exchange, Message, Output, Question, TeamWrite};
use crate::senses::{Radii, Senses};
use crate::vehicles::Integrator;

/// These are one thread's buffers.
#[derive(Default)]
pub(in crate::simulation) struct Tools {
    pub integrator: Integrator,
    pub avoider: Avoider,
}

/// What a step works with, and keeps only to save allocating it again.
#[derive(Default)]
pub(in crate::simulation) struct Scratch {
    pub workers: Workers,
    pub tools: Vec<Tools>,
    pub senses: Senses,
    pub chases: Chases,
    pub inbox: Vec<Message>,
    pub fuel: StepFuel,
    /// These two wait for the end of the step.
    pub deferred_commands: Vec<DeferredCommand>,
    pub team_writes: Vec<TeamWrite>,
    /// There is one for each batch.
    pub outputs: Vec<Output>,
    /// These two are indexed by rank.
    pub rights_of_way: Vec<RightOfWay>,
    pub next_states: Vec<AvoidanceState>,
    /// It has each rank's acceleration after avoidance. It is empty if no body is solid, avoids others or has a
    /// turning circle.
    pub allowed: Vec<Vec3>,
    /// These are the indices of the bodies that this step has checked for being inside something.
    pub freed: Vec<u32>,
    pub contacts: Contacts,
    pub radii: Radii,
    /// These are the step's calls of the game's own code, while a recording is made or played.
    pub exchanges: BTreeMap<Question, Exchange>,
    /// The clock or the memory of the recorded machine has switched off these sites, each in a pass of this step.
    pub switch_offs: Vec<(u8, Vec<String>)>,
    pub surroundings: Surroundings,
    /// Some body may be at rest in this step.
    pub has_resting: bool,
    /// Somebody may be waiting for a route.
    pub is_routing: bool,
    /// Somebody is far from every viewer, and not asleep.
    pub has_far: bool,
    /// The viewers were here when the parked agents were last looked at.
    pub anchors: Viewers,
}

impl Scratch {
    pub fn new(threads: usize) -> std::io::Result<Self> {
        let tools = (0..threads).map(|_| Tools::default()).collect();
        Ok(Self { workers: Workers::new(threads)?, tools, ..Self::default() })
    }
}
