//! Branches, loops and `try`.

use chumsky::prelude::*;

use super::{Grammar, Place, Rule, Rules, Shared};
use crate::syntax::ast::*;
use crate::syntax::token::TokenKind as T;

impl<'t> Grammar {
    pub(super) fn conditional(&'t self, rules: &Rules<'t>) -> impl Rule<'t, ExprKind> {
        let branch = rules
            .expression
            .clone()
            .then(self.sequence(rules.statement.clone(), Place::IfBranch));
        let inside = self
            .required(self.same_line(), "a condition on the same line as `if`")
            .ignore_then(branch.separated_by(self.token(T::Elsif)).collect())
            .then(self.after(T::Else, self.block(rules)));
        self.token(T::If)
            .ignore_then(self.until_end(inside))
            .map(|(branches, otherwise)| ExprKind::If(branches, otherwise.unwrap_or_default()))
    }

    pub(super) fn control(&'t self, rules: &Rules<'t>) -> Shared<'t, ExprKind> {
        let value = || rules.expression.clone();
        let body = self.expect(T::Do).ignore_then(self.block(rules));
        let while_loop = value()
            .then(body.clone())
            .map(|(condition, body)| ExprKind::While(Box::new(condition), body));
        let for_loop = group((
            self.name(),
            self.after(T::Comma, self.name()),
            self.expect(T::In).ignore_then(value()),
            body.clone(),
        ))
        .map(|(first, second, iterable, body)| {
            ExprKind::For(Box::new(For {
                first,
                second,
                iterable,
                body,
            }))
        });
        let repeat_loop = group((value(), self.after(T::As, self.name()), body))
            .map(|(count, alias, body)| ExprKind::Repeat(Box::new(Repeat { count, alias, body })));

        let opened_by = |kind, inside| self.token(kind).ignore_then(inside);
        choice([
            opened_by(T::For, self.until_end(for_loop)),
            opened_by(T::While, self.until_end(while_loop)),
            opened_by(T::Repeat, self.until_end(repeat_loop)),
            opened_by(T::Case, self.until_end(self.case(rules))),
            opened_by(T::Try, self.until_end(self.attempt(rules))),
            opened_by(T::Do, self.until_end(self.block(rules).map(ExprKind::Do))),
        ])
        .boxed()
    }

    fn case(&'t self, rules: &Rules<'t>) -> impl Rule<'t, ExprKind> {
        let at_arm = |next| matches!(self.kind(next), T::When | T::Else);
        let subject = self.ahead(move |next| !at_arm(next)).ignore_then(
            rules
                .expression
                .clone()
                .then(self.after(T::As, self.name())),
        );
        let test = rules
            .expression
            .clone()
            .then(self.range_end(rules).or_not())
            .map(|(start, end)| match end {
                Some(end) => ExprKind::Range(Box::new(start), Box::new(end)),
                None => start.kind,
            });
        let colon = self.token(T::Colon).or_not();
        let arm = self
            .token(T::When)
            .ignore_then(self.node(test).separated_by(self.token(T::Comma)).collect())
            .then_ignore(colon.clone())
            .then(self.sequence(rules.statement.clone(), Place::WhenArm));
        group((
            subject
                .or_not()
                .then_ignore(self.required(self.ahead(at_arm), "`when`")),
            arm.repeated().collect(),
            self.after(T::Else, colon.ignore_then(self.block(rules))),
        ))
        .map(|(subject, arms, otherwise)| {
            let (subject, alias) = subject.unzip();
            let (alias, otherwise) = (alias.flatten(), otherwise.unwrap_or_default());
            ExprKind::Case(Box::new(Case {
                subject,
                alias,
                arms,
                otherwise,
            }))
        })
    }

    fn attempt(&'t self, rules: &Rules<'t>) -> impl Rule<'t, ExprKind> {
        let names = self
            .word(|kind| kind == T::Name)
            .separated_by(self.token(T::Comma))
            .at_most(2)
            .collect::<Vec<_>>();
        let holds_names = |next| {
            let kinds = [1, 2, 3, 4].map(|offset| self.kind(next + offset));
            matches!(
                kinds,
                [T::Name, T::CloseParen, ..] | [T::Name, T::Comma, ..]
            )
        };
        let names = choice((
            self.ahead(holds_names)
                .ignore_then(self.parenthesized(names.clone())),
            self.same_line().ignore_then(names),
        ));
        let catch = names
            .or_not()
            .map(Option::unwrap_or_default)
            .then(self.block(rules));
        group((
            self.block(rules),
            self.after(T::Catch, catch),
            self.after(T::Finally, self.block(rules)),
        ))
        .map(|(body, catch, finally)| {
            let (catch_names, catch) = catch.unwrap_or_default();
            let finally = finally.unwrap_or_default();
            ExprKind::Try(Box::new(Try {
                body,
                catch_names,
                catch,
                finally,
            }))
        })
    }
}
