//! `receiver.name(a, b)`

use std::cell::{Cell, RefCell};

use super::arguments::{ArgumentList, Operands, Plain};
use super::calls::{Announced, CallSite};
use super::core::{Adapting, Adaptive, Call, Guess, Storage};
use super::operand::AnyOperand;
use crate::error::Result;
use crate::heap::Tag;
use crate::runtime::calls::{self, Supply, WithReceiver};
use crate::runtime::methods::Target;
use crate::runtime::{Flow, Interp};
use crate::semantics::mode::{ANY, Mode};
use crate::source::Span;
use crate::syntax::ast::Name;
use crate::value::{Native, Object, Selector, Value};

/// A method name in the code, and what it last meant there.
pub(crate) struct MethodSite<'t> {
    pub name: &'t Name,
    pub selector: Selector,
    pub name_span: Span,
    pub place: CallSite<'t>,
    pub guess: Guess,
    /// The native for receivers with this tag, and whether it is a built-in method.
    pub native: Cell<Option<(Tag, &'static Native, bool)>>,
    /// Another target, for this type of receiver or this very package.
    pub other: &'t RefCell<Option<(Value, Target)>>,
}

/// Strings and booleans have two tags each.
#[inline]
fn type_tag(receiver: &Value) -> Tag {
    match receiver.tag() {
        Tag::Short => Tag::Str,
        Tag::False => Tag::True,
        tag => tag,
    }
}

/// Tells apart the receivers for which a target outside any struct may differ.
fn key(receiver: &Value) -> Value {
    match receiver.as_package() {
        Some(_) => receiver.clone(),
        None => (type_tag(receiver) as i64).into(),
    }
}

impl<'t> MethodSite<'t> {
    fn find(&self, receiver: &Value, count: usize, interp: &mut Interp) -> Result<Target> {
        if let Some((known, target)) = &*self.other.borrow()
            && known.is(&key(receiver))
        {
            return Ok(target.clone());
        }
        let target = interp.find_method(receiver, self.name, self.selector)?;
        let tag = type_tag(receiver);
        match &target {
            _ if tag == Tag::Class => {}
            Target::BuiltIn(native) if tag != Tag::Package && native.arity().contains(&count) => {
                self.native.set(Some((tag, native, true)));
            }
            Target::Method(method) if tag != Tag::Object => {
                self.native
                    .set(method.as_native().map(|it| (tag, it, false)));
            }
            Target::Extension(_) | Target::Function(_) => {
                self.other.replace(Some((key(receiver), target.clone())));
            }
            _ => {}
        }
        Ok(target)
    }

    /// It calls `missed` if the receiver has a method in Kiwi that cannot be called directly.
    #[inline(always)]
    fn call<const REENTERS: bool>(
        &self,
        receiver: Value,
        operands: Operands<'_, 't>,
        interp: &mut Interp,
        missed: impl FnOnce(),
    ) -> Flow {
        let (mut storage, span) = (Storage::new(), &self.place.span);
        let own = receiver
            .as_object()
            .and_then(|it| it.class().method(self.selector));
        let native = match (own, self.native.get()) {
            (Some(method), _) => {
                if let Some(call) = Call::<REENTERS>::prepare(
                    &mut storage,
                    method,
                    1 + operands.count(),
                    Some(&self.guess),
                ) {
                    return calls::finish(call, WithReceiver(receiver, operands), interp, span);
                }
                if method.as_native().is_none() {
                    missed();
                }
                method.as_native().map(|native| (native, false))
            }
            (_, Some((tag, native, is_built_in))) if tag == type_tag(&receiver) => {
                Some((native, is_built_in))
            }
            _ => None,
        };
        let Some((native, is_built_in)) = native else {
            return self.call_other(receiver, operands, interp);
        };
        let arguments = WithReceiver(receiver, operands);
        calls::invoke_native(native, is_built_in, arguments, &mut storage, interp, span)
    }

    /// All but an object's built methods and the natives that the site remembers.
    #[inline(never)]
    fn call_other(&self, receiver: Value, operands: Operands<'_, 't>, interp: &mut Interp) -> Flow {
        let span = &self.place.span;
        if let Some(class) = receiver.as_class().filter(|it| !it.definition.is_enum) {
            if self.selector == Selector::NEW {
                return calls::construct(class, operands, interp, span);
            }
            if let Some(method) = class.method(self.selector) {
                return calls::invoke(
                    method,
                    WithReceiver(Object::create(class), operands),
                    interp,
                    span,
                );
            }
        }
        match self.find(&receiver, 1 + operands.count(), interp) {
            Ok(Target::Function(global)) => {
                let function = global.get().into();
                calls::invoke(
                    &function,
                    Announced(operands, &self.place, &function),
                    interp,
                    span,
                )
            }
            Ok(Target::Extension(global)) => calls::invoke(
                &global.get().into(),
                WithReceiver(receiver, operands),
                interp,
                span,
            ),
            target => {
                let arguments = operands.collect(interp)?;
                let target = interp.check(target, self.name_span)?;
                interp.call_target(target, receiver, arguments, *span)
            }
        }
    }

    /// `call`, for the rare receivers of a node that is made for others.
    #[inline(never)]
    pub fn call_out_of_line(
        &self,
        receiver: Value,
        operands: Operands<'_, 't>,
        interp: &mut Interp,
    ) -> Flow {
        self.call::<true>(receiver, operands, interp, || ())
    }

    /// For any arguments.
    pub fn call_general(
        &self,
        receiver: Value,
        arguments: ArgumentList<'t>,
        interp: &mut Interp,
    ) -> Flow {
        let span = self.place.span;
        if let Some(method) = receiver
            .as_object()
            .and_then(|it| it.class().method(self.selector))
        {
            return arguments.call(method, Some(receiver.clone()), interp, &self.place);
        }
        let target = interp.find_method(&receiver, self.name, self.selector);
        let ignores_names = matches!(target, Ok(Target::BuiltIn(_)));
        let arguments = arguments.evaluate(ignores_names, interp)?;
        let target = interp.check(target, self.name_span)?;
        if let Target::Function(global) = &target {
            self.place.announce(&global.get().into(), interp);
        }
        interp.call_target(target, receiver, arguments, span)
    }
}

pub(crate) struct MethodCall<'t, Args> {
    pub receiver: AnyOperand<'t>,
    pub arguments: Args,
    pub site: &'t MethodSite<'t>,
}

impl<'t, Args: Plain<'t>> Adaptive<'t> for MethodCall<'t, Args> {
    const ADAPTS: bool = true;
    const HAS_ARITHMETIC: bool = false;

    #[inline(always)]
    fn eval<const MODE: Mode>(this: &Adapting<'t, Self>, interp: &mut Interp) -> Flow {
        let (receiver, operands) = (
            this.receiver.get(interp)?,
            Operands(this.arguments.as_ref()),
        );
        match MODE {
            ANY => this.site.call::<true>(receiver, operands, interp, || ()),
            _ => (this.site).call::<false>(receiver, operands, interp, || this.note_miss()),
        }
    }
}
