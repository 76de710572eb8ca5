//! The quick way to call: arguments are written straight into a frame on the native stack.
//!
//! Invariant: between `enter` filling a frame and releasing it, each of its slots holds a value.

use std::mem::{self, MaybeUninit};
use std::rc::Rc;

use super::code::Code;
use super::node::{Flow, Frame};
use super::operand::AnyOperand;
use super::{Arguments, Interp};
use crate::source::Span;
use crate::value::{Class, Closure, Native, Object, Selector, Value};

/// Larger frames go on the heap. Slots that a function lacks are never touched, so they cost only
/// stack.
pub(crate) const FRAME_SLOTS: usize = 32;

/// How many locals are set to null at a time. The buffer has room for a last step that overshoots.
const FILL_STEP: usize = 4;

type Buffer = MaybeUninit<[Value; FRAME_SLOTS + FILL_STEP]>;

/// Where the arguments of a call come from.
pub(crate) trait Supply: Sized {
    /// At most [`FRAME_SLOTS`].
    fn count(&self) -> usize;

    /// Writes all of them, or on an error none.
    ///
    /// # Safety
    /// `target` has room for `count` values.
    unsafe fn write(self, target: Frame, vm: &mut Interp) -> Flow<()>;

    fn collect(self, vm: &mut Interp) -> Flow<Arguments> {
        let count = self.count();
        let mut positional: Vec<Value> = Vec::with_capacity(count);
        // SAFETY: there is room, and the length is set once all are written.
        unsafe {
            self.write(Frame(positional.as_mut_ptr()), vm)?;
            positional.set_len(count);
        }
        Ok(positional.into())
    }
}

impl<const N: usize> Supply for [Value; N] {
    #[inline(always)]
    fn count(&self) -> usize {
        const { assert!(N <= FRAME_SLOTS) };
        N
    }

    #[inline(always)]
    unsafe fn write(self, target: Frame, _: &mut Interp) -> Flow<()> {
        let values = mem::ManuallyDrop::new(self);
        for (index, value) in values.iter().enumerate() {
            // SAFETY: there is room, and each value is moved once.
            unsafe { target.slot(index).write(std::ptr::read(value)) };
        }
        Ok(())
    }
}

/// Operands to evaluate in the caller's frame.
pub(crate) struct Operands<'a>(pub &'a [AnyOperand], pub Frame);

impl Supply for Operands<'_> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    unsafe fn write(self, target: Frame, vm: &mut Interp) -> Flow<()> {
        for (index, operand) in self.0.iter().enumerate() {
            // SAFETY: there is room, and the first `index` are written.
            unsafe {
                let value = operand
                    .get(self.1, vm)
                    .inspect_err(|_| abandon(target, 0, index))?;
                target.slot(index).write(value);
            }
        }
        Ok(())
    }
}

/// A receiver, then the other arguments.
pub(crate) struct WithReceiver<S>(pub Value, pub S);

impl<S: Supply> Supply for WithReceiver<S> {
    #[inline(always)]
    fn count(&self) -> usize {
        1 + self.1.count()
    }

    #[inline(always)]
    unsafe fn write(self, target: Frame, vm: &mut Interp) -> Flow<()> {
        // SAFETY: there is room for one, and for the others after it.
        unsafe {
            self.1.write(Frame(target.slot(1)), vm)?;
            target.slot(0).write(self.0);
        }
        Ok(())
    }
}

/// # Safety
/// These slots hold values, which are not used again.
#[inline(always)]
unsafe fn release(frame: Frame, start: usize, end: usize) {
    let mut index = start;
    while index < end {
        // SAFETY: by the caller's word.
        unsafe { frame.slot(index).drop_in_place() };
        index += 1;
    }
}

/// # Safety
/// As for [`release`].
#[cold]
#[inline(never)]
pub(crate) unsafe fn abandon(frame: Frame, start: usize, end: usize) {
    // SAFETY: by the caller's word.
    unsafe { release(frame, start, end) }
}

