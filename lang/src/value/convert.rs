//! Between values and the Rust types that natives take and give.

use std::fmt::Write;

use super::{Bytes, Date, List, Map, Native, Object, Presence, Table, Text, Value};
use crate::error::Result;
use crate::heap::{Scalar, meter};
use crate::limits;

/// A type that a native's parameter may have. A `&str` is charged as read through, and a [`Text`]
/// is not.
pub trait FromArgument<'a>: Sized {
    /// What it takes, as help and messages call it.
    const TYPE: &'static str;
    const PRESENCE: Presence = Presence::Required;

    fn from_value(value: &'a Value) -> Option<Self>;

    /// From the arguments at its position and after. A missing one counts as null.
    #[inline]
    fn from_arguments(arguments: &'a [Value]) -> Option<Self> {
        const NULL: &Value = &Value::NULL;
        Self::from_value(arguments.first().unwrap_or(NULL))
    }
}

/// A parameter that must be a function.
#[derive(Clone, Copy)]
pub struct Function<'a>(pub &'a Value);

/// An optional parameter for which null is a value like any other.
pub struct Given<'a>(pub Option<&'a Value>);

/// All the remaining arguments.
pub struct Rest<'a>(pub &'a [Value]);

macro_rules! argument_types {
    ($($type:ty, $name:literal, $convert:expr;)*) => {$(
        impl<'a> FromArgument<'a> for $type {
            const TYPE: &'static str = $name;

            #[inline]
            fn from_value(value: &'a Value) -> Option<Self> {
                let convert: fn(&'a Value) -> Option<Self> = $convert;
                convert(value)
            }
        }
    )*};
}

argument_types! {
    &'a Value, "any", Some;
    Value, "any", |value| Some(value.clone());
    bool, "any", |value| Some(value.is_truthy());
    i64, "integer", Value::as_int;
    f64, "number", Value::as_number;
    &'a str, "string", |value| value.as_str().inspect(|text| meter::charge_bytes(text.len()));
    Text<'a>, "string", Value::as_text;
    Date, "date", Value::as_date;
    &'a List, "list", Value::as_list;
    &'a Map, "hashmap", Value::as_map;
    &'a Bytes, "bytes", Value::as_bytes;
    &'a Object, "object", Value::as_object;
    Function<'a>, "lambda", |value| value.is_function().then_some(Function(value));
}

/// None when the argument is missing or null.
impl<'a, T: FromArgument<'a>> FromArgument<'a> for Option<T> {
    const TYPE: &'static str = T::TYPE;
    const PRESENCE: Presence = Presence::Optional;

    #[inline]
    fn from_value(value: &'a Value) -> Option<Self> {
        if value.is_null() {
            return Some(None);
        }
        T::from_value(value).map(Some)
    }
}

impl<'a> FromArgument<'a> for Given<'a> {
    const TYPE: &'static str = "any";
    const PRESENCE: Presence = Presence::Optional;

    fn from_value(value: &'a Value) -> Option<Self> {
        Some(Given(Some(value)))
    }

    #[inline]
    fn from_arguments(arguments: &'a [Value]) -> Option<Self> {
        Some(Given(arguments.first()))
    }
}

impl<'a> FromArgument<'a> for Rest<'a> {
    const TYPE: &'static str = "any";
    const PRESENCE: Presence = Presence::Rest;

    fn from_value(value: &'a Value) -> Option<Self> {
        Some(Rest(std::slice::from_ref(value)))
    }

    #[inline]
    fn from_arguments(arguments: &'a [Value]) -> Option<Self> {
        Some(Rest(arguments))
    }
}

macro_rules! conversions {
    ($($type:ty, $convert:expr;)*) => {$(
        impl From<$type> for Value {
            #[inline]
            fn from(source: $type) -> Value {
                let convert: fn($type) -> Value = $convert;
                convert(source)
            }
        }
    )*};
}

conversions! {
    (), |()| Value::NULL;
    bool, |truth| Scalar::bool(truth).to_value();
    i64, |number| Scalar::int(number).to_value();
    i32, |number| Scalar::int(number.into()).to_value();
    u8, |number| Scalar::int(number.into()).to_value();
    usize, |number| Scalar::int(number as i64).to_value();
    f64, |number| Scalar::float(number).to_value();
    String, |text| text.as_str().into();
    &Value, Value::clone;
    &List, List::to_value;
    &Map, Map::to_value;
    &Bytes, Bytes::to_value;
    &Object, Object::to_value;
    &'static Native, |native| Scalar::native(native).to_value();
}

/// Null for None.
impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(source: Option<T>) -> Value {
        source.map_or(Value::NULL, Into::into)
    }
}

/// A type that a native may return.
pub trait IntoResult {
    fn into_result(self) -> Result<Value>;
}

macro_rules! result_types {
    ($($type:ty),*) => {$(
        impl IntoResult for $type {
            #[inline]
            fn into_result(self) -> Result<Value> {
                Ok(self.into())
            }
        }
    )*};
}

result_types!(
    (),
    bool,
    i64,
    i32,
    u8,
    usize,
    f64,
    char,
    &str,
    Date,
    Table,
    Value,
    &Value,
    &List,
    &Map,
    &Bytes,
    &Object
);

impl IntoResult for String {
    #[inline]
    fn into_result(self) -> Result<Value> {
        limits::check_bytes(self.len())?;
        Ok(self.into())
    }
}

impl IntoResult for Vec<Value> {
    #[inline]
    fn into_result(self) -> Result<Value> {
        limits::check_items(self.len())?;
        Ok(self.into())
    }
}

impl<T: IntoResult> IntoResult for Option<T> {
    #[inline]
    fn into_result(self) -> Result<Value> {
        self.map_or(Ok(Value::NULL), T::into_result)
    }
}

impl<T: IntoResult> IntoResult for Result<T> {
    #[inline]
    fn into_result(self) -> Result<Value> {
        self?.into_result()
    }
}

/// Appends a float: the fewest digits that read back the same, with an exponent only when it is far
/// from 1.
pub fn write_float(out: &mut String, number: f64) {
    if number.is_nan() {
        return out.push_str("NaN");
    }
    if number.is_sign_negative() {
        out.push('-');
    }
    let magnitude = number.abs();
    if magnitude.is_infinite() {
        return out.push_str("Infinity");
    }
    // Unlike the standard library, it breaks a tie towards the even digit.
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format_finite(magnitude);
    if magnitude == 0.0 || (1e-4..1e16).contains(&magnitude) {
        return out.push_str(shortest.strip_suffix(".0").unwrap_or(shortest));
    }
    if (1e16..1e17).contains(&magnitude) {
        return out.push_str(&magnitude.to_string());
    }
    if let Some(digits) = shortest.strip_prefix("0.0000") {
        let (first, rest) = digits.split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        return out.push_str(&format!("{first}{point}{rest}E-05"));
    }
    let (digits, exponent) = shortest.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    let _ = write!(out, "{digits}E{exponent:+03}");
}
