//! Nodes, the links between them, and the slots that they use.

use std::any::Any;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::{self, NonNull};

use bumpalo::Bump;

use crate::heap::{Borrowed, Heap, Scalar, Tag, Value, ValueCell};
use crate::runtime::{Flow, Interp, position};
use crate::semantics::mode::{ANY, INTEGERS, Mode, SCALARS};

/// Ties something to exactly one tree.
type Brand<'t> = PhantomData<Cell<&'t ()>>;

/// The slots of one call, which follow it in memory.
#[repr(C)]
pub struct Frame<'t>(UnsafeCell<[Value; 0]>, Brand<'t>);

impl<'t> Frame<'t> {
    /// # Safety
    /// While the result is used, `first` has a value for each slot of the tree, and nothing else
    /// touches them.
    #[inline]
    pub(super) unsafe fn at<'a>(first: *mut Value) -> &'a Frame<'t> {
        first.expose_provenance();
        // SAFETY: a frame has no size, and is aligned like a value.
        unsafe { &*first.cast() }
    }
}

pub(crate) trait Node<'t>: 't {
    fn eval(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow;
}

type Eval<'t> = unsafe fn(Link<'t>, &Frame<'t>, &mut Interp) -> Flow;

/// What every node starts with.
#[repr(C)]
struct Header<'t> {
    eval: Cell<Eval<'t>>,
    /// The index of its line if it is marked for the profiler, and else zero.
    line: Cell<u32>,
    /// How often the mode of an adaptive node has missed.
    misses: Cell<u8>,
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
    unsafe fn eval(link: Link<'t>, frame: &Frame<'t>, interp: &mut Interp) -> Flow;

    /// A store and a direct jump cost far less than a node of their own would. It is cold so that
    /// the node's code is not copied into it.
    ///
    /// # Safety
    /// As for `eval`.
    #[cold]
    unsafe fn show_line_and_eval(link: Link<'t>, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        // SAFETY: by the caller's word.
        unsafe {
            let header = link.0.cast::<Header>().as_ref();
            position::show_line(header.line.get());
            Self::eval(link, frame, interp)
        }
    }
}

impl<'t, N: Node<'t>> Entry<'t> for Linked<'t, N> {
    unsafe fn eval(link: Link<'t>, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        // SAFETY: by the caller's word.
        unsafe { link.0.cast::<Self>().as_ref() }
            .node
            .eval(frame, interp)
    }
}

/// A node that has a body for each [`Mode`]. It starts with the narrowest, and moves on to a wider
/// one when that has missed a few times.
pub(crate) trait Adaptive<'t>: Sized + 't {
    /// Whether the modes differ for it, and whether that for scalars does.
    const ADAPTS: bool;
    const HAS_ARITHMETIC: bool;

    fn eval<const MODE: Mode>(
        this: &Adapting<'t, Self>,
        frame: &Frame<'t>,
        interp: &mut Interp,
    ) -> Flow;
}

#[repr(transparent)]
pub(crate) struct Adapting<'t, N>(Linked<'t, N>);

struct InMode<N, const MODE: Mode>(PhantomData<N>);

impl<'t, N: Adaptive<'t>, const MODE: Mode> Entry<'t> for InMode<N, MODE> {
    unsafe fn eval(link: Link<'t>, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        // SAFETY: by the caller's word.
        N::eval::<MODE>(unsafe { link.0.cast().as_ref() }, frame, interp)
    }
}

/// How often a mode may miss. The first run often does, since no member has been found yet.
const PATIENCE: u8 = 8;

