//! The largest things a script may ask for. Past these it gets an error instead of exhausting
//! memory.

use crate::error::{Error, Kind, Result};

/// The most bytes in one string or bytes value.
pub const MAX_BYTES: usize = 1 << 30;

/// The most items in one list or hashmap: 4 GiB of list, and more than a sieve to 250 million
/// needs.
pub const MAX_ITEMS: usize = 1 << 28;

/// Passes on a length in bytes if it is allowed. Compute it with saturating arithmetic.
#[inline]
pub fn check_bytes(bytes: usize) -> Result<usize> {
    if bytes > MAX_BYTES {
        return Err(too_large("bytes", MAX_BYTES));
    }
    Ok(bytes)
}

/// Passes on a number of items if it is allowed. Compute it with saturating arithmetic.
#[inline]
pub fn check_items(items: usize) -> Result<usize> {
    if items > MAX_ITEMS {
        return Err(too_large("items", MAX_ITEMS));
    }
    Ok(items)
}

#[cold]
fn too_large(unit: &str, limit: usize) -> Error {
    let message = format!("the result is too large: one value holds at most {limit} {unit}");
    Error::new(Kind::Runtime, message)
}
