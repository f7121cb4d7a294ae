//! What C passes in. Only C, and a `Loan`, can make these, and the header says what they must point at.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use strum::IntoEnumIterator;

/// What is wrong with an argument.
pub(crate) struct BadArgument(pub String);

pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Result<T, BadArgument> {
    pointer.ok_or_else(|| BadArgument(format!("`{name}` is null")))
}

/// UTF-8 that ends with a zero.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Default for Text {
    fn default() -> Self {
        Self(std::ptr::null())
    }
}

impl Text {
    /// # Safety
    /// `text` must outlive every use of the result.
    pub(crate) unsafe fn pointing_at(text: &CStr) -> Self {
        Self(text.as_ptr())
    }

    pub(crate) fn optional(&self, name: &str) -> Result<Option<&str>, BadArgument> {
        // SAFETY: the caller promises that text which is not null ends with a zero, and lasts for the call.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.map(CStr::to_str).transpose().map_err(|_| BadArgument(format!("`{name}` is not UTF-8")))
    }

    pub(crate) fn read(&self, name: &str) -> Result<&str, BadArgument> {
        required(self.optional(name)?, name)
    }
}

/// `items` may be NULL if `count` is 0.
#[repr(C)]
pub struct List<T> {
    items: *const T,
    count: usize,
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: std::ptr::null(), count: 0 }
    }
}

impl<T> List<T> {
    /// # Safety
    /// `items` must outlive every use of the result.
    pub(crate) unsafe fn pointing_at(items: &[T]) -> Self {
        if items.is_empty() { Self::default() } else { Self { items: items.as_ptr(), count: items.len() } }
    }

    pub(crate) fn read(&self, name: &str) -> Result<&[T], BadArgument> {
        if self.count == 0 {
            return Ok(&[]);
        }
        required((!self.items.is_null()).then_some(()), name)?;
        if self.count > isize::MAX as usize / size_of::<T>() {
            return Err(BadArgument(format!("`{name}` cannot have {} items", self.count)));
        }
        // SAFETY: the caller promises that there are so many, and that they last for the call.
        Ok(unsafe { std::slice::from_raw_parts(self.items, self.count) })
    }
}

impl List<Text> {
    pub(crate) fn texts(&self, name: &str) -> Result<Vec<&str>, BadArgument> {
        self.read(name)?.iter().map(|text| text.read(name)).collect()
    }
}

/// C may pass any number as an enum, so it arrives unchecked. `Enum` is one of ours: as wide as C's `int`, and
/// numbered in order from 0.
pub(crate) fn chosen<Enum: IntoEnumIterator>(
    choice: &MaybeUninit<Enum>,
    name: &str,
) -> Result<Enum, BadArgument> {
    const { assert!(size_of::<Enum>() == size_of::<u32>() && align_of::<Enum>() == align_of::<u32>()) };
    // SAFETY: it is laid out as a `u32`, and the caller has set it.
    let number = unsafe { choice.as_ptr().cast::<u32>().read() };
    Enum::iter().nth(number as usize).ok_or_else(|| BadArgument(format!("`{name}` cannot be {number}")))
}

/// Metres, with z up.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

impl From<Vec3> for moonsteer::Vec3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self::new(x, y, z)
    }
}

impl From<moonsteer::Vec3> for Vec3 {
    fn from(moonsteer::Vec3 { x, y, z }: moonsteer::Vec3) -> Self {
        Self { x, y, z }
    }
}

impl List<Vec3> {
    pub(crate) fn points(&self, name: &str) -> Result<Vec<moonsteer::Vec3>, BadArgument> {
        Ok(self.read(name)?.iter().map(|&point| point.into()).collect())
    }
}

/// In place of an agent's id, where there is none.
pub const NO_AGENT: u64 = 0xffff_ffff_ffff_ffff;

/// Ids count up from 0 in spawn order.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct AgentId(u64);

impl AgentId {
    pub(crate) fn or_none(id: Option<moonsteer::AgentId>) -> Self {
        id.map_or(Self(NO_AGENT), Self::from)
    }

    pub(crate) fn optional(self) -> Option<moonsteer::AgentId> {
        (self.0 != NO_AGENT).then(|| self.into())
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ObstacleId(u64);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct RegionId(u64);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct LinkId(u64);

macro_rules! convert_ids {
    ($($name:ident),*) => {$(
        impl From<$name> for moonsteer::$name {
            fn from(id: $name) -> Self {
                Self::from_bits(id.0)
            }
        }

        impl From<moonsteer::$name> for $name {
            fn from(id: moonsteer::$name) -> Self {
                Self(id.to_bits())
            }
        }
    )*};
}

convert_ids!(AgentId, ObstacleId, RegionId, LinkId);

/// One file of a pack or a scene in memory.
#[repr(C)]
pub struct File {
    /// Such as `behaviours/deer.ron`.
    path: Text,
    bytes: List<u8>,
}

impl List<File> {
    pub(crate) fn files(&self) -> Result<Vec<(&str, &[u8])>, BadArgument> {
        self.read("files")?
            .iter()
            .map(|file| Ok((file.path.read("path")?, file.bytes.read("bytes")?)))
            .collect()
    }
}
