use std::sync::LazyLock;

use fearless_simd::Level;

/// Returns the widest vector instructions that this processor has.
#[inline]
pub(crate) fn widest() -> Level {
    #[cfg(test)]
    if NARROWEST.get() {
        return Level::baseline();
    }
    static LEVEL: LazyLock<Level> = LazyLock::new(Level::new);
    *LEVEL
}

#[cfg(test)]
thread_local! {
    /// Makes this thread do without the wider ones.
    pub(crate) static NARROWEST: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}
