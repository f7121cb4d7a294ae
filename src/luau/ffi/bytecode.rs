//! From source to a function. Luau trusts bytecode, so this is the only way to make any.

use std::ffi::CString;

use mlua::chunk::Compiler;
use mlua::ffi;

use super::locale::NeutralLocale;
use super::native_code;
use super::shared::Override;
use super::stack::{Slot, Stack};
use crate::mind::Failure;

#[derive(Debug)]
pub(in crate::luau) struct Bytecode(Vec<u8>);

pub(in crate::luau) struct SyntaxError {
    pub line: usize,
    pub cause: String,
}

/// A JavaScript engine's stack is small, and cannot be unwound once it is full.
#[cfg(target_family = "wasm")]
fn limit_nesting() {
    unsafe extern "C" {
        #[link_name = "_ZN4FInt18LuauRecursionLimitE"]
        static mut RECURSION_LIMIT: std::ffi::c_int;
    }
    // SAFETY: Luau's flag begins with its value, and there is only one thread.
    unsafe { RECURSION_LIMIT = 100 };
}

impl Bytecode {
    /// `replaced` are the built-in functions that the compiler may not assume to be Luau's own.
    pub fn compile(source: &str, replaced: impl Iterator<Item = String>) -> Result<Self, SyntaxError> {
        #[cfg(target_family = "wasm")]
        limit_nesting();
        // Level 2 inlines calls, and the meter relies on seeing every one.
        let compiler = Compiler::new()
            .set_optimization_level(1)
            .set_debug_level(2)
            .set_type_info_level(1)
            .set_vector_ctor("vec")
            .set_mutable_globals(["world"])
            .set_disabled_builtins(replaced);
        let _locale = NeutralLocale::enter();
        compiler.compile(source).map(Self).map_err(|error| {
            let message = match error {
                mlua::Error::SyntaxError { message, .. } => message,
                other => other.to_string(),
            };
            match message.split_once(": ").and_then(|(line, cause)| Some((line.parse().ok()?, cause))) {
                Some((line, cause)) => SyntaxError { line, cause: cause.into() },
                None => SyntaxError { line: 1, cause: message },
            }
        })
    }
}

impl Stack<'_> {
    /// Pushes the function that runs `code` with the table `environment` as its globals. A
    /// script's `chunk_name` begins with `@`.
    pub fn load(&mut self, chunk_name: &str, code: &Bytecode, environment: Slot) -> Result<Slot, Failure> {
        if !self.is_table(environment) {
            return Err(Failure::ordinary("the environment is not a table"));
        }
        let name = CString::new(chunk_name).unwrap_or_default();
        // Loading looks up globals, which can call natives while the function is half made.
        let _forbidden = Override::new(&self.shared.forbids_collection, true);
        self.reserve(8);
        // SAFETY: the bytecode is the compiler's, the environment is a table, and there is room.
        // Either the function or a message is pushed.
        let status = unsafe {
            ffi::luau_load(self.state, name.as_ptr(), code.0.as_ptr().cast(), code.0.len(), environment)
        };
        let result = self.pushed();
        if status != ffi::LUA_OK {
            return Err(Failure::ordinary(String::from_utf8_lossy(self.bytes(result).unwrap_or_default())));
        }
        if self.shared.generates_code {
            // SAFETY: the slot holds a Lua function, and the engine has a generator.
            unsafe { native_code::luau_codegen_compile(self.state, result) };
        }
        Ok(result)
    }
}
