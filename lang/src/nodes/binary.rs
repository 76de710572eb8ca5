//! Nodes with two operands, generic over the operator and over the kind of each operand.

use super::core::{Frame, Link, Slot};
use super::operand::{FAST, IntLiteral, Operand, SLOW};
use crate::heap::{Borrowed, Heap, Scalar, Tag, Value};
use crate::runtime::{Flow, Interp};
use crate::semantics::arithmetic::on_numbers;
use crate::semantics::{indexing, operators};
use crate::source::Span;
use crate::syntax::ast::BinaryOp;

pub(crate) trait Operator: Copy + 'static {
    /// Whether its left operand is usually a number.
    const TAKES_NUMBERS: bool = true;

    /// The result if it takes no call, else unset. Either operand may be unset.
    fn fast<'a>(self, left: Borrowed<'a>, right: Borrowed, heap: &'a Heap) -> Borrowed<'a>;

    /// Like `fast`, for all that needs no allocation and no Kiwi code.
    fn slow<'a>(self, left: Borrowed<'a>, right: Borrowed, heap: &'a Heap) -> Borrowed<'a>;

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
    Add Subtract Multiply Divide FloorDivide Remainder BitAnd BitOr BitXor ShiftLeft ShiftRight
    Equal NotEqual Less LessEqual Greater GreaterEqual In
}

impl<S: Symbol> Operator for S {
    #[inline(always)]
    fn fast<'a>(self, left: Borrowed<'a>, right: Borrowed, heap: &'a Heap) -> Borrowed<'a> {
        operators::fast(self.op(), &left, &right, heap).into()
    }

    #[inline(never)]
    fn slow<'a>(self, left: Borrowed<'a>, right: Borrowed, heap: &'a Heap) -> Borrowed<'a> {
        operators::slow(self.op(), &left, &right, heap).into()
    }

    #[inline(never)]
    fn general(self, left: Value, right: Value, interp: &mut Interp, span: Span) -> Flow {
        match operators::slow(self.op(), &left, &right, &interp.heap) {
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
    fn fast<'a>(self, left: Borrowed<'a>, right: Borrowed, heap: &'a Heap) -> Borrowed<'a> {
        match self.is_minus {
            true => Subtract.fast(left, right, heap),
            false => Add.fast(left, right, heap),
        }
    }

    #[inline(never)]
    fn slow<'a>(self, left: Borrowed<'a>, right: Borrowed, heap: &'a Heap) -> Borrowed<'a> {
        self.fast(left, right, heap)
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
    fn fast<'a>(self, target: Borrowed<'a>, index: Borrowed, heap: &'a Heap) -> Borrowed<'a> {
        indexing::fast(target, &index, heap)
    }

    #[inline(never)]
    fn slow<'a>(self, target: Borrowed<'a>, index: Borrowed, heap: &'a Heap) -> Borrowed<'a> {
        indexing::slow(target, &index, heap)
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
    fn borrow<'a, const PATH: bool>(
        &'a self,
        frame: &'a Frame<'t>,
        heap: &'a Heap,
    ) -> Borrowed<'a> {
        match self.slot.borrow_in(frame, heap) {
            base if base.tag() == Tag::Int => {
                on_numbers(BinaryOp::Add, &base, &Scalar::int(self.amount)).into()
            }
            base if PATH == SLOW && self.general.is_none() => base,
            _ => Borrowed::UNSET,
        }
    }

    #[inline(always)]
    fn get(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        match self.borrow::<SLOW>(frame, &interp.heap).known() {
            Some(index) => Ok(index.to_value()),
            None => self.get_slowly(frame, interp),
        }
    }

    fn compute(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        match self.general {
            Some(general) => general.eval(frame, interp),
            None => self.slot.compute(frame, interp),
        }
    }
}

pub(crate) struct Binary<Op, Left, Right> {
    pub op: Op,
    pub left: Left,
    pub right: Right,
    pub span: Span,
}

/// `a[i]`, `a + b`, `a * b` and `a % 2` on variables, which other nodes take as operands.
pub(crate) type Element<'t> = Binary<Subscript, Slot<'t>, Offset<'t>>;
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
    fn after_left(&self, left: Flow, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let left = left?;
        let right = self.right.get_slowly(frame, interp)?;
        self.op.general(left, right, interp, self.span)
    }

    #[inline(never)]
    fn compute_slowly(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        self.after_left(self.left.get_slowly(frame, interp), frame, interp)
    }

    /// A number needs no drop, so little stays in registers while the right operand runs.
    #[inline(always)]
    fn after_number(&self, left: Scalar, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let right = self.right.compute(frame, interp);
        if let Some(right) = right.as_ref().ok().and_then(Value::number)
            && let Some(result) = self
                .op
                .fast(left.into(), right.into(), &interp.heap)
                .known()
        {
            return Ok(result.to_value());
        }
        std::hint::cold_path();
        after_both(self.op, left.to_value(), right, interp, &self.span)
    }
}

impl<'t, Op: Operator, Left: Operand<'t>, Right: Operand<'t>> Operand<'t>
    for Binary<Op, Left, Right>
{
    const CAN_BORROW: bool = Left::CAN_BORROW && Right::CAN_BORROW;

    #[inline(always)]
    fn borrow<'a, const PATH: bool>(
        &'a self,
        frame: &'a Frame<'t>,
        heap: &'a Heap,
    ) -> Borrowed<'a> {
        let left = self.left.borrow::<PATH>(frame, heap);
        let right = self.right.borrow::<PATH>(frame, heap);
        match PATH {
            FAST => self.op.fast(left, right, heap),
            SLOW => self.op.slow(left, right, heap),
        }
    }

    #[inline(always)]
    fn compute(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        if Self::CAN_BORROW {
            return self.compute_slowly(frame, interp);
        }
        if Right::CAN_BORROW {
            let left = self.left.compute(frame, interp);
            if let Ok(left) = &left {
                let right = self.right.borrow::<FAST>(frame, &interp.heap);
                if let Some(result) = self.op.fast(left.borrow(), right, &interp.heap).known() {
                    return Ok(result.to_value());
                }
            }
            std::hint::cold_path();
            return self.after_left(left, frame, interp);
        }
        if !Op::TAKES_NUMBERS {
            let (left, right) = (
                self.left.get(frame, interp)?,
                self.right.compute(frame, interp)?,
            );
            return match self
                .op
                .fast(left.borrow(), right.borrow(), &interp.heap)
                .known()
            {
                Some(result) => Ok(result.to_value()),
                None => self.op.general(left, right, interp, self.span),
            };
        }
        if Left::CAN_BORROW {
            let Some(left) = self.left.borrow::<FAST>(frame, &interp.heap).number() else {
                std::hint::cold_path();
                return self.compute_slowly(frame, interp);
            };
            return self.after_number(left, frame, interp);
        }
        let left = self.left.compute(frame, interp);
        let Some(number) = left.as_ref().ok().and_then(Value::number) else {
            std::hint::cold_path();
            return self.after_left(left, frame, interp);
        };
        drop(left);
        self.after_number(number, frame, interp)
    }
}
