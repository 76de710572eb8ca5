//! The methods of strings that take a regular expression.

use kiwi_lang::value::{Table, Text};
use kiwi_lang::{Result, Value, limits, natives};

use crate::support::pattern::{Found, Pattern};

natives!(
    /// The text of the first match, or an empty string.
    pub fn find<'a>(text: &'a str, pattern: &str) -> Result<&'a str> {
        Ok(Pattern::cached(pattern)?
            .first(text, false)?
            .map_or("", |found| found.text))
    }

    /// The groups of the first match, or an empty list. Named groups come after the others.
    pub fn r#match(text: &str, pattern: &str) -> Result<Value> {
        let pattern = Pattern::cached(pattern)?;
        Ok(match pattern.first(text, true)? {
            Some(found) => pattern.groups_of(&found).collect(),
            None => Vec::new().into(),
        })
    }

    /// The named groups of the first match, as a hashmap.
    pub fn named_captures(text: &str, pattern: &str) -> Result<Table> {
        let pattern = Pattern::cached(pattern)?;
        let Some(found) = pattern.first(text, true)? else {
            return Ok(Table::new());
        };
        let groups = pattern.groups.iter();
        Ok(groups
            .filter_map(|(number, name)| Some((name.as_deref()?, found.group(*number))))
            .collect())
    }

    /// Whether the pattern can match the whole string.
    fn matches(text: &str, pattern: &str) -> Result<bool> {
        Pattern::cached(pattern)?.matches_whole(text)
    }

    /// Whether the successive matches cover every character.
    fn matches_all(text: &str, pattern: &str) -> Result<bool> {
        let mut covered = 0;
        Pattern::cached(pattern)?.walk(text, false, |found| {
            covered += found.range.len();
            Ok(covered == found.range.end)
        })?;
        Ok(covered == text.len())
    }

    /// The text of every match.
    pub fn scan(text: &str, pattern: &str) -> Result<Vec<Value>> {
        collect(&*Pattern::cached(pattern)?, text, false, |found| {
            found.text.into()
        })
    }

    /// A list of groups for every match.
    pub fn scan_groups(text: &str, pattern: &str) -> Result<Vec<Value>> {
        let pattern = Pattern::cached(pattern)?;
        collect(&pattern, text, true, |found| {
            pattern.groups_of(found).collect()
        })
    }

    /// Replaces every match. In `replacement`, `$1` and `${name}` are groups, `$0` and `$&` the match,
    /// and `$$` a dollar sign.
    pub fn rreplace(text: &str, pattern: &str, replacement: &str) -> Result<String> {
        let pattern = Pattern::cached(pattern)?;
        if text.is_empty() {
            return Ok(String::new());
        }
        let template = parse_template(replacement, &pattern);
        let uses_groups = template.iter().any(|part| matches!(part, Part::Group(1..)));
        let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
        pattern.walk(text, uses_groups, |found| {
            out += &text[copied..found.range.start];
            copied = found.range.end;
            for part in &template {
                out += match *part {
                    Part::Literal(literal) => literal,
                    Part::Group(0) => found.text,
                    Part::Group(number) => found.group(number),
                };
                limits::check_bytes(out.len())?;
            }
            Ok(true)
        })?;
        Ok(out + &text[copied..])
    }

    /// The pieces between matches, and the groups of each match. A negative `limit` drops empty pieces,
    /// and a positive one allows `limit - 1` cuts.
    pub fn rsplit(text: Text, pattern: &str, #[default(-1)] limit: i64) -> Result<Vec<Value>> {
        if pattern.is_empty() {
            return super::string::chars(text);
        }
        let (text, pattern) = (text.as_str(), Pattern::cached(pattern)?);
        let (mut pieces, mut start, mut count) = (Vec::new(), 0, 1);
        let mut keep = |piece: &str| {
            if limit >= 0 || !piece.is_empty() {
                pieces.push(piece.into());
            }
            limits::check_items(pieces.len()).map(drop)
        };
        pattern.walk(text, true, |found| {
            if count == limit {
                return Ok(false);
            }
            keep(&text[start..found.range.start])?;
            pattern.groups_of(&found).try_for_each(&mut keep)?;
            start = found.range.end;
            count += 1;
            Ok(true)
        })?;
        keep(&text[start..])?;
        Ok(pieces)
    }

    /// A pattern that matches exactly this text.
    pub fn regex_escape(text: &str) -> String {
        let mut out = String::with_capacity(text.len());
        for character in text.chars() {
            match character {
                '\t' => out += "\\t",
                '\n' => out += "\\n",
                '\r' => out += "\\r",
                '\u{c}' => out += "\\f",
                ' ' | '\\' | '*' | '+' | '?' | '|' | '{' | '[' | '(' | ')' | '^' | '$' | '.'
                | '#' => {
                    out.extend(['\\', character]);
                }
                _ => out.push(character),
            }
        }
        out
    }
);

fn collect(
    pattern: &Pattern,
    text: &str,
    with_groups: bool,
    describe: impl Fn(&Found) -> Value,
) -> Result<Vec<Value>> {
    let mut all = Vec::new();
    pattern.walk(text, with_groups, |found| {
        all.push(describe(&found));
        limits::check_items(all.len()).map(|_| true)
    })?;
    Ok(all)
}

/// A part of a replacement.
enum Part<'a> {
    Literal(&'a str),
    /// By the engine's number, where 0 is the whole match.
    Group(usize),
}

fn parse_template<'a>(mut rest: &'a str, pattern: &Pattern) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    while let Some((literal, after)) = rest.split_once('$') {
        let (reference, length) =
            parse_reference(after, pattern).unwrap_or((Part::Literal("$"), 0));
        parts.extend([Part::Literal(literal), reference]);
        rest = &after[length..];
    }
    parts.push(Part::Literal(rest));
    parts
}

/// What the text after a `$` refers to, and how much of the text says so.
fn parse_reference(after: &str, pattern: &Pattern) -> Option<(Part<'static>, usize)> {
    let (name, length) = match after.bytes().next()? {
        b'$' => return Some((Part::Literal("$"), 1)),
        b'&' => return Some((Part::Group(0), 1)),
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
    let number = match name.parse::<usize>() {
        Ok(0) => 0,
        Ok(position) => pattern.groups.get(position - 1)?.0,
        Err(_) => {
            pattern
                .groups
                .iter()
                .find(|group| group.1.as_deref() == Some(name))?
                .0
        }
    };
    Some((Part::Group(number), length))
}
