//! The methods of strings that take a regular expression.

use kiwi_lang::value::{Table, Text};
use kiwi_lang::{Interp, Result, Value, limits, natives};

use crate::support::interruptible::rewrite;
use crate::support::pattern::{self, Detail, Found, Group, find_group};

natives!(
    /// The text of the first match, or an empty string.
    pub fn find<'a>(
        #[interp] interp: &mut Interp,
        text: Text<'a>,
        pattern: &str,
    ) -> Result<&'a str> {
        let found = pattern::with(interp, pattern, |pattern| {
            pattern.first(text, Detail::Place, |found| found.text())
        })?;
        Ok(found.unwrap_or_default())
    }

    /// The groups of the first match, or an empty list. Named groups come after the others.
    pub fn r#match(#[interp] interp: &mut Interp, text: Text, pattern: &str) -> Result<Vec<Value>> {
        let found = pattern::with(interp, pattern, |pattern| {
            pattern.first(text, Detail::Groups, groups)
        })?;
        Ok(found.unwrap_or_default())
    }

    /// The named groups of the first match, as a hashmap.
    pub fn named_captures(
        #[interp] interp: &mut Interp,
        text: Text,
        pattern: &str,
    ) -> Result<Table> {
        let found = pattern::with(interp, pattern, |pattern| {
            pattern.first(text, Detail::Groups, |found| found.named_groups().collect())
        })?;
        Ok(found.unwrap_or_default())
    }

    /// Whether the pattern can match the whole string.
    fn matches(#[interp] interp: &mut Interp, text: Text, pattern: &str) -> Result<bool> {
        pattern::with(interp, pattern, |pattern| pattern.matches_whole(text))
    }

    /// Whether the successive matches cover every character.
    fn matches_all(#[interp] interp: &mut Interp, text: Text, pattern: &str) -> Result<bool> {
        let mut covered = 0;
        pattern::with(interp, pattern, |pattern| {
            pattern.walk(text, Detail::Place, |found| {
                covered += found.range().len();
                Ok(covered == found.range().end)
            })
        })?;
        Ok(covered == text.as_str().len())
    }

    /// The text of every match.
    pub fn scan(#[interp] interp: &mut Interp, text: Text, pattern: &str) -> Result<Vec<Value>> {
        collect(interp, pattern, text, Detail::Place, |found| {
            found.text().into()
        })
    }

    /// A list of groups for every match.
    pub fn scan_groups(
        #[interp] interp: &mut Interp,
        text: Text,
        pattern: &str,
    ) -> Result<Vec<Value>> {
        collect(interp, pattern, text, Detail::Groups, |found| {
            groups(found).into()
        })
    }

    /// Replaces every match. In `replacement`, `$1` and `${name}` are groups, `$+` the last group, `$0` and
    /// `$&` the match, `` $` `` and `$'` the text before and after it, `$_` the whole text, and `$$` a dollar sign.
    pub fn rreplace(
        #[interp] interp: &mut Interp,
        text: Text,
        pattern: &str,
        replacement: &str,
    ) -> Result<String> {
        let subject = text.as_str();
        let (mut out, mut copied) = (String::with_capacity(subject.len()), 0);
        pattern::with(interp, pattern, |pattern| {
            let template = parse_template(replacement, pattern.groups());
            let uses_groups = template.iter().any(|part| matches!(part, Part::Group(_)));
            let detail = if uses_groups {
                Detail::Groups
            } else {
                Detail::Place
            };
            pattern.walk(text, detail, |found| {
                if subject.is_empty() {
                    return Ok(false);
                }
                out += &subject[copied..found.range().start];
                copied = found.range().end;
                for part in &template {
                    out += match *part {
                        Part::Literal(literal) => literal,
                        Part::Match => found.text(),
                        Part::Before => &subject[..found.range().start],
                        Part::After => &subject[copied..],
                        Part::Subject => subject,
                        Part::Group(index) => found.group(index),
                    };
                    limits::check_bytes(out.len())?;
                }
                Ok(true)
            })
        })?;
        Ok(out + &subject[copied..])
    }

    /// The pieces between matches, and the groups of each match. A negative `limit` drops empty pieces,
    /// and a positive one allows `limit - 1` cuts.
    pub fn rsplit(
        #[interp] interp: &mut Interp,
        text: Text,
        pattern: &str,
        #[default(-1)] limit: i64,
    ) -> Result<Vec<Value>> {
        if pattern.is_empty() {
            return super::string::chars(text);
        }
        let (mut pieces, mut start, mut count) = (Vec::new(), 0, 1);
        let mut keep = |piece: &str| {
            if limit >= 0 || !piece.is_empty() {
                pieces.push(piece.into());
            }
            limits::check_items(pieces.len()).map(drop)
        };
        pattern::with(interp, pattern, |pattern| {
            pattern.walk(text, Detail::Groups, |found| {
                if count == limit {
                    return Ok(false);
                }
                keep(&text.as_str()[start..found.range().start])?;
                found.groups().try_for_each(&mut keep)?;
                start = found.range().end;
                count += 1;
                Ok(true)
            })
        })?;
        keep(&text.as_str()[start..])?;
        Ok(pieces)
    }

    /// A pattern that matches exactly this text.
    pub fn regex_escape(text: &str) -> Result<String> {
        rewrite(text, |out, part| {
            for character in part.chars() {
                match character {
                    '\t' => out.push_str("\\t"),
                    '\n' => out.push_str("\\n"),
                    '\r' => out.push_str("\\r"),
                    '\u{c}' => out.push_str("\\f"),
                    ' ' | '\\' | '*' | '+' | '?' | '|' | '{' | '[' | '(' | ')' | '^' | '$'
                    | '.' | '#' => {
                        out.extend(['\\', character]);
                    }
                    _ => out.push(character),
                }
            }
        })
    }
);

