//! The methods of bytes.

use std::borrow::Cow;

use kiwi_lang::value::{Bytes, Given, Rest};
use kiwi_lang::{Kind, Result, Value, View, limits, natives};

use crate::support::errors::{bad_value, invalid, wrong_type};
use crate::support::interruptible::in_steps;
use crate::support::positions::{
    at_least_zero, existing, from_either_end, get_or, slice_range, swap_position,
};

natives!(
    /// The number of bytes.
    fn size(bytes: &Bytes) -> usize {
        bytes.len()
    }

    /// The same as `size`.
    fn length(bytes: &Bytes) -> usize {
        size(bytes)
    }

    /// The byte at `index`. Out of range, gives `fallback` or else raises `IndexError`.
    fn get(bytes: &Bytes, index: i64, fallback: Given) -> Result<Value> {
        get_or(index, size(bytes), fallback, |index| {
            bytes.get(index).map(Value::from)
        })
    }

    /// Whether the byte occurs.
    fn contains(bytes: &Bytes, value: i64) -> Result<bool> {
        Ok(memchr::memchr(byte(value)?, &bytes.data()).is_some())
    }

    /// How often the byte occurs.
    fn count(bytes: &Bytes, value: &Value) -> Result<usize> {
        Ok(memchr::memchr_iter(byte_argument(value)?, &bytes.data()).count())
    }

    /// Replaces one byte. Gives the bytes.
    fn set(bytes: &Bytes, index: i64, value: i64) -> Result<&Bytes> {
        let position = existing(index, size(bytes))?;
        bytes.data_mut()[position] = byte(value)?;
        Ok(bytes)
    }

    /// Adds a byte at the end. Gives the bytes.
    fn push<'a>(bytes: &'a Bytes, value: &Value) -> Result<&'a Bytes> {
        let value = byte_argument(value)?;
        limits::check_bytes(size(bytes) + 1)?;
        bytes.data_mut().push(value);
        Ok(bytes)
    }

    /// The same as `push`.
    fn append<'a>(bytes: &'a Bytes, value: &Value) -> Result<&'a Bytes> {
        push(bytes, value)
    }

    /// Exchanges two bytes. Gives the bytes.
    fn swap<'a>(bytes: &'a Bytes, i: &Value, j: &Value) -> Result<&'a Bytes> {
        let (i, j) = (
            swap_position(i, size(bytes))?,
            swap_position(j, size(bytes))?,
        );
        bytes.data_mut().swap(i, j);
        Ok(bytes)
    }

    /// Removes every byte. Gives the bytes.
    fn clear(bytes: &Bytes) -> &Bytes {
        bytes.data_mut().clear();
        bytes
    }

    /// Removes and gives the last byte, or null.
    fn pop(bytes: &Bytes) -> Option<u8> {
        bytes.data_mut().pop()
    }

    /// New bytes in reverse order.
    fn reverse(bytes: &Bytes) -> Value {
        Bytes::create(bytes.data().iter().rev().copied().collect())
    }

    /// New bytes without the one at `index`. A negative index counts from the end.
    fn remove_at(bytes: &Bytes, index: i64) -> Result<Value> {
        let (position, data) = (from_either_end(index, size(bytes))?, bytes.data());
        Ok(Bytes::create(
            [&data[..position], &data[position + 1..]].concat(),
        ))
    }

    /// New bytes: these, and then each of the others.
    fn concat(bytes: &Bytes, other: &Value, more: Rest) -> Result<Value> {
        let mut joined = bytes.data().clone();
        for other in [other].into_iter().chain(more.0) {
            let other = other.as_bytes().ok_or_else(|| {
                wrong_type("only bytes can be joined to bytes", other)
                    .with_kind(Kind::InvalidOperation)
            })?;
            limits::check_bytes(joined.len() + size(other))?;
            joined.extend_from_slice(&other.data());
        }
        Ok(Bytes::create(joined))
    }

    /// The bytes from `start` up to `stop`, as a list of integers.
    fn slice(bytes: &Bytes, start: &Value, stop: &Value) -> Result<Value> {
        integers(&bytes.data()[slice_range(start, stop, size(bytes))?])
    }

    /// The bytes as a list of integers.
    fn to_list(bytes: &Bytes) -> Result<Value> {
        integers(&bytes.data())
    }

    /// A copy.
    fn to_bytes(bytes: &Bytes) -> Value {
        Bytes::create(bytes.data().clone())
    }

    /// The bytes in hex, each padded with zeros to `width`.
    fn to_hex(bytes: &Bytes, #[default(2)] width: i64) -> Result<String> {
        hex_text(&bytes.data(), width)
    }
);

#[inline]
pub fn byte(number: i64) -> Result<u8> {
    u8::try_from(number).map_err(|_| invalid(format!("a byte must be from 0 to 255, not {number}")))
}

#[inline]
fn byte_argument(value: &Value) -> Result<u8> {
    byte(
        value
            .as_int()
            .ok_or_else(|| wrong_type("a byte must be an integer", value).with_kind(Kind::Type))?,
    )
}

/// The contents of bytes, or of a list of byte values.
pub fn bytes_of(value: &Value) -> Result<Vec<u8>> {
    let read = |item| byte_argument(item).map_err(|error| error.with_kind(Kind::InvalidOperation));
    match value.view() {
        View::Bytes(bytes) => Ok(bytes.data().clone()),
        View::List(list) => list.items().iter().map(read).collect(),
        _ => Err(wrong_type(
            "bytes or a list of byte values is needed",
            value,
        )),
    }
}

fn integers(data: &[u8]) -> Result<Value> {
    let mut numbers = Vec::with_capacity(limits::check_items(data.len())?);
    in_steps(data.len(), |step| {
        numbers.extend(data[step].iter().copied().map(Value::from))
    })?;
    Ok(numbers.into())
}

pub fn hex_text(data: &[u8], width: i64) -> Result<String> {
    if width < 2 || data.is_empty() {
        return Err(invalid(
            "`to_hex` needs at least one byte, and a width of 2 or more",
        ));
    }
    let width = at_least_zero(width);
    let length = limits::check_bytes(width.saturating_mul(data.len()))?;
    if width == 2 {
        return Ok(const_hex::encode(data));
    }
    let mut text = vec![b'0'; length];
    in_steps(data.len(), |step| {
        let fields = text[step.start * width..].chunks_exact_mut(width);
        for (field, byte) in fields.zip(&data[step]) {
            field[width - 2..].copy_from_slice(&hex_digits(*byte));
        }
    })?;
    Ok(String::from_utf8(text).unwrap_or_default())
}

/// The bytes that pairs of hex digits spell, among which two ASCII characters are skipped.
pub fn from_hex(text: &str, [first, second]: [u8; 2]) -> Result<Value> {
    let mut digits = Cow::Borrowed(text.as_bytes());
    if memchr::memchr2(first, second, &digits).is_some() {
        digits
            .to_mut()
            .retain(|&byte| byte != first && byte != second);
    }
    // The crate would take a leading `0x`.
    if matches!(*digits, [b'0', b'x' | b'X', ..]) {
        return Err(bad_value("the text is not hex: it starts with `0x`"));
    }
    let decoded = const_hex::decode(digits);
    decoded
        .map(Bytes::create)
        .map_err(|cause| bad_value(format!("the text is not hex: {cause}")))
}

#[inline]
pub fn hex_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)])
}
