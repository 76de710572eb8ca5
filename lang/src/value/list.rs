//! Lists: vectors that also shrink and grow at the front in constant time.

use std::cell::{Ref, RefCell};
use std::mem;

use super::Value;
use super::cycles::{self, Trace};
use super::heap::{Counted, Header, are_uncounted, clone_all};
use super::raw::Raw;
use crate::error::Result;
use crate::limits;

#[repr(C)]
pub struct List {
    header: Header,
    storage: RefCell<Storage>,
}

#[derive(Default)]
struct Storage {
    /// The first `start` slots are null and not part of the list.
    slots: Vec<Value>,
    start: usize,
}

impl Storage {
    #[inline(always)]
    fn items(&self) -> &[Value] {
        // SAFETY: `start` never exceeds the number of slots.
        unsafe { self.slots.get_unchecked(self.start..) }
    }

    #[inline(always)]
    fn items_mut(&mut self) -> &mut [Value] {
        // SAFETY: `start` never exceeds the number of slots.
        unsafe { self.slots.get_unchecked_mut(self.start..) }
    }

    fn close_gap(&mut self) {
        self.slots.drain(..mem::take(&mut self.start));
    }

    fn reserve(&mut self, more: usize) -> Result<()> {
        limits::check_items(self.items().len() + more)?;
        if self.start > self.slots.len() / 2 {
            self.close_gap();
        }
        self.slots.reserve(more);
        Ok(())
    }
}

/// A list this long is worth a quick look for whether any item needs a drop.
const LONG: usize = 16;

impl Drop for Storage {
    #[inline(always)]
    fn drop(&mut self) {
        if self.slots.len() >= LONG && are_uncounted(&self.slots) {
            // SAFETY: a shorter length is always valid, and these values own nothing.
            unsafe { self.slots.set_len(0) }
        }
    }
}

impl List {
    /// Reads without a borrow check. The result must not be kept across a change.
    #[inline(always)]
    fn glance(&self) -> &[Value] {
        // SAFETY: only `rearrange` lends the items out for writing, and its callers do not look at
        // the list.
        unsafe { &*self.storage.as_ptr() }.items()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.glance().len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Value> {
        self.glance().get(index).cloned()
    }

    /// The item without a reference to it, or unset.
    #[inline(always)]
    pub(crate) fn peek(&self, index: usize) -> Raw {
        self.glance().get(index).map_or(Raw::UNSET, Value::raw)
    }

    /// All items. Run no Kiwi code, not even a `to_string`, while holding them: use [`List::iter`]
    /// for that.
    #[inline]
    pub fn items(&self) -> Ref<'_, [Value]> {
        Ref::map(self.storage.borrow(), Storage::items)
    }

