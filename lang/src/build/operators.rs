//! Picks the specialised node for an operator and the forms of its operands.

use super::Builder;
use super::operands::{Form, with_operand};
use crate::nodes::binary::{self, Binary, Offset, Operator, Sign, Subscript};
use crate::nodes::control::Branch;
use crate::nodes::core::{Link, Slot};
use crate::nodes::operand::{Evaluate, Operand};
use crate::nodes::stores::Assign;
use crate::source::Span;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind};

/// What a specialised operand is put into.
pub(super) trait Sink<'t>: Copy {
    fn accept(self, builder: &Builder<'_, 't>, operand: impl Operand<'t>) -> Link<'t>;
}

/// A node that gives the operand's value.
#[derive(Clone, Copy)]
pub(super) struct AsNode;

impl<'t> Sink<'t> for AsNode {
    fn accept(self, builder: &Builder<'_, 't>, operand: impl Operand<'t>) -> Link<'t> {
        builder.adaptive(Evaluate(operand))
    }
}

#[derive(Clone, Copy)]
pub(super) struct IntoSlot<'t> {
    pub place: Slot<'t>,
    pub next: Link<'t>,
}

impl<'t> Sink<'t> for IntoSlot<'t> {
    fn accept(self, builder: &Builder<'_, 't>, source: impl Operand<'t>) -> Link<'t> {
        let IntoSlot { place, next } = self;
        builder.then(Assign { place, source }, next)
    }
}

#[derive(Clone, Copy)]
pub(super) struct AsCondition<'t> {
    pub yes: Link<'t>,
    pub no: Link<'t>,
}

impl<'t> Sink<'t> for AsCondition<'t> {
    fn accept(self, builder: &Builder<'_, 't>, condition: impl Operand<'t>) -> Link<'t> {
        let AsCondition { yes, no } = self;
        builder.adaptive(Branch { condition, yes, no })
    }
}

/// The operands of a binary node.
pub(super) struct Pair<'t> {
    pub left: Form<'t>,
    pub right: Form<'t>,
    pub span: Span,
}

/// Declares a method that builds a binary node, specialised for the listed forms on each side.
macro_rules! pairing {
    ($name:ident, $left:tt, $right:tt) => {
        #[inline(never)]
        pub(super) fn $name(
            &self,
            op: impl Operator,
            pair: Pair<'t>,
            sink: impl Sink<'t>,
        ) -> Link<'t> {
            let span = pair.span;
            with_operand!(self, pair.left, $left, |left| {
                with_operand!(self, pair.right, $right, |right| {
                    sink.accept(
                        self,
                        Binary {
                            op,
                            left,
                            right,
                            span,
                        },
                    )
                })
            })
        }
    };
}

/// Calls `$pairing` with the operator as a type if it is one of those listed.
macro_rules! with_symbol {
    ($builder:expr, $pairing:ident, $op:expr, [$($symbol:ident)*], $pair:expr, $sink:expr) => {
        match $op {
            $(BinaryOp::$symbol => $builder.$pairing(binary::$symbol, $pair, $sink),)*
            other => $builder.pair_plainly(other, $pair, $sink),
        }
    };
}

macro_rules! comparing {
    ($builder:expr, $pairing:ident, $op:expr, $pair:expr, $sink:expr) => {
        with_symbol!($builder, $pairing, $op, [Equal NotEqual Less LessEqual Greater GreaterEqual], $pair, $sink)
    };
}

