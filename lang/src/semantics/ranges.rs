//! The numbers of a range and of a `repeat`.

use crate::error::{Error, Kind, Result};
use crate::value::Value;
use crate::{interrupt, limits};

/// Integers from the first to the last, both included. There is at least one.
#[derive(Clone, Copy)]
pub(crate) struct Numbers {
    pub first: i64,
    pub last: i64,
    pub step: i64,
}

impl Numbers {
    #[inline]
    pub fn between(first: Value, last: Value) -> Result<Numbers> {
        match (first.as_int(), last.as_int()) {
            (Some(first), Some(last)) => {
                let step = if last < first { -1 } else { 1 };
                Ok(Numbers { first, last, step })
            }
            (found, _) => Err(wrong_range_end(if found.is_some() { last } else { first })),
        }
    }

    /// What a `repeat` counts through, if anything.
    #[inline]
    pub fn up_to(count: Value) -> Result<Option<Numbers>> {
        let last = count.as_int().or(count.as_float().map(|it| it as i64));
        let (first, last, step) = (1, last.ok_or_else(move || wrong_count(count))?, 1);
        Ok((last >= 1).then_some(Numbers { first, last, step }))
    }

    pub fn to_list(self) -> Result<Value> {
        let count = usize::try_from(self.first.abs_diff(self.last)).unwrap_or(usize::MAX);
        let count = limits::check_items(count.saturating_add(1))?;
        interrupt::check()?;
        let numbers = (0..count as i64).map(|offset| self.first + offset * self.step);
        Ok(numbers.collect())
    }
}

#[cold]
fn wrong_range_end(end: Value) -> Error {
    let message = format!("a range needs integer ends, but got {}", end.describe());
    let error = Error::new(Kind::Range, message);
    match end.as_float() {
        Some(_) => error.with_help("`/` always gives a float; `//` gives an integer"),
        None => error,
    }
}

#[cold]
fn wrong_count(count: Value) -> Error {
    let message = format!("`repeat` needs a number, but got {}", count.describe());
    Error::new(Kind::Conversion, message)
}
