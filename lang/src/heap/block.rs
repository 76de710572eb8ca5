//! Counted blocks: how they are made, shared and freed.
//!
//! This folder does not know what most blocks hold. The folders above say so by implementing
//! [`Holds`] for a [`kind`], which Rust allows only once, so a tag names exactly one type.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;

use super::value::Raw;
use super::{Array, Borrowed, Heap, Owner, Str, Tag, Value, meter};

/// In a mark: the collector has the block as a candidate root, so its memory must stay.
const CANDIDATE: u32 = 1 << 31;
/// In a mark: only a candidate's memory is left. The bits below hold its size.
const DEAD: u32 = 1 << 30;

const ALIGNMENT: usize = 8;

/// About what making and freeing a block costs.
const ALLOCATION_STEPS: usize = 10;

#[repr(C)]
pub(super) struct Header {
    pub refs: Cell<u32>,
    /// For the collector. A string, which it never marks, keeps its bookmark here.
    mark: Cell<u32>,
}

impl Header {
    #[inline]
    pub fn retain(&self) {
        self.refs.update(|refs| refs.wrapping_add(1));
        if self.refs.get() == 0 {
            std::process::abort();
        }
    }

    /// Tells whether that was the last reference.
    #[inline]
    pub fn release(&self) -> bool {
        self.refs.update(|refs| refs - 1);
        self.refs.get() == 0
    }

    /// The number that the running collection has given it, or zero.
    #[inline]
    pub fn number(&self) -> usize {
        (self.mark.get() % DEAD) as usize
    }

    #[inline]
    pub fn set_number(&self, number: usize) {
        assert!(number < DEAD as usize, "too many containers");
        self.mark.update(|mark| mark & CANDIDATE | number as u32);
    }
}

/// What a counted value points to. It exists only on the heap, behind a value.
#[repr(C)]
pub struct Block<T> {
    header: Header,
    content: T,
}

/// A kind of block, and the type that it holds.
pub trait Holds {
    type Content: 'static;
}

/// Says what an object has besides its fields, or a closure besides its captures.
pub trait Extends {
    type Extra: Trace;
}

/// A type that blocks hold.
pub trait Managed: Trace + Sized {
    type Kind: kind::Kind + Holds<Content = Self>;
}

/// What the cycle collector needs from a block. A mistake here can leak or empty a container, but
/// not corrupt memory.
pub trait Trace: 'static {
    /// Visits each value that it holds. What it leaves out counts as alive.
    fn trace(&self, _heap: &Heap, _visit: &mut impl FnMut(Borrowed)) {}

    /// Drops what it holds. Those that cannot change are never all there is to a cycle.
    fn sever(&self, _heap: &mut Heap) {}
}

macro_rules! kinds {
    ($($name:ident)*) => {
        /// A type for each tag that points to something.
        pub mod kind {
            use super::Tag;

            pub(super) mod sealed {
                pub trait Sealed {}
            }

            pub trait Kind: sealed::Sealed {
                const TAG: Tag;
            }

            pub struct Native;
            $(
                pub struct $name;

                impl sealed::Sealed for $name {}

                impl Kind for $name {
                    const TAG: Tag = Tag::$name;
                }
            )*
        }

        impl Value {
            pub(super) fn trace(&self, heap: &Heap, visit: &mut impl FnMut(Borrowed)) {
                $(if let Some(block) = self.downcast::<Content<kind::$name>>() {
                    return block.content.trace(heap, visit);
                })*
            }

            pub(super) fn sever(&self, heap: &mut Heap) {
                $(if let Some(block) = self.downcast::<Content<kind::$name>>() {
                    return block.content.sever(heap);
                })*
            }
        }

        /// # Safety
        /// As for [`free`].
        #[inline(never)]
        unsafe fn destroy_plain(raw: Raw) {
            match raw.tag {
                // SAFETY: by the caller's word; the tag names the type.
                $(Tag::$name => unsafe { Block::<Content<kind::$name>>::destroy(raw.pointer(), |_| 0) },)*
                _ => unreachable!("only blocks are freed"),
            }
        }
    };
}

kinds!(Str Bytes Package Opaque List Map Object Closure Wrapper Class Generator Cell Cursor);

type Content<K> = <K as Holds>::Content;
type ArrayOf<K> = Array<<K as Extends>::Extra>;

