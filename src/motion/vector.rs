use glam::Vec3;

/// The largest coordinate accepted anywhere. Its square still fits an `f32`.
pub(crate) const MOST_COORDINATE: f64 = 1e12;
/// The same, as it is stored.
pub(crate) const FURTHEST: f32 = MOST_COORDINATE as f32;

/// Returns whether every coordinate is a number that distances can be taken between.
#[inline(always)]
pub(crate) fn is_sane(vector: Vec3) -> bool {
    is_within(vector, FURTHEST)
}

/// Returns whether no coordinate is NaN or beyond `most`. It has no branch, so that it can be vectorised.
#[inline(always)]
pub(crate) fn is_within(vector: Vec3, most: f32) -> bool {
    (vector.x.abs() <= most) & (vector.y.abs() <= most) & (vector.z.abs() <= most)
}

/// Unlike `==`, this tells zero from minus zero, as a script can.
#[inline]
pub(crate) fn is_identical(a: Vec3, b: Vec3) -> bool {
    a.to_array().map(f32::to_bits) == b.to_array().map(f32::to_bits)
}

/// This replaces glam's `length`, whose square root is a call that cannot be vectorised.
#[inline(always)]
pub(crate) fn magnitude(vector: Vec3) -> f32 {
    vector.length_squared().sqrt()
}

/// Shortens a finite vector to at most `limit`, however long it is.
#[inline(always)]
pub(crate) fn truncate(vector: Vec3, limit: f32) -> Vec3 {
    if vector.length_squared() < f32::INFINITY {
        truncate_modest(vector, limit)
    } else {
        truncate_huge(vector, limit)
    }
}

/// Does what [`truncate`] does, for a vector that is short enough to square.
#[inline(always)]
pub(super) fn truncate_modest(vector: Vec3, limit: f32) -> Vec3 {
    // Whether a wish is too long is a coin toss, so this has no branch. 0 / 0 gives 1.
    let scale = limit / magnitude(vector);
    vector * if scale < 1.0 { scale } else { 1.0 }
}

#[cold]
fn truncate_huge(vector: Vec3, limit: f32) -> Vec3 {
    vector.as_dvec3().clamp_length_max(limit.into()).as_vec3()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_too_long_to_square_keeps_its_direction() {
        assert_eq!(truncate(Vec3::new(0.0, -3e38, 0.0), 2.0), Vec3::new(0.0, -2.0, 0.0));
    }

    #[test]
    fn nan_is_not_sane() {
        assert!(!is_sane(Vec3::new(0.0, f32::NAN, 0.0)));
        assert!(is_sane(Vec3::splat(-1e9)));
    }
}
