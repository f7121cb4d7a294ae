//! From a game's frames to fixed steps.

use crate::simulation::Simulation;

/// One frame may make up for this many seconds of simulation. Time lost beyond it is dropped.
const MOST_CATCH_UP: f64 = 0.25;

/// # Time
impl Simulation {
    /// Takes as many fixed steps as `frame_seconds` covers, and returns how many that was.
    ///
    /// The time left over is kept for the next frame, and [`AgentRef::pose`](crate::AgentRef::pose)
    /// allows for it. Of a frame that is longer than a quarter of a second, or than one step if that is more, the
    /// rest is dropped.
    pub fn advance(&mut self, frame_seconds: impl Into<f64>) -> u32 {
        self.swap_in_reloads();
        self.let_observer_look();
        let frame = frame_seconds.into().max(0.0).min(MOST_CATCH_UP.max(self.state.dt));
        let mut owed = self.owed.unwrap_or(0.0) + frame * self.pace;
        let mut steps = 0;
        // A frame of one step's length should take a step, however the two were rounded.
        // The inspector may pause between two of them.
        while owed >= self.state.dt * (1.0 - 1e-5) && self.pace > 0.0 {
            owed -= self.state.dt;
            self.step();
            steps += 1;
        }
        self.owed = Some(owed);
        steps
    }

    /// Returns seconds in a step.
    pub fn dt(&self) -> f64 {
        self.state.dt
    }

    /// Returns the steps taken, those before a save included.
    pub fn steps(&self) -> u64 {
        self.state.steps
    }

    /// Returns seconds simulated.
    pub fn time(&self) -> f64 {
        self.state.steps as f64 * self.state.dt
    }
}
