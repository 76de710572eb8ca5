//! The methods of strings. Sizes and indexes count characters.

use kiwi_lang::heap::meter;
use kiwi_lang::value::{Bytes, Date, Rest, Text};
use kiwi_lang::{Error, Kind, Result, Value, interrupt, limits, natives};
use memchr::memmem;

use super::any::is_between;
use super::number::check_base;
use crate::support::calendar;
use crate::support::errors::{bad_value, invalid, out_of_range, unreadable};
use crate::support::interruptible::{in_parts, in_steps, rewrite};
use crate::support::positions::{at_least_zero, from_either_end, or_minus_one, slice_range};

natives!(
    /// The number of characters.
    fn size(text: Text) -> usize {
        text.char_count()
    }

    /// The same as `size`.
    fn length(text: Text) -> usize {
        size(text)
    }

    /// The characters, as a list of strings.
    pub fn chars(text: Text) -> Result<Vec<Value>> {
        let mut characters = Vec::with_capacity(limits::check_items(text.char_count())?);
        in_parts(text.as_str(), |part| {
            characters.extend(part.chars().map(Value::from))
        })?;
        Ok(characters)
    }

    /// The same as `chars`.
    fn to_list(text: Text) -> Result<Vec<Value>> {
        chars(text)
    }

    /// The code point of the first character.
    #[inline_form(Scalar)]
    fn ord(text: &str) -> Result<i64> {
        let first = text
            .chars()
            .next()
            .ok_or_else(|| bad_value("an empty string has no `ord`"))?;
        Ok(u32::from(first).into())
    }

    /// The string in upper case, character for character.
    pub fn uppercase(text: Text) -> Result<Value> {
        change_case(text, str::make_ascii_uppercase, upper)
    }

    /// The string in lower case, character for character.
    pub fn lowercase(text: Text) -> Result<Value> {
        change_case(text, str::make_ascii_lowercase, lower)
    }

    /// The string without white space at either end.
    fn trim(text: &Value) -> Value {
        part_of(text, str::trim)
    }

    /// The string without white space at the start.
    fn ltrim(text: &Value) -> Value {
        part_of(text, str::trim_start)
    }

    /// The string without white space at the end.
    fn rtrim(text: &Value) -> Value {
        part_of(text, str::trim_end)
    }

    /// The string without one final line ending.
    fn chomp(text: &Value) -> Value {
        part_of(text, |text| {
            let text = text.strip_suffix('\n').unwrap_or(text);
            text.strip_suffix('\r').unwrap_or(text)
        })
    }

    /// Whether the string starts with `prefix`.
    fn begins_with(text: Text, prefix: &str) -> bool {
        text.as_str().starts_with(prefix)
    }

    /// Whether the string ends with `suffix`.
    fn ends_with(text: Text, suffix: &str) -> bool {
        text.as_str().ends_with(suffix)
    }

    /// Whether `part` occurs in the string.
    fn contains(text: Text, part: &str) -> bool {
        search(text.as_str(), part).is_some()
    }

    /// Where `part` first occurs, or -1.
    fn index(text: Text, part: &str) -> i64 {
        character_index(text, search(text.as_str(), part))
    }

    /// Where `part` last occurs, or -1.
    fn lastindex(text: Text, part: &str) -> i64 {
        let offset = match part.as_bytes() {
            &[byte] => memchr::memrchr(byte, text.as_str().as_bytes()),
            part => memmem::rfind(text.as_str().as_bytes(), part),
        };
        meter::charge_block(text.as_str().len() - offset.unwrap_or(0));
        character_index(text, offset)
    }

    /// How often `part` occurs, overlaps included.
    fn count(text: &str, part: &str) -> Result<usize> {
        let finder = match part.as_bytes() {
            [] => return Err(invalid("cannot count an empty string")),
            &[byte] => return Ok(memchr::memchr_iter(byte, text.as_bytes()).count()),
            part => memmem::Finder::new(part),
        };
        let (mut count, mut rest) = (0, text.as_bytes());
        while let Some(offset) = finder.find(rest) {
            interrupt::check()?;
            count += 1;
            rest = &rest[offset + 1..];
        }
        Ok(count)
    }

    /// The characters from `start` on: all of them, or at most `length`.
    fn substring<'a>(text: Text<'a>, start: i64, length: Option<i64>) -> Result<&'a str> {
        let length = length.unwrap_or(i64::MAX);
        if start < 0 || start > text.char_count() as i64 {
            return Err(out_of_range(start, text.char_count()));
        }
        if length < 0 {
            return Err(Error::new(
                Kind::Index,
                format!("a length cannot be {length}"),
            ));
        }
        Ok(text.slice(start as usize..at_least_zero(start.saturating_add(length))))
    }

    /// The characters from `start` up to `stop`, as a list.
    fn slice(text: Text, start: &Value, stop: &Value) -> Result<Vec<Value>> {
        chars(
            text.slice(slice_range(start, stop, text.char_count())?)
                .into(),
        )
    }

    /// The pieces between separators, empty ones included. An empty separator gives the characters.
    /// A positive `limit` is the most pieces to make.
    fn split(text: Text, separator: &str, #[default(-1)] limit: i64) -> Result<Vec<Value>> {
        meter::charge_bytes(text.as_str().len());
        if separator.is_empty() || text.char_count() == 0 {
            return chars(text);
        }
        let cuts = if limit > 0 {
            at_least_zero(limit - 1)
        } else {
            usize::MAX
        };
        pieces(text.as_str(), separator, cuts)
    }

    /// The pieces between newlines.
    fn lines(text: &str) -> Result<Vec<Value>> {
        pieces(text, "\n", usize::MAX)
    }

    /// The string with `new` for each occurrence of the plain text `old`.
    fn replace(#[interp] interp: &mut Interp, text: &str, old: &str, new: &str) -> Result<Value> {
        if old.is_empty() {
            return Err(bad_value("`replace` needs some text to search for"));
        }
        if (text.len() / old.len()).saturating_mul(new.len()) > limits::MAX_BYTES {
            let mut added = 0;
            for_each_piece(text, old, usize::MAX, |_| {
                added += new.len();
                limits::check_bytes(added).map(drop)
            })?;
        }
        interp.build_text(|_, out| {
            let last = for_each_piece(text, old, usize::MAX, |piece| {
                out.extend([piece, new]);
                Ok(())
            })?;
            out.push_str(last);
            Ok(())
        })
    }

    /// The characters in reverse order.
    pub fn reverse(text: Text) -> Result<String> {
        if text.is_ascii() {
            let reversed = text.as_str().bytes().rev().collect();
            return Ok(String::from_utf8(reversed).unwrap_or_default());
        }
        let mut out = String::with_capacity(text.as_str().len());
        let mut backwards = text.as_str().chars().rev();
        in_steps(text.char_count(), |step| {
            out.extend(backwards.by_ref().take(step.len()))
        })?;
        Ok(out)
    }

    /// The string without one character. A negative index counts from the end.
    fn remove_at(text: Text, index: i64) -> Result<String> {
        let index = from_either_end(index, text.char_count())?;
        Ok([text.slice(0..index), text.slice(index + 1..usize::MAX)].concat())
    }

    /// The string followed by the text of each value.
    fn concat(
        #[interp] interp: &mut Interp,
        text: Value,
        value: &Value,
        more: Rest,
    ) -> Result<Value> {
        interp.extend_text(text, |interp, out| {
            [value]
                .into_iter()
                .chain(more.0)
                .try_for_each(|value| interp.write_display(out, value))
        })
    }

    /// An empty string. Strings never change.
    fn clear(_text: &str) -> &'static str {
        ""
    }

    /// Whether the string sorts between the bounds, ends included. They may come in either order.
    fn between(text: &str, a: &str, b: &str) -> bool {
        is_between(text, a, b)
    }

    /// The integer that the string spells in `base`. Only `-` and digits are allowed.
    #[inline_form(Scalar)]
    pub fn to_integer(text: &str, #[default(10)] base: i64) -> Result<i64> {
        let (digits, radix) = (text.trim(), check_base(base)?);
        let number = i64::from_str_radix(digits, radix)
            .ok()
            .filter(|_| !digits.starts_with('+'));
        number.ok_or_else(|| unreadable(text, &format!("a 64-bit integer in base {base}")))
    }

    /// The float that the string spells. Commas may divide the whole part into groups of three digits.
    #[inline_form(Scalar)]
    pub fn to_float(text: &str) -> Result<f64> {
        parse_float(text.trim()).ok_or_else(|| unreadable(text, "a number"))
    }

    /// The string's UTF-8.
    fn to_bytes(text: &str) -> Value {
        Bytes::create(text.into())
    }

    /// The bytes that pairs of hex digits spell. Spaces and tabs are skipped.
    fn hex_bytes(text: &str) -> Result<Value> {
        super::bytes::from_hex(text, [b' ', b'\t'])
    }

    /// The date that the string spells, by `format` or in a common layout such as `2024-03-09 14:05`.
    /// Other text raises `ConversionError`.
    pub fn to_date(
        #[interp] interp: &mut Interp,
        text: &str,
        format: Option<&str>,
    ) -> Result<Date> {
        match format {
            Some(format) => calendar::parse_with(interp, text, format),
            None => calendar::parse(interp, text),
        }
    }
);

