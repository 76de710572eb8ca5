//! Nodes that decide what runs next.

use super::core::{Adapting, Adaptive, Frame, Link, Node};
use super::operand::Operand;
use crate::heap::{Displaced, Heap, Tag, Value};
use crate::runtime::{Flow, Interp};
use crate::semantics::mode::{ANY, INTEGERS, Mode};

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
    /// As for a node.
    const ADAPTS: bool = Self::CAN_ATTEMPT;
    const HAS_ARITHMETIC: bool = false;
    /// Whether a failed attempt says that the mode is too narrow.
    const FAILURE_IS_MISS: bool = true;

    /// Does it with borrowed operands, and gives the value that it overwrote. If the mode cannot,
    /// it has no effect.
    #[inline]
    fn attempt<const MODE: Mode>(&self, _: &Frame<'t>, _: &Heap) -> Option<Displaced> {
        None
    }

    /// The general way.
    fn perform(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow<()>;

    /// For an action that adapts but cannot attempt: does it, and gives the value that it overwrote
    /// if all was as the mode expects.
    #[inline]
    fn expecting<const MODE: Mode>(
        &self,
        frame: &Frame<'t>,
        interp: &mut Interp,
    ) -> Result<Displaced, Flow<()>> {
        Err(self.perform(frame, interp))
    }
}

/// A simple statement.
pub(crate) struct Then<'t, A> {
    pub action: A,
    pub next: Link<'t>,
}

impl<'t, A: Action<'t>> Then<'t, A> {
    #[inline(never)]
    fn perform_slowly(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        go_on(self.next, self.action.perform(frame, interp), frame, interp)
    }

    #[cold]
    #[inline(never)]
    fn missed(
        this: &Adapting<'t, Self>,
        frame: &Frame<'t>,
        interp: &mut Interp,
        outcome: Flow<()>,
    ) -> Flow {
        this.note_miss();
        go_on(this.next, outcome, frame, interp)
    }
}

#[inline(always)]
fn go_on<'t>(next: Link<'t>, outcome: Flow<()>, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
    match outcome {
        Ok(()) => next.eval(frame, interp),
        Err(unwind) => unwind.onward(),
    }
}

/// Out of line, so that a statement's fast path needs no stack frame.
#[inline(never)]
fn free_and_go_on<'t>(next: Link<'t>, frame: &Frame<'t>, interp: &mut Interp, last: Value) -> Flow {
    drop(last);
    next.eval(frame, interp)
}

impl<'t, A: Action<'t>> Adaptive<'t> for Then<'t, A> {
    const ADAPTS: bool = A::ADAPTS;
    const HAS_ARITHMETIC: bool = A::HAS_ARITHMETIC;

    #[inline(always)]
    fn eval<const MODE: Mode>(
        this: &Adapting<'t, Self>,
        frame: &Frame<'t>,
        interp: &mut Interp,
    ) -> Flow {
        // Read first: on many servers a load waits until every store before it has its address.
        let next = this.next;
        let old = if A::CAN_ATTEMPT {
            match this.action.attempt::<MODE>(frame, &interp.heap) {
                Some(old) => old,
                None if MODE == ANY => return this.perform_slowly(frame, interp),
                None if A::FAILURE_IS_MISS => return this.miss(frame, interp),
                None => return this.retry(frame, interp),
            }
        } else if MODE == ANY {
            return go_on(next, this.action.perform(frame, interp), frame, interp);
        } else {
            match this.action.expecting::<MODE>(frame, interp) {
                Ok(old) => old,
                Err(outcome) => return Then::missed(this, frame, interp, outcome),
            }
        };
        match interp.heap.claim(old).drop_unless_last() {
            None => next.eval(frame, interp),
            Some(last) => free_and_go_on(next, frame, interp, last),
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
    match usual_truth(&condition.borrow::<INTEGERS>(frame, &interp.heap)) {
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

    #[cold]
    #[inline(never)]
    fn missed(
        this: &Adapting<'t, Self>,
        frame: &Frame<'t>,
        interp: &mut Interp,
        value: Flow,
    ) -> Flow {
        this.note_miss();
        this.follow(truth(value), frame, interp)
    }
}

impl<'t, Condition: Operand<'t>> Adaptive<'t> for Branch<'t, Condition> {
    const ADAPTS: bool = Condition::ADAPTS;
    const HAS_ARITHMETIC: bool = Condition::HAS_ARITHMETIC;

    #[inline(always)]
    fn eval<const MODE: Mode>(
        this: &Adapting<'t, Self>,
        frame: &Frame<'t>,
        interp: &mut Interp,
    ) -> Flow {
        let holds = if Condition::CAN_BORROW {
            match usual_truth(&this.condition.borrow::<MODE>(frame, &interp.heap)) {
                Some(holds) => Ok(holds),
                None if MODE == ANY => return this.decide_slowly(frame, interp),
                None => return this.miss(frame, interp),
            }
        } else if MODE == ANY {
            truth(this.condition.compute(frame, interp))
        } else {
            match this.condition.expect::<MODE>(frame, interp) {
                // Only a comparison adapts here, so the result is a boolean.
                Ok(result) => Ok(result.tag() == Tag::True),
                Err(value) => return Branch::missed(this, frame, interp, value),
            }
        };
        this.follow(holds, frame, interp)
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
