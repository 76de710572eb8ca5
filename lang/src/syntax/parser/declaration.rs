//! Functions, lambdas, variables, structs, enums and packages.

use std::rc::Rc;

use chumsky::prelude::*;
use foldhash::HashSet;

use super::combinators::variable;
use super::{Grammar, Place, Rule, Rules, Shared, Surroundings, operator};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::token::TokenKind as T;

/// The parameters, and `*rest`.
type Signature = (Vec<Declaration>, Option<Variable>);

/// All of a function but its body.
struct Header {
    name: Option<Name>,
    signature: Option<Signature>,
    span: Span,
}

impl Header {
    fn with_body(self, body: Block) -> Rc<Function> {
        let (parameters, rest) = self.signature.unwrap_or_default();
        let Header { name, span, .. } = self;
        Rc::new(Function {
            name,
            span,
            parameters,
            rest,
            body,
            scope: Scope::default(),
        })
    }
}

enum StructMember {
    Method(Method),
    Static(Name, Expr),
    Dropped,
}

impl<'t> Grammar {
    pub(super) fn declaration(&'t self, rules: &Rules<'t>) -> Shared<'t, ExprKind> {
        let declared = self.declared_name(rules);
        let several = self
            .parenthesized(self.items(declared.clone(), T::CloseParen))
            .map(|all| {
                self.check_distinct(all.iter().map(|declared| &declared.variable));
                all
            });
        let var = several.or(declared.map(|one| vec![one])).map(ExprKind::Var);
        let constant = self
            .name()
            .then_ignore(self.expect(T::Assign))
            .then(rules.expression.clone())
            .map(|(name, value)| {
                self.check_upper_case(&name);
                ExprKind::Const(name, Box::new(value))
            });
        let enumeration = self
            .name()
            .then(self.enum_member(rules).repeated().collect())
            .map(|(name, members)| {
                ExprKind::Enum(Box::new(Enum {
                    name: name.name,
                    members,
                }))
            });
        let package = self
            .required(self.path(), "a package name")
            .then(self.block(rules))
            .map(|(path, body)| {
                ExprKind::Package(Box::new(Package {
                    variables: Vec::new(),
                    name: path.name,
                    body,
                }))
            });
        choice((
            self.token(T::Var).ignore_then(var),
            self.token(T::Const).ignore_then(constant),
            self.token(T::Enum).ignore_then(self.until_end(enumeration)),
            self.token(T::Package).ignore_then(self.until_end(package)),
            self.structure(rules),
            self.ahead(|next| self.kind(next).starts_function())
                .ignore_then(self.function_statement(rules)),
        ))
        .boxed()
    }

    fn enum_member(&'t self, rules: &Rules<'t>) -> impl Rule<'t, (Name, Option<Expr>)> {
        self.word(T::is_name_like)
            .map(|member| member.name)
            .then(self.after(T::Assign, rules.expression.clone()))
    }

    fn declared_name(&'t self, rules: &Rules<'t>) -> Shared<'t, Declaration> {
        group((
            self.name(),
            self.hint(),
            self.after(T::Assign, rules.expression.clone()),
        ))
        .map(|(variable, hint, value)| Declaration {
            variable,
            hint,
            value,
        })
        .boxed()
    }

    /// An optional `: type`, giving its first type.
    fn hint(&'t self) -> Shared<'t, Option<Name>> {
        let one = self
            .required(self.path().or(self.word(|kind| kind == T::Null)), "a type")
            .then_ignore(self.token(T::Question).or_not());
        let others = self.token(T::Pipe).then(one.clone()).repeated();
        self.after(T::Colon, one.then_ignore(others).map(|first| first.name))
            .boxed()
    }

    fn signature(&'t self, rules: &Rules<'t>) -> Shared<'t, Signature> {
        let parameter = self
            .ahead(|next| self.kind(next) != T::Star)
            .ignore_then(self.declared_name(rules));
        let rest = self.after(T::Star, self.name().then_ignore(self.hint()));
        self.parenthesized(self.items(parameter, T::CloseParen).then(rest))
            .then_ignore(self.hint())
            .map(|(parameters, rest)| {
                self.check_distinct(
                    parameters
                        .iter()
                        .map(|declared| &declared.variable)
                        .chain(&rest),
                );
                (parameters, rest)
            })
            .boxed()
    }

    fn check_distinct<'a>(&self, mut variables: impl Iterator<Item = &'a Variable>) {
        let mut seen = HashSet::default();
        if let Some(repeat) = variables.find(|variable| !seen.insert(&variable.name)) {
            self.fail(|| {
                self.fault_at(repeat.span, format!("`{}` is declared twice", repeat.name))
            });
        }
    }

    fn check_upper_case(&self, constant: &Variable) {
        if constant.name.bytes().any(|byte| byte.is_ascii_lowercase()) {
            self.fail(|| {
                self.fault_at(
                    constant.span,
                    "a constant's name cannot have lower-case letters",
                )
                .with_help(format!("call it `{}`", constant.name.to_ascii_uppercase()))
            });
        }
    }

    /// `fn` to `end`, and the function's name, for which `is_name` says what will do.
    fn function(
        &'t self,
        is_name: fn(T) -> bool,
        rules: &Rules<'t>,
    ) -> Shared<'t, (Variable, Rc<Function>)> {
        let name = self.same_line().ignore_then(self.word(is_name));
        let header = self
            .required(name, "a function name on the same line")
            .then(self.signature(rules).or_not())
            .map_with(|(name, signature), extra| {
                let tokens: SimpleSpan = extra.span();
                let span = self.span((tokens.start - 1..tokens.end).into());
                (
                    name.clone(),
                    Header {
                        name: Some(name.name),
                        signature,
                        span,
                    },
                )
            });
        self.token_if(T::starts_function)
            .ignore_then(self.until_end(header.then(self.block(rules))))
            .map(|((name, header), body)| (name, header.with_body(body)))
            .boxed()
    }

    pub(super) fn function_statement(&'t self, rules: &Rules<'t>) -> Shared<'t, ExprKind> {
        self.decorator(rules)
            .repeated()
            .collect()
            .then(self.required(self.function(T::is_name_like, rules), "`fn`"))
            .map(|(decorators, (variable, function))| {
                ExprKind::Function(Box::new(FunctionStatement {
                    variable,
                    function,
                    decorators,
                }))
            })
            .boxed()
    }

    pub(super) fn starts_decorator(&self, start: usize) -> bool {
        if self.kind(start) != T::FieldName || self.around.get().in_struct {
            return false;
        }
        let mut next = start + 1;
        while matches!(self.kind(next), T::ColonColon | T::Dot) {
            next += 2;
        }
        if self.kind(next) == T::OpenParen && !self.at(next).starts_line {
            let mut depth = 0;
            let length = self.tokens[next..].iter().position(|token| {
                depth += i32::from(token.kind == T::OpenParen);
                depth -= i32::from(token.kind == T::CloseParen);
                depth == 0
            });
            next += length.map_or(0, |length| length + 1);
        }
        matches!(self.kind(next), T::Fn | T::Def | T::FieldName)
    }

    fn decorator(&'t self, rules: &Rules<'t>) -> impl Rule<'t, Decorator> {
        let part = self.token(T::ColonColon).then(self.token_if(T::is_word));
        let name = self
            .token(T::FieldName)
            .then(part.repeated())
            .map_with(|_, extra| {
                let tokens: SimpleSpan = extra.span();
                let parts = &self.tokens[tokens.into_range()];
                let written: String = parts.iter().map(|part| self.text(*part)).collect();
                ExprKind::Variable(variable(written[1..].into(), self.span(tokens)))
            });
        let callee = self.node(name).then(self.after(T::Dot, self.name())).map(
            |(owner, member)| match member {
                Some(member) => ExprKind::Member(Box::new(owner), member.name),
                None => owner.kind,
            },
        );
        self.node(callee)
            .then(self.same_line().ignore_then(self.arguments(rules)).or_not())
            .map(|(callee, arguments)| Decorator {
                callee,
                arguments: arguments.unwrap_or_default(),
            })
    }

    pub(super) fn lambda(&'t self, rules: &Rules<'t>) -> Shared<'t, Expr> {
        let header = self
            .with_header(rules)
            .or(self.header(T::Do, self.signature(rules).map(Some)));
        // Only a lambda with a block is called by a `(` on a later line.
        let lambda = self.lambda_from(header, rules).map_with(|kind, extra| {
            (
                Expr {
                    kind: kind.0,
                    span: self.span(extra.span()),
                },
                kind.1,
            )
        });
        let arguments = self.arguments(rules);
        self.node(custom(move |input| {
            let (lambda, has_block) = input.parse(&lambda)?;
            let arguments = if has_block {
                input.parse((&arguments).or_not())?
            } else {
                None
            };
            Ok(match arguments {
                Some(arguments) => ExprKind::Call(Box::new(lambda), arguments),
                None => lambda.kind,
            })
        }))
    }

    /// The lambda after `on` or `once`, where a bare `do` has no parameters.
    pub(super) fn handler(&'t self, rules: &Rules<'t>) -> Shared<'t, Expr> {
        let header = self
            .with_header(rules)
            .or(self.header(T::Do, empty().map(|()| None)));
        self.node(self.lambda_from(header, rules).map(|(lambda, _)| lambda))
    }

    fn header(
        &'t self,
        word: T,
        signature: impl Rule<'t, Option<Signature>>,
    ) -> Shared<'t, Header> {
        self.token(word)
            .ignore_then(signature)
            .map_with(|signature, extra| Header {
                name: None,
                signature,
                span: self.span(extra.span()),
            })
            .boxed()
    }

    fn with_header(&'t self, rules: &Rules<'t>) -> impl Rule<'t, Header> {
        self.header(T::With, self.signature(rules).or_not())
            .then_ignore(self.expect(T::Do))
    }

    /// A lambda, and whether its body is a block.
    fn lambda_from(
        &'t self,
        header: impl Rule<'t, Header>,
        rules: &Rules<'t>,
    ) -> Shared<'t, (ExprKind, bool)> {
        let arrow = self
            .token(T::Arrow)
            .ignore_then(rules.statement.clone().map(|only| vec![only]))
            .then_ignore(self.token(T::End).or_not())
            .map(|body| (body, false));
        let block = self.until_end(self.block(rules)).map(|body| (body, true));
        header
            .then(arrow.or(block))
            .map(|(header, (body, has_block))| {
                (ExprKind::Lambda(header.with_body(body)), has_block)
            })
            .boxed()
    }

    fn structure(&'t self, rules: &Rules<'t>) -> impl Rule<'t, ExprKind> {
        let opening = choice((
            self.token(T::Struct).to(false),
            self.token(T::Abstract)
                .then(self.expect(T::Struct))
                .to(true),
        ));
        let ignored_names = self.path().separated_by(self.token(T::Comma));
        let members = self.within(
            |around: &mut Surroundings, _| around.in_struct = true,
            self.sequence(self.struct_member(rules), Place::Block),
        );
        let inside = group((
            self.name(),
            self.after(
                T::Less,
                self.required(self.path(), "the name of a base struct"),
            ),
            self.after(T::Colon, ignored_names).ignore_then(members),
        ));
        opening
            .then(self.until_end(inside))
            .map(|(is_abstract, (name, base, members))| {
                let (mut methods, mut statics) = (Vec::new(), Vec::new());
                for member in members {
                    match member {
                        StructMember::Method(method) => methods.push(method),
                        StructMember::Static(name, value) => statics.push((name, value)),
                        StructMember::Dropped => {}
                    }
                }
                ExprKind::Struct(Box::new(Struct {
                    name: name.name,
                    is_abstract,
                    base,
                    methods,
                    statics,
                }))
            })
    }

    fn struct_member(&'t self, rules: &Rules<'t>) -> Shared<'t, StructMember> {
        let is_modifier = |kind| matches!(kind, T::Static | T::Private | T::Abstract | T::Override);
        let static_variable = self
            .token(T::Static)
            .ignore_then(self.token(T::FieldName))
            .then_ignore(self.hint().then(self.expect(T::Assign)))
            .then(rules.expression.clone())
            .map(|(name, value)| StructMember::Static(self.text(name)[1..].into(), value));
        let starts_method = move |next| {
            let kind = self.kind(next);
            kind.starts_function() || is_modifier(kind) && self.kind(next + 1) != T::Struct
        };
        let method = self
            .ahead(starts_method)
            .ignore_then(self.token_if(is_modifier).repeated().collect::<Vec<_>>())
            .then(self.required(self.function(operator::names_method, rules), "`fn`"))
            .map(|(modifiers, (_, function))| {
                let is_abstract = modifiers.iter().any(|word| word.kind == T::Abstract);
                StructMember::Method(Method {
                    is_abstract,
                    function,
                })
            });
        choice((
            static_variable,
            method,
            rules.statement.clone().map(|_| StructMember::Dropped),
        ))
        .boxed()
    }
}
