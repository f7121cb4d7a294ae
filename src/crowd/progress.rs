use glam::Vec3;

/// Seconds of getting nowhere that make a stall.
const PATIENCE: f32 = 1.5;
/// Under this share of the distance that it wished to cover, an agent is getting nowhere.
const LEAST_SHARE: f32 = 0.2;
/// Seconds over which the two distances are compared.
const WINDOW: f32 = 0.5;

/// Notices an agent that wants to move and does not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    /// Where the current window began.
    pub anchor: Vec3,
    /// Metres that it has wished to cover in that window, and its seconds so far.
    pub wished: f32,
    pub elapsed: f32,
    pub stalled_for: f32,
}

impl Progress {
    pub fn at(anchor: Vec3) -> Self {
        Self { anchor, wished: 0.0, elapsed: 0.0, stalled_for: 0.0 }
    }

    pub fn is_stalled(&self) -> bool {
        self.stalled_for >= PATIENCE
    }

    /// Adds a step, and says whether a stall has just begun. `could` is the distance that the
    /// vehicle covers from rest in a second, so that a slow starter is not taken for stuck.
    #[inline]
    pub fn record(&mut self, position: Vec3, wished_speed: f32, could: f32, dt: f32) -> bool {
        self.wished += wished_speed * dt;
        self.elapsed += dt;
        if self.elapsed < WINDOW {
            return false;
        }
        let was_stalled = self.is_stalled();
        let expected = self.wished.min(could * self.elapsed * self.elapsed);
        let stuck =
            self.wished > 0.1 * self.elapsed && position.distance(self.anchor) < LEAST_SHARE * expected;
        *self = Self {
            stalled_for: if stuck { self.stalled_for + self.elapsed } else { 0.0 },
            ..Self::at(position)
        };
        self.is_stalled() && !was_stalled
    }
}
