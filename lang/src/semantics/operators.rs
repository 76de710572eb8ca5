//! Sends each operator to its meaning.
//!
//! `apply` is the definition. `fast` gives the same result or declines, and has no effect.

use super::arithmetic::{self, as_bits, on_numbers};
use super::mode::{ANY, INTEGERS, Mode};
use super::{comparison, sequences};
use crate::error::{Error, Kind, Result};
use crate::heap::{FrozenHeap, Heap, Scalar};
use crate::syntax::ast::{BinaryOp, LogicalOp, UnaryOp};
use crate::value::Value;

/// The result if the mode is prepared for these operands, else unset. Either may be unset.
#[inline(always)]
pub(crate) fn fast<const MODE: Mode>(
    op: BinaryOp,
    left: &Value,
    right: &Value,
    heap: &FrozenHeap,
) -> Scalar {
    let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
    if is_equality {
        let result = comparison::by_words(op, left, right);
        if MODE == INTEGERS || !result.is_unset() {
            return result;
        }
    }
    if MODE == ANY && op == BinaryOp::In {
        return sequences::has_key(right, left, heap);
    }
    let result = on_numbers::<MODE>(op, left, right);
    if MODE == INTEGERS || !result.is_unset() {
        return result;
    }
    if op.is_comparison() {
        let result = match is_equality {
            true => Scalar::UNSET,
            false => comparison::by_words(op, left, right),
        };
        return match MODE == ANY && result.is_unset() {
            true => comparison::of_strings(op, left.borrow(), right.borrow()),
            false => result,
        };
    }
    match op {
        _ if MODE != ANY => Scalar::UNSET,
        BinaryOp::Add => left.join_short(right).unwrap_or(Scalar::UNSET),
        BinaryOp::Power | BinaryOp::Remainder | BinaryOp::FloorDivide => {
            arithmetic::by_call(op, left.borrow(), right.borrow())
        }
        _ => Scalar::UNSET,
    }
}

/// `left op right` without overloads. If `+` joins text, both operands are strings already.
pub(crate) fn apply(
    heap: &mut Heap,
    op: BinaryOp,
    mut left: Value,
    right: &Value,
) -> Result<Value> {
    if let Some(result) = on_numbers::<ANY>(op, &left, right).known() {
        return Ok(result.to_value());
    }
    let result = match op {
        BinaryOp::Equal
        | BinaryOp::NotEqual
        | BinaryOp::Less
        | BinaryOp::LessEqual
        | BinaryOp::Greater
        | BinaryOp::GreaterEqual => Some(comparison::general(op, &left, right)?),
        BinaryOp::In => sequences::contains(right, &left)?.map(Value::from),
        BinaryOp::Add if left.is_string() || left.as_list().is_some() => {
            return sequences::append(heap, &mut left, right).map(|()| left);
        }
        BinaryOp::Subtract if let Some(list) = left.as_list() => {
            Some(sequences::without(list, right)?)
        }
        BinaryOp::Multiply if let Some(count) = right.as_int() => sequences::repeat(&left, count)?,
        BinaryOp::Divide | BinaryOp::FloorDivide | BinaryOp::Remainder => {
            arithmetic::divide(op, &left, right)?
        }
        BinaryOp::Power => arithmetic::power(&left, right),
        BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => {
            arithmetic::bitwise(op, &left, right)
        }
        _ => None,
    };
    result.ok_or_else(|| wrong_operands(op, &left, right))
}

#[cold]
fn wrong_operands(op: BinaryOp, left: &Value, right: &Value) -> Error {
    let symbol = op.symbol();
    let message = format!(
        "cannot apply `{symbol}` to {} and {}",
        left.describe(),
        right.describe()
    );
    let label = format!("{} {symbol} {}", left.kind().name(), right.kind().name());
    let error = Error::new(Kind::Conversion, message).with_label(label);
    if left.is_null() || right.is_null() {
        return error.with_help(
            "a local, field or hashmap key is null until it is set; `x ?? 0` gives a default",
        );
    }
    error
}

#[inline]
pub(crate) fn unary(op: UnaryOp, operand: &Value) -> Result<Value> {
    let result = match op {
        UnaryOp::Not => Some((!operand.is_truthy()).into()),
        UnaryOp::Complement => as_bits(operand).map(|bits| (!bits).into()),
        UnaryOp::Negate => arithmetic::negated(operand).known().map(Scalar::to_value),
    };
    result.ok_or_else(|| {
        let symbol = if op == UnaryOp::Negate { "-" } else { "~" };
        let message = format!("cannot apply `{symbol}` to {}", operand.describe());
        Error::new(Kind::Conversion, message)
    })
}

/// Whether the left side of `&&`, `||` or `??` is the result.
#[inline]
pub(crate) fn is_short_circuit(op: LogicalOp, left: &Value) -> bool {
    match op {
        LogicalOp::And => !left.is_truthy(),
        LogicalOp::Or => left.is_truthy(),
        LogicalOp::Coalesce => !left.is_null(),
    }
}
