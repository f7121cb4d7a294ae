use std::sync::Arc;

use parking_lot::Mutex;

use super::active_program::ActiveProgram;
use super::cached_terrain::{CachedTerrain, MeshingProgress};
use super::outbox::Outbox;
use super::proximity::Proximity;
use super::recording::recorder::Recorder;
use super::state::State;
use super::step::scratch::Scratch;
use super::telemetry::Telemetry;
use crate::agents::AgentId;
use crate::luau::Loader;
use crate::mind::{Event, Explanation, RanLine, Tape};
use crate::pack::{Diagnostic, Setting};
use crate::program::Behaviour;
use crate::reload::Reloader;
use crate::space::ObstacleId;

/// Something that looks on, and may step in: the inspector.
pub(crate) trait Observer: Send {
    /// Called before each frame and after each step.
    fn observe(&mut self, simulation: &mut Simulation);
    fn address(&self) -> String;
}

/// The scene that a simulation was built from.
pub(crate) trait Timeline: Send + Sync {
    /// Plays the cues that are due before the coming step, and says why any failed.
    fn play(&self, simulation: &mut Simulation) -> Vec<Diagnostic>;
    fn agents_named(&self, name: &str, simulation: &Simulation) -> Result<Vec<AgentId>, String>;
    fn obstacle_named(&self, name: &str, simulation: &Simulation) -> Result<ObstacleId, String>;
}

/// A world of agents, and the scripts that steer them.
///
/// ```
/// use moonsteer::{Simulation, Vec3};
///
/// let mut sim = Simulation::builder().seed(1).build()?;
/// let wolf = sim.spawn("wolf", Vec3::ZERO)?;
/// sim.advance(0.1);
/// assert_ne!(sim.agent(wolf)?.position(), Vec3::ZERO);
/// # Ok::<(), moonsteer::Error>(())
/// ```
pub struct Simulation {
    pub(super) state: State,
    pub(super) terrain: CachedTerrain,
    pub(super) proximity: Proximity,
    pub(super) timeline: Option<Arc<dyn Timeline>>,
    pub(super) active: ActiveProgram,
    pub(super) loader: Loader,
    /// The inspector's sliders, over the game's own settings.
    pub(super) overlay: Vec<Setting>,
    /// A reload has left no place for these settings, each of which comes with the reason.
    pub(super) misfits: Vec<(Setting, String)>,
    pub(super) reloader: Option<Reloader>,
    /// One of the files that are watched along with the packs has changed, and nobody has asked yet.
    pub(super) companion_has_changed: bool,
    pub(super) scratch: Scratch,
    pub(super) outbox: Outbox,
    pub(super) telemetry: Telemetry,
    /// This many seconds have been given to `advance` and not yet stepped. `None` if the game calls `step` itself.
    pub(super) owed: Option<f64>,
    /// Scales the time given to `advance`.
    pub(super) pace: f64,
    /// The agent to explain, and why it moved in the last step.
    pub(super) watched: Option<AgentId>,
    pub(super) compiles: bool,
    pub(super) explanation: Option<Explanation>,
    /// Each step notes the lines that the watched agent runs.
    pub(super) traces: bool,
    pub(super) ran_lines: Option<(AgentId, Vec<RanLine>)>,
    pub(super) recorder: Option<Box<Recorder>>,
    /// Messages call the recording this.
    pub(super) recording_name: String,
    pub(super) tape: Tape,
    pub(super) observer: Option<Mutex<Box<dyn Observer>>>,
    pub(super) progress: MeshingProgress,
}

impl Simulation {
    pub(super) fn let_observer_look(&mut self) {
        if let Some(mut observer) = self.observer.take() {
            observer.get_mut().observe(self);
            self.observer = Some(observer);
        }
    }

    /// Returns whether any agent's behaviour passes `test`, as the step began.
    pub(super) fn any_behaviour(&self, test: impl Fn(&Behaviour) -> bool) -> bool {
        self.scratch
            .senses
            .behaviours_present()
            .any(|behaviour| test(self.active.program.behaviour(behaviour)))
    }

    /// Returns what has happened since this was last called: step by step, and within a step by agent.
    pub fn drain_events(&mut self) -> impl Iterator<Item = Event> + use<> {
        self.outbox.take()
    }

    /// Counts and timings since the simulation was built.
    pub fn telemetry(&self) -> &Telemetry {
        &self.telemetry
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let State { steps, agents, .. } = &self.state;
        out.debug_struct("Simulation")
            .field("steps", steps)
            .field("agents", &agents.count())
            .finish_non_exhaustive()
    }
}
