//! The index rules that lists, strings and bytes share.

use std::ops::Range;

use kiwi_lang::value::Given;
use kiwi_lang::{Error, Kind, Result, Value};

use super::errors::{out_of_range, wrong_type};

/// A count, where a negative one means none.
#[inline]
pub fn at_least_zero(number: i64) -> usize {
    usize::try_from(number.max(0)).unwrap_or(usize::MAX)
}

#[inline]
pub fn existing(index: i64, size: usize) -> Result<usize> {
    let position = usize::try_from(index)
        .ok()
        .filter(|&position| position < size);
    position.ok_or_else(|| out_of_range(index, size))
}

/// Like `existing`, but a negative index counts from the end.
pub fn from_either_end(index: i64, size: usize) -> Result<usize> {
    let from_start = if index < 0 {
        index + size as i64
    } else {
        index
    };
    existing(from_start, size).map_err(|_| out_of_range(index, size))
}

/// What `get` gives: the element that `read` finds, else the fallback, else an error.
#[inline]
pub fn get_or(
    index: i64,
    size: usize,
    fallback: Given,
    read: impl FnOnce(usize) -> Option<Value>,
) -> Result<Value> {
    let found = usize::try_from(index).ok().and_then(read);
    found
        .or_else(|| fallback.0.cloned())
        .ok_or_else(|| out_of_range(index, size))
}

/// An index that may be a float, which is cut toward zero.
#[inline]
fn truncated(index: &Value) -> Result<i64> {
    let whole = index
        .as_int()
        .or_else(|| index.as_float().map(|number| number as i64));
    whole.ok_or_else(|| wrong_type("an index must be a number", index))
}

pub fn slice_range(start: &Value, stop: &Value, size: usize) -> Result<Range<usize>> {
    let (start, stop) = (truncated(start)?, truncated(stop)?);
    if start < 0 || start > stop || stop > size as i64 {
        let message = format!("cannot slice from {start} to {stop} when the size is {size}");
        return Err(
            Error::new(Kind::Index, message).with_help("it needs 0 <= start <= stop <= size")
        );
    }
    Ok(start as usize..stop as usize)
}

#[inline]
pub fn swap_position(index: &Value, size: usize) -> Result<usize> {
    existing(truncated(index)?, size).map_err(|error| error.with_kind(Kind::Range))
}

/// The result of a search: the position, or -1.
#[inline]
pub fn or_minus_one(position: Option<usize>) -> i64 {
    position.map_or(-1, |position| position as i64)
}
