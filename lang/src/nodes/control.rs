//! Nodes that decide what runs next.

use super::core::{Frame, Link, Node};
use super::operand::{FAST, Operand, SLOW};
use crate::heap::{Displaced, Heap, Tag, Value};
use crate::runtime::{Flow, Interp};

/// A node that needs no name.
pub(crate) struct Inline<F>(pub F);

impl<'t, F: Fn(&Frame<'t>, &mut Interp) -> Flow + 't> Node<'t> for Inline<F> {
    #[inline(always)]
    fn eval(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        self.0(frame, interp)
    }
}

/// What a simple statement does.
pub(crate) trait Action<'t>: 't {
    /// Whether `attempt` can succeed.
    const CAN_ATTEMPT: bool = false;

    /// Does it with borrowed operands, and gives the value that it overwrote. If this path cannot,
    /// it has no effect.
    #[inline]
    fn attempt<const PATH: bool>(&self, _: &Frame<'t>, _: &Heap) -> Option<Displaced> {
        None
    }

    /// The general way.
    fn perform(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow<()>;
}

/// A simple statement.
pub(crate) struct Then<'t, A> {
    pub action: A,
    pub next: Link<'t>,
}

impl<'t, A: Action<'t>> Then<'t, A> {
    #[inline(always)]
    fn perform(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        match self.action.perform(frame, interp) {
            Ok(()) => self.next.eval(frame, interp),
            Err(unwind) => unwind.onward(),
        }
    }

    #[inline(never)]
    fn perform_slowly(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let Some(old) = self.action.attempt::<SLOW>(frame, &interp.heap) else {
            return self.perform(frame, interp);
        };
        interp.heap.claim(old);
        self.next.eval(frame, interp)
    }
}

/// Out of line, so that a statement's fast path needs no stack frame.
#[inline(never)]
fn free_and_go_on<'t>(next: Link<'t>, frame: &Frame<'t>, interp: &mut Interp, last: Value) -> Flow {
    drop(last);
    next.eval(frame, interp)
}

impl<'t, A: Action<'t>> Node<'t> for Then<'t, A> {
    #[inline(always)]
    fn eval(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        if !A::CAN_ATTEMPT {
            return self.perform(frame, interp);
        }
        let Some(old) = self.action.attempt::<FAST>(frame, &interp.heap) else {
            std::hint::cold_path();
            return self.perform_slowly(frame, interp);
        };
        match interp.heap.claim(old).drop_unless_last() {
            None => self.next.eval(frame, interp),
            Some(last) => free_and_go_on(self.next, frame, interp, last),
        }
    }
}

/// An action with no fast path. It runs out of line, so that its locals are gone when the next
/// statement runs.
pub(crate) struct Effect<F>(pub F);

impl<'t, F: Fn(&Frame<'t>, &mut Interp) -> Flow<()> + 't> Action<'t> for Effect<F> {
    #[inline(never)]
    fn perform(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow<()> {
        self.0(frame, interp)
    }
}

/// An expression as a statement.
pub(crate) struct Discard<'t>(pub Link<'t>);

impl<'t> Action<'t> for Discard<'t> {
    #[inline]
    fn perform(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow<()> {
        self.0.eval(frame, interp).map(drop)
    }
}

/// The truth of the values that conditions usually have.
#[inline]
fn usual_truth(value: &Value) -> Option<bool> {
    if value.tag() == Tag::True {
        Some(true)
    } else if value.tag() == Tag::False || value.tag() == Tag::Null {
        Some(false)
    } else {
        std::hint::cold_path();
        (value.tag() == Tag::Object).then_some(true)
    }
}

#[inline(never)]
fn general_truth(value: Flow) -> Flow<bool> {
    Ok(value?.is_truthy())
}

#[inline(always)]
fn truth(value: Flow) -> Flow<bool> {
    match &value {
        Ok(value) if value.tag() == Tag::True => Ok(true),
        Ok(value) if value.tag() == Tag::False => Ok(false),
        _ => {
            std::hint::cold_path();
            general_truth(value)
        }
    }
}

#[inline(never)]
fn test_slowly<'t>(
    condition: &impl Operand<'t>,
    frame: &Frame<'t>,
    interp: &mut Interp,
) -> Flow<bool> {
    truth(condition.get_slowly(frame, interp))
}

#[inline(always)]
pub(crate) fn test<'t, C: Operand<'t>>(
    condition: &C,
    frame: &Frame<'t>,
    interp: &mut Interp,
) -> Flow<bool> {
    if !C::CAN_BORROW {
        return truth(condition.compute(frame, interp));
    }
    match usual_truth(&condition.borrow::<FAST>(frame, &interp.heap)) {
        Some(holds) => Ok(holds),
        None => test_slowly(condition, frame, interp),
    }
}

/// An `if`, a guard, `? :`, one test of a `case`, or one side of `&&` or `||` in a condition.
pub(crate) struct Branch<'t, Condition> {
    pub condition: Condition,
    pub yes: Link<'t>,
    pub no: Link<'t>,
}

impl<'t, Condition: Operand<'t>> Branch<'t, Condition> {
    #[inline(always)]
    fn follow(&self, holds: Flow<bool>, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        match holds {
            Ok(true) => self.yes.eval(frame, interp),
            Ok(false) => {
                // Keeps the two calls apart. Merged, they are one jump that waits for the
                // condition.
                std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
                self.no.eval(frame, interp)
            }
            Err(unwind) => unwind.onward(),
        }
    }

    #[inline(never)]
    fn decide_slowly(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        self.follow(
            truth(self.condition.get_slowly(frame, interp)),
            frame,
            interp,
        )
    }
}

impl<'t, Condition: Operand<'t>> Node<'t> for Branch<'t, Condition> {
    #[inline(always)]
    fn eval(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        if !Condition::CAN_BORROW {
            return self.follow(test(&self.condition, frame, interp), frame, interp);
        }
        let Some(holds) = usual_truth(&self.condition.borrow::<FAST>(frame, &interp.heap)) else {
            std::hint::cold_path();
            return self.decide_slowly(frame, interp);
        };
        self.follow(Ok(holds), frame, interp)
    }
}

/// Runs statements that end in `DONE`, then goes on.
pub(crate) struct Sequence<'t> {
    pub first: Link<'t>,
    pub next: Link<'t>,
}

impl<'t> Node<'t> for Sequence<'t> {
    fn eval(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let outcome = self.first.eval(frame, interp)?;
        self.next.unless_leaving(outcome, Tag::Done, frame, interp)
    }
}
