//! The two words of a value: owned, borrowed, or pointing to nothing counted.
//!
//! Invariant: if the tag is counted, the second word points to a live block of the type that the
//! tag names, whose header counts every [`Value`] that points to it.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;

use super::block::{self, Block, Header, Holds, Managed, kind};
use super::tag::Tag;

/// A float is kept as its bits, because Rust returns a pair in registers only if both are integers.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Raw {
    pub tag: Tag,
    pub bits: u64,
}

impl Raw {
    #[inline]
    pub fn pointing<T>(tag: Tag, pointer: *const T) -> Raw {
        let bits = pointer.expose_provenance() as u64;
        Raw { tag, bits }
    }

    #[inline]
    pub fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.bits as usize)
    }
}

/// Any Kiwi value. Cloning shares what it refers to. Make one with `into()`, and read it with
/// [`Value::view`] or an `as_` method.
///
/// Its count is not atomic, so it stays on its thread:
///
/// ```compile_fail,E0277
/// fn send(_: impl Send) {}
/// send(kiwi_lang::Value::NULL);
/// ```
/// ```compile_fail,E0277
/// fn share(_: impl Sync) {}
/// share(kiwi_lang::Value::NULL);
/// ```
#[repr(transparent)]
pub struct Value(pub(super) Raw, PhantomData<*const ()>);

/// A value that something else keeps alive, so that reading it touches no count.
///
/// ```compile_fail,E0505
/// let value = kiwi_lang::Value::from("a string on the heap");
/// let borrowed = value.borrow();
/// drop(value);
/// borrowed.to_value();
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Borrowed<'a>(Raw, PhantomData<&'a Value>);

/// A value that points to nothing counted, so that it needs no drop.
///
/// ```compile_fail,E0423
/// use kiwi_lang::heap::Scalar;
/// let forged = Scalar(*kiwi_lang::Value::from("a string on the heap").borrow());
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Scalar(Borrowed<'static>);

impl Scalar {
    pub const NULL: Scalar = Scalar::new(Tag::Null, 0);
    pub(crate) const UNSET: Scalar = Scalar::unset(0);
    pub(crate) const DONE: Scalar = Scalar::new(Tag::Done, 0);
    pub(crate) const BREAK: Scalar = Scalar::new(Tag::Break, 0);
    pub(crate) const NEXT: Scalar = Scalar::new(Tag::Next, 0);

    #[inline]
    const fn new(tag: Tag, bits: u64) -> Scalar {
        Scalar(Borrowed(Raw { tag, bits }, PhantomData))
    }

    #[inline]
    pub const fn bool(truth: bool) -> Scalar {
        Scalar::new(if truth { Tag::True } else { Tag::False }, 0)
    }

    #[inline]
    pub const fn int(number: i64) -> Scalar {
        Scalar::new(Tag::Int, number as u64)
    }

    #[inline]
    pub const fn float(number: f64) -> Scalar {
        Scalar::new(Tag::Float, number.to_bits())
    }

    pub(crate) const fn date(bits: u64) -> Scalar {
        Scalar::new(Tag::Date, bits)
    }

    pub(crate) const fn unset(bits: u64) -> Scalar {
        Scalar::new(Tag::Unset, bits)
    }

    #[inline]
    pub(crate) fn native(native: &'static <kind::Native as Holds>::Content) -> Scalar {
        Scalar::new(Tag::Native, Raw::pointing(Tag::Native, native).bits)
    }

    /// # Safety
    /// From its lowest byte up, the word is UTF-8 without a zero, and then zeros.
    #[inline]
    pub(super) const unsafe fn short(word: u64) -> Scalar {
        Scalar::new(Tag::Short, word.to_le())
    }

    /// None if it is unset.
    #[inline]
    pub(crate) fn known(self) -> Option<Scalar> {
        self.0.known().map(Scalar)
    }

    /// The same, as a fast path gives it.
    #[inline]
    pub(crate) fn lend<'a>(self) -> Option<Borrowed<'a>> {
        self.0.known()
    }

    #[inline]
    pub fn to_value(self) -> Value {
        Value(self.0.0, PhantomData)
    }
}

impl<'a> Borrowed<'a> {
    /// # Safety
    /// What it points to, if anything, is alive for `'a`.
    #[inline]
    pub(super) unsafe fn from_raw(raw: Raw) -> Borrowed<'a> {
        Borrowed(raw, PhantomData)
    }

    /// None if it is unset.
    #[inline]
    pub(crate) fn known(self) -> Option<Borrowed<'a>> {
        if self.0.tag == Tag::Unset {
            std::hint::cold_path();
            return None;
        }
        Some(self)
    }

    /// None if it is unset or counted, which takes one test.
    #[inline(always)]
    pub(crate) fn known_scalar(self) -> Option<Scalar> {
        let Raw { tag, bits } = self.0;
        ((tag as u64) < Tag::Unset as u64).then_some(Scalar::new(tag, bits))
    }

    /// `known`, and then `to_value`.
    #[inline(always)]
    pub(crate) fn to_known_value(self) -> Option<Value> {
        if let Some(scalar) = self.known_scalar() {
            return Some(scalar.to_value());
        }
        self.known().map(Borrowed::to_value)
    }

    #[inline]
    pub fn to_value(self) -> Value {
        if let Some(header) = self.header() {
            header.retain();
        }
        Value(self.0, PhantomData)
    }

    #[inline]
    pub(crate) fn downcast<T: Managed>(self) -> Option<&'a Block<T>> {
        if self.0.tag != Block::<T>::TAG {
            return None;
        }
        // SAFETY: one type alone has this tag, and the block is alive for `'a`.
        unsafe {
            // Without these two, the compiler tests the address too, to tell `Some` from `None`.
            std::arch::asm!("", options(nomem, nostack, preserves_flags));
            std::hint::assert_unchecked(self.0.bits != 0);
            Some(&*self.0.pointer())
        }
    }
}

