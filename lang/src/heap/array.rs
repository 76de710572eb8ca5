//! The storage of lists and objects: a vector with room at both ends, which starts out in the tail
//! of its own block.
//!
//! Invariant: `first` has `gap` free slots before it, and `room` slots from it on, of which the
//! first `len` hold values. Those are not moved or replaced while `locks` is not zero.

use std::any::Any;
use std::cell::Cell;
use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::slice;

use super::{
    Block, Borrowed, Displaced, FrozenHeap, Handle, Heap, Managed, Owner, Storable, Trace, Value,
    are_uncounted, meter,
};

/// In `locks`: the values belong to another array, of which this is a view.
pub(super) const VIEW: u16 = 1;
/// In `locks`: one reader.
pub(super) const READER: u16 = 2;

/// An array this long is worth a quick test of whether any value needs a drop.
const LONG: usize = 16;

#[repr(C)]
pub struct Array<Extra> {
    pub(super) first: Cell<*mut Value>,
    pub(super) len: Cell<u32>,
    pub(super) room: Cell<u32>,
    pub(super) gap: Cell<u32>,
    pub(super) locks: Cell<u16>,
    tail_slots: u8,
    /// Whether it owns the allocation of a `Vec`.
    pub(super) is_spilled: Cell<bool>,
    pub(crate) extra: Extra,
}

/// The values of an array, which cannot change while this lives.
pub struct Items<'a> {
    values: NonNull<[Value]>,
    locks: &'a Cell<u16>,
}

impl Deref for Items<'_> {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        // SAFETY: the lock keeps them in place.
        unsafe { self.values.as_ref() }
    }
}

impl Drop for Items<'_> {
    #[inline]
    fn drop(&mut self) {
        self.locks.update(|locks| locks - READER);
    }
}

impl<Extra> Array<Extra>
where
    Array<Extra>: Managed,
{
    /// An empty array with room for some values in its own block.
    #[inline(always)]
    pub(crate) fn allocate(extra: Extra, tail_slots: u8) -> Handle<Array<Extra>> {
        let tail_size = usize::from(tail_slots) * size_of::<Value>();
        Block::allocate_with_tail(tail_size, |tail| Array {
            first: Cell::new(tail.cast()),
            len: Cell::new(0),
            room: Cell::new(tail_slots.into()),
            gap: Cell::new(0),
            locks: Cell::new(0),
            tail_slots,
            is_spilled: Cell::new(false),
            extra,
        })
    }

    /// An array that takes over the vector's allocation.
    #[inline]
    pub(crate) fn adopting(extra: Extra, values: Vec<Value>) -> Handle<Array<Extra>> {
        meter::charge_steps(values.len());
        let array = Array::allocate(extra, 0);
        array.adopt(values, 0);
        array
    }
}

impl<Extra> Array<Extra> {
    pub(super) fn tail_size(&self) -> usize {
        usize::from(self.tail_slots) * size_of::<Value>()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len.get() as usize
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether its values belong to another array too.
    #[inline]
    pub(crate) fn is_view(&self) -> bool {
        self.locks.get() & VIEW != 0
    }

    /// Whether it has room for this many more values at the end.
    #[inline]
    pub(crate) fn has_room(&self, more: usize) -> bool {
        more <= (self.room.get() - self.len.get()) as usize
    }

    #[inline]
    fn slot(&self, index: usize) -> *mut Value {
        self.first.get().wrapping_add(index)
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        // SAFETY: the slot holds a value, and cloning runs nothing that could change it.
        (index < self.len()).then(|| unsafe { &*self.slot(index) }.clone())
    }

    #[inline]
    pub(crate) fn borrow_at<'a>(&'a self, _: &'a FrozenHeap, index: usize) -> Option<Borrowed<'a>> {
        // SAFETY: while the heap is borrowed, a value leaves the array only as a `Displaced`.
        (index < self.len()).then(|| unsafe { Borrowed::from_raw((*self.slot(index)).0) })
    }

    /// Fills `slots`, which are as many as its values.
    #[inline(always)]
    pub(crate) fn copy_into(&self, slots: &mut [MaybeUninit<Value>]) {
        // SAFETY: these slots hold values, and cloning runs nothing that could change them.
        let values = unsafe { slice::from_raw_parts(self.first.get(), self.len()) };
        assert!(slots.len() == values.len());
        for (slot, value) in slots.iter_mut().zip(values) {
            slot.write(value.clone());
        }
    }

    /// All values. Changing the array meanwhile panics, so run no Kiwi code while holding them, not
    /// even a `to_string`. It is charged as a walk over all of them.
    #[inline]
    pub fn items(&self) -> Items<'_> {
        meter::charge_steps(self.len());
        self.items_uncharged()
    }

