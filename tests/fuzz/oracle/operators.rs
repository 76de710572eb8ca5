//! What each operator gives for each pair of types.

use std::cmp::Ordering;

use kiwi_lang::syntax::ast::{BinaryOp, UnaryOp};

use super::calls::Walker;
use super::value::Value::{self, Bool, Float, Int, List, Text};
use super::value::{check_size, list, text};
use super::{Flow, fail};

/// The documented limits, past which `*` raises an error.
const MAX_BYTES: usize = 1 << 30;
const MAX_ITEMS: usize = 1 << 28;

pub fn unary(op: UnaryOp, operand: &Value) -> Flow {
    match (op, operand) {
        (UnaryOp::Not, _) => Ok(Bool(!operand.is_truthy())),
        (UnaryOp::Negate, Int(number)) => Ok(Int(number.wrapping_neg())),
        (UnaryOp::Negate, Float(number)) => Ok(Float(-number)),
        (UnaryOp::Negate, _) => fail("Conversion"),
        (UnaryOp::Complement, _) => Ok(Int(!bits(operand)?)),
    }
}

fn bits(value: &Value) -> Flow<i64> {
    match value {
        Int(number) => Ok(*number),
        Float(number) => Ok(*number as i64),
        Bool(truth) => Ok(i64::from(*truth)),
        _ => fail("Conversion"),
    }
}

impl Walker<'_> {
    pub fn binary(&self, op: BinaryOp, left: &Value, right: &Value) -> Flow {
        use BinaryOp::*;
        if let Value::Object(object) = left
            && let Some(outcome) =
                self.call_own_method(object, &object.class, op.symbol(), [right.clone()].into())
        {
            return outcome;
        }
        let is = |holds: fn(Ordering) -> bool| Ok(Bool(left.order(right).is_some_and(holds)));
        match (op, left, right) {
            (Equal, ..) => Ok(Bool(left.equals(right)?)),
            (NotEqual, ..) => Ok(Bool(!left.equals(right)?)),
            (Less, ..) => is(Ordering::is_lt),
            (LessEqual, ..) => is(Ordering::is_le),
            (Greater, ..) => is(Ordering::is_gt),
            (GreaterEqual, ..) => is(Ordering::is_ge),
            (In, ..) => contains(right, left).map(Bool),

            (Add, List(a), List(b)) => joined(&a.borrow(), &b.borrow()),
            (Add, List(a), _) => joined(&a.borrow(), std::slice::from_ref(right)),
            (Add, Text(_), _) | (Add, _, Text(_)) => {
                let both = self.display(left)? + &self.display(right)?;
                check_size(both.len()).map(|()| text(both))
            }
            (Subtract, List(items), List(_)) => {
                let mut kept = Vec::new();
                for item in items.borrow().iter() {
                    if !contains(right, item)? {
                        kept.push(item.clone());
                    }
                }
                Ok(list(kept))
            }
            (Subtract, List(items), _) => {
                let mut kept = items.borrow().clone();
                if let Some(position) = find(&kept, right)? {
                    kept.remove(position);
                }
                Ok(list(kept))
            }
            (Multiply, Text(part), Int(count)) => {
                Ok(text(part.repeat(copies(part.len(), *count, MAX_BYTES)?)))
            }
            (Multiply, List(items), Int(count)) if items.borrow().is_empty() || *count < 1 => {
                fail("Syntax")
            }
            (Multiply, List(items), Int(count)) => {
                let items = items.borrow();
                let all =
                    std::iter::repeat_n(&*items, copies(items.len(), *count, MAX_ITEMS)?).flatten();
                Ok(list(all.map(Value::copy).collect::<Flow<Vec<_>>>()?))
            }

            (BitAnd, Int(a), _) => Ok(Int(a & bits(right)?)),
            (BitOr, Int(a), _) => Ok(Int(a | bits(right)?)),
            (BitXor, Int(a), _) => Ok(Int(a ^ bits(right)?)),
            (ShiftLeft, Int(a), Int(b)) => Ok(Int(a << b.rem_euclid(64))),
            (ShiftRight, Int(a), Int(b)) => Ok(Int(a >> b.rem_euclid(64))),
            (ShiftRightUnsigned, Int(_), Int(32..)) => Ok(Int(0)),
            (ShiftRightUnsigned, Int(a), Int(b)) => {
                Ok(Int(((*a as u32 >> (b & 31)) as i32).into()))
            }
            _ => arithmetic(op, left, right),
        }
    }
}

fn joined(first: &[Value], second: &[Value]) -> Flow {
    check_size(first.len() + second.len())?;
    Ok(list([first, second].concat()))
}

fn copies(size: usize, count: i64, limit: usize) -> Flow<usize> {
    let count = if size == 0 { 0 } else { count.max(0) as usize };
    if size.saturating_mul(count) > limit {
        return fail("Runtime");
    }
    check_size(size * count).map(|()| count)
}

fn find(items: &[Value], wanted: &Value) -> Flow<Option<usize>> {
    for (position, item) in items.iter().enumerate() {
        if item.equals(wanted)? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

fn contains(whole: &Value, part: &Value) -> Flow<bool> {
    match (whole, part) {
        (List(items), _) => Ok(find(&items.borrow(), part)?.is_some()),
        (Value::Map(map), _) => Ok(map.get(part)?.is_some()),
        (Text(whole), Text(part)) => Ok(whole.contains(&**part)),
        (Text(_), _) => fail("Conversion"),
        _ => fail("InvalidOperation"),
    }
}

fn arithmetic(op: BinaryOp, left: &Value, right: &Value) -> Flow {
    use BinaryOp::*;
    let (Some(x), Some(y)) = (left.number(), right.number()) else {
        return fail("Conversion");
    };
    let floored = |value: &Value, float: f64| match value {
        Int(number) => i128::from(*number),
        _ => i128::from(float.floor() as i64),
    };
    // In 128 bits nothing overflows, and casting back wraps.
    let (a, b) = (floored(left, x), floored(right, y));
    let are_integers = matches!((left, right), (Int(_), Int(_)));
    Ok(match op {
        Divide | Remainder if y == 0.0 => return fail("DivideByZero"),
        FloorDivide if b == 0 => return fail("DivideByZero"),
        FloorDivide => Int((a * b.signum()).div_euclid(b.abs()) as i64),
        Add if are_integers => Int((a + b) as i64),
        Subtract if are_integers => Int((a - b) as i64),
        Multiply if are_integers => Int((a * b) as i64),
        Remainder if are_integers => Int((a % b) as i64),
        Power if are_integers && b < 0 => Int(x.powf(y) as i64),
        Power if are_integers => {
            // Past 64 only the parity of the power matters.
            let power = b.min(64 + b % 2) as u32;
            Int(a
                .saturating_pow(power)
                .clamp(i64::MIN.into(), i64::MAX.into()) as i64)
        }
        Add => Float(x + y),
        Subtract => Float(x - y),
        Multiply => Float(x * y),
        Divide => Float(x / y),
        Remainder => Float(x % y),
        Power => Float(x.powf(y)),
        _ => return fail("Conversion"),
    })
}
