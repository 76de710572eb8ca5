//! Builds calls.

use std::cell::{Cell, RefCell};

use super::Builder;
use super::operands::{Compound, Form, with_any_operand, with_operand};
use super::sinks::Sink;
use crate::error::{Error, Kind};
use crate::nodes::calls::arguments::{ArgumentList, Kinds, Operands};
use crate::nodes::calls::inline_methods::{Lookup, Push, Size, TakeEnd};
use crate::nodes::calls::methods::{MethodCall, MethodSite};
use crate::nodes::calls::scalar::Callee;
use crate::nodes::calls::{CallSite, FunctionCall, NativeCall};
use crate::nodes::core::{Guess, Link, Slot};
use crate::nodes::operand::AnyOperand;
use crate::runtime::calls::{self, WithReceiver};
use crate::runtime::{Flow, GlobalUse, Interp};
use crate::source::Span;
use crate::syntax::ast::{self, Argument, ArgumentKind, Expr, ExprKind, Name};
use crate::value::{InlineForm, Selector, Value};

/// `receiver.has_key(key)` or `receiver.get(key, fallback)`.
pub(super) struct LookupCall<'t> {
    gives_value: bool,
    pub receiver: Form<'t>,
    pub key: Form<'t>,
    arguments: &'t [AnyOperand<'t>],
    site: &'t MethodSite<'t>,
}

/// Runs `$body` with a short list of operands as an array.
macro_rules! with_arguments {
    ($operands:expr, |$arguments:ident| $body:expr) => {
        with_arguments!($operands, $arguments, $body; 0 1 2 3 4)
    };
    ($operands:expr, $arguments:ident, $body:expr; $($count:literal)*) => {
        $(if let Some(&$arguments) = $operands.as_array::<$count>() {
            $body
        } else)* {
            let $arguments = $operands;
            $body
        }
    };
}

pub(super) use with_arguments;

/// The argument, if there is just one and it is plain.
fn sole(arguments: &[Argument]) -> Option<&Expr> {
    match arguments {
        [only] if only.kind == ArgumentKind::Positional => Some(&only.value),
        _ => None,
    }
}