/// The result of a case change, unless it is several characters.
fn one_for_one(original: char, mut changed: impl ExactSizeIterator<Item = char>) -> char {
    if changed.len() == 1 {
        changed.next().unwrap_or(original)
    } else {
        original
    }
}

#[inline]
pub fn upper(character: char) -> char {
    if character.is_ascii() {
        return character.to_ascii_uppercase();
    }
    one_for_one(character, character.to_uppercase())
}

#[inline]
pub fn lower(character: char) -> char {
    if character.is_ascii() {
        return character.to_ascii_lowercase();
    }
    one_for_one(character, character.to_lowercase())
}

#[inline]
fn change_case(text: Text, ascii: impl Fn(&mut str), any: impl Fn(char) -> char) -> Result<Value> {
    meter::charge_bytes(text.as_str().len());
    // A word or a name needs no buffer on the heap.
    if let Some(bytes) = [0; 64]
        .get_mut(..text.as_str().len())
        .filter(|_| text.is_ascii())
    {
        bytes.copy_from_slice(text.as_str().as_bytes());
        let copy = str::from_utf8_mut(bytes).unwrap_or_default();
        ascii(copy);
        return Ok(Value::from(&*copy));
    }
    let changed = rewrite(text.as_str(), |out, part| {
        if text.is_ascii() {
            let start = out.len();
            out.push_str(part);
            ascii(&mut out[start..]);
        } else {
            out.extend(part.chars().map(&any));
        }
    });
    changed.map(Value::from)
}