impl<'t, N: Adaptive<'t>> Adapting<'t, N> {
    pub fn note_miss(&self) {
        let misses = &self.0.header.misses;
        misses.update(|misses| misses.saturating_add(1));
        if N::HAS_ARITHMETIC && misses.get() == PATIENCE {
            self.switch_to::<SCALARS>();
        } else if misses.get().is_multiple_of(PATIENCE) {
            self.switch_to::<ANY>();
        }
    }

    fn switch_to<const MODE: Mode>(&self) {
        let Header { eval, line, .. } = &self.0.header;
        eval.set(match line.get() {
            0 => InMode::<N, MODE>::PLAIN,
            _ => InMode::<N, MODE>::MARKED,
        });
    }

    /// Runs it again, in the widest mode.
    #[inline(never)]
    pub fn retry(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let link = Link(NonNull::from_ref(self).cast(), PhantomData);
        // SAFETY: the link points to `self`. It is opaque so that the body is compiled only once.
        unsafe { std::hint::black_box(InMode::<N, ANY>::PLAIN)(link, frame, interp) }
    }

    #[cold]
    #[inline(never)]
    pub fn miss(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        self.note_miss();
        self.retry(frame, interp)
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
#[derive(Clone, Copy)]
pub struct Link<'t>(NonNull<Eval<'t>>, Brand<'t>);

macro_rules! constant_links {
    ($($name:ident $value:expr,)*) => {$(
        pub(crate) const $name: Link<'t> = {
            let eval: &Eval<'t> = &((|_, _, _| Ok($value.to_value())) as Eval<'t>);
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
    pub fn eval(self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        // SAFETY: the function was made for this node's type, and the node lives for `'t`.
        unsafe { self.0.read()(self, frame, interp) }
    }

    /// Goes on with this node if `outcome` has the tag, and else gives the outcome.
    #[inline(always)]
    pub(crate) fn unless_leaving(
        self,
        outcome: Value,
        goes_on: Tag,
        frame: &Frame<'t>,
        interp: &mut Interp,
    ) -> Flow {
        if outcome.tag() != goes_on {
            return Ok(outcome);
        }
        drop(outcome);
        self.eval(frame, interp)
    }

    /// # Safety
    /// The result is used only as a link of the same tree, while that lives.
    pub(super) unsafe fn unbranded(self) -> Link<'static> {
        Link(self.0.cast(), PhantomData)
    }
}

/// A local, a global or a literal. The mask keeps or clears the frame's address, so one kind of node
/// serves all three.
#[derive(Clone, Copy)]
pub struct Slot<'t> {
    mask: usize,
    offset: usize,
    /// What gives the value if the slot is unset.
    pub(crate) fallback: Option<Link<'t>>,
}

impl<'t> Slot<'t> {
    /// One that is outside the frame.
    pub(crate) fn at(cell: &'t ValueCell) -> Slot<'t> {
        Slot {
            mask: 0,
            offset: ptr::from_ref(cell).expose_provenance(),
            fallback: None,
        }
    }

    pub(crate) fn is_local(&self) -> bool {
        self.mask != 0
    }

    #[inline]
    pub(crate) fn cell<'a>(&self, frame: &'a Frame<'t>) -> &'a ValueCell {
        let address = (ptr::from_ref(frame).addr() & self.mask) + self.offset;
        // SAFETY: the tree's arena counted this slot into the frame, or it is a cell that lives for
        // `'t`.
        unsafe { &*ptr::with_exposed_provenance(address) }
    }

    #[inline]
    pub fn borrow_in<'a>(&self, frame: &'a Frame<'t>, heap: &'a Heap) -> Borrowed<'a> {
        self.cell(frame).borrow_in(heap)
    }

    /// The value of one that is never unset.
    #[inline]
    pub fn read(&self, frame: &Frame<'t>) -> Value {
        self.cell(frame).get()
    }

    #[inline]
    pub fn set(&self, frame: &Frame<'t>, heap: &mut Heap, value: Value) {
        self.cell(frame).set(heap, value);
    }
}

/// The memory of one tree.
#[derive(Default)]
pub(super) struct Memory {
    bump: Bump,
    /// What needs a drop. None of it can refer to the tree, so the order does not matter.
    kept: RefCell<Vec<NonNull<dyn Any>>>,
    pub frame_size: Cell<usize>,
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
        self.0
            .frame_size
            .update(|size| size.max(index.strict_add(1)));
        Slot {
            mask: usize::MAX,
            offset: index.strict_mul(size_of::<Value>()),
            fallback: None,
        }
    }

    pub fn frame_size(self) -> usize {
        self.0.frame_size.get()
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
        self.linked::<Linked<N>, N>(node)
    }

    pub fn adaptive<N: Adaptive<'t>>(self, node: N) -> Link<'t> {
        match N::ADAPTS {
            true => self.linked::<InMode<N, INTEGERS>, N>(node),
            false => self.linked::<InMode<N, ANY>, N>(node),
        }
    }

    /// `E` is an entry of `N`.
    fn linked<E: Entry<'t>, N: 't>(self, node: N) -> Link<'t> {
        let header = Header {
            eval: Cell::new(E::PLAIN),
            line: Cell::new(0),
            misses: Cell::new(0),
        };
        let linked = self.place(Linked { header, node });
        self.1.set(Some((&linked.header, E::MARKED)));
        Link(NonNull::from_ref(linked).cast(), PhantomData)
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
