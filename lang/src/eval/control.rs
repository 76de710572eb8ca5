//! Nodes that decide what runs next.

use super::Interp;
use super::node::{Flow, Frame, Link, Node, unwinding};
use super::operand::Operand;
use crate::value::{Raw, Tag};

/// What a simple statement does.
pub(crate) trait Action: 'static {
    /// Whether `attempt` can succeed.
    const CAN_ATTEMPT: bool = false;

    /// Does it if that takes no call or, with `FAR`, no Kiwi code. Otherwise it has no effect and
    /// gives false.
    #[inline(always)]
    fn attempt<const FAR: bool>(&self, _: Frame) -> bool {
        false
    }

    /// The general way.
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()>;
}

/// A simple statement.
pub(crate) struct Then<A> {
    pub action: A,
    pub next: Link,
}

impl<A: Action> Then<A> {
    #[inline(always)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow {
        match self.action.perform(frame, vm) {
            Ok(()) => self.next.eval(frame, vm),
            Err(_) => unwinding(),
        }
    }

    #[inline(never)]
    fn perform_slowly(&self, frame: Frame, vm: &mut Interp) -> Flow {
        if self.action.attempt::<true>(frame) {
            return self.next.eval(frame, vm);
        }
        self.perform(frame, vm)
    }
}

impl<A: Action> Node for Then<A> {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        if !A::CAN_ATTEMPT {
            return self.perform(frame, vm);
        }
        if self.action.attempt::<false>(frame) {
            return self.next.eval(frame, vm);
        }
        std::hint::cold_path();
        self.perform_slowly(frame, vm)
    }
}

/// An action with no fast path. It runs out of line, so that its locals are gone when the next
/// statement runs.
pub(crate) struct Effect<F>(pub F);

impl<F: Fn(Frame, &mut Interp) -> Flow<()> + 'static> Action for Effect<F> {
    #[inline(never)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        self.0(frame, vm)
    }
}

/// An expression as a statement.
pub(crate) struct Discard(pub Link);

impl Action for Discard {
    #[inline(always)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        self.0.eval(frame, vm).map(drop)
    }
}

/// The truth of the values that conditions usually have.
#[inline(always)]
fn near_truth(value: Raw) -> Option<bool> {
    if value.tag == Tag::True {
        Some(true)
    } else if value.tag == Tag::False || value.tag == Tag::Null {
        Some(false)
    } else {
        std::hint::cold_path();
        (value.tag == Tag::Object).then_some(true)
    }
}

#[inline(never)]
fn general_truth(value: Flow) -> Flow<bool> {
    Ok(value?.is_truthy())
}

#[inline(always)]
fn truth(value: Flow) -> Flow<bool> {
    match &value {
        Ok(value) if value.raw().tag == Tag::True => Ok(true),
        Ok(value) if value.raw().tag == Tag::False => Ok(false),
        _ => {
            std::hint::cold_path();
            general_truth(value)
        }
    }
}

#[inline(never)]
fn test_slowly(condition: &impl Operand, frame: Frame, vm: &mut Interp) -> Flow<bool> {
    truth(condition.get_slowly(frame, vm))
}

#[inline(always)]
pub(crate) fn test<C: Operand>(condition: &C, frame: Frame, vm: &mut Interp) -> Flow<bool> {
    if !C::CAN_PEEK {
        return truth(condition.compute(frame, vm));
    }
    match near_truth(condition.peek(frame)) {
        Some(holds) => Ok(holds),
        None => test_slowly(condition, frame, vm),
    }
}

/// An `if`, a guard, `? :`, one test of a `case`, or one side of `&&` or `||` in a condition.
pub(crate) struct Branch<Condition> {
    pub condition: Condition,
    pub yes: Link,
    pub no: Link,
}

impl<Condition: Operand> Branch<Condition> {
    #[inline(always)]
    fn follow(&self, holds: Flow<bool>, frame: Frame, vm: &mut Interp) -> Flow {
        match holds {
            Ok(true) => self.yes.eval(frame, vm),
            Ok(false) => {
                // Keeps the two calls apart. Merged, they are one jump that waits for the
                // condition.
                std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
                self.no.eval(frame, vm)
            }
            Err(_) => unwinding(),
        }
    }

    #[inline(never)]
    fn decide_slowly(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.follow(truth(self.condition.get_slowly(frame, vm)), frame, vm)
    }
}

impl<Condition: Operand> Node for Branch<Condition> {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        if !Condition::CAN_PEEK {
            return self.follow(test(&self.condition, frame, vm), frame, vm);
        }
        let Some(holds) = near_truth(self.condition.peek(frame)) else {
            std::hint::cold_path();
            return self.decide_slowly(frame, vm);
        };
        self.follow(Ok(holds), frame, vm)
    }
}

/// Runs statements that end in `DONE`, then goes on. It also takes up a jump made from inside an
/// operand.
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
        self.next.unless_leaving(outcome, Tag::Done, frame, vm)
    }
}