/// What `cut` leaves of a string, which is the same value if that is all of it.
#[inline]
fn part_of(value: &Value, cut: impl Fn(&str) -> &str) -> Value {
    let text = value.as_str().unwrap_or_default();
    let part = cut(text);
    if part.len() == text.len() {
        value.clone()
    } else {
        part.into()
    }
}

/// The byte offset of the first occurrence.
#[inline]
fn search(text: &str, part: &str) -> Option<usize> {
    let found = match part.as_bytes() {
        &[byte] => memchr::memchr(byte, text.as_bytes()),
        part => memmem::find(text.as_bytes(), part),
    };
    meter::charge_block(found.unwrap_or(text.len()));
    found
}

fn character_index(text: Text, offset: Option<usize>) -> i64 {
    let characters = |offset| text.as_str()[..offset].chars().count();
    or_minus_one(if text.is_ascii() {
        offset
    } else {
        offset.map(characters)
    })
}

/// Visits the text before each of at most `cuts` separators, and gives what is left.
#[inline]
fn for_each_piece<'a>(
    text: &'a str,
    separator: &str,
    cuts: usize,
    mut visit: impl FnMut(&'a str) -> Result<()>,
) -> Result<&'a str> {
    let mut start = 0;
    let cut = |offset: usize| {
        let piece = &text[start..offset];
        start = offset + separator.len();
        interrupt::check()?;
        visit(piece)
    };
    match separator.as_bytes() {
        &[byte] => memchr::memchr_iter(byte, text.as_bytes())
            .take(cuts)
            .try_for_each(cut)?,
        bytes => memmem::find_iter(text.as_bytes(), bytes)
            .take(cuts)
            .try_for_each(cut)?,
    }
    Ok(&text[start..])
}

fn pieces(text: &str, separator: &str, cuts: usize) -> Result<Vec<Value>> {
    let mut pieces = Vec::new();
    let last = for_each_piece(text, separator, cuts, |piece| {
        pieces.push(piece.into());
        limits::check_items(pieces.len()).map(drop)
    })?;
    pieces.push(last.into());
    Ok(pieces)
}

pub fn parse_float(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_numeral = unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.');
    if !is_numeral && !matches!(unsigned, "NaN" | "Infinity") {
        return None;
    }
    text.parse().ok().or_else(|| {
        let end = unsigned.find(['.', 'e', 'E']).unwrap_or(unsigned.len());
        let (whole, rest) = unsigned.split_at(end);
        let is_grouped = has_thousands_separators(whole) && !rest.contains(',');
        is_grouped.then(|| text.replace(',', "").parse().ok())?
    })
}

/// A comma anywhere else, as in `12,5` or `0,125`, is probably a decimal comma.
fn has_thousands_separators(whole: &str) -> bool {
    let mut groups = whole.split(',');
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3)
}
