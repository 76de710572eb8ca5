//! The methods that every value has.

use bstr::ByteSlice;
use kiwi_lang::value::{Given, Object};
use kiwi_lang::{Result, Value, View, natives};

use super::number;
use crate::support::errors::{invalid, wrong_type};
use crate::support::{calendar, outline};

natives!(
    /// The name of the value's type. An object gives the name of its struct.
    fn r#type(value: &Value) -> &str {
        value.type_name()
    }

    /// Whether the value has this type. An object takes a struct or its name, and counts its bases too.
    fn is_a(value: &Value, name: &Value) -> Result<bool> {
        let name = match name.view() {
            View::Str(name) => name,
            View::Class(class) => class.name(),
            _ => return Err(wrong_type("`is_a` needs a type name or a struct", name)),
        };
        Ok(match value.view() {
            View::Object(object) => object.class().lineage().any(|class| class.name() == name),
            View::Null => matches!(name, "null" | "none"),
            _ => value.type_name() == name,
        })
    }

    /// Whether `if` would take the value as true.
    fn truthy(value: &Value) -> bool {
        value.is_truthy()
    }

    /// A copy. Lists, hashmaps and bytes are copied all the way down, and so are an object's fields.
    fn clone(value: &Value) -> Result<Value> {
        value.as_object().map_or_else(|| value.copy(), clone_object)
    }

    /// Whether the value is empty, zero, false or null.
    /// With a fallback, gives that for an empty value, and else the value itself.
    #[inline_form(Scalar)]
    fn empty(value: &Value, fallback: Given) -> Result<Value> {
        if matches!(
            value.view(),
            View::Date(_) | View::Object(_) | View::Function | View::Generator
        ) {
            return Err(invalid(format!(
                "`empty` has no meaning for {}",
                value.describe()
            )));
        }
        Ok(match fallback.0 {
            None => (!value.is_truthy()).into(),
            Some(_) if value.is_truthy() => value.clone(),
            Some(fallback) => fallback.clone(),
        })
    }

    /// The text that `print` shows. Bytes are decoded as UTF-8.
    /// A number's format is `b`, `o`, `x`, `X`, or `f` and a count of decimals, as in `f2`.
    /// A date's is a pattern such as `yyyy-MM-dd HH:mm:ss.fff`.
    pub fn to_string(
        #[interp] interp: &mut Interp,
        value: &Value,
        format: Option<&str>,
    ) -> Result<Value> {
        match (value.view(), format.map_or("", str::trim)) {
            (View::Bytes(bytes), "") => Ok((*bytes.data().to_str_lossy()).into()),
            (_, "") => interp.to_text(value),
            (View::Int(_) | View::Float(_), format) => Ok(number::format(value, format)?.into()),
            (View::Date(date), format) => Ok(calendar::format(date, format)?.into()),
            _ => Err(invalid(format!(
                "only numbers and dates take a format, not {}",
                value.describe()
            ))),
        }
    }

    /// The value as indented text, with one element on each line.
    fn pretty(#[interp] interp: &mut Interp, value: &Value) -> Result<Value> {
        outline::text(interp, value, super::pretty::NOTATION)
    }

    /// The first element of a list or bytes. Gives `fallback` if there is none, as for any other value.
    fn first(value: &Value, fallback: Option<&Value>) -> Option<Value> {
        let found = match value.view() {
            View::List(list) => list.get(0),
            View::Bytes(bytes) => bytes.get(0).map(Value::from),
            _ => None,
        };
        found.or_else(|| fallback.cloned())
    }

    /// The last element of a list or bytes. Gives `fallback` if there is none, as for any other value.
    #[inline_form(Last)]
    fn last(value: &Value, fallback: Option<&Value>) -> Option<Value> {
        let found = match value.view() {
            View::List(list) => list.get(list.len().wrapping_sub(1)),
            View::Bytes(bytes) => bytes.get(bytes.len().wrapping_sub(1)).map(Value::from),
            _ => None,
        };
        found.or_else(|| fallback.cloned())
    }
);

fn clone_object(object: &Object) -> Result<Value> {
    let copies: Result<_> = object.items().iter().map(Value::copy).collect();
    Ok(object.refilled(copies?))
}

/// Whether a value lies between two bounds, which may come in either order.
pub fn is_between<T: PartialOrd>(value: T, a: T, b: T) -> bool {
    (a <= value && value <= b) || (b <= value && value <= a)
}
