//! A function's built tree, and the cell that holds it.

use std::cell::{Cell, OnceCell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::frame::{Frame, NEAR_SLOTS};
use super::misses::Lessons;
use super::tree::{Arena, Link, Memory};
use crate::diagnostic::TraceLine;
use crate::heap::Value;
use crate::runtime::{Flow, Interp};
use crate::source::Span;

/// What a function's frame starts with: arguments, other locals, then captures.
pub(crate) struct Layout {
    /// None if a call needs more than to write its arguments into the first slots.
    pub parameters: Option<usize>,
    pub first_capture: usize,
    pub captures: usize,
    /// In a generator: the slot in which a `yield` leaves the number of the entry that goes on.
    pub resume_slot: Option<usize>,
    /// How a call trace names the function.
    pub origin: TraceLine,
}

impl Layout {
    pub(super) fn capture_slots(&self) -> Range<usize> {
        self.first_capture..self.first_capture + self.captures
    }
}

/// A built function. Each call and each generator holds a reference, so a running tree is never
/// freed, and one that only its [`CodeCell`] holds is not running.
pub struct Code {
    pub(super) entry: Cell<Link<'static>>,
    /// Where it starts, then where each `yield` goes on.
    entries: OnceCell<Box<[Link<'static>]>>,
    layout: Layout,
    memory: Memory,
}

impl Code {
    /// `build` gives the entries of the tree.
    pub(crate) fn build(
        layout: Layout,
        build: impl for<'t> FnOnce(Arena<'t>) -> Vec<Link<'t>>,
    ) -> Rc<Code> {
        // Nodes point into its frame, so it gets its address first.
        let code = Rc::new(Code {
            entry: Cell::new(Link::NULL),
            entries: OnceCell::new(),
            layout,
            memory: Memory::default(),
        });
        let declared = code.layout.first_capture.strict_add(code.layout.captures);
        code.frame().grow_to(declared);
        let entries = build(Arena::new(&code.memory)).into_iter();
        // SAFETY: they stay with their memory.
        let entries = entries.map(|link| unsafe { link.unbranded() }).collect();
        code.entry.set(code.entries.get_or_init(|| entries)[0]);
        code
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    #[inline]
    pub(super) fn frame(&self) -> &Frame {
        &self.memory.frame
    }

    pub(crate) fn frame_size(&self) -> usize {
        self.frame().size()
    }

    pub(crate) fn lessons(&self) -> Lessons {
        self.memory.lessons()
    }

    pub(crate) fn learn(&self, lessons: &Lessons) {
        self.memory.learn(lessons);
    }

    /// A call with fewer arguments than this may write them straight into the frame.
    fn direct_below(&self) -> usize {
        let fits = |&count: &usize| count <= self.layout.first_capture;
        let parameters = self.layout.parameters.filter(fits);
        parameters
            .filter(|_| self.frame_size() <= NEAR_SLOTS)
            .map_or(0, |most| most + 1)
    }

    /// Runs it from one of its entries, with a value for each slot. They are then as it left them.
    #[inline(always)]
    pub(crate) fn run(
        self: &Rc<Code>,
        entry: usize,
        slots: &mut [Value],
        interp: &mut Interp,
        span: &Span,
    ) -> Flow {
        let entry = self.entries.get().expect("it is built")[entry];
        self.frame().exchange(&mut interp.heap, slots);
        let outcome = entry.eval(interp);
        self.frame().exchange(&mut interp.heap, slots);
        outcome.map_err(|unwind| interp.leave(unwind, &self.layout.origin, *span))
    }
}

/// A function's code, if it is built. No reference to the contents is ever given out.
#[derive(Default)]
pub struct CodeCell {
    code: UnsafeCell<Option<Rc<Code>>>,
    /// That of the code, or zero.
    direct_below: Cell<usize>,
}

impl CodeCell {
    pub(crate) fn get(&self) -> Option<Rc<Code>> {
        // SAFETY: cloning runs nothing that could change the cell.
        unsafe { &*self.code.get() }.clone()
    }

    pub(crate) fn set(&self, code: Option<Rc<Code>>) {
        self.direct_below
            .set(code.as_ref().map_or(0, |code| code.direct_below()));
        // SAFETY: there is no reference to the contents.
        drop(unsafe { self.code.get().replace(code) });
    }

    /// The code, if a call with this many arguments may write them straight into its frame. Without
    /// `REENTERS`, only if nothing else holds it.
    #[inline(always)]
    pub(super) fn direct<const REENTERS: bool>(
        &self,
        arguments: usize,
        guess: Option<&Guess>,
    ) -> Option<Rc<Code>> {
        if arguments >= self.direct_below.get() {
            return None;
        }
        // SAFETY: as in `get`, and `direct_below` is zero unless there is code. A guess gives back
        // the pointer that it is given, and the cell's own reference is not dropped.
        let code = unsafe {
            let code = Rc::as_ptr((*self.code.get()).as_ref().unwrap_unchecked());
            ManuallyDrop::new(Rc::from_raw(
                guess.map_or(code, |guess| guess.confirm(code)),
            ))
        };
        (REENTERS || Rc::strong_count(&code) == 1).then(|| Rc::clone(&code))
    }
}

/// The address of the code that a call site last ran.
///
/// Finding it takes four loads in a row, and on many servers no later load starts until its frame
/// has been addressed. With a guess, the processor goes ahead while it checks.
#[derive(Default)]
pub struct Guess(AtomicUsize);

impl Guess {
    /// The load is atomic and made twice, or the compiler would use `code` for both.
    #[inline(always)]
    fn confirm(&self, code: *const Code) -> *const Code {
        if self.0.load(Relaxed) != code.expose_provenance() {
            std::hint::cold_path();
            self.0.store(code.addr(), Relaxed);
        }
        std::ptr::with_exposed_provenance(self.0.load(Relaxed))
    }
}
