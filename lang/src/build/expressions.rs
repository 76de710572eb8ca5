//! Builds the expressions that are nodes of their own.

use foldhash::HashSet;

use super::operands::Form;
use super::{Builder, End};
use crate::error::Kind;
use crate::nodes::control::Logical;
use crate::nodes::core::Link;
use crate::nodes::operand::AnyOperand;
use crate::runtime::{Flow, Interp};
use crate::semantics::ranges::Numbers;
use crate::semantics::{indexing, operators, sequences};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Slice, UnaryOp};
use crate::value::{Bytes, List, Table, Value};

/// The target and the parts of a slice.
pub(super) struct SliceOperands<'t>(AnyOperand<'t>, [Option<AnyOperand<'t>>; 3]);

impl<'t> SliceOperands<'t> {
    #[inline]
    pub fn get(&self, interp: &mut Interp) -> Flow<(Value, [Option<Value>; 3])> {
        let target = self.0.get(interp)?;
        let mut part = |index: usize| self.1[index].map(|it| it.get(interp)).transpose();
        Ok((target, [part(0)?, part(1)?, part(2)?]))
    }
}

impl<'t> Builder<'_, 't> {
    #[inline(never)]
    pub(super) fn own_node(&mut self, expr: &Expr) -> Link<'t> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Logical(op, left, right) => {
                let (left, right) = (self.operand(left), self.statement(right, End::Return));
                self.link(Logical::new(*op, left, right))
            }
            ExprKind::Unary(UnaryOp::Not, operand) => self.branch(operand, Link::FALSE, Link::TRUE),
            ExprKind::Unary(op, operand) => {
                let operand = self.operand(operand);
                self.unary(*op, operand, span)
            }
            ExprKind::SuperCall(name, arguments) => self.super_call(name, arguments, span),
            ExprKind::Lambda(function) => self.closure(function, "<lambda>".into()),
            _ => self.rare(expr),
        }
    }

    #[inline(never)]
    fn rare(&mut self, expr: &Expr) -> Link<'t> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Bytes(Err(message)) => self.failing(Kind::Kiwi, message, span),
            ExprKind::Bytes(Ok(data)) => {
                let data = self.arena.slice(data);
                self.inline(move |_| Ok(Bytes::create(data.to_vec())))
            }
            ExprKind::Interpolation(parts) => self.interpolation(parts, span),
            ExprKind::List(items) => self.list(items),
            ExprKind::Range(first, last) => {
                let (first, last) = (self.operand(first), self.operand(last));
                self.inline(move |interp| {
                    let numbers = Numbers::between(first.get(interp)?, last.get(interp)?);
                    interp.check(numbers.and_then(Numbers::to_list), span)
                })
            }
            ExprKind::Map(entries) => self.hashmap(entries, span),
            ExprKind::Slice(slice) => {
                let operands = self.slice_operands(slice);
                self.inline(move |interp| {
                    let (target, parts) = operands.get(interp)?;
                    interp.check(indexing::read_slice(&target, &parts), span)
                })
            }
            ExprKind::Static(name) => self.own_struct().map_or(Link::NULL, |owner| {
                let member = self.member(Form::Node(owner), name, span);
                self.link_of(member)
            }),
            ExprKind::Load(how, operand) => self.load(*how, operand, span),
            ExprKind::Emit(event, arguments) => self.emit(event, arguments, span),
            // It has no jump in it, so what it returns is its value.
            _ => self.statement(expr, End::Return),
        }
    }

    pub(super) fn slice_operands(&mut self, slice: &Slice) -> SliceOperands<'t> {
        let parts = slice.parts.each_ref();
        let parts = parts.map(|part| part.as_ref().map(|part| self.operand(part)));
        SliceOperands(self.operand(&slice.target), parts)
    }

    /// The struct of `@`, which holds the static variables.
    pub(super) fn own_struct(&self) -> Option<Link<'t>> {
        let this = self.this()?;
        Some(self.inline(move |_| {
            let class = this.read().as_object().map(|it| it.class().to_value());
            Ok(class.into())
        }))
    }

    pub(super) fn unary(&self, op: UnaryOp, operand: AnyOperand<'t>, span: Span) -> Link<'t> {
        self.inline(move |interp| {
            let result = operators::unary(op, &operand.get(interp)?);
            interp.check(result, span)
        })
    }

    /// A first part that is a long string is added to, not copied.
    fn interpolation(&mut self, parts: &[Expr], span: Span) -> Link<'t> {
        const LONG: usize = 64;
        let parts = self.operands(parts);
        self.inline(move |interp| {
            interp.with_buffer(|interp, out| {
                let mut head = None;
                for (index, part) in parts.iter().enumerate() {
                    let part = part.get(interp)?;
                    if index == 0 && part.as_str().is_some_and(|text| text.len() > LONG) {
                        head = Some(part);
                        continue;
                    }
                    let written = interp.write_display(out, &part);
                    interp.check(written, span)?;
                }
                let Some(mut head) = head else {
                    return Ok(out.as_str().into());
                };
                let appended = sequences::append_text(&mut head, out.as_str().into());
                interp.check(appended, span).map(|()| head)
            })
        })
    }

    fn list(&mut self, items: &[Expr]) -> Link<'t> {
        let items = self.operands(items);
        self.inline(move |interp| {
            let list = List::with_room(items.len());
            for item in items {
                list.try_push(&mut item.get(interp)?);
            }
            Ok(list.into())
        })
    }

    fn hashmap(&mut self, entries: &[(Expr, Expr)], span: Span) -> Link<'t> {
        let mut names = HashSet::default();
        let is_new_name = |(key, _): &(Expr, _)| matches!(&key.kind, ExprKind::Str(name) if names.insert(name.clone()));
        let are_distinct = entries.iter().all(is_new_name);
        let parts = self.operands(entries.iter().flat_map(|(key, value)| [key, value]));
        let (entries, _) = parts.as_chunks();
        if are_distinct {
            return self.inline(move |interp| {
                let mut pairs = Vec::with_capacity(entries.len());
                for [key, value] in entries {
                    pairs.push((key.get(interp)?, value.get(interp)?));
                }
                Ok(Table::from_distinct(pairs).into())
            });
        }
        self.inline(move |interp| {
            let mut table = Table::new();
            for [key, value] in entries {
                let inserted = table.insert(key.get(interp)?, value.get(interp)?);
                interp.check(inserted, span)?;
            }
            Ok(table.into())
        })
    }
}
