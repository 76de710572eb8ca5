//! Nodes with two operands, generic over the operator and over the kind of each operand.

use super::core::{Link, Slot};
use super::operand::{IntLiteral, Operand, borrow_both, borrow_number};
use crate::heap::{Borrowed, FrozenHeap, Scalar, Tag, Value};
use crate::runtime::{Flow, Interp};
use crate::semantics::arithmetic::on_numbers;
use crate::semantics::mode::{ANY, INTEGERS, Mode};
use crate::semantics::{indexing, operators};
use crate::source::Span;
use crate::syntax::ast::BinaryOp;

pub(crate) trait Operator: Copy + 'static {
    /// Whether its left operand is usually a number.
    const TAKES_NUMBERS: bool = true;

    /// The result if the mode is prepared for it. Either operand may be unset.
    fn fast<'a, const MODE: Mode>(
        self,
        left: Borrowed<'a>,
        right: Borrowed,
        heap: &'a FrozenHeap,
    ) -> Option<Borrowed<'a>>;

    /// `fast`, for two numbers.
    #[inline(always)]
    fn on_numbers<const MODE: Mode>(self, _: Scalar, _: Scalar) -> Scalar {
        Scalar::UNSET
    }

    fn general(self, left: Value, right: Value, interp: &mut Interp, span: Span) -> Flow;
}

/// An operator that is one of the language's, known when Rust compiles or only when the tree is
/// built.
pub(crate) trait Symbol: Copy + 'static {
    fn op(self) -> BinaryOp;
}

impl Symbol for BinaryOp {
    #[inline]
    fn op(self) -> BinaryOp {
        self
    }
}

macro_rules! symbols {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy)]
        pub(crate) struct $name;

        impl Symbol for $name {
            #[inline]
            fn op(self) -> BinaryOp {
                BinaryOp::$name
            }
        }
    )*};
}

symbols! {
    Add Subtract Multiply Divide FloorDivide Remainder Power BitAnd BitOr BitXor ShiftLeft ShiftRight
    Equal NotEqual Less LessEqual Greater GreaterEqual In
}

impl<S: Symbol> Operator for S {
    #[inline(always)]
    fn fast<'a, const MODE: Mode>(
        self,
        left: Borrowed<'a>,
        right: Borrowed,
        heap: &'a FrozenHeap,
    ) -> Option<Borrowed<'a>> {
        operators::fast::<MODE>(self.op(), &left, &right, heap).lend()
    }

    #[inline(always)]
    fn on_numbers<const MODE: Mode>(self, left: Scalar, right: Scalar) -> Scalar {
        on_numbers::<MODE>(self.op(), &left, &right)
    }

    #[inline(never)]
    fn general(self, left: Value, right: Value, interp: &mut Interp, span: Span) -> Flow {
        if self.op() == BinaryOp::Add && left.is_string() {
            return interp.join(left, right, span);
        }
        match operators::fast::<ANY>(self.op(), &left, &right, &interp.heap) {
            result if result.is_unset() => interp.operate(self.op(), left, right, span),
            result => Ok(result.to_value()),
        }
    }
}

/// `+` or `-`. One type for both halves the nodes that take a sum as an operand.
#[derive(Clone, Copy)]
pub(crate) struct Sign {
    pub is_minus: bool,
}

impl Operator for Sign {
    #[inline(always)]
    fn fast<'a, const MODE: Mode>(
        self,
        left: Borrowed<'a>,
        right: Borrowed,
        _: &'a FrozenHeap,
    ) -> Option<Borrowed<'a>> {
        match self.is_minus {
            true => on_numbers::<MODE>(BinaryOp::Subtract, &left, &right).lend(),
            false => on_numbers::<MODE>(BinaryOp::Add, &left, &right).lend(),
        }
    }

    fn general(self, left: Value, right: Value, interp: &mut Interp, span: Span) -> Flow {
        match self.is_minus {
            true => Subtract.general(left, right, interp, span),
            false => Add.general(left, right, interp, span),
        }
    }
}

/// `target[index]`
#[derive(Clone, Copy)]
pub(crate) struct Subscript;

impl Operator for Subscript {
    const TAKES_NUMBERS: bool = false;

    #[inline(always)]
    fn fast<'a, const MODE: Mode>(
        self,
        target: Borrowed<'a>,
        index: Borrowed,
        heap: &'a FrozenHeap,
    ) -> Option<Borrowed<'a>> {
        indexing::fast::<MODE>(target, &index, heap)
    }

    #[inline(never)]
    fn general(self, target: Value, index: Value, interp: &mut Interp, span: Span) -> Flow {
        interp.check(indexing::read(&target, &index), span)
    }
}

/// An index that is a variable or a literal, perhaps plus or minus an integer literal.
#[derive(Clone, Copy)]
pub(crate) struct Offset<'t> {
    pub slot: Slot<'t>,
    pub amount: i64,
    /// The whole expression, unless it is just the slot.
    pub general: Option<Link<'t>>,
}

