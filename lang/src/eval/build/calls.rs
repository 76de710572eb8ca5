//! Builds calls.

use std::cell::{Cell, RefCell};

use super::Builder;
use super::shapes::{Shape, with_operand};
use crate::error::{Error, Kind};
use crate::eval::call::{self, FRAME_SLOTS, Operands, WithReceiver};
use crate::eval::intrinsics::{Lookup, Push, Size, TakeEnd};
use crate::eval::node::{Kept, Link};
use crate::eval::operand::{AnyOperand, Evaluate, Slot};
use crate::eval::sites::{ArgumentList, Call, MethodCall, MethodSite, NativeCall};
use crate::source::Span;
use crate::syntax::ast::{self, Argument, ArgumentKind, Expr, ExprKind, Name};
use crate::value::Value;

/// Runs `$body` with a short list of operands as an array.
macro_rules! with_arguments {
    ($operands:expr, |$arguments:ident| $body:expr) => {
        match $operands[..] {
            [] => {
                let $arguments: [AnyOperand; 0] = [];
                $body
            }
            [a] => {
                let $arguments = [a];
                $body
            }
            [a, b] => {
                let $arguments = [a, b];
                $body
            }
            [a, b, c] => {
                let $arguments = [a, b, c];
                $body
            }
            _ => {
                let $arguments: Box<[AnyOperand]> = $operands.into();
                $body
            }
        }
    };
}

