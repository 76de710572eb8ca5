//! Builds loops.

use std::mem;
use std::ops::Range;

use super::Builder;
use super::sinks::Sink;
use crate::heap::Block;
use crate::nodes::control::Sequence;
use crate::nodes::core::Link;
use crate::nodes::loops::{
    Closing, Count, Counting, Domain, Endless, For, Reentry, ResumableFor, Rounds, While,
};
use crate::nodes::operand::Operand;
use crate::source::Span;
use crate::syntax::ast::{self, Expr, ExprKind, Variable};

impl<'t> Sink<'t> for Rounds<'t> {
    type Built = Link<'t>;

    fn accept<O: Operand<'t>>(self, builder: &Builder<'_, 't>, condition: O) -> Link<'t> {
        let rounds = self;
        builder.adaptive(While { condition, rounds })
    }
}

impl<'t> Builder<'_, 't> {
    /// Whether closures keep variables of the loop with this span.
    fn owns_variables(&self, span: Span) -> bool {
        self.scope.owned_by_loop.contains_key(&span)
    }

    /// What closes the variables that the loop with this span owns, if closures keep any.
    fn closing(&self, span: Span) -> Option<Closing<'t>> {
        let owned = self.scope.owned_by_loop.get(&span)?;
        let slots: Vec<_> = owned
            .iter()
            .map(|&it| self.open_cells[it as usize])
            .collect();
        Some(Closing {
            body: Link::DONE,
            open_cells: self.arena.slice(&slots),
            resume_point: self.resume_point,
        })
    }

    /// One round of the loop with this span, which starts new variables, and the `yield`s in it.
    fn round(
        &mut self,
        span: Span,
        build: impl FnOnce(&mut Self) -> Link<'t>,
    ) -> (Link<'t>, Range<usize>) {
        let outer = mem::replace(&mut self.in_loop, true);
        let (mut body, yields) = self.around_yields(build);
        self.in_loop = outer;
        if let Some(closing) = self.closing(span) {
            body = self.effect(body, move |interp| {
                closing.close(&mut interp.heap);
                Ok(())
            });
        }
        (self.round_begun(span, body), yields)
    }

    /// Makes each `yield` in a loop finish its round, then go on with the loop.
    fn reenter(&mut self, yields: Range<usize>, rounds: Rounds<'t>, again: Link<'t>) {
        self.wrap_resumes(yields, |body| Reentry {
            rest: Rounds { body, ..rounds },
            again,
        });
    }

    /// The loop with this span, whose end starts new variables. `build` is given what follows it.
    pub(super) fn whole_loop(
        &mut self,
        span: Span,
        next: Link<'t>,
        build: impl FnOnce(&mut Self, Link<'t>) -> Link<'t>,
    ) -> Link<'t> {
        let Some(closing) = self.closing(span) else {
            return build(self, next);
        };
        let (body, yields) = self.around_yields(|builder| build(builder, Link::DONE));
        self.wrap_resumes(yields.clone(), |body| Closing { body, ..closing });
        self.wrap_resumes(yields, |first| Sequence { first, next });
        let first = self.link(Closing { body, ..closing });
        self.link(Sequence { first, next })
    }

    pub(super) fn while_loop(
        &mut self,
        test: &Expr,
        body: &[Expr],
        next: Link<'t>,
        span: Span,
    ) -> Link<'t> {
        let needs_own_node = self.marks_lines() || self.may_jump(test) || self.owns_variables(span);
        let comparison = match &test.kind {
            ExprKind::Binary(op, left, right) if op.is_comparison() && !needs_own_node => {
                Some((*op, self.pair(left, right, test.span)))
            }
            _ => None,
        };
        let (body, yields) = self.round(span, |builder| {
            let body = builder.block(body, builder.end_of_round(span));
            match comparison {
                Some(_) => body,
                None => builder.branch(test, body, Link::BREAK),
            }
        });
        let rounds = Rounds {
            body,
            next,
            span: test.span,
        };
        let again = match comparison {
            Some((op, pair)) => self.loop_test(op, pair, rounds),
            None => self.link(Endless(rounds)),
        };
        self.reenter(yields, rounds, again);
        again
    }

    pub(super) fn for_loop(&mut self, each: &ast::For, next: Link<'t>, span: Span) -> Link<'t> {
        let domain = match self.syntax(&each.iterable) {
            Some(ExprKind::Range(first, last)) => {
                Domain::Numbers(Counting::Range(self.operand(first), self.operand(last)))
            }
            _ => Domain::Value(self.operand(&each.iterable)),
        };
        let variables = [Some(&each.first), each.second.as_ref()];
        self.counted_loop(
            (domain, each.iterable.span),
            variables,
            &each.body,
            next,
            span,
        )
    }

    pub(super) fn repeat_loop(
        &mut self,
        repeat: &ast::Repeat,
        next: Link<'t>,
        span: Span,
    ) -> Link<'t> {
        let domain = Domain::Numbers(Counting::Repeat(self.operand(&repeat.count)));
        let variables = [repeat.alias.as_ref(), None];
        self.counted_loop(
            (domain, repeat.count.span),
            variables,
            &repeat.body,
            next,
            span,
        )
    }

    fn counted_loop(
        &mut self,
        (domain, domain_span): (Domain<'t>, Span),
        variables: [Option<&Variable>; 2],
        body: &[Expr],
        next: Link<'t>,
        span: Span,
    ) -> Link<'t> {
        let (mut first, mut second) = (None, None);
        let (body, yields) = self.round(span, |builder| {
            let mut body = builder.block(body, builder.end_of_round(span));
            let mut slot_for = |variable| {
                if !builder.owns_variables(span) {
                    return builder.slot_for(variable, &mut body);
                }
                // The last round's variable keeps its value until it is closed.
                builder.slot_before(variable, &mut body)
            };
            second = variables[1].map(&mut slot_for);
            first = variables[0].map(slot_for);
            body
        });
        let first = first.unwrap_or_else(|| self.temporary());
        let rounds = Rounds {
            body,
            next,
            span: domain_span,
        };
        let each = For {
            domain,
            first,
            second,
            rounds,
        };
        match (domain, second) {
            _ if !yields.is_empty() => self.resumable(each, yields),
            (Domain::Numbers(counting), None) => self.link(Count {
                counting,
                variable: first,
                rounds,
            }),
            _ => self.link(each),
        }
    }

    fn resumable(&mut self, each: For<'t>, yields: Range<usize>) -> Link<'t> {
        let cursor = self.temporary();
        let again = self.link(ResumableFor { each, cursor });
        self.reenter(yields, each.rounds, again);
        self.effect(again, move |interp| {
            let started = Block::allocate(each.start(interp)?);
            cursor.set(&mut interp.heap, started.into());
            Ok(())
        })
    }
}
