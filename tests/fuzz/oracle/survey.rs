//! What a scope's own code binds, found by walking its tree.

use std::collections::HashSet;

use kiwi_lang::syntax::ast::{AssignOp, Expr, ExprKind, Name, Variable};

#[derive(Clone, Copy, PartialEq)]
pub enum Binder {
    Assignment,
    Unpacking,
    Var,
    /// A `for`, `as` or `catch` name, or a `fn`.
    Declaration,
}

pub struct Binding {
    pub name: Name,
    pub binder: Binder,
    /// The loops around it, outermost first, by their address. A loop is around its own names.
    pub loops: Vec<*const Expr>,
    /// Whether it is inside a `try`, `case` or `do`.
    is_enclosed: bool,
}

#[derive(Default)]
pub struct Survey {
    pub bindings: Vec<Binding>,
    pub has_yield: bool,
    loops: Vec<*const Expr>,
    enclosures: u32,
}

pub fn file_variables(program: &[Expr]) -> HashSet<Name> {
    let bindings = Survey::of(program).bindings.into_iter();
    let counted =
        bindings.filter(|binding| binding.binder != Binder::Declaration && !binding.is_enclosed);
    counted.map(|binding| binding.name).collect()
}

/// The names that a loop's header binds.
pub fn loop_names(statement: &Expr) -> Vec<&Variable> {
    match &statement.kind {
        ExprKind::For(each) => [&each.first].into_iter().chain(&each.second).collect(),
        ExprKind::Repeat(repeat) => repeat.alias.iter().collect(),
        _ => Vec::new(),
    }
}

impl Survey {
    pub fn of<'a>(code: impl IntoIterator<Item = &'a Expr>) -> Survey {
        let mut survey = Survey::default();
        survey.visit_all(code);
        survey
    }

    /// The names that get a new variable in each round of a loop, if they are this scope's.
    pub fn owned_by(&self, statement: &Expr) -> HashSet<Name> {
        let mut owned: HashSet<Name> = loop_names(statement)
            .iter()
            .map(|variable| variable.name.clone())
            .collect();
        for binding in &self.bindings {
            let Some((&innermost, around)) = binding.loops.split_last() else {
                continue;
            };
            let is_bound_further_out = |other: &Binding| {
                other.name == binding.name
                    && other
                        .loops
                        .last()
                        .is_none_or(|outer| around.contains(outer))
            };
            if std::ptr::eq(innermost, statement) && !self.bindings.iter().any(is_bound_further_out)
            {
                owned.insert(binding.name.clone());
            }
        }
        owned
    }

    pub fn bind<'a>(&mut self, variables: impl IntoIterator<Item = &'a Variable>, binder: Binder) {
        for variable in variables {
            let (loops, is_enclosed) = (self.loops.clone(), self.enclosures > 0);
            self.bindings.push(Binding {
                name: variable.name.clone(),
                binder,
                loops,
                is_enclosed,
            });
        }
    }

    fn visit_all<'a>(&mut self, code: impl IntoIterator<Item = &'a Expr>) {
        code.into_iter().for_each(|expr| self.visit(expr));
    }

    fn visit_loop<'a>(&mut self, statement: &Expr, round: impl IntoIterator<Item = &'a Expr>) {
        self.loops.push(statement);
        self.bind(loop_names(statement), Binder::Declaration);
        self.visit_all(round);
        self.loops.pop();
    }

    fn visit_enclosed<'a>(&mut self, code: impl IntoIterator<Item = &'a Expr>) {
        self.enclosures += 1;
        self.visit_all(code);
        self.enclosures -= 1;
    }

    fn visit(&mut self, expr: &Expr) {
        use ExprKind::*;
        match &expr.kind {
            Interpolation(parts) | List(parts) => self.visit_all(parts),
            Map(entries) => self.visit_all(entries.iter().flat_map(|(key, value)| [key, value])),
            Member(operand, _) | Unary(_, operand) | Const(_, operand) | Print(_, operand) => {
                self.visit(operand)
            }
            Range(a, b) | Index(a, b) | Binary(_, a, b) | Logical(_, a, b) => {
                self.visit_all([&**a, b])
            }
            Ternary(a, b, c) => self.visit_all([&**a, b, c]),
            Slice(slice) => self.visit_all(slice.parts.iter().flatten().chain([&slice.target])),
            Assign(op, target, value) => {
                if let (AssignOp::Plain, Variable(variable)) = (op, &target.kind) {
                    self.bind([variable], Binder::Assignment);
                }
                self.visit_all([&**target, value]);
            }
            Unpack(targets, values) => {
                self.bind(targets, Binder::Unpacking);
                self.visit_all(values);
            }
            Call(callee, arguments) => self.visit_all(
                arguments
                    .iter()
                    .map(|given| &given.value)
                    .chain([&**callee]),
            ),
            MethodCall(call) => self.visit_all(
                call.arguments
                    .iter()
                    .map(|given| &given.value)
                    .chain([&call.receiver]),
            ),
            SuperCall(_, arguments) => self.visit_all(arguments.iter().map(|given| &given.value)),
            If(branches, otherwise) => {
                for (test, body) in branches {
                    self.visit_all(body.iter().chain([test]));
                }
                self.visit_all(otherwise);
            }
            Case(case) => {
                self.bind(&case.alias, Binder::Declaration);
                let arms = case
                    .arms
                    .iter()
                    .flat_map(|(tests, body)| tests.iter().chain(body));
                self.visit_enclosed(case.subject.iter().chain(arms).chain(&case.otherwise));
            }
            While(test, body) => self.visit_loop(expr, body.iter().chain([&**test])),
            For(each) => {
                self.visit(&each.iterable);
                self.visit_loop(expr, &each.body);
            }
            Repeat(repeat) => {
                self.visit(&repeat.count);
                self.visit_loop(expr, &repeat.body);
            }
            Do(body) => self.visit_enclosed(body),
            Try(attempt) => {
                self.bind(&attempt.catch_names, Binder::Declaration);
                self.visit_enclosed(
                    attempt
                        .body
                        .iter()
                        .chain(&attempt.catch)
                        .chain(&attempt.finally),
                );
            }
            Return(operand) | Throw(operand) => self.visit_all(operand.as_deref()),
            Yield(operand) => {
                self.has_yield = true;
                self.visit_all(operand.as_deref());
            }
            Var(declarations) => {
                self.bind(
                    declarations.iter().map(|declared| &declared.variable),
                    Binder::Var,
                );
                self.visit_all(declarations.iter().flat_map(|declared| &declared.value));
            }
            Function(function) => self.bind([&function.variable], Binder::Declaration),
            _ => {}
        }
    }
}
