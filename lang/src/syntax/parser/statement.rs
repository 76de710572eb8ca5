//! Blocks, guards, unpacking and the one-line statements.

use chumsky::prelude::*;

use super::combinators::{Input, position, variable};
use super::{Grammar, Place, Rule, Rules, Shared, Surroundings};
use crate::syntax::ast::*;
use crate::syntax::token::TokenKind as T;

impl<'t> Grammar {
    pub(super) fn block(&'t self, rules: &Rules<'t>) -> Shared<'t, Block> {
        self.sequence(rules.statement.clone(), Place::Block)
    }

    /// Items with any commas between them, up to a word that ends a block.
    pub(super) fn sequence<O: 't>(
        &'t self,
        item: impl Rule<'t, O>,
        place: Place,
    ) -> Shared<'t, Vec<O>> {
        let commas = self.token(T::Comma).repeated();
        let items = self
            .ahead(|next| !self.kind(next).ends_block())
            .ignore_then(item)
            .then_ignore(commas.clone())
            .repeated()
            .collect();
        self.within(
            move |around: &mut Surroundings, _| around.place = place,
            commas.ignore_then(items),
        )
    }

    pub(super) fn statement(&'t self, rules: &Rules<'t>) -> impl Rule<'t, Expr> + use<'t> {
        let gated = |test: fn(&Self, usize) -> bool, rule: Shared<'t, Expr>| {
            self.ahead(move |next| test(self, next))
                .ignore_then(self.nested(rule))
        };
        let simple = choice((
            gated(Self::starts_keyword_form, self.keyword_form(rules)),
            gated(
                |grammar, next| grammar.kind(next) == T::If,
                self.node(self.conditional(rules)),
            ),
            gated(
                Self::starts_decorator,
                self.node(self.function_statement(rules)),
            ),
            gated(Self::starts_unpacking, self.node(self.unpacking(rules))),
            rules.expression.clone(),
        ))
        .boxed();
        let expression = rules.expression.clone();
        custom(move |input: &mut Input<'t, '_>| {
            let start = position(input);
            let statement = input.parse(&simple)?;
            self.check_foreign_word(start, position(input));
            if !self.starts_guard(&statement, start, position(input)) {
                return Ok(statement);
            }
            input.skip();
            let condition = input.parse(&expression)?;
            let has_else = !is_jump(&statement) && self.guard_owns_else(position(input));
            if has_else {
                input.skip();
            }
            let null = || Expr {
                kind: ExprKind::Null,
                span: statement.span,
            };
            let (then_end, otherwise) = match (named_assignment(&statement), has_else) {
                (None, false) => (None, vec![]),
                (None, true) => (None, vec![input.parse(&simple)?]),
                (Some(_), false) => (Some(null()), vec![]),
                (Some((operator, target)), true) => {
                    let value = input.parse(&expression)?;
                    let span = value.span;
                    let kind = ExprKind::Assign(operator, Box::new(target), Box::new(value));
                    (Some(null()), vec![Expr { kind, span }, null()])
                }
            };
            let then = std::iter::once(statement).chain(then_end).collect();
            let span = self.span((start..position(input)).into());
            Ok(Expr {
                kind: ExprKind::If(vec![(condition, then)], otherwise),
                span,
            })
        })
    }

    fn starts_guard(&self, statement: &Expr, start: usize, next: usize) -> bool {
        let token = self.at(next);
        if token.kind != T::When {
            return false;
        }
        let is_arrow_body = start > 0 && self.kind(start - 1) == T::Arrow;
        self.around.get().place != Place::WhenArm
            || !token.starts_line
                && (is_arrow_body || is_jump(statement) || named_assignment(statement).is_some())
    }

    fn guard_owns_else(&self, next: usize) -> bool {
        let token = self.at(next);
        let outer_may_own = match self.around.get().place {
            Place::WhenArm => true,
            Place::IfBranch => self.at(next + 1).starts_line,
            Place::Block | Place::Brackets => false,
        };
        token.kind == T::Else && !(token.starts_line && outer_may_own)
    }

    fn starts_unpacking(&self, start: usize) -> bool {
        if self.kind(start + 1) != T::Comma || start < self.no_unpacking_before.get() {
            return false;
        }
        let mut last = start;
        while self.kind(last) == T::Name && self.kind(last + 1) == T::Comma {
            last += 2;
        }
        let assigns = matches!(self.kind(last + 1), T::Assign | T::OldUnpack);
        self.no_unpacking_before.set(last);
        assigns && last > start && self.kind(last) == T::Name
    }

    fn unpacking(&'t self, rules: &Rules<'t>) -> impl Rule<'t, ExprKind> {
        let names = self
            .name()
            .separated_by(self.token(T::Comma))
            .collect::<Vec<_>>();
        let expression = rules.expression.clone();
        custom(move |input: &mut Input<'t, '_>| {
            let names = input.parse(&names)?;
            if let Some(sign) = input.next().filter(|sign| sign.kind == T::OldUnpack) {
                self.warn(sign.span, "`=<` is an old spelling of `=`");
            }
            let values = expression
                .clone()
                .separated_by(self.token(T::Comma))
                .at_most(names.len());
            Ok(ExprKind::Unpack(names, input.parse(values.collect())?))
        })
    }

    pub(super) fn starts_keyword_form(&self, next: usize) -> bool {
        match self.kind(next) {
            T::Do => self.kind(next + 1) != T::OpenParen,
            T::Fn | T::Def | T::Struct | T::Abstract | T::Enum | T::Package | T::Var | T::Const => {
                true
            }
            T::While
            | T::For
            | T::Repeat
            | T::Try
            | T::Case
            | T::On
            | T::Once
            | T::Off
            | T::Emit => true,
            T::Return | T::Yield | T::Throw | T::Exit | T::Break | T::Next | T::Ellipsis => true,
            T::Print | T::Println | T::Eprint | T::Eprintln | T::Printxy => true,
            T::Import | T::Export | T::Include | T::Eval | T::Require => true,
            _ => false,
        }
    }

    /// The statements that may also be operands.
    pub(super) fn keyword_form(&'t self, rules: &Rules<'t>) -> Shared<'t, Expr> {
        self.node(choice((
            self.jump(rules),
            self.print(rules),
            self.control(rules),
            self.declaration(rules),
            self.load(rules),
            self.event(rules),
        )))
    }

    fn jump(&'t self, rules: &Rules<'t>) -> Shared<'t, ExprKind> {
        let operand = self
            .ahead(|next| self.starts_jump_operand(next))
            .ignore_then(rules.expression.clone().map(Box::new))
            .or_not();
        choice((
            self.token(T::Return)
                .ignore_then(operand.clone())
                .map(ExprKind::Return),
            self.token(T::Throw)
                .ignore_then(operand.clone())
                .map(ExprKind::Throw),
            self.token(T::Exit)
                .ignore_then(operand.clone())
                .map(ExprKind::Exit),
            self.token(T::Yield)
                .ignore_then(operand)
                .map(ExprKind::Yield),
            self.token(T::Break).map(|_| ExprKind::Break),
            self.token(T::Next).map(|_| ExprKind::Next),
            self.token(T::Ellipsis).map(|_| ExprKind::Null),
        ))
        .boxed()
    }

    fn starts_jump_operand(&self, next: usize) -> bool {
        match self.kind(next) {
            T::Integer | T::Float | T::OpenQuote | T::Bytes | T::True | T::False | T::Null => true,
            T::Name | T::TypeWord | T::At | T::FieldName | T::StaticName => true,
            T::OpenParen | T::OpenBracket | T::OpenBrace => true,
            T::Minus | T::Bang | T::Tilde | T::Not | T::With | T::Do | T::Case | T::Emit => true,
            T::Super | T::Eval | T::Import | T::Include => !self.at(next).starts_line,
            _ => false,
        }
    }

    fn print(&'t self, rules: &Rules<'t>) -> Shared<'t, ExprKind> {
        let value = rules.expression.clone();
        let word = self.select(|token| {
            let to_stderr = matches!(token.kind, T::Eprint | T::Eprintln);
            let newline = matches!(token.kind, T::Println | T::Eprintln);
            (to_stderr || newline || token.kind == T::Print).then_some(Print { to_stderr, newline })
        });
        let before_comma = value.clone().then_ignore(self.expect(T::Comma));
        let placed = self.parenthesized(group((before_comma.clone(), before_comma, value.clone())));
        choice((
            word.then(value)
                .map(|(print, value)| ExprKind::Print(print, Box::new(value))),
            self.token(T::Printxy)
                .ignore_then(self.required(placed, "`(`"))
                .map(|parts| ExprKind::PrintAt(Box::new(parts.into()))),
        ))
        .boxed()
    }

    fn load(&'t self, rules: &Rules<'t>) -> Shared<'t, ExprKind> {
        let word = self.select(|token| match token.kind {
            T::Import => Some(Load::Import),
            T::Export => Some(Load::Export),
            T::Include => Some(Load::Include),
            T::Eval => Some(Load::Eval),
            _ => None,
        });
        let name = self
            .string(rules)
            .or(self.node(self.path().map(|path| ExprKind::Str(path.name))));
        let require = self
            .token(T::Require)
            .to(Load::Require)
            .then(self.required(name, "a package name"));
        word.then(rules.expression.clone())
            .or(require)
            .map(|(load, operand)| ExprKind::Load(load, Box::new(operand)))
            .boxed()
    }

    fn event(&'t self, rules: &Rules<'t>) -> Shared<'t, ExprKind> {
        let name = self
            .string(rules)
            .or(self.node(self.path().map(ExprKind::Variable)));
        let name = self.required(name, "an event name").map(Box::new);
        let emit = self
            .token(T::Emit)
            .ignore_then(name.clone())
            .then(self.arguments(rules).or_not())
            .map(|(name, arguments)| ExprKind::Emit(name, arguments.unwrap_or_default()));
        let off = self
            .token(T::Off)
            .ignore_then(name)
            .then(
                self.parenthesized(rules.expression.clone().map(Box::new))
                    .or_not(),
            )
            .map(|(name, handler)| ExprKind::Off(name, handler));
        choice((emit, off, self.subscription(rules))).boxed()
    }

    fn subscription(&'t self, rules: &Rules<'t>) -> impl Rule<'t, ExprKind> {
        let pattern =
            self.string(rules).try_map(|pattern, _| match pattern.kind {
                ExprKind::Str(text) => Ok(text),
                _ => Err(self
                    .fail(|| self.fault_at(pattern.span, "an event pattern cannot interpolate"))),
            });
        let digits = self
            .token(T::Integer)
            .map(|token| self.integer(token).unwrap_or_default());
        let priority = self
            .token(T::Minus)
            .or_not()
            .then(self.required(digits, "an integer priority"))
            .map(|(minus, size)| {
                if minus.is_some() {
                    size.wrapping_neg()
                } else {
                    size
                }
            });
        let handler = self
            .handler(rules)
            .or(self.parenthesized(rules.expression.clone()));
        group((
            self.token_if(|kind| matches!(kind, T::On | T::Once)),
            self.required(pattern, "an event pattern in quotes"),
            self.after(T::Comma, priority),
            self.required(handler, "`do`, `with` or a function in parentheses"),
        ))
        .map(|(word, pattern, priority, handler)| {
            let (once, priority) = (word.kind == T::Once, priority.unwrap_or_default());
            ExprKind::On(Box::new(On {
                pattern,
                priority,
                once,
                handler,
            }))
        })
    }
}

fn is_jump(statement: &Expr) -> bool {
    use ExprKind::*;
    matches!(
        statement.kind,
        Return(_) | Throw(_) | Exit(_) | Break | Next
    )
}

/// The operator, and a copy of the target, of an assignment to a name, field or static.
fn named_assignment(statement: &Expr) -> Option<(AssignOp, Expr)> {
    let ExprKind::Assign(operator, target, _) = &statement.kind else {
        return None;
    };
    let kind = match &target.kind {
        ExprKind::Variable(named) => ExprKind::Variable(variable(named.name.clone(), named.span)),
        ExprKind::Field(name) => ExprKind::Field(name.clone()),
        ExprKind::Static(name) => ExprKind::Static(name.clone()),
        _ => return None,
    };
    Some((
        *operator,
        Expr {
            kind,
            span: target.span,
        },
    ))
}
