//! What Luau knows about running functions, and about where functions were written.

use std::ffi::{CStr, c_char, c_int};

use mlua::ffi;

use super::stack::{Slot, Stack};
use crate::mind::Origin;

/// Frames searched for one that is a script's.
const MOST_FRAMES: c_int = 64;

struct Info {
    /// `None` for a function that is not a script's.
    script: Option<String>,
    name: Option<String>,
    first_line: usize,
    current_line: usize,
}

/// # Safety
/// `text` must be null, or a terminated string.
unsafe fn copy(text: *const c_char) -> Option<String> {
    // SAFETY: the caller vouches for it.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

impl Stack<'_> {
    /// A level from 0 up is a running function. One below 0 counts from the top of the stack, and
    /// must be a function's slot.
    fn info(&self, level: c_int) -> Option<Info> {
        // SAFETY: the struct is plain data, and these options push nothing. Luau fills it with
        // strings that the function keeps alive.
        unsafe {
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            if ffi::lua_getinfo(self.state, level, c"sln".as_ptr(), &mut info) == 0 {
                return None;
            }
            Some(Info {
                script: copy(info.source).and_then(|source| Some(source.strip_prefix('@')?.into())),
                name: copy(info.name),
                first_line: info.linedefined.max(1) as usize,
                current_line: info.currentline.max(1) as usize,
            })
        }
    }

    /// Counts the calls that are under way.
    pub fn depth(&self) -> usize {
        // SAFETY: it only reads the state.
        unsafe { ffi::lua_stackdepth(self.state) as usize }
    }

    /// Returns the running function's script, its first line and the line that it is at. `None` if it is no script's.
    pub fn running(&self) -> Option<(String, usize, usize)> {
        let info = self.info(0)?;
        Some((info.script?, info.first_line, info.current_line))
    }

    /// Returns the name of the function that called this one.
    pub(super) fn caller_name(&self) -> Option<String> {
        self.info(1)?.name
    }

    /// Returns the innermost running line that is in a script.
    pub fn origin(&self) -> Option<Box<Origin>> {
        let mut calling = None;
        for info in (0..MOST_FRAMES).map_while(|level| self.info(level)) {
            if let Some(script) = info.script {
                return Some(Box::new(Origin {
                    script,
                    line: info.current_line,
                    calling,
                    unknown_global: None,
                }));
            }
            calling = info.name;
        }
        None
    }

    /// Returns the script and the line where a function begins, if it is a script's.
    pub fn definition(&self, function: Slot) -> Option<(String, usize)> {
        if self.type_of(function) != ffi::LUA_TFUNCTION {
            return None;
        }
        let info = self.info(function - self.top - 1)?;
        Some((info.script?, info.first_line))
    }

    /// Returns how many arguments a function can see. `None` if it takes any number.
    pub fn arity(&self, function: Slot) -> Option<u8> {
        if self.type_of(function) != ffi::LUA_TFUNCTION {
            return None;
        }
        // SAFETY: the struct is plain data, the level is a function's slot, and the option pushes nothing.
        let info = unsafe {
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            ffi::lua_getinfo(self.state, function - self.top - 1, c"a".as_ptr(), &mut info);
            info
        };
        (info.isvararg == 0).then_some(info.nparams)
    }

    /// Returns which of its script's functions this is, counted in the order that they end.
    pub fn function_number(&self, function: Slot) -> Option<usize> {
        self.definition(function)?;
        // SAFETY: the struct is plain data, the level is a function's slot, and the option pushes nothing.
        let info = unsafe {
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            ffi::lua_getinfo(self.state, function - self.top - 1, c"p".as_ptr(), &mut info);
            info
        };
        info.bytecodeid.try_into().ok()
    }

    /// Pushes the table that holds a function's globals.
    pub fn push_environment(&mut self, function: Slot) -> Option<Slot> {
        self.definition(function)?;
        self.reserve(1);
        // SAFETY: it is a function, and there is room for the one value that this pushes.
        unsafe { ffi::lua_getfenv(self.state, function) };
        Some(self.pushed())
    }

    /// Pushes a function's upvalue, counted from 1, and gives its name and slot.
    pub fn push_upvalue(&mut self, function: Slot, number: u8) -> Option<(String, Slot)> {
        self.definition(function)?;
        self.reserve(1);
        // SAFETY: it is a function, there is room, and a value is pushed only if a name is returned.
        let name = unsafe { copy(ffi::lua_getupvalue(self.state, function, number.into())) }?;
        Some((name, self.pushed()))
    }
}
