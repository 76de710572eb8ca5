//! Keeps a recursive walk over a value from looping or overflowing the stack.

use super::Value;
use crate::error::{Error, Kind, Result};
use crate::{interrupt, stack};

/// How far down a walk is. Start from the default, and pass on what `enter` gives.
#[derive(Clone, Copy, Default)]
pub struct Depth {
    level: usize,
    /// The container at the last level that was a power of two. A walk that loops comes back to it
    /// (Brent's method), so no set of visited containers is needed.
    checkpoint: u64,
}

impl Depth {
    /// Call before walking the parts of `container`. It also notices Ctrl-C.
    #[inline]
    pub fn enter(self, container: &Value) -> Result<Depth> {
        let address = container.bits();
        if address == self.checkpoint {
            return Err(Error::new(Kind::Runtime, "the value contains itself"));
        }
        if stack::is_low() {
            return Err(Error::new(Kind::Runtime, "the value is nested too deeply"));
        }
        interrupt::check()?;
        let level = self.level + 1;
        let is_checkpoint = level.is_power_of_two();
        let checkpoint = if is_checkpoint {
            address
        } else {
            self.checkpoint
        };
        Ok(Depth { level, checkpoint })
    }
}
