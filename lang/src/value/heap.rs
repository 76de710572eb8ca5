//! Reference counting.
//!
//! Invariant: the second word of a counted [`Value`] points to a live allocation of the type that
//! its tag names, that allocation starts with a [`Header`], and the header counts every `Value`
//! that points to it.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use super::raw::{Raw, Tag};
use super::{
    Bytes, Class, Closure, List, Map, Object, Opaque, PackageRef, SharedCell, Value, Wrapper,
    cycles, text::HeapStr,
};
use crate::eval::Generator;

#[repr(C)]
pub(crate) struct Header {
    pub refs: Cell<u32>,
    /// Belongs to the cycle collector.
    pub mark: Cell<u32>,
}

impl Default for Header {
    #[inline(always)]
    fn default() -> Header {
        Header {
            refs: Cell::new(1),
            mark: Cell::new(0),
        }
    }
}

impl Header {
    #[inline(always)]
    pub fn retain(&self) {
        let refs = self.refs.get().wrapping_add(1);
        self.refs.set(refs);
        if refs == 0 {
            std::process::abort();
        }
    }
}

/// A type that values point to.
///
/// # Safety
/// It is `repr(C)`, starts with a [`Header`], is the only type with its tag, and is never lent out
/// except from a value.
pub(crate) unsafe trait Counted: Sized {
    const TAG: Tag;

    #[inline(always)]
    fn into_value(self) -> Value {
        Value(Raw::pointing(Self::TAG, Box::into_raw(Box::new(self))))
    }

    #[inline(always)]
    fn raw(&self) -> Raw {
        Raw::pointing(Self::TAG, self)
    }

    /// Another reference to it.
    #[inline(always)]
    fn share(&self) -> Value {
        // SAFETY: it is only ever lent out from a value, so it is alive.
        unsafe { self.raw().to_owned() }
    }
}

macro_rules! counted {
    ($($type:ty => $tag:ident,)*) => {$(
        // SAFETY: each is `repr(C)` with a header first, and has a tag to itself.
        unsafe impl Counted for $type {
            const TAG: Tag = Tag::$tag;
        }
    )*};
}

counted! {
    HeapStr => Str,
    Bytes => Bytes,
    PackageRef => Package,
    Opaque => Opaque,
    List => List,
    Map => Map,
    Object => Object,
    Closure => Closure,
    Wrapper => Wrapper,
    Class => Class,
    Generator => Generator,
    SharedCell => Cell,
}

impl Raw {
    /// # Safety
    /// It is counted, and alive for `'a`.
    #[inline(always)]
    pub unsafe fn header<'a>(self) -> &'a Header {
        // SAFETY: see the module's invariant.
        unsafe { &*self.pointer() }
    }

    /// # Safety
    /// What it points to, if anything, is alive for `'a`.
    #[inline(always)]
    pub unsafe fn downcast<'a, T: Counted>(self) -> Option<&'a T> {
        // SAFETY: the tag names the type.
        (self.tag == T::TAG).then(|| unsafe { &*self.pointer() })
    }

    /// # Safety
    /// What it points to, if anything, is alive.
    #[inline(always)]
    pub unsafe fn to_owned(self) -> Value {
        if self.is_counted() {
            // SAFETY: counted, and alive by the caller's word.
            unsafe { self.header() }.retain();
        }
        Value(self)
    }

    /// Views it as a value without counting it.
    ///
    /// # Safety
    /// What it points to, if anything, outlives the result.
    #[inline(always)]
    pub unsafe fn lend(self) -> ManuallyDrop<Value> {
        ManuallyDrop::new(Value(self))
    }
}

impl Value {
    /// Wraps what points to nothing counted.
    #[inline(always)]
    pub(crate) fn scalar(raw: Raw) -> Value {
        debug_assert!(!raw.is_counted());
        Value(raw)
    }

    #[inline(always)]
    pub(crate) fn raw(&self) -> Raw {
        self.0
    }

    /// Gives up the value without releasing it.
    #[inline(always)]
    pub(crate) fn into_raw(self) -> Raw {
        ManuallyDrop::new(self).0
    }

    #[inline(always)]
    pub(crate) fn downcast<T: Counted>(&self) -> Option<&T> {
        // SAFETY: `self` keeps it alive.
        unsafe { self.0.downcast() }
    }

    /// Whether this is the only reference to something counted.
    #[inline(always)]
    pub(crate) fn is_unique(&self) -> bool {
        // SAFETY: counted, and `self` keeps it alive.
        self.0.is_counted() && unsafe { self.0.header() }.refs.get() == 1
    }

