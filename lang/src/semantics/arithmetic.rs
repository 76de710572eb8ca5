//! The operators on numbers.

use super::comparison::compare;
use super::mode::{INTEGERS, Mode, SCALARS};
use crate::error::{Error, Kind, Result};
use crate::heap::{Borrowed, Scalar, Tag};
use crate::syntax::ast::BinaryOp;
use crate::value::{Value, View};

/// The result for two numbers; unset for operands that the mode leaves out, for an error, and for
/// what takes a call. Fast paths inline this with a constant operator.
#[inline(always)]
pub(crate) fn on_numbers<const MODE: Mode>(op: BinaryOp, left: &Value, right: &Value) -> Scalar {
    let float = |number: &Value| f64::from_bits(number.bits());
    let widened = |number: &Value| number.bits() as i64 as f64;
    if MODE != SCALARS && left.tag() == Tag::Int && right.tag() == Tag::Int {
        return on_integers(op, left.bits() as i64, right.bits() as i64);
    }
    if MODE == INTEGERS {
        std::hint::cold_path();
        return Scalar::UNSET;
    }
    let (a, b) = match (left.tag(), right.tag()) {
        (Tag::Float, Tag::Float) => (float(left), float(right)),
        others => {
            std::hint::cold_path();
            match others {
                (Tag::Float, Tag::Int) => (float(left), widened(right)),
                (Tag::Int, Tag::Float) => (widened(left), float(right)),
                _ => return Scalar::UNSET,
            }
        }
    };
    on_floats(op, a, b)
}

#[inline(always)]
fn on_integers(op: BinaryOp, a: i64, b: i64) -> Scalar {
    Scalar::int(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Subtract => a.wrapping_sub(b),
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => return on_floats(op, a as f64, b as f64),
        // Division takes a dozen cycles, and scripts mostly divide by two.
        BinaryOp::FloorDivide if b == 2 => a >> 1,
        BinaryOp::Remainder if b == 2 => a % 2,
        BinaryOp::FloorDivide if b > 0 => a / b - i64::from(a % b < 0),
        BinaryOp::Remainder if b > 0 => a % b,
        BinaryOp::Power if b == 2 => a.saturating_mul(a),
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::ShiftLeft => a.wrapping_shl(b as u32),
        BinaryOp::ShiftRight => a.wrapping_shr(b as u32),
        BinaryOp::ShiftRightUnsigned if b >= 32 => 0,
        BinaryOp::ShiftRightUnsigned => ((a as u32).wrapping_shr(b as u32) as i32).into(),
        _ => return compare(op, a, b),
    })
}

#[inline(always)]
fn on_floats(op: BinaryOp, a: f64, b: f64) -> Scalar {
    Scalar::float(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide if b != 0.0 => a / b,
        BinaryOp::Power if b == 2.0 => a * a,
        _ => return compare(op, a, b),
    })
}

/// Unset if it is no number.
#[inline(always)]
pub(crate) fn negated(operand: &Value) -> Scalar {
    match operand.as_int() {
        Some(number) => Scalar::int(number.wrapping_neg()),
        None => (operand.as_float()).map_or(Scalar::UNSET, |number| Scalar::float(-number)),
    }
}

/// The powers and divisions that take a call. Unset for anything else, and for an error.
#[inline(never)]
pub(super) fn by_call(op: BinaryOp, left: Borrowed, right: Borrowed) -> Scalar {
    let result = match op {
        BinaryOp::Power => power(&left, &right),
        _ => divide(op, &left, &right).ok().flatten(),
    };
    result.and_then(|it| it.number()).unwrap_or(Scalar::UNSET)
}

/// The divisions that `on_numbers` leaves: by zero, by a negative integer, and `//` and `%` of
/// floats.
pub(super) fn divide(op: BinaryOp, left: &Value, right: &Value) -> Result<Option<Value>> {
    let Some((x, y)) = left.as_number().zip(right.as_number()) else {
        return Ok(None);
    };
    let floored = |value: &Value, number: f64| value.as_int().unwrap_or(number.floor() as i64);
    let (a, b) = (floored(left, x), floored(right, y));
    if y == 0.0 || (op == BinaryOp::FloorDivide && b == 0) {
        let error = Error::new(Kind::DivideByZero, "division by zero");
        return Err(error.with_label("the divisor is zero"));
    }
    let are_integers = left.as_int().and(right.as_int()).is_some();
    Ok(Some(match op {
        BinaryOp::Remainder if are_integers => a.wrapping_rem(b).into(),
        BinaryOp::Remainder => (x % y).into(),
        _ => {
            let was_rounded_up = a.wrapping_rem(b) != 0 && (a < 0) != (b < 0);
            (a.wrapping_div(b) - i64::from(was_rounded_up)).into()
        }
    }))
}

/// The powers that `on_numbers` leaves: all but squares.
pub(super) fn power(left: &Value, right: &Value) -> Option<Value> {
    let (base, exponent) = left.as_number().zip(right.as_number())?;
    Some(match left.as_int().zip(right.as_int()) {
        Some((base, exponent @ 0..)) => {
            // Any exponent this large saturates; only its parity still matters.
            let exponent = u32::try_from(exponent).unwrap_or(64 + (exponent % 2) as u32);
            base.saturating_pow(exponent).into()
        }
        Some(_) => (base.powf(exponent) as i64).into(),
        None => base.powf(exponent).into(),
    })
}

/// `&`, `|` and `^`, whose right side may also be a float or a boolean.
pub(super) fn bitwise(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    Some(on_integers(op, left.as_int()?, as_bits(right)?).to_value())
}

pub(super) fn as_bits(value: &Value) -> Option<i64> {
    match value.view() {
        View::Int(number) => Some(number),
        View::Float(number) => Some(number as i64),
        View::Bool(truth) => Some(truth.into()),
        _ => None,
    }
}
