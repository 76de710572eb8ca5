//! Regular expressions: a pattern, and the walk over its matches.

mod cache;
mod dialect;
mod engine;
mod linear;
mod scanner;
#[cfg(test)]
mod tests;

use std::ops::Range;

use kiwi_lang::heap::meter;
use kiwi_lang::value::Text;
use kiwi_lang::{Error, Kind, Result, interrupt};

pub use cache::with;
use dialect::Translation;
pub use dialect::{Group, find_group};
use engine::{Engine, Form, Slot};

use super::background::Worker;

/// A search is charged this, and a step for each byte of its text.
const SEARCH_STEPS: usize = 40;

/// The most backtracking steps in one search.
const MAX_BACKTRACKS: usize = 20_000_000;

/// No engine can be stopped within a search. So one that might take long runs on another thread,
/// which Ctrl-C can leave behind. This bounds the subject's length times the pattern's width for
/// the others: about half a second on the slowest path.
const MOST_LINEAR_STEPS: usize = 1 << 26;

/// The same for the subject's length times the backtracking steps, each of which may scan it.
const MOST_BACKTRACKING_STEPS: usize = 1 << 30;

/// An engine's tables grow as it searches. They are measured again after this many bytes.
const MEASURE_EVERY: usize = 1 << 10;

/// How many matches another thread hands over at once.
const BATCH: usize = 1 << 12;

/// What a walk must find out. Less is quicker.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Existence,
    Place,
    Groups,
}

pub struct Pattern {
    source: Box<str>,
    translation: Translation,
    engines: Vec<(Form, Engine)>,
    slots: Vec<Slot>,
    unmeasured_bytes: usize,
}

impl Pattern {
    fn new(source: &str) -> Result<Pattern> {
        let translation = dialect::translate(source).map_err(|cause| invalid(source, &cause))?;
        let captures: usize = translation
            .groups
            .iter()
            .map(|group| group.members.len())
            .sum();
        Ok(Pattern {
            source: source.into(),
            translation,
            engines: Vec::new(),
            slots: vec![None; 2 * (1 + captures)],
            unmeasured_bytes: MEASURE_EVERY,
        })
    }

    /// Kiwi's groups 1.., of which the named ones come last.
    pub fn groups(&self) -> &[Group] {
        &self.translation.groups
    }

    #[inline]
    fn measure_if_grown(&mut self) -> Option<usize> {
        if self.unmeasured_bytes < MEASURE_EVERY {
            return None;
        }
        self.unmeasured_bytes = 0;
        let engines: usize = self
            .engines
            .iter()
            .map(|(_, engine)| engine.memory_usage())
            .sum();
        Some(size_of::<Pattern>() + 2 * self.source.len() + self.translation.text.len() + engines)
    }

