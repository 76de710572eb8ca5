//! Literals, names and the other things that operators join.

use chumsky::prelude::*;

use super::{Grammar, Rule, Rules, Shared};
use crate::syntax::ast::*;
use crate::syntax::literal;
use crate::syntax::token::{Token, TokenKind as T};

impl<'t> Grammar {
    pub(super) fn primary(&'t self, rules: &Rules<'t>) -> impl Rule<'t, Expr> {
        let single = self.select(|token| {
            Some(Expr {
                kind: self.atom(token)?,
                span: token.span,
            })
        });
        let qualified = self
            .ahead(|next| self.kind(next + 1) == T::ColonColon && self.kind(next + 2).is_word())
            .ignore_then(self.called_on_any_line(self.path().map(ExprKind::Variable), rules));
        let super_call = self
            .token(T::Super)
            .ignore_then(self.expect(T::Dot))
            .ignore_then(self.name())
            .then(self.required(self.arguments(rules), "`(`"))
            .map(|(method, arguments)| ExprKind::SuperCall(method.name, arguments));
        let keyword = self.keyword_form(rules).try_map(|form, _| match form.kind {
            ExprKind::Yield(_) => Err(self.fail(|| {
                self.fault_at(form.span, "`yield` cannot be inside an operand")
                    .with_help("make it a statement of its own, such as `yield x when ready`")
            })),
            _ => Ok(form),
        });
        choice((
            qualified,
            single,
            self.string(rules),
            self.parenthesized(rules.expression.clone()),
            self.node(self.list(rules)),
            self.node(self.hashmap(rules)),
            self.lambda(rules),
            self.node(super_call),
            self.ahead(|next| self.starts_keyword_form(next))
                .ignore_then(keyword),
        ))
    }

    /// A callee whose `(` may stand on a later line.
    pub(super) fn called_on_any_line(
        &'t self,
        callee: impl Rule<'t, ExprKind>,
        rules: &Rules<'t>,
    ) -> Shared<'t, Expr> {
        self.node(self.node(callee).then(self.arguments(rules).or_not()).map(
            |(callee, arguments)| match arguments {
                Some(arguments) => ExprKind::Call(Box::new(callee), arguments),
                None => callee.kind,
            },
        ))
    }

    /// The expression that one token makes alone.
    fn atom(&self, token: Token) -> Option<ExprKind> {
        let text = self.text(token);
        Some(match token.kind {
            T::Name => ExprKind::Variable(super::combinators::variable(text.into(), token.span)),
            T::Integer => ExprKind::Int(self.integer(token)?),
            T::Float => ExprKind::Float(text.parse().ok()?),
            T::True => ExprKind::Bool(true),
            T::False => ExprKind::Bool(false),
            T::Null => ExprKind::Null,
            T::TypeWord if text == "none" => ExprKind::Str("null".into()),
            T::TypeWord => ExprKind::Str(text.into()),
            T::Bytes => ExprKind::Bytes(literal::bytes(text)),
            T::At => ExprKind::This,
            T::FieldName => ExprKind::Field(text[1..].into()),
            T::StaticName => ExprKind::Static(text[2..].into()),
            _ => return None,
        })
    }

    pub(super) fn integer(&self, token: Token) -> Option<i64> {
        // Otherwise `1_000` and `0b102` would each be read as two statements.
        let after = &self.source.text[token.span.end as usize..];
        if after.starts_with(|next: char| next == '_' || next.is_ascii_digit()) {
            self.fail(|| {
                self.fault_at(
                    token.span,
                    format!("`{}` cannot follow this number", &after[..1]),
                )
                .with_help("a number has only the digits of its base, and no `_`")
            });
        }
        let value = literal::integer(self.text(token));
        if value.is_none() {
            self.fail(|| {
                self.fault_at(token.span, "this integer does not fit in 64 bits")
                    .with_help("the largest is 9223372036854775807; add `.0` to make it a float")
            });
        }
        value
    }

    pub(super) fn string(&'t self, rules: &Rules<'t>) -> Shared<'t, Expr> {
        let text = self.token(T::Text).map(|token| {
            let quote = self
                .around
                .get()
                .opener
                .map(|opener| self.text(self.at(opener)));
            let text = literal::text(self.text(token), quote == Some("\""));
            Some(Expr {
                kind: ExprKind::Str(text.into()),
                span: token.span,
            })
        });
        let inserted = self
            .ahead(|next| self.kind(next) != T::CloseBrace)
            .ignore_then(rules.expression.clone())
            .or_not();
        let parts = text
            .or(self.bracketed(T::OpenInterpolation, inserted, T::CloseBrace))
            .repeated()
            .collect::<Vec<_>>();
        self.node(
            self.bracketed(T::OpenQuote, parts, T::CloseQuote)
                .map(|parts| {
                    let mut parts: Vec<Expr> = parts.into_iter().flatten().collect();
                    match parts[..] {
                        [] => ExprKind::Str("".into()),
                        [
                            Expr {
                                kind: ExprKind::Str(_),
                                ..
                            },
                        ] => parts.remove(0).kind,
                        _ => ExprKind::Interpolation(parts),
                    }
                }),
        )
    }

    /// The second end of a range, if the expression before it was the first.
    pub(super) fn range_end(&'t self, rules: &Rules<'t>) -> impl Rule<'t, Expr> {
        self.token_if(|kind| matches!(kind, T::DotDot | T::To))
            .ignore_then(rules.expression.clone())
    }

    fn list(&'t self, rules: &Rules<'t>) -> impl Rule<'t, ExprKind> {
        let only_after_one = self.ahead(|next| self.kind(next - 1) != T::Comma);
        let inside = self
            .items(rules.expression.clone(), T::CloseBracket)
            .then(only_after_one.ignore_then(self.range_end(rules)).or_not())
            .try_map(|(mut items, end), _| match end {
                None => Ok(ExprKind::List(items)),
                Some(end) if items.len() == 1 => {
                    Ok(ExprKind::Range(Box::new(items.remove(0)), Box::new(end)))
                }
                Some(end) => Err(self.fail(|| {
                    self.fault_at(
                        end.span,
                        "a range cannot share its brackets with other items",
                    )
                    .with_help("join lists with `+`: `[0] + [2 to 5]`")
                })),
            });
        self.bracketed(T::OpenBracket, inside, T::CloseBracket)
    }

    fn hashmap(&'t self, rules: &Rules<'t>) -> impl Rule<'t, ExprKind> {
        let is_bare_key = |kind: T| kind.is_word() && !matches!(kind, T::True | T::False | T::Null);
        let bare_key = self
            .ahead(|next| self.kind(next + 1) == T::Colon)
            .ignore_then(self.word(is_bare_key))
            .map(|word| Expr {
                kind: ExprKind::Str(word.name),
                span: word.span,
            });
        let entry = bare_key
            .or(rules.expression.clone())
            .then_ignore(self.expect(T::Colon))
            .then(rules.expression.clone());
        self.bracketed(
            T::OpenBrace,
            self.items(entry, T::CloseBrace),
            T::CloseBrace,
        )
        .map(ExprKind::Map)
    }
}
