//! Truth, equality and order.

use std::cmp::Ordering;

use crate::error::Result;
use crate::heap::{Borrowed, Scalar, Str, Tag, meter};
use crate::syntax::ast::BinaryOp;
use crate::value::{Date, Depth, Value, View};

/// Unset if the operator is no comparison.
#[inline(always)]
pub(super) fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> Scalar {
    Scalar::bool(match op {
        BinaryOp::Equal => a == b,
        BinaryOp::NotEqual => a != b,
        BinaryOp::Less => a < b,
        BinaryOp::LessEqual => a <= b,
        BinaryOp::Greater => a > b,
        BinaryOp::GreaterEqual => a >= b,
        _ => return Scalar::UNSET,
    })
}

/// A comparison that the two words of each operand settle; else unset.
#[inline(always)]
pub(crate) fn by_words(op: BinaryOp, left: &Value, right: &Value) -> Scalar {
    let (a, b) = (left.tag(), right.tag());
    if !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
        if op.is_comparison() && (a, b) == (Tag::Short, Tag::Short) {
            return compare(op, u64::from_be(left.bits()), u64::from_be(right.bits()));
        }
        return Scalar::UNSET;
    }
    if a == b {
        return match a.matches_by_bits() {
            true => compare(op, left.bits(), right.bits()),
            false => Scalar::UNSET,
        };
    }
    let is_overloaded = || {
        left.as_object()
            .is_some_and(|it| it.class().overloads_equality)
    };
    if (a.is_number() && b.is_number()) || is_overloaded() || a == Tag::Unset || b == Tag::Unset {
        return Scalar::UNSET;
    }
    compare(op, false, true)
}

/// A comparison of two strings; else unset.
#[inline(never)]
pub(super) fn of_strings(op: BinaryOp, left: Borrowed, right: Borrowed) -> Scalar {
    if let (BinaryOp::Equal | BinaryOp::NotEqual, Some(a), Some(b)) =
        (op, left.downcast::<Str>(), right.downcast())
    {
        return compare(op, a.equals(b), true);
    }
    let texts = left.as_str().zip(right.as_str());
    texts.map_or(Scalar::UNSET, |(a, b)| {
        meter::charge_block(a.len().min(b.len()));
        compare(op, a, b)
    })
}

/// Any comparison, without overloads.
pub(super) fn general(op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
    let holds = |order| compare(op, order, Ordering::Equal);
    let result = match op {
        BinaryOp::Equal | BinaryOp::NotEqual => compare(op, left.equals(right)?, true),
        _ => left.order(right).map_or(Scalar::bool(false), holds),
    };
    Ok(result.to_value())
}

impl Value {
    #[inline]
    pub fn is_truthy(&self) -> bool {
        match self.tag() {
            Tag::Null | Tag::False => false,
            Tag::True => true,
            _ => self.has_content(),
        }
    }

    #[inline]
    fn has_content(&self) -> bool {
        match self.as_list() {
            Some(list) => !list.is_empty(),
            None => self.has_other_content(),
        }
    }

    fn has_other_content(&self) -> bool {
        match self.view() {
            View::Int(number) => number != 0,
            View::Float(number) => number != 0.0,
            View::Str(text) => !text.is_empty(),
            View::Date(date) => date != Date::ZERO,
            View::Map(map) => !map.is_empty(),
            View::Bytes(bytes) => !bytes.is_empty(),
            _ => true,
        }
    }

    /// `==`: like a strict match, but numbers compare by value.
    #[inline]
    pub fn equals(&self, other: &Value) -> Result<bool> {
        if self.tag() == Tag::Float || other.tag() == Tag::Float {
            return Ok(self.as_number().is_some() && self.as_number() == other.as_number());
        }
        self.matches(other)
    }

    /// The order of `<` and its kin. None where all four give false.
    pub fn order(&self, other: &Value) -> Option<Ordering> {
        match (self.view(), other.view()) {
            (View::Int(a), View::Int(b)) => Some(a.cmp(&b)),
            (View::Int(_) | View::Float(_), View::Int(_) | View::Float(_)) => {
                self.as_number().partial_cmp(&other.as_number())
            }
            (View::Str(a), View::Str(b)) => Some(a.cmp(b)),
            (View::Bool(a), View::Bool(b)) => Some(a.cmp(&b)),
            (View::Date(a), View::Date(b)) => Some(a.cmp(&b)),
            (View::List(a), View::List(b)) => Some(a.len().cmp(&b.len())),
            (View::Map(a), View::Map(b)) => Some(a.len().cmp(&b.len())),
            (View::Null, View::Null) => Some(Ordering::Equal),
            _ => Some(self.kind().rank().cmp(&other.kind().rank())).filter(|order| order.is_ne()),
        }
    }

    /// The order of `sort()`, which unlike `<` looks inside lists and places every value.
    pub fn sort_order(&self, other: &Value) -> Result<Ordering> {
        sort_order_at(self, other, Depth::default())
    }
}

fn sort_order_at(a: &Value, b: &Value, depth: Depth) -> Result<Ordering> {
    let is_nan = |value: &Value| value.as_float().is_some_and(f64::is_nan);
    Ok(match (a.view(), b.view()) {
        (View::Int(a), View::Int(b)) => a.cmp(&b),
        (View::Int(_) | View::Float(_), View::Int(_) | View::Float(_)) => {
            a.order(b).unwrap_or_else(|| is_nan(b).cmp(&is_nan(a)))
        }
        (View::Bytes(a), View::Bytes(b)) => a.data().cmp(&b.data()),
        (View::List(left), View::List(right)) => {
            let depth = depth.enter(a)?;
            for (a, b) in left.items_uncharged().iter().zip(&*right.items_uncharged()) {
                meter::charge_steps(2);
                let order = sort_order_at(a, b, depth)?;
                if order.is_ne() {
                    return Ok(order);
                }
            }
            left.len().cmp(&right.len())
        }
        _ => a.order(b).unwrap_or(Ordering::Equal),
    })
}
