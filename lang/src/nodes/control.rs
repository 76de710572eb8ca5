//! Nodes that decide what runs next.

use super::core::{Adapting, Adaptive, Link, Node};
use super::operand::{AnyOperand, Operand};
use crate::heap::{Borrowed, Displaced, FrozenHeap, Tag, Value};
use crate::runtime::{Flow, Interp};
use crate::semantics::mode::{ANY, Mode};
use crate::semantics::operators;
use crate::syntax::ast::LogicalOp;

/// A node that needs no name.
pub(crate) struct Inline<F>(pub F);

impl<'t, F: Fn(&mut Interp) -> Flow + 't> Node<'t> for Inline<F> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        self.0(interp)
    }
}

/// What a simple statement does.
pub(crate) trait Action<'t>: 't {
    /// Whether `attempt` can succeed.
    const CAN_ATTEMPT: bool = false;
    /// As for a node.
    const ADAPTS: bool = Self::CAN_ATTEMPT;
    const HAS_SCALAR_MODE: bool = false;
    /// Whether a failed attempt says that the mode is too narrow.
    const FAILURE_IS_MISS: bool = true;

    /// Does it with borrowed operands, and gives the value that it overwrote. If the mode cannot,
    /// it has no effect.
    #[inline]
    fn attempt<const MODE: Mode>(&self, _: &FrozenHeap) -> Option<Displaced> {
        None
    }

    /// The general way.
    fn perform(&self, interp: &mut Interp) -> Flow<()>;

    /// For an action that adapts but cannot attempt: does it, and gives the value that it overwrote
    /// if all was as the mode expects.
    #[inline]
    fn expecting<const MODE: Mode>(&self, interp: &mut Interp) -> Result<Displaced, Flow<()>> {
        Err(self.perform(interp))
    }
}

/// A simple statement.
pub(crate) struct Then<'t, A> {
    pub action: A,
    pub next: Link<'t>,
}

impl<'t, A: Action<'t>> Then<'t, A> {
    #[inline(never)]
    fn perform_slowly(&self, interp: &mut Interp) -> Flow {
        go_on(self.next, self.action.perform(interp), interp)
    }

    #[cold]
    #[inline(never)]
    fn missed(this: &Adapting<'t, Self>, interp: &mut Interp, outcome: Flow<()>) -> Flow {
        this.note_miss();
        go_on(this.next, outcome, interp)
    }
}

#[inline(always)]
fn go_on<'t>(next: Link<'t>, outcome: Flow<()>, interp: &mut Interp) -> Flow {
    match outcome {
        Ok(()) => next.eval(interp),
        Err(unwind) => unwind.onward(),
    }
}

/// Out of line, so that a statement's fast path needs no stack frame.
#[inline(never)]
fn free_and_go_on<'t>(next: Link<'t>, interp: &mut Interp, last: Value) -> Flow {
    drop(last);
    next.eval(interp)
}

impl<'t, A: Action<'t>> Adaptive<'t> for Then<'t, A> {
    const ADAPTS: bool = A::ADAPTS;
    const HAS_SCALAR_MODE: bool = A::HAS_SCALAR_MODE;

    #[inline(always)]
    fn eval<const MODE: Mode>(this: &Adapting<'t, Self>, interp: &mut Interp) -> Flow {
        // Read first: on many servers a load waits until every store before it has its address.
        let next = this.next;
        let old = if A::CAN_ATTEMPT {
            match this.action.attempt::<MODE>(&interp.heap) {
                Some(old) => old,
                None if MODE == ANY => return this.perform_slowly(interp),
                None if A::FAILURE_IS_MISS => return this.miss(interp),
                None => return this.retry(interp),
            }
        } else if MODE == ANY {
            return go_on(next, this.action.perform(interp), interp);
        } else {
            match this.action.expecting::<MODE>(interp) {
                Ok(old) => old,
                Err(outcome) => return Then::missed(this, interp, outcome),
            }
        };
        match interp.heap.claim(old).drop_unless_last() {
            None => next.eval(interp),
            Some(last) => free_and_go_on(next, interp, last),
        }
    }
}

/// An action with no fast path. It runs out of line, so that its locals are gone when the next
/// statement runs.
pub(crate) struct Effect<F>(pub F);

impl<'t, F: Fn(&mut Interp) -> Flow<()> + 't> Action<'t> for Effect<F> {
    #[inline(never)]
    fn perform(&self, interp: &mut Interp) -> Flow<()> {
        self.0(interp)
    }
}

/// An expression as a statement.
pub(crate) struct Discard<'t>(pub Link<'t>);

impl<'t> Action<'t> for Discard<'t> {
    #[inline]
    fn perform(&self, interp: &mut Interp) -> Flow<()> {
        self.0.eval(interp).map(drop)
    }
}

