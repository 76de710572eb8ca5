//! Operands: what a node can read without calling another node.

use super::binary::Offset;
use super::core::{Adapting, Adaptive, Link, Nested, Pure, Slot};
use crate::heap::{Borrowed, FrozenHeap, Scalar};
use crate::runtime::{Flow, Interp};
use crate::semantics::mode::{ANY, INTEGERS, Mode};
use crate::value::{SharedCell, Value};

pub(crate) trait Operand<'t>: Sized + 't {
    /// Whether `borrow` can succeed.
    const CAN_BORROW: bool = true;
    /// Whether it is a plain variable. If that has the only reference to a container, no cycle can
    /// run through the container.
    const IS_SLOT: bool = false;
    /// Whether `borrow` may give an unset value, which any test of its type will show.
    const MAY_BE_UNSET: bool = Self::IS_SLOT;
    /// Whether the mode for scalars does more for it than that for integers.
    const HAS_SCALAR_MODE: bool = false;
    /// Whether a narrow mode has a quicker way to it, by `borrow` or else by `expect`.
    const ADAPTS: bool = false;
    /// Whether borrowing it takes a call. Such an operand is borrowed before its neighbours, which
    /// then need not be kept across that call.
    const IS_NESTED: bool = false;

    /// The value, unless the mode cannot get it. It has no effect, so a node may give up and start
    /// again the general way.
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>>;

    /// `borrow`, for a value that is passed on untested.
    #[inline(always)]
    fn borrow_known<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        let value = self.borrow::<MODE>(heap)?;
        if Self::MAY_BE_UNSET {
            value.known()
        } else {
            Some(value)
        }
    }

    /// `borrow`, for a value that is kept.
    #[inline(always)]
    fn share<const MODE: Mode>(&self, heap: &FrozenHeap) -> Option<Value> {
        let value = self.borrow::<MODE>(heap)?;
        if Self::MAY_BE_UNSET {
            value.to_known_value()
        } else {
            Some(value.to_value())
        }
    }

    /// The general way.
    fn compute(&self, interp: &mut Interp) -> Flow;

    #[inline(always)]
    fn get(&self, interp: &mut Interp) -> Flow {
        if Self::CAN_BORROW
            && let Some(value) = self.share::<INTEGERS>(&interp.heap)
        {
            return Ok(value);
        }
        self.get_slowly(interp)
    }

    /// The value if it is what the mode expects of arithmetic, and else as the general way gives it.
    #[inline(always)]
    fn expect<const MODE: Mode>(&self, interp: &mut Interp) -> Result<Scalar, Flow> {
        let outcome = self.compute(interp);
        match outcome.as_ref().ok().and_then(number_of::<MODE>) {
            Some(number) => Ok(number),
            None => Err(outcome),
        }
    }

    /// `get` without the fast path, for where that has failed.
    #[inline(always)]
    fn get_slowly(&self, interp: &mut Interp) -> Flow {
        if Self::CAN_BORROW {
            std::hint::cold_path();
            return borrow_or_compute(self, interp);
        }
        self.compute(interp)
    }
}

/// Borrowing has no effect, so it may go in the order that is quicker.
#[inline(always)]
pub(crate) fn borrow_both<'a, 't, const MODE: Mode, Left: Operand<'t>, Right: Operand<'t>>(
    left: &'a Left,
    right: &'a Right,
    heap: &'a FrozenHeap,
) -> Option<[Borrowed<'a>; 2]> {
    if Right::IS_NESTED {
        let right = right.borrow::<MODE>(heap)?;
        return Some([left.borrow::<MODE>(heap)?, right]);
    }
    Some([left.borrow::<MODE>(heap)?, right.borrow::<MODE>(heap)?])
}

/// The operand's value, if it can be borrowed and is a number that the mode is prepared for.
#[inline(always)]
pub(crate) fn borrow_number<'t, const MODE: Mode>(
    operand: &impl Operand<'t>,
    heap: &FrozenHeap,
) -> Option<Scalar> {
    number_of::<MODE>(&*operand.borrow::<MODE>(heap)?)
}

/// The value, if it is a number that the mode is prepared for.
#[inline(always)]
fn number_of<const MODE: Mode>(value: &Value) -> Option<Scalar> {
    match MODE {
        INTEGERS => value.as_int().map(Scalar::int),
        _ => value.number(),
    }
}

/// Out of line, so that a node whose fast path makes no call needs no stack frame.
#[inline(never)]
fn borrow_or_compute<'t>(operand: &impl Operand<'t>, interp: &mut Interp) -> Flow {
    match operand.borrow_known::<ANY>(&interp.heap) {
        Some(value) => Ok(value.to_value()),
        None => operand.compute(interp),
    }
}

