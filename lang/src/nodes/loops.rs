//! The loops.

use super::control::{test, test_slowly};
use super::core::{Adapting, Adaptive, Link, Node, Slot};
use super::operand::{AnyOperand, Operand};
use crate::heap::{Heap, Scalar, Tag, Value, ValueCell};
use crate::runtime::{Cursor, Flow, Interp};
use crate::semantics::mode::{ANY, Mode, rarer_way};
use crate::semantics::ranges::Numbers;
use crate::source::Span;
use crate::value::View;

/// What every loop has.
#[derive(Clone, Copy)]
pub(crate) struct Rounds<'t> {
    pub body: Link<'t>,
    pub next: Link<'t>,
    pub span: Span,
}

impl<'t> Rounds<'t> {
    /// Runs the body for as long as `advance` says. Gives `BREAK` when the loop is over, or else
    /// what the body returned.
    #[inline(always)]
    fn repeat(
        &self,
        interp: &mut Interp,
        mut advance: impl FnMut(&mut Interp) -> Flow<bool>,
    ) -> Flow {
        let body = self.body;
        while advance(interp)? {
            let outcome = body.eval(interp);
            if !matches!(&outcome, Ok(outcome) if outcome.tag() == Tag::Done) {
                std::hint::cold_path();
                let outcome = outcome?;
                if outcome.tag() != Tag::Next {
                    return Ok(outcome);
                }
            }
            interp.check_interrupt(&self.span)?;
        }
        Ok(Scalar::BREAK.to_value())
    }

    #[inline(always)]
    fn finish(&self, outcome: Flow, interp: &mut Interp) -> Flow {
        self.next.unless_leaving(outcome?, Tag::Break, interp)
    }
}

pub(crate) struct While<'t, Condition> {
    pub condition: Condition,
    pub rounds: Rounds<'t>,
}

impl<'t, Condition: Operand<'t>> Adaptive<'t> for While<'t, Condition> {
    const ADAPTS: bool = Condition::CAN_BORROW;
    const HAS_SCALAR_MODE: bool = true;

    /// A loop has no state of its own, so in a new mode it simply starts again.
    #[inline(always)]
    fn eval<const MODE: Mode>(this: &Adapting<'t, Self>, interp: &mut Interp) -> Flow {
        let mut has_moved_on = false;
        let outcome = this.rounds.repeat(
            interp,
            #[inline(always)]
            |interp| match test::<MODE, _>(&this.condition, interp) {
                Some(holds) => holds,
                None => {
                    has_moved_on = MODE != ANY && this.note_miss();
                    Ok(!has_moved_on && test_slowly(&this.condition, interp)?)
                }
            },
        );
        if has_moved_on {
            return this.rerun(interp);
        }
        this.rounds.finish(outcome, interp)
    }
}

/// A `while` whose body starts by testing the condition.
pub(crate) struct Endless<'t>(pub Rounds<'t>);

impl<'t> Node<'t> for Endless<'t> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        let outcome = self.0.repeat(interp, |_| Ok(true));
        self.0.finish(outcome, interp)
    }
}

/// Where a generator re-enters a loop: `rest.body` finishes the round, and `again` is the loop.
pub(crate) struct Reentry<'t> {
    pub rest: Rounds<'t>,
    pub again: Link<'t>,
}

impl<'t> Node<'t> for Reentry<'t> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        let outcome = self.rest.body.eval(interp)?;
        if outcome.tag() != Tag::Done {
            rarer_way();
            if outcome.tag() != Tag::Next {
                return self.rest.finish(Ok(outcome), interp);
            }
        }
        self.again.eval(interp)
    }
}

/// A loop that owns variables which closures keep. However it ends, it closes them.
#[derive(Clone, Copy)]
pub(crate) struct Closing<'t> {
    pub body: Link<'t>,
    /// Each holds the open cell of one variable, once a closure of this round has needed it.
    pub open_cells: &'t [Slot<'t>],
    /// In a generator: not null while it is yielding, which does not end the loop.
    pub resume_point: Option<Slot<'t>>,
}

impl<'t> Closing<'t> {
    pub fn close(&self, heap: &mut Heap) {
        for slot in self.open_cells {
            let open = heap.claim(slot.cell.replace(Value::NULL));
            if let Some(cell) = open.downcast::<ValueCell>() {
                cell.close(heap);
            }
        }
    }
}

impl<'t> Node<'t> for Closing<'t> {
    fn eval(&self, interp: &mut Interp) -> Flow {
        let outcome = self.body.eval(interp);
        if self.resume_point.is_none_or(|it| it.read().is_null()) {
            self.close(&mut interp.heap);
        }
        outcome
    }
}

/// The numbers that a loop counts through.
#[derive(Clone, Copy)]
pub(crate) enum Counting<'t> {
    Range(AnyOperand<'t>, AnyOperand<'t>),
    Repeat(AnyOperand<'t>),
}

impl<'t> Counting<'t> {
    #[inline(always)]
    fn numbers(&self, interp: &mut Interp, span: Span) -> Flow<Option<Numbers>> {
        let numbers = match self {
            Counting::Repeat(count) => Numbers::up_to(count.get(interp)?),
            Counting::Range(first, last) => {
                Numbers::between(first.get(interp)?, last.get(interp)?).map(Some)
            }
        };
        interp.check(numbers, span)
    }
}

/// A `for` over a range or a `repeat`, with one variable and no `yield`.
pub(crate) struct Count<'t> {
    pub counting: Counting<'t>,
    pub variable: Slot<'t>,
    pub rounds: Rounds<'t>,
}

