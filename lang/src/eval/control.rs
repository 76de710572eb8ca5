//! Nodes that decide what runs next.

use super::Interp;
use super::node::{Flow, Frame, Link, Node};
use super::operand::Operand;
use crate::value::{Tag, Value};

/// What a simple statement does.
pub(crate) trait Action: 'static {
    /// Whether `attempt` can succeed.
    const CAN_ATTEMPT: bool;

    /// Does it if that takes no call. Otherwise it has no effect and returns false.
    fn attempt(&self, frame: Frame) -> bool;

    /// The general way.
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()>;
}

/// A simple statement.
pub(crate) struct Then<A> {
    pub action: A,
    pub next: Link,
}

impl<A: Action> Then<A> {
    #[inline(never)]
    fn perform_apart(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.action.perform(frame, vm)?;
        self.next.eval(frame, vm)
    }
}

impl<A: Action> Node for Then<A> {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        if !A::CAN_ATTEMPT {
            self.action.perform(frame, vm)?;
        } else if !self.action.attempt(frame) {
            std::hint::cold_path();
            return self.perform_apart(frame, vm);
        }
        self.next.eval(frame, vm)
    }
}

/// An action with no fast path. It runs out of line, so that its locals are gone when the next statement runs.
pub(crate) struct Effect<F>(pub F);

impl<F: Fn(Frame, &mut Interp) -> Flow<()> + 'static> Action for Effect<F> {
    const CAN_ATTEMPT: bool = false;

    fn attempt(&self, _: Frame) -> bool {
        false
    }

    #[inline(never)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        self.0(frame, vm)
    }
}

/// An expression as a statement.
pub(crate) struct Discard(pub Link);

impl Action for Discard {
    const CAN_ATTEMPT: bool = false;

    fn attempt(&self, _: Frame) -> bool {
        false
    }

    #[inline(always)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        self.0.eval(frame, vm).map(drop)
    }
}

/// The truth of a condition if it takes no call.
#[inline(always)]
fn peek_truth(condition: &impl Operand, frame: Frame) -> Option<bool> {
    let value = condition.peek(frame);
    match value.tag {
        Tag::True | Tag::Object => Some(true),
        Tag::False | Tag::Null => Some(false),
        _ => None,
    }
}

#[inline(always)]
fn truth(value: Value) -> bool {
    match value.raw().tag {
        Tag::True => true,
        Tag::False => false,
        _ => general_truth(value),
    }
}

#[inline(never)]
fn general_truth(value: Value) -> bool {
    value.is_truthy()
}

#[inline(never)]
fn test_apart(condition: &impl Operand, frame: Frame, vm: &mut Interp) -> Flow<bool> {
    condition.compute(frame, vm).map(truth)
}

#[inline(always)]
pub(crate) fn test<C: Operand>(condition: &C, frame: Frame, vm: &mut Interp) -> Flow<bool> {
    if !C::CAN_PEEK {
        return condition.compute(frame, vm).map(truth);
    }
    peek_truth(condition, frame).map_or_else(|| test_apart(condition, frame, vm), Ok)
}

/// An `if`, a guard, `? :`, one test of a `case`, or one side of `&&` or `||` in a condition.
pub(crate) struct Branch<Condition> {
    pub condition: Condition,
    pub yes: Link,
    pub no: Link,
}

impl<Condition: Operand> Branch<Condition> {
    #[inline(always)]
    fn follow(&self, holds: bool, frame: Frame, vm: &mut Interp) -> Flow {
        if holds {
            self.yes.eval(frame, vm)
        } else {
            self.no.eval(frame, vm)
        }
    }

    #[inline(never)]
    fn decide_apart(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let holds = truth(self.condition.compute(frame, vm)?);
        self.follow(holds, frame, vm)
    }
}

impl<Condition: Operand> Node for Branch<Condition> {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let holds = if Condition::CAN_PEEK {
            let Some(holds) = peek_truth(&self.condition, frame) else {
                std::hint::cold_path();
                return self.decide_apart(frame, vm);
            };
            holds
        } else {
            test(&self.condition, frame, vm)?
        };
        self.follow(holds, frame, vm)
    }
}

/// Runs statements that end in `DONE`, then goes on. It also takes up a jump made from inside an operand.
pub(crate) struct Sequence {
    pub first: Link,
    pub next: Link,
}

impl Node for Sequence {
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let outcome = match self.first.eval(frame, vm) {
            Ok(outcome) => outcome,
            Err(unwind) => vm.jump.take().ok_or(unwind)?,
        };
        if outcome.raw().tag != Tag::Done {
            return Ok(outcome);
        }
        self.next.eval(frame, vm)
    }
}