impl Builder<'_> {
    pub(super) fn argument_list(&mut self, arguments: &[Argument]) -> Kept<ArgumentList> {
        let items = arguments
            .iter()
            .map(|argument| (argument.kind.clone(), self.operand(&argument.value)));
        let list = ArgumentList {
            items: items.collect(),
            placement: RefCell::new(None),
        };
        self.arena.keep(list)
    }

    /// The operands, if the quick way to call can take them.
    fn plain(&self, list: &ArgumentList) -> Option<Vec<AnyOperand>> {
        let is_plain = list
            .items
            .iter()
            .all(|(kind, _)| *kind == ArgumentKind::Positional);
        let is_quick = is_plain && list.items.len() < FRAME_SLOTS && self.vm.is_specialising;
        is_quick.then(|| list.items.iter().map(|(_, operand)| *operand).collect())
    }

    #[inline(never)]
    pub(super) fn call(&mut self, callee: &Expr, arguments: &[Argument], span: Span) -> Link {
        let list = self.argument_list(arguments);
        let ExprKind::Variable(variable) = &callee.kind else {
            let callee = self.shape(callee);
            return self.call_of(callee, list, span);
        };
        let shape = self.variable(variable, true);
        let unset = match &shape {
            Shape::Slot(slot) => slot.as_global().filter(|mention| !mention.global.is_set()),
            _ => None,
        };
        let function = self.call_of(shape, list, span);
        let (Some(mention), Some(this)) =
            (unset, self.this().filter(|_| !variable.name.contains("::")))
        else {
            return function;
        };
        let site = self.method_site(&variable.name, variable.span, span);
        let method = self.call_method(AnyOperand::Slot(this), site, list);
        self.inline(move |frame, vm| {
            if mention.find().is_some() {
                function
            } else {
                method
            }
            .eval(frame, vm)
        })
    }

    fn call_of(&mut self, callee: Shape, list: Kept<ArgumentList>, span: Span) -> Link {
        let Some(operands) = self.plain(&list) else {
            let callee = self.any_of(callee);
            return self.inline(move |frame, vm| {
                list.call(&callee.get(frame, vm)?, None, frame, vm, span)
            });
        };
        if let Shape::Slot(callee) = callee
            && let Some(function) = callee.as_global().and_then(|mention| mention.global.get())
            && function.as_native().is_some()
        {
            return with_arguments!(operands, |arguments| self.link(NativeCall(Call {
                callee,
                arguments,
                span
            })));
        }
        with_operand!(self, callee, [Slot Shared], |callee| {
            with_arguments!(operands, |arguments| self.link(Call { callee, arguments, span }))
        })
    }

    fn method_site(&mut self, name: &Name, name_span: Span, span: Span) -> Kept<MethodSite> {
        let site = MethodSite {
            name: name.clone(),
            selector: self.vm.selectors.get(name),
            name_span,
            span,
            native: Cell::new(None),
            other: RefCell::new(None),
        };
        self.arena.keep(site)
    }

    #[inline(never)]
    pub(super) fn method_call(&mut self, call: &ast::MethodCall, span: Span) -> Shape {
        let receiver = self.shape(&call.receiver);
        let list = self.argument_list(&call.arguments);
        let site = self.method_site(&call.name, call.name_span, span);
        let operands = self.plain(&list);
        if let ("size" | "length", Some([])) = (&*call.name, operands.as_deref()) {
            return match receiver {
                Shape::Slot(receiver) => Shape::Size(Size { receiver, site }),
                other => Shape::Node(with_operand!(self, other, [Member Element], |receiver| {
                    self.link(Evaluate(Size { receiver, site }))
                })),
            };
        }
        let receiver = self.any_of(receiver);
        Shape::Node(match (&*call.name, operands.as_deref()) {
            ("pop", Some([])) => self.link(TakeEnd::<false> { receiver, site }),
            ("shift" | "dequeue", Some([])) => self.link(TakeEnd::<true> { receiver, site }),
            (name @ ("has_key" | "get"), Some(operands)) => {
                let general = self.call_method(receiver, site, list);
                self.lookup(name, receiver, operands, general)
                    .unwrap_or(general)
            }
            _ => self.call_method(receiver, site, list),
        })
    }

    fn lookup(
        &mut self,
        name: &str,
        receiver: AnyOperand,
        operands: &[AnyOperand],
        general: Link,
    ) -> Option<Link> {
        // Only some of these calls would be left out of a profile, which would make their count
        // wrong.
        let receiver = receiver.as_slot().filter(|_| !self.vm.is_profiling)?;
        let slots: Vec<Slot> = operands
            .iter()
            .map(AnyOperand::as_slot)
            .collect::<Option<_>>()?;
        let null = Slot::literal(self.arena.keep(Value::NULL));
        let (key, fallback) = (*slots.first()?, *slots.get(1).unwrap_or(&null));
        match (name, slots.len()) {
            ("has_key", 1) => Some(self.link(Lookup::<false> {
                receiver,
                key,
                fallback,
                general,
            })),
            ("get", 1 | 2) => Some(self.link(Lookup::<true> {
                receiver,
                key,
                fallback,
                general,
            })),
            _ => None,
        }
    }

    fn call_method(
        &mut self,
        receiver: AnyOperand,
        site: Kept<MethodSite>,
        list: Kept<ArgumentList>,
    ) -> Link {
        match self.plain(&list) {
            Some(operands) => with_arguments!(operands, |arguments| self.link(MethodCall {
                receiver,
                arguments,
                site
            })),
            None => self.inline(move |frame, vm| {
                site.call_general(receiver.get(frame, vm)?, &list, frame, vm)
            }),
        }
    }

    pub(super) fn is_push(&self, call: &ast::MethodCall) -> bool {
        let takes_one =
            matches!(&call.arguments[..], [only] if only.kind == ArgumentKind::Positional);
        takes_one && matches!(&*call.name, "push" | "append" | "enqueue") && self.vm.is_specialising
    }

    pub(super) fn push(&mut self, call: &ast::MethodCall, next: Link, span: Span) -> Link {
        let (receiver, argument) = (
            self.shape(&call.receiver),
            self.operand(&call.arguments[0].value),
        );
        let site = self.method_site(&call.name, call.name_span, span);
        with_operand!(self, receiver, [Slot Member], |receiver| match argument {
        AnyOperand::Slot(item) => self.then(Push { receiver, item, argument, site }, next),
        AnyOperand::Node(item) => self.then(Push { receiver, item, argument, site }, next),
        })
    }

    pub(super) fn super_call(&mut self, name: &Name, arguments: &[Argument], span: Span) -> Link {
        let (Some(this), Some(base)) = (self.this(), self.scope.base) else {
            return self.failing(Kind::Runtime, "`super` can only stand in a method", span);
        };
        let (name, selector) = (name.clone(), self.vm.selectors.get(name));
        let list = self.argument_list(arguments);
        let operands = self.plain(&list);
        self.inline(move |frame, vm| {
            let base = Slot::local(base as usize).read(frame);
            let Some(method) = base.as_class().and_then(|base| base.method(selector)) else {
                let message = match base.as_class() {
                    Some(base) => {
                        format!("the base struct `{}` has no method `{name}`", base.name())
                    }
                    None => "`super` needs a base struct, and this struct has none".into(),
                };
                return Err(vm.fail(Error::new(Kind::Runtime, message), span));
            };
            match &operands {
                Some(operands) => call::invoke(
                    method,
                    WithReceiver(this.read(frame), Operands(operands, frame)),
                    vm,
                    &span,
                ),
                None => list.call(method, Some(this.read(frame)), frame, vm, span),
            }
        })
    }
}
