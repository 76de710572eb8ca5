//! Ctrl-C. A signal handler raises the flag; loops, recursion and long natives look at it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Error, Kind, Result};

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Asks running code to stop. Returns whether an earlier request is still unanswered.
pub fn request() -> bool {
    REQUESTED.swap(true, Relaxed)
}

/// Lets code run again. The flag stays up until then, so that no caller can miss it.
pub fn clear() {
    REQUESTED.store(false, Relaxed);
}

#[inline(always)]
pub fn is_requested() -> bool {
    REQUESTED.load(Relaxed)
}

/// Fails with an error that `catch` does not take, if a stop was requested.
#[inline]
pub fn check() -> Result<()> {
    if is_requested() {
        return Err(Error::new(Kind::Interrupt, "interrupted"));
    }
    Ok(())
}
