//! The `std` package.

use kiwi_lang::{Error, Kind, Result, Value, limits, natives};

use crate::support::interruptible::in_steps;
use crate::support::positions::at_least_zero;

natives!(
    /// The value's `size()`.
    fn len(#[interp] interp: &mut Interp, n: &Value) -> Result<Value> {
        match n.as_list() {
            Some(list) => Ok(list.len().into()),
            None => interp.call_method(n, "size", &[]),
        }
    }

    /// The value's `type()`.
    pub fn r#type(#[interp] interp: &mut Interp, n: &Value) -> Result<Value> {
        match n.as_object() {
            Some(_) => interp.call_method(n, "type", &[]),
            None => Ok(n.type_name().into()),
        }
    }

    /// Whether the value is an integer.
    fn is_int(n: &Value) -> bool {
        n.as_int().is_some()
    }

    /// Whether the value is a float.
    fn is_float(n: &Value) -> bool {
        n.as_float().is_some()
    }

    /// Whether the value is a string.
    fn is_string(s: &Value) -> bool {
        s.is_string()
    }

    /// Whether the value is a hashmap.
    fn is_hashmap(s: &Value) -> bool {
        s.as_map().is_some()
    }

    /// The list of integers from `x` up to `y`, which is left out. It never counts down.
    fn range(x: &Value, y: &Value) -> Result<Value> {
        let (Some(start), Some(stop)) = (x.as_int(), y.as_int()) else {
            return Err(
                Error::new(Kind::Named("InvalidRange".into()), "Invalid range.")
                    .with_help("both ends must be integers"),
            );
        };
        let count = limits::check_items(at_least_zero(stop.saturating_sub(start)))?;
        let mut numbers = Vec::with_capacity(count);
        in_steps(count, |step| {
            numbers.extend(step.map(|offset| Value::from(start + offset as i64)));
        })?;
        Ok(numbers.into())
    }
);
