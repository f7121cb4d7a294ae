//! Reads and writes Luau's memory directly: the stack, and tables that Rust refills.
//!
//! Scripts read a real table several times faster than a proxy, and the C API takes 10 ns to set
//! a field. A frozen table never moves its fields, so their addresses can be kept. The layouts
//! are those of the Luau version that `Cargo.toml` pins, and each new VM and table is checked
//! against them.
#![allow(unsafe_code)]

use std::ffi::CStr;

use glam::Vec3;
use mlua::ffi;
use wide::u64x2;

use super::raw::{Kind, Ref, Stack};

/// Luau's `TValue`.
#[repr(C, align(8))]
#[derive(Clone, Copy)]
pub(super) struct Slot {
    bits: u64,
    extra: u32,
    tag: i32,
}

/// The start of Luau's `lua_State`.
#[repr(C)]
struct Thread {
    header: [u8; 7],
    top: *mut Slot,
    base: *mut Slot,
    unused: [usize; 2],
    last: *mut Slot,
}

/// Luau's `TString`, whose bytes follow.
#[repr(C)]
struct Text {
    header: [u16; 3],
    next: usize,
    hash: u32,
    length: u32,
}

#[repr(C)]
struct Node {
    value: Slot,
    key: [u64; 2],
}

/// Luau's `LuaTable`.
#[repr(C)]
struct Table {
    header: [u8; 4],
    frozen: u8,
    safe_environment: u8,
    log_nodes: u8,
    node_mask: u8,
    capacity: i32,
    /// With no nodes, minus the length last seen.
    boundary: i32,
    metatable: *const Table,
    items: *mut Slot,
    nodes: *mut Node,
}

impl Slot {
    const NIL: Self = Self { bits: 0, extra: 0, tag: ffi::LUA_TNIL };

    #[inline]
    fn number(number: f64) -> Self {
        Self { bits: number.to_bits(), extra: 0, tag: ffi::LUA_TNUMBER }
    }

    #[inline]
    fn vector(vector: Vec3) -> Self {
        let bits = u64::from(vector.x.to_bits()) | u64::from(vector.y.to_bits()) << 32;
        Self { bits, extra: vector.z.to_bits(), tag: ffi::LUA_TVECTOR }
    }

    /// Luau copies a slot in one piece, which stalls if it was just written in several.
    ///
    /// # Safety
    /// `place` must be a slot that may be written.
    #[inline]
    unsafe fn write_to(self, place: *mut Self) {
        let whole = u64x2::from([self.bits, u64::from(self.extra) | (self.tag as u64) << 32]);
        // SAFETY: the two types have one size, and the caller vouches for the place.
        unsafe { place.cast::<u64x2>().write_unaligned(whole) };
    }
}

