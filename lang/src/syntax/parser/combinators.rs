//! The small pieces from which the rules are built.

use chumsky::input::InputRef;
use chumsky::prelude::*;

use super::fault::ParseError;
use super::{Grammar, Place, Rule, Shared, Surroundings, Tokens};
use crate::source::Span;
use crate::syntax::ast::{Binding, Expr, ExprKind, Name, Variable};
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::{MAX_NESTING, MAX_TREE_DEPTH};

pub(super) type Input<'t, 'p> = InputRef<'t, 'p, Tokens<'t>, extra::Default>;

/// The index of the next token.
pub(super) fn position(input: &Input) -> usize {
    *input.cursor().inner()
}

pub(super) fn variable(name: Name, span: Span) -> Variable {
    Variable {
        name,
        span,
        binding: Binding::default(),
    }
}

impl<'t> Grammar {
    /// The token at an index, where everything past the end is the end.
    pub(super) fn at(&self, index: usize) -> Token {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    pub(super) fn kind(&self, index: usize) -> TokenKind {
        self.at(index).kind
    }

    pub(super) fn text(&self, token: Token) -> &str {
        token.text(&self.source.text)
    }

    /// The bytes covered by a run of tokens.
    pub(super) fn span(&self, tokens: SimpleSpan) -> Span {
        let last = tokens.end.saturating_sub(1).max(tokens.start);
        Span {
            start: self.at(tokens.start).span.start,
            end: self.at(last).span.end,
        }
    }

    /// Ends the parse, unless an earlier fault has.
    pub(super) fn fail(&self, fault: impl FnOnce() -> ParseError) -> EmptyErr {
        self.fault.get_or_init(fault);
        EmptyErr::default()
    }

    /// Takes nothing, and matches if the test accepts the index of the next token.
    pub(super) fn ahead(&'t self, test: impl Fn(usize) -> bool + Clone + 't) -> impl Rule<'t, ()> {
        custom(move |input: &mut Input<'t, '_>| {
            let accepted = self.fault.get().is_none() && test(position(input));
            accepted.then_some(()).ok_or_else(EmptyErr::default)
        })
    }

    /// Takes one token, if `pick` makes something of it.
    pub(super) fn select<O: 't>(
        &'t self,
        pick: impl Fn(Token) -> Option<O> + Clone + 't,
    ) -> impl Rule<'t, O> {
        custom(move |input: &mut Input<'t, '_>| {
            let token = input.next().filter(|_| self.fault.get().is_none());
            token.and_then(&pick).ok_or_else(EmptyErr::default)
        })
    }

    pub(super) fn token_if(&'t self, test: fn(TokenKind) -> bool) -> impl Rule<'t, Token> {
        self.select(move |token| test(token.kind).then_some(token))
    }

    pub(super) fn token(&'t self, kind: TokenKind) -> impl Rule<'t, Token> {
        self.select(move |token| (token.kind == kind).then_some(token))
    }

    pub(super) fn same_line(&'t self) -> impl Rule<'t, ()> {
        self.ahead(|next| !self.at(next).starts_line)
    }

    /// Ends the parse with a fault about the next token.
    pub(super) fn refuse<O: 't>(
        &'t self,
        fault: impl Fn(usize) -> ParseError + Clone + 't,
    ) -> impl Rule<'t, O> {
        custom(move |input: &mut Input<'t, '_>| Err(self.fail(|| fault(position(input)))))
    }

    pub(super) fn required<O: 't>(
        &'t self,
        rule: impl Rule<'t, O>,
        expected: &'static str,
    ) -> impl Rule<'t, O> {
        rule.or(self.refuse(move |next| self.unexpected(next, expected)))
    }

    pub(super) fn expect(&'t self, kind: TokenKind) -> impl Rule<'t, Token> {
        self.token(kind).or(self.refuse(move |next| {
            self.unexpected(next, &format!("`{}`", kind.spelling().unwrap_or_default()))
        }))
    }

    /// `rule`, if the token that introduces it is there.
    pub(super) fn after<O: 't>(
        &'t self,
        kind: TokenKind,
        rule: impl Rule<'t, O>,
    ) -> impl Rule<'t, Option<O>> {
        self.token(kind).ignore_then(rule).or_not()
    }

    pub(super) fn node(&'t self, rule: impl Rule<'t, ExprKind>) -> Shared<'t, Expr> {
        rule.map_with(|kind, extra| Expr {
            kind,
            span: self.span(extra.span()),
        })
        .boxed()
    }

    pub(super) fn word(&'t self, test: fn(TokenKind) -> bool) -> impl Rule<'t, Variable> {
        self.token_if(test)
            .map(|token| variable(self.text(token).into(), token.span))
    }

    /// A required name that a variable may have.
    pub(super) fn name(&'t self) -> impl Rule<'t, Variable> {
        self.required(self.word(|kind| kind == TokenKind::Name), "a name")
    }

    /// A name with any number of `::` parts.
    pub(super) fn path(&'t self) -> impl Rule<'t, Variable> {
        let part = self
            .token(TokenKind::ColonColon)
            .then(self.token_if(TokenKind::is_word));
        self.token_if(TokenKind::is_name_like)
            .then(part.repeated())
            .map_with(|_, extra| {
                let range: SimpleSpan = extra.span();
                let name = match &self.tokens[range.into_range()] {
                    [only] => self.text(*only).into(),
                    parts => parts
                        .iter()
                        .map(|part| self.text(*part))
                        .collect::<String>()
                        .into(),
                };
                variable(name, self.span(range))
            })
    }

    /// Items split by commas, with an optional last comma, up to a token that is left in place.
    pub(super) fn items<O: 't>(
        &'t self,
        item: impl Rule<'t, O>,
        closer: TokenKind,
    ) -> impl Rule<'t, Vec<O>> {
        self.ahead(move |next| self.kind(next) != closer)
            .ignore_then(item)
            .separated_by(self.token(TokenKind::Comma))
            .allow_trailing()
            .collect()
    }

    /// Runs `rule` in changed surroundings. `change` also gets the index of the next token.
    pub(super) fn within<O: 't>(
        &'t self,
        change: impl Fn(&mut Surroundings, usize) + Clone + 't,
        rule: impl Rule<'t, O>,
    ) -> Shared<'t, O> {
        let rule = rule.boxed();
        custom(move |input: &mut Input<'t, '_>| {
            let outer = self.around.get();
            let mut inner = outer;
            change(&mut inner, position(input));
            self.around.set(inner);
            let result = input.parse(&rule);
            self.around.set(outer);
            result
        })
        .boxed()
    }

    pub(super) fn bracketed<O: 't>(
        &'t self,
        opener: TokenKind,
        inside: impl Rule<'t, O>,
        closer: TokenKind,
    ) -> impl Rule<'t, O> {
        let enter = |around: &mut Surroundings, next: usize| {
            around.place = Place::Brackets;
            around.opener = Some(next - 1);
        };
        self.token(opener)
            .ignore_then(self.within(enter, inside.then_ignore(self.expect(closer))))
    }

    pub(super) fn parenthesized<O: 't>(&'t self, inside: impl Rule<'t, O>) -> impl Rule<'t, O> {
        self.bracketed(TokenKind::OpenParen, inside, TokenKind::CloseParen)
    }

    /// What stands between a keyword, which has just been taken, and its `end`.
    pub(super) fn until_end<O: 't>(&'t self, inside: impl Rule<'t, O>) -> Shared<'t, O> {
        let enter = |around: &mut Surroundings, next: usize| {
            around.place = Place::Block;
            around.opener = Some(next - 1);
            around.in_block = true;
        };
        let closed = inside
            .then_ignore(self.expect(TokenKind::End))
            .map_with(|output, extra| {
                let range: SimpleSpan = extra.span();
                self.closed_blocks
                    .borrow_mut()
                    .push((range.start - 1, range.end - 1));
                output
            });
        self.within(enter, closed)
    }

    /// Counts `rule` as one level of nesting.
    pub(super) fn nested<O: 't>(&'t self, rule: impl Rule<'t, O>) -> Shared<'t, O> {
        self.measured(1, rule)
    }

    /// Keeps the chains that `rule` builds apart from those beside it, and adds `levels` of
    /// nesting.
    pub(super) fn measured<O: 't>(&'t self, levels: u32, rule: impl Rule<'t, O>) -> Shared<'t, O> {
        custom(move |input: &mut Input<'t, '_>| {
            let nesting = self.nesting.get();
            // The statement outside all the nesting and the operand inside it count as well.
            if nesting > MAX_NESTING + 1 {
                return Err(self.fail(|| self.too_deep(position(input))));
            }
            self.nesting.set(nesting + levels);
            let beside = self.height.replace(0);
            let result = input.parse(&rule);
            self.height.set(beside.max(self.height.get() + levels));
            self.nesting.set(nesting);
            result
        })
        .boxed()
    }

    /// Makes the next link of a chain such as `a + b + c` or `a.b().c()`.
    pub(super) fn link(&self, kind: ExprKind, span: Span) -> Expr {
        self.height.set(self.height.get() + 1);
        if self.height.get() > MAX_TREE_DEPTH {
            self.fail(|| self.too_long(span));
        }
        Expr { kind, span }
    }
}