impl<'t> Node<'t> for Count<'t> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        let Some(numbers) = self.counting.numbers(interp, self.rounds.span)? else {
            return self.rounds.next.eval(interp);
        };
        let Numbers { first, last, step } = numbers;
        // The widest range is one round short, which nobody will wait to see.
        let (mut number, mut left) = (first, first.abs_diff(last).saturating_add(1));
        let variable = self.variable.cell;
        let outcome = self.rounds.repeat(
            interp,
            #[inline(always)]
            |interp| {
                if left == 0 {
                    return Ok(false);
                }
                variable.set(&mut interp.heap, number.into());
                (number, left) = (number.wrapping_add(step), left - 1);
                Ok(true)
            },
        );
        self.rounds.finish(outcome, interp)
    }
}

/// What a `for` or `repeat` goes over.
#[derive(Clone, Copy)]
pub(crate) enum Domain<'t> {
    Numbers(Counting<'t>),
    Value(AnyOperand<'t>),
}

/// Any other `for` or `repeat`.
#[derive(Clone, Copy)]
pub(crate) struct For<'t> {
    pub domain: Domain<'t>,
    pub first: Slot<'t>,
    pub second: Option<Slot<'t>>,
    pub rounds: Rounds<'t>,
}

impl<'t> For<'t> {
    #[inline(always)]
    pub fn start(&self, interp: &mut Interp) -> Flow<Cursor> {
        match &self.domain {
            Domain::Value(source) => source.get(interp).map(Cursor::over),
            Domain::Numbers(counting) => {
                let numbers = counting.numbers(interp, self.rounds.span)?;
                Ok(numbers.map_or_else(|| Cursor::over(Value::NULL), Cursor::counting))
            }
        }
    }

    #[inline(always)]
    fn bind(&self, values: Option<(Value, Value)>, heap: &mut Heap) -> bool {
        let Some((first, second)) = values else {
            return false;
        };
        self.first.set(heap, first);
        if let Some(slot) = self.second {
            slot.set(heap, second);
        }
        true
    }

    #[inline(always)]
    fn follow(&self, cursor: &Cursor, interp: &mut Interp) -> Flow {
        let Some(generator) = cursor.generator() else {
            return self.follow_items(cursor, interp);
        };
        self.rounds.repeat(
            interp,
            #[inline(always)]
            |interp| {
                let item = generator.resume(interp, &self.rounds.span)?;
                let values = item.map(|item| (item, cursor.next_round().into()));
                Ok(self.bind(values, &mut interp.heap))
            },
        )
    }

    #[inline(never)]
    fn follow_items(&self, cursor: &Cursor, interp: &mut Interp) -> Flow {
        self.rounds.repeat(
            interp,
            #[inline(always)]
            |interp| {
                let values = cursor.advance(self.second.is_some(), interp, &self.rounds.span)?;
                Ok(self.bind(values, &mut interp.heap))
            },
        )
    }

    /// `item` is given the number of the round.
    #[inline(never)]
    fn over<const HAS_SECOND: bool>(
        &self,
        mut item: impl FnMut(usize) -> Option<Value>,
        interp: &mut Interp,
    ) -> Flow {
        let (first, second) = (self.first.cell, self.second.unwrap_or(self.first).cell);
        let mut round = 0;
        self.rounds.repeat(
            interp,
            #[inline(always)]
            |interp| {
                let Some(item) = item(round) else {
                    return Ok(false);
                };
                first.set(&mut interp.heap, item);
                if HAS_SECOND {
                    second.set(&mut interp.heap, round.into());
                }
                round += 1;
                Ok(true)
            },
        )
    }

    /// Lists, bytes and strings keep their state in registers.
    #[inline(always)]
    fn repeat<const HAS_SECOND: bool>(&self, interp: &mut Interp) -> Flow {
        let cursor = match &self.domain {
            Domain::Value(source) => {
                let source = source.get(interp)?;
                if let Some(list) = source.as_list() {
                    return self.over::<HAS_SECOND>(|round| list.get(round), interp);
                }
                if let View::Bytes(bytes) = source.view() {
                    let item = |round| bytes.get(round).map(Value::from);
                    return self.over::<HAS_SECOND>(item, interp);
                }
                if let Some(mut characters) = source.as_str().map(str::chars) {
                    return self
                        .over::<HAS_SECOND>(move |_| characters.next().map(Value::from), interp);
                }
                Cursor::over(source)
            }
            Domain::Numbers(_) => self.start(interp)?,
        };
        self.follow_out_of_line(&cursor, interp)
    }

    #[inline(never)]
    fn follow_out_of_line(&self, cursor: &Cursor, interp: &mut Interp) -> Flow {
        self.follow(cursor, interp)
    }
}

impl<'t> Node<'t> for For<'t> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        let outcome = match self.second {
            Some(_) => self.repeat::<true>(interp),
            None => self.repeat::<false>(interp),
        };
        self.rounds.finish(outcome, interp)
    }
}

/// A loop that a generator may leave and re-enter. Its cursor is in a slot.
pub(crate) struct ResumableFor<'t> {
    pub each: For<'t>,
    pub cursor: Slot<'t>,
}

impl<'t> Node<'t> for ResumableFor<'t> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        let outcome = {
            let cursor = self.cursor.read();
            let cursor = cursor.downcast::<Cursor>().expect("the loop has started");
            self.each.follow(cursor, interp)
        };
        self.each.rounds.finish(outcome, interp)
    }
}
