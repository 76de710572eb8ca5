//! The methods of integers and floats.

use std::fmt::Write;

use kiwi_lang::value::{Date, write_float};
use kiwi_lang::{Result, Value, natives};

use super::any::is_between;
use super::bytes::hex_text;
use crate::support::calendar;
use crate::support::errors::{bad_value, invalid};

/// A float has no digit other than zero beyond the 1,074th decimal.
const MAX_DECIMALS: usize = 10_000;

natives!(
    /// The number cut toward zero. It stops at the 64-bit limits, and NaN gives 0.
    #[inline_form(Scalar)]
    fn to_integer(number: &Value, #[default(10)] base: i64) -> Result<i64> {
        check_base(base)?;
        Ok(truncate(number))
    }

    /// The number as a float.
    #[inline_form(Scalar)]
    fn to_float(number: f64) -> f64 {
        number
    }

    /// An integer's lowest byte in hex, padded with zeros to `width`.
    fn to_hex(number: &Value, #[default(2)] width: i64) -> Result<String> {
        let number = number
            .as_int()
            .ok_or_else(|| invalid("a float has no `to_hex`"))?;
        hex_text(&[number as u8], width)
    }

    /// The UTC time this many milliseconds after the start of 1970.
    fn to_date(milliseconds: i64) -> Result<Date> {
        calendar::from_unix_milliseconds(milliseconds)
    }

    /// Whether the number lies between the bounds, ends included. They may come in either order.
    fn between(number: &Value, a: &Value, b: &Value) -> Result<bool> {
        if let (Some(number), Some(a), Some(b)) = (number.as_int(), a.as_int(), b.as_int()) {
            return Ok(is_between(number, a, b));
        }
        let read = |value| require(value, "`between` needs numbers");
        Ok(is_between(read(number)?, read(a)?, read(b)?))
    }

    /// The number limited to the range. The result is always a float.
    fn clamp(number: f64, low: f64, high: f64) -> Result<f64> {
        match (low, high) {
            _ if low > high => Err(bad_value(format!(
                "`clamp` needs low <= high, but {low} > {high}"
            ))),
            _ if number < low => Ok(low),
            _ if number > high => Ok(high),
            _ => Ok(number),
        }
    }
);

/// The value as a float, if it is a number. `needed` starts the message if it is not.
#[inline]
pub fn require(value: &Value, needed: &str) -> Result<f64> {
    value
        .as_number()
        .ok_or_else(|| crate::support::errors::wrong_type(needed, value))
}

#[inline]
fn truncate(number: &Value) -> i64 {
    number
        .as_int()
        .unwrap_or_else(|| number.as_float().unwrap_or_default() as i64)
}

#[inline]
pub fn check_base(base: i64) -> Result<u32> {
    match base {
        2..=36 => Ok(base as u32),
        _ => Err(invalid(format!("a base must be from 2 to 36, not {base}"))),
    }
}

/// What `to_string(format)` gives for a number.
pub fn format(number: &Value, format: &str) -> Result<String> {
    let whole = truncate(number);
    Ok(match format {
        "b" | "B" => format!("{whole:016b}"),
        "o" | "O" => format!("{whole:o}"),
        "x" => format!("{whole:x}"),
        "X" => format!("{whole:X}"),
        _ => match format.strip_prefix(['f', 'F']) {
            Some("") => fixed(number, 0)?,
            Some(digits) if digits.bytes().all(|digit| digit.is_ascii_digit()) => {
                fixed(number, digits.parse().unwrap_or(usize::MAX))?
            }
            _ => {
                return Err(invalid(format!("`{format:.40}` is not a number format"))
                    .with_help("the formats are b, o, x, X, and f with a count of decimals"));
            }
        },
    })
}

pub fn check_decimals(decimals: usize) -> Result<usize> {
    if decimals > MAX_DECIMALS {
        return Err(invalid(format!(
            "a number is written with at most {MAX_DECIMALS} decimals"
        )));
    }
    Ok(decimals)
}

/// The number with exactly this many decimals.
pub fn fixed(number: &Value, decimals: usize) -> Result<String> {
    check_decimals(decimals)?;
    Ok(match number.as_float() {
        Some(float) if float.is_finite() => {
            // `format!` would start empty and grow twice.
            let mut text = String::with_capacity(32);
            let _ = write!(text, "{float:.decimals$}");
            text
        }
        Some(float) => float_text(float),
        None if decimals == 0 => truncate(number).to_string(),
        None => format!("{}.{:0<decimals$}", truncate(number), ""),
    })
}

/// A float as `print` shows it.
pub fn float_text(number: f64) -> String {
    let mut text = String::new();
    write_float(&mut text, number);
    text
}