impl<'t> Builder<'_, 't> {
    pub(super) fn argument_list(&mut self, arguments: &[Argument]) -> ArgumentList<'t> {
        let kinds = arguments.iter().map(|argument| argument.kind.clone());
        let operands: Vec<_> = arguments
            .iter()
            .map(|it| self.argument(&it.value))
            .collect();
        ArgumentList {
            operands: self.arena.slice(&operands),
            kinds: self.arena.keep(Kinds::new(kinds.collect())),
        }
    }

    fn argument(&mut self, value: &Expr) -> AnyOperand<'t> {
        match self.offset(value) {
            Some(offset) => AnyOperand::Offset(self.arena.place(offset)),
            None => self.operand(value),
        }
    }

    /// The form of an argument that is built already. One with a call in it is not built twice.
    fn form_again(&mut self, value: &Expr, built: AnyOperand<'t>) -> Form<'t> {
        fn is_plain(expr: &Expr) -> bool {
            use ExprKind::{Binary, Field, Float, Index, Int, Member, Str, This, Unary, Variable};
            let is_leaf = matches!(
                expr.kind,
                Int(_) | Float(_) | Str(_) | Variable(_) | This | Field(_)
            );
            let is_operation = matches!(expr.kind, Member(..) | Index(..) | Unary(..) | Binary(..));
            is_leaf || (is_operation && expr.operands().into_iter().all(is_plain))
        }
        match built {
            AnyOperand::Node(_) if is_plain(value) => self.form(value),
            _ => built.into(),
        }
    }

    /// None unless it calls a global that now holds a native of [`InlineForm::Scalar`].
    #[inline(never)]
    pub(super) fn scalar_call(
        &mut self,
        callee: &Expr,
        arguments: &[Argument],
        span: Span,
    ) -> Option<Form<'t>> {
        let (ExprKind::Variable(variable), Some(argument)) =
            (self.syntax(callee)?, sole(arguments))
        else {
            return None;
        };
        let function = self.variable(variable, true).as_slot()?;
        let form = function.read().as_native()?.inline_form?;
        let is_scalar = matches!(form, InlineForm::Scalar(_)) && !self.is_instrumented();
        let callee = Callee::Function(function, self.call_site(span));
        is_scalar.then(|| Compound::ScalarCall(self.form(argument), callee).into())
    }

    fn call_site(&self, span: Span) -> CallSite<'t> {
        let source = self.source;
        CallSite { source, span }
    }

    #[inline(never)]
    pub(super) fn call(&mut self, callee: &Expr, arguments: &[Argument], span: Span) -> Link<'t> {
        let list = self.argument_list(arguments);
        let site = self.call_site(span);
        let Some(ExprKind::Variable(variable)) = self.syntax(callee) else {
            let callee = self.form(callee);
            return self.call_of(callee, list, site);
        };
        let form = self.variable(variable, true);
        let (constructor, callee) = (self.likely_constructor(callee, &form), form);
        let mention = self.global_use(variable, true);
        let value = mention.and_then(|mention| mention.global.get());
        if let (Form::Slot(callee), Some(operands)) = (&callee, list.plain())
            && value
                .as_ref()
                .and_then(Value::as_native)
                .is_some_and(|it| !it.takes_interp)
        {
            return with_arguments!(operands, |arguments| {
                self.link(NativeCall(FunctionCall {
                    callee: *callee,
                    arguments,
                    site,
                    guess: Guess::default(),
                }))
            });
        }
        let is_class = value.as_ref().is_some_and(|it| it.as_class().is_some());
        if is_class || constructor.is_some() {
            let (class, general) = (callee.as_slot(), self.call_of(callee, list, site));
            return self.construct(class, constructor, list, general, span);
        }
        let function = self.call_of(callee, list, site);
        let may_be_method = value.is_none() && !variable.name.contains("::");
        let Some((mention, this)) = mention.zip(self.this()).filter(|_| may_be_method) else {
            return function;
        };
        let site = self.method_site(&variable.name, variable.span, span);
        let method = self.call_method(Form::Slot(this), site, list);
        self.inline(move |interp| match mention.is_surely_unset(&interp.heap) {
            true => method.eval(interp),
            false => call_either(mention, function, method, interp),
        })
    }

    fn call_of(&self, callee: Form<'t>, list: ArgumentList<'t>, site: CallSite<'t>) -> Link<'t> {
        let Some(operands) = list.plain() else {
            let callee = self.any_of(callee);
            return self.inline(move |interp| {
                let callee = callee.get(interp)?;
                list.call(&callee, None, interp, &site)
            });
        };
        with_operand!(self, callee, [Slot Shared], |callee| {
            with_arguments!(operands, |arguments| {
                let guess = Guess::default();
                self.adaptive(FunctionCall { callee, arguments, site, guess })
            })
        })
    }

    fn method_site(&mut self, name: &Name, name_span: Span, span: Span) -> &'t MethodSite<'t> {
        self.arena.place(MethodSite {
            name: self.arena.keep(name.clone()),
            selector: self.interp.selectors.get(name),
            name_span,
            place: self.call_site(span),
            native: Cell::new(None),
            other: self.arena.keep(RefCell::new(None)),
        })
    }

    #[inline(never)]
    pub(super) fn method_call(&mut self, call: &ast::MethodCall, span: Span) -> Form<'t> {
        let receiver = self.form(&call.receiver);
        let list = self.argument_list(&call.arguments);
        let site = self.method_site(&call.name, call.name_span, span);
        let inline_form = self.inline_form(&call.name);
        Form::Node(match (inline_form.zip(list.plain()), receiver) {
            (Some((InlineForm::Size, [])), Form::Slot(receiver)) => {
                return Form::Size(Size { receiver, site });
            }
            (Some((InlineForm::Size, [])), receiver) => {
                return Compound::Size(receiver, site).into();
            }
            (Some((InlineForm::Last, [])), receiver) => {
                return Compound::Last(receiver, site).into();
            }
            (Some((InlineForm::Scalar(_), [])), receiver) => {
                return Compound::ScalarCall(receiver, Callee::Method(site, self.interp.library()))
                    .into();
            }
            (Some((InlineForm::Pop, [])), receiver) => self.take_end::<false>(receiver, site),
            (Some((InlineForm::Shift, [])), receiver) => self.take_end::<true>(receiver, site),
            (
                Some(
                    (form @ InlineForm::HasKey, [key]) | (form @ InlineForm::Get, [key] | [key, _]),
                ),
                receiver,
            ) => {
                let call = LookupCall {
                    gives_value: matches!(form, InlineForm::Get),
                    receiver,
                    key: self.form_again(&call.arguments[0].value, *key),
                    arguments: list.operands,
                    site,
                };
                return Compound::Lookup(call).into();
            }
            (_, receiver) if site.selector == Selector::NEW => {
                let constructor = self.likely_constructor(&call.receiver, &receiver);
                let (class, general) = (receiver.as_slot(), self.call_method(receiver, site, list));
                self.construct(class, constructor, list, general, span)
            }
            (_, receiver) => {
                let general = self.call_method(receiver, site, list);
                let inlined = self.inline_method_call(call, general);
                return inlined.map_or(Form::Node(general), Form::Nested);
            }
        })
    }

    /// An instrument has to see the calls that a profile gives a row.
    fn inline_form(&self, name: &str) -> Option<InlineForm> {
        let has_row = |form: &InlineForm| matches!(form, InlineForm::Last | InlineForm::Scalar(_));
        let form = self.interp.selectors.inline_form(name);
        form.filter(|form| !(self.is_instrumented() && has_row(form)))
    }

    fn take_end<const FROM_FRONT: bool>(
        &self,
        receiver: Form<'t>,
        site: &'t MethodSite<'t>,
    ) -> Link<'t> {
        with_operand!(self, receiver, [Slot Member], |receiver| {
            self.link(TakeEnd::<_, FROM_FRONT> { receiver, site })
        })
    }

    pub(super) fn lookup<S: Sink<'t>>(&self, call: LookupCall<'t>, sink: S) -> S::Built {
        match call.gives_value {
            true => self.lookup_giving::<true, S>(call, sink),
            false => self.lookup_giving::<false, S>(call, sink),
        }
    }

    fn lookup_giving<const VALUE: bool, S: Sink<'t>>(
        &self,
        call: LookupCall<'t>,
        sink: S,
    ) -> S::Built {
        let LookupCall {
            receiver,
            key,
            arguments,
            site,
            ..
        } = call;
        let null = || AnyOperand::Slot(self.literal_slot(Value::NULL));
        let fallback = arguments.get(1).copied().unwrap_or_else(null);
        with_any_operand!(self, receiver, [Slot Member], |receiver| {
            with_any_operand!(self, key, [Slot], |key| {
                sink.accept(self, Lookup::<_, _, VALUE> { receiver, key, fallback, arguments, site })
            })
        })
    }

    fn call_method(
        &self,
        receiver: Form<'t>,
        site: &'t MethodSite<'t>,
        list: ArgumentList<'t>,
    ) -> Link<'t> {
        let Some(operands) = list.plain() else {
            let receiver = self.any_of(receiver);
            return self
                .inline(move |interp| site.call_general(receiver.get(interp)?, list, interp));
        };
        with_operand!(self, receiver, [Slot Member], |receiver| {
            with_arguments!(operands, |arguments| {
                self.adaptive(MethodCall {
                    receiver,
                    arguments,
                    site,
                    guess: Guess::default(),
                })
            })
        })
    }

    /// A method call as a statement, if it has the form of a push.
    pub(super) fn push(
        &mut self,
        call: &ast::MethodCall,
        next: Link<'t>,
        span: Span,
    ) -> Option<Link<'t>> {
        let form = self.interp.selectors.inline_form(&call.name);
        let item = sole(&call.arguments).filter(|_| matches!(form, Some(InlineForm::Push)))?;
        let receiver = self.form(&call.receiver);
        let arguments = self.operands([item]);
        let site = self.method_site(&call.name, call.name_span, span);
        let item = self.form_again(item, arguments[0]);
        Some(
            with_any_operand!(self, receiver, [Slot Member], |receiver| {
                with_any_operand!(self, item, [Slot], |item| {
                    self.then(Push { receiver, item, arguments, site }, next)
                })
            }),
        )
    }

    pub(super) fn super_call(
        &mut self,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Link<'t> {
        let (Some(this), Some(base)) = (self.this(), self.scope.base) else {
            return self.failing(Kind::Runtime, "`super` can only stand in a method", span);
        };
        let base: Slot = self.arena.local(base as usize);
        let (site, list) = (
            self.method_site(name, span, span),
            self.argument_list(arguments),
        );
        let operands = list.plain();
        self.inline(move |interp| {
            let (base, this) = (base.read(), this.read());
            let Some(method) = base.as_class().and_then(|base| base.method(site.selector)) else {
                return Err(interp.fail(no_base_method(&base, site.name), span));
            };
            match operands {
                Some(it) => calls::invoke(method, WithReceiver(this, Operands(it)), interp, &span),
                None => list.call(method, Some(this), interp, &site.place),
            }
        })
    }
}

/// A function of the same name comes before a method.
#[inline(never)]
fn call_either<'t>(
    mention: &GlobalUse,
    function: Link<'t>,
    method: Link<'t>,
    interp: &mut Interp,
) -> Flow {
    mention.find().map_or(method, |_| function).eval(interp)
}

#[cold]
fn no_base_method(base: &Value, name: &str) -> Error {
    let message = match base.as_class() {
        Some(base) => format!("the base struct `{}` has no method `{name}`", base.name()),
        None => "`super` needs a base struct, and this struct has none".into(),
    };
    Error::new(Kind::Runtime, message)
}
