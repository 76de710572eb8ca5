//! A function's variables, which have fixed addresses in its tree.
//!
//! So a node finds a local as it finds a global or a literal: by one pointer. A call that finds the
//! frame in use sets those values aside, and puts them back when it ends.

use std::cell::{Cell, OnceCell};

use super::tree::Link;
use crate::heap::{Borrowed, FrozenHeap, Heap, Value, ValueCell};

/// A function with more slots than this is called the general way.
pub(super) const NEAR_SLOTS: usize = 32;

/// While no call uses it, every slot is null. It is aligned so that none lies in two cache lines.
#[derive(Default)]
#[repr(C, align(16))]
pub(super) struct Frame {
    near: [ValueCell; NEAR_SLOTS],
    size: Cell<usize>,
    far: FarSlots,
}

/// Nodes have their addresses before it is known how many there are, so they come in runs that never
/// move. Each run is twice as long as the one before.
#[derive(Default)]
struct FarSlots(OnceCell<(Box<[ValueCell]>, Box<FarSlots>)>);

impl FarSlots {
    fn slot(&self, index: usize, length: usize) -> &ValueCell {
        let run = || (0..length).map(|_| ValueCell::default()).collect();
        let (run, later) = self.0.get_or_init(|| (run(), Box::default()));
        (run.get(index)).unwrap_or_else(|| later.slot(index - length, 2 * length))
    }
}

impl Frame {
    #[inline]
    pub fn size(&self) -> usize {
        self.size.get()
    }

    pub fn grow_to(&self, size: usize) {
        self.size.update(|old| old.max(size));
    }

    /// It grows to have this slot.
    pub fn slot(&self, index: usize) -> &ValueCell {
        self.grow_to(index.strict_add(1));
        let far = || self.far.slot(index - NEAR_SLOTS, NEAR_SLOTS);
        self.near.get(index).unwrap_or_else(far)
    }

    /// The first of the near slots.
    #[inline]
    pub fn first(&self) -> *mut Value {
        self.near.as_ptr().cast::<Value>().cast_mut()
    }

    /// Swaps its values with these, of which there is one for each slot.
    #[inline]
    pub fn exchange(&self, heap: &mut Heap, values: &mut [Value]) {
        for (slot, value) in self.near.iter().zip(&mut *values) {
            slot.swap(heap, value);
        }
        if values.len() > NEAR_SLOTS {
            self.exchange_far(heap, values);
        }
    }

    #[cold]
    fn exchange_far(&self, heap: &mut Heap, values: &mut [Value]) {
        for (index, value) in values.iter_mut().enumerate().skip(NEAR_SLOTS) {
            self.slot(index).swap(heap, value);
        }
    }
}

/// A local, a global or a literal.
#[derive(Clone, Copy)]
pub struct Slot<'t> {
    pub(crate) cell: &'t ValueCell,
    /// What gives the value if the slot is unset.
    pub(crate) fallback: Option<Link<'t>>,
}

impl<'t> Slot<'t> {
    pub(crate) fn at(cell: &'t ValueCell) -> Slot<'t> {
        let fallback = None;
        Slot { cell, fallback }
    }

    /// Only a global can be unset.
    pub(crate) fn is_global(&self) -> bool {
        self.fallback.is_some()
    }

    /// Its value while the tree is being built, if it is a literal other than null.
    pub(crate) fn literal(&self) -> Option<Value> {
        Some(self.read()).filter(|value| !self.is_global() && !value.is_null())
    }

    #[inline]
    pub fn borrow_in<'a>(&self, heap: &'a FrozenHeap) -> Borrowed<'a>
    where
        't: 'a,
    {
        self.cell.borrow_in(heap)
    }

    /// The value of one that is never unset.
    #[inline]
    pub fn read(&self) -> Value {
        self.cell.get()
    }

    #[inline]
    pub fn set(&self, heap: &mut Heap, value: Value) {
        self.cell.set(heap, value);
    }
}
