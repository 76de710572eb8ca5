//! Builds what reaches outside the function: printing, events and loading.

use super::Builder;
use crate::error::{Error, Kind};
use crate::host::Stream;
use crate::nodes::core::Link;
use crate::source::Span;
use crate::syntax::ast::{Argument, Expr, Load, On, Print};

impl<'t> Builder<'_, 't> {
    pub(super) fn print(
        &mut self,
        print: Print,
        value: &Expr,
        next: Link<'t>,
        span: Span,
    ) -> Link<'t> {
        let value = self.operand(value);
        let stream = if print.to_stderr {
            Stream::Err
        } else {
            Stream::Out
        };
        self.effect(next, move |interp| {
            let value = value.get(interp)?;
            interp.check_interrupt(&span)?;
            let printed = interp.with_buffer(|interp, out| {
                interp.write_display(out, &value)?;
                out.extend(print.newline.then_some('\n'));
                interp.write(stream, out)
            });
            interp.check(printed, span)
        })
    }

    pub(super) fn print_at(&mut self, parts: &[Expr; 3], next: Link<'t>, span: Span) -> Link<'t> {
        let [value, column, row] = parts.each_ref().map(|part| self.operand(part));
        self.effect(next, move |interp| {
            let value = value.get(interp)?;
            let (column, row) = (column.get(interp)?, row.get(interp)?);
            interp.check_interrupt(&span)?;
            let Some((column, row)) = column.as_number().zip(row.as_number()) else {
                let message = "`printxy` needs numbers for the column and the row";
                return Err(interp.fail(Error::new(Kind::Conversion, message), span));
            };
            let (column, row, text) = (column as u32, row as u32, interp.display(&value));
            let printed =
                text.and_then(|text| interp.print(&format!("\x1b[{row};{column}H{text}")));
            interp.check(printed, span)
        })
    }

    pub(super) fn on(&mut self, on: &On, next: Link<'t>, span: Span) -> Link<'t> {
        let handler = self.operand(&on.handler);
        let (pattern, priority, once) = (self.arena.keep(on.pattern.clone()), on.priority, on.once);
        self.effect(next, move |interp| {
            let handler = handler.get(interp)?;
            let added = interp.events.add(pattern, handler, priority, once);
            interp.check(added, span)
        })
    }

    pub(super) fn off(
        &mut self,
        event: &Expr,
        handler: Option<&Expr>,
        next: Link<'t>,
        span: Span,
    ) -> Link<'t> {
        let (event, handler) = (self.operand(event), handler.map(|it| self.operand(it)));
        self.effect(next, move |interp| {
            let event = event.get(interp)?;
            let handler = handler.map(|it| it.get(interp)).transpose()?;
            let removed = interp.events.remove(&event, handler);
            interp.check(removed, span)
        })
    }

    pub(super) fn emit(&mut self, event: &Expr, arguments: &[Argument], span: Span) -> Link<'t> {
        let (event, arguments) = (self.operand(event), self.argument_list(arguments));
        self.inline(move |interp| {
            let event = event.get(interp)?;
            let arguments = arguments.evaluate(false, interp)?;
            let results = interp.emit(&event, &arguments);
            interp.check(results, span)
        })
    }

    pub(super) fn load(&mut self, how: Load, operand: &Expr, span: Span) -> Link<'t> {
        let operand = self.operand(operand);
        self.inline(move |interp| {
            let operand = operand.get(interp)?;
            let result = interp.load(how, &operand);
            interp.check(result, span)
        })
    }
}
