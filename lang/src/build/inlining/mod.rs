//! Inlines the calls of small functions that have no effect, so that they can be nested operands.
//!
//! Which function a call will find is a guess, which a guard checks each time.

mod bodies;

use std::mem;
use std::rc::Rc;

use foldhash::HashMap;

use super::Builder;
use super::operands::{Form, with_operand};
use crate::nodes::calls::inlined::{Callee, Guard, Let, MethodName};
use crate::nodes::core::{Link, Nested, Scratch, Slot};
use crate::runtime::Global;
use crate::runtime::methods::Selectors;
use crate::syntax::ast::{Argument, Binding, Expr, ExprKind, Function, MethodCall, Name};
use crate::value::{Closure, Value};

/// How many pieces of syntax one call may copy, with the calls in it. This also ends recursion.
const MOST_PIECES: usize = 120;

/// The state of the builder inside an inlined call.
pub(super) struct Inlining<'t> {
    pieces_left: usize,
    /// None among the arguments of the outermost call.
    frame: Option<Frame<'t>>,
}

/// What the variables of an inlined function now stand for.
pub(super) struct Frame<'t> {
    pub this: Option<Slot<'t>>,
    pub locals: Vec<Slot<'t>>,
}

/// The parts of a call that decide whether it is inlined.
struct Site<'e, 't> {
    /// Those that it may find.
    functions: Vec<Rc<Function>>,
    receiver: Option<&'e Expr>,
    arguments: &'e [Argument],
    general: Link<'t>,
}

/// The functions that a block declares, by their names. Its tree is built before they exist.
pub(super) fn declared_in(block: &[Expr]) -> HashMap<Name, Rc<Function>> {
    let function = |statement: &Expr| match &statement.kind {
        ExprKind::Function(it) if it.decorators.is_empty() => {
            Some((it.variable.name.clone(), it.function.clone()))
        }
        _ => None,
    };
    block.iter().filter_map(function).collect()
}

/// Notes the methods that a block declares, for this tree and all later ones.
pub(super) fn note_methods(block: &[Expr], selectors: &mut Selectors) {
    for statement in block {
        match &statement.kind {
            ExprKind::Struct(structure) => {
                let methods = structure.methods.iter().filter(|it| !it.is_abstract);
                methods.for_each(|method| selectors.note_method(&method.function));
            }
            ExprKind::Package(package) => note_methods(&package.body, selectors),
            _ => {}
        }
    }
}

fn function_in(global: &Global) -> Option<Rc<Function>> {
    let value = global.get()?;
    Some(value.downcast::<Closure>()?.prototype().function.clone())
}