/// Gives a kind of block its type.
#[macro_export]
#[doc(hidden)]
macro_rules! managed {
    ($kind:ident, $type:ty) => {
        impl $crate::heap::Holds for $crate::heap::kind::$kind {
            type Content = $type;
        }

        impl $crate::heap::Managed for $type {
            type Kind = $crate::heap::kind::$kind;
        }
    };
}

managed!(Str, Str);
managed!(List, Array<Owner>);
managed!(Object, ArrayOf<kind::Object>);
managed!(Closure, ArrayOf<kind::Closure>);

impl<T: Managed> Block<T> {
    pub(super) const TAG: Tag = <T::Kind as kind::Kind>::TAG;

    #[inline]
    pub(crate) fn allocate(content: T) -> Handle<T> {
        Block::allocate_with_tail(0, |_| content)
    }

    /// `content` is given the address of the `tail` bytes that follow the block.
    #[inline(always)]
    pub(super) fn allocate_with_tail(tail: usize, content: impl FnOnce(*mut u8) -> T) -> Handle<T> {
        const { assert!(align_of::<Block<T>>() <= ALIGNMENT) };
        let size = size_of::<Block<T>>().saturating_add(tail);
        let layout = Layout::from_size_align(size, ALIGNMENT).expect("sizes are limited");
        meter::allocated(size);
        meter::charge_steps(ALLOCATION_STEPS);
        // SAFETY: the size is not zero, and the block is written before anything reads it.
        unsafe {
            let block = NonNull::new(alloc::alloc(layout).cast::<Block<T>>());
            let block = block.unwrap_or_else(|| alloc::handle_alloc_error(layout));
            block.expose_provenance();
            block.write(Block {
                header: Header {
                    refs: Cell::new(1),
                    mark: Cell::new(0),
                },
                content: content(block.add(1).as_ptr().cast()),
            });
            Handle(block)
        }
    }

    /// The bytes that follow the block.
    #[inline]
    pub(super) fn tail(&self) -> *mut u8 {
        let end = std::ptr::from_ref(self).addr() + size_of::<Block<T>>();
        std::ptr::with_exposed_provenance_mut(end)
    }

    /// # Safety
    /// Nothing refers to the block, and `tail` gives the size that its tail was allocated with.
    #[inline(always)]
    unsafe fn destroy(block: *mut Block<T>, tail: impl FnOnce(&Block<T>) -> usize) {
        // SAFETY: by the caller's word. A candidate's memory is freed by its `Candidate`.
        unsafe {
            let size = size_of::<Block<T>>() + tail(&*block);
            (&raw mut (*block).content).drop_in_place();
            let mark = &(*block).header.mark;
            if Self::TAG.is_container() && mark.get() & CANDIDATE != 0 {
                return mark.set(DEAD | size as u32);
            }
            deallocate(block.cast(), size);
        }
    }

    #[inline]
    pub fn borrow(&self) -> Borrowed<'_> {
        // SAFETY: a block is only ever lent out by something that keeps it alive.
        unsafe { Borrowed::from_raw(Raw::pointing(Self::TAG, self)) }
    }

    #[inline]
    pub fn to_value(&self) -> Value {
        self.borrow().to_value()
    }

    #[inline]
    pub(crate) fn to_handle(&self) -> Handle<T> {
        self.header.retain();
        let whole = Raw::pointing(Self::TAG, self).pointer();
        // SAFETY: it is the address of `self`.
        Handle(unsafe { NonNull::new_unchecked(whole) })
    }

    /// Whether just one value refers to it.
    #[inline]
    pub(crate) fn is_unique(&self) -> bool {
        self.header.refs.get() == 1
    }

    #[inline]
    pub(crate) fn is_candidate(&self) -> bool {
        self.header.mark.get() & CANDIDATE != 0
    }
}

impl Block<Str> {
    /// For a hashmap's note of where it last had this key.
    #[inline]
    pub(crate) fn bookmark(&self) -> &Cell<u32> {
        &self.header.mark
    }
}

impl<T> Deref for Block<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.content
    }
}

/// A value of a known type, in one word.
pub struct Handle<T: Managed>(NonNull<Block<T>>);

impl<T: Managed> Deref for Handle<T> {
    type Target = Block<T>;