    /// Calls `visit` on each match until it gives false.
    #[inline]
    pub fn walk<'a>(
        &mut self,
        subject: Text<'a>,
        detail: Detail,
        visit: impl FnMut(Found<'a, '_>) -> Result<bool>,
    ) -> Result<()> {
        self.search(subject, self.form_for(subject), detail, usize::MAX, visit)
    }

    /// What `describe` makes of the first match.
    #[inline]
    pub fn first<'a, T>(
        &mut self,
        subject: Text<'a>,
        detail: Detail,
        describe: impl Fn(Found<'a, '_>) -> T,
    ) -> Result<Option<T>> {
        self.first_in(subject, self.form_for(subject), detail, describe)
    }

    pub fn matches_whole(&mut self, subject: Text) -> Result<bool> {
        let form = Form {
            is_whole: true,
            ..self.form_for(subject)
        };
        Ok(self
            .first_in(subject, form, Detail::Existence, |_| ())?
            .is_some())
    }

    #[inline]
    fn first_in<'a, T>(
        &mut self,
        subject: Text<'a>,
        form: Form,
        detail: Detail,
        describe: impl Fn(Found<'a, '_>) -> T,
    ) -> Result<Option<T>> {
        let mut first = None;
        self.search(subject, form, detail, 1, |found| {
            first = Some(describe(found));
            Ok(false)
        })?;
        Ok(first)
    }

    #[inline]
    fn form_for(&self, subject: Text) -> Form {
        let text = subject.as_str();
        if self.translation.backtracks {
            // Few classes of size, since each is compiled anew.
            let size_class = [14, 18, 22, 26]
                .into_iter()
                .find(|bits| text.len() >> bits == 0);
            let backtrack_limit = MOST_BACKTRACKING_STEPS >> size_class.unwrap_or(30);
            return Form {
                backtrack_limit,
                ..Form::default()
            };
        }
        Form {
            is_ascii: subject.is_ascii(),
            has_final_newline: self.translation.has_final_anchor && text.ends_with('\n'),
            ..Form::default()
        }
    }

    /// The index of the engine for a form.
    #[inline]
    fn compiled(&mut self, form: Form) -> Result<usize> {
        if let Some(index) = self.engines.iter().position(|(known, _)| *known == form) {
            return Ok(index);
        }
        let engine = Engine::compile(&self.translation, form)
            .map_err(|cause| invalid(&self.source, &cause))?;
        self.engines.push((form, engine));
        self.unmeasured_bytes = MEASURE_EVERY;
        Ok(self.engines.len() - 1)
    }

    /// `visit` gives false by match number `most`.
    #[inline]
    fn search<'a>(
        &mut self,
        subject: Text<'a>,
        form: Form,
        detail: Detail,
        most: usize,
        mut visit: impl FnMut(Found<'a, '_>) -> Result<bool>,
    ) -> Result<()> {
        meter::charge_steps(SEARCH_STEPS + subject.as_str().len());
        let subject = subject.as_str();
        let slot_count = match detail {
            Detail::Existence => 0,
            Detail::Place => 2,
            Detail::Groups => self.slots.len(),
        };
        let index = self.compiled(form)?;
        self.unmeasured_bytes += subject.len();
        let (engine, slots) = (&mut self.engines[index].1, &mut self.slots[..slot_count]);
        let groups = &self.translation.groups;
        let mut position = 0;
        if is_brief(engine, subject, most == 1 && !form.is_whole) {
            let mut cursor = engine.cursor(subject, 0);
            while let Ok(is_found) = engine.advance(&mut cursor, slots) {
                interrupt::check()?;
                if !is_found
                    || !visit(Found {
                        subject,
                        slots,
                        groups,
                    })?
                {
                    return Ok(());
                }
            }
            position = cursor.position;
        }

        let backtrack_limit = if self.translation.backtracks {
            MAX_BACKTRACKS
        } else {
            0
        };
        let index = self.compiled(Form {
            backtrack_limit,
            ..form
        })?;
        let worker = search_aside(
            self.engines[index].1.clone(),
            subject.into(),
            position,
            slot_count.max(2),
            most,
        )?;
        while let Some(batch) = worker.receive()? {
            for slots in batch.map_err(gave_up)?.chunks(slot_count.max(2)) {
                if !visit(Found {
                    subject,
                    slots,
                    groups: self.groups(),
                })? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

/// Whether a search will end too soon to hold up Ctrl-C. The backtracking engine has its limit.
#[inline]
fn is_brief(engine: &mut Engine, subject: &str, wants_first: bool) -> bool {
    let Engine::Linear(linear) = engine else {
        return true;
    };
    if subject.len().saturating_mul(linear.width) <= MOST_LINEAR_STEPS {
        return true;
    }
    // Copying a long subject for another thread would cost far more than finding an early match.
    let opening = &subject[..subject.floor_char_boundary((MOST_LINEAR_STEPS / linear.width) >> 4)];
    let mut slots = [None; 2];
    wants_first
        && linear.search(&linear.disguise(opening), 0, &mut slots)
        && slots[1].is_some_and(|end| end.get() < opening.len() / 2)
}

/// Starts a thread that sends the slots of up to `most` matches, in batches.
fn search_aside(
    mut engine: Engine,
    subject: String,
    position: usize,
    slot_count: usize,
    most: usize,
) -> Result<Worker<Result<Vec<Slot>, String>>> {
    let is_linear = matches!(engine, Engine::Linear(_));
    // Between batches the thread learns that nobody waits, and backtracking can be slow for each match.
    let batch_size = slot_count * if is_linear { BATCH } else { BATCH / 16 };
    Worker::start(move |sender| {
        let mut cursor = engine.cursor(&subject, position);
        let (mut slots, mut batch) = (vec![None; slot_count], Vec::new());
        for _ in 0..most {
            match engine.advance(&mut cursor, &mut slots) {
                Ok(true) => batch.extend_from_slice(&slots),
                Ok(false) => break,
                Err(cause) => {
                    return sender
                        .send(Ok(batch))
                        .and_then(|()| sender.send(Err(cause)));
                }
            }
            if batch.len() >= batch_size {
                sender.send(Ok(std::mem::take(&mut batch)))?;
            }
        }
        sender.send(Ok(batch))
    })
}

/// One match.
#[derive(Clone, Copy)]
pub struct Found<'a, 'p> {
    subject: &'a str,
    slots: &'p [Slot],
    groups: &'p [Group],
}

impl<'a, 'p> Found<'a, 'p> {
    #[inline]
    fn capture(self, number: usize) -> Option<Range<usize>> {
        Some((*self.slots.get(2 * number)?)?.get()..self.slots[2 * number + 1]?.get())
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.capture(0).unwrap_or_default()
    }

    #[inline]
    pub fn text(self) -> &'a str {
        &self.subject[self.range()]
    }

    /// The latest capture of the group at this index of [`Pattern::groups`], or an empty string.
    #[inline]
    pub fn group(self, index: usize) -> &'a str {
        let captures = self.groups[index]
            .members
            .iter()
            .filter_map(|&member| self.capture(member));
        let latest = captures.max_by_key(|range| range.end);
        latest
            .and_then(|range| self.subject.get(range))
            .unwrap_or_default()
    }

    /// The text of groups 1...
    #[inline]
    pub fn groups(self) -> impl Iterator<Item = &'a str> {
        (0..self.groups.len()).map(move |index| self.group(index))
    }

    pub fn named_groups(self) -> impl Iterator<Item = (&'p str, &'a str)> {
        let all = self.groups.iter().zip(self.groups());
        all.filter_map(|(group, text)| Some((group.name.as_deref()?, text)))
    }
}

#[cold]
fn invalid(source: &str, cause: &str) -> Error {
    Error::new(
        Kind::Regex,
        format!("the pattern `{source:.60}` is not valid: {cause}"),
    )
}

#[cold]
fn gave_up(cause: String) -> Error {
    Error::new(Kind::Regex, format!("the search was stopped: {cause}")).with_help(
        "avoid a repeat inside a repeat, such as `(a+)+`, next to look-around or a backreference",
    )
}