impl<'t> Builder<'_, 't> {
    // The commoner an operator is, the more forms it gets. Any other form becomes a link.
    pairing!(pair_fully, [Slot Member Element], [Slot Int Member Element]);
    pairing!(pair_simply, [Slot], [Slot Int]);
    pairing!(pair_for_loop, [Slot], [Slot Int Size]);
    pairing!(pair_after_sum, [Sum], [Slot Int]);
    pairing!(pair_for_sum, [Slot Member Element Product], [Slot Int Member Element Product]);
    pairing!(pair_with_shared, [Slot], [Shared]);
    pairing!(pair_for_residue, [Residue], [Int]);
    pairing!(pair_for_index, [Slot Member Element], [Offset]);
    pairing!(pair_for_membership, [Slot], [Slot Member]);
    pairing!(pair_plainly, [], []);

    pub(super) fn pair(&mut self, left: &Expr, right: &Expr, span: Span) -> Pair<'t> {
        let (left, right) = (self.form(left), self.form(right));
        Pair { left, right, span }
    }

    /// Like `pair`, but for an operator that can take `a + b` or `a - b` on its left as part of its
    /// own node.
    pub(super) fn pair_for(
        &mut self,
        op: BinaryOp,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) -> Pair<'t> {
        use BinaryOp::{Add, Divide, FloorDivide, Multiply, Remainder, Subtract};
        if let Some(ExprKind::Binary(sign @ (Add | Subtract), first, second)) = self.syntax(left)
            && matches!(
                op,
                Add | Subtract | Multiply | Divide | FloorDivide | Remainder
            )
            && let (Some(first), Some(second)) = (self.leaf(first), self.leaf(second))
        {
            let left = Form::Sum(Binary {
                op: Sign {
                    is_minus: *sign == Subtract,
                },
                left: first,
                right: second,
                span: left.span,
            });
            let right = self.form(right);
            return Pair { left, right, span };
        }
        self.pair(left, right, span)
    }

    /// The slot of a variable or a number.
    fn leaf(&mut self, expr: &Expr) -> Option<Slot<'t>> {
        use ExprKind::{Float, Int, Variable};
        let is_leaf = matches!(expr.kind, Variable(_) | Int(_) | Float(_));
        is_leaf.then(|| self.operand(expr))?.as_slot()
    }

    pub(super) fn arithmetic(&self, op: BinaryOp, pair: Pair<'t>, sink: impl Sink<'t>) -> Link<'t> {
        match op {
            _ if matches!(pair.left, Form::Sum(_)) => with_symbol!(
                self, pair_after_sum, op, [Add Subtract Multiply Divide FloorDivide Remainder], pair, sink
            ),
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply
                if matches!((&pair.left, &pair.right), (Form::Slot(_), Form::Shared(_))) =>
            {
                with_symbol!(self, pair_with_shared, op, [Add Subtract Multiply], pair, sink)
            }
            BinaryOp::Add => self.pair_for_sum(binary::Add, pair, sink),
            BinaryOp::Subtract => self.pair_for_sum(binary::Subtract, pair, sink),
            BinaryOp::Multiply => self.pair_fully(binary::Multiply, pair, sink),
            BinaryOp::In => self.pair_for_membership(binary::In, pair, sink),
            _ => with_symbol!(
                self, pair_simply, op,
                [Divide FloorDivide Remainder BitAnd BitOr BitXor ShiftLeft ShiftRight], pair, sink
            ),
        }
    }

    pub(super) fn binary_value(&self, op: BinaryOp, pair: Pair<'t>) -> Link<'t> {
        if op.is_comparison() {
            return comparing!(self, pair_simply, op, pair, AsNode);
        }
        self.arithmetic(op, pair, AsNode)
    }

    pub(super) fn comparison(
        &self,
        op: BinaryOp,
        pair: Pair<'t>,
        sink: AsCondition<'t>,
    ) -> Link<'t> {
        match (&pair.left, op) {
            (Form::Residue(_), BinaryOp::Equal | BinaryOp::NotEqual) => {
                with_symbol!(self, pair_for_residue, op, [Equal NotEqual], pair, sink)
            }
            (_, BinaryOp::In) => self.pair_for_membership(binary::In, pair, sink),
            _ => comparing!(self, pair_fully, op, pair, sink),
        }
    }

    pub(super) fn loop_test(&self, op: BinaryOp, pair: Pair<'t>, sink: impl Sink<'t>) -> Link<'t> {
        comparing!(self, pair_for_loop, op, pair, sink)
    }

    #[inline(never)]
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) -> Form<'t> {
        let pair = self.pair_for(op, left, right, span);
        let [left, right] =
            [pair.left, pair.right].map(|it| self.narrow(it, op != BinaryOp::Multiply));
        match (op, left, right) {
            (BinaryOp::Multiply, Form::Slot(left), Form::Slot(right)) => {
                let op = binary::Multiply;
                Form::Product(Binary {
                    op,
                    left,
                    right,
                    span,
                })
            }
            (BinaryOp::Remainder, Form::Slot(left), Form::Int(right)) => {
                let op = binary::Remainder;
                Form::Residue(Binary {
                    op,
                    left,
                    right,
                    span,
                })
            }
            (_, left, right) => Form::Node(self.binary_value(op, Pair { left, right, span })),
        }
    }

    #[inline(never)]
    pub(super) fn subscript(&mut self, target: &Expr, index: &Expr, span: Span) -> Form<'t> {
        let op = Subscript;
        match (self.form(target), self.index(index)) {
            (Form::Slot(left), Form::Offset(right)) => Form::Element(Binary {
                op,
                left,
                right,
                span,
            }),
            (left, right) => Form::Node(self.item(Pair { left, right, span })),
        }
    }

    pub(super) fn item(&self, pair: Pair<'t>) -> Link<'t> {
        self.pair_for_index(Subscript, pair, AsNode)
    }

    /// Like `form`, with an offset wherever there can be one.
    pub(super) fn index(&mut self, index: &Expr) -> Form<'t> {
        let whole = self.form(index);
        let whole = self.narrow(whole, false);
        if let Form::Slot(slot) = whole {
            let (amount, general) = (0, None);
            return Form::Offset(Offset {
                slot,
                amount,
                general,
            });
        }
        if let Some(ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), base, amount)) =
            self.syntax(index)
            && let (ExprKind::Int(amount), Some(slot)) = (&amount.kind, self.leaf(base))
        {
            let amount = if *op == BinaryOp::Add {
                *amount
            } else {
                amount.wrapping_neg()
            };
            let general = Some(self.link_of(whole));
            return Form::Offset(Offset {
                slot,
                amount,
                general,
            });
        }
        whole
    }
}