    #[inline]
    fn deref(&self) -> &Block<T> {
        // SAFETY: the handle is counted.
        unsafe { self.0.as_ref() }
    }
}

impl<T: Managed> From<Handle<T>> for Value {
    #[inline]
    fn from(handle: Handle<T>) -> Value {
        let raw = Raw::pointing(Block::<T>::TAG, ManuallyDrop::new(handle).0.as_ptr());
        // SAFETY: the handle's count passes to the value.
        unsafe { Value::from_raw(raw) }
    }
}

impl<T: Managed> Drop for Handle<T> {
    #[inline]
    fn drop(&mut self) {
        drop(Value::from(Handle(self.0)));
    }
}

/// The collector's reference to a candidate root. It does not keep the contents alive.
pub(super) struct Candidate(Raw);

impl Candidate {
    /// None if it is no container, or is a candidate already.
    pub fn new(value: &Value) -> Option<Candidate> {
        let mark = &value.header().filter(|_| value.tag().is_container())?.mark;
        (mark.replace(mark.get() | CANDIDATE) & CANDIDATE == 0).then(|| Candidate(value.0))
    }

    fn header(&self) -> &Header {
        // SAFETY: a candidate's header stays until this is dropped.
        unsafe { &*self.0.pointer() }
    }

    pub fn is_alive(&self) -> bool {
        self.header().refs.get() > 0
    }

    pub fn upgrade(&self) -> Option<Value> {
        // SAFETY: something still refers to it.
        (self.is_alive()).then(|| unsafe { Borrowed::from_raw(self.0) }.to_value())
    }
}

impl Drop for Candidate {
    fn drop(&mut self) {
        let mark = self.header().mark.get();
        if mark & DEAD == 0 {
            return self.header().mark.set(mark & !CANDIDATE);
        }
        // SAFETY: `destroy` left the memory to this candidate, with its size.
        unsafe { deallocate(self.0.pointer(), (mark % DEAD) as usize) }
    }
}

/// # Safety
/// The block has this size, and is not used again.
#[inline]
unsafe fn deallocate(block: *mut u8, size: usize) {
    meter::freed(size);
    // SAFETY: it is the layout that the block was allocated with.
    unsafe { alloc::dealloc(block, Layout::from_size_align_unchecked(size, ALIGNMENT)) }
}

/// Containers deeper than this wait their turn, so that freeing a long chain needs little stack.
const MAX_FREE_DEPTH: u32 = 100;

// These describe the thread's stack, and are empty again when the outermost `free` returns.
thread_local! {
    static FREE_DEPTH: Cell<u32> = const { Cell::new(0) };
    static WAITING: RefCell<ManuallyDrop<Vec<Raw>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

/// # Safety
/// It points to a block to which nothing refers any more.
#[inline(never)]
pub(super) unsafe fn free(raw: Raw) {
    // SAFETY: by the caller's word.
    unsafe {
        if raw.tag == Tag::Str {
            return Block::<Str>::destroy(raw.pointer(), |string| string.release_tail());
        }
        let depth = FREE_DEPTH.replace(FREE_DEPTH.get() + 1);
        if depth < MAX_FREE_DEPTH {
            destroy(raw);
        } else {
            free_deep(raw, depth);
        }
        FREE_DEPTH.replace(depth);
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
        while let Some(raw) = WAITING.with_borrow_mut(|waiting| waiting.pop()) {
            // SAFETY: only what nothing refers to is put on the list.
            unsafe { destroy(raw) }
        }
        WAITING.with_borrow_mut(|waiting| waiting.shrink_to_fit());
    }
}

/// # Safety
/// As for [`free`], and it is no string.
#[inline(always)]
unsafe fn destroy(raw: Raw) {
    // SAFETY: the tag names the type, and only strings and arrays have a tail.
    unsafe {
        match raw.tag {
            Tag::List => Block::<Array<Owner>>::destroy(raw.pointer(), |list| list.tail_size()),
            Tag::Object => {
                Block::<ArrayOf<kind::Object>>::destroy(raw.pointer(), |it| it.tail_size())
            }
            Tag::Closure => {
                Block::<ArrayOf<kind::Closure>>::destroy(raw.pointer(), |it| it.tail_size())
            }
            _ => destroy_plain(raw),
        }
    }
}
