//! What each operator means. Fast paths inline `on_numbers` and fall back to `Interp::binary`.

use super::Interp;
use crate::error::{Error, Kind, Result};
use crate::syntax::ast::{BinaryOp, UnaryOp};
use crate::value::{Bytes, List, Raw, Table, Tag, Value, View};
use crate::{interrupt, limits};

/// The result for two numbers; unset for other operands, for an error, and for what takes a call.
#[inline(always)]
pub(crate) fn on_numbers(op: BinaryOp, left: Raw, right: Raw) -> Raw {
    let float = |number: Raw| f64::from_bits(number.bits);
    let widened = |number: Raw| number.bits as i64 as f64;
    if left.tag as u64 | right.tag as u64 == Tag::Int as u64 {
        return on_integers(op, left.bits as i64, right.bits as i64);
    }
    if left.tag == Tag::Float && right.tag == Tag::Float {
        return on_floats(op, float(left), float(right));
    }
    std::hint::cold_path();
    match (left.tag, right.tag) {
        (Tag::Float, Tag::Int) => on_floats(op, float(left), widened(right)),
        (Tag::Int, Tag::Float) => on_floats(op, widened(left), float(right)),
        _ => Raw::UNSET,
    }
}

#[inline(always)]
fn on_integers(op: BinaryOp, a: i64, b: i64) -> Raw {
    Raw::int(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Subtract => a.wrapping_sub(b),
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => return on_floats(op, a as f64, b as f64),
        // Division takes a dozen cycles, and scripts mostly divide by two.
        BinaryOp::FloorDivide if b == 2 => a >> 1,
        BinaryOp::Remainder if b == 2 => a % 2,
        BinaryOp::FloorDivide if b > 0 => a / b - i64::from(a % b < 0),
        BinaryOp::Remainder if b > 0 => a % b,
        BinaryOp::FloorDivide | BinaryOp::Remainder | BinaryOp::Power => return Raw::UNSET,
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
fn on_floats(op: BinaryOp, a: f64, b: f64) -> Raw {
    Raw::float(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide if b != 0.0 => a / b,
        _ => return compare(op, a, b),
    })
}

#[inline(always)]
pub(crate) fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> Raw {
    Raw::bool(match op {
        BinaryOp::Equal => a == b,
        BinaryOp::NotEqual => a != b,
        BinaryOp::Less => a < b,
        BinaryOp::LessEqual => a <= b,
        BinaryOp::Greater => a > b,
        BinaryOp::GreaterEqual => a >= b,
        _ => return Raw::UNSET,
    })
}

impl Interp {
    /// `left op right`, overloads included.
    #[inline(always)]
    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
        let result = on_numbers(op, left.raw(), right.raw());
        if !result.is_unset() {
            return Ok(Value::scalar(result));
        }
        self.with_overloads(op, left, right)
    }

    fn with_overloads(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
        if let Some(overload) = self.overload(op, left) {
            return self.call(&overload, &[left.clone(), right.clone()]);
        }
        self.without_overloads(op, left, right)
    }

    pub(crate) fn without_overloads(
        &mut self,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Value> {
        let result = match op {
            BinaryOp::Equal => Some(left.equals(right)?.into()),
            BinaryOp::NotEqual => Some((!left.equals(right)?).into()),
            BinaryOp::Less | BinaryOp::LessEqual | BinaryOp::Greater | BinaryOp::GreaterEqual => {
                let holds = |order| compare(op, order as i8, 0).tag == Tag::True;
                Some(left.order(right).is_some_and(holds).into())
            }
            BinaryOp::In => Some(contains(right, left)?.into()),
            BinaryOp::Add => self.add(left, right)?,
            BinaryOp::Subtract => left
                .as_list()
                .map(|list| without(list, right))
                .transpose()?,
            BinaryOp::Multiply => right
                .as_int()
                .map_or(Ok(None), |count| repeat(left, count))?,
            BinaryOp::Divide | BinaryOp::FloorDivide | BinaryOp::Remainder => {
                divide(op, left, right)?
            }
            BinaryOp::Power => power(left, right),
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => {
                let operands = left.as_int().zip(as_bits(right));
                operands.map(|(a, b)| Value::scalar(on_integers(op, a, b)))
            }
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned => None,
        };
        result.ok_or_else(|| wrong_operands(op, left, right))
    }

    fn add(&mut self, left: &Value, right: &Value) -> Result<Option<Value>> {
        let is_text = left.is_string() || right.is_string();
        let mut sum = match left.as_list() {
            Some(_) => left.clone(),
            None if is_text => self.to_text(left)?,
            None => return Ok(None),
        };
        let more = self.addend(&sum, right)?;
        grow(&mut sum, &more)?;
        Ok(Some(sum))
    }

    /// What [`grow`] takes to add `right` to the string or list `left`.
    #[inline]
    pub(crate) fn addend(&mut self, left: &Value, right: &Value) -> Result<Value> {
        if left.is_string() {
            return self.to_text(right);
        }
        Ok(right.clone())
    }
}

/// Adds to a string or list, in place if nothing else refers to it. Runs no Kiwi code, and changes
/// nothing on an error.
#[inline]
pub(crate) fn grow(sum: &mut Value, more: &Value) -> Result<()> {
    let Some(list) = sum.as_list() else {
        return sum.append(more);
    };
    let items = more.as_list().map(List::items);
    let items = items.as_deref().unwrap_or(std::slice::from_ref(more));
    if sum.is_unique() {
        return list.extend(items.to_vec());
    }
    limits::check_items(list.len() + items.len())?;
    let joined = [&*list.items(), items].concat();
    *sum = joined.into();
    Ok(())
}

/// Past this many pairs, hashing the right side of `list - list` beats comparing each with each.
const MAX_PAIRS: usize = 256;

fn without(list: &List, right: &Value) -> Result<Value> {
    let Some(unwanted) = right.as_list() else {
        let mut items = list.to_vec();
        if let Some(position) = position_of(&items, right)? {
            items.remove(position);
        }
        return Ok(items.into());
    };
    let (items, unwanted) = (list.items(), unwanted.items());
    let index = (items.len() * unwanted.len() > MAX_PAIRS)
        .then(|| LooseSet::of(&unwanted))
        .transpose()?;
    let mut kept = Vec::new();
    for item in items.iter() {
        let is_unwanted = match &index {
            Some(index) => index.contains(item)?,
            None => position_of(&unwanted, item)?.is_some(),
        };
        if !is_unwanted {
            kept.push(item.clone());
        }
    }
    Ok(kept.into())
}

/// A set under `==`, by which an integer equals a float.
struct LooseSet {
    members: Table,
    integers_as_floats: Table,
}

impl LooseSet {
    fn of(values: &[Value]) -> Result<LooseSet> {
        let (mut members, mut integers_as_floats) = (Table::new(), Table::new());
        for value in values
            .iter()
            .filter(|value| !value.as_float().is_some_and(f64::is_nan))
        {
            members.insert(value.clone(), Value::NULL)?;
            if let Some(integer) = value.as_int() {
                integers_as_floats.insert((integer as f64).into(), Value::NULL)?;
            }
        }
        Ok(LooseSet {
            members,
            integers_as_floats,
        })
    }

    fn contains(&self, value: &Value) -> Result<bool> {
        let as_other_number = match value.view() {
            View::Int(integer) => self.members.get(&(integer as f64).into())?,
            View::Float(_) => self.integers_as_floats.get(value)?,
            _ => None,
        };
        Ok(as_other_number.is_some() || self.members.get(value)?.is_some())
    }
}

fn position_of(items: &[Value], wanted: &Value) -> Result<Option<usize>> {
    for (position, item) in items.iter().enumerate() {
        if item.equals(wanted)? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

fn repeat(value: &Value, count: i64) -> Result<Option<Value>> {
    let count = usize::try_from(count).unwrap_or(0);
    if let Some(text) = value.as_str() {
        limits::check_bytes(text.len().saturating_mul(count))?;
        return Ok(Some(text.repeat(count).into()));
    }
    let Some(items) = value.as_list().map(List::items) else {
        return Ok(None);
    };
    if items.is_empty() || count == 0 {
        let error = Error::new(
            Kind::Syntax,
            "`*` needs a list with items and a count of at least 1",
        );
        return Err(error.with_help("write `[]` for an empty list"));
    }
    let total = limits::check_items(items.len().saturating_mul(count))?;
    if let [item] = &*items
        && !item.raw().is_counted()
    {
        return Ok(Some(vec![item.clone(); count].into()));
    }
    limits::check_items(value.copied_size()?.saturating_mul(count))?;
    let mut repeated = Vec::with_capacity(total);
    for item in items.iter().cycle().take(total) {
        repeated.push(item.copy()?);
    }
    Ok(Some(repeated.into()))
}

/// The divisions that `on_numbers` leaves: by zero, by a negative integer, and `//` and `%` of
/// floats.
fn divide(op: BinaryOp, left: &Value, right: &Value) -> Result<Option<Value>> {
    let Some((x, y)) = left.as_number().zip(right.as_number()) else {
        return Ok(None);
    };
    let floored = |value: &Value, number: f64| value.as_int().unwrap_or(number.floor() as i64);
    let (a, b) = (floored(left, x), floored(right, y));
    if y == 0.0 || (op == BinaryOp::FloorDivide && b == 0) {
        return Err(
            Error::new(Kind::DivideByZero, "division by zero").with_label("the divisor is zero")
        );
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

fn power(left: &Value, right: &Value) -> Option<Value> {
    let (base, exponent) = left.as_number().zip(right.as_number())?;
    Some(match left.as_int().zip(right.as_int()) {
        Some((base, exponent @ 0..)) => {
            // Any exponent this large saturates; only its parity still matters.
            let exponent = u32::try_from(exponent).unwrap_or(64 + (exponent % 2) as u32);
            base.saturating_pow(exponent).into()
        }
        Some(_) => (base.powf(exponent) as i64).into(),
        None if exponent == 2.0 => (base * base).into(),
        None => base.powf(exponent).into(),
    })
}

fn as_bits(value: &Value) -> Option<i64> {
    match value.view() {
        View::Int(number) => Some(number),
        View::Float(number) => Some(number as i64),
        View::Bool(truth) => Some(truth.into()),
        _ => None,
    }
}

fn contains(collection: &Value, wanted: &Value) -> Result<bool> {
    let has_byte = |bytes: &Bytes| {
        let byte = u8::try_from(wanted.as_int()?).ok()?;
        Some(bytes.data().contains(&byte))
    };
    let found = match collection.view() {
        View::List(list) => Some(position_of(&list.items(), wanted)?.is_some()),
        View::Map(map) => Some(map.contains(wanted)?),
        View::Str(text) => wanted.as_str().map(|part| text.contains(part)),
        View::Bytes(bytes) => has_byte(bytes),
        _ => {
            let message = format!("`in` cannot look inside {}", collection.describe());
            return Err(Error::new(Kind::InvalidOperation, message));
        }
    };
    found.ok_or_else(|| wrong_operands(BinaryOp::In, wanted, collection))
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
        UnaryOp::Negate => match operand.as_int() {
            Some(number) => Some(number.wrapping_neg().into()),
            None => operand.as_float().map(|number| (-number).into()),
        },
    };
    result.ok_or_else(|| {
        let symbol = if op == UnaryOp::Negate { "-" } else { "~" };
        let message = format!("cannot apply `{symbol}` to {}", operand.describe());
        Error::new(Kind::Conversion, message)
    })
}

/// The first number, the last, and the step between them.
#[inline(always)]
pub(crate) fn range_ends(first: Value, last: Value) -> Result<(i64, i64, i64)> {
    match (first.as_int(), last.as_int()) {
        (Some(first), Some(last)) => Ok((first, last, if last < first { -1 } else { 1 })),
        (found, _) => Err(wrong_range_end(if found.is_some() { last } else { first })),
    }
}

#[cold]
fn wrong_range_end(end: Value) -> Error {
    let message = format!("a range needs integer ends, but got {}", end.describe());
    let error = Error::new(Kind::Range, message);
    match end.as_float() {
        Some(_) => error.with_help("`/` always gives a float; `//` gives an integer"),
        None => error,
    }
}

pub(crate) fn range(first: Value, last: Value) -> Result<Value> {
    let (first, last, step) = range_ends(first, last)?;
    let count = usize::try_from(first.abs_diff(last)).unwrap_or(usize::MAX);
    let count = limits::check_items(count.saturating_add(1))?;
    interrupt::check()?;
    Ok((0..count as i64)
        .map(|offset| first + offset * step)
        .collect())
}
