//! The fast path of a call: arguments are written straight into the callee's frame.

use super::{Flow, Interp};
use crate::error::Result;
use crate::seam::{Call, Guess, Storage, Values};
use crate::source::Span;
use crate::value::{Arguments, Class, Closure, Native, Object, Selector, Value};

/// Where the arguments of a call come from.
pub(crate) trait Supply: Sized {
    /// At most [`Storage::SLOTS`].
    fn count(&self) -> usize;

    fn supply(self, interp: &mut Interp, take: impl FnMut(Value)) -> Flow<()>;

    fn collect(self, interp: &mut Interp) -> Flow<Arguments> {
        let mut positional = Vec::with_capacity(self.count());
        self.supply(interp, |value| positional.push(value))?;
        Ok(positional.into())
    }
}

impl<const N: usize> Supply for [Value; N] {
    #[inline]
    fn count(&self) -> usize {
        N
    }

    #[inline(always)]
    fn supply(mut self, _: &mut Interp, mut take: impl FnMut(Value)) -> Flow<()> {
        self.iter_mut()
            .for_each(|value| take(std::mem::take(value)));
        std::mem::forget(self);
        Ok(())
    }
}

/// A receiver, then the other arguments.
pub(crate) struct WithReceiver<S>(pub Value, pub S);

impl<S: Supply> Supply for WithReceiver<S> {
    #[inline]
    fn count(&self) -> usize {
        1 + self.1.count()
    }

    #[inline(always)]
    fn supply(self, interp: &mut Interp, mut take: impl FnMut(Value)) -> Flow<()> {
        take(self.0);
        self.1.supply(interp, take)
    }
}

/// Evaluates the arguments of a prepared call, and makes it.
#[inline(always)]
pub(crate) fn finish<const REENTERS: bool>(
    mut call: Call<REENTERS>,
    arguments: impl Supply,
    interp: &mut Interp,
    span: &Span,
) -> Flow {
    interp.check_call::<REENTERS>(span)?;
    arguments.supply(
        interp,
        #[inline(always)]
        |value| call.push(value),
    )?;
    call.run::<false>(interp, span)
}

/// With `is_method`, the native is a built-in method and its errors are typed as the library says.
#[inline(always)]
pub(crate) fn invoke_native(
    native: &'static Native,
    is_method: bool,
    arguments: impl Supply,
    storage: &mut Storage,
    interp: &mut Interp,
    span: &Span,
) -> Flow {
    let mut values = Values::new(storage, arguments.count());
    arguments.supply(interp, |value| values.push(value))?;
    interp.check_interrupt(span)?;
    let result = interp.call_native(native, &values);
    values.release();
    result.map_err(|error| interp.fail_in_native(native, is_method, error, *span))
}

/// Calls anything that can be called.
#[inline(always)]
pub(crate) fn invoke(
    callee: &Value,
    arguments: impl Supply,
    interp: &mut Interp,
    span: &Span,
) -> Flow {
    invoke_guessing(callee, None, arguments, interp, span)
}

#[inline(always)]
fn invoke_guessing(
    callee: &Value,
    guess: Option<&Guess>,
    arguments: impl Supply,
    interp: &mut Interp,
    span: &Span,
) -> Flow {
    let mut storage = Storage::new();
    interp.check_interrupt(span)?;
    match Call::<false>::prepare(&mut storage, callee, arguments.count(), guess) {
        Some(call) => finish(call, arguments, interp, span),
        None => invoke_other(callee, arguments, interp, span),
    }
}

#[inline(never)]
pub(crate) fn invoke_other(
    callee: &Value,
    arguments: impl Supply,
    interp: &mut Interp,
    span: &Span,
) -> Flow {
    let mut storage = Storage::new();
    if let Some(call) = Call::<true>::prepare(&mut storage, callee, arguments.count(), None) {
        return finish(call, arguments, interp, span);
    }
    if let Some(native) = callee.as_native() {
        return invoke_native(native, false, arguments, &mut storage, interp, span);
    }
    if let Some(class) = callee.as_class() {
        return construct(class, arguments, interp, span);
    }
    let arguments = arguments.collect(interp)?;
    interp.call_general(callee, arguments, *span)
}

/// `Name(…)` and `Name.new(…)`, if the constructor can be called directly. Otherwise `other` is.
#[inline(always)]
pub(crate) fn construct_or<const REENTERS: bool, S: Supply>(
    class: &Class,
    guess: Option<&Guess>,
    arguments: S,
    interp: &mut Interp,
    span: &Span,
    other: impl FnOnce(S, &mut Interp) -> Flow,
) -> Flow {
    let mut storage = Storage::new();
    if let Some(new) = class.method(Selector::NEW)
        && !class.definition.is_abstract
        && let Some(mut call) =
            Call::<REENTERS>::prepare(&mut storage, new, 1 + arguments.count(), guess)
    {
        interp.check_call::<REENTERS>(span)?;
        call.push(Value::NULL);
        arguments.supply(
            interp,
            #[inline(always)]
            |value| call.push(value),
        )?;
        // The frame has the only reference to it, which spares its stores the write barrier.
        call.set(0, Object::create(class));
        return call.run::<true>(interp, span);
    }
    other(arguments, interp)
}

#[inline(never)]
pub(crate) fn construct(
    class: &Class,
    arguments: impl Supply,
    interp: &mut Interp,
    span: &Span,
) -> Flow {
    // The general way would make the object a candidate root.
    let new = class.method(Selector::NEW);
    if let Some(new) = new.and_then(Value::downcast::<Closure>) {
        interp.code_of(new.prototype());
    }
    let general = |arguments: _, interp: &mut Interp| {
        let arguments = Supply::collect(arguments, interp)?;
        interp.construct_general(class, arguments, *span)
    };
    construct_or::<true, _>(class, None, arguments, interp, span, general)
}

/// Calls one function many times, as cheaply as a call written in Kiwi. It outlives `drop_trees`.
pub struct Caller(Value, Guess);

impl Caller {
    pub fn new(function: &Value) -> Caller {
        Caller(function.clone(), Guess::default())
    }

    #[inline(always)]
    pub fn call<const N: usize>(
        &mut self,
        interp: &mut Interp,
        arguments: [Value; N],
    ) -> Result<Value> {
        let outcome = invoke_guessing(
            &self.0,
            Some(&self.1),
            arguments,
            interp,
            &Span { start: 0, end: 0 },
        );
        outcome.map_err(|unwind| interp.unpark(unwind))
    }
}

impl Interp {
    /// Calls a function, or a struct to make an object.
    pub fn call(&mut self, function: &Value, arguments: &[Value]) -> Result<Value> {
        let mut caller = Caller::new(function);
        match arguments {
            [] => caller.call(self, []),
            [first] => caller.call(self, [first.clone()]),
            [first, second] => caller.call(self, [first.clone(), second.clone()]),
            _ => self.call_with(function, arguments.to_vec().into()),
        }
    }

    pub fn call_with(&mut self, function: &Value, arguments: Arguments) -> Result<Value> {
        self.enter(|interp| interp.call_general(function, arguments, Span::default()))
    }
}
