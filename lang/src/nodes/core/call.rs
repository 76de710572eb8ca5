//! A function's built tree, and the frames in which it runs.

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Deref;
use std::rc::Rc;
use std::slice;

use super::tree::{Arena, Frame, Link, Memory};
use crate::diagnostic::TraceLine;
use crate::heap::Value;
use crate::runtime::{Flow, Interp};
use crate::source::Span;
use crate::value::Closure;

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

/// A built function. Each call and each generator holds a reference, so a running tree is never
/// freed.
pub struct Code {
    entry: Link<'static>,
    /// A call with fewer arguments than this may have its frame on the stack.
    direct_below: usize,
    frame_size: usize,
    /// The slots from here on are all captures, so they need not start as null.
    nulls_end: usize,
    layout: Layout,
    /// Where it starts, then where each `yield` goes on.
    entries: Box<[Link<'static>]>,
    _memory: Memory,
}

impl Code {
    /// `build` gives the entries of the tree.
    pub(crate) fn build(
        layout: Layout,
        build: impl for<'t> FnOnce(Arena<'t>) -> Vec<Link<'t>>,
    ) -> Code {
        let memory = Memory::default();
        let declared = layout.first_capture.strict_add(layout.captures);
        memory.frame_size.set(declared);
        let entries = build(Arena::new(&memory)).into_iter();
        // SAFETY: they stay with their memory, and run only in frames of its size.
        let entries: Box<[_]> = entries.map(|link| unsafe { link.unbranded() }).collect();
        let frame_size = memory.frame_size.get();
        let direct = |&count: &usize| count <= layout.first_capture && frame_size <= Storage::SLOTS;
        Code {
            entry: entries[0],
            direct_below: layout.parameters.filter(direct).map_or(0, |most| most + 1),
            frame_size,
            nulls_end: if frame_size > declared {
                frame_size
            } else {
                layout.first_capture
            },
            layout,
            entries,
            _memory: memory,
        }
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(crate) fn frame_size(&self) -> usize {
        self.frame_size
    }

    /// Runs it from one of its entries, in a whole frame.
    #[inline]
    pub(crate) fn run(
        &self,
        entry: usize,
        slots: &mut [Value],
        interp: &mut Interp,
        span: &Span,
    ) -> Flow {
        assert_eq!(slots.len(), self.frame_size);
        // SAFETY: there is a value for each slot, and they are borrowed meanwhile.
        let outcome = self.entries[entry].eval(unsafe { Frame::at(slots.as_mut_ptr()) }, interp);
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
            .set(code.as_ref().map_or(0, |code| code.direct_below));
        // SAFETY: there is no reference to the contents.
        drop(unsafe { self.code.get().replace(code) });
    }

    /// Whether it is built, and a call with this many arguments may have its frame on the stack.
    #[inline]
    pub(crate) fn is_direct(&self, arguments: usize) -> bool {
        arguments < self.direct_below.get()
    }

    #[inline(always)]
    fn direct(&self, arguments: usize, guess: Option<&Guess>) -> Option<Rc<Code>> {
        if !self.is_direct(arguments) {
            return None;
        }
        // SAFETY: as in `get`, and `direct_below` is zero unless there is code. A guess gives back
        // the pointer that it is given.
        unsafe {
            let code = Rc::as_ptr((*self.code.get()).as_ref().unwrap_unchecked());
            let code = guess.map_or(code, |guess| guess.confirm(code));
            Rc::increment_strong_count(code);
            Some(Rc::from_raw(code))
        }
    }
}

/// The address of the code that a call site last ran.
///
/// Finding it takes four loads in a row, and on many servers no later load starts until its count
/// has been addressed. With a guess, the processor goes ahead while it checks.
#[derive(Default)]
pub struct Guess(Cell<usize>);

impl Guess {
    #[inline(always)]
    fn confirm(&self, code: *const Code) -> *const Code {
        let guess = self.0.get();
        // Opaque, or the compiler would use `code` for both.
        if std::hint::black_box(guess) == code.expose_provenance() {
            return std::ptr::with_exposed_provenance(guess);
        }
        self.0.set(code.addr());
        code
    }
}

/// How many locals are set to null at a time. There is room for a last step that overshoots.
const FILL_STEP: usize = 4;

/// It is read opaquely, or the compiler unrolls a loop that mostly runs once.
const NULLS: &[Value; FILL_STEP] = &[const { Value::NULL }; FILL_STEP];

/// Room for a frame on the native stack. Slots that a function lacks are never touched.
pub struct Storage(MaybeUninit<[Value; Storage::SLOTS + FILL_STEP]>);

impl Storage {
    /// Larger frames go on the heap.
    pub(crate) const SLOTS: usize = 32;

    #[inline]
    pub(crate) fn new() -> Storage {
        Storage(MaybeUninit::uninit())
    }
}

/// The arguments of a call. Invariant: the first `len` of `limit` slots hold values.
pub struct Values<'s> {
    first: *mut Value,
    len: usize,
    limit: usize,
    storage: PhantomData<&'s mut Storage>,
}

