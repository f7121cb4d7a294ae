//! Luau's generator of machine code, on the platforms that let a program make any.

cfg_select! {
    // `Cargo.toml` leaves the generator out of these.
    any(target_family = "wasm", target_os = "ios") => {
        pub(super) unsafe fn luau_codegen_supported() -> i32 {
            0
        }

        pub(super) unsafe fn luau_codegen_create(_: *mut mlua::ffi::lua_State) {}

        pub(super) unsafe fn luau_codegen_compile(_: *mut mlua::ffi::lua_State, _: i32) {}
    }
    _ => {
        pub(super) use mlua::ffi::{luau_codegen_compile, luau_codegen_create, luau_codegen_supported};
    }
}
