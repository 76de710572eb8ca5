//! Places whose value can be borrowed without a count or a check.

use std::cell::{Ref, RefCell, RefMut, UnsafeCell};
use std::mem::{self, ManuallyDrop};
use std::ops::Deref;

use super::{Borrowed, Heap, Scalar, Value};

/// A value that was taken out of its place. Something may still have it borrowed, so only
/// [`Heap::claim`] lets go of it.
#[must_use = "claim it, or it leaks"]
pub struct Displaced(ManuallyDrop<Value>);

impl Displaced {
    /// From a store that replaced nothing.
    pub(crate) const NOTHING: Displaced = Displaced::new(Value::NULL);

    #[inline]
    pub(super) const fn new(value: Value) -> Displaced {
        Displaced(ManuallyDrop::new(value))
    }

    /// Overwrites a value. Most need no drop, and are then not read.
    ///
    /// # Safety
    /// The place holds a value, to which there is no reference.
    #[inline(always)]
    pub(super) unsafe fn from_place(place: *mut Value, new: Value) -> Displaced {
        // SAFETY: by the caller's word.
        unsafe {
            if (*place).tag().is_counted() {
                std::hint::cold_path();
                return Displaced::new(place.replace(new));
            }
            place.write(new);
        }
        Displaced::NOTHING
    }
}

/// A reference to this proves that the heap is borrowed. It has no size, so it takes no register.
pub struct FrozenHeap(());

impl FrozenHeap {
    /// # Safety
    /// The heap is borrowed for `'a`.
    #[inline]
    pub(crate) unsafe fn assume<'a>() -> &'a FrozenHeap {
        &FrozenHeap(())
    }
}

impl Deref for Heap {
    type Target = FrozenHeap;

    #[inline]
    fn deref(&self) -> &FrozenHeap {
        &FrozenHeap(())
    }
}

impl Heap {
    #[inline]
    pub fn claim(&mut self, displaced: Displaced) -> Value {
        ManuallyDrop::into_inner(displaced.0)
    }
}

mod sealed {
    pub trait Sealed {}
}

/// What a fast path may store. It becomes a counted value only once the store is certain.
pub trait Storable: sealed::Sealed {
    fn as_value(&self) -> &Value;
    fn into_value(self) -> Value;
}

macro_rules! storable {
    ($($type:ty: $convert:path,)*) => {$(
        impl sealed::Sealed for $type {}

        impl Storable for $type {
            #[inline]
            fn as_value(&self) -> &Value {
                self
            }

            #[inline]
            fn into_value(self) -> Value {
                $convert(self)
            }
        }
    )*};
}

storable! {
    Scalar: Scalar::to_value,
    Borrowed<'_>: Borrowed::to_value,
    &mut Value: mem::take,
}

/// A variable. No reference to its contents is ever given out.
#[derive(Default)]
#[repr(transparent)]
pub struct ValueCell(UnsafeCell<Value>);

impl ValueCell {
    #[inline]
    pub fn new(value: Value) -> ValueCell {
        ValueCell(UnsafeCell::new(value))
    }

    #[inline]
    pub fn get(&self) -> Value {
        // SAFETY: cloning runs nothing that could change the cell.
        unsafe { &*self.0.get() }.clone()
    }

    #[inline]
    pub(crate) fn borrow_in<'a>(&'a self, _: &'a FrozenHeap) -> Borrowed<'a> {
        // SAFETY: if it is replaced, the `Displaced` keeps it alive while the heap is borrowed.
        unsafe { Borrowed::from_raw((*self.0.get()).0) }
    }

    #[inline]
    pub fn replace(&self, value: Value) -> Displaced {
        // SAFETY: there is no reference to the contents.
        unsafe { Displaced::from_place(self.0.get(), value) }
    }

    #[inline]
    pub fn set(&self, heap: &mut Heap, value: Value) {
        heap.claim(self.replace(value));
    }

    /// Holds a value while `read` runs, and then null. What it held before is not dropped.
    ///
    /// # Safety
    /// Nothing that `read` borrows from the cell is used after `value` could be.
    #[inline(always)]
    pub(crate) unsafe fn lend<T>(&self, value: Borrowed, read: impl FnOnce() -> T) -> T {
        // SAFETY: there is no reference to the contents.
        let exchange = |new| ManuallyDrop::new(unsafe { self.0.get().replace(new) });
        exchange(value.to_value());
        let result = read();
        let held = exchange(Value::NULL);
        if held.is(&value) {
            ManuallyDrop::into_inner(held).drop_shared();
        }
        result
    }

    #[inline]
    pub(crate) fn swap(&self, _: &mut Heap, value: &mut Value) {
        // SAFETY: there is no reference to the contents, and with `&mut Heap` no borrow of them.
        unsafe { Value::swap_words(self.0.get(), value) }
    }
}

/// The storage of a hashmap: its keys and values, and whatever finds them.
#[derive(Clone, Default)]
pub struct Pairs<Index> {
    pub(crate) pairs: Vec<(Value, Value)>,
    pub(crate) index: Index,
}

/// Invariant: it is borrowed for writing only while the heap is.
pub struct PairsCell<Index>(RefCell<Pairs<Index>>);

impl<Index> PairsCell<Index> {
    #[inline]
    pub(crate) fn new(pairs: Pairs<Index>) -> Self {
        PairsCell(RefCell::new(pairs))
    }

    #[inline]
    pub(crate) fn read(&self) -> Ref<'_, Pairs<Index>> {
        self.0.borrow()
    }

    #[inline]
    pub(crate) fn write<'a>(&'a self, _: &'a mut Heap) -> RefMut<'a, Pairs<Index>> {
        self.0.borrow_mut()
    }

    #[inline]
    pub(crate) fn index<'a>(&'a self, _: &'a FrozenHeap) -> &'a Index {
        // SAFETY: while the heap is borrowed, nothing writes, and `replace` leaves the index alone.
        unsafe { &(*self.0.as_ptr()).index }
    }

    #[inline]
    pub(crate) fn key_at<'a>(&'a self, _: &'a FrozenHeap, position: usize) -> Option<Borrowed<'a>> {
        // SAFETY: while the heap is borrowed, nothing writes, and `replace` leaves the keys alone.
        unsafe {
            let (key, _) = (*self.0.as_ptr()).pairs.as_slice().get(position)?;
            Some(Borrowed::from_raw(key.0))
        }
    }

    #[inline]
    pub(crate) fn value_at<'a>(
        &'a self,
        _: &'a FrozenHeap,
        position: usize,
    ) -> Option<Borrowed<'a>> {
        // SAFETY: while the heap is borrowed, nothing writes, and only `replace` takes a value out.
        unsafe {
            let (_, value) = (*self.0.as_ptr()).pairs.as_slice().get(position)?;
            // A plain read is merged with that of an object's field, which slows both.
            Some(Borrowed::from_raw(
                ManuallyDrop::new(Value::read_words(value)).0,
            ))
        }
    }

    /// Replaces the value at a position, unless there is none or the pairs are being read.
    #[inline]
    pub(crate) fn replace(&self, position: usize, value: impl Storable) -> Option<Displaced> {
        drop(self.0.try_borrow_mut().ok()?);
        // SAFETY: nothing else refers to the pairs.
        let place = &mut unsafe { &mut (*self.0.as_ptr()).pairs }
            .get_mut(position)?
            .1;
        Some(Displaced::new(mem::replace(place, value.into_value())))
    }
}
