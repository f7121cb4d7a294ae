//! Notices an agent that wants to move and does not, and one that wants to stay where it is.

use glam::Vec3;

use super::CROWD;

/// What a step asked of a body, and what it could give.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub wished: Vec3,
    /// A wish under this speed is a wish to stand.
    pub resting: f32,
    /// The distance that it covers from rest in a second, so that a slow starter is not taken for stuck.
    pub reach_in_a_second: f32,
    pub radius: f32,
    /// A body that has gone this many radii has left its spot.
    pub spot_radii: f32,
    /// Going to and fro is a shuffle only above this speed.
    pub shuffle_speed: f32,
    /// It is making way or making room, so it is not expected to get anywhere.
    pub is_excused: bool,
    /// It has gone far, and got no nearer to its goal.
    pub is_circling: bool,
}

/// The time since a body last got anywhere. One that shuffles moves in every window, but not over this.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lingering {
    pub stall_anchor: Vec3,
    /// These are its wishes, added up with their directions and without.
    pub owed: Vec3,
    pub sought: f32,
    pub seconds: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    /// Where the current window began.
    pub anchor: Vec3,
    /// These are the metres that it has wished to cover in that window, and its seconds so far.
    pub wished: f32,
    pub elapsed: f32,
    pub stalled_for: f32,
    /// The game hears again of the stall after this many more windows of it. It is 0 unless the order has changed.
    pub windows_to_reminder: u8,
    pub lingering: Lingering,
    /// Where it has chosen to stand. It keeps this while it is moved off, and on its way back.
    pub post: Option<Vec3>,
}

impl Lingering {
    pub fn at(stall_anchor: Vec3) -> Self {
        Self { stall_anchor, owed: Vec3::ZERO, sought: 0.0, seconds: 0.0 }
    }

    /// Adds a window, and says whether the body is shuffling.
    fn review(&mut self, position: Vec3, (wished, elapsed): (f32, f32), effort: Effort) -> bool {
        self.sought += wished;
        self.seconds += elapsed;
        let (moved, (way, owed)) = (position - self.stall_anchor, self.owed.normalize_and_length());
        let is_single_minded = owed >= self.sought / 2.0;
        let expected = owed.min(effort.reach_in_a_second * self.seconds * self.seconds);
        let is_thwarted = is_single_minded && moved.dot(way) < CROWD.least_progress * expected;
        if !is_thwarted && moved.length() > effort.spot_radii * effort.radius {
            *self = Self::at(position);
            return false;
        }
        let is_dithering = !is_single_minded && self.sought > CROWD.dither_radii * effort.radius;
        let kept = (CROWD.shuffle_memory / self.seconds).min(1.0);
        *self = Self {
            stall_anchor: position - moved * kept,
            owed: self.owed * kept,
            sought: self.sought * kept,
            seconds: self.seconds * kept,
        };
        let is_keen = wished > effort.shuffle_speed * elapsed;
        self.seconds >= CROWD.shuffle_time && is_keen && (is_thwarted || is_dithering)
    }
}

impl Progress {
    pub fn at(anchor: Vec3) -> Self {
        Self {
            anchor,
            wished: 0.0,
            elapsed: 0.0,
            stalled_for: 0.0,
            windows_to_reminder: 0,
            lingering: Lingering::at(anchor),
            post: None,
        }
    }

    pub fn is_stalled(&self) -> bool {
        self.stalled_for >= CROWD.stall_time
    }

    /// Forgets the post and lets the game hear of a stall again, since both belong to the earlier order.
    pub fn begin_order(&mut self) {
        self.post = None;
        if self.is_stalled() {
            self.windows_to_reminder = (CROWD.stall_time / CROWD.window) as u8;
        }
    }

    /// Moves the remembered places along with a body that has been put somewhere else.
    pub fn shift(&mut self, offset: Vec3) {
        self.anchor += offset;
        self.lingering.stall_anchor += offset;
        self.post = None;
    }

    /// Keeps a stall back until the next window, and says whether there was one. A stride is recorded as it begins, so
    /// its time has not yet passed. `before` is how long it had really got nowhere.
    pub fn put_off_stall(&mut self, before: f32) -> bool {
        let nearly = CROWD.stall_time.next_down();
        let is_early = before < nearly && self.is_stalled();
        if is_early {
            self.stalled_for = nearly;
        }
        is_early
    }

    /// Adds a step, and says whether a stall has just begun.
    #[inline(always)]
    pub fn record(&mut self, position: Vec3, velocity: Vec3, effort: Effort, dt: f32) -> bool {
        let speed = effort.wished.length();
        let leads_along =
            |back: Vec3| back.dot(effort.wished) > CROWD.going_back_cosine * back.length() * speed;
        let is_wanted = |back: Vec3| leads_along(back) || back.length() <= effort.radius;
        if effort.is_excused {
            // One that is held on its way elsewhere has given up its post, and would otherwise yield for ever.
            let is_held = speed > effort.resting && velocity.length() <= effort.resting;
            let post = self.post.filter(|&post| !is_held || is_wanted(post - position));
            *self = Self { post, ..Self::at(position) };
            return false;
        }
        if speed <= effort.resting {
            self.post = self.post.filter(|_| velocity.length() > effort.resting).or(Some(position));
        } else if let Some(back) = self.post.map(|post| post - position) {
            if self.stalled_for > CROWD.post_patience
                && back.length() > effort.radius * CROWD.off_post_radii
                && leads_along(back)
            {
                // Those round its post will not let it back. It tries afresh, with its own right of way.
                *self = Self::at(position);
            } else if self.stalled_for > CROWD.post_patience || !is_wanted(back) {
                self.post = None;
            }
        }
        self.wished += speed * dt;
        self.lingering.owed += effort.wished * dt;
        self.elapsed += dt;
        self.elapsed >= CROWD.window && self.end_window(position, effort)
    }

    #[cold]
    fn end_window(&mut self, position: Vec3, effort: Effort) -> bool {
        let was_stalled = self.is_stalled();
        let expected = self.wished.min(effort.reach_in_a_second * self.elapsed * self.elapsed);
        let is_stuck = if self.wished > CROWD.least_wish * self.elapsed {
            let is_shuffling = self.lingering.review(position, (self.wished, self.elapsed), effort);
            // One that is going back to its post gets nowhere by circling it.
            let gained = |post: Vec3| post.distance(self.anchor) - post.distance(position);
            let is_far = |post: &Vec3| post.distance(self.anchor) > effort.radius;
            let covered = self.post.filter(is_far).map_or(position.distance(self.anchor), gained);
            is_shuffling || covered < CROWD.least_progress * expected
        } else {
            self.lingering = Lingering::at(position);
            false
        };
        self.stalled_for = if is_stuck || effort.is_circling { self.stalled_for + self.elapsed } else { 0.0 };
        (self.anchor, self.wished, self.elapsed) = (position, 0.0, 0.0);
        let is_reminder = self.windows_to_reminder == 1;
        self.windows_to_reminder =
            if self.is_stalled() { self.windows_to_reminder.saturating_sub(1) } else { 0 };
        self.is_stalled() && (is_reminder || !was_stalled)
    }
}