    /// Walks by index and checks the size at each step, so the list may change meanwhile.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Value> + '_ {
        (0..).map_while(|index| self.get(index))
    }

    pub fn to_vec(&self) -> Vec<Value> {
        clone_all(&self.items())
    }

    pub fn to_value(&self) -> Value {
        self.share()
    }

    /// Replaces an item, and tells whether there was one.
    #[inline]
    pub fn set(&self, index: usize, value: Value) -> bool {
        cycles::note_store(self, &value);
        let mut storage = self.storage.borrow_mut();
        let Some(item) = storage.items_mut().get_mut(index) else {
            return false;
        };
        let old = mem::replace(item, value);
        drop(storage);
        drop(old);
        true
    }

    /// Where an item is, if `value` may be stored there with no word to the cycle collector.
    #[inline(always)]
    pub(crate) fn locate(&self, index: usize, value: Raw) -> Option<*mut Value> {
        if value.is_container() && self.header.mark.get() == 0 {
            return None;
        }
        drop(self.storage.try_borrow_mut().ok()?);
        // SAFETY: nothing else has it borrowed.
        let storage = unsafe { &mut *self.storage.as_ptr() };
        storage.items_mut().get_mut(index).map(std::ptr::from_mut)
    }

    /// Pushes what needs no copy, no more room and no word to the cycle collector, and tells
    /// whether it did.
    #[inline(always)]
    pub(crate) fn push_in_place(&self, value: &Value) -> bool {
        let is_unnoted = value.raw().is_container() && self.header.mark.get() == 0;
        if value.raw().is_counted() && (value.has_parts_to_copy() || is_unnoted) {
            return false;
        }
        let Ok(mut storage) = self.storage.try_borrow_mut() else {
            return false;
        };
        let (slots, len) = (storage.slots.capacity(), storage.slots.len());
        if len == slots {
            return false;
        }
        // SAFETY: there is room for one more, and it is written before it is counted.
        unsafe {
            storage.slots.as_mut_ptr().add(len).write(value.clone());
            storage.slots.set_len(len + 1);
        }
        true
    }

    /// Stores the value itself, not a copy.
    #[inline]
    pub fn push(&self, value: Value) -> Result<()> {
        cycles::note_store(self, &value);
        let mut storage = self.storage.borrow_mut();
        if storage.slots.len() == storage.slots.capacity() {
            std::hint::cold_path();
            storage.reserve(1)?;
        }
        storage.slots.push(value);
        Ok(())
    }

    pub fn extend(&self, values: Vec<Value>) -> Result<()> {
        if !are_uncounted(&values) && values.iter().any(|value| value.raw().is_container()) {
            cycles::suspect(self.raw());
        }
        let mut storage = self.storage.borrow_mut();
        storage.reserve(values.len())?;
        storage.slots.extend(values);
        Ok(())
    }

    #[inline]
    pub fn pop(&self) -> Option<Value> {
        if self.is_empty() {
            return None;
        }
        self.storage.borrow_mut().slots.pop()
    }

    /// Removes an item by moving the shorter side, so either end takes constant time.
    #[inline]
    pub fn remove(&self, index: usize) -> Option<Value> {
        let mut storage = self.storage.borrow_mut();
        let items = storage.items_mut();
        if index >= items.len() {
            return None;
        }
        if index > items.len() / 2 {
            let slot = storage.start + index;
            return Some(storage.slots.remove(slot));
        }
        let removed = mem::take(&mut items[index]);
        if index > 0 {
            items[..=index].rotate_right(1);
        }
        storage.start += 1;
        Some(removed)
    }

    /// Inserts before `index`, or at the end if that is past it. Either end takes constant time.
    #[inline]
    pub fn insert(&self, index: usize, value: Value) -> Result<()> {
        cycles::note_store(self, &value);
        let len = self.len();
        limits::check_items(len + 1)?;
        let mut storage = self.storage.borrow_mut();
        if index >= len / 2 {
            let slot = storage.start + index.min(len);
            storage.slots.insert(slot, value);
            return Ok(());
        }
        if storage.start == 0 {
            storage.start = len / 2;
            storage.slots.splice(..0, vec![Value::NULL; len / 2]);
        }
        storage.start -= 1;
        let front = &mut storage.items_mut()[..=index];
        front[0] = value;
        if index > 0 {
            front.rotate_left(1);
        }
        Ok(())
    }

    /// Empties the list and gives its items.
    pub fn take(&self) -> Vec<Value> {
        let mut storage = self.storage.take();
        storage.close_gap();
        mem::take(&mut storage.slots)
    }

    /// Reorders the items. `reorder` must not look at this list, bring in containers or run Kiwi
    /// code.
    #[inline]
    pub fn rearrange<T>(&self, reorder: impl FnOnce(&mut [Value]) -> T) -> T {
        reorder(self.storage.borrow_mut().items_mut())
    }
}

impl Trace for List {
    fn trace(&self, visit: &mut impl FnMut(&Value)) {
        if let Ok(storage) = self.storage.try_borrow() {
            storage.items().iter().for_each(visit);
        }
    }

    fn sever(&self) {
        self.storage.take();
    }
}

impl From<Vec<Value>> for Value {
    #[inline]
    fn from(slots: Vec<Value>) -> Value {
        let list = List {
            header: Header::default(),
            storage: RefCell::new(Storage { slots, start: 0 }),
        };
        list.into_value()
    }
}

/// Collects into a list.
impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Value {
        let items: Vec<Value> = items.into_iter().map(Into::into).collect();
        items.into()
    }
}
