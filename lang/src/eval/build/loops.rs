//! Builds loops.

use std::mem;
use std::ops::Range;

use super::shapes::{Shape, Sink, comparing};
use super::{Builder, End};
use crate::eval::binary;
use crate::eval::loops::{
    Count, Cursor, Domain, Endless, For, Header, Numbers, Reentry, ResumableFor, Rounds, While,
};
use crate::eval::node::Link;
use crate::eval::operand::{Operand, Slot};
use crate::source::Span;
use crate::syntax::ast::{self, BinaryOp, Expr, ExprKind, Variable};

impl Sink for Rounds {
    fn accept(self, builder: &mut Builder, condition: impl Operand) -> Link {
        builder.link(While {
            condition,
            rounds: self,
        })
    }
}

impl Builder<'_> {
    fn loop_body(&mut self, body: &[Expr]) -> (Link, Range<usize>) {
        let outer = mem::replace(&mut self.in_loop, true);
        let built = self.around_yields(|builder| builder.block(body, End::Then(Link::DONE)));
        self.in_loop = outer;
        built
    }

    /// Makes each `yield` in a loop finish its round, then go on with the loop.
    fn reenter(&mut self, yields: Range<usize>, rounds: Rounds, again: Link) {
        self.wrap_resumes(yields, |body| Reentry {
            rest: Rounds { body, ..rounds },
            again,
        });
    }

    pub(super) fn while_loop(&mut self, test: &Expr, body: &[Expr], next: Link) -> Link {
        let (body, yields) = self.loop_body(body);
        let rounds = Rounds {
            body,
            next,
            span: test.span,
        };
        let again = match &test.kind {
            ExprKind::Binary(op, left, right)
                if op.is_comparison()
                    && matches!(left.kind, ExprKind::Variable(_))
                    && self.vm.is_specialising =>
            {
                let pair = self.pair(left, right, test.span);
                comparing!(self, pair_for_loop, *op, pair, rounds)
            }
            _ => {
                let body = self.branch(test, body, Link::BREAK);
                let endless = self.link(Endless(Rounds { body, ..rounds }));
                // A generator comes back to this link, not to the statement.
                self.catching_jumps(endless)
            }
        };
        self.reenter(yields, rounds, again);
        again
    }

    pub(super) fn for_loop(&mut self, each: &ast::For, next: Link) -> Link {
        let domain = match &each.iterable.kind {
            ExprKind::Range(first, last) => {
                Domain::Numbers(Numbers::Range(self.operand(first), self.operand(last)))
            }
            _ => Domain::Value(self.operand(&each.iterable)),
        };
        let variables = [Some(&each.first), each.second.as_ref()];
        self.counted_loop(domain, variables, &each.body, next, each.iterable.span)
    }

    pub(super) fn repeat_loop(&mut self, repeat: &ast::Repeat, next: Link) -> Link {
        let domain = Domain::Numbers(Numbers::Repeat(self.operand(&repeat.count)));
        self.counted_loop(
            domain,
            [repeat.alias.as_ref(), None],
            &repeat.body,
            next,
            repeat.count.span,
        )
    }

    fn counted_loop(
        &mut self,
        domain: Domain,
        variables: [Option<&Variable>; 2],
        body: &[Expr],
        next: Link,
        span: Span,
    ) -> Link {
        let (mut body, yields) = self.loop_body(body);
        let [first, second] = variables.map(|variable| Some(self.slot_for(variable?, &mut body)));
        let header = Header {
            domain,
            first: first.unwrap_or_else(|| self.temporary()),
            second,
            span,
        };
        let rounds = Rounds { body, next, span };
        if yields.is_empty() && self.vm.is_specialising {
            return match (domain, second) {
                (Domain::Numbers(numbers), None) => self.link(Count {
                    numbers,
                    variable: header.first,
                    rounds,
                }),
                _ => self.link(For { header, rounds }),
            };
        }
        let home = self.reserve(Cursor::SLOTS);
        let again = self.link(ResumableFor {
            header,
            home,
            rounds,
        });
        self.reenter(yields, rounds, again);
        self.effect(again, move |frame, vm| {
            header.start_in_frame(home, frame, vm)
        })
    }

    /// A slot in which a loop or a `catch` can put a variable's value. If the variable is not a
    /// plain slot, `body` is made to start by storing it.
    pub(super) fn slot_for(&mut self, variable: &Variable, body: &mut Link) -> Slot {
        self.plain_slot(variable).unwrap_or_else(|| {
            let slot = self.temporary();
            *body = self.store_variable(variable, Shape::Slot(slot), *body);
            slot
        })
    }
}
