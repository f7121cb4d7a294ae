//! Hides the game's locale from Luau.
//!
//! Luau reads numbers with `strtod`, writes them with `snprintf` and sorts out letters with `isalpha`. All of those
//! heed the C library's locale, which a game may have set to its player's.

cfg_select! {
    all(unix, not(target_family = "wasm")) => {
        use std::sync::OnceLock;

        /// Until it is dropped, this thread has the "C" locale. Other threads keep theirs.
        pub(super) struct NeutralLocale {
            before: libc::locale_t,
        }

        struct SharedLocale(libc::locale_t);

        // SAFETY: a locale object may be used by many threads, and this one is never changed or freed.
        unsafe impl Send for SharedLocale {}
        // SAFETY: the reason that it is `Send` also lets threads share it.
        unsafe impl Sync for SharedLocale {}

        impl NeutralLocale {
            pub fn enter() -> Self {
                static NEUTRAL: OnceLock<SharedLocale> = OnceLock::new();
                // SAFETY: the name is terminated. With no base, the categories that are not named are "C" too.
                let make = || unsafe { libc::newlocale(libc::LC_NUMERIC_MASK, c"C".as_ptr(), std::ptr::null_mut()) };
                let neutral = NEUTRAL.get_or_init(|| SharedLocale(make()));
                // SAFETY: it is a locale, or else null, which changes nothing.
                Self { before: unsafe { libc::uselocale(neutral.0) } }
            }
        }

        impl Drop for NeutralLocale {
            fn drop(&mut self) {
                // SAFETY: it is what this thread was using, and a raw pointer keeps the guard on the thread.
                unsafe { libc::uselocale(self.before) };
            }
        }
    }
    windows => {
        use std::ffi::{CStr, CString, c_int};

        const PER_THREAD: c_int = 1;

        unsafe extern "C" {
            fn _configthreadlocale(mode: c_int) -> c_int;
        }

        /// Until it is dropped, this thread has the "C" locale. Other threads keep theirs.
        pub(super) struct NeutralLocale {
            /// The thread's mode and locale, unless that was "C" already.
            before: Option<(c_int, CString)>,
        }

        impl NeutralLocale {
            pub fn enter() -> Self {
                // SAFETY: a null name only asks. The answer is terminated, and is copied before the next call.
                let name = unsafe { CStr::from_ptr(libc::setlocale(libc::LC_ALL, std::ptr::null())) };
                let before = (name != c"C").then(|| name.to_owned()).map(|name| {
                    // SAFETY: the mode is one of the library's, and the name is terminated.
                    unsafe {
                        let mode = _configthreadlocale(PER_THREAD);
                        libc::setlocale(libc::LC_ALL, c"C".as_ptr());
                        (mode, name)
                    }
                });
                Self { before }
            }
        }

        impl Drop for NeutralLocale {
            fn drop(&mut self) {
                if let Some((mode, name)) = &self.before {
                    // SAFETY: both came from the library.
                    unsafe {
                        libc::setlocale(libc::LC_ALL, name.as_ptr());
                        _configthreadlocale(*mode);
                    }
                }
            }
        }
    }
    _ => {
        /// WebAssembly has only the "C" locale.
        pub(super) struct NeutralLocale;

        impl NeutralLocale {
            pub fn enter() -> Self {
                Self
            }
        }
    }
}
