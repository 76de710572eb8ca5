//! Builds tests, `if` and `case`.

use std::ops::RangeInclusive;
use std::ptr;

use super::operands::{Compound, Form, with_any_operand, with_operand};
use super::operators::Pair;
use super::sinks::{AsCondition, Sink};
use super::{Builder, End};
use crate::nodes::core::{Link, Slot};
use crate::nodes::operand::IntLiteral;
use crate::nodes::switch::{Arm, Switch};
use crate::source::Span;
use crate::syntax::ast::{BinaryOp, Block, Case, Expr, ExprKind, LogicalOp, UnaryOp};
use crate::value::Value;

/// Fewer tests are as quick by themselves, and a longer row is cut so that building it takes linear time.
const SWITCH_ARMS: RangeInclusive<usize> = 3..=24;

/// Tests of one variable for equality, each of which follows when the one before fails.
#[derive(Clone)]
pub(super) struct Row<'t> {
    subject: Slot<'t>,
    arms: Vec<Arm<'t>>,
    otherwise: Link<'t>,
    one_by_one: Link<'t>,
}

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
            let (left, right) = (self.form(left), self.sum_or_form(right));
            let span = test.span;
            return self.test(*op, Pair { left, right, span }, sink);
        }
        let form = self.form(test);
        self.branch_on(form, sink)
    }

    /// A comparison, which joins the row that follows its failure if it can.
    fn test(&mut self, op: BinaryOp, pair: Pair<'t>, sink: AsCondition<'t>) -> Link<'t> {
        let can_join = op == BinaryOp::Equal && !self.is_instrumented();
        let subject = pair.left.as_slot().filter(|_| can_join);
        let value = subject.and_then(|_| match pair.right {
            Form::Int(IntLiteral(number)) => Some(self.literal_slot(number.into())),
            ref other => other.as_slot(),
        });
        let Some((subject, value)) = subject.zip(value) else {
            return self.comparison(op, pair, sink);
        };
        let rest = self.rows.get(&sink.no).filter(|row| {
            ptr::eq(row.subject.cell, subject.cell) && row.arms.len() < *SWITCH_ARMS.end()
        });
        let mut row = rest.cloned().unwrap_or(Row {
            subject,
            arms: Vec::new(),
            otherwise: sink.no,
            one_by_one: sink.no,
        });
        let (value, body, no) = (value.cell, sink.yes, row.one_by_one);
        row.arms.insert(0, Arm { value, body });
        row.one_by_one = self.comparison(op, pair, AsCondition { no, ..sink });
        let start = match SWITCH_ARMS.contains(&row.arms.len()) {
            false => row.one_by_one,
            true => self.link(Switch {
                subject,
                arms: self.arena.slice(&row.arms),
                otherwise: row.otherwise,
                one_by_one: row.one_by_one,
            }),
        };
        self.rows.insert(start, row);
        start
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
            builder.test(op, Pair { left, right, span }, sink)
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