impl<'a> From<Scalar> for Borrowed<'a> {
    #[inline]
    fn from(scalar: Scalar) -> Borrowed<'a> {
        scalar.0
    }
}

impl Deref for Borrowed<'_> {
    type Target = Value;

    #[inline]
    fn deref(&self) -> &Value {
        // SAFETY: both are just a `Raw`, and a value is not released through a reference.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }
}

impl Deref for Scalar {
    type Target = Value;

    #[inline]
    fn deref(&self) -> &Value {
        &self.0
    }
}

impl Value {
    pub const NULL: Value = Value(Scalar::NULL.0.0, PhantomData);

    /// # Safety
    /// The count of what it points to, if anything, already includes the result.
    #[inline]
    pub(super) unsafe fn from_raw(raw: Raw) -> Value {
        Value(raw, PhantomData)
    }

    /// `read`, word by word, as values are written. One wide load of a value that was just stored
    /// would wait for both stores to finish.
    ///
    /// # Safety
    /// As for `read`.
    #[inline(always)]
    pub(crate) unsafe fn read_words(place: *const Value) -> Value {
        // SAFETY: by the caller's word.
        unsafe {
            let tag = (&raw const (*place).0.tag).read_volatile();
            let bits = (&raw const (*place).0.bits).read_volatile();
            // The compiler forgets this of a volatile read, and then tests an `Option` of it again.
            std::hint::assert_unchecked(tag as u64 <= Tag::Cursor as u64);
            Value::from_raw(Raw { tag, bits })
        }
    }

    /// `swap`, by [`read_words`](Self::read_words).
    ///
    /// # Safety
    /// Both hold values, to which there is no other reference.
    #[inline(always)]
    pub(crate) unsafe fn swap_words(first: *mut Value, second: *mut Value) {
        // SAFETY: by the caller's word.
        unsafe {
            let value = Value::read_words(first);
            first.write(Value::read_words(second));
            second.write(value);
        }
    }

