//! Adds the nodes that report to an instrument, if one is installed.

use super::{Builder, End};
use crate::heap::Scalar;
use crate::nodes::core::{Link, Node};
use crate::runtime::instruments::Instrument;
use crate::runtime::profiler::{Probe, Profiler};
use crate::runtime::{Flow, Interp};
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

/// A way into a function during a profile.
struct Profiled<'t, const IS_CALL: bool> {
    probe: Probe<'t>,
    body: Link<'t>,
}

impl<'t, const IS_CALL: bool> Node<'t> for Profiled<'t, IS_CALL> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        let body = || self.body.eval(interp);
        match IS_CALL {
            true => self.probe.call(body),
            false => self.probe.resume(body),
        }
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
                let function = profiler.function(title, Some(self.prototype.location()));
                let probe = self.arena.keep(profiler.clone()).probe(function);
                match is_call {
                    true => self.link(Profiled::<true> { probe, body }),
                    false => self.link(Profiled::<false> { probe, body }),
                }
            }
            Some(Instrument::Steps(counter)) => {
                let line = self
                    .arena
                    .keep(counter.line(self.source, function.span, title));
                let counter = self.arena.keep(counter.clone());
                self.inline(move |interp| counter.call(line, || body.eval(interp)))
            }
        }
    }

    /// What follows a loop's body. In a profile, it gives the way round to the loop's own line.
    pub(super) fn end_of_round(&self, span: Span) -> End<'t> {
        End::Then(match &self.interp.instrument {
            Some(Instrument::Profiler(profiler)) => {
                let done = self.inline(|_| Ok(Scalar::DONE.to_value()));
                self.showing_line(profiler, span, done)
            }
            _ => Link::DONE,
        })
    }

    fn showing_line(&self, profiler: &Profiler, span: Span, node: Link<'t>) -> Link<'t> {
        let function = profiler.function(&self.prototype.title, Some(self.prototype.location()));
        let line = profiler.line(function, self.source.line(span));
        if self.arena.mark(node, line) {
            return node;
        }
        let detour = self.inline(move |interp| node.eval(interp));
        self.arena.mark(detour, line);
        detour
    }

    /// The start of a statement or a test.
    pub(super) fn begun(&mut self, expr: &Expr, node: Link<'t>) -> Link<'t> {
        match &self.interp.instrument {
            Some(Instrument::Profiler(profiler)) => self.showing_line(profiler, expr.span, node),
            _ => self.counted(expr.span, || weight(expr), node),
        }
    }

    /// The start of a round of a loop.
    pub(super) fn round_begun(&mut self, span: Span, body: Link<'t>) -> Link<'t> {
        self.counted(span, || 2, body)
    }

    fn counted(&mut self, span: Span, steps: impl FnOnce() -> u64, node: Link<'t>) -> Link<'t> {
        let Some(Instrument::Steps(counter)) = &self.interp.instrument else {
            return node;
        };
        let line = self
            .arena
            .keep(counter.line(self.source, span, &self.prototype.title));
        let (counter, steps) = (self.arena.keep(counter.clone()), steps());
        self.inline(move |interp| {
            counter.count(line, steps);
            node.eval(interp)
        })
    }

    /// If so, no call is inlined and no tests are joined, because each has to be seen.
    pub(super) fn is_instrumented(&self) -> bool {
        self.interp.instrument.is_some()
    }

    /// Whether a statement or test must be a node of its own, so that it can be marked.
    pub(super) fn marks_lines(&self) -> bool {
        matches!(self.interp.instrument, Some(Instrument::Steps(_)))
    }
}
