//! The large native stack on which scripts run, and the check that keeps it from overflowing.

use std::cell::Cell;

use corosensei::stack::{DefaultStack, Stack as _};

use crate::host::out_of_memory;

/// Unoptimised frames are several times larger. Only the pages that a script reaches take memory.
const SIZE: usize = (96 << 20) * if cfg!(debug_assertions) { 8 } else { 1 };

thread_local! {
    /// The address below which no further call may start. Zero on a stack that is not ours.
    static LIMIT: Cell<usize> = const { Cell::new(0) };
}

/// Whether recursion has to stop here.
#[inline(always)]
pub fn is_low() -> bool {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr() < LIMIT.get()
}

pub struct Stack(DefaultStack);

impl Default for Stack {
    fn default() -> Stack {
        Stack(DefaultStack::new(SIZE).unwrap_or_else(|_| out_of_memory()))
    }
}

impl Stack {
    pub fn run<T>(&mut self, work: impl FnOnce() -> T) -> T {
        // A third is kept for what recurses without a check: the passes over a syntax tree, whose
        // depth the parser bounds.
        let outer = LIMIT.replace(self.0.limit().get() + SIZE / 3);
        let result = corosensei::on_stack(&mut self.0, work);
        LIMIT.set(outer);
        result
    }
}

/// Runs `work` on a large stack. An interpreter must be used inside this.
pub fn run<T>(work: impl FnOnce() -> T) -> T {
    Stack::default().run(work)
}
