//! Builds the expressions that are nodes of their own, and conditions.

use foldhash::HashSet;

use super::shapes::{AsCondition, Pair, Shape, Sink, with_operand};
use super::{Builder, End};
use crate::error::Kind;
use crate::eval::node::{Flow, Frame, Link, Unwind};
use crate::eval::operand::AnyOperand;
use crate::eval::{Interp, indexing, operators};
use crate::source::Span;
use crate::syntax::ast::{BinaryOp, Block, Case, Expr, ExprKind, LogicalOp, Slice, UnaryOp};
use crate::value::{Bytes, Object, Table, Tag, Value};

/// The target and the parts of a slice.
pub(super) struct SliceOperands(AnyOperand, [Option<AnyOperand>; 3]);

impl SliceOperands {
    #[inline(always)]
    pub fn get(&self, frame: Frame, vm: &mut Interp) -> Flow<(Value, [Option<Value>; 3])> {
        let target = self.0.get(frame, vm)?;
        let mut part = |index: usize| {
            self.1[index]
                .as_ref()
                .map(|part| part.get(frame, vm))
                .transpose()
        };
        Ok((target, [part(0)?, part(1)?, part(2)?]))
    }
}

#[inline(always)]
pub(super) fn evaluate_all(
    operands: &[AnyOperand],
    frame: Frame,
    vm: &mut Interp,
) -> Flow<Vec<Value>> {
    let mut values = Vec::with_capacity(operands.len());
    for operand in operands {
        values.push(operand.get(frame, vm)?);
    }
    Ok(values)
}

