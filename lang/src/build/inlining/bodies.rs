//! Builds the copy of a function's body as one expression. None means that it may have an effect, or is too long.

use std::mem;

use crate::build::Builder;
use crate::build::operands::{Form, with_operand};
use crate::build::operators::Pair;
use crate::build::sinks::{AsChoice, Sink};
use crate::heap::Scalar;
use crate::nodes::core::{Link, Nested, Scratch, Slot};
use crate::runtime::dispatch;
use crate::syntax::ast::{
    AssignOp, BinaryOp, Binding, Case, Expr, ExprKind, Function, LogicalOp, UnaryOp, Variable,
};
use crate::value::Value;

/// Whether all its variables are plain locals, and a call just runs a few statements.
pub(super) fn is_simple(function: &Function) -> bool {
    let scope = &function.scope;
    let has_cells = scope.shared.contains(&true) || !scope.captures.is_empty();
    let is_short = function.body.len() + scope.shared.len() < super::MOST_PIECES;
    is_short && !has_cells && !scope.is_generator && function.rest.is_none()
}

/// Whether its value, if it has one without an overload, is a boolean.
fn is_test(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(op, ..) => op.is_comparison(),
        ExprKind::Logical(LogicalOp::And | LogicalOp::Or, left, right) => {
            is_test(left) && is_test(right)
        }
        kind => matches!(kind, ExprKind::Unary(UnaryOp::Not, _)),
    }
}

/// A `case` with more tests is quicker as a `Switch`, although that takes a call.
fn is_short(case: &Case) -> bool {
    const MOST_TESTS: usize = 8;
    case.arms
        .iter()
        .map(|(tests, _)| tests.len())
        .sum::<usize>()
        <= MOST_TESTS
}

/// The statements that are yet to run: a block, then what follows the `if` around it.
#[derive(Clone, Copy)]
struct Remaining<'e>(&'e [Expr], Option<&'e Remaining<'e>>);

impl<'e> Remaining<'e> {
    fn split_first(self) -> Option<(&'e Expr, Remaining<'e>)> {
        match self.0.split_first() {
            Some((first, rest)) => Some((first, Remaining(rest, self.1))),
            None => self.1?.split_first(),
        }
    }
}

