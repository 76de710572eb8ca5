//! Operators, calls, members and indexes.

use chumsky::input::MapExtra;
use chumsky::pratt::{infix, left};
use chumsky::prelude::*;

use super::operator::{self, Infix};
use super::{Grammar, Place, Rule, Rules, Shared, Tokens};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::token::TokenKind as T;

enum Suffix {
    Member(Variable, Option<Vec<Argument>>),
    Call(Vec<Argument>),
    Index(Expr),
    Slice(Box<[Option<Expr>; 3]>),
}

enum Ending {
    Assign(AssignOp, Box<Expr>),
    Power(Box<Expr>),
}

impl<'t> Grammar {
    pub(super) fn expression(&'t self, rules: &Rules<'t>) -> Shared<'t, Expr> {
        let levels: Vec<_> = (0..operator::LEVELS)
            .map(|level| {
                let fold = |a, operator, b, extra: &mut MapExtra<'t, '_, Tokens<'t>, _>| {
                    let (a, b) = (Box::new(a), Box::new(b));
                    let kind = match operator {
                        Infix::Binary(operator) => ExprKind::Binary(operator, a, b),
                        Infix::Logical(operator) => ExprKind::Logical(operator, a, b),
                    };
                    self.link(kind, self.span(extra.span()))
                };
                infix(left(level as u16), self.infix_operator(level), fold)
            })
            .collect();
        let branch = rules.expression.clone().map(Box::new);
        let branches = branch
            .clone()
            .then_ignore(self.expect(T::Colon))
            .then(branch);
        let ternary = self
            .operand(rules)
            .pratt(levels)
            .then(self.after(T::Question, self.nested(branches)))
            .map_with(|(condition, branches), extra| match branches {
                None => condition,
                Some((yes, no)) => Expr {
                    kind: ExprKind::Ternary(Box::new(condition), yes, no),
                    span: self.span(extra.span()),
                },
            });
        self.measured(0, ternary)
    }

    fn infix_operator(&'t self, wanted: usize) -> impl Rule<'t, Infix> {
        self.select(move |token| {
            let (operator, _) = operator::infix(token.kind).filter(|found| found.1 == wanted)?;
            let starts_statement = token.kind == T::Minus
                && token.starts_line
                && self.around.get().place != Place::Brackets;
            (!starts_statement).then_some(operator)
        })
    }

    fn operand(&'t self, rules: &Rules<'t>) -> impl Rule<'t, Expr> {
        recursive(|operand| {
            let operand = operand.map(Box::new);
            let unary = self
                .select(|token| operator::prefix(token.kind))
                .then(operand.clone())
                .map(|(operator, operand)| ExprKind::Unary(operator, operand));
            let ending = choice((
                self.select(|token| operator::assignment(token.kind))
                    .then(rules.expression.clone())
                    .map(|(operator, value)| Ending::Assign(operator, Box::new(value))),
                self.token(T::StarStar)
                    .ignore_then(operand)
                    .map(Ending::Power),
            ));
            let postfix = self
                .primary(rules)
                .foldl_with(self.suffix(rules).repeated(), |target, suffix, extra| {
                    self.link(apply(target, suffix), self.span(extra.span()))
                })
                .then(ending.or_not())
                .map_with(|(target, ending), extra| match ending {
                    None => target,
                    Some(ending) => self.finish_operand(target, ending, self.span(extra.span())),
                });
            self.nested(self.required(postfix.or(self.node(unary)), "an expression"))
        })
    }

    fn finish_operand(&self, target: Expr, ending: Ending, span: Span) -> Expr {
        let kind = match ending {
            Ending::Power(power) => ExprKind::Binary(BinaryOp::Power, Box::new(target), power),
            Ending::Assign(operator, value) => {
                self.check_target(&target, operator);
                ExprKind::Assign(operator, Box::new(target), value)
            }
        };
        Expr { kind, span }
    }

    fn check_target(&self, target: &Expr, operator: AssignOp) {
        use ExprKind::*;
        let (message, help) = match target.kind {
            Variable(_) | Field(_) | Static(_) | Member(..) | Index(..) => return,
            Slice(_) if operator == AssignOp::Plain => return,
            Slice(_) => (
                "a slice can only be assigned with `=`",
                "write `xs[a:b] = ys`",
            ),
            Str(_) if !self.source.text[target.span.start as usize..].starts_with(['"', '\'']) => {
                ("a type word cannot name a variable", "choose another name")
            }
            _ => ("this cannot be assigned to", "to compare, write `==`"),
        };
        self.fail(|| self.fault_at(target.span, message).with_help(help));
    }

    fn suffix(&'t self, rules: &Rules<'t>) -> impl Rule<'t, Suffix> {
        let member = self
            .token(T::Dot)
            .ignore_then(self.required(self.word(T::is_name_like), "a name after `.`"))
            .then(self.arguments(rules).or_not())
            .map(|(name, arguments)| Suffix::Member(name, arguments));
        let call_or_index = self
            .arguments(rules)
            .map(Suffix::Call)
            .or(self.index(rules));
        self.ahead(|next| matches!(self.kind(next), T::Dot | T::OpenParen | T::OpenBracket))
            .ignore_then(
                member
                    .or(self.same_line().ignore_then(call_or_index))
                    .boxed(),
            )
    }

    fn index(&'t self, rules: &Rules<'t>) -> impl Rule<'t, Suffix> {
        let part = self
            .ahead(|next| !matches!(self.kind(next), T::Colon | T::ColonColon | T::CloseBracket))
            .ignore_then(rules.expression.clone())
            .or_not();
        let stop_and_step = choice((
            self.token(T::ColonColon)
                .ignore_then(part.clone())
                .map(|step| (None, step)),
            self.token(T::Colon)
                .ignore_then(part.clone())
                .then(self.after(T::Colon, part.clone()).map(Option::flatten)),
        ));
        let inside = part
            .then(stop_and_step.or_not())
            .try_map(|parts, tokens: SimpleSpan| match parts {
                (start, Some((stop, step))) => Ok(Suffix::Slice(Box::new([start, stop, step]))),
                (Some(index), None) => Ok(Suffix::Index(index)),
                (None, None) => Err(self.fail(|| self.unexpected(tokens.start, "an index"))),
            });
        self.bracketed(T::OpenBracket, inside, T::CloseBracket)
    }

    pub(super) fn arguments(&'t self, rules: &Rules<'t>) -> Shared<'t, Vec<Argument>> {
        let named = self
            .ahead(|next| matches!(self.kind(next + 1), T::Assign | T::Colon))
            .ignore_then(self.word(T::is_name_like))
            .then_ignore(any())
            .map(|word| ArgumentKind::Named(word.name));
        let argument = named
            .or(self.token(T::Star).to(ArgumentKind::Spread))
            .or_not()
            .then(rules.expression.clone())
            .map(|(kind, value)| Argument {
                kind: kind.unwrap_or(ArgumentKind::Positional),
                value,
            });
        self.parenthesized(self.items(argument, T::CloseParen))
            .map(|arguments| {
                self.check_arguments(&arguments);
                arguments
            })
            .boxed()
    }

    fn check_arguments(&self, arguments: &[Argument]) {
        let is_named = |argument: &Argument| matches!(argument.kind, ArgumentKind::Named(_));
        let spread = arguments
            .iter()
            .find(|argument| argument.kind == ArgumentKind::Spread);
        if let Some(spread) = spread
            && arguments.iter().any(is_named)
        {
            let message = "a call cannot mix `*` with named arguments";
            self.fail(|| self.fault_at(spread.value.span, message));
        }
    }
}

fn apply(target: Expr, suffix: Suffix) -> ExprKind {
    match suffix {
        Suffix::Member(member, None) => ExprKind::Member(Box::new(target), member.name),
        Suffix::Member(method, Some(arguments)) => ExprKind::MethodCall(Box::new(MethodCall {
            receiver: target,
            name: method.name,
            name_span: method.span,
            arguments,
        })),
        Suffix::Call(arguments) => ExprKind::Call(Box::new(target), arguments),
        Suffix::Index(index) => ExprKind::Index(Box::new(target), Box::new(index)),
        Suffix::Slice(parts) => ExprKind::Slice(Box::new(Slice {
            target,
            parts: *parts,
        })),
    }
}
