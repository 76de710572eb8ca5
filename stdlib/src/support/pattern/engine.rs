//! A pattern compiled for one kind of subject, and the step from one match to the next.

use std::borrow::Cow;

use fancy_regex::RegexBuilder;
use regex_automata::util::primitives::NonMaxUsize;

use super::dialect::Translation;
use super::linear::Linear;
use super::scanner::Outcome;

/// The start or the end of a group, if it took part. The match itself has the first two.
pub type Slot = Option<NonMaxUsize>;

/// The backtracking engine does not tell its size. This is about what it takes for each byte of a
/// pattern with Unicode classes.
const BACKTRACKING_BYTES: usize = 4 << 10;

/// What is known of the subject and the search when a pattern is compiled.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Form {
    pub is_whole: bool,
    /// Classes cut down to ASCII compile many times faster and smaller.
    pub is_ascii: bool,
    /// The subject ends in a newline, and the pattern has a `$` that may match before it.
    pub has_final_newline: bool,
    pub backtrack_limit: usize,
}

#[derive(Clone)]
pub enum Engine {
    Linear(Box<Linear>),
    Backtracking(Box<fancy_regex::Regex>),
}

/// A place in a subject.
pub struct Cursor<'a> {
    subject: &'a str,
    disguised: Cow<'a, [u8]>,
    pub position: usize,
}

impl Engine {
    pub fn compile(translation: &Translation, form: Form) -> Outcome<Engine> {
        let text = match form.is_whole {
            true => &format!(r"\A(?:{})\z", translation.text),
            false => &translation.text,
        };
        if !translation.backtracks {
            return Ok(Engine::Linear(Linear::compile(text, form)?.into()));
        }
        match RegexBuilder::new(text)
            .backtrack_limit(form.backtrack_limit)
            .build()
        {
            Ok(regex) => Ok(Engine::Backtracking(regex.into())),
            Err(fancy_regex::Error::ParseError(_, fault)) => Err(fault.to_string()),
            Err(other) => Err(other.to_string()),
        }
    }

    pub fn memory_usage(&self) -> usize {
        match self {
            Engine::Linear(linear) => size_of::<Linear>() + linear.memory_usage(),
            Engine::Backtracking(regex) => regex.as_str().len() * BACKTRACKING_BYTES,
        }
    }

    #[inline]
    pub fn cursor<'a>(&self, subject: &'a str, position: usize) -> Cursor<'a> {
        let disguised = match self {
            Engine::Linear(linear) => linear.disguise(subject),
            Engine::Backtracking(_) => Cow::default(),
        };
        Cursor {
            subject,
            disguised,
            position,
        }
    }

    /// Fills the slots from the next match and moves past it, if there is one. It fails only when
    /// backtracking passes its limit.
    #[inline]
    pub fn advance(&mut self, cursor: &mut Cursor, slots: &mut [Slot]) -> Outcome<bool> {
        let Cursor {
            subject, position, ..
        } = *cursor;
        if position > subject.len() {
            return Ok(false);
        }
        let is_found = match self {
            Engine::Linear(linear) => linear.search(&cursor.disguised, position, slots),
            Engine::Backtracking(regex) => {
                backtrack(regex, subject, position, slots).map_err(|cause| cause.to_string())?
            }
        };
        if let (true, [Some(start), Some(end), ..]) = (is_found, slots) {
            cursor.position = end.get();
            if start == end {
                cursor.position += subject[end.get()..]
                    .chars()
                    .next()
                    .map_or(1, char::len_utf8);
            }
        }
        Ok(is_found)
    }
}

fn backtrack(
    regex: &fancy_regex::Regex,
    subject: &str,
    position: usize,
    slots: &mut [Slot],
) -> fancy_regex::Result<bool> {
    let Some(captures) = regex.captures_from_pos(subject, position)? else {
        return Ok(false);
    };
    for (number, pair) in slots.chunks_exact_mut(2).enumerate() {
        // `\K` in a look-around can report a match that starts before the search, or after its end.
        let earliest = if number == 0 { position } else { 0 };
        let group = captures.get(number);
        pair[0] =
            group.and_then(|group| NonMaxUsize::new(group.start().min(group.end()).max(earliest)));
        pair[1] = group.and_then(|group| NonMaxUsize::new(group.end().max(earliest)));
    }
    Ok(true)
}
