//! The variables of an inlined call.

use super::frame::Slot;
use super::nested::Nested;
use super::tree::Arena;
use crate::heap::{Borrowed, FrozenHeap, ValueCell};

/// A slot that keeps nothing alive: it is given a counted value only while one nested expression runs.
#[derive(Clone, Copy)]
pub(crate) struct Scratch<'t>(&'t ValueCell);

impl<'t> Scratch<'t> {
    pub fn new(arena: Arena<'t>) -> Scratch<'t> {
        Scratch(arena.keep(ValueCell::default()))
    }

    pub fn slot(self) -> Slot<'t> {
        Slot::at(self.0)
    }

    /// What `reader` lends while the slot has this value. Unset if the value is.
    #[inline(always)]
    pub fn hold<'a>(
        self,
        value: Borrowed<'a>,
        reader: &'a Nested<'t>,
        heap: &'a FrozenHeap,
    ) -> Borrowed<'a> {
        let Some(scalar) = value.known_scalar() else {
            return reader.borrow_while(self.0, value, heap);
        };
        // What it held is not counted either.
        let _ = self.0.replace(scalar.to_value());
        reader.borrow_in(heap)
    }
}