impl<'s> Values<'s> {
    #[inline]
    pub(crate) fn new(storage: &'s mut Storage, limit: usize) -> Values<'s> {
        assert!(limit <= Storage::SLOTS);
        Values {
            first: storage.0.as_mut_ptr().cast(),
            len: 0,
            limit,
            storage: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, value: Value) {
        if self.len == self.limit {
            miscounted();
        }
        // SAFETY: the slot is free.
        unsafe { self.first.add(self.len).write(value) };
        self.len += 1;
    }

    /// Drops it, inline.
    #[inline]
    pub(crate) fn release(self) {
        let values = ManuallyDrop::new(self);
        // SAFETY: these slots hold values, and are not used again.
        unsafe { release(values.first, 0, values.len) }
    }
}

impl Deref for Values<'_> {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        // SAFETY: these slots hold values.
        unsafe { slice::from_raw_parts(self.first, self.len) }
    }
}

impl Drop for Values<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: these slots hold values, and are not used again.
        unsafe { abandon(self.first, 0, self.len) }
    }
}

/// A call whose arguments are being written. Invariant: the slots after those of the arguments hold
/// values, up to the size of the code's frame.
pub struct Call<'s> {
    arguments: ManuallyDrop<Values<'s>>,
    code: ManuallyDrop<Rc<Code>>,
}

impl<'s> Call<'s> {
    /// None unless the callee is a closure whose tree is built and takes this many arguments directly.
    /// The callee is not needed afterwards, so an argument may drop it.
    #[inline(always)]
    pub(crate) fn prepare(
        storage: &'s mut Storage,
        callee: &Value,
        count: usize,
        guess: Option<&Guess>,
    ) -> Option<Call<'s>> {
        let closure = callee.downcast::<Closure>()?;
        let code = closure.prototype().code.direct(count, guess)?;
        let arguments = Values::new(storage, count);
        if count < code.frame_size {
            // SAFETY: a direct frame fits the storage, and its captures come after the arguments.
            unsafe {
                let mut filled = count;
                while filled < code.nulls_end {
                    let step = arguments.first.add(filled).cast::<[Value; FILL_STEP]>();
                    step.copy_from_nonoverlapping(std::hint::black_box(NULLS), 1);
                    filled += FILL_STEP;
                }
                if code.layout.captures > 0 {
                    let first = arguments.first.add(code.layout.first_capture);
                    closure.copy_into(slice::from_raw_parts_mut(
                        first.cast(),
                        code.layout.captures,
                    ));
                }
            }
        }
        let (arguments, code) = (ManuallyDrop::new(arguments), ManuallyDrop::new(code));
        Some(Call { arguments, code })
    }

    #[inline]
    pub(crate) fn push(&mut self, argument: Value) {
        self.arguments.push(argument);
    }

    /// Sets a slot that holds a value: that of a pushed argument, or one after all of those.
    #[inline]
    pub(crate) fn set(&mut self, position: usize, argument: Value) {
        let Values { len, limit, .. } = *self.arguments;
        assert!(position < len || (limit..self.code.frame_size).contains(&position));
        // SAFETY: the slot holds a value.
        drop(unsafe { self.arguments.first.add(position).replace(argument) });
    }

    /// With `GIVES_RECEIVER` the result is what the first slot holds at the end.
    #[inline(always)]
    pub(crate) fn run<const GIVES_RECEIVER: bool>(self, interp: &mut Interp, span: &Span) -> Flow {
        let call = ManuallyDrop::new(self);
        let Values {
            first, len, limit, ..
        } = *call.arguments;
        if len != limit || len < GIVES_RECEIVER.into() {
            miscounted();
        }
        // SAFETY: every slot of the frame holds a value, which is released once, and so is the code.
        let (code, outcome) = unsafe {
            let code = std::ptr::read(&*call.code);
            let outcome = code.entry.eval(Frame::at(first), interp);
            // Apart, because the first loop's length is usually known when Rust compiles.
            release(first, GIVES_RECEIVER.into(), len);
            release(first, len, code.frame_size);
            let receiver = GIVES_RECEIVER.then(|| first.read());
            (code, outcome.map(|result| receiver.unwrap_or(result)))
        };
        outcome.map_err(|unwind| interp.leave(unwind, &code.layout.origin, *span))
    }
}

impl Drop for Call<'_> {
    /// It passes its parts on by value, so that they can stay in registers.
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        unsafe fn give_up(first: *mut Value, len: usize, limit: usize, code: Rc<Code>) {
            // SAFETY: these slots hold values, and are not used again.
            unsafe {
                abandon(first, 0, len);
                abandon(first, limit, code.frame_size);
            }
        }
        let Values {
            first, len, limit, ..
        } = *self.arguments;
        // SAFETY: they are the parts of this call, which is not used again.
        unsafe { give_up(first, len, limit, ManuallyDrop::take(&mut self.code)) }
    }
}

#[cold]
fn miscounted() -> ! {
    panic!("a call was given another number of values than it was prepared for")
}

/// # Safety
/// These slots hold values, which are not used again.
#[inline(always)]
unsafe fn release(first: *mut Value, mut index: usize, end: usize) {
    while index < end {
        // SAFETY: by the caller's word.
        unsafe { first.add(index).drop_in_place() };
        index += 1;
    }
}

/// # Safety
/// As for [`release`].
#[cold]
#[inline(never)]
unsafe fn abandon(first: *mut Value, start: usize, end: usize) {
    // SAFETY: by the caller's word.
    unsafe { release(first, start, end) }
}
