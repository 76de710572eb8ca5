//! The `string` package: layout, case and tests.

use std::iter::repeat_n;

use kiwi_lang::value::{List, Text};
use kiwi_lang::{Interp, Kind, Result, Value, View, limits, natives};

use crate::methods::string::{lower, lowercase, reverse, upper, uppercase};
use crate::support::errors::wrong_type;
use crate::support::positions::at_least_zero;

const MINOR_WORDS: [&str; 14] = [
    "a", "an", "and", "but", "by", "for", "in", "nor", "of", "on", "or", "the", "to", "with",
];

natives!(
    /// The text with padding before it, to `_size` characters.
    fn padstart(
        #[interp] interp: &mut Interp,
        _input: &Value,
        _size: f64,
        #[default(" ")] _padding: &str,
    ) -> Result<Value> {
        pad(interp, _input, _size, _padding, |spare| spare)
    }

    /// The text with padding after it, to `_size` characters.
    fn padend(
        #[interp] interp: &mut Interp,
        _input: &Value,
        _size: f64,
        #[default(" ")] _padding: &str,
    ) -> Result<Value> {
        pad(interp, _input, _size, _padding, |_| 0)
    }

    /// The text in the middle of `_width` characters. An odd spare one goes to the right.
    fn center(
        #[interp] interp: &mut Interp,
        _input: &Value,
        _width: f64,
        #[default(" ")] _padding: &str,
    ) -> Result<Value> {
        pad(interp, _input, _width, _padding, |spare| spare / 2)
    }

    /// The string with its first character in upper case and the rest in lower case.
    fn capitalize(_input: &str) -> String {
        let mut out = String::with_capacity(_input.len());
        push_capitalized(&mut out, _input);
        out
    }

    /// The words capitalized and joined by single spaces.
    fn titleize(_input: &str) -> String {
        title(_input, |_| false)
    }

    /// Like `titleize`, but later words that are in the list go in lower case.
    /// Without a list, those are the short English articles, conjunctions and prepositions.
    fn smart_titleize(s: &str, keep_lowercase: Option<&List>) -> String {
        let is_same = |word: &str, listed: &str| word.chars().map(lower).eq(listed.chars());
        title(s, |word| match keep_lowercase {
            Some(list) => list
                .items()
                .iter()
                .filter_map(Value::as_str)
                .any(|listed| is_same(word, listed)),
            None => MINOR_WORDS.iter().any(|listed| is_same(word, listed)),
        })
    }

    /// The text in upper case.
    fn to_upper(#[interp] interp: &mut Interp, _input: &Value) -> Result<Value> {
        with_text(interp, _input, uppercase)
    }

    /// The text in lower case.
    fn to_lower(#[interp] interp: &mut Interp, _input: &Value) -> Result<Value> {
        with_text(interp, _input, lowercase)
    }

    /// Whether every character is an ASCII digit.
    fn is_numeric(#[interp] interp: &mut Interp, _input: &Value) -> Result<bool> {
        every(interp, _input, |character| character.is_ascii_digit())
    }

    /// Whether every character is an ASCII letter.
    fn is_alpha(#[interp] interp: &mut Interp, _input: &Value) -> Result<bool> {
        every(interp, _input, |character| character.is_ascii_alphabetic())
    }

    /// Whether every character is an ASCII letter or digit.
    fn is_alphanumeric(#[interp] interp: &mut Interp, _input: &Value) -> Result<bool> {
        every(interp, _input, |character| {
            character.is_ascii_alphanumeric()
        })
    }

    /// Whether upper case would change nothing.
    fn is_upper(#[interp] interp: &mut Interp, _input: &Value) -> Result<bool> {
        every(interp, _input, |character| upper(character) == character)
    }

    /// Whether lower case would change nothing.
    fn is_lower(#[interp] interp: &mut Interp, _input: &Value) -> Result<bool> {
        every(interp, _input, |character| lower(character) == character)
    }

    /// Whether the string contains one of a list of strings, or one of a string's characters.
    fn contains_any(str: &str, matches: Option<&Value>) -> Result<bool> {
        let Some(matches) = matches else {
            return Ok(false);
        };
        match matches.view() {
            View::Str(characters) => {
                Ok(characters.chars().any(|character| str.contains(character)))
            }
            View::List(parts) => Ok(parts
                .items()
                .iter()
                .filter_map(Value::as_str)
                .any(|part| str.contains(part))),
            _ => Err(
                wrong_type("`contains_any` needs a list or a string", matches)
                    .with_kind(Kind::Kiwi),
            ),
        }
    }

    /// The text with each character repeated `_count` times.
    fn echo(#[interp] interp: &mut Interp, _input: &Value, _count: i64) -> Result<String> {
        let (text, count) = (interp.display(_input)?, at_least_zero(_count));
        limits::check_bytes(text.len().saturating_mul(count))?;
        Ok(text
            .chars()
            .flat_map(|character| repeat_n(character, count))
            .collect())
    }

    /// The text, the delimiter, and the text reversed.
    fn mirror(
        #[interp] interp: &mut Interp,
        _input: &Value,
        #[default("")] _delimiter: &str,
    ) -> Result<String> {
        with_text(interp, _input, |text| {
            [text.as_str(), _delimiter, &reverse(text)].concat()
        })
    }

    /// Characters from each text in turn, and then the rest of the longer.
    fn interweave(
        #[interp] interp: &mut Interp,
        _input1: &Value,
        _input2: &Value,
    ) -> Result<String> {
        let (first, second) = (interp.display(_input1)?, interp.display(_input2)?);
        let mut out = String::with_capacity(limits::check_bytes(first.len() + second.len())?);
        let mut others = second.chars();
        for character in first.chars() {
            out.push(character);
            out.extend(others.next());
        }
        Ok(out + others.as_str())
    }

    /// The characters in random order.
    fn shuffle(#[interp] interp: &mut Interp, _input: &Value) -> Result<String> {
        let mut characters: Vec<char> =
            with_text(interp, _input, |text| text.as_str().chars().collect())?;
        fastrand::shuffle(&mut characters);
        Ok(characters.into_iter().collect())
    }

    /// The text in lower case with hyphens for spaces, keeping only `a` to `z`, digits and hyphens.
    fn slug(#[interp] interp: &mut Interp, _input: &Value) -> Result<String> {
        let keep = |character| match lower(character) {
            ' ' => Some('-'),
            kept @ ('a'..='z' | '0'..='9' | '-') => Some(kept),
            _ => None,
        };
        with_text(interp, _input, |text| {
            text.as_str().chars().filter_map(keep).collect()
        })
    }

    /// The string trimmed, with each run of spaces made one.
    fn squish(_input: &str) -> String {
        let mut out = String::with_capacity(_input.len());
        for character in _input.trim().chars() {
            if character != ' ' || !out.ends_with(' ') {
                out.push(character);
            }
        }
        out
    }

    /// The lines without their smallest indent above zero, and without a blank first line.
    fn dedent(text: &str) -> String {
        let is_blank = |line: &str| line.trim().is_empty();
        let indent_of = |line: &str| line.chars().take_while(|c| c.is_whitespace()).count();
        let body = text
            .split_once('\n')
            .filter(|(first, _)| is_blank(first))
            .map_or(text, |split| split.1);
        let indents = body
            .split('\n')
            .filter(|line| !is_blank(line))
            .map(indent_of);
        let Some(smallest) = indents.filter(|&indent| indent > 0).min() else {
            return text.into();
        };
        let lines = body.split('\n').map(|line| {
            let indent = line
                .chars()
                .take(smallest)
                .take_while(|c| c.is_whitespace());
            &line[indent.map(char::len_utf8).sum()..]
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The same as `is_numeric`.
    fn isnumeric(#[interp] interp: &mut Interp, _input: &Value) -> Result<bool> {
        is_numeric(interp, _input)
    }

    /// The same as `is_alpha`.
    fn isalpha(#[interp] interp: &mut Interp, _input: &Value) -> Result<bool> {
        is_alpha(interp, _input)
    }

    /// The same as `is_alphanumeric`.
    fn isalphanumeric(#[interp] interp: &mut Interp, _input: &Value) -> Result<bool> {
        is_alphanumeric(interp, _input)
    }

    /// The same as `is_upper`.
    fn isupper(#[interp] interp: &mut Interp, _input: &Value) -> Result<bool> {
        is_upper(interp, _input)
    }

    /// The same as `is_lower`.
    fn islower(#[interp] interp: &mut Interp, _input: &Value) -> Result<bool> {
        is_lower(interp, _input)
    }

    /// The same as `to_upper`.
    fn toupper(#[interp] interp: &mut Interp, _input: &Value) -> Result<Value> {
        to_upper(interp, _input)
    }

    /// The same as `to_lower`.
    fn tolower(#[interp] interp: &mut Interp, _input: &Value) -> Result<Value> {
        to_lower(interp, _input)
    }
);

/// Runs `work` on the text of any value.
#[inline]
pub fn with_text<T>(interp: &mut Interp, value: &Value, work: impl FnOnce(Text) -> T) -> Result<T> {
    let text = interp.to_text(value)?;
    Ok(work(text.as_text().unwrap_or_else(|| "".into())))
}

#[inline]
fn every(interp: &mut Interp, value: &Value, test: impl Fn(char) -> bool) -> Result<bool> {
    with_text(interp, value, |text| text.as_str().chars().all(test))
}

/// `share_before` says how many of the spare characters go before the text.
fn pad(
    interp: &mut Interp,
    value: &Value,
    width: f64,
    padding: &str,
    share_before: fn(usize) -> usize,
) -> Result<Value> {
    let fill: char = padding.parse().unwrap_or(' ');
    let text = interp.to_text(value)?;
    let spare = (width as usize).saturating_sub(text.as_text().map_or(0, Text::char_count));
    limits::check_bytes(spare.saturating_mul(fill.len_utf8()))?;
    interp.build_text(|interp, out| {
        out.extend(repeat_n(fill, share_before(spare)));
        interp.write_display(out, &text)?;
        out.extend(repeat_n(fill, spare - share_before(spare)));
        Ok(())
    })
}

fn push_capitalized(out: &mut String, word: &str) {
    let mut characters = word.chars();
    out.extend(characters.next().map(upper));
    out.extend(characters.map(lower));
}

fn title(text: &str, stays_lower: impl Fn(&str) -> bool) -> String {
    let mut out = String::with_capacity(text.len());
    for (index, word) in text.split_whitespace().enumerate() {
        if index > 0 {
            out.push(' ');
        }
        if index > 0 && stays_lower(word) {
            out.extend(word.chars().map(lower));
        } else {
            push_capitalized(&mut out, word);
        }
    }
    out
}
