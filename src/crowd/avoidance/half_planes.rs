//! The velocity nearest to a preferred one, among those that a set of limits allows.

use std::hint::select_unpredictable;

use glam::Vec2;

/// Allows the velocities whose part along the unit vector `normal` is at least `least`.
#[derive(Clone, Copy, Debug)]
pub(super) struct HalfPlane {
    pub normal: Vec2,
    pub least: f32,
}

impl HalfPlane {
    #[inline]
    pub fn shortfall(&self, velocity: Vec2) -> f32 {
        self.least - velocity.dot(self.normal)
    }
}

#[derive(Clone, Copy)]
enum Objective {
    Near(Vec2),
    /// The best velocity reaches as far as possible along this unit vector.
    Along(Vec2),
}

/// Returns the best velocity on the edge of `plane` that the `earlier` ones allow.
#[inline]
fn on_edge(plane: HalfPlane, earlier: &[HalfPlane], max_speed: f32, objective: Objective) -> Option<Vec2> {
    let (foot, along) = (plane.normal * plane.least, plane.normal.perp());
    let half =
        Some(max_speed * max_speed - plane.least * plane.least).filter(|&squared| squared >= 0.0)?.sqrt();
    let (mut low, mut high) = (-half, half);
    let mut is_shut_out = false;
    // Which way each plane slopes is a coin toss, so this has no branch.
    for other in earlier {
        let (slope, needed) = (along.dot(other.normal), other.shortfall(foot));
        let crossing = needed / slope;
        low = select_unpredictable((slope > 1e-6) & (crossing > low), crossing, low);
        high = select_unpredictable((slope < -1e-6) & (crossing < high), crossing, high);
        is_shut_out |= (slope.abs() <= 1e-6) & (needed > 1e-6);
    }
    let wanted = match objective {
        Objective::Near(preferred) => preferred.dot(along),
        Objective::Along(direction) => direction.dot(along).signum() * half,
    };
    (low <= high && !is_shut_out).then(|| foot + along * wanted.max(low).min(high))
}

/// Adds the planes one at a time. Fails with the first that cannot be met, and the best before it.
#[inline]
fn satisfy(planes: &[HalfPlane], max_speed: f32, objective: Objective) -> Result<Vec2, (usize, Vec2)> {
    let mut best = match objective {
        Objective::Near(preferred) => preferred.clamp_length_max(max_speed),
        Objective::Along(direction) => direction * max_speed,
    };
    for (index, &plane) in planes.iter().enumerate() {
        if plane.shortfall(best) > 0.0 {
            best = on_edge(plane, &planes[..index], max_speed, objective).ok_or((index, best))?;
        }
    }
    Ok(best)
}

#[derive(Debug, Default)]
pub(super) struct HalfPlanes {
    pub planes: Vec<HalfPlane>,
    /// How many of the first may never be broken. They all allow standing still.
    pub firm: usize,
    relaxed: Vec<HalfPlane>,
}

impl HalfPlanes {
    /// If nothing meets them all, it returns the velocity whose worst shortfall is least.
    pub fn nearest(&mut self, preferred: Vec2, max_speed: f32) -> Vec2 {
        let (failed, mut best) = match satisfy(&self.planes, max_speed, Objective::Near(preferred)) {
            Ok(best) => return best,
            Err((failed, _)) if failed < self.firm => return Vec2::ZERO,
            Err(failure) => failure,
        };
        let mut worst = 0.0;
        for (index, plane) in self.planes.iter().enumerate().skip(failed) {
            if plane.shortfall(best) > worst {
                // Meet this one as well as possible, while no earlier one falls further short.
                let no_worse = |other: &HalfPlane| {
                    let (normal, length) = (other.normal - plane.normal).normalize_and_length();
                    (length > 1e-5).then(|| HalfPlane { normal, least: (other.least - plane.least) / length })
                };
                self.relaxed.clear();
                self.relaxed.extend(&self.planes[..self.firm]);
                self.relaxed.extend(self.planes[self.firm..index].iter().filter_map(no_worse));
                best = satisfy(&self.relaxed, max_speed, Objective::Along(plane.normal)).unwrap_or(best);
                worst = plane.shortfall(best);
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAX_SPEED: f32 = 2.0;

    /// Returns the velocities on a fine grid, which stand in for all of them.
    fn grid() -> impl Iterator<Item = Vec2> {
        let steps = || (-40..=40i8).map(|step| f32::from(step) / 40.0 * MAX_SPEED);
        steps().flat_map(move |x| steps().map(move |y| Vec2::new(x, y))).filter(|it| it.length() <= MAX_SPEED)
    }

    fn worst_shortfall(planes: &[HalfPlane], velocity: Vec2) -> f32 {
        planes.iter().map(|plane| plane.shortfall(velocity)).fold(0.0, f32::max)
    }

    #[test]
    fn no_velocity_on_a_grid_is_better_than_the_answer() {
        let (mut random, mut unsolvable) = (fastrand::Rng::with_seed(1), 0);
        for case in 0..400 {
            let (firm, count) = (random.usize(..3), random.usize(3..10));
            let preferred = Vec2::from_angle(7.0 * random.f32()) * 3.0 * random.f32();
            let plane = |index| HalfPlane {
                normal: Vec2::from_angle(7.0 * random.f32()),
                least: if index < firm { -random.f32() } else { 2.5 * random.f32() - 1.8 },
            };
            let mut limits =
                HalfPlanes { planes: (0..count).map(plane).collect(), firm, ..HalfPlanes::default() };
            let answer = limits.nearest(preferred, MAX_SPEED);
            let (firm, soft) = limits.planes.split_at(firm);
            assert!(answer.length() < MAX_SPEED + 1e-4 && worst_shortfall(firm, answer) < 1e-4, "{case}");
            let shortfall = worst_shortfall(soft, answer);
            unsolvable += usize::from(shortfall > 1e-3);
            for other in grid().filter(|&other| worst_shortfall(firm, other) == 0.0) {
                let other_shortfall = worst_shortfall(soft, other);
                let is_nearer = other.distance(preferred) < answer.distance(preferred) - 1e-3;
                assert!(
                    other_shortfall > shortfall - 1e-3 && !(other_shortfall == 0.0 && is_nearer),
                    "{case}: {other} beats {answer}"
                );
            }
        }
        assert!(
            (40..360).contains(&unsolvable),
            "both kinds of case must be common, and {unsolvable} had no solution"
        );
    }
}
