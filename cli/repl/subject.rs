//! Makes the code after `.time` a lambda that leaves the prompt's variables as they are.

use std::collections::BTreeSet;
use std::rc::Rc;

use kiwi_lang::source::{Source, Span};
use kiwi_lang::syntax::ast::{
    Argument, ArgumentKind, Declaration, Expr, ExprKind, Function, Variable,
};
use kiwi_lang::syntax::{self, TokenKind, tokenize};
use kiwi_lang::{Interp, Result, Value};

/// Where the code assigns `n`, this is `(do (n') => do () var n = n', CODE end)(n)`, so that each call
/// starts from the prompt's value. It is built as a tree, so that errors show only what was typed.
pub fn lambda(interp: &mut Interp, source: &Rc<Source>) -> Result<Value> {
    let mut body = syntax::parse(source)?.body;
    let mut names = assigned_names(&source.text);
    names.retain(|name| interp.global(name).is_some());
    let original = |name: &str| format!("{name}'");
    if !names.is_empty() {
        let copy = |name: &&str| declaration(name, Some(read(&original(name))));
        body.insert(0, unplaced(ExprKind::Var(names.iter().map(copy).collect())));
    }
    let parameters = names.iter().map(|name| declaration(&original(name), None));
    let maker = function(parameters.collect(), vec![function(Vec::new(), body)]);
    let arguments = names.iter().map(|name| Argument {
        kind: ArgumentKind::Positional,
        value: read(name),
    });
    let call = ExprKind::Call(maker.into(), arguments.collect());
    interp.eval_parsed(source, vec![unplaced(call)])
}

/// The names before each assignment's operator, as in `a += 1` or `a, b = b, a`.
fn assigned_names(code: &str) -> BTreeSet<&str> {
    use TokenKind::*;
    let (mut assigned, mut run, mut previous) = (BTreeSet::new(), Vec::new(), Comma);
    for token in tokenize(code) {
        let is_assignment = token.kind == OldUnpack
            || token.text(code).ends_with('=')
                && !matches!(token.kind, Equal | NotEqual | LessEqual | GreaterEqual);
        match token.kind {
            Name if !matches!(previous, Dot | ColonColon) => run.push(token.text(code)),
            Comma => {}
            _ if is_assignment => assigned.extend(run.drain(..)),
            _ => run.clear(),
        }
        previous = token.kind;
    }
    assigned
}

fn unplaced(kind: ExprKind) -> Expr {
    let span = Span::default();
    Expr { kind, span }
}

fn variable(name: &str) -> Variable {
    Variable {
        name: name.into(),
        span: Span::default(),
        binding: Default::default(),
    }
}

fn read(name: &str) -> Expr {
    unplaced(ExprKind::Variable(variable(name)))
}

fn declaration(name: &str, value: Option<Expr>) -> Declaration {
    Declaration {
        variable: variable(name),
        hint: None,
        value,
    }
}

fn function(parameters: Vec<Declaration>, body: Vec<Expr>) -> Expr {
    unplaced(ExprKind::Lambda(Rc::new(Function {
        name: None,
        span: Span::default(),
        parameters,
        rest: None,
        body,
        scope: Default::default(),
    })))
}