/// An operand as a node of its own.
pub(crate) struct Evaluate<O>(pub O);

impl<'t, O: Operand<'t>> Adaptive<'t> for Evaluate<O> {
    const ADAPTS: bool = O::ADAPTS;
    const HAS_SCALAR_MODE: bool = O::HAS_SCALAR_MODE;

    #[inline(always)]
    fn eval<const MODE: Mode>(this: &Adapting<'t, Self>, interp: &mut Interp) -> Flow {
        if O::CAN_BORROW {
            return match this.0.share::<MODE>(&interp.heap) {
                Some(value) => Ok(value),
                None if MODE == ANY => this.0.compute(interp),
                None => this.miss(interp),
            };
        }
        if MODE == ANY {
            return this.0.compute(interp);
        }
        match this.0.expect::<MODE>(interp) {
            Ok(result) => Ok(result.to_value()),
            Err(outcome) => missed(this, outcome),
        }
    }
}

impl<'t, O: Operand<'t>> Pure<'t> for Evaluate<O> {
    const HAS_SCALAR_MODE: bool = O::HAS_SCALAR_MODE;

    #[inline(always)]
    fn borrow_or<'a, const MODE: Mode>(
        &'a self,
        heap: &'a FrozenHeap,
        missed: impl FnOnce() -> Borrowed<'a>,
    ) -> Borrowed<'a> {
        self.0.borrow_known::<MODE>(heap).unwrap_or_else(missed)
    }

    #[inline(always)]
    fn compute(&self, interp: &mut Interp) -> Flow {
        self.0.compute(interp)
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
    fn borrow<'a, const MODE: Mode>(&'a self, _: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        None
    }

    #[inline]
    fn compute(&self, interp: &mut Interp) -> Flow {
        self.eval(interp)
    }
}

impl<'t> Operand<'t> for Nested<'t> {
    const IS_NESTED: bool = true;
    const MAY_BE_UNSET: bool = true;

    #[inline(always)]
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        Some(self.borrow_in(heap))
    }

    #[inline]
    fn compute(&self, interp: &mut Interp) -> Flow {
        self.eval_generally(interp)
    }

    /// It has tried its widest mode already.
    #[inline(always)]
    fn get(&self, interp: &mut Interp) -> Flow {
        let found = self.share::<ANY>(&interp.heap);
        found.map_or_else(|| self.eval_generally(interp), Ok)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct IntLiteral(pub i64);

impl<'t> Operand<'t> for IntLiteral {
    #[inline]
    fn borrow<'a, const MODE: Mode>(&'a self, _: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        Some(Scalar::int(self.0).into())
    }

    fn compute(&self, _: &mut Interp) -> Flow {
        Ok(self.0.into())
    }
}

impl<'t> Operand<'t> for Slot<'t> {
    const IS_SLOT: bool = true;

    #[inline]
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        Some(self.borrow_in(heap))
    }

    #[inline(never)]
    fn compute(&self, interp: &mut Interp) -> Flow {
        or_fallback(self.read(), self, interp)
    }
}

fn or_fallback<'t>(value: Value, slot: &Slot<'t>, interp: &mut Interp) -> Flow {
    match slot.fallback {
        Some(fallback) if value.is_unset() => fallback.eval(interp),
        _ => Ok(value),
    }
}

/// A variable that closures share: its slot holds a cell.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'t>(pub Slot<'t>);

impl<'t> Shared<'t> {
    /// The cell that has the value.
    #[inline]
    pub fn home<'a>(&'a self, heap: &'a FrozenHeap) -> Option<&'a SharedCell> {
        let cell: &SharedCell = self.0.borrow_in(heap).downcast()?;
        Some(cell.home(heap))
    }
}

impl<'t> Operand<'t> for Shared<'t> {
    #[inline]
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        self.home(heap)?.borrow_in(heap).known()
    }

    #[inline(never)]
    fn compute(&self, interp: &mut Interp) -> Flow {
        let value = self.share::<INTEGERS>(&interp.heap);
        or_fallback(value.unwrap_or(Scalar::UNSET.to_value()), &self.0, interp)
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
    pub fn get(&self, interp: &mut Interp) -> Flow {
        match self {
            AnyOperand::Slot(slot) => slot.get(interp),
            AnyOperand::Offset(offset) => match offset.share::<INTEGERS>(&interp.heap) {
                Some(sum) => Ok(sum),
                None => offset.get_slowly(interp),
            },
            AnyOperand::Node(node) => node.eval(interp),
        }
    }
}
