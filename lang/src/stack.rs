//! The large native stacks on which scripts run, and the check that keeps them from overflowing.

use std::cell::Cell;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::host::out_of_memory;

/// Unoptimised frames are several times larger.
const SCALE: usize = if cfg!(debug_assertions) { 8 } else { 1 };

/// Room for calls. Only the pages that a script reaches take memory.
const FOR_CALLS: usize = (64 << 20) * SCALE;

/// Room kept for what recurses without a check: the passes over a syntax tree, whose depth the
/// parser bounds.
const RESERVE: usize = (32 << 20) * SCALE;

thread_local! {
    static LIMIT: Cell<usize> = const { Cell::new(0) };
}

/// The address below which no further call may start. Zero on a stack that is not ours.
#[inline]
pub(crate) fn limit() -> usize {
    LIMIT.get()
}

/// Whether recursion has to stop here.
#[inline]
pub fn is_low() -> bool {
    let marker = 0u8;
    (&raw const marker).addr() < limit()
}

fn allocate() -> (DefaultStack, usize) {
    let stack = DefaultStack::new(FOR_CALLS + RESERVE).unwrap_or_else(|_| out_of_memory());
    let limit = stack.base().get() - FOR_CALLS;
    (stack, limit)
}

/// Runs `work` on a large stack. Interpreters must be used inside this or a [`Fiber`].
pub fn run<T>(work: impl FnOnce() -> T) -> T {
    let (stack, limit) = allocate();
    let outer = LIMIT.replace(limit);
    let result = corosensei::on_stack(stack, work);
    LIMIT.set(outer);
    result
}

/// Work on a large stack of its own that can pause. Run it to its end before dropping it.
pub struct Fiber<In, Pause, Out> {
    coroutine: Coroutine<In, Pause, Out>,
    limit: usize,
}

impl<In: 'static, Pause: 'static, Out: 'static> Fiber<In, Pause, Out> {
    pub fn new(work: impl FnOnce(&Yielder<In, Pause>, In) -> Out + 'static) -> Self {
        let (stack, limit) = allocate();
        let coroutine = Coroutine::with_stack(stack, work);
        Fiber { coroutine, limit }
    }

    /// Runs until the work pauses or ends.
    pub fn resume(&mut self, input: In) -> CoroutineResult<Pause, Out> {
        let outer = LIMIT.replace(self.limit);
        let result = self.coroutine.resume(input);
        LIMIT.set(outer);
        result
    }
}