impl<'t> Builder<'_, 't> {
    /// Each argument has a name, or none, and a slot.
    pub(super) fn inlined_body(
        &mut self,
        function: &Function,
        names: &[Option<&str>],
        arguments: &[Slot<'t>],
    ) -> Option<Nested<'t>> {
        let parameters = dispatch::parameters_of(function);
        let positions = dispatch::positions("", &parameters, names).ok()?;
        let null = self.literal_slot(Value::NULL);
        let mut locals = vec![null; function.scope.shared.len()];
        for (&position, &argument) in positions.iter().zip(arguments) {
            *locals[..parameters.len()].get_mut(position)? = argument;
        }
        // An argument that is null asks for the default, which is left to the general way.
        let mut never_null = Vec::new();
        for (position, parameter) in (function.scope.is_method.into()..).zip(&function.parameters) {
            match &parameter.value {
                Some(default) if !default.is_literal() => return None,
                Some(default) if !positions.contains(&position) => {
                    locals[position] = self.operand(default).as_slot()?;
                }
                Some(default) if !matches!(default.kind, ExprKind::Null) => {
                    never_null.push(locals[position]);
                }
                _ => {}
            }
        }
        let statements = Remaining(&function.body, None);
        let body = self.within(function, locals, |it| it.inlined_statements(statements))?;
        never_null.retain(|argument| argument.literal().is_none());
        never_null.into_iter().try_fold(body, |no, argument| {
            let (left, right, span) = (Form::Slot(null), Form::Slot(argument), function.span);
            let sink = AsChoice {
                yes: self.giving_up(),
                no,
            };
            self.choice(BinaryOp::Equal, Pair { left, right, span }, sink)
        })
    }

    fn lending(&self, value: Value) -> Nested<'t> {
        self.nested(self.literal(value))
    }

    fn giving_up(&self) -> Nested<'t> {
        self.lending(Scalar::UNSET.to_value())
    }

    /// Counts one piece of syntax.
    fn spend(&mut self) -> Option<()> {
        let left = &mut self.inlining.as_mut()?.pieces_left;
        left.checked_sub(1).map(|fewer| *left = fewer)
    }

    /// What follows an `if` is built for each branch, since each may have given its variables other slots.
    fn inlined_statements(&mut self, statements: Remaining) -> Option<Nested<'t>> {
        self.spend()?;
        let Some((first, rest)) = statements.split_first() else {
            return Some(self.lending(Value::NULL));
        };
        match &first.kind {
            ExprKind::Null => self.inlined_statements(rest),
            ExprKind::Return(None) => Some(self.lending(Value::NULL)),
            ExprKind::Return(Some(value)) => self.inlined_value(value),
            ExprKind::Throw(_) => Some(self.giving_up()),
            ExprKind::If(branches, otherwise) => {
                let otherwise = self.inlined_statements(Remaining(otherwise, Some(&rest)))?;
                branches.iter().try_rfold(otherwise, |no, (test, body)| {
                    let yes = self.inlined_statements(Remaining(body, Some(&rest)))?;
                    self.inlined_test(test, AsChoice { yes, no })
                })
            }
            ExprKind::Case(case) if is_short(case) => self.inlined_case(case, rest),
            ExprKind::Assign(op, target, value)
                if let ExprKind::Variable(variable) = &target.kind =>
            {
                let source = match *op {
                    AssignOp::Plain => self.sum_or_form(value),
                    AssignOp::Binary(op) => self.binary(op, target, value, first.span),
                    _ => return None,
                };
                self.inlined_assignment(variable, source, |it| match rest.split_first() {
                    Some(_) => it.inlined_statements(rest),
                    None => it.inlined_value(target),
                })
            }
            ExprKind::Var(declarations) if let [only] = &declarations[..] => {
                let source = self.sum_or_form(only.value.as_ref()?);
                self.inlined_assignment(&only.variable, source, |it| it.inlined_statements(rest))
            }
            _ if rest.split_first().is_none() => self.inlined_value(first),
            _ => None,
        }
    }

    fn inlined_case(&mut self, case: &Case, rest: Remaining) -> Option<Nested<'t>> {
        let source = case.subject.as_ref().filter(|_| case.alias.is_none())?;
        let source = Some(self.form(source)).filter(Form::is_pure)?;
        let subject = Scratch::new(self.arena);
        let mut no = self.inlined_statements(Remaining(&case.otherwise, Some(&rest)))?;
        for (tests, body) in case.arms.iter().rev() {
            let yes = self.inlined_statements(Remaining(body, Some(&rest)))?;
            for test in tests.iter().rev() {
                let (left, right, span) = (Form::Slot(subject.slot()), self.form(test), test.span);
                let pair = Pair { left, right, span };
                no = self.choice(BinaryOp::Equal, pair, AsChoice { yes, no })?;
            }
        }
        Some(self.bind(subject, source, no, Link::NULL))
    }

    /// The variable gets a new slot, for what `next` builds.
    fn inlined_assignment(
        &mut self,
        variable: &Variable,
        source: Form<'t>,
        next: impl FnOnce(&mut Self) -> Option<Nested<'t>>,
    ) -> Option<Nested<'t>> {
        let (Binding::Local(index), true) = (&variable.binding, source.is_pure()) else {
            return None;
        };
        let variable = Scratch::new(self.arena);
        let former = self.rebind(*index, variable.slot())?;
        let next = next(self)?;
        self.rebind(*index, former)?;
        Some(self.bind(variable, source, next, Link::NULL))
    }

    fn rebind(&mut self, index: u32, slot: Slot<'t>) -> Option<Slot<'t>> {
        let frame = self.inlining.as_mut()?.frame.as_mut()?;
        Some(mem::replace(&mut frame.locals[index as usize], slot))
    }

    fn inlined_value(&mut self, expr: &Expr) -> Option<Nested<'t>> {
        let form = self.form(expr);
        form.is_pure().then(|| self.nested(form))
    }

    /// `form` inside an inlined call, for the syntax that is built another way there.
    pub(in crate::build) fn inlined_form(&mut self, expr: &Expr) -> Option<Form<'t>> {
        use ExprKind::{Binary, Call, Field, Index, Member, MethodCall, This, Unary, Variable};
        self.inlining.as_ref()?;
        let nested = match &expr.kind {
            _ if self.spend().is_none() => None,
            Call(callee, arguments) => match self.scalar_call(callee, arguments, expr.span) {
                None => self.inline_call(callee, arguments, Link::NULL),
                native => return native,
            },
            MethodCall(call) if self.interp.selectors.inline_form(&call.name).is_none() => {
                self.inline_method_call(call, Link::NULL)
            }
            Variable(_) | This | Field(_) | Member(..) | Index(..) | MethodCall(_) => return None,
            // A search in a list or a string takes the general way.
            Binary(BinaryOp::In, ..) => None,
            Unary(UnaryOp::Negate, _) | Binary(..) if !is_test(expr) => return None,
            ExprKind::Logical(LogicalOp::Coalesce, _, right) if right.is_literal() => return None,
            _ if expr.is_literal() => return None,
            _ => self.inlined_choice(expr),
        };
        if nested.is_none() {
            // All around it fails too, so nothing more is worth building.
            self.inlining.as_mut()?.pieces_left = 0;
        }
        Some(nested.map_or(Form::Node(Link::NULL), Form::Nested))
    }

    fn inlined_choice(&mut self, expr: &Expr) -> Option<Nested<'t>> {
        let truth = |it: &Self, truth: bool| it.lending(truth.into());
        let (test, yes, no) = match &expr.kind {
            ExprKind::Ternary(test, yes, no) => {
                (&**test, self.inlined_value(yes)?, self.inlined_value(no)?)
            }
            ExprKind::Logical(LogicalOp::And, left, right) if is_test(left) => {
                (&**left, self.inlined_value(right)?, truth(self, false))
            }
            ExprKind::Logical(LogicalOp::Or, left, right) if is_test(left) => {
                (&**left, truth(self, true), self.inlined_value(right)?)
            }
            _ if is_test(expr) => (expr, truth(self, true), truth(self, false)),
            _ => return None,
        };
        self.inlined_test(test, AsChoice { yes, no })
    }

    fn inlined_test(&mut self, test: &Expr, sink: AsChoice<'t>) -> Option<Nested<'t>> {
        let AsChoice { yes, no } = sink;
        match self.syntax(test) {
            Some(ExprKind::Unary(UnaryOp::Not, operand)) => {
                self.inlined_test(operand, AsChoice { yes: no, no: yes })
            }
            Some(ExprKind::Logical(LogicalOp::And, left, right)) => {
                let yes = self.inlined_test(right, sink)?;
                self.inlined_test(left, AsChoice { yes, no })
            }
            Some(ExprKind::Logical(LogicalOp::Or, left, right)) => {
                let no = self.inlined_test(right, sink)?;
                self.inlined_test(left, AsChoice { yes, no })
            }
            Some(ExprKind::Binary(op, left, right)) if is_test(test) => {
                let pair = self.pair(left, right, test.span);
                self.choice(*op, pair, sink)
            }
            _ => {
                let form = Some(self.form(test)).filter(Form::is_pure)?;
                Some(
                    with_operand!(self, form, [Slot Member] else nested, |it| sink.accept(self, it)),
                )
            }
        }
    }
}
