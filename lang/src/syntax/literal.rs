//! The values that literal tokens stand for.

use std::borrow::Cow;

/// None if it does not fit in 64 bits.
pub fn integer(text: &str) -> Option<i64> {
    let radix = match text.as_bytes().get(1) {
        Some(b'x' | b'X') => 16,
        Some(b'o' | b'O') => 8,
        Some(b'b' | b'B') => 2,
        _ => return text.parse().ok(),
    };
    u64::from_str_radix(&text[2..], radix)
        .ok()
        .map(u64::cast_signed)
}

/// A run of text from a string, with its escapes resolved.
pub fn text(raw: &str, double_quoted: bool) -> Cow<'_, str> {
    if !raw.contains('\\') {
        return raw.into();
    }
    if !double_quoted {
        return raw.replace("\\${", "${").into();
    }
    let mut text = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some((plain, after)) = rest.split_once('\\') {
        let (character, length) = escape(after).unwrap_or(('\\', 0));
        text.push_str(plain);
        text.push(character);
        rest = &after[length..];
    }
    (text + rest).into()
}

/// The character that the text after a backslash stands for, and how much of the text that takes.
fn escape(after: &str) -> Option<(char, usize)> {
    let character = match after.as_bytes() {
        [b'n', ..] => '\n',
        [b'r', ..] => '\r',
        [b't', ..] => '\t',
        [b'b', ..] => '\u{8}',
        [b'f', ..] => '\u{c}',
        [b'\\', ..] => '\\',
        [b'"', ..] => '"',
        [b'$', b'{', ..] => '$',
        [b'u', ..] => return utf16_escape(after),
        [b'U', ..] => return Some((code_point(hex(after.get(1..9)?)?), 9)),
        _ => return None,
    };
    Some((character, 1))
}

fn utf16_escape(after: &str) -> Option<(char, usize)> {
    let first = hex(after.get(1..5)?)?;
    let second = after[5..]
        .strip_prefix("\\u")
        .and_then(|rest| hex(rest.get(..4)?));
    if let (0xD800..0xDC00, Some(second @ 0xDC00..0xE000)) = (first, second) {
        return Some((
            code_point(0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00)),
            11,
        ));
    }
    Some((code_point(first), 5))
}

fn code_point(number: u32) -> char {
    char::from_u32(number).unwrap_or(char::REPLACEMENT_CHARACTER)
}

fn hex(digits: &str) -> Option<u32> {
    digits
        .chars()
        .try_fold(0, |number, digit| Some(number * 16 + digit.to_digit(16)?))
}

/// The contents of a whole `b"..."` token, or what is wrong with them.
pub fn bytes(token: &str) -> Result<Vec<u8>, String> {
    let raw = &token[2..token.len() - 1];
    if let Some(character) = raw.chars().find(|character| !character.is_ascii()) {
        return Err(format!(
            "a bytes literal holds only ASCII, and `{character}` is not"
        ));
    }
    let mut bytes = Vec::with_capacity(raw.len());
    let mut rest = raw;
    while !rest.is_empty() {
        let (byte, length) = match rest.as_bytes() {
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'x', ..] => match rest.get(2..4).and_then(hex) {
                Some(byte) => (byte as u8, 4),
                None => return Err("`\\x` in a bytes literal needs two hex digits".into()),
            },
            [b'\\', escaped, ..] => (*escaped, 2),
            plain => (plain[0], 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    Ok(bytes)
}
