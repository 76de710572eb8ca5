//! Text from outside: its encoding and its lines.

use kiwi_lang::{Result, Value, interrupt, limits};

/// UTF-8, or UTF-16 if a byte order mark says so. The mark is dropped, and a broken unit becomes U+FFFD.
pub fn text(bytes: &[u8]) -> Result<Value> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    limits::check_bytes(text.len())?;
    Ok((*text).into())
}

/// What follows the `\n`, `\r\n` or `\r` that the text starts with.
#[inline]
pub fn after_line_ending(text: &str) -> &str {
    text.strip_prefix("\r\n")
        .or(text.get(1..))
        .unwrap_or_default()
}

/// The lines of a string without their endings. A final ending adds no empty line.
pub fn lines(text: &Value) -> Result<Vec<Value>> {
    let (mut rest, mut lines) = (text.as_str().unwrap_or_default(), Vec::new());
    while !rest.is_empty() {
        let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        limits::check_items(lines.len() + 1)?;
        interrupt::check()?;
        lines.push(rest[..end].into());
        rest = after_line_ending(&rest[end..]);
    }
    Ok(lines)
}
