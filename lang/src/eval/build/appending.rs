//! Sees when a plain assignment adds to its own target, so that a string or list can grow in place
//! and a loop of it is not quadratic.

use super::Builder;
use super::shapes::{Pair, Shape, with_operand};
use crate::eval::node::Link;
use crate::eval::operand::{AnyOperand, Operand};
use crate::syntax::ast::{AssignOp, BinaryOp, Expr, ExprKind};
use crate::value::Tag;

/// Whether it is a literal or only reads, so that it may run at another moment of its statement.
fn is_inert(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_) => true,
        ExprKind::Variable(_) | ExprKind::Field(_) => true,
        ExprKind::List(items) => items.iter().all(is_inert),
        _ => false,
    }
}

/// Whether both are the same literal, variable or field.
fn is_same_leaf(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::Variable(a), ExprKind::Variable(b)) => a.name == b.name,
        (ExprKind::Field(a), ExprKind::Field(b)) | (ExprKind::Str(a), ExprKind::Str(b)) => a == b,
        (ExprKind::Int(a), ExprKind::Int(b)) => a == b,
        _ => false,
    }
}

/// The first operand of `a + b + …` or the first part of an interpolation, and the others.
fn split_text(text: &Expr) -> Option<(&Expr, Vec<&Expr>)> {
    if let ExprKind::Interpolation(parts) = &text.kind {
        let (first, rest) = parts.split_first()?;
        return Some((first, rest.iter().collect()));
    }
    let (mut first, mut rest) = (text, Vec::new());
    while let ExprKind::Binary(BinaryOp::Add, left, right) = &first.kind {
        first = left;
        rest.push(&**right);
    }
    rest.reverse();
    let is_text = |part: &&Expr| matches!(part.kind, ExprKind::Str(_) | ExprKind::Interpolation(_));
    rest.iter().any(is_text).then_some((first, rest))
}

impl Builder<'_> {
    /// Outside a method, `@name` is no place to store to.
    fn is_same_variable(&self, a: &Expr, b: &Expr) -> bool {
        is_same_leaf(a, b) && (self.this().is_some() || !matches!(a.kind, ExprKind::Field(_)))
    }

    /// `target = target + x` as the operator and the operand of `target += x`.
    pub(super) fn as_update<'e>(
        &self,
        target: &Expr,
        value: &'e Expr,
    ) -> Option<(AssignOp, &'e Expr)> {
        let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right) = &value.kind
        else {
            return None;
        };
        let is_update = match (&target.kind, &left.kind) {
            (ExprKind::Member(a, name), ExprKind::Member(b, other)) => {
                is_same_leaf(a, b) && name == other && is_inert(right)
            }
            (ExprKind::Index(a, index), ExprKind::Index(b, other)) => {
                is_same_leaf(a, b) && is_same_leaf(index, other) && is_inert(right)
            }
            _ => self.is_same_variable(target, left),
        };
        is_update.then_some((AssignOp::Binary(*op), right))
    }

    /// `x = x + a + "…"` and `x = "${x}${a}…"`. While `x` is a string, both are `x += "${a}…"`.
    pub(super) fn append_all(&mut self, target: &Expr, value: &Expr, next: Link) -> Option<Link> {
        let (_, rest) =
            split_text(value).filter(|(first, _)| self.is_same_variable(target, first))?;
        let [growing, replacing] = [self.simple_target(target)?, self.simple_target(target)?];
        let rest: Box<[AnyOperand]> = rest.into_iter().map(|part| self.operand(part)).collect();
        let span = value.span;

        let first = self.operand(target);
        let whole = if matches!(value.kind, ExprKind::Interpolation(_)) {
            Shape::Node(self.interpolation([&[first], &*rest].concat().into(), span))
        } else {
            rest.iter().fold(first.into(), |left, &right| {
                let right = right.into();
                Shape::Node(self.binary_value(BinaryOp::Add, Pair { left, right, span }))
            })
        };
        let replace = self.store(replacing, whole, next);
        let more = Shape::Node(self.interpolation(rest, span));
        let grow = self.add_to(growing, more, next, span);
        let old = self.shape(target);
        Some(with_operand!(self, old, [Slot Shared Member], |old| {
            self.inline(move |frame, vm| {
                let is_text = old.look::<true>(frame).tag == Tag::Str;
                if is_text { grow } else { replace }.eval(frame, vm)
            })
        }))
    }
}
