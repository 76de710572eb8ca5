//! Nodes, the links between them, and the frames they work on.
//!
//! A statement holds a link to the one after it and ends by calling it, so running a block is a row
//! of jumps. The last one gives [`DONE`]. Any other result is a `return`, `break` or `next` on its
//! way out, so `return x` is simply the node for `x`.
//!
//! Invariant: a link or [`Kept`] is used only while its [`Arena`] lives, and only with a frame that
//! has every slot its function was built for. `call` and `generator` uphold this; nothing else runs
//! a tree.

use std::any::Any;
use std::ops::Deref;
use std::ptr::NonNull;

use super::Interp;
use crate::value::{Raw, Tag, Value};

/// An error is on its way out. It is parked in the interpreter, so that a result fits two
/// registers.
pub(crate) struct Unwind;

pub(crate) type Flow<T = Value> = Result<T, Unwind>;

const _: () = assert!(size_of::<Flow>() == 16);

pub(crate) const DONE: Raw = Raw::bare(Tag::Done);
pub(crate) const BREAK: Raw = Raw::bare(Tag::Break);
pub(crate) const NEXT: Raw = Raw::bare(Tag::Next);

/// The slots of one call.
#[derive(Clone, Copy)]
pub(crate) struct Frame(pub *mut Value);

impl Frame {
    #[inline(always)]
    pub fn slot(self, index: usize) -> *mut Value {
        self.0.wrapping_add(index)
    }
}

pub(crate) trait Node: 'static {
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow;
}

/// A node that needs no name.
struct Inline<F>(F);

impl<F: Fn(Frame, &mut Interp) -> Flow + 'static> Node for Inline<F> {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.0(frame, vm)
    }
}

type Eval = unsafe fn(Link, Frame, &mut Interp) -> Flow;

/// A node behind the function that runs it.
#[repr(C)]
struct Linked<N> {
    eval: Eval,
    node: N,
}

/// A `&dyn Node` in one word: following it is a load and a jump.
#[derive(Clone, Copy)]
pub(crate) struct Link(NonNull<Eval>);

impl Link {
    pub const DONE: Link = Link::stateless(&((|_, _, _| Ok(Value::scalar(DONE))) as Eval));
    pub const BREAK: Link = Link::stateless(&((|_, _, _| Ok(Value::scalar(BREAK))) as Eval));
    pub const NEXT: Link = Link::stateless(&((|_, _, _| Ok(Value::scalar(NEXT))) as Eval));
    pub const NULL: Link = Link::stateless(&((|_, _, _| Ok(Value::NULL)) as Eval));
    pub const TRUE: Link = Link::stateless(&((|_, _, _| Ok(true.into())) as Eval));
    pub const FALSE: Link = Link::stateless(&((|_, _, _| Ok(false.into())) as Eval));

    const fn stateless(eval: &'static Eval) -> Link {
        Link(NonNull::from_ref(eval))
    }

    #[inline(always)]
    pub fn eval(self, frame: Frame, vm: &mut Interp) -> Flow {
        // SAFETY: the function was made for this node's type, and the node's arena is alive.
        unsafe { self.0.read()(self, frame, vm) }
    }

    /// Goes on with this node if `outcome` has the tag, and else gives the outcome.
    #[inline(always)]
    pub fn unless_leaving(
        self,
        outcome: Value,
        goes_on: Tag,
        frame: Frame,
        vm: &mut Interp,
    ) -> Flow {
        if outcome.raw().tag != goes_on {
            return Ok(outcome);
        }
        drop(outcome);
        self.eval(frame, vm)
    }
}

/// An error as the result of a call. The compiler makes a node's last call a jump only if all its
/// ways out are calls.
#[cold]
#[inline(never)]
pub(crate) fn unwinding() -> Flow {
    std::hint::black_box(Err(Unwind))
}

/// A reference to something in an arena.
pub(crate) struct Kept<T>(NonNull<T>);

impl<T> Clone for Kept<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Kept<T> {}

impl<T> Deref for Kept<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: see the module's invariant.
        unsafe { self.0.as_ref() }
    }
}

/// Owns the nodes of one function.
#[derive(Default)]
pub(crate) struct Arena(Vec<NonNull<dyn Any>>);

impl Arena {
    pub fn keep<T: 'static>(&mut self, item: T) -> Kept<T> {
        let pointer = NonNull::from(Box::leak(Box::new(item)));
        self.0.push(pointer);
        Kept(pointer)
    }

    pub fn link<N: Node>(&mut self, node: N) -> Link {
        /// # Safety
        /// `link` points to a live `Linked<N>`.
        unsafe fn eval<N: Node>(link: Link, frame: Frame, vm: &mut Interp) -> Flow {
            // SAFETY: by the caller's word.
            unsafe { link.0.cast::<Linked<N>>().as_ref() }
                .node
                .eval(frame, vm)
        }
        let eval = eval::<N>;
        Link(self.keep(Linked { eval, node }).0.cast())
    }

    pub fn inline(&mut self, eval: impl Fn(Frame, &mut Interp) -> Flow + 'static) -> Link {
        self.link(Inline(eval))
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        for item in &self.0 {
            // SAFETY: it came from a box in `keep`, and no tree runs once its arena is dropped.
            drop(unsafe { Box::from_raw(item.as_ptr()) });
        }
    }
}
