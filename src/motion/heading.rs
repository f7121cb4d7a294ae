use glam::Vec3;

/// Turns the unit vector `heading` towards the unit vector `wanted` by at most `angle`.
pub(crate) fn turn_heading(heading: Vec3, wanted: Vec3, angle: f32) -> Vec3 {
    // A chord is a little shorter than its arc; this bound on it spares most agents a sine.
    let chord = angle - angle * angle * angle / 24.0;
    if angle >= std::f32::consts::PI || heading.distance_squared(wanted) <= chord * chord {
        return wanted;
    }
    let (sin, cos) = libm::sincosf(angle);
    let along = heading.dot(wanted);
    if along >= cos {
        return wanted;
    }
    let across = wanted - heading * along;
    let side = if across.length_squared() > 1e-10 {
        across.normalize()
    } else {
        // An about-turn has no nearer side: go left.
        Vec3::Z.cross(heading).normalize_or(Vec3::X)
    };
    (heading * cos + side * sin).normalize_or(heading)
}

/// Returns the `up` of a body in flight, one step on. It leans into `acceleration`, as an aircraft does.
pub(crate) fn bank(up: Vec3, heading: Vec3, acceleration: Vec3, dt: f32) -> Vec3 {
    const GRAVITY: f32 = 9.8;
    /// A roll takes this many seconds.
    const ROLL: f32 = 0.3;
    let lift = (Vec3::Z * GRAVITY + acceleration.with_z(0.0)).normalize_or(Vec3::Z);
    square_to(up.lerp(lift, (dt / ROLL).min(1.0)), heading)
}

/// Returns the unit vector nearest to `up` that is at right angles to the unit vector `heading`.
pub(crate) fn square_to(up: Vec3, heading: Vec3) -> Vec3 {
    /// What is left of `up` is only rounding if it is shorter than this.
    const LEAST_LENGTH: f32 = 1e-3;
    let across = up.reject_from_normalized(heading);
    if across.length() > LEAST_LENGTH { across.normalize() } else { heading.any_orthonormal_vector() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_about_turn_goes_left_at_the_turn_rate_and_stays_on_the_ground() {
        let turned = turn_heading(Vec3::X, Vec3::NEG_X, 0.5);
        assert!(turned.abs_diff_eq(Vec3::new(0.5f32.cos(), 0.5f32.sin(), 0.0), 1e-6));
    }

    #[test]
    fn a_small_turn_is_completed() {
        let wanted = Vec3::new(1.0, 0.1, 0.0).normalize();
        assert_eq!(turn_heading(Vec3::X, wanted, 0.2), wanted);
    }
}
