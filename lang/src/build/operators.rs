//! Picks the specialised node for an operator and the forms of its operands.

use super::Builder;
use super::operands::{Compound, Form, with_operand};
use super::sinks::{AsChoice, AsCondition, AsNode, Sink};
use crate::nodes::binary::{self, Binary, Offset, Operator, Sign, Subscript};
use crate::nodes::core::{Link, Nested, Slot};
use crate::source::Span;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind};

/// The operands of a binary node.
pub(super) struct Pair<'t> {
    pub left: Form<'t>,
    pub right: Form<'t>,
    pub span: Span,
}

/// Declares a method that builds a binary node, specialised for the listed forms on each side. Any
/// other form is nested, unless a side has an effect: then the forms after `or` count, and links.
macro_rules! pairing {
    ($name:ident, $left:tt $right:tt or $impure_left:tt $impure_right:tt) => {
        #[inline(never)]
        pub(super) fn $name<S: Sink<'t>>(&self, op: impl Operator, pair: Pair<'t>, sink: S) -> S::Built {
            let Pair { left, right, span } = pair;
            if left.is_pure() && right.is_pure() {
                return with_operand!(self, left, $left else nested, |left| {
                    with_operand!(self, right, $right else nested, |right| {
                        sink.accept(self, Binary { op, left, right, span })
                    })
                });
            }
            with_operand!(self, left, $impure_left, |left| {
                with_operand!(self, right, $impure_right, |right| {
                    sink.accept(self, Binary { op, left, right, span })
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
    // The commoner an operator is, the more forms it gets.
    pairing!(pair_for_test, [Slot Member Element Grid] [Slot Int Member Element Grid] or [Slot] [Slot Int]);
    pairing!(pair_for_product, [Slot Member Element Grid] [Slot Int Member Element Grid] or [Slot Member] [Slot Int]);
    pairing!(pair_simply, [Slot Member] [Slot Int] or [Slot] [Slot Int]);
    pairing!(pair_for_loop, [Slot Member Element Product] [Slot Int Size] or [Slot] []);
    pairing!(pair_after_sum, [Sum] [Slot Int] or [] []);
    pairing!(pair_for_sum, [Slot Member Element Grid Product] [Slot Int Member Element Grid Product] or [Slot Member] [Slot Int]);
    pairing!(pair_with_shared, [Slot] [Shared] or [] []);
    pairing!(pair_with_bound, [Slot Member] [Sum Size] or [Slot] [Slot Int]);
    pairing!(pair_for_residue, [Residue] [Int] or [] []);
    pairing!(pair_for_index, [Slot Member Element] [Offset Sum Member Element] or [Slot] [Offset]);
    pairing!(pair_for_membership, [Slot] [Slot Member] or [] [Slot]);
    pairing!(pair_plainly, [] [] or [] []);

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
        let left = match op {
            Add | Subtract | Multiply | Divide | FloorDivide | Remainder => self.sum_or_form(left),
            _ => self.form(left),
        };
        let right = self.form(right);
        Pair { left, right, span }
    }

    /// Like `form`, for a node that can take `a + b` or `a - b` as part of itself.
    pub(super) fn sum_or_form(&mut self, expr: &Expr) -> Form<'t> {
        use BinaryOp::{Add, Subtract};
        if let Some(ExprKind::Binary(sign @ (Add | Subtract), left, right)) = self.syntax(expr)
            && let (Some(left), Some(right)) = (self.leaf(left), self.leaf(right))
        {
            let is_minus = *sign == Subtract;
            return Form::Sum(Binary {
                op: Sign { is_minus },
                left,
                right,
                span: expr.span,
            });
        }
        self.form(expr)
    }

    /// The slot of a variable or a number.
    fn leaf(&mut self, expr: &Expr) -> Option<Slot<'t>> {
        use ExprKind::{Float, Int, Variable};
        let is_leaf = matches!(expr.kind, Variable(_) | Int(_) | Float(_));
        is_leaf.then(|| self.operand(expr))?.as_slot()
    }

    pub(super) fn arithmetic<S: Sink<'t>>(
        &self,
        op: BinaryOp,
        pair: Pair<'t>,
        sink: S,
    ) -> S::Built {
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
            BinaryOp::Multiply => self.pair_for_product(binary::Multiply, pair, sink),
            _ => with_symbol!(
                self, pair_simply, op,
                [Divide FloorDivide Remainder Power BitAnd BitOr BitXor ShiftLeft ShiftRight], pair, sink
            ),
        }
    }

    pub(super) fn binary_value(&self, op: BinaryOp, pair: Pair<'t>) -> Form<'t> {
        if op.is_comparison() {
            return Form::Node(comparing!(self, pair_simply, op, pair, AsNode));
        }
        if op == BinaryOp::In {
            return Form::Node(self.pair_for_membership(binary::In, pair, AsNode));
        }
        // Joining text mostly allocates, so an attempt to borrow the result would be wasted.
        let is_text = |form: &Form| {
            form.as_slot()
                .and_then(|it| it.literal())
                .is_some_and(|it| it.is_string())
        };
        if is_text(&pair.left) || is_text(&pair.right) {
            return Form::Compound(Compound::Arithmetic(op, pair).into(), None);
        }
        Compound::Arithmetic(op, pair).into()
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
            (Form::Slot(_) | Form::Member(_), _)
                if matches!(pair.right, Form::Sum(_) | Form::Size(_)) =>
            {
                comparing!(self, pair_with_bound, op, pair, sink)
            }
            _ => comparing!(self, pair_for_test, op, pair, sink),
        }
    }

    /// A comparison in an inlined call. None unless both sides are pure.
    pub(super) fn choice(
        &self,
        op: BinaryOp,
        pair: Pair<'t>,
        sink: AsChoice<'t>,
    ) -> Option<Nested<'t>> {
        let is_pure = pair.left.is_pure() && pair.right.is_pure();
        is_pure.then(|| comparing!(self, pair_simply, op, pair, sink))
    }

    pub(super) fn loop_test<S: Sink<'t>>(&self, op: BinaryOp, pair: Pair<'t>, sink: S) -> S::Built {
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
            (_, left, right) => self.binary_value(op, Pair { left, right, span }),
        }
    }

    #[inline(never)]
    pub(super) fn subscript(&mut self, target: &Expr, index: &Expr, span: Span) -> Form<'t> {
        if let Some(ExprKind::Str(key)) = self.syntax(index) {
            let (owner, mut site) = (self.form(target), self.member_site(key, span));
            site.is_subscript = true;
            return self.member_at(owner, site);
        }
        let op = Subscript;
        match (self.form(target), self.index(index)) {
            (Form::Slot(left), Form::Offset(right)) => Form::Element(Binary {
                op,
                left,
                right,
                span,
            }),
            (Form::Element(left), Form::Offset(right)) => Form::Grid(Binary {
                op,
                left,
                right,
                span,
            }),
            (left, right) => Compound::Item(Pair { left, right, span }).into(),
        }
    }

    pub(super) fn item<S: Sink<'t>>(&self, pair: Pair<'t>, sink: S) -> S::Built {
        self.pair_for_index(Subscript, pair, sink)
    }

    /// Like `sum_or_form`, with an offset wherever there can be one.
    pub(super) fn index(&mut self, index: &Expr) -> Form<'t> {
        if let Some(offset) = self.offset(index) {
            return Form::Offset(offset);
        }
        let whole = self.sum_or_form(index);
        match self.narrow(whole, false) {
            Form::Slot(slot) => Form::Offset(Offset {
                slot,
                amount: 0,
                general: None,
            }),
            other => other,
        }
    }

    /// A variable plus or minus an integer literal.
    pub(super) fn offset(&mut self, expr: &Expr) -> Option<Offset<'t>> {
        let ExprKind::Binary(op, base, amount) = self.syntax(expr)? else {
            return None;
        };
        let amount = match (op, &amount.kind) {
            (BinaryOp::Add, ExprKind::Int(amount)) => *amount,
            (BinaryOp::Subtract, ExprKind::Int(amount)) => amount.wrapping_neg(),
            _ => return None,
        };
        let (slot, whole) = (self.leaf(base)?, self.form(expr));
        Some(Offset {
            slot,
            amount,
            general: Some(self.link_of(whole)),
        })
    }
}
