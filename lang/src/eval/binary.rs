//! Nodes with two operands, generic over the operator and over the kind of each operand.

use super::node::{Flow, Frame, Link};
use super::operand::{IntLiteral, Operand, Slot};
use super::{Interp, call, indexing, operators};
use crate::source::Span;
use crate::syntax::ast::BinaryOp;
use crate::value::{List, Map, Object, Raw, Tag, Value};

pub(crate) trait Operator: Copy + 'static {
    /// Whether its left operand is usually a number.
    const TAKES_NUMBERS: bool;

    /// The result if it takes no call, else unset. Either operand may be unset.
    ///
    /// # Safety
    /// What the operands point to is alive. So is the result, for as long as they are unchanged.
    unsafe fn near(self, left: Raw, right: Raw) -> Raw;

    /// Like `near`, for all that needs no allocation and no Kiwi code.
    ///
    /// # Safety
    /// As for `near`.
    unsafe fn far(self, left: Raw, right: Raw) -> Raw;

    fn general(self, left: Value, right: Value, vm: &mut Interp, span: Span) -> Flow;
}

/// An operator that is one of the language's, known when Rust compiles or only when the tree is
/// built.
pub(crate) trait Symbol: Copy + 'static {
    fn op(self) -> BinaryOp;
}

impl Symbol for BinaryOp {
    #[inline(always)]
    fn op(self) -> BinaryOp {
        self
    }
}

macro_rules! symbols {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy)]
        pub(crate) struct $name;

        impl Symbol for $name {
            #[inline(always)]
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

/// `+` or `-`. One type for both halves the nodes that take a sum as an operand.
#[derive(Clone, Copy)]
pub(crate) struct Sign {
    pub is_minus: bool,
}

impl Operator for Sign {
    const TAKES_NUMBERS: bool = true;

    #[inline(always)]
    unsafe fn near(self, left: Raw, right: Raw) -> Raw {
        if self.is_minus {
            return operators::on_numbers(BinaryOp::Subtract, left, right);
        }
        operators::on_numbers(BinaryOp::Add, left, right)
    }

    #[inline(never)]
    unsafe fn far(self, left: Raw, right: Raw) -> Raw {
        // SAFETY: by the caller's word.
        unsafe { self.near(left, right) }
    }

    fn general(self, left: Value, right: Value, vm: &mut Interp, span: Span) -> Flow {
        let op = if self.is_minus {
            BinaryOp::Subtract
        } else {
            BinaryOp::Add
        };
        op.general(left, right, vm, span)
    }
}

impl<S: Symbol> Operator for S {
    const TAKES_NUMBERS: bool = true;

    #[inline(always)]
    unsafe fn near(self, left: Raw, right: Raw) -> Raw {
        let op = self.op();
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            if left.tag == right.tag && left.matches_by_bits() && !left.is_unset() {
                return operators::compare(op, left.bits, right.bits);
            }
            // SAFETY: alive by the caller's word.
            if unsafe { differ_by_tag(left, right) } {
                return operators::compare(op, false, true);
            }
        } else if op == BinaryOp::In {
            // SAFETY: alive by the caller's word.
            return match unsafe { right.downcast::<Map>() } {
                Some(map) if !map.peek_in_run(left).is_unset() => Raw::bool(true),
                _ => Raw::UNSET,
            };
        } else if op.is_comparison() && (left.tag, right.tag) == (Tag::Short, Tag::Short) {
            std::hint::cold_path();
            return operators::compare(op, u64::from_be(left.bits), u64::from_be(right.bits));
        }
        operators::on_numbers(op, left, right)
    }

    #[inline(never)]
    unsafe fn far(self, left: Raw, right: Raw) -> Raw {
        // SAFETY: alive by the caller's word.
        let (near, left, right) = unsafe { (self.near(left, right), left.lend(), right.lend()) };
        if !near.is_unset() {
            return near;
        }
        match (self.op(), right.as_map()) {
            (BinaryOp::In, Some(map)) if !left.raw().is_container() && !left.raw().is_unset() => {
                map.contains(&left).map_or(Raw::UNSET, Raw::bool)
            }
            (op, _) => {
                let texts = left.as_str().zip(right.as_str());
                texts.map_or(Raw::UNSET, |(left, right)| {
                    operators::compare(op, left, right)
                })
            }
        }
    }

    #[inline(never)]
    fn general(self, mut left: Value, right: Value, vm: &mut Interp, span: Span) -> Flow {
        let op = self.op();
        if let Some(overload) = vm.overload(op, &left) {
            return call::invoke(&overload, [left, right], vm, &span);
        }
        // A string that is only a temporary grows in place, so `a + b + c` copies once.
        if op == BinaryOp::Add && left.is_string() {
            let grown = vm.to_text(&right).and_then(|more| left.append(&more));
            return vm.check(grown, span).map(|()| left);
        }
        // SAFETY: both are held here.
        let far = unsafe { self.far(left.raw(), right.raw()) };
        if !far.is_unset() {
            return Ok(Value::scalar(far));
        }
        let result = vm.without_overloads(op, &left, &right);
        vm.check(result, span)
    }
}

