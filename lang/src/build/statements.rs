//! Builds blocks and the statements that steer them.

use std::mem;

use super::operands::Form;
use super::{Builder, End};
use crate::error::{Error, Kind};
use crate::nodes::attempt::{Caught, Part, Suspension, Try};
use crate::nodes::control::{Discard, Sequence};
use crate::nodes::core::Link;
use crate::nodes::operand::AnyOperand;
use crate::source::Span;
use crate::syntax::ast::{self, Expr, ExprKind};

/// A block is cut into runs of about this many bytes of source. Where the compiler does not turn
/// the call of the next statement into a jump, that bounds the stack it takes.
const RUN_BYTES: u32 = 2048;

impl<'t> Builder<'_, 't> {
    pub(super) fn block(&mut self, block: &[Expr], end: End<'t>) -> Link<'t> {
        let mut bytes = 0;
        let runs = block.chunk_by(|statement, _| {
            bytes += statement.span.end - statement.span.start;
            bytes < RUN_BYTES || mem::take(&mut bytes) == 0
        });
        let mut runs: Vec<_> = runs.collect();
        let mut next = self.run(runs.pop().unwrap_or_default(), end);
        for run in runs.into_iter().rev() {
            let (first, yields) = self.around_yields(|it| it.run(run, End::Then(Link::DONE)));
            self.wrap_resumes(yields, |first| Sequence { first, next });
            next = self.link(Sequence { first, next });
        }
        next
    }

    fn run(&mut self, statements: &[Expr], mut end: End<'t>) -> Link<'t> {
        for statement in statements.iter().rev() {
            end = End::Then(self.statement(statement, end));
        }
        self.after_null(end)
    }

    /// Does with a value what `end` says.
    pub(super) fn finish(&self, value: Form<'t>, end: End<'t>) -> Link<'t> {
        match end {
            End::Then(next) => self.then(Discard(self.link_of(value)), next),
            End::Return => self.link_of(value),
            End::Store(slot, next) => self.store_slot(slot, value, next),
        }
    }

    /// What follows a statement whose value is null.
    pub(super) fn after_null(&self, end: End<'t>) -> Link<'t> {
        match end {
            End::Then(next) => next,
            _ => self.finish(Form::Node(Link::NULL), end),
        }
    }

    /// Builds a node that evaluates these operands in order.
    ///
    /// A node cannot be left or re-entered halfway. So if an operand may jump or yield, it and those
    /// before it become statements of their own, which put their values into slots.
    pub(super) fn after_jumping(
        &mut self,
        operands: &[&Expr],
        build: impl FnOnce(&mut Self) -> Link<'t>,
    ) -> Link<'t> {
        let Some(last) = operands.iter().rposition(|operand| self.may_jump(operand)) else {
            return build(self);
        };
        let early: Vec<_> = operands[..=last]
            .iter()
            .map(|&it| (it, self.temporary()))
            .collect();
        self.evaluated.extend(
            early
                .iter()
                .map(|&(it, slot)| (std::ptr::from_ref(it), slot)),
        );
        let mut next = build(self);
        for (operand, slot) in early.into_iter().rev() {
            self.evaluated.remove(&std::ptr::from_ref(operand));
            next = self.statement(operand, End::Store(slot, next));
        }
        next
    }

    pub(super) fn may_jump(&self, operand: &Expr) -> bool {
        self.scope.has_jumping_operand && self.syntax(operand).is_some() && operand.has_jump()
    }

    /// Any statement or expression.
    pub(super) fn statement(&mut self, statement: &Expr, end: End<'t>) -> Link<'t> {
        let node = match self.syntax(statement) {
            None => {
                let value = self.form(statement);
                return self.finish(value, end);
            }
            Some(ExprKind::If(branches, otherwise)) => {
                return self.if_chain(branches, otherwise, end);
            }
            Some(ExprKind::Case(case)) => return self.case(case, end),
            Some(ExprKind::Return(Some(value))) => return self.statement(value, End::Return),
            Some(ExprKind::Ternary(test, yes, no)) => {
                let (yes, no) = (self.statement(yes, end), self.statement(no, end));
                return self.branch(test, yes, no);
            }
            Some(ExprKind::Logical(op, left, right)) if self.may_jump(statement) => {
                let slot = self.temporary();
                let (short, right) = (
                    self.finish(Form::Slot(slot), end),
                    self.statement(right, end),
                );
                let choice = self.logical(*op, Form::Slot(slot), short, right);
                return self.statement(left, End::Store(slot, choice));
            }
            Some(_) if self.scope.has_jumping_operand => self
                .after_jumping(&statement.operands(), |it| {
                    it.simple_statement(statement, end)
                }),
            Some(_) => self.simple_statement(statement, end),
        };
        self.begun(statement, node)
    }

    fn simple_statement(&mut self, statement: &Expr, end: End<'t>) -> Link<'t> {
        let span = statement.span;
        match (&statement.kind, end) {
            (ExprKind::Return(_), _) => Link::NULL,
            (ExprKind::Break, _) if self.in_loop => Link::BREAK,
            (ExprKind::Next, _) if self.in_loop => Link::NEXT,
            (ExprKind::Throw(value), _) => self.throw(value, span),
            (ExprKind::Exit(status), _) => self.exit(status, span),
            (ExprKind::Assign(op, target, value), _) => {
                self.assignment(*op, target, value, end, span)
            }
            (ExprKind::MethodCall(call), End::Then(next))
                if let Some(push) = self.push(call, next, span) =>
            {
                push
            }
            (kind, _) if !has_value(kind) => {
                let next = self.after_null(end);
                self.command(statement, next)
            }
            (_, End::Store(slot, next)) => self.assign_slot(slot, statement, next),
            _ => {
                let value = self.form(statement);
                self.finish(value, end)
            }
        }
    }

    /// A statement whose value is null.
    #[inline(never)]
    fn command(&mut self, statement: &Expr, next: Link<'t>) -> Link<'t> {
        let span = statement.span;
        match &statement.kind {
            ExprKind::While(test, body) => {
                self.whole_loop(span, next, |it, next| it.while_loop(test, body, next, span))
            }
            ExprKind::For(each) => {
                self.whole_loop(span, next, |it, next| it.for_loop(each, next, span))
            }
            ExprKind::Repeat(repeat) => {
                self.whole_loop(span, next, |it, next| it.repeat_loop(repeat, next, span))
            }
            ExprKind::Do(body) => self.block(body, End::Then(next)),
            ExprKind::Try(attempt) => self.attempt(attempt, next),
            ExprKind::Yield(value) => self.suspend(value, next, span),
            ExprKind::Null | ExprKind::Break | ExprKind::Next => next,
            ExprKind::Unpack(targets, values) => self.unpack(targets, values, next),
            ExprKind::Print(print, value) => self.print(*print, value, next, span),
            ExprKind::PrintAt(parts) => self.print_at(parts, next, span),
            ExprKind::On(on) => self.on(on, next, span),
            ExprKind::Off(event, handler) => self.off(event, handler.as_deref(), next, span),
            _ => self.declaration(statement, next),
        }
    }

    fn optional(&mut self, value: &Option<Box<Expr>>) -> AnyOperand<'t> {
        let null = AnyOperand::Node(Link::NULL);
        value.as_ref().map_or(null, |it| self.operand(it))
    }

    fn throw(&mut self, value: &Option<Box<Expr>>, span: Span) -> Link<'t> {
        let value = self.optional(value);
        self.inline(move |interp| {
            let value = value.get(interp)?;
            let (Ok(error) | Err(error)) = interp.thrown(&value);
            Err(interp.fail(error, span))
        })
    }

    fn exit(&mut self, status: &Option<Box<Expr>>, span: Span) -> Link<'t> {
        let status = self.optional(status);
        self.inline(move |interp| {
            let status = status.get(interp)?.as_int().unwrap_or(1);
            interp.check_interrupt(&span)?;
            Err(interp.park(Error::new(Kind::Exit(status as u8), "")))
        })
    }

    fn suspend(&mut self, value: &Option<Box<Expr>>, next: Link<'t>, span: Span) -> Link<'t> {
        let Some(slot) = self.resume_point else {
            return self.failing(Kind::Runtime, "`yield` can only stand in a function", span);
        };
        let value = self.optional(value);
        self.resumes.push(next);
        let point = self.resumes.len();
        self.inline(move |interp| {
            let value = value.get(interp)?;
            slot.set(&mut interp.heap, point.into());
            Ok(value)
        })
    }

    fn attempt(&mut self, attempt: &ast::Try, next: Link<'t>) -> Link<'t> {
        let mut part = |block| self.around_yields(|it| it.block(block, End::Then(Link::DONE)));
        let (body, in_body) = part(&attempt.body);
        let (mut catch, in_catch) = part(&attempt.catch);
        let (finally, in_finally) = part(&attempt.finally);
        let caught = match &attempt.catch_names[..] {
            _ if attempt.catch.is_empty() => Caught::Nothing,
            [] => Caught::Nothing,
            [error] => Caught::Hashmap(self.slot_for(error, &mut catch)),
            [kind, message, ..] => {
                let message = self.slot_for(message, &mut catch);
                Caught::Strings(self.slot_for(kind, &mut catch), message)
            }
        };
        let resume_point = self.resume_point.filter(|_| in_body.start < in_finally.end);
        let node = Try {
            start: Part::Body,
            body,
            caught,
            catch,
            finally: (!attempt.finally.is_empty()).then_some(finally),
            suspension: resume_point.map(|resume_point| Suspension {
                resume_point,
                outcome: self.temporary(),
                error: self.temporary(),
            }),
            next,
        };
        self.wrap_resumes(in_body, |body| Try { body, ..node });
        self.wrap_resumes(in_catch, |catch| Try {
            start: Part::Catch,
            catch,
            ..node
        });
        self.wrap_resumes(in_finally, |rest| Try {
            start: Part::Finally,
            finally: Some(rest),
            ..node
        });
        self.link(node)
    }
}

fn has_value(statement: &ExprKind) -> bool {
    use ExprKind::*;
    let steers = matches!(
        statement,
        While(..) | For(_) | Repeat(_) | Do(_) | Try(_) | Yield(_) | Break | Next
    );
    let acts = matches!(
        statement,
        Null | Unpack(..) | Print(..) | PrintAt(_) | On(_) | Off(..)
    );
    let declares = matches!(
        statement,
        Var(_) | Const(..) | Function(_) | Struct(_) | Enum(_) | Package(_)
    );
    !(steers || acts || declares)
}