/// Runs `code`, the closure's direct code for this many arguments. With `GIVES_RECEIVER` the result
/// is the first argument, which so stays the only reference to an object under construction.
///
/// `closure` is read before any argument is evaluated, since an argument may drop it.
#[inline(always)]
pub(crate) fn enter<const GIVES_RECEIVER: bool>(
    closure: &Closure,
    code: Rc<Code>,
    arguments: impl Supply,
    vm: &mut Interp,
    span: &Span,
) -> Flow {
    let mut buffer = Buffer::uninit();
    let frame = Frame(buffer.as_mut_ptr().cast());
    vm.check_depth_at(frame.0.addr(), span)?;
    let count = arguments.count();
    // SAFETY: direct code has `count <= first_capture`, and its captures and nulls fill
    // `frame_size`, which fits the buffer. Every slot is written before the body runs, and released
    // once.
    let outcome = unsafe {
        if count < code.frame_size {
            let mut filled = count;
            while filled < code.nulls_end {
                let step = frame.slot(filled).cast::<[Value; FILL_STEP]>();
                step.write([const { Value::NULL }; FILL_STEP]);
                // Opaque, or the compiler unrolls a loop that mostly runs once.
                filled = std::hint::black_box(filled + FILL_STEP);
            }
            for (index, capture) in closure.captures.iter().enumerate() {
                frame
                    .slot(code.first_capture + index)
                    .write(capture.clone());
            }
        }
        arguments
            .write(frame, vm)
            .inspect_err(|_| abandon(frame, count, code.frame_size))?;
        let outcome = code.entry.eval(frame, vm);
        // Apart, because the first loop's length is usually known when Rust compiles.
        release(frame, GIVES_RECEIVER.into(), count);
        release(frame, count.max(GIVES_RECEIVER.into()), code.frame_size);
        if GIVES_RECEIVER {
            let receiver = frame.slot(0).read();
            outcome.map(|_| receiver)
        } else {
            outcome
        }
    };
    outcome.map_err(|_| vm.leave(&code, *span))
}

/// With `is_method`, the native is a built-in method and its errors are typed as the library says.
#[inline(always)]
pub(crate) fn enter_native(
    native: &'static Native,
    is_method: bool,
    arguments: impl Supply,
    vm: &mut Interp,
    span: &Span,
) -> Flow {
    let mut buffer = Buffer::uninit();
    let frame = Frame(buffer.as_mut_ptr().cast());
    let count = arguments.count();
    assert!(count <= FRAME_SLOTS);
    // SAFETY: there is room, and the values are written, lent, then released.
    let result = unsafe {
        arguments.write(frame, vm)?;
        let result = vm.call_native(native, std::slice::from_raw_parts(frame.0, count));
        release(frame, 0, count);
        result
    };
    result.map_err(|error| vm.fail_in_native(native, is_method, error, *span))
}

/// The closure and its tree, if the value is one that takes this many arguments directly.
#[inline(always)]
pub(crate) fn direct(callee: &Value, count: usize) -> Option<(&Closure, Rc<Code>)> {
    let closure = callee.downcast::<Closure>()?;
    Some((closure, closure.prototype.direct_code(count)?))
}

/// Calls anything that can be called. The caller keeps `callee` alive.
#[inline(always)]
pub(crate) fn invoke(callee: &Value, arguments: impl Supply, vm: &mut Interp, span: &Span) -> Flow {
    match direct(callee, arguments.count()) {
        Some((closure, code)) => enter::<false>(closure, code, arguments, vm, span),
        None => invoke_other(callee, arguments, vm, span),
    }
}

#[inline(never)]
pub(crate) fn invoke_other(
    callee: &Value,
    arguments: impl Supply,
    vm: &mut Interp,
    span: &Span,
) -> Flow {
    if let Some(native) = callee.as_native() {
        return enter_native(native, false, arguments, vm, span);
    }
    if let Some(class) = callee.as_class() {
        return construct(class, arguments, vm, span);
    }
    let arguments = arguments.collect(vm)?;
    vm.call_general(callee, arguments, *span)
}

/// `Name(…)` and `Name.new(…)`. The caller keeps `class` alive.
#[inline(never)]
pub(crate) fn construct(
    class: &Class,
    arguments: impl Supply,
    vm: &mut Interp,
    span: &Span,
) -> Flow {
    let constructor = class
        .method(Selector::NEW)
        .filter(|_| !class.definition.is_abstract);
    let Some((closure, code)) = constructor.and_then(|new| direct(new, 1 + arguments.count()))
    else {
        let arguments = arguments.collect(vm)?;
        return vm.construct_general(class, arguments, *span);
    };
    enter::<true>(
        closure,
        code,
        WithReceiver(Object::create(class), arguments),
        vm,
        span,
    )
}
