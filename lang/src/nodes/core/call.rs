//! The arguments of a call, and a call that writes them straight into a frame.

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::{Deref, Range};
use std::rc::Rc;
use std::{ptr, slice};

use super::code::{Code, Guess, Layout};
use super::frame::NEAR_SLOTS;
use crate::heap::Value;
use crate::runtime::{Flow, Interp};
use crate::source::Span;
use crate::value::Closure;

/// Room for values on the native stack. Slots that a call does not need are never touched.
pub struct Storage(MaybeUninit<[Value; Storage::SLOTS]>);

impl Storage {
    pub(crate) const SLOTS: usize = NEAR_SLOTS;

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
        unsafe { release(values.first, 0..values.len) }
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
        unsafe { abandon(self.first, 0..self.len) }
    }
}

/// A call whose arguments are being written. Invariant: the captures are in their slots beside them.
///
/// Most calls find the frame free, and write straight into it. One that `REENTERS` writes into the
/// storage, and swaps that with the frame while it runs.
pub struct Call<'s, const REENTERS: bool> {
    arguments: ManuallyDrop<Values<'s>>,
    code: ManuallyDrop<Rc<Code>>,
}

impl<'s, const REENTERS: bool> Call<'s, REENTERS> {
    /// None unless the callee is a closure whose tree is built and takes this many arguments directly,
    /// and whose frame is free if it has to be. An argument may drop the callee.
    #[inline(always)]
    pub(crate) fn prepare(
        storage: &'s mut Storage,
        callee: &Value,
        count: usize,
        guess: Option<&Guess>,
    ) -> Option<Self> {
        let closure = callee.downcast::<Closure>()?;
        let code = closure.prototype().code.direct::<REENTERS>(count, guess)?;
        let mut arguments = ManuallyDrop::new(Values::new(storage, count));
        if !REENTERS {
            arguments.first = code.frame().first();
        }
        let Layout {
            first_capture,
            captures,
            ..
        } = *code.layout();
        if captures > 0 {
            std::hint::cold_path();
            // SAFETY: a direct frame fits the storage, and these slots hold nothing that needs a drop.
            closure.copy_into(unsafe {
                slice::from_raw_parts_mut(arguments.first.add(first_capture).cast(), captures)
            });
        }
        let code = ManuallyDrop::new(code);
        Some(Call { arguments, code })
    }

    #[inline]
    pub(crate) fn push(&mut self, argument: Value) {
        self.arguments.push(argument);
    }

    /// Replaces an argument that was pushed.
    #[inline]
    pub(crate) fn set(&mut self, position: usize, argument: Value) {
        assert!(position < self.arguments.len);
        // SAFETY: the slot holds a value, which no running node can have borrowed.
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
        // SAFETY: with `&mut Interp`, nothing has a slot borrowed. Each value of this call is released
        // once, and so is the code. What was set aside has a value for each slot, and goes back there.
        unsafe {
            let code = ManuallyDrop::new(ptr::read(&*call.code));
            let (frame, aside) = (code.frame().first(), REENTERS.then_some(first));
            if REENTERS {
                (0..len).for_each(|index| Value::swap_words(first.add(index), frame.add(index)));
                if len < code.frame().size() {
                    set_locals_aside(&code, first, len);
                }
            }
            let outcome = code.entry.get().eval(interp);
            let start = usize::from(GIVES_RECEIVER);
            // Apart, because the first loop's length is usually known when Rust compiles.
            let left = put_back_shared(frame, aside, start..len)
                .or_else(|| put_back_shared(frame, aside, len..code.frame().size()));
            let code = ManuallyDrop::into_inner(code);
            match outcome {
                Ok(result) if left.is_none() && Rc::strong_count(&code) > 1 => {
                    Ok(result_of::<GIVES_RECEIVER>(result, frame, aside))
                }
                outcome => end_slowly::<GIVES_RECEIVER>(outcome, code, aside, left, interp, span),
            }
        }
    }
}

/// # Safety
/// As for [`put_back`], of the first slot.
#[inline(always)]
unsafe fn result_of<const GIVES_RECEIVER: bool>(
    returned: Value,
    frame: *mut Value,
    aside: Option<*mut Value>,
) -> Value {
    match GIVES_RECEIVER {
        // SAFETY: by the caller's word.
        true => unsafe { frame.replace(former_value(aside, 0)) },
        false => returned,
    }
}