    /// Stores a copy of `new` unless that would free the old value, which takes a call.
    ///
    /// # Safety
    /// What `new` points to, if anything, is alive.
    #[inline(always)]
    pub(crate) unsafe fn overwrite(&mut self, new: Raw) -> bool {
        if self.0.is_counted() {
            std::hint::cold_path();
            // SAFETY: counted, and `self` keeps it alive.
            let refs = &unsafe { self.0.header() }.refs;
            if refs.get() == 1 {
                return false;
            }
            refs.set(refs.get() - 1);
        }
        // SAFETY: alive by the caller's word, and nothing was freed above.
        self.0 = unsafe { new.to_owned() }.into_raw();
        true
    }
}

/// Whether none of the values is counted. It has no branch, so the compiler tests several at a
/// time.
#[inline]
pub(super) fn are_uncounted(values: &[Value]) -> bool {
    const { assert!((Tag::Done as u64).is_power_of_two()) };
    values
        .iter()
        .fold(0, |tags, value| tags | value.0.tag as u64)
        < Tag::Done as u64
}

/// Clones values. Plain numbers are copied as a block.
#[inline]
pub(crate) fn clone_all(values: &[Value]) -> Vec<Value> {
    if !are_uncounted(values) {
        return values.to_vec();
    }
    let mut clones: Vec<Value> = Vec::with_capacity(values.len());
    // SAFETY: there is room, and a value that is not counted is just its bits.
    unsafe {
        clones
            .as_mut_ptr()
            .copy_from_nonoverlapping(values.as_ptr(), values.len());
        clones.set_len(values.len());
    }
    clones
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Value {
        // SAFETY: `self` keeps it alive.
        unsafe { self.0.to_owned() }
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        if self.0.is_counted() {
            // SAFETY: counted, and `self` has kept it alive so far.
            let refs = &unsafe { self.0.header() }.refs;
            refs.set(refs.get() - 1);
            if refs.get() == 0 {
                // SAFETY: that was the last reference.
                unsafe { free(self.0) }
            }
        }
    }
}

/// Containers deeper than this wait their turn, so that freeing a long chain needs little stack.
const MAX_FREE_DEPTH: u32 = 100;

thread_local! {
    static FREE_DEPTH: Cell<u32> = const { Cell::new(0) };
    static WAITING: RefCell<ManuallyDrop<Vec<Raw>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

/// # Safety
/// Nothing refers to it any more.
#[inline(never)]
unsafe fn free(raw: Raw) {
    // SAFETY: the tag names the type, and the caller owns the allocation.
    unsafe {
        if raw.tag == Tag::Str {
            return HeapStr::free(raw.pointer());
        }
        if raw.header().mark.get() != 0 {
            cycles::forget(raw.header());
        }
        let depth = FREE_DEPTH.get();
        if depth >= MAX_FREE_DEPTH {
            return free_deep(raw, depth);
        }
        FREE_DEPTH.set(depth + 1);
        destroy(raw);
        FREE_DEPTH.set(depth);
    }
}

/// The first level to reach the limit frees all that lies below it, one container at a time.
///
/// # Safety
/// As for [`free`].
#[cold]
unsafe fn free_deep(raw: Raw, depth: u32) {
    WAITING.with_borrow_mut(|waiting| waiting.push(raw));
    if depth == MAX_FREE_DEPTH {
        FREE_DEPTH.set(depth + 1);
        while let Some(raw) = WAITING.with_borrow_mut(|waiting| waiting.pop()) {
            // SAFETY: only what nothing refers to is put on the list.
            unsafe { destroy(raw) }
        }
        FREE_DEPTH.set(depth);
    }
}

/// # Safety
/// As for [`free`].
#[inline(always)]
unsafe fn destroy(raw: Raw) {
    // SAFETY: the tag names the type, and all but objects come from `Counted::into_value`.
    unsafe {
        match raw.tag {
            Tag::Object => Object::free(raw.pointer()),
            Tag::List => drop(Box::<List>::from_raw(raw.pointer())),
            Tag::Map => drop(Box::<Map>::from_raw(raw.pointer())),
            Tag::Closure => drop(Box::<Closure>::from_raw(raw.pointer())),
            Tag::Cell => drop(Box::<SharedCell>::from_raw(raw.pointer())),
            _ => destroy_rare(raw),
        }
    }
}

/// # Safety
/// As for [`free`].
#[inline(never)]
unsafe fn destroy_rare(raw: Raw) {
    // SAFETY: as in `destroy`.
    unsafe {
        match raw.tag {
            Tag::Bytes => drop(Box::<Bytes>::from_raw(raw.pointer())),
            Tag::Package => drop(Box::<PackageRef>::from_raw(raw.pointer())),
            Tag::Opaque => drop(Box::<Opaque>::from_raw(raw.pointer())),
            Tag::Wrapper => drop(Box::<Wrapper>::from_raw(raw.pointer())),
            Tag::Class => drop(Box::<Class>::from_raw(raw.pointer())),
            Tag::Generator => drop(Box::<Generator>::from_raw(raw.pointer())),
            tag => unreachable!("{tag:?} is freed elsewhere"),
        }
    }
}