/// Whether the tags alone show that `left == right` is false.
///
/// # Safety
/// What `left` points to, if anything, is alive.
#[inline(always)]
unsafe fn differ_by_tag(left: Raw, right: Raw) -> bool {
    if left.tag == right.tag || (left.is_number() && right.is_number()) {
        return false;
    }
    // SAFETY: alive by the caller's word.
    let is_overloaded = unsafe { left.downcast::<Object>() }
        .is_some_and(|object| object.class().overloads_equality);
    !(is_overloaded || left.is_unset() || right.is_unset())
}

/// `target[index]`
#[derive(Clone, Copy)]
pub(crate) struct Subscript;

impl Operator for Subscript {
    const TAKES_NUMBERS: bool = false;

    #[inline(always)]
    unsafe fn near(self, target: Raw, index: Raw) -> Raw {
        if index.tag != Tag::Int {
            std::hint::cold_path();
            return Raw::UNSET;
        }
        // SAFETY: alive by the caller's word.
        unsafe {
            if let Some(list) = target.downcast::<List>() {
                return list.peek(index.bits as usize);
            }
            std::hint::cold_path();
            match target.downcast::<Map>() {
                Some(map) => map.peek_in_run(index),
                None => target.peek_ascii(index.bits as usize),
            }
        }
    }

    #[inline(never)]
    unsafe fn far(self, target: Raw, index: Raw) -> Raw {
        // SAFETY: alive by the caller's word.
        unsafe {
            match target.lend().as_map() {
                Some(map) => map.peek(&index.lend()),
                None => self.near(target, index),
            }
        }
    }

    #[inline(never)]
    fn general(self, target: Value, index: Value, vm: &mut Interp, span: Span) -> Flow {
        let found = match target.as_map() {
            Some(map) => map.get(&index).map(Value::from),
            None => indexing::read(&target, &index),
        };
        vm.check(found, span)
    }
}

/// An index that is a variable or a literal, perhaps plus or minus an integer literal.
#[derive(Clone, Copy)]
pub(crate) struct Offset {
    pub slot: Slot,
    pub amount: i64,
    /// The whole expression, unless it is just the slot.
    pub general: Option<Link>,
}

impl Operand for Offset {
    #[inline(always)]
    fn look<const FAR: bool>(&self, frame: Frame) -> Raw {
        match self.slot.peek(frame) {
            base if base.tag == Tag::Int => {
                operators::on_numbers(BinaryOp::Add, base, Raw::int(self.amount))
            }
            base if FAR && self.general.is_none() => base,
            _ => Raw::UNSET,
        }
    }

    #[inline(always)]
    fn get(&self, frame: Frame, vm: &mut Interp) -> Flow {
        match self.general {
            None => self.slot.get(frame, vm),
            Some(general) => self
                .peek(frame)
                .known()
                .map_or_else(|| general.eval(frame, vm), |index| Ok(Value::scalar(index))),
        }
    }

