//! The `error` package.

use kiwi_lang::value::Table;
use kiwi_lang::{Error, Interp, Kind, Result, Value, natives};

natives!(
    /// An error value of any type. It is not thrown.
    fn new(error_type: Option<&Value>, error_message: Option<&Value>) -> Table {
        let error_type = error_type.cloned().unwrap_or_else(|| "Error".into());
        error_value(error_type, error_message, "An error occurred.")
    }

    /// The type of an error value, or the text of anything else.
    fn type_of(#[interp] interp: &mut Interp, err: &Value) -> Result<Value> {
        entry_or_text(interp, err, "error")
    }

    /// The message of an error value, or the text of anything else.
    fn message_of(#[interp] interp: &mut Interp, err: &Value) -> Result<Value> {
        entry_or_text(interp, err, "message")
    }

    /// Whether the error has this type.
    fn is_type(#[interp] interp: &mut Interp, err: &Value, error_type: &Value) -> Result<bool> {
        type_of(interp, err)?.equals(error_type)
    }

    /// Throws `AssertionError` unless the condition holds.
    fn assert(#[interp] interp: &mut Interp, condition: bool, msg: Option<&Value>) -> Result<()> {
        if condition {
            return Ok(());
        }
        Err(Error::new(
            Kind::Assertion,
            text_or(interp, msg, "Assertion failed.")?,
        ))
    }

    /// Throws `TypeError` unless the value has this type. The message calls the value `name`.
    fn expect_type(
        #[interp] interp: &mut Interp,
        val: &Value,
        expected_type: &str,
        #[default("value")] name: &str,
    ) -> Result<()> {
        let actual = super::std::r#type(interp, val)?;
        if actual.as_str() == Some(expected_type) {
            return Ok(());
        }
        let message = format!(
            "Expected {name} to be {expected_type}, got {}.",
            interp.display(&actual)?
        );
        Err(Error::new(Kind::Type, message))
    }

    /// Throws `ValueError` if the value is null. The message calls the value `name`.
    fn expect_not_null(val: &Value, #[default("value")] name: &str) -> Result<()> {
        if val.is_null() {
            return Err(Error::new(Kind::Value, format!("{name} must not be null.")));
        }
        Ok(())
    }
);

fn error_value(error_type: Value, message: Option<&Value>, default: &str) -> Table {
    let message = message.cloned().unwrap_or_else(|| default.into());
    Table::from_iter([("error", error_type), ("message", message)])
}

fn entry_or_text(interp: &mut Interp, error: &Value, key: &str) -> Result<Value> {
    match error.as_map().and_then(|map| map.field(key)) {
        Some(entry) => Ok(entry),
        None => crate::methods::any::to_string(interp, error, None),
    }
}

/// The text of an optional message.
pub fn text_or(interp: &mut Interp, message: Option<&Value>, default: &str) -> Result<String> {
    message.map_or_else(|| Ok(default.into()), |message| interp.display(message))
}

#[expect(non_snake_case, reason = "each is named after its error type")]
pub mod constructors {
    use super::{Table, Value, error_value, natives};

    /// A function for each type and its default message.
    macro_rules! constructors {
        ($($name:ident $default:literal,)*) => {
            natives!($(
                /// An error value of this type. The default message is:
                #[doc = $default]
                fn $name(msg: Option<&Value>) -> Table {
                    error_value(stringify!($name).into(), msg, $default)
                }
            )*);
        };
    }

    constructors! {
        ArgumentError "Invalid argument.",
        AssertionError "Assertion failed.",
        IndexError "Index out of bounds.",
        InvalidOperation "Invalid operation.",
        InvalidRange "Invalid range.",
        IOError "I/O error.",
        KeyError "Key not found.",
        NetworkError "Network error.",
        NotFoundError "Not found.",
        NotImplementedError "Not implemented.",
        OverflowError "Overflow.",
        ParseError "Parse error.",
        PermissionError "Permission denied.",
        TimeoutError "Operation timed out.",
        TypeError "Type error.",
        ValueError "Invalid value.",
    }
}
