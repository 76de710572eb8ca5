//! What a specialised operand is put into.

use super::Builder;
use crate::nodes::binary::Add;
use crate::nodes::calls::inlined::Choice;
use crate::nodes::control::Branch;
use crate::nodes::core::{Link, Nested, Slot};
use crate::nodes::operand::{Evaluate, Operand};
use crate::nodes::stores::{Assign, Update};
use crate::source::Span;

pub(super) trait Sink<'t>: Copy {
    type Built;

    fn accept<O: Operand<'t>>(self, builder: &Builder<'_, 't>, operand: O) -> Self::Built;
}

/// A node that gives the operand's value.
#[derive(Clone, Copy)]
pub(super) struct AsNode;

impl<'t> Sink<'t> for AsNode {
    type Built = Link<'t>;

    fn accept<O: Operand<'t>>(self, builder: &Builder<'_, 't>, operand: O) -> Link<'t> {
        builder.adaptive(Evaluate(operand))
    }
}

/// A node that lends the value of an operand that is pure.
#[derive(Clone, Copy)]
pub(super) struct AsNested;

impl<'t> Sink<'t> for AsNested {
    type Built = Nested<'t>;

    fn accept<O: Operand<'t>>(self, builder: &Builder<'_, 't>, operand: O) -> Nested<'t> {
        match O::CAN_BORROW {
            true => Nested::new(builder.arena, Evaluate(operand)),
            false => unreachable!("a pure form has no link in it"),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct IntoSlot<'t> {
    pub place: Slot<'t>,
    pub next: Link<'t>,
}

impl<'t> Sink<'t> for IntoSlot<'t> {
    type Built = Link<'t>;

    fn accept<O: Operand<'t>>(self, builder: &Builder<'_, 't>, source: O) -> Link<'t> {
        let IntoSlot { place, next } = self;
        builder.then(Assign { place, source }, next)
    }
}

/// `place += …`
#[derive(Clone, Copy)]
pub(super) struct OntoSlot<'t> {
    pub place: Slot<'t>,
    pub next: Link<'t>,
    pub span: Span,
}

impl<'t> Sink<'t> for OntoSlot<'t> {
    type Built = Link<'t>;

    fn accept<O: Operand<'t>>(self, builder: &Builder<'_, 't>, source: O) -> Link<'t> {
        let update = Update {
            place: self.place,
            op: Add,
            source,
            span: self.span,
        };
        builder.then(update, self.next)
    }
}

#[derive(Clone, Copy)]
pub(super) struct AsCondition<'t> {
    pub yes: Link<'t>,
    pub no: Link<'t>,
}

impl<'t> Sink<'t> for AsCondition<'t> {
    type Built = Link<'t>;

    fn accept<O: Operand<'t>>(self, builder: &Builder<'_, 't>, condition: O) -> Link<'t> {
        let AsCondition { yes, no } = self;
        builder.adaptive(Branch { condition, yes, no })
    }
}

/// The test of a choice in an inlined call.
#[derive(Clone, Copy)]
pub(super) struct AsChoice<'t> {
    pub yes: Nested<'t>,
    pub no: Nested<'t>,
}

impl<'t> Sink<'t> for AsChoice<'t> {
    type Built = Nested<'t>;

    fn accept<O: Operand<'t>>(self, builder: &Builder<'_, 't>, condition: O) -> Nested<'t> {
        let AsChoice { yes, no } = self;
        match O::CAN_BORROW {
            true => Nested::new(builder.arena, Choice { condition, yes, no }),
            false => unreachable!("a pure form has no link in it"),
        }
    }
}
