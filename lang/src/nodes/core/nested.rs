//! Links to expressions that have no effect, whose values can be borrowed like those of variables.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::NonNull;

use super::misses::Misses;
use super::tree::{Arena, Brand};
use crate::heap::{Borrowed, FrozenHeap, Scalar, ValueCell};
use crate::runtime::{Flow, Interp};
use crate::semantics::mode::{ANY, INTEGERS, Mode, SCALARS};

/// An expression whose usual cases take no allocation and no Kiwi code.
pub(crate) trait Pure<'t>: 't {
    /// Whether its mode for scalars differs from the others.
    const HAS_SCALAR_MODE: bool = false;
    /// Whether it stops trying to lend once the general way has often been needed.
    const GIVES_UP: bool = false;

    /// The value, or else what `missed` gives if the mode cannot get it.
    fn borrow_or<'a, const MODE: Mode>(
        &'a self,
        heap: &'a FrozenHeap,
        missed: impl FnOnce() -> Borrowed<'a>,
    ) -> Borrowed<'a>;

    /// The general way.
    fn compute(&self, _: &mut Interp) -> Flow {
        unreachable!("the inner nodes of an inlined call only lend")
    }
}

/// Following it takes one register and gives an uncounted value, so it costs far less than a
/// [`Link`](super::Link). Its node moves through the modes by itself.
#[derive(Clone, Copy)]
pub(crate) struct Nested<'t>(NonNull<Header<'t>>, Brand<'t>);

type Borrow<'t> = unsafe fn(Nested<'t>) -> Borrowed<'t>;

struct Header<'t> {
    borrow: Cell<Borrow<'t>>,
    compute: unsafe fn(Nested<'t>, &mut Interp) -> Flow,
    misses: Misses,
}

#[repr(C)]
struct Headed<'t, N> {
    header: Header<'t>,
    node: N,
}

impl<'t, N: Pure<'t>> Headed<'t, N> {
    /// # Safety
    /// `link` points to a node of this type.
    #[inline(always)]
    unsafe fn at(link: Nested<'t>) -> &'t Self {
        // SAFETY: by the caller's word.
        unsafe { link.0.cast().as_ref() }
    }

    /// # Safety
    /// As for `at`, and the heap is borrowed while the result is used.
    #[inline(never)]
    unsafe fn borrow<const MODE: Mode>(link: Nested<'t>) -> Borrowed<'t> {
        // SAFETY: by the caller's word.
        unsafe {
            let missed = || match MODE {
                ANY => Scalar::UNSET.into(),
                _ => Self::miss(link),
            };
            (Self::at(link).node).borrow_or::<MODE>(FrozenHeap::assume(), missed)
        }
    }

    /// # Safety
    /// As for `borrow`.
    #[cold]
    #[inline(never)]
    unsafe fn miss(link: Nested<'t>) -> Borrowed<'t> {
        let header = link.header();
        match header.misses.note(N::HAS_SCALAR_MODE) {
            Some(SCALARS) if N::HAS_SCALAR_MODE => header.borrow.set(Self::borrow::<SCALARS>),
            Some(_) => header.borrow.set(Self::borrow::<ANY>),
            None => {}
        }
        // SAFETY: by the caller's word.
        unsafe { Self::borrow::<ANY>(link) }
    }

    /// # Safety
    /// As for `at`.
    unsafe fn compute(link: Nested<'t>, interp: &mut Interp) -> Flow {
        // SAFETY: by the caller's word.
        let Headed { header, node } = unsafe { Self::at(link) };
        let outcome = node.compute(interp);
        // An error says nothing about the calls that succeed.
        if N::GIVES_UP && outcome.is_ok() && header.misses.note_failure() {
            header.borrow.set(|_| Scalar::UNSET.into());
        }
        outcome
    }
}

impl<'t> Nested<'t> {
    pub fn new<N: Pure<'t>>(arena: Arena<'t>, node: N) -> Nested<'t> {
        let header = Header {
            borrow: Cell::new(Headed::<N>::borrow::<INTEGERS>),
            compute: Headed::<N>::compute,
            misses: Misses::default(),
        };
        let headed = arena.place(Headed { header, node });
        arena.note_learner(&headed.header.misses);
        Nested(NonNull::from_ref(headed).cast(), PhantomData)
    }

    #[inline(always)]
    fn header(self) -> &'t Header<'t> {
        // SAFETY: the node starts with its header, and lives for `'t`.
        unsafe { self.0.as_ref() }
    }

    /// The value. It is unset if that takes the general way, so the test of its type is the only one.
    #[inline(always)]
    pub fn borrow_in<'a>(&'a self, _: &'a FrozenHeap) -> Borrowed<'a> {
        // SAFETY: the function was made for this node's type, and the heap is borrowed for `'a`.
        unsafe { self.header().borrow.get()(*self) }
    }

    /// `borrow_in`, while the cell has this value. Unset if the value is.
    #[inline(never)]
    pub(super) fn borrow_while<'a>(
        &'a self,
        cell: &ValueCell,
        value: Borrowed<'a>,
        heap: &'a FrozenHeap,
    ) -> Borrowed<'a> {
        if value.is_unset() {
            return value;
        }
        // SAFETY: a nested node can keep nothing that it borrows, and its result lives no longer than `value`.
        unsafe { cell.lend(value, || self.borrow_in(heap)) }
    }

    #[inline(always)]
    pub fn eval_generally(self, interp: &mut Interp) -> Flow {
        // SAFETY: the function was made for this node's type.
        unsafe { (self.header().compute)(self, interp) }
    }
}
