//! Regular expressions: Kiwi's dialect, a cache of compiled patterns, and the walk over matches.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use fancy_regex::{Captures, Regex, RegexBuilder};
use foldhash::HashMap;
use kiwi_lang::{Error, Kind, Result, interrupt};

/// The most backtracking steps in one search. Patterns without look-around or backreferences take none.
const MAX_BACKTRACKS: usize = 20_000_000;
const MAX_CACHED: usize = 512;

thread_local! {
    static CACHE: RefCell<HashMap<Box<str>, Rc<Pattern>>> = RefCell::default();
}

pub struct Pattern {
    source: Box<str>,
    plain: Regex,
    /// For a subject that ends in a newline, before which `$` matches too. That needs look-ahead,
    /// which is slow, so other subjects go without.
    before_newline: OnceCell<Regex>,
    whole: OnceCell<Regex>,
    /// The engine's number for each of Kiwi's groups 1.., and its name. Kiwi puts named groups last.
    pub groups: Vec<(usize, Option<String>)>,
}

impl Pattern {
    pub fn cached(source: &str) -> Result<Rc<Pattern>> {
        CACHE.with_borrow_mut(|cache| {
            if let Some(known) = cache.get(source) {
                return Ok(known.clone());
            }
            if cache.len() == MAX_CACHED {
                cache.clear();
            }
            let pattern = Rc::new(Pattern::new(source)?);
            cache.insert(source.into(), pattern.clone());
            Ok(pattern)
        })
    }

    fn new(source: &str) -> Result<Pattern> {
        let plain = compile(source, &translate(source, false))?;
        let names = plain.capture_names().map(|name| name.map(String::from));
        let mut groups: Vec<_> = names.enumerate().skip(1).collect();
        groups.sort_by_key(|(_, name)| name.is_some());
        let (before_newline, whole) = Default::default();
        Ok(Pattern {
            source: source.into(),
            plain,
            before_newline,
            whole,
            groups,
        })
    }

    fn variant<'a>(
        &self,
        slot: &'a OnceCell<Regex>,
        spell: impl Fn() -> String,
    ) -> Result<&'a Regex> {
        if let Some(known) = slot.get() {
            return Ok(known);
        }
        let regex = compile(&self.source, &spell())?;
        Ok(slot.get_or_init(|| regex))
    }

    fn regex_for(&self, subject: &str) -> Result<&Regex> {
        if subject.ends_with('\n') && self.source.contains('$') {
            return self.variant(&self.before_newline, || translate(&self.source, true));
        }
        Ok(&self.plain)
    }

    pub fn is_match(&self, subject: &str) -> Result<bool> {
        self.regex_for(subject)?.is_match(subject).map_err(gave_up)
    }

    pub fn matches_whole(&self, subject: &str) -> Result<bool> {
        // The line break ends any `#` comment, and `(?x)` makes it mean nothing.
        let spell = || format!("\\A(?:{}(?x)\n)\\z", translate(&self.source, false));
        self.variant(&self.whole, spell)?
            .is_match(subject)
            .map_err(gave_up)
    }

    /// Calls `visit` on each match until it gives false. Finding groups is slower, so ask only if needed.
    pub fn walk<'a>(
        &self,
        subject: &'a str,
        with_groups: bool,
        mut visit: impl FnMut(Found<'a>) -> Result<bool>,
    ) -> Result<()> {
        let regex = self.regex_for(subject)?;
        let mut position = 0;
        while position <= subject.len() {
            interrupt::check()?;
            let (whole, captures) = if with_groups && !self.groups.is_empty() {
                let captures = regex
                    .captures_from_pos(subject, position)
                    .map_err(gave_up)?;
                (
                    captures.as_ref().and_then(|captures| captures.get(0)),
                    captures,
                )
            } else {
                (
                    regex.find_from_pos(subject, position).map_err(gave_up)?,
                    None,
                )
            };
            let Some(whole) = whole else { break };
            // `\K` in a look-behind can report a start before the search began.
            let range = whole.start().max(position)..whole.end().max(position);
            position = range.end;
            if range.is_empty() {
                position += subject[position..].chars().next().map_or(1, char::len_utf8);
            }
            if !visit(Found {
                text: whole.as_str(),
                range,
                captures,
            })? {
                break;
            }
        }
        Ok(())
    }

    pub fn first<'a>(&self, subject: &'a str, with_groups: bool) -> Result<Option<Found<'a>>> {
        let mut first = None;
        self.walk(subject, with_groups, |found| {
            first = Some(found);
            Ok(false)
        })?;
        Ok(first)
    }

    /// The text of groups 1.. of a match.
    pub fn groups_of<'a>(&self, found: &Found<'a>) -> impl Iterator<Item = &'a str> {
        self.groups.iter().map(|&(number, _)| found.group(number))
    }
}

