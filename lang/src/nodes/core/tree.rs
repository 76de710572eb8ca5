//! Nodes, the links between them, and the memory that holds them.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::{self, NonNull};

use bumpalo::Bump;

use super::frame::{Frame, Slot};
use super::misses::{Lessons, Misses};
use crate::heap::{Scalar, Tag, Value};
use crate::runtime::{Flow, Interp, position};
use crate::semantics::mode::{ANY, INTEGERS, Mode, SCALARS};

/// Ties something to exactly one tree.
pub(super) type Brand<'t> = PhantomData<Cell<&'t ()>>;

pub(crate) trait Node<'t>: 't {
    fn eval(&self, interp: &mut Interp) -> Flow;
}

type Eval<'t> = unsafe fn(Link<'t>, &mut Interp) -> Flow;

/// What every node starts with.
#[repr(C)]
struct Header<'t> {
    eval: Cell<Eval<'t>>,
    /// The index of its line if it is marked for the profiler, and else zero.
    line: Cell<u32>,
    misses: Misses,
}

/// A node behind the function that runs it.
#[repr(C)]
struct Linked<'t, N> {
    header: Header<'t>,
    node: N,
}

/// One way to run one type of node.
trait Entry<'t>: Sized {
    const PLAIN: Eval<'t> = Self::eval;
    const MARKED: Eval<'t> = Self::show_line_and_eval;

    /// # Safety
    /// `link` points to a node of that type.
    unsafe fn eval(link: Link<'t>, interp: &mut Interp) -> Flow;

    /// A store and a direct jump cost far less than a node of their own would. It is cold so that
    /// the node's code is not copied into it.
    ///
    /// # Safety
    /// As for `eval`.
    #[cold]
    unsafe fn show_line_and_eval(link: Link<'t>, interp: &mut Interp) -> Flow {
        // SAFETY: by the caller's word.
        unsafe {
            let header = link.0.cast::<Header>().as_ref();
            position::show_line(header.line.get());
            Self::eval(link, interp)
        }
    }
}

impl<'t, N: Node<'t>> Entry<'t> for Linked<'t, N> {
    unsafe fn eval(link: Link<'t>, interp: &mut Interp) -> Flow {
        // SAFETY: by the caller's word.
        unsafe { link.0.cast::<Self>().as_ref() }.node.eval(interp)
    }
}

/// A node that has a body for each [`Mode`]. It starts with the narrowest, and moves on to a wider
/// one when that has missed a few times.
pub(crate) trait Adaptive<'t>: Sized + 't {
    /// Whether the modes differ for it, and whether that for scalars does.
    const ADAPTS: bool;
    const HAS_SCALAR_MODE: bool;

    fn eval<const MODE: Mode>(this: &Adapting<'t, Self>, interp: &mut Interp) -> Flow;
}

#[repr(transparent)]
pub(crate) struct Adapting<'t, N>(Linked<'t, N>);

struct InMode<N, const MODE: Mode>(PhantomData<N>);

impl<'t, N: Adaptive<'t>, const MODE: Mode> Entry<'t> for InMode<N, MODE> {
    unsafe fn eval(link: Link<'t>, interp: &mut Interp) -> Flow {
        // SAFETY: by the caller's word.
        N::eval::<MODE>(unsafe { link.0.cast().as_ref() }, interp)
    }
}

impl<'t, N: Adaptive<'t>> Adapting<'t, N> {
    /// Tells whether it has moved on to another mode.
    #[cold]
    pub fn note_miss(&self) -> bool {
        let mode = self.0.header.misses.note(N::HAS_SCALAR_MODE);
        match mode {
            Some(SCALARS) if N::HAS_SCALAR_MODE => self.switch_to::<SCALARS>(),
            Some(_) => self.switch_to::<ANY>(),
            None => {}
        }
        mode.is_some()
    }

    fn switch_to<const MODE: Mode>(&self) {
        let Header { eval, line, .. } = &self.0.header;
        eval.set(match line.get() {
            0 => InMode::<N, MODE>::PLAIN,
            _ => InMode::<N, MODE>::MARKED,
        });
    }

    fn link(&self) -> Link<'t> {
        Link(NonNull::from_ref(self).cast(), PhantomData)
    }

    /// Runs it again, in the mode that it now has.
    #[cold]
    pub fn rerun(&self, interp: &mut Interp) -> Flow {
        self.link().eval(interp)
    }

    /// Runs it again, in the widest mode.
    #[inline(never)]
    pub fn retry(&self, interp: &mut Interp) -> Flow {
        // SAFETY: the link points to `self`. It is opaque so that the body is compiled only once.
        unsafe { std::hint::black_box(InMode::<N, ANY>::PLAIN)(self.link(), interp) }
    }

    #[cold]
    #[inline(never)]
    pub fn miss(&self, interp: &mut Interp) -> Flow {
        self.note_miss();
        self.retry(interp)
    }
}

impl<N> Deref for Adapting<'_, N> {
    type Target = N;

    #[inline]
    fn deref(&self) -> &N {
        &self.0.node
    }
}

/// A `&dyn Node` in one word: following it is a load and a jump.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Link<'t>(NonNull<Eval<'t>>, Brand<'t>);

