//! Operands: what a node can read without calling another node.

use super::binary::Offset;
use super::core::{Adapting, Adaptive, Frame, Link, Slot};
use crate::heap::{Borrowed, Heap, Scalar};
use crate::runtime::{Flow, Interp};
use crate::semantics::mode::{ANY, INTEGERS, Mode};
use crate::value::{SharedCell, Value};

pub(crate) trait Operand<'t>: Sized + 't {
    /// Whether `borrow` can succeed.
    const CAN_BORROW: bool = true;
    /// Whether it is a plain variable. If that has the only reference to a container, no cycle can
    /// run through the container.
    const IS_SLOT: bool = false;
    /// Whether it has an operator on numbers.
    const HAS_ARITHMETIC: bool = false;
    /// Whether a narrow mode has a quicker way to it, by `borrow` or else by `expect`.
    const ADAPTS: bool = false;

    /// The value, or unset if the mode cannot get it. It has no effect, so a node may give up and
    /// start again the general way.
    fn borrow<'a, const MODE: Mode>(&'a self, frame: &'a Frame<'t>, heap: &'a Heap)
    -> Borrowed<'a>;

    /// The general way.
    fn compute(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow;

    #[inline(always)]
    fn get(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        if Self::CAN_BORROW
            && let Some(value) = self.borrow::<INTEGERS>(frame, &interp.heap).known()
        {
            return Ok(value.to_value());
        }
        self.get_slowly(frame, interp)
    }

    /// The value if it is what the mode expects of arithmetic, and else as the general way gives it.
    #[inline(always)]
    fn expect<const MODE: Mode>(
        &self,
        frame: &Frame<'t>,
        interp: &mut Interp,
    ) -> Result<Scalar, Flow> {
        let outcome = self.compute(frame, interp);
        match outcome.as_ref().ok().and_then(number_of::<MODE>) {
            Some(number) => Ok(number),
            None => Err(outcome),
        }
    }

    /// `get` without the fast path, for where that has failed.
    #[inline(always)]
    fn get_slowly(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        if Self::CAN_BORROW {
            return borrow_or_compute(self, frame, interp);
        }
        self.compute(frame, interp)
    }
}

/// The value, if it is a number that the mode is prepared for.
#[inline(always)]
pub(crate) fn number_of<const MODE: Mode>(value: &Value) -> Option<Scalar> {
    match MODE {
        INTEGERS => value.as_int().map(Scalar::int),
        _ => value.number(),
    }
}

/// Out of line, so that a node whose fast path makes no call needs no stack frame.
#[inline(never)]
fn borrow_or_compute<'t>(
    operand: &impl Operand<'t>,
    frame: &Frame<'t>,
    interp: &mut Interp,
) -> Flow {
    match operand.borrow::<ANY>(frame, &interp.heap).known() {
        Some(value) => Ok(value.to_value()),
        None => operand.compute(frame, interp),
    }
}

/// An operand as a node of its own.
pub(crate) struct Evaluate<O>(pub O);

impl<'t, O: Operand<'t>> Adaptive<'t> for Evaluate<O> {
    const ADAPTS: bool = O::ADAPTS;
    const HAS_ARITHMETIC: bool = O::HAS_ARITHMETIC;

    #[inline(always)]
    fn eval<const MODE: Mode>(
        this: &Adapting<'t, Self>,
        frame: &Frame<'t>,
        interp: &mut Interp,
    ) -> Flow {
        if O::CAN_BORROW {
            return match this.0.borrow::<MODE>(frame, &interp.heap).known() {
                Some(value) => Ok(value.to_value()),
                None if MODE == ANY => this.0.compute(frame, interp),
                None => this.miss(frame, interp),
            };
        }
        if MODE == ANY {
            return this.0.compute(frame, interp);
        }
        match this.0.expect::<MODE>(frame, interp) {
            Ok(result) => Ok(result.to_value()),
            Err(outcome) => missed(this, outcome),
        }
    }
}

#[cold]
#[inline(never)]
fn missed<'t>(node: &Adapting<'t, impl Adaptive<'t>>, outcome: Flow) -> Flow {
    node.note_miss();
    outcome
}

impl<'t> Operand<'t> for Link<'t> {
    const CAN_BORROW: bool = false;

    #[inline]
    fn borrow<'a, const MODE: Mode>(&'a self, _: &'a Frame<'t>, _: &'a Heap) -> Borrowed<'a> {
        Borrowed::UNSET
    }

    #[inline]
    fn compute(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        self.eval(frame, interp)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct IntLiteral(pub i64);

impl<'t> Operand<'t> for IntLiteral {
    #[inline]
    fn borrow<'a, const MODE: Mode>(&'a self, _: &'a Frame<'t>, _: &'a Heap) -> Borrowed<'a> {
        Scalar::int(self.0).into()
    }

    fn compute(&self, _: &Frame<'t>, _: &mut Interp) -> Flow {
        Ok(self.0.into())
    }
}

impl<'t> Operand<'t> for Slot<'t> {
    const IS_SLOT: bool = true;

    #[inline]
    fn borrow<'a, const MODE: Mode>(
        &'a self,
        frame: &'a Frame<'t>,
        heap: &'a Heap,
    ) -> Borrowed<'a> {
        self.borrow_in(frame, heap)
    }

    #[inline(never)]
    fn compute(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        or_fallback(self.read(frame), self, frame, interp)
    }
}

fn or_fallback<'t>(value: Value, slot: &Slot<'t>, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
    match slot.fallback {
        Some(fallback) if value.is_unset() => fallback.eval(frame, interp),
        _ => Ok(value),
    }
}

/// A variable that closures share: its slot holds a cell.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'t>(pub Slot<'t>);

impl<'t> Shared<'t> {
    /// The cell that has the value.
    #[inline]
    pub fn home<'a>(&self, frame: &'a Frame<'t>, heap: &'a Heap) -> Option<&'a SharedCell> {
        let cell: &SharedCell = self.0.borrow_in(frame, heap).downcast()?;
        Some(cell.home(heap))
    }
}

impl<'t> Operand<'t> for Shared<'t> {
    #[inline]
    fn borrow<'a, const MODE: Mode>(
        &'a self,
        frame: &'a Frame<'t>,
        heap: &'a Heap,
    ) -> Borrowed<'a> {
        let home = self.home(frame, heap);
        home.map_or(Borrowed::UNSET, |cell| cell.borrow_in(heap))
    }

    #[inline(never)]
    fn compute(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let value = self.borrow::<INTEGERS>(frame, &interp.heap).to_value();
        or_fallback(value, &self.0, frame, interp)
    }
}

/// Any operand, for the nodes that are not generic. A slot costs a predictable branch instead of a
/// call.
#[derive(Clone, Copy)]
pub(crate) enum AnyOperand<'t> {
    Slot(Slot<'t>),
    /// Only as an argument.
    Offset(&'t Offset<'t>),
    Node(Link<'t>),
}

impl<'t> AnyOperand<'t> {
    pub fn as_slot(&self) -> Option<Slot<'t>> {
        match self {
            AnyOperand::Slot(slot) => Some(*slot),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn get(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        match self {
            AnyOperand::Slot(slot) => slot.get(frame, interp),
            AnyOperand::Offset(offset) => {
                match offset.borrow::<INTEGERS>(frame, &interp.heap).as_int() {
                    Some(sum) => Ok(sum.into()),
                    None => offset.get_slowly(frame, interp),
                }
            }
            AnyOperand::Node(node) => node.eval(frame, interp),
        }
    }
}