/// The truth of the values that conditions usually have.
#[inline]
pub(crate) fn usual_truth(value: Option<Borrowed>) -> Option<bool> {
    let value = value?;
    if value.tag() == Tag::True {
        Some(true)
    } else if value.tag() == Tag::False || value.tag() == Tag::Null {
        Some(false)
    } else {
        std::hint::cold_path();
        let of_number = value.as_int().map(|number| number != 0);
        of_number.or((value.tag() == Tag::Object).then_some(true))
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

#[cold]
#[inline(never)]
pub(crate) fn test_slowly<'t>(condition: &impl Operand<'t>, interp: &mut Interp) -> Flow<bool> {
    truth(condition.get_slowly(interp))
}

/// None if it takes [`test_slowly`].
#[inline(always)]
pub(crate) fn test<'t, const MODE: Mode, C: Operand<'t>>(
    condition: &C,
    interp: &mut Interp,
) -> Option<Flow<bool>> {
    if !C::CAN_BORROW {
        return Some(truth(condition.compute(interp)));
    }
    usual_truth(condition.borrow::<MODE>(&interp.heap)).map(Ok)
}

/// An `if`, a guard, `? :`, one test of a `case`, or one side of `&&` or `||` in a condition.
pub(crate) struct Branch<'t, Condition> {
    pub condition: Condition,
    pub yes: Link<'t>,
    pub no: Link<'t>,
}

impl<'t, Condition: Operand<'t>> Branch<'t, Condition> {
    #[inline(always)]
    fn follow(&self, holds: Flow<bool>, interp: &mut Interp) -> Flow {
        match holds {
            Ok(true) => self.yes.eval(interp),
            Ok(false) => {
                // Keeps the two calls apart. Merged, they are one jump that waits for the
                // condition.
                std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
                self.no.eval(interp)
            }
            Err(unwind) => unwind.onward(),
        }
    }

    #[inline(never)]
    fn decide_slowly(&self, interp: &mut Interp) -> Flow {
        self.follow(truth(self.condition.get_slowly(interp)), interp)
    }

    #[cold]
    #[inline(never)]
    fn missed(this: &Adapting<'t, Self>, interp: &mut Interp, value: Flow) -> Flow {
        this.note_miss();
        this.follow(truth(value), interp)
    }
}

impl<'t, Condition: Operand<'t>> Adaptive<'t> for Branch<'t, Condition> {
    const ADAPTS: bool = Condition::ADAPTS;
    const HAS_SCALAR_MODE: bool = Condition::HAS_SCALAR_MODE;

    #[inline(always)]
    fn eval<const MODE: Mode>(this: &Adapting<'t, Self>, interp: &mut Interp) -> Flow {
        let holds = if Condition::CAN_BORROW {
            match usual_truth(this.condition.borrow::<MODE>(&interp.heap)) {
                Some(holds) => Ok(holds),
                None if MODE == ANY => return this.decide_slowly(interp),
                None => return this.miss(interp),
            }
        } else if MODE == ANY {
            truth(this.condition.compute(interp))
        } else {
            match this.condition.expect::<MODE>(interp) {
                // Only a comparison adapts here, so the result is a boolean.
                Ok(result) => Ok(result.tag() == Tag::True),
                Err(value) => return Branch::missed(this, interp, value),
            }
        };
        this.follow(holds, interp)
    }
}

/// `&&`, `||` or `??`, for its value.
pub(crate) struct Logical<'t> {
    op: LogicalOp,
    left: AnyOperand<'t>,
    right: Link<'t>,
    /// The usual value on the left after which the right side runs.
    goes_on: Tag,
}

impl<'t> Logical<'t> {
    pub fn new(op: LogicalOp, left: AnyOperand<'t>, right: Link<'t>) -> Self {
        let goes_on = match op {
            LogicalOp::And => Tag::True,
            LogicalOp::Or => Tag::False,
            LogicalOp::Coalesce => Tag::Null,
        };
        Logical {
            op,
            left,
            right,
            goes_on,
        }
    }

    #[inline(never)]
    fn after_left(&self, interp: &mut Interp, left: Flow) -> Flow {
        let left = left?;
        if operators::is_short_circuit(self.op, &left) {
            return Ok(left);
        }
        drop(left);
        self.right.eval(interp)
    }
}

impl<'t> Node<'t> for Logical<'t> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        match self.left.get(interp) {
            Ok(left) if left.tag() == self.goes_on => self.right.eval(interp),
            left => self.after_left(interp, left),
        }
    }
}

/// Runs statements that end in `DONE`, then goes on.
pub(crate) struct Sequence<'t> {
    pub first: Link<'t>,
    pub next: Link<'t>,
}

impl<'t> Node<'t> for Sequence<'t> {
    fn eval(&self, interp: &mut Interp) -> Flow {
        let outcome = self.first.eval(interp)?;
        self.next.unless_leaving(outcome, Tag::Done, interp)
    }
}
