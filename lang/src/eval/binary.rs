//! Nodes with two operands, generic over the operator and over the kind of each operand.

use super::node::{Flow, Frame};
use super::operand::{Operand, Slot};
use super::{Interp, indexing, operators};
use crate::source::Span;
use crate::syntax::ast::BinaryOp;
use crate::value::{List, Raw, Tag, Value};

pub(crate) trait Operator: Copy + 'static {
    /// The result if it takes no call, else unset. Either operand may be unset.
    ///
    /// # Safety
    /// What the operands point to is alive. So is the result, for as long as they are unchanged.
    unsafe fn quick(self, left: Raw, right: Raw) -> Raw;

    fn general(self, left: Value, right: Value, vm: &mut Interp, span: Span) -> Flow;
}

/// An operator that is one of the language's, known when Rust compiles or only when the tree is built.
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
    Equal NotEqual Less LessEqual Greater GreaterEqual
}

impl<S: Symbol> Operator for S {
    #[inline(always)]
    unsafe fn quick(self, left: Raw, right: Raw) -> Raw {
        if matches!(self.op(), BinaryOp::Equal | BinaryOp::NotEqual) {
            // Null, booleans and short strings are as common here as numbers.
            let is_plain =
                |value: Raw| value.tag as u64 <= Tag::Native as u64 && value.tag != Tag::Float;
            if is_plain(left) && is_plain(right) {
                return operators::compare(self.op(), left == right, true);
            }
            // SAFETY: alive by the caller's word.
            if right.tag == Tag::Null && unsafe { is_unequal_to_null(left) } {
                return operators::compare(self.op(), false, true);
            }
        }
        operators::on_numbers(self.op(), left, right)
    }

    #[inline(always)]
    fn general(self, left: Value, right: Value, vm: &mut Interp, span: Span) -> Flow {
        match self.op() {
            BinaryOp::Add => add(left, right, vm, span),
            op => apply(left, right, vm, op, span),
        }
    }
}

/// # Safety
/// What it points to, if anything, is alive.
#[inline(always)]
unsafe fn is_unequal_to_null(value: Raw) -> bool {
    // SAFETY: alive by the caller's word.
    match unsafe { value.downcast::<crate::value::Object>() } {
        Some(object) => !object.class().overloads_equality,
        None => value.is_counted(),
    }
}

#[inline(never)]
fn apply(left: Value, right: Value, vm: &mut Interp, op: BinaryOp, span: Span) -> Flow {
    let quick = operators::on_numbers(op, left.raw(), right.raw());
    if !quick.is_unset() {
        return Ok(Value::scalar(quick));
    }
    if let Some(overload) = vm.overload(op, &left) {
        return super::call::invoke(&overload, [left, right], vm, span);
    }
    let result = vm.without_overloads(op, &left, &right);
    vm.check(result, span)
}

/// A string that is only a temporary grows in place, so `a + b + c` copies once.
#[inline(never)]
fn add(mut left: Value, right: Value, vm: &mut Interp, span: Span) -> Flow {
    if !left.is_string() {
        return apply(left, right, vm, BinaryOp::Add, span);
    }
    let grown = vm.to_text(&right).and_then(|more| left.append(&more));
    vm.check(grown, span)?;
    Ok(left)
}

/// `target[index]`
#[derive(Clone, Copy)]
pub(crate) struct Subscript;

impl Operator for Subscript {
    #[inline(always)]
    unsafe fn quick(self, target: Raw, index: Raw) -> Raw {
        if index.tag != Tag::Int {
            return Raw::UNSET;
        }
        // SAFETY: alive by the caller's word.
        unsafe {
            match target.downcast::<List>() {
                Some(list) => list.peek(index.bits as usize),
                None => target.peek_ascii(index.bits as usize),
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

pub(crate) struct Binary<Op, Left, Right> {
    pub op: Op,
    pub left: Left,
    pub right: Right,
    pub span: Span,
}

/// `a[i]` on variables, which other nodes take as an operand.
pub(crate) type Element = Binary<Subscript, Slot, Slot>;

impl<Op: Operator, Left: Operand, Right: Operand> Operand for Binary<Op, Left, Right> {
    const CAN_PEEK: bool = Left::CAN_PEEK && Right::CAN_PEEK;

    #[inline(always)]
    fn peek(&self, frame: Frame) -> Raw {
        // SAFETY: both were just peeked at.
        unsafe { self.op.quick(self.left.peek(frame), self.right.peek(frame)) }
    }

    #[inline(always)]
    fn compute(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let left = self.left.get(frame, vm)?;
        let right = self.right.get(frame, vm)?;
        if !Self::CAN_PEEK {
            // SAFETY: `left` and `right` keep themselves and the result alive.
            unsafe {
                let result = self.op.quick(left.raw(), right.raw());
                if !result.is_unset() {
                    return Ok(result.to_owned());
                }
            }
            std::hint::cold_path();
        }
        self.op.general(left, right, vm, self.span)
    }
}
