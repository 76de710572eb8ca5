//! The `string` package: layout, case and tests.

use std::iter::repeat_n;

use kiwi_lang::value::{List, Text};
use kiwi_lang::{Interp, Kind, Result, Value, View, interrupt, limits, natives};

use super::math::random::{generator, shuffle_front};
use crate::methods::string::{lower, lowercase, reverse, upper, uppercase};
use crate::supplied;
use crate::support::errors::wrong_type;
use crate::support::interruptible::{self, in_parts, in_steps, rewrite};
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
    fn capitalize(_input: &str) -> Result<String> {
        let mut out = String::with_capacity(_input.len());
        push_word(&mut out, _input, upper)?;
        Ok(out)
    }

    /// The words capitalized and joined by single spaces.
    fn titleize(_input: &str) -> Result<String> {
        title(_input, |_| false)
    }

    /// Like `titleize`, but later words that are in the list go in lower case.
    /// Without a list, those are the short English articles, conjunctions and prepositions.
    fn smart_titleize(s: &str, keep_lowercase: Option<&List>) -> Result<String> {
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
            View::Str(characters) => any(characters.chars(), |character| str.contains(character)),
            View::List(parts) => any(parts.items().iter().filter_map(Value::as_str), |part| {
                str.contains(part)
            }),
            _ => Err(
                wrong_type("`contains_any` needs a list or a string", matches)
                    .with_kind(Kind::Kiwi),
            ),
        }
    }

    /// The text with each character repeated `_count` times.
    fn echo(#[interp] interp: &mut Interp, _input: &Value, _count: i64) -> Result<String> {
        let (text, count) = (interp.display(_input)?, at_least_zero(_count));
        let mut out = String::with_capacity(limits::check_bytes(text.len().saturating_mul(count))?);
        let mut echoes = text
            .chars()
            .flat_map(|character| repeat_n(character, count));
        in_steps(text.chars().count() * count, |step| {
            out.extend(echoes.by_ref().take(step.len()))
        })?;
        Ok(out)
    }

    /// The text, the delimiter, and the text reversed.
    fn mirror(
        #[interp] interp: &mut Interp,
        _input: &Value,
        #[default("")] _delimiter: &str,
    ) -> Result<String> {
        with_text(interp, _input, |text| {
            Ok([text.as_str(), _delimiter, &reverse(text)?].concat())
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
        in_parts(&first, |part| {
            for character in part.chars() {
                out.push(character);
                out.extend(others.next());
            }
        })?;
        Ok(out + others.as_str())
    }

    /// The characters in random order.
    fn shuffle(#[interp] interp: &mut Interp, _input: &Value) -> Result<String> {
        let mut characters: Vec<char> = with_text(interp, _input, |text| {
            interruptible::collect(text.as_str().chars())
        })?;
        let count = characters.len();
        shuffle_front(generator(interp), &mut characters, count)?;
        interruptible::collect(characters.into_iter())
    }

    /// The text in lower case with hyphens for spaces, keeping only `a` to `z`, digits and hyphens.
    fn slug(#[interp] interp: &mut Interp, _input: &Value) -> Result<String> {
        let keep = |character| match lower(character) {
            ' ' => Some('-'),
            kept @ ('a'..='z' | '0'..='9' | '-') => Some(kept),
            _ => None,
        };
        with_text(interp, _input, |text| {
            rewrite(text.as_str(), |out, part| {
                out.extend(part.chars().filter_map(keep))
            })
        })
    }

    /// The string trimmed, with each run of spaces made one.
    fn squish(_input: &str) -> Result<String> {
        rewrite(_input.trim(), |out, part| {
            for character in part.chars() {
                if character != ' ' || !out.ends_with(' ') {
                    out.push(character);
                }
            }
        })
    }

    /// The lines without their smallest indent above zero, and without a blank first line.
    fn dedent(text: &str) -> Result<String> {
        let is_blank = |line: &str| line.trim().is_empty();
        let indent_of = |line: &str| line.chars().take_while(|c| c.is_whitespace()).count();
        let body = text
            .split_once('\n')
            .filter(|(first, _)| is_blank(first))
            .map_or(text, |split| split.1);
        let indents = body
            .split('\n')
            .take_while(|_| !interrupt::is_requested())
            .filter(|line| !is_blank(line))
            .map(indent_of);
        let Some(smallest) = indents.filter(|&indent| indent > 0).min() else {
            return interrupt::check().map(|()| text.into());
        };
        let lines = body.split_inclusive('\n').map(|line| {
            let indent = line
                .chars()
                .take(smallest)
                .take_while(|&c| c.is_whitespace() && c != '\n');
            &line[indent.map(char::len_utf8).sum()..]
        });
        interruptible::collect(lines)
    }

    /// `path::Path.new(path)`. It needs the `path` package, which is written in Kiwi.
    fn to_path(#[interp] interp: &mut Interp, path: &Value) -> Result<Value> {
        const CLASS: &str = "path::Path";
        if interp.global(CLASS).is_none() {
            supplied::load(interp, CLASS)?;
        }
        let class = interp
            .global(CLASS)
            .ok_or_else(|| supplied::missing_package("path"))?;
        interp.call(&class, std::slice::from_ref(path))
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
pub fn with_text<T>(
    interp: &mut Interp,
    value: &Value,
    work: impl FnOnce(Text) -> Result<T>,
) -> Result<T> {
    let text = interp.to_text(value)?;
    work(text.as_text().unwrap_or_else(|| "".into()))
}

#[inline]
fn every(interp: &mut Interp, value: &Value, test: impl Fn(char) -> bool) -> Result<bool> {
    with_text(interp, value, |text| {
        Ok(!any(text.as_str().chars(), |character| !test(character))?)
    })
}

#[inline]
fn any<T>(mut items: impl Iterator<Item = T>, test: impl Fn(T) -> bool) -> Result<bool> {
    let found = items.any(|item| test(item) || interrupt::is_requested());
    interrupt::check().map(|()| found)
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
        let before = share_before(spare);
        in_steps(before, |step| out.extend(repeat_n(fill, step.len())))?;
        interp.write_display(out, &text)?;
        in_steps(spare - before, |step| {
            out.extend(repeat_n(fill, step.len()))
        })
    })
}

/// Writes the word in lower case, but for its first character.
#[inline]
fn push_word(out: &mut String, word: &str, initial: fn(char) -> char) -> Result<()> {
    let mut characters = word.chars();
    out.extend(characters.next().map(initial));
    in_parts(characters.as_str(), |part| {
        out.extend(part.chars().map(lower))
    })
}

fn title(text: &str, stays_lower: impl Fn(&str) -> bool) -> Result<String> {
    let mut out = String::with_capacity(text.len());
    for (index, word) in text.split_whitespace().enumerate() {
        interrupt::check()?;
        if index > 0 {
            out.push(' ');
        }
        let initial = if index > 0 && stays_lower(word) {
            lower
        } else {
            upper
        };
        push_word(&mut out, word, initial)?;
    }
    Ok(out)
}
