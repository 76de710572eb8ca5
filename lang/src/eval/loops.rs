//! The loops.

use super::control::test;
use super::node::{Flow, Frame, Link, Node};
use super::operand::{AnyOperand, Operand, Slot};
use super::{Generator, Interp, operators};
use crate::error::{Error, Kind, Result};
use crate::interrupt;
use crate::source::Span;
use crate::value::{Tag, Value, View};

/// What every loop has.
#[derive(Clone, Copy)]
pub(crate) struct Rounds {
    pub body: Link,
    pub next: Link,
    pub span: Span,
}

impl Rounds {
    /// Runs the body for as long as `advance` says, then goes on.
    #[inline(always)]
    fn run(
        &self,
        frame: Frame,
        vm: &mut Interp,
        advance: impl FnMut(&mut Interp) -> Flow<bool>,
    ) -> Flow {
        let outcome = self.repeat(frame, vm, advance)?;
        self.finish(outcome, frame, vm)
    }

    /// Gives `BREAK` when the loop is over, or else what the body returned.
    #[inline(always)]
    fn repeat(
        &self,
        frame: Frame,
        vm: &mut Interp,
        mut advance: impl FnMut(&mut Interp) -> Flow<bool>,
    ) -> Flow {
        while advance(vm)? {
            let outcome = self.body.eval(frame, vm);
            if !matches!(&outcome, Ok(outcome) if outcome.raw().tag == Tag::Done) {
                std::hint::cold_path();
                let outcome = outcome?;
                if outcome.raw().tag != Tag::Next {
                    return Ok(outcome);
                }
            }
            if interrupt::is_requested() {
                std::hint::cold_path();
                return Err(vm.refuse_to_go_on(self.span));
            }
        }
        Ok(Value::scalar(super::node::BREAK))
    }

    #[inline(always)]
    fn finish(&self, outcome: Value, frame: Frame, vm: &mut Interp) -> Flow {
        self.next.unless_leaving(outcome, Tag::Break, frame, vm)
    }
}

pub(crate) struct While<Condition> {
    pub condition: Condition,
    pub rounds: Rounds,
}

impl<Condition: Operand> Node for While<Condition> {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.rounds.run(
            frame,
            vm,
            #[inline(always)]
            |vm| test(&self.condition, frame, vm),
        )
    }
}

/// A `while` whose body starts by testing the condition.
pub(crate) struct Endless(pub Rounds);

impl Node for Endless {
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.0.run(frame, vm, |_| Ok(true))
    }
}

/// Where a generator re-enters a loop: `rest.body` finishes the round, and `again` is the loop.
pub(crate) struct Reentry {
    pub rest: Rounds,
    pub again: Link,
}

impl Node for Reentry {
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let outcome = self.rest.body.eval(frame, vm)?;
        match outcome.raw().tag {
            Tag::Done | Tag::Next => self.again.eval(frame, vm),
            _ => self.rest.finish(outcome, frame, vm),
        }
    }
}

/// The numbers that a loop counts through.
#[derive(Clone, Copy)]
pub(crate) enum Numbers {
    Range(AnyOperand, AnyOperand),
    Repeat(AnyOperand),
}

impl Numbers {
    /// The first, the last and the step; None if there are none.
    #[inline(always)]
    fn ends(&self, frame: Frame, vm: &mut Interp, span: Span) -> Flow<Option<(i64, i64, i64)>> {
        let ends = match self {
            Numbers::Repeat(count) => repetitions(count.get(frame, vm)?),
            Numbers::Range(first, last) => {
                let first = first.get(frame, vm)?;
                operators::range_ends(first, last.get(frame, vm)?).map(Some)
            }
        };
        vm.check(ends, span)
    }
}

/// A `for` over a range or a `repeat`, with one variable and no `yield`.
pub(crate) struct Count {
    pub numbers: Numbers,
    pub variable: Slot,
    pub rounds: Rounds,
}

impl Node for Count {
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let Some((mut number, last, step)) = self.numbers.ends(frame, vm, self.rounds.span)? else {
            return self.rounds.next.eval(frame, vm);
        };
        let (end, mut is_first) = (last.wrapping_add(step), true);
        self.rounds.run(
            frame,
            vm,
            #[inline(always)]
            |_| {
                if number == end && !is_first {
                    return Ok(false);
                }
                self.variable.set(frame, number.into());
                (number, is_first) = (number.wrapping_add(step), false);
                Ok(true)
            },
        )
    }
}

/// What a `for` or `repeat` goes over.
#[derive(Clone, Copy)]
pub(crate) enum Domain {
    Numbers(Numbers),
    Value(AnyOperand),
}

/// How far a `for` or `repeat` has come. It is plain values, so that a generator can keep it in its
/// frame.
#[repr(C)]
pub(crate) struct Cursor {
    /// The collection, or the step when counting.
    source: Value,
    /// The keys of a hashmap, or the last number when counting.
    extent: Value,
    /// The next number when counting, until it becomes null; the byte offset in a string.
    position: Value,
    rounds: Value,
}

impl Cursor {
    pub const SLOTS: usize = size_of::<Cursor>() / size_of::<Value>();

    fn counting((first, last, step): (i64, i64, i64)) -> Cursor {
        Cursor {
            source: step.into(),
            extent: last.into(),
            position: first.into(),
            rounds: 0.into(),
        }
    }

    fn over(source: Value) -> Cursor {
        Cursor {
            extent: source.as_map().map(|map| map.keys()).into(),
            // An integer here would mean counting.
            source: if source.as_int().is_some() {
                Value::NULL
            } else {
                source
            },
            position: 0.into(),
            rounds: 0.into(),
        }
    }

