//! `receiver.name(a, b)`

use std::cell::{Cell, RefCell};

use super::arguments::{ArgumentList, Operands, Plain};
use super::{Announced, CallSite};
use crate::error::Result;
use crate::heap::{Borrowed, Tag};
use crate::nodes::core::{Adapting, Adaptive, Call, Guess, Storage};
use crate::nodes::operand::Operand;
use crate::runtime::calls::{self, Supply, WithReceiver};
use crate::runtime::methods::Target;
use crate::runtime::{Flow, Interp};
use crate::semantics::mode::{INTEGERS, Mode, SCALARS};
use crate::source::Span;
use crate::syntax::ast::Name;
use crate::value::{Library, Native, Object, Selector, Value};

/// A method name in the code, and what it last meant there.
pub(crate) struct MethodSite<'t> {
    pub name: &'t Name,
    pub selector: Selector,
    pub name_span: Span,
    pub place: CallSite<'t>,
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
            Target::BuiltIn(native) => self.remember_built_in(tag, native, count),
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

    fn remember_built_in(&self, tag: Tag, native: &'static Native, count: usize) {
        if !matches!(tag, Tag::Class | Tag::Package) && native.arity().contains(&count) {
            self.native.set(Some((tag, native, true)));
        }
    }

    /// The built-in method for a call with no arguments, on a receiver that is no object.
    #[inline(always)]
    pub fn built_in(&self, receiver: Borrowed, library: &Library) -> Option<&'static Native> {
        #[cold]
        #[inline(never)]
        fn learn(
            site: &MethodSite,
            receiver: Borrowed,
            library: &Library,
        ) -> Option<&'static Native> {
            let native = library.method(receiver.kind(), site.name)?;
            site.remember_built_in(type_tag(&receiver), native, 1);
            site.native_of_type(&receiver).map(|(native, _)| native)
        }
        let known = self.native_of_type(&receiver).map(|(native, _)| native);
        known.or_else(|| learn(self, receiver, library))
    }

    /// The call of an object's method in Kiwi, if it can be made directly.
    #[inline(always)]
    fn prepare<'s, const REENTERS: bool>(
        &self,
        storage: &'s mut Storage,
        receiver: &Value,
        count: usize,
        guess: Option<&Guess>,
    ) -> Option<Call<'s, REENTERS>> {
        let method = receiver.as_object()?.class().method(self.selector)?;
        Call::prepare(storage, method, 1 + count, guess)
    }

    /// The receiver's method if that is a native and is known, and whether it is a built-in one.
    #[inline(always)]
    fn native(&self, receiver: &Value) -> Option<(&'static Native, bool)> {
        let own = receiver
            .as_object()
            .and_then(|it| it.class().method(self.selector));
        match own {
            Some(method) => Some((method.as_native()?, false)),
            None => self.native_of_type(receiver),
        }
    }

    /// The same, whatever methods an object has itself.
    #[inline(always)]
    fn native_of_type(&self, receiver: &Value) -> Option<(&'static Native, bool)> {
        let (tag, native, is_built_in) = self.native.get()?;
        (tag == type_tag(receiver)).then_some((native, is_built_in))
    }

    /// Calls a method in Kiwi, or else `other`.
    #[inline(always)]
    fn call_kiwi<const REENTERS: bool>(
        &self,
        receiver: Value,
        operands: Operands<'_, 't>,
        guess: Option<&Guess>,
        interp: &mut Interp,
        other: impl FnOnce(Value, &mut Interp) -> Flow,
    ) -> Flow {
        let (mut storage, span) = (Storage::new(), &self.place.span);
        match self.prepare::<REENTERS>(&mut storage, &receiver, operands.count(), guess) {
            Some(call) => calls::finish(call, WithReceiver(receiver, operands), interp, span),
            None => other(receiver, interp),
        }
    }

    /// Calls a native, or else `other`.
    #[inline(always)]
    fn call_native(
        &self,
        receiver: Value,
        operands: Operands<'_, 't>,
        interp: &mut Interp,
        other: impl FnOnce(Value, &mut Interp) -> Flow,
    ) -> Flow {
        let Some((native, is_built_in)) = self.native(&receiver) else {
            return other(receiver, interp);
        };
        let (arguments, span) = (WithReceiver(receiver, operands), &self.place.span);
        calls::invoke_native(
            native,
            is_built_in,
            arguments,
            &mut Storage::new(),
            interp,
            span,
        )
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

    /// For the rare receivers of a node that is made for others.
    #[inline(never)]
    pub fn call_out_of_line(
        &self,
        receiver: Value,
        operands: Operands<'_, 't>,
        interp: &mut Interp,
    ) -> Flow {
        self.call_native(receiver, operands, interp, |receiver, interp| {
            self.call_kiwi::<true>(receiver, operands, None, interp, |receiver, interp| {
                self.call_other(receiver, operands, interp)
            })
        })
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

/// Its modes are for a method that is not running, for a native, and for recursion.
pub(crate) struct MethodCall<'t, Receiver, Args> {
    pub receiver: Receiver,
    pub arguments: Args,
    pub site: &'t MethodSite<'t>,
    pub guess: Guess,
}

impl<'t, Receiver: Operand<'t>, Args: Plain<'t>> MethodCall<'t, Receiver, Args> {
    #[cold]
    #[inline(never)]
    fn missed_object(this: &Adapting<'t, Self>, interp: &mut Interp) -> Flow {
        let receiver = this.receiver.get(interp)?;
        Self::missed(this, interp, receiver)
    }

    #[cold]
    #[inline(never)]
    fn missed(this: &Adapting<'t, Self>, interp: &mut Interp, receiver: Value) -> Flow {
        this.note_miss();
        (this.site).call_out_of_line(receiver, Operands(this.arguments.as_ref()), interp)
    }
}

impl<'t, Receiver: Operand<'t>, Args: Plain<'t>> Adaptive<'t> for MethodCall<'t, Receiver, Args> {
    const ADAPTS: bool = true;
    const HAS_SCALAR_MODE: bool = true;

    #[inline(always)]
    fn eval<const MODE: Mode>(this: &Adapting<'t, Self>, interp: &mut Interp) -> Flow {
        let (site, operands) = (this.site, Operands(this.arguments.as_ref()));
        let receiver = if MODE != SCALARS && Receiver::IS_SLOT {
            let receiver = this.receiver.borrow::<MODE>(&interp.heap);
            match receiver.and_then(Borrowed::object) {
                Some(object) => object.to_value(),
                None => return Self::missed_object(this, interp),
            }
        } else {
            this.receiver.get(interp)?
        };
        let guess = Some(&this.guess);
        let missed = |receiver, interp: &mut Interp| Self::missed(this, interp, receiver);
        match MODE {
            INTEGERS => site.call_kiwi::<false>(receiver, operands, guess, interp, missed),
            SCALARS => site.call_native(receiver, operands, interp, missed),
            _ => site.call_kiwi::<true>(receiver, operands, guess, interp, missed),
        }
    }
}