/// Ends a call that has failed or has something to free, from the first slot that is `left`. Any
/// other call then keeps no result across a call of its own, and needs half the registers.
///
/// # Safety
/// As for [`put_back`], of those slots and with `GIVES_RECEIVER` of the first.
#[cold]
#[inline(never)]
unsafe fn end_slowly<const GIVES_RECEIVER: bool>(
    outcome: Flow,
    code: Rc<Code>,
    aside: Option<*mut Value>,
    left: Option<usize>,
    interp: &mut Interp,
    span: &Span,
) -> Flow {
    let (frame, size) = (code.frame().first(), code.frame().size());
    // SAFETY: by the caller's word.
    let result = unsafe {
        put_back(frame, aside, left.unwrap_or(size)..size);
        result_of::<GIVES_RECEIVER>(Value::NULL, frame, aside)
    };
    let outcome = outcome.map(|returned| if GIVES_RECEIVER { result } else { returned });
    outcome.map_err(|unwind| interp.leave(unwind, &code.layout().origin, *span))
}

impl<const REENTERS: bool> Drop for Call<'_, REENTERS> {
    /// It passes its parts on by value, so that they can stay in registers.
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        unsafe fn give_up(first: *mut Value, len: usize, code: Rc<Code>) {
            // SAFETY: these slots hold values.
            unsafe {
                put_back(first, None, 0..len);
                put_back(first, None, code.layout().capture_slots());
            }
        }
        let Values { first, len, .. } = *self.arguments;
        // SAFETY: they are the parts of this call, which is not used again.
        unsafe { give_up(first, len, ManuallyDrop::take(&mut self.code)) }
    }
}

/// Moves the frame's values from `start` on into the storage, in exchange for nulls and captures.
///
/// # Safety
/// The storage has the captures, and nothing else from `start` on. No slot is borrowed.
#[inline(never)]
unsafe fn set_locals_aside(code: &Code, storage: *mut Value, start: usize) {
    let (frame, captures) = (code.frame().first(), code.layout().capture_slots());
    // SAFETY: by the caller's word.
    let take = |index: usize| unsafe {
        storage
            .add(index)
            .write(Value::read_words(frame.add(index)));
        frame.add(index).write(Value::NULL);
    };
    if captures.is_empty() {
        return (start..code.frame().size()).for_each(take);
    }
    (start..captures.start)
        .chain(captures.end..code.frame().size())
        .for_each(take);
    // SAFETY: by the caller's word.
    captures.for_each(|index| unsafe { Value::swap_words(storage.add(index), frame.add(index)) });
}

/// What a slot held before the call: the value that was set aside, or else null.
///
/// # Safety
/// `aside` has a value there, which is not used again.
#[inline(always)]
unsafe fn former_value(aside: Option<*mut Value>, index: usize) -> Value {
    // SAFETY: by the caller's word.
    aside.map_or(Value::NULL, |aside| unsafe {
        Value::read_words(aside.add(index))
    })
}

/// Drops the values in these slots, and gives them their former ones.
///
/// # Safety
/// They hold values, to which there is no reference, and as for [`former_value`].
#[inline(always)]
unsafe fn put_back(first: *mut Value, aside: Option<*mut Value>, slots: Range<usize>) {
    for index in slots {
        // SAFETY: by the caller's word. A drop runs no Kiwi code, so nothing sees the slot meanwhile.
        unsafe {
            first.add(index).drop_in_place();
            first.add(index).write(former_value(aside, index));
        }
    }
}

/// [`put_back`] as far as the first value that would have to be freed, whose slot it gives.
///
/// # Safety
/// As for [`put_back`].
#[inline(always)]
unsafe fn put_back_shared(
    first: *mut Value,
    aside: Option<*mut Value>,
    slots: Range<usize>,
) -> Option<usize> {
    for index in slots {
        // SAFETY: by the caller's word. A last reference stays in its slot.
        unsafe {
            let value = ManuallyDrop::new(first.add(index).read());
            if value.is_unique() {
                return Some(index);
            }
            ManuallyDrop::into_inner(value).drop_shared();
            first.add(index).write(former_value(aside, index));
        }
    }
    None
}

#[cold]
fn miscounted() -> ! {
    panic!("a call was given another number of values than it was prepared for")
}

/// # Safety
/// These slots hold values, which are not used again.
#[inline(always)]
unsafe fn release(first: *mut Value, slots: Range<usize>) {
    for index in slots {
        // SAFETY: by the caller's word.
        unsafe { first.add(index).drop_in_place() };
    }
}

/// # Safety
/// As for [`release`].
#[cold]
#[inline(never)]
unsafe fn abandon(first: *mut Value, slots: Range<usize>) {
    // SAFETY: by the caller's word.
    unsafe { release(first, slots) }
}