impl Stack<'_> {
    /// Panics, before any script runs, if this is not the Luau that these layouts describe.
    pub fn check_layout(self) {
        self.push_text("layout");
        // SAFETY: only reads the state.
        let top = unsafe { ffi::lua_gettop(self.0) };
        assert!(
            self.top() == top && self.bytes(-1, |text| text == b"layout") == Some(true),
            "Luau has changed"
        );
        self.pop(1);
    }

    #[inline]
    fn thread(self) -> *mut Thread {
        self.0.cast()
    }

    #[inline]
    pub fn top(self) -> i32 {
        // SAFETY: both point into the one stack of a live state.
        unsafe { (*self.thread()).top.offset_from((*self.thread()).base) as i32 }
    }

    /// Counts from 1 at the bottom, or from -1 at the top. Nil if there is no such slot.
    #[inline]
    pub(super) fn slot(self, at: i32) -> Slot {
        let index = if at > 0 { at - 1 } else { self.top() + at };
        // SAFETY: the index has been checked to lie between the base and the top.
        if (0..self.top()).contains(&index) {
            unsafe { *(*self.thread()).base.add(index as usize) }
        } else {
            Slot::NIL
        }
    }

    /// Drops values until only `top` are left.
    #[inline]
    pub fn set_top(self, top: i32) {
        // SAFETY: the new top lies between the base and the old one.
        unsafe { (*self.thread()).top = (*self.thread()).base.add(top.min(self.top()).max(0) as usize) };
    }

    #[inline]
    pub fn pop(self, count: i32) {
        self.set_top(self.top() - count);
    }

    #[inline(always)]
    fn push<const N: usize>(self, slots: [Slot; N]) {
        // SAFETY: there is room, as checked. The collector always scans a running thread again, so
        // it needs no barrier, and a slot that holds an object came from the registry.
        unsafe {
            let top = (*self.thread()).top;
            assert!(top.wrapping_add(N) <= (*self.thread()).last);
            slots.into_iter().enumerate().for_each(|(index, slot)| slot.write_to(top.add(index)));
            (*self.thread()).top = top.add(N);
        }
    }

    #[inline]
    pub fn kind(self, at: i32) -> Kind {
        match self.slot(at).tag {
            ffi::LUA_TNIL => Kind::Nil,
            ffi::LUA_TBOOLEAN => Kind::Boolean,
            ffi::LUA_TNUMBER => Kind::Number,
            ffi::LUA_TVECTOR => Kind::Vector,
            ffi::LUA_TSTRING => Kind::String,
            ffi::LUA_TTABLE => Kind::Table,
            _ => Kind::Other,
        }
    }

    #[inline]
    pub fn number(self, at: i32) -> Option<f64> {
        let Slot { bits, tag, .. } = self.slot(at);
        (tag == ffi::LUA_TNUMBER).then_some(f64::from_bits(bits))
    }

    #[inline]
    pub fn vector(self, at: i32) -> Option<Vec3> {
        let Slot { bits, extra, tag } = self.slot(at);
        (tag == ffi::LUA_TVECTOR)
            .then(|| [bits as u32, (bits >> 32) as u32, extra].map(f32::from_bits).into())
    }

    /// Reads the string at `at`, which `read` must leave on the stack.
    #[inline]
    pub fn bytes<T>(self, at: i32, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let Slot { bits, tag, .. } = self.slot(at);
        let text = std::ptr::with_exposed_provenance::<Text>(bits as usize);
        // SAFETY: Lua strings never move or change, and the stack keeps this one alive.
        (tag == ffi::LUA_TSTRING)
            .then(|| read(unsafe { std::slice::from_raw_parts(text.add(1).cast(), (*text).length as usize) }))
    }

    /// Tells one table or function from another. Zero for a plain value.
    #[inline]
    pub fn address(self, at: i32) -> usize {
        let Slot { bits, tag, .. } = self.slot(at);
        if tag >= ffi::LUA_TTABLE { bits as usize } else { 0 }
    }

    #[inline]
    pub fn push_nil(self) {
        self.push([Slot::NIL]);
    }

    #[inline]
    pub fn push_number(self, number: f64) {
        self.push([Slot::number(number)]);
    }

    #[inline]
    pub fn push_vector(self, vector: Vec3) {
        self.push_vectors([vector]);
    }

    #[inline(always)]
    pub fn push_vectors<const N: usize>(self, vectors: [Vec3; N]) {
        self.push(vectors.map(Slot::vector));
    }

    #[inline]
    pub fn push_ref(self, reference: Ref) {
        self.push_refs([reference]);
    }

    #[inline(always)]
    pub fn push_refs<const N: usize>(self, references: [Ref; N]) {
        self.push(references.map(|reference| reference.1));
    }
}

const _: () = assert!(cfg!(target_endian = "little"), "pointers are written into the low bytes of a slot");

fn table_at(address: usize) -> *mut Table {
    std::ptr::with_exposed_provenance_mut(address)
}

/// A frozen table with `N` fields that Rust can set. It lives as long as its VM, and must be
/// stored with it.
pub(super) struct Sheet<const N: usize> {
    pub reference: Ref,
    pub address: usize,
    slots: [*mut Slot; N],
}

