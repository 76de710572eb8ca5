//! Builds assignments to an item of a list or a hashmap.

use super::Change;
use crate::build::Builder;
use crate::build::operands::{Compound, Form, with_operand};
use crate::build::operators::Pair;
use crate::nodes::binary::{self, Symbol};
use crate::nodes::core::Link;
use crate::nodes::items::{Item, StoreItem, UpdateItem};
use crate::source::Span;
use crate::syntax::ast::{AssignOp, BinaryOp, Expr};

/// A statement that does `$action` to an item, with each of the three forms in its own type.
macro_rules! with_item {
    ($builder:expr, [$target:ident, $index:ident, $source:ident], $span:expr, |$item:ident| $action:expr, $next:expr) => {{
        macro_rules! specialised {
            ($targets:tt $sources:tt else $other:ident) => {
                with_operand!($builder, $target, $targets else $other, |target| {
                    with_operand!($builder, $index, [Offset] else $other, |index| {
                        with_operand!($builder, $source, $sources else $other, |$source| {
                            let $item = Item { target, index, span: $span };
                            $builder.then($action, $next)
                        })
                    })
                })
            };
        }
        match $target.is_pure() && $index.is_pure() && $source.is_pure() {
            true => specialised!([Slot Member Element] [Slot Element] else nested),
            false => specialised!([Slot Member] [Slot] else link_of),
        }
    }};
}

impl<'t> Builder<'_, 't> {
    pub(super) fn change_item(
        &mut self,
        [list, index]: [&Expr; 2],
        target: &Expr,
        change: Change<'_, 't>,
    ) -> Link<'t> {
        let (Change { op, value, .. }, span) = (change, target.span);
        let next = self.after_null(change.end);
        let parts = [self.form(list), self.index(index)];
        match op {
            AssignOp::Plain | AssignOp::Complement => {
                let source = self.source(op, value, span);
                self.store_item(parts, source, next, span)
            }
            AssignOp::Binary(op) if self.syntax(target).is_none() => {
                let pair = self.pair(target, value, span);
                self.store_item(parts, self.binary_value(op, pair), next, span)
            }
            AssignOp::Binary(op) => match self.form(value) {
                source if op == BinaryOp::Add => {
                    self.update_item(parts, binary::Add, source, next, span)
                }
                source => self.update_item(parts, op, source, next, span),
            },
            AssignOp::Logical(op) => {
                let slots = [self.temporary(), self.temporary()];
                let assign = self.after_jumping(&[value], |builder| {
                    let source = builder.form(value);
                    builder.store_item(slots.map(Form::Slot), source, next, span)
                });
                let [left, right] = slots.map(Form::Slot);
                let old = Compound::Item(Pair { left, right, span }).into();
                let choice = self.logical(op, old, next, assign);
                let stores = slots.into_iter().zip(parts);
                stores.rfold(choice, |next, (slot, part)| {
                    self.store_slot(slot, part, next)
                })
            }
        }
    }

    fn store_item(
        &self,
        [target, index]: [Form<'t>; 2],
        source: Form<'t>,
        next: Link<'t>,
        span: Span,
    ) -> Link<'t> {
        with_item!(
            self,
            [target, index, source],
            span,
            |item| StoreItem { item, source },
            next
        )
    }

    fn update_item(
        &self,
        [target, index]: [Form<'t>; 2],
        op: impl Symbol,
        source: Form<'t>,
        next: Link<'t>,
        span: Span,
    ) -> Link<'t> {
        with_item!(
            self,
            [target, index, source],
            span,
            |item| UpdateItem { item, op, source },
            next
        )
    }
}
