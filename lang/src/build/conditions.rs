//! Builds tests, `if` and `case`.

use super::operands::{Compound, Form, with_any_operand, with_operand};
use super::operators::Pair;
use super::sinks::{AsCondition, Sink};
use super::{Builder, End};
use crate::nodes::core::{Link, Slot};
use crate::source::Span;
use crate::syntax::ast::{BinaryOp, Block, Case, Expr, ExprKind, LogicalOp, UnaryOp};
use crate::value::Value;

impl<'t> Builder<'_, 't> {
    /// Runs `yes` if the test holds, and else `no`.
    pub(super) fn branch(&mut self, test: &Expr, yes: Link<'t>, no: Link<'t>) -> Link<'t> {
        let node = match self.syntax(test) {
            Some(ExprKind::Bool(truth)) => return if *truth { yes } else { no },
            Some(ExprKind::Unary(UnaryOp::Not, operand)) => return self.branch(operand, no, yes),
            Some(ExprKind::Logical(LogicalOp::And, left, right)) => {
                let right = self.branch(right, yes, no);
                return self.branch(left, right, no);
            }
            Some(ExprKind::Logical(LogicalOp::Or, left, right)) => {
                let right = self.branch(right, yes, no);
                return self.branch(left, yes, right);
            }
            _ => self.after_jumping(&[test], |it| {
                it.simple_branch(test, AsCondition { yes, no })
            }),
        };
        self.begun(test, node)
    }

    fn simple_branch(&mut self, test: &Expr, sink: AsCondition<'t>) -> Link<'t> {
        if let Some(ExprKind::Binary(op, left, right)) = self.syntax(test)
            && (op.is_comparison() || *op == BinaryOp::In)
        {
            let pair = self.pair(left, right, test.span);
            return self.comparison(*op, pair, sink);
        }
        let form = self.form(test);
        self.branch_on(form, sink)
    }

    pub(super) fn branch_on(&self, test: Form<'t>, sink: AsCondition<'t>) -> Link<'t> {
        let test = match test {
            Form::Compound(compound, depth) => match *compound {
                Compound::Lookup(call) => return self.lookup(call, sink),
                other => Form::Compound(other.into(), depth),
            },
            simple => simple,
        };
        with_any_operand!(self, test, [Slot Member Element Grid], |test| sink.accept(self, test))
    }

    pub(super) fn if_chain(
        &mut self,
        branches: &[(Expr, Block)],
        otherwise: &Block,
        end: End<'t>,
    ) -> Link<'t> {
        let otherwise = self.block(otherwise, end);
        branches.iter().rfold(otherwise, |no, (test, body)| {
            let yes = self.block(body, end);
            self.branch(test, yes, no)
        })
    }

    pub(super) fn case(&mut self, case: &Case, end: End<'t>) -> Link<'t> {
        let subject = case.subject.as_ref().map(|it| (it, self.temporary()));
        let mut no = self.block(&case.otherwise, end);
        for (tests, body) in case.arms.iter().rev() {
            let yes = self.block(body, end);
            for test in tests.iter().rev() {
                no = match (subject, &test.kind) {
                    (None, _) => self.branch(test, yes, no),
                    (Some((_, slot)), ExprKind::Range(low, high)) => {
                        let yes = self.case_test(
                            slot,
                            BinaryOp::LessEqual,
                            high,
                            AsCondition { yes, no },
                        );
                        self.case_test(slot, BinaryOp::GreaterEqual, low, AsCondition { yes, no })
                    }
                    (Some((_, slot)), _) => {
                        self.case_test(slot, BinaryOp::Equal, test, AsCondition { yes, no })
                    }
                };
            }
        }
        let Some((subject, slot)) = subject else {
            return no;
        };
        if let Some(alias) = &case.alias {
            no = self.store_variable(alias, Form::Slot(slot), no);
        }
        self.statement(subject, End::Store(slot, no))
    }

    fn case_test(
        &mut self,
        subject: Slot<'t>,
        op: BinaryOp,
        bound: &Expr,
        sink: AsCondition<'t>,
    ) -> Link<'t> {
        let node = self.after_jumping(&[bound], |builder| {
            let (left, right, span) = (Form::Slot(subject), builder.form(bound), bound.span);
            builder.comparison(op, Pair { left, right, span }, sink)
        });
        self.begun(bound, node)
    }

    /// `a && b`, `a || b` or `a ?? b`. `short` runs if the left side is the result, and else `right`.
    pub(super) fn logical(
        &self,
        op: LogicalOp,
        left: Form<'t>,
        short: Link<'t>,
        right: Link<'t>,
    ) -> Link<'t> {
        match op {
            LogicalOp::And => self.branch_on(
                left,
                AsCondition {
                    yes: right,
                    no: short,
                },
            ),
            LogicalOp::Or => self.branch_on(
                left,
                AsCondition {
                    yes: short,
                    no: right,
                },
            ),
            LogicalOp::Coalesce => {
                // Null goes first, so that no overload is asked.
                let (null, span) = (self.literal(Value::NULL), Span::default());
                let pair = Pair {
                    left: null,
                    right: left,
                    span,
                };
                self.comparison(
                    BinaryOp::Equal,
                    pair,
                    AsCondition {
                        yes: right,
                        no: short,
                    },
                )
            }
        }
    }
}
