//! Lists that share a growing buffer, so that `xs + [x]` need not copy `xs`.
//!
//! Both lists become views of a hidden owner, and a view takes its values back or copies them before
//! it is changed.
//!
//! Invariant: a view's values are the first of its owner's. The owner is locked, so it only grows in
//! place, until its last view takes it over.

use std::cell::Cell;

use super::array::{READER, VIEW};
use super::{Array, Block, Borrowed, Handle, Heap, Trace, Value, clone_all};

type List = Array<Owner>;

/// What a list has besides its values: their owner, if it is a view.
#[derive(Default)]
pub struct Owner(Cell<Option<Handle<List>>>);

impl Owner {
    fn get<'a>(&'a self, _: &'a Heap) -> Option<&'a Block<List>> {
        // SAFETY: it is set while it is None, and taken only with `&mut Heap`.
        unsafe { &*self.0.as_ptr() }.as_deref()
    }
}

impl Trace for Owner {
    fn trace(&self, heap: &Heap, visit: &mut impl FnMut(Borrowed)) {
        if let Some(owner) = self.get(heap) {
            visit(owner.borrow());
        }
    }
}

impl List {
    /// A new list of its values and then `more`, if they fit behind them.
    pub(crate) fn try_extended(&self, heap: &mut Heap, more: &[Value]) -> Option<Handle<List>> {
        let has_dead_views = |owner: &Block<List>| owner.is_unique() && owner.len() > self.len();
        if self.extra.get(heap).is_some_and(has_dead_views) && self.locks.get() == VIEW {
            self.unshare(heap);
        }
        if self.is_writable() && self.is_spilled.get() && self.has_room(more.len()) {
            let owner = List::allocate(Owner::default(), 0);
            self.move_storage_to(&owner);
            owner.locks.set(READER);
            self.become_view(owner);
        }
        let fits = |owner: &&Block<List>| owner.len() == self.len() && owner.has_room(more.len());
        let owner = self.extra.get(heap).filter(fits)?.to_handle();
        for value in more {
            owner.try_push(value.borrow());
        }
        let longer = List::allocate(Owner::default(), 0);
        longer.become_view(owner);
        Some(longer)
    }

    /// Gives a view values of its own. Call it before a change.
    #[inline]
    pub(crate) fn unshare(&self, heap: &mut Heap) {
        if self.is_view() {
            self.leave_owner(heap);
        }
    }

    #[cold]
    fn leave_owner(&self, heap: &mut Heap) {
        let len = self.len();
        let owner = self
            .detach(heap)
            .expect("a list was changed while being read");
        if !owner.is_unique() {
            return self.append(heap, clone_all(&owner.items_uncharged()[..len]));
        }
        owner.move_storage_to(self);
        while self.len() > len {
            self.remove_at(heap, self.len() - 1);
        }
    }

    /// Empties a view that is not being read, and gives its owner.
    pub(super) fn detach(&self, _: &mut Heap) -> Option<Handle<List>> {
        if self.locks.get() != VIEW {
            return None;
        }
        self.forget_storage();
        self.locks.set(0);
        self.extra.0.take()
    }

    /// It must be empty, with no allocation.
    fn become_view(&self, owner: Handle<List>) {
        self.first.set(owner.first.get());
        self.len.set(owner.len.get());
        self.room.set(owner.len.get());
        self.locks.set(VIEW);
        self.extra.0.set(Some(owner));
    }

    /// It must be spilled, and `other` empty with no allocation.
    fn move_storage_to(&self, other: &List) {
        other.first.set(self.first.get());
        other.len.set(self.len.get());
        other.room.set(self.room.get());
        other.gap.set(self.gap.get());
        other.is_spilled.set(true);
        self.forget_storage();
    }
}
