//! Builds blocks and the statements that steer them.

use std::mem;

use super::shapes::Shape;
use super::{Builder, End};
use crate::error::{Error, Kind};
use crate::eval::attempt::{Caught, Part, Suspension, Try};
use crate::eval::control::{Discard, Sequence};
use crate::eval::node::Link;
use crate::eval::operand::Slot;
use crate::host::Stream;
use crate::source::Span;
use crate::syntax::ast::{self, Expr, ExprKind, Print};

/// A block is cut into runs of about this many bytes of source. Where the compiler does not turn
/// the call of the next statement into a jump, that bounds the stack it takes.
const RUN_BYTES: u32 = 2048;

impl Builder<'_> {
    pub(super) fn block(&mut self, block: &[Expr], end: End) -> Link {
        let mut bytes = 0;
        let mut runs = block
            .chunk_by(|statement, _| {
                bytes += statement.span.end - statement.span.start;
                bytes < RUN_BYTES || mem::take(&mut bytes) == 0
            })
            .collect::<Vec<_>>();
        let last = runs.pop().unwrap_or_default();
        let mut next = self.run(last, end);
        for run in runs.into_iter().rev() {
            let (first, yields) =
                self.around_yields(|builder| builder.run(run, End::Then(Link::DONE)));
            self.wrap_resumes(yields, |first| Sequence { first, next });
            next = self.link(Sequence { first, next });
        }
        next
    }

    fn run(&mut self, statements: &[Expr], mut end: End) -> Link {
        for statement in statements.iter().rev() {
            let outer = mem::take(&mut self.operand_may_jump);
            let link = self.statement(statement, end);
            end = End::Then(self.catching_jumps(link));
            self.operand_may_jump = outer;
        }
        self.after_null(end)
    }

    pub(super) fn catching_jumps(&mut self, first: Link) -> Link {
        if !mem::take(&mut self.operand_may_jump) {
            return first;
        }
        let next = Link::DONE;
        self.link(Sequence { first, next })
    }

    /// What follows a statement whose value is null.
    fn after_null(&mut self, end: End) -> Link {
        match end {
            End::Then(next) => next,
            End::Return => Link::NULL,
            End::Store(slot) => self.store_slot(slot, Shape::Node(Link::NULL), Link::DONE),
        }
    }

    fn statement(&mut self, statement: &Expr, end: End) -> Link {
        let span = statement.span;
        match (&statement.kind, end) {
            (ExprKind::If(..) | ExprKind::Case(_), _) => {
                self.conditional(statement, &|builder, arm| builder.block(arm, end))
            }
            (ExprKind::Return(value), _) => self.optional(value),
            (ExprKind::Break, _) if self.in_loop => Link::BREAK,
            (ExprKind::Next, _) if self.in_loop => Link::NEXT,
            (ExprKind::Throw(value), _) => self.throw(value, span),
            (ExprKind::Exit(status), _) => self.exit(status),
            (ExprKind::Null, _) => self.after_null(end),
            (ExprKind::Assign(op, target, value), End::Then(next)) => {
                self.assignment(*op, target, value, Some(next), span)
            }
            (ExprKind::MethodCall(call), End::Then(next)) if self.is_push(call) => {
                self.push(call, next, span)
            }
            (kind, _) if !has_value(kind) => {
                let next = self.after_null(end);
                self.command(statement, next)
            }
            (_, End::Return) => self.expression(statement),
            (_, End::Store(slot)) => self.assign_slot(slot, statement, Link::DONE),
            (_, End::Then(next)) => {
                let value = self.expression(statement);
                self.then(Discard(value), next)
            }
        }
    }

    /// A statement whose value is null.
    #[inline(never)]
    fn command(&mut self, statement: &Expr, next: Link) -> Link {
        let span = statement.span;
        match &statement.kind {
            ExprKind::While(test, body) => self.while_loop(test, body, next),
            ExprKind::For(each) => self.for_loop(each, next),
            ExprKind::Repeat(repeat) => self.repeat_loop(repeat, next),
            ExprKind::Do(body) => self.block(body, End::Then(next)),
            ExprKind::Try(attempt) => self.attempt(attempt, next),
            ExprKind::Yield(value) => self.suspend(value, next, span),
            ExprKind::Break | ExprKind::Next => next,
            ExprKind::Unpack(targets, values) => self.unpack(targets, values, next),
            ExprKind::Print(print, value) => self.print(*print, value, next, span),
            ExprKind::PrintAt(parts) => self.print_at(parts, next, span),
            ExprKind::On(on) => {
                let handler = self.operand(&on.handler);
                let (pattern, priority, once) = (on.pattern.clone(), on.priority, on.once);
                self.effect(next, move |frame, vm| {
                    let handler = handler.get(frame, vm)?;
                    let added = vm.events.add(&pattern, handler, priority, once);
                    vm.check(added, span)
                })
            }
            ExprKind::Off(event, handler) => {
                let event = self.operand(event);
                let handler = handler.as_ref().map(|handler| self.operand(handler));
                self.effect(next, move |frame, vm| {
                    let event = event.get(frame, vm)?;
                    let handler = handler.map(|handler| handler.get(frame, vm)).transpose()?;
                    let removed = vm.events.remove(&event, handler);
                    vm.check(removed, span)
                })
            }
            _ => self.declaration(statement, next),
        }
    }

    fn optional(&mut self, value: &Option<Box<Expr>>) -> Link {
        value
            .as_ref()
            .map_or(Link::NULL, |value| self.expression(value))
    }

    fn throw(&mut self, value: &Option<Box<Expr>>, span: Span) -> Link {
        let value = self.optional(value);
        self.inline(move |frame, vm| {
            let value = value.eval(frame, vm)?;
            let (Ok(error) | Err(error)) = vm.thrown(&value);
            Err(vm.fail(error, span))
        })
    }

    fn exit(&mut self, status: &Option<Box<Expr>>) -> Link {
        let status = self.optional(status);
        self.inline(move |frame, vm| {
            let status = status.eval(frame, vm)?.as_int().unwrap_or(1);
            Err(vm.park(Error::new(Kind::Exit(status as u8), "")))
        })
    }

    fn suspend(&mut self, value: &Option<Box<Expr>>, next: Link, span: Span) -> Link {
        if !self.scope.is_generator {
            return self.failing(Kind::Runtime, "`yield` can only stand in a function", span);
        }
        let (value, slot) = (self.optional(value), Slot::local(self.resume_slot));
        self.resumes.push(next);
        let point = self.resumes.len();
        self.inline(move |frame, vm| {
            let value = value.eval(frame, vm)?;
            slot.set(frame, point.into());
            Ok(value)
        })
    }

    fn attempt(&mut self, attempt: &ast::Try, next: Link) -> Link {
        let mut part = |block: &[Expr]| {
            self.around_yields(|builder| builder.block(block, End::Then(Link::DONE)))
        };
        let (body, in_body) = part(&attempt.body);
        let (mut catch, in_catch) = part(&attempt.catch);
        let (finally, in_finally) = part(&attempt.finally);
        let names: Vec<Slot> = attempt
            .catch_names
            .iter()
            .map(|name| self.slot_for(name, &mut catch))
            .collect();
        let has_yield = in_body.start < in_finally.end;
        let node = Try {
            start: Part::Body,
            body,
            caught: match names[..] {
                [] => Caught::Nothing,
                [error] => Caught::Hashmap(error),
                [kind, message, ..] => Caught::Strings(kind, message),
            },
            catch,
            finally: (!attempt.finally.is_empty()).then_some(finally),
            suspension: has_yield.then(|| Suspension {
                resume_point: Slot::local(self.resume_slot),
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

    fn print(&mut self, print: Print, value: &Expr, next: Link, span: Span) -> Link {
        let value = self.operand(value);
        let stream = if print.to_stderr {
            Stream::Err
        } else {
            Stream::Out
        };
        self.effect(next, move |frame, vm| {
            let value = value.get(frame, vm)?;
            let printed = vm.with_buffer(|vm, out| {
                vm.write_display(out, &value)?;
                out.extend(print.newline.then_some('\n'));
                vm.write(stream, out)
            });
            vm.check(printed, span)
        })
    }

    fn print_at(&mut self, parts: &[Expr; 3], next: Link, span: Span) -> Link {
        let [value, column, row] = parts.each_ref().map(|part| self.operand(part));
        self.effect(next, move |frame, vm| {
            let (value, column, row) = (
                value.get(frame, vm)?,
                column.get(frame, vm)?,
                row.get(frame, vm)?,
            );
            let Some((column, row)) = column.as_number().zip(row.as_number()) else {
                let error = Error::new(
                    Kind::Conversion,
                    "`printxy` needs numbers for the column and the row",
                );
                return Err(vm.fail(error, span));
            };
            let (column, row) = (column as u32, row as u32);
            let printed = vm
                .display(&value)
                .and_then(|text| vm.print(&format!("\x1b[{row};{column}H{text}")));
            vm.check(printed, span)
        })
    }
}

fn has_value(statement: &ExprKind) -> bool {
    !matches!(
        statement,
        ExprKind::While(..)
            | ExprKind::For(_)
            | ExprKind::Repeat(_)
            | ExprKind::Do(_)
            | ExprKind::Try(_)
            | ExprKind::Yield(_)
            | ExprKind::Break
            | ExprKind::Next
            | ExprKind::Unpack(..)
            | ExprKind::Print(..)
            | ExprKind::PrintAt(_)
            | ExprKind::On(_)
            | ExprKind::Off(..)
            | ExprKind::Var(_)
            | ExprKind::Const(..)
            | ExprKind::Function(_)
            | ExprKind::Struct(_)
            | ExprKind::Enum(_)
            | ExprKind::Package(_)
    )
}