macro_rules! constant_links {
    ($($name:ident $value:expr,)*) => {$(
        pub(crate) const $name: Link<'t> = {
            let eval: &Eval<'t> = &((|_, _| Ok($value.to_value())) as Eval<'t>);
            Link(NonNull::from_ref(eval), PhantomData)
        };
    )*};
}

impl<'t> Link<'t> {
    constant_links! {
        DONE Scalar::DONE,
        BREAK Scalar::BREAK,
        NEXT Scalar::NEXT,
        NULL Scalar::NULL,
        TRUE Scalar::bool(true),
        FALSE Scalar::bool(false),
    }

    #[inline(always)]
    pub fn eval(self, interp: &mut Interp) -> Flow {
        // SAFETY: the function was made for this node's type, and the node lives for `'t`.
        unsafe { self.0.read()(self, interp) }
    }

    /// Goes on with this node if `outcome` has the tag, and else gives the outcome.
    #[inline(always)]
    pub(crate) fn unless_leaving(self, outcome: Value, goes_on: Tag, interp: &mut Interp) -> Flow {
        if outcome.tag() != goes_on {
            return Ok(outcome);
        }
        drop(outcome);
        self.eval(interp)
    }

    /// # Safety
    /// The result is used only as a link of the same tree, while that lives.
    pub(super) unsafe fn unbranded(self) -> Link<'static> {
        Link(self.0.cast(), PhantomData)
    }
}

/// The memory of one tree.
#[derive(Default)]
pub(super) struct Memory {
    bump: Bump,
    /// What needs a drop. None of it can refer to the tree, so the order does not matter.
    kept: RefCell<Vec<NonNull<dyn Any>>>,
    /// Those of the nodes that have modes.
    learners: RefCell<Vec<NonNull<Misses>>>,
    pub frame: Frame,
}

impl Memory {
    pub fn lessons(&self) -> Lessons {
        // SAFETY: they are in the bump.
        Lessons::of((self.learners.borrow().iter()).map(|misses| unsafe { misses.as_ref() }))
    }

    pub fn learn(&self, lessons: &Lessons) {
        // SAFETY: they are in the bump.
        lessons.teach((self.learners.borrow().iter()).map(|misses| unsafe { misses.as_ref() }));
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        for item in self.kept.get_mut() {
            // SAFETY: it is in the bump, and no tree runs once its memory is dropped.
            unsafe { item.drop_in_place() };
        }
    }
}

/// Makes the parts of one tree.
#[derive(Clone, Copy)]
pub(crate) struct Arena<'t>(&'t Memory, &'t Cell<Option<Unmarked<'t>>>);

/// The node that was made last, and what runs it once it is marked.
type Unmarked<'t> = (&'t Header<'t>, Eval<'t>);

impl<'t> Arena<'t> {
    pub(super) fn new(memory: &'t Memory) -> Arena<'t> {
        Arena(memory, memory.bump.alloc(Cell::new(None)))
    }

    /// The local with this index. The frame grows to have it.
    pub fn local(self, index: usize) -> Slot<'t> {
        Slot::at(self.0.frame.slot(index))
    }

    pub fn frame_size(self) -> usize {
        self.0.frame.size()
    }

    pub(super) fn note_learner(self, misses: &'t Misses) {
        self.0.learners.borrow_mut().push(NonNull::from_ref(misses));
    }

    /// Keeps what needs a drop, which a node cannot hold itself.
    pub fn keep<T: 'static>(self, item: T) -> &'t T {
        let item = NonNull::from(self.0.bump.alloc(item));
        self.0.kept.borrow_mut().push(item);
        // SAFETY: it stays until the memory is dropped.
        unsafe { item.as_ref() }
    }

    pub fn place<T>(self, item: T) -> &'t T {
        const { assert!(!std::mem::needs_drop::<T>(), "use `keep`") };
        self.0.bump.alloc(item)
    }

    pub fn slice<T: Copy>(self, items: &[T]) -> &'t [T] {
        self.0.bump.alloc_slice_copy(items)
    }

    pub fn link<N: Node<'t>>(self, node: N) -> Link<'t> {
        self.linked::<Linked<N>, N>(node).0
    }

    pub fn adaptive<N: Adaptive<'t>>(self, node: N) -> Link<'t> {
        if !N::ADAPTS {
            return self.linked::<InMode<N, ANY>, N>(node).0;
        }
        let (link, header) = self.linked::<InMode<N, INTEGERS>, N>(node);
        self.note_learner(&header.misses);
        link
    }

    /// `E` is an entry of `N`.
    fn linked<E: Entry<'t>, N: 't>(self, node: N) -> (Link<'t>, &'t Header<'t>) {
        let header = Header {
            eval: Cell::new(E::PLAIN),
            line: Cell::new(0),
            misses: Misses::default(),
        };
        let linked = self.place(Linked { header, node });
        self.1.set(Some((&linked.header, E::MARKED)));
        let link = Link(NonNull::from_ref(linked).cast(), PhantomData);
        (link, &linked.header)
    }

    /// Has the node that was made last tell a profiler its line. False if `link` is another.
    pub fn mark(self, link: Link<'t>, line: u32) -> bool {
        let is_it = |(header, _): &Unmarked| ptr::addr_eq(*header, link.0.as_ptr());
        let Some((header, marked)) = self.1.take().filter(is_it) else {
            return false;
        };
        header.line.set(line);
        header.eval.set(marked);
        true
    }
}
