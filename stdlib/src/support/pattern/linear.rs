//! The engine for patterns that need no backtracking. Its time is linear in the subject.
//!
//! It cannot look ahead, as `$` must before a final newline, and it copies a class for each count of
//! a repeat, which for `\w{1,1000}` would take a hundred megabytes. Both are met by searching a
//! *disguised* subject, with the same offsets, for a pattern that is rewritten to suit.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Anchored, Input, Match, meta};
use regex_syntax::hir::{
    Capture, Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition,
};

use super::engine::{Form, Slot};
use super::scanner::Outcome;

const MAX_COMPILED_BYTES: usize = 24 << 20;

/// What a compiled pattern takes beyond the size that it reports, going by the process's memory.
const UNREPORTED_BYTES: usize = 7 << 10;

/// With more ranges than this in all copies of its classes, a pattern gets [`StandIns`]. It is
/// about twelve copies of `\w`, which take several milliseconds to compile.
const MOST_RANGES: usize = 10_000;

/// A final newline is disguised as `\r`, which the engine can find as the end of a line. These
/// bytes make way for it. `\r` does not go straight to 0xFE, beside which `\B` never matches.
const DISPLACED: [(u8, u8); 2] = [(b'\r', 0), (0, 0xFE)];

#[derive(Clone)]
pub struct Linear {
    regex: meta::Regex,
    cache: meta::Cache,
    /// The byte that every match starts with, if more than a literal follows.
    first_byte: Option<u8>,
    marks_final_newline: bool,
    stand_ins: Option<StandIns>,
    /// How many places in the pattern a search may have to track for each byte.
    pub width: usize,
}

impl Linear {
    pub fn compile(text: &str, form: Form) -> Outcome<Linear> {
        let parsed = regex_syntax::parse(text).map_err(|cause| match cause {
            regex_syntax::Error::Parse(cause) => cause.kind().to_string(),
            regex_syntax::Error::Translate(cause) => cause.kind().to_string(),
            other => other.to_string(),
        })?;
        let is_large = total(&parsed, &|set| set.ranges().len()) > MOST_RANGES;
        let stand_ins = (is_large && !form.is_ascii).then(|| StandIns::of(&parsed));
        let alphabet = match &stand_ins {
            Some(stand_ins) => Some(stand_ins.alphabet()),
            None => form.is_ascii.then(|| between('\0', '\x7F')),
        };
        let mut rewrite_set = |mut set: ClassUnicode| {
            alphabet.iter().for_each(|alphabet| set.intersect(alphabet));
            match form.has_final_newline {
                true => disguise_newline(set),
                false => Hir::class(Class::Unicode(set)),
            }
        };
        let hir = rewrite(&parsed, &mut rewrite_set, &|look| rewrite_look(look, form));
        let config = meta::Config::new()
            .nfa_size_limit(Some(MAX_COMPILED_BYTES))
            .line_terminator(if form.has_final_newline { b'\r' } else { b'\n' });
        let built = meta::Builder::new().configure(config).build_from_hir(&hir);
        let regex = built.map_err(|_| "its repeats make it too large")?;
        Ok(Linear {
            cache: regex.create_cache(),
            regex,
            first_byte: first_byte(&hir),
            marks_final_newline: form.has_final_newline,
            stand_ins,
            width: total(&parsed, &|_| 1),
        })
    }

    #[inline]
    pub fn disguise<'a>(&self, subject: &'a str) -> Cow<'a, [u8]> {
        let mut bytes = match &self.stand_ins {
            Some(stand_ins) => Cow::Owned(stand_ins.replace(subject).into_bytes()),
            None => Cow::Borrowed(subject.as_bytes()),
        };
        if self.marks_final_newline
            && let Some((last, others)) = bytes.to_mut().split_last_mut()
        {
            for byte in others {
                *byte = DISPLACED
                    .iter()
                    .find(|(from, _)| from == byte)
                    .map_or(*byte, |&(_, to)| to);
            }
            *last = b'\r';
        }
        bytes
    }

    /// With no slots to fill, it stops as soon as it knows of a match.
    #[inline]
    pub fn search(&mut self, disguised: &[u8], start: usize, slots: &mut [Slot]) -> bool {
        let input = Input::new(disguised).range(start..);
        match slots {
            [] => self
                .regex
                .search_half_with(&mut self.cache, &input.earliest(true))
                .is_some(),
            [start, end] => {
                let found = self.find(input);
                *start = found.and_then(|found| NonMaxUsize::new(found.start()));
                *end = found.and_then(|found| NonMaxUsize::new(found.end()));
                found.is_some()
            }
            _ => self
                .regex
                .search_slots_with(&mut self.cache, &input, slots)
                .is_some(),
        }
    }

    /// A search that is told where its match starts need not scan back for that.
    #[inline]
    fn find(&mut self, mut input: Input) -> Option<Match> {
        if let Some(byte) = self.first_byte {
            let skipped = memchr::memchr(byte, &input.haystack()[input.start()..])?;
            input.set_start(input.start() + skipped);
            let there = input.clone().anchored(Anchored::Yes);
            if let Some(found) = self.regex.search_with(&mut self.cache, &there) {
                return Some(found);
            }
        }
        self.regex.search_with(&mut self.cache, &input)
    }

    pub fn memory_usage(&self) -> usize {
        UNREPORTED_BYTES + self.regex.memory_usage() + self.cache.memory_usage()
    }
}

fn first_byte(pattern: &Hir) -> Option<u8> {
    let HirKind::Concat(parts) = pattern.kind() else {
        return None;
    };
    match parts.first()?.kind() {
        HirKind::Literal(literal) => literal.0.first().copied(),
        _ => None,
    }
}