impl<'t> Builder<'_, 't> {
    pub(super) fn inlined_frame(&self) -> Option<&Frame<'t>> {
        self.inlining.as_ref()?.frame.as_ref()
    }

    /// `general` is the same call, made as usual.
    pub(super) fn inline_call(
        &mut self,
        callee: &Expr,
        arguments: &[Argument],
        general: Link<'t>,
    ) -> Option<Nested<'t>> {
        let ExprKind::Variable(variable) = self.syntax(callee)? else {
            return None;
        };
        let declared = match variable.binding {
            Binding::Local(_) => return None,
            Binding::Member(_) => None,
            Binding::Global => self.functions.get(&variable.name).cloned(),
        };
        let global = self.global(variable);
        let mut site = Site {
            functions: Vec::from_iter(declared.or_else(|| function_in(global))),
            receiver: None,
            arguments,
            general,
        };
        if global.is_set() || !site.functions.is_empty() {
            return self.inline_site(site, Slot::at(&global.cell));
        }
        // In a method, a name that is not defined stands for a method of `@`.
        self.this()?;
        let (kind, span) = (ExprKind::This, variable.span);
        let receiver = Expr { kind, span };
        site.functions = self.interp.selectors.methods_named(&variable.name);
        site.receiver = Some(&receiver);
        let callee = MethodName {
            selector: self.interp.selectors.get(&variable.name),
            hidden_by: self.global_use(variable, true),
        };
        self.inline_site(site, callee)
    }

    pub(super) fn inline_method_call(
        &mut self,
        call: &MethodCall,
        general: Link<'t>,
    ) -> Option<Nested<'t>> {
        let site = Site {
            functions: self.interp.selectors.methods_named(&call.name),
            receiver: Some(&call.receiver),
            arguments: &call.arguments,
            general,
        };
        // A guard that always fails makes a call slower, as it would for a struct or a list.
        let is_likely_an_object = || match &call.receiver.kind {
            ExprKind::This => true,
            ExprKind::Variable(it) if it.name.starts_with(char::is_uppercase) => false,
            _ => !self.interp.library().has_method(&call.name),
        };
        if site.functions.is_empty() || !is_likely_an_object() {
            return None;
        }
        let callee = MethodName {
            selector: self.interp.selectors.get(&call.name),
            hidden_by: None,
        };
        self.inline_site(site, callee)
    }

    fn inline_site(&mut self, site: Site<'_, 't>, callee: impl Callee<'t>) -> Option<Nested<'t>> {
        let suits = |function: &Rc<Function>| {
            function.scope.is_method == site.receiver.is_some() && bodies::is_simple(function)
        };
        let all_suit = !site.functions.is_empty() && site.functions.iter().all(suits);
        if !all_suit || self.is_instrumented() {
            return None;
        }
        if self.inlining.is_some() {
            return self.guarded_bodies(site, callee);
        }
        self.inlining = Some(Inlining {
            pieces_left: MOST_PIECES,
            frame: None,
        });
        let start = self.guarded_bodies(site, callee);
        self.inlining = None;
        start
    }

    fn guarded_bodies(
        &mut self,
        site: Site<'_, 't>,
        callee: impl Callee<'t>,
    ) -> Option<Nested<'t>> {
        let mut names = Vec::from_iter(site.receiver.map(|_| None));
        for argument in site.arguments {
            names.push(argument.kind.name()?);
        }
        let (mut slots, mut computed) = (Vec::new(), Vec::new());
        let values = site.arguments.iter().map(|argument| &argument.value);
        for value in site.receiver.into_iter().chain(values) {
            let value = self.sum_or_form(value);
            slots.push(match self.narrow(value, false) {
                // Nothing can store to it while the body runs. An unset global must fail, though.
                Form::Slot(slot) if !slot.is_global() => slot,
                other => {
                    let variable = Scratch::new(self.arena);
                    computed.push((variable, other.is_pure().then_some(other)?));
                    variable.slot()
                }
            });
        }
        let (null, general) = (self.literal_slot(Value::NULL), site.general);
        let mut start = None;
        for function in site.functions {
            let guard = Guard {
                callee,
                first: slots.first().copied().unwrap_or(null),
                body: self.inlined_body(&function, &names, &slots)?,
                function: self.arena.keep::<Rc<Function>>(function),
                otherwise: start,
                general,
            };
            start = Some(Nested::new(self.arena, guard));
        }
        let bind = |next, (variable, source)| self.bind(variable, source, next, general);
        Some(computed.into_iter().rfold(start?, bind))
    }

    /// For a source that is pure.
    fn bind(
        &self,
        variable: Scratch<'t>,
        source: Form<'t>,
        next: Nested<'t>,
        general: Link<'t>,
    ) -> Nested<'t> {
        with_operand!(self, source, [Slot Member Element Sum Product] else nested, |source| {
            Nested::new(self.arena, Let { variable, source, next, general })
        })
    }

    /// Builds with the variables and the package of another function.
    fn within<T>(
        &mut self,
        function: &Function,
        locals: Vec<Slot<'t>>,
        build: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let this = function.scope.this.map(|index| locals[index as usize]);
        let frame = (self.inlining.as_mut()?.frame).replace(Frame { this, locals });
        let package = mem::replace(&mut self.package, function.scope.package.clone());
        let built = build(self);
        (self.inlining.as_mut()?.frame, self.package) = (frame, package);
        built
    }
}