    /// The next values of the two loop variables. The second is null unless it is wanted.
    #[inline(always)]
    fn advance(
        &mut self,
        wants_second: bool,
        vm: &mut Interp,
        span: Span,
    ) -> Flow<Option<(Value, Value)>> {
        let round = self.rounds.raw().bits as usize;
        let position = self.position.raw().bits as i64;
        self.rounds = (round + 1).into();
        if let Some(generator) = self.source.downcast::<Generator>() {
            let yielded = generator.resume(vm, span)?;
            return Ok(yielded.map(|item| (item, round.into())));
        }
        let item = match self.source.view() {
            View::List(list) => list.get(round),
            View::Int(_) if self.position.is_null() => None,
            View::Int(step) => {
                let following = (!self.position.is(&self.extent)).then(|| position + step);
                self.position = following.into();
                Some(position.into())
            }
            View::Str(text) => text[position as usize..].chars().next().map(|character| {
                self.position = (position as usize + character.len_utf8()).into();
                character.into()
            }),
            View::Bytes(bytes) => bytes.data().get(round).map(|&byte| byte.into()),
            View::Map(map) => {
                let Some(key) = self.extent.as_list().and_then(|keys| keys.get(round)) else {
                    return Ok(None);
                };
                let value = if wants_second {
                    map.get_near(round, &key)
                } else {
                    Ok(None)
                };
                return Ok(Some((key, vm.check(value, span)?.into())));
            }
            _ => None,
        };
        Ok(item.map(|item| (item, round.into())))
    }
}

/// The head of a `for` or `repeat`.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub domain: Domain,
    pub first: Slot,
    pub second: Option<Slot>,
    pub span: Span,
}

/// The numbers that a `repeat` counts through, if any.
#[inline(always)]
fn repetitions(count: Value) -> Result<Option<(i64, i64, i64)>> {
    let last = count
        .as_int()
        .or(count.as_float().map(|count| count as i64));
    let last = last.ok_or_else(move || wrong_count(count))?;
    Ok((last >= 1).then_some((1, last, 1)))
}

#[cold]
fn wrong_count(count: Value) -> Error {
    let message = format!("`repeat` needs a number, but got {}", count.describe());
    Error::new(Kind::Conversion, message)
}

impl Header {
    #[inline(always)]
    fn start(&self, frame: Frame, vm: &mut Interp) -> Flow<Cursor> {
        match &self.domain {
            Domain::Value(source) => source.get(frame, vm).map(Cursor::over),
            Domain::Numbers(numbers) => {
                let ends = numbers.ends(frame, vm, self.span)?;
                Ok(ends.map_or_else(|| Cursor::over(Value::NULL), Cursor::counting))
            }
        }
    }

    #[inline(always)]
    fn advance(&self, cursor: &mut Cursor, frame: Frame, vm: &mut Interp) -> Flow<bool> {
        let Some((first, second)) = cursor.advance(self.second.is_some(), vm, self.span)? else {
            return Ok(false);
        };
        self.bind(first, second, frame);
        Ok(true)
    }

    #[inline(always)]
    fn bind(&self, first: Value, second: Value, frame: Frame) {
        self.first.set(frame, first);
        if let Some(slot) = self.second {
            slot.set(frame, second);
        }
    }

    /// Starts the loop with its cursor in the frame, from slot `home` on.
    pub fn start_in_frame(&self, home: usize, frame: Frame, vm: &mut Interp) -> Flow<()> {
        let cursor = self.start(frame, vm)?;
        // SAFETY: the builder reserved these slots, and a cursor is that many values.
        drop(unsafe { frame.slot(home).cast::<Cursor>().replace(cursor) });
        Ok(())
    }
}

/// Any other `for` with no `yield` in it.
pub(crate) struct For {
    pub header: Header,
    pub rounds: Rounds,
}

impl For {
    #[inline(never)]
    fn over(&self, items: impl Iterator<Item = Value>, frame: Frame, vm: &mut Interp) -> Flow {
        let mut items = items.enumerate();
        self.rounds.repeat(
            frame,
            vm,
            #[inline(always)]
            |_| {
                let Some((index, item)) = items.next() else {
                    return Ok(false);
                };
                self.header.bind(item, index.into(), frame);
                Ok(true)
            },
        )
    }

    /// Lists and strings keep their state in registers.
    #[inline(never)]
    fn repeat(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let mut cursor = self.header.start(frame, vm)?;
        if let Some(list) = cursor.source.as_list() {
            return self.over(list.iter(), frame, vm);
        }
        if let Some(text) = cursor.source.as_str() {
            return self.over(text.chars().map(Value::from), frame, vm);
        }
        self.rounds.repeat(
            frame,
            vm,
            #[inline(always)]
            |vm| self.header.advance(&mut cursor, frame, vm),
        )
    }
}

impl Node for For {
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let outcome = self.repeat(frame, vm)?;
        self.rounds.finish(outcome, frame, vm)
    }
}

/// A `for` or `repeat` that a generator may leave and re-enter, once `start_in_frame` has run.
pub(crate) struct ResumableFor {
    pub header: Header,
    pub home: usize,
    pub rounds: Rounds,
}

impl Node for ResumableFor {
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.rounds.run(
            frame,
            vm,
            #[inline(always)]
            |vm| {
                // SAFETY: the slots hold a cursor, and nothing else looks at them while the
                // generator runs.
                let cursor = unsafe { &mut *frame.slot(self.home).cast::<Cursor>() };
                self.header.advance(cursor, frame, vm)
            },
        )
    }
}