impl Builder<'_> {
    #[inline(never)]
    pub(super) fn compound(&mut self, expr: &Expr) -> Link {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Logical(op, left, right) => {
                let (left, right) = (self.operand(left), self.expression(right));
                self.logical(*op, left, right)
            }
            ExprKind::Ternary(test, yes, no) => {
                let (yes, no) = (self.expression(yes), self.expression(no));
                self.branch(test, yes, no)
            }
            ExprKind::Unary(UnaryOp::Not, operand) => self.branch(operand, Link::FALSE, Link::TRUE),
            ExprKind::Unary(op, operand) => {
                let operand = self.operand(operand);
                self.unary(*op, operand, span)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::SuperCall(name, arguments) => self.super_call(name, arguments, span),
            ExprKind::Assign(op, target, value) => self.assignment(*op, target, value, None, span),
            ExprKind::Lambda(function) => self.closure(function),
            _ => self.rare(expr),
        }
    }

    #[inline(never)]
    fn rare(&mut self, expr: &Expr) -> Link {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Bytes(Err(message)) => self.failing(Kind::Kiwi, message, span),
            ExprKind::Bytes(Ok(data)) => {
                let data = data.clone();
                self.inline(move |_, _| Ok(Bytes::create(data.clone())))
            }
            ExprKind::Interpolation(parts) => {
                let parts = self.operands(parts);
                self.interpolation(parts, span)
            }
            ExprKind::List(items) => {
                let items = self.operands(items);
                self.inline(move |frame, vm| evaluate_all(&items, frame, vm).map(Value::from))
            }
            ExprKind::Range(first, last) => {
                let (first, last) = (self.operand(first), self.operand(last));
                self.inline(move |frame, vm| {
                    let range = operators::range(first.get(frame, vm)?, last.get(frame, vm)?);
                    vm.check(range, span)
                })
            }
            ExprKind::Map(entries) => self.hashmap(entries, span),
            ExprKind::Slice(slice) => {
                let operands = self.slice_operands(slice);
                self.inline(move |frame, vm| {
                    let (target, parts) = operands.get(frame, vm)?;
                    vm.check(indexing::read_slice(&target, &parts), span)
                })
            }
            ExprKind::Static(name) => match self.own_struct() {
                Some(owner) => {
                    let member = self.member(Shape::Node(owner), name, span);
                    self.link_of(member)
                }
                None => Link::NULL,
            },
            ExprKind::Load(how, operand) => {
                let (how, operand) = (*how, self.operand(operand));
                self.inline(move |frame, vm| {
                    let operand = operand.get(frame, vm)?;
                    let result = vm.load(how, &operand);
                    vm.check(result, span)
                })
            }
            ExprKind::Emit(event, arguments) => {
                let (event, arguments) = (self.operand(event), self.argument_list(arguments));
                self.inline(move |frame, vm| {
                    let (event, arguments) =
                        (event.get(frame, vm)?, arguments.evaluate(false, frame, vm)?);
                    let results = vm.emit(&event, &arguments);
                    vm.check(results, span)
                })
            }
            ExprKind::If(..) | ExprKind::Case(_) if has_plain_arms(expr) => {
                let arm = |builder: &mut Self, arm: &Block| {
                    arm.first()
                        .map_or(Link::NULL, |value| builder.expression(value))
                };
                self.conditional(expr, &arm)
            }
            _ => self.statement_as_operand(expr),
        }
    }

    /// A `return`, `break` or `next` in it cannot be its result, so that is parked for the
    /// statement around it.
    fn statement_as_operand(&mut self, statement: &Expr) -> Link {
        let result = self.temporary();
        let body = self.block(std::slice::from_ref(statement), End::Store(result));
        self.operand_may_jump = true;
        self.inline(move |frame, vm| {
            let outcome = body.eval(frame, vm)?;
            if outcome.raw().tag == Tag::Done {
                return Ok(result.take(frame));
            }
            vm.jump = Some(outcome);
            Err(Unwind)
        })
    }

    pub(super) fn operands(&mut self, operands: &[Expr]) -> Box<[AnyOperand]> {
        operands
            .iter()
            .map(|operand| self.operand(operand))
            .collect()
    }

    pub(super) fn slice_operands(&mut self, slice: &Slice) -> SliceOperands {
        let parts = slice
            .parts
            .each_ref()
            .map(|part| part.as_ref().map(|part| self.operand(part)));
        SliceOperands(self.operand(&slice.target), parts)
    }

    /// The struct of `@`, which holds the static variables.
    pub(super) fn own_struct(&mut self) -> Option<Link> {
        let this = self.this()?;
        Some(self.inline(move |frame, _| {
            let this = this.read(frame);
            Ok(this
                .as_object()
                .map(Object::class)
                .map(|class| class.to_value())
                .into())
        }))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: AnyOperand, span: Span) -> Link {
        self.inline(move |frame, vm| {
            let result = operators::unary(op, &operand.get(frame, vm)?);
            vm.check(result, span)
        })
    }

    pub(super) fn logical(&mut self, op: LogicalOp, left: AnyOperand, right: Link) -> Link {
        self.inline(move |frame, vm| {
            let left = left.get(frame, vm)?;
            let is_result = match op {
                LogicalOp::And => !left.is_truthy(),
                LogicalOp::Or => left.is_truthy(),
                LogicalOp::Coalesce => !left.is_null(),
            };
            if is_result {
                return Ok(left);
            }
            drop(left);
            right.eval(frame, vm)
        })
    }

    pub(super) fn interpolation(&mut self, parts: Box<[AnyOperand]>, span: Span) -> Link {
        self.inline(move |frame, vm| {
            vm.with_buffer(|vm, out| {
                for part in &parts {
                    let part = part.get(frame, vm)?;
                    let written = vm.write_display(out, &part);
                    vm.check(written, span)?;
                }
                Ok(out.as_str().into())
            })
        })
    }

    fn hashmap(&mut self, entries: &[(Expr, Expr)], span: Span) -> Link {
        let mut names = HashSet::default();
        let are_distinct = entries
            .iter()
            .all(|(key, _)| matches!(&key.kind, ExprKind::Str(name) if names.insert(name)));
        let entries: Box<[_]> = entries
            .iter()
            .map(|(key, value)| (self.operand(key), self.operand(value)))
            .collect();
        if are_distinct && self.vm.is_specialising {
            return self.inline(move |frame, vm| {
                let mut pairs = Vec::with_capacity(entries.len());
                for (key, value) in &entries {
                    pairs.push((key.get(frame, vm)?, value.get(frame, vm)?));
                }
                Ok(Table::from_distinct(pairs).into())
            });
        }
        self.inline(move |frame, vm| {
            let mut table = Table::new();
            for (key, value) in &entries {
                let inserted = table.insert(key.get(frame, vm)?, value.get(frame, vm)?);
                vm.check(inserted, span)?;
            }
            Ok(table.into())
        })
    }

    /// Runs `yes` if the test holds, and else `no`.
    pub(super) fn branch(&mut self, test: &Expr, yes: Link, no: Link) -> Link {
        match &test.kind {
            ExprKind::Bool(truth) => *if *truth { &yes } else { &no },
            ExprKind::Unary(UnaryOp::Not, operand) => self.branch(operand, no, yes),
            ExprKind::Logical(LogicalOp::And, left, right) => {
                let right = self.branch(right, yes, no);
                self.branch(left, right, no)
            }
            ExprKind::Logical(LogicalOp::Or, left, right) => {
                let right = self.branch(right, yes, no);
                self.branch(left, yes, right)
            }
            ExprKind::Binary(op, left, right) if op.is_comparison() || *op == BinaryOp::In => {
                let pair = self.pair(left, right, test.span);
                self.comparison(*op, pair, AsCondition { yes, no })
            }
            _ => {
                let shape = self.shape(test);
                with_operand!(self, shape, [Slot Member Element], |condition| {
                    AsCondition { yes, no }.accept(self, condition)
                })
            }
        }
    }

    /// An `if` or a `case`, with each block built by `arm`.
    pub(super) fn conditional(
        &mut self,
        expr: &Expr,
        arm: &dyn Fn(&mut Self, &Block) -> Link,
    ) -> Link {
        match &expr.kind {
            ExprKind::If(branches, otherwise) => {
                let otherwise = arm(self, otherwise);
                branches.iter().rfold(otherwise, |no, (test, body)| {
                    let yes = arm(self, body);
                    self.branch(test, yes, no)
                })
            }
            ExprKind::Case(case) => self.case(case, arm),
            other => unreachable!("{other:?} has no arms"),
        }
    }

    fn case(&mut self, case: &Case, arm: &dyn Fn(&mut Self, &Block) -> Link) -> Link {
        let subject = case
            .subject
            .as_ref()
            .map(|subject| (subject, self.temporary()));
        let mut no = arm(self, &case.otherwise);
        for (tests, body) in case.arms.iter().rev() {
            let yes = arm(self, body);
            for test in tests.iter().rev() {
                let Some((_, slot)) = subject else {
                    no = self.branch(test, yes, no);
                    continue;
                };
                let mut compare = |op, bound: &Expr, yes| {
                    let pair = Pair {
                        left: Shape::Slot(slot),
                        right: self.shape(bound),
                        span: bound.span,
                    };
                    self.comparison(op, pair, AsCondition { yes, no })
                };
                no = match &test.kind {
                    ExprKind::Range(low, high) => {
                        let within = compare(BinaryOp::LessEqual, high, yes);
                        compare(BinaryOp::GreaterEqual, low, within)
                    }
                    _ => compare(BinaryOp::Equal, test, yes),
                };
            }
        }
        let Some((subject, slot)) = subject else {
            return no;
        };
        if let Some(alias) = &case.alias {
            no = self.store_variable(alias, Shape::Slot(slot), no);
        }
        self.assign_slot(slot, subject, no)
    }
}

/// Whether each arm of an `if` or `case` is at most one expression.
fn has_plain_arms(conditional: &Expr) -> bool {
    let is_plain = |arm: &Block| arm.len() <= 1;
    match &conditional.kind {
        ExprKind::If(branches, otherwise) => {
            branches.iter().all(|(_, arm)| is_plain(arm)) && is_plain(otherwise)
        }
        ExprKind::Case(case) => {
            case.arms.iter().all(|(_, arm)| is_plain(arm)) && is_plain(&case.otherwise)
        }
        _ => false,
    }
}
