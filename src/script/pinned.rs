//! Tables that Rust refills by writing straight into Luau's memory.
//!
//! Scripts read a real table several times faster than a proxy, and the C API takes 10 ns to set
//! a field. A frozen table never moves its fields, so their addresses can be kept. The layouts
//! are those of the Luau version that `Cargo.toml` pins, and each new table is checked against
//! them before anything is written.
#![allow(unsafe_code)]

use std::ffi::CStr;

use glam::Vec3;
use mlua::ffi;

use super::raw::{Ref, Stack};

/// Luau's `TValue`.
#[repr(C, align(8))]
#[derive(Clone, Copy, PartialEq)]
struct Slot {
    bits: u64,
    extra: u32,
    tag: i32,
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

    fn number(number: f64) -> Self {
        Self { bits: number.to_bits(), extra: 0, tag: ffi::LUA_TNUMBER }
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
        unsafe { self.slots[field].write(slot) };
    }

    #[inline]
    pub fn set_number(&self, field: usize, number: impl Into<f64>) {
        self.set(field, Slot::number(number.into()));
    }

    pub fn set_boolean(&self, field: usize, flag: bool) {
        self.set(field, Slot { bits: flag.into(), extra: 0, tag: ffi::LUA_TBOOLEAN });
    }

    #[inline]
    pub fn set_vector(&self, field: usize, vector: Vec3) {
        let bits = u64::from(vector.x.to_bits()) | u64::from(vector.y.to_bits()) << 32;
        self.set(field, Slot { bits, extra: vector.z.to_bits(), tag: ffi::LUA_TVECTOR });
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
            *item = Slot { bits: sheet.address as u64, extra: 0, tag: ffi::LUA_TTABLE };
        }
        stack.push_ref(self.reference);
    }
}