    /// Like `items`, for a caller that reads only some and charges for those.
    #[inline]
    pub fn items_uncharged(&self) -> Items<'_> {
        self.locks.update(|locks| locks.strict_add(READER));
        // SAFETY: `first` is never null.
        let first = unsafe { NonNull::new_unchecked(self.first.get()) };
        Items {
            values: NonNull::slice_from_raw_parts(first, self.len()),
            locks: &self.locks,
        }
    }

    #[inline]
    pub(super) fn is_writable(&self) -> bool {
        self.locks.get() == 0
    }

    #[inline]
    #[track_caller]
    fn assert_writable(&self) {
        assert!(self.is_writable(), "an array was changed while being read");
    }

    /// Replaces a value, unless there is none or the array is locked.
    #[inline]
    pub(crate) fn try_replace(&self, index: usize, value: impl Storable) -> Option<Displaced> {
        // SAFETY: the slot holds a value, to which there is no reference.
        (index < self.len() && self.is_writable())
            .then(|| unsafe { Displaced::from_place(self.slot(index), value.into_value()) })
    }

    /// Adds a value at the end if there is room, and tells whether there was. A view has none.
    #[inline]
    pub(crate) fn try_push(&self, value: impl Storable) -> bool {
        let len = self.len.get();
        if len == self.room.get() {
            return false;
        }
        // SAFETY: the slot is free, so no reader sees it.
        unsafe { self.slot(len as usize).write(value.into_value()) };
        self.len.set(len + 1);
        true
    }

    /// Takes the first or the last value, unless there is none or the array is locked.
    #[inline]
    pub(crate) fn try_take_end(&self, from_front: bool) -> Option<Displaced> {
        let last = self.len().checked_sub(1).filter(|_| self.is_writable())?;
        let taken = self.slot(if from_front { 0 } else { last });
        self.len.set(last as u32);
        if from_front {
            self.move_first(1);
        }
        // SAFETY: the slot held a value, and now counts as free.
        Some(Displaced::new(unsafe { taken.read() }))
    }

    #[inline]
    fn move_first(&self, slots: i32) {
        self.first.update(|at| at.wrapping_offset(slots as isize));
        self.gap.update(|gap| gap.wrapping_add_signed(slots));
        self.room.update(|room| room.wrapping_sub_signed(slots));
    }

    /// Removes a value by moving the shorter side.
    pub(crate) fn remove_at(&self, heap: &mut Heap, index: usize) -> Option<Value> {
        let after = self.len().checked_sub(index.checked_add(1)?)?;
        self.assert_writable();
        // SAFETY: the value moves to an end, and those in between close up.
        unsafe {
            let (end, from, to, count) = match index <= after {
                true => (0, 0, 1, index),
                false => (index + after, index + 1, index, after),
            };
            meter::charge_block(count * size_of::<Value>());
            let removed = self.slot(index).read();
            ptr::copy(self.slot(from), self.slot(to), count);
            self.slot(end).write(removed);
        }
        Some(heap.claim(self.try_take_end(index <= after)?))
    }

    /// Inserts a value by moving the shorter side. An index past the end means the end.
    pub(crate) fn insert_at(&self, heap: &mut Heap, index: usize, value: Value) {
        self.assert_writable();
        let (len, index) = (self.len(), index.min(self.len()));
        let (from, to, count) = if index < len / 2 {
            if self.gap.get() == 0 {
                let spare = self.room.get() as usize - len;
                self.lay_out(len / 2, spare.min(len));
            }
            self.move_first(-1);
            (1, 0, index)
        } else {
            self.reserve(heap, 1);
            (index, index + 1, len - index)
        };
        meter::charge_block(count * size_of::<Value>());
        // SAFETY: there is a free slot at that end, which the move brings to `index`.
        unsafe {
            ptr::copy(self.slot(from), self.slot(to), count);
            self.slot(index).write(value);
        }
        self.len.update(|len| len + 1);
    }

    /// Makes room for this many more values at the end.
    #[inline]
    pub(crate) fn reserve(&self, _: &mut Heap, more: usize) {
        if !self.has_room(more) {
            self.lay_out(0, more.max(self.len()).max(4));
        }
    }

    /// Moves the values to the end of the array.
    pub(crate) fn append(&self, heap: &mut Heap, mut values: Vec<Value>) {
        meter::charge_steps(values.len());
        self.reserve(heap, values.len());
        // SAFETY: there is room, and the vector gives the values up.
        unsafe {
            ptr::copy_nonoverlapping(values.as_ptr(), self.slot(self.len()), values.len());
            self.len.update(|len| len + values.len() as u32);
            values.set_len(0);
        }
    }

    /// Gives it `front` free slots before the values and at least `back` after them. It follows the
    /// present length, so a queue stays as small as its contents.
    #[cold]
    fn lay_out(&self, front: usize, back: usize) {
        let wanted = self.len().strict_add(front).strict_add(back);
        let mut values = self.release_storage(wanted);
        values.reserve_exact(front + back);
        if values.capacity() > 4 * wanted {
            values.shrink_to(wanted);
        }
        self.adopt(values, front);
    }

    /// Takes over a vector. The array must be empty and own no allocation.
    #[inline]
    fn adopt(&self, values: Vec<Value>, gap: usize) {
        let mut values = ManuallyDrop::new(values);
        let capacity = u32::try_from(values.capacity()).expect("sizes are limited");
        assert!(gap <= values.capacity() - values.len());
        let first = values.as_mut_ptr().wrapping_add(gap);
        if gap > 0 {
            // SAFETY: there is room for them after the gap.
            unsafe { ptr::copy(values.as_ptr(), first, values.len()) };
        }
        meter::allocated(values.capacity() * size_of::<Value>());
        self.first.set(first);
        self.len.set(values.len() as u32);
        self.gap.set(gap as u32);
        self.room.set(capacity - gap as u32);
        self.is_spilled.set(true);
    }

    /// Empties the array. If the values must be copied, the vector gets this capacity.
    fn release_storage(&self, capacity: usize) -> Vec<Value> {
        self.assert_writable();
        let (first, len) = (self.first.get(), self.len());
        let mut values = self.take_allocation();
        if values.capacity() == 0 {
            values.reserve_exact(capacity.max(len));
        }
        self.forget_storage();
        // SAFETY: the vector has room for the values, which the array has given up.
        unsafe {
            if values.as_mut_ptr() != first {
                ptr::copy(first, values.as_mut_ptr(), len);
            }
            values.set_len(len);
        }
        values
    }

    /// The allocation that it owns, if any, as an empty vector.
    #[inline]
    fn take_allocation(&self) -> Vec<Value> {
        if !self.is_spilled.replace(false) {
            return Vec::new();
        }
        let (gap, room) = (self.gap.get() as usize, self.room.get() as usize);
        meter::freed((gap + room) * size_of::<Value>());
        // SAFETY: these are the parts of the vector that it adopted.
        unsafe { Vec::from_raw_parts(self.first.get().sub(gap), 0, gap + room) }
    }

    /// Leaves it empty, with no room.
    pub(super) fn forget_storage(&self) {
        self.first.set(NonNull::dangling().as_ptr());
        self.is_spilled.set(false);
        for count in [&self.len, &self.room, &self.gap] {
            count.set(0);
        }
    }

    /// Empties the array and gives its values.
    pub(crate) fn take_all(&self, _: &mut Heap) -> Vec<Value> {
        self.release_storage(0)
    }

    /// Lends the values for writing. Meanwhile the array seems empty to anything else.
    #[inline]
    pub(crate) fn lend<T>(&self, _: &mut Heap, work: impl FnOnce(&mut [Value]) -> T) -> T {
        self.assert_writable();
        let (len, room) = (self.len.take(), self.room.take());
        let is_spilled = self.is_spilled.take();
        self.locks.set(READER);
        // SAFETY: with no length, no room and a lock, nothing else reads or writes the values.
        let result = work(unsafe { slice::from_raw_parts_mut(self.first.get(), len as usize) });
        self.locks.update(|locks| locks - READER);
        self.len.set(len);
        self.room.set(room);
        self.is_spilled.set(is_spilled);
        result
    }
}

impl<Extra> Drop for Array<Extra> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_view() {
            return;
        }
        let values = ptr::slice_from_raw_parts_mut(self.first.get(), self.len());
        // SAFETY: it owns these values, and nothing uses them again.
        unsafe {
            if values.len() < LONG || !are_uncounted(&*values) {
                values.drop_in_place();
            }
        }
        if self.is_spilled.get() {
            mem::drop(self.take_allocation());
        }
    }
}

impl<Extra: Trace> Trace for Array<Extra> {
    fn trace(&self, heap: &Heap, visit: &mut impl FnMut(Borrowed)) {
        self.extra.trace(heap, visit);
        if !self.is_view() {
            self.items_uncharged()
                .iter()
                .for_each(|item| visit(item.borrow()));
        }
    }

    fn sever(&self, heap: &mut Heap) {
        if let Some(list) = (self as &dyn Any).downcast_ref::<Array<Owner>>() {
            list.detach(heap);
        }
        if self.is_writable() {
            self.lend(heap, |values| values.fill(Value::NULL));
        }
    }
}
