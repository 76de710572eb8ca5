//! The errors that natives of every kind raise.

use kiwi_lang::{Error, Kind, Value};

#[cold]
pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(Kind::InvalidOperation, message)
}

#[cold]
pub fn bad_value(message: impl Into<String>) -> Error {
    Error::new(Kind::Value, message)
}

/// `needed` starts the sentence, as in "`abs` needs a number".
#[cold]
pub fn wrong_type(needed: &str, found: &Value) -> Error {
    Error::new(
        Kind::ParameterTypeMismatch,
        format!("{needed}, but got {}", found.describe()),
    )
}

#[cold]
pub fn out_of_range(index: i64, size: usize) -> Error {
    let error = Error::new(
        Kind::Index,
        format!("index {index} is out of range for size {size}"),
    );
    match size {
        0 => error,
        _ => error.with_help(format!("the indexes run from 0 to {}", size - 1)),
    }
}

/// `wanted` ends the sentence, as in "a number".
#[cold]
pub fn unreadable(text: &str, wanted: &str) -> Error {
    Error::new(
        Kind::Conversion,
        format!("{} is not {wanted}", Value::from(text).describe()),
    )
}
