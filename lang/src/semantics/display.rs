//! The display form: what `print`, interpolation and string `+` show.

use std::fmt::Write;

use crate::error::Result;
use crate::heap::{meter, push_text};
use crate::limits;
use crate::value::{Date, Depth, Object, Value, View, write_float};

/// Gives what an object's own `to_string` gives, if it has one.
type CustomText<'a> = dyn FnMut(&Object) -> Result<Option<Value>> + 'a;

/// Appends the display form.
#[inline]
pub(crate) fn write(out: &mut String, value: &Value, custom: &mut CustomText) -> Result<()> {
    if let Some(number) = value.as_int() {
        write_integer(out, number);
    } else if let Some(text) = value.as_str() {
        limits::check_bytes(out.len() + text.len())?;
        push_text(out, text);
    } else {
        meter::charge_steps(10);
        write_at(out, value, custom, Depth::default())?;
    }
    Ok(())
}

fn write_date(out: &mut String, date: Date) {
    let _ = write!(out, "{}", date.to_civil().strftime("%m/%d/%Y %H:%M:%S"));
}

#[inline]
fn write_integer(out: &mut String, number: i64) {
    push_text(out, itoa::Buffer::new().format(number));
}

fn write_at(out: &mut String, value: &Value, custom: &mut CustomText, depth: Depth) -> Result<()> {
    limits::check_bytes(out.len())?;
    match value.view() {
        View::Null => out.push_str("null"),
        View::Bool(truth) => out.push_str(if truth { "true" } else { "false" }),
        View::Int(number) => write_integer(out, number),
        View::Float(number) => write_float(out, number),
        View::Str(text) => out.push_str(text),
        View::Date(date) => write_date(out, date),
        View::Bytes(bytes) => {
            let _ = write!(out, "{:?}", bytes.data());
        }
        View::List(list) => {
            let depth = depth.enter(value)?;
            out.push('[');
            for (index, item) in list.iter().enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                write_part(out, custom, &item, item.is_string(), depth)?;
            }
            out.push(']');
        }
        View::Map(map) => {
            let depth = depth.enter(value)?;
            let is_quoted = |part: &Value| part.is_string() || part.as_date().is_some();
            out.push('{');
            for (index, (key, item)) in map.iter().enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                write_part(out, custom, &key, is_quoted(&key), depth)?;
                out.push_str(": ");
                write_part(out, custom, &item, is_quoted(&item), depth)?;
            }
            out.push('}');
        }
        View::Object(object) => match custom(object)? {
            Some(shown) => write_at(out, &shown, custom, depth.enter(value)?)?,
            None => {
                let name = object.class().name();
                let _ = write!(out, "<struct(name={name}, identifier={name}>");
            }
        },
        View::Function => {
            let name = value.signature().and_then(|signature| signature.name);
            let name = name.as_deref().unwrap_or("lambda");
            let _ = write!(out, "<lambda(identifier={name})>");
        }
        View::Class(_) | View::Package(_) | View::Generator | View::Opaque(_) => {}
    }
    Ok(())
}

fn write_part(
    out: &mut String,
    custom: &mut CustomText,
    part: &Value,
    quoted: bool,
    depth: Depth,
) -> Result<()> {
    let quote = if quoted { "\"" } else { "" };
    out.push_str(quote);
    write_at(out, part, custom, depth)?;
    out.push_str(quote);
    Ok(())
}
