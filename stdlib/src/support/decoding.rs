//! Text from outside: its encoding and its lines.

use kiwi_lang::heap::StringBuilder;
use kiwi_lang::{Result, Value, interrupt, limits};

/// UTF-8, or UTF-16 if a byte order mark says so. The mark is dropped, and a broken unit becomes U+FFFD.
pub fn text(bytes: &[u8]) -> Result<Value> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    limits::check_bytes(text.len())?;
    Ok((*text).into())
}

/// Decodes as `text` does, but piece by piece, so that a long file is never in memory twice. `read`
/// gives the next piece, which is empty at the end. `size` is the number of bytes to expect.
pub fn text_in_pieces(
    size: usize,
    mut read: impl FnMut(&mut Vec<u8>) -> Result<()>,
) -> Result<Value> {
    let (mut decoder, mut bytes, mut piece) =
        (encoding_rs::UTF_8.new_decoder(), Vec::new(), String::new());
    read(&mut bytes)?;
    let is_wide =
        encoding_rs::Encoding::for_bom(&bytes).is_some_and(|(_, mark_size)| mark_size == 2);
    let mut text = StringBuilder::with_capacity(if is_wide { size / 2 } else { size })?;
    loop {
        interrupt::check()?;
        piece.clear();
        piece.reserve(
            decoder
                .max_utf8_buffer_length(bytes.len())
                .unwrap_or_default(),
        );
        // With that much room, it takes the whole piece.
        let _ = decoder.decode_to_string(&bytes, &mut piece, bytes.is_empty());
        text.push(&piece)?;
        if bytes.is_empty() {
            return Ok(text.finish());
        }
        bytes.clear();
        read(&mut bytes)?;
    }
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
