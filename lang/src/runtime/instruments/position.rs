//! Where a thread is in the code that it profiles.
//!
//! It is kept by thread so that the allocator can ask, and so that a node has its address without a
//! load: on many servers, every later load waits until a store has its address.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// The function that stands for whatever was running when the profile began.
pub const ROOT: u32 = 0;
/// The line that stands for all that is outside the profiled code.
pub const NO_LINE: u32 = 0;

thread_local! {
    pub static POSITION: Position = const {
        Position {
            line: AtomicU32::new(NO_LINE),
            function: AtomicU32::new(ROOT),
            depth: AtomicU32::new(0),
            owed: AtomicU64::new(0),
        }
    };
}

pub struct Position {
    /// The indexes of what is running.
    pub line: AtomicU32,
    pub function: AtomicU32,
    /// How many callers the function has.
    depth: AtomicU32,
    /// A ticker adds the time that has passed. The next call or return charges it to the stack,
    /// which has not changed since the tick.
    pub owed: AtomicU64,
}

/// A position to go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub line: u32,
    pub function: u32,
    pub depth: u32,
}

impl Mark {
    pub const START: Mark = Mark {
        line: NO_LINE,
        function: ROOT,
        depth: 0,
    };

    #[inline(always)]
    pub fn here() -> Mark {
        POSITION.with(|position| Mark {
            line: position.line.load(Relaxed),
            function: position.function.load(Relaxed),
            depth: position.depth.load(Relaxed),
        })
    }

    /// Goes from here into a function, whose first statement will show its line.
    #[inline(always)]
    pub fn descend(self, function: u32) {
        POSITION.with(|position| {
            position.function.store(function, Relaxed);
            position.depth.store(self.depth + 1, Relaxed);
        });
    }

    #[inline(always)]
    pub fn restore(self) {
        POSITION.with(|position| {
            position.line.store(self.line, Relaxed);
            position.function.store(self.function, Relaxed);
            position.depth.store(self.depth, Relaxed);
        });
    }
}

#[inline(always)]
pub(crate) fn show_line(line: u32) {
    POSITION.with(|position| position.line.store(line, Relaxed));
}

#[inline(always)]
pub(super) fn owed() -> u64 {
    POSITION.with(|position| position.owed.load(Relaxed))
}

#[inline(always)]
pub(super) fn function() -> u32 {
    POSITION.with(|position| position.function.load(Relaxed))
}