impl<const N: usize> Sheet<N> {
    /// Copies `template`, which holds the metatable and the constant fields.
    pub fn new(stack: Stack, template: Ref, fields: [&CStr; N]) -> Self {
        let marker = |index: usize| -0.123_456_789 - index as f64;
        stack.push_ref(template);
        stack.push_clone(-1);
        for (index, field) in fields.into_iter().enumerate() {
            stack.push_number(marker(index));
            stack.set_field(field);
        }
        stack.set_frozen(true);
        let (reference, address) = (stack.keep(-1), stack.address(-1));
        stack.pop(2);
        // SAFETY: the address is a live table's, which the registry now keeps.
        let table = unsafe { &*table_at(address) };
        assert!(table.frozen & 1 == 1 && table.capacity == 0, "Luau's tables have changed");
        let slots = std::array::from_fn(|index| {
            let is_marked = |&slot: &*mut Slot| {
                // SAFETY: the table has `1 << log_nodes` nodes, each beginning with its value.
                unsafe { (*slot).tag == ffi::LUA_TNUMBER && (*slot).bits == marker(index).to_bits() }
            };
            let mut values = (0..1 << table.log_nodes).map(|at| table.nodes.wrapping_add(at).cast());
            values.find(is_marked).expect("Luau's tables have changed")
        });
        Self { reference, address, slots }
    }

    #[inline]
    fn set(&self, field: usize, slot: Slot) {
        // SAFETY: the table is alive and frozen, so the slot is still its own. The slot never
        // holds an object, so the collector need not be told.
        unsafe { slot.write_to(self.slots[field]) };
    }

    #[inline]
    pub fn set_number(&self, field: usize, number: impl Into<f64>) {
        self.set(field, Slot::number(number.into()));
    }

    #[inline]
    pub fn set_boolean(&self, field: usize, flag: bool) {
        self.set(field, Slot { bits: flag.into(), extra: 0, tag: ffi::LUA_TBOOLEAN });
    }

    #[inline]
    pub fn set_vector(&self, field: usize, vector: Vec3) {
        self.set(field, Slot::vector(vector));
    }
}

/// An array that a script may change as it likes, and that is reused if it has kept its shape.
pub(super) struct List {
    reference: Ref,
    table: *mut Table,
    capacity: usize,
    /// What Luau gives every table that has no fields.
    no_nodes: *mut Node,
}

impl List {
    pub fn new(stack: Stack, capacity: usize) -> Self {
        stack.push_table(capacity, 0);
        let (reference, table) = (stack.keep(-1), table_at(stack.address(-1)));
        stack.pop(1);
        // SAFETY: the address is a live table's, which the registry now keeps.
        Self { reference, table, capacity, no_nodes: unsafe { (*table).nodes } }
    }

    pub fn release(self, stack: Stack) {
        stack.release(self.reference);
    }

    /// Whether it could be told from a new one only by its items.
    #[inline]
    pub fn is_intact(&self) -> bool {
        // SAFETY: the registry keeps the table until `release` consumes `self`.
        let table = unsafe { &*self.table };
        table.capacity as usize == self.capacity
            && table.nodes == self.no_nodes
            && table.frozen == 0
            && table.metatable.is_null()
    }

    /// Pushes the list, holding `sheets`.
    #[inline]
    pub fn push<'a, const N: usize>(
        &self,
        stack: Stack,
        sheets: impl ExactSizeIterator<Item = &'a Sheet<N>>,
    ) {
        assert!(self.is_intact() && sheets.len() <= self.capacity);
        // SAFETY: the table is alive, with `capacity` slots, and no Lua runs meanwhile. Sheets are
        // in the registry for good, so the collector needs no barrier to find them.
        let items = unsafe {
            (*self.table).boundary = -(sheets.len() as i32);
            std::slice::from_raw_parts_mut((*self.table).items, self.capacity)
        };
        items.fill(Slot::NIL);
        for (item, sheet) in items.iter_mut().zip(sheets) {
            *item = sheet.reference.1;
        }
        stack.push_ref(self.reference);
    }
}