impl<'t> Operand<'t> for Offset<'t> {
    #[inline(always)]
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        match self.slot.borrow_in(heap) {
            base if base.tag() == Tag::Int => {
                on_numbers::<INTEGERS>(BinaryOp::Add, &base, &Scalar::int(self.amount)).lend()
            }
            base if MODE == ANY && self.general.is_none() => base.known(),
            _ => None,
        }
    }

    #[inline(always)]
    fn get(&self, interp: &mut Interp) -> Flow {
        match self.share::<ANY>(&interp.heap) {
            Some(index) => Ok(index),
            None => self.get_slowly(interp),
        }
    }

    fn compute(&self, interp: &mut Interp) -> Flow {
        match self.general {
            Some(general) => general.eval(interp),
            None => self.slot.compute(interp),
        }
    }
}

pub(crate) struct Binary<Op, Left, Right> {
    pub op: Op,
    pub left: Left,
    pub right: Right,
    pub span: Span,
}

/// `a[i]`, `a[i][j]`, `a + b`, `a * b` and `a % 2` on variables, which other nodes take as operands.
pub(crate) type Element<'t> = Binary<Subscript, Slot<'t>, Offset<'t>>;
pub(crate) type Grid<'t> = Binary<Subscript, Element<'t>, Offset<'t>>;
pub(crate) type Sum<'t> = Binary<Sign, Slot<'t>, Slot<'t>>;
pub(crate) type Product<'t> = Binary<Multiply, Slot<'t>, Slot<'t>>;
pub(crate) type Residue<'t> = Binary<Remainder, Slot<'t>, IntLiteral>;

/// Takes over once the right operand has run. Like `after_left` it also passes an error on, so that
/// the fast path needs no test for one.
#[inline(never)]
fn after_both(
    op: impl Operator,
    left: Value,
    right: Flow,
    interp: &mut Interp,
    span: &Span,
) -> Flow {
    op.general(left, right?, interp, *span)
}

impl<'t, Op: Operator, Left: Operand<'t>, Right: Operand<'t>> Binary<Op, Left, Right> {
    #[inline(never)]
    fn after_left(&self, left: Flow, interp: &mut Interp) -> Flow {
        let left = left?;
        let right = self.right.get_slowly(interp)?;
        self.op.general(left, right, interp, self.span)
    }

    #[inline(never)]
    fn compute_slowly(&self, interp: &mut Interp) -> Flow {
        self.after_left(self.left.get_slowly(interp), interp)
    }

    /// A number needs no drop, so little stays in registers while the right operand runs.
    #[inline(always)]
    fn after_number<const MODE: Mode>(
        &self,
        left: Scalar,
        interp: &mut Interp,
    ) -> Result<Scalar, Flow> {
        let right = match Right::CAN_BORROW {
            true => match borrow_number::<MODE>(&self.right, &interp.heap) {
                Some(right) => Ok(right),
                None => return Err(self.after_left(Ok(left.to_value()), interp)),
            },
            false => self.right.expect::<MODE>(interp),
        };
        let result = |right: Scalar| {
            self.op
                .on_numbers::<MODE>(left, right)
                .known()
                .ok_or(Ok(right.to_value()))
        };
        (right.and_then(result))
            .map_err(|right| after_both(self.op, left.to_value(), right, interp, &self.span))
    }
}

impl<'t, Op: Operator, Left: Operand<'t>, Right: Operand<'t>> Operand<'t>
    for Binary<Op, Left, Right>
{
    const CAN_BORROW: bool = Left::CAN_BORROW && Right::CAN_BORROW;
    const HAS_SCALAR_MODE: bool = Self::ADAPTS;
    const ADAPTS: bool = Self::CAN_BORROW || Op::TAKES_NUMBERS;
    const IS_NESTED: bool = Left::IS_NESTED || Right::IS_NESTED;

    #[inline(always)]
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        let [left, right] = borrow_both::<MODE, _, _>(&self.left, &self.right, heap)?;
        self.op.fast::<MODE>(left, right, heap)
    }

    #[inline(always)]
    fn expect<const MODE: Mode>(&self, interp: &mut Interp) -> Result<Scalar, Flow> {
        let left = match Left::CAN_BORROW {
            true => match borrow_number::<MODE>(&self.left, &interp.heap) {
                Some(left) => left,
                None => return Err(self.compute_slowly(interp)),
            },
            false => match self.left.expect::<MODE>(interp) {
                Ok(left) => left,
                Err(left) => return Err(self.after_left(left, interp)),
            },
        };
        self.after_number::<MODE>(left, interp)
    }

    #[inline(always)]
    fn compute(&self, interp: &mut Interp) -> Flow {
        if Self::CAN_BORROW {
            return self.compute_slowly(interp);
        }
        let left = self.left.get(interp)?;
        if Right::CAN_BORROW {
            if let Some(right) = self.right.borrow::<ANY>(&interp.heap)
                && let Some(result) = self.op.fast::<ANY>(left.borrow(), right, &interp.heap)
            {
                return Ok(result.to_value());
            }
            return self.after_left(Ok(left), interp);
        }
        let right = self.right.compute(interp)?;
        match (self.op).fast::<ANY>(left.borrow(), right.borrow(), &interp.heap) {
            Some(result) => Ok(result.to_value()),
            None => self.op.general(left, right, interp, self.span),
        }
    }
}
