//! The public face: a builder, the step, and what a host does between steps.

mod agent_ref;
mod agents;
mod builder;
mod error;
mod outbox;
mod reloading;
mod routing;
mod save;
mod step;
mod telemetry;
mod workers;
mod world;

pub use self::agent_ref::AgentRef;
pub use self::builder::Builder;
pub use self::error::{Error, NoSuchAgent};
use self::outbox::Outbox;
pub(crate) use self::outbox::Tap;
use self::reloading::Scripts;
use self::step::Scratch;
pub use self::telemetry::Telemetry;
use crate::crowd::{AgentId, Agents, Record};
use crate::reload::Reloader;
use crate::script::{Event, Explanation, Loader, Message};
use crate::space::{Planner, Terrain};

/// Seconds of simulation that one frame may make up for. Time lost beyond it is dropped.
const MOST_CATCH_UP: f64 = 0.25;

/// Everything that decides what happens next, and so everything in a save.
pub(crate) struct State {
    pub dt: f64,
    pub seed: u64,
    pub steps: u64,
    pub agents: Agents,
    pub terrain: Terrain,
    vars: Record,
    /// To be delivered in the next step.
    mail: Vec<Message>,
    /// The grid's cell size, which sets the order of neighbours.
    cell: f32,
    planner: Planner,
}

/// Something that looks on, and may step in: the inspector.
pub(crate) trait Observer: Send {
    /// Called before each frame and after each step.
    fn observe(&mut self, simulation: &mut Simulation);
    fn address(&self) -> String;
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
    pub(crate) state: State,
    pub(crate) scripts: Scripts,
    pub(crate) loader: Loader,
    reloader: Option<Reloader>,
    scratch: Scratch,
    pub(crate) outbox: Outbox,
    telemetry: Telemetry,
    /// Seconds given to `advance` and not yet stepped. `None` if the host calls `step` itself.
    owed: Option<f64>,
    /// Scales the time given to `advance`.
    pub(crate) pace: f64,
    /// The agent to explain, and why it moved in the last step.
    pub(crate) watched: Option<AgentId>,
    pub(crate) explanation: Option<Explanation>,
    pub(crate) observer: Option<Box<dyn Observer>>,
}

impl Simulation {
    /// Starts from the built-in pack, an unbounded plane and 60 steps a second.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Takes as many fixed steps as `frame_seconds` covers, and returns how many that was.
    ///
    /// The time left over is kept for the next frame, and [`AgentRef::pose`] allows for it.
    /// After a long hitch it makes up at most a quarter of a second.
    pub fn advance(&mut self, frame_seconds: impl Into<f64>) -> u32 {
        self.swap_in_reloads();
        self.let_observer_look();
        let (dt, frame_seconds) = (self.state.dt, frame_seconds.into());
        let mut owed =
            self.owed.unwrap_or(0.0) + frame_seconds.max(0.0).min(MOST_CATCH_UP.max(dt)) * self.pace;
        let mut steps = 0;
        // A frame of one step's length should take a step, however the two were rounded.
        while owed >= self.state.dt * (1.0 - 1e-5) {
            owed -= self.state.dt;
            self.step();
            steps += 1;
        }
        self.owed = Some(owed);
        steps
    }

    fn let_observer_look(&mut self) {
        if let Some(mut observer) = self.observer.take() {
            observer.observe(self);
            self.observer = Some(observer);
        }
    }

    /// Seconds in a step.
    pub fn dt(&self) -> f64 {
        self.state.dt
    }

    /// Steps taken, those before a save included.
    pub fn steps(&self) -> u64 {
        self.state.steps
    }

    /// Seconds simulated.
    pub fn time(&self) -> f64 {
        self.state.steps as f64 * self.state.dt
    }

    /// What has happened since this was last called: step by step, and within a step by agent.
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