pub struct Found<'a> {
    pub text: &'a str,
    pub range: Range<usize>,
    captures: Option<Captures<'a, str>>,
}

impl<'a> Found<'a> {
    /// A group by the engine's number; empty if it took no part.
    pub fn group(&self, number: usize) -> &'a str {
        let group = self
            .captures
            .as_ref()
            .and_then(|captures| captures.get(number));
        group.map_or("", |group| group.as_str())
    }
}

fn compile(source: &str, translated: &str) -> Result<Regex> {
    let built = RegexBuilder::new(translated)
        .backtrack_limit(MAX_BACKTRACKS)
        .build();
    built.map_err(|cause| {
        let cause = match cause {
            fancy_regex::Error::ParseError(_, fault) => fault.to_string(),
            other => other.to_string(),
        };
        Error::new(
            Kind::Regex,
            format!("the pattern `{source:.60}` is not valid: {cause}"),
        )
    })
}

#[cold]
fn gave_up(cause: fancy_regex::Error) -> Error {
    Error::new(Kind::Regex, format!("the search was stopped: {cause}")).with_help(
        "avoid a repeat inside a repeat, such as `(a+)+`, next to look-around or a backreference",
    )
}

const BEFORE_FINAL_NEWLINE: &str = r"(?=\n?\z)";

/// Rewrites what the Perl family and the engine read differently.
fn translate(source: &str, dollar_before_newline: bool) -> String {
    let mut out = String::with_capacity(source.len());
    let mut group_is_named = Vec::new();
    let mut backreferences = Vec::new();
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        let after = &rest[length..];
        match (first, after.chars().next()) {
            ('\\', Some('1'..='9')) => {
                length += after.bytes().take_while(u8::is_ascii_digit).count();
                backreferences.push((out.len(), &rest[1..length]));
            }
            ('\\', Some(escaped)) => {
                length += escaped.len_utf8();
                out += match escaped {
                    '<' | '>' => &rest[1..length],
                    'Z' => BEFORE_FINAL_NEWLINE,
                    _ => &rest[..length],
                };
            }
            ('[', _) => length = translate_class(rest, &mut out),
            ('$', _) if dollar_before_newline => out += &format!("(?:{BEFORE_FINAL_NEWLINE}|$)"),
            _ => {
                if first == '(' {
                    group_is_named.extend(opens_named_group(after));
                }
                out.push(first);
            }
        }
        rest = &rest[length..];
    }

    let mut engine_numbers: Vec<usize> = (1..=group_is_named.len()).collect();
    engine_numbers.sort_by_key(|number| group_is_named[number - 1]);
    for (offset, written) in backreferences.into_iter().rev() {
        let number = written
            .parse()
            .ok()
            .and_then(|number: usize| engine_numbers.get(number - 1));
        out.insert_str(
            offset,
            &format!("\\k<{}>", number.map_or(written.into(), usize::to_string)),
        );
    }
    out
}

/// For the text after a `(`: whether the group has a name, or None if it captures nothing.
fn opens_named_group(after: &str) -> Option<bool> {
    match after.as_bytes() {
        [b'?', b'<', b'=' | b'!', ..] => None,
        [b'?', b'<' | b'\'', ..] | [b'?', b'P', b'<', ..] => Some(true),
        [b'?', ..] => None,
        _ => Some(false),
    }
}

/// Copies a `[...]` class, escaping what the engine would take for set operations. Gives its length.
fn translate_class(class: &str, out: &mut String) -> usize {
    let start = if class.starts_with("[^") { 2 } else { 1 };
    out.push_str(&class[..start]);
    let mut position = start;
    let is_shorthand =
        |text: &[u8]| matches!(text, [b'\\', letter, ..] if b"dDsSwW".contains(letter));
    let mut follows_shorthand = false;
    while let Some(first) = class[position..].chars().next() {
        let rest = &class[position..];
        let length = match first {
            ']' if position > start => {
                out.push(']');
                return position + 1;
            }
            '\\' => 1 + rest[1..].chars().next().map_or(0, char::len_utf8),
            '[' => posix_class_length(rest).unwrap_or(1),
            _ => first.len_utf8(),
        };
        let is_plain_hyphen =
            first == '-' && (follows_shorthand || is_shorthand(&rest.as_bytes()[1..]));
        if length == 1 && (is_plain_hyphen || "[]&~".contains(first)) {
            out.push('\\');
        }
        out.push_str(&rest[..length]);
        follows_shorthand = is_shorthand(rest.as_bytes());
        position += length;
    }
    position
}

/// The length of a leading `[:alpha:]` or the like.
fn posix_class_length(text: &str) -> Option<usize> {
    let after_name = text
        .strip_prefix("[:")?
        .trim_start_matches(|c: char| c.is_ascii_lowercase());
    Some(text.len() - after_name.strip_prefix(":]")?.len())
}