fn between(first: char, last: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(first, last)])
}

fn contains(set: &ClassUnicode, character: char) -> bool {
    let index = set
        .ranges()
        .partition_point(|range| range.end() < character);
    set.ranges()
        .get(index)
        .is_some_and(|range| range.start() <= character)
}

/// The sum of `measure` over every copy of every class. Each byte of a literal counts as one.
fn total(hir: &Hir, measure: &impl Fn(&ClassUnicode) -> usize) -> usize {
    match hir.kind() {
        HirKind::Class(Class::Unicode(set)) => measure(set),
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(repeat) => {
            let copies = repeat.max.unwrap_or(repeat.min).max(1);
            total(&repeat.sub, measure).saturating_mul(copies as usize)
        }
        other => other
            .subs()
            .iter()
            .fold(0, |sum, part| total(part, measure).saturating_add(sum)),
    }
}

/// Rebuilds a pattern with other classes and anchors. A literal counts as classes of one character.
fn rewrite(
    hir: &Hir,
    set: &mut impl FnMut(ClassUnicode) -> Hir,
    look: &impl Fn(Look) -> Look,
) -> Hir {
    let mut parts = Vec::from_iter(
        hir.kind()
            .subs()
            .iter()
            .map(|part| rewrite(part, set, look)),
    );
    match hir.kind() {
        HirKind::Empty | HirKind::Class(Class::Bytes(_)) => hir.clone(),
        HirKind::Class(Class::Unicode(class)) => set(class.clone()),
        HirKind::Literal(literal) => {
            let text = String::from_utf8_lossy(&literal.0);
            Hir::concat(text.chars().map(|c| set(between(c, c))).collect())
        }
        HirKind::Look(anchor) => Hir::look(look(*anchor)),
        HirKind::Repetition(repeat) => Hir::repetition(Repetition {
            sub: parts.remove(0).into(),
            ..*repeat
        }),
        HirKind::Capture(group) => Hir::capture(Capture {
            index: group.index,
            name: None,
            sub: parts.remove(0).into(),
        }),
        HirKind::Concat(_) => Hir::concat(parts),
        HirKind::Alternation(_) => Hir::alternation(parts),
    }
}

/// The dialect writes `$` as `EndCRLF`. Before a disguised newline, the `LF` anchors see that alone
/// and the `CRLF` ones see every newline.
fn rewrite_look(look: Look, form: Form) -> Look {
    match look {
        Look::EndCRLF if form.has_final_newline => Look::EndLF,
        Look::EndCRLF => Look::End,
        Look::EndLF if form.has_final_newline => Look::EndCRLF,
        Look::StartLF if form.has_final_newline => Look::StartCRLF,
        Look::WordUnicode if form.is_ascii => Look::WordAscii,
        Look::WordUnicodeNegate if form.is_ascii => Look::WordAsciiNegate,
        other => other,
    }
}

/// What fits the disguises of a set's characters.
fn disguise_newline(original: ClassUnicode) -> Hir {
    let mut set = original.clone();
    for (from, _) in DISPLACED {
        set.difference(&between(from.into(), from.into()));
    }
    let moves = DISPLACED.into_iter().chain([(b'\n', b'\r')]);
    let disguises = moves.filter(|&(from, _)| contains(&original, from.into()));
    let mut choices = Vec::from_iter(disguises.map(|(_, to)| Hir::literal([to])));
    if choices.is_empty() || !set.ranges().is_empty() {
        choices.push(Hir::class(Class::Unicode(set)));
    }
    Hir::alternation(choices)
}

/// For each run of characters above ASCII, its start and one character that stands in for it: one
/// that is as long in UTF-8 and that no part of the pattern can tell from it.
#[derive(Clone)]
struct StandIns(Vec<(char, char)>);

impl StandIns {
    fn of(pattern: &Hir) -> StandIns {
        let mut sets = vec![between('\u{80}', '\u{7FF}'), between('\u{800}', '\u{FFFF}')];
        let mut note = |set| {
            if !sets.contains(&set) {
                sets.push(set);
            }
            Hir::empty()
        };
        // `\b` tells word characters from others.
        for hir in regex_syntax::parse(r"\w").iter().chain([pattern]) {
            rewrite(hir, &mut note, &|look| look);
        }
        let ranges = sets.iter().flat_map(ClassUnicode::ranges);
        let edges =
            ranges.flat_map(|range| [Some(range.start()), (range.end()..=char::MAX).nth(1)]);
        let mut starts = Vec::from_iter(edges.flatten().filter(|start| !start.is_ascii()));
        starts.sort_unstable();
        starts.dedup();
        let mut first_of_kind = HashMap::new();
        let with_stand_in = |start| {
            let kind = Vec::from_iter(sets.iter().map(|set| contains(set, start)));
            (start, *first_of_kind.entry(kind).or_insert(start))
        };
        StandIns(starts.into_iter().map(with_stand_in).collect())
    }

    /// The characters that a disguised subject can hold.
    fn alphabet(&self) -> ClassUnicode {
        let singles = self
            .0
            .iter()
            .map(|&(_, only)| ClassUnicodeRange::new(only, only));
        ClassUnicode::new(singles.chain([ClassUnicodeRange::new('\0', '\x7F')]))
    }

    fn replace(&self, subject: &str) -> String {
        let stand_in = |character: char| match character.is_ascii() {
            true => character,
            false => self.0[self.0.partition_point(|&(start, _)| start <= character) - 1].1,
        };
        subject.chars().map(stand_in).collect()
    }
}
