//! The display form: what `print`, interpolation and string `+` show.

use std::fmt::Write;

use super::{Date, Depth, Value, View};
use crate::error::Result;
use crate::eval::Interp;
use crate::limits;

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
    if magnitude == 0.0 || (1e-4..1e15).contains(&magnitude) {
        let mut buffer = zmij::Buffer::new();
        let plain = buffer.format_finite(magnitude);
        return out.push_str(plain.strip_suffix(".0").unwrap_or(plain));
    }
    if (1e15..1e17).contains(&magnitude) {
        return out.push_str(&magnitude.to_string());
    }
    let scientific = format!("{magnitude:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    let _ = write!(out, "{digits}E{exponent:+03}");
}

fn write_date(out: &mut String, date: Date) {
    let _ = write!(out, "{}", date.to_civil().strftime("%m/%d/%Y %H:%M:%S"));
}

#[inline]
fn write_integer(out: &mut String, number: i64) {
    out.push_str(itoa::Buffer::new().format(number));
}

impl Interp {
    pub fn display(&mut self, value: &Value) -> Result<String> {
        let mut out = String::new();
        self.write_display(&mut out, value)?;
        Ok(out)
    }

    /// The display form as a string value.
    #[inline]
    pub fn to_text(&mut self, value: &Value) -> Result<Value> {
        if value.is_string() {
            return Ok(value.clone());
        }
        if let Some(number) = value.as_int() {
            return Ok(itoa::Buffer::new().format(number).into());
        }
        self.build_text(|interp, out| interp.write_display(out, value))
    }

    /// Makes a string value in a buffer that is reused, so that it takes one allocation.
    #[inline]
    pub fn build_text(
        &mut self,
        write: impl FnOnce(&mut Interp, &mut String) -> Result<()>,
    ) -> Result<Value> {
        self.with_buffer(|interp, out| {
            write(interp, out)?;
            limits::check_bytes(out.len())?;
            Ok(out.as_str().into())
        })
    }

    /// Appends the display form. This may run an object's `to_string`.
    #[inline]
    pub fn write_display(&mut self, out: &mut String, value: &Value) -> Result<()> {
        if let Some(number) = value.as_int() {
            write_integer(out, number);
        } else if let Some(text) = value.as_str() {
            limits::check_bytes(out.len() + text.len())?;
            out.push_str(text);
        } else {
            self.write_at(out, value, Depth::default())?;
        }
        Ok(())
    }

    fn write_at(&mut self, out: &mut String, value: &Value, depth: Depth) -> Result<()> {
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
                    self.write_part(out, &item, item.is_string(), depth)?;
                }
                out.push(']');
            }
            View::Map(map) => {
                let depth = depth.enter(value)?;
                let is_quoted = |part: &Value| part.is_string() || part.as_date().is_some();
                out.push('{');
                for (index, (key, item)) in map.iter().enumerate() {
                    out.push_str(if index > 0 { ", " } else { "" });
                    self.write_part(out, &key, is_quoted(&key), depth)?;
                    out.push_str(": ");
                    self.write_part(out, &item, is_quoted(&item), depth)?;
                }
                out.push('}');
            }
            View::Object(object) => match self.custom_text(object)? {
                Some(shown) => self.write_at(out, &shown, depth.enter(value)?)?,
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
        &mut self,
        out: &mut String,
        part: &Value,
        quoted: bool,
        depth: Depth,
    ) -> Result<()> {
        let quote = if quoted { "\"" } else { "" };
        out.push_str(quote);
        self.write_at(out, part, depth)?;
        out.push_str(quote);
        Ok(())
    }
}

impl Value {
    /// A few words that name the value in an error message, such as `the string "abc"`. Runs no
    /// Kiwi code.
    pub fn describe(&self) -> String {
        const SHOWN_CHARS: usize = 40;
        match self.view() {
            View::Null => "null".into(),
            View::Bool(truth) => format!("the boolean {truth}"),
            View::Int(number) => format!("the integer {number}"),
            View::Float(number) => {
                let mut out = String::from("the float ");
                write_float(&mut out, number);
                out
            }
            View::Str(text) => {
                let shown: String = text.chars().take(SHOWN_CHARS).collect();
                let more = if shown.len() < text.len() { "…" } else { "" };
                format!("the string {shown:?}{more}")
            }
            View::Bytes(_) => "bytes".into(),
            View::Object(object) => format!("an object of `{}`", object.class().name()),
            View::Class(class) => format!("the {} `{}`", self.kind().name(), class.name()),
            View::Package(package) => format!("the package `{}`", package.name),
            _ => format!("a {}", self.kind().name()),
        }
    }
}