    #[inline]
    pub(crate) fn tag(&self) -> Tag {
        self.0.tag
    }

    #[inline]
    pub(crate) fn bits(&self) -> u64 {
        self.0.bits
    }

    /// Whether both are the very same thing, not merely equal.
    #[inline]
    pub fn is(&self, other: &Value) -> bool {
        self.0 == other.0
    }

    #[inline]
    pub(crate) fn is_unset(&self) -> bool {
        self.0.tag == Tag::Unset
    }

    #[inline]
    pub fn borrow(&self) -> Borrowed<'_> {
        Borrowed(self.0, PhantomData)
    }

    /// Itself, if it points to nothing counted.
    #[inline]
    pub(crate) fn scalar(&self) -> Option<Scalar> {
        let Raw { tag, bits } = self.0;
        (!tag.is_counted()).then_some(Scalar::new(tag, bits))
    }

    /// Itself, if it is an integer or a float.
    #[inline]
    pub(crate) fn number(&self) -> Option<Scalar> {
        let Raw { tag, bits } = self.0;
        tag.is_number().then_some(Scalar::new(tag, bits))
    }

    #[inline]
    pub(crate) fn downcast<T: Managed>(&self) -> Option<&Block<T>> {
        self.borrow().downcast()
    }

    #[inline]
    pub fn as_native(&self) -> Option<&'static <kind::Native as Holds>::Content> {
        // SAFETY: only `Scalar::native` gives this tag.
        (self.0.tag == Tag::Native).then(|| unsafe { &*self.0.pointer() })
    }

    #[inline]
    pub(super) fn header(&self) -> Option<&Header> {
        // SAFETY: every block starts with a header, and `self` keeps it alive.
        (self.0.tag.is_counted()).then(|| unsafe { &*self.0.pointer() })
    }

    /// Whether this is the only reference to something counted.
    #[inline]
    pub(crate) fn is_unique(&self) -> bool {
        self.header().is_some_and(|header| header.refs.get() == 1)
    }

    /// Drops it with no call. If nothing else refers to what it points to, that leaks.
    #[inline]
    pub(crate) fn drop_shared(self) {
        ManuallyDrop::new(self).header().map(Header::release);
    }

    /// Drops it unless that would free it, which takes a call. In that case it is given back.
    #[inline]
    pub(crate) fn drop_unless_last(self) -> Option<Value> {
        if let Some(header) = self.header() {
            std::hint::cold_path();
            if header.refs.get() == 1 {
                return Some(self);
            }
            header.refs.update(|refs| refs - 1);
        }
        let _ = ManuallyDrop::new(self);
        None
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Value {
        self.borrow().to_value()
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        if self.header().is_some_and(Header::release) {
            // SAFETY: that was the last reference.
            unsafe { block::free(self.0) }
        }
    }
}

/// Whether none of the values is counted. It has no branch, so the compiler tests several at a
/// time.
#[inline]
pub(crate) fn are_uncounted(values: &[Value]) -> bool {
    const { assert!((Tag::Done as u64).is_power_of_two()) };
    let tags = values.iter().map(|value| value.0.tag as u64);
    tags.fold(0, |all, tag| all | tag) < Tag::Done as u64
}

/// Clones of the values, unless one is counted. It goes by stretches that stay in the cache between
/// the test and the copy.
#[inline]
pub(crate) fn clone_uncounted(values: &[Value]) -> Option<Vec<Value>> {
    let mut clones = Vec::new();
    for stretch in values.chunks(1024) {
        if !are_uncounted(stretch) {
            return None;
        }
        clones.reserve_exact(values.len() - clones.len());
        clones.extend(stretch.iter().map(|value| Value(value.0, PhantomData)));
    }
    Some(clones)
}

#[inline]
pub(crate) fn clone_all(values: &[Value]) -> Vec<Value> {
    clone_uncounted(values).unwrap_or_else(|| values.to_vec())
}
