//! The grammar, as chumsky combinators over tokens.
//!
//! No rule backtracks: one token, or a short look ahead, picks the rule, and all that follows is
//! required. The first required part that is missing records a [`ParseError`], and from then on no token
//! matches. So parsing is linear even when it fails, and chumsky's own errors can be empty.

mod combinators;
mod control;
mod declaration;
mod expression;
mod fault;
mod operator;
mod primary;
mod statement;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use chumsky::prelude::*;

use super::ast::Expr;
use super::token::{Token, TokenKind};
use super::{Parsed, tokenize};
use crate::diagnostic::Diagnostic;
use crate::source::Source;
use fault::ParseError;

type Tokens<'t> = &'t [Token];
type Shared<'t, O> = Boxed<'t, 't, Tokens<'t>, O, extra::Default>;

trait Rule<'t, O>: Parser<'t, Tokens<'t>, O> + Clone + 't {}
impl<'t, O, P: Parser<'t, Tokens<'t>, O> + Clone + 't> Rule<'t, O> for P {}

/// What directly surrounds the code. It decides who owns a `when`, an `else` or a leading `-`.
#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Block,
    IfBranch,
    WhenArm,
    Brackets,
}

/// What the rules need to know about the code around them.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    place: Place,
    /// The token that opened the innermost block, bracket or string.
    opener: Option<usize>,
    in_block: bool,
    in_struct: bool,
}

/// The state of one parse. Its methods build the rules.
struct Grammar {
    source: Rc<Source>,
    tokens: Vec<Token>,
    around: Cell<Surroundings>,
    nesting: Cell<u32>,
    /// An upper bound on the height of what the innermost measured rule has built so far.
    height: Cell<u32>,
    /// Tokens before this one are known not to start an unpacking.
    no_unpacking_before: Cell<usize>,
    /// The opener and the `end` of each finished block, for finding the one that lost its `end`.
    closed_blocks: RefCell<Vec<(usize, usize)>>,
    fault: OnceCell<ParseError>,
    warnings: RefCell<Vec<Diagnostic>>,
}

/// The two rules that the others recurse into.
#[derive(Clone)]
struct Rules<'t> {
    statement: Shared<'t, Expr>,
    expression: Shared<'t, Expr>,
}

pub fn parse(source: &Rc<Source>) -> Result<Parsed, ParseError> {
    let mut tokens = tokenize(&source.text);
    tokens.retain(|token| token.kind != TokenKind::Comment);
    let grammar = Grammar {
        source: source.clone(),
        tokens,
        around: Cell::default(),
        nesting: Cell::default(),
        height: Cell::default(),
        no_unpacking_before: Cell::default(),
        closed_blocks: RefCell::default(),
        fault: OnceCell::new(),
        warnings: RefCell::default(),
    };
    let body = grammar.program().parse(&grammar.tokens).into_output();
    match (body, grammar.fault.get()) {
        (_, Some(fault)) => Err(fault.clone()),
        (Some(body), None) => Ok(Parsed {
            body,
            warnings: grammar.warnings.into_inner(),
        }),
        (None, None) => Err(grammar.unexpected(0, "a program")),
    }
}

impl<'t> Grammar {
    fn program(&'t self) -> impl Rule<'t, Vec<Expr>> {
        let statement = recursive(|statement| {
            let rules = |expression| Rules {
                statement: statement.clone().boxed(),
                expression,
            };
            let expression = recursive(|expression| self.expression(&rules(expression.boxed())));
            self.statement(&rules(expression.boxed()))
        });
        self.sequence(statement, Place::Block)
            .then_ignore(self.required(self.token(TokenKind::EndOfSource), "a statement"))
    }
}