fn groups(found: Found) -> Vec<Value> {
    found.groups().map(Value::from).collect()
}

fn collect(
    interp: &mut Interp,
    pattern: &str,
    text: Text,
    detail: Detail,
    describe: impl Fn(Found) -> Value,
) -> Result<Vec<Value>> {
    let mut all = Vec::new();
    pattern::with(interp, pattern, |pattern| {
        pattern.walk(text, detail, |found| {
            all.push(describe(found));
            limits::check_items(all.len()).map(|_| true)
        })
    })?;
    Ok(all)
}

/// A part of a replacement.
enum Part<'a> {
    Literal(&'a str),
    Match,
    Before,
    After,
    Subject,
    /// By its index among the pattern's groups.
    Group(usize),
}

fn parse_template<'a>(mut rest: &'a str, groups: &[Group]) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    while let Some((literal, after)) = rest.split_once('$') {
        let (reference, length) = parse_reference(after, groups).unwrap_or((Part::Literal("$"), 0));
        parts.extend([Part::Literal(literal), reference]);
        rest = &after[length..];
    }
    parts.push(Part::Literal(rest));
    parts
}

/// What the text after a `$` refers to, and how much of the text says so.
fn parse_reference(after: &str, groups: &[Group]) -> Option<(Part<'static>, usize)> {
    let (name, length) = match after.bytes().next()? {
        b'$' => return Some((Part::Literal("$"), 1)),
        b'&' => return Some((Part::Match, 1)),
        b'`' => return Some((Part::Before, 1)),
        b'\'' => return Some((Part::After, 1)),
        b'_' => return Some((Part::Subject, 1)),
        b'+' => {
            return Some((
                groups.len().checked_sub(1).map_or(Part::Match, Part::Group),
                1,
            ));
        }
        b'{' => {
            let end = 1 + after[1..].find(|c: char| !c.is_alphanumeric() && c != '_')?;
            after[end..]
                .starts_with('}')
                .then_some((&after[1..end], end + 1))?
        }
        _ => {
            let digits = after.bytes().take_while(u8::is_ascii_digit).count();
            (&after[..digits], digits)
        }
    };
    match name.parse::<usize>() {
        Ok(0) => Some((Part::Match, length)),
        _ => Some((Part::Group(find_group(groups, name)?), length)),
    }
}
