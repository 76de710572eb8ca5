//! Adds the nodes that report to an instrument, if one is installed.

use super::Builder;
use crate::nodes::core::Link;
use crate::runtime::instruments::Instrument;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, UnaryOp};
use crate::value::Prototype;

/// The steps that an expression always takes: one for each piece of its syntax.
fn weight(expr: &Expr) -> u64 {
    match &expr.kind {
        // Its operand is counted as a test.
        ExprKind::Unary(UnaryOp::Not, _) => 1,
        ExprKind::Assign(_, target, value) => weight(target) + weight(value),
        _ => 1 + expr.operands().into_iter().map(weight).sum::<u64>(),
    }
}

impl<'t> Builder<'_, 't> {
    /// A way into the function: a call, or else a generator going on.
    pub(super) fn entered(&mut self, body: Link<'t>, is_call: bool) -> Link<'t> {
        let Prototype {
            title, function, ..
        } = self.prototype;
        match &self.interp.instrument {
            None => body,
            Some(Instrument::Profiler(profiler)) => {
                let probe = &**self
                    .arena
                    .keep(profiler.probe(title, Some(self.prototype.location())));
                match is_call {
                    true => {
                        self.inline(move |frame, interp| probe.call(|| body.eval(frame, interp)))
                    }
                    false => {
                        self.inline(move |frame, interp| probe.resume(|| body.eval(frame, interp)))
                    }
                }
            }
            Some(Instrument::Steps(counter)) => {
                let line = self
                    .arena
                    .keep(counter.line(self.source, function.span, title));
                let counter = self.arena.keep(counter.clone());
                self.inline(move |frame, interp| counter.call(line, || body.eval(frame, interp)))
            }
        }
    }

    /// The start of a statement or a test.
    pub(super) fn begun(&mut self, expr: &Expr, node: Link<'t>) -> Link<'t> {
        self.marked(expr.span, || weight(expr), node)
    }

    /// The start of a round of a loop.
    pub(super) fn round_begun(&mut self, span: Span, body: Link<'t>) -> Link<'t> {
        self.marked(span, || 2, body)
    }

    fn marked(&mut self, span: Span, steps: impl FnOnce() -> u64, node: Link<'t>) -> Link<'t> {
        let Some(Instrument::Steps(counter)) = &self.interp.instrument else {
            return node;
        };
        let line = self
            .arena
            .keep(counter.line(self.source, span, &self.prototype.title));
        let (counter, steps) = (self.arena.keep(counter.clone()), steps());
        self.inline(move |frame, interp| {
            counter.count(line, steps);
            node.eval(frame, interp)
        })
    }

    /// Whether a statement or test must be a node of its own, so that it can be marked.
    pub(super) fn marks_lines(&self) -> bool {
        matches!(self.interp.instrument, Some(Instrument::Steps(_)))
    }
}