    fn compute(&self, frame: Frame, vm: &mut Interp) -> Flow {
        match self.general {
            Some(general) => general.eval(frame, vm),
            None => self.slot.get(frame, vm),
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
pub(crate) type Element = Binary<Subscript, Slot, Offset>;
pub(crate) type Sum = Binary<Sign, Slot, Slot>;
pub(crate) type Product = Binary<Multiply, Slot, Slot>;
pub(crate) type Residue = Binary<Remainder, Slot, IntLiteral>;

/// Takes over once the right operand has run. Like `after_left` it also passes an error on, so that
/// the fast path needs no test for one.
#[inline(never)]
fn after_both(op: impl Operator, left: Value, right: Flow, vm: &mut Interp, span: &Span) -> Flow {
    op.general(left, right?, vm, *span)
}

impl<Op: Operator, Left: Operand, Right: Operand> Binary<Op, Left, Right> {
    #[inline(never)]
    fn after_left(&self, left: Flow, frame: Frame, vm: &mut Interp) -> Flow {
        let left = left?;
        let right = self.right.get_slowly(frame, vm)?;
        self.op.general(left, right, vm, self.span)
    }

    #[inline(never)]
    fn compute_slowly(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.after_left(self.left.get_slowly(frame, vm), frame, vm)
    }

    /// A number needs no drop, so little stays in registers while the right operand runs.
    #[inline(always)]
    fn after_number(&self, left: Raw, frame: Frame, vm: &mut Interp) -> Flow {
        let right = self.right.compute(frame, vm);
        if let Ok(right) = &right
            && right.raw().is_number()
            // SAFETY: numbers point to nothing.
            && let Some(result) = unsafe { self.op.near(left, right.raw()) }.known()
        {
            return Ok(Value::scalar(result));
        }
        std::hint::cold_path();
        after_both(self.op, Value::scalar(left), right, vm, &self.span)
    }
}

impl<Op: Operator, Left: Operand, Right: Operand> Operand for Binary<Op, Left, Right> {
    const CAN_PEEK: bool = Left::CAN_PEEK && Right::CAN_PEEK;

    #[inline(always)]
    fn look<const FAR: bool>(&self, frame: Frame) -> Raw {
        let (left, right) = (self.left.look::<FAR>(frame), self.right.look::<FAR>(frame));
        // SAFETY: both were just looked at.
        unsafe {
            if FAR {
                self.op.far(left, right)
            } else {
                self.op.near(left, right)
            }
        }
    }

    #[inline(always)]
    fn compute(&self, frame: Frame, vm: &mut Interp) -> Flow {
        if Self::CAN_PEEK {
            return self.compute_slowly(frame, vm);
        }
        if Right::CAN_PEEK {
            let left = self.left.compute(frame, vm);
            // SAFETY: `left` is held here and the other was just peeked at; they keep the result
            // alive.
            unsafe {
                if let Ok(left) = &left
                    && let Some(result) = self.op.near(left.raw(), self.right.peek(frame)).known()
                {
                    return Ok(result.to_owned());
                }
            }
            std::hint::cold_path();
            return self.after_left(left, frame, vm);
        }
        if !Op::TAKES_NUMBERS {
            let (left, right) = (self.left.get(frame, vm)?, self.right.compute(frame, vm)?);
            // SAFETY: both are held here, and keep the result alive.
            return match unsafe { self.op.near(left.raw(), right.raw()) }.known() {
                // SAFETY: as above.
                Some(result) => Ok(unsafe { result.to_owned() }),
                None => self.op.general(left, right, vm, self.span),
            };
        }
        if Left::CAN_PEEK {
            let left = self.left.peek(frame);
            if left.is_number() {
                return self.after_number(left, frame, vm);
            }
            std::hint::cold_path();
            return self.compute_slowly(frame, vm);
        }
        match self.left.compute(frame, vm) {
            Ok(left) if left.raw().is_number() => self.after_number(left.into_raw(), frame, vm),
            left => {
                std::hint::cold_path();
                self.after_left(left, frame, vm)
            }
        }
    }
}
